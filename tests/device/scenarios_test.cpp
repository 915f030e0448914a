// Whole scenarios on common hardware. max_offset is 5 min. tests/source/uptime_test.cpp has the time namespace.

#include "fake_device.hpp"

#include <algorithm>
#include <array>

using namespace test;
using namespace std::chrono;
using hlc::errc;

namespace {

/// Observes a correct peer once a minute for an hour.
int count_rejections(device& board) {
  int rejection_count = 0;
  for (int minute = 0; minute < 60; ++minute) {
    board.advance(1min);
    if (!board.observe_peer()) ++rejection_count;
  }
  return rejection_count;
}

/// Checks once an hour, for two days, that the device is on time.
void check_on_time(device& board) {
  for (int hour = 0; hour < 48; ++hour) {
    board.advance(1h);
    REQUIRE(board.measure_tick_error() == 0s);
    REQUIRE(board.observe_peer(1ms));
  }
}

}  // namespace

TEST_CASE("an update that moves the build date forward does not put a board ahead") {
  device board;
  board.system_time -= days{600};
  board.sync();
  board.advance(days{GENERATE(1, 100)});
  board.tick();
  board.reboot_at(board.true_time - days{34}, 1min);
  board.advance(1min);
  CHECK(board.measure_tick_error() <= 0s);
  board.sync();
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("a board whose fake-hwclock resumes behind its last timestamp accepts peers and is on time") {
  device board;
  board.tick();
  board.reboot_at(board.system_time - 40min, 3h);
  CHECK(count_rejections(board) == 0);
  CHECK(board.measure_tick_error() == 0s);
  board.advance(days{7});
  check_on_time(board);
}

TEST_CASE("a board that has written before, and boots at its build date, rejects no peer") {
  device board;
  board.tick();
  board.reboot_at(board.true_time - days{66}, 3h);
  CHECK(count_rejections(board) == 0);
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("with has_rtc false, a board whose system time is plausible but old joins the site") {
  device board;
  board.options.has_rtc = false;
  SECTION("it is new, and boots at its build date") { board.reboot_at(board.true_time - days{66}, 0s); }
  SECTION("it has written alone in an earlier boot") {
    board.reboot_at(board.true_time - days{66}, 0s);
    board.tick();
    board.reboot_at(board.system_time, 1h);
  }
  SECTION("fake-hwclock resumes after a clean shutdown") {
    board.sync();
    board.reboot_at(board.system_time, days{3});
  }
  CHECK(count_rejections(board) == 4);  // until the warm-up ends, at the fifth minute
  check_on_time(board);
}

TEST_CASE("after its warm-up, a new board in 1970 accepts old and current records in any order") {
  std::array ages{days{0}, days{1}, days{90}};
  do {  // NOLINT(cppcoreguidelines-avoid-do-while)
    device board;
    board.reboot_at({}, 0s);
    CHECK(board.observe_peer().error().retry_after() == 5min);
    board.advance(5min);
    for (const days age : ages) CHECK(board.observe_peer(-age));
    CHECK(board.measure_tick_error() == 0s);
  } while (std::ranges::next_permutation(ages).found);
}

TEST_CASE("in the minute before NTP, a board with no RTC rejects a peer that is 3 weeks fast") {
  device board;
  board.tick();
  board.reboot_at({}, 1h);
  board.advance(30s);
  CHECK(get_error_code(board.observe_peer(weeks{3})) == errc::too_far_ahead);
  board.advance(30s);
  board.correct_system_clock();
  board.advance(1h);
  CHECK(get_error_code(board.observe_peer(weeks{3})) == errc::too_far_ahead);
  CHECK(board.measure_tick_error() == 0s);
}

TEST_CASE("a fast system clock that NTP corrects after set_time stays on time, also after a reboot") {
  device board;
  board.system_time += 1h;
  board.sync();
  board.advance(1min);
  board.correct_system_clock();
  check_on_time(board);
  board.reboot(1h);
  check_on_time(board);
}

TEST_CASE("trust_wall after NTP removes a measured offset across a reboot") {
  device board;
  board.system_time += 1h;
  board.sync();
  if (GENERATE(false, true)) board.reboot(1min);
  board.advance(1min);
  board.correct_system_clock();
  board.trust_wall();
  board.reboot(10h);
  CHECK(board.measure_tick_error() == 0s);
  check_on_time(board);
}

TEST_CASE("an hour in 2036 soon after a sync makes no write too far ahead") {
  device board;
  board.sync();
  board.advance(5min);
  board.system_time = sys_days{2036y / 2 / 7};
  for (int minute = 0; minute < 60; ++minute) {
    board.advance(1min);
    REQUIRE(board.measure_tick_error() == 0s);
  }
  board.correct_system_clock();
  check_on_time(board);
}

TEST_CASE("a board that resumes from one saved time after 45 days accepts the server at its second boot") {
  device board;
  board.sync();
  const device::time_point saved_time = board.system_time;
  board.reboot_at(saved_time, days{45});
  for (int poll = 0; poll < 4; ++poll) {
    board.advance(10min);
    REQUIRE(board.set_time());
    CHECK(board.get_status().is_server_time_rejected);
  }
  board.reboot_at(saved_time, GENERATE(1min, 600min));
  board.advance(1min);
  REQUIRE(board.set_time());
  CHECK(!board.get_status().is_server_time_rejected);
  CHECK(board.measure_tick_error() == 0s);
}
