#ifndef HLC_STORAGE_FILE_HPP
#define HLC_STORAGE_FILE_HPP

#include "../detail/durable/file_errors.hpp"
#include "../detail/durable/file_posix.hpp"
#include "../detail/durable/file_windows.hpp"
#include "../detail/durable/state_record.hpp"
#include "../result.hpp"
#include "concept.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <format>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace hlc {

/// The durable clock's default storage: a file that every save replaces whole, locked while this object exists.
/// It also uses `<path>.lock` and `<path>.new`, so the directory must exist and be writable.
///
/// The first successful save writes an initialization marker to `<path>.lock`, which distinguishes a lost file from one
/// that never existed. The marker becomes durable after the file does, so a crash never looks like a loss.
class file_storage {
 public:
  /// Fails with `storage_locked` if another object has the file open, and with `storage_failed` if it cannot be
  /// accessed or locked.
  static result<file_storage> open(const std::filesystem::path& path) {
    const std::u8string utf8_path = path.u8string();
    std::string name{utf8_path.begin(), utf8_path.end()};

    result<std::filesystem::path> resolved = resolve_path(path);
    if (!resolved) return resolved.error().at(name);
    result<detail::locked_file> file = detail::locked_file::open(*resolved);
    if (!file) return file.error().at(name);
    return file_storage{std::move(name), std::move(*resolved), std::move(*file)};
  }

  /// Fails with `storage_missing` if there is an initialization marker and no file.
  [[nodiscard]] result<stored_bytes> load() const {
    result<stored_bytes> bytes = file_.read(detail::state_record::max_size + 1);
    if (bytes && !bytes->has_value()) {
      const result<void> never_saved = file_.get_lock_file_size().and_then(detail::check_not_lost);
      if (!never_saved) bytes = never_saved.error();
    }
    return bytes;
  }

  [[nodiscard]] result<void> save(std::span<const std::byte> bytes) const {
    if (const result<void> replaced = file_.replace(bytes); !replaced) return replaced.error();
    if (has_synced_marker_) return {};
    // An existing marker is written again, since its writer may have crashed before syncing it.
    if (const result<void> written = write_marker(); !written) return written.error();
    has_synced_marker_ = true;
    return {};
  }

  /// Quarantines a corrupt file as `<path>.damaged`, or as `<path>.damaged.2` and so on if that exists. The marker is
  /// written first, so that a crash before the next save is detected as a loss.
  [[nodiscard]] result<void> set_aside() const {
    if (const result<void> written = write_marker(); !written) return written.error();

    std::error_code cause;
    std::filesystem::path quarantine_path = append_to_path(".damaged");
    for (int number = 2; std::filesystem::exists(quarantine_path, cause); ++number) {
      quarantine_path = append_to_path(std::format(".damaged.{}", number));
    }
    if (!cause) std::filesystem::rename(path_, quarantine_path, cause);
    if (cause) return detail::make_file_error("quarantine the corrupt state file", cause);
    return {};
  }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  static constexpr std::string_view initialization_marker = "An hlc clock has saved its state beside this file.\n";

  file_storage(std::string name, std::filesystem::path path, detail::locked_file file)
      : name_{std::move(name)}, path_{std::move(path)}, file_{std::move(file)} {}

  /// Resolves symbolic links, so that all names of a file share one lock and a save keeps the link. A dangling link is
  /// an error and not a first open, because its volume may be unmounted.
  static result<std::filesystem::path> resolve_path(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    std::error_code cause;
    fs::path resolved = fs::absolute(path, cause);
    if (!cause) resolved = fs::weakly_canonical(resolved, cause);
    if (cause) return detail::make_file_error("resolve the path", cause);

    const fs::file_status status = fs::symlink_status(resolved, cause);
    const bool has_other_type = fs::exists(status) && !fs::is_regular_file(status);
    if (!resolved.has_filename() || has_other_type) return detail::make_file_type_error();
    return resolved;
  }

  [[nodiscard]] result<void> write_marker() const {
    return file_.write_lock_file(std::as_bytes(std::span{initialization_marker}));
  }

  [[nodiscard]] std::filesystem::path append_to_path(std::string_view suffix) const {
    return std::filesystem::path{path_}.concat(suffix);
  }

  std::string name_;
  std::filesystem::path path_;
  detail::locked_file file_;
  mutable bool has_synced_marker_ = false;
};

}  // namespace hlc

#endif
