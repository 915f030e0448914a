#ifndef HLC_EXAMPLES_SYNC_SERVER_STORE_HPP
#define HLC_EXAMPLES_SYNC_SERVER_STORE_HPP

#include "../common/sqlite.hpp"
#include "protocol.hpp"

#include <hlc/hlc.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <format>
#include <map>
#include <mutex>
#include <ranges>
#include <sstream>
#include <string>
#include <vector>

namespace items {

/// The server's database: the last write to each item. It issues no timestamps, so it has no clock. Thread-safe.
///
/// Each change moves its item to a new last position, and each push appends a random token to `history`. A cursor is
/// the last position sent and the newest token. A backup lacks all later tokens, so a restore is detected however many
/// writes follow it.
class server_store {
 public:
  explicit server_store(const std::string& path) : db_{path, make_schema()} {}

  /// Handles the body of POST /accepted.
  json handle_accepted(const json& request) {
    json timestamps = json::object();
    const std::scoped_lock lock{mutex_};
    for (const std::string& write_id : request.get<std::vector<std::string>>()) {
      const auto rows = db_.query<std::string>("SELECT timestamp FROM accepted_writes WHERE write_id = ?", write_id);
      for (const auto& [timestamp_text] : rows) timestamps[write_id] = timestamp_text;
    }
    return timestamps;
  }

  /// Handles the body of POST /sync, in one transaction.
  json handle_sync(const json& request) {
    std::int64_t position = 0;
    std::string token;
    std::istringstream{request.at("cursor").get<std::string>()} >> position >> token;
    const auto writes = request.at("writes").get<std::vector<write_request>>();

    const std::scoped_lock lock{mutex_};
    sqlite::transaction transaction{db_};
    if (!db_.has_row("SELECT 1 FROM history WHERE token = ?", token)) return {{"restored", true}};

    json errors = json::array();
    std::map<std::string, record> records_by_id;
    for (const write_request& write : writes) {
      const status applied = apply_write(write);
      errors.push_back(applied ? json(nullptr) : json(applied.error()));
      const auto current = query_records(db_, "SELECT id, text, timestamp FROM items WHERE id = ?", write.version.id);
      if (applied && !current.empty()) records_by_id[write.version.id] = current.front();
    }
    if (!writes.empty()) db_.execute("INSERT INTO history DEFAULT VALUES");

    const auto changes = db_.query<std::int64_t, std::string, sqlite::nullable_text, std::string>(
        "SELECT position, id, text, timestamp FROM items WHERE position > ? ORDER BY 1 LIMIT ?", position, page_size);
    for (const auto& [change_position, id, text, timestamp_text] : changes) {
      records_by_id[id] = {id, text, timestamp_text};
      position = change_position;
    }
    token = db_.query_value<std::string>("SELECT token FROM history ORDER BY rowid DESC LIMIT 1");
    transaction.commit();

    const auto records = records_by_id | std::views::values | std::ranges::to<std::vector>();
    return {{"cursor", std::format("{} {}", position, token)}, {"errors", errors}, {"records", records}};
  }

 private:
  static constexpr std::int32_t application_id = 0x686C6353;  // "hlcS"
  static constexpr std::size_t max_write_id_size = 1024;

  static sqlite::schema make_schema() {
    const std::string create_tables = R"(
      CREATE TABLE items(position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, text TEXT, timestamp TEXT);
      CREATE TABLE history(token TEXT UNIQUE DEFAULT (hex(randomblob(16))));
      INSERT INTO history VALUES ('');)";
    const std::string create_accepted_writes =
        "CREATE TABLE accepted_writes(write_id TEXT PRIMARY KEY, timestamp TEXT) WITHOUT ROWID;";
    const std::string migrate_version_0 = create_accepted_writes + R"(
      ALTER TABLE items RENAME stamp TO timestamp;
      ALTER TABLE history RENAME mark TO token;)";
    return {.application_id = application_id,
            .create_sql = create_tables + create_accepted_writes,
            .migrations = {migrate_version_0}};
  }

  static hlc::result<void> check_max_offset(timestamp remote) {
    return hlc::check(remote, std::chrono::system_clock::now(), max_offset);
  }

  /// A repeat succeeds and changes nothing. The write_id is recorded even if the write loses to the stored version,
  /// because a repeat with a later timestamp would win.
  status apply_write(const write_request& write) {
    if (!write.write_id) return merge_record(db_, write.version, check_max_offset);
    if (db_.has_row("SELECT 1 FROM accepted_writes WHERE write_id = ?", write.write_id)) return {};
    const status valid = validate_field("write_id", *write.write_id, 1, max_write_id_size);
    if (!valid) return std::unexpected{valid.error()};
    const status merged = merge_record(db_, write.version, check_max_offset);
    if (!merged) return std::unexpected{merged.error()};
    db_.execute("INSERT INTO accepted_writes VALUES (?, ?)", write.write_id, write.version.timestamp_text);
    return {};
  }

  std::mutex mutex_;
  sqlite::database db_;
};

}  // namespace items

#endif
