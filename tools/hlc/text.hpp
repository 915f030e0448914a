#ifndef HLC_TOOLS_HLC_TEXT_HPP
#define HLC_TOOLS_HLC_TEXT_HPP

// Classifies and normalizes pasted text.

#include <hlc/detail/codec/digits.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

namespace cli {

using hlc::detail::is_decimal;
using hlc::detail::is_hex;

inline bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Whether `c` ends a word.
inline bool is_separator(char c) {
  constexpr std::string_view punctuation = "\"'`,;|&=?()[]{}<>\\";
  return static_cast<unsigned char>(c) <= ' ' || punctuation.contains(c);
}

/// In a pattern, `9` matches a digit, `f` a hex digit and `a` a letter or digit. Any other symbol matches itself, in
/// either case.
inline bool matches_symbol(char symbol, char c) {
  switch (symbol) {
    case '9': return is_decimal(c);
    case 'f': return is_hex(c);
    case 'a': return is_alphanumeric(c);
    default: return symbol == static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
}

/// Whether `text` starts with a match of any of the patterns.
template <class... Patterns>
bool matches_prefix(std::string_view text, Patterns... patterns) {
  const auto matches = [text](std::string_view pattern) {
    return std::ranges::equal(pattern, text.substr(0, pattern.size()), matches_symbol);
  };
  return (matches(patterns) || ...);
}

/// Whether `text` is a bare number. Nine decimal places and a comma are CockroachDB's log format instead.
inline bool is_number(std::string_view text) {
  if (text.find_first_not_of("0123456789.,") != std::string_view::npos) return false;
  const std::size_t point = text.find('.');
  return point == std::string_view::npos || !matches_prefix(text.substr(point), ".999999999,9");
}

/// The length of a number from 1E+15 to 9.9E+19 at the start of `text`, or 0. Spreadsheets round timestamps to these.
inline std::size_t measure_rounded_number(std::string_view text) {
  if (!matches_prefix(text, "9")) return 0;
  const std::size_t mantissa_length = text.find_first_not_of("0123456789.");
  if (mantissa_length == std::string_view::npos) return 0;

  const std::string_view exponent = text.substr(mantissa_length);
  const bool has_sign = matches_prefix(exponent, "e+19");
  const bool is_scientific = has_sign || (text[1] == '.' && matches_prefix(exponent, "e19"));
  if (!is_scientific) return 0;
  const std::size_t length = mantissa_length + std::string_view{has_sign ? "e+19" : "e19"}.size();
  const bool is_in_range = text[length - 1] >= '5';
  return is_in_range && !matches_prefix(text.substr(length), "a") ? length : 0;
}

inline std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(whitespace) + 1);
  return text.substr(std::min(text.find_first_not_of(whitespace), text.size()));
}

/// Reverses the substitutions of editors, web pages and quoting, and trims the result.
inline std::string normalize_text(std::string_view text) {
  struct substitution {
    std::string_view from;
    std::string_view to;
  };
  static constexpr auto substitutions = std::to_array<substitution>({
      {"\xC2\xA0", " "},      // no-break space
      {"\xE2\x80\xAF", " "},  // narrow no-break space
      {"\xEF\xBB\xBF", ""},   // byte-order mark
      {"\\\"", "\""},         // a quote in a JSON string
      {"\"\"", "\""},         // a quote in a CSV field
  });
  std::string normalized;
  while (!text.empty()) {
    const auto match = std::ranges::find_if(substitutions, [text](const substitution& candidate) {
      return text.front() == candidate.from.front() && text.starts_with(candidate.from);
    });
    const substitution identity{text.substr(0, 1), text.substr(0, 1)};
    const substitution& applied = match == substitutions.end() ? identity : *match;
    normalized += applied.to;
    text.remove_prefix(applied.from.size());
  }
  return std::string{trim_whitespace(normalized)};
}

/// A list item without its trailing delimiter and its enclosing quotes.
inline std::string_view unquote_item(std::string_view item) {
  item = trim_whitespace(item.substr(0, item.find_last_not_of(",;") + 1));
  const bool is_quoted = item.size() >= 2 && item.front() == item.back() && matches_prefix(item, "\"", "'");
  return is_quoted ? trim_whitespace(item.substr(1, item.size() - 2)) : item;
}

}  // namespace cli

#endif
