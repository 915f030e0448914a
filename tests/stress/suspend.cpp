// Tests jump_guard on the real uptime clock, by intercepting clock_gettime: a system suspend, a jump on the default
// source, and a failure of the call.

#include "../support/require.hpp"

#include <hlc/source/jump_guard.hpp>
#include <hlc/source/manual.hpp>

#include <cerrno>
#include <chrono>
#include <ctime>

namespace {
std::chrono::seconds added_uptime{0};
bool is_clock_gettime_failing = false;
}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" int __real_clock_gettime(clockid_t id, std::timespec* time);

extern "C" int __wrap_clock_gettime(clockid_t id, std::timespec* time) {
  if (is_clock_gettime_failing) {
    errno = EINVAL;
    return -1;
  }
  const int status = __real_clock_gettime(id, time);
  if (id == CLOCK_BOOTTIME) time->tv_sec += added_uptime.count();
  return status;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

using namespace std::chrono_literals;
using test::require;

void check_jump_on_system_clocks() {
  // Accepting with an uptime that is an hour too large makes the wall clock appear to jump by an hour afterwards.
  hlc::jump_guard<> guard{1min};
  added_uptime = 1h;
  guard.accept();
  added_uptime = 0h;
  const auto jump = guard.jump();
  require(jump > 59min && jump < 61min, "jump() is not about 1 h");

  const auto start_min = hlc::system_uptime::now();
  const auto start_time = guard.now();
  const auto start_max = hlc::system_uptime::now();
  require(start_time < std::chrono::system_clock::now() - 59min, "now() followed the jump");
  for (auto before = start_max; before < start_max + 5ms; before = hlc::system_uptime::now()) {
    const std::chrono::nanoseconds elapsed = guard.now() - start_time;
    const auto after = hlc::system_uptime::now();
    require(elapsed >= before - start_max - 100us && elapsed <= after - start_min + 100us, "now() advanced by ",
            elapsed, ", and the uptime by ", after - start_min);
  }

  guard.accept();
  require(guard.now() > std::chrono::system_clock::now() - 30min, "now() is still extrapolated after accept()");
}

void check_suspend() {
  hlc::jump_guard<hlc::manual_source> guard{1h};
  guard.accept();

  added_uptime += 8h;
  guard.source().advance(8h);
  require(!guard.jump(), "a suspend of 8 h was reported as a jump");

  guard.source().advance(8h);
  require(guard.jump().has_value(), "a step of 8 h without a suspend was followed");
}

void check_uptime_failure() {
  hlc::jump_guard<hlc::manual_source> guard{1h};
  guard.accept();
  guard.source().advance(8h);

  is_clock_gettime_failing = true;
  try {
    static_cast<void>(guard.now());
    test::fail("a failure to read the uptime was ignored");
  } catch (const hlc::exception& e) {
    require(e.code() == hlc::errc::invalid_argument, "unexpected error: ", e.what());
  }
  is_clock_gettime_failing = false;
  require(guard.jump().has_value(), "the failure changed the guard's state");
}

}  // namespace

int main() {
  check_jump_on_system_clocks();
  check_suspend();
  check_uptime_failure();
}
