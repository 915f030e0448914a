#ifndef HLC_DETAIL_DURABLE_FILE_WINDOWS_HPP
#define HLC_DETAIL_DURABLE_FILE_WINDOWS_HPP

#include "../../result.hpp"
#include "../../storage/concept.hpp"
#include "../platform/windows.hpp"
#include "file_errors.hpp"

#ifdef _WIN32

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

namespace hlc::detail {

/// A small file that only this object may replace, and its lock file.
class locked_file {
 public:
  static result<locked_file> open(const std::filesystem::path& path) {
    // The lock is exclusive write access to a separate file, because every replace() creates a new state file.
    const std::wstring lock_path = path.native() + L".lock";
    handle lock_file = try_open(lock_path, windows::generic_read | windows::generic_write, windows::file_share_read,
                                windows::open_always);
    if (lock_file) return locked_file{path.native(), std::move(lock_file)};
    if (::GetLastError() == windows::error_sharing_violation) return make_locked_error();
    return make_last_error("open the lock file");
  }

  /// Returns up to `max_size` bytes, or nothing if the file does not exist.
  [[nodiscard]] result<stored_bytes> read(std::size_t max_size) const {
    const handle file = open_with_retries(path_, windows::generic_read, share_all, windows::open_existing);
    if (!file && ::GetLastError() == windows::error_file_not_found) return stored_bytes{};
    if (!file) return make_last_error("open the state file");

    std::vector<std::byte> bytes(max_size);
    windows::dword size = 0;
    if (!::ReadFile(file.get(), bytes.data(), static_cast<windows::dword>(max_size), &size, nullptr)) {
      return make_last_error("read the state file");
    }
    bytes.resize(size);
    return stored_bytes{std::move(bytes)};
  }

  /// Writes a temporary file, flushes it and moves it over the state file. Windows cannot sync a directory, and
  /// documents write-through only for a move that copies, so the file is flushed again under its new name.
  [[nodiscard]] result<void> replace(std::span<const std::byte> bytes) const {
    handle file = open_with_retries(temporary_path_, windows::generic_write, 0, windows::create_always);
    if (!file) return make_last_error("create the temporary file");
    if (!write_all(file, bytes)) return make_last_error("write the temporary file");
    if (!::FlushFileBuffers(file.get())) return make_last_error("sync the temporary file");
    file.reset();

    constexpr windows::dword flags = windows::movefile_replace_existing | windows::movefile_write_through;
    if (!retry_while_in_use([&] { return ::MoveFileExW(temporary_path_.c_str(), path_.c_str(), flags); })) {
      return make_last_error("replace the state file");
    }
    file = open_with_retries(path_, windows::generic_write, share_all, windows::open_existing);
    if (!file || !::FlushFileBuffers(file.get())) return make_last_error("sync the state file");
    return {};
  }

  [[nodiscard]] result<std::uintmax_t> get_lock_file_size() const {
    std::int64_t size = 0;
    if (!::GetFileSizeEx(lock_file_.get(), windows::large_integer(size))) return make_last_error("stat the lock file");
    return static_cast<std::uintmax_t>(size);
  }

  /// Overwrites the start of the lock file and flushes it.
  [[nodiscard]] result<void> write_lock_file(std::span<const std::byte> bytes) const {
    if (!write_all(lock_file_, bytes) || !::FlushFileBuffers(lock_file_.get())) {
      return make_last_error("write the lock file");
    }
    return {};
  }

 private:
  struct handle_deleter {
    void operator()(void* raw_handle) const noexcept { ::CloseHandle(raw_handle); }
  };
  using handle = std::unique_ptr<void, handle_deleter>;

  static constexpr windows::dword share_all =
      windows::file_share_read | windows::file_share_write | windows::file_share_delete;
  static constexpr windows::dword max_retry_count = 10;
  static constexpr windows::dword retry_delay_step_ms = 25;

  locked_file(std::wstring path, handle lock_file) : path_{std::move(path)}, lock_file_{std::move(lock_file)} {}

  static bool is_in_use_error(windows::dword code) noexcept {
    return code == windows::error_access_denied || code == windows::error_sharing_violation ||
           code == windows::error_lock_violation;
  }

  /// A virus scanner, an indexer or a backup may briefly have a file open. The delays add up to about 1.4 s.
  template <class SystemCall>
  static std::invoke_result_t<SystemCall> retry_while_in_use(SystemCall call) noexcept {
    auto return_value = call();
    for (windows::dword retry = 1; retry <= max_retry_count; ++retry) {
      if (return_value || !is_in_use_error(::GetLastError())) break;
      ::Sleep(retry * retry_delay_step_ms);
      return_value = call();
    }
    return return_value;
  }

  static handle open_with_retries(const std::wstring& path, windows::dword access, windows::dword share_mode,
                                  windows::dword disposition) noexcept {
    return retry_while_in_use([&] { return try_open(path, access, share_mode, disposition); });
  }

  static handle try_open(const std::wstring& path, windows::dword access, windows::dword share_mode,
                         windows::dword disposition) noexcept {
    void* raw_handle =
        ::CreateFileW(path.c_str(), access, share_mode, nullptr, disposition, windows::file_attribute_normal, nullptr);
    if (reinterpret_cast<std::intptr_t>(raw_handle) == windows::invalid_handle_value) return nullptr;
    return handle{raw_handle};
  }

  /// Writes at offset 0.
  static bool write_all(const handle& file, std::span<const std::byte> bytes) noexcept {
    windows::dword written_count = 0;
    return ::SetFilePointer(file.get(), 0, nullptr, windows::file_begin) == 0 &&
           ::WriteFile(file.get(), bytes.data(), static_cast<windows::dword>(bytes.size()), &written_count, nullptr) &&
           written_count == bytes.size();
  }

  static error make_last_error(std::string_view operation) {
    const auto code = static_cast<int>(::GetLastError());
    return make_file_error(operation, {code, std::system_category()});
  }

  std::wstring path_;
  std::wstring temporary_path_ = path_ + L".new";
  handle lock_file_;
};

}  // namespace hlc::detail

#endif

#endif
