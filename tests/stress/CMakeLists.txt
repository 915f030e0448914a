hlc_test_program(crash crash/main.cpp)
target_link_libraries(crash_test PRIVATE rt hlc_fake_steady_clock)

hlc_test_program(exit exit.cpp)

hlc_test_program(suspend suspend.cpp)
target_link_options(suspend_test PRIVATE LINKER:--wrap=clock_gettime)

# The program exports its symbols, so the library shares the headers' static variables, but runs its own functions.
add_library(unload_library MODULE unload.cpp)
add_executable(unload_test unload.cpp)
set_target_properties(unload_test PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(unload_test PRIVATE HLC_LIBRARY_PATH="$<TARGET_FILE:unload_library>")
target_link_options(unload_library PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(unload_library PRIVATE hlc_test_support)
target_link_libraries(unload_test PRIVATE hlc_test_support ${CMAKE_DL_LIBS})
add_dependencies(unload_test unload_library)
hlc_long_test(unload unload_test)

# The unit test cases with the tag [frozen] run again while the system's clocks are stopped.
find_library(HLC_FAKETIME_LIBRARY libfaketime.so.1 PATH_SUFFIXES faketime ${hlc_required})
if(HLC_FAKETIME_LIBRARY)
  hlc_long_test(frozen_time clock_test [frozen])
  hlc_long_test(durable_frozen_time durable_test [frozen])
  set_tests_properties(frozen_time durable_frozen_time PROPERTIES TIMEOUT 60
    ENVIRONMENT "LD_PRELOAD=${HLC_FAKETIME_LIBRARY};FAKETIME=2026-10-12 08:00:00")
endif()
