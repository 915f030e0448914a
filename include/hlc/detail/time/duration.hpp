#ifndef HLC_DETAIL_TIME_DURATION_HPP
#define HLC_DETAIL_TIME_DURATION_HPP

#include "../config.hpp"

#include <algorithm>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ratio>
#include <type_traits>

namespace hlc {

/// A second, or a whole number of nanoseconds that divides one.
template <class Unit>
concept time_unit = std::same_as<Unit, std::chrono::duration<typename Unit::rep, typename Unit::period>> &&
                    std::signed_integral<typename Unit::rep> && sizeof(typename Unit::rep) == 8 &&
                    Unit::period::num == 1 && 1'000'000'000 % Unit::period::den == 0;

}  // namespace hlc

namespace hlc::detail {

enum class rounding : std::uint8_t { down, up };

/// Any chrono duration, to the nanosecond. Where chrono's own conversions overflow, these saturate.
struct exact_duration {
  static constexpr std::int64_t nanos_per_second = 1'000'000'000;
  static constexpr std::int64_t endless = 4'000'000'000'000'000'000;  // In seconds. A sum of two still fits.

  std::int64_t seconds = 0;
  std::int64_t nanos = 0;  // This is in [0, nanos_per_second), even if the duration is negative.

  template <rounding Rounding = rounding::down, class Rep, class Period>
  static constexpr exact_duration of(std::chrono::duration<Rep, Period> d) noexcept {
    using std::chrono::nanoseconds;
    constexpr auto max_seconds = static_cast<double>(endless);
    const double approximate_seconds = std::chrono::duration<double>{d}.count();
    const bool fits =
        approximate_seconds > -max_seconds && approximate_seconds < max_seconds;  // This is false for NaN.
    if (!fits) return {approximate_seconds < 0 ? -endless : endless, 0};
    if constexpr (std::is_floating_point_v<Rep>) {
      const std::chrono::duration<std::common_type_t<Rep, double>, Period> wide{d};
      const auto whole = std::chrono::duration_cast<std::chrono::seconds>(wide);
      return normalize(whole.count(), std::chrono::round<nanoseconds>(wide - whole).count());  // 1.1 s means 1100 ms
    } else {
      // Divided before it is multiplied, so that a period such as 1001/30000 cannot overflow.
      const std::common_type_t<Rep, std::int64_t> count = d.count();
      constexpr auto den = static_cast<decltype(count)>(Period::den);
      const auto remainder = static_cast<std::int64_t>(count % den) * Period::num;
      const std::chrono::duration<std::int64_t, std::ratio<1, Period::den>> part{remainder % Period::den};
      return normalize(
          static_cast<std::int64_t>(count / den) * Period::num + remainder / Period::den,
          (Rounding == rounding::up ? std::chrono::ceil<nanoseconds>(part) : std::chrono::floor<nanoseconds>(part))
              .count());
    }
  }

  /// A count of units of which `per_second` make a second, rounded down to a nanosecond.
  static constexpr exact_duration of_count(std::uint64_t count, std::uint32_t per_second) noexcept {
    if (count / per_second >= std::uint64_t{endless}) return {endless, 0};
    return {static_cast<std::int64_t>(count / per_second),
            static_cast<std::int64_t>(count % per_second) * nanos_per_second / per_second};
  }
  template <time_unit Unit>
  static constexpr exact_duration of_count(std::uint64_t count) noexcept {
    return of_count(count, Unit::period::den);
  }

  /// Whole Units, from 0 (for anything negative) to UINT64_MAX (for anything greater).
  template <time_unit Unit, rounding Rounding = rounding::down>
  [[nodiscard]] constexpr std::uint64_t count() const noexcept {
    constexpr auto per_second = static_cast<std::uint64_t>(Unit::period::den);
    constexpr std::int64_t unit = nanos_per_second / Unit::period::den;
    if (seconds < 0) return 0;
    const auto whole = static_cast<std::uint64_t>(seconds);
    const auto part = static_cast<std::uint64_t>((Rounding == rounding::up ? nanos + unit - 1 : nanos) / unit);
    return seconds == endless || whole > (UINT64_MAX - part) / per_second ? UINT64_MAX : whole * per_second + part;
  }

  /// Rounded down to a Unit, saturating at both ends.
  template <time_unit Unit>
  [[nodiscard]] constexpr Unit as() const noexcept {
    const bool negative = seconds < 0;
    const std::uint64_t size = negative ? (exact_duration{} - *this).count<Unit, rounding::up>() : count<Unit>();
    if (size > static_cast<std::uint64_t>((Unit::max)().count())) return negative ? (Unit::min)() : (Unit::max)();
    const Unit magnitude{static_cast<typename Unit::rep>(size)};
    return negative ? -magnitude : magnitude;
  }

  friend constexpr exact_duration operator+(exact_duration a, exact_duration b) noexcept {
    return normalize(a.seconds + b.seconds, a.nanos + b.nanos);
  }
  friend constexpr exact_duration operator-(exact_duration a, exact_duration b) noexcept {
    return normalize(a.seconds - b.seconds, a.nanos - b.nanos);
  }
  friend constexpr std::strong_ordering operator<=>(exact_duration, exact_duration) = default;

 private:
  static constexpr exact_duration normalize(std::int64_t whole, std::int64_t part) noexcept {
    const std::int64_t carry = part / nanos_per_second - (part % nanos_per_second < 0 ? 1 : 0);
    whole += carry;
    if (whole >= endless || whole < -endless) return {whole < 0 ? -endless : endless, 0};
    return {whole, part - carry * nanos_per_second};
  }
};

/// How far `a` is above `b`, or 0 if it is not.
constexpr std::uint64_t saturating_sub(std::uint64_t a, std::uint64_t b) noexcept { return a > b ? a - b : 0; }

constexpr std::uint64_t saturating_add(std::uint64_t a, std::uint64_t b) noexcept {
  return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/// Narrows on a 32-bit target. On a 64-bit one a plain cast would trigger -Wuseless-cast.
template <std::unsigned_integral Integer>
constexpr std::size_t to_size(Integer value) noexcept {
  return static_cast<std::size_t>(value);
}

/// That many Units, saturating.
template <class Unit>
constexpr Unit to_duration(std::uint64_t count) noexcept {
  return Unit{static_cast<typename Unit::rep>((std::min)(count, std::uint64_t{INT64_MAX}))};
}

constexpr std::uint64_t nanoseconds_or_zero(std::chrono::nanoseconds time) noexcept {
  return time.count() > 0 ? static_cast<std::uint64_t>(time.count()) : 0;
}

/// That many Units in nanoseconds, saturating.
template <class Unit>
constexpr std::uint64_t to_nanoseconds(std::uint64_t count) noexcept {
  return exact_duration::of_count<Unit>(count).template count<std::chrono::nanoseconds>();
}

/// A wall time in whole Units since 1970: 0 if earlier, UINT64_MAX if it is that or more.
template <class Unit, class Duration>
constexpr std::uint64_t units_since_epoch(std::chrono::sys_time<Duration> time) noexcept {
  using per_unit = std::ratio_divide<typename Unit::period, typename Duration::period>;
  if constexpr (std::is_integral_v<typename Duration::rep> && per_unit::den == 1) {  // one division at most
    const auto count = time.time_since_epoch().count();
    return count > 0 ? static_cast<std::uint64_t>(count) / std::uint64_t{per_unit::num} : 0;
  } else {
    return exact_duration::of(time.time_since_epoch()).template count<Unit>();
  }
}

}  // namespace hlc::detail

#endif
