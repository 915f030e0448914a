#ifndef HLC_DETAIL_COMPARE_HPP
#define HLC_DETAIL_COMPARE_HPP

#include "config.hpp"

#include <compare>
#include <cstdint>

namespace hlc::detail {

/// Returns left <=> right. For a defaulted <=>, and for a built-in one in a template, g++ looks up std::strong_ordering
/// in the file that uses the operator. That fails in a file that gets hlc through a user's module and does not include
/// <compare>, so the public types call this function instead.
HLC_INLINE constexpr std::strong_ordering compare(std::uint64_t left, std::uint64_t right) noexcept {
  return left <=> right;
}

}  // namespace hlc::detail

#endif
