#ifndef HLC_DETAIL_DEVICE_SERVER_SAMPLE_HPP
#define HLC_DETAIL_DEVICE_SERVER_SAMPLE_HPP

#include "../../options.hpp"
#include "../../result.hpp"
#include "estimator.hpp"
#include "records.hpp"
#include "sample.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <type_traits>

// What a device does with a server's time: it selects a time from the response, and accepts that unless it is an
// outlier.
namespace hlc::detail {

/// A system clock this close to a response is taken to be correct, because servers cache their time and differ from
/// each other. The wider margin applies if the last sync confirmed that it was correct.
inline constexpr std::chrono::seconds server_margin{1};
inline constexpr std::chrono::seconds confirmed_server_margin{10};

/// A response with a longer round trip cannot confirm the system clock's offset.
inline constexpr std::chrono::seconds max_confirming_round_trip{5};

/// A confirmed system clock may have gained or lost one part in this many of the uptime since the last sync.
inline constexpr int outlier_drift_divisor = 16;

/// After a step or a reboot, a plausible server time is an outlier only if it is this far ahead of the system clock.
inline constexpr std::chrono::days outlier_lead{30};

/// Outliers are rejected for at most this long, measured on the server's time.
inline constexpr std::chrono::hours max_dispute_duration{1};

/// The sample that was taken when a request was sent, without the type of its unit.
struct request_record {
  std::intmax_t units_per_second = 0;
  std::uint64_t boot_id = 0;
  std::int64_t uptime = 0;
  std::int64_t system_time = 0;

  template <class Unit>
  static request_record from_sample(const sample<Unit>& sent) noexcept {
    return {Unit::period::den, sent.boot_id, sent.uptime.count(), sent.system_time.time_since_epoch().count()};
  }

  /// Empty unless the request was sent in the boot of `now`, by a clock with the same unit.
  template <class Unit>
  [[nodiscard]] std::optional<Unit> measure_round_trip(const sample<Unit>& now) const noexcept {
    const sample<Unit> sent{boot_id, Unit{uptime}, sys_time<Unit>{Unit{system_time}}};
    if (units_per_second != Unit::period::den || !is_same_boot(sent, now)) return std::nullopt;
    // The uptime may miss a pause and the system clock may be stepped back, so the greater of the two counts.
    const Unit elapsed = (std::max)(now.uptime - sent.uptime, now.system_time - sent.system_time);
    return (std::max)(elapsed, Unit::zero());
  }
};

/// A round trip may take this long even if max_offset is shorter.
inline constexpr std::chrono::seconds min_request_timeout{10};

template <class Unit>
Unit get_request_timeout(time_limit max_offset) noexcept {
  return (std::max)(to_duration<Unit>(max_offset.count<Unit>()), Unit{min_request_timeout});
}

/// The most that a time loses, in Units, by being written as a whole Duration.
template <class Duration, class Unit>
inline constexpr Unit resolution_of =
    to_duration<Unit>(std::is_integral_v<typename Duration::rep> ? time_limit{Duration{1}}.count<Unit>() - 1 : 0);

template <class Unit>
struct server_sample {
  sys_time<Unit> time;  ///< As the server wrote it.
  Unit resolution;      ///< The most that `time` lost by rounding.
  Unit round_trip;

  /// The server's time when its response arrived.
  [[nodiscard]] time_interval<Unit> get_interval() const noexcept {
    return {time, shift(shift(time, resolution), round_trip)};
  }
};

template <class Unit>
bool was_system_clock_correct(const sync_history<Unit>& syncs) noexcept {
  return syncs.is_offset_confirmed && syncs.last_sync && syncs.last_sync->time == syncs.last_sync->system_time;
}

/// A synchronized estimate that agrees with the response stands. Otherwise a system clock within the margin is
/// correct. Otherwise the time is the end of the response's interval that is nearest to the estimate.
template <class Unit>
sys_time<Unit> select_time(const sync_history<Unit>& syncs, const estimate<Unit>& now,
                           const server_sample<Unit>& response) noexcept {
  const time_interval<Unit> interval = response.get_interval();
  if (interval.contains(now.time) && syncs.is_sync_current(now)) return now.time;
  const Unit margin = was_system_clock_correct(syncs) ? confirmed_server_margin : server_margin;
  if (std::chrono::abs(now.system_time - interval.clamp(now.system_time)) <= margin) return now.system_time;
  return interval.clamp(now.time);
}

/// Whether a system clock with a confirmed offset contradicts `server_time` by more than drift explains. After a step
/// or a reboot only a system clock that was correct can do so.
template <class Unit>
bool is_outlier(const device_record<Unit>& record, const device_traits<Unit>& traits, const estimate<Unit>& now,
                sys_time<Unit> server_time) noexcept {
  const sync_history<Unit>& syncs = record.syncs;
  const estimator<Unit> rules{record, traits};
  if (!syncs.last_sync || !syncs.is_offset_confirmed || server_time == now.system_time) return false;
  if (now.state == sync_state::holdover || !rules.is_plausible(now.system_time, now)) return false;

  const timed_sample<Unit>& last_sync = *syncs.last_sync;
  const bool was_correct = was_system_clock_correct(syncs);
  const sys_time<Unit> corrected_time = correct_system_time(last_sync, now);
  if (bound_by_uptime(last_sync, now).contains(corrected_time) && (was_correct || is_same_boot(last_sync, now))) {
    const Unit elapsed = (std::max)(now.uptime - last_sync.uptime, Unit::zero());
    return std::chrono::abs(server_time - corrected_time) > confirmed_server_margin + elapsed / outlier_drift_divisor;
  }
  return was_correct && (!rules.is_plausible(server_time, now) || server_time - now.system_time > outlier_lead);
}

template <class Unit>
void accept_sync(device_record<Unit>& record, const estimate<Unit>& now, sys_time<Unit> time,
                 Unit round_trip) noexcept {
  sync_history<Unit>& syncs = record.syncs;
  const bool is_expected = time == now.system_time || std::chrono::abs(time - now.time) <= step_tolerance;
  syncs.is_offset_confirmed = is_expected && (syncs.is_offset_confirmed || round_trip <= max_confirming_round_trip);
  if (syncs.last_sync && !is_same_boot(*syncs.last_sync, now)) syncs.earlier_boot_sync = syncs.last_sync;
  syncs.last_sync = timed_sample<Unit>{now, time};
  syncs.last_trusted.reset();
  syncs.dispute_start.reset();
  record.checkpoint = make_point_estimate(now, time, sync_state::synchronized);
}

/// Updates `record` with a response that arrived at `now`. Rejecting an outlier is not an error.
template <class Unit>
result<void> apply_server_sample(device_record<Unit>& record, const device_traits<Unit>& traits,
                                 const estimate<Unit>& now, const server_sample<Unit>& response) noexcept {
  sync_history<Unit>& syncs = record.syncs;
  const sys_time<Unit> time = select_time(syncs, now, response);
  const sys_time<Unit> dispute_start = (std::min)(syncs.dispute_start.value_or(response.time), response.time);

  if (response.time - dispute_start < max_dispute_duration && is_outlier(record, traits, now, time)) {
    syncs.dispute_start = dispute_start;
    syncs.last_trusted = now;
    record.checkpoint = now;
  } else if (!is_set(time) && (is_set(now.time) || is_set(now.system_time))) {
    return make_error(errc::unsynchronised, "set_time: the server's time {} is before 2020, so its clock is not set",
                      as_time(response.time));
  } else {
    accept_sync(record, now, time, response.round_trip);
  }
  const Unit skew = time == now.system_time ? Unit::zero() : now.system_time - response.time;
  syncs.skew = std::chrono::floor<std::chrono::milliseconds>(skew);
  return {};
}

}  // namespace hlc::detail

#endif
