add_test(NAME hlc_program COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/hlc.py"
  $<TARGET_FILE:hlc_cli> "${PROJECT_SOURCE_DIR}" "${CMAKE_COMMAND}"
  "$<$<BOOL:${HLC_INSTALL}>:${PROJECT_BINARY_DIR}/tools/hlc>")
set_tests_properties(hlc_program PROPERTIES TIMEOUT 600 ENVIRONMENT_MODIFICATION "CXX=set:${CMAKE_CXX_COMPILER}")
