#include "support/common.hpp"

#include <optional>
#include <string>
#include <system_error>
#include <type_traits>

using namespace test;
using hlc::errc;

TEST_CASE("an error copies any text that is not a literal") {
  char buffer[] = "disk full";  // NOLINT(*-avoid-c-arrays)
  const char* pointer = buffer;
  const hlc::error from_array{errc::storage_failed, buffer};
  const hlc::error from_pointer{errc::storage_failed, pointer};
  buffer[0] = '?';
  CHECK(from_array.message() == "disk full");
  CHECK(from_pointer.message() == "disk full");
}

TEST_CASE("an error keeps the system's cause through copies and at()") {
  const std::error_code full_disk = std::make_error_code(std::errc::no_space_on_device);
  const hlc::error original{errc::storage_failed, "cannot write", full_disk};
  const hlc::error located = original.at_element(2).at("node.hlc");
  CHECK(located.code() == errc::storage_failed);
  CHECK(located.cause() == std::errc::no_space_on_device);
  CHECK(located.message() == "node.hlc: element 2: cannot write");
  CHECK(!hlc::error{errc::storage_failed, "cannot write"}.cause());
}

TEST_CASE("an error has no arguments but those of its own code") {
  const hlc::error plain{errc::too_far_ahead, "mine"};
  CHECK(plain.message() == "mine");
  CHECK(plain.limit() == 0ns);
  CHECK(plain.retry_after() == 0ns);
  CHECK(!plain.element());

  const hlc::error full_counter = hlc::error::counter_exhausted<std::chrono::seconds>(3);
  CHECK(full_counter.retry_after() == 3s);
  CHECK(full_counter.position() == 0);
  CHECK(full_counter.remote_time().time_since_epoch() == 0s);
  CHECK(full_counter.at_element(0).element() == 0U);
}

TEMPLATE_TEST_CASE("a rejected timestamp passes after retry_after, and no sooner", "", HLC_PACKINGS,
                   hlc::basic_wide<std::chrono::nanoseconds>) {
  auto clk = make_manual_clock<TestType>({.max_offset = 500ms});
  const auto remote = hlc::timestamp<TestType>::last_at(to_time_point(t0 + 520)).value();
  CHECK(clk.observe(remote).error().retry_after() == 20ms);
  clk.source().advance(20ms - 1ns);
  CHECK(clk.observe(remote).error().retry_after() == typename TestType::unit{1});
  clk.source().advance(1ns);
  CHECK(clk.observe(remote));
}

TEST_CASE("a message formats each kind of argument, and only when it is requested") {
  using hlc::detail::make_error;
  using std::chrono::microseconds;
  constexpr hlc::error numbers = make_error(errc::out_of_range, "{} {} '{}' {} {1}", UINT64_MAX, -7, ':', "name");
  CHECK(numbers.message() == "18446744073709551615 -7 ':' name -7");

  const hlc::error times =
      make_error(errc::timed_out, "{}, {}, {}, {}, {}", hlc::detail::as_time<microseconds>(1'000'001),
                 hlc::detail::as_duration<microseconds>(2'000), -1500ms, hlc::detail::as_limit(hlc::unlimited),
                 hlc::detail::as_node(0x2A));
  CHECK(times.message() == "1970-01-01T00:00:01.000001Z, 2 ms, -1500 ms, unlimited, 0000002A");
}

TEST_CASE("braces in a user's text are not placeholders") {
  CHECK(hlc::error{errc::storage_failed, "row {} of {0}"}.message() == "row {} of {0}");
  CHECK(hlc::error::invalid_character(std::string{"{}"}, 4).message() == "{} at position 4");
}

static_assert(std::is_nothrow_copy_constructible_v<hlc::exception> &&
              std::is_nothrow_copy_assignable_v<hlc::exception>);

TEST_CASE("a copy of an exception outlives the original") {
  std::optional<hlc::exception> original{hlc::error{errc::storage_failed, std::string(100, 'x')}};
  const hlc::exception copy = *original;
  original.reset();
  CHECK(copy.error().message() == std::string(100, 'x'));
}

TEST_CASE("errc converts to std::error_code") {
  const std::error_code code = errc::too_far_ahead;
  CHECK(code);
  CHECK((code == errc::too_far_ahead));
  CHECK((code != errc::out_of_range));
  CHECK((code != std::error_code{code.value(), std::generic_category()}));
  CHECK(code.message() == "too_far_ahead");
  CHECK(std::string{code.category().name()} == "hlc");
  CHECK(code.category().message(256 + code.value()) == "unknown");
}

#define HLC_CHECK_NAME(code) CHECK(hlc::to_string(errc::code) == #code)

TEST_CASE("every code has its name") {
  HLC_CHECK_NAME(invalid_length);
  HLC_CHECK_NAME(invalid_character);
  HLC_CHECK_NAME(out_of_range);
  HLC_CHECK_NAME(too_far_ahead);
  HLC_CHECK_NAME(counter_exhausted);
  HLC_CHECK_NAME(invalid_argument);
  HLC_CHECK_NAME(timed_out);
  HLC_CHECK_NAME(storage_failed);
  HLC_CHECK_NAME(storage_missing);
  HLC_CHECK_NAME(storage_locked);
  HLC_CHECK_NAME(storage_damaged);
  HLC_CHECK_NAME(storage_mismatch);
  HLC_CHECK_NAME(forked);
  HLC_CHECK_NAME(unsynchronised);
  HLC_CHECK_NAME(would_block);
  CHECK(hlc::to_string(errc{}) == "unknown");
}
