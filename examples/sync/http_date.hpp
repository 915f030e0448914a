#ifndef HLC_EXAMPLES_SYNC_HTTP_DATE_HPP
#define HLC_EXAMPLES_SYNC_HTTP_DATE_HPP

#include "../common/parse.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cstdint>
#include <format>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace items {

inline std::string format_http_date(std::chrono::sys_seconds time) {
  return std::format("{:%a, %d %b %Y %T} GMT", time);
}

/// Parses a Date header, in any letter case. A numeric UTC offset is applied. A zone name other than GMT or UTC is
/// rejected, because such names are ambiguous.
inline std::chrono::sys_seconds parse_http_date(const std::string& header) {
  static constexpr std::array formats{
      "%a, %d %b %Y %T GMT",  // Sun, 06 Nov 1994 08:49:37 GMT
      "%a, %d-%b-%y %T GMT",  // Sunday, 06-Nov-94 08:49:37 GMT, which is obsolete
      "%a %b %e %T %Y",       // Sun Nov  6 08:49:37 1994, which is obsolete
      "%a, %d %b %Y %T UTC",  // HTTP does not allow these two, but they are unambiguous.
      "%a, %d %b %Y %T %z",
  };
  std::string upper_case = header;
  std::ranges::transform(header, upper_case.begin(), [](unsigned char c) { return std::toupper(c); });

  for (const char* format : formats) {
    std::istringstream input{upper_case};
    std::chrono::sys_seconds time;
    input >> std::chrono::parse(format, time);
    // Text after the date, as in "GMT+0200", may change its meaning.
    if (input && input.peek() == std::istringstream::traits_type::eof()) return time;
  }
  throw std::runtime_error{std::format(
      "the response's Date header {:?} is invalid, expected a date such as \"Sun, 06 Nov 1994 08:49:37 GMT\"", header)};
}

/// Parses an Age header: how long ago the server generated a response that a cache has served. It is empty if absent.
inline std::chrono::seconds parse_http_age(std::string_view header) {
  if (header.empty()) return std::chrono::seconds::zero();
  const std::string_view first_member = header.substr(0, header.find_first_of(", \t"));
  // A cache reports an overflow as 2147483648, which is out of range here.
  const std::optional<std::int32_t> age = parse_integer<std::int32_t>(first_member);
  if (!age || *age < 0) {
    throw std::runtime_error{
        std::format("the response's Age header {:?} is invalid, expected 0 to 2147483647 seconds", header)};
  }
  return std::chrono::seconds{*age};
}

}  // namespace items

#endif
