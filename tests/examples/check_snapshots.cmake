# Checks the exit status and the output of `program`, the snapshots example. CTest's PASS_REGULAR_EXPRESSION would
# ignore the exit status.
execute_process(COMMAND "${program}" OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)

string(CONCAT expected
  "stale, without restarts: 100 100 100 100 100 100, total 600, restarts 0\n"
  "current, with restarts: 100 100 70 100 100 130, total 600, restarts 1\n"
  "current, after commit-wait: 100 100 70 100 100 130, total 600, restarts 0\n"
  "after a second transfer: 107 100 70 100 100 123, total 600, restarts 0\n"
  "as of the first: 100 100 70 100 100 130, total 600, restarts 0\n"
  "is a max_offset of 40 ms safe on this machine[?] (yes|no|unknown): [^\n]+\n")
if(NOT output MATCHES "^${expected}$")
  message(FATAL_ERROR "The output is:\n${output}\nExpected a match for:\n${expected}")
endif()
