#ifndef HLC_DETAIL_DURABLE_HEADROOM_DEMAND_HPP
#define HLC_DETAIL_DURABLE_HEADROOM_DEMAND_HPP

#include "../time/duration.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

// The first half of the upper-bound policy, as pure functions: which times the next upper bound must cover besides the
// state. A restart after a crash resumes from the upper bound, so covering a time that is never used becomes a lead.
// Wall and physical times are in the clock's unit.
namespace hlc::detail {

using steady_time = std::chrono::steady_clock::time_point;

/// Simultaneous readings of the wall clock and the steady clock.
struct wall_sample {
  std::uint64_t wall_time = 0;
  steady_time taken_at{};
};

/// The wall time at `now`, if the wall clock has not been stepped since `sample`.
template <time_unit Unit>
constexpr std::uint64_t extrapolate_wall_time(wall_sample sample, steady_time now) noexcept {
  return saturating_add(sample.wall_time, exact_duration::of(now - sample.taken_at).count<Unit>());
}

/// The requests of all calls that lacked headroom, merged into one.
struct pending_request {
  std::uint64_t physical = 0;   ///< The greatest time that was requested.
  std::uint64_t wall_time = 0;  ///< The greatest reading of the wall clock, from the first request on.
  steady_time expiry = (steady_time::max)();
};

/// How long a request stays pending once it is covered. Its caller may never retry.
inline constexpr std::chrono::milliseconds request_lifetime{1500};

struct headroom_demand {
  /// The last accepted sample. extend() covers its extrapolation. Unlike a request it never expires.
  wall_sample accepted_sample;
  std::optional<pending_request> request = std::nullopt;
};

/// Records that a call needs headroom up to `physical`. `wall_time` is the call's reading, or 0 if it made none.
constexpr headroom_demand add_request(headroom_demand demand, std::uint64_t physical,
                                      std::uint64_t wall_time) noexcept {
  pending_request request = demand.request.value_or(pending_request{});
  request.wall_time = (std::max)(request.wall_time, wall_time);
  if (physical > request.physical) {
    request.physical = physical;
    request.expiry = (steady_time::max)();
  }
  demand.request = request;
  return demand;
}

/// Applies the sample of a nonblocking call that failed. That call could not advance the state, so its sample confirms
/// a forward step instead. A delayed call's older sample does not revoke the confirmation.
template <time_unit Unit>
constexpr headroom_demand confirm_sample(headroom_demand demand, wall_sample sample) noexcept {
  const std::uint64_t extrapolated = extrapolate_wall_time<Unit>(demand.accepted_sample, sample.taken_at);
  if (sample.wall_time > extrapolated) demand.accepted_sample = sample;
  return demand;
}

/// Starts the lifetime of the pending request, if `covered` includes it and it has not started already.
constexpr headroom_demand schedule_expiry(headroom_demand demand, std::uint64_t covered, steady_time now) noexcept {
  if (demand.request && demand.request->physical <= covered) {
    demand.request->expiry = (std::min)(demand.request->expiry, now + request_lifetime);
  }
  return demand;
}

/// Applies a sample that extend() took.
///
/// A forward step of over `window_length` may be an error, so it is not accepted until a call confirms it, by advancing
/// the state or by failing. Every other sample is accepted, so the upper bound falls again when a step is undone.
/// A backward step also cancels the pending request, which may have come from the wrong time.
template <time_unit Unit>
constexpr headroom_demand add_sample(headroom_demand demand, wall_sample sample, std::uint64_t state_physical,
                                     std::uint64_t window_length) noexcept {
  const std::uint64_t extrapolated = extrapolate_wall_time<Unit>(demand.accepted_sample, sample.taken_at);
  const std::uint64_t forward_step = saturating_sub(sample.wall_time, (std::max)(extrapolated, state_physical));
  if (forward_step <= window_length) demand.accepted_sample = sample;

  if (!demand.request) return demand;
  const bool is_backward_step = sample.wall_time < demand.request->wall_time;
  if (is_backward_step || sample.taken_at >= demand.request->expiry) {
    demand.request = std::nullopt;
  } else {
    demand.request->wall_time = sample.wall_time;
  }
  return demand;
}

}  // namespace hlc::detail

#endif
