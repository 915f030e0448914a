#ifndef HLC_SOURCE_MANUAL_HPP
#define HLC_SOURCE_MANUAL_HPP

#include "../detail/platform/seqlock.hpp"
#include "../detail/time/duration.hpp"

#include <chrono>

namespace hlc {

/// A wall clock for tests, which changes only through set() and advance(). It starts at 1970, keeps nanoseconds over
/// the whole range of every packing, and may be set while other threads read it. A clock holds its own copy, so set
/// clk.source(), not the one that you gave it.
class manual_source {
 public:
  manual_source() noexcept = default;
  template <class Duration>
  explicit manual_source(std::chrono::sys_time<Duration> time) noexcept
      : time_{detail::exact_duration::of(time.time_since_epoch())} {}

  /// Rounded down to Unit, and saturating: nanoseconds end in 2262.
  template <class Unit = std::chrono::nanoseconds>
  [[nodiscard]] std::chrono::sys_time<Unit> now() const noexcept {
    return std::chrono::sys_time<Unit>{time_.get().as<Unit>()};
  }

  template <class Duration>
  void set(std::chrono::sys_time<Duration> time) noexcept {
    time_.set(detail::exact_duration::of(time.time_since_epoch()));
  }

  /// A negative duration steps back.
  template <class Rep, class Period>
  void advance(std::chrono::duration<Rep, Period> step) noexcept {
    time_.update([&](detail::exact_duration& time) { time = time + detail::exact_duration::of(step); });
  }

 private:
  detail::seqlock<detail::exact_duration> time_;
};

}  // namespace hlc

#endif
