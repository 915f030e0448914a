// The stateless rules. The vectors hold the rest of next_after's cases.
#include "support/common.hpp"

#include <limits>

using namespace test;
using namespace std::chrono;
using hlc::errc;

TEMPLATE_TEST_CASE("check is inclusive, and rounds its limit up", "", HLC_PACKINGS) {
  const auto is_accepted = [](std::int64_t lead, hlc::time_limit limit) {
    return hlc::check(make_timestamp<TestType>(t0 + lead, max_counter<TestType>), to_time_point(t0) + 999us, limit)
        .has_value();
  };
  const auto is_last_accepted = [&](std::int64_t lead, hlc::time_limit limit) {
    return is_accepted(lead, limit) && !is_accepted(lead + 1, limit);
  };
  CHECK(is_last_accepted(0, 0s));
  CHECK(is_last_accepted(1, 1ns));
  CHECK(is_last_accepted(1, duration<int, std::pico>{1}));
  CHECK(is_last_accepted(500, 500ms));
  CHECK(is_last_accepted(501, 500'001us));
  CHECK(is_last_accepted(1100, 1.1s));
  CHECK(is_last_accepted(334, duration<unsigned, std::ratio<1, 3>>{1}));
  CHECK(is_last_accepted(31'556'952'000'000, years{1000}));
  CHECK(is_last_accepted(67'288'236'032, duration<float, std::milli>{67'288'236'032.F}));
  CHECK(is_last_accepted(1035, duration<short, std::ratio<1001, 30'000>>{31}));
  CHECK(is_accepted(-t0, 0s));
}

TEMPLATE_TEST_CASE("no limit overflows, and a negative one is rejected", "", HLC_PACKINGS) {
  const auto get_status = [](hlc::time_limit limit) {
    return get_error_code(hlc::check(make_timestamp<TestType>(t0 * 100, 0), to_time_point(t0), limit));
  };
  CHECK(!get_status(hlc::unlimited));
  CHECK(!get_status((milliseconds::max)()));
  CHECK(!get_status((seconds::max)()));
  CHECK(!get_status((duration<std::int64_t, std::ratio<1001, 30'000>>::max)()));
  CHECK(!get_status(duration<float, std::milli>{3e21F}));
  CHECK(!get_status((duration<std::int64_t, std::ratio<3600>>::max)()));
  CHECK(!get_status((duration<std::uint64_t, std::milli>::max)()));
  CHECK(!get_status(duration<double>{std::numeric_limits<double>::infinity()}));
  CHECK(get_status((nanoseconds::max)()) == errc::too_far_ahead);  // 292 years
  CHECK(get_status(-1ns) == errc::invalid_argument);
  CHECK(get_status((nanoseconds::min)()) == errc::invalid_argument);
  CHECK(get_status(duration<double>{std::numeric_limits<double>::quiet_NaN()}) == errc::invalid_argument);
}

TEMPLATE_TEST_CASE("check rejects what no clock would observe", "", HLC_PACKINGS) {
  const auto greatest = make_timestamp<TestType>(TestType::max_physical, 0);
  CHECK(get_error_code(hlc::check(greatest, to_time_point(t0), 1s)) == errc::too_far_ahead);
  CHECK(get_error_code(hlc::check(greatest, to_time_point(t0), hlc::unlimited)) == errc::out_of_range);
}

TEST_CASE("too_far_ahead gives both times and the limit") {
  const hlc::error e = hlc::check(make_timestamp<hlc::text29>(4'070'908'800'000, 0), to_time_point(t0), 500ms).error();
  CHECK((e.remote_time() == sys_days{2099y / 1 / 1}));
  CHECK((e.wall_time() == to_time_point(t0)));
  CHECK(e.limit() == 500ms);
  CHECK(e.message() ==
        "the timestamp is too far ahead: its time is 2099-01-01T00:00:00.000Z, this node's wall clock reads "
        "2026-10-12T08:00:00.123Z, and max_offset is 500 ms; either clock may be the wrong one");

  const hlc::error fine =
      hlc::check(make_timestamp<hlc::basic_wide<nanoseconds>>(t0 * 1'000'000 + 250'001, 0), to_time_point(t0), 250us)
          .error();
  CHECK((fine.remote_time<nanoseconds>() == to_time_point(t0) + 250'001ns));
  CHECK(fine.message().find("08:00:00.123250001Z") != std::string::npos);
  CHECK(fine.message().find("250 us") != std::string::npos);
}

TEMPLATE_TEST_CASE("next_after carries, and does not wrap", "", HLC_PACKINGS) {
  CHECK(hlc::next_after(make_timestamp<TestType>(t0, max_counter<TestType>), to_time_point(-1), peer).value() ==
        make_timestamp<TestType>(t0 + 1, 0, peer));
  CHECK(get_error_code(hlc::next_after(make_timestamp<TestType>(TestType::max_physical, max_counter<TestType>),
                                       to_time_point(t0), peer)) == errc::out_of_range);
  CHECK(get_error_code(hlc::next_after(make_timestamp<TestType>(t0, 0), (sys_seconds::max)(), peer)) ==
        errc::out_of_range);
}
