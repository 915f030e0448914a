#ifndef HLC_TESTS_SUPPORT_THREADS_HPP
#define HLC_TESTS_SUPPORT_THREADS_HPP

#include "common.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <random>
#include <thread>
#include <vector>

namespace test {

/// Runs `work(index)` on that many threads, starting together. Catch2's assertions must stay outside it.
template <class Work>
void run_on_threads(std::size_t count, Work work) {
  std::atomic<std::size_t> ready{0};
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      for (++ready; ready < count;) std::this_thread::yield();
      work(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

template <class Lists>
void check_unique_and_rising(const Lists& lists) {
  std::vector<typename Lists::value_type::value_type> all;
  for (const auto& list : lists) {
    CHECK(std::is_sorted(list.begin(), list.end()));
    all.insert(all.end(), list.begin(), list.end());
    std::inplace_merge(all.begin(), all.end() - std::ssize(list), all.end());
  }
  CHECK((std::adjacent_find(all.begin(), all.end()) == all.end()));
}

/// Mixes tick, receive, observe and reserve. What a thread issues must rise, and be after all that it has observed.
template <class Clock>
void check_four_threads(Clock& clk) {
  using timestamp_type = typename Clock::timestamp_type;
  std::array<std::vector<timestamp_type>, 4> issued;
  std::atomic<int> causality_violation_count{0};
  run_on_threads(4, [&, first_seed = get_seed()](std::size_t thread) {
    std::mt19937_64 random{first_seed + thread};
    timestamp_type observed;
    const auto keep = [&](timestamp_type s) {
      issued[thread].push_back(s);
      if (s <= observed) ++causality_violation_count;
    };
    for (int i = 0; i < 25'000; ++i) {
      using packing = typename Clock::packing_type;
      const timestamp_type last = clk.last();
      const std::uint64_t counter = (last.counter() + random() % 4) % (std::uint64_t{1} << packing::counter_bits);
      const auto remote = make_timestamp<packing>(last.physical(), counter, peer);
      switch (random() % 4) {
        case 0: keep(clk.tick()); break;
        case 1: keep(clk.receive(observed = remote).value()); break;
        case 2: clk.observe(observed = remote).value(); break;
        default:
          for (const timestamp_type reserved : clk.reserve(1 + random() % 5).value()) keep(reserved);
      }
    }
  });
  CHECK(causality_violation_count == 0);
  check_unique_and_rising(issued);
}

}  // namespace test

#endif
