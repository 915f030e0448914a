#include <hlc/timestamp.hpp>

static_assert(std::same_as<hlc::timestamp<>, hlc::timestamp<hlc::text29>>);  // before any other header is included

#include "support/common.hpp"
#include "support/small_fleet.hpp"

#include <hlc/lww_register.hpp>

#include <optional>
#include <set>

using namespace test;
using namespace std::chrono;
using hlc::errc;

static_assert(std::is_trivially_copyable_v<hlc::timestamp<hlc::text29>>);
static_assert(std::is_trivially_copyable_v<hlc::timestamp<hlc::wide96>>);
static_assert(sizeof(hlc::timestamp<hlc::packed64>) == 8);
static_assert(make_timestamp<hlc::packed64>(t0, 10).encode() == 0x01A12F202C7B000A);
static_assert(hlc::timestamp<hlc::text29>::decode(make_timestamp<hlc::text29>(t0, 10).encode())->node() == self);
static_assert(hlc::timestamp<hlc::wide96>::decode(make_timestamp<hlc::wide96>(t0, 10).encode())->counter() == 10);
static_assert(hlc::timestamp<hlc::text29>::parse("001791792000123-000g-3F2A9C1B").error().position() == 19);

template <class T>
concept decodes_as_packed = requires(T value) { hlc::timestamp<hlc::packed64>::decode(value); };
static_assert(decodes_as_packed<std::int64_t> && !decodes_as_packed<double>);

template <class From>
concept converts_without_node = requires(hlc::timestamp<From> t) { hlc::convert<hlc::text29>(t); };
static_assert(converts_without_node<hlc::text29> && !converts_without_node<hlc::packed64>);

TEMPLATE_TEST_CASE("make rejects what does not fit", "", HLC_PACKINGS) {
  using timestamp_type = hlc::timestamp<TestType>;
  CHECK(get_error_code(timestamp_type::make(-1, 0)) == errc::out_of_range);
  CHECK(get_error_code(timestamp_type::make(0, -1)) == errc::out_of_range);
  CHECK(get_error_code(timestamp_type::make(0, std::uint64_t{max_counter<TestType>} + 1)) == errc::out_of_range);
  CHECK(timestamp_type::make(0, 0).value() == timestamp_type{});
  CHECK(make_timestamp<TestType>(1, 2, peer).node() == (TestType::has_node ? peer : hlc::node_id{}));
}

TEMPLATE_TEST_CASE("first_at and last_at bound a millisecond", "", HLC_PACKINGS) {
  using timestamp_type = hlc::timestamp<TestType>;
  CHECK(timestamp_type::first_at(to_time_point(t0) + 999us).value() ==
        make_timestamp<TestType>(t0, 0, hlc::node_id{0}));
  CHECK(timestamp_type::last_at(to_time_point(t0)).value() ==
        make_timestamp<TestType>(t0, max_counter<TestType>, hlc::node_id{0xFFFFFFFF}));
  CHECK(timestamp_type::first_at(sys_days{2026y / 10 / 12})->physical() == 1'791'763'200'000);
  CHECK(timestamp_type::first_at(sys_time<duration<double>>{duration<double>{1.5}})->physical() == 1500);
  CHECK(timestamp_type::first_at(to_time_point(-1))->physical() == 0);
  CHECK(get_error_code(timestamp_type::first_at((sys_seconds::max)())) == errc::out_of_range);
}

TEST_CASE("make names the field that is out of range") {
  CHECK(hlc::timestamp<>::make(-1, 0).error().message() ==
        "physical -1 is outside the packing's range of 0 to 999999999999999");
  CHECK(hlc::timestamp<>::make(0, 65'536).error().message() ==
        "counter 65536 is outside the packing's range of 0 to 65535");
}

TEMPLATE_TEST_CASE("from_time has counter 0 and the given node, and rejects a time outside the range", "",
                   HLC_PACKINGS) {
  using timestamp_type = hlc::timestamp<TestType>;
  CHECK(timestamp_type::from_time(to_time_point(t0) + 999us, peer).value() == make_timestamp<TestType>(t0, 0, peer));
  CHECK(timestamp_type::from_time(to_time_point(0), peer).value() == make_timestamp<TestType>(0, 0, peer));
  CHECK(get_error_code(timestamp_type::from_time(to_time_point(-1), peer)) == errc::out_of_range);
  CHECK(get_error_code(timestamp_type::from_time((sys_seconds::max)(), peer)) == errc::out_of_range);
}

TEST_CASE("replicas that import a value and a tombstone of the same millisecond converge") {
  using record = hlc::lww_register<std::optional<int>>;
  record with_value;
  record with_tombstone;
  with_value.assign(7, hlc::timestamp<>::from_time(to_time_point(t0), self).value());
  with_tombstone.assign(std::nullopt, hlc::timestamp<>::from_time(to_time_point(t0), peer).value());

  CHECK(!with_tombstone.merge(with_value));
  CHECK(with_value.merge(with_tombstone));
  CHECK((with_value == with_tombstone));
}

TEST_CASE("from_time rejects a node id that the packing would truncate") {
  CHECK(get_error_code(hlc::timestamp<small_fleet>::from_time(to_time_point(t0), peer)) == errc::invalid_argument);
}

TEMPLATE_TEST_CASE("time() saturates", "", HLC_PACKINGS) {
  CHECK((make_timestamp<TestType>(t0, 5).time() == to_time_point(t0)));
  const auto latest = make_timestamp<TestType>(TestType::max_physical, 0).time();
  CHECK((latest > system_clock::now() + years{200}));
}

TEMPLATE_TEST_CASE("adjacent timestamps hash to distinct buckets", "", HLC_PACKINGS) {
  std::set<std::size_t> buckets;
  for (int i = 0; i < 1024; ++i) {
    buckets.insert(std::hash<hlc::timestamp<TestType>>{}(make_timestamp<TestType>(t0 + i / 32, i % 32)) % 1024);
  }
  CHECK(buckets.size() > 580);  // 1,024 random values fill 647 buckets, with a standard deviation of 10
}
