#include "support/common.hpp"

#include <hlc/interop/foreign.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using namespace std::chrono;
using namespace test;
using hlc::errc;
using sys = hlc::foreign::system;
using foreign_timestamp = hlc::foreign::stamp;

template <class To>
concept can_ceil_without_node = requires(foreign_timestamp value) { hlc::ceil<To>(value); };

struct format_case {
  std::string_view text;
  foreign_timestamp expected;
  std::string_view canonical_text = text;
};

void check_format_cases(const std::vector<format_case>& cases) {
  for (const auto& [text, expected, canonical_text] : cases) {
    INFO(to_string(expected.from) << ' ' << text);
    const foreign_timestamp actual = hlc::foreign::parse(expected.from, text).value();
    CHECK(actual.from == expected.from);
    CHECK(actual.physical == expected.physical);
    CHECK(actual.counter == expected.counter);
    CHECK(actual.node == expected.node);
    CHECK(to_string(expected).value() == canonical_text);
  }
}

void check_rejected(sys from, errc code, const std::vector<std::string_view>& texts) {
  for (const std::string_view text : texts) {
    INFO(to_string(from) << ' ' << text);
    CHECK(get_error_code(hlc::foreign::parse(from, text)) == code);
  }
}

}  // namespace

// The texts come from each system's documentation, tests and bug reports.
TEST_CASE("each system's published timestamps are parsed and written back") {
  const std::string nil = "00000000-0000-0000-0000-000000000000";
  check_format_cases({
      {"1580361670629466905.0000000001", {sys::cockroachdb, 1580361670629466905, 1}},
      {"1580361670.629466905,1", {sys::cockroachdb, 1580361670629466905, 1}, "1580361670629466905.0000000001"},
      {"42.0000000069", {sys::cockroachdb, 42, 69}},
      {"145.1123456789", {sys::cockroachdb, 145, 1123456789}},
      {"0,123", {sys::cockroachdb, 0, 123}, "0.0000000123"},
      {"1.1,-0", {sys::cockroachdb, 1000000001, 0}, "1000000001.0000000000"},
      {"6490804757246783488", {sys::yugabyte, 1584669130187203, 0}},
      {"6443962128443645952", {sys::yugabyte, 1573232941514562, 0}},
      {"6903626857087148032", {sys::yugabyte, 1685455775656042, 0}},
      {"443852055297916932", {sys::tidb, 1693161221687, 4}},
      {"404411537129996288", {sys::tidb, 1542707584877, 0}},
      {"404411537129996290", {sys::tidb, 1542707584877, 2}},
      {"112069207395991948", {sys::ignite, 1710040396057, 396}},
      {"112491691050598880", {sys::ignite, 1716486985025, 480}},
      {"112211838526816298", {sys::ignite, 1712216774396, 42}},
      {"Timestamp(1583026145, 1)", {sys::mongodb, 1583026145, 1}},
      {"2015-04-24T22:23:42.123Z-1000-0123456789ABCDEF", {sys::actual, 1429914222123, 4096, "0123456789ABCDEF"}},
      {"1970-01-01T00:00:00.000Z-0000-0000000000000000", {sys::actual, 0, 0, "0000000000000000"}},
      {"1970-01-01T00:00:00.020Z-0002-0000000000000001", {sys::actual, 20, 2, "0000000000000001"}},
      {"2001-09-09T01:46:40.000Z-0042-abc", {sys::dart_crdt, 1'000'000'000'000'000, 66, "abc"}},
      {"2001-09-09T01:46:40.000Z-0000-abcd", {sys::dart_crdt, 1'000'000'000'000'000, 0, "abcd"}},
      {"2020-01-01T10:00:00.088064Z-0042-abc", {sys::dart_crdt, 1577872800088064, 66, "abc"}},
      {"1696374425000:0:Client1", {sys::azure_iot, 1696374425000, 0, "Client1"}, "001696374425000:00000:Client1"},
      {"001696374425000:00001:StateStore", {sys::azure_iot, 1696374425000, 1, "StateStore"}},
      {"000000000000000:00000:00000000-0000-0000-0000-000000000000", {sys::azure_iot, 0, 0, nil}},
      {"7386690599959157260/33", {sys::uhlc, 1719847926ULL << 28 | 3695729164 >> 4, 12, "33"}},
      {"7054123566570568799/BC779A06D7E049BD88C3FF3DB0C17FCC",
       {sys::uhlc, 1642416130ULL << 28 | 1797684319 >> 4, 15, "BC779A06D7E049BD88C3FF3DB0C17FCC"}},
      {"7634672182634289856/8e8da0721da2f6b8154d3ce17cf26422",
       {sys::uhlc, 1777585638ULL << 28 | 1584995008 >> 4, 0, "8e8da0721da2f6b8154d3ce17cf26422"}},
  });
}

TEST_CASE("the formats of each system's shell, logs and drivers are parsed") {
  const foreign_timestamp mongo{sys::mongodb, 1583026145, 1}, yugabyte{sys::yugabyte, 1584669130187203, 2};
  for (const auto& [text, expected] : std::vector<std::pair<std::string_view, foreign_timestamp>>{
           {"Timestamp({ t: 1583026145, i: 1 })", mongo},
           {R"({"$timestamp":{"t":1583026145,"i":1}})", mongo},
           {"{\r\n\t\"$timestamp\" : {\"i\" :  1, \"t\" : 1583026145} }", mongo},
           {"6799045521487953921", mongo},
           {"Timestamp{value=6811811109184471247, seconds=1585998365, inc=207}", {sys::mongodb, 1585998365, 207}},
           {"{ physical: 1584669130187203 logical: 2 }", yugabyte},
           {"HT{ physical: 1584669130187203 logical: 2 }", yugabyte},
           {"HT{ physical: 1584669130187203 logical: 2 w: 1 }", yugabyte},
           {"HT{ physical: 1000 }", {sys::yugabyte, 1000, 0}},
           {"HT{ physical: 1000 w: Max }", {sys::yugabyte, 1000, 0}},
           {"P: 1584669130187203 usec, L: 2", yugabyte},
           {"{ physical: 1584669130187203 }", {sys::yugabyte, 1584669130187203, 0}},
           {"<min>", {sys::yugabyte, 0, 0}},
           {"<initial>", {sys::yugabyte, 0, 1}},
           {"HybridTimestamp [physical=2024-03-10 03:13:16:057 +0000, logical=396, composite=112069207395991948]",
            {sys::ignite, 1710040396057, 396}},
           {"6571ed2b6f338330/c4f3", {sys::uhlc, 1701965099ULL << 28 | 1865646896 >> 4, 0, "c4f3"}},
           {"2024-07-01T15:32:06.860479000Z/33", {sys::uhlc, 7386690599959157259 >> 4, 11, "33"}},
       }) {
    INFO(text);
    CHECK(hlc::foreign::parse(expected.from, text).value() == expected);
  }
}

TEST_CASE("a comma selects between CockroachDB's two formats") {
  check_format_cases({
      {"1.1", {sys::cockroachdb, 1, 1'000'000'000}, "1.1000000000"},
      {"1.1,0", {sys::cockroachdb, 1'000'000'001, 0}, "1000000001.0000000000"},
      {"99", {sys::cockroachdb, 99, 0}, "99.0000000000"},
      {"99,0", {sys::cockroachdb, 99'000'000'000, 0}, "99000000000.0000000000"},
      {"1.000000000100000000000000", {sys::cockroachdb, 1, 1}, "1.0000000001"},
      {"1.1000000000,7?", {sys::cockroachdb, 2'000'000'000, 7}, "2000000000.0000000007"},
  });
}

TEST_CASE("letters are read in either case, and a node is kept as written") {
  check_format_cases({
      {"TIMESTAMP(7,8)", {sys::mongodb, 7, 8}, "Timestamp(7, 8)"},
      {"2000-02-29t00:00:00.000z-00ff-a219e7A71cc18912",
       {sys::actual, 951782400000, 255, "a219e7A71cc18912"},
       "2000-02-29T00:00:00.000Z-00FF-a219e7A71cc18912"},
      {"1970-01-01T00:00:00.088000Z-000a-A-b c",
       {sys::dart_crdt, 88000, 10, "A-b c"},
       "1970-01-01T00:00:00.088Z-000A-A-b c"},
  });
}

TEST_CASE("each system's greatest timestamp is accepted, and one more in either field is rejected") {
  const std::vector<format_case> greatest{
      {"9223372036854775807.2147483647", {sys::cockroachdb, 9223372036854775807, 2147483647}},
      {"18446744073709551613", {sys::yugabyte, 4503599627370495, 4093}},
      {"18446744073709551615", {sys::tidb, 70368744177663, 262143}},
      {"9223372036854775807", {sys::ignite, 140737488355327, 65535}},
      {"Timestamp(4294967295, 4294967295)", {sys::mongodb, 4294967295, 4294967295}},
      {"9999-12-31T23:59:59.999Z-FFFF-FFFFFFFFFFFFFFFF", {sys::actual, 253402300799999, 65535, "FFFFFFFFFFFFFFFF"}},
      {"9999-12-31T23:59:59.999999Z-FFFF-", {sys::dart_crdt, 253402300799999999, 65535}},
      {"9223372036854775807:18446744073709551615:a", {sys::azure_iot, 9223372036854775807, UINT64_MAX, "a"}},
      {"18446744073709551615/f", {sys::uhlc, 1152921504606846975, 15, "f"}},
  };
  REQUIRE(greatest.size() == hlc::foreign::systems.size());
  check_format_cases(greatest);
  for (const format_case& greatest_case : greatest) {
    const auto& [from, physical, counter, node] = greatest_case.expected;
    INFO(greatest_case.text);
    CHECK(get_error_code(to_string(foreign_timestamp{from, physical + 1, 0, node})) == errc::out_of_range);
    if (counter < UINT64_MAX)
      CHECK(get_error_code(to_string(foreign_timestamp{from, physical, counter + 1, node})) == errc::out_of_range);
  }
}

TEST_CASE("a field that the system cannot represent is out of range") {
  check_rejected(sys::cockroachdb, errc::out_of_range,
                 {"1.3", "1.2147483648", "1.00000000001", "9223372036854775808", "9999999999999999999,0",
                  "1.9999999999999999999,0", "18446744074,0", "1.18446744073709551615,0", "0,2147483648", "1.1,-1"});
  check_rejected(sys::yugabyte, errc::out_of_range,
                 {"18446744073709551614", "<invalid>", "18446744073709551615", "<max>", "18446744073709551616",
                  "{ physical: 1 logical: 4096 }"});
  check_rejected(sys::tidb, errc::out_of_range, {"0"});
  check_rejected(sys::ignite, errc::out_of_range,
                 {"0", "9223372036854775808",
                  "HybridTimestamp [physical=1970-01-01 00:00:00:002 +0000, logical=2, composite=131075]"});
  check_rejected(sys::uhlc, errc::out_of_range,
                 {"2106-02-07T06:28:16.000000000Z/1", "4148-01-01T00:00:00.000000000Z/1"});
  check_rejected(
      sys::mongodb, errc::out_of_range,
      {"Timestamp(4294967296, 0)", "Timestamp(0, 4294967296)", "Timestamp{value=4294967298, seconds=1, inc=3}"});
  check_rejected(sys::azure_iot, errc::out_of_range, {"9223372036854775808:0:a", "1:18446744073709551616:a"});
}

TEST_CASE("a date that does not exist is rejected") {
  for (const std::string date :
       {"2023-02-29T00:00:00", "2024-02-30T00:00:00", "2100-02-29T00:00:00", "2024-04-31T00:00:00",
        "2024-13-01T00:00:00", "2024-00-01T00:00:00", "2024-01-00T00:00:00", "2024-01-01T24:00:00",
        "2024-01-01T00:60:00", "2016-12-31T23:59:60", "1969-12-31T23:59:59"}) {
    for (const sys from : {sys::actual, sys::dart_crdt}) {
      check_rejected(from, errc::out_of_range, {date + ".000Z-0000-0123456789ABCDEF"});
    }
  }
}

TEST_CASE("malformed text is rejected at its first invalid byte") {
  struct malformed_case {
    sys from;
    std::string_view text;
    std::size_t position;
  };
  for (const auto& [from, text, position] : std::vector<malformed_case>{
           {sys::cockroachdb, "asdf", 0},
           {sys::cockroachdb, "-1.-1,0", 0},
           {sys::cockroachdb, "0,123??", 6},
           {sys::cockroachdb, "1.58e18", 4},
           {sys::tidb, "-1", 0},
           {sys::tidb, " 1", 0},
           {sys::yugabyte, "0x10", 1},
           {sys::ignite, "1.0", 1},
           {sys::mongodb, R"({"$timestamp": 42})", 15},
           {sys::mongodb, R"({"$timestamp": {"t": "1", "i": 2}})", 21},
           {sys::mongodb, R"({"$timestamp": {"t": 1}})", 22},
           {sys::mongodb, R"({"$timestamp": {"t": 1, "i": 2}, "x": 3})", 31},
           {sys::mongodb, "Timestamp(1, -2)", 13},
           {sys::mongodb, "Timestamp(1, 2) ", 15},
           {sys::actual, "10000-01-01T00:00:00.000Z-0000-0123456789ABCDEF", 4},
           {sys::actual, "2015-04-24T22:23:42.123Z-10000-0123456789ABCDEF", 29},
           {sys::actual, "2015-04-24T22:23:42.123Z-001g-0123456789ABCDEF", 28},
           {sys::actual, "2015-04-24T22:23:42.123456Z-1000-0123456789ABCDEF", 23},
           {sys::actual, "2015-04-24T22:23:42.123Z-1000-01234567-9ABCDEF", 38},
           {sys::actual, "2015-04-24T22:23:42.123Z-1000-0123456789ABCD\xC3\xA9", 44},
           {sys::dart_crdt, "2001-09-09T01:46:40.000+02:00-0042-abc", 23},
           {sys::dart_crdt, "2001-09-09T01:46:40.0001Z-0042-abc", 24},
           {sys::dart_crdt, "2001-09-09T01:46:40Z-0042-abc", 19},
           {sys::azure_iot, "1696374425000:A:Client1", 14},
           {sys::azure_iot, "1:2:a:b", 5},
           {sys::uhlc, "1/0", 2},
           {sys::uhlc, "1/033", 2},
           {sys::uhlc, "1/3g", 3},
       }) {
    INFO(to_string(from) << ' ' << text);
    const auto parsed = hlc::foreign::parse(from, text);
    REQUIRE(get_error_code(parsed) == errc::invalid_character);
    CHECK(parsed.error().position() == position);
  }
}

TEST_CASE("an error's message names the field and its value") {
  const auto get_message = [](sys from, std::string_view text) {
    return hlc::foreign::parse(from, text).error().message();
  };
  CHECK(get_message(sys::azure_iot, "1;2") == "timestamp: expected ':' at position 1");
  CHECK(get_message(sys::azure_iot, "1:") == "timestamp: expected a decimal digit at position 2, where the text ends");
  CHECK(get_message(sys::azure_iot, "1:2:") == "node length 0 is below the minimum of 1");
  CHECK(get_message(sys::uhlc, "1/3g") == "node: expected a hex digit at position 3");
  CHECK(get_message(sys::yugabyte, "P: 1 usec, L: 4096") == "counter 4096 exceeds yugabyte's maximum of 4095");
  CHECK(get_message(sys::dart_crdt, "2023-02-29T00:00:00.000Z-0000-a") == "year 2023 has no month 2, day 29");
  CHECK(get_message(sys::mongodb, "Timestamp{value=4294967298, seconds=1, inc=3}") ==
        "the packed value 4294967298 does not match physical time 1 and counter 3");
}

TEST_CASE("std::format writes a system's name, and any timestamp that parse returns") {
  CHECK(std::format("{:>10}", sys::dart_crdt) == " dart_crdt");
  CHECK(std::format("{:.<17}", foreign_timestamp{sys::mongodb, 7, 8}) == "Timestamp(7, 8)..");
  const std::string_view text = "2001-09-09T01:46:40.000Z-0042-host:80";  // to_string rejects the colon.
  CHECK(std::format("{}", hlc::foreign::parse(sys::dart_crdt, text).value()) == text);
}

TEST_CASE("std::format throws for a timestamp that its system cannot represent") {
  CHECK_THROWS_AS(std::format("{}", foreign_timestamp{sys::uhlc, 1, 16, "a"}), hlc::exception);
}

TEST_CASE("truncated text, or a node of the wrong size, is rejected") {
  for (const sys from : hlc::foreign::systems) check_rejected(from, errc::invalid_length, {""});
  check_rejected(sys::cockroachdb, errc::invalid_length, {"1.", "1,"});
  check_rejected(sys::mongodb, errc::invalid_length, {"Timestamp(1, 2"});
  check_rejected(sys::actual, errc::invalid_length,
                 {"0", "2015-04-24", "2015-04-24T22:23:42.123Z-1000-", "2015-04-24T22:23:42.123Z-1000-123456789ABCDEF",
                  "2015-04-24T22:23:42.123Z-1000-0123456789ABCDEF0"});
  check_rejected(sys::azure_iot, errc::invalid_length, {"1:2", "1:2:"});
  check_rejected(sys::uhlc, errc::invalid_length, {"1", "1/", "1/100000000000000000000000000000000"});
}

TEST_CASE("to_string writes only what the system accepts") {
  CHECK(to_string(foreign_timestamp{sys::actual, 20, 2, "1"}).value() ==
        "1970-01-01T00:00:00.020Z-0002-0000000000000001");
  CHECK(to_string(foreign_timestamp{sys::actual, 20, 2, "\r\n"}).value().ends_with("-00000000000000\r\n"));
  CHECK(to_string(foreign_timestamp{sys::mongodb, 1, 2, "ignored"}).value() == "Timestamp(1, 2)");
  CHECK(get_error_code(to_string(foreign_timestamp{sys::actual, 1, 0, "0123456789ABCDEF0"})) == errc::invalid_length);
  CHECK(get_error_code(to_string(foreign_timestamp{sys::actual, 1, 0, "a-b"})) == errc::invalid_character);
  CHECK(get_error_code(to_string(foreign_timestamp{sys::azure_iot, 1, 0, "a:b"})) == errc::invalid_character);
  CHECK(get_error_code(to_string(foreign_timestamp{sys::azure_iot, 1, 0, ""})) == errc::invalid_length);
  CHECK(get_error_code(to_string(foreign_timestamp{sys::uhlc, 1, 0, ""})) == errc::invalid_length);
  CHECK(get_error_code(to_string(foreign_timestamp{sys::uhlc, 1, 0, "0a"})) == errc::invalid_character);
  CHECK(get_error_code(to_string(foreign_timestamp{sys::ignite, 0, 0})) == errc::out_of_range);

  const foreign_timestamp unparsable =
      hlc::foreign::parse(sys::dart_crdt, "2001-09-09T01:46:40.000Z-0042-host:80").value();
  CHECK(unparsable.node == "host:80");
  CHECK(to_string(unparsable).error().position() == 4);
}

TEST_CASE("time() is in each system's own unit, and saturates") {
  const auto noon = sys_days{2024y / March / 10} + 12h;
  const std::uint64_t unix_seconds = 1'710'072'000;
  CHECK((foreign_timestamp{sys::cockroachdb, unix_seconds * 1'000'000'000 + 7'000}.time() == noon + 7us));
  CHECK((foreign_timestamp{sys::mongodb, unix_seconds, 9}.time() == noon));
  CHECK((foreign_timestamp{sys::uhlc, unix_seconds << 28 | 3 << 26, 15}.time() == noon + 750ms));
  for (const sys from : {sys::yugabyte, sys::dart_crdt})
    CHECK((foreign_timestamp{from, unix_seconds * 1'000'000 + 7}.time() == noon + 7us));
  for (const sys from : {sys::tidb, sys::ignite, sys::actual, sys::azure_iot}) {
    CHECK((foreign_timestamp{from, unix_seconds * 1'000 + 7}.time() == noon + 7ms));
  }
  CHECK((foreign_timestamp{sys::azure_iot, INT64_MAX}.time() == (system_clock::time_point::max)()));
}

TEST_CASE("ceil gives the least timestamp that is not below the foreign one") {
  using hlc::packed64;
  using nanos = hlc::basic_wide<nanoseconds>;
  CHECK(*hlc::ceil<packed64>(foreign_timestamp{sys::cockroachdb, 5'000'000, 3}) == make_timestamp<packed64>(5, 3));
  CHECK(*hlc::ceil<packed64>(foreign_timestamp{sys::cockroachdb, 5'000'001, 3}) == make_timestamp<packed64>(6, 0));
  CHECK(*hlc::ceil<packed64>(foreign_timestamp{sys::tidb, 5, 65'536}) == make_timestamp<packed64>(6, 0));
  CHECK(*hlc::ceil<packed64>(foreign_timestamp{sys::mongodb, 5, 65'536}) == make_timestamp<packed64>(5'001, 0));
  CHECK(*hlc::ceil<nanos>(foreign_timestamp{sys::azure_iot, 5, 1ULL << 32}) == make_timestamp<nanos>(5'000'001, 0));
  CHECK(*hlc::ceil<packed64>(foreign_timestamp{sys::uhlc, 11 << 25, 9}) == make_timestamp<packed64>(1'375, 9));
  CHECK(*hlc::ceil<nanos>(foreign_timestamp{sys::uhlc, 1, 9}) == make_timestamp<nanos>(4, 0));  // 3.73 ns
  CHECK(*hlc::ceil<nanos>(foreign_timestamp{sys::uhlc, UINT64_MAX >> 4}) ==
        make_timestamp<nanos>(4'294'967'295'999'999'997, 0));
  CHECK(get_error_code(hlc::ceil<nanos>(foreign_timestamp{sys::azure_iot, INT64_MAX})) == errc::out_of_range);

  CHECK(*hlc::ceil<hlc::text29>(foreign_timestamp{sys::actual, 5, 3, "1"}, peer) ==
        make_timestamp<hlc::text29>(5, 3, peer));
  STATIC_REQUIRE(can_ceil_without_node<packed64>);
  STATIC_REQUIRE(!can_ceil_without_node<hlc::text29>);
}

TEST_CASE("a value that names no system is rejected") {
  const auto invalid_system = static_cast<sys>(9);  // NOLINT(*EnumCastOutOfRange)
  CHECK_THROWS_AS(hlc::foreign::parse(invalid_system, "1"), hlc::exception);
}
