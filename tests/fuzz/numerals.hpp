#ifndef HLC_TESTS_FUZZ_NUMERALS_HPP
#define HLC_TESTS_FUZZ_NUMERALS_HPP

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as text, the slow and obvious way.
namespace test {

inline std::string write_number(std::uint64_t value, std::size_t width, unsigned base) {
  std::string text(width, '0');
  for (; width > 0; value /= base) text[--width] = "0123456789ABCDEF"[value % base];
  return text;
}

/// Nothing if it does not fit 64 bits.
inline std::optional<std::uint64_t> read_number(std::string_view digits, int base) {
  std::uint64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ec != std::errc{}) return {};
  return value;
}

/// The first position at which `text` departs from a shape of the same length. In a shape, 9 is a decimal digit,
/// X a hex digit, a lower-case letter that letter in either case, and anything else itself.
inline std::optional<std::size_t> first_misfit(std::string_view text, std::string_view shape) {
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const char c = text[i];
    const bool decimal = c >= '0' && c <= '9';
    const bool hex = decimal || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
    const bool itself = c == shape[i] || (c >= 'A' && c <= 'Z' && c - 'A' + 'a' == shape[i]);
    bool matches = itself;
    if (shape[i] == '9') matches = decimal;
    if (shape[i] == 'X') matches = hex;
    if (!matches) return i;
  }
  return {};
}

}  // namespace test

#endif
