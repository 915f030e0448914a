// What device_clock has in common with clock. The directory device/ tests the rest.

#include "device/fake_device.hpp"
#include "support/random_generator.hpp"

#include <array>
#include <cstddef>
#include <cstring>
#include <format>
#include <thread>

using namespace test;
using namespace std::chrono;
using hlc::errc;

TEMPLATE_TEST_CASE("with no server, a device on a plausible system clock is a plain clock", "", HLC_PACKINGS) {
  fake_device<TestType> board;
  board.options.max_wait = 0s;
  auto plain = make_manual_clock<TestType>({.max_offset = 5min, .max_wait = 0s});
  random_generator random{get_seed()};
  for (int step = 0; step < 1'000; ++step) {
    if (random.one_in(50)) board.reboot(1h);  // A boot behind the checkpoint would start holdover.
    if (random.one_in(4)) board.system_time += milliseconds{random.within(600'000) + 100'000};
    plain.source().set(board.system_time);
    const auto system_time = floor<milliseconds>(board.system_time).time_since_epoch().count();
    const auto physical = system_time + random.within(400'000);
    const auto remote = make_timestamp<TestType>(physical, max_counter<TestType> - random.below(2), peer);
    switch (random.below(3)) {
      case 0: REQUIRE(board.tick() == plain.tick()); break;
      case 1: REQUIRE(get_error_code(board.observe(remote)) == get_error_code(plain.observe(remote))); break;
      default: REQUIRE(board.receive(remote).value_or({}) == plain.receive(remote).value_or({}));
    }
    REQUIRE(board.load_clock().last() == plain.last());
    REQUIRE(board.load_clock().lead() == plain.lead());
    REQUIRE(board.load_clock().now() == board.system_time);
  }
}

TEST_CASE("on the system's clocks, a device ticks at the time of day") {
  hlc::device_clock<> clock{self, {.max_offset = 5min}};
  for (const auto deadline = steady_clock::now() + 5ms; steady_clock::now() < deadline;) {
    const auto before = floor<milliseconds>(system_clock::now());
    const auto previous = clock.last();
    const auto next = clock.tick();
    REQUIRE((next > previous && next.time() >= before - 1ms && next.time() <= system_clock::now()));
  }
  // As a rule these calls share a millisecond, so a cached estimate must not survive set_time.
  REQUIRE(clock.set_time(clock.ask(), system_clock::now() + 1h));
  CHECK(clock.now() > system_clock::now() + 50min);
  CHECK(clock.tick().time() > system_clock::now() + 50min);
}

TEST_CASE("in a burst on the system's clocks, a rejection changes no state and a raise applies at once") {
  hlc::device_clock<> clock{self, {.max_offset = 5min, .has_rtc = false}};
  const auto make_remote = [](auto time) { return hlc::timestamp<>::from_time(time, peer).value(); };
  CHECK(!clock.observe(make_remote(system_clock::now() + years{100})));
  CHECK(clock.state() == hlc::device_state<>{});
  const auto remote = make_remote(system_clock::now() + 1h);
  REQUIRE(clock.observe(remote));
  CHECK(clock.now() >= remote.time());
  CHECK(hlc::device_clock<>{self, {.max_offset = 5min}, clock.state()}.now() >= remote.time());
}

TEST_CASE("const members write nothing in the object, so they may overlap", "[threads]") {
  hlc::device_clock<> writable{self, {.max_offset = 5min}};
  writable.tick();
  const hlc::device_clock<>& clock = writable;
  const auto get_bytes = [&] {
    std::array<std::byte, sizeof clock> bytes{};
    std::memcpy(bytes.data(), static_cast<const void*>(&clock), sizeof clock);
    return bytes;
  };
  const auto call_const_members = [&] {
    std::this_thread::sleep_for(2ms);
    static_cast<void>(std::tuple{clock.now(), clock.get_sync_status(), clock.draft(), clock.ask(), clock.needs_time(),
                                 clock.lead(), clock.last(), clock.skew(), clock.state(), clock.stats()});
  };
  const auto before = get_bytes();
  std::thread other{call_const_members};
  call_const_members();
  other.join();
  CHECK(get_bytes() == before);
}

TEST_CASE("the constructor takes device_options or options, and checks them") {
  const hlc::options plain{.max_offset = 7s, .on_overflow = hlc::overflow::fail};
  CHECK(hlc::device_clock<>{self, plain}.max_offset().count<seconds>() == 7);
  CHECK(hlc::device_clock<>{self, {.max_offset = 8s}}.max_offset().count<seconds>() == 8);
  CHECK(hlc::device_clock{self, plain}.get_sync_status().state == hlc::sync_state::system_clock);
  CHECK(hlc::device_clock{self, {.max_offset = 8s, .has_rtc = false}}.get_sync_status().state ==
        hlc::sync_state::holdover);
  CHECK_THROWS_AS((hlc::device_clock<>{self, {.max_offset = -1s}}), hlc::exception);
  CHECK_THROWS_WITH((hlc::device_clock<>{self, {.max_offset = 1s, .max_downtime = -2s}}),
                    "max_downtime must not be negative, but is -2 s");
}

TEST_CASE("a device's tick handles a full counter as on_overflow specifies") {
  device board;
  const hlc::overflow policy = GENERATE(hlc::overflow::carry, hlc::overflow::fail);
  device::clock clock{self, hlc::options{.max_offset = 5min, .on_overflow = policy}, {}, {&board}, {&board}};
  REQUIRE(clock.restore(make_timestamp<hlc::text29>(t0, 0xFFFF)));
  if (policy == hlc::overflow::fail) {
    CHECK(clock.try_tick().error().retry_after() == 1ms);
  } else {
    CHECK(measure_duration([&] { CHECK(clock.tick() == make_timestamp<hlc::text29>(t0 + 1, 0)); }) >= 1ms);
    CHECK(clock.stats().carries == 1);
  }
}

TEST_CASE("a device's max-offset check measures from its estimate") {
  device board;
  board.system_time += GENERATE(as<milliseconds>{}, years{1}, unset_clock_error);
  REQUIRE(board.set_time());
  const std::string previous_state = board.state;
  board.advance(1s);
  CHECK(board.observe_peer(5min + 1ms).error().wall_time() == board.true_time);
  CHECK(board.observe_peer(5min + 1ms).error().retry_after() == 1ms);
  CHECK(get_error_code(board.restore(make_timestamp<hlc::text29>(999'999'999'999'999, 0))) == errc::out_of_range);
  CHECK(board.state == previous_state);
  CHECK(board.observe_peer(5min));
}

TEST_CASE("a device observes all of a batch or none, and keeps statistics") {
  const device board;
  device::clock clock = board.load_clock();
  const auto accepted = board.make_peer_timestamp(1min);
  CHECK(clock.observe_all({accepted, board.make_peer_timestamp(1h)}).error().element() == 1U);
  CHECK(clock.state() == hlc::device_state<>{});
  REQUIRE(clock.observe_all(std::vector{accepted, board.make_peer_timestamp(-1h)}));
  CHECK(clock.last().time() == accepted.time());
  REQUIRE(clock.observe(make_timestamp<hlc::text29>(t0 + 120'000, 0, self)));
  CHECK(clock.stats().greatest_remote_lead == 1h);
  CHECK(clock.stats().own_node_stamps == 1);
  CHECK(clock.take_stats().refusals == 1);
  CHECK(clock.stats().refusals == 0);
}

TEST_CASE("a device keeps its packing's unit") {
  fake_device<hlc::basic_wide<nanoseconds>> fine;
  fake_device<hlc::basic_packed<seconds, 16>> coarse;
  fine.advance(7us);
  fine.system_time = {};
  coarse.system_time = {};
  REQUIRE(fine.set_time());
  REQUIRE(coarse.set_time());
  CHECK(fine.stamp(fine.make_draft())->physical() == t0 * 1'000'000 + 7'000);
  CHECK(coarse.stamp(coarse.make_draft())->physical() == t0 / 1000);
  CHECK(get_error_code(hlc::draft<>::parse(fine.make_draft())) == errc::storage_mismatch);
}

TEST_CASE("std::format prints a draft, a device_state and a sync_state") {
  device board;
  board.tick();
  CHECK(std::format("{}", board.load_clock().draft()) == board.make_draft());
  CHECK(std::format("{}", board.load_clock().state()) == board.state);
  using enum hlc::sync_state;
  CHECK(std::format("{} {} {:>9}", synchronized, system_clock, holdover) == "synchronized system_clock  holdover");
}
