#include "support/common.hpp"
#include "support/threads.hpp"

#include <hlc/source/jump_guard.hpp>

#include <atomic>
#include <functional>
#include <utility>

using namespace test;
using namespace std::chrono;

static_assert(hlc::physical_source<hlc::jump_guard<>>);
static_assert(hlc::jump_guard<>::fine_error == hlc::fast_source::fine_error);
static_assert(hlc::jump_guard<hlc::manual_source>::fine_error == 0ns);

namespace {

struct fake_uptime {
  nanoseconds* time;
  const nanoseconds* preemption;  ///< Added after each read.
  [[nodiscard]] nanoseconds now() const { return std::exchange(*time, *time + *preemption); }
};

constexpr milliseconds since_1970{t0};

/// A jump_guard with a limit of 10 s, whose wall clock starts `error` from the true time, t0.
struct guard_fixture {
  milliseconds error{};
  nanoseconds uptime = 1h;
  nanoseconds preemption{};
  hlc::jump_guard<hlc::manual_source, fake_uptime> guard{
      10s, hlc::manual_source{to_time_point(t0) + error}, {&uptime, &preemption}};

  /// Advances both clocks by `time`, steps the wall clock by `step`, and returns the reading minus t0.
  milliseconds advance_and_read(milliseconds time, milliseconds step) {
    uptime += time;
    guard.source().advance(time + step);
    return guard.now<milliseconds>() - to_time_point(t0);
  }
};

struct accepted_guard_fixture : guard_fixture {
  explicit accepted_guard_fixture(milliseconds wall_error = {}) : guard_fixture{wall_error} { guard.accept(); }
};

}  // namespace

TEST_CASE("jump_guard extrapolates during a jump until the wall clock returns") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(1s, 10s) == 11s);  // at the limit
  CHECK(!fixture.guard.jump());
  CHECK(fixture.advance_and_read(1s, 10'001ms) == 12s);
  CHECK(fixture.advance_and_read(1h, 0s) == 1h + 12s);
  CHECK(fixture.guard.jump() == 10'001ms);
  CHECK(fixture.advance_and_read(1s, -10'001ms) == 1h + 13s);
  CHECK(!fixture.guard.jump());
}

TEST_CASE("a wall clock that jumps and then stops is followed once it is within the limit") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(0s, 1min) == 0s);
  CHECK(fixture.advance_and_read(49s, -49s) == 49s);
  CHECK(fixture.advance_and_read(1s, -1s) == 1min);
}

TEST_CASE("jump_guard follows a jump once it is accepted") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(1s, 24h) == 1s);
  fixture.guard.accept();
  CHECK(fixture.advance_and_read(1s, 0s) == 24h + 2s);
  CHECK(!fixture.guard.jump());
}

TEST_CASE("sleep, backward steps and their reversal are not jumps") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(8h, 0s) == 8h);
  CHECK(fixture.advance_and_read(0s, -60s) == 8h - 60s);
  CHECK(fixture.advance_and_read(0s, -60s) == 8h - 120s);
  CHECK(fixture.advance_and_read(1s, 120s) == 8h + 1s);
  CHECK(fixture.advance_and_read(0s, -2h) == 6h + 1s);
  CHECK(fixture.advance_and_read(1s, 1h) == 7h + 2s);  // half way back
  CHECK(fixture.advance_and_read(1s, 1h) == 8h + 3s);
  CHECK(!fixture.guard.jump());
}

TEST_CASE("a step that exceeds the peak offset is a jump from the current offset") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(0s, -1h) == -1h);
  CHECK(fixture.advance_and_read(1s, 1h + 10'001ms) == -1h + 1s);
  CHECK(fixture.guard.jump() == 1h + 10'001ms);
  CHECK(fixture.advance_and_read(1s, -1ms) == 12s);
}

TEST_CASE("drift is not a jump, and does not hide one") {
  const int ppm = GENERATE(-90, -50, 50, 90);
  const seconds reading_interval = GENERATE(as<seconds>{}, 7s, 8h);
  accepted_guard_fixture fixture;
  const auto drift_for_100_hours = [&] {  // That is 18 s or more.
    for (seconds elapsed{}; elapsed < 100h; elapsed += reading_interval) {
      fixture.uptime += microseconds{reading_interval.count() * (1'000'000 + ppm)};
      fixture.guard.source().advance(reading_interval);
      static_cast<void>(fixture.guard.now());
    }
  };
  const auto step_is_followed = [&](seconds step) {
    fixture.guard.source().advance(step);
    return !fixture.guard.jump();
  };
  drift_for_100_hours();
  CHECK(step_is_followed(0s));
  CHECK(!step_is_followed(11s));
  CHECK(step_is_followed(-11s));
  for (const seconds step : {1h, -1h}) {  // The wall clock is wrong for 100 hours, and is then corrected.
    CHECK(step_is_followed(step) == (step < 0s));
    drift_for_100_hours();
    CHECK(step_is_followed(-step));
    CHECK(!step_is_followed(11s));
    CHECK(step_is_followed(-11s));
  }
}

TEST_CASE("after a step during a long idle interval, the correct wall time is not a jump") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(0s, 1h) == 0s);
  CHECK(fixture.advance_and_read(100h, -1h + 18s) == 100h + 18s);  // The uptime lost 50 ppm.
  CHECK(fixture.advance_and_read(100h, -1h) == 199h + 18s);
  CHECK(fixture.advance_and_read(1s, 1h) == 200h + 19s);
  CHECK(fixture.advance_and_read(100h, 2min) == 300h + 19s);  // Drift cannot explain that much.
}

TEST_CASE("a jump that is slewed away is followed once it is within the limit") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(0s, 100s) == 0s);
  for (int i = 0; i < 17'999; ++i) fixture.advance_and_read(10s, -5ms);  // 500 ppm
  CHECK(fixture.guard.jump() == 10'005ms);
  fixture.advance_and_read(10s, -5ms);
  CHECK(!fixture.guard.jump());
}

TEST_CASE("accept resets the peak offset") {
  guard_fixture fixture;
  fixture.advance_and_read(0s, -1h);
  fixture.guard.accept();
  CHECK(fixture.advance_and_read(1s, 1h) == -1h + 1s);
  CHECK(fixture.guard.jump() == 1h);
}

TEST_CASE("before accept, every step that could be a time sync is followed") {
  guard_fixture fixture{-since_1970};
  CHECK(fixture.advance_and_read(1s, 24h) == 1s - since_1970);  // still 1970, so no time sync
  CHECK(fixture.guard.jump() == 24h);
  CHECK(fixture.advance_and_read(1s, since_1970 - 24h - years{5}) == 2s - years{5});
  CHECK(fixture.advance_and_read(1s, years{5} - 1h) == 3s - 1h);
  CHECK(fixture.advance_and_read(1s, 1h) == 4s);
  CHECK(fixture.advance_and_read(1s, years{15}) == 5s);
  CHECK(fixture.advance_and_read(1s, -1ms) == 6s + years{15} - 1ms);
  fixture.guard.accept();
  CHECK(fixture.advance_and_read(1s, 1h) == 7s + years{15} - 1ms);
}

TEST_CASE("a slow wall clock that steps to 1970 and is then corrected does not leave the guard in 1970") {
  accepted_guard_fixture fixture{-20s};
  CHECK(fixture.advance_and_read(1s, 1h - since_1970) == 1h - 19s - since_1970);
  CHECK(fixture.advance_and_read(1s, since_1970 - 1h + 20s) == -18s);
  CHECK(fixture.guard.jump() == 19'999ms);  // 0.1 ms was allowed for drift in the second before the step
}

TEST_CASE("a wall clock counts as unset until the start of 2020") {
  const milliseconds to_2020 = sys_days{2020y / 1 / 1} - to_time_point(t0);
  CHECK(guard_fixture{to_2020 - 1ms}.advance_and_read(0s, years{20}) == to_2020 - 1ms + years{20});
  CHECK(guard_fixture{to_2020}.advance_and_read(0s, years{20}) == to_2020);
  CHECK(guard_fixture{to_2020 - 1h}.advance_and_read(0s, 1h) == to_2020);
  CHECK(guard_fixture{to_2020 - 1h}.advance_and_read(0s, 1h - 1ms) == to_2020 - 1h);
}

TEST_CASE("preemption between the reads of a sample causes no jump") {
  accepted_guard_fixture fixture;
  fixture.preemption = 1min;
  fixture.advance_and_read(1s, 0s);
  fixture.preemption = 0s;
  CHECK(fixture.advance_and_read(1s, 2min) == 2min + 2s);  // The wall clock advanced during both preemptions.
}

TEST_CASE("preemption between the reads of a sample does not end a jump") {
  accepted_guard_fixture fixture;
  CHECK(fixture.advance_and_read(0s, 30s) == 0s);
  fixture.guard.source().advance(31s);  // The wall clock is read 30 s into the preemption.
  fixture.uptime += 1s;
  fixture.preemption = 1min;
  static_cast<void>(fixture.guard.now());
  fixture.preemption = 0s;
  CHECK(fixture.advance_and_read(0s, 90s) == 2min + 1s);
  CHECK(fixture.guard.jump() == 30s);
}

TEST_CASE("a jump_guard with an unlimited limit follows every step") {
  hlc::jump_guard<hlc::manual_source> guard{hlc::unlimited, hlc::manual_source{to_time_point(t0)}};
  guard.accept();
  guard.source().advance(years{100});
  CHECK(guard.now<milliseconds>() == to_time_point(t0) + years{100});
}

TEST_CASE("jump_guard reads each unit at its own resolution") {
  guard_fixture fixture;
  const auto check_readings = [&](sys_time<nanoseconds> expected) {
    CHECK(fixture.guard.now() == expected);
    CHECK(fixture.guard.now<microseconds>() == floor<microseconds>(expected));
    CHECK(fixture.guard.now<milliseconds>() == floor<milliseconds>(expected));
    CHECK(fixture.guard.now<seconds>() == floor<seconds>(expected));
    using binary_unit = duration<std::int64_t, std::ratio<1, 512>>;
    CHECK(fixture.guard.now<binary_unit>() == floor<binary_unit>(expected));
  };
  const auto check_steps_from = [&](sys_time<nanoseconds> expected) {
    for (const nanoseconds step : {1ns, 1'500ns, 998'498ns, 1ns, 2'000'001ns}) {
      fixture.uptime += step;
      fixture.guard.source().advance(step);
      check_readings(expected += step);
    }
  };
  check_steps_from(to_time_point(t0));
  fixture.guard.accept();
  const sys_time<nanoseconds> time_before_jump = fixture.guard.source().now();
  fixture.guard.source().advance(1h + 7ns);
  check_steps_from(time_before_jump);
}

TEST_CASE("jump_guard works beyond the range of nanoseconds, and saturates") {
  const sys_days year_3000{3000y / 1 / 1};
  accepted_guard_fixture fixture{year_3000 - to_time_point(t0)};
  CHECK(fixture.guard.now<milliseconds>() == year_3000);
  CHECK(fixture.guard.now() == (sys_time<nanoseconds>::max)());
  CHECK(fixture.advance_and_read(1s, 1h) == year_3000 + 1s - to_time_point(t0));
  fixture.guard.source().set((sys_seconds::max)());
  fixture.guard.accept();
  CHECK(fixture.guard.now<milliseconds>() == (sys_time<milliseconds>::max)());
  fixture.guard.source().set((sys_seconds::min)());
  CHECK(fixture.guard.now<milliseconds>() == to_time_point(0));
}

TEST_CASE("no thread gets an extrapolated time after accept has returned", "[threads]") {
  constexpr int step_count = 10'000;
  std::atomic<int> accepted_step_count{0};
  std::atomic<int> stale_count{0};
  struct constant_uptime {
    static seconds now() { return 1h; }
  };
  hlc::jump_guard<hlc::manual_source, constant_uptime> guard{10s, hlc::manual_source{to_time_point(t0)}};
  guard.accept();
  run_on_threads(3, [&](std::size_t thread) {
    for (int steps = accepted_step_count; steps < step_count; steps = accepted_step_count) {
      if (thread == 0) guard.source().advance(1h);
      if (guard.now() < to_time_point(t0) + steps * 1h) ++stale_count;
      if (thread == 0) {
        guard.accept();
        ++accepted_step_count;
      }
    }
  });
  CHECK(stale_count == 0);
}

TEST_CASE("a reading is retried if accept is called concurrently") {
  struct interrupted_uptime {
    std::function<void()>* interrupt;
    [[nodiscard]] seconds now() const {
      if (*interrupt) std::exchange(*interrupt, nullptr)();
      return 1h;
    }
  };
  std::function<void()> interrupt;
  hlc::jump_guard<hlc::manual_source, interrupted_uptime> guard{
      10s, hlc::manual_source{to_time_point(t0)}, {&interrupt}};
  guard.accept();
  guard.source().advance(1h);
  interrupt = [&] { guard.accept(); };
  CHECK(guard.now() == to_time_point(t0) + 1h);
  CHECK(guard.now() == to_time_point(t0) + 1h);
}

TEST_CASE("a clock on a jump_guard issues no future timestamp on any thread", "[threads]") {
  using source = hlc::jump_guard<hlc::manual_source>;
  hlc::clock<source> clk{self, {.max_offset = 1s}, source{10s, hlc::manual_source{to_time_point(t0)}}};
  clk.source().source().set(sys_days{2099y / 1 / 1});
  check_four_threads(clk);
  CHECK(clk.last().physical() >= t0);
  CHECK(clk.last().physical() < t0 + 3'600'000);
  CHECK(clk.source().jump() > years{72});
  CHECK_THROWS_AS(source{-1s}, hlc::exception);
  CHECK_THROWS_WITH(source{-1s}, "a jump_guard's limit must not be negative, but is -1 s");
}
