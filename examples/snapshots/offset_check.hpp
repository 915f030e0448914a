#ifndef HLC_EXAMPLES_SNAPSHOTS_OFFSET_CHECK_HPP
#define HLC_EXAMPLES_SNAPSHOTS_OFFSET_CHECK_HPP

#include <hlc/hlc.hpp>

#include <chrono>
#include <format>
#include <string>

namespace bank {

struct offset_check {
  bool is_safe;
  std::string reason;
};

/// A snapshot read can be stale if two system clocks differ by more than max_offset, and the read cannot detect that.
/// It is safe while each clock's `error_bound`, from hlc::wall_error(), is at most half of max_offset.
inline offset_check check_offset(const hlc::result<std::chrono::microseconds>& error_bound,
                                 std::chrono::microseconds max_offset) {
  if (!error_bound) return {false, std::format("unknown: {}", error_bound.error())};
  const std::chrono::microseconds limit = max_offset / 2;
  const bool is_safe = *error_bound <= limit;
  return {is_safe, std::format("{}: the system clock's error bound is {} us, and the limit is {} us",
                               is_safe ? "yes" : "no", error_bound->count(), limit.count())};
}

}  // namespace bank

#endif
