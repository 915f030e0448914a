hlc_test(example_snapshots snapshots.cpp LABEL examples)
target_include_directories(example_snapshots_test PRIVATE "${PROJECT_SOURCE_DIR}/examples")

add_test(NAME example_snapshots_output COMMAND "${CMAKE_COMMAND}" -Dprogram=$<TARGET_FILE:hlc_snapshots>
  -P "${CMAKE_CURRENT_LIST_DIR}/check_snapshots.cmake")
