// Threads and processes, on the real system clock.
#include "support/threads.hpp"
#include "support/common.hpp"

#include <atomic>

#ifdef __linux__
#include "support/child.hpp"
#endif

using namespace test;

TEMPLATE_TEST_CASE("four threads get unique, increasing timestamps", "[threads]", HLC_PACKINGS) {
  const auto mode = GENERATE(hlc::overflow::carry, hlc::overflow::wait);
  hlc::clock<hlc::fast_source, TestType> clk{self, {.max_offset = 1min, .on_overflow = mode, .max_wait = 1min}};
  check_four_threads(clk);
}

TEST_CASE("four threads get unique, increasing timestamps while a small counter fills under a frozen wall clock",
          "[threads]") {
  using small = hlc::basic_packed<std::chrono::microseconds, 4>;
  hlc::clock<hlc::manual_source, small> clk{{.max_offset = 1min}, hlc::manual_source{to_time_point(t0)}};
  const auto elapsed = measure_duration([&] { check_four_threads(clk); });
  CHECK(clk.stats().carries > 1000);
  CHECK(clk.lead() <= elapsed);
}

TEST_CASE("threads that carry together do not advance the clock faster than real time", "[threads]") {
  auto clk = make_manual_clock<hlc::packed64>({.max_offset = 1s});
  const auto elapsed = measure_duration([&] {
    run_on_threads(4, [&](std::size_t /*thread*/) {
      for (int i = 0; i < 25; ++i) clk.reserve(65'536).value();
    });
  });
  CHECK(clk.lead() == 99ms);
  CHECK(elapsed >= 99ms);
}

TEMPLATE_TEST_CASE("nodes at full load stay within 10 ms of the wall time, alone or observing each other", "[threads]",
                   HLC_PACKINGS) {
  const std::size_t node_count = GENERATE(1U, 2U);
  const std::uint64_t batch = GENERATE(1U, 40'000U, 65'536U);
  using clock_type = hlc::clock<hlc::fast_source, TestType>;
  std::array<clock_type, 2> clocks{{{self, {.max_offset = 1min}}, {peer, {.max_offset = 1min}}}};
  std::array<std::chrono::milliseconds, 2> max_lead{};
  const auto end_time = std::chrono::steady_clock::now() + 100ms;

  run_on_threads(node_count, [&](std::size_t n) {
    while (std::chrono::steady_clock::now() < end_time) {
      for (int i = 0; i < (batch == 1 ? 20'000 : 1); ++i) {
        const auto issued = batch == 1 ? clocks[n].tick() : clocks[n].reserve(batch)->back();
        if (node_count == 2) clocks[1 - n].observe(issued).value();
      }
      max_lead[n] = (std::max)(max_lead[n], clocks[n].lead());
    }
  });
  CHECK(max_lead[0] <= 10ms);
  CHECK(max_lead[1] <= 10ms);
}

#ifdef __linux__

TEST_CASE("processes share a lock-free clock in shared memory") {
  struct region {
    hlc::clock<hlc::fast_source, hlc::packed64> clk{{.max_offset = 1s}};
    std::atomic<int> ready{0};
    std::array<std::array<hlc::timestamp<hlc::packed64>, 100'000>, 2> timestamps;
  };
  auto& shared = shared_with_children<region>();
  const auto fill = [&](std::size_t process) {
    for (++shared.ready; shared.ready < 2;) std::this_thread::yield();
    for (auto& s : shared.timestamps[process]) s = shared.clk.tick();
    return true;
  };
  child forked{[&] { return fill(1); }};
  fill(0);
  REQUIRE(forked.succeeded());
  check_unique_and_rising(shared.timestamps);
}

#endif
