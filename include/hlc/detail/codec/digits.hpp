#ifndef HLC_DETAIL_CODEC_DIGITS_HPP
#define HLC_DETAIL_CODEC_DIGITS_HPP

#include "bytes.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

// These read and write zero-padded numbers, eight characters at a time in one big-endian word. Readers make `invalid`
// nonzero if any character is wrong. Nothing is forced inline, so that a build for size holds each routine once.
namespace hlc::detail {

inline constexpr std::uint64_t each_byte = 0x0101010101010101;
inline constexpr std::uint64_t zeros = each_byte * '0';
inline constexpr std::uint64_t ten_to_8 = 100'000'000;

constexpr bool is_decimal(char c) noexcept { return c >= '0' && c <= '9'; }
// With != there is no branch for a mix of digits and letters to mispredict.
constexpr bool is_hex(char c) noexcept { return is_decimal(c) != ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }

constexpr std::uint64_t to_decimal_word(std::uint32_t value) noexcept {
  std::uint64_t x = std::uint64_t{value / 10'000} << 32 | value % 10'000;  // two lanes of four digits
  x += (x * 10'486 >> 20 & 0x7F0000007F) * (0x10000 - 100);  // each lane's hundreds move to its upper half
  return x + (x * 103 >> 10 & 0x000F000F000F000F) * (0x100 - 10) + zeros;  // and then the tens
}

constexpr std::uint64_t to_hex_word(std::uint64_t x) noexcept {
  x = (x | x << 16) & 0x0000FFFF0000FFFF;
  x = (x | x << 8) & 0x00FF00FF00FF00FF;
  x = (x | x << 4) & each_byte * 0x0F;
  return x + zeros + ((x + each_byte * 6) >> 4 & each_byte) * ('A' - '0' - 10);
}

/// The number whose eight digits are the bytes of `x`.
constexpr std::uint32_t combine_digits(std::uint64_t x, std::uint32_t base) noexcept {
  x -= (x >> 8 & 0x00FF00FF00FF00FF) * (0x100 - base);
  x -= (x >> 16 & 0x0000FFFF0000FFFF) * (0x10000 - base * base);
  return static_cast<std::uint32_t>(x >> 32) * base * base * base * base + static_cast<std::uint32_t>(x);
}

constexpr std::uint32_t from_hex_word(std::uint64_t word, std::uint64_t& invalid) noexcept {
  const std::uint64_t letter = (word | each_byte * 0x20) ^ each_byte * 0x60;  // a to f become 1 to 6
  const std::uint64_t not_letter = (letter + each_byte * (0x80 - 7)) | ~(letter + each_byte * (0x80 - 1));
  const std::uint64_t not_digit = (word ^ zeros) + each_byte * (0x80 - 10);
  invalid |= (word | (not_letter & not_digit)) & each_byte * 0x80;
  return combine_digits((word & each_byte * 0x0F) + (word >> 6 & each_byte) * 9, 16);
}

/// Gives `high * scale + low`, and sets `invalid` if that does not fit.
constexpr std::uint64_t multiply_add(std::uint64_t high, std::uint64_t scale, std::uint64_t low,
                                     std::uint64_t& invalid) noexcept {
  if (high > UINT64_MAX / scale || high * scale + low < low) invalid = 1;
  return high * scale + low;
}

/// `Capacity` is how many characters may be touched: a whole word is quicker than part of one.
template <std::size_t N, std::size_t Capacity = N>
constexpr void write_decimal(char* out, std::uint64_t value) noexcept {
  if constexpr (N > 8) {
    write_decimal<N - 8, Capacity>(out, value / ten_to_8);
    write_decimal<8>(out + N - 8, value % ten_to_8);
  } else {
    constexpr std::size_t stored = Capacity < 8 ? N : 8;
    store_big<stored>(out, to_decimal_word(static_cast<std::uint32_t>(value)) << 8 * (stored - N));
  }
}

template <std::size_t N, std::size_t Capacity = N>
constexpr std::uint64_t read_decimal(const char* in, std::uint64_t& invalid) noexcept {
  if constexpr (N > 8) {
    const std::uint64_t high = read_decimal<N - 8, Capacity>(in, invalid);
    const std::uint64_t low = read_decimal<8>(in + N - 8, invalid);
    return N < 20 ? high * ten_to_8 + low : multiply_add(high, ten_to_8, low, invalid);
  } else {
    constexpr std::size_t loaded = Capacity < 8 ? N : 8;
    const std::uint64_t x = (load_big<loaded>(in) >> 8 * (loaded - N)) ^ (zeros >> 8 * (8 - N));
    invalid |= (x | (x + each_byte * (0x80 - 10))) & each_byte * 0x80;
    return combine_digits(x, 10);
  }
}

/// Hex is written in upper case and read in either. N is at most 8.
template <std::size_t N>
constexpr void write_hex(char* out, std::uint32_t value) noexcept {
  store_big<N>(out, to_hex_word(value));
}
template <std::size_t N>
constexpr std::uint32_t read_hex(const char* in, std::uint64_t& invalid) noexcept {
  return from_hex_word(zeros << 8 << 8 * (N - 1) | load_big<N>(in), invalid);
}

/// Eight hex digits, in upper case.
inline std::string format_hex(std::uint32_t value) {
  std::string text(8, '0');
  write_hex<8>(text.data(), value);
  return text;
}

}  // namespace hlc::detail

#endif
