#ifndef HLC_DETAIL_DEVICE_ESTIMATOR_HPP
#define HLC_DETAIL_DEVICE_ESTIMATOR_HPP

#include "../config.hpp"
#include "../time/plausibility.hpp"
#include "records.hpp"
#include "sample.hpp"
#include "sync_status.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

// A device's estimate of the time is an interval. Timestamps are issued at its earliest end, because one that is too
// early loses one race, and one that is too late keeps winning. No rule may break one of these invariants, which
// tests/device/invariants_test.cpp checks:
//
//  1. If no system clock, server or peer is ahead of true time, no timestamp is, beyond the round trip and the drift.
//  2. With a correct system clock, server and peers, tick() issues exactly a plain clock's timestamps.
//  3. While the system clock is correct, a correct peer is accepted, whatever errors the system clock had before.
//  4. A server that is consistent is accepted within one hour of its own time, across any reboots.
namespace hlc::detail {

/// While synchronized, a system time this far past the extrapolated time is implausible.
inline constexpr std::chrono::days synchronized_horizon{30};

/// Between two samples of one boot, the true time advances by all of the uptime but at most one part in this many.
inline constexpr int max_uptime_error_divisor = 8;

/// A system clock that boots further behind the checkpoint than this did not run while the power was off.
inline constexpr std::chrono::seconds max_boot_regression{10};

/// The downtime that is allowed for then, in place of max_downtime. The RTC may just have been corrected.
inline constexpr std::chrono::days rtc_max_downtime{1};

/// The latest end of the interval on a device that has never known the date.
inline constexpr std::chrono::sys_seconds unknown_date_limit = std::chrono::sys_days{std::chrono::year{2050} / 1 / 1};

/// For this long, holdover accepts at most warmup_allowance past its start. NTP usually arrives by then. A rejected
/// timestamp can be retried, and an accepted one cannot be undone.
inline constexpr std::chrono::minutes warmup_duration{5};
inline constexpr std::chrono::days warmup_allowance{1};

/// A smaller lead does not raise the estimate. Devices that followed each other's rounding would outrun true time.
inline constexpr std::chrono::milliseconds min_raise{100};

/// An estimate whose two ends are `time`.
template <class Unit>
constexpr estimate<Unit> make_point_estimate(const sample<Unit>& now, sys_time<Unit> time, sync_state state) noexcept {
  return {{now, time}, time, state, is_set(time)};
}

/// The time to which the max-offset check adds max_offset.
template <class Unit>
constexpr sys_time<Unit> get_acceptance_bound(const estimate<Unit>& current) noexcept {
  if (current.warmup_remaining == Unit::zero()) return current.latest;
  return time_interval<Unit>{current.time, current.latest}.clamp(current.warmup_limit);
}

/// Applies an accepted remote timestamp that is newer than every other that the clock has seen.
template <class Unit>
constexpr void apply_remote_time(estimate<Unit>& current, sys_time<Unit> remote_time) noexcept {
  if (remote_time - current.time > min_raise) current.time = (std::min)(remote_time, get_acceptance_bound(current));
  const bool is_followed = remote_time - current.time <= min_raise;  // The warm-up may have limited the raise.
  if (is_followed && is_set(remote_time)) current.has_known_date = true;
}

/// Applies a timestamp from the device's own storage, which moves the whole interval of a device in holdover.
template <class Unit>
constexpr void apply_stored_time(estimate<Unit>& current, sys_time<Unit> stored_time, Unit max_downtime) noexcept {
  if (current.state != sync_state::holdover || stored_time <= current.time) return;
  const Unit width = (std::min)(current.latest - current.time, max_downtime);
  current.time = stored_time;
  current.latest = (std::max)(current.latest, shift(stored_time, width));
  current.warmup_limit = (std::max)(current.warmup_limit, shift(stored_time, warmup_allowance));
  if (is_set(stored_time)) current.has_known_date = true;
}

/// Computes the estimate for a new sample, as a pure function of that sample and the device's record.
template <class Unit>
class estimator {
 public:
  using time_point = sys_time<Unit>;

  estimator(const device_record<Unit>& record, const device_traits<Unit>& traits) noexcept
      : checkpoint_{record.checkpoint}, last_sync_{record.syncs.last_sync}, traits_{traits} {}

  [[nodiscard]] estimate<Unit> compute_estimate(const sample<Unit>& now) const noexcept {
    if (!checkpoint_) return compute_first_estimate(now);
    const estimate<Unit>& previous = *checkpoint_;
    if (is_continuous(previous, now, traits_)) return advance_interval(previous, now, true);

    const bool is_new_boot = !is_same_boot(previous, now);
    if (!is_plausible(now.system_time, now)) {
      if (!is_new_boot && traits_.counts_sleep) return advance_interval(previous, now, false);
      return enter_holdover(previous, now, std::nullopt);
    }

    if (!is_new_boot && bound_by_uptime(previous, now).contains(now.system_time)) {
      const bool is_synchronized = previous.state == sync_state::synchronized;
      return make_point_estimate(now, now.system_time, is_synchronized ? previous.state : sync_state::system_clock);
    }

    const bool may_have_stopped = !traits_.has_rtc || previous.time - now.system_time > max_boot_regression;
    if (is_new_boot && may_have_stopped) return enter_holdover(previous, now, span_system_time(previous, now).time);
    return span_system_time(previous, now);
  }

  /// Whether `time` could be the true time of `now`.
  [[nodiscard]] bool is_plausible(time_point time, const sample<Unit>& now) const noexcept {
    if (!is_set(time) || time < get_lower_bound(now)) return false;
    if (!checkpoint_) return true;
    const estimate<Unit>& previous = *checkpoint_;
    // A state that carried over from another process may have missed a real reboot, so the sync must be in this boot.
    const bool is_synchronized_in_boot = previous.state == sync_state::synchronized && last_sync_ &&
                                         last_sync_->boot_id == now.boot_id && is_same_boot(previous, now);
    if (is_synchronized_in_boot && traits_.counts_sleep) {
      return time - extrapolate_by_uptime(previous, now) <= synchronized_horizon;
    }
    return !previous.has_known_date || is_within_horizon(time - previous.time);
  }

  /// One end of the interval at `previous`, advanced to a sample that is continuous with it. An end that is the system
  /// time remains so. Any other follows the uptime, so that steps below step_tolerance cannot accumulate in it.
  static time_point advance_end(time_point end, const sample<Unit>& previous, const sample<Unit>& now) noexcept {
    return end == previous.system_time ? now.system_time : shift(end, now.uptime - previous.uptime);
  }

 private:
  [[nodiscard]] estimate<Unit> compute_first_estimate(const sample<Unit>& now) const noexcept {
    estimate<Unit> first = make_point_estimate(now, now.system_time, sync_state::system_clock);
    if (traits_.has_rtc && is_set(now.system_time)) return first;
    first.state = sync_state::holdover;
    first.has_known_date = false;
    first.latest = (std::max)(shift(first.time, traits_.max_downtime), time_point{unknown_date_limit});
    first.warmup_remaining = count_down(warmup_duration, now.uptime);
    first.warmup_limit = shift(first.time, warmup_allowance);
    return first;
  }

  /// The uptime of a new boot proves nothing, because a container has its host's.
  [[nodiscard]] time_point get_lower_bound(const sample<Unit>& now) const noexcept {
    if (!last_sync_) return {};
    if (!is_same_boot(*last_sync_, now)) return last_sync_->time;
    const Unit elapsed = now.uptime - last_sync_->uptime;
    return shift(last_sync_->time, elapsed - elapsed / max_uptime_error_divisor);
  }

  /// Advances both ends, and keeps the state.
  static estimate<Unit> advance_interval(const estimate<Unit>& previous, const sample<Unit>& now,
                                         bool is_system_clock_continuous) noexcept {
    const Unit elapsed = now.uptime - previous.uptime;
    estimate<Unit> next = previous;
    static_cast<sample<Unit>&>(next) = now;
    if (is_system_clock_continuous) {
      next.time = advance_end(previous.time, previous, now);
      next.latest = (std::max)(next.time, advance_end(previous.latest, previous, now));
    } else {
      next.time = shift(previous.time, elapsed);
      next.latest = shift(previous.latest, elapsed);
    }
    next.warmup_remaining = count_down(previous.warmup_remaining, elapsed);
    return next;
  }

  /// The system clock may still have the offset that it had at `previous`, or may have been corrected since.
  [[nodiscard]] estimate<Unit> span_system_time(const estimate<Unit>& previous,
                                                const sample<Unit>& now) const noexcept {
    estimate<Unit> next = make_point_estimate(now, now.system_time, sync_state::system_clock);
    const time_point corrected_time = correct_system_time(previous, now);
    if (previous.state != sync_state::holdover && is_plausible(corrected_time, now)) {
      next.time = (std::min)(now.system_time, corrected_time);
      next.latest = (std::max)(now.system_time, corrected_time);
    }
    return next;
  }

  /// `system_lower_bound` is present if the system time is plausible. The interval must then allow that it is correct.
  [[nodiscard]] estimate<Unit> enter_holdover(const estimate<Unit>& previous, const sample<Unit>& now,
                                              std::optional<time_point> system_lower_bound) const noexcept {
    const bool is_new_boot = !is_same_boot(previous, now);
    const Unit elapsed = is_new_boot ? now.uptime : now.uptime - previous.uptime;
    const time_point extrapolated_time = shift(previous.time, is_new_boot ? get_boot_credit(previous, now) : elapsed);
    const time_point plausible_system_time = system_lower_bound ? now.system_time : time_point{};

    estimate<Unit> next{{now, (std::max)(extrapolated_time, system_lower_bound.value_or(time_point{}))}};
    next.state = sync_state::holdover;
    next.has_known_date = previous.has_known_date;

    const time_point start = (std::max)(next.time, plausible_system_time);
    next.latest = shift(start, system_lower_bound && traits_.has_rtc ? rtc_max_downtime : traits_.max_downtime);
    if (!next.has_known_date) next.latest = (std::max)(next.latest, time_point{unknown_date_limit});

    if (previous.state == sync_state::holdover) {
      if (!is_new_boot) next.latest = (std::max)(next.latest, shift(previous.latest, elapsed));
      next.warmup_remaining = count_down(previous.warmup_remaining, elapsed);
      next.warmup_limit = (std::max)(previous.warmup_limit, shift(plausible_system_time, warmup_allowance));
    } else {
      next.warmup_remaining = count_down(warmup_duration, elapsed);
      next.warmup_limit = shift(start, warmup_allowance);
    }
    return next;
  }

  /// How much of a new boot's uptime has certainly elapsed since `previous`.
  [[nodiscard]] Unit get_boot_credit(const estimate<Unit>& previous, const sample<Unit>& now) const noexcept {
    // A container on another host has an uptime that began before `previous`, and a system time that is nearly correct.
    const bool may_be_other_host = traits_.has_rtc && std::chrono::abs(now.system_time - previous.time) <= now.uptime;
    if (traits_.boots_overlap || may_be_other_host) return Unit::zero();

    const bool has_booted_at_epoch = has_equal_advance(sample<Unit>{}, now) && !has_equal_advance(previous, now);
    const bool has_restarted = now.uptime < previous.uptime || has_booted_at_epoch;
    return has_restarted ? now.uptime : now.uptime - previous.uptime;
  }

  static Unit count_down(Unit remaining, Unit elapsed) noexcept {
    return remaining - std::clamp(elapsed, Unit::zero(), remaining);
  }

  const std::optional<estimate<Unit>>& checkpoint_;
  const std::optional<timed_sample<Unit>>& last_sync_;
  const device_traits<Unit>& traits_;
};

/// Sets both ends to the system time of `now`, if that is plausible. A clock whose sync agrees stays synchronized.
template <class Unit>
void trust_system_time(device_record<Unit>& record, const device_traits<Unit>& traits,
                       const estimate<Unit>& now) noexcept {
  const bool is_plausible = estimator<Unit>{record, traits}.is_plausible(now.system_time, now);
  const bool agrees_with_sync =
      now.state == sync_state::synchronized && std::chrono::abs(now.system_time - now.time) <= step_tolerance;
  const sync_state state = agrees_with_sync ? sync_state::synchronized : sync_state::system_clock;
  record.checkpoint = is_plausible ? make_point_estimate(now, now.system_time, state) : now;
  record.syncs.last_trusted = now;
}

/// Returns to the last sync, unless `now` is the system time. Any other estimate may have come from a wrong timestamp,
/// or from a wrong system time that has since been corrected.
template <class Unit>
void reset_checkpoint(device_record<Unit>& record, const estimate<Unit>& now) noexcept {
  const std::optional<timed_sample<Unit>>& last_sync = record.syncs.last_sync;
  if (now.state != sync_state::holdover && now.time == now.system_time) {
    record.checkpoint = now;
  } else if (last_sync) {
    record.checkpoint = make_point_estimate(*last_sync, last_sync->time, sync_state::synchronized);
  } else {
    record.checkpoint.reset();
  }
}

}  // namespace hlc::detail

#endif
