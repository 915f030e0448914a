#ifndef HLC_DETAIL_WRITE_TRACKER_ADAPTIVE_LOCK_HPP
#define HLC_DETAIL_WRITE_TRACKER_ADAPTIVE_LOCK_HPP

#include "../config.hpp"
#include "../platform/platform.hpp"

#include <mutex>

namespace hlc::detail {

#ifdef HLC_SINGLE_THREAD
struct adaptive_lock {
  struct mutex_type {};
  explicit adaptive_lock(mutex_type& /*mutex*/) noexcept {}
};
#else
/// Locks a mutex that is held for only a few instructions, so it backs off and retries before it blocks.
struct adaptive_lock : std::unique_lock<std::mutex> {
  HLC_INLINE explicit adaptive_lock(std::mutex& target) : unique_lock{target, std::defer_lock} {
    constexpr int max_attempt_count = 4;
    for (int attempt = 0; attempt < max_attempt_count && !try_lock(); ++attempt) back_off();
    if (!owns_lock()) lock();
  }
};
#endif

}  // namespace hlc::detail

#endif
