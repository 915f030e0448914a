# Nothing is fetched for the program: without these packages the library still configures and installs, offline too.
find_package(CLI11 2.1 QUIET ${hlc_required})
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.11 QUIET ${hlc_required})
endif()
if(NOT TARGET CLI11::CLI11 OR NOT TARGET nlohmann_json::nlohmann_json)
  message(STATUS "hlc: omitting the hlc program, which needs CLI11 and nlohmann/json")
  return()
endif()

add_executable(hlc_cli main.cpp)
target_link_libraries(hlc_cli PRIVATE hlc::hlc CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(hlc_cli PROPERTIES OUTPUT_NAME hlc RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

if(HLC_INSTALL)
  install(TARGETS hlc_cli OPTIONAL)  # the headers can be installed with nothing built
endif()
