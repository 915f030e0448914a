#ifndef HLC_EXAMPLES_COMMON_SQLITE_HPP
#define HLC_EXAMPLES_COMMON_SQLITE_HPP

#include <sqlite3.h>

#include <cstdint>
#include <format>
#include <memory>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

// A minimal wrapper for SQLite. A value is a std::int64_t, a std::string or a nullable_text. Every failure throws.
namespace sqlite {

using nullable_text = std::optional<std::string>;

struct schema {
  std::int32_t application_id;          ///< Distinguishes this program's databases from those of other programs.
  std::string create_sql;               ///< Creates the latest version, whose number is migrations.size().
  std::vector<std::string> migrations;  ///< Element n converts version n to version n + 1.
};

class database {
 public:
  /// Creates the tables in a new database, or migrates an existing one to the latest version, in one transaction.
  database(const std::string& path, const schema& expected) : path_{path} {
    sqlite3* connection = nullptr;
    const int status = sqlite3_open(path.c_str(), &connection);
    connection_.reset(connection);
    check_status(status);
    if (*sqlite3_db_filename(connection, "main") == '\0') {
      throw std::invalid_argument{std::format("the database path is {:?}, expected the path of a file", path)};
    }
    sqlite3_busy_timeout(connection, busy_timeout_ms);
    // On Apple's systems, a commit without fullfsync may stay in the drive's cache, where a power failure loses it.
    execute_script("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON");

    execute("BEGIN IMMEDIATE");
    if (has_row("SELECT 1 FROM sqlite_schema")) {
      migrate_schema(expected);
    } else {
      create_schema(expected);
    }
    execute("COMMIT");
  }

  /// Executes one statement with `values` bound to its parameters, and returns its rows.
  template <class... Columns>
  std::vector<std::tuple<Columns...>> query(const char* sql, const auto&... values) {
    sqlite3_stmt* statement = nullptr;
    check_status(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner{statement, sqlite3_finalize};
    [[maybe_unused]] int parameter_index = 1;
    (check_status(bind_value(statement, parameter_index++, values)), ...);

    std::vector<std::tuple<Columns...>> rows;
    while (step_to_next_row(statement)) {
      const auto read_row = [&](Columns&... columns) {
        [[maybe_unused]] int column_index = 0;
        (read_column(statement, column_index++, columns), ...);
      };
      std::apply(read_row, rows.emplace_back());
    }
    return rows;
  }

  /// Returns the first row of a query that must have one.
  template <class... Columns>
  std::tuple<Columns...> query_row(const char* sql) {
    const auto rows = query<Columns...>(sql);
    if (rows.empty()) throw std::runtime_error{std::format("{}: the database is corrupt: no row for {:?}", path_, sql)};
    return rows.front();
  }

  template <class Column>
  Column query_value(const char* sql) {
    return std::get<0>(query_row<Column>(sql));
  }

  bool has_row(const char* sql, const auto&... values) { return !query<>(sql, values...).empty(); }
  void execute(const char* sql, const auto&... values) { query<>(sql, values...); }

  void execute_script(const std::string& sql) {
    check_status(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

 private:
  friend class transaction;

  static constexpr int busy_timeout_ms = 30'000;

  void create_schema(const schema& expected) {
    execute_script(expected.create_sql);
    execute_script(std::format("PRAGMA application_id = {}", expected.application_id));
    set_version(std::ssize(expected.migrations));
  }

  void migrate_schema(const schema& expected) {
    const auto application_id = query_value<std::int64_t>("PRAGMA application_id");
    if (application_id != expected.application_id) {
      throw std::runtime_error{std::format("{}: the database is another program's: application_id is {}, expected {}",
                                           path_, application_id, expected.application_id)};
    }
    auto version = query_value<std::int64_t>("PRAGMA user_version");
    if (version < 0 || version > std::ssize(expected.migrations)) {
      throw std::runtime_error{std::format("{}: unsupported schema: user_version is {}, expected 0 to {}", path_,
                                           version, expected.migrations.size())};
    }
    for (const std::string& migration : expected.migrations | std::views::drop(version)) {
      execute_script(migration);
      set_version(++version);
    }
  }

  void set_version(std::int64_t version) { execute_script(std::format("PRAGMA user_version = {}", version)); }

  /// Returns false when the statement has finished.
  bool step_to_next_row(sqlite3_stmt* statement) const {
    const int status = sqlite3_step(statement);
    if (status == SQLITE_ROW) return true;
    check_status(status, SQLITE_DONE);
    return false;
  }

  static int bind_value(sqlite3_stmt* statement, int index, std::int64_t value) {
    return sqlite3_bind_int64(statement, index, value);
  }
  static int bind_value(sqlite3_stmt* statement, int index, const std::string& value) {
    return sqlite3_bind_text64(statement, index, value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  static int bind_value(sqlite3_stmt* statement, int index, const nullable_text& value) {
    return value ? bind_value(statement, index, *value) : sqlite3_bind_null(statement, index);
  }

  static void read_column(sqlite3_stmt* statement, int index, std::int64_t& value) {
    value = sqlite3_column_int64(statement, index);
  }
  static void read_column(sqlite3_stmt* statement, int index, std::string& value) {
    const unsigned char* text = sqlite3_column_text(statement, index);
    value.assign(text, text + sqlite3_column_bytes(statement, index));
  }
  static void read_column(sqlite3_stmt* statement, int index, nullable_text& value) {
    if (sqlite3_column_type(statement, index) != SQLITE_NULL) read_column(statement, index, value.emplace());
  }

  void check_status(int status, int expected = SQLITE_OK) const {
    if (status != expected) throw std::runtime_error{std::format("{}: {}", path_, sqlite3_errmsg(connection_.get()))};
  }

  std::string path_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
};

/// Holds the database's write lock until commit(). The destructor rolls back if commit() was not called.
class transaction {
 public:
  explicit transaction(database& db) : db_{db} { db_.execute("BEGIN IMMEDIATE"); }
  transaction(const transaction&) = delete;
  transaction& operator=(const transaction&) = delete;
  ~transaction() {
    if (!is_committed_) sqlite3_exec(db_.connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

  void commit() {
    db_.execute("COMMIT");
    is_committed_ = true;
  }

 private:
  database& db_;
  bool is_committed_ = false;
};

}  // namespace sqlite

#endif
