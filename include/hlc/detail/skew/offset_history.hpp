#ifndef HLC_DETAIL_SKEW_OFFSET_HISTORY_HPP
#define HLC_DETAIL_SKEW_OFFSET_HISTORY_HPP

#include "sample_window.hpp"
#include "trend.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace hlc::detail {

/// The least delayed sample of each of the latest periods, and their trend. Periods start short, so that a fast drift
/// is detected early, and grow with the history up to `max_period`.
class offset_history {
 public:
  explicit offset_history(double max_period) noexcept : max_period_{max_period} {}

  /// `known_rate` is the current estimate of the drift.
  void add(const offset_sample& sample, double known_rate) noexcept {
    constexpr double periods_per_history = 10;
    if (best_.empty() || sample.time > period_end_) {
      best_.push(sample);
      period_end_ = sample.time + (std::min)(max_period_, sample.time / periods_per_history);
      trend_ = fit_trend(0);
    } else if (is_less_delayed(sample, best_.get_newest(), known_rate)) {
      best_.get_newest() = sample;
    }
  }

  [[nodiscard]] std::span<const offset_sample> get_samples() const noexcept { return best_.get_samples(); }
  [[nodiscard]] const std::optional<trend>& get_trend() const noexcept { return trend_; }

  /// The trend if changes of up to `tolerance` count as noise.
  [[nodiscard]] std::optional<trend> fit_trend(float tolerance) const noexcept {
    if (best_.size() < sample_window::capacity) return std::nullopt;
    // The newest period is skipped, because its only sample so far may be a slow one.
    const std::span complete_periods = get_samples().first(sample_window::capacity - 1);
    const sample_window typical = remove_slow_samples(complete_periods, tolerance);
    const sample_window continuous = remove_steps(typical.get_samples());
    return fit_line(continuous.get_samples());
  }

 private:
  static bool is_less_delayed(const offset_sample& sample, const offset_sample& other, double rate) noexcept {
    if (sample.is_one_way != other.is_one_way) return other.is_one_way;
    if (sample.is_one_way) return sample.offset - other.offset >= rate * (sample.time - other.time);
    return sample.width <= other.width;
  }

  double max_period_;
  double period_end_ = 0;
  sample_window best_;
  std::optional<trend> trend_;
};

}  // namespace hlc::detail

#endif
