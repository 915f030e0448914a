#ifndef HLC_OPTIONS_HPP
#define HLC_OPTIONS_HPP

#include "detail/time/duration.hpp"
#include "result.hpp"

#include <chrono>
#include <cstdint>

namespace hlc {

class time_limit;

namespace detail {
constexpr message_argument as_limit(time_limit limit) noexcept;
}

struct unlimited_t {
  explicit unlimited_t() = default;
};
inline constexpr unlimited_t unlimited{};

/// Any chrono duration, however long, or hlc::unlimited. Calls that take one reject it if it is negative.
class time_limit {
 public:
  /// This is not deleted, because clang would then say only that no constructor of the clock matches.
  template <bool Given = false>
  time_limit() : time_limit{unlimited} {
    static_assert(Given, "hlc: max_offset has no default: give a duration, such as 500ms, or hlc::unlimited");
  }

  constexpr time_limit(unlimited_t /*tag*/) noexcept : length_{detail::exact_duration::endless, 0}, valid_{true} {}

  template <class Rep, class Period>
  constexpr time_limit(std::chrono::duration<Rep, Period> length) noexcept
      : length_{detail::exact_duration::of<detail::rounding::up>(length)}, valid_{length.count() >= Rep{}} {}

  /// False if the length is negative or NaN.
  [[nodiscard]] constexpr bool is_valid() const noexcept { return valid_; }
  [[nodiscard]] constexpr bool is_unlimited() const noexcept {
    return length_.seconds == detail::exact_duration::endless;
  }

  /// The length rounded up to whole Units, or UINT64_MAX if it is that long or longer.
  template <class Unit>
  [[nodiscard]] constexpr std::uint64_t count() const noexcept {
    return length_.count<Unit, detail::rounding::up>();
  }

 private:
  friend constexpr detail::message_argument detail::as_limit(time_limit limit) noexcept;

  detail::exact_duration length_;
  bool valid_;
};

/// What a clock does when its counter is full and the wall time has not passed the last timestamp.
enum class overflow : std::uint8_t {
  carry,  ///< Waits up to one unit for the wall time, within `max_wait`, then issues (physical + 1, 0) anyway.
  wait,   ///< Sleeps until the wall time passes, but acts as `fail` if that needs more than `max_wait`.
  fail,   ///< Gives `counter_exhausted`, with the delay after which to retry.
};

struct options {
  /// How far ahead of this node's wall time a remote timestamp may be: the greatest skew you accept between two nodes.
  time_limit max_offset;
  overflow on_overflow = overflow::carry;
  /// The longest that one call waits on a full counter. Under `carry` the call then succeeds, so a clock that
  /// is driven past the counter's rate advances faster than real time if this is less than one unit for each thread.
  time_limit max_wait = std::chrono::seconds{1};
};

namespace detail {

/// A time_limit as an argument of make_error.
constexpr message_argument as_limit(time_limit limit) noexcept {
  if (!limit.is_unlimited()) return limit.length_;
  return limit.is_valid() ? "unlimited" : "NaN";
}

HLC_COLD constexpr error make_limit_error(const char* parameter, time_limit limit) noexcept {
  return make_error(errc::invalid_argument, "{} must not be negative, but is {}", parameter, as_limit(limit));
}

constexpr result<void> validate(const options& settings) noexcept {
  if (!settings.max_offset.is_valid()) return make_limit_error("max_offset", settings.max_offset);
  if (!settings.max_wait.is_valid()) return make_limit_error("max_wait", settings.max_wait);
  return {};
}

}  // namespace detail
}  // namespace hlc

#endif
