#ifndef HLC_TESTS_FAULT_INJECTION_KERNEL_HPP
#define HLC_TESTS_FAULT_INJECTION_KERNEL_HPP

#include "../support/require.hpp"
#include "disk.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace test {

enum class system_call : std::uint8_t {
  open,
  openat,
  flock,
  fstat,
  fstatat,
  read,
  pwrite,
  fsync,
  renameat,
  unlinkat,
  close
};
inline constexpr std::array call_names{"open",   "openat", "flock",    "fstat",    "fstatat", "read",
                                       "pwrite", "fsync",  "renameat", "unlinkat", "close"};

enum class fault : std::uint8_t {
  none,
  interrupted,         ///< EINTR.
  short_count,         ///< A read or write of one byte.
  zero_count,          ///< A write of zero bytes.
  error,               ///< EIO, with no effect.
  error_after_effect,  ///< EIO, although the call took effect.
  disk_full,           ///< ENOSPC for this call and all that need space, until `is_disk_full` is cleared.
  process_killed,      ///< Neither this call nor any other has effect, until `is_process_killed` is cleared.
};
inline constexpr std::array fault_names{
    "none", "EINTR", "a short count", "a zero count", "EIO", "EIO after effect", "a full disk", "a kill"};

/// Faults by the index of the call that they affect.
using fault_plan = std::map<std::size_t, fault>;

/// While one exists, the program's file system calls come here (see system_calls.cpp) and act on `storage`.
class fake_kernel {
 public:
  struct open_file {
    std::optional<simulated_disk::inode> file;  ///< Nothing for the directory.
    std::size_t offset = 0;
  };

  explicit fake_kernel(const disk_image& files, fault_plan faults = {})
      : storage{files}, plan{std::move(faults)}, outer_{std::exchange(active, this)} {}
  fake_kernel(const fake_kernel&) = delete;
  fake_kernel& operator=(const fake_kernel&) = delete;
  ~fake_kernel() {
    active = outer_;
    require(descriptors.empty(), "a descriptor was left open");
  }

  static inline fake_kernel* active = nullptr;

  simulated_disk storage;
  fault_plan plan;
  std::function<void()> after_each_call;
  bool is_disk_full = false;
  bool is_process_killed = false;

  std::map<int, open_file> descriptors;
  std::vector<system_call> trace;
  std::vector<int> errors;  ///< The errno of each fault that a caller is not expected to retry.

 private:
  fake_kernel* outer_;
};

}  // namespace test

#endif
