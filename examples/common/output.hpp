#ifndef HLC_EXAMPLES_COMMON_OUTPUT_HPP
#define HLC_EXAMPLES_COMMON_OUTPUT_HPP

#include <cerrno>
#include <cstdio>
#include <system_error>

/// Writes what std::println has buffered, which a reader of a pipe or a file cannot see until then. Throws on failure.
inline void flush_stdout() {
  if (std::fflush(stdout) != 0) throw std::system_error{errno, std::generic_category(), "cannot write standard output"};
}

#endif
