#ifndef HLC_PACKING_CONCEPT_HPP
#define HLC_PACKING_CONCEPT_HPP

#include "../detail/codec/word_layout.hpp"
#include "../detail/compare.hpp"
#include "../detail/time/duration.hpp"
#include "../result.hpp"

#include <compare>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace hlc {

/// The parts of a timestamp, as a packing sees them. `node` is 0 where the packing has none.
struct stamp_fields {
  std::uint64_t physical = 0;
  std::uint32_t counter = 0;
  std::uint32_t node = 0;

  friend constexpr bool operator==(const stamp_fields&, const stamp_fields&) = default;
  friend constexpr std::strong_ordering operator<=>(const stamp_fields& left, const stamp_fields& right) noexcept {
    if (left.physical != right.physical) return detail::compare(left.physical, right.physical);
    if (left.counter != right.counter) return detail::compare(left.counter, right.counter);
    return detail::compare(left.node, right.node);
  }
};

/// A range of timestamps and their wire form. `encode` is only given fields within the range, and should keep
/// their order. A packing may also define `max_clock_physical`, to stop its clocks short of `max_physical`.
template <class P>
concept packing = time_unit<typename P::unit> && requires(stamp_fields fields, const typename P::encoded_type& wire) {
  { P::max_physical } -> std::convertible_to<std::uint64_t>;
  { P::has_node } -> std::convertible_to<bool>;
  requires P::counter_bits >= 1 && P::counter_bits <= 32;
  { P::encode(fields) } -> std::same_as<typename P::encoded_type>;
  { P::decode(wire) } -> std::same_as<result<stamp_fields>>;
};

namespace detail {

template <packing P>
inline constexpr std::uint32_t max_counter = word_layout<P::counter_bits>::max_counter;

/// Whether times up to `max_physical` and P's counter fit 64 bits together.
template <packing P>
constexpr bool fits_word(std::uint64_t max_physical) noexcept {
  return max_physical <= word_layout<P::counter_bits>::max_physical;
}

/// A node id after it has been encoded and decoded.
template <packing P>
constexpr std::uint32_t round_trip(std::uint32_t node) {
  return P::decode(P::encode({P::max_physical, 0, node})).value_or(stamp_fields{}).node;
}

/// The node as P's timestamps hold it. That costs nothing if the compiler can see that P keeps all 32 bits.
template <packing P>
constexpr std::uint32_t kept_node(std::uint32_t node) {
  if constexpr (!P::has_node) {
    return 0;
  } else if constexpr (requires { typename std::enable_if_t<round_trip<P>(UINT32_MAX) == UINT32_MAX>; }) {
    return node;
  } else {
    return round_trip<P>(node);
  }
}

/// Two nodes that were truncated to the same bits would issue equal timestamps.
template <packing P>
HLC_INLINE constexpr result<void> check_node(std::uint32_t node) {
  if (!P::has_node || kept_node<P>(node) == node) return {};
  return make_error(errc::invalid_argument, "the packing would truncate node id {} to {}", as_node(node),
                    as_node(kept_node<P>(node)));
}

}  // namespace detail
}  // namespace hlc

#endif
