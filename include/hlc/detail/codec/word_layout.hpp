#ifndef HLC_DETAIL_CODEC_WORD_LAYOUT_HPP
#define HLC_DETAIL_CODEC_WORD_LAYOUT_HPP

#include <cstdint>

namespace hlc::detail {

/// A physical time and a counter in one 64-bit word, which orders as the pair does.
template <unsigned CounterBits>
struct word_layout {
  static constexpr std::uint64_t max_physical = UINT64_MAX >> CounterBits;
  static constexpr std::uint32_t max_counter = UINT32_MAX >> (32 - CounterBits);

  static constexpr std::uint64_t pack(std::uint64_t physical, std::uint64_t counter) noexcept {
    return physical << CounterBits | counter;
  }
  static constexpr std::uint64_t get_physical(std::uint64_t word) noexcept { return word >> CounterBits; }
  static constexpr std::uint32_t get_counter(std::uint64_t word) noexcept {
    return static_cast<std::uint32_t>(word & max_counter);
  }
};

}  // namespace hlc::detail

#endif
