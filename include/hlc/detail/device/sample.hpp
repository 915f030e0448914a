#ifndef HLC_DETAIL_DEVICE_SAMPLE_HPP
#define HLC_DETAIL_DEVICE_SAMPLE_HPP

#include "../codec/error_message.hpp"
#include "../time/duration.hpp"
#include "../time/plausibility.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <type_traits>

// Samples of a device's clocks, and how two of them compare. No time or uptime is negative, so a difference cannot
// overflow. Every sum goes through shift(), which saturates.
namespace hlc::detail {

using std::chrono::sys_time;

/// A device estimates the time in its packing's unit, or in milliseconds if that is coarser.
template <class Packing>
using estimate_unit = std::common_type_t<typename Packing::unit, std::chrono::milliseconds>;

/// A smaller disagreement between the system clock and the uptime is not a step.
inline constexpr std::chrono::seconds step_tolerance{2};

/// Two working clocks drift apart by at most one part in this many, which is 200 ppm.
inline constexpr int sample_drift_divisor = 5'000;

/// What the application and its Uptime declare about the hardware.
template <class Unit>
struct device_traits {
  bool has_rtc = true;
  bool counts_sleep = true;
  bool boots_overlap = false;  ///< Each process counts as a boot, and the processes may share one uptime.
  Unit max_downtime{};
};

/// One reading of a device's clocks.
template <class Unit>
struct sample {
  std::uint64_t boot_id = 0;
  Unit uptime{};
  sys_time<Unit> system_time{};

  friend bool operator==(const sample&, const sample&) = default;
};

/// A sample, and the estimate of the true time at which it was taken.
template <class Unit>
struct timed_sample : sample<Unit> {
  sys_time<Unit> time{};

  friend bool operator==(const timed_sample&, const timed_sample&) = default;
};

template <class Unit>
constexpr std::uint64_t to_count(sys_time<Unit> time) noexcept {
  return static_cast<std::uint64_t>(time.time_since_epoch().count());
}

/// `time + offset`, saturating at the epoch and at the end of the range.
template <class Unit>
constexpr sys_time<Unit> shift(sys_time<Unit> time, std::type_identity_t<Unit> offset) noexcept {
  // An unsigned sum exceeds INT64_MAX exactly if the true sum is outside the range, in either direction.
  const std::uint64_t sum = to_count(time) + static_cast<std::uint64_t>(offset.count());
  if (sum <= INT64_MAX) [[likely]]
    return sys_time<Unit>{Unit{static_cast<std::int64_t>(sum)}};
  return offset.count() < 0 ? sys_time<Unit>{} : (sys_time<Unit>::max)();
}

/// The time that is `count` Units after the epoch, saturating.
template <class Unit>
constexpr sys_time<Unit> to_time_point(std::uint64_t count) noexcept {
  return sys_time<Unit>{to_duration<Unit>(count)};
}

/// For the arguments of make_error().
template <class Unit>
constexpr message_argument as_time(sys_time<Unit> time) noexcept {
  return as_time<Unit>(to_count(time));
}
template <time_unit Unit>
constexpr message_argument as_duration(Unit duration) noexcept {
  return as_duration<Unit>(static_cast<std::uint64_t>(duration.count()));
}

/// A closed interval.
template <class Unit>
struct time_interval {
  sys_time<Unit> earliest{};
  sys_time<Unit> latest{};

  [[nodiscard]] constexpr sys_time<Unit> clamp(sys_time<Unit> time) const noexcept {
    return std::clamp(time, earliest, latest);
  }
  [[nodiscard]] constexpr bool contains(sys_time<Unit> time) const noexcept {
    return earliest <= time && time <= latest;
  }

  friend bool operator==(const time_interval&, const time_interval&) = default;
};

template <class Unit>
constexpr bool is_set(sys_time<Unit> time) noexcept {
  return is_clock_set(time.time_since_epoch());
}

/// How far two working clocks may drift apart in `elapsed`, which may be negative.
template <class Unit>
constexpr Unit get_max_drift(Unit elapsed) noexcept {
  return step_tolerance + std::chrono::abs(elapsed) / sample_drift_divisor;
}

/// The time of `target`, from the uptime that separates it from `origin`.
template <class Unit>
constexpr sys_time<Unit> extrapolate_by_uptime(const timed_sample<Unit>& origin, const sample<Unit>& target) noexcept {
  return shift(origin.time, target.uptime - origin.uptime);
}

/// The system time of `target`, less the offset that the system clock had at `origin`.
template <class Unit>
constexpr sys_time<Unit> correct_system_time(const timed_sample<Unit>& origin, const sample<Unit>& target) noexcept {
  return shift(origin.time, target.system_time - origin.system_time);
}

/// extrapolate_by_uptime(), widened by the drift.
template <class Unit>
constexpr time_interval<Unit> bound_by_uptime(const timed_sample<Unit>& origin, const sample<Unit>& target) noexcept {
  const sys_time<Unit> time = extrapolate_by_uptime(origin, target);
  const Unit max_drift = get_max_drift(target.uptime - origin.uptime);
  return {shift(time, -max_drift), shift(time, max_drift)};
}

template <class Unit>
constexpr bool has_uptime_decreased(const sample<Unit>& first, const sample<Unit>& second) noexcept {
  return first.uptime - second.uptime > step_tolerance;
}

/// A boot id may repeat, so the uptime must not have decreased either.
template <class Unit>
constexpr bool is_same_boot(const sample<Unit>& first, const sample<Unit>& second) noexcept {
  return first.boot_id == second.boot_id && !has_uptime_decreased(first, second);
}

/// Whether the system clock and the uptime advanced equally.
template <class Unit>
constexpr bool has_equal_advance(const sample<Unit>& first, const sample<Unit>& second) noexcept {
  const Unit step = second.system_time - shift(first.system_time, second.uptime - first.uptime);
  return -step_tolerance <= step && step <= step_tolerance;
}

/// Whether the system clock was not stepped between two samples of one boot, and the uptime missed no sleep.
template <class Unit>
constexpr bool is_continuous_in_boot(const sample<Unit>& first, const sample<Unit>& second) noexcept {
  return is_same_boot(first, second) && has_equal_advance(first, second);
}

/// Whether two samples with different boot ids appear to share one uptime. That needs a system clock that is set and
/// has an RTC, because any other restarts with the uptime, and so advances equally across a real reboot.
template <class Unit>
constexpr bool is_uptime_shared(const sample<Unit>& first, const sample<Unit>& second,
                                const device_traits<Unit>& traits) noexcept {
  return traits.has_rtc && is_set(second.system_time) && !has_uptime_decreased(first, second) &&
         has_equal_advance(first, second);
}

/// is_continuous_in_boot(), but also across processes that count as boots.
template <class Unit>
constexpr bool is_continuous(const sample<Unit>& first, const sample<Unit>& second,
                             const device_traits<Unit>& traits) noexcept {
  return is_continuous_in_boot(first, second) || (traits.boots_overlap && is_uptime_shared(first, second, traits));
}

}  // namespace hlc::detail

#endif
