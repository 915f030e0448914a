// The pure functions behind the persisted upper bound, as tables. Times are in milliseconds.
#include "support/catch.hpp"

#include <hlc/detail/durable/headroom_demand.hpp>
#include <hlc/detail/durable/upper_bound.hpp>
#include <hlc/detail/durable/window.hpp>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>

using namespace std::chrono_literals;
using namespace hlc::detail;
using std::chrono::milliseconds;

namespace {

constexpr steady_time to_steady_time(milliseconds elapsed) { return steady_time{elapsed}; }

}  // namespace

TEST_CASE("the default window is half of max_offset, and the peer headroom all of it, each up to 1 s") {
  struct row {
    std::optional<hlc::time_limit> configured;
    hlc::time_limit max_offset;
    std::uint64_t expected_length;
    std::uint64_t expected_peer_headroom;
  };
  for (const row& test : {row{{}, 0ms, 1, 0}, row{{}, 500ms, 250, 500}, row{{}, 5min, 1000, 1000},
                          row{{}, hlc::unlimited, 1000, 1000}, row{20ms, 500ms, 20, 0}, row{0ms, 500ms, 1, 0}}) {
    const adaptive_window<milliseconds> window{test.configured, test.max_offset, false};
    CHECK(window.get_length() == test.expected_length);
    CHECK(window.get_peer_headroom() == test.expected_peer_headroom);
  }
}

TEST_CASE("the default window grows to eight save durations, up to 5 s or 30 s if nonblocking, and shrinks by halves") {
  adaptive_window<milliseconds> window{{}, 500ms, false};
  const auto get_length_after = [&](std::chrono::nanoseconds save_duration) {
    window.record_save_duration(save_duration);
    return window.get_length();
  };
  CHECK(get_length_after(31ms) == 250);
  CHECK(get_length_after(300ms) == 2400);
  CHECK(get_length_after(1min) == 5000);
  for (const unsigned expected : {2500U, 1250U, 625U, 312U, 250U}) CHECK(get_length_after(1ms) == expected);
  window = {{}, 500ms, true};
  CHECK(get_length_after(7s) == 30'000);
  window = {20ms, 500ms, true};
  CHECK(get_length_after(7s) == 20);
}

TEST_CASE("the upper bound is one window above the greatest time that must be covered") {
  struct row {
    const char* description;
    upper_bound_inputs inputs;  // target, peer_headroom, state_physical, requested, window_length, range_end
    upper_bound expected;       // last_physical, window_length, max_recovery_wait
  };
  constexpr std::uint64_t end = UINT64_MAX;
  for (const row& test : std::initializer_list<row>{
           {"the target", {1000, 0, 900, 0, 20, 9999}, {1019, 20, 20}},
           {"a window of one unit", {1000, 0, 0, 0, 1, 9999}, {1000, 1, 1}},
           {"the peer headroom", {1000, 500, 1200, 0, 20, 9999}, {1519, 20, 520}},
           {"the state, with no peer headroom added", {1000, 500, 2000, 0, 20, 9999}, {2019, 20, 520}},
           {"the request", {1000, 500, 2000, 3000, 20, 9999}, {3019, 20, 520}},
           {"a window that passes the end of the range", {9995, 0, 0, 0, 20, 9999}, {9999, 5, 5}},
           {"a target past the end of the range", {20'000, 0, 0, 0, 20, 9999}, {9999, 1, 1}},
           {"a peer headroom that would overflow", {end - 1, 500, 0, 0, 20, end}, {end, 1, 501}},
           {"a window of the whole range", {0, 0, 0, 0, end, end}, {end - 1, end, end}},
       }) {
    INFO(test.description);
    CHECK((compute_upper_bound(test.inputs) == test.expected));
  }
}

TEST_CASE("the early save leaves a quarter of the window") {
  CHECK(compute_early_save_limit({1019, 20, 20}) == 1014);
  CHECK(compute_early_save_limit({1019, 20, 520}) == 1014);
  CHECK(compute_early_save_limit({2, 3, 3}) == 2);
}

TEST_CASE("extend saves unless between half of a window and a whole window is left") {
  using enum save_status;
  struct row {
    const char* description;
    std::uint64_t target;
    std::uint64_t window_length;
    std::uint64_t covered;
    save_status last_save;
    bool expected;
  };
  constexpr upper_bound saved{1019, 20, 20};
  for (const row& test : std::initializer_list<row>{
           {"just saved", 1000, 20, 1019, succeeded, false},
           {"half of the window is left", 1009, 20, 1019, succeeded, false},
           {"under half is left", 1010, 20, 1019, succeeded, true},
           {"past the upper bound", 5000, 20, 1019, succeeded, true},
           {"over a window is left", 999, 20, 1019, succeeded, true},
           {"the window has grown", 1000, 40, 1019, succeeded, true},
           {"the window has shrunk, and half of the saved one is left", 1009, 4, 1019, succeeded, false},
           {"the window has shrunk, and under half of the saved one is left", 1010, 4, 1019, succeeded, true},
           {"the last save failed", 1000, 20, 1019, failed, true},
           {"too high, but a save is in progress", 500, 20, 1019, in_progress, false},
           {"a save in progress has lowered what is covered", 1000, 20, 1005, in_progress, true},
       }) {
    INFO(test.description);
    const upper_bound_inputs inputs{.target = test.target, .window_length = test.window_length};
    CHECK(needs_save(inputs, {saved, test.covered, test.last_save}) == test.expected);
  }
}

TEST_CASE("a sample is accepted unless it is an unconfirmed forward step of over a window") {
  struct row {
    const char* description;
    std::uint64_t wall_time;
    std::uint64_t state_physical;
    std::uint64_t failed_call_wall_time;  // 0 if no call failed
    std::uint64_t expected_wall_time;
  };
  constexpr steady_time now = to_steady_time(50ms);
  for (const row& test : std::initializer_list<row>{
           {"no step", 1050, 0, 0, 1050},
           {"a step of one window", 1070, 0, 0, 1070},
           {"a longer step", 1071, 0, 0, 1050},
           {"a step that the state has followed", 6020, 6000, 0, 6020},
           {"a step that is over a window past the state", 6021, 6000, 0, 1050},
           {"a step that a failed call confirmed", 6020, 0, 6000, 6020},
           {"a step that is over a window past the failed call's reading", 6021, 0, 6000, 6000},
           {"a step after the call failed", 6000, 0, 1050, 1050},
           {"a step, and a failed call with an old reading", 6000, 0, 900, 1050},
           {"a confirmed step that was undone", 1050, 0, 6000, 1050},
           {"a backward step", 10, 1000, 0, 10},
       }) {
    INFO(test.description);
    const headroom_demand initial{{1000, to_steady_time(0ms)}};
    const headroom_demand before = confirm_sample<milliseconds>(initial, {test.failed_call_wall_time, now});
    const headroom_demand after = add_sample<milliseconds>(before, {test.wall_time, now}, test.state_physical, 20);
    CHECK(extrapolate_wall_time<milliseconds>(after.accepted_sample, now) == test.expected_wall_time);
  }
}

TEST_CASE("a request is pending until it has been covered for 1.5 s, or the wall clock steps backward") {
  struct row {
    const char* description;
    std::uint64_t covered;
    std::uint64_t wall_time;
    milliseconds elapsed;
    bool expected;
  };
  for (const row& test : std::initializer_list<row>{
           {"covered for under 1.5 s", 5000, 2499, 1499ms, true},
           {"covered for 1.5 s", 5000, 2500, 1500ms, false},
           {"never covered", 4999, 61'000, 1min, true},
           {"a stopped wall clock", 5000, 1000, 50ms, true},
           {"a backward step", 4999, 999, 50ms, false},
       }) {
    INFO(test.description);
    const headroom_demand before = schedule_expiry(add_request({}, 5000, 1000), test.covered, to_steady_time(0ms));
    const wall_sample sample{test.wall_time, to_steady_time(test.elapsed)};
    CHECK(add_sample<milliseconds>(before, sample, 0, 20).request.has_value() == test.expected);
  }
}

TEST_CASE("only a request for a greater time restarts the lifetime") {
  const auto get_request = [](const headroom_demand& demand) { return demand.request.value_or(pending_request{}); };
  const headroom_demand covered = schedule_expiry(add_request({}, 5000, 1000), 5000, to_steady_time(0ms));
  const steady_time now = to_steady_time(1s);

  const pending_request after_lower = get_request(schedule_expiry(add_request(covered, 4000, 2000), 9000, now));
  CHECK(after_lower.physical == 5000);
  CHECK(after_lower.expiry == to_steady_time(1500ms));

  const pending_request after_greater = get_request(schedule_expiry(add_request(covered, 6000, 2000), 9000, now));
  CHECK(after_greater.physical == 6000);
  CHECK(after_greater.expiry == to_steady_time(2500ms));
}
