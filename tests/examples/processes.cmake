# These tests run the sync and gateway examples as real processes, each on a simulated machine with its own clocks.
find_library(HLC_FAKETIME_MT_LIBRARY libfaketimeMT.so.1 PATH_SUFFIXES faketime ${hlc_required})
find_program(HLC_MOSQUITTO_BROKER mosquitto PATHS /usr/sbin /usr/local/sbin ${hlc_required})
add_library(machine_shim MODULE machine_shim.cpp)
target_link_libraries(machine_shim PRIVATE ${CMAKE_DL_LIBS})

function(hlc_process_test name)
  add_test(NAME example_${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py"
    "$<TARGET_FILE:machine_shim>:${HLC_FAKETIME_MT_LIBRARY}" ${ARGN})
endfunction()

function(hlc_skip_process_test name requirements)
  add_test(NAME example_${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: it requires ${requirements}")
  set_tests_properties(example_${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

if(TARGET hlc_sync AND HLC_FAKETIME_MT_LIBRARY)
  hlc_process_test(sync $<TARGET_FILE:hlc_sync> $<TARGET_FILE:hlc_sync_server>)
else()
  hlc_skip_process_test(sync "the sync example's packages and libfaketime")
endif()

if(TARGET hlc_gateway AND HLC_FAKETIME_MT_LIBRARY AND HLC_MOSQUITTO_BROKER)
  hlc_process_test(gateway $<TARGET_FILE:hlc_gateway> $<TARGET_FILE:hlc_cloud> "${HLC_MOSQUITTO_BROKER}")
else()
  hlc_skip_process_test(gateway "the gateway example's packages, libfaketime and mosquitto")
endif()
