// File systems that lack a kind of sync. This program replaces fsync and fcntl, and simulates macOS.
#if defined(__linux__) && defined(__x86_64__)

#define F_FULLFSYNC 51

#include "support/common.hpp"
#include "support/temporary_directory.hpp"

#include <hlc/storage/file.hpp>

#include <array>

namespace {

/// The errno that each kind of sync sets, or 0.
struct file_system {
  int full_sync = ENOTSUP;
  int file_sync = 0;
  int directory_sync = 0;
  int fsync_count = 0;
} mounted;

int return_errno(int code) {
  errno = code;
  return code == 0 ? 0 : -1;
}

hlc::result<void> save_on_file_system(const file_system& behavior) {
  const test::temporary_directory directory;
  mounted = behavior;
  return hlc::file_storage::open(directory / "state")->save(std::array{std::byte{1}});
}

}  // namespace

extern "C" int fsync(int fd) {
  struct stat file{};
  ::fstat(fd, &file);
  ++mounted.fsync_count;
  return return_errno(S_ISDIR(file.st_mode) ? mounted.directory_sync : mounted.file_sync);
}

extern "C" int fcntl(int /*fd*/, int command, ...) {
  return return_errno(command == F_FULLFSYNC ? mounted.full_sync : ENOSYS);
}

TEST_CASE("a save succeeds if the directory does not support sync, and fails if the sync fails") {
  CHECK(save_on_file_system({.directory_sync = EINVAL}));
  CHECK(save_on_file_system({.directory_sync = EBADF}));
  CHECK(save_on_file_system({.directory_sync = EIO}).error().cause() == std::errc::io_error);
  CHECK(!save_on_file_system({.file_sync = EINVAL}));
}

TEST_CASE("fsync replaces F_FULLFSYNC only where that is unsupported") {
  for (const int unsupported_code : {ENOTSUP, ENOTTY, EINVAL}) {
    CHECK(save_on_file_system({.full_sync = unsupported_code}));
    CHECK(mounted.fsync_count == 3);  // the file, its directory and the initialization marker
  }
  CHECK(save_on_file_system({.full_sync = 0}));
  CHECK(mounted.fsync_count == 0);
  CHECK(!save_on_file_system({.full_sync = EIO}));
}

#else

#include "support/catch.hpp"

TEST_CASE("saves on file systems that lack a kind of sync") {
  test::skip("fsync and fcntl are replaced only on x86-64 Linux");
}

#endif
