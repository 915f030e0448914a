#ifndef HLC_TOOLS_HLC_EXPLAIN_HPP
#define HLC_TOOLS_HLC_EXPLAIN_HPP

// The command `hlc explain`.

#include "output.hpp"
#include "readers.hpp"
#include "search.hpp"
#include "text.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <format>
#include <optional>
#include <print>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cli {

inline constexpr std::size_t max_line_length = 1 << 20;

/// Reads up to the next LF, CRLF or CR, but no more than one byte past max_line_length.
inline std::string read_line(std::FILE* input) {
  std::string line;
  while (line.size() <= max_line_length) {
    const int byte = std::getc(input);
    if (byte == EOF || byte == '\n') break;
    if (byte == '\r') {
      if (const int next = std::getc(input); next != '\n') std::ungetc(next, input);
      break;
    }
    line += static_cast<char>(byte);
  }
  return line;
}

/// Reads the whole of `value` as one timestamp.
inline hlc::result<std::vector<reading>> read_whole_value(std::string_view value, std::string_view system_filter) {
  // Azure's format would accept a time of day, with the rest of the log line as its node.
  if (matches_prefix(value, "99:99:99", "9:99:99")) {
    return hlc::error{hlc::errc::invalid_argument, "the text has a time of day, but no timestamp"};
  }
  if (!system_filter.empty() || !is_number(value)) return collect_readings(value, system_filter, year_filter::any);
  if (matches_prefix(value, "0999999999999999")) {  // A leading zero means hex, even if there is no letter.
    if (value.size() == packed64_hex_length) return collect_readings(value, "packed64", year_filter::any);
    if (value.size() == wide96_hex_length) return collect_readings(value, "wide96", year_filter::any);
  }
  return collect_readings(value, system_filter, year_filter::plausible);
}

inline void print_as_text(std::string_view value, const std::vector<reading>& readings) {
  for (const reading& entry : readings) {
    std::print("{}  {}  {}", escape_text(value), entry.system, hlc::detail::format_utc(entry.since_epoch));
    if (entry.counter) std::print(" counter={}", *entry.counter);
    if (!entry.node.empty()) std::print(" node={}", escape_text(entry.node));
    std::println();
  }
}

inline void print_as_json(std::string_view value, const std::vector<reading>& readings) {
  json entries = json::array();
  for (const reading& entry : readings) {
    entries.push_back({{"system", entry.system},
                       {"time", hlc::detail::format_utc(entry.since_epoch)},
                       {"physical", std::to_string(entry.physical)},  // Many JSON readers would round a number.
                       {"counter", entry.counter ? json(*entry.counter) : json{}},
                       {"node", entry.node.empty() ? json{} : json(entry.node)},
                       {"canonical", entry.canonical ? json(*entry.canonical) : json{}}});
  }
  std::println("{}", dump_ascii({{"value", value}, {"readings", entries}}));
}

/// Explains one document, which is an argument or the whole of standard input. A document succeeds if it has a valid
/// timestamp. A malformed timestamp is reported on standard error, and processing continues.
class explainer {
 public:
  explainer(std::string system_filter, bool as_json) : system_filter_{std::move(system_filter)}, as_json_{as_json} {}

  [[nodiscard]] bool explain_argument(std::string_view text) {
    explain_text(normalize_text(text));
    return finish_document();
  }

  /// A line over max_line_length ends the input with an error.
  [[nodiscard]] bool explain_standard_input() {
    for (std::size_t line_number = 1; std::feof(stdin) == 0; ++line_number) {
      const std::string raw_line = read_line(stdin);
      if (std::ferror(stdin) != 0) return report_error("cannot read standard input");
      if (raw_line.size() > max_line_length) {
        return report_error(std::format("line {} exceeds the limit of {} bytes", line_number, max_line_length));
      }
      if (line_number == 1 && matches_prefix(raw_line, "\xFF\xFE", "\xFE\xFF")) {
        return report_error("the input is UTF-16, expected UTF-8");
      }
      if (std::string line = normalize_text(raw_line); !line.empty()) explain_line(std::move(line), line_number);
    }
    if (!unterminated_text_.empty()) explain_text(unterminated_text_);
    return finish_document();
  }

 private:
  /// An unterminated timestamp is deferred to the next line, and joined to that line only if the line continues it.
  void explain_line(std::string line, std::size_t line_number) {
    if (!unterminated_text_.empty()) {
      const std::string joined = std::format("{} {}", unterminated_text_, line);
      if (match_labeled_format(joined, system_filter_).length > unterminated_text_.size() + 1) {
        line = joined;
      } else {
        explain_text(unterminated_text_);
      }
    }
    location_ = std::format("line {}: ", line_number);
    const std::size_t split_index = find_unterminated_timestamp(line, system_filter_);
    unterminated_text_ = line.substr(split_index);
    if (split_index != 0) explain_text(trim_whitespace(std::string_view{line}.substr(0, split_index)));
  }

  void explain_text(std::string_view text) {
    const std::string_view value = unquote_item(text);
    const match whole{value, read_whole_value(value, system_filter_)};
    if (!whole.readings || system_filter_.empty()) {
      const std::vector<match> matches = find_timestamps(value, system_filter_);
      for (const match& found : matches) print_match(found);
      if (!matches.empty()) return;
    }

    // A single word that starts with ten digits is a malformed item in a list of timestamps, not a heading or message.
    const bool is_list_item = matches_prefix(value, "9999999999") && std::ranges::none_of(value, is_separator);
    if (whole.readings || is_list_item) {
      print_match(whole);
      return;
    }
    print_json_error(whole);
    if (!first_error_) first_error_ = format_error(whole);
  }

  void print_match(const match& found) {
    if (!found.readings) {
      print_json_error(found);
      report_error(format_error(found));
      return;
    }
    const auto print_readings = as_json_ ? print_as_json : print_as_text;
    print_readings(found.text, *found.readings);
    has_timestamp_ = true;
  }

  void print_json_error(const match& found) const {
    if (!as_json_) return;
    std::println("{}", dump_ascii({{"value", found.text}, {"error", found.readings.error().message()}}));
  }

  [[nodiscard]] std::string format_error(const match& found) const {
    constexpr std::size_t max_quoted_length = 100;
    const std::string_view ellipsis = found.text.size() > max_quoted_length ? "..." : "";
    const std::string_view quoted = found.text.substr(0, max_quoted_length);
    return std::format(R"({}"{}{}": {})", location_, quoted, ellipsis, found.readings.error());
  }

  /// Returns false, for use as the document's status.
  bool report_error(std::string_view message) {
    print_error(message);
    has_reported_error_ = true;
    return false;
  }

  bool finish_document() {
    if (has_timestamp_ || has_reported_error_) return has_timestamp_;
    return report_error(first_error_.value_or("no values were given, as arguments or on standard input"));
  }

  std::string system_filter_;
  bool as_json_;
  std::string location_;  ///< The prefix of an error message. It is empty for an argument.
  std::string unterminated_text_;
  std::optional<std::string> first_error_;  ///< Reported only if the document has no timestamp.
  bool has_timestamp_ = false;
  bool has_reported_error_ = false;
};

}  // namespace cli

#endif
