// Concurrent calls on a durable clock whose saves block for as long as the test requires.
#include "support/durable.hpp"
#include "support/threads.hpp"

#ifdef __linux__
#include "support/child.hpp"
#endif

#include <future>

using namespace test;
using hlc::errc;

namespace {

using clock_type = hlc::durable_clock<hlc::manual_source>;

template <class Call>
auto start_async(Call call) {
  return std::async(std::launch::async, call);
}

template <class T>
bool is_blocked(const std::future<T>& call) {
  return call.wait_for(50ms) == std::future_status::timeout;
}

/// A clock with its upper bound at t0 + 20 and its wall time at t0 + 15, and a tick that is blocked in the early save.
struct early_save_fixture {
  early_save_fixture() {
    clk.tick();
    clk.source().advance(15ms);
    medium.save_count = 0;
    medium.schedule_saves({}, save_action::block);
    saving_tick = start_async([this] { return clk.try_tick(); });
    medium.wait_for_blocked_save();
  }
  early_save_fixture(const early_save_fixture&) = delete;
  early_save_fixture& operator=(const early_save_fixture&) = delete;
  ~early_save_fixture() { medium.schedule_saves({}); }

  disk medium = make_initialized_disk();
  clock_type clk = open_clock(medium).value();
  std::future<hlc::result<hlc::timestamp<hlc::text29>>> saving_tick;
};

}  // namespace

TEST_CASE_METHOD(early_save_fixture, "during a save other calls continue below the upper bound, and readers never wait",
                 "[threads]") {
  clk.source().advance(4ms);
  CHECK(clk.tick() == make_text29(t0 + 19, 0, self));
  clk.source().advance(1ms);
  auto tick_at_upper_bound = start_async([&] { return clk.tick(); });
  CHECK(is_blocked(tick_at_upper_bound));
  CHECK(clk.last() == make_text29(t0 + 19, 0, self));
  CHECK(clk.lead() == 0ms);
  CHECK(clk.stats().refusals == 0);
  CHECK(clk.storage_stats().saves == 2);

  medium.schedule_saves({});
  CHECK(tick_at_upper_bound.get().physical() == t0 + 20);
  CHECK(saving_tick.get().value() > make_text29(t0 + 19, 0, self));
  CHECK(medium.save_count == 1);
  CHECK(recover_state(medium) == make_text29(t0 + 35, 0, self));
}

TEST_CASE_METHOD(early_save_fixture, "waiting calls share the result of one save", "[threads]") {
  const save_action action = GENERATE(save_action::fail, save_action::throw_exception);
  clk.source().advance(1s);
  std::vector<std::future<hlc::result<void>>> waiters(8);
  for (auto& waiter : waiters) waiter = start_async([&] { return clk.restore(make_text29(t0 + 500, 0, peer)); });
  while (clk.storage_stats().waits < 2 + waiters.size()) std::this_thread::yield();

  medium.schedule_saves({}, action);
  for (auto& waiter : waiters) CHECK(get_error_code(waiter.get()) == errc::storage_failed);
  if (action == save_action::throw_exception) CHECK_THROWS_AS(saving_tick.get(), std::runtime_error);
  if (action == save_action::fail) CHECK(saving_tick.get());
  CHECK(medium.save_count == (action == save_action::fail ? 2 : 1));  // A failed save is rolled back.
}

TEST_CASE_METHOD(early_save_fixture, "a reset waits for an early save, and saves after it", "[threads]") {
  clk.source().advance(-1h);
  auto reset = start_async([&] { return clk.unsafe_reset(make_text29(t0 - 1000, 0, self)); });
  while (clk.last() != make_text29(t0 - 1000, 0, self)) std::this_thread::yield();
  CHECK(is_blocked(reset));
  medium.schedule_saves({});
  CHECK(reset.get());
  CHECK(saving_tick.get().value() == make_text29(t0 + 15, 0, self));  // It had read the wall clock before the reset.
  CHECK(recover_state(medium) == make_text29(t0 + 35, 0, self));
}

TEST_CASE_METHOD(early_save_fixture, "extend during the rollback of a failed save does not report success",
                 "[threads]") {
  medium.schedule_saves({save_action::fail}, save_action::block);
  medium.wait_for_blocked_save();
  auto extend = start_async([&] { return clk.extend(); });
  CHECK(is_blocked(extend));
  medium.schedule_saves({save_action::succeed}, save_action::fail);
  CHECK(get_error_code(extend.get()) == errc::storage_failed);
}

TEST_CASE("after a slow save, a nonblocking extend has added headroom or reports timed_out", "[threads]") {
  const bool is_configured = GENERATE(false, true);
  disk medium = make_initialized_disk();
  const std::optional<hlc::time_limit> window = is_configured ? std::optional{hlc::time_limit{20ms}} : std::nullopt;
  auto clk = open_clock(medium, t0, {.window = window, .nonblocking = true}, {.max_offset = 20ms}).value();
  clk.source().advance(1s);
  CHECK(get_error_code(clk.try_tick()) == errc::would_block);
  medium.schedule_saves({}, save_action::block);
  auto extend = start_async([&] { return clk.extend(); });
  medium.wait_for_blocked_save();
  CHECK(is_blocked(extend));
  clk.source().advance(50ms);
  medium.schedule_saves({});
  const auto expected = is_configured ? std::optional{errc::timed_out} : std::nullopt;
  CHECK(get_error_code(extend.get()) == expected);
  CHECK(get_error_code(clk.try_tick()) == expected);
  CHECK((clk.extend() && clk.try_tick()));
}

TEST_CASE("an extend that waits across a reset does not restore the old upper bound", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  clk.source().set(to_time_point(t0 * 2));
  clk.tick();
  clk.source().advance(15ms);
  medium.schedule_saves({}, save_action::block);
  auto saving_extend = start_async([&] { return clk.extend(); });
  medium.wait_for_blocked_save();
  auto waiting_extend = start_async([&] { return clk.extend(); });
  CHECK(is_blocked(waiting_extend));
  clk.source().set(to_time_point(t0));
  auto reset = start_async([&] { return clk.unsafe_reset(make_text29(t0, 0, self)); });
  while (clk.last() != make_text29(t0, 0, self)) std::this_thread::yield();
  medium.schedule_saves({});
  CHECK((saving_extend.get() && waiting_extend.get() && reset.get()));
  CHECK(recover_state(medium) == make_text29(t0 + 20, 0, self));
}

TEST_CASE("a tick that waits across a reset does not restore the old upper bound", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  REQUIRE(clk.restore(make_text29(t0 * 2, 0, peer)));
  REQUIRE(clk.restore(make_text29(t0 * 2 + 14, 0xFFFF, peer)));
  medium.schedule_saves({}, save_action::block);
  auto tick = start_async([&] { return clk.tick(); });
  medium.wait_for_blocked_save();
  auto reset = start_async([&] { return clk.unsafe_reset(make_text29(t0, 0, self)); });
  while (clk.last() != make_text29(t0, 0, self)) std::this_thread::yield();
  medium.schedule_saves({});
  CHECK(reset.get());
  CHECK(tick.get() == make_text29(t0, 1, self));
  CHECK(recover_state(medium) == make_text29(t0 + 20, 0, self));
}

TEST_CASE("a tick that waits for another thread's save across a reset withdraws its request", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  REQUIRE(clk.restore(make_text29(t0 * 2, 0, peer)));
  clk.source().set(to_time_point(t0 * 2 + 10));
  REQUIRE(clk.extend());
  clk.source().set(to_time_point(t0));  // The next save lowers the upper bound, so it does not cover the tick.
  medium.schedule_saves({}, save_action::block);
  auto extend = start_async([&] { return clk.extend(); });
  medium.wait_for_blocked_save();
  CHECK(clk.restore(make_text29(t0 * 2 + 19, 0xFFFF, peer)));
  auto tick = start_async([&] { return clk.tick(); });
  while (clk.storage_stats().waits < 2) std::this_thread::yield();
  auto reset = start_async([&] { return clk.unsafe_reset(make_text29(t0, 0, self)); });
  while (clk.last() != make_text29(t0, 0, self)) std::this_thread::yield();
  medium.schedule_saves({});
  CHECK((extend.get() && reset.get()));
  CHECK(tick.get() == make_text29(t0, 1, self));
  CHECK(recover_state(medium) == make_text29(t0 + 20, 0, self));
}

TEST_CASE("a timestamp issued during the save of a reset is not issued again", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  REQUIRE(clk.restore(make_text29(t0 * 2, 0, peer)));
  medium.schedule_saves({}, save_action::block);
  auto reset = start_async([&] { return clk.unsafe_reset(make_text29(t0, 0, self)); });
  medium.wait_for_blocked_save();
  CHECK(clk.tick() == make_text29(t0, 1, self));
  medium.schedule_saves({});
  CHECK(reset.get());
  CHECK(clk.tick() == make_text29(t0, 2, self));
}

TEST_CASE("a forward reset persists its target even if another reset cancels its request", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium, t0, {.node = self}, {.max_offset = 20ms}).value();
  REQUIRE(clk.restore(make_text29(t0 - 60'000, 1, peer)));
  // This save is slow enough to lengthen the window, so extend() starts a second one before either reset can.
  medium.schedule_saves({}, save_action::block);
  auto extend = start_async([&] { return clk.extend(); });
  medium.wait_for_blocked_save();
  auto forward_reset = start_async([&] { return clk.unsafe_reset(make_text29(t0 * 2, 0, self)); });
  CHECK(is_blocked(forward_reset));
  const auto earlier = make_text29(t0 - 60'000, 0, self);
  auto backward_reset = start_async([&] { return clk.unsafe_reset(earlier); });
  while (clk.last() != earlier) std::this_thread::yield();
  medium.schedule_saves({});
  CHECK((extend.get() && forward_reset.get() && backward_reset.get()));
  CHECK(recover_state(medium) > clk.last());
}

TEST_CASE("the next save covers a restore or a reset, even if another thread saves in every call", "[threads]") {
  const bool is_reset = GENERATE(false, true);
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  clk.tick();
  medium.schedule_saves({}, save_action::block);
  auto ticker = start_async([&] {
    for (int i = 0; i < 5; ++i) {
      clk.source().advance(1s);
      clk.tick();
    }
  });
  medium.wait_for_blocked_save();
  const auto target = make_text29(is_reset ? t0 - 1000 : t0 * 2, 0, self);
  auto call = start_async([&] { return is_reset ? clk.unsafe_reset(target) : clk.restore(target); });
  while (is_reset ? clk.last() != target : clk.storage_stats().waits < 3) std::this_thread::yield();
  medium.schedule_saves({save_action::succeed, save_action::succeed}, save_action::block);
  CHECK(call.wait_for(1min) == std::future_status::ready);
  medium.schedule_saves({});
  CHECK(call.get());
  ticker.get();
}

TEST_CASE("a close waits for the save of an extend, and saves after it", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = std::make_unique<clock_type>(open_clock(medium).value());
  clk->tick();
  clk->source().advance(10ms);
  medium.schedule_saves({}, save_action::block);
  auto extend = start_async([shared = clk.get()] { return shared->extend(); });
  medium.wait_for_blocked_save();
  const auto last = clk->tick();
  auto close = start_async([&] { clk.reset(); });
  CHECK(is_blocked(close));
  medium.schedule_saves({});
  close.get();
  CHECK(extend.get());
  CHECK(recover_state(medium) == last);
}

TEST_CASE("no call changes the state once the close has begun, even at a wall time of zero", "[threads]") {
  disk medium = make_initialized_disk();
  auto owner = std::make_unique<clock_type>(open_clock(medium, 0).value());
  clock_type& clk = *owner;
  const auto last = clk.tick();
  medium.schedule_saves({}, save_action::block);
  auto close = start_async([&] { owner.reset(); });
  medium.wait_for_blocked_save();
  for (const auto code : {get_error_code(clk.try_tick()), get_error_code(clk.observe(make_text29(0, 9, peer))),
                          get_error_code(clk.extend()), get_error_code(clk.restore(make_text29(t0, 0, peer))),
                          get_error_code(clk.unsafe_reset({}))}) {
    CHECK(code == errc::invalid_argument);
  }
  CHECK(clk.last() == last);
  medium.schedule_saves({});
  close.get();
  CHECK(recover_state(medium) == last);
}

#ifdef __linux__
TEST_CASE_METHOD(early_save_fixture, "a child forked while threads wait for a save can close the clock", "[threads]") {
  auto waiter = start_async([&] { return clk.restore(make_text29(t0 + 500, 0, peer)); });
  CHECK(is_blocked(waiter));
  CHECK(child{[&] {
          ::alarm(10);
          const clock_type closing = std::move(clk);
          return true;
        }}.succeeded());
  medium.schedule_saves({});
}
#endif

TEST_CASE("no timestamp reaches the upper bound while extend raises and lowers it", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  std::atomic<int> uncovered_count{0};
  run_on_threads(3, [&](std::size_t thread) {
    for (int i = 0; i < 2000; ++i) {
      if (thread == 0) {
        clk.source().set(to_time_point(i % 2 == 0 ? t0 : static_cast<std::int64_t>(clk.last().physical()) + 19));
        clk.extend().value();
      } else {
        const auto issued = clk.receive(make_timestamp<hlc::text29>(clk.last().physical() + 7, 0, peer)).value();
        if (recover_state(medium) <= issued) ++uncovered_count;
      }
    }
  });
  CHECK(uncovered_count == 0);
}

TEST_CASE("every call returns and stays below the upper bound while saves fail and throw at random", "[threads]") {
  const auto call_count = get_setting("HLC_DURABLE_CALLS", 2000);
  disk medium = make_initialized_disk();
  auto clk = clock_type::open(memory_storage{&medium}, {.max_offset = hlc::unlimited},
                              {.window = 8ms, .nonblocking = GENERATE(false, true)})
                 .value();
  std::deque<save_action> actions(8 * call_count);
  std::mt19937_64 generator{get_seed()};
  for (save_action& action : actions)
    action = generator() % 2 == 0 ? save_action::succeed : static_cast<save_action>(generator() % 5);
  medium.schedule_saves(actions);
  medium.save_duration = 1us;
  std::atomic<int> reset_sequence{0};  // odd during a reset
  std::atomic<int> covered_count{0};
  std::atomic<int> uncovered_count{0};
  const auto call = [&](std::size_t thread, std::uint64_t random_value) {
    const auto remote = make_timestamp<hlc::text29>(clk.last().physical() + random_value % 12, 0, peer);
    if (thread == 0 && random_value % 64 == 0) {
      ++reset_sequence;
      return clk.unsafe_reset(make_text29(5, 0, self));
    }
    if (random_value % 8 == 1) return clk.extend();
    if (random_value % 8 == 2) return clk.restore(remote);
    const int sequence_before = reset_sequence;
    return clk.receive(remote).transform([&](auto issued) {
      const bool is_covered = recover_state(medium) > issued;
      if (sequence_before % 2 == 0 && reset_sequence == sequence_before)
        ++(is_covered ? covered_count : uncovered_count);
    });
  };
  run_on_threads(4, [&, first_seed = get_seed()](std::size_t thread) {
    std::mt19937_64 random{first_seed + thread};
    for (auto remaining = call_count; remaining > 0; --remaining) {
      try {
        static_cast<void>(call(thread, random()));
      } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the clock must stay usable
      }
      if (thread == 0 && reset_sequence % 2 == 1) ++reset_sequence;
    }
  });
  CHECK(covered_count > 0);
  CHECK(uncovered_count == 0);
}

TEST_CASE("four threads share a durable clock", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = hlc::durable_clock<>::open(memory_storage{&medium}, {.max_offset = 1min}, {.node = self, .window = 4ms});
  check_four_threads(*clk);
  CHECK(recover_state(medium) > clk->last());
}
