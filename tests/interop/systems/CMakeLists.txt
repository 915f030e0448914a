# hlc::foreign against the systems themselves. Each test is omitted unless its system is found.

# A conda prefix in CMAKE_PREFIX_PATH would also give its own OpenSSL, SQLite and Python to the rest of the build.
set(HLC_SYSTEMS_PREFIX "" CACHE STRING "Prefixes that hold zenoh-c, and MongoDB with pymongo")
list(PREPEND CMAKE_PREFIX_PATH ${HLC_SYSTEMS_PREFIX})

find_package(zenohc QUIET)
if(zenohc_FOUND)
  hlc_test(foreign_zenoh zenoh.cpp LABEL systems NO_PRECOMPILED_HEADER)
  target_link_libraries(foreign_zenoh_test PRIVATE zenohc::lib)
else()
  message(STATUS "hlc: omitting the test against zenoh-c, which was not found")
endif()

find_program(HLC_MONGOD mongod)
if(HLC_MONGOD)
  # A conda prefix has its Python, and so its pymongo, beside the server.
  cmake_path(GET HLC_MONGOD PARENT_PATH mongod_directory)
  find_program(HLC_MONGODB_PYTHON python3 HINTS "${mongod_directory}" NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
  execute_process(COMMAND "${HLC_MONGODB_PYTHON}" -c "import pymongo" RESULT_VARIABLE pymongo_missing ERROR_QUIET)
  if(NOT pymongo_missing)
    add_test(NAME foreign_mongodb COMMAND "${HLC_MONGODB_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/mongodb.py"
      $<TARGET_FILE:hlc_cli> "${HLC_MONGOD}")
    set_tests_properties(foreign_mongodb PROPERTIES LABELS systems TIMEOUT 600)
  endif()
endif()
if(NOT TEST foreign_mongodb)
  message(STATUS "hlc: omitting the test against MongoDB, which needs mongod and pymongo")
endif()
