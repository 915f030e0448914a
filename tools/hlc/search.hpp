#ifndef HLC_TOOLS_HLC_SEARCH_HPP
#define HLC_TOOLS_HLC_SEARCH_HPP

// Finds the timestamps in a line of a log, of JSON or of CSV.

#include "readers.hpp"
#include "text.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace cli {

/// A timestamp's text, with its readings or the error from reading it.
struct match {
  std::string_view text;
  hlc::result<std::vector<reading>> readings;
};

/// This bound on the lookahead keeps the search linear in the length of the line.
inline constexpr std::size_t max_timestamp_length = 512;

/// This excludes ports, process ids and times of day.
inline constexpr std::size_t min_timestamp_length = 15;

/// The prefix of a text that matches a format with labels, such as Timestamp(1, 2). Such a format delimits itself.
struct labeled_prefix {
  std::size_t length = 0;
  std::optional<hlc::error> error;  ///< Set if the prefix matches only part of the format.
};

/// The first complete match at the start of `text` among the selected systems' formats, or else the longest partial
/// one.
inline labeled_prefix match_labeled_format(std::string_view text, std::string_view system_filter) {
  labeled_prefix longest;
  for (const hlc::detail::foreign_format& format : hlc::detail::foreign_formats) {
    const bool is_labeled = format.pattern.contains(' ');
    if (!is_labeled || !text.starts_with(format.pattern.front())) continue;
    if (!is_selected(to_string(format.from), system_filter)) continue;
    hlc::detail::scanner input{text.substr(0, max_timestamp_length), "timestamp"};
    hlc::detail::read_foreign_timestamp(format, input);
    if (input.is_ok()) {
      longest = {input.get_position(), std::nullopt};
      break;
    }
    if (input.get_position() > longest.length) {
      longest = {input.get_position(), input.finish().error().at(std::format("as {}", format.from))};
    }
  }
  return longest;
}

/// The index of a timestamp in braces that continues past the end of `line`, as in indented JSON, or else
/// `line.size()`.
inline std::size_t find_unterminated_timestamp(std::string_view line, std::string_view system_filter) {
  for (std::size_t index = line.size() - std::min(line.size(), max_timestamp_length); index < line.size(); ++index) {
    if (line[index] != '{') continue;
    const labeled_prefix prefix = match_labeled_format(line.substr(index), system_filter);
    if (prefix.error && index + prefix.length == line.size()) return index;
  }
  return line.size();
}

/// Whether a timestamp may follow `preceding`. It may not start inside a number, or after its sign or decimal point.
inline bool is_timestamp_boundary(std::string_view preceding) {
  if (preceding.empty()) return true;
  const char last = preceding.back();
  const char second_last = preceding.size() > 1 ? preceding[preceding.size() - 2] : ' ';
  if (last == '-') return is_alphanumeric(second_last) && !is_decimal(second_last);
  if (last == '.') return !is_decimal(second_last);
  return !is_hex(last);  // Any other letter may end an escape sequence, such as \n or a terminal color.
}

/// Whether a table cell starts after `preceding`.
inline bool is_cell_boundary(std::string_view preceding) {
  const std::size_t last = preceding.find_last_not_of(" \"");
  return last == std::string_view::npos || matches_prefix(preceding.substr(last), ",", ";", "|", "\t");
}

/// The prefixes of `text` that may be a timestamp, longest first.
inline std::vector<std::string_view> list_candidates(std::string_view text) {
  if (matches_prefix(text, "x'f")) return {text.substr(0, text.find('\'', 2) + 1)};
  constexpr std::string_view cockroachdb_log_pattern = "9999999999.999999999,9";
  if (matches_prefix(text, cockroachdb_log_pattern)) {
    return {text.substr(0, text.find_first_not_of("0123456789", cockroachdb_log_pattern.size()))};
  }
  if (!matches_prefix(text, "ffffffffff", "0xf", "\\xf", "9999-99-99t")) return {};

  // A node may contain a slash or a dot, so the whole word is tried before its first segment, as in a path.
  std::string_view word{text.begin(), std::find_if(text.begin() + 1, text.end(), is_separator)};
  word = word.substr(0, word.find_last_not_of(".:") + 1);
  std::size_t segment_length = 1;
  while (matches_prefix(word.substr(segment_length), "a", "-", ".9", ":9", "/9")) ++segment_length;
  std::string_view segment = word.substr(0, segment_length);
  if (segment.ends_with(".0")) segment.remove_suffix(2);  // Some programs print integers with this suffix.

  std::vector<std::string_view> candidates;
  if (word.size() >= min_timestamp_length) candidates.push_back(word);
  if (segment.size() >= min_timestamp_length && segment != word) candidates.push_back(segment);
  return candidates;
}

/// Whether a partial match reaches its format's second label. One label alone may be other text, such as SQL's
/// Timestamp(6).
inline bool reaches_second_label(std::string_view text) {
  constexpr auto max_label_length = std::ssize(std::string_view{"Timestamp{value="});
  const auto is_label_character = [](char c) { return c > ' ' && !is_decimal(c); };
  return std::ranges::count_if(text, is_label_character) > max_label_length;
}

/// The timestamp at the start of `text`. Text that can only be a malformed timestamp is a match with an error.
inline std::optional<match> match_timestamp(std::string_view preceding, std::string_view text,
                                            std::string_view system_filter) {
  if (const labeled_prefix prefix = match_labeled_format(text, system_filter); prefix.length != 0) {
    const std::string_view value = text.substr(0, prefix.length);
    if (!prefix.error) return match{value, collect_readings(value, system_filter, year_filter::any)};
    if (reaches_second_label(value)) return match{value, *prefix.error};
  }
  if (const std::size_t length = measure_rounded_number(text); length != 0 && is_cell_boundary(preceding)) {
    const hlc::error failure{hlc::errc::invalid_argument,
                             "the value was rounded, probably by a spreadsheet; export it again as text"};
    return match{text.substr(0, length), failure};
  }
  const std::vector<std::string_view> candidates = list_candidates(text);
  for (const std::string_view value : candidates) {
    // Inside other text, a number with an implausible date is more often an address or a hash.
    const bool is_bare = is_number(value) || std::ranges::all_of(value, is_alphanumeric);
    auto readings = collect_readings(value, system_filter, is_bare ? year_filter::plausible : year_filter::any);
    if (readings) return match{value, std::move(readings)};
  }
  if (!is_selected("text29", system_filter) || !matches_prefix(text, "009999999999999-")) return std::nullopt;
  return match{candidates.back(), collect_readings(candidates.back(), "text29", year_filter::any)};
}

inline std::vector<match> find_timestamps(std::string_view line, std::string_view system_filter) {
  std::vector<match> matches;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const std::string_view preceding = line.substr(0, index);
    if (!is_timestamp_boundary(preceding)) continue;
    std::optional<match> found = match_timestamp(preceding, line.substr(index, max_timestamp_length), system_filter);
    if (!found || found->text.size() == max_timestamp_length) continue;
    index += found->text.size() - 1;
    matches.push_back(std::move(*found));
  }
  return matches;
}

}  // namespace cli

#endif
