cmake_minimum_required(VERSION 4.4)

file(STRINGS include/hlc/version.hpp hlc_version_lines REGEX "^#define HLC_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" hlc_version "${hlc_version_lines}")
list(JOIN hlc_version . hlc_version)
project(hlc VERSION ${hlc_version} DESCRIPTION "Hybrid logical clocks for C++23" LANGUAGES CXX)

option(HLC_BUILD_TESTS "Build hlc's tests" ${PROJECT_IS_TOP_LEVEL})
option(HLC_BUILD_EXAMPLES "Build hlc's examples" ${PROJECT_IS_TOP_LEVEL})
option(HLC_BUILD_TOOLS "Build the hlc program" ${HLC_BUILD_EXAMPLES})
option(HLC_BUILD_MODULE "Build hlc::module, for `import hlc;`" OFF)
option(HLC_BUILD_BENCHMARKS "Build hlc's benchmarks" OFF)
option(HLC_INSTALL "Generate hlc's install rules" ${PROJECT_IS_TOP_LEVEL})

add_library(hlc INTERFACE)
add_library(hlc::hlc ALIAS hlc)
target_compile_features(hlc INTERFACE cxx_std_23)
file(GLOB_RECURSE hlc_headers CONFIGURE_DEPENDS include/hlc/*.hpp)
target_sources(hlc INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${hlc_headers})

# Header set verification skips the private headers, some of which are for one platform, and the public ones that need
# third-party code.
file(GLOB_RECURSE hlc_private_headers include/hlc/detail/*.hpp)
set_source_files_properties(${hlc_private_headers}
  include/hlc/interop/conformance.hpp include/hlc/interop/fmt.hpp include/hlc/interop/json.hpp
  PROPERTIES SKIP_LINTING ON)

if(HLC_BUILD_MODULE)
  add_library(hlc_module STATIC)
  add_library(hlc::module ALIAS hlc_module)
  target_sources(hlc_module PUBLIC FILE_SET CXX_MODULES BASE_DIRS module FILES module/hlc.cppm)
  target_link_libraries(hlc_module PUBLIC hlc::hlc)
  target_compile_features(hlc_module PUBLIC cxx_std_23)
  set_target_properties(hlc_module PROPERTIES EXPORT_NAME module POSITION_INDEPENDENT_CODE ON)
endif()

# In the cache, so that a project that fetches hlc can read it.
set(HLC_TEST_VECTORS "${PROJECT_SOURCE_DIR}/test-vectors/hlc.json" CACHE INTERNAL "The path of hlc's test vectors")

if(HLC_INSTALL)
  include(cmake/install.cmake)
endif()

# The dependencies come first: a fetched one must not get hlc's warning flags, and the examples use nlohmann/json too.
if(HLC_BUILD_TESTS)
  include(tests/dependencies.cmake)
endif()
if(HLC_BUILD_TESTS OR HLC_BUILD_EXAMPLES OR HLC_BUILD_TOOLS OR HLC_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
if(HLC_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(HLC_BUILD_TOOLS AND NOT CMAKE_CROSSCOMPILING)  # a cross build cannot use the host's packages
  add_subdirectory(tools/hlc)
endif()
if(HLC_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(HLC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
