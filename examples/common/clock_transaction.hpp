#ifndef HLC_EXAMPLES_COMMON_CLOCK_TRANSACTION_HPP
#define HLC_EXAMPLES_COMMON_CLOCK_TRANSACTION_HPP

#include "sqlite.hpp"

#include <hlc/device.hpp>

#include <format>
#include <string>

/// A write transaction that loads the device's clock from the database, and stores its state at commit. The clock and
/// the data therefore agree after a crash, and any number of processes can share the database.
template <class Packing>
class clock_transaction {
  sqlite::database& db_;
  sqlite::transaction transaction_;  // Declared before `clock`, so that the write lock is held when the state is read.

 public:
  using clock_type = hlc::device_clock<hlc::fast_source, Packing>;
  clock_type clock;

  /// Returns the SQL that creates the clock's table in a new database, with a random node id.
  static std::string make_schema_sql() {
    return std::format("CREATE TABLE clock(node TEXT, state TEXT); INSERT INTO clock VALUES ('{}', '{}');",
                       hlc::node_id::random(), hlc::to_string(hlc::device_state<Packing>{}));
  }

  clock_transaction(sqlite::database& db, const hlc::device_options& options)
      : db_{db}, transaction_{db}, clock{load_clock(db, options)} {}

  void commit() {
    db_.execute("UPDATE clock SET state = ?", hlc::to_string(clock.state()));
    transaction_.commit();
  }

 private:
  static clock_type load_clock(sqlite::database& db, const hlc::device_options& options) {
    const auto [node_text, state_text] = db.query_row<std::string, std::string>("SELECT node, state FROM clock");
    const hlc::node_id node = hlc::node_id::parse(node_text).value();
    const auto state = hlc::device_state<Packing>::parse(state_text).value();
    return {node, options, state};
  }
};

#endif
