#ifndef HLC_EXAMPLES_SYNC_DEVICE_SCHEMA_HPP
#define HLC_EXAMPLES_SYNC_DEVICE_SCHEMA_HPP

#include "../common/clock_transaction.hpp"
#include "../common/sqlite.hpp"

#include <hlc/hlc.hpp>

#include <cstdint>
#include <string>

namespace items {

using device_transaction = clock_transaction<hlc::text29>;

inline sqlite::schema make_device_schema() {
  constexpr std::int32_t application_id = 0x686C6344;  // "hlcD"

  const std::string create_tables = R"(
    -- The newest version of each item that the server has sent. A local write enters it only by way of the server.
    CREATE TABLE items(id TEXT PRIMARY KEY, text TEXT, timestamp TEXT);
    -- Records from the server that the clock has rejected.
    CREATE TABLE quarantine(id TEXT PRIMARY KEY, text TEXT, timestamp TEXT);
    CREATE TABLE server(cursor TEXT);
    INSERT INTO server VALUES ('');)";

  const std::string create_outbox = R"(
    -- Every write that the server has not yet accepted. Its timestamp is NULL until its draft is stamped.
    CREATE TABLE outbox(
      position INTEGER PRIMARY KEY AUTOINCREMENT, write_id TEXT, id TEXT, text TEXT, draft TEXT, timestamp TEXT);
    CREATE INDEX unstamped_writes ON outbox(position) WHERE timestamp ISNULL;)";

  // Version 0 kept local writes in `items`. The write id of each draft is derived from the stored data, so that it is
  // the same if a backup is migrated again. A draft whose text was replaced takes the newer text, and then loses to it.
  const std::string migrate_version_0 = create_outbox + R"(
    INSERT INTO outbox(id, text, timestamp) SELECT id, text, stamp FROM items WHERE unsent AND stamp NOTNULL;
    INSERT INTO outbox(write_id, id, text, draft)
      SELECT node || ':' || position || ':' || draft, id, text, draft
      FROM clock, drafts JOIN items USING (id) ORDER BY position;
    DELETE FROM items WHERE unsent;
    DROP TABLE drafts;
    ALTER TABLE items RENAME TO old_items;
    CREATE TABLE items(id TEXT PRIMARY KEY, text TEXT, timestamp TEXT);
    INSERT INTO items SELECT id, text, stamp FROM old_items;
    DROP TABLE old_items;
    ALTER TABLE set_aside RENAME TO quarantine;
    ALTER TABLE quarantine RENAME stamp TO timestamp;)";

  return {.application_id = application_id,
          .create_sql = device_transaction::make_schema_sql() + create_tables + create_outbox,
          .migrations = {migrate_version_0}};
}

}  // namespace items

#endif
