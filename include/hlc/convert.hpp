#ifndef HLC_CONVERT_HPP
#define HLC_CONVERT_HPP

#include "node_id.hpp"
#include "packing/concept.hpp"
#include "result.hpp"
#include "timestamp.hpp"

#include <cstdint>
#include <ratio>

namespace hlc {

namespace detail {

/// The least timestamp of To that is not below a time of `physical * numerator / denominator` of its units, with that
/// counter. Neither `numerator` nor `denominator` is more than 10^9, so their product fits.
template <packing To>
HLC_INLINE constexpr result<timestamp<To>> round_up(std::uint64_t physical, std::uint64_t numerator,
                                                    std::uint64_t denominator, std::uint64_t counter,
                                                    node_id node) noexcept {
  const std::uint64_t remainder = physical % denominator * numerator;
  const bool is_exact = remainder % denominator == 0 && counter <= max_counter<To>;
  const std::uint64_t fraction = remainder / denominator + (is_exact ? 0 : 1);
  if (fraction > To::max_physical || physical / denominator > (To::max_physical - fraction) / numerator) {
    const auto units_per_second = static_cast<std::uint32_t>(To::unit::period::den * denominator / numerator);
    const message_argument original_time{message_argument::kind::time, physical, units_per_second};
    return make_error(errc::out_of_range, "the time {} is past the end of the target packing's range, {}",
                      original_time, as_time<typename To::unit>(To::max_physical));
  }
  return timestamp<To>::make(physical / denominator * numerator + fraction, is_exact ? counter : 0, node);
}

template <packing From, packing To>
using unit_ratio = std::ratio_divide<typename From::unit::period, typename To::unit::period>;

}  // namespace detail

/// The least timestamp of To whose time and counter are not below `value`'s, with `node`. A time between two of To's
/// units, or a counter too large for To, gives the next unit with counter 0. So a clock that observes the result
/// issues only timestamps that are later than `value`. `out_of_range` if To has no such timestamp.
template <packing To, packing From>
HLC_PUBLIC_INLINE constexpr result<timestamp<To>> ceil(timestamp<From> value, node_id node) noexcept {
  using ratio = detail::unit_ratio<From, To>;
  return detail::round_up<To>(value.physical(), ratio::num, ratio::den, value.counter(), node);
}

/// The same, keeping the timestamp's node. If only To has a node, you must give one.
template <packing To, packing From>
  requires(From::has_node || !To::has_node)
HLC_PUBLIC_INLINE constexpr result<timestamp<To>> ceil(timestamp<From> value) noexcept {
  return hlc::ceil<To>(value, value.node());
}

/// The same time and counter in another packing, with `node`; `out_of_range` unless both survive exactly.
template <packing To, packing From>
HLC_PUBLIC_INLINE constexpr result<timestamp<To>> convert(timestamp<From> value, node_id node) noexcept {
  if (value.physical() % std::uint64_t{detail::unit_ratio<From, To>::den} != 0) {
    return detail::make_error(
        errc::out_of_range, "convert: the time {} is not a multiple of the target packing's unit, {}",
        detail::as_time<typename From::unit>(value.physical()), detail::as_duration<typename To::unit>(1));
  }
  if (value.counter() > detail::max_counter<To>) {
    return detail::make_field_error("counter", value.counter(), detail::max_counter<To>);
  }
  return hlc::ceil<To>(value, node);
}

/// The same, keeping the timestamp's node. If only To has a node, you must give one.
template <packing To, packing From>
  requires(From::has_node || !To::has_node)
HLC_PUBLIC_INLINE constexpr result<timestamp<To>> convert(timestamp<From> value) noexcept {
  return hlc::convert<To>(value, value.node());
}

}  // namespace hlc

#endif
