#ifndef HLC_DETAIL_DURABLE_FILE_ERRORS_HPP
#define HLC_DETAIL_DURABLE_FILE_ERRORS_HPP

#include "../../result.hpp"

#include <cstdint>
#include <format>
#include <string_view>
#include <system_error>

// Errors that file_storage gives on every platform, and that `hlc inspect` repeats. The caller prefixes the path.
namespace hlc::detail {

/// Reads "cannot <operation>: <the system's message>".
inline error make_file_error(std::string_view operation, std::error_code cause) {
  return {errc::storage_failed, std::format("cannot {}: {}", operation, cause.message()), cause};
}

inline error make_locked_error() noexcept {
  return make_error(errc::storage_locked, "another clock has the file open");
}

inline error make_file_type_error() noexcept {
  return make_error(errc::storage_failed, "the path is not a regular file");
}

/// For a state file that does not exist. Any content in the lock file is an initialization marker, even if it is torn,
/// and shows that the state was lost.
inline result<void> check_not_lost(std::uintmax_t lock_file_size) noexcept {
  if (lock_file_size == 0) return {};
  return make_error(errc::storage_missing,
                    "the state file was lost, so new timestamps could be lower than old ones: open with wait_out_loss, "
                    "or delete its .lock file and then restore the greatest timestamp in use");
}

}  // namespace hlc::detail

#endif
