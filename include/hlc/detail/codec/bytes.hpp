#ifndef HLC_DETAIL_CODEC_BYTES_HPP
#define HLC_DETAIL_CODEC_BYTES_HPP

#include "../config.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// These convert between an integer and N big-endian bytes. At run time that takes one load or store.
namespace hlc::detail {

/// Converts from the host's byte order to big-endian, or back.
HLC_INLINE constexpr std::uint64_t big_endian(std::uint64_t x) noexcept {
  return std::endian::native == std::endian::big ? x : std::byteswap(x);
}

template <std::size_t N, class Byte>
HLC_INLINE constexpr std::uint64_t load_big(const Byte* in) noexcept {
  std::uint64_t value = 0;
  if !consteval {
    std::memcpy(&value, in, N);
    return big_endian(value) >> 8 * (8 - N);
  }
  for (std::size_t i = 0; i < N; ++i) value = value << 8 | static_cast<unsigned char>(in[i]);
  return value;
}

template <std::size_t N, class Byte>
HLC_INLINE constexpr void store_big(Byte* out, std::uint64_t value) noexcept {
  if !consteval {
    const std::uint64_t bytes = big_endian(value << 8 * (8 - N));
    std::memcpy(out, &bytes, N);
    return;
  }
  for (std::size_t i = N; i-- > 0; value >>= 8) out[i] = static_cast<Byte>(static_cast<unsigned char>(value));
}

}  // namespace hlc::detail

#endif
