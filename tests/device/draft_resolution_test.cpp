// The times that drafts get. System clocks are correct unless a case changes them.

#include "fake_device.hpp"

#include <algorithm>
#include <string>

using namespace test;
using namespace std::chrono;
using hlc::errc;

TEMPLATE_TEST_CASE("a draft's timestamp is above what preceded the write, and not what followed", "", HLC_PACKINGS) {
  fake_device<TestType> board;
  const std::string first = board.make_draft();
  const std::string second = board.make_draft();
  REQUIRE(board.observe(make_timestamp<TestType>(t0 + 5, max_counter<TestType> - 1, peer)));
  const std::string third = board.make_draft();
  REQUIRE(board.restore(make_timestamp<TestType>(t0 + 3'600'000, 7)));
  REQUIRE(board.set_time());
  CHECK(*board.stamp(first) == make_timestamp<TestType>(t0, 0));
  CHECK(*board.stamp(second) == make_timestamp<TestType>(t0, 1));
  CHECK(*board.stamp(third) == make_timestamp<TestType>(t0 + 5, max_counter<TestType>));
  CHECK(*board.stamp(third) == make_timestamp<TestType>(t0 + 6, 0));
  CHECK(*board.stamp(board.make_draft()) == make_timestamp<TestType>(t0 + 3'600'000, 8));
}

TEST_CASE("no offset or step of the system clock affects the drafts of a boot that syncs") {
  device board;
  board.system_time += GENERATE(as<milliseconds>{}, 0s, 1h, -1h, years{1}, -years{5}, unset_clock_error);
  if (GENERATE(false, true)) board.sync();
  for (const milliseconds step : {0ms, milliseconds{years{1}}, -60'000ms, -milliseconds{years{1}}}) {
    board.system_time += step;
    board.add_write();
    board.advance(24h);
  }
  board.correct_system_clock();
  board.add_write();
  CHECK(board.sync() == time_errors{0s, 0s, 0s, 0s, 0s});
}

TEST_CASE("a boot's sync resolves its drafts after a reboot") {
  device board;
  board.system_time += GENERATE(as<milliseconds>{}, 1h, -1h, years{1}, unset_clock_error);
  board.add_write();
  board.advance(1min);
  REQUIRE(board.set_time());  // The application is killed before it stamps anything.
  board.add_write();
  board.advance(1min);
  board.system_time += GENERATE(as<milliseconds>{}, -24h, 2h, years{2});
  board.add_write();
  board.reboot(8h);
  if (board.system_time > board.true_time + 24h) board.correct_system_clock();
  CHECK(board.sync() == time_errors{0s, 0s, 0s});
}

TEST_CASE(
    "a draft with a wrong system time, in a boot with no sync, is bounded by the write before and the next boot") {
  device board;
  board.system_time += years{1};
  board.add_write();
  board.advance(10h);
  board.add_write();
  board.reboot(30s);
  board.correct_system_clock();
  board.advance(1h);
  board.add_write();
  board.advance(24h);
  CHECK(board.sync() == time_errors{10h + 30s, 30s, 0s});

  board.reboot(1h);
  for (const years step : {years{0}, years{1}, years{-1}}) {
    board.system_time += step;
    board.add_write();
    board.advance(1h);
  }
  board.reboot(168h);
  CHECK(board.sync() == time_errors{0s, 0s, 0s});

  board.boots_overlap = true;  // The processes share one uptime.
  board.advance(720h);
  ++board.boot_id;
  board.system_time += 24h;
  board.add_write();
  board.advance(1h);
  ++board.boot_id;
  board.correct_system_clock();
  CHECK(board.sync() == time_errors{0s});

  ++board.boot_id;
  board.system_time = {};
  board.add_write();
  board.reboot(800h);
  board.correct_system_clock();
  CHECK(board.sync() == time_errors{0s});
}

TEST_CASE("with no RTC, drafts are early only by the downtime") {
  device board;
  board.system_time = device::time_point{board.uptime};
  board.sync();
  const bool has_fake_hwclock = GENERATE(false, true);  // Otherwise it boots in 1970.
  if (has_fake_hwclock) board.correct_system_clock();
  for (int boot = 0; boot < 2; ++boot) {
    board.reboot_at(has_fake_hwclock ? board.system_time : device::time_point{}, 30s);
    for (int day = 0; day < 2; ++day) {
      board.advance(24h);
      board.add_write();
    }
  }
  board.reboot(30s);
  board.correct_system_clock();
  CHECK(board.sync() == time_errors{-30s, -30s, -60s, -60s});
}

TEST_CASE("a correct system clock resolves a draft, whatever the uptime and the boot id do") {
  device board;
  SECTION("a container restarts, with its host's uptime") {
    board.uptime = 720h;
    board.add_write();
    board.advance(1min);
    ++board.boot_id;
  }
  SECTION("the boot id repeats") {
    if (GENERATE(false, true)) {
      board.uptime = 20h;
      board.sync();
      board.reboot(1min);
      --board.boot_id;
    }
    board.advance(10h);
    board.add_write();
    board.reboot(1h);
    --board.boot_id;
  }
  SECTION("a synchronized database moves to a host that has been up for two days, which then reboots") {
    board.sync();
    board.reboot(1min);
    board.uptime = 48h;
    board.add_write();
    board.reboot(72h);
  }
  SECTION("a page that was opened offline sleeps, and its uptime misses that") {
    board.boots_overlap = true;
    board.counts_sleep = false;
    board.add_write();
    board.pause(14h);
  }
  SECTION("a virtual machine is paused after a sync") {
    board.sync();
    board.pause(8h);
    CHECK(board.load_clock().needs_time());
    CHECK(board.load_clock().now() == board.true_time);
    board.add_write();
    board.pause(8h);
  }
  SECTION("the uptime resolves it instead, if the system clock was not yet set") {
    board.counts_sleep = false;
    board.system_time = {};
    board.add_write();
    board.advance(1h);
    board.correct_system_clock();
  }
  SECTION("the first server was years ahead") {
    REQUIRE(board.set_time(years{50}));
    board.add_write();
    board.reboot(1h);
  }
  CHECK(board.sync() == time_errors{0s});
}

TEST_CASE("drift affects neither the drafts of a correct system clock nor those next to a sync") {
  device board;
  const seconds weekly_drift = GENERATE(30s, -30s);
  const bool does_system_clock_drift = GENERATE(false, true);
  const auto advance_one_week = [&] {
    board.advance(weeks{1});
    board.uptime += weekly_drift;
    if (does_system_clock_drift) board.system_time += weekly_drift;
  };
  board.sync();
  board.add_write();
  advance_one_week();
  if (!does_system_clock_drift) board.add_write();
  advance_one_week();
  board.add_write();
  CHECK(board.sync() == time_errors(does_system_clock_drift ? 2 : 3, 0s));
}

TEST_CASE("on a slow link a draft's error is within the round trip") {
  device board;
  board.system_time += GENERATE(as<milliseconds>{}, 0s, 1h, unset_clock_error);
  for (const seconds round_trip : {12s, 25s, 18s}) {
    board.add_write();
    board.advance(1h);
    REQUIRE(board.set_time<seconds>(0s, round_trip));
    CHECK(abs(board.stamp_writes().at(0)) <= round_trip + 1s);
  }
}

TEST_CASE("a draft that is restored from a backup is off by at most the system clock's error") {
  device board;
  board.system_time += 60s;
  board.boots_overlap = GENERATE(false, true);
  const bool has_earlier_sync = GENERATE(false, true);
  if (has_earlier_sync) board.sync();
  board.reboot(1h);
  board.advance(1h);
  board.add_write();
  const device backup = board;
  board.advance(1s);
  board.add_write();
  CHECK(board.sync() == time_errors{0s, 0s});

  const bool is_new_process = GENERATE(false, true);
  if (is_new_process) {
    ++board.boot_id;
  } else {
    board.reboot(24h);
  }
  board.state = backup.state;
  board.unsent = backup.unsent;
  REQUIRE(board.set_time(-1500ms));
  const bool is_offset_known = has_earlier_sync || (is_new_process && board.boots_overlap);
  CHECK(abs(board.stamp_writes().at(0)) <= (is_offset_known ? 1500ms : 60'000ms));
}

TEST_CASE("trust_wall follows no implausible system time, and moves no draft that a sync covers") {
  device board;
  board.add_write();
  REQUIRE(board.set_time());
  board.add_write();
  board.advance(48h);
  const hours step = GENERATE(as<hours>{}, 1h, -1h, ceil<hours>(unset_clock_error));
  board.system_time += step;
  board.add_write();
  CHECK(get_error_code(board.stamp(board.unsent[0].draft)) == errc::unsynchronised);
  board.trust_wall();
  CHECK(board.stamp_writes() == time_errors{0s, 0s, step < -1h ? 0s : step});
}

TEST_CASE("trust_wall replaces a server, and removes an offset that no longer applies") {
  device board;
  board.system_time += GENERATE(1h, -1h);
  const bool has_sync = GENERATE(false, true);
  if (has_sync) board.sync();
  board.add_write();
  board.advance(24h);
  board.correct_system_clock();
  board.trust_wall();
  CHECK(board.load_clock().skew().has_value() == has_sync);
  CHECK(board.stamp_writes() == time_errors{0s});
  CHECK(board.measure_tick_error() == 0s);
  board.add_write();
  board.system_time += 72h;
  board.trust_wall();
  CHECK(board.stamp_writes() == time_errors{0s});
}

TEST_CASE("a draft from a system clock that is not set is resolved by uptime, even after trust_wall") {
  device board;
  board.system_time = {};
  board.trust_wall();
  board.add_write();
  board.advance(1h);
  board.correct_system_clock();
  board.trust_wall();
  CHECK(board.stamp_writes() == time_errors{0s});
}

TEST_CASE("stamp_anyway needs no sync, and takes the earlier of two times") {
  device board;
  const std::string draft = board.make_draft();
  board.system_time += GENERATE(1h, -1h);
  CHECK(board.stamp_anyway(draft)->time() == (std::min)(board.true_time, board.system_time));
}

TEST_CASE("a draft that is stamped after a later write is an error") {
  device board;
  board.boots_overlap = GENERATE(false, true);
  const std::string backlog = board.make_draft();
  board.advance(48h);
  const bool is_new_boot = GENERATE(false, true);
  if (is_new_boot && board.boots_overlap) ++board.boot_id;
  if (is_new_boot && !board.boots_overlap) board.reboot(1min);
  REQUIRE(board.set_time());
  if (GENERATE(false, true)) {
    board.tick();
  } else {
    REQUIRE(board.stamp(board.make_draft()));
  }
  const std::string previous_state = board.state;
  const hlc::error failure = board.stamp(backlog).error();
  CHECK(failure.code() == errc::invalid_argument);
  CHECK(failure.message().find("2026-10-12T08:00:00.123Z is before 2026-10-14T08:") != std::string::npos);
  CHECK(get_error_code(board.stamp_anyway(backlog)) == errc::invalid_argument);
  CHECK(board.state == previous_state);
}

TEST_CASE("drafts that are in order are no error, even if the first resolves to the later time") {
  device board;
  SECTION("the boot id repeats") {}
  SECTION("it repeats on a board that boots in 1970") { board.system_time = device::time_point{board.uptime}; }
  SECTION("it repeats, and a fast system clock is corrected") { board.system_time += 1h; }
  SECTION("processes are boots, and a fast system clock is corrected") {
    board.boots_overlap = true;
    board.system_time += 1h;
  }
  board.advance(10h);
  board.add_write();
  const bool boots_in_1970 = board.system_time < sys_days{2020y / 1 / 1};
  board.reboot_at(boots_in_1970 ? device::time_point{} : board.true_time + 1min, 1min);
  if (!board.boots_overlap) --board.boot_id;
  board.advance(2min);
  board.add_write();
  board.advance(20h);
  CHECK(board.sync().size() == 2);
}
