#ifndef HLC_EXAMPLES_SYNC_PROTOCOL_HPP
#define HLC_EXAMPLES_SYNC_PROTOCOL_HPP

#include "../common/sqlite.hpp"

#include <hlc/hlc.hpp>
#include <nlohmann/json.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// The protocol between a device and the server, and the merge rule that both apply. Every response has a Date header.
//
//     POST /time                     returns an empty body
//     POST /accepted [write_id]      returns {write_id: timestamp}, for each of those writes that it has accepted
//     POST /sync {cursor, writes}    returns {cursor, errors, records}, or {restored: true}
//
// `errors` has one element for each write: null if the server accepted it, now or earlier, and otherwise the reason.
// `records` has the server's version of each item with an accepted write, and the next page of changes after `cursor`.
namespace items {

using nlohmann::json;
using timestamp = hlc::timestamp<hlc::text29>;
using status = std::expected<void, std::string>;

inline constexpr std::chrono::minutes max_offset{5};
inline constexpr std::int64_t page_size = 100;
inline constexpr std::size_t max_id_size = 256;
inline constexpr std::size_t max_text_size = 4096;
inline constexpr std::size_t max_body_size = 8 << 20;  // Two pages of the longest records fit, with every byte escaped.

/// One version of an item. A deletion has no text, and is kept so that its timestamp wins over older edits.
struct record {
  std::string id;
  sqlite::nullable_text text;
  std::string timestamp_text;
};

/// A record that a device sends. A draft that is stamped again, after a restore or on a clone, can get a different
/// timestamp, so a repeat is recognized by `write_id`. A record that is resent with its timestamp needs none.
struct write_request {
  sqlite::nullable_text write_id;
  record version;
};

inline json to_nullable_json(const sqlite::nullable_text& text) { return text ? json(*text) : json(nullptr); }

inline sqlite::nullable_text to_nullable_text(const json& value) {
  if (value.is_null()) return std::nullopt;
  return value.get<std::string>();
}

inline void to_json(json& out, const record& in) {
  out = {{"id", in.id}, {"text", to_nullable_json(in.text)}, {"timestamp", in.timestamp_text}};
}

inline void from_json(const json& in, record& out) {
  in.at("id").get_to(out.id);
  out.text = to_nullable_text(in.at("text"));
  in.at("timestamp").get_to(out.timestamp_text);
}

inline void to_json(json& out, const write_request& in) {
  out = {{"write_id", to_nullable_json(in.write_id)}, {"record", in.version}};
}

inline void from_json(const json& in, write_request& out) {
  out.write_id = to_nullable_text(in.at("write_id"));
  in.at("record").get_to(out.version);
}

/// Returns a JSON string, which is safe to print on one line. Bytes that are not UTF-8 are replaced.
inline std::string quote_text(const std::string& text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

inline status validate_field(std::string_view name, const std::string& value, std::size_t min_size,
                             std::size_t max_size) {
  if (value.size() < min_size || value.size() > max_size) {
    return std::unexpected{std::format("{} is {} bytes, expected {} to {}", name, value.size(), min_size, max_size)};
  }
  const bool is_utf8 = json::parse(quote_text(value)) == value;
  if (!is_utf8) return std::unexpected{std::format("{} is not valid UTF-8", name)};
  return {};
}

inline status validate_item(const std::string& id, const sqlite::nullable_text& text) {
  if (status valid = validate_field("id", id, 1, max_id_size); !valid) return valid;
  return validate_field("text", text.value_or(""), 0, max_text_size);
}

/// Stores `incoming` in the table `items` if it is newer than the stored version. It fails, and stores nothing, if the
/// record is invalid or `check_timestamp` returns an error.
status merge_record(sqlite::database& db, const record& incoming, std::invocable<timestamp> auto check_timestamp) {
  if (const status valid = validate_item(incoming.id, incoming.text); !valid) return std::unexpected{valid.error()};
  const hlc::result<timestamp> parsed = timestamp::parse(incoming.timestamp_text);
  const hlc::result<void> accepted = parsed.and_then(check_timestamp);
  if (!accepted) return std::unexpected{accepted.error().message()};

  const std::string canonical = hlc::to_string(*parsed);  // Upper case, so that it sorts as timestamps do.
  const auto stored =
      db.query<std::string, sqlite::nullable_text>("SELECT timestamp, text FROM items WHERE id = ?", incoming.id);
  // A device and its clone can give two texts the same timestamp. Every replica then keeps the greater text.
  if (stored.empty() || stored.front() < std::tie(canonical, incoming.text)) {
    db.execute("REPLACE INTO items(id, text, timestamp) VALUES (?, ?, ?)", incoming.id, incoming.text, canonical);
  }
  return {};
}

/// Executes a query whose columns are a record's id, text and timestamp.
std::vector<record> query_records(sqlite::database& db, const char* sql, const auto&... values) {
  std::vector<record> records;
  for (const auto& [id, text, timestamp_text] :
       db.query<std::string, sqlite::nullable_text, std::string>(sql, values...)) {
    records.push_back({id, text, timestamp_text});
  }
  return records;
}

}  // namespace items

#endif
