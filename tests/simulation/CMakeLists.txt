# Each directory with a main.cpp is one simulation.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */main.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH name)
  hlc_test_program(${name} ${source})
endforeach()
