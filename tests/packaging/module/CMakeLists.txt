# A user's project that finds an installed hlc with its module.
cmake_minimum_required(VERSION 4.4)
project(module_consumer CXX)

find_package(hlc REQUIRED)

add_library(wrapper STATIC)
target_sources(wrapper PUBLIC FILE_SET CXX_MODULES FILES wrapper.cppm)
target_link_libraries(wrapper PUBLIC hlc::hlc)
target_compile_definitions(wrapper INTERFACE HLC_WRAPPED)

foreach(program compare print)
  add_executable(${program}_direct ${program}.cpp)
  target_link_libraries(${program}_direct PRIVATE hlc::module)
  add_executable(${program}_wrapped ${program}.cpp)
  target_link_libraries(${program}_wrapped PRIVATE wrapper)
endforeach()

add_executable(clocks clocks.cpp)
target_link_libraries(clocks PRIVATE hlc::module)
