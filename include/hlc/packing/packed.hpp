#ifndef HLC_PACKING_PACKED_HPP
#define HLC_PACKING_PACKED_HPP

#include "../detail/codec/word_layout.hpp"
#include "../result.hpp"
#include "concept.hpp"

#include <chrono>
#include <concepts>
#include <cstdint>
#include <utility>

namespace hlc {
namespace detail {

HLC_COLD constexpr error make_negative_word_error(std::integral auto value) noexcept {
  return make_error(errc::out_of_range, "a packed timestamp must not be negative, but value is {}", value);
}

}  // namespace detail

/// One 64-bit integer: `physical << CounterBits | counter`.
template <time_unit Unit, unsigned CounterBits>
struct basic_packed {
  static_assert(CounterBits >= 1 && CounterBits <= 32, "hlc: a counter has 1 to 32 bits");

  using unit = Unit;
  using encoded_type = std::uint64_t;

  static constexpr std::uint64_t max_physical = detail::word_layout<CounterBits>::max_physical;
  static constexpr unsigned counter_bits = CounterBits;
  static constexpr bool has_node = false;

  static constexpr encoded_type encode(stamp_fields fields) noexcept {
    return layout::pack(fields.physical, fields.counter);
  }

  /// This takes only integers, because a value that passed through a double has lost its counter.
  template <std::integral Integer>
  static constexpr result<stamp_fields> decode(Integer value) noexcept {
    if (std::cmp_less(value, 0)) return detail::make_negative_word_error(value);
    const auto word = static_cast<std::uint64_t>(value);
    return stamp_fields{layout::get_physical(word), layout::get_counter(word), 0};
  }

 private:
  using layout = detail::word_layout<CounterBits>;
};

/// 48 bits of milliseconds and 16 of counter.
using packed64 = basic_packed<std::chrono::milliseconds, 16>;

}  // namespace hlc

#endif
