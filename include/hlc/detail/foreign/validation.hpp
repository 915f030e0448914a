#ifndef HLC_DETAIL_FOREIGN_VALIDATION_HPP
#define HLC_DETAIL_FOREIGN_VALIDATION_HPP

#include "../../error.hpp"
#include "../../result.hpp"
#include "../codec/digits.hpp"
#include "stamp.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Which timestamps each system can represent.
namespace hlc::detail {

inline result<void> validate_foreign_range(const foreign::stamp& value) {
  const foreign_layout& layout = get_foreign_layout(value.from);
  if (value.physical > layout.max_physical) {
    return make_error(errc::out_of_range, "physical time {} exceeds {}'s maximum of {}", value.physical, layout.name,
                      layout.max_physical);
  }
  if (value.counter > layout.max_counter) {
    return make_error(errc::out_of_range, "counter {} exceeds {}'s maximum of {}", value.counter, layout.name,
                      layout.max_counter);
  }
  if (layout.is_zero_null && value.physical == 0 && value.counter == 0) {
    return make_error(errc::out_of_range, "0 is {}'s null value, not a timestamp", layout.name);
  }
  if (value.from == foreign::system::yugabyte && layout.pack(value) >= yugabyte_invalid) {
    return make_error(errc::out_of_range, "{} is yugabyte's <invalid> or <max>, not a timestamp", layout.pack(value));
  }
  return {};
}

/// The nodes that one system allows.
struct foreign_node_rule {
  std::size_t min_size;
  std::size_t max_size;
  bool (*is_allowed)(char);
  const char* allowed_description;
};

inline result<void> validate_foreign_node(std::string_view node, std::size_t node_position,
                                          const foreign_node_rule& rule) {
  if (node.size() < rule.min_size) {
    return make_error(errc::invalid_length, "node length {} is below the minimum of {}", node.size(), rule.min_size);
  }
  if (node.size() > rule.max_size) {
    return make_error(errc::invalid_length, "node length {} exceeds the maximum of {}", node.size(), rule.max_size);
  }
  const auto invalid = std::ranges::find_if_not(node, rule.is_allowed);
  if (invalid == node.end()) return {};
  const std::size_t position = node_position + static_cast<std::size_t>(invalid - node.begin());
  return make_error(errc::invalid_character, "node: expected {1} at position {0}", position, rule.allowed_description);
}

/// Error positions count from `node_position`, the index of the node's first byte in the text.
inline result<void> validate_foreign_timestamp(const foreign::stamp& value, std::size_t node_position) {
  // Actual counts characters, and only in ASCII is each one a byte.
  static constexpr foreign_node_rule actual_rule{
      0, actual_node_size, [](char c) { return c != '-' && (c & 0x80) == 0; }, "an ASCII character other than '-'"};
  static constexpr foreign_node_rule azure_iot_rule{1, SIZE_MAX, [](char c) { return c != ':'; },
                                                    "a character other than ':'"};
  static constexpr foreign_node_rule uhlc_rule{1, 32, is_hex, "a hex digit"};

  if (const result<void> status = validate_foreign_range(value); !status) return status.error();
  switch (value.from) {
    case foreign::system::actual: return validate_foreign_node(value.node, node_position, actual_rule);
    case foreign::system::azure_iot: return validate_foreign_node(value.node, node_position, azure_iot_rule);
    case foreign::system::uhlc:
      if (value.node.starts_with('0') && value.node.size() <= uhlc_rule.max_size) {
        return error::invalid_character("node: expected a nonzero hex digit", node_position);
      }
      return validate_foreign_node(value.node, node_position, uhlc_rule);
    default: return {};
  }
}

}  // namespace hlc::detail

#endif
