add_executable(sql_values values.cpp)
target_link_libraries(sql_values PRIVATE hlc::hlc)

function(hlc_sql_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/order.py"
    $<TARGET_FILE:sql_values> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS sql TIMEOUT 600)
endfunction()

hlc_sql_test(sqlite SQLite)

# A database can take its collation from ICU since version 15. Debian keeps the server's programs off the PATH.
file(GLOB server_directories /usr/lib/postgresql/1[5-9]/bin /usr/lib/postgresql/[2-7][0-9]/bin)
find_program(HLC_INITDB initdb HINTS ${server_directories} ${hlc_required})
if(HLC_INITDB)
  hlc_sql_test(postgres PostgreSQL "${HLC_INITDB}")
endif()
