#ifndef HLC_TESTS_SUPPORT_HYBRID_TIME_HPP
#define HLC_TESTS_SUPPORT_HYBRID_TIME_HPP

#include <chrono>
#include <compare>
#include <cstdint>
#include <ostream>

namespace test {

/// A time and a counter, ordered without the library's help.
struct hybrid_time {
  std::uint64_t physical = 0;
  std::uint64_t counter = 0;

  friend std::strong_ordering operator<=>(hybrid_time, hybrid_time) = default;
  friend std::ostream& operator<<(std::ostream& out, hybrid_time m) {
    return out << '(' << m.physical << ", " << m.counter << ')';
  }
};

template <class Stamp>
hybrid_time to_hybrid_time(const Stamp& stamp) {
  return {stamp.physical(), stamp.counter()};
}

template <class Stamp>
Stamp to_timestamp(hybrid_time m) {
  return Stamp::make(m.physical, m.counter).value();
}

/// 2026-10-12T08:00:00.123Z, in milliseconds.
inline constexpr std::uint64_t today = 1'791'792'000'123;

using wall_time = std::chrono::sys_time<std::chrono::milliseconds>;

inline wall_time wall_at(std::uint64_t milliseconds) {
  return wall_time{std::chrono::milliseconds{static_cast<std::int64_t>(milliseconds)}};
}

}  // namespace test

#endif
