// How long a call waits, measured on a steady clock and a sleep of this program's own.
#include "support/common.hpp"

using namespace test;
using namespace std::chrono;

TEMPLATE_TEST_CASE("carry with no max_wait neither waits nor fails, however far the clock leads", "", HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = 5min, .max_wait = 0s});
  for (int i = 240'000; i < 240'010; ++i) {
    CHECK(clk.receive(make_timestamp<TestType>(t0 + i, max_counter<TestType>, peer)).value() ==
          make_timestamp<TestType>(t0 + i + 1, 0));
  }
  CHECK(clk.stats().carries == 10);
  CHECK(clk.stats().waits == 0);
}

#ifdef __GLIBC__

#include <hlc/snapshot.hpp>

#include <ctime>
#include <functional>

namespace {

/// Time passes only as the program sleeps or reads the clock.
nanoseconds simulated_time{};
int sleep_count = 0;
bool is_frozen = false;
bool truncates_sleeps = false;

template <class Work>
nanoseconds measure_simulated_time(Work work) {
  const nanoseconds before = simulated_time;
  work();
  return simulated_time - before;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  simulated_time += 30ns;
  const nanoseconds reading = is_frozen ? 0ns : simulated_time;
  *time = {static_cast<time_t>(reading / 1s), static_cast<long>((reading % 1s).count())};
  return 0;
}

extern "C" int nanosleep(const timespec* length, timespec* /*left*/) {
  const nanoseconds interval = seconds{length->tv_sec} + nanoseconds{length->tv_nsec};
  ++sleep_count;
  simulated_time += truncates_sleeps ? floor<milliseconds>(interval) : interval;
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TEST_CASE("a carry waits for max_wait, where a unit is longer") {
  is_frozen = GENERATE(false, true);
  truncates_sleeps = GENERATE(true, false);  // as Windows does
  using seconds_packing = hlc::basic_packed<seconds, 32>;
  auto clk = make_manual_clock<seconds_packing>({.max_offset = 1min, .max_wait = 10ms});
  const nanoseconds waited = measure_simulated_time([&] {
    CHECK(clk.receive(make_timestamp<seconds_packing>(t0 / 1000, UINT32_MAX)).value() ==
          make_timestamp<seconds_packing>(t0 / 1000 + 1, 0));
  });
  CHECK(waited >= 10ms);
  CHECK(waited < 11ms);
}

TEST_CASE("max_wait is for the whole call, however often other threads fill the next unit") {
  is_frozen = GENERATE(false, true);
  using small_counter = hlc::basic_packed<milliseconds, 4>;
  struct contended_source {
    std::function<void()> run_other_thread;
    [[nodiscard]] sys_time<milliseconds> now() const {
      run_other_thread();
      return to_time_point(t0);
    }
  };
  hlc::clock<contended_source, small_counter> clk{{.max_offset = 1min, .max_wait = 10ms}};
  const nanoseconds start = simulated_time;
  clk.source().run_other_thread = [&] {
    clk.restore(make_timestamp<small_counter>(t0 + (simulated_time - start) / 500us, 15)).value();
  };
  clk.source().run_other_thread();
  const nanoseconds waited = measure_simulated_time([&] { clk.tick(); });
  CHECK(waited >= 10ms);
  CHECK(waited < 11ms);
  CHECK(clk.stats().waits == 1);
  CHECK(clk.stats().carries == 1);
}

TEST_CASE("a wait for the wall time wakes rarely, ends on time, and detects a step within 33 ms") {
  is_frozen = false;
  truncates_sleeps = false;
  struct stepping_source {
    nanoseconds step_at = nanoseconds::max();
    [[nodiscard]] sys_time<nanoseconds> now() const {
      return to_time_point(t0) + simulated_time + (simulated_time < step_at ? 0h : 1h);
    }
  };
  hlc::clock<stepping_source, hlc::packed64> clk{{.max_offset = 500ms, .on_overflow = hlc::overflow::wait}};
  const auto make_future_timestamp = [&] {
    return make_timestamp<hlc::packed64>(clk.wall().time_since_epoch().count() + 500, 0xFFFF);
  };
  const bool full_counter = GENERATE(false, true);
  const auto wait = [&] {
    CHECK((full_counter ? !!clk.receive(make_future_timestamp()) : !!wait_until_past(clk, clk.tick(), 1s)));
  };

  sleep_count = 0;
  const nanoseconds waited = measure_simulated_time(wait);
  CHECK(sleep_count < 30);
  CHECK((waited > 500ms && waited < 502ms));

  clk.source().step_at = simulated_time + 100ms;
  CHECK(measure_simulated_time(wait) < 133ms);
}

TEST_CASE("a wait of unknown length ends within a millisecond of its condition") {
  is_frozen = false;
  const nanoseconds end_time = simulated_time + 300ms;
  CHECK(hlc::detail::deadline{UINT64_MAX}.wait_until([&] { return simulated_time >= end_time; }));
  CHECK(simulated_time < end_time + 1001us);
}

TEST_CASE("every wait ends while the steady clock is frozen") {
  is_frozen = true;
  truncates_sleeps = GENERATE(true, false);
  auto clk = make_manual_clock<hlc::packed64>({.max_offset = 1s, .on_overflow = hlc::overflow::wait});
  const auto latest = clk.reserve(65'536)->back();
  const auto has_duration = [](nanoseconds length, auto work) {
    const nanoseconds waited = measure_simulated_time(work);
    return waited >= length && waited < length + 2ms;
  };
  CHECK(has_duration(1s, [&] { CHECK(get_error_code(clk.try_tick()) == hlc::errc::counter_exhausted); }));
  CHECK(
      has_duration(2s, [&] { CHECK(get_error_code(hlc::wait_until_past(clk, latest, 2s)) == hlc::errc::timed_out); }));
  CHECK(has_duration(1ms, [&] { CHECK(clk.unsafe_reset({})); }));
}

#endif
