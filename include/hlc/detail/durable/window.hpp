#ifndef HLC_DETAIL_DURABLE_WINDOW_HPP
#define HLC_DETAIL_DURABLE_WINDOW_HPP

#include "../../options.hpp"
#include "../../result.hpp"
#include "../time/duration.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

// The window is how far ahead of the clock each persisted upper bound is set. See durable_options::window.
namespace hlc::detail {

inline result<void> validate_window(std::optional<time_limit> window) noexcept {
  if (!window) return {};
  if (!window->is_valid()) return make_limit_error("window", *window);
  if (window->is_unlimited()) return make_error(errc::invalid_argument, "window must be finite, but is unlimited");
  return {};
}

/// The length of the window, which follows the duration of saves unless the user configured it.
template <time_unit Unit>
class adaptive_window {
 public:
  adaptive_window() = default;

  adaptive_window(std::optional<time_limit> configured, time_limit max_offset, bool is_nonblocking) noexcept {
    const std::uint64_t default_length = (std::min)(one_second, max_offset.count<Unit>() / 2);
    const std::uint64_t length = configured ? configured->count<Unit>() : default_length;
    min_length_ = (std::max)(length, is_nonblocking ? min_nonblocking_length : min_blocking_length);
    if (configured) return;
    peer_headroom_ = (std::min)(one_second, max_offset.count<Unit>());
    max_adaptive_length_ = is_nonblocking ? max_nonblocking_length : max_blocking_length;
  }

  /// In Units, and at least 1.
  [[nodiscard]] std::uint64_t get_length() const noexcept {
    return (std::max)(min_length_, exact_duration::of(adaptive_length_).count<Unit>());
  }

  /// How many Units past the wall time extend() starts the window, so that a timestamp from a peer needs no save.
  [[nodiscard]] std::uint64_t get_peer_headroom() const noexcept { return peer_headroom_; }

  /// One slow save lengthens the window at once. Each fast one shortens it by half at most.
  void record_save_duration(std::chrono::nanoseconds duration) noexcept {
    adaptive_length_ = std::clamp(saves_per_window * duration, adaptive_length_ / 2, max_adaptive_length_);
  }

 private:
  static constexpr std::uint64_t one_second = Unit::period::den;
  static constexpr int saves_per_window = 8;
  // A window of one unit covers only the current unit, so on a nonblocking clock calls would fail as each unit begins.
  static constexpr std::uint64_t min_blocking_length = 1;
  static constexpr std::uint64_t min_nonblocking_length = 2;
  // These two bound the wait after a crash. A nonblocking clock gets more, as its calls fail when they lack headroom.
  static constexpr std::chrono::seconds max_blocking_length{5};
  static constexpr std::chrono::seconds max_nonblocking_length{30};

  std::uint64_t min_length_ = min_blocking_length;
  std::uint64_t peer_headroom_ = 0;
  std::chrono::nanoseconds max_adaptive_length_{0};
  std::chrono::nanoseconds adaptive_length_{0};
};

}  // namespace hlc::detail

#endif
