# Installed packages if there are any, otherwise pinned releases.
include(FetchContent)

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  set(Catch2_VERSION 3.16.0)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v${Catch2_VERSION}
    GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(Catch2)
endif()
message(STATUS "hlc: using Catch2 ${Catch2_VERSION}")

find_package(nlohmann_json 3.11 QUIET)
if(NOT nlohmann_json_FOUND)
  FetchContent_Declare(nlohmann_json URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz SYSTEM)
  FetchContent_MakeAvailable(nlohmann_json)
endif()
