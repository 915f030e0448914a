#ifndef HLC_PACKING_WIDE_HPP
#define HLC_PACKING_WIDE_HPP

#include "../detail/codec/bytes.hpp"
#include "../result.hpp"
#include "concept.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hlc {

/// Twelve bytes, big-endian: eight of time, then four of counter.
template <time_unit Unit>
struct basic_wide {
  using unit = Unit;
  using encoded_type = std::array<std::byte, 12>;

  static constexpr std::uint64_t max_physical = UINT64_MAX;
  static constexpr unsigned counter_bits = 32;
  static constexpr bool has_node = false;

  static constexpr encoded_type encode(stamp_fields fields) noexcept {
    encoded_type bytes{};
    detail::store_big<8>(bytes.data(), fields.physical);
    detail::store_big<4>(bytes.data() + 8, fields.counter);
    return bytes;
  }

  static constexpr result<stamp_fields> decode(std::span<const std::byte> bytes) noexcept {
    if (bytes.size() != 12) return error::invalid_length("a wide timestamp", bytes.size(), 12);
    return stamp_fields{detail::load_big<8>(bytes.data()),
                        static_cast<std::uint32_t>(detail::load_big<4>(bytes.data() + 8)), 0};
  }
};

/// 64 bits of milliseconds and 32 of counter.
using wide96 = basic_wide<std::chrono::milliseconds>;

}  // namespace hlc

#endif
