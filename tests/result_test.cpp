#include "support/common.hpp"

#include <expected>
#include <memory>
#include <optional>
#include <string>

using namespace test;
using hlc::errc;

TEST_CASE("a result checks every access") {
  hlc::result<int> outcome = hlc::error{errc::out_of_range, "too big"};
  CHECK_THROWS_AS(*outcome, hlc::exception);
  CHECK(outcome.value_or(3) == 3);
  try {
    outcome.value();
    FAIL("value() did not throw");
  } catch (const hlc::exception& e) {
    CHECK(e.code() == errc::out_of_range);
    CHECK(std::string{e.what()} == "too big");
  }
  outcome = 7;
  CHECK(outcome.value_or(3) == 7);
  CHECK_THROWS_AS(outcome.error(), hlc::exception);
}

TEST_CASE("a result owns what it holds") {
  hlc::result<std::unique_ptr<int>> box = std::make_unique<int>(4);
  const std::unique_ptr<int> taken = std::move(box).value();
  CHECK(*taken == 4);

  hlc::result<void> copy;
  {
    const hlc::result<void> original = hlc::error{errc::storage_failed, std::string(100, 'x')};
    copy = original;
  }
  CHECK(copy.error().message() == std::string(100, 'x'));
}

TEST_CASE("a result converts as its value would") {
  const hlc::result<std::optional<int>> nothing = std::nullopt;
  const hlc::result<std::optional<int>> something = 3;
  CHECK(!nothing.value());
  CHECK(something.value() == 3);
}

static_assert(hlc::result<int>{2}.transform([](int n) { return n * 3; }).value() == 6);

TEST_CASE("and_then and transform pass a value on, or stop at the first error") {
  const auto half = [](int n) -> hlc::result<int> {
    if (n % 2 != 0) return hlc::error{errc::out_of_range, "odd: " + std::to_string(n)};
    return n / 2;
  };
  const hlc::result<int> twelve = 12;
  CHECK(twelve.and_then(half).and_then(half).value() == 3);
  CHECK(twelve.and_then(half).and_then(half).and_then(half).and_then(half).error().message() == "odd: 3");
  CHECK(twelve.transform([](int n) { return std::to_string(n); }).value() == "12");
  CHECK(hlc::node_id::parse("0000002A").transform(&hlc::node_id::value).value() == 42);

  int calls = 0;
  const auto count = [&](int /*n*/) { ++calls; };
  CHECK(half(4).transform(count).and_then([&] { return half(8); }).value() == 4);
  CHECK(half(5).transform(count).transform([&] { return ++calls; }).error().message() == "odd: 5");
  CHECK(calls == 1);

  hlc::result<std::unique_ptr<int>> box = std::make_unique<int>(4);
  const auto unboxed = std::move(box).transform([](std::unique_ptr<int> taken) { return *taken; });
  CHECK(unboxed.value() == 4);
}

namespace {

using expected_int = std::expected<int, hlc::error>;
const hlc::error too_big{errc::out_of_range, "too big"};

}  // namespace

static_assert(std::derived_from<hlc::result<int>, expected_int>);
static_assert(std::derived_from<hlc::result<void>, std::expected<void, hlc::error>>);

TEST_CASE("a result converts to and from std::expected") {
  const expected_int from_value = hlc::result<int>{3};
  const expected_int from_error = hlc::result<int>{too_big};
  CHECK(from_value.value() == 3);
  CHECK(from_error.error().code() == errc::out_of_range);

  hlc::result<int> converted = from_value;
  CHECK(*converted == 3);
  converted = from_error;
  CHECK_THROWS_AS(converted.value(), hlc::exception);
  converted = std::unexpected{hlc::error{errc::timed_out, "late"}};
  CHECK(get_error_code(converted) == errc::timed_out);

  const hlc::result<void> failed = std::unexpected{too_big};
  CHECK_THROWS_AS(*failed, hlc::exception);
  const hlc::result<std::unique_ptr<int>> moved =
      std::expected<std::unique_ptr<int>, hlc::error>{std::make_unique<int>(4)};
  CHECK(**moved == 4);
}

TEST_CASE("conversion keeps a false value and an error apart") {
  const hlc::result<bool> is_false = std::expected<bool, hlc::error>{false};
  const hlc::result<bool> failed{std::expected<bool, hlc::error>{std::unexpect, too_big}};
  const std::expected<bool, hlc::error> converted_false = is_false;
  const std::expected<bool, hlc::error> converted_failure = failed;
  CHECK(!converted_false.value());
  CHECK(!converted_failure.has_value());

  hlc::result<bool> original = false;
  const hlc::result<bool> copy{original};
  original = true;
  CHECK(!copy.value());
  const hlc::result<long> widened{hlc::result<int>{too_big}};
  CHECK(get_error_code(widened) == errc::out_of_range);
}

TEST_CASE("or_else recovers from an error, and passes a value on") {
  const auto recover = [](const hlc::error& failure) -> hlc::result<int> {
    return static_cast<int>(failure.message().size());
  };
  CHECK(hlc::result<int>{too_big}.or_else(recover).value() == 7);
  CHECK(hlc::result<int>{3}.or_else(recover).value() == 3);
  CHECK(hlc::result<void>{too_big}.or_else([](const hlc::error& /*failure*/) { return hlc::result<void>{}; }));
}

TEST_CASE("transform_error keeps a checked result only for an hlc::error") {
  const hlc::result<int> failed = too_big;
  const auto located = failed.transform_error([](const hlc::error& failure) { return failure.at("row 2"); });
  STATIC_REQUIRE(std::same_as<decltype(located), const hlc::result<int>>);
  CHECK(located.error().message() == "row 2: too big");

  const std::expected<int, std::error_code> coded = failed.transform_error(&hlc::error::code);
  CHECK((coded.error() == errc::out_of_range));
  CHECK(hlc::result<int>{3}.transform_error(&hlc::error::message).value() == 3);
  CHECK(hlc::result<void>{too_big}.transform_error(&hlc::error::message).error() == "too big");
}

TEST_CASE("and_then accepts a function that returns std::expected") {
  const auto increment = [](int& value) { return expected_int{++value}; };
  hlc::result<int> number = 1;
  CHECK(number.and_then(increment).value() == 2);
  CHECK(*number == 2);
}

TEST_CASE("a result compares with a value") {
  const auto parsed = hlc::timestamp<>::parse("001791792000123-000A-3F2A9C1B");
  CHECK((parsed == make_timestamp<hlc::text29>(t0, 10)));
  CHECK((parsed != make_timestamp<hlc::text29>(t0, 11)));
  CHECK((hlc::result<int>{too_big} != 3));
}
