// Formatting and signed columns. sql/ has the real databases.
#include "support/common.hpp"

#include <hlc/interop/sql.hpp>
#include <hlc/readable.hpp>

#include <iomanip>
#include <sstream>
#include <version>

#ifdef HLC_TEST_FMT
#include <hlc/interop/fmt.hpp>
#endif

using namespace test;

namespace {
constexpr auto packed = make_timestamp<hlc::packed64>(t0, 10);
}

TEST_CASE("streams and Catch2 print timestamps") {
  std::ostringstream out;
  out << std::hex << std::setw(22) << packed << ' ' << self;
  CHECK(out.str() == "  001791792000123-000A 3F2A9C1B");
  CHECK(Catch::StringMaker<hlc::timestamp<hlc::packed64>>::convert(packed) == "001791792000123-000A");
}

#ifdef __cpp_lib_format
TEST_CASE("std::format prints timestamps, node ids, errors and codes") {
  CHECK(std::format("{:<9}|", self) == "3F2A9C1B |");
  CHECK(std::format("{}", hlc::errc::too_far_ahead) == "too_far_ahead");
  CHECK(std::format("{}", hlc::node_id::parse("{}").error()) == "a node id must be 8 bytes long, not 2");
  STATIC_REQUIRE(std::formattable<hlc::timestamp<hlc::wide96>, char>);
  CHECK(std::format("{0} {0:*>22}", packed) == "001791792000123-000A **001791792000123-000A");
}
#endif

#ifdef HLC_TEST_FMT
TEST_CASE("{fmt} prints timestamps") {
  CHECK(fmt::format("{0} {0:*>22}", packed) == "001791792000123-000A **001791792000123-000A");
}
#endif

TEST_CASE("the readable form is UTC over the whole range") {
  CHECK(hlc::readable(make_timestamp<hlc::text29>(t0, 10)) == "2026-10-12T08:00:00.123Z counter=10 node=3F2A9C1B");
  CHECK(hlc::readable(make_timestamp<hlc::packed64>(951'868'799'999, 0)) == "2000-02-29T23:59:59.999Z counter=0");
  CHECK(hlc::readable(make_timestamp<hlc::packed64>(281'474'976'710'655, 0)) == "10889-08-02T05:31:50.655Z counter=0");
  CHECK(hlc::readable(make_timestamp<hlc::wide96>(UINT64_MAX, UINT32_MAX)) ==
        "584556019-04-03T14:25:51.615Z counter=4294967295");
}

TEST_CASE("a signed column takes the lower half of the range") {
  const auto last_to_fit = make_timestamp<hlc::packed64>((std::int64_t{1} << 47) - 1, 0xFFFF);
  CHECK(hlc::to_int64(last_to_fit).value() == INT64_MAX);
  CHECK(hlc::from_int64<hlc::packed64>(INT64_MAX).value() == last_to_fit);
  CHECK(hlc::from_int64<hlc::packed64>(0x01A12F202C7B000A).value() == packed);
  CHECK(get_error_code(hlc::to_int64(make_timestamp<hlc::packed64>(std::int64_t{1} << 47, 0))) ==
        hlc::errc::out_of_range);
  CHECK(get_error_code(hlc::from_int64<hlc::packed64>(-1)) == hlc::errc::out_of_range);
}
