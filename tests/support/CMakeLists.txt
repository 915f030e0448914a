# Makes the headers in this directory available as "support/NAME.hpp".
add_library(hlc_test_support INTERFACE)
target_include_directories(hlc_test_support INTERFACE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(hlc_test_support INTERFACE hlc::hlc)

add_library(hlc_test_main STATIC main.cpp)
target_link_libraries(hlc_test_main PUBLIC hlc_test_support Catch2::Catch2)
target_compile_definitions(hlc_test_main
  PRIVATE HLC_SKIP_STATUS=${hlc_skip_status}
  PUBLIC CATCH_CONFIG_FAST_COMPILE
         HLC_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures"
         HLC_TEST_VECTORS="${HLC_TEST_VECTORS}")
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_compile_definitions(hlc_test_main PUBLIC HLC_CATCH2_V3)
else()
  # Catch2 2 uses __COUNTER__, which clang reports under -Wpedantic.
  target_compile_options(hlc_test_main PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
endif()

add_library(hlc_test_precompiled STATIC precompiled.cpp)
target_link_libraries(hlc_test_precompiled PRIVATE hlc_test_main)
target_precompile_headers(hlc_test_precompiled PRIVATE precompiled.hpp)

# Replaces std::chrono::steady_clock::now() in the program that links it.
add_library(hlc_fake_steady_clock INTERFACE)
target_sources(hlc_fake_steady_clock INTERFACE fake_steady_clock.cpp)
target_link_options(hlc_fake_steady_clock INTERFACE LINKER:--wrap=_ZNSt6chrono3_V212steady_clock3nowEv)
