#ifndef HLC_DETAIL_PLATFORM_THREADS_HPP
#define HLC_DETAIL_PLATFORM_THREADS_HPP

#include "../config.hpp"
#include "../time/duration.hpp"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#define HLC_THREAD_LOCAL thread_local

namespace hlc::detail {

using atomic_word = std::atomic<std::uint64_t>;
static_assert(atomic_word::is_always_lock_free, "hlc needs lock-free 64-bit atomics, or HLC_SINGLE_THREAD");
using memory_order = std::memory_order;

inline constexpr std::size_t cache_line = 64;

/// Tells the processor that this is a spin loop.
inline void pause_processor() noexcept {
#if defined(_MSC_VER) && !defined(__clang__) && defined(_M_X64)
  _mm_pause();
#elif defined(__aarch64__) || defined(__arm64ec__)  // ARM64EC also claims to be x86-64
  __asm__ __volatile__("isb");
#elif defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

/// Backs off for about a microsecond after a lost race. The winner then issues a run of timestamps with exclusive use
/// of the cache line, which is faster for all threads than transferring the line on every call.
/// One loser in 128 also yields. Where threads outnumber cores that keeps time slices short, and with them the latency
/// of a call that was preempted.
HLC_NOINLINE inline void back_off() noexcept {
  constexpr std::uint64_t yield_interval = 128;
  constexpr int pause_count = 48;
  static atomic_word backoff_count{0};
  if (backoff_count.fetch_add(1, memory_order::relaxed) % yield_interval == yield_interval - 1) {
    std::this_thread::yield();
  }
  for (int i = 0; i < pause_count; ++i) pause_processor();
}

/// Waits for a lock that is released by a plain store, which wakes no thread.
class spin_waiter {
 public:
  /// A holder that takes more than a few microseconds was preempted, and needs a core to finish. So one waiter polls
  /// between sleeps, and all the others block behind it.
  HLC_COLD void wait_for_change(const atomic_word& word, std::uint64_t old_value) noexcept {
    const auto has_changed = [&] { return word.load(memory_order::relaxed) != old_value; };
    for (int attempt = 0; attempt < spin_count + backoff_count; ++attempt) {
      if (attempt < spin_count) {
        pause_processor();  // Backing off at once would often leave two threads idle together.
      } else {
        back_off();
      }
      if (has_changed()) return;
    }
    const std::lock_guard lock{poll_mutex_};
    while (!has_changed()) std::this_thread::sleep_for(poll_interval);
  }

 private:
  static constexpr int spin_count = 16;
  static constexpr int backoff_count = 4;
  static constexpr std::chrono::nanoseconds poll_interval{50'000};

  std::mutex poll_mutex_;
};

/// A budget of steady time for one wait or several. All its times are in nanoseconds.
class deadline {
 public:
  explicit deadline(std::uint64_t budget) noexcept : remaining_{budget} {}

  /// Polls `is_done` until it is true, or `timeout` or the budget has elapsed, and returns its last result. A caller
  /// that knows `is_done` to be false for `expected_wait`, unless the wall clock is stepped, is woken less often.
  template <class Predicate>
  bool wait_until(Predicate is_done, std::uint64_t timeout = UINT64_MAX, std::uint64_t expected_wait = 0) {
    const std::uint64_t limit = (std::min)(remaining_, timeout);
    const auto start = std::chrono::steady_clock::now();
    std::uint64_t elapsed = 0;
    std::uint64_t unmeasured_sleep = 0;  // Time slept while the steady clock was frozen, as under libfaketime.
    for (std::uint64_t equal_reading_count = 0;;) {
      const std::uint64_t waited = (std::max)(elapsed, unmeasured_sleep);
      if (const bool done = is_done(); done || waited >= limit) {
        remaining_ = saturating_sub(remaining_, waited);
        return done;
      }
      const bool is_frozen = equal_reading_count > max_equal_readings;
      const std::uint64_t interval = is_frozen ? millisecond : get_sleep_interval(waited, limit, expected_wait);
      if (interval == 0) pause_processor();
      std::this_thread::sleep_for(to_duration<std::chrono::nanoseconds>(interval));

      const std::uint64_t now = nanoseconds_or_zero(std::chrono::steady_clock::now() - start);
      if (now == elapsed) unmeasured_sleep += interval - interval % millisecond;  // Windows sleeps whole milliseconds.
      equal_reading_count = now == elapsed ? equal_reading_count + 1 : 0;
      elapsed = now;
    }
  }

 private:
  static constexpr std::uint64_t millisecond = 1'000'000;
  static constexpr std::uint64_t max_equal_readings = 64;

  /// A sixteenth of the time waited so far, or up to 32 ms of the expected wait. The last millisecond is spent
  /// spinning, because a sleep overshoots.
  static std::uint64_t get_sleep_interval(std::uint64_t waited, std::uint64_t limit,
                                          std::uint64_t expected_wait) noexcept {
    const std::uint64_t poll_interval = (std::min)(waited / 16 + 1'000, millisecond);
    const std::uint64_t expected_interval = (std::min)(saturating_sub(expected_wait, waited), 32 * millisecond);
    return (std::min)((std::max)(poll_interval, expected_interval), saturating_sub(limit - waited, millisecond));
  }

  std::uint64_t remaining_;
};

/// Sleeps for at least that long, which the standard library's sleep does not guarantee on Windows.
inline void sleep(std::uint64_t nanoseconds) {
  deadline{nanoseconds}.wait_until([] { return false; }, nanoseconds, nanoseconds);
}

/// Ends a program that cannot throw.
template <class Error>
[[noreturn]] HLC_COLD void abort_with(const Error& failure) {
  static_cast<void>(std::fprintf(stderr, "hlc: %s\n", failure.message().c_str()));
  std::abort();
}

}  // namespace hlc::detail

#endif
