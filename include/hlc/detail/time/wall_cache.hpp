#ifndef HLC_DETAIL_TIME_WALL_CACHE_HPP
#define HLC_DETAIL_TIME_WALL_CACHE_HPP

#include "../config.hpp"
#include "duration.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace hlc::detail {

/// One thread's last reading of Clock, and the number of Counter's cycles for which it stays valid.
///
/// In milliseconds or coarser units a reading is valid to the end of its Unit, but for under 1 ms. In finer units it is
/// valid for 2 µs, and is extrapolated at the rate measured between the last two readings. Even a wrong rate adds no
/// more than about the interval between them, which was under 2 µs.
template <class Unit, class Clock, class Counter>
class wall_cache {
 public:
  HLC_INLINE std::chrono::sys_time<Unit> now() noexcept {
    // A thread that calls too rarely to benefit does not read the counter at all.
    const std::uint64_t cycle = is_busy_ ? Counter::read() : 0;
    // The difference is unsigned, so a counter that was reset invalidates the reading too.
    const std::uint64_t elapsed_cycles = cycle - start_cycle_;
    if (elapsed_cycles >= valid_cycles_) [[unlikely]]
      return refresh(cycle);
    if constexpr (is_fine) {
      const std::uint64_t nanoseconds = remainder_ + (elapsed_cycles * cycle_length_ >> fraction_bits);
      return reading_ + Unit{static_cast<std::int64_t>(nanoseconds / unit_length)};
    } else {
      return reading_;
    }
  }

 private:
  static constexpr std::uint64_t unit_length = 1'000'000'000 / Unit::period::den;  // in nanoseconds
  static constexpr bool is_fine = unit_length < 1'000'000;
  static constexpr unsigned fraction_bits = 16;
  /// The processor may read the counter early, and Clock may have a resolution of one microsecond.
  static constexpr std::chrono::microseconds margin{2};
  static constexpr std::chrono::microseconds lifetime{is_fine ? 2 : 998};

  /// The counter was read before Clock, so a delay between the two shortens the validity.
  HLC_NOINLINE std::chrono::sys_time<Unit> refresh(std::uint64_t cycle) noexcept {
    const auto time = Clock::now();
    const bool is_busy = time >= time_ && time - time_ < lifetime && Counter::slowest_rate() != 0;
    const std::uint64_t interval = is_busy && valid_cycles_ != 0 ? nanoseconds_or_zero(time - time_) : 0;
    reading_ = std::chrono::floor<Unit>(time);

    std::uint64_t valid_time = nanoseconds_or_zero(lifetime);
    if constexpr (!is_fine)
      valid_time = (std::min)(valid_time, nanoseconds_or_zero(reading_ + Unit{1} - time - margin));
    std::uint64_t valid_cycles = is_busy && is_busy_ ? valid_time * Counter::slowest_rate() / 1'000'000'000 : 0;

    if constexpr (is_fine) {
      remainder_ = nanoseconds_or_zero(time - reading_);
      cycle_length_ = interval != 0 ? (interval << fraction_bits) / (cycle - start_cycle_) : 0;
      // The validity is adjusted by an eighth at a time, until it covers half of the lifetime.
      const std::uint64_t step = valid_cycles_ / 8;
      const bool is_too_short = interval < nanoseconds_or_zero(lifetime) / 2;
      if (interval != 0)
        valid_cycles = (std::max)(valid_cycles, is_too_short ? valid_cycles_ + step : valid_cycles_ - step);
    }
    valid_cycles_ = valid_cycles;
    start_cycle_ = cycle;
    time_ = time;
    is_busy_ = is_busy;
    return reading_;
  }

  std::uint64_t start_cycle_ = 0;
  std::uint64_t valid_cycles_ = 0;
  std::uint64_t cycle_length_ = 0;  // in nanoseconds, with fraction_bits
  std::chrono::sys_time<Unit> reading_;
  std::uint64_t remainder_ = 0;  // nanoseconds from reading_ to time_
  decltype(Clock::now()) time_;
  bool is_busy_ = false;
};

}  // namespace hlc::detail

#endif
