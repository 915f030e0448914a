#ifndef HLC_DETAIL_FOREIGN_PARSER_HPP
#define HLC_DETAIL_FOREIGN_PARSER_HPP

#include "../../error.hpp"
#include "../codec/scanner.hpp"
#include "formats.hpp"
#include "stamp.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ratio>
#include <string_view>
#include <utility>

// Reads a timestamp in one foreign_format. validation.hpp checks the result against the system's range.
namespace hlc::detail {

/// Reads "2015-04-24T22:23:42" in the system's unit. A time past the system's range saturates just past that range.
inline std::uint64_t read_utc(scanner& input, std::string_view date_separator, const foreign_layout& layout) {
  namespace chrono = std::chrono;
  const auto read_field = [&](std::size_t digit_count, std::string_view separator) {
    const auto value = static_cast<unsigned>(input.read_decimal_digits(digit_count));
    input.expect_literal(separator);
    return value;
  };
  const unsigned year = read_field(4, "-");
  const unsigned month = read_field(2, "-");
  const unsigned day = read_field(2, date_separator);
  const unsigned hour = read_field(2, ":");
  const unsigned minute = read_field(2, ":");
  const unsigned second = read_field(2, "");

  const chrono::year_month_day date{chrono::year{static_cast<int>(year)}, chrono::month{month}, chrono::day{day}};
  if (!date.ok()) {
    input.fail(make_error(errc::out_of_range, "year {} has no month {}, day {}", year, month, day));
  } else if (hour > 23 || minute > 59 || second > 59) {
    input.fail(
        make_error(errc::out_of_range, "hour {}, minute {}, second {} is not a time of day", hour, minute, second));
  } else if (date.year() < chrono::year{1970}) {
    input.fail(make_error(errc::out_of_range, "year {} is before 1970", year));
  }
  if (!input.is_ok()) return 0;

  const chrono::sys_seconds time =
      chrono::sys_days{date} + chrono::hours{hour} + chrono::minutes{minute} + chrono::seconds{second};
  const auto second_count = static_cast<std::uint64_t>(time.time_since_epoch().count());
  const std::uint64_t first_second_past_range = layout.max_physical / layout.units_per_second + 1;
  return (std::min)(second_count, first_second_past_range) * layout.units_per_second;
}

/// Reads three decimal places, or optionally six if the unit is a microsecond. uhlc prints nine, of a 32-bit binary
/// fraction whose lowest bits are the counter.
inline void read_fraction(scanner& input, const foreign_layout& layout, foreign::stamp& output) {
  if (output.from == foreign::system::uhlc) {
    const std::uint64_t binary_fraction = (input.read_decimal_digits(9) << 32) / std::nano::den;
    layout.add_packed(binary_fraction, output);
    return;
  }
  const std::uint64_t units_per_millisecond = layout.units_per_second / 1'000;
  output.physical += input.read_decimal_digits(3) * units_per_millisecond;
  if (units_per_millisecond > 1 && input.is_at_digit()) output.physical += input.read_decimal_digits(3);
}

/// CockroachDB's SQL format, a decimal number: "1.1" is 1 ns and a counter of 1000000000.
inline void read_cockroachdb_decimal(scanner& input, foreign::stamp& output) {
  output.physical = input.read_decimal();
  if (!input.skip('.')) return;
  output.counter = input.read_decimal_digits(1);
  for (std::size_t index = 1; index < cockroachdb_counter_digits; ++index) {
    const std::uint64_t digit = input.is_at_digit() ? input.read_decimal_digits(1) : 0;
    output.counter = output.counter * 10 + digit;
  }
  while (input.is_at_digit()) {
    const std::size_t position = input.get_position();
    if (input.read_decimal_digits(1) != 0) {
      input.fail(make_error(errc::out_of_range,
                            "the counter has a nonzero digit at position {}, past {} decimal places", position,
                            cockroachdb_counter_digits));
    }
  }
}

/// CockroachDB's log format: "1.1,0" is 1 s plus 1 ns, and a counter of 0. The physical time saturates.
inline void read_cockroachdb_log(scanner& input, foreign::stamp& output) {
  constexpr std::uint64_t nanoseconds_per_second = std::nano::den;
  const std::uint64_t seconds = input.read_decimal();
  const std::uint64_t nanoseconds = input.skip('.') ? input.read_decimal() : 0;
  const bool overflows = seconds > (UINT64_MAX - nanoseconds) / nanoseconds_per_second;
  output.physical = overflows ? UINT64_MAX : seconds * nanoseconds_per_second + nanoseconds;

  input.expect(',');
  const bool has_minus_sign = input.skip('-');
  output.counter = input.read_decimal();
  if (has_minus_sign && output.counter != 0) {
    input.fail(make_error(errc::out_of_range, "counter -{} is negative", output.counter));
  }
  input.skip('?');  // Older versions append this to some timestamps.
}

inline void read_cockroachdb(scanner& input, foreign::stamp& output) {
  if (input.get_remaining().contains(',')) {
    read_cockroachdb_log(input, output);
  } else {
    read_cockroachdb_decimal(input, output);
  }
}

inline void skip_write_id(scanner& input) {
  if (input.is_at_digit()) {
    input.read_decimal();
  } else {
    input.expect_literal("Max");
  }
}

/// Reads to the end of the format's pattern, which need not be the end of the text.
inline foreign::stamp read_foreign_timestamp(const foreign_format& format, scanner& input) {
  const foreign_layout& layout = get_foreign_layout(format.from);
  foreign::stamp output{format.from};
  if (format.packed_value != 0) layout.add_packed(format.packed_value, output);

  std::optional<std::uint64_t> redundant_copy;
  for (std::size_t index = 0; index < format.pattern.size() && input.is_ok(); ++index) {
    if (format.pattern[index] != '%') {
      input.expect_literal(format.pattern.substr(index, 1));
      continue;
    }
    ++index;
    switch (format.pattern[index]) {
      case 'p': output.physical = input.read_decimal(); break;
      case 'c': output.counter = input.read_decimal(); break;
      case 'h': output.counter = input.read_hex_digits(4); break;
      case 'i': layout.add_packed(input.read_decimal(), output); break;
      case 'x': layout.add_packed(input.read_hex_digits(16), output); break;
      case '=': redundant_copy = input.read_decimal(); break;
      case 'd': output.physical = read_utc(input, "T", layout); break;
      case 'D': output.physical = read_utc(input, " ", layout); break;
      case 'f': read_fraction(input, layout, output); break;
      case 'n': output.node = input.read_remaining(); break;
      case 'r': read_cockroachdb(input, output); break;
      case 'w': skip_write_id(input); break;
      default: std::unreachable();
    }
  }

  if (redundant_copy && *redundant_copy != layout.pack(output)) {
    input.fail(make_error(errc::out_of_range, "the packed value {} does not match physical time {} and counter {}",
                          *redundant_copy, output.physical, output.counter));
  }
  if (format.from == foreign::system::actual && output.node.size() != actual_node_size) {
    input.fail(error::invalid_length("the node", output.node.size(), actual_node_size));
  }
  return output;
}

}  // namespace hlc::detail

#endif
