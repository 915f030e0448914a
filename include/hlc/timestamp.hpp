#ifndef HLC_TIMESTAMP_HPP
#define HLC_TIMESTAMP_HPP

#include "detail/codec/bytes.hpp"
#include "detail/codec/text_format.hpp"
#include "detail/codec/word_layout.hpp"
#include "detail/compare.hpp"
#include "detail/time/duration.hpp"
#include "node_id.hpp"
#include "packing/concept.hpp"
#include "packing/text29.hpp"
#include "result.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hlc {

namespace detail {

/// Marks fields that the caller knows to be within range.
struct in_range_t {
  explicit in_range_t() = default;
};
inline constexpr in_range_t in_range{};

/// Whether a reading from units_since_epoch is past `last`. One that has saturated counts as past everything.
constexpr bool is_past(std::uint64_t wall, std::uint64_t last) noexcept { return wall > last || wall == UINT64_MAX; }

template <std::integral Integer>
HLC_COLD constexpr error make_field_error(const char* field, Integer value, std::uint64_t max_value) noexcept {
  return make_error(errc::out_of_range, "{} {} is outside the packing's range of 0 to {}", field, value, max_value);
}

template <time_unit Unit>
HLC_COLD constexpr error make_time_range_error(std::uint64_t time, std::uint64_t end) noexcept {
  return make_error(errc::out_of_range, "the time {} is past the end of the range, {}", as_time<Unit>(time),
                    as_time<Unit>(end));
}

}  // namespace detail

/// A packing that encodes to a 64-bit integer or to an array of bytes.
template <class P, class Encoded = typename P::encoded_type>
concept binary_packing = packing<P> && (std::same_as<Encoded, std::uint64_t> ||
                                        std::same_as<Encoded, std::array<std::byte, sizeof(Encoded)>>);

/// Contiguous `std::byte`, `char` or `unsigned char`.
template <class Range, class Byte = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
concept byte_range = std::same_as<Byte, std::byte> || std::same_as<Byte, char> || std::same_as<Byte, unsigned char>;

/// A timestamp: ordered by physical time, then counter, then node. Always within its packing's range, so encoding
/// cannot fail. The default value is zero, which is less than any timestamp a clock issues.
template <packing Packing = text29>
class timestamp {
 public:
  using packing_type = Packing;
  using unit = typename Packing::unit;
  using encoded_type = typename Packing::encoded_type;

  constexpr timestamp() noexcept = default;

  template <packing Other>
  timestamp(timestamp<Other>) = delete;  // timestamps of different packings do not mix: use hlc::convert

  constexpr timestamp(detail::in_range_t /*tag*/, const stamp_fields& fields) noexcept {
    if constexpr (is_one_word) {
      value_ = layout::pack(fields.physical, fields.counter);
    } else {
      value_ = {fields.physical, std::uint64_t{fields.counter} << 32 | (Packing::has_node ? fields.node : 0)};
    }
  }

  /// Fails with `out_of_range` if a part is negative or too large, and with `invalid_argument` if the packing would
  /// keep only part of the node. A packing without a node ignores it.
  template <std::integral Physical, std::integral Counter>
  HLC_PUBLIC_INLINE static constexpr result<timestamp> make(Physical physical, Counter counter,
                                                            node_id node = {}) noexcept {
    if (const result<void> valid = detail::check_node<Packing>(node.value()); !valid) return valid.error();
    return make_in_range(physical, counter, node);
  }

  /// The least and the greatest timestamp of a wall time, as bounds for range and as-of queries.
  template <class Duration>
  static constexpr result<timestamp> first_at(std::chrono::sys_time<Duration> time) noexcept {
    return make_at_time(time, 0, 0);
  }
  template <class Duration>
  static constexpr result<timestamp> last_at(std::chrono::sys_time<Duration> time) noexcept {
    return make_at_time(time, detail::max_counter<Packing>, UINT32_MAX);
  }

  /// The timestamp of a record that `node` wrote at `time` without a clock, for an import. Its counter is 0. A time
  /// before 1970 or past the packing's range is `out_of_range`, and `node` is checked as in make().
  template <class Duration>
  static constexpr result<timestamp> from_time(std::chrono::sys_time<Duration> time, node_id node) noexcept {
    if (const result<void> valid = detail::check_node<Packing>(node.value()); !valid) return valid.error();
    if (time.time_since_epoch() < Duration::zero()) {
      const auto seconds = detail::exact_duration::of(time.time_since_epoch()).seconds;
      return detail::make_error(errc::out_of_range, "from_time: time is {} s from 1970, but must not be before it",
                                seconds);
    }
    return make_at_time(time, 0, node.value());
  }

  /// Reads what encode() gives, or anything else that the packing's `decode` takes.
  template <class Encoded = encoded_type>
    requires requires(const Encoded& encoded) { Packing::decode(encoded); }
  HLC_PUBLIC_INLINE static constexpr result<timestamp> decode(const Encoded& encoded) {
    return from_decoded(Packing::decode(encoded));
  }

  /// Reads what to_bytes() gives. Any other number of bytes is `invalid_length`.
  template <byte_range Bytes>
    requires binary_packing<Packing>
  static constexpr result<timestamp> from_bytes(const Bytes& bytes) {
    const auto size = static_cast<std::size_t>(std::ssize(bytes));
    encoded_type encoded{};
    if (size != sizeof encoded) return error::invalid_length("a timestamp of this packing", size, sizeof encoded);
    if constexpr (std::integral<encoded_type>) {
      encoded = detail::load_big<8>(std::data(bytes));
    } else {
      for (std::size_t i = 0; i < size; ++i) encoded[i] = static_cast<std::byte>(std::data(bytes)[i]);
    }
    return decode(encoded);
  }

  /// Reads what to_string() gives, in either case. The length is checked first, then each byte.
  HLC_PUBLIC_INLINE static constexpr result<timestamp> parse(std::string_view text) noexcept {
    stamp_fields fields;
    if (detail::text_format_of<Packing>::read(text, fields) && is_in_range(fields)) [[likely]]
      return timestamp{detail::in_range, fields};
    return diagnose(text);
  }

  [[nodiscard]] HLC_PUBLIC_INLINE constexpr encoded_type encode() const { return Packing::encode(fields()); }

  /// In the packing's unit, since 1970-01-01 UTC.
  [[nodiscard]] constexpr std::uint64_t physical() const noexcept { return fields().physical; }
  [[nodiscard]] constexpr std::uint32_t counter() const noexcept { return fields().counter; }
  [[nodiscard]] constexpr node_id node() const noexcept { return node_id{fields().node}; }

  [[nodiscard]] constexpr stamp_fields fields() const noexcept {
    if constexpr (is_one_word) {
      return {layout::get_physical(value_), layout::get_counter(value_), 0};
    } else {
      return {value_.physical, static_cast<std::uint32_t>(value_.counter_and_node >> 32),
              static_cast<std::uint32_t>(value_.counter_and_node)};
    }
  }

  /// Saturates at the end of system_clock's range, so comparing it with now() is always safe.
  [[nodiscard]] constexpr std::chrono::system_clock::time_point time() const noexcept {
    using std::chrono::system_clock;
    return system_clock::time_point{
        detail::exact_duration::of_count<unit>(physical()).template as<system_clock::duration>()};
  }

  friend constexpr bool operator==(const timestamp&, const timestamp&) = default;
  friend constexpr std::strong_ordering operator<=>(const timestamp& left, const timestamp& right) noexcept {
    if constexpr (is_one_word) {
      return detail::compare(left.value_, right.value_);
    } else {
      if (left.value_.physical != right.value_.physical) {
        return detail::compare(left.value_.physical, right.value_.physical);
      }
      return detail::compare(left.value_.counter_and_node, right.value_.counter_and_node);
    }
  }

 private:
  using layout = detail::word_layout<Packing::counter_bits>;

  static constexpr bool is_one_word = !Packing::has_node && detail::fits_word<Packing>(Packing::max_physical);

  HLC_INLINE static constexpr bool is_in_range(stamp_fields fields) noexcept {
    constexpr bool can_counter_overflow = Packing::counter_bits % 4 != 0;  // Otherwise its hex digits bound it.
    return fields.physical <= Packing::max_physical &&
           (!can_counter_overflow || fields.counter <= detail::max_counter<Packing>);
  }

  /// The failure of parse(). As it returns the whole result, parse() needs no stack frame.
  HLC_COLD static constexpr result<timestamp> diagnose(std::string_view text) noexcept {
    stamp_fields fields;
    if (!detail::text_format_of<Packing>::read(text, fields))
      return detail::text_format_of<Packing>::make_parse_error(text);
    return make_in_range(fields.physical, fields.counter, node_id{fields.node});
  }

  /// This does not check the node, so that no stored timestamp is rejected for it.
  template <class Physical, class Counter>
  HLC_INLINE static constexpr result<timestamp> make_in_range(Physical physical, Counter counter,
                                                              node_id node) noexcept {
    if (std::cmp_less(physical, 0) || std::cmp_greater(physical, Packing::max_physical)) [[unlikely]] {
      return detail::make_field_error("physical", physical, Packing::max_physical);
    }
    if (std::cmp_less(counter, 0) || std::cmp_greater(counter, detail::max_counter<Packing>)) [[unlikely]] {
      return detail::make_field_error("counter", counter, detail::max_counter<Packing>);
    }
    return timestamp{detail::in_range,
                     {static_cast<std::uint64_t>(physical), static_cast<std::uint32_t>(counter), node.value()}};
  }

  HLC_INLINE static constexpr result<timestamp> from_decoded(result<stamp_fields>&& fields) {
    if (!fields) return std::move(fields).error();
    return make_in_range(fields->physical, fields->counter, node_id{fields->node});
  }

  template <class Duration>
  static constexpr result<timestamp> make_at_time(std::chrono::sys_time<Duration> time, std::uint32_t counter,
                                                  std::uint32_t node) noexcept {
    const std::uint64_t physical = detail::units_since_epoch<unit>(time);
    if (detail::is_past(physical, Packing::max_physical))
      return detail::make_time_range_error<unit>(physical, Packing::max_physical);
    return timestamp{detail::in_range, {physical, counter, node}};
  }

  /// The counter and node share a word, because the processor stalls on loading a word that was stored in halves.
  struct two_words {
    std::uint64_t physical, counter_and_node;
    friend constexpr bool operator==(const two_words&, const two_words&) = default;
  };

  std::conditional_t<is_one_word, std::uint64_t, two_words> value_{};
};

template <packing A, packing B>
  requires(!std::same_as<A, B>)
std::strong_ordering operator<=>(timestamp<A>, timestamp<B>) = delete;  // packings do not mix: use hlc::convert
template <packing A, packing B>
  requires(!std::same_as<A, B>)
bool operator==(timestamp<A>, timestamp<B>) = delete;  // packings do not mix: use hlc::convert

/// How many characters to_string() and to_chars() give.
template <packing Packing>
inline constexpr std::size_t text_size = detail::text_format_of<Packing>::size;

/// Text that sorts as the timestamps do, for any packing: "001791792000123-000A" for packed64. Use it in JSON,
/// where a packed value would not survive. Like std::to_chars, it adds no NUL.
template <packing Packing>
HLC_PUBLIC_INLINE constexpr std::to_chars_result to_chars(char* first, char* last, timestamp<Packing> value) noexcept {
  if (std::cmp_less(last - first, text_size<Packing>)) return {last, std::errc::value_too_large};
  detail::text_format_of<Packing>::write(first, value.fields());
  return {first + text_size<Packing>, std::errc{}};
}

template <packing Packing>
std::string to_string(timestamp<Packing> value) {
  std::string text(text_size<Packing>, '0');
  detail::text_format_of<Packing>::write(text.data(), value.fields());
  return text;
}

/// The encoded form as a std::array of bytes that sort as the timestamps do: an integer is written big-endian.
template <binary_packing Packing>
constexpr auto to_bytes(timestamp<Packing> value) {
  if constexpr (std::integral<typename Packing::encoded_type>) {
    return std::bit_cast<std::array<std::byte, 8>>(detail::big_endian(value.encode()));
  } else {
    return value.encode();
  }
}

/// Formats a timestamp without allocating.
template <packing Packing>
struct detail::text_traits<timestamp<Packing>> {
  struct buffer {
    std::array<char, text_size<Packing>> characters;
    explicit operator std::string_view() const noexcept { return {characters.data(), characters.size()}; }
  };

  static buffer to_text(timestamp<Packing> value) noexcept {
    buffer text{};
    text_format_of<Packing>::write(text.characters.data(), value.fields());
    return text;
  }
};

}  // namespace hlc

template <hlc::packing Packing>
struct std::hash<hlc::timestamp<Packing>> {
  constexpr std::size_t operator()(hlc::timestamp<Packing> value) const noexcept {
    // Most counters are 0 and most times are close, so spread every part over the high and the low bits.
    constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;
    std::uint64_t mixed = value.physical() * multiplier + (std::uint64_t{value.counter()} << 32 | value.node().value());
    mixed = (mixed ^ mixed >> 32) * multiplier;
    return hlc::detail::to_size(mixed ^ mixed >> 32);
  }
};

#endif
