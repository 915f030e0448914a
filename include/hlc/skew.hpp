#ifndef HLC_SKEW_HPP
#define HLC_SKEW_HPP

#include "detail/skew/correction_cycle.hpp"
#include "detail/skew/offset_history.hpp"
#include "detail/skew/sample_window.hpp"
#include "detail/skew/trend.hpp"
#include "detail/time/duration.hpp"
#include "options.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

namespace hlc {

/// Estimates the offset of one peer's wall clock from the local one, and forecasts when it will exceed a limit.
///
///     hlc::skew_estimator skew;             // one for each peer
///     skew.add(sent, peer_time, received);  // about once a minute
///     if (auto remaining = skew.time_to(500ms); remaining && *remaining < 72h) warn(*remaining);
///
/// Give it wall times and not timestamps, since a timestamp may include a third node's lead. Add samples in the order
/// in which they arrive. It reads no clock, so "now" is the time of the latest sample. It takes about 1.3 KB, never
/// allocates and never fails. Like a container, it needs a lock if one thread adds while another uses it.
class skew_estimator {
 public:
  /// Adds a round trip: the local wall time of the request, the peer's wall time of the response, and the local wall
  /// time of its arrival. Pass `peer_time` in the unit that the peer wrote, such as sys_seconds for a Date header, so
  /// that its rounding is allowed for. If `received` is before `sent`, the local wall clock stepped back, and the
  /// sample is ignored.
  template <class Sent, class Peer, class Received>
  void add(std::chrono::sys_time<Sent> sent, std::chrono::sys_time<Peer> peer_time,
           std::chrono::sys_time<Received> received) noexcept {
    constexpr double coarse_rounding_threshold = 0.5;

    const double round_trip_delay = to_seconds(to_exact(received) - to_exact(sent));
    if (round_trip_delay < 0) return;
    const double rounding = (std::max)(0.0, unit_length<Peer> - unit_length<Received>);
    const double width = round_trip_delay + rounding;
    const double min_offset = to_seconds(to_exact(peer_time) - to_exact(received));
    advance_to(to_exact(received));

    const detail::offset_sample sample{
        .time = now_ - round_trip_delay / 2, .offset = min_offset + width / 2, .width = static_cast<float>(width)};
    latest_.push(sample);
    cycle_.add(now_, min_offset - unit_length<Received>, min_offset + width + unit_length<Received>);
    if (rounding > coarse_rounding_threshold) {
      // Rounding to whole seconds causes more error than the delay does, and lowers the offset as a one-way delay does.
      add_to_history({.time = now_, .offset = min_offset, .width = static_cast<float>(rounding), .is_one_way = true});
    } else {
      add_to_history(sample);
    }
  }

  /// Adds a one-way sample, such as a Date header or a sensor's own time. The least delay among the latest 8 samples
  /// counts as skew, and makes the peer appear behind. So a decrease of the offset is indistinguishable from delay, and
  /// shows only after 8 samples.
  template <class Peer, class Received>
  void add(std::chrono::sys_time<Peer> peer_time, std::chrono::sys_time<Received> received) noexcept {
    advance_to(to_exact(received));
    const detail::offset_sample sample{
        .time = now_,
        .offset = to_seconds(to_exact(peer_time) - to_exact(received)),
        .width = static_cast<float>((std::max)(unit_length<Peer>, unit_length<Received>)),
        .is_one_way = true};
    latest_.push(sample);
    add_to_history(sample);

    // One sample's delay is unbounded, so the cycle gets the best sample of the last complete period, with the trend's
    // noise as its width.
    if (const std::optional<detail::trend>& trend = short_history_.get_trend()) {
      const std::span history = short_history_.get_samples();
      const detail::offset_sample& best = history.last(2).front();
      const double noise = trend->error_bound * (best.time - history.front().time) / 2;
      if (best.is_one_way) cycle_.add(now_, best.offset, best.offset + noise);
    }
  }

  /// The peer's wall time minus the local one, now; empty before the first sample. It is within the bounds of the
  /// latest round trip, so a step longer than that round trip shows at once. Earlier round trips narrow it, so one slow
  /// sample does not degrade it. If one direction is always slower, half of the difference counts as skew. It saturates
  /// at 292 years.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> offset() const noexcept {
    if (latest_.empty()) return std::nullopt;
    return to_saturated<std::chrono::nanoseconds>(estimate_offset());
  }

  /// The rate at which the offset grows, in parts per million of local time, over about the last day. It is empty until
  /// 16 or more samples show either a significant trend or that the trend is small. A step of either wall clock is not
  /// a trend.
  [[nodiscard]] std::optional<double> drift() const noexcept {
    const std::optional<detail::trend> trend = select_trend();
    if (!trend) return std::nullopt;
    return trend->rate * 1e6;
  }

  /// The time until the offset exceeds `limit`, ahead or behind, or zero if it already does. It is empty if there is no
  /// drift that can be distinguished from the link's noise. Once a drift has been corrected twice, only the drift that
  /// remains after the corrections counts, unless one missed correction would be enough to exceed `limit`.
  [[nodiscard]] std::optional<std::chrono::seconds> time_to(time_limit limit) const noexcept {
    if (latest_.empty() || limit.is_unlimited()) return std::nullopt;
    const double limit_seconds = static_cast<double>(limit.count<std::chrono::nanoseconds>()) / 1e9;
    const double current_offset = estimate_offset();
    if (!limit.is_valid() || std::abs(current_offset) > limit_seconds) return std::chrono::seconds{0};

    const std::optional<double> amplitude = cycle_.get_amplitude(now_);
    const bool is_cycle_within_limit = amplitude && std::abs(current_offset) + *amplitude < limit_seconds;
    const std::optional<detail::trend> trend =
        is_cycle_within_limit ? long_history_.fit_trend(static_cast<float>(2 * *amplitude)) : select_trend();
    if (!trend || !trend->is_significant()) return std::nullopt;

    const double remaining = (std::copysign(limit_seconds, trend->rate) - current_offset) / trend->rate;
    return to_saturated<std::chrono::seconds>((std::max)(1.0, std::round(remaining)));
  }

 private:
  using exact_duration = detail::exact_duration;

  /// In seconds, or 0 for a floating-point duration.
  template <class Duration>
  static constexpr double unit_length =
      std::is_floating_point_v<typename Duration::rep> ? 0 : std::chrono::duration<double>{Duration{1}}.count();

  template <class Duration>
  static exact_duration to_exact(std::chrono::sys_time<Duration> time) noexcept {
    return exact_duration::of(time.time_since_epoch());
  }
  static double to_seconds(exact_duration duration) noexcept {
    return static_cast<double>(duration.seconds) + static_cast<double>(duration.nanos) / 1e9;
  }
  template <class Unit>
  static Unit to_saturated(double seconds) noexcept {
    return exact_duration::of(std::chrono::duration<double>{seconds}).as<Unit>();
  }

  /// now_ advances with the local wall clock, and ignores its backward steps.
  void advance_to(exact_duration received) noexcept {
    // Without this limit, one extreme time would permanently exhaust the precision of now_.
    constexpr double max_forward_step = 365 * 86'400.0;
    if (!latest_.empty()) now_ += std::clamp(to_seconds(received - last_received_), 0.0, max_forward_step);
    last_received_ = received;
  }

  void add_to_history(const detail::offset_sample& sample) noexcept {
    const std::optional<detail::trend> trend = select_trend();
    // A rate that is only noise would select the samples that agree with it, and so confirm itself.
    const double known_rate = trend && trend->is_significant() ? trend->rate : 0;
    short_history_.add(sample, known_rate);
    long_history_.add(sample, known_rate);
  }

  /// A trend is usable if it is significant, or precise enough to show that the drift is small.
  static std::optional<detail::trend> get_usable_trend(const detail::offset_history& history) noexcept {
    constexpr double precise_error_bound = 15e-6;
    const std::optional<detail::trend>& trend = history.get_trend();
    const bool is_usable = trend && (trend->is_significant() || trend->error_bound < precise_error_bound);
    return is_usable ? trend : std::nullopt;
  }

  /// The long history's trend is usually the more precise, but the short history's replaces it if the drift changes.
  [[nodiscard]] std::optional<detail::trend> select_trend() const noexcept {
    const std::optional<detail::trend> short_term = get_usable_trend(short_history_);
    const std::optional<detail::trend> long_term = get_usable_trend(long_history_);
    if (!short_term || !long_term) return short_term ? short_term : long_term;

    const bool has_changed = std::abs(short_term->rate - long_term->rate) > short_term->error_bound;
    const bool has_started = short_term->is_significant() && !long_term->is_significant();
    const bool is_more_precise = short_term->error_bound < long_term->error_bound;
    return has_changed || has_started || is_more_precise ? short_term : long_term;
  }

  /// Each sample bounds the offset, more loosely as it ages. The estimate is the midpoint of the intersection of those
  /// bounds, from the newest sample back to the first that is inconsistent, which precedes a step.
  [[nodiscard]] double estimate_offset() const noexcept {
    constexpr std::size_t one_way_sample_count = 8;
    constexpr double crystal_drift = 20e-6;  // This is allowed for until the peer's drift is known.

    const std::optional<detail::trend> trend = select_trend();
    const double rate = trend ? trend->rate : 0;
    const double rate_uncertainty = trend ? trend->error_bound / 4 : crystal_drift;
    double low = -detail::infinite_seconds;
    double high = detail::infinite_seconds;
    // A one-way sample gives only a lower bound.
    const auto try_intersect = [&](const detail::offset_sample& sample) {
      const double age = now_ - sample.time;
      const double midpoint = sample.offset + rate * age;
      const double radius = sample.is_one_way ? 0 : sample.width / 2 + rate_uncertainty * age;
      const double new_low = (std::max)(low, midpoint - radius);
      const double new_high = sample.is_one_way ? high : (std::min)(high, midpoint + radius);
      if (new_low > new_high) return false;
      // NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): both are captured by reference
      low = new_low;
      high = new_high;
      // NOLINTEND(clang-analyzer-deadcode.DeadStores)
      return true;
    };

    bool is_consistent = true;
    const auto newest_first = latest_.get_samples() | std::views::reverse;
    for (auto sample = newest_first.begin(); is_consistent && sample != newest_first.end(); ++sample) {
      const auto newer_count = static_cast<std::size_t>(sample - newest_first.begin());
      if (!sample->is_one_way || newer_count < one_way_sample_count) is_consistent = try_intersect(*sample);
    }
    if (high == detail::infinite_seconds) return low;

    // If all of the latest round trips were slow, much faster ones from the last few hours give tighter bounds.
    for (const detail::offset_sample& sample : short_history_.get_samples() | std::views::reverse) {
      if (!is_consistent) break;
      if (!sample.is_one_way && 2 * sample.width < high - low) is_consistent = try_intersect(sample);
    }
    return (low + high) / 2;
  }

  exact_duration last_received_;
  double now_ = 0;  // In seconds since the first sample.
  detail::sample_window latest_;
  detail::offset_history short_history_{20 * 60};  // 16 periods span about 5 hours.
  detail::offset_history long_history_{90 * 60};   // 16 periods span a day.
  detail::correction_cycle cycle_;
};

}  // namespace hlc

#endif
