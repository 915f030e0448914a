# libFuzzer comes with clang, so these are built by clang++ whichever compiler builds the rest.
find_program(HLC_FUZZ_COMPILER NAMES clang++-22 ${hlc_required})
set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

if(HLC_FUZZ_COMPILER AND NOT HLC_STRICT)
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/probe.cpp" "extern \"C\" int LLVMFuzzerTestOneInput() { return 0; }\n")
  execute_process(COMMAND "${HLC_FUZZ_COMPILER}" ${sanitize} probe.cpp -o probe
                  WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE runtime_missing OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT HLC_FUZZ_COMPILER OR runtime_missing)
  message(STATUS "hlc: omitting the fuzzers, which need clang++ with libFuzzer")
  return()
endif()

# Never built: it lists the sources in compile_commands.json, for clang-tidy and editors.
add_library(hlc_fuzz_sources OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(hlc_fuzz_sources PRIVATE hlc::hlc)

file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")
file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM subject)
  set(program "${CMAKE_CURRENT_BINARY_DIR}/bin/fuzz_${subject}_test")
  target_sources(hlc_fuzz_sources PRIVATE "${source}")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${HLC_FUZZ_COMPILER}" -std=c++23 -O1 -gline-tables-only ${sanitize} ${hlc_warnings}
            $<$<BOOL:${HLC_STRICT}>:-Werror> "-I${PROJECT_SOURCE_DIR}/include" -MD -MF "${program}.d" "${source}"
            -o "${program}"
    DEPENDS "${source}"
    DEPFILE "${program}.d"
    COMMENT "Building fuzz_${subject}_test"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(fuzz_${subject}_test ALL DEPENDS "${program}")
  hlc_long_test(fuzz_${subject} sh "${CMAKE_CURRENT_SOURCE_DIR}/run" "${program}" -max_len=128)
endforeach()
