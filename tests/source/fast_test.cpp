#include "support/common.hpp"

#include <random>

using namespace test;
using namespace std::chrono;

static_assert(hlc::physical_source<system_clock> && !hlc::physical_source<steady_clock> && !hlc::physical_source<int>);

namespace {

/// A wall clock and a 2 GHz counter for fast_source's cache, in which every reading of the wall clock takes `pause` on
/// each side.
template <class Unit>
struct fake_machine {
  static inline sys_time<nanoseconds> wall;
  static inline std::uint64_t count, rate;
  static inline nanoseconds pause, resolution;
  static inline int wall_reads, counter_reads, slew_percent;

  fake_machine() {
    wall = to_time_point(t0);
    count = 1'000'000'000;
    rate = 500'000'000;
    pause = {};
    resolution = 1ns;
    wall_reads = counter_reads = slew_percent = 0;
  }
  static void run(nanoseconds time) {
    wall += time + time * slew_percent / 100;
    count += 2 * static_cast<std::uint64_t>(time.count());
  }
  static sys_time<nanoseconds> get_visible_time() { return wall - wall.time_since_epoch() % resolution; }
  static sys_time<nanoseconds> now() {
    ++wall_reads;
    run(pause);
    const auto reading = get_visible_time();
    run(pause);
    return reading;
  }
  static std::uint64_t read() {
    ++counter_reads;
    return count;
  }
  static std::uint64_t slowest_rate() { return rate; }

  /// How far one reading is outside the times that the wall clock showed while it was taken.
  nanoseconds measure_error() {
    const auto before = floor<Unit>(get_visible_time());
    const auto reading = cache.now();
    return (std::max)({Unit{}, before - reading, reading - floor<Unit>(get_visible_time())});
  }
  void warm_up() {
    for (int i = 0; i < 500; ++i) {
      run(10ns);
      cache.now();
    }
  }

  hlc::detail::wall_cache<Unit, fake_machine, fake_machine> cache;
};

using odd_unit = duration<std::int64_t, std::ratio<1, 800>>;

template <class Unit>
constexpr nanoseconds allowed_error = Unit{1} < 1ms ? 2us : 0us;

}  // namespace

TEST_CASE("fast_source never returns a past or a future millisecond") {
  int error_count = 0;
  for (std::uint64_t i = 0, reads = get_setting("HLC_WALL_READS", 5'000'000); i < reads; ++i) {
    const auto before = floor<milliseconds>(system_clock::now());
    const auto reading = hlc::fast_source::now();
    if (reading < before || (reading != before && reading > system_clock::now())) ++error_count;
  }
  CHECK(error_count == 0);
}

TEMPLATE_TEST_CASE("in fine units fast_source is within 2 us of the system clock", "", microseconds, nanoseconds) {
  int error_count = 0;
  for (std::uint64_t i = 0, reads = get_setting("HLC_WALL_READS", 5'000'000) / 2; i < reads; ++i) {
    const auto before = floor<TestType>(system_clock::now());
    const auto reading = hlc::fast_source::now<TestType>();
    if (reading < before - 2us || reading > system_clock::now() + 2us) ++error_count;
  }
  CHECK(error_count == 0);
}

TEST_CASE("a nanosecond clock with a limit of 250 us accepts every timestamp from a peer on the same wall clock") {
  using fine = hlc::basic_wide<nanoseconds>;
  hlc::clock<system_clock, fine> sender{{.max_offset = 250us}};
  hlc::clock<hlc::fast_source, fine> receiver{{.max_offset = 250us}};
  for (int i = 0; i < 50'000; ++i) static_cast<void>(receiver.receive(sender.tick()));
  CHECK(receiver.stats().refusals == 0);
  CHECK(receiver.last() > sender.last());
}

TEMPLATE_TEST_CASE("the cache keeps its bound through slews, pauses and a coarse wall clock, at any counter rate", "",
                   seconds, odd_unit, milliseconds, microseconds, nanoseconds) {
  using fake = fake_machine<TestType>;
  fake machine;
  fake::rate = GENERATE(500'000'000U, 1'800'000'000U);
  fake::resolution = GENERATE(1ns, 1000ns);
  std::mt19937 random{static_cast<std::uint32_t>(get_seed())};
  nanoseconds max_error{};
  for (int i = 0; i < 200'000; ++i) {
    if (random() % 100 == 0) fake::slew_percent = static_cast<int>(random() % 21) - 10;
    fake::run(nanoseconds{random() % 100});
    fake::pause = random() % 50 != 0 ? 0ns : nanoseconds{random() % (i % 2 == 0 ? 1'000 : 350'000)};
    max_error = (std::max)(max_error, machine.measure_error());
  }
  CHECK(max_error <= allowed_error<TestType>);
  CHECK(fake::wall_reads < 40'000);
}

TEST_CASE("between readings of a steady wall clock, nanoseconds follow the counter") {
  fake_machine<nanoseconds> machine;
  machine.warm_up();
  nanoseconds max_error{};
  for (int i = 0; i < 10'000; ++i) {
    machine.run(7ns);
    max_error = (std::max)(max_error, machine.measure_error());
  }
  CHECK(max_error <= 1ns);
  CHECK(machine.wall_reads < 200);
}

TEMPLATE_TEST_CASE("a counter that resets or jumps, as in a resume or a migration, makes the cache miss", "",
                   milliseconds, nanoseconds) {
  fake_machine<TestType> machine;
  machine.warm_up();
  machine.wall += 1h;
  REQUIRE(machine.measure_error() > 59min);
  machine.count = GENERATE(std::uint64_t{0}, 999'999'999U, 1'000'600'000U, UINT64_MAX);
  for (int i = 0; i < 200; ++i) {
    REQUIRE(machine.measure_error() <= allowed_error<TestType>);
    machine.run(10ns);
  }
}

TEST_CASE(
    "however the cores' counters differ, no fine reading is over 2 us ahead, or further behind than they differ") {
  using fake = fake_machine<nanoseconds>;
  fake machine;
  std::mt19937 random{static_cast<std::uint32_t>(get_seed())};
  for (int move = 0; move < 2'000; ++move) {
    machine.warm_up();
    const nanoseconds counter_offset{static_cast<int>(random() % 8'000) - 4'000};
    fake::run(nanoseconds{random() % 4'000});
    fake::count += static_cast<std::uint64_t>(2 * counter_offset.count());
    for (int i = 0; i < 200; ++i, fake::run(10ns)) {
      const nanoseconds lead = machine.cache.now() - fake::wall;
      if (lead > 2us || -lead > (std::max)(nanoseconds{2us}, 1ns - counter_offset))
        FAIL(counter_offset.count() << " " << lead.count());
    }
    REQUIRE(machine.measure_error() <= 1ns);
  }
}

TEMPLATE_TEST_CASE("a step of the wall clock is visible within a millisecond", "", milliseconds, microseconds,
                   nanoseconds) {
  fake_machine<TestType> machine;
  machine.rate = 2'000'000'000;
  machine.warm_up();
  machine.wall += GENERATE(nanoseconds{-11s}, nanoseconds{1h}, -1ns);
  machine.run(TestType{1} < 1ms ? 2us : 1000us);
  for (int i = 0; i < 1000; ++i, machine.run(10ns)) REQUIRE(machine.measure_error() <= allowed_error<TestType>);
}

TEMPLATE_TEST_CASE("the cache does not read the counter for a rare caller, and is disabled without a counter", "",
                   milliseconds, nanoseconds) {
  fake_machine<TestType> machine;
  for (int i = 0; i < 10; ++i) {
    machine.run(1100us);
    machine.cache.now();
  }
  machine.rate = 0;
  for (int i = 0; i < 10; ++i) machine.cache.now();
  CHECK(machine.counter_reads == 0);
  CHECK(machine.wall_reads == 20);
}
