// The stored texts. The fixtures of versions 1 and 2 were written by the releases that had those versions.

#include "fake_device.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

using namespace test;
using namespace std::chrono;
using hlc::errc;

namespace {

/// A system clock that was an hour slow is correct in the next boot, where a server that is 8 h fast is rejected.
device make_fixture_device() {
  device board;
  board.boot_id = 7;
  board.system_time -= 1h;
  REQUIRE(board.set_time());
  REQUIRE(board.stamp(board.make_draft()));
  board.reboot(1h);
  board.advance(2s);
  board.correct_system_clock();
  REQUIRE(board.set_time());
  REQUIRE(board.set_time(8h));
  REQUIRE(board.observe(make_timestamp<hlc::text29>(t0 + 5, 9, peer)));
  board.advance(1s);
  return board;
}

std::ifstream open_fixture(int version, const std::string& suffix) {
  return std::ifstream{HLC_FIXTURES "/device-v" + std::to_string(version) + suffix + ".txt"};
}

template <class Stored>
std::string rewrite(const std::string& text) {
  return hlc::to_string(Stored::parse(text).value());
}

template <class Stored>
constexpr bool has_public_record =
    requires(Stored value) { value.record; } || requires(Stored value) { value.record_; };
static_assert(!has_public_record<hlc::draft<>> && !has_public_record<hlc::device_state<>>);

}  // namespace

TEST_CASE("the current format version is written as its fixture has it") {
  const device board = make_fixture_device();
  std::string state;
  std::string draft;
  REQUIRE(open_fixture(3, "") >> state >> draft);
  CHECK(board.state == state);
  CHECK(board.make_draft() == draft);
}

TEST_CASE("a draft and a state of each format version open whole") {
  device board = make_fixture_device();
  std::string draft;
  REQUIRE(open_fixture(GENERATE(1, 2, 3), "") >> board.state >> draft);
  CHECK(board.load_clock().skew() == -8h);
  CHECK(board.load_clock().last() == make_timestamp<hlc::text29>(t0 + 5, 9));
  CHECK(!board.load_clock().needs_time());
  const auto now = floor<milliseconds>(board.true_time);
  CHECK(board.get_status() == hlc::sync_status<>{hlc::sync_state::synchronized, now, now, true});
  CHECK(board.stamp(draft)->time() == board.true_time);
  for (const auto& [delay, expected_error] : {std::pair{59min, 0h}, {1min, 8h}}) {
    board.advance(delay);
    REQUIRE(board.set_time(8h));
    CHECK(board.load_clock().now() == board.true_time + expected_error);
  }
}

TEST_CASE("a waiting draft of an earlier format version gets the time that its own release gave it") {
  // Each line has a state, a draft, the clocks and the true time at the next sync, and the time that the draft got.
  const auto [version, expected_line_count] = GENERATE(std::pair{1, 8}, std::pair{2, 60});
  const bool is_rewritten = GENERATE(false, true);
  std::ifstream file = open_fixture(version, "-drafts");
  device board;
  std::string draft;
  std::int64_t uptime = 0;
  std::int64_t system_time = 0;
  std::int64_t true_time = 0;
  std::int64_t expected_time = 0;
  int line_count = 0;
  while (file >> board.state >> draft >> board.boots_overlap >> board.boot_id >> uptime >> system_time >> true_time >>
         expected_time) {
    CAPTURE(++line_count);
    board.uptime = milliseconds{uptime};
    board.system_time = to_time_point(system_time);
    board.true_time = to_time_point(true_time);
    if (is_rewritten) draft = rewrite<hlc::draft<>>(draft);
    REQUIRE(board.set_time());
    CHECK(board.stamp(draft)->time() == to_time_point(expected_time));
  }
  CHECK(line_count == expected_line_count);
}

TEST_CASE("trust_wall does not move a synchronized draft of format version 2") {
  device board;
  board.system_time += 18min;
  board.sync();
  board.advance(61min);
  board.trust_wall();
  const std::string made_after_one_hour =
      "2:0:3660000:1791796680123:1791795600123:1:0:60000:1791793080123:1791792000123:1:1:0:0:1000";
  CHECK(board.stamp(made_after_one_hour)->time() == to_time_point(t0) + 1h);
}

TEST_CASE("a state of format version 2 resumes at the time that its own release gave it") {
  // Each line has a state, the clocks, now() for those clocks, and the latest time that observe() accepted.
  std::ifstream file = open_fixture(2, "-states");
  device board;
  std::int64_t uptime = 0;
  std::int64_t system_time = 0;
  std::int64_t expected_time = 0;
  std::int64_t accepted_time = 0;
  int line_count = 0;
  while (file >> board.state >> board.boot_id >> uptime >> system_time >> expected_time >> accepted_time) {
    CAPTURE(++line_count);
    board.uptime = milliseconds{uptime};
    board.system_time = to_time_point(system_time);
    CHECK(board.load_clock().now() == to_time_point(expected_time));
    CHECK(board.observe(make_timestamp<hlc::text29>(accepted_time, 0, peer)));
  }
  CHECK(line_count == 7);
}

TEST_CASE("a truncated text, or one of another kind, is rejected in each format version") {
  std::string state;
  std::string draft;
  REQUIRE(open_fixture(GENERATE(1, 2, 3), "") >> state >> draft);
  for (std::size_t size = 0; size < draft.size(); ++size) CHECK(!hlc::draft<>::parse(draft.substr(0, size)));
  for (std::size_t size = 0; size < state.size(); ++size) CHECK(!hlc::device_state<>::parse(state.substr(0, size)));
  CHECK(!hlc::draft<>::parse(state));
  CHECK(!hlc::device_state<>::parse(draft));
}

TEST_CASE("a parse error names the value that is wrong") {
  const auto get_error = [](const char* text) { return hlc::draft<>::parse(text).error(); };
  CHECK(hlc::draft<>::parse("3:0:0:0:0:0:0:0:0:0:0:0:0:0:1000").value() == hlc::draft<>{});
  CHECK(get_error("4:").code() == errc::storage_mismatch);
  CHECK(get_error("4:").message() == "draft: the format version is 4, expected 1 to 3");
  CHECK(get_error("3:0:0:0:0:0:0:0:0:0:0:0:0:0:1").message() == "draft: units_per_second is 1, expected 1000");
  CHECK(get_error("3:0:0:0:0:0:0:0:0:0:0:65536:0:0:1000").message() ==
        "draft: the value 65536 at position 22 exceeds 65535");
  CHECK(get_error("3:0:0:0:0:0:7:0:0:0:0:0:0:0:1000").code() == errc::out_of_range);  // in an absent sync
  CHECK(get_error("3:0:x").position() == 4);
}

TEST_CASE("to_chars fails without overflowing a buffer that is too small") {
  const std::string text = make_fixture_device().make_draft();
  const hlc::draft<> draft = hlc::draft<>::parse(text).value();
  for (std::size_t size = 0; size <= text.size(); ++size) {
    std::vector<char> buffer(size);
    CHECK((hlc::to_chars(buffer.data(), buffer.data() + size, draft).ec == std::errc{}) == (size == text.size()));
  }
}

TEMPLATE_TEST_CASE("max_text_size allows 20 digits for each number", "", hlc::draft<>, hlc::device_state<>) {
  const auto number_count = static_cast<std::size_t>(std::ranges::count(hlc::to_string(TestType{}), ':') + 1);
  CHECK(TestType::max_text_size == 21 * number_count);
}
