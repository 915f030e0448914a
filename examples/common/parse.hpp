#ifndef HLC_EXAMPLES_COMMON_PARSE_HPP
#define HLC_EXAMPLES_COMMON_PARSE_HPP

#include <charconv>
#include <concepts>
#include <cstdint>
#include <format>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <system_error>

/// Returns nullopt unless all of `text` is a decimal number that fits in `Integer`.
template <std::integral Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer value = 0;
  const char* const text_end = text.data() + text.size();
  const auto [number_end, status] = std::from_chars(text.data(), text_end, value);
  if (status != std::errc{} || number_end != text_end) return std::nullopt;
  return value;
}

inline std::uint16_t parse_port(std::string_view text) {
  const std::uint16_t port = parse_integer<std::uint16_t>(text).value_or(0);
  if (port == 0) throw std::invalid_argument{std::format("port is {:?}, expected a number from 1 to 65535", text)};
  return port;
}

#endif
