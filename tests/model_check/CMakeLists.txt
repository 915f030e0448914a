find_path(HLC_RELACY_INCLUDE_DIR relacy/relacy.hpp ${hlc_required})
if(NOT HLC_RELACY_INCLUDE_DIR)
  message(STATUS "hlc: omitting the model check, which needs Relacy")
  return()
endif()

hlc_test_program(model_check main.cpp)
target_include_directories(model_check_test SYSTEM PRIVATE "${HLC_RELACY_INCLUDE_DIR}")

# Relacy switches stacks with longjmp and replaces operator new, which fortification and sanitizers report as errors.
target_compile_options(model_check_test PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(model_check_test PRIVATE -fno-sanitize=all)
