// What set_time does with a response. System clocks are correct unless a case changes them.

#include "fake_device.hpp"

#include <algorithm>
#include <optional>

using namespace test;
using namespace std::chrono;
using hlc::errc;

TEST_CASE("a response times out after max_offset or 10 s, by the uptime or by the system clock") {
  device board;
  const milliseconds max_offset = GENERATE(500ms, 300'000ms);
  const milliseconds excess = GENERATE(0ms, 1ms);
  board.options.max_offset = max_offset;
  device::clock clock = board.load_clock();
  const hlc::time_request request = clock.ask();
  const milliseconds round_trip = (std::max)(max_offset, 10'000ms) + excess;
  if (GENERATE(false, true)) {
    board.uptime += round_trip;
  } else {
    board.system_time += round_trip;
  }
  const bool is_late = excess > 0ms;
  CHECK(get_error_code(clock.set_time(request, board.true_time)) ==
        (is_late ? std::optional{errc::timed_out} : std::nullopt));
  CHECK((clock.state() == hlc::device_state<>{}) == is_late);
}

TEST_CASE("set_time rejects an invalid request or time, and changes nothing") {
  device board;
  device::clock clock = board.load_clock();
  const hlc::time_request request = clock.ask();
  CHECK(get_error_code(clock.set_time(request, (sys_seconds::max)())) == errc::out_of_range);
  CHECK(get_error_code(clock.set_time(request, sys_seconds{-1s})) == errc::out_of_range);
  CHECK(get_error_code(clock.set_time(request, sys_seconds{60s})) == errc::unsynchronised);
  CHECK(get_error_code(clock.set_time({}, board.true_time)) == errc::timed_out);
  board.advance(6min);
  CHECK(clock.set_time(request, board.true_time).error().message() ==
        "set_time: the round trip of 360 s exceeds the timeout of 300 s");
  board.reboot(0s);
  CHECK(get_error_code(clock.set_time(request, board.true_time)) == errc::timed_out);
  CHECK(clock.state() == hlc::device_state<>{});
}

TEST_CASE("a system clock within 1 s of the response's interval is correct, and otherwise the nearest end is") {
  const auto measure_error = [](milliseconds offset, milliseconds cache_age = 0s) {
    device board;
    board.system_time += offset;
    REQUIRE(board.set_time<seconds>(-cache_age, 200ms));  // t0 is 123 ms past a second.
    return board.measure_tick_error();
  };
  CHECK(measure_error(0s, 999ms) == 0s);
  CHECK(measure_error(-1'323ms) == -1'323ms);
  CHECK(measure_error(-1'324ms) == -323ms);
  CHECK(measure_error(1'876ms) == 1'876ms);
  CHECK(measure_error(1'877ms) == 876ms);
}

TEST_CASE("one slow response does not confirm a fast system clock") {
  device board;
  const seconds offset = GENERATE(8s, 240s);
  board.system_time += offset;
  const bool is_offset_known = GENERATE(false, true);
  if (is_offset_known) board.sync();
  REQUIRE(board.set_time<seconds>(offset + 600ms, offset + 600ms));  // The request is slow, and the response is not.
  CHECK(board.measure_tick_error() == (is_offset_known ? 0s : offset));
  board.advance(offset);
  REQUIRE(board.set_time<seconds>(0s, 50ms));
  CHECK(abs(board.measure_tick_error()) <= 1s);
}

TEST_CASE("a system clock that agreed with the server rejects an outlier for an hour") {
  device board;
  CHECK(!board.load_clock().skew());
  board.sync();
  CHECK(board.load_clock().skew() == 0ms);
  const auto measure_draft_error = [&](microseconds delay, microseconds server_error) {
    board.advance(delay);
    REQUIRE(board.set_time(server_error));
    CHECK(board.load_clock().skew() == -server_error);
    board.add_write();
    const microseconds error = board.stamp_writes().at(0);
    CHECK(board.get_status().is_server_time_rejected == (error != server_error));
    return error;
  };
  const hours server_error = GENERATE(8h, -8h);
  CHECK(measure_draft_error(24h, server_error) == 0s);
  CHECK(measure_draft_error(1min, 0s) == 0s);
  ++board.boot_id;  // Only the process or the container is new.
  CHECK(measure_draft_error(24h, server_error) == 0s);
  CHECK(measure_draft_error(59min, server_error) == 0s);
  CHECK(measure_draft_error(1min, 8h) == 8h);
}

TEST_CASE("a cached response whose time does not advance stays rejected") {
  device board;
  board.sync();
  for (hours age = 1h; age <= 3h; ++age) {
    board.advance(1h);
    REQUIRE(board.set_time(-age));
    CHECK(board.measure_tick_error() == 0s);
  }
}

TEST_CASE("a wrong system clock with a confirmed offset rejects an outlier, unless that agrees with it") {
  device board;
  board.system_time += 10min;
  board.sync();
  board.sync();
  const minutes server_error = GENERATE(10min, 480min);
  REQUIRE(board.set_time(server_error));
  CHECK(board.measure_tick_error() == (server_error == 10min ? 10min : 0min));
}

TEST_CASE("the first response after a reboot is an outlier if it precedes the last sync or is 30 days ahead") {
  device board;
  board.sync();
  board.add_write();
  board.reboot(10min);
  board.add_write();
  REQUIRE(board.set_time(GENERATE(as<microseconds>{}, -1h, days{32}, years{54})));
  CHECK(board.stamp_writes() == time_errors{0s, 0s});
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("a system clock that was wrong, has stepped or may have drifted rejects no response") {
  device board;
  board.sync();
  SECTION("it was wrong") {
    board.system_time += 1min;
    board.sync();
    board.true_time -= 1min;
  }
  SECTION("it has stepped") { board.system_time += 1h; }
  SECTION("it is implausible") { board.reboot_at(board.true_time - days{365}, 1h); }
  SECTION("it is implausible, with a confirmed offset") {
    board.system_time -= days{365};
    board.sync();
    board.sync();
    board.true_time += 8h;
  }
  SECTION("the device is in holdover") {
    board.options.has_rtc = false;
    board.reboot_at(board.system_time, days{45});
  }
  SECTION("it restarts at each boot") {
    const auto [boot_time, does_id_repeat] =
        GENERATE(std::pair{sys_days{}, true}, std::pair{sys_days{2036y / 1 / 1}, false});
    for (int boot = 0; boot < 2; ++boot) {
      board.reboot_at(boot_time, 960h);
      if (does_id_repeat && boot == 1) --board.boot_id;
      board.advance(1min);
      board.sync();
      board.sync();
      CHECK(board.measure_tick_error() == 0s);
    }
  }
  SECTION("it was fast, and resumes from its saved time") {
    board.system_time += 1h;
    board.sync();
    board.sync();
    board.true_time += 960h;
    ++board.boot_id;
  }
  SECTION("both clocks run 0.33% fast") {
    board.advance(30h);
    board.true_time -= 356s;
  }
  SECTION("it has drifted past the margin of 10 s") {
    board.advance(1min);
    board.true_time -= 11s;
  }
  board.sync();
  CHECK(board.measure_tick_error() == 0s);
}
