#ifndef HLC_TOOLS_HLC_INSPECT_HPP
#define HLC_TOOLS_HLC_INSPECT_HPP

#include "output.hpp"

#include <hlc/detail/durable/file_errors.hpp>
#include <hlc/detail/durable/state_record.hpp>
#include <hlc/node_id.hpp>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <format>
#include <fstream>
#include <print>
#include <ratio>
#include <span>
#include <string>
#include <system_error>

namespace cli {

using hlc::detail::state_record;

/// Distinguishes a lost state file from one that never existed.
inline hlc::error make_missing_file_error(const std::filesystem::path& path) {
  std::error_code cause;
  const std::filesystem::path lock_path = std::filesystem::weakly_canonical(path, cause).concat(".lock");
  const std::uintmax_t lock_file_size = std::filesystem::file_size(lock_path, cause);
  const hlc::result<void> never_saved = hlc::detail::check_not_lost(cause ? 0 : lock_file_size);
  if (!never_saved) return never_saved.error();
  return {hlc::errc::storage_missing, "there is no such file, and no lock file shows that a clock saved one"};
}

/// This takes no lock, because a clock replaces the file atomically.
inline hlc::result<state_record> read_state(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code cause;
  if (fs::symlink_status(path, cause).type() == fs::file_type::not_found) return make_missing_file_error(path);
  const bool is_regular_file = fs::is_regular_file(path, cause);
  if (cause) return hlc::detail::make_file_error("resolve the path", cause);
  if (!is_regular_file) return hlc::detail::make_file_type_error();

  std::array<char, state_record::max_size + 1> buffer{};
  std::ifstream file{path, std::ios::binary};
  file.read(buffer.data(), buffer.size());
  if (!file.is_open() || file.bad()) {
    return hlc::detail::make_file_error("read the state file", {errno, std::generic_category()});
  }
  const std::span content{buffer.data(), static_cast<std::size_t>(file.gcount())};
  const hlc::result<state_record> record = state_record::decode(std::as_bytes(content));
  if (!record) return record.error();
  if (record->units_per_second == 0 || std::nano::den % record->units_per_second != 0) {
    return hlc::detail::make_error(hlc::errc::storage_mismatch,
                                   "invalid time unit: the stored units_per_second is {}, expected a divisor of {}",
                                   record->units_per_second, std::nano::den);
  }
  return *record;
}

inline json describe_state(const std::string& path, const state_record& record) {
  using hlc::detail::exact_duration;
  using hlc::detail::format_duration;
  using hlc::detail::format_utc;
  const exact_duration unit = exact_duration::of_count(1, record.units_per_second);
  const exact_duration time = exact_duration::of_count(record.state.physical, record.units_per_second);
  const exact_duration window = exact_duration::of_count(record.max_recovery_wait, record.units_per_second);

  json fields{{"file", path}, {"node", to_string(hlc::node_id{record.node})}, {"unit", format_duration(unit)}};
  if (record.is_clean_close()) {
    fields["status"] = "closed";
    fields["time"] = format_utc(time);
    fields["counter"] = record.state.counter;
  } else {
    fields["status"] = "open or crashed";
    fields["ceiling"] = format_utc(time + unit);
    fields["window"] = format_duration(window);
  }

  // A healthy clock leads by at most its window plus max_offset. The file does not hold max_offset, so this assumes
  // one.
  constexpr std::chrono::minutes assumed_max_offset{10};
  const auto wall_time = exact_duration::of(std::chrono::system_clock::now().time_since_epoch());
  const std::chrono::seconds lead{(time - window - wall_time).seconds};
  if (lead > assumed_max_offset) {
    fields["warning"] = std::format(
        "the state is {} minutes ahead of this machine's wall clock, so peers may reject its timestamps. If the wall "
        "clock is correct, see unsafe_reset in the manual",
        std::chrono::floor<std::chrono::minutes>(lead).count());
  }
  return fields;
}

inline void print_read_error(const std::string& path, const hlc::error& failure, bool as_json) {
  std::string message = failure.message();
  if (failure.code() == hlc::errc::storage_damaged) {
    message += ". If it is a clock's file, open with wait_out_loss, which quarantines it and waits for max_offset";
  }
  if (as_json) std::println("{}", dump_ascii({{"file", path}, {"error", message}}));
  print_error(std::format("{}: {}", path, message));
}

/// Prints the state of the durable clock at `path`. Returns false if it cannot be read.
inline bool inspect(const std::string& path, bool as_json) {
  const hlc::result<state_record> record = read_state(path);
  if (!record) {
    print_read_error(path, record.error(), as_json);
    return false;
  }
  const json fields = describe_state(path, *record);
  if (as_json) {
    std::println("{}", dump_ascii(fields));
    return true;
  }
  for (const auto& [key, value] : fields.items()) {
    std::println("{:<9}{}", key, value.is_string() ? escape_text(value.get<std::string>()) : dump_ascii(value));
  }
  return true;
}

}  // namespace cli

#endif
