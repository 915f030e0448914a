#include "support/common.hpp"

#include <hlc/snapshot.hpp>

using namespace test;
using hlc::errc;
using hlc::visibility;

TEMPLATE_TEST_CASE("an interval classifies versions, and a restart keeps its limit", "", HLC_PACKINGS) {
  auto read = hlc::uncertainty_interval<TestType>::make(make_timestamp<TestType>(t0, 4), 500ms).value();
  const auto last_uncertain = make_timestamp<TestType>(t0 + 500, max_counter<TestType>, hlc::node_id{0xFFFFFFFF});
  CHECK(read.classify(make_timestamp<TestType>(t0, 4)) == visibility::visible);
  CHECK(read.classify(make_timestamp<TestType>(t0, 5)) == visibility::uncertain);
  CHECK(read.classify(last_uncertain) == visibility::uncertain);
  CHECK(read.classify(make_timestamp<TestType>(t0 + 501, 0)) == visibility::future);

  read.restart_at(make_timestamp<TestType>(t0 + 400, 0));
  read.restart_at(make_timestamp<TestType>(t0 + 100, 0));
  CHECK(read.read_at() == make_timestamp<TestType>(t0 + 400, 0));
  CHECK(read.limit() == last_uncertain);
}

TEMPLATE_TEST_CASE("an interval needs a finite limit, and saturates", "", HLC_PACKINGS) {
  using interval = hlc::uncertainty_interval<TestType>;
  CHECK(get_error_code(interval::make({}, hlc::unlimited)) == errc::invalid_argument);
  CHECK(get_error_code(interval::make({}, -1ms)) == errc::invalid_argument);
  CHECK(interval::make({}, -1ms).error().message().ends_with("but is -1 ms"));
  CHECK(interval::make(make_timestamp<TestType>(TestType::max_physical - 1, 0), 1s)->limit().physical() ==
        TestType::max_physical);
}

TEMPLATE_TEST_CASE("wait_until_past waits until the wall clock is past the timestamp plus max_offset", "",
                   HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = 500ms});
  const auto commit = clk.tick();
  CHECK(hlc::time_until_past(clk, commit).value() == 501ms);
  clk.source().advance(500ms);
  CHECK(measure_duration([&] { CHECK(get_error_code(hlc::wait_until_past(clk, commit, 10ms)) == errc::timed_out); }) >=
        10ms);
  CHECK(hlc::wait_until_past(clk, commit, 0s).error().message() ==
        "timeout 0 s expired before the wall clock passed 2026-10-12T08:00:00.123Z plus max_offset 500 ms");
  clk.source().advance(1ms);
  CHECK(hlc::wait_until_past(clk, commit, 0s));
  clk.source().advance(1h);
  CHECK(hlc::time_until_past(clk, commit).value() == 0ms);
  CHECK(hlc::time_until_past(clk, make_timestamp<TestType>(t0 * 100, 0)).value() == (std::chrono::nanoseconds::max)());
  CHECK(get_error_code(hlc::wait_until_past(clk, commit, -1s)) == errc::invalid_argument);
  CHECK(get_error_code(hlc::wait_until_past(clk, make_timestamp<TestType>(TestType::max_physical, 0),
                                            hlc::unlimited)) == errc::out_of_range);

  clk.source().set((std::chrono::sys_seconds::max)());
  CHECK(get_error_code(hlc::wait_until_past(clk, commit, 1s)) == errc::out_of_range);

  auto unlimited_clock = make_manual_clock<TestType>({.max_offset = hlc::unlimited});
  CHECK(get_error_code(hlc::wait_until_past(unlimited_clock, commit, 1s)) == errc::invalid_argument);
}

TEST_CASE("wait_until_past on the system clock") {
  hlc::clock<> clk{self, {.max_offset = 20ms}};
  const auto commit = clk.tick();
  REQUIRE(hlc::wait_until_past(clk, commit, hlc::unlimited));
  CHECK((std::chrono::system_clock::now() >= commit.time() + 21ms));
}

namespace {

struct imprecise_source : hlc::manual_source {
  static constexpr std::chrono::nanoseconds fine_error{2'000};
};

}  // namespace

TEST_CASE("under a millisecond, wait_until_past allows for the source's error on both nodes") {
  hlc::clock<imprecise_source, hlc::basic_wide<std::chrono::nanoseconds>> clk{{.max_offset = 250us}};
  const auto commit = clk.tick();
  CHECK(hlc::time_until_past(clk, commit).value() == 254'001ns);
  clk.source().advance(254us);
  CHECK(get_error_code(hlc::wait_until_past(std::as_const(clk), commit, 0s)) == errc::timed_out);
  clk.source().advance(1ns);
  CHECK(hlc::wait_until_past(clk, commit, 0s));
}
