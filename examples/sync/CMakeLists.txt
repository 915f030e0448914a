find_package(PkgConfig ${hlc_required})
pkg_check_modules(http ${hlc_required} IMPORTED_TARGET cpp-httplib apr-1 apr-util-1)  # APR reads and writes HTTP dates
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.11 QUIET ${hlc_required})
endif()
if(http_FOUND AND TARGET nlohmann_json::nlohmann_json)
  hlc_example(sync device.cpp PkgConfig::http nlohmann_json::nlohmann_json SQLite::SQLite3)
  hlc_example(sync_server server.cpp PkgConfig::http nlohmann_json::nlohmann_json SQLite::SQLite3)
endif()
