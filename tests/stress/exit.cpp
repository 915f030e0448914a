// A process calls exit() while threads still use its static clock, which leads the wall clock. It must end normally,
// and the next run must exceed every timestamp that the threads were issued.

#include "../support/require.hpp"

#include <hlc/durable.hpp>
#include <support/child.hpp>
#include <support/temporary_directory.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

using namespace std::chrono_literals;
using clock_type = hlc::durable_clock<hlc::fast_source, hlc::packed64>;
using latest_timestamps = std::array<std::atomic<std::uint64_t>, 2>;

[[noreturn]] static void run_until_exit(const std::filesystem::path& path, latest_timestamps& latest) {
  // This runs after the clock's destructor, and gives the threads time to call the closed clock.
  test::require(std::atexit([] { std::this_thread::sleep_for(20ms); }) == 0, "atexit failed");
  static clock_type clk = clock_type::open(path, {.max_offset = 1ms}).value();
  clk.restore(clock_type::timestamp_type::make(clk.tick().physical() + 30'000, 0).value()).value();
  std::thread{[&] {
    for (;;) latest[0] = clk.tick().encode();
  }}.detach();
  std::thread{[&] {
    for (;; static_cast<void>(clk.extend())) {
      if (const auto received = clk.receive(clk.last())) latest[1] = received->encode();
    }
  }}.detach();
  while (latest[0] == 0 || latest[1] == 0) std::this_thread::yield();
  std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is the test
}

int main() {
  const test::temporary_directory directory;
  for (int run = 0; run < 20; ++run) {
    auto& latest = test::shared_with_children<latest_timestamps>();
    test::require(test::child{[&]() -> bool { run_until_exit(directory / "state", latest); }}.succeeded(),
                  "the exit crashed");
    const std::uint64_t next = clock_type::open(directory / "state", {.max_offset = 1ms})->tick().encode();
    test::require(next > latest[0] && next > latest[1], "a timestamp was issued again in run ", run);
  }
}
