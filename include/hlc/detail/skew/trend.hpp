#ifndef HLC_DETAIL_SKEW_TREND_HPP
#define HLC_DETAIL_SKEW_TREND_HPP

#include "sample_window.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

// Estimates the drift between two wall clocks from noisy samples.
namespace hlc::detail {

struct trend {
  double rate = 0;
  double error_bound = 0;  ///< The greatest rate that noise, delays or one step could produce without any drift.

  [[nodiscard]] bool is_significant() const noexcept { return std::abs(rate) > error_bound; }
};

/// The median of `function(earlier, later)` over adjacent samples. There must be at least two samples.
template <class Function>
double compute_adjacent_median(std::span<const offset_sample> samples, Function function) noexcept {
  std::array<double, sample_window::capacity> buffer{};
  const std::span values{buffer.data(), samples.size() - 1};
  std::transform(samples.begin(), samples.end() - 1, samples.begin() + 1, values.begin(), function);
  const auto median = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, median);
  return *median;
}

inline double compute_mean_width(const offset_sample& earlier, const offset_sample& later) noexcept {
  return (earlier.width + later.width) / 2;
}

/// Drops the samples whose round-trip delay was far above the median, and widens the others by `added_width`.
inline sample_window remove_slow_samples(std::span<const offset_sample> samples, float added_width) noexcept {
  constexpr double max_width_ratio = 3;
  const double median_width = compute_adjacent_median(samples, compute_mean_width);
  sample_window kept;
  for (offset_sample sample : samples) {
    if (sample.width > max_width_ratio * median_width) continue;
    sample.width += added_width;
    kept.push(sample);
  }
  return kept;
}

/// Removes each step and joins the remaining segments. A long gap is removed too, since it may contain a step.
inline sample_window remove_steps(std::span<const offset_sample> samples) noexcept {
  constexpr double max_interval_ratio = 8;
  // Removing ordinary noise would itself create a step. One-way samples need a higher threshold, because their width
  // does not cover their delay.
  constexpr double round_trip_noise_factor = 6;
  constexpr double one_way_noise_factor = 20;

  const auto get_interval = [](const offset_sample& earlier, const offset_sample& later) {
    return later.time - earlier.time;
  };
  const auto compute_rate = [&](const offset_sample& earlier, const offset_sample& later) {
    return later.time > earlier.time ? (later.offset - earlier.offset) / get_interval(earlier, later) : 0;
  };
  const double median_interval = compute_adjacent_median(samples, get_interval);
  const double median_rate = compute_adjacent_median(samples, compute_rate);
  const auto compute_residual = [&](const offset_sample& earlier, const offset_sample& later) {
    return std::abs(later.offset - earlier.offset - median_rate * get_interval(earlier, later));
  };
  const double noise = compute_adjacent_median(samples, compute_residual);

  sample_window joined;
  joined.push({.width = samples.front().width});
  for (std::size_t index = 1; index < samples.size(); ++index) {
    const offset_sample& earlier = samples[index - 1];
    const offset_sample& later = samples[index];
    const double noise_factor = later.is_one_way ? one_way_noise_factor : round_trip_noise_factor;
    const double step_threshold = noise_factor * noise + compute_mean_width(earlier, later);
    const bool is_gap = get_interval(earlier, later) > max_interval_ratio * median_interval;
    if (is_gap || compute_residual(earlier, later) > step_threshold) continue;

    const offset_sample& last = joined.get_newest();
    joined.push({last.time + get_interval(earlier, later), last.offset + (later.offset - earlier.offset), later.width});
  }
  return joined;
}

/// The least-squares line of offset (y) against time (x), if there are enough samples.
inline std::optional<trend> fit_line(std::span<const offset_sample> samples) noexcept {
  constexpr std::size_t min_sample_count = 10;
  // A step that is too small to be removed tilts the line by at most about 7 standard errors, whatever its size.
  constexpr double standard_error_factor = 12;

  if (samples.size() < min_sample_count) return std::nullopt;
  const double duration = samples.back().time - samples.front().time;
  if (duration <= 0) return std::nullopt;

  const auto sample_count = static_cast<double>(samples.size());
  double mean_x = 0;
  double mean_y = 0;
  double max_width = 0;
  for (const offset_sample& sample : samples) {
    mean_x += sample.time / sample_count;
    mean_y += sample.offset / sample_count;
    max_width = (std::max)(max_width, double{sample.width});
  }

  double sum_xx = 0;
  double sum_xy = 0;
  double sum_yy = 0;
  for (const offset_sample& sample : samples) {
    const double x = sample.time - mean_x;
    const double y = sample.offset - mean_y;
    sum_xx += x * x;
    sum_xy += x * y;
    sum_yy += y * y;
  }

  const double rate = sum_xy / sum_xx;
  const double residual_sum_of_squares = (std::max)(0.0, sum_yy - rate * sum_xy);
  const double standard_error = std::sqrt(residual_sum_of_squares / (sample_count - 2) / sum_xx);
  // Delay that shifts from one direction to the other also tilts the line, but only within the samples' width.
  const double asymmetry_bound = max_width / duration;
  return trend{rate, (std::max)(standard_error_factor * standard_error, asymmetry_bound)};
}

}  // namespace hlc::detail

#endif
