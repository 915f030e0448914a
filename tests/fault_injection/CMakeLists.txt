hlc_test_program(storage_faults main.cpp system_calls.cpp)
target_link_libraries(storage_faults_test PRIVATE hlc_fake_steady_clock)

# These macros would rename the calls (openat64, __read_chk), which would then bypass the wrappers.
target_compile_options(storage_faults_test PRIVATE -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS)
foreach(call open openat flock fstat fstatat read pwrite fsync renameat unlinkat close)
  target_link_options(storage_faults_test PRIVATE LINKER:--wrap=${call})
endforeach()
