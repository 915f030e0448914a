#ifndef HLC_DETAIL_SKEW_SAMPLE_WINDOW_HPP
#define HLC_DETAIL_SKEW_SAMPLE_WINDOW_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>

// In this directory, times and offsets are in seconds, and rates are in seconds per second.
namespace hlc::detail {

inline constexpr double infinite_seconds = std::numeric_limits<double>::infinity();

/// One measurement of the offset between two wall clocks.
struct offset_sample {
  double time = 0;          ///< Since the first sample.
  double offset = 0;        ///< The peer's wall time minus the local one.
  float width = 0;          ///< The width of the range that contains the true offset, or the time unit if is_one_way.
  bool is_one_way = false;  ///< If true, an unknown delay has lowered `offset`.
};

/// The latest samples, oldest first.
class sample_window {
 public:
  static constexpr std::size_t capacity = 16;

  void push(const offset_sample& sample) noexcept {
    if (size_ == capacity) std::shift_left(samples_.begin(), samples_.end(), 1);
    size_ = (std::min)(size_ + 1, capacity);
    get_newest() = sample;
  }
  [[nodiscard]] std::span<const offset_sample> get_samples() const noexcept { return {samples_.data(), size_}; }
  [[nodiscard]] offset_sample& get_newest() noexcept { return samples_[size_ - 1]; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

 private:
  std::array<offset_sample, capacity> samples_{};
  std::size_t size_ = 0;
};

}  // namespace hlc::detail

#endif
