#include "support/common.hpp"
#include "support/small_fleet.hpp"
#include "support/threads.hpp"

#include <hlc/write_tracker.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

using namespace test;

static_assert(std::same_as<hlc::tracked_write<>, hlc::tracked_write<hlc::text29>>);

namespace {

/// What settled() gives for a time and counter.
template <class P>
hlc::timestamp<P> make_bound(std::int64_t physical, std::uint32_t counter) {
  return make_timestamp<P>(physical, counter, hlc::node_id{UINT32_MAX});
}

/// A clock that runs a hook once, just before or just after it issues a timestamp: where another thread could run.
struct interrupted_clock : hlc::clock<hlc::manual_source, hlc::packed64> {
  interrupted_clock() : clock{{.max_offset = 1s}, hlc::manual_source{to_time_point(t0)}} {}

  hlc::result<timestamp_type> try_tick() {
    if (before_tick) std::exchange(before_tick, nullptr)();
    hlc::result<timestamp_type> issued = clock::try_tick();
    if (after_tick) std::exchange(after_tick, nullptr)();
    return issued;
  }

  std::function<void()> before_tick, after_tick;
};

struct tracked_clock {
  interrupted_clock clk;
  hlc::write_tracker<interrupted_clock> tracker{clk};
};

/// Three threads commit writes in random order while a fourth pages through them by timestamp, up to `get_limit()`.
/// Returns the number of writes that it skipped.
template <class Tracker, class Limit>
std::size_t count_skipped_writes(Tracker& tracker, std::size_t writes_per_thread, Limit get_limit) {
  using timestamp_type = typename Tracker::timestamp_type;
  std::mutex mutex;
  std::set<timestamp_type> unread;  // committed
  std::atomic<int> writer_count{3};
  std::atomic<std::uint64_t> page_count{0};
  timestamp_type cursor;
  const auto read_page = [&] {
    const timestamp_type until = get_limit();
    const std::lock_guard lock{mutex};
    unread.erase(unread.upper_bound(cursor), unread.upper_bound((std::max)(cursor, until)));
    cursor = until;
    ++page_count;
  };
  run_on_threads(4, [&, first_seed = get_seed()](std::size_t thread) {
    if (thread == 3) {
      while (writer_count > 0) read_page();
      return;
    }
    std::mt19937_64 random{first_seed + thread};
    std::vector<typename Tracker::write_type> in_flight(8);
    const auto commit = [&](typename Tracker::write_type& write) {
      const std::lock_guard lock{mutex};
      if (write.stamp() != timestamp_type{}) unread.insert(write.stamp());
    };
    for (std::size_t i = 0; i < writes_per_thread; ++i) {
      auto& write = in_flight[static_cast<std::size_t>(random() % in_flight.size())];
      commit(write);
      write = (i % 2 == 0 ? tracker.start() : tracker.start(write.stamp())).value();
      if (i % 4096 != 100) continue;
      for (const std::uint64_t seen = page_count; page_count < seen + 2;)
        std::this_thread::yield();  // even on one core
    }
    std::for_each(in_flight.begin(), in_flight.end(), commit);
    in_flight.clear();
    --writer_count;
  });
  read_page();
  return unread.size();
}

}  // namespace

TEMPLATE_TEST_CASE("a reader that pages up to settled() misses no write", "[threads]", hlc::text29, hlc::wide96) {
  hlc::clock<hlc::fast_source, TestType> clk{self, {.max_offset = 1min}};
  hlc::write_tracker tracker{clk};
  const auto writes = static_cast<std::size_t>(get_setting("HLC_TRACKER_WRITES", 60'000));
  CHECK(count_skipped_writes(tracker, (writes + 2) / 3, [&] { return tracker.settled().value(); }) == 0);
}

TEST_CASE("a reader that pages up to the clock's last timestamp misses writes", "[threads]") {
  hlc::clock<> clk{self, {.max_offset = 1min}};
  hlc::write_tracker tracker{clk};
  CHECK(count_skipped_writes(tracker, 10'000, [&] { return clk.last(); }) > 0);
}

TEMPLATE_TEST_CASE("settled() is just below the least write in flight, or else at the clock", "", HLC_PACKINGS) {
  std::mt19937_64 random{get_seed()};
  auto clk = make_manual_clock<TestType>({.max_offset = 1h});
  hlc::write_tracker tracker{clk};
  std::map<hlc::timestamp<TestType>, hlc::tracked_write<TestType>> in_flight;
  hlc::timestamp<TestType> last_settled;
  for (int step = 0; step < 5000; ++step) {
    const auto operation = random() % 8;
    if (operation < 2) {
      const auto remote = make_timestamp<TestType>(clk.last().physical() + random() % 2, random() % 5, peer);
      auto write = (operation == 0 || step < 20 ? tracker.start() : tracker.start(remote)).value();
      const auto issued = write.stamp();
      REQUIRE(issued > last_settled);
      in_flight[issued] = std::move(write);
    } else if (operation < 5 && !in_flight.empty()) {
      in_flight.erase(std::next(in_flight.begin(), static_cast<int>(random() % in_flight.size())));
    } else if (operation == 5) {
      clk.source().advance(1ms * (static_cast<int>(random() % 5) - 1));
    } else if (operation == 6) {
      clk.tick();
    } else {
      const auto settled = tracker.settled().value();
      REQUIRE(settled >= std::exchange(last_settled, settled));
      const auto next = in_flight.empty() ? clk.last() : in_flight.begin()->first;
      const auto time = static_cast<std::int64_t>(next.physical());
      if (in_flight.empty()) {
        REQUIRE(settled == make_bound<TestType>(time, next.counter()));
        REQUIRE(to_time_point(time) >= clk.wall());
      } else {
        REQUIRE(settled == (next.counter() == 0 ? make_bound<TestType>(time - 1, max_counter<TestType>)
                                                : make_bound<TestType>(time, next.counter() - 1)));
      }
    }
  }
}

TEST_CASE_METHOD(tracked_clock, "a write blocks readers before it has a timestamp") {
  tracker.start().value().finish();
  hlc::timestamp<hlc::packed64> settled_during_start;
  (GENERATE(true, false) ? clk.before_tick : clk.after_tick) = [&] {
    tracker.start().value().finish();
    settled_during_start = tracker.settled().value();
  };
  const auto write = tracker.start().value();
  CHECK(settled_during_start == make_bound<hlc::packed64>(t0, 0));
  CHECK(write.stamp() > settled_during_start);
}

TEST_CASE_METHOD(tracked_clock, "a write that started second but has the earlier timestamp blocks readers") {
  hlc::tracked_write<hlc::packed64> second;
  clk.before_tick = [&] { second = tracker.start().value(); };
  const auto first = tracker.start().value();
  CHECK(first.stamp() == make_timestamp<hlc::packed64>(t0, 1));
  CHECK(tracker.settled().value() == make_bound<hlc::packed64>(t0 - 1, 0xFFFF));
  second.finish();
  CHECK(tracker.settled().value() == make_bound<hlc::packed64>(t0, 0));
}

TEST_CASE_METHOD(tracked_clock, "a write that starts while settled() ticks is not passed") {
  hlc::tracked_write<hlc::packed64> write;
  (GENERATE(true, false) ? clk.before_tick : clk.after_tick) = [&] { write = tracker.start().value(); };
  const auto settled = tracker.settled().value();
  CHECK(settled < write.stamp());
}

TEST_CASE_METHOD(tracked_clock, "a start that is rejected, or that throws, leaves nothing in flight") {
  CHECK(get_error_code(tracker.start(make_timestamp<hlc::packed64>(t0 + 1001, 0))) == hlc::errc::too_far_ahead);
  clk.before_tick = [] { throw std::runtime_error{"injected failure"}; };
  CHECK_THROWS_AS(tracker.start(), std::runtime_error);
  CHECK(tracker.settled().value() == make_bound<hlc::packed64>(t0, 0));
}

TEST_CASE("polling follows the wall clock without exhausting the counter") {
  auto clk = make_manual_clock<hlc::text29>({.max_offset = 1s, .on_overflow = hlc::overflow::fail});
  hlc::write_tracker tracker{clk};
  CHECK(get_error_code(tracker.wait_until_settled(make_timestamp<hlc::text29>(t0, 1), 2ms)) == hlc::errc::timed_out);
  CHECK(tracker.settled().value() == make_bound<hlc::text29>(t0, 0));
  clk.source().advance(1h);
  CHECK(tracker.settled().value() == make_bound<hlc::text29>(t0 + 3'600'000, 0));
  clk.source().advance(-2h);
  CHECK(tracker.settled().value() == make_bound<hlc::text29>(t0 + 3'600'000, 0));
}

TEST_CASE("a wait ends when the earlier writes finish, and a timeout names its cause", "[threads]") {
  auto clk = make_manual_clock<hlc::text29>({.max_offset = 1s});
  hlc::write_tracker tracker{clk};
  auto earlier = tracker.start().value();
  // This is above the clock's own timestamp with the same time and counter.
  const auto read_at = make_timestamp<hlc::text29>(t0 + 5, 3, peer);
  clk.observe(read_at).value();
  const auto later = tracker.start().value();

  CHECK(measure_duration([&] {
          CHECK(tracker.wait_until_settled(read_at, 3ms).error().message() ==
                "timeout 3 ms expired before time 2026-10-12T08:00:00.128Z, counter 3 was settled: "
                "an earlier write is in flight");
        }) >= 3ms);
  int row = 0;
  std::thread committer{[&row, write = std::move(earlier)]() mutable {
    std::this_thread::sleep_for(2ms);
    row = 7;
    write.finish();
  }};
  const bool is_settled = tracker.wait_until_settled(read_at, hlc::unlimited).has_value();
  const int seen = row;
  committer.join();
  CHECK(is_settled);
  CHECK(seen == 7);
  CHECK(get_error_code(tracker.wait_until_settled(read_at, -1ms)) == hlc::errc::invalid_argument);

  CHECK(
      hlc::write_tracker{clk}.wait_until_settled(make_timestamp<hlc::text29>(t0 + 6, 0), 0s).error().message() ==
      "timeout 0 s expired before time 2026-10-12T08:00:00.129Z, counter 0 was settled: the clock has not reached it");
}

TEST_CASE("after unsafe_reset, settled() does not decrease and no write starts below it") {
  auto clk = make_manual_clock<hlc::packed64>({.max_offset = hlc::unlimited});
  hlc::write_tracker tracker{clk};
  const auto used = tracker.start(make_timestamp<hlc::packed64>(t0 + 1000, 0)).value().stamp();
  const auto reset_to = make_timestamp<hlc::packed64>(t0 - 5, 0);
  clk.unsafe_reset(reset_to).value();

  CHECK(get_error_code(tracker.start()) == hlc::errc::out_of_range);
  CHECK(get_error_code(tracker.start(make_timestamp<hlc::packed64>(t0 + 1000, 0))) == hlc::errc::out_of_range);
  clk.source().advance(1000ms);
  CHECK(get_error_code(tracker.start()) == hlc::errc::out_of_range);
  CHECK(tracker.start().error().message() ==
        "the clock was reset to before time 2026-10-12T08:00:01.123Z, counter 1, which this write_tracker has used");
  CHECK(clk.last() == reset_to);

  clk.source().set(to_time_point(t0));
  CHECK(tracker.settled().value() == make_bound<hlc::packed64>(t0 + 1000, 1));
  CHECK(hlc::write_tracker{clk}.start().value().stamp().time() == to_time_point(t0));
  const bool catches_up_by_receive = GENERATE(true, false);
  if (catches_up_by_receive) CHECK(tracker.start(used).value().stamp() == make_timestamp<hlc::packed64>(t0 + 1000, 2));
  clk.source().advance(1001ms);
  CHECK(tracker.start().value().stamp() == make_timestamp<hlc::packed64>(t0 + 1001, 0));
}

TEST_CASE_METHOD(tracked_clock, "a start with a concurrent reset is rejected") {
  tracker.start().value().finish();
  clk.before_tick = [&] { clk.unsafe_reset({}).value(); };
  CHECK(get_error_code(tracker.start()) == hlc::errc::out_of_range);
}

TEST_CASE("settled() can be sent as text or encoded, though the packing keeps only part of a node") {
  hlc::clock<hlc::manual_source, small_fleet> clk{
      hlc::node_id{0x2A}, {.max_offset = 1s}, hlc::manual_source{to_time_point(t0)}};
  const auto cursor = hlc::write_tracker{clk}.settled().value();
  CHECK(cursor == make_timestamp<small_fleet>(t0, 0, hlc::node_id{0xFF}));
  CHECK(hlc::timestamp<small_fleet>::parse(hlc::to_string(cursor)).value() == cursor);
  CHECK(hlc::timestamp<small_fleet>::decode(cursor.encode()).value() == cursor);
}

TEST_CASE_METHOD(tracked_clock, "a handle finishes its write exactly once, wherever it is moved") {
  auto handle = tracker.start().value();
  {
    auto second = tracker.start().value();
    handle = std::move(second);
  }
  auto& same = handle;
  handle = std::move(same);
  CHECK(tracker.settled().value() == make_bound<hlc::packed64>(t0, 0));

  handle.finish();
  const auto third = tracker.start().value();
  handle.finish();
  CHECK(handle.stamp() == make_timestamp<hlc::packed64>(t0, 1));
  CHECK(tracker.settled().value() == make_bound<hlc::packed64>(t0, 1));
}

TEST_CASE("handles may outlive their tracker and clock, and finish while those are destroyed", "[threads]") {
  for (int round = 0; round < 50; ++round) {
    std::optional<hlc::clock<>> clk{std::in_place, self, hlc::options{.max_offset = 1s}};
    std::optional<hlc::write_tracker<hlc::clock<>>> tracker{std::in_place, *clk};
    std::array writes{tracker->start().value(), tracker->start().value()};
    run_on_threads(2, [&](std::size_t thread) {
      if (thread == 0) {
        tracker.reset();
        clk.reset();
      }
      writes[thread].finish();
    });
    CHECK(writes[0].stamp() < writes[1].stamp());
  }
}
