option(HLC_UNIT_TESTS_ONLY "Omit the tests that drive other programs" ${CMAKE_CROSSCOMPILING})

include(functions.cmake)
add_subdirectory(support)

add_custom_target(unit_tests)

# The unit tests mirror the headers: source/fast_test.cpp tests source/fast.hpp, as the target source_fast_test.
# A file X_test.cmake gives the ${target} of X_test.cpp its own options or libraries.
file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
file(GLOB_RECURSE unit_test_settings CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cmake)
foreach(source IN LISTS unit_test_sources)
  string(REGEX REPLACE "_test[.]cpp$" "" stem "${source}")
  string(REPLACE / _ name "${stem}")
  set(target ${name}_test)
  if("${stem}_test.cmake" IN_LIST unit_test_settings)
    hlc_test(${name} ${source} LABEL unit NO_PRECOMPILED_HEADER)
    include(${stem}_test.cmake)
  else()
    hlc_test(${name} ${source} LABEL unit)
  endif()
  target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
  add_dependencies(unit_tests ${target})
endforeach()

add_subdirectory(platforms)

if(HLC_UNIT_TESTS_ONLY OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

find_package(fmt QUIET ${hlc_required})
if(fmt_FOUND)
  target_compile_definitions(interop_formatting_test PRIVATE HLC_TEST_FMT)
  target_link_libraries(interop_formatting_test PRIVATE fmt::fmt)
endif()

add_subdirectory(fault_injection)
add_subdirectory(fuzz)
add_subdirectory(model_check)
add_subdirectory(simulation)
add_subdirectory(stress)
add_subdirectory(vectors)

find_package(Python3 3.9 ${hlc_required} COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

add_subdirectory(docs)
add_subdirectory(packaging)
add_subdirectory(sql)
if(HLC_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TARGET hlc_cli)
  add_subdirectory(interop/systems)
  add_subdirectory(tools)
endif()
