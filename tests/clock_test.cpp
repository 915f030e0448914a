// One clock on one thread. The vectors hold the worked examples.
#include "support/common.hpp"

#include <algorithm>
#include <random>
#include <sstream>
#include <vector>

using namespace test;
using namespace std::chrono;
using hlc::errc;

static_assert(std::same_as<hlc::clock<>, hlc::clock<hlc::fast_source, hlc::text29>>);
static_assert(hlc::hybrid_clock<hlc::clock<>> && !hlc::hybrid_clock<system_clock>);
static_assert(!std::copy_constructible<hlc::clock<>> && !std::move_constructible<hlc::clock<>>);
static_assert(!std::move_constructible<hlc::clock<hlc::fast_source, hlc::wide96>>);
static_assert(std::ranges::forward_range<hlc::stamp_range<hlc::text29>> &&
              std::ranges::sized_range<hlc::stamp_range<hlc::text29>>);

namespace {

/// The algorithm as Kulkarni and others give it, in their names, with an unbounded counter.
struct paper_clock {
  std::int64_t l = 0;
  std::int64_t c = 0;

  void send(std::int64_t pt) {
    const std::int64_t before = l;
    l = (std::max)(before, pt);
    c = l == before ? c + 1 : 0;
  }

  void receive(std::int64_t pt, paper_clock m) {
    const std::int64_t before = l;
    l = (std::max)({before, m.l, pt});
    if (l == before && l == m.l) {
      c = (std::max)(c, m.c) + 1;
    } else if (l == before) {
      c = c + 1;
    } else if (l == m.l) {
      c = m.c + 1;
    } else {
      c = 0;
    }
  }

  [[nodiscard]] bool is_before(paper_clock m) const { return std::pair{l, c} < std::pair{m.l, m.c}; }
};

/// Advances by a millisecond after `remaining_readings` readings.
struct delayed_source {
  int remaining_readings = 0;
  sys_time<milliseconds> now() { return to_time_point(remaining_readings-- > 0 ? t0 : t0 + 1); }
};

}  // namespace

TEMPLATE_TEST_CASE("random histories agree with the paper", "", HLC_PACKINGS) {
  std::mt19937_64 random{get_seed()};
  const auto draw_between = [&](int least, int most) {
    return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
  };
  auto clk = make_manual_clock<TestType>({.max_offset = 4ms});
  paper_clock model;
  std::int64_t wall = t0;
  std::uint64_t rejection_count = 0;

  for (int i = 0; i < 50'000; ++i) {
    wall += draw_between(0, 200) == 0 ? -20 : draw_between(0, 1);
    clk.source().set(to_time_point(wall));
    const paper_clock m{(draw_between(0, 1) == 0 ? wall : (std::max)(wall, model.l)) + draw_between(-3, 6),
                        draw_between(0, 9)};
    const auto remote = make_timestamp<TestType>(m.l, m.c, peer);
    const bool rejected = model.is_before(m) && m.l > wall + 4;
    const int operation = draw_between(0, 4);
    const auto observe = [&] { return operation == 3 ? clk.observe(remote) : clk.observe_all({remote}); };
    CAPTURE(i, operation, wall, remote);

    if (operation == 0) {
      model.send(wall);
      REQUIRE(clk.tick() == make_timestamp<TestType>(model.l, model.c));
    } else if (operation == 1) {
      for (const auto reserved : clk.reserve(3).value()) {
        model.send(wall);
        REQUIRE(reserved == make_timestamp<TestType>(model.l, model.c));
      }
    } else if (rejected) {
      ++rejection_count;
      REQUIRE((operation == 2 ? get_error_code(clk.receive(remote)) : get_error_code(observe())) ==
              errc::too_far_ahead);
    } else if (operation == 2) {
      model.receive(wall, m);
      REQUIRE(clk.receive(remote).value() == make_timestamp<TestType>(model.l, model.c));
    } else {
      if (model.is_before(m)) model = m;
      REQUIRE(observe());
    }
    REQUIRE(clk.last() == make_timestamp<TestType>(model.l, model.c));
    REQUIRE(clk.lead().count() == (std::max)(model.l - wall, std::int64_t{0}));
  }
  CHECK(rejection_count > 1000);
  CHECK(clk.stats().refusals == rejection_count);
}

TEST_CASE("a negative limit is rejected") {
  CHECK_THROWS_AS(make_manual_clock<hlc::text29>({.max_offset = -1ms}), hlc::exception);
  CHECK_THROWS_WITH(make_manual_clock<hlc::text29>({.max_offset = -1ms}),
                    "max_offset must not be negative, but is -1 ms");
  CHECK_THROWS_WITH(make_manual_clock<hlc::text29>({.max_offset = 1ms, .max_wait = -2min}),
                    "max_wait must not be negative, but is -120 s");
}

TEST_CASE("a clock's errors name the parameter and its value") {
  auto clk = make_manual_clock<hlc::text29>({.max_offset = hlc::unlimited});
  CHECK(clk.reserve(70'000).error().message() == "reserve: count 70000 exceeds the counter's capacity of 65536");
  CHECK_THROWS_WITH(clk.reserve(2).value()[2], "stamp_range: index 2 is not below the size of 2");

  const auto past_end = make_timestamp<hlc::text29>(std::int64_t{1} << 48, 0);
  CHECK(clk.restore(past_end).error().message() ==
        "the time 10889-08-02T05:31:50.656Z is past the end of the range, 10889-08-02T05:31:50.655Z");
  CHECK(clk.observe(past_end).error().message() ==
        "the timestamp's time 10889-08-02T05:31:50.656Z is past 10854-09-29T09:38:02.879Z, the last that a clock "
        "accepts");

  REQUIRE(clk.restore(make_timestamp<hlc::text29>((std::int64_t{1} << 48) - 1, 0xFFFF)));
  CHECK(clk.try_tick().error().message() == "the counter is full at 10889-08-02T05:31:50.655Z, the end of the range");
}

TEMPLATE_TEST_CASE("tick carries into the next millisecond after waiting one unit on a full counter", "",
                   HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = 1s});
  for (int i = 0; i < 20; ++i) {
    REQUIRE(clk.observe(make_timestamp<TestType>(t0 + i, max_counter<TestType>, peer)));
    CHECK(measure_duration([&] { CHECK(clk.tick() == make_timestamp<TestType>(t0 + i + 1, 0)); }) >= 1ms);
  }
  CHECK(clk.stats().carries == 20);
  CHECK(clk.stats().waits == 20);
}

TEMPLATE_TEST_CASE("a call on a full counter uses the wall time if that advances within max_wait", "", HLC_PACKINGS) {
  const auto mode = GENERATE(hlc::overflow::carry, hlc::overflow::wait);
  hlc::clock<delayed_source, TestType> clk{
      self, {.max_offset = 1s, .on_overflow = mode, .max_wait = hlc::unlimited}, {2}};
  REQUIRE(clk.restore(make_timestamp<TestType>(t0, max_counter<TestType>)));
  CHECK(clk.tick() == make_timestamp<TestType>(t0 + 1, 0));
  CHECK(clk.stats().waits == 1);
  CHECK(clk.stats().carries == 0);
}

TEST_CASE("overflow::fail reads the wall time again before it fails") {
  hlc::clock<delayed_source> clk{self, {.max_offset = 1s, .on_overflow = hlc::overflow::fail}, {1}};
  REQUIRE(clk.restore(make_timestamp<hlc::text29>(t0, 0xFFFF)));
  CHECK(clk.tick() == make_timestamp<hlc::text29>(t0 + 1, 0));
}

TEMPLATE_TEST_CASE("overflow::wait and overflow::fail report retry_after and leave the state unchanged", "",
                   HLC_PACKINGS) {
  const auto mode = GENERATE(hlc::overflow::wait, hlc::overflow::fail);
  auto clk = make_manual_clock<TestType>({.max_offset = 1s, .on_overflow = mode, .max_wait = 20ms});
  const auto first = clk.tick();

  const auto far_ahead = clk.receive(make_timestamp<TestType>(t0 + 20, max_counter<TestType>, peer));
  CHECK(far_ahead.error().retry_after() == 21ms);
  CHECK(far_ahead.error().message() ==
        "the counter is full until the wall clock passes the last timestamp; retry in 21 ms");
  CHECK(clk.stats().waits == 0);

  const auto elapsed = measure_duration([&] {
    CHECK(get_error_code(clk.receive(make_timestamp<TestType>(t0 + 19, max_counter<TestType>, peer))) ==
          errc::counter_exhausted);
  });
  CHECK(clk.stats().waits == (mode == hlc::overflow::wait ? 1 : 0));
  if (mode == hlc::overflow::wait) CHECK(elapsed >= 20ms);
  CHECK(clk.last() == first);

  REQUIRE(clk.observe(make_timestamp<TestType>(t0 + 500, max_counter<TestType>, peer)));
  CHECK_THROWS_AS(clk.tick(), hlc::exception);
  clk.source().advance(clk.try_tick().error().retry_after());
  CHECK(clk.tick() == make_timestamp<TestType>(t0 + 501, 0));
}

TEMPLATE_TEST_CASE("a million events in a frozen millisecond neither wrap nor hang", "", HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = 1s});
  hlc::timestamp<TestType> latest;
  int increase_count = 0;
  for (int i = 0; i < 1'000'000; ++i) {
    const auto next = clk.receive(make_timestamp<TestType>(t0 - 1'000'000 + i, 0, peer)).value();
    increase_count += std::exchange(latest, next) < next ? 1 : 0;
  }
  CHECK(increase_count == 1'000'000);
  CHECK(latest == (max_counter<TestType> == 0xFFFF ? make_timestamp<TestType>(t0 + 15, 16'959)
                                                   : make_timestamp<TestType>(t0, 999'999)));
}

TEST_CASE("the wide range ends without wrapping") {
  using wide = hlc::wide96;
  auto clk = make_manual_clock<wide>({.max_offset = hlc::unlimited});
  CHECK(get_error_code(clk.observe(make_timestamp<wide>(0xFF00000000000000, 0))) == errc::out_of_range);
  CHECK(get_error_code(clk.receive(make_timestamp<wide>(UINT64_MAX, UINT32_MAX))) == errc::out_of_range);
  CHECK(clk.observe(make_timestamp<wide>(0xFEFFFFFFFFFFFFFF, 0)));
  CHECK(clk.lead().count() == INT64_MAX);
  CHECK(clk.restore(make_timestamp<wide>(UINT64_MAX, UINT32_MAX - 1)));
  CHECK(clk.tick() == make_timestamp<wide>(UINT64_MAX, UINT32_MAX));
  CHECK(get_error_code(clk.try_tick()) == errc::out_of_range);
  CHECK(clk.last() == make_timestamp<wide>(UINT64_MAX, UINT32_MAX));
}

TEMPLATE_TEST_CASE("a wall time past the range fails every call that reads it", "", HLC_PACKINGS) {
  hlc::clock<hlc::manual_source, TestType> clk{self, {.max_offset = 1s}, hlc::manual_source{(sys_seconds::max)()}};
  CHECK(get_error_code(clk.try_tick()) == errc::out_of_range);
  CHECK(get_error_code(clk.observe(make_timestamp<TestType>(t0, 0))) == errc::out_of_range);
  CHECK(get_error_code(clk.observe_all({make_timestamp<TestType>(t0, 0)})) == errc::out_of_range);
  CHECK(clk.last() == make_timestamp<TestType>(0, 0));
  CHECK(clk.lead() == 0ms);
}

TEMPLATE_TEST_CASE("reserve accepts a count from 0 to the capacity of the counter", "", HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = 1s});
  CHECK(clk.reserve(0)->empty());
  CHECK(get_error_code(clk.reserve(std::uint64_t{max_counter<TestType>} + 2)) == errc::out_of_range);
  CHECK(get_error_code(clk.reserve(UINT64_MAX)) == errc::out_of_range);
  CHECK(clk.last() == make_timestamp<TestType>(0, 0));

  const auto all = clk.reserve(std::uint64_t{max_counter<TestType>} + 1).value();
  CHECK(all.front() == make_timestamp<TestType>(t0, 0));
  CHECK(all.back() == make_timestamp<TestType>(t0, max_counter<TestType>));
  CHECK(all.begin() != all.end());
  CHECK_THROWS_AS(all[all.size()], hlc::exception);
  CHECK(clk.tick() == make_timestamp<TestType>(t0 + 1, 0));
}

TEST_CASE("observe_all accepts a single-pass range, and rereads the wall time if the range is slow") {
  auto clk = make_manual_clock<hlc::text29>({.max_offset = 5ms});
  std::istringstream in{"10 20 30 100 50 60"};
  hlc::manual_source* source = &clk.source();
  const auto next = [&] {
    int time = 0;
    in >> time;
    source->advance(10ms);
    return make_timestamp<hlc::text29>(t0 + time, 0, peer);
  };
  struct slow_range {
    using value_type = hlc::timestamp<hlc::text29>;
    using difference_type = int;
    const decltype(next)* read;
    int remaining;
    value_type operator*() const { return (*read)(); }
    slow_range& operator++() {
      --remaining;
      return *this;
    }
    void operator++(int) { --remaining; }
    bool operator==(std::default_sentinel_t /*end*/) const { return remaining == 0; }
    [[nodiscard]] slow_range begin() const { return *this; }
    static std::default_sentinel_t end() { return {}; }
  };
  const auto rejected = clk.observe_all(slow_range{&next, 4});
  CHECK(rejected.error().element() == 3U);
  CHECK(rejected.error().message().starts_with("element 3: the timestamp is too far ahead"));
  CHECK(clk.last() == make_timestamp<hlc::text29>(0, 0));

  auto lenient_clock = make_manual_clock<hlc::text29>({.max_offset = 1h});
  source = &lenient_clock.source();
  source->advance(40ms);
  CHECK(lenient_clock.observe_all(slow_range{&next, 2}));
  CHECK(lenient_clock.stats().greatest_remote_lead == 0ms);
}

TEST_CASE("observing old timestamps does not read the source") {
  hlc::clock<delayed_source> clk{self, {.max_offset = 1s}, {10}};
  const auto own = clk.tick();
  CHECK(clk.observe(make_timestamp<hlc::text29>(t0, 0, peer)));
  CHECK(clk.observe_all({own, make_timestamp<hlc::text29>(t0, 0, peer), make_timestamp<hlc::text29>(t0 - 1, 9, peer)}));
  CHECK(clk.source().remaining_readings == 9);
}

TEST_CASE("stats show a fast peer and a cloned id, through every call") {
  const int operation = GENERATE(0, 1, 2);
  auto clk = make_manual_clock<hlc::text29>({.max_offset = 1s});
  const auto is_accepted = [&](std::int64_t ahead, hlc::node_id node) {
    const auto remote = make_timestamp<hlc::text29>(t0 + ahead, 9, node);
    if (operation == 0) return clk.observe(remote).has_value();
    if (operation == 1) return clk.receive(remote).has_value();
    return clk.observe_all({{}, remote}).has_value();
  };
  CHECK(is_accepted(30, peer));
  CHECK(is_accepted(10, self));  // an echo of something old
  CHECK(clk.stats().greatest_remote_lead == 30ms);
  CHECK(clk.stats().own_node_stamps == 0);
  clk.source().advance(1s);
  CHECK(is_accepted(40, self));
  CHECK(clk.stats().own_node_stamps == 1);
  CHECK(!is_accepted(5000, peer));
  CHECK(!is_accepted(4000, peer));
  CHECK(clk.stats().greatest_remote_lead == 4s);
  CHECK(clk.stats().refusals == 2);
}

TEMPLATE_TEST_CASE("unsafe_reset lowers the state", "", HLC_PACKINGS) {
  auto clk = make_manual_clock<TestType>({.max_offset = hlc::unlimited});
  REQUIRE(clk.observe(make_timestamp<TestType>(t0 * 2, 0, peer)));
  CHECK(measure_duration([&] { CHECK(clk.unsafe_reset(make_timestamp<TestType>(t0, 4))); }) >=
        1ms);  // outlasts fast_source's cache
  CHECK(clk.tick() == make_timestamp<TestType>(t0, 5));
}

TEST_CASE("a text29 clock cannot be reset past the range of its atomic word") {
  auto clk = make_manual_clock<hlc::text29>({.max_offset = 1s});
  CHECK(get_error_code(clk.unsafe_reset(make_timestamp<hlc::text29>(std::int64_t{1} << 48, 1))) == errc::out_of_range);
  CHECK(clk.last() == make_timestamp<hlc::text29>(0, 0));
}

TEST_CASE("readings are floored to the packing's unit") {
  const hlc::manual_source wall{to_time_point(t0) + 456'789ns};
  const hlc::options settings{.max_offset = 1s};
  CHECK(hlc::clock<hlc::manual_source, hlc::basic_wide<nanoseconds>>{settings, wall}.tick().physical() ==
        1'791'792'000'123'456'789);
  CHECK(hlc::clock<hlc::manual_source, hlc::basic_packed<microseconds, 12>>{settings, wall}.tick().physical() ==
        1'791'792'000'123'456);
  CHECK(hlc::clock<hlc::manual_source, hlc::basic_packed<seconds, 32>>{settings, wall}.tick().physical() ==
        1'791'792'000);
  CHECK(hlc::clock<delayed_source, hlc::basic_wide<nanoseconds>>{settings, {1}}.tick().physical() ==
        1'791'792'000'123'000'000);
}

TEST_CASE("take_stats returns the statistics and resets them") {
  auto clk = make_manual_clock<hlc::text29>({.max_offset = 1s});
  CHECK(!clk.observe(make_timestamp<hlc::text29>(t0 + 5000, 0, peer)));
  CHECK(clk.receive(make_timestamp<hlc::text29>(t0, 0xFFFF, self)));
  const auto to_vector = [](hlc::clock_stats<milliseconds> s) {
    return std::vector{s.refusals, s.carries, s.waits, s.own_node_stamps,
                       static_cast<std::uint64_t>(s.greatest_remote_lead.count())};
  };
  CHECK(to_vector(clk.take_stats()) == std::vector<std::uint64_t>{1, 1, 1, 1, 5000});
  CHECK(clk.observe(make_timestamp<hlc::text29>(t0 + 20, 0, peer)));
  CHECK(to_vector(clk.stats()) == std::vector<std::uint64_t>{0, 0, 0, 0, 20});
}

// Also run under libfaketime, with time frozen.
TEST_CASE("on the system's clocks, waits on a full counter and in a reset terminate", "[frozen]") {
  hlc::clock<> clk{self, {.max_offset = 1s}};
  const auto first = clk.tick();
  for (int i = 0; i < 65'536; ++i) clk.tick();
  CHECK(clk.last().physical() > first.physical());
  CHECK(clk.unsafe_reset(first));
  CHECK(clk.last() == first);
}
