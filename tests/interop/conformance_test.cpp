// The test vectors, and the conformance kit that runs them.
#include "support/common.hpp"
#include "support/temporary_directory.hpp"

#include <hlc/interop/conformance.hpp>

#include <algorithm>
#include <cctype>
#include <compare>
#include <string>
#include <string_view>
#include <tuple>

using namespace test;
namespace kit = hlc::conformance;

namespace {

const std::string hlc_json = read_file(HLC_TEST_VECTORS);
const std::string protocol_json = read_file(std::filesystem::path{HLC_TEST_VECTORS}.replace_filename("protocol.json"));
const std::vector<kit::scope> non_client_scopes{kit::scope::server, kit::scope::reference_app};

kit::vectors parse_vectors(const std::string& text) { return kit::vectors::from_text(text).value(); }

std::string replace_first(std::string text, std::string_view original, std::string_view replacement) {
  const std::size_t index = text.find(original);
  REQUIRE(index != std::string::npos);
  return text.replace(index, original.size(), replacement);
}

/// The number of cases for `packing`, counted directly from the JSON.
std::size_t count_cases(const std::string& packing, const std::string& text) {
  nlohmann::json json = nlohmann::json::parse(text);  // Not const, so that a missing section reads as empty.
  std::size_t count = 0;
  for (const auto& entry : json["encode"]) count += entry.count(packing);
  for (const auto& entry : json["convert"]) count += entry["from"] == packing ? 1U : 0U;
  for (const auto& entry : json["version_vector"]) count += entry["packing"] == packing ? 1U : 0U;
  for (const auto& entry : json["runs"]) {
    count += static_cast<std::size_t>(std::count(entry["packings"].begin(), entry["packings"].end(), packing));
  }
  for (const char* section : {"parse", "compare", "node_from_uuid", "next_after"}) {
    if (packing == "text29") count += json[section].size();
  }
  return count;
}

template <class Packing>
void check_cases_pass(const std::string& text, const std::string& like, std::size_t expected_skip_count = 0) {
  const kit::report report = kit::check_packing<Packing>(parse_vectors(text), like);
  INFO(report.text());
  CHECK(report.ok());
  CHECK(report.skipped.size() == expected_skip_count);
  CHECK(report.passed == count_cases(like, text) - expected_skip_count);
}

void check_every_packing_passes(const std::string& text) {
  check_cases_pass<hlc::text29>(text, "text29");
  check_cases_pass<hlc::packed64>(text, "packed64");
  check_cases_pass<hlc::wide96>(text, "wide96");
}

template <class Adapter>
void check_report_contains(const std::string& text, std::initializer_list<std::string_view> expected_parts) {
  const std::string output = kit::check_clock<Adapter>(parse_vectors(text), "text29").text();
  INFO(output);
  for (const std::string_view part : expected_parts) CHECK(output.contains(part));
}

enum class bug : std::uint8_t {
  none,
  drops_remote_counter,
  checks_absolute_offset,
  treats_zero_as_unlimited,
  issues_remote_node,
  compares_node_first,
  ignores_letter_case,
  writes_fifth_digit,
  wraps_before_waiting,
  waits_instead_of_carrying,
};

/// A clock with only tick and receive, which always fails on a full counter.
template <bug Bug>
struct receiving_clock {
  static constexpr hlc::overflow fixed_on_overflow = hlc::overflow::fail;
  std::optional<std::int64_t> max_offset;
  kit::library_clock<hlc::text29> inner;
  kit::stamp last;

  explicit receiving_clock(const kit::clock_setup& setup)
      : max_offset{Bug == bug::treats_zero_as_unlimited && setup.max_offset == 0 ? std::nullopt : setup.max_offset},
        inner{{setup.node, max_offset, fixed_on_overflow}} {}

  static bool less(kit::stamp left, kit::stamp right) {
    const bool node_decides = left.physical == right.physical && left.node != right.node;
    return Bug == bug::compares_node_first && node_decides ? left.node < right.node : left < right;
  }
  auto tick(std::int64_t wall_time) {
    return inner.tick(wall_time).transform([&](kit::stamp issued) { return last = issued; });
  }
  hlc::result<kit::stamp> receive(std::int64_t wall_time, kit::stamp remote) {
    const bool is_behind = remote > last && max_offset && std::cmp_greater(wall_time - *max_offset, remote.physical);
    if (Bug == bug::checks_absolute_offset && is_behind) return hlc::error{hlc::errc::too_far_ahead, "too far behind"};
    if (Bug == bug::drops_remote_counter) remote.counter = 0;
    return inner.receive(wall_time, remote).transform([&](kit::stamp issued) {
      return last = {issued.physical, issued.counter, Bug == bug::issues_remote_node ? remote.node : issued.node};
    });
  }
};

/// A clock with only tick and observe, which has no max_offset and does not expose its state.
struct observing_clock {
  static constexpr std::optional<std::int64_t> fixed_max_offset = std::nullopt;
  kit::library_clock<hlc::text29> inner;

  explicit observing_clock(const kit::clock_setup& setup) : inner{{setup.node, fixed_max_offset, setup.on_overflow}} {}
  auto tick(std::int64_t wall_time) { return inner.tick(wall_time); }
  hlc::result<void> observe(std::int64_t wall_time, kit::stamp remote) {
    return inner.observe(wall_time, remote).transform([](auto) {});
  }
};

/// A clock written from the text protocol's specification, with no code of the library.
template <hlc::overflow Mode, bug Bug = bug::none>
struct protocol_clock {
  static constexpr hlc::overflow fixed_on_overflow = Mode;
  static constexpr std::optional<std::int64_t> fixed_max_offset = std::nullopt;
  kit::stamp last;

  explicit protocol_clock(const kit::clock_setup& setup) : last{0, 0, setup.node.value()} {}

  static std::weak_ordering compare_text(std::string_view left, std::string_view right) {
    const auto compare_bytes = [](unsigned char a, unsigned char b) {
      return Bug == bug::ignores_letter_case ? std::toupper(a) <=> std::toupper(b) : a <=> b;
    };
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(), compare_bytes);
  }
  hlc::result<kit::stamp> tick(std::int64_t wall_time) {
    if (std::cmp_greater(wall_time, last.physical)) return last = {static_cast<std::uint64_t>(wall_time), 0, last.node};
    if (last.counter < 0xFFFF || Bug == bug::writes_fifth_digit) {
      return last = {last.physical, last.counter + 1, last.node};
    }
    if (Mode == hlc::overflow::carry && Bug != bug::waits_instead_of_carrying) {
      return last = {last.physical + 1, 0, last.node};
    }
    if (Bug == bug::wraps_before_waiting) last.counter = 0;
    return hlc::error{hlc::errc::counter_exhausted, "the call would block"};
  }
  hlc::result<kit::stamp> observe(std::int64_t /*wall_time*/, kit::stamp remote) {
    return last = std::max(last, kit::stamp{remote.physical, remote.counter, last.node});
  }
  hlc::result<kit::stamp> restore(std::int64_t wall_time, kit::stamp stored) { return observe(wall_time, stored); }
};

/// A waiting clock whose adapter simulates the wait by advancing the wall time.
struct simulated_wait_clock : protocol_clock<hlc::overflow::wait> {
  using protocol_clock::protocol_clock;

  hlc::result<kit::stamp> tick(std::int64_t wall_time) {
    hlc::result<kit::stamp> issued = protocol_clock::tick(wall_time);
    while (!issued) issued = protocol_clock::tick(++wall_time);
    return issued;
  }
};

struct counter_dropping_packing : hlc::packed64 {
  static hlc::result<hlc::stamp_fields> decode(std::uint64_t word) { return hlc::stamp_fields{word >> 16, 0, 0}; }
};

/// Keeps only the low byte of a node id, so its clocks cannot have the node ids that the runs name.
struct narrow_node_packing : hlc::text29 {
  static encoded_type encode(hlc::stamp_fields fields) {
    return text29::encode({fields.physical, fields.counter, fields.node & 0xFFU});
  }
};

/// Rejects lower case, as a client may, and with a code and position of its own.
struct upper_case_packing : hlc::text29 {
  static hlc::result<hlc::stamp_fields> decode(std::string_view text) {
    if (text.find_first_of("abcdef") == std::string_view::npos && text29::decode(text)) return text29::decode(text);
    return hlc::error{hlc::errc::invalid_argument, "the text is not a timestamp"};
  }
  static hlc::result<hlc::stamp_fields> decode(const encoded_type& encoded) { return text29::decode(encoded); }
};

/// The message of the error from loading `text`.
std::string get_load_error(const std::string& text) {
  const hlc::error failure = kit::vectors::from_text(text).error();
  CHECK(failure.code() == hlc::errc::invalid_argument);
  return failure.message();
}

/// The message of the exception from checking `text`.
std::string get_check_error(const std::string& text, std::string_view like = "text29") {
  const kit::vectors cases = parse_vectors(text);
  try {
    std::ignore = kit::check_packing<hlc::text29>(cases, like);
  } catch (const hlc::exception& thrown) {
    return thrown.what();
  }
  return "no exception";
}

}  // namespace

TEST_CASE("every case of hlc.json passes on every packing that it names") { check_every_packing_passes(hlc_json); }

TEST_CASE("the library passes protocol.json, and skips the two comparisons of raw lower case") {
  check_cases_pass<hlc::text29>(protocol_json, "text29", 2);
}

TEST_CASE("a file of each version loads and passes") {
  check_every_packing_passes(read_file(HLC_FIXTURES "/vectors-v1.json"));
  check_every_packing_passes(read_file(HLC_FIXTURES "/vectors-v2.json"));
  check_cases_pass<hlc::text29>(read_file(HLC_FIXTURES "/vectors-v3.json"), "text29", 2);
}

TEST_CASE("a clock that follows the specification and compares bytes passes protocol.json") {
  // 19 comparisons and 11 runs.
  check_report_contains<protocol_clock<hlc::overflow::carry>>(protocol_json, {"passed: 30, failed: 0, skipped: 0"});
}

TEST_CASE("a case-insensitive comparison fails protocol.json, also for a client") {
  using collating_clock = protocol_clock<hlc::overflow::carry, bug::ignores_letter_case>;
  const kit::report report =
      kit::check_clock<collating_clock>(parse_vectors(protocol_json), "text29", non_client_scopes);
  CHECK(report.failures.size() == 2);
  CHECK(report.text().contains("compare \"lower case sorts after upper case\": expected 1, got -1\n"));
}

TEST_CASE("a clock that waits on a full counter passes protocol.json, and skips only the carries") {
  const std::initializer_list<std::string_view> expected_parts{
      "\"a burst fills the counter and carries\": it needs its on_overflow\n",
      "\"an observed counter that is nearly full\": it needs its on_overflow\n", "passed: 28, failed: 0, skipped: 2"};
  check_report_contains<protocol_clock<hlc::overflow::wait>>(protocol_json, expected_parts);
  check_report_contains<simulated_wait_clock>(protocol_json, expected_parts);
}

TEST_CASE("a clock that mishandles a full counter fails protocol.json") {
  using enum hlc::overflow;
  check_report_contains<protocol_clock<wait, bug::writes_fifth_digit>>(
      protocol_json, {"fifth counter digit\", step 1: expected [1791792000124, 0], got [1791792000123, 65536]\n"});
  check_report_contains<protocol_clock<wait, bug::wraps_before_waiting>>(
      protocol_json, {"fifth digit\", step 2: expected [1791792030124, 1], got [1791792030123, 1]\n"});
  check_report_contains<protocol_clock<carry, bug::waits_instead_of_carrying>>(
      protocol_json, {"fifth counter digit\", step 1: expected [1791792000124, 0], got counter_exhausted\n"});
  check_report_contains<protocol_clock<fail>>(protocol_json, {"fifth counter digit\": it needs its on_overflow\n"});
}

TEST_CASE("a client skips the cases for servers and for the reference app") {
  kit::vectors cases = parse_vectors(protocol_json);
  std::erase_if(cases.runs, [](const auto& run) { return run.on_overflow == hlc::overflow::wait; });  // They sleep.
  const kit::report server_report = kit::check_packing<upper_case_packing>(cases, "text29");
  CHECK(server_report.failures.size() == 3);

  const kit::report client_report = kit::check_packing<upper_case_packing>(cases, "text29", non_client_scopes);
  INFO(client_report.text());
  CHECK(client_report.ok());
  CHECK(client_report.text().contains("skipped \"lower case\": it applies only to the server\n"));
  CHECK(client_report.text().contains("stored stamp\": it applies only to the reference_app\n"));
}

TEST_CASE("the runs pass on a packing whose node id is narrower than theirs") {
  CHECK(kit::check_clock<kit::library_clock<narrow_node_packing>>(parse_vectors(hlc_json), "text29").ok());
}

TEST_CASE("a byte-order mark, CRLF and 10.0 for 10 do not change the result") {
  std::string windows_text = "\xEF\xBB\xBF";
  for (const char byte : replace_first(hlc_json, R"("counter": 10,)", R"("counter": 10.0,)")) {
    if (byte == '\n') windows_text += '\r';
    windows_text += byte;
  }
  check_cases_pass<hlc::text29>(windows_text, "text29");
}

TEST_CASE("a wrong expectation fails, in every section") {
  const auto get_failed_section = [](std::string_view original, std::string_view replacement) {
    const kit::vectors cases = parse_vectors(replace_first(hlc_json, original, replacement));
    const kit::report report = kit::check_packing<hlc::text29>(cases, "text29");
    REQUIRE(report.failures.size() == 1);
    return report.failures[0].section;
  };
  CHECK(get_failed_section("000000000000005-0001", "000000000000005-0002") == "encode");
  CHECK(get_failed_section(R"("position": 14)", R"("position": 13)") == "parse");
  CHECK(get_failed_section(R"("canonical": "001791792000123-000A-3F2A9C1B")", R"("error": "any")") == "parse");
  CHECK(get_failed_section(R"("stamps": -1)", R"("stamps": 1)") == "compare");
  CHECK(get_failed_section(R"(4C6E", "node": "3F2A9C1B")", R"(4C6E", "node": "3F2A9C1C")") == "node_from_uuid");
  CHECK(get_failed_section("001791792000123-0004-00000000", "001791792000123-0005-00000000") == "next_after");
  CHECK(get_failed_section(R"("expect": "001791792000123-000A")", R"("error": "out_of_range")") == "convert");
  CHECK(get_failed_section(R"("canonical": "")", R"("canonical": "*")") == "version_vector");
  CHECK(get_failed_section(R"("too_far_ahead", "element": 1)", R"("too_far_ahead", "element": 2)") == "runs");
}

TEST_CASE("a clock with few operations and fixed settings is skipped only where its result would differ") {
  check_report_contains<receiving_clock<bug::none>>(
      hlc_json, {"slow\": it needs observe\n", "carries\": it needs its on_overflow\n", "cases passed: 36, failed: 0"});
  check_report_contains<observing_clock>(hlc_json,
                                         {"1970\": it needs its max_offset\n", "cases passed: 12, failed: 0"});
}

TEST_CASE("a report names the case, the step and both values") {
  check_report_contains<receiving_clock<bug::drops_remote_counter>>(
      hlc_json, {"exchange messages\", step 2: expected [100, 2], got [100, 1]\n"});
  check_report_contains<receiving_clock<bug::checks_absolute_offset>>(
      hlc_json, {"wall\", step 0: expected [1791792000123, 0], got too_far_ahead"});
  check_report_contains<receiving_clock<bug::treats_zero_as_unlimited>>(
      hlc_json, {"step 1: expected too_far_ahead, got [1791792000124, 1]"});
  check_report_contains<receiving_clock<bug::issues_remote_node>>(hlc_json,
                                                                  {"got [100, 2] with the wrong node, 62FB195D\n"});
  check_report_contains<receiving_clock<bug::compares_node_first>>(
      hlc_json, {"compare \"counter outranks node\": expected -1, got 1\n"});
  CHECK(kit::check_packing<counter_dropping_packing>(parse_vectors(hlc_json), "packed64").failures.at(0).actual ==
        "01A12F202C7B000A, which decodes to 001791792000123-0000");
}

TEST_CASE("a report of no cases is not ok") {
  CHECK(!kit::check_clock<observing_clock>({}, "packed64").ok());
  CHECK(!kit::check_packing<hlc::packed64>(parse_vectors(protocol_json), "packed64").ok());
}

TEST_CASE("an unknown packing name throws") {
  CHECK(get_check_error(hlc_json, "packed") == R"(like is "packed", expected one of ["text29","packed64","wide96"])");
  CHECK_THROWS_AS(kit::check_clock<observing_clock>({}, "packed"), hlc::exception);
}

TEST_CASE("loading rejects a malformed or newer file, and names the field and its value") {
  const auto get_error = [](std::string_view original, std::string_view replacement) {
    return get_load_error(replace_first(hlc_json, original, replacement));
  };
  const std::string first_run = R"(runs "two devices edit one record; B is 30 s slow": )";
  const std::string packings = R"(["text29", "packed64", "wide96"])";
  const std::string deep_array = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK(get_error(R"("version": 2)", R"("version": 4, "new": 0)") == "version is 4, expected an integer from 1 to 3");
  CHECK(get_error(R"("compare": [)", R"("contrast": [)") == R"(the section "contrast" is unknown)");
  CHECK(get_error(R"("op": "observe")", R"("op": "ob\nserve")")
            .starts_with(first_run + R"(step 1: op is "ob\nserve", expected one of ["tick",)"));
  CHECK(get_error(R"(["text29",)", R"(["text30",)").starts_with(first_run + R"(packings[0] is "text30", expected)"));
  CHECK(get_error(packings, "null") == first_run + "packings is null, expected an array");
  CHECK(get_error(packings, deep_array) == first_run + "packings[0] is an array, expected a string");
  CHECK(get_error(R"("on": "B")", R"("on": "Z")") == first_run + R"(step 1: nodes has no key "Z")");
  CHECK(get_error(R"("repeat": 65536)", R"("repeat": 1000001)")
            .ends_with("step 0: repeat is 1000001, expected an integer from 1 to 1000000"));
  CHECK(get_error("[100, 0]", "[100, 0.5]").ends_with("expect[1] is 0.5, expected an integer from 0 to 4294967295"));
  CHECK(get_error("[100, 0]", "[100, 0, 0]").ends_with("expect is an array, expected [physical, counter]"));
  CHECK(get_load_error(replace_first(protocol_json, R"(true, "expect": [)", R"("yes", "expect": [)"))
            .ends_with(R"(may_wait is "yes", expected true or false)"));
  CHECK(get_load_error(R"({"version": 3, "parse": {}})") == "parse is an object, expected an array");
  CHECK(get_load_error("[]") == "the file is an array, expected an object");
  CHECK(get_load_error("{\n \"version\": 1,\n ]").contains("line 3, column 2"));
  CHECK(get_load_error(std::string(kit::vectors::max_size + 1, ' ')) ==
        "the size of 2097153 bytes exceeds max_size of 2097152");
  CHECK(kit::vectors::load("absent.json").error().message().starts_with("absent.json: "));
}

TEST_CASE("a malformed case throws, and is not reported as a failure of the packing") {
  const auto get_error = [](std::string_view original, std::string_view replacement) {
    return get_check_error(replace_first(hlc_json, original, replacement));
  };
  CHECK(get_error(R"("counter": 1,)", "") == R"(encode "padding": the entry has no key "counter")");
  CHECK(get_error(R"("5")", R"("-5")") == R"(encode "padding": physical is "-5", expected an unsigned 64-bit decimal)");
  CHECK(get_error(R"("from": "text29")", R"("from": "text")")
            .starts_with(R"(convert "the node is dropped": from is "text", expected one of)"));
  CHECK(get_error(R"("packing": "text29")", R"("packing": "text")")
            .starts_with(R"(version_vector "nothing seen": packing is "text", expected one of)"));
  CHECK(get_error(R"("name": "padding",)", R"("name": "padding", "applies_to": "client",)") ==
        R"(encode "padding": applies_to is "client", expected one of ["server","reference_app"])");
}
