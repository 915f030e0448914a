#include "support/common.hpp"

#include <hlc/device.hpp>
#include <hlc/source/uptime.hpp>

#include <thread>

#ifdef __linux__
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#endif

using namespace std::chrono;

static_assert(hlc::boot_source<hlc::system_uptime>);
static_assert(!hlc::uptime_source<system_clock>);

TEST_CASE("the system's uptime runs at the rate of real time") {
  const auto outer_start = steady_clock::now();
  const nanoseconds start = hlc::system_uptime::now();
  const nanoseconds inner = test::measure_duration([] { std::this_thread::sleep_for(50ms); });
  const nanoseconds elapsed = hlc::system_uptime::now() - start;
  const nanoseconds outer = steady_clock::now() - outer_start;
  CHECK(elapsed > inner * 9 / 10);
  CHECK(elapsed < outer * 11 / 10);
}

TEST_CASE("the system's uptime never decreases") {
  int decrease_count = 0;
  nanoseconds previous = hlc::system_uptime::now();
  for (int i = 0; i < 10'000; ++i) {
    const nanoseconds next = hlc::system_uptime::now();
    if (next < previous) ++decrease_count;
    previous = next;
  }
  CHECK(decrease_count == 0);
}

#ifdef __linux__
namespace {

constexpr const char* draft_variable = "HLC_TEST_DRAFT";

/// Runs `command` in a time namespace whose boot time is offset by a day, and returns whether it succeeded.
bool run_in_time_namespace(const std::string& command) {
  const std::string line = "unshare --map-root-user --time --boottime 86400 --fork " + command;
  return std::system(line.c_str()) == 0;  // NOLINT(bugprone-command-processor)
}

}  // namespace

TEST_CASE("a draft that is stamped in another time namespace gets its system time") {
  hlc::device_clock<> clock{test::self, {.max_offset = 5min}};
  if (const char* text = std::getenv(draft_variable)) {  // This is the second process.
    REQUIRE(hlc::system_uptime::now() > 24h);
    REQUIRE(clock.set_time(clock.ask(), system_clock::now()));
    const hlc::timestamp<> stamped = clock.stamp(hlc::draft<>::parse(text).value()).value();
    CHECK(abs(system_clock::now() - stamped.time()) < 10min);
    return;
  }
  const std::string program = "'" + std::filesystem::read_symlink("/proc/self/exe").string() + "'";
  if (!run_in_time_namespace(program + " --list-cases >/dev/null"))
    test::skip("unshare cannot create a time namespace");
  CHECK(run_in_time_namespace("env " + std::string{draft_variable} + '=' + hlc::to_string(clock.draft()) + ' ' +
                              program + " 'a draft that is stamped in another time namespace*'"));
}

TEST_CASE("the boot id is the hash of the kernel's that earlier releases stored") {
  std::string uuid;
  if (!(std::ifstream{"/proc/sys/kernel/random/boot_id"} >> uuid)) test::skip("the kernel's boot id is hidden");
  if (hlc::system_uptime::boots_overlap()) test::skip("this process is in a time namespace");
  uuid.resize(40);
  std::uint64_t expected = 0;
  for (const char character : uuid) expected = expected * 1'000'003 + static_cast<unsigned char>(character);
  CHECK(hlc::system_uptime::boot() == expected);
}
#endif
