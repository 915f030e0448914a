// A device's replica of the items. A write gets a draft immediately, and its timestamp after the device has fetched the
// server's time. Each command is one process, and any number of them may run concurrently.

#include "../common/output.hpp"
#include "../common/sqlite.hpp"
#include "device_schema.hpp"
#include "protocol.hpp"
#include "server_connection.hpp"

#include <hlc/device.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <format>
#include <optional>
#include <print>
#include <ranges>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using namespace items;
using namespace std::chrono_literals;
using device_clock = device_transaction::clock_type;

constexpr std::chrono::seconds skew_warning_threshold = 60s;

template <class... Arguments>
void print_warning(std::format_string<Arguments...> format, Arguments&&... arguments) {
  std::println(stderr, "hlc_sync: warning: {}", std::format(format, std::forward<Arguments>(arguments)...));
}

class device {
 public:
  explicit device(const std::string& path) : db_{path, make_device_schema()} {}

  /// A null `text` deletes the item. An earlier write to the item stays in the outbox, because a backup may hold that
  /// write alone, and the server must know its write_id to ignore it after a restore.
  void write_item(const std::string& id, const sqlite::nullable_text& text) {
    if (const status valid = validate_item(id, text); !valid) throw std::invalid_argument{valid.error()};
    device_transaction transaction = begin_transaction();
    const std::string draft = hlc::to_string(transaction.clock.draft());
    db_.execute("INSERT INTO outbox(write_id, id, text, draft) VALUES (hex(randomblob(16)), ?, ?, ?)", id, text, draft);
    transaction.commit();
  }

  /// Prints the newest version of each item: its last draft if it has one, or else its greatest timestamp.
  void print_items() {
    constexpr const char* sql = R"(
      WITH versions AS (
        SELECT id, text, timestamp, iif(timestamp ISNULL, position, 0) AS draft_position FROM outbox
        UNION ALL SELECT id, text, timestamp, 0 FROM items
      ), ranked AS (
        SELECT id, text, row_number() OVER (
          PARTITION BY id ORDER BY draft_position DESC, timestamp DESC, text DESC) AS rank FROM versions
      )
      SELECT id, text FROM ranked WHERE rank = 1 AND text NOTNULL ORDER BY id)";
    for (const auto& [id, text] : db_.query<std::string, std::string>(sql)) {
      std::println("{}: {}", quote_text(id), quote_text(text));
    }
    flush_stdout();
  }

  void sync(server_connection& server) {
    prepare_sync(server);
    if (exchange_pages(server)) return;
    print_warning("the server was restored from a backup, so every item is sent and pulled again");
    schedule_full_sync();
    if (!exchange_pages(server)) throw std::runtime_error{"the server reported a restore twice in one sync"};
  }

 private:
  /// A request, and the position in the outbox of each of its writes.
  struct page {
    std::string cursor;
    std::vector<write_request> writes;
    std::vector<std::int64_t> positions;
  };

  device_transaction begin_transaction() { return {db_, {.max_offset = max_offset}}; }

  /// Sets the clock from the server, and then does the work that was waiting for the time.
  void prepare_sync(server_connection& server) {
    const timestamps_by_write_id originals = server.fetch_accepted_timestamps(read_draft_write_ids());
    const hlc::time_request request = begin_transaction().clock.ask();
    const std::chrono::sys_seconds server_time = server.fetch_time();

    device_transaction transaction = begin_transaction();
    transaction.clock.set_time(request, server_time).value();
    report_clock_status(transaction.clock);
    stamp_drafts(transaction, originals);
    // A timestamp that was too far ahead at an earlier sync may be accepted now.
    for (const record& quarantined : query_records(db_, "SELECT id, text, timestamp FROM quarantine")) {
      merge_or_quarantine(transaction, quarantined);
    }
    transaction.commit();
  }

  static void report_clock_status(const device_clock& clock) {
    const auto skew = std::chrono::duration_cast<std::chrono::seconds>(clock.skew().value_or(0s));
    if (std::chrono::abs(skew) > skew_warning_threshold) {
      const std::string_view direction = skew > 0s ? "ahead of" : "behind";
      print_warning("the system clock is {} s {} the server's", std::chrono::abs(skew).count(), direction);
    }
    if (clock.get_sync_status().is_server_time_rejected) {
      print_warning("the server's time was rejected as an outlier, so this sync uses the device's own estimate");
    }
  }

  /// Pushes and pulls until nothing is left. Returns false if the server was restored from a backup.
  bool exchange_pages(server_connection& server) {
    std::int64_t last_sent_position = 0;
    while (true) {
      const page sent = prepare_page(last_sent_position);
      const std::optional<sync_response> response = server.exchange_page(sent.cursor, sent.writes);
      if (!response) return false;
      if (sent.writes.empty() && response->records.empty()) return true;

      device_transaction transaction = begin_transaction();
      if (read_cursor() != sent.cursor) continue;  // A concurrent sync has applied its response first.
      apply_response(transaction, sent, *response);
      transaction.commit();
      if (!sent.positions.empty()) last_sent_position = sent.positions.back();
    }
  }

  page prepare_page(std::int64_t after_position) {
    device_transaction transaction = begin_transaction();
    stamp_drafts(transaction);
    page next;
    next.cursor = read_cursor();
    const auto rows = db_.query<std::int64_t, sqlite::nullable_text, std::string, sqlite::nullable_text, std::string>(
        "SELECT position, write_id, id, text, timestamp FROM outbox WHERE position > ? ORDER BY position LIMIT ?",
        after_position, page_size);
    for (const auto& [position, write_id, id, text, timestamp_text] : rows) {
      next.writes.push_back({write_id, {id, text, timestamp_text}});
      next.positions.push_back(position);
    }
    transaction.commit();  // A timestamp must be stored before it leaves the device.
    return next;
  }

  /// An accepted write leaves the outbox when the server's version of its item is stored, and that version replaces it
  /// whatever their timestamps. Any other write stays, and the next sync sends it again.
  void apply_response(device_transaction& transaction, const page& sent, const sync_response& response) {
    stamp_drafts(transaction);  // Another process may have written since prepare_page.
    std::set<std::string> merged_ids;
    for (const record& pulled : response.records) {
      if (merge_or_quarantine(transaction, pulled)) merged_ids.insert(pulled.id);
    }
    for (const auto& [write, position, error] : std::views::zip(sent.writes, sent.positions, response.errors)) {
      if (error) {
        print_warning("the server rejected {}: {}", quote_text(write.version.id), quote_text(*error));
      } else if (merged_ids.contains(write.version.id)) {
        db_.execute("DELETE FROM outbox WHERE position = ?", position);
      }
    }
    db_.execute("UPDATE server SET cursor = ?", response.cursor);
  }

  /// Call it before each push or merge: drafts must be stamped in order, before the clock observes later timestamps.
  ///
  /// A draft in `originals` was restored from a backup, and takes its original timestamp. Stamping it again could give
  /// it a much later time, and every write after it would then be late too.
  void stamp_drafts(device_transaction& transaction, const timestamps_by_write_id& originals = {}) {
    const auto drafts = db_.query<std::int64_t, std::string, std::string>(
        "SELECT position, write_id, draft FROM outbox WHERE timestamp ISNULL ORDER BY position");
    timestamp previous;
    for (const auto& [position, write_id, draft_text] : drafts) {
      const timestamp assigned = originals.contains(write_id)
                                     ? originals.at(write_id)
                                     : stamp_draft_after(transaction.clock, draft_text, previous);
      transaction.clock.restore(assigned).value();  // Future writes must follow it, even if the clock did not issue it.
      db_.execute("UPDATE outbox SET timestamp = ? WHERE position = ?", hlc::to_string(assigned), position);
      previous = assigned;
    }
  }

  /// The clock orders a draft after the timestamps that it issued, but `previous` may have come from the server.
  static timestamp stamp_draft_after(device_clock& clock, const std::string& draft_text, timestamp previous) {
    const auto draft = hlc::draft<>::parse(draft_text).value();
    const timestamp issued = clock.stamp(draft).value();
    if (issued > previous) return issued;
    return hlc::next_after(previous, issued.time(), clock.node()).value();
  }

  std::vector<std::string> read_draft_write_ids() {
    const auto rows = db_.query<std::string>("SELECT write_id FROM outbox WHERE timestamp ISNULL");
    return rows | std::views::elements<0> | std::ranges::to<std::vector>();
  }

  /// Returns false if the record was quarantined. Each later sync retries it, so no rejection loses a record.
  bool merge_or_quarantine(device_transaction& transaction, const record& pulled) {
    const status merged =
        merge_record(db_, pulled, [&](timestamp remote) { return transaction.clock.observe(remote); });
    if (merged) {
      db_.execute("DELETE FROM quarantine WHERE id = ?", pulled.id);
    } else {
      db_.execute("REPLACE INTO quarantine VALUES (?, ?, ?)", pulled.id, pulled.text, pulled.timestamp_text);
      print_warning("quarantined {}: {}", quote_text(pulled.id), merged.error());
    }
    return merged.has_value();
  }

  void schedule_full_sync() {
    sqlite::transaction transaction{db_};
    db_.execute("INSERT INTO outbox(id, text, timestamp) SELECT id, text, timestamp FROM items");
    db_.execute("UPDATE server SET cursor = ''");
    db_.execute("DELETE FROM quarantine");
    transaction.commit();
  }

  std::string read_cursor() { return db_.query_value<std::string>("SELECT cursor FROM server"); }

  sqlite::database db_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view command = argc > 2 ? argv[2] : "";
  if (command == "put" && argc == 5) {
    device{argv[1]}.write_item(argv[3], argv[4]);
  } else if (command == "delete" && argc == 4) {
    device{argv[1]}.write_item(argv[3], std::nullopt);
  } else if (command == "list" && argc == 3) {
    device{argv[1]}.print_items();
  } else if (command == "sync" && argc == 4) {
    server_connection server{argv[3]};
    device{argv[1]}.sync(server);
  } else {
    throw std::invalid_argument{"usage: hlc_sync DATABASE put ID TEXT | delete ID | list | sync URL"};
  }
} catch (const json::exception& error) {
  std::println(stderr, "hlc_sync: the server's response is malformed: {}", error.what());
  return 1;
} catch (const std::exception& error) {
  std::println(stderr, "hlc_sync: {}", error.what());
  return 1;
}
