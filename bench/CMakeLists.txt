find_package(benchmark REQUIRED)
find_package(zenohc QUIET)

# The table's rows come in the order of these files.
add_executable(hlc_bench main.cpp clock.cpp text.cpp replication.cpp)
target_link_libraries(hlc_bench PRIVATE hlc::hlc benchmark::benchmark)
target_link_options(hlc_bench PRIVATE LINKER:--wrap=clock_gettime)

if(zenohc_FOUND)
  target_sources(hlc_bench PRIVATE zenoh.cpp)
  target_link_libraries(hlc_bench PRIVATE zenohc::lib)
endif()
