# Settings for the project's own programs. None of them reaches a user of hlc::hlc.
option(HLC_STRICT "Treat warnings as errors, and require every optional package" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 23)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(hlc_warnings -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wundef)
if(NOT MSVC)
  add_compile_options(${hlc_warnings} $<$<BOOL:${HLC_STRICT}>:-Werror>)
endif()

find_package(Threads REQUIRED)
link_libraries(Threads::Threads)

# For find_package, find_program and the like: a target whose package is missing is omitted, unless HLC_STRICT is on.
set(hlc_required "")
if(HLC_STRICT)
  set(hlc_required REQUIRED)
endif()
