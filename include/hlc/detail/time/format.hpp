#ifndef HLC_DETAIL_TIME_FORMAT_HPP
#define HLC_DETAIL_TIME_FORMAT_HPP

#include "duration.hpp"

#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <string>

namespace hlc::detail {

/// "2026-10-12T08:00:00.123Z", with six or nine decimals if the time needs them. For times from 1970 on.
inline std::string format_utc(exact_duration since_epoch) {
  constexpr std::int64_t cycle = 146'097;  // days in 400 years; chrono's own years end at 32767
  const std::int64_t day = since_epoch.seconds / 86'400;
  const auto second = static_cast<int>(since_epoch.seconds % 86'400);
  const std::chrono::year_month_day date{std::chrono::sys_days{std::chrono::days{static_cast<int>(day % cycle)}}};
  auto fraction = static_cast<int>(since_epoch.nanos);
  int decimals = 9;
  for (; decimals > 3 && fraction % 1000 == 0; decimals -= 3) fraction /= 1000;

  std::array<char, 96> text{};
  const int size = std::snprintf(text.data(), text.size(), "%" PRId64 "-%02u-%02uT%02d:%02d:%02d.%0*dZ",
                                 int{date.year()} + day / cycle * 400, unsigned{date.month()}, unsigned{date.day()},
                                 second / 3600, second / 60 % 60, second % 60, decimals, fraction);
  return {text.data(), static_cast<std::size_t>(size)};
}

/// "300 s", "500 ms", "250 us" or "7 ns": the largest unit that loses nothing.
HLC_COLD inline std::string format_duration(exact_duration d) {
  if (d.seconds < 0) return '-' + format_duration(exact_duration{} - d);
  if (d.nanos == 0) return std::to_string(d.seconds) + " s";
  if (d.nanos % 1'000'000 == 0) return std::to_string(d.count<std::chrono::milliseconds>()) + " ms";
  if (d.nanos % 1'000 == 0) return std::to_string(d.count<std::chrono::microseconds>()) + " us";
  return std::to_string(d.count<std::chrono::nanoseconds>()) + " ns";
}

}  // namespace hlc::detail

#endif
