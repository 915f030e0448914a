#ifndef HLC_DETAIL_PLATFORM_CYCLE_COUNTER_HPP
#define HLC_DETAIL_PLATFORM_CYCLE_COUNTER_HPP

#include "../config.hpp"

#include <cstdint>

namespace hlc::detail {

/// The processor's own count of time. slowest_rate() is a rate, in counts a second, that it is guaranteed to exceed.
/// That is 0 without such a counter, and under HLC_SINGLE_THREAD, where unsafe_reset cannot wait for a cached reading
/// to expire.
struct cycle_counter {
#if defined(__x86_64__) && !defined(__arm64ec__) && defined(__GNUC__) && !defined(HLC_SINGLE_THREAD)
  static std::uint64_t read() noexcept { return __builtin_ia32_rdtsc(); }

  /// An invariant counter runs at the processor's base frequency in every power state. Assuming half a gigahertz
  /// saves calibrating it.
  static std::uint64_t slowest_rate() noexcept {
    static const bool invariant = cpuid(0x80000000).eax >= 0x80000007 && (cpuid(0x80000007).edx >> 8 & 1) != 0;
    return invariant ? 500'000'000 : 0;
  }

 private:
  struct registers {
    std::uint32_t eax, ebx, ecx, edx;
  };

  /// This avoids <cpuid.h>, whose macro breaks a later <intrin.h> on MinGW.
  HLC_COLD static registers cpuid(std::uint32_t leaf) noexcept {
    registers out{};
    __asm__("cpuid" : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx) : "a"(leaf), "c"(0));
    return out;
  }
#elif defined(__aarch64__) && defined(__GNUC__) && !defined(_WIN32) && !defined(HLC_SINGLE_THREAD)
  static std::uint64_t read() noexcept {
    std::uint64_t count = 0;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(count));
    return count;
  }

  /// Half the reported rate, which leaves a margin for a wall clock that is being slewed.
  static std::uint64_t slowest_rate() noexcept {
    std::uint64_t rate = 0;
    __asm__("mrs %0, cntfrq_el0" : "=r"(rate));
    return (rate & UINT32_MAX) / 2;
  }
#else
  static std::uint64_t read() noexcept { return 0; }
  static std::uint64_t slowest_rate() noexcept { return 0; }
#endif
};

}  // namespace hlc::detail

#endif
