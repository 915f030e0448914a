#ifndef HLC_SOURCE_FAST_HPP
#define HLC_SOURCE_FAST_HPP

#include "../detail/config.hpp"
#include "../detail/platform/cycle_counter.hpp"
#include "../detail/platform/platform.hpp"
#include "../detail/time/duration.hpp"
#include "../detail/time/wall_cache.hpp"

#include <chrono>

namespace hlc {

/// The system clock, at the cost of a cycle-counter read, with no thread and no calibration. In milliseconds or
/// coarser units it is exact while the system clock runs steadily, and in finer units it is within `fine_error`. A
/// step, a resume or a migration shows within 1 ms.
struct fast_source {
  static constexpr std::chrono::nanoseconds fine_error{2'000};

  /// This is never inlined, or a caller could keep the cache's address while its fiber moved to another thread.
  template <time_unit Unit = std::chrono::milliseconds>
  HLC_NOINLINE static std::chrono::sys_time<Unit> now() noexcept {
    static constinit HLC_THREAD_LOCAL detail::wall_cache<Unit, std::chrono::system_clock, detail::cycle_counter> cache;
    return cache.now();
  }

  /// False without a counter that runs at a steady rate, as x86-64's and AArch64's do. Then now() reads the system
  /// clock every time. Virtual machines often hide that property.
  static bool uses_cycle_counter() noexcept { return detail::cycle_counter::slowest_rate() != 0; }
};

}  // namespace hlc

#endif
