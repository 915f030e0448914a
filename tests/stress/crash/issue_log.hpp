#ifndef HLC_TESTS_STRESS_CRASH_ISSUE_LOG_HPP
#define HLC_TESTS_STRESS_CRASH_ISSUE_LOG_HPP

#include "../../support/hybrid_time.hpp"
#include "../../support/random_generator.hpp"
#include "../../support/require.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace test {

/// A hybrid_time in one word, so that a kill cannot tear it. It spans 24 days either side of today.
class atomic_hybrid_time {
 public:
  [[nodiscard]] hybrid_time load() const {
    const std::uint64_t word = word_;
    return {origin + (word >> 32), word & UINT32_MAX};
  }
  void store(hybrid_time value) {
    require(value.physical - origin <= UINT32_MAX, value, " is weeks away from the simulated wall time");
    word_ = (value.physical - origin) << 32 | value.counter;
  }

 private:
  static constexpr std::uint64_t origin = today - (std::uint64_t{1} << 31);
  std::atomic<std::uint64_t> word_{(today - origin) << 32};
};

/// What survives a kill, apart from the clock's file.
struct issue_log {
  std::array<atomic_hybrid_time, 2> latest;  ///< The last timestamp of each thread.
  std::atomic<std::uint64_t> wall_time_us{(today + 1) * 1000};
  std::atomic<std::uint64_t> call_count{0};
  std::atomic<std::uint32_t> node{0};
  std::atomic<bool> was_ever_opened{false};
  std::atomic<bool> has_violation{false};

  // These describe the current run of the process.
  std::atomic<bool> is_open{false};
  std::atomic<bool> is_saving{false};
  std::atomic<bool> has_stepped_backward{false};
  std::atomic<bool> has_stepped_forward{false};
  std::atomic<bool> has_issued_during_save{false};  // during the latest save

  [[nodiscard]] hybrid_time get_greatest() const { return std::max(latest[0].load(), latest[1].load()); }

  /// Sets the wall clock milliseconds or minutes from the greatest timestamp. Returns whether it stepped forward.
  bool step_wall_clock(random_generator& random, bool is_forward) {
    const std::uint64_t from = get_greatest().physical;
    const std::uint64_t distance = random.between(1, random.one_in(2) ? 5 : 300'000);
    const std::uint64_t to = (is_forward || from == today ? from + distance : from - distance) * 1000;
    return wall_time_us.exchange(to) < to;
  }
};

}  // namespace test

#endif
