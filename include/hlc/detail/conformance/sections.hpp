#ifndef HLC_DETAIL_CONFORMANCE_SECTIONS_HPP
#define HLC_DETAIL_CONFORMANCE_SECTIONS_HPP

// Checks each section other than `runs`. A case is read before the code under test is called, so that a malformed case
// is reported as an error in the file and not as a failure.

#include "../../hlc.hpp"
#include "../../version_vector.hpp"
#include "cases.hpp"
#include "field.hpp"
#include "report.hpp"

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace hlc::detail::vector_cases {

/// An encoded timestamp as the vectors write it: text unchanged, integers and bytes as big-endian hex.
template <class Encoded>
std::string format_encoded(const Encoded& encoded) {
  if constexpr (std::integral<Encoded>) {
    std::array<std::byte, sizeof encoded> bytes{};
    store_big<sizeof encoded>(bytes.data(), static_cast<std::uint64_t>(encoded));
    return format_encoded(bytes);
  } else if constexpr (std::same_as<std::ranges::range_value_t<Encoded>, char>) {
    return {encoded.begin(), encoded.end()};
  } else {
    std::string hex(2 * encoded.size(), '0');
    for (std::size_t index = 0; index < encoded.size(); ++index) {
      write_hex<2>(&hex[2 * index], static_cast<std::uint8_t>(encoded[index]));
    }
    return hex;
  }
}

inline constexpr auto format_value = [](const auto& value) { return to_string(value); };
inline constexpr auto format_encoding = [](const auto& value) { return format_encoded(value.encode()); };

/// Reads text through the packing's own `decode`, which is the code under test.
template <packing Packing>
result<timestamp<Packing>> decode_text(std::string_view input) {
  if constexpr (requires { Packing::decode(input); }) {
    return timestamp<Packing>::decode(input);
  } else {
    return error{unclassified_error, "a text packing needs decode(std::string_view)"};
  }
}

/// The encoding of `original`, followed by the decoded timestamp if that differs.
template <packing Packing>
std::string format_round_trip(timestamp<Packing> original) {
  const timestamp<Packing> decoded = timestamp<Packing>::decode(original.encode()).value();
  std::string text = format_encoding(original);
  if (decoded != original) text += ", which decodes to " + to_string(decoded);
  return text;
}

template <packing Packing>
void check_encode(const json::array_t& cases, packing_id reference_packing, recorder& results) {
  for_each_case("encode", cases, [&](const field& entry) {
    const std::uint64_t physical = entry.at("physical").as_decimal_string();
    const std::int64_t counter = entry.at("counter").as_integer();
    const node_id node = entry.at("node").as_node();
    const std::string key = packing_names[std::to_underlying(reference_packing)];
    const bool is_required = reference_packing == packing_id::text29;
    if (!is_required && !entry.find(key)) return;
    const field encoded = entry.at(key);
    const expectation expected{encoded.is_null() ? "out_of_range" : encoded.as_string(), encoded.is_null()};
    results.check_case("encode", entry, expected, [&] {
      return timestamp<Packing>::make(physical, counter, node).transform(format_round_trip<Packing>);
    });
  });
}

template <packing Packing>
result<std::string> convert_to_text(timestamp<Packing> source, packing_id target_packing, node_id node) {
  if (target_packing == packing_id::text29) return convert<text29>(source, node).transform(format_value);
  if (target_packing == packing_id::packed64) return convert<packed64>(source, node).transform(format_value);
  return convert<wide96>(source, node).transform(format_value);
}

template <packing Packing>
void check_convert(const json::array_t& cases, packing_id reference_packing, recorder& results) {
  for_each_case("convert", cases, [&](const field& entry) {
    const packing_id target_packing = read_packing(entry.at("to"));
    const std::string input = entry.at("input").as_string();
    std::optional<node_id> node;
    if (const std::optional<field> node_field = entry.find("node")) node = node_field->as_node();
    if (read_packing(entry.at("from")) != reference_packing) return;
    results.check_case("convert", entry, read_expectation(entry, "expect"), [&] {
      return timestamp<Packing>::parse(input).and_then([&](timestamp<Packing> source) {
        return convert_to_text(source, target_packing, node.value_or(source.node()));
      });
    });
  });
}

template <packing Packing>
void check_version_vector(const json::array_t& cases, packing_id reference_packing, recorder& results) {
  for_each_case("version_vector", cases, [&](const field& entry) {
    const std::string input = entry.at("input").as_string();
    if (read_packing(entry.at("packing")) != reference_packing) return;
    results.check_case("version_vector", entry, read_expectation(entry, "canonical"),
                       [&] { return version_vector<Packing>::parse(input).transform(format_value); });
  });
}

template <packing Packing>
void check_parse(const json::array_t& cases, recorder& results) {
  for_each_case("parse", cases, [&](const field& entry) {
    const std::string input = entry.at("input").as_string();
    results.check_case("parse", entry, read_expectation(entry, "canonical"),
                       [&] { return decode_text<Packing>(input).transform(format_encoding); });
  });
}

/// A case of the section `compare`. It expects the order of the parsed timestamps if it states one, and otherwise the
/// order of the bytes.
struct comparison {
  explicit comparison(const field& entry) : left{entry.at("a").as_string()}, right{entry.at("b").as_string()} {
    const bool is_byte_order = !entry.find("stamps");
    expected = {std::to_string(entry.at(is_byte_order ? "bytes" : "stamps").as_integer(-1, 1))};
    const bool has_lower_case = (left + right).find_first_of("abcdef") != std::string::npos;
    needs_raw_text = is_byte_order && has_lower_case;
  }

  std::string left;
  std::string right;
  expectation expected;
  bool needs_raw_text = false;  ///< Parsing discards the letter case, which the expected order depends on.
};

inline std::string format_sign(bool is_less, bool is_greater) {
  if (is_less) return "-1";
  return is_greater ? "1" : "0";
}

/// Checks `less`, which takes two timestamps of `Packing`.
template <packing Packing, class Less>
void check_parsed_order(const json::array_t& cases, Less less, recorder& results) {
  for_each_case("compare", cases, [&](const field& entry) {
    const comparison pair{entry};
    if (pair.needs_raw_text) {
      results.record_skip(entry.at("name").as_string(), "it compares raw text, not parsed timestamps");
      return;
    }
    results.check_case("compare", entry, pair.expected, [&] {
      const timestamp<Packing> left = decode_text<Packing>(pair.left).value();
      const timestamp<Packing> right = decode_text<Packing>(pair.right).value();
      return format_sign(less(left, right), less(right, left));
    });
  });
}

/// Checks `Adapter::compare_text`, which returns an integer or an ordering.
template <class Adapter>
void check_text_order(const json::array_t& cases, recorder& results) {
  for_each_case("compare", cases, [&](const field& entry) {
    const comparison pair{entry};
    results.check_case("compare", entry, pair.expected, [&] {
      const auto order = Adapter::compare_text(pair.left, pair.right);
      return format_sign((order < 0), (order > 0));  // NOLINT(modernize-use-nullptr): an ordering compares with 0
    });
  });
}

/// hlc::next_after always carries, so `may_wait` does not apply.
template <packing Packing>
void check_next_after(const json::array_t& cases, recorder& results) {
  using std::chrono::milliseconds;
  for_each_case("next_after", cases, [&](const field& entry) {
    const std::string stored = entry.at("stored").as_string();
    const std::chrono::sys_time<milliseconds> now{milliseconds{entry.at("now").as_time()}};
    const node_id node = entry.at("node").as_node();
    results.check_case("next_after", entry, read_expectation(entry, "expect"),
                       [&] { return next_after(*decode_text<Packing>(stored), now, node).transform(format_encoding); });
  });
}

inline void check_node_from_uuid(const json::array_t& cases, recorder& results) {
  for_each_case("node_from_uuid", cases, [&](const field& entry) {
    const std::string uuid = entry.at("uuid").as_string();
    results.check_case("node_from_uuid", entry, read_expectation(entry, "node"),
                       [&] { return node_id::from_uuid(uuid).transform(format_value); });
  });
}

/// Reads the parameter `like` of check_clock and check_packing.
inline packing_id read_reference_packing(std::string_view like) {
  const json name = like;
  return read_packing(field{"like", name});
}

}  // namespace hlc::detail::vector_cases

#endif
