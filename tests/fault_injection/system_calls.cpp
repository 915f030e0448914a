// The linker's --wrap sends this program's calls to these, which serve them from the active kernel.

#include "../support/require.hpp"
#include "kernel.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <cerrno>
#include <cstddef>
#include <string>

namespace test {
namespace {

/// Far from any real one, so that a call that is not wrapped fails.
constexpr int first_descriptor = 1'000'000;

fake_kernel& get_kernel() {
  require(fake_kernel::active != nullptr, "a file system call was made with no kernel to serve it");
  return *fake_kernel::active;
}

fake_kernel::open_file& get_open_file(int fd) {
  const auto found = get_kernel().descriptors.find(fd);
  require(found != get_kernel().descriptors.end(), "a descriptor was used after it was closed");
  return found->second;
}

simulated_disk::inode get_inode(int fd) {
  const auto file = get_open_file(fd).file;
  if (!file) fail("the directory was used as a file");
  return *file;
}

void require_directory(int fd) { require(!get_open_file(fd).file, "a file was used as the directory"); }

/// Applies the plan to one call. `effect` is given the fault, and returns the call's result or minus an errno.
template <class Result, class Effect>
Result handle_call(system_call call, bool needs_space, Effect effect) {
  fake_kernel& kernel = get_kernel();
  const auto planned = kernel.plan.find(kernel.trace.size());
  const fault injected = planned == kernel.plan.end() ? fault::none : planned->second;
  kernel.trace.push_back(call);
  kernel.is_disk_full = kernel.is_disk_full || injected == fault::disk_full;
  kernel.is_process_killed = kernel.is_process_killed || injected == fault::process_killed;

  Result return_value = 0;
  const auto fail_with = [&](int code) {
    kernel.errors.push_back(code);
    return_value = -code;
  };
  if (kernel.is_process_killed || injected == fault::error) {
    fail_with(EIO);
  } else if (injected == fault::interrupted) {
    return_value = -EINTR;
  } else if (kernel.is_disk_full && needs_space) {
    fail_with(ENOSPC);
  } else if (injected == fault::zero_count && call == system_call::pwrite) {
    kernel.errors.push_back(ENOSPC);
  } else {
    return_value = effect(injected);
    if (injected == fault::error_after_effect) fail_with(EIO);
  }
  if (kernel.after_each_call) kernel.after_each_call();
  if (return_value >= 0) return return_value;
  errno = static_cast<int>(-return_value);
  return -1;
}

int allocate_descriptor(fake_kernel::open_file file, fault injected) {
  int fd = first_descriptor;
  while (get_kernel().descriptors.contains(fd)) ++fd;
  if (injected != fault::error_after_effect) get_kernel().descriptors[fd] = file;
  return fd;
}

int fill_status(simulated_disk::inode file, struct stat& out) {
  out = {};
  out.st_ino = file + 1;
  out.st_size = static_cast<off_t>(get_kernel().storage.get_contents(file).size());
  out.st_mode = S_IFREG | 0600;
  return 0;
}

std::size_t get_transfer_size(std::size_t size, fault injected) {
  return injected == fault::short_count && size > 1 ? 1 : size;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {

int __wrap_open(const char* /*path*/, int flags, ...) {
  require((flags & O_DIRECTORY) != 0, "only the directory is expected to be opened by its path");
  return handle_call<int>(system_call::open, false, [](fault injected) { return allocate_descriptor({}, injected); });
}

int __wrap_openat(int directory, const char* name, int flags, ...) {
  require_directory(directory);
  simulated_disk& storage = get_kernel().storage;
  const auto found = storage.find(name);
  const bool creates = !found && (flags & O_CREAT) != 0;
  return handle_call<int>(system_call::openat, creates, [&](fault injected) {
    if (!found && !creates) return -ENOENT;
    if (found && (flags & O_EXCL) != 0) return -EEXIST;
    const simulated_disk::inode file = found ? *found : storage.create(name);
    if ((flags & O_TRUNC) != 0) storage.truncate(file);
    return allocate_descriptor({file}, injected);
  });
}

int __wrap_flock(int fd, int /*operation*/) {
  get_inode(fd);
  return handle_call<int>(system_call::flock, false, [](fault) { return 0; });  // No other process can hold the lock.
}

int __wrap_fstat(int fd, struct stat* out) {
  return handle_call<int>(system_call::fstat, false, [&](fault) { return fill_status(get_inode(fd), *out); });
}

int __wrap_fstatat(int directory, const char* name, struct stat* out, int /*flags*/) {
  require_directory(directory);
  const auto found = get_kernel().storage.find(name);
  return handle_call<int>(system_call::fstatat, false,
                          [&](fault) { return found ? fill_status(*found, *out) : -ENOENT; });
}

ssize_t __wrap_read(int fd, void* out, std::size_t size) {
  return handle_call<ssize_t>(system_call::read, false, [&](fault injected) {
    std::size_t& offset = get_open_file(fd).offset;
    const std::size_t count = get_kernel()
                                  .storage.get_contents(get_inode(fd))
                                  .copy(static_cast<char*>(out), get_transfer_size(size, injected), offset);
    offset += count;
    return static_cast<ssize_t>(count);
  });
}

ssize_t __wrap_pwrite(int fd, const void* in, std::size_t size, off_t offset) {
  return handle_call<ssize_t>(system_call::pwrite, true, [&](fault injected) {
    const std::size_t count = get_transfer_size(size, injected);
    get_kernel().storage.write(get_inode(fd), static_cast<std::size_t>(offset), {static_cast<const char*>(in), count});
    return static_cast<ssize_t>(count);
  });
}

int __wrap_fsync(int fd) {
  const auto file = get_open_file(fd).file;
  const int return_value = handle_call<int>(system_call::fsync, true, [&](fault) {
    file ? get_kernel().storage.sync(*file) : get_kernel().storage.sync_directory();
    return 0;
  });
  if (return_value != 0 && errno != EINTR && file) get_kernel().storage.drop_writeback(*file);
  return return_value;
}

int __wrap_renameat(int from_directory, const char* from, int to_directory, const char* to) {
  require_directory(from_directory);
  require_directory(to_directory);
  return handle_call<int>(system_call::renameat, true, [&](fault) {
    if (!get_kernel().storage.find(from)) return -ENOENT;
    get_kernel().storage.rename(from, to);
    return 0;
  });
}

int __wrap_unlinkat(int directory, const char* name, int /*flags*/) {
  require_directory(directory);
  return handle_call<int>(system_call::unlinkat, false, [&](fault) {
    if (!get_kernel().storage.find(name)) return -ENOENT;
    get_kernel().storage.unlink(name);
    return 0;
  });
}

/// As on Linux, the descriptor is gone whatever the result.
int __wrap_close(int fd) {
  require(get_kernel().descriptors.erase(fd) == 1, "a descriptor was closed twice");
  return handle_call<int>(system_call::close, false, [](fault) { return 0; });
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace test
