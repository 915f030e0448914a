#ifndef HLC_INTEROP_FOREIGN_HPP
#define HLC_INTEROP_FOREIGN_HPP

// The timestamps of other systems that use hybrid logical clocks. detail/foreign/stamp.hpp defines foreign::system and
// foreign::stamp.

#include "../convert.hpp"
#include "../detail/codec/scanner.hpp"
#include "../detail/foreign/formats.hpp"
#include "../detail/foreign/parser.hpp"
#include "../detail/foreign/stamp.hpp"
#include "../detail/foreign/validation.hpp"
#include "../detail/foreign/writer.hpp"
#include "../node_id.hpp"
#include "../result.hpp"
#include "../timestamp.hpp"
#include "std_format.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace hlc::foreign {

/// The enumerator's name, such as "dart_crdt".
inline std::string to_string(system from) { return detail::get_foreign_layout(from).name; }

/// Reads the whole of `text` in one of the system's formats, which detail/foreign/formats.hpp lists. Letters may be in
/// either case, and the node is kept as written. Malformed text is `invalid_character` or `invalid_length`. A date that
/// does not exist, or a time or counter that the system cannot represent, is `out_of_range`, even where the system's
/// own parser accepts it.
///
///     parse(system::tidb, "443852055297916932")  // physical 1693161221687, counter 4
inline result<stamp> parse(system from, std::string_view text) {
  detail::get_foreign_layout(from);  // This throws if `from` is not an enumerator.

  // If no format matches, the one that matched the longest prefix gives the error.
  result<void> best_status;
  std::size_t best_position = 0;
  for (const detail::foreign_format& format : detail::foreign_formats) {
    if (format.from != from) continue;
    detail::scanner input{text, "timestamp"};
    stamp value = detail::read_foreign_timestamp(format, input);
    if (input.finish()) {
      const std::size_t node_position = text.size() - value.node.size();
      return detail::validate_foreign_timestamp(value, node_position).transform([&] { return std::move(value); });
    }
    if (best_status || input.get_position() > best_position) {
      best_status = input.finish();
      best_position = input.get_position();
    }
  }
  return best_status.error();
}

/// Text that the timestamp's system parses as that timestamp. A system without nodes ignores `node`, and Actual's is
/// padded to 16 characters. A field that the system rejects fails as in parse(), with position() an index in the node.
inline result<std::string> to_string(const stamp& value) {
  if (const result<void> status = detail::validate_foreign_timestamp(value, 0); !status) return status.error();
  if (value.from == system::dart_crdt && value.node.contains(':')) {
    return error::invalid_character("node: dart_crdt cannot parse the ':'", value.node.find(':'));
  }
  return detail::format_foreign_timestamp(value);
}

}  // namespace hlc::foreign

template <>
struct hlc::detail::text_traits<hlc::foreign::system> : text_from_to_string {};

/// std::format accepts every value that parse() returns, including a Dart node with a colon, which Dart's crdt writes
/// but cannot parse. It throws hlc::exception for any other value that to_string() rejects.
template <>
struct hlc::detail::text_traits<hlc::foreign::stamp> {
  static std::string to_text(const foreign::stamp& value) {
    validate_foreign_timestamp(value, 0).value();
    return format_foreign_timestamp(value);
  }
};

namespace hlc {

/// The least timestamp of To whose time and counter are not below those of `value`, with `node` as its node.
///
///     clk.observe(*ceil<text29>(value, peer));  // every later tick is after `value`
template <packing To>
result<timestamp<To>> ceil(const foreign::stamp& value, node_id node) {
  const std::uint32_t units_per_second = detail::get_foreign_layout(value.from).units_per_second;
  return detail::round_up<To>(value.physical, To::unit::period::den, units_per_second, value.counter, node);
}

/// The same for a packing without a node. Another system's node is never converted to a node_id.
template <packing To>
  requires(!To::has_node)
result<timestamp<To>> ceil(const foreign::stamp& value) {
  return hlc::ceil<To>(value, node_id{});
}

}  // namespace hlc

#endif
