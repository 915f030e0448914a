// The interval estimate. System clocks are correct unless a case changes them.

#include "fake_device.hpp"

#include <array>
#include <cstddef>

using namespace test;
using namespace std::chrono;
using hlc::errc;
using hlc::sync_state;

namespace {
constexpr sys_days year_2050 = 2050y / 1 / 1;
constexpr sys_days year_2099 = 2099y / 1 / 1;
}  // namespace

TEST_CASE("after a power cut, one gateway with an RTC gives a site the time") {
  std::array<device, 3> site;
  if (GENERATE(false, true)) {
    for (device& gateway : site) gateway.sync();
  }
  const auto relay_message = [&](microseconds delay) {
    auto message = site[0].tick();
    for (const std::size_t index : {1U, 2U, 0U}) {
      for (device& gateway : site) gateway.advance(delay);
      const auto reply = site[index].receive(message).value();
      CHECK(reply > message);
      CHECK(reply.time() == message.time() + delay);
      message = reply;
    }
    CHECK(message.time() == site[0].true_time);
  };
  relay_message(24h);
  relay_message(0s);
  site[0].reboot(2h);
  site[1].reboot_at({}, 2h);
  site[2].reboot_at(year_2099, 2h);
  CHECK(site[1].measure_tick_error() == -2h);
  CHECK(site[2].measure_tick_error() == -2h);
  relay_message(0s);
  relay_message(240h);
}

TEST_CASE("get_sync_status reports each state with its interval") {
  device board;
  const auto now = floor<milliseconds>(board.true_time);
  CHECK(board.get_status() == hlc::sync_status<>{sync_state::system_clock, now, now, false});
  board.system_time += 1h;
  board.sync();
  CHECK(board.get_status() == hlc::sync_status<>{sync_state::synchronized, now, now, false});
  board.reboot(2h);
  CHECK(board.get_status() == hlc::sync_status<>{sync_state::system_clock, now + 2h, now + 3h, false});
  board.system_time = {};
  CHECK(board.get_status() == hlc::sync_status<>{sync_state::holdover, now, now + days{30}, false});
}

TEST_CASE("holdover accepts max_downtime more than max_offset, in total") {
  device board;
  const days max_downtime{GENERATE(30, 90)};
  if (max_downtime != days{30}) board.options.max_downtime = max_downtime;
  board.tick();
  board.reboot_at({}, 0s);
  board.advance(5min);
  CHECK(board.observe_peer(days{20}));
  CHECK(board.observe_peer(max_downtime + 5min));
  CHECK(board.get_status().earliest == board.true_time + max_downtime);
  CHECK(get_error_code(board.observe_peer(max_downtime + 5min + 1ms)) == errc::too_far_ahead);
}

TEST_CASE("an implausible step within a boot widens the interval only if the uptime may miss sleep") {
  device board;
  board.counts_sleep = GENERATE(false, true);
  board.tick();
  board.system_time = {};
  board.advance(5min);
  CHECK(board.measure_tick_error() == 0s);
  CHECK(board.get_status().state == (board.counts_sleep ? sync_state::system_clock : sync_state::holdover));
  CHECK(board.observe_peer(5min));
  CHECK(board.observe_peer(days{20}).has_value() == !board.counts_sleep);
}

TEST_CASE("the warm-up lasts 5 minutes across boots, and retry_after allows for it") {
  device board;
  board.tick();
  board.reboot_at({}, days{3});
  board.advance(2min);
  CHECK(board.observe_peer(-days{2}));
  CHECK(board.observe_peer(-days{1}).error().retry_after() == 3min);
  board.reboot_at({}, 0s);
  board.advance(1min);
  const auto remote = board.make_peer_timestamp();
  CHECK(board.observe(remote).error().retry_after() == 2min);
  CHECK(board.observe_peer(days{28} + 5min + 1h).error().retry_after() == 1h);
  board.advance(2min - 1ms);
  CHECK(board.observe(remote).error().retry_after() == 1ms);
  board.advance(1ms);
  CHECK(board.observe(remote));
}

TEST_CASE("retry_after allows for the warm-up's limit before the interval reaches it") {
  device board;
  board.tick();
  board.reboot_at(board.system_time - 40min, 0s);
  board.tick();
  const auto remote = board.make_peer_timestamp(days{1} + 6min);
  board.advance(ceil<microseconds>(board.observe(remote).error().retry_after()));
  CHECK(board.observe(remote));
}

TEST_CASE("a timestamp that the warm-up keeps a new device from following does not make the date known") {
  device board;
  board.options.max_offset = hlc::unlimited;
  board.reboot_at({}, 0s);
  REQUIRE(board.observe_peer());
  board.advance(1min);
  board.correct_system_clock();
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("a rejection names max_offset as configured, the estimate and the state") {
  device board;
  const auto remote = hlc::timestamp<>::first_at(year_2099).value();
  const auto get_message = [&] { return board.observe(remote).error().message(); };
  board.sync();
  CHECK(get_message() ==
        "the timestamp is too far ahead: its time is 2099-01-01T00:00:00.000Z, this device's latest estimate is "
        "2026-10-12T08:00:00.123Z (synchronized), and max_offset is 300 s");
  board.reboot_at({}, 1h);
  CHECK(get_message().ends_with("2026-10-13T08:00:00.123Z (first 5 minutes of holdover), and max_offset is 300 s"));
  board.advance(5min);
  CHECK(get_message().ends_with("2026-11-11T08:05:00.123Z (holdover), and max_offset is 300 s"));
  CHECK(board.observe(remote).error().limit() == 5min);
  CHECK(board.observe(remote).error().remote_time() == year_2099);
}

TEST_CASE("a device that has never known the date takes it from a peer or from its storage") {
  device board;
  board.system_time = device::time_point{board.uptime};
  CHECK(board.tick().time() == board.system_time);
  CHECK(board.get_status().latest == year_2050);
  board.advance(4min);
  CHECK(get_error_code(board.observe_peer(year_2099 - board.true_time)) == errc::too_far_ahead);

  device with_unset_server = board;
  REQUIRE(with_unset_server.set_time(board.system_time - board.true_time));
  CHECK(!with_unset_server.observe_peer());

  const auto two_hours_ago = board.make_peer_timestamp(-2h);
  REQUIRE((GENERATE(false, true) ? board.observe(two_hours_ago) : board.restore(two_hours_ago)));
  board.advance(1h);
  CHECK(board.measure_tick_error() == -2h);
  CHECK(board.observe_peer());
  board.reboot_at({}, 0s);
  CHECK(board.get_status().latest == board.true_time + days{30});
}

TEST_CASE("restore moves the interval and the warm-up's limit only in holdover") {
  device board;
  board.tick();
  const bool is_in_holdover = GENERATE(false, true);
  if (is_in_holdover) board.reboot_at({}, 0s);
  REQUIRE(board.restore(board.make_peer_timestamp(days{100})));
  CHECK(board.get_status().earliest == board.true_time + days{is_in_holdover ? 100 : 0});
  CHECK(board.get_status().latest == board.true_time + days{is_in_holdover ? 130 : 0});
  CHECK(board.observe_peer(days{101}).has_value() == is_in_holdover);
}

TEST_CASE("only a newer timestamp that is over 100 ms ahead raises the estimate") {
  device board;
  board.tick();
  board.reboot_at({}, 0s);
  REQUIRE(board.observe_peer(100ms));
  CHECK(board.get_status().earliest == board.true_time);
  const auto remote = board.make_peer_timestamp(101ms);
  switch (GENERATE(0, 1, 2)) {
    case 0: REQUIRE(board.observe(remote)); break;
    case 1: REQUIRE(board.receive(remote)); break;
    default: REQUIRE(board.run_step([&](auto& clock) { return clock.observe_all({remote}); }));
  }
  CHECK(board.get_status().earliest == board.true_time + 101ms);
}

TEST_CASE("devices in holdover that exchange messages quickly do not outrun true time") {
  std::array<device, 2> pair;
  for (device& board : pair) {
    board.tick();
    board.reboot_at({}, 0s);
  }
  pair[1].uptime += 500us;
  for (std::size_t turn = 0; turn < 100; ++turn) {
    for (device& board : pair) board.advance(500us);
    REQUIRE(pair[turn % 2].receive(pair[1 - turn % 2].tick()));
  }
  CHECK(abs(pair[0].measure_tick_error()) <= 1ms);
}

TEST_CASE("holdover counts no uptime that may have elapsed before the checkpoint") {
  device board;
  board.uptime = 720h;
  board.system_time = device::time_point{board.uptime};
  board.sync();
  board.boots_overlap = GENERATE(false, true);  // Otherwise it is in a container.
  board.advance(1s);
  ++board.boot_id;
  if (board.boots_overlap) board.uptime += 24h;
  CHECK(board.measure_tick_error() == (board.boots_overlap ? -1s : 0s));

  board.correct_system_clock();
  board.sync();
  board.reboot_at(board.system_time - GENERATE(5s, 60s), 0s);  // It moves to a host whose system clock is slow.
  board.uptime = GENERATE(240h, 960h);
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("holdover counts the uptime of a boot that has certainly restarted") {
  device board;
  const auto [previous_uptime, boot_time] =
      GENERATE(std::pair{600min, year_2099}, std::pair{600min, sys_days{2026y / 1 / 1}}, std::pair{1min, sys_days{}});
  board.uptime = previous_uptime;
  board.tick();
  board.reboot_at(boot_time, 30s);
  board.advance(1h);
  CHECK(board.measure_tick_error() == -30s);
}

TEST_CASE("after a reboot, tick subtracts the system clock's offset unless that may put it ahead") {
  const auto measure_error = [](milliseconds offset_before, milliseconds offset_after, bool is_new_process = false) {
    device board;
    board.boots_overlap = is_new_process;
    board.system_time += offset_before;
    board.sync();
    if (!is_new_process) board.reboot(1h);
    board.advance(1h);
    ++board.boot_id;
    board.system_time = board.true_time + offset_after;
    const microseconds error = board.measure_tick_error();
    CHECK(board.observe_peer());
    CHECK(board.measure_tick_error() == 0s);
    return error;
  };
  CHECK(measure_error(10min, 10min) == 0s);
  CHECK(measure_error(24h, 0s) == 0s);
  CHECK(measure_error(-10min, 0s) == 0s);
  CHECK(measure_error(-10min, -10min) == -10min);
  CHECK(measure_error(-10min, -10min, true) == 0s);
  CHECK(measure_error(-24h, -24h) == -61min);  // Holdover misses the downtime, and the uptime of the earlier boot.
}

TEST_CASE("a sleep that the uptime misses, with a system clock that is not set, starts holdover") {
  device board;
  board.system_time = {};
  board.counts_sleep = false;
  board.sync();
  board.pause(8h);
  CHECK(board.measure_tick_error() == -8h);
  CHECK(board.observe_peer());
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("a slow system clock that is set nearly correctly loses its offset") {
  device board;
  board.system_time -= 72h;
  board.sync();
  const bool is_new_process = GENERATE(false, true);
  if (is_new_process) ++board.boot_id;
  board.system_time = board.true_time - (is_new_process ? 1min : 60min);
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("a synchronized tick ignores a date that is set back, or over 30 days ahead") {
  device board;
  board.sync();
  board.advance(24h);
  board.system_time += GENERATE(as<milliseconds>{}, -12h, -years{1}, days{30} + 1ms, years{16});
  CHECK(board.measure_tick_error() == 0s);
  CHECK(board.get_status().state == sync_state::synchronized);
}

TEST_CASE("a sync in an earlier process does not make a correction of over 30 days implausible") {
  device board;
  board.boots_overlap = true;
  const device::time_point build_date = board.true_time - days{66};
  board.reboot_at(build_date, 0s);
  board.sync();
  board.reboot_at(build_date, days{51});  // Both clocks restart, so they appear to have advanced equally.
  board.advance(1min);
  board.tick();
  board.correct_system_clock();
  CHECK(board.observe_peer());
}

TEST_CASE("tick follows a plausible forward step") {
  device board;
  const bool is_synchronized = GENERATE(false, true);
  if (is_synchronized) board.sync();
  board.tick();
  const days step{is_synchronized ? 30 : 14 * 365};
  board.system_time += step;
  CHECK(board.measure_tick_error() == step);
}

TEST_CASE("steps below 2 s do not accumulate in a measured offset") {
  device board;
  board.system_time -= 1h;
  board.sync();
  for (int step = 0; step < 100; ++step) {
    board.system_time += 1900ms;
    REQUIRE(board.measure_tick_error() == 0s);
  }
}

TEST_CASE("without an RTC every boot starts in holdover, which trust_wall ends") {
  device board;
  board.options.has_rtc = false;
  board.boots_overlap = GENERATE(false, true);
  board.sync();
  board.advance(1h);
  ++board.boot_id;
  CHECK(board.get_status().state == sync_state::holdover);
  CHECK(board.measure_tick_error() == 0s);
  board.trust_wall();
  CHECK(board.get_status().state == sync_state::system_clock);
  CHECK(!board.observe_peer(5min + 1ms));
}

TEST_CASE("lead shows that a device was advanced by a year, and unsafe_reset recovers it") {
  device board;
  board.sync();
  board.reboot(1h);
  board.system_time += days{365};
  board.tick();
  board.correct_system_clock();
  CHECK(board.load_clock().lead() == days{365});
  if (GENERATE(false, true)) {
    board.system_time = {};
    board.tick();  // This extrapolates from the wrong timestamp.
    board.reboot_at(board.true_time, 0s);
  }
  REQUIRE(board.run_step([&](auto& clock) { return clock.unsafe_reset(board.make_peer_timestamp(-1s)); }));
  CHECK(board.load_clock().lead() == 0ms);
  CHECK(board.load_clock().last().time() == board.true_time - 1s);
  CHECK(board.load_clock().now() == board.true_time);
  board.add_write();
  CHECK(board.sync() == time_errors{0s});
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("unsafe_reset discards a time that holdover took from a fast peer") {
  device board;
  if (GENERATE(false, true)) board.sync();
  board.tick();
  board.reboot_at({}, 0s);
  board.advance(5min);
  REQUIRE(board.observe_peer(days{20}));
  REQUIRE(board.run_step([&](auto& clock) { return clock.unsafe_reset(board.make_peer_timestamp()); }));
  CHECK(board.measure_tick_error() == 0s);
}
