include(processes.cmake)
include(snapshots.cmake)

get_directory_property(example_tests TESTS)
set_tests_properties(${example_tests} PROPERTIES LABELS examples TIMEOUT 600)
