#ifndef HLC_DETAIL_SKEW_CORRECTION_CYCLE_HPP
#define HLC_DETAIL_SKEW_CORRECTION_CYCLE_HPP

#include "sample_window.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace hlc::detail {

/// Detects a wall clock that drifts and is corrected periodically, from the points at which its offset reverses.
class correction_cycle {
 public:
  /// The offset at `time` is in [low, high]. It has moved only if that is disjoint from the range that the preceding
  /// samples share.
  void add(double time, double low, double high) noexcept {
    const int direction = int{low > high_} - int{high < low_};
    if (direction == 0) {
      low_ = (std::max)(low_, low);
      high_ = (std::min)(high_, high);
      return;
    }
    if (direction == -direction_) reversals_ = {reversals_[1], reversals_[2], {time, (low_ + high_) / 2}};
    low_ = low;
    high_ = high;
    direction_ = direction;
  }

  /// The peak-to-peak amplitude of the offset. It is empty until the third reversal, since a single step causes two,
  /// and again once the corrections have stopped.
  [[nodiscard]] std::optional<double> get_amplitude(double now) const noexcept {
    // The corrections have stopped if either of these has passed since the last reversal.
    constexpr double max_cycle_count = 2;
    constexpr double max_amplitude_count = 4;

    const auto& [first, second, last] = reversals_;
    if (first.time == 0 || now - last.time > max_cycle_count * (last.time - first.time)) return std::nullopt;
    const double amplitude = (std::min)(std::abs(second.offset - first.offset), std::abs(last.offset - second.offset));
    const double change_since_last = (std::max)(low_ - last.offset, last.offset - high_);
    if (change_since_last >= max_amplitude_count * amplitude) return std::nullopt;
    return amplitude;
  }

 private:
  struct reversal {
    double time;
    double offset;
  };

  std::array<reversal, 3> reversals_{};
  double low_ = -infinite_seconds;
  double high_ = infinite_seconds;
  int direction_ = 0;  // Of the last move: 1 for up, -1 for down.
};

}  // namespace hlc::detail

#endif
