#ifndef HLC_TOOLS_HLC_READERS_HPP
#define HLC_TOOLS_HLC_READERS_HPP

// Decodes one value as each system would.

#include "text.hpp"

#include <hlc/hlc.hpp>
#include <hlc/interop/foreign.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <format>
#include <functional>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

using hlc::detail::exact_duration;

/// The lengths of the encoded forms, in digits.
inline constexpr std::size_t packed64_hex_length = 16;
inline constexpr std::size_t wide96_hex_length = 24;
inline constexpr std::size_t max_decimal_length = 20;
/// Text without a prefix is read as hex only from this length, which packed64 reaches in 1972.
inline constexpr std::size_t min_bare_hex_length = 14;

/// A value's interpretation in one system.
struct reading {
  exact_duration since_epoch;
  std::uint64_t physical = 0;
  std::optional<std::uint64_t> counter;  ///< Empty for Unix time.
  std::string node;
  std::optional<std::string> canonical;  ///< The result of to_string.
  std::string system{};

  /// The range is fixed, so that the output does not depend on the system clock.
  [[nodiscard]] bool has_plausible_year() const {
    using namespace std::chrono;
    const sys_seconds time{seconds{since_epoch.seconds}};
    return time >= sys_days{2000y / 1 / 1} && time < sys_days{2100y / 1 / 1};
  }
};

/// Reads pairs of hex digits up to `terminator`, which must end the text.
inline hlc::result<std::string> read_hex_bytes(hlc::detail::scanner& input, std::string_view terminator) {
  std::string bytes;
  while (input.is_ok() && input.get_remaining().size() > terminator.size()) {
    bytes += static_cast<char>(input.read_hex_digits(2));
  }
  input.expect_literal(terminator);
  return input.finish().transform([&] { return bytes; });
}

/// Reads the output of to_string, or the encoded form as a database or printf shows it.
template <class Packing>
hlc::result<hlc::timestamp<Packing>> parse_native(std::string_view text) {
  using timestamp = hlc::timestamp<Packing>;
  hlc::detail::scanner input{text, "timestamp"};
  const bool has_blob_prefix = matches_prefix(text, "\\x", "x'");
  const bool has_prefix = has_blob_prefix || matches_prefix(text, "0x");
  if (has_prefix) input.expect_literal(text.substr(0, 2));
  const std::string_view digits = input.get_remaining();
  const bool is_hex_text = has_prefix || (digits.size() >= min_bare_hex_length && std::ranges::all_of(digits, is_hex));

  // An integer has no leading zero. That distinguishes it from truncated bytes, and from hex that has no letter.
  if constexpr (std::integral<typename Packing::encoded_type>) {
    const bool is_padded_hex = text.size() == packed64_hex_length && text.starts_with('0');
    const bool is_decimal_integer = is_number(text) && text.size() <= max_decimal_length && !is_padded_hex;
    const bool is_hex_integer =
        is_hex_text && !has_blob_prefix && digits.size() < packed64_hex_length && !digits.starts_with('0');
    if (is_decimal_integer || is_hex_integer) {
      const std::uint64_t packed = is_decimal_integer ? input.read_decimal() : input.read_hex();
      return input.finish().and_then([&] { return timestamp::decode(packed); });
    }
  }
  if (!is_hex_text) return timestamp::parse(text);

  const hlc::result<std::string> bytes = read_hex_bytes(input, matches_prefix(text, "x'") ? "'" : "");
  if (!bytes) return bytes.error();
  if constexpr (!Packing::has_node) {
    if (!matches_prefix(*bytes, "999999999999999")) return timestamp::from_bytes(*bytes);
  }
  return parse_native<Packing>(*bytes);  // SQLite's hex() of a text or integer column gives the bytes of its text.
}

template <class Packing>
hlc::result<reading> read_native(std::string_view text) {
  return parse_native<Packing>(text).transform([](hlc::timestamp<Packing> value) {
    return reading{.since_epoch = exact_duration::of_count<typename Packing::unit>(value.physical()),
                   .physical = value.physical(),
                   .counter = value.counter(),
                   .node = Packing::has_node ? to_string(value.node()) : "",
                   .canonical = to_string(value)};
  });
}

inline hlc::result<reading> read_foreign(hlc::foreign::system system, std::string_view text) {
  return hlc::foreign::parse(system, text).transform([system](const hlc::foreign::stamp& value) {
    const std::uint32_t units_per_second = hlc::detail::get_foreign_layout(system).units_per_second;
    const hlc::result<std::string> canonical = to_string(value);
    return reading{.since_epoch = exact_duration::of_count(value.physical, units_per_second),
                   .physical = value.physical,
                   .counter = value.counter,
                   .node = value.node,
                   .canonical = canonical ? std::optional{*canonical} : std::nullopt};
  });
}

template <class Unit>
hlc::result<reading> read_unix_time(std::string_view text) {
  hlc::detail::scanner input{text, "Unix time"};
  const std::uint64_t count = input.read_decimal();
  return input.finish().transform(
      [count] { return reading{exact_duration::of_count<Unit>(count), count, {}, {}, {}}; });
}

struct reader {
  std::string system;
  std::function<hlc::result<reading>(std::string_view)> read;
};

/// The readers in output order: hlc's packings, the other systems, then Unix time.
inline const std::vector<reader>& get_readers() {
  static const std::vector<reader> readers = [] {
    std::vector<reader> list{{"text29", read_native<hlc::text29>},
                             {"packed64", read_native<hlc::packed64>},
                             {"wide96", read_native<hlc::wide96>}};
    for (const hlc::foreign::system system : hlc::foreign::systems) {
      list.emplace_back(to_string(system), std::bind_front(read_foreign, system));
    }
    list.emplace_back("unix_s", read_unix_time<std::chrono::seconds>);
    list.emplace_back("unix_ms", read_unix_time<std::chrono::milliseconds>);
    list.emplace_back("unix_us", read_unix_time<std::chrono::microseconds>);
    list.emplace_back("unix_ns", read_unix_time<std::chrono::nanoseconds>);
    return list;
  }();
  return readers;
}

/// Whether `system` passes `system_filter`, the value of --as, which is empty if the option is absent.
inline bool is_selected(std::string_view system, std::string_view system_filter) {
  return system_filter.empty() || system == system_filter;
}

enum class year_filter : std::uint8_t { any, plausible };

/// The readings of `value` by every selected system that accepts it. There is at least one, or else an error.
inline hlc::result<std::vector<reading>> collect_readings(std::string_view value, std::string_view system_filter,
                                                          year_filter years) {
  std::vector<reading> readings;
  std::vector<std::string_view> implausible_systems;
  hlc::error failure{hlc::errc::invalid_argument,
                     "no known system has this timestamp format; name a system with --as to see its error"};
  for (const auto& [system, read] : get_readers()) {
    if (!is_selected(system, system_filter)) continue;
    hlc::result<reading> candidate = read(value);
    if (!candidate) {
      // out_of_range means that the system recognized the format, so the first such error is the most specific.
      const bool is_more_specific =
          candidate.error().code() == hlc::errc::out_of_range && failure.code() != hlc::errc::out_of_range;
      if (system == system_filter || is_more_specific) failure = candidate.error().at(std::format("as {}", system));
    } else if (years == year_filter::any || candidate->has_plausible_year()) {
      candidate->system = system;
      readings.push_back(*candidate);
    } else {
      implausible_systems.emplace_back(system);
    }
  }
  if (!readings.empty()) return readings;
  if (implausible_systems.empty()) return failure;
  const auto names = implausible_systems | std::views::join_with(std::string_view{", "});
  return hlc::error{hlc::errc::invalid_argument,
                    std::format("no reading has a date from 2000 to 2099; choose one with --as: {:s}", names)};
}

}  // namespace cli

#endif
