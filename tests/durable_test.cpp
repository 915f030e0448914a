// The durable clock on a storage in memory. storage/ tests the file, and detail/durable/ the policy and concurrent
// saves.
#include "support/durable.hpp"
#include "support/small_fleet.hpp"

#ifdef __linux__
#include "support/child.hpp"
#endif

#include <thread>

using namespace test;
using namespace std::chrono;
using hlc::errc;

namespace {

/// Encodes only the low two bits of a node id.
struct two_bit_node : small_fleet {
  static constexpr encoded_type encode(hlc::stamp_fields f) {
    return small_fleet::encode({f.physical, f.counter, f.node & 3});
  }
};

/// A clock with its wall time at t0 and a window of 20 ms.
struct blocking_fixture {
  disk medium = make_initialized_disk();
  hlc::result<hlc::durable_clock<hlc::manual_source>> clk = open_clock(medium);
};

struct nonblocking_fixture {
  disk medium = make_initialized_disk();
  hlc::result<hlc::durable_clock<hlc::manual_source>> clk =
      open_clock(medium, t0, {.window = 20ms, .nonblocking = true});
};

}  // namespace

static_assert(hlc::hybrid_clock<hlc::durable_clock<>>);

TEMPLATE_TEST_CASE("a clean close resumes at the exact state after a backward step", "", HLC_PACKINGS) {
  disk medium = make_initialized_disk();
  open_clock<TestType>(medium)->reserve(8).value();
  auto clk = open_clock<TestType>(medium, t0 - 3'600'000, {});
  CHECK(clk->node() == self);
  CHECK(clk->tick() == make_timestamp<TestType>(t0, 8));
}

TEMPLATE_TEST_CASE("every call that advances the state persists the upper bound first", "", HLC_PACKINGS) {
  disk medium = make_initialized_disk();
  auto clk = open_clock<TestType>(medium);
  const auto has_upper_bound = [&](std::int64_t offset_ms) {
    return recover_state<TestType>(medium) == make_timestamp<TestType>(t0 + offset_ms, 0);
  };
  clk->tick();
  CHECK(has_upper_bound(20));
  CHECK((clk->observe(make_timestamp<TestType>(t0 + 14, 5)) && has_upper_bound(20)));
  CHECK((clk->observe(make_timestamp<TestType>(t0 + 20, 0)) && has_upper_bound(40)));
  CHECK((clk->receive(make_timestamp<TestType>(t0 + 100, 0)) && has_upper_bound(120)));
  CHECK((clk->observe_all({make_timestamp<TestType>(t0 + 200, 0)}) && has_upper_bound(220)));
  CHECK((clk->restore(make_timestamp<TestType>(t0 + 300, 0)) && has_upper_bound(320)));
  CHECK((clk->receive(make_timestamp<TestType>(t0 + 314, max_counter<TestType>)) && has_upper_bound(335)));
  clk->source().advance(400ms);
  CHECK((clk->reserve(2) && has_upper_bound(420)));
  CHECK((clk->unsafe_reset(make_timestamp<TestType>(t0, 0)) && has_upper_bound(20)));
}

TEST_CASE("peers accept the first timestamp after a crash under a lengthened window") {
  disk medium = make_initialized_disk();
  medium.save_duration = 20ms;
  const hlc::options settings{.max_offset = 10ms, .max_wait = 0s};
  auto clk = hlc::durable_clock<>::open(memory_storage{&medium}, settings);
  clk->tick();
  disk crashed{medium.get_bytes()};
  const auto first = hlc::durable_clock<>::open(memory_storage{&crashed}, settings)->tick();
  CHECK(first.physical() >= clk->last().physical() + 160);
  CHECK(hlc::check(first, system_clock::now(), 10ms));
}

TEST_CASE_METHOD(
    blocking_fixture,
    "the clock saves when a quarter of the window is left, also behind a fast peer, and never while idle") {
  const int peer_lead = GENERATE(0, 5000);
  medium.save_count = 0;
  for (int i = 0; i < 1500; ++i) {
    REQUIRE(clk->receive(make_text29(t0 + i + peer_lead, 0, peer)));
    clk->source().advance(1ms);
  }
  CHECK(medium.save_count == 100);
  clk->source().advance(1h);
  CHECK((clk->observe(clk->last()) && clk->lead() == 0ms));
  CHECK(medium.save_count == 100);
}

TEST_CASE_METHOD(blocking_fixture, "extend saves when half of the window is used, so that ticks do not save") {
  medium.save_count = 0;
  for (int i = 0; i < 120; ++i) {
    if (i % 4 == 0) REQUIRE(clk->extend());
    const int save_count = medium.save_count;
    clk->tick();
    REQUIRE(medium.save_count == save_count);
    clk->source().advance(1ms);
  }
  CHECK(medium.save_count == 10);  // at every third call
}

TEST_CASE("ticks do not save while extend shortens a lengthened window") {
  disk medium = make_initialized_disk();
  medium.save_duration = 20ms;
  auto clk = open_clock(medium, t0, {}, {.max_offset = 40ms});
  medium.save_duration = 0ms;
  for (int i = 0; i < 5000; ++i) {
    if (i % 4 == 0) REQUIRE(clk->extend());
    const int save_count = medium.save_count;
    clk->tick();
    REQUIRE(medium.save_count == save_count);
    clk->source().advance(1ms);
  }
}

TEST_CASE("with extend on a timer, a peer at max_offset causes no save") {
  disk medium;
  auto clk = open_clock(medium, t0, {}, {.max_offset = 500ms});
  for (int now = 0; now < 10'000; ++now) {
    if (now % 50 == 0) REQUIRE(clk->extend());
    if (now % 1'049 == 0) REQUIRE(clk->receive(make_text29(t0 + now + 500, 0, peer)));
    clk->source().advance(1ms);
  }
  CHECK(clk->storage_stats().waits == 0);
}

TEST_CASE_METHOD(blocking_fixture,
                 "extend follows a forward step only after a call uses it, and never changes the state") {
  const auto issued = clk->tick();
  const auto elapsed = measure_duration([&] {
    clk->source().advance(24h * 365 * 72);
    for (int i = 0; i < 3; ++i) REQUIRE(clk->extend());
  });
  CHECK(recover_state(medium).time() < to_time_point(t0) + elapsed + 1min);
  clk->source().set(to_time_point(std::int64_t{1} << 48));
  CHECK(get_error_code(clk->extend()) == errc::out_of_range);
  CHECK(clk->last() == issued);

  clk->source().set(to_time_point(t0) + 1h);
  clk->tick();
  clk->source().advance(10ms);
  CHECK((clk->extend() && recover_state(medium).time() == to_time_point(t0) + 1h + 30ms));
}

TEST_CASE("extend lowers an upper bound that came from a wall time that was wrong at open") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium, t0 * 2);
  CHECK((clk->extend() && recover_state(medium) == make_text29(t0 * 2 + 20, 0, self)));
  clk->source().set(to_time_point(t0));
  CHECK((clk->extend() && recover_state(medium) == make_text29(t0 + 20, 0, self)));
}

TEST_CASE_METHOD(nonblocking_fixture,
                 "a nonblocking clock saves only in extend, which adds headroom for the calls that failed") {
  const int save_count = medium.save_count;
  clk->source().advance(19ms);
  const auto last_issued = clk->tick();
  clk->source().advance(1h);
  const auto remote = make_text29(t0 * 2, 0, peer);
  for (const auto code : {get_error_code(clk->try_tick()), get_error_code(clk->reserve(2)),
                          get_error_code(clk->receive(remote)), get_error_code(clk->observe(remote)),
                          get_error_code(clk->observe_all({remote})), get_error_code(clk->restore(remote))}) {
    CHECK(code == errc::would_block);
  }
  CHECK(clk->try_tick().error().message() ==
        "the time 2026-10-12T09:00:00.142Z is past 2026-10-12T08:00:00.142Z, the last that is persisted: call "
        "extend(), then retry");
  CHECK((medium.save_count == save_count && clk->last() == last_issued && clk->storage_stats().waits == 7));

  CHECK((clk->extend() && clk->extend()));  // The second must not remove the headroom.
  CHECK(clk->receive(remote).value() == make_text29(t0 * 2, 1, self));
  CHECK(recover_state(medium) == make_text29(t0 * 2 + 20, 0, self));
}

TEST_CASE_METHOD(nonblocking_fixture, "extend adds headroom for a forward step, unless the step was undone") {
  const std::int64_t wall_time_at_extend = t0 * GENERATE(1, 2);
  clk->source().set(to_time_point(t0 * 2));
  CHECK(get_error_code(clk->try_tick()) == errc::would_block);
  clk->source().set(to_time_point(wall_time_at_extend + 10));
  CHECK((clk->extend() && recover_state(medium) == make_text29(wall_time_at_extend + 30, 0, self)));
  CHECK(clk->tick() == make_text29(wall_time_at_extend + 10, 0, self));
}

TEST_CASE("on a nonblocking clock, extend covers the next unit before the wall clock reaches it") {
  using packing = hlc::basic_packed<seconds, 16>;
  const bool is_configured = GENERATE(false, true);
  const std::optional<hlc::time_limit> window = is_configured ? std::optional{hlc::time_limit{1s}} : std::nullopt;
  const seconds remote_lead = is_configured ? 0s : 1s;
  disk medium;
  auto clk = open_clock<packing>(medium, t0, {.window = window, .nonblocking = true}, {.max_offset = 1s}).value();
  for (int index = 0; index < 5; ++index) {
    REQUIRE(clk.extend());
    clk.source().advance(1s);
    CHECK(clk.receive(hlc::timestamp<packing>::first_at(clk.wall() + remote_lead).value()));
  }
}

TEST_CASE_METHOD(nonblocking_fixture, "a failed restore confirms a forward step, but only one that preceded it") {
  clk->source().advance(1h);
  CHECK(get_error_code(clk->restore(make_text29(t0 + 1000, 0, peer))) == errc::would_block);
  clk->source().advance(24h);
  REQUIRE(clk->extend());
  const auto upper_bound = recover_state(medium).time();
  CHECK((upper_bound > to_time_point(t0) + 1h && upper_bound < to_time_point(t0) + 2h));
}

// detail/durable/wall_step_test.cpp has many more cases, on a simulated steady clock.
TEST_CASE("after 1.5 s of steady time an unused request has expired, and a confirmed step has not") {
  nonblocking_fixture stepped;
  stepped.clk->source().advance(1h);
  CHECK(get_error_code(stepped.clk->try_tick()) == errc::would_block);
  REQUIRE(stepped.clk->extend());

  nonblocking_fixture requested;
  const auto remote = make_text29(t0 * 2, 0, peer);
  CHECK(get_error_code(requested.clk->restore(remote)) == errc::would_block);
  REQUIRE(requested.clk->extend());
  CHECK(recover_state(requested.medium) > remote);

  std::this_thread::sleep_for(1500ms);
  stepped.clk->source().advance(1500ms);
  REQUIRE(stepped.clk->extend());
  CHECK(stepped.clk->try_tick());
  REQUIRE(requested.clk->extend());
  CHECK(recover_state(requested.medium) == make_text29(t0 + 20, 0, self));
}

TEST_CASE_METHOD(nonblocking_fixture, "a forward reset that fails leaves no raised upper bound") {
  medium.schedule_saves({GENERATE(save_action::fail, save_action::throw_exception, save_action::persist_and_throw)});
  CHECK_THROWS(clk->unsafe_reset(make_text29(t0 * 2, 0, self)).value());
  auto moved = std::move(*clk);
  CHECK((moved.extend() && recover_state(medium) == make_text29(t0 + 20, 0, self)));
}

TEST_CASE_METHOD(nonblocking_fixture,
                 "a nonblocking call without headroom returns the last save's error, until a save succeeds") {
  medium.schedule_saves({}, save_action::fail);
  clk->source().advance(15ms);
  CHECK((!clk->extend() && clk->try_tick()));
  clk->source().advance(5ms);
  CHECK(clk->try_tick().error().message() == "row 1: the disk is full");
  medium.schedule_saves({});
  CHECK((clk->extend() && clk->try_tick()));
  clk->source().advance(20ms);
  CHECK(get_error_code(clk->try_tick()) == errc::would_block);
}

TEST_CASE_METHOD(blocking_fixture,
                 "a failed early save is reported by extend, and by other calls once the headroom is used") {
  const save_action rollback = GENERATE(save_action::succeed, save_action::fail);
  clk->tick();
  medium.schedule_saves({save_action::fail, rollback, save_action::fail, rollback, save_action::fail, rollback});
  clk->source().advance(15ms);
  CHECK(clk->tick() == make_text29(t0 + 15, 0, self));
  clk->source().advance(4ms);
  CHECK(clk->tick() == make_text29(t0 + 19, 0, self));
  CHECK(clk->storage_stats().failures == 1);
  CHECK(get_error_code(clk->extend()) == errc::storage_failed);
  clk->source().advance(1ms);
  CHECK(get_error_code(clk->try_tick()) == errc::storage_failed);
  const hlc::durable_stats stats = clk->storage_stats();
  CHECK((stats.saves == 2 && stats.failures == 3 && stats.waits == 3));
}

TEST_CASE("a loss is an error, but wait_out_loss recovers regardless of max_wait and create") {
  disk medium;
  medium.is_lost = true;
  const hlc::options settings{.max_offset = 50ms, .max_wait = 0s};
  CHECK(open_clock(medium, t0, {}, settings).error().message() == "row 1: the row was deleted");
  CHECK(get_error_code(open_clock(medium, t0, {.wait_out_loss = true})) == errc::invalid_argument);
  const hlc::durable_options unattended{.node = self, .create = false, .wait_out_loss = true};
  CHECK(get_error_code(open_clock(medium, 1'577'836'799'999, unattended, settings)) ==
        errc::unsynchronised);  // the end of 2019
  CHECK(medium.save_count == 0);
  CHECK(measure_duration([&] {
          CHECK(open_clock(medium, t0, unattended, settings)->tick() == make_text29(t0 + 51, 1, self));
        }) >= 50ms);

  disk uninitialized;
  CHECK(get_error_code(open_clock(uninitialized, t0, unattended, settings)) == errc::storage_missing);
}

TEST_CASE("the packing encodes the whole node id of a clock") {
  for (int i = 0; i < 50; ++i) {
    disk medium;
    const std::uint32_t generated = open_clock<two_bit_node>(medium, t0, {}, {.max_offset = 0s})->node().value();
    CHECK((generated >= 1 && generated <= 3));
  }
  disk medium = make_initialized_disk();
  CHECK(get_error_code(open_clock<two_bit_node>(medium, t0, {.node = hlc::node_id{5}})) == errc::invalid_argument);
  CHECK(open_clock<two_bit_node>(medium, t0, {}).value().node() == hlc::node_id{3});
  CHECK(get_error_code(open_clock<hlc::packed64>(medium, t0, {.node = hlc::node_id{0}})) == errc::storage_mismatch);
}

TEST_CASE("after a crash, open waits for the window with which the upper bound was saved") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium, t0, {.node = self, .window = 60ms});
  clk->tick();
  disk crashed{medium.get_bytes()};
  CHECK(measure_duration([&] {
          CHECK(open_clock(crashed, t0 - 3'600'000, {.window = 1ms})->tick() == make_text29(t0 + 60, 1, self));
        }) >= 60ms);
}

TEST_CASE("crashes add no lead on the system clock") {
  hlc::stored_bytes stored;
  for (int run = 0; run < 5; ++run) {
    disk medium{stored};
    auto clk = hlc::durable_clock<>::open(memory_storage{&medium}, {.max_offset = 100ms});
    clk->tick();
    CHECK(clk->lead() == 0ms);
    if (run % 2 == 1) REQUIRE(clk->extend());
    stored = medium.get_bytes();
  }
}

TEST_CASE("a first open waits for max_offset if earlier timestamps may exist") {
  const auto measure_open = []<class P>(P, std::optional<hlc::node_id> node, const hlc::options& settings) {
    disk medium;
    return measure_duration([&] { CHECK(open_clock<P>(medium, t0, {.node = node}, settings)); });
  };
  CHECK(measure_open(hlc::text29{}, self, {.max_offset = 50ms, .max_wait = 0s}) >= 50ms);
  CHECK(measure_open(hlc::packed64{}, std::nullopt, {.max_offset = 50ms}) >= 50ms);
  CHECK(measure_open(two_bit_node{}, std::nullopt, {.max_offset = 50ms}) >= 50ms);
  CHECK(measure_open(hlc::wide96{}, std::nullopt, {.max_offset = hlc::unlimited, .max_wait = 0s}) >= 1s);
  CHECK(measure_open(hlc::text29{}, self, {.max_offset = 1h, .max_wait = 1100ms}) >= 1100ms);
  measure_open(hlc::text29{}, std::nullopt,
               {.max_offset = hlc::unlimited, .max_wait = hlc::unlimited});  // This must not wait.
}

// CTest also runs this under libfaketime, with every system clock frozen.
TEST_CASE("the waits of a first open, a crash and a loss all end", "[frozen]") {
  const auto open_with_recovery = [](disk& medium) {
    return hlc::durable_clock<>::open(memory_storage{&medium}, {.max_offset = 20ms},
                                      {.node = self, .wait_out_loss = true});
  };
  disk medium;
  auto clk = open_with_recovery(medium);
  const auto first = clk->tick();
  disk crashed{medium.get_bytes()};
  CHECK(open_with_recovery(crashed)->tick() > first);
  disk lost;
  lost.is_lost = true;
  CHECK(open_with_recovery(lost)->tick() > first);
}

TEST_CASE("a first open generates a node id, which is then kept") {
  disk first_medium;
  disk other;
  const hlc::node_id id = open_clock(first_medium, t0, {})->node();
  CHECK(open_clock(first_medium, t0, {})->tick().node() == id);
  CHECK(open_clock(other, t0, {})->node() != id);
}

TEST_CASE("invalid options and incompatible states are rejected without a save") {
  disk medium;
  CHECK(open_clock(medium, t0, {.create = false}).error().message() ==
        "row 1: the state does not exist, and create is false");
  CHECK(get_error_code(
            open_clock(medium, t0, {.node = self}, {.max_offset = hlc::unlimited, .max_wait = hlc::unlimited})) ==
        errc::invalid_argument);
  CHECK(get_error_code(open_clock(medium, t0, {.window = -1s})) == errc::invalid_argument);
  CHECK(open_clock(medium, t0, {.window = -1s}).error().message() == "window must not be negative, but is -1 s");
  CHECK(get_error_code(open_clock(medium, t0, {.window = hlc::unlimited})) == errc::invalid_argument);
  CHECK(get_error_code(open_clock(medium, t0, {}, {.max_offset = -1s})) == errc::invalid_argument);
  CHECK(medium.save_count == 0);

  REQUIRE(open_clock<hlc::wide96>(medium, t0, {.node = self}, {.max_offset = 0s})
              ->restore(make_timestamp<hlc::wide96>(std::int64_t{1} << 48, 0)));
  medium.save_count = 0;
  CHECK(open_clock(medium, t0, {.node = peer}).error().message() ==
        "row 1: node id mismatch: the stored node is 3F2A9C1B, expected 9D04E6A2");
  CHECK(open_clock<hlc::basic_wide<nanoseconds>>(medium).error().message() ==
        "row 1: time unit mismatch: the stored units_per_second is 1000, expected 1000000000");
  CHECK(get_error_code(open_clock(medium)) == errc::storage_mismatch);
  CHECK(medium.save_count == 0);
}

TEST_CASE("a state opens under a packing with a narrower counter") {
  disk medium = make_initialized_disk();
  open_clock<hlc::wide96>(medium)->reserve(100'000).value();
  CHECK(open_clock(medium)->tick() == make_text29(t0 + 1, 1, self));
}

TEMPLATE_TEST_CASE("a crash at the end of the range does not wrap", "", HLC_PACKINGS) {
  const std::uint64_t end = std::same_as<TestType, hlc::wide96> ? UINT64_MAX : (std::uint64_t{1} << 48) - 1;
  disk medium = make_initialized_disk();
  auto clk = open_clock<TestType>(medium);
  REQUIRE(clk->restore(make_timestamp<TestType>(end - 3, 0)));
  CHECK(recover_state<TestType>(medium) == make_timestamp<TestType>(end, max_counter<TestType>));
}

TEST_CASE("a failed save fails the call, changes nothing, and can be retried") {
  const save_action failure = GENERATE(save_action::fail, save_action::persist_and_fail);
  disk medium = make_initialized_disk();
  medium.schedule_saves({failure});
  CHECK(open_clock(medium).error().message() == "row 1: the disk is full");
  auto clk = open_clock(medium);
  const auto first = clk->tick();
  clk->source().advance(1s);
  medium.schedule_saves({failure});
  CHECK(get_error_code(clk->try_tick()) == errc::storage_failed);
  CHECK(recover_state(medium) == make_text29(t0 + 20, 0, self));
  medium.schedule_saves({failure, failure});
  CHECK(get_error_code(clk->observe(make_text29(t0 + 9999, 0, peer))) == errc::storage_failed);
  CHECK(clk->last() == first);
  CHECK(clk->tick() == make_text29(t0 + 1000, 0, self));
  CHECK(recover_state(medium) == make_text29(t0 + 1020, 0, self));
}

TEST_CASE_METHOD(blocking_fixture, "after a reset whose save fails, every accepted timestamp survives a crash") {
  const save_action failure = GENERATE(save_action::fail, save_action::persist_and_fail, save_action::throw_exception,
                                       save_action::persist_and_throw);
  REQUIRE(clk->restore(make_text29(t0 * 2, 0, peer)));
  medium.schedule_saves({failure}, save_action::fail);
  CHECK_THROWS(clk->unsafe_reset(make_text29(t0, 0, self)).value());
  CHECK(clk->last() == make_text29(t0, 0, self));
  CHECK(get_error_code(clk->observe(make_text29(t0 + 20, 0, peer))) == errc::storage_failed);
  CHECK(clk->observe(make_text29(t0 + 19, 0, peer)));
  CHECK(recover_state(medium) > clk->last());
}

TEST_CASE_METHOD(blocking_fixture, "a forward reset persists the upper bound first") {
  const auto issued = clk->tick();
  const auto later = make_text29(t0 + 500, 3, self);
  medium.schedule_saves({save_action::fail});
  CHECK((!clk->unsafe_reset(later) && clk->last() == issued));
  CHECK((clk->unsafe_reset(later) && clk->last() == later && recover_state(medium) > later));
}

TEST_CASE("a storage that throws leaves the clock usable and its upper bound valid") {
  disk medium = make_initialized_disk();
  {
    auto clk = open_clock(medium);
    medium.schedule_saves({save_action::throw_exception, save_action::succeed, save_action::throw_exception});
    CHECK_THROWS_AS(clk->try_tick(), std::runtime_error);
    CHECK(clk->tick() == make_text29(t0, 0, self));
  }
  CHECK(recover_state(medium) == make_text29(t0 + 20, 0, self));
}

#ifdef __linux__
TEST_CASE_METHOD(blocking_fixture, "closing in a forked child saves nothing to a custom storage") {
  medium.save_count = 0;
  const child forked{[&] {
    clk = hlc::error{errc::forked, "closed"};
    return medium.save_count == 0;
  }};
  CHECK(forked.succeeded());
}

TEST_CASE_METHOD(blocking_fixture, "a forked child can assign a new clock over an inherited one") {
  medium.save_count = 0;
  const child forked{[&] {
    disk child_medium = make_initialized_disk();
    auto inherited = std::move(*clk);
    const bool is_rejected = get_error_code(inherited.try_tick()) == errc::forked;
    inherited = open_clock(child_medium).value();
    return is_rejected && inherited.try_tick() && medium.save_count == 0;
  }};
  CHECK(forked.succeeded());
}
#endif

TEST_CASE("move assignment works on the same clock and on a moved-from clock") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  clk.tick();
  auto& same_clock = clk;
  clk = std::move(same_clock);
  CHECK(clk.tick() == make_text29(t0, 1, self));

  auto other = std::move(clk);
  CHECK(other.tick() == make_text29(t0, 2, self));
  clk = std::move(other);
  CHECK(clk.tick() == make_text29(t0, 3, self));
  CHECK(recover_state(medium) == make_text29(t0 + 20, 0, self));  // No move closed it.
}

TEST_CASE("a move transfers the state, and move assignment closes the old clock") {
  disk medium = make_initialized_disk();
  disk other = make_initialized_disk();
  auto opened = open_clock(medium);
  opened->tick();
  auto clk = std::move(*opened);
  CHECK(clk.tick() == make_text29(t0, 1, self));
  CHECK(get_error_code(opened->try_tick()) == errc::invalid_argument);
  CHECK(get_error_code(opened->extend()) == errc::invalid_argument);

  clk = open_clock(other, t0 + 5).value();
  CHECK(recover_state(medium) == make_text29(t0, 1, self));  // The assignment closed the first clock.
  CHECK(clk.tick() == make_text29(t0 + 5, 0, self));
}
