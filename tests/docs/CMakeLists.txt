add_test(NAME docs
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py" "${PROJECT_SOURCE_DIR}"
          "${CMAKE_CXX_COMPILER}" -std=c++23 -pthread ${hlc_warnings} -Werror "-I${PROJECT_SOURCE_DIR}/include")

# PASS_REGULAR_EXPRESSION ignores the exit status, so the output is printed only after a success.
add_test(NAME quick_start COMMAND sh -c [[output=$("$0") && echo "$output"]] "${PROJECT_SOURCE_DIR}/scripts/quick-start")
set_tests_properties(quick_start PROPERTIES
  PASS_REGULAR_EXPRESSION "By wall time, the last write is the note.\nBy timestamp, the last write is the fix.")

if(HLC_BUILD_EXAMPLES)
  add_test(NAME picture COMMAND sh -c [["$0" >skew.svg && cmp skew.svg "$1"]]
    $<TARGET_FILE:hlc_skew_picture> "${PROJECT_SOURCE_DIR}/docs/skew.svg")
endif()
