#ifndef HLC_DETAIL_JUMP_GUARD_STATE_HPP
#define HLC_DETAIL_JUMP_GUARD_STATE_HPP

#include "../time/duration.hpp"
#include "../time/plausibility.hpp"

#include <algorithm>
#include <chrono>

// The rule of jump_guard, as pure functions. It works on offsets. An offset is a time minus the uptime, so the wall
// clock's offset is constant except for drift and steps.
namespace hlc::detail {

/// A wall time between two uptimes. The thread may be preempted between the three reads, so a sample gives a range of
/// offsets.
struct bracketed_sample {
  exact_duration uptime_before;
  exact_duration wall_time;
  exact_duration uptime_after;

  [[nodiscard]] constexpr exact_duration get_min_offset() const noexcept { return wall_time - uptime_after; }
  [[nodiscard]] constexpr exact_duration get_max_offset() const noexcept {
    return wall_time - (std::min)(uptime_before, uptime_after);
  }

  /// The offset in this sample's range that is nearest to `offset`.
  [[nodiscard]] constexpr exact_duration clamp_offset(exact_duration offset) const noexcept {
    return std::clamp(offset, get_min_offset(), get_max_offset());
  }
};

struct jump_guard_state {
  exact_duration offset;            ///< Of the guard's readings.
  exact_duration peak_offset;       ///< The highest offset followed since accept(), adjusted for drift since then.
  exact_duration reference_uptime;  ///< The start of the current drift measurement, which peak_offset excludes.
  exact_duration reference_offset;  ///< The wall clock's offset at reference_uptime.
  bool is_accepted = false;         ///< Whether accept() has been called.
  bool is_following = true;         ///< If false, readings are `offset` plus the uptime.

  friend constexpr bool operator==(const jump_guard_state&, const jump_guard_state&) = default;
};

/// The state of a guard that follows a wall clock which shows `wall_time` at `uptime`.
constexpr jump_guard_state make_jump_guard_state(exact_duration uptime, exact_duration wall_time,
                                                 bool is_accepted) noexcept {
  const exact_duration offset = wall_time - uptime;
  return {.offset = offset,
          .peak_offset = offset,
          .reference_uptime = uptime,
          .reference_offset = offset,
          .is_accepted = is_accepted};
}

/// How the wall clock's offset has changed since the reference.
struct drift_estimate {
  exact_duration offset_change;
  exact_duration drift;  ///< The part of the change that counts as drift.
  bool has_step = false;
};

constexpr drift_estimate estimate_drift(const jump_guard_state& state, const bracketed_sample& sample,
                                        exact_duration limit) noexcept {
  using std::chrono::nanoseconds;
  constexpr unsigned drift_rate_divisor = 10'000;  // 100 parts per million

  const exact_duration elapsed = sample.uptime_after - state.reference_uptime;
  const exact_duration max_drift =
      exact_duration::of_count<nanoseconds>(elapsed.count<nanoseconds>() / drift_rate_divisor);
  const exact_duration min_drift = exact_duration{} - max_drift;
  const exact_duration change = sample.clamp_offset(state.reference_offset) - state.reference_offset;

  // A step hides the drift, so assume the maximum. With less, the correct wall time could later count as a jump.
  if (change > max_drift + limit || change < min_drift - limit) {
    return {.offset_change = change, .drift = max_drift, .has_step = true};
  }
  // An ignored wall clock that falls faster than drift is being slewed back, so the peak must not fall with it.
  if (!state.is_following && change < min_drift) return {.offset_change = change, .drift = {}};
  return {.offset_change = change, .drift = std::clamp(change, min_drift, max_drift)};
}

/// Whether the sample may show the first time synchronization, which is followed until accept() is called.
constexpr bool is_plausible_first_sync(const jump_guard_state& state, const bracketed_sample& sample) noexcept {
  if (state.is_accepted || !is_clock_set(sample.wall_time)) return false;
  const bool was_set = is_clock_set(state.offset + sample.uptime_after);
  return !was_set || is_within_horizon(sample.get_min_offset() - state.offset);
}

/// The wall clock is followed while its offset is at most `limit` above the peak. Otherwise readings are extrapolated
/// by uptime.
constexpr jump_guard_state compute_next_state(const jump_guard_state& state, const bracketed_sample& sample,
                                              exact_duration limit) noexcept {
  // Over a shorter interval the resolution of the two clocks hides their drift.
  constexpr exact_duration min_drift_interval = exact_duration::of(std::chrono::minutes{1});

  const drift_estimate estimate = estimate_drift(state, sample, limit);
  // A sample whose range spans the threshold leaves is_following as it is.
  const exact_duration wall_offset = state.is_following ? sample.get_min_offset() : sample.get_max_offset();
  const bool is_within_limit = wall_offset - (state.peak_offset + estimate.drift) <= limit;

  jump_guard_state next = state;
  next.is_following = is_within_limit || is_plausible_first_sync(state, sample);
  if (next.is_following) {
    next.offset = sample.clamp_offset(state.offset);
    next.peak_offset = (std::max)(state.peak_offset, next.offset - estimate.drift);
  } else if (!is_clock_set(state.offset + sample.uptime_after) &&
             is_clock_set(state.peak_offset + sample.uptime_after)) {
    // The wall clock was set, and was then followed back to before 2020. Do not extrapolate from there.
    next.offset = state.peak_offset;
  }

  if (estimate.has_step || sample.uptime_after - state.reference_uptime >= min_drift_interval) {
    next.reference_uptime = sample.uptime_after;
    next.reference_offset = state.reference_offset + estimate.offset_change;
    next.peak_offset = next.peak_offset + estimate.drift;
  }
  return next;
}

}  // namespace hlc::detail

#endif
