#ifndef HLC_DETAIL_CODEC_TEXT_SSE2_HPP
#define HLC_DETAIL_CODEC_TEXT_SSE2_HPP

#include "digits.hpp"

#if !defined(HLC_NO_SIMD) && (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC) && !defined(__arm64ec__)
#define HLC_SSE2

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// These read and write a timestamp's text sixteen characters at a time. They access the first sixteen, and the eight
// that end with the counter. Readers set a byte's top bit in `invalid` if any character is invalid.
namespace hlc::detail::sse2 {

inline constexpr std::uint64_t ten_to_16 = ten_to_8 * ten_to_8;

// g++ 16 builds a repeating constant from an immediate with three instructions, and turns a multiplication by one into
// shifts. It cannot do either if the storage is not const, which leaves one memory operand. Nothing writes to it.
#if defined(__GNUC__) && !defined(__clang__) && defined(__ELF__)
template <std::uint64_t Low, std::uint64_t High>
alignas(16) [[gnu::visibility("hidden")]] inline constinit std::array<std::uint64_t, 2> constant_storage{Low, High};
#else
template <std::uint64_t Low, std::uint64_t High>
alignas(16) inline constexpr std::array<std::uint64_t, 2> constant_storage{Low, High};
#endif

template <std::uint64_t Low, std::uint64_t High = Low>
HLC_INLINE __m128i load_constant() noexcept {
  return std::bit_cast<__m128i>(constant_storage<Low, High>);
}

template <std::uint8_t Value>
HLC_INLINE __m128i repeat_8() noexcept {
  return load_constant<Value * each_byte>();
}
template <std::uint16_t Value>
HLC_INLINE __m128i repeat_16() noexcept {
  return load_constant<Value * std::uint64_t{0x0001000100010001}>();
}

HLC_INLINE __m128i from_word(std::uint64_t word) noexcept { return _mm_cvtsi64_si128(static_cast<long long>(word)); }
HLC_INLINE std::uint64_t get_low_word(__m128i x) noexcept { return static_cast<std::uint64_t>(_mm_cvtsi128_si64(x)); }

/// Sets the top bit of each byte that exceeds Max.
template <std::uint8_t Max>
HLC_INLINE __m128i flag_above(__m128i x) noexcept {
  return _mm_adds_epu8(x, repeat_8<0x7F - Max>());
}

template <std::uint16_t Factor>
HLC_INLINE __m128i multiply(__m128i x) noexcept {
  return _mm_mullo_epi16(x, repeat_16<Factor>());
}

/// Replaces each pair of digits in base Base with their 16-bit value.
template <std::uint16_t Base>
HLC_INLINE __m128i combine_bytes(__m128i x) noexcept {
  return _mm_srli_epi16(multiply<(Base << 8 | 1)>(x), 8);
}

/// Replaces each pair of 16-bit digits in base Base with their 32-bit value.
template <std::uint16_t Base>
HLC_INLINE __m128i combine_halfwords(__m128i x) noexcept {
  return _mm_madd_epi16(x, load_constant<(1 << 16 | Base) * std::uint64_t{0x0000000100000001}>());
}

/// Writes the hyphen after the digits too, and fills sixteen characters in any case.
template <std::size_t N>
HLC_INLINE void write_decimal(char* out, std::uint64_t value) noexcept {
  if constexpr (N > 16) {
    store_big<4>(out, zeros);
    if (value >= ten_to_16) {  // In milliseconds or microseconds, this is not so before the year 2286.
      write_decimal<N - 16>(out, value / ten_to_16);
      value %= ten_to_16;
    }
    write_decimal<16>(out + N - 16, value);
  } else {
    // A group of four digits is a prefix of the number less 10,000 times the previous prefix. Overflows cancel.
    const std::uint64_t prefixes = value / 1'000'000'000'000 + (value / ten_to_8 << 16) + (value / 10'000 << 32);
    __m128i x = from_word(prefixes + (value << 48) - (prefixes << 16) * 10'000);
    const __m128i hundreds = _mm_srli_epi16(_mm_mulhi_epu16(x, repeat_16<5'243>()), 3);
    x = _mm_unpacklo_epi16(hundreds, _mm_sub_epi16(x, multiply<100>(hundreds)));
    const __m128i tens = _mm_mulhi_epu16(x, repeat_16<6'554>());
    x = _mm_sub_epi16(_mm_slli_epi16(x, 8), multiply<10 * 256 - 1>(tens));  // tens | (x - 10 * tens) << 8
    // With 15 digits the hyphen is part of this store, since stores that do not overlap can be forwarded to a copy.
    x = _mm_add_epi8(_mm_srli_si128(x, 16 - N), load_constant<zeros, N == 15 ? 0x2D30303030303030 : zeros>());
    std::memcpy(out, &x, 16);
    if constexpr (N != 15) out[N] = '-';
  }
}

/// The values of N decimal digits, at the end of the vector.
template <std::size_t N>
HLC_INLINE __m128i load_digits(const char* in) noexcept {
  __m128i x;
  std::memcpy(&x, in, 16);
  x = _mm_sub_epi8(x, repeat_8<'0'>());
  return N == 16 ? x : _mm_slli_si128(x, 16 - N);
}

/// Makes `overflow` nonzero if the value does not fit 64 bits.
template <std::size_t N>
HLC_INLINE std::uint64_t read_decimal(const char* in, __m128i& invalid, std::uint64_t& overflow) noexcept {
  if constexpr (N > 16) {
    const std::uint64_t low = read_decimal<16>(in + N - 16, invalid, overflow);
    if (std::memcmp(in, "0000", N - 16) == 0) [[likely]]  // As above, this holds until 2286.
      return low;
    return multiply_add(read_decimal<N - 16>(in, invalid, overflow), ten_to_16, low, overflow);
  } else {
    const __m128i digits = load_digits<N>(in);
    invalid = _mm_or_si128(invalid, flag_above<9>(digits));
    const __m128i fours = combine_halfwords<100>(combine_bytes<10>(digits));
    const std::uint64_t eights = get_low_word(combine_halfwords<10'000>(_mm_packs_epi32(fours, fours)));
    return (N > 8 ? (eights & UINT32_MAX) * ten_to_8 : 0) + (eights >> 32);
  }
}

/// Writes N digits of counter and, with `Node`, a hyphen and eight digits of node.
template <std::size_t N, bool Node>
HLC_INLINE void write_hex(char* out, std::uint64_t counter, std::uint32_t node) noexcept {
  __m128i x = from_word(big_endian(counter << (64 - 4 * N) | (Node ? node : 0)));
  x = _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi16(x, 4), x), repeat_8<0x0F>());
  const __m128i letter_offsets = _mm_and_si128(_mm_cmpgt_epi8(x, repeat_8<9>()), repeat_8<'A' - '0' - 10>());
  x = _mm_add_epi8(_mm_add_epi8(x, repeat_8<'0'>()), letter_offsets);
  std::memcpy(out, &x, N);
  if constexpr (Node) {
    out[N] = '-';
    _mm_storeu_si64(out + N + 1, _mm_unpackhi_epi64(x, x));
  }
}

/// Returns the counter in the high 32 bits, and the node in the low 32.
template <std::size_t N, bool Node>
HLC_INLINE std::uint64_t read_hex(const char* in, __m128i& invalid) noexcept {
  __m128i x = _mm_loadu_si64(in + N - 8);
  if constexpr (Node) x = _mm_unpacklo_epi64(x, _mm_loadu_si64(in + N + 1));
  // Each character is read as a digit and as a letter. If either reading is in range, it is the smaller one. Bytes
  // outside the fields are read as the digit 0.
  const __m128i field_mask = load_constant<(UINT64_MAX << (64 - 8 * N)), Node ? UINT64_MAX : 0>();
  const __m128i digits = _mm_and_si128(_mm_sub_epi8(x, repeat_8<'0'>()), field_mask);
  const __m128i lower_case = _mm_or_si128(x, repeat_8<0x20>());
  const __m128i letters = _mm_adds_epu8(_mm_sub_epi8(lower_case, repeat_8<'a'>()), repeat_8<10>());
  invalid = _mm_or_si128(invalid, _mm_and_si128(flag_above<9>(digits), flag_above<15>(letters)));
  const __m128i bytes = combine_bytes<16>(_mm_min_epu8(digits, letters));
  return big_endian(get_low_word(_mm_packus_epi16(bytes, bytes)));
}

}  // namespace hlc::detail::sse2

#endif

#endif
