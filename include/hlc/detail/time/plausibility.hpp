#ifndef HLC_DETAIL_TIME_PLAUSIBILITY_HPP
#define HLC_DETAIL_TIME_PLAUSIBILITY_HPP

#include "duration.hpp"

#include <chrono>

// The plausibility rules that device_clock and jump_guard share. Each takes an exact_duration or any chrono duration
// whose range covers 50 years.
namespace hlc::detail {

/// The start of 2020. A system clock that reads an earlier time has never been set.
inline constexpr std::chrono::sys_seconds earliest_set_time = std::chrono::sys_days{std::chrono::year{2020} / 1 / 1};

/// A forward step of the system clock that is this long, from a time that was set, is an error and no correction.
inline constexpr std::chrono::years plausibility_horizon{15};

/// Whether a system clock that reads `time_since_epoch` has been set.
constexpr bool is_clock_set(exact_duration time_since_epoch) noexcept {
  return time_since_epoch.seconds >= earliest_set_time.time_since_epoch().count();
}

template <class Rep, class Period>
constexpr bool is_clock_set(std::chrono::duration<Rep, Period> time_since_epoch) noexcept {
  return time_since_epoch >= earliest_set_time.time_since_epoch();
}

/// Whether a time that is `forward_step` after a known date may be correct.
constexpr bool is_within_horizon(exact_duration forward_step) noexcept {
  return forward_step < exact_duration::of(plausibility_horizon);
}

template <class Rep, class Period>
constexpr bool is_within_horizon(std::chrono::duration<Rep, Period> forward_step) noexcept {
  return forward_step < plausibility_horizon;
}

}  // namespace hlc::detail

#endif
