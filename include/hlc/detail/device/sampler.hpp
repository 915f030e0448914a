#ifndef HLC_DETAIL_DEVICE_SAMPLER_HPP
#define HLC_DETAIL_DEVICE_SAMPLER_HPP

#include "../../options.hpp"
#include "../../source/concept.hpp"
#include "../../source/fast.hpp"
#include "../../source/uptime.hpp"
#include "../config.hpp"
#include "../platform/platform.hpp"
#include "../time/duration.hpp"
#include "sample.hpp"

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <utility>

namespace hlc::detail {

/// Reads a device's system clock and its uptime.
template <class Unit, physical_source Source, boot_source Uptime>
class sampler {
 public:
  /// Whether equal system times imply equal samples, so that a result can be reused until the system time changes.
  /// Any other source may stand still while its uptime advances.
  static constexpr bool is_cacheable = std::same_as<Source, fast_source> && std::same_as<Uptime, system_uptime>;

  sampler(Source source, Uptime uptime) : source_(std::move(source)), uptime_(std::move(uptime)) {}

  [[nodiscard]] HLC_INLINE sys_time<Unit> read_system_time() const {
    if constexpr (std::same_as<Source, fast_source>) {
      return (std::max)(fast_source::now<Unit>(), sys_time<Unit>{});
    } else {
      return to_time_point<Unit>(read_wall_time<Unit>(source_));
    }
  }

  /// Adds the uptime to a system time that was just read.
  [[nodiscard]] sample<Unit> complete_sample(sys_time<Unit> system_time) const {
    if constexpr (is_cacheable) {
      const boot_time cached = read_cached_boot_time(system_time);
      return {cached.boot_id, cached.uptime, system_time};
    } else {
      const boot_time current = read_boot_time(uptime_);
      return {current.boot_id, current.uptime, system_time};
    }
  }

  [[nodiscard]] sample<Unit> read_sample() const { return complete_sample(read_system_time()); }

  [[nodiscard]] device_traits<Unit> get_traits(bool has_rtc, time_limit max_downtime) const {
    device_traits<Unit> traits{.has_rtc = has_rtc, .max_downtime = to_duration<Unit>(max_downtime.count<Unit>())};
    if constexpr (requires { uptime_.counts_sleep(); }) traits.counts_sleep = uptime_.counts_sleep();
    if constexpr (requires { uptime_.boots_overlap(); }) traits.boots_overlap = uptime_.boots_overlap();
    return traits;
  }

  [[nodiscard]] Source& get_source() noexcept { return source_; }
  [[nodiscard]] Uptime& get_uptime() noexcept { return uptime_; }

 private:
  /// In the order of `sample`, g++ would copy both fields with one load, which stalls after their two stores.
  struct boot_time {
    Unit uptime{};
    std::uint64_t boot_id = 0;
  };

  static boot_time read_boot_time(Uptime& uptime) {
    const std::chrono::nanoseconds since_boot = uptime.now();
    return {std::chrono::duration_cast<Unit>((std::max)(since_boot, std::chrono::nanoseconds::zero())), uptime.boot()};
  }

  /// The system's uptime costs more than the rest of a call. The cache is per thread, so that const members can use it.
  /// This is never inlined, or a caller could keep the cache's address while its fiber moved to another thread.
  HLC_NOINLINE static boot_time read_cached_boot_time(sys_time<Unit> system_time) {
    static constinit HLC_THREAD_LOCAL sys_time<Unit> cached_system_time = (sys_time<Unit>::min)();
    static constinit HLC_THREAD_LOCAL boot_time cached;
    if (system_time != cached_system_time) [[unlikely]] {
      Uptime uptime;
      cached = read_boot_time(uptime);
      cached_system_time = system_time;
    }
    return cached;
  }

  // Reading a clock changes nothing that the library owns, but a user's now() need not be const.
  mutable Source source_;
  mutable Uptime uptime_;
};

}  // namespace hlc::detail

#endif
