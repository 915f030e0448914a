#define HLC_SINGLE_THREAD

#include "support/common.hpp"

#include <hlc/snapshot.hpp>
#include <hlc/source/jump_guard.hpp>

#include <chrono>

using namespace test;

namespace {

/// A wall clock that advances by 1 ms every 100 readings, so a call that polled it would see it advance.
struct slow_wall_clock {
  std::chrono::sys_time<std::chrono::milliseconds> now() { return to_time_point(t0 + readings++ / 100); }
  int readings = 0;
};

struct constant_uptime {
  static std::chrono::nanoseconds now() { return 5s; }
};

template <class P>
hlc::result<hlc::timestamp<P>> tick_when_full(hlc::overflow mode) {
  hlc::clock<slow_wall_clock, P> clk{self, {.max_offset = 1s, .on_overflow = mode, .max_wait = 1h}};
  clk.observe(make_timestamp<P>(t0, max_counter<P>, peer)).value();
  return clk.try_tick();
}

}  // namespace

TEMPLATE_TEST_CASE("with one thread, the clock orders timestamps and applies max_offset", "", HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = 500ms});
  CHECK(clk.tick() == make_timestamp<TestType>(t0, 0));
  CHECK(*clk.receive(make_timestamp<TestType>(t0 + 500, 7, peer)) == make_timestamp<TestType>(t0 + 500, 8));
  CHECK(get_error_code(clk.observe(make_timestamp<TestType>(t0 + 501, 0, peer))) == hlc::errc::too_far_ahead);
  CHECK(clk.last() == make_timestamp<TestType>(t0 + 500, 8));

  CHECK(clk.stats().greatest_remote_lead == 501ms);
  CHECK(clk.take_stats().refusals == 1);
  CHECK(clk.stats().refusals == 0);

  clk.unsafe_reset(make_timestamp<TestType>(t0, 3)).value();
  CHECK(clk.tick() == make_timestamp<TestType>(t0, 4));
}

TEMPLATE_TEST_CASE("with one thread, a full counter carries or fails without waiting", "", HLC_PACKINGS) {
  CHECK(*tick_when_full<TestType>(hlc::overflow::carry) == make_timestamp<TestType>(t0 + 1, 0));
  CHECK(get_error_code(tick_when_full<TestType>(hlc::overflow::wait)) == hlc::errc::counter_exhausted);
  CHECK(get_error_code(tick_when_full<TestType>(hlc::overflow::fail)) == hlc::errc::counter_exhausted);
}

TEST_CASE("with one thread, wait_until_past times out without waiting") {
  hlc::clock<slow_wall_clock> clk{self, {.max_offset = 1s}};
  CHECK(get_error_code(hlc::wait_until_past(clk, clk.tick(), 1h)) == hlc::errc::timed_out);
  CHECK(hlc::wait_until_past(clk, make_timestamp<hlc::text29>(t0 - 2000, 0), 1h).has_value());
}

TEST_CASE("with one thread, jump_guard rejects a forward step by the uptime source that it is given") {
  hlc::jump_guard<hlc::manual_source, constant_uptime> guard{1s, hlc::manual_source{to_time_point(t0)}};
  guard.accept();
  guard.source().advance(1h);
  CHECK(guard.now() == to_time_point(t0));
}

TEST_CASE("with one thread, fast_source does not cache a reading") { CHECK(!hlc::fast_source::uses_cycle_counter()); }

TEST_CASE("with one thread, a clock has no cache-line padding") {
  STATIC_REQUIRE(sizeof(hlc::detail::state_for<hlc::text29>) <= 3 * sizeof(std::uint64_t));
}
