#ifndef HLC_DETAIL_CODEC_TEXT_FORMAT_HPP
#define HLC_DETAIL_CODEC_TEXT_FORMAT_HPP

#include "../../error.hpp"
#include "../../packing/concept.hpp"
#include "digits.hpp"
#include "text_sse2.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hlc::detail {

/// The sortable text of a timestamp: `Time` decimal digits, a hyphen, `Counter` hex digits and, with `Node`,
/// another hyphen and eight more. Nothing outside those `size` characters is read or written.
template <std::size_t Time, std::size_t Counter, bool Node>
struct text_format {
  static constexpr std::size_t counter_end = Time + 1 + Counter;
  static constexpr std::size_t size = Node ? counter_end + 9 : counter_end;
  static constexpr bool fits_sse2 = size >= 16 && counter_end >= 8;

  HLC_INLINE static constexpr void write(char* out, stamp_fields fields) noexcept {
#ifdef HLC_SSE2
    if !consteval {
      if constexpr (fits_sse2) {
        sse2::write_decimal<Time>(out, fields.physical);
        sse2::write_hex<Counter, Node>(out + Time + 1, fields.counter, fields.node);
        return;
      }
    }
#endif
    write_portable(out, fields);
  }

  /// Whether the text is well formed; if not, make_parse_error() says why.
  HLC_INLINE static constexpr bool read(std::string_view text, stamp_fields& fields) noexcept {
    if (text.size() != size || text[Time] != '-' || (Node && text[counter_end] != '-')) [[unlikely]]
      return false;
#ifdef HLC_SSE2
    if !consteval {
      if constexpr (fits_sse2) {
        __m128i invalid = _mm_setzero_si128();
        std::uint64_t overflow = 0;
        const std::uint64_t physical = sse2::read_decimal<Time>(text.data(), invalid, overflow);
        const std::uint64_t counter_and_node = sse2::read_hex<Counter, Node>(text.data() + Time + 1, invalid);
        fields = {physical, static_cast<std::uint32_t>(counter_and_node >> 32),
                  static_cast<std::uint32_t>(counter_and_node)};
        return _mm_movemask_epi8(invalid) == 0 && overflow == 0;
      }
    }
#endif
    return read_portable(text.data(), fields);
  }

  static constexpr void write_portable(char* out, stamp_fields fields) noexcept {
    write_decimal<Time>(out, fields.physical);
    out[Time] = '-';
    write_hex<Counter>(out + Time + 1, fields.counter);
    if constexpr (Node) {
      out[counter_end] = '-';
      write_hex<8>(out + counter_end + 1, fields.node);
    }
  }

  /// Checks only the digits, since read() has checked the length and the hyphens.
  static constexpr bool read_portable(const char* in, stamp_fields& fields) noexcept {
    std::uint64_t invalid = 0;
    fields = {read_decimal<Time>(in, invalid), read_hex<Counter>(in + Time + 1, invalid), 0};
    if constexpr (Node) fields.node = read_hex<8>(in + counter_end + 1, invalid);
    return invalid == 0;
  }

  HLC_COLD static constexpr error make_parse_error(std::string_view text) noexcept {
    if (text.size() != size) return error::invalid_length("a timestamp's text", text.size(), size);
    for (std::size_t i = 0; i < size; ++i) {
      if (i < Time) {
        if (!is_decimal(text[i])) return error::invalid_character("a timestamp's time needs a decimal digit", i);
      } else if (i == Time || i == counter_end) {
        if (text[i] != '-') return error::invalid_character("a timestamp needs a hyphen", i);
      } else if (!is_hex(text[i])) {
        return error::invalid_character("a timestamp needs a hex digit", i);
      }
    }
    return make_error(errc::out_of_range, "the timestamp's time, at positions 0 to {}, exceeds the maximum of {}",
                      Time - 1, UINT64_MAX);
  }
};

constexpr std::size_t decimal_width(std::uint64_t value) noexcept {
  return value < 10 ? 1 : 1 + decimal_width(value / 10);
}

template <packing P>
using text_format_of = text_format<decimal_width(P::max_physical), (P::counter_bits + 3) / 4, P::has_node>;

}  // namespace hlc::detail

#endif
