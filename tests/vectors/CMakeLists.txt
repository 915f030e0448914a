find_program(HLC_JSONSCHEMA jsonschema HINTS /usr/bin ${hlc_required})
if(HLC_JSONSCHEMA)
  add_test(NAME vectors_schema
    COMMAND "${HLC_JSONSCHEMA}" -i hlc.json -i protocol.json hlc.schema.json
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/test-vectors")
endif()

function(hlc_validate_node result path)
  execute_process(COMMAND "${path}" --print process.versions.node OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version VERSION_GREATER_EQUAL 26)
    message(STATUS "hlc: ignoring ${path}, because the tests need Node.js 26 or later")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(HLC_NODE node VALIDATOR hlc_validate_node ${hlc_required})
find_file(HLC_ACTUAL_CRDT index.js PATHS "${PROJECT_SOURCE_DIR}/build/npm/node_modules/@actual-app/crdt/dist"
  NO_DEFAULT_PATH ${hlc_required})
if(HLC_NODE)
  add_test(NAME vectors_bugs COMMAND "${HLC_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/bugs_test.mjs")
  add_test(NAME vectors_runner COMMAND "${HLC_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/run_test.mjs")
  if(HLC_ACTUAL_CRDT)
    set_tests_properties(vectors_runner PROPERTIES ENVIRONMENT "HLC_ACTUAL_CRDT=${HLC_ACTUAL_CRDT}")
  endif()
endif()
