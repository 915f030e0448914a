#ifndef HLC_TOOLS_HLC_OUTPUT_HPP
#define HLC_TOOLS_HLC_OUTPUT_HPP

#include <nlohmann/json.hpp>

#include <cstdio>
#include <format>
#include <string>
#include <string_view>

namespace cli {

using json = nlohmann::ordered_json;

/// `value` as one line of printable ASCII. Bytes that are not UTF-8 become U+FFFD.
inline std::string dump_ascii(const json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace);
}

/// `text` with no control characters for a terminal to interpret. It is escaped as in a JSON string, except for quotes.
inline std::string escape_text(std::string_view text) {
  const std::string quoted = dump_ascii(text);
  std::string escaped;
  for (const char c : quoted.substr(1, quoted.size() - 2)) {
    if (c == '"') escaped.pop_back();  // The backslash before the quote.
    escaped += c;
  }
  return escaped;
}

/// This does not use std::println, which would throw if standard error is closed.
inline void print_error(std::string_view message) {
  std::fputs(std::format("hlc: {}\n", escape_text(message)).c_str(), stderr);
}

}  // namespace cli

#endif
