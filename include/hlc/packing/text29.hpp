#ifndef HLC_PACKING_TEXT29_HPP
#define HLC_PACKING_TEXT29_HPP

#include "../detail/codec/text_format.hpp"
#include "../result.hpp"
#include "concept.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace hlc {

/// "001791792000123-000A-3F2A9C1B": milliseconds, counter and node. Written in upper case, read in either.
struct text29 {
  using unit = std::chrono::milliseconds;
  using encoded_type = std::array<char, 29>;

  static constexpr std::uint64_t max_physical = 999'999'999'999'999;
  /// A clock stops in the year 10889, so that its state fits one atomic word.
  static constexpr std::uint64_t max_clock_physical = (std::uint64_t{1} << 48) - 1;
  static constexpr unsigned counter_bits = 16;
  static constexpr bool has_node = true;

  HLC_PUBLIC_INLINE static constexpr encoded_type encode(stamp_fields fields) noexcept {
    encoded_type text{};
    format::write(text.data(), fields);
    return text;
  }

  HLC_PUBLIC_INLINE static constexpr result<stamp_fields> decode(std::string_view text) noexcept {
    if (stamp_fields fields; format::read(text, fields)) [[likely]]
      return fields;
    return format::make_parse_error(text);
  }
  HLC_PUBLIC_INLINE static constexpr result<stamp_fields> decode(const encoded_type& text) noexcept {
    return decode(std::string_view{text.data(), text.size()});
  }

 private:
  using format = detail::text_format<15, 4, true>;
};

}  // namespace hlc

#endif
