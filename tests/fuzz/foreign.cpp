// hlc::foreign against a reference parser, which uses the C library's regular expressions and calendar.

#include "../support/require.hpp"
#include "input.hpp"

#include <hlc/hlc.hpp>
#include <hlc/interop/foreign.hpp>

#include <regex.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace test {
namespace {

using sys = hlc::foreign::system;
using foreign_timestamp = hlc::foreign::stamp;
using uint128 = __uint128_t;

constexpr uint128 power_of_two(int power) { return uint128{1} << power; }

/// A system's unit and range, with a sample of each of its formats.
struct system_description {
  sys from;
  uint128 units_per_second;
  uint128 physical_end;
  uint128 counter_end;
  std::vector<std::string> samples;
};

const std::vector<system_description> system_descriptions{
    {sys::cockroachdb,
     1'000'000'000,
     power_of_two(63),
     power_of_two(31),
     {"1580361670629466905.0000000001", "15.629466905,1?"}},
    {sys::yugabyte,
     1'000'000,
     power_of_two(52),
     power_of_two(12),
     {"18446744073709551613", "{ physical: 15 logical: 4095 }", "{ physical: 15 }",
      "HT{ physical: 15 logical: 2 w: 1 }", "HT{ physical: 15 w: Max }", "P: 15 usec, L: 2", "<initial>"}},
    {sys::tidb, 1'000, power_of_two(46), power_of_two(18), {"443852055297916932"}},
    {sys::ignite,
     1'000,
     power_of_two(47),
     power_of_two(16),
     {"9112069207395991948", "HybridTimestamp [physical=1970-01-01 00:00:00:002 +0000, logical=2, composite=131074]"}},
    {sys::mongodb,
     1,
     power_of_two(32),
     power_of_two(32),
     {"Timestamp(4294967295, 1)", "Timestamp({ t: 15, i: 1 })", R"({"$timestamp":{"i":1,"t":15}})", "6799045521",
      "Timestamp{value=4294967298, seconds=1, inc=2}"}},
    {sys::actual, 1'000, 253'402'300'800'000, power_of_two(16), {"2016-02-29T22:23:42.123Z-1000-0123456789ABCDEF"}},
    {sys::dart_crdt, 1'000'000, 253'402'300'800'000'000, power_of_two(16), {"1970-01-31T10:00:00.088064Z-0042-abc"}},
    {sys::azure_iot, 1'000, power_of_two(63), power_of_two(64), {"1696374425000:1:StateStore"}},
    {sys::uhlc,
     power_of_two(28),
     power_of_two(60),
     power_of_two(4),
     {"76346721826/8e8da0721da2f6b8154d3ce17cf26422", "6571ed2b6f338330/c4", "2106-02-07T06:28:15.860479000Z/33"}},
};

/// The groups of a match of the whole text, in either case, or none. A ~ in the pattern is any white space.
std::vector<std::string> match_groups(const std::string& pattern, const std::string& text) {
  struct expression : regex_t {
    ~expression() { regfree(this); }
  };
  static std::map<std::string, expression> compiled;
  const auto [entry, is_new] = compiled.try_emplace(pattern);
  if (is_new) {
    std::string whole = "^";
    for (const char c : pattern) whole += c == '~' ? "[ \t\r\n]*" : std::string{c};
    require(regcomp(&entry->second, (whole + '$').c_str(), REG_EXTENDED | REG_ICASE) == 0, pattern);
  }
  std::string terminated = text;
  std::replace(terminated.begin(), terminated.end(), '\0', '\1');
  std::array<regmatch_t, 11> found{};
  if (regexec(&entry->second, terminated.c_str(), found.size(), found.data(), 0) != 0) return {};
  std::vector<std::string> groups;
  groups.reserve(found.size());
  for (const regmatch_t& at : found) {
    groups.push_back(at.rm_so < 0 ? "" : std::string(text.begin() + at.rm_so, text.begin() + at.rm_eo));
  }
  return groups;
}

/// Saturates far above 64 bits.
uint128 parse_decimal(const std::string& digits) {
  uint128 value = 0;
  for (const char c : digits) value = std::min(value * 10 + static_cast<unsigned>(c - '0'), power_of_two(80));
  return value;
}

/// The seconds since 1970 of the date in groups 1 to 6. A date that does not exist is one that timegm changes.
std::optional<uint128> to_unix_seconds(const std::vector<std::string>& groups) {
  const std::array<int, 6> written{std::stoi(groups[1]) - 1900, std::stoi(groups[2]) - 1, std::stoi(groups[3]),
                                   std::stoi(groups[4]),        std::stoi(groups[5]),     std::stoi(groups[6])};
  std::tm t{};
  const std::array<int*, 6> fields{&t.tm_year, &t.tm_mon, &t.tm_mday, &t.tm_hour, &t.tm_min, &t.tm_sec};
  for (std::size_t i = 0; i < 6; ++i) *fields[i] = written[i];
  const std::time_t seconds = timegm(&t);
  for (std::size_t i = 0; i < 6; ++i) {
    if (*fields[i] != written[i]) return {};
  }
  if (seconds < 0) return {};
  return static_cast<uint128>(seconds);
}

std::optional<foreign_timestamp> make_if_in_range(const system_description& description, uint128 physical,
                                                  uint128 counter, std::string node = {}) {
  if (physical >= description.physical_end || counter >= description.counter_end) return {};
  if ((description.from == sys::tidb || description.from == sys::ignite) && physical + counter == 0) return {};
  if (description.from == sys::yugabyte && physical == description.physical_end - 1 && counter >= 4094) return {};
  return foreign_timestamp{description.from, static_cast<std::uint64_t>(physical), static_cast<std::uint64_t>(counter),
                           std::move(node)};
}

std::optional<foreign_timestamp> parse_reference(const system_description& description, const std::string& text) {
  const std::string day = "([0-9]{4})-([0-9]{2})-([0-9]{2})", time = "([0-9]{2}):([0-9]{2}):([0-9]{2})";
  const std::string date = day + 'T' + time + "[.]", n = "([0-9]+)", id = "/([1-9A-F][0-9A-F]{0,31})";
  const auto extended_json = [&](const std::string& first, const std::string& second) {
    return R"([{]~"[$]timestamp"~:~[{]~")" + first + "\"~:~" + n + "~,~\"" + second + "\"~:~" + n + "~[}]~[}]";
  };
  const auto unpacked = [&](uint128 whole, const std::string& node) {
    return make_if_in_range(description, whole / description.counter_end, whole % description.counter_end, node);
  };
  std::vector<std::string> groups;
  const auto matches = [&](sys from, const std::string& pattern) {
    if (from == description.from) groups = match_groups(pattern, text);
    return !groups.empty();
  };
  if (matches(sys::cockroachdb, "([0-9]+)([.]([0-9]+))?,(-0+|([0-9]+))[?]?")) {
    return make_if_in_range(description,
                            parse_decimal(groups[1]) * description.units_per_second + parse_decimal(groups[3]),
                            parse_decimal(groups[5]));
  }
  if (matches(sys::cockroachdb, "([0-9]+)([.]([0-9]{1,10})0*)?")) {
    return make_if_in_range(description, parse_decimal(groups[1]),
                            parse_decimal((groups[3] + "0000000000").substr(0, 10)));
  }
  if (matches(sys::mongodb, "Timestamp[(]~" + n + "~,~" + n + "~[)]") ||
      matches(sys::mongodb, extended_json("t", "i")) ||
      matches(sys::mongodb, "Timestamp[(]~[{]~t~:~" + n + "~,~i~:~" + n + "~[}]~[)]") ||
      matches(sys::yugabyte, "P:~" + n + "~usec,~L:~" + n) || matches(sys::yugabyte, "<min>") ||
      matches(sys::azure_iot, n + ':' + n + ":([^:]+)")) {
    return make_if_in_range(description, parse_decimal(groups[1]), parse_decimal(groups[2]), groups[3]);
  }
  const std::string logged = "[{]~physical~:~" + n + "(~logical~:~" + n + ")?";
  if (matches(sys::yugabyte, logged + "~[}]") ||
      matches(sys::yugabyte, "HT" + logged + "(~w~:~(" + n + "|Max))?~[}]")) {
    return parse_decimal(groups[6]) < power_of_two(64)
               ? make_if_in_range(description, parse_decimal(groups[1]), parse_decimal(groups[3]))
               : std::nullopt;
  }
  if (matches(sys::mongodb, "Timestamp[{]value=" + n + ",~seconds=" + n + ",~inc=" + n + "[}]")) {
    const auto by_parts = make_if_in_range(description, parse_decimal(groups[2]), parse_decimal(groups[3]));
    return by_parts == unpacked(parse_decimal(groups[1]), "") ? by_parts : std::nullopt;
  }
  if (matches(sys::mongodb, extended_json("i", "t")))
    return make_if_in_range(description, parse_decimal(groups[2]), parse_decimal(groups[1]));
  if (matches(sys::yugabyte, "<initial>")) return make_if_in_range(description, 0, 1);
  if (matches(sys::actual, date + "([0-9]{3})Z-([0-9A-F]{4})-([^-\x80-\xFF]{16})") ||
      matches(sys::dart_crdt, date + "([0-9]{3}|[0-9]{6})Z-([0-9A-F]{4})-(.*)")) {
    const std::optional<uint128> seconds = to_unix_seconds(groups);
    if (!seconds) return {};
    const uint128 part =
        parse_decimal(groups[7]) * description.units_per_second / (groups[7].size() == 3 ? 1'000 : 1'000'000);
    return make_if_in_range(description, *seconds * description.units_per_second + part,
                            std::stoul(groups[8], nullptr, 16), groups[9]);
  }
  if (matches(sys::yugabyte, n) || matches(sys::tidb, n) || matches(sys::ignite, n) || matches(sys::mongodb, n) ||
      matches(sys::uhlc, n + id)) {
    return unpacked(parse_decimal(groups[1]), groups[2]);
  }
  if (matches(sys::uhlc, "([0-9A-F]{16})" + id)) return unpacked(std::stoull(groups[1], nullptr, 16), groups[2]);
  if (matches(sys::uhlc, date + "([0-9]{9})Z" + id) && to_unix_seconds(groups)) {
    return unpacked((to_unix_seconds(groups).value_or(0) * 1'000'000'000 + parse_decimal(groups[7])) *
                        power_of_two(32) / 1'000'000'000,
                    groups[8]);
  }
  if (matches(sys::ignite, "HybridTimestamp~[[]physical=" + day + '~' + time + ":([0-9]{3})~[+]0000,~logical=" + n +
                               ",~composite=" + n + "]")) {
    const auto by_parts = make_if_in_range(
        description, to_unix_seconds(groups).value_or(power_of_two(64)) * 1'000 + parse_decimal(groups[7]),
        parse_decimal(groups[8]));
    if (by_parts == unpacked(parse_decimal(groups[9]), "")) return by_parts;
  }
  return {};
}

/// The result must not be below the foreign timestamp, and its predecessor must be.
template <class To>
void check_ceil(const system_description& description, const foreign_timestamp& value) {
  const std::pair<uint128, uint128> target{uint128{value.physical} * To::unit::period::den, value.counter};
  const auto is_below = [&](uint128 physical, uint128 counter) {
    return std::pair{physical * description.units_per_second, counter} < target;
  };
  const uint128 max_counter = power_of_two(To::counter_bits) - 1;
  const auto actual = hlc::ceil<To>(value);
  if (!actual) return require(is_below(To::max_physical, max_counter), "ceil rejected a timestamp that fits");
  require(!is_below(actual->physical(), actual->counter()), "ceil is below its argument");
  if (actual->counter() > 0) {
    require(is_below(actual->physical(), actual->counter() - 1), "ceil is not the least such timestamp");
  } else if (actual->physical() > 0) {
    require(is_below(actual->physical() - 1, max_counter), "ceil is not the least such timestamp");
  }
}

/// Gives the text written, if there is one.
std::optional<std::string> check_round_trip(const system_description& description, const foreign_timestamp& value) {
  const bool readable = description.from != sys::dart_crdt || value.node.find(':') == std::string::npos;
  const bool valid = readable && make_if_in_range(description, value.physical, value.counter);
  const hlc::result<std::string> text = to_string(value);
  require(text.has_value() == valid, "to_string accepted or rejected the wrong timestamp");
  if (!text) return {};
  require(parse_reference(description, *text) == value, "it was written as another timestamp: ", *text);
  require(*hlc::foreign::parse(description.from, *text) == value, "it was read back as another timestamp: ", *text);
  return *text;
}

void check_text(const system_description& description, const std::string& text) {
  context = to_string(description.from) + ' ' + text;
  const hlc::result<foreign_timestamp> actual = hlc::foreign::parse(description.from, fenced{text}.view());
  const std::optional<foreign_timestamp> expected = parse_reference(description, text);
  require(actual.has_value() == expected.has_value(), actual ? "invalid text was accepted" : "valid text was rejected");
  if (!actual)
    return require(actual.error().position() < std::max<std::size_t>(text.size(), 1),
                   "the error position is past the end");
  require(*actual == expected, "the parsed value is wrong");
  check_round_trip(description, *actual);
}

}  // namespace
}  // namespace test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace test;
  for (const system_description& description : system_descriptions) {
    for (const std::string& sample : description.samples)
      sweep(sample, [&](const std::string& text) { check_text(description, text); });
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace test;
  if (size == 0) return 0;
  input in{{data, size}};
  const system_description& description = system_descriptions[in.number(1) % system_descriptions.size()];
  check_text(description, std::string(data + 1, data + size));
  const std::string& sample = description.samples[in.number(1) % description.samples.size()];
  check_text(description, in.mangle(sample));

  foreign_timestamp value = *hlc::foreign::parse(description.from, sample);
  for (std::uint64_t* part : {&value.physical, &value.counter}) {
    const std::uint64_t shift = in.number(1) % 64;
    *part = in.number(8) >> shift;
  }
  context = to_string(description.from) + ' ' + std::to_string(value.physical) + ' ' + std::to_string(value.counter);
  check_ceil<hlc::packed64>(description, value);
  check_ceil<hlc::basic_packed<std::chrono::seconds, 32>>(description, value);
  check_ceil<hlc::basic_wide<std::chrono::nanoseconds>>(description, value);
  if (const auto text = check_round_trip(description, value); text && text->size() > 3)
    check_text(description, in.mangle(*text));
  return 0;
}
