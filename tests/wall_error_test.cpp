#include "support/catch.hpp"

#include <hlc/wall_error.hpp>

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>

namespace {

using bound_result = hlc::result<std::chrono::microseconds>;

bool is_unsynchronised_error(const bound_result& bound, const std::string& reason) {
  return !bound && bound.error().code() == hlc::errc::unsynchronised &&
         bound.error().message().find(reason) != std::string::npos;
}

}  // namespace

#if defined(__linux__) && !defined(__ANDROID__)

namespace {

bound_result read_from_fake_kernel(int state, long maxerror, long esterror, int status = STA_PLL) {
  return hlc::detail::read_wall_error([=](timex* response) {
    CHECK(response->modes == 0);  // anything else would adjust the clock
    response->maxerror = maxerror;
    response->esterror = esterror;
    response->status = status;
    return state;
  });
}

}  // namespace

TEST_CASE("wall_error is the kernel's bound, around a leap second too") {
  const int state = GENERATE(TIME_OK, TIME_INS, TIME_DEL, TIME_OOP, TIME_WAIT);
  const long maxerror = GENERATE(1, 500, 23'417, 15'999'999);
  CHECK(read_from_fake_kernel(state, maxerror, 310).value().count() == maxerror);
  CHECK(read_from_fake_kernel(state, maxerror, 310, STA_PLL | STA_NANO).value().count() ==
        maxerror);  // still in microseconds
}

TEST_CASE("wall_error gives no bound when the kernel reports an unsynchronized wall clock") {
  const int status = GENERATE(STA_UNSYNC, STA_CLOCKERR, STA_PPSFREQ, STA_PPSTIME, STA_PPSTIME | STA_PPSJITTER,
                              STA_PPSFREQ | STA_PPSWANDER);
  CHECK(is_unsynchronised_error(read_from_fake_kernel(TIME_ERROR, 23'417, 310, status), "rtcsync"));
}

TEST_CASE("wall_error gives no bound at the kernel's cap of 16 s, or below zero") {
  CHECK(is_unsynchronised_error(read_from_fake_kernel(TIME_OK, GENERATE(16'000'000, 16'000'001, -1), 310),
                                "no time service"));
  CHECK(is_unsynchronised_error(read_from_fake_kernel(TIME_OK, 16'000'000, 310), "state 0 and maxerror 16000000 us"));
}

TEST_CASE("a zero that the time service did not measure is not a bound, however long it has grown") {
  const long esterror = GENERATE(0, 16'000'000);  // The first is systemd-timesyncd's, the second linuxptp's.
  CHECK(is_unsynchronised_error(read_from_fake_kernel(TIME_OK, 500L * GENERATE(0, 1, 33, 2048), esterror),
                                "gives no bound"));
  CHECK(read_from_fake_kernel(TIME_OK, 1'003, esterror).value().count() == 1'003);  // This cannot have grown from zero.
}

TEST_CASE("wall_error keeps the cause when the call fails") {
  const int error_number = GENERATE(EFAULT, EINVAL, ENODEV, EOPNOTSUPP, EPERM, ENOSYS);
  const bound_result bound = hlc::detail::read_wall_error([=](timex* /*response*/) {
    errno = error_number;
    return -1;
  });
  REQUIRE(is_unsynchronised_error(bound, std::generic_category().message(error_number)));
  CHECK(bound.error().cause() == std::error_code{error_number, std::generic_category()});
}

TEST_CASE("wall_error agrees with this machine's kernel") {
  timex before{}, after{};
  int state = 0;
  bound_result bound = hlc::wall_error();
  for (int attempt = 0; attempt < 100; ++attempt) {  // until the kernel's values are stable across the call
    before = after = {};
    state = ::adjtimex(&before);
    bound = hlc::wall_error();
    if (::adjtimex(&after) == state && after.maxerror == before.maxerror && after.esterror == before.esterror) break;
  }
  CAPTURE(state, before.maxerror, before.esterror);
  if (state < 0 || state == TIME_ERROR) {
    CHECK(is_unsynchronised_error(bound, state < 0 ? "adjtimex failed" : "no time service"));
  } else if (bound) {
    CHECK(bound->count() == before.maxerror);
  } else {
    CHECK((before.esterror == 0 || before.esterror >= 16'000'000 || before.maxerror >= 16'000'000));
  }
}

#else

TEST_CASE("wall_error gives no bound on a system that has no such call") {
  CHECK(is_unsynchronised_error(hlc::wall_error(), "this system"));
}

#endif
