#ifndef HLC_NODE_ID_HPP
#define HLC_NODE_ID_HPP

#include "detail/codec/digits.hpp"
#include "detail/compare.hpp"
#include "detail/platform/entropy.hpp"
#include "result.hpp"

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hlc {

/// Identifies the node that issued a timestamp; it breaks ties between nodes. An installation keeps its id for life.
class node_id {
 public:
  constexpr node_id() noexcept = default;
  constexpr explicit node_id(std::uint32_t value) noexcept : value_{value} {}

  /// The id 0, which is reserved for a server's own writes.
  static constexpr node_id server() noexcept { return {}; }

  /// Draws an id other than 0. That suits hundreds of devices, but among 50,000 some pair collides one time in four.
  static node_id random() {
    for (;;) {
      const auto word = detail::draw_random_word();
      if (!word) {
        detail::fail(detail::make_error(errc::invalid_argument, "node_id::random: getentropy failed with errno {}",
                                        word.error()));
      }
      if (node_id{*word} != server()) return node_id{*word};
    }
  }

  /// Reads exactly eight hex digits, in either case. Anything else is `invalid_length` or `invalid_character`.
  static constexpr result<node_id> parse(std::string_view text) noexcept {
    if (text.size() != 8) return error::invalid_length("a node id", text.size(), 8);
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (!detail::is_hex(text[i])) return error::invalid_character("a node id needs a hex digit", i);
    }
    std::uint64_t invalid = 0;
    return node_id{detail::read_hex<8>(text.data(), invalid)};
  }

  /// Takes a UUID's first eight digits. One of version 6, 7 or 8 may start with its time, so its id is the XOR of its
  /// four 32-bit words. The text may be in either case, with or without hyphens, and bare, in braces or after
  /// "urn:uuid:". A UUID that would give 0, the server's id, is `invalid_argument`.
  static constexpr result<node_id> from_uuid(std::string_view uuid) noexcept {
    constexpr std::string_view urn = "urn:uuid:";
    bool is_urn = uuid.size() >= urn.size();
    for (std::size_t i = 0; is_urn && i < urn.size(); ++i) is_urn = uuid[i] == urn[i] || uuid[i] == "URN:UUID:"[i];
    const bool has_braces = uuid.starts_with('{');
    const std::size_t prefix_size = is_urn ? urn.size() : 0;
    const std::size_t start = has_braces ? 1 : prefix_size;
    const std::size_t affix_size = has_braces ? 2 : start;
    const std::size_t size = uuid.size() - affix_size;
    if (size != 32 && size != 36) {
      const bool has_hyphens = uuid.size() > start + 8 && uuid[start + 8] == '-';
      return error::invalid_length("a UUID in this form", uuid.size(), affix_size + (has_hyphens ? 36 : 32));
    }
    std::array<char, 32> digits{};
    for (std::size_t i = 0, count = 0; i < size; ++i) {
      const bool is_hyphen = size == 36 && (i == 8 || i == 13 || i == 18 || i == 23);
      const char c = uuid[start + i];
      if (is_hyphen && c != '-') return error::invalid_character("a UUID needs a hyphen", start + i);
      if (!is_hyphen && !detail::is_hex(c)) return error::invalid_character("a UUID needs a hex digit", start + i);
      if (!is_hyphen) digits[count++] = c;
    }
    if (has_braces && uuid.back() != '}')
      return error::invalid_character("a UUID needs its closing brace", start + size);

    const auto word = [&](std::size_t index) { return parse({&digits[8 * index], 8})->value(); };
    const char version = digits[12];
    const node_id id{version >= '6' && version <= '8' ? word(0) ^ word(1) ^ word(2) ^ word(3) : word(0)};
    if (id == server())
      return detail::make_error(errc::invalid_argument,
                                "from_uuid: uuid would give node id 00000000, which is reserved for the server");
    return id;
  }

  [[nodiscard]] constexpr std::uint32_t value() const noexcept { return value_; }

  friend constexpr bool operator==(node_id, node_id) = default;
  friend constexpr std::strong_ordering operator<=>(node_id left, node_id right) noexcept {
    return detail::compare(left.value_, right.value_);
  }

 private:
  std::uint32_t value_ = 0;
};

/// Eight hex digits, in upper case.
inline std::string to_string(node_id node) { return detail::format_hex(node.value()); }

template <>
struct detail::text_traits<node_id> : detail::text_from_to_string {};

}  // namespace hlc

template <>
struct std::hash<hlc::node_id> {
  constexpr std::size_t operator()(hlc::node_id node) const noexcept { return node.value(); }
};

#endif
