#ifndef HLC_DETAIL_DURABLE_FILE_POSIX_HPP
#define HLC_DETAIL_DURABLE_FILE_POSIX_HPP

#include "../../result.hpp"
#include "../../storage/concept.hpp"
#include "file_errors.hpp"

#ifndef _WIN32

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace hlc::detail {

/// Repeats a system call until it ends with anything but EINTR.
template <class SystemCall>
auto retry_on_interrupt(SystemCall call) noexcept {
  auto return_value = call();
  while (return_value < 0 && errno == EINTR) return_value = call();
  return return_value;
}

/// A small file that only this object may replace, and its lock file.
class locked_file {
 public:
  static result<locked_file> open(const std::filesystem::path& path) {
#ifdef __EMSCRIPTEN__
    // Its flock reports success and locks nothing.
    return make_error(errc::storage_failed, "files cannot be locked under Emscripten: use a custom storage");
#endif
    const std::filesystem::path parent = path.parent_path();
    descriptor directory{
        retry_on_interrupt([&] { return ::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); })};
    if (!directory) return make_errno_error("open the parent directory");
    locked_file file{std::move(directory), path.filename().string()};

    // The lock is on a separate file, because every replace() gives the state file a new inode.
    descriptor lock_file = file.open_in_directory(file.lock_name_, O_RDWR | O_CREAT);
    if (!lock_file) return make_errno_error("open the lock file");
    if (retry_on_interrupt([&] { return ::flock(lock_file.fd, LOCK_EX | LOCK_NB); }) != 0) {
      return errno == EWOULDBLOCK ? make_locked_error() : make_errno_error("lock the lock file");
    }
    std::swap(file.lock_file_.fd, lock_file.fd);
    return file;
  }

  locked_file(locked_file&&) noexcept = default;
  locked_file& operator=(locked_file&&) = delete;

  /// A forked child shares the lock. It must not release it, nor keep it once the parent has finished.
  ~locked_file() {
    if (lock_file_ && ::getpid() == owner_pid_) ::flock(lock_file_.fd, LOCK_UN);
  }

  /// Returns up to `max_size` bytes, or nothing if the file does not exist.
  [[nodiscard]] result<stored_bytes> read(std::size_t max_size) const {
    const descriptor file = open_in_directory(name_, O_RDONLY);
    if (!file && errno == ENOENT) return stored_bytes{};
    if (!file) return make_errno_error("open the state file");

    std::vector<std::byte> bytes(max_size);
    std::size_t size = 0;
    while (size < max_size) {
      const auto read_count = retry_on_interrupt([&] { return ::read(file.fd, &bytes[size], max_size - size); });
      if (read_count < 0) return make_errno_error("read the state file");
      if (read_count == 0) break;
      size += static_cast<std::size_t>(read_count);
    }
    bytes.resize(size);
    return stored_bytes{std::move(bytes)};
  }

  /// Writes a temporary file, syncs it, renames it over the state file and syncs the directory. After a failed sync the
  /// kernel may drop the data and report success the next time, so each attempt starts with a new file.
  [[nodiscard]] result<void> replace(std::span<const std::byte> bytes) const {
    if (const result<void> owned = check_ownership(); !owned) return owned.error();

    const char* const temporary_name = temporary_name_.c_str();
    // If this leaves an old temporary file, the exclusive create fails.
    retry_on_interrupt([&] { return ::unlinkat(directory_.fd, temporary_name, 0); });
    const descriptor file = open_in_directory(temporary_name_, O_WRONLY | O_CREAT | O_EXCL);
    if (!file) return make_errno_error("create the temporary file");
    if (!write_all(file, bytes)) return make_errno_error("write the temporary file");
    if (!sync(file)) return make_errno_error("sync the temporary file");

    const auto rename = [&] { return ::renameat(directory_.fd, temporary_name, directory_.fd, name_.c_str()); };
    if (retry_on_interrupt(rename) != 0) return make_errno_error("replace the state file");
    // These two codes mean that the file system cannot sync a directory, and offers nothing stronger than the rename.
    if (!sync(directory_) && errno != EINVAL && errno != EBADF) return make_errno_error("sync the parent directory");
    return check_ownership();  // A clock that opened during the save may not have read these bytes.
  }

  [[nodiscard]] result<std::uintmax_t> get_lock_file_size() const {
    return stat_lock_file().transform(
        [](const file_status& status) { return static_cast<std::uintmax_t>(status.st_size); });
  }

  /// Overwrites the start of the lock file and syncs it. Its name is durable once a replace() has succeeded.
  [[nodiscard]] result<void> write_lock_file(std::span<const std::byte> bytes) const {
    if (!write_all(lock_file_, bytes) || !sync(lock_file_)) return make_errno_error("write the lock file");
    return {};
  }

 private:
  using file_status = struct stat;

  struct descriptor {
    explicit descriptor(int opened = -1) noexcept : fd{opened} {}
    descriptor(descriptor&& other) noexcept : fd{std::exchange(other.fd, -1)} {}
    ~descriptor() {
      if (fd >= 0) ::close(fd);  // This is not retried, as the descriptor is released even after EINTR.
    }
    explicit operator bool() const noexcept { return fd >= 0; }
    int fd;
  };

  locked_file(descriptor directory, std::string name) : directory_{std::move(directory)}, name_{std::move(name)} {}

  /// If the lock file is deleted, a second clock can open. It resumes from this clock's upper bound, which must then
  /// not move.
  [[nodiscard]] result<void> check_ownership() const {
    if (::getpid() != owner_pid_) {
      return make_error(errc::forked, "the file was opened by process {}, not by this one", owner_pid_);
    }
    const result<file_status> locked = stat_lock_file();
    if (!locked) return locked.error();

    file_status current{};
    const bool exists =
        retry_on_interrupt([&] { return ::fstatat(directory_.fd, lock_name_.c_str(), &current, 0); }) == 0;
    if (!exists && errno != ENOENT) return make_errno_error("stat the lock file");
    if (exists && current.st_ino == locked->st_ino && current.st_dev == locked->st_dev) return {};
    return make_error(errc::storage_locked,
                      "the lock file was deleted, so another clock may have the file open: reopen the clock");
  }

  [[nodiscard]] result<file_status> stat_lock_file() const {
    file_status status{};
    if (retry_on_interrupt([&] { return ::fstat(lock_file_.fd, &status); }) != 0) {
      return make_errno_error("stat the lock file");
    }
    return status;
  }

  [[nodiscard]] descriptor open_in_directory(const std::string& name, int flags) const noexcept {
    constexpr mode_t owner_only = 0600;
    const int all_flags = flags | O_CLOEXEC | O_NOFOLLOW;
    return descriptor{retry_on_interrupt([&] { return ::openat(directory_.fd, name.c_str(), all_flags, owner_only); })};
  }

  /// Writes at offset 0. On failure it sets errno.
  static bool write_all(const descriptor& file, std::span<const std::byte> bytes) noexcept {
    for (std::size_t offset = 0; offset < bytes.size();) {
      const auto written_count = retry_on_interrupt(
          [&] { return ::pwrite(file.fd, &bytes[offset], bytes.size() - offset, static_cast<off_t>(offset)); });
      if (written_count == 0) errno = ENOSPC;
      if (written_count <= 0) return false;
      offset += static_cast<std::size_t>(written_count);
    }
    return true;
  }

  static bool sync(const descriptor& file) noexcept {
#ifdef F_FULLFSYNC
    // On macOS fsync does not flush the drive's cache, so it is only for file systems without F_FULLFSYNC. It is not
    // tried after any other failure, which it could hide.
    if (retry_on_interrupt([&] { return ::fcntl(file.fd, F_FULLFSYNC); }) >= 0) return true;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return false;
#endif
    return retry_on_interrupt([&] { return ::fsync(file.fd); }) == 0;
  }

  static error make_errno_error(std::string_view operation) {
    const int code = errno;
    return make_file_error(operation, {code, std::generic_category()});
  }

  descriptor directory_;  // It stays open so that a later chdir has no effect.
  descriptor lock_file_;
  std::string name_;
  std::string temporary_name_ = name_ + ".new";
  std::string lock_name_ = name_ + ".lock";
  pid_t owner_pid_ = ::getpid();
};

}  // namespace hlc::detail

#endif

#endif
