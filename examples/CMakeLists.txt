function(hlc_example name source)
  add_executable(hlc_${name} ${source})
  target_link_libraries(hlc_${name} PRIVATE hlc::hlc ${ARGN})
  set_target_properties(hlc_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
endfunction()

hlc_example(quick_start quick_start.cpp)
hlc_example(skew_picture skew_picture.cpp)
hlc_example(snapshots snapshots/main.cpp)

# A cross build cannot use the host's packages.
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  find_package(SQLite3 3.33 ${hlc_required})
  if(SQLite3_FOUND)
    add_subdirectory(gateway)
    add_subdirectory(sync)
  endif()
endif()
