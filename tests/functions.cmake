# The functions that define tests. A test <name> has the target <name>_test.

# The exit status that CTest reports as a skip.
set(hlc_skip_status 77)

# hlc_test(<name> <source>... [LABEL <label>] [NO_PRECOMPILED_HEADER])
# A Catch2 program. Each case is the test "<name>: <case>", whose labels are <label> and the case's tags.
# NO_PRECOMPILED_HEADER is for a target that gets compile options or libraries of its own.
function(hlc_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_PRECOMPILED_HEADER LABEL "")
  add_executable(${name}_test ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_test PRIVATE hlc_test_main)
  if(NOT arg_NO_PRECOMPILED_HEADER)
    target_precompile_headers(${name}_test REUSE_FROM hlc_test_precompiled)
    target_link_libraries(${name}_test PRIVATE hlc_test_precompiled)
  endif()

  # Without NoTests, Catch2 2 passes when the argument matches no case.
  if(Catch2_VERSION VERSION_LESS 3)
    set(require_match "--warn NoTests")
  endif()

  # A generator expression in the output directory stops a multi-configuration generator from appending to it.
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}_test${CMAKE_EXECUTABLE_SUFFIX}")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/discover_cases.cmake.in" ${name}_cases.cmake @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}_cases.cmake")
endfunction()

# hlc_long_test(<name> <command>...)
# A test whose label is the name of the current directory. The timeout allows for the long runs that HLC_CRASHES,
# HLC_EVENTS and HLC_FUZZ_SECONDS select.
function(hlc_long_test name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE ${hlc_skip_status} TIMEOUT 1800)
endfunction()

# hlc_test_program(<name> <source>...)
# A long test with its own main(). It is optimized in every build type, because it runs a search.
function(hlc_test_program name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE hlc_test_support)
  target_compile_options(${name}_test PRIVATE -O2)
  hlc_long_test(${name} ${name}_test)
endfunction()
