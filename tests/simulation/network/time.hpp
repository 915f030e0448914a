#ifndef HLC_TESTS_SIMULATION_NETWORK_TIME_HPP
#define HLC_TESTS_SIMULATION_NETWORK_TIME_HPP

#include "../../support/hybrid_time.hpp"

#include <cstdint>

// Simulated time, in microseconds since 1970.
namespace test {

inline constexpr std::int64_t millisecond = 1'000;
inline constexpr std::int64_t second = 1'000 * millisecond;
inline constexpr std::int64_t minute = 60 * second;
inline constexpr std::int64_t year = 525'960 * minute;

constexpr std::uint64_t to_milliseconds(std::int64_t time) { return static_cast<std::uint64_t>(time / millisecond); }

/// A node's wall clock: true time plus an offset.
///
/// The library's waits take real time and poll the wall clock. So that no outcome depends on real time, this wall clock
/// recognises a wait by the readings that a call takes, and lets the wait's length pass in true time instead.
class wall_clock {
 public:
  enum class use : std::uint8_t {
    reading,  ///< Time stands still.
    issuing,  ///< A third reading is the first poll of a wait on a full counter, which lasts a millisecond.
    opening,  ///< Each reading is centuries past the one before, which ends the wait; the caller accounts for it.
  };

  explicit wall_clock(std::int64_t& true_time) : true_time_{&true_time} {}

  std::int64_t offset = 0;

  [[nodiscard]] std::uint64_t milliseconds() const { return to_milliseconds(*true_time_ + offset); }
  [[nodiscard]] std::int64_t readings() const { return readings_; }

  void begin(use next) {
    use_ = next;
    readings_ = 0;
  }

  wall_time read() {
    ++readings_;
    if (use_ == use::issuing && readings_ == 3) *true_time_ += millisecond;
    return wall_at(milliseconds() + (use_ == use::opening ? to_milliseconds(readings_ * 200 * year) : 0));
  }

 private:
  std::int64_t* true_time_;
  use use_ = use::reading;
  std::int64_t readings_ = 0;
};

struct simulated_source {
  wall_clock* wall;
  [[nodiscard]] wall_time now() const { return wall->read(); }
};

}  // namespace test

#endif
