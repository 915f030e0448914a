#include "support/common.hpp"
#include "support/small_fleet.hpp"

using namespace test;
using hlc::errc;

namespace {

/// Here a wider node would spill into the counter. And unlike small_fleet's, this cannot run at compile time.
struct unmasked_fleet : small_fleet {
  static encoded_type encode(hlc::stamp_fields f) { return f.physical << 20 | f.counter << 8 | f.node; }
};

}  // namespace

TEMPLATE_TEST_CASE(
    "a node that the packing would truncate is rejected in every new timestamp, and read from stored text", "",
    small_fleet, unmasked_fleet) {
  using timestamp_type = hlc::timestamp<TestType>;
  using clock_type = hlc::clock<hlc::manual_source, TestType>;
  constexpr hlc::node_id wide{0x101};
  CHECK_THROWS_AS((clock_type{wide, {.max_offset = 1s}}), hlc::exception);
  CHECK(get_error_code(timestamp_type::make(t0, 0, wide)) == errc::invalid_argument);
  CHECK(timestamp_type::make(t0, 0, wide).error().message() ==
        "the packing would truncate node id 00000101 to 00000001");
  std::string text = hlc::to_string(make_timestamp<TestType>(t0, 0, hlc::node_id{1}));
  CHECK(timestamp_type::parse(text.replace(text.size() - 3, 3, "101"))->node() == wide);
  CHECK(get_error_code(hlc::convert<TestType>(make_timestamp<hlc::text29>(t0, 0, wide))) == errc::invalid_argument);
  CHECK(get_error_code(hlc::next_after(timestamp_type{}, to_time_point(t0), wide)) == errc::invalid_argument);

  constexpr hlc::node_id widest{0xFF};
  CHECK(clock_type{widest, {.max_offset = 1s}}.tick().encode() == 0x1FF);
  CHECK(timestamp_type::last_at(to_time_point(1)).value() >= make_timestamp<TestType>(1, 0xFFF, widest));
}
