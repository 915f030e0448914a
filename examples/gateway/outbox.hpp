#ifndef HLC_EXAMPLES_GATEWAY_OUTBOX_HPP
#define HLC_EXAMPLES_GATEWAY_OUTBOX_HPP

#include "../common/clock_transaction.hpp"
#include "../common/sqlite.hpp"
#include "protocol.hpp"

#include <hlc/device.hpp>

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace edge {

using gateway_transaction = clock_transaction<hlc::packed64>;

/// The samples that the cloud has not yet acknowledged. They share a database with the clock.
class outbox {
 public:
  explicit outbox(const std::string& path) : db_{path, make_schema()} {}

  /// Many boards have no real-time clock, and resume from a saved time. With has_rtc false, the clock does not trust
  /// the system clock after a boot, and so never rejects the cloud's first response as an outlier.
  gateway_transaction begin_transaction() { return {db_, {.max_offset = max_offset, .has_rtc = false}}; }

  /// A draft records when the sample was taken, so that a late delivery cannot order it after its own effects.
  void add_sample(gateway_transaction& transaction, const std::string& payload) {
    db_.execute("INSERT INTO outbox(payload, draft) VALUES (?, ?)", payload, hlc::to_string(transaction.clock.draft()));
  }

  /// Stamps the samples that have only a draft, in order. Returns false if the clock needs the cloud's time first.
  bool stamp_drafts(gateway_transaction& transaction) {
    const auto drafts =
        db_.query<std::int64_t, std::string>("SELECT position, draft FROM outbox WHERE timestamp ISNULL ORDER BY 1");
    for (const auto& [position, draft_text] : drafts) {
      const auto draft = hlc::draft<hlc::packed64>::parse(draft_text).value();
      const hlc::result<timestamp> issued = transaction.clock.stamp(draft);
      if (!issued && issued.error().code() == hlc::errc::unsynchronised) return false;
      db_.execute("UPDATE outbox SET timestamp = ? WHERE position = ?", hlc::to_string(issued.value()), position);
    }
    return true;
  }

  /// Returns the timestamp and payload of each of the oldest samples that can be sent.
  std::vector<std::tuple<std::string, std::string>> read_batch() {
    return db_.query<std::string, std::string>(
        "SELECT timestamp, payload FROM outbox WHERE NOT rejected AND timestamp NOTNULL ORDER BY position LIMIT ?",
        batch_size);
  }

  void remove_sample(const std::string& timestamp_text) {
    db_.execute("DELETE FROM outbox WHERE timestamp = ?", timestamp_text);
  }

  /// Keeps a sample that the broker has rejected, but omits it from batches until clear_rejections().
  void mark_rejected(const std::string& timestamp_text) {
    db_.execute("UPDATE outbox SET rejected = TRUE WHERE timestamp = ?", timestamp_text);
  }

  void clear_rejections() { db_.execute("UPDATE outbox SET rejected = FALSE WHERE rejected"); }

  bool has_sendable_samples() { return db_.has_row("SELECT 1 FROM outbox WHERE NOT rejected LIMIT 1"); }
  std::int64_t count_samples() { return db_.query_value<std::int64_t>("SELECT count(*) FROM outbox"); }

 private:
  static constexpr std::int32_t application_id = 0x686C6347;  // "hlcG"
  static constexpr std::int64_t batch_size = 256;

  static sqlite::schema make_schema() {
    const std::string create_outbox = R"(
      CREATE TABLE outbox(
        position INTEGER PRIMARY KEY, payload TEXT, draft TEXT, timestamp TEXT UNIQUE, rejected DEFAULT 0);
      CREATE INDEX ready ON outbox(position) WHERE NOT rejected;)";
    const std::string migrate_version_0 = R"(
      ALTER TABLE outbox RENAME stamp TO timestamp;
      ALTER TABLE outbox RENAME refused TO rejected;)";
    return {.application_id = application_id,
            .create_sql = gateway_transaction::make_schema_sql() + create_outbox,
            .migrations = {migrate_version_0}};
  }

  sqlite::database db_;
};

}  // namespace edge

#endif
