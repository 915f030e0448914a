#ifndef HLC_DETAIL_PLATFORM_ENTROPY_HPP
#define HLC_DETAIL_PLATFORM_ENTROPY_HPP

#include <cstdint>
#include <expected>

// <random> takes longer to compile than all of hlc's own headers, so Linux's one system call is used directly.
#if defined(__linux__) && !defined(__ANDROID__)

#include <unistd.h>

#include <cerrno>

namespace hlc::detail {

/// 32 bits from the operating system's entropy source, or the value of errno.
inline std::expected<std::uint32_t, int> draw_random_word() {
  std::uint32_t word = 0;
  if (::getentropy(&word, sizeof word) != 0) return std::expected<std::uint32_t, int>{std::unexpect, errno};
  return word;
}

}  // namespace hlc::detail

#else

#include <random>

namespace hlc::detail {

inline std::expected<std::uint32_t, int> draw_random_word() { return std::random_device{}(); }

}  // namespace hlc::detail

#endif

#endif
