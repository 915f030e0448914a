#ifndef HLC_BENCH_TICKS_HPP
#define HLC_BENCH_TICKS_HPP

#include "support.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <future>
#include <numeric>
#include <span>
#include <thread>
#include <vector>

// The ways in which every clock_under_test's clock is timed.
namespace bench {

/// Calls in a burst. Each burst starts in a new millisecond, so a 16-bit counter never fills.
inline constexpr std::size_t burst = 16'384;

inline void await_next_millisecond() {
  const auto next = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::system_clock::now());
  while (std::chrono::system_clock::now() < next) {
  }
}

/// Makes as many ticks as it is told to, each behind a function boundary.
using ticker = std::function<void(std::size_t)>;
using pattern = seconds (*)(const ticker&);

template <class Tick>
seconds time_ticks(pattern timed, Tick tick) {
  static constexpr std::array<char, burst> none{};
  const auto call = [tick](char /*none*/) HLC_BENCH_INLINE { return tick(); };
  return timed([call](std::size_t count) { make_calls(std::span{none}.first(count), call); });
}

inline seconds one_thread(const ticker& ticks) {
  return time_work(burst, [&] { ticks(burst); }, await_next_millisecond);
}

/// Two threads start a burst together; the time is until both finish, over the calls of both.
inline seconds two_threads(const ticker& ticks) {
  enum class order : std::uint8_t { rest, go, stop };
  alignas(64) std::atomic<order> next{order::rest};
  std::thread other{[&] {
    for (order seen = next; seen != order::stop; seen = next) {
      if (seen == order::rest) continue;
      ticks(burst);
      next = order::rest;
    }
  }};
  const auto both = [&] {
    next = order::go;
    ticks(burst);
    while (next != order::rest) {
    }
  };
  both();  // the other thread is now running
  const seconds each = time_work(2 * burst, both, await_next_millisecond);
  next = order::stop;
  other.join();
  return each;
}

/// One call every 1.1 ms, less the cost of timing it. A mean sees below the timer's resolution; the slowest tenth
/// is left out of it, for the interrupts.
inline seconds once_a_millisecond(const ticker& ticks) {
  const auto mean_of = [&](std::size_t calls) {
    std::array<seconds, 50> times{};
    for (seconds& time : times) {
      for (const auto until = steady_clock::now() + 1100us; steady_clock::now() < until;) {
      }
      const auto start = steady_clock::now();
      ticks(calls);
      time = steady_clock::now() - start;
    }
    std::ranges::sort(times);
    return std::accumulate(times.begin(), times.begin() + 45, seconds{}) / 45;
  };
  return mean_of(1) - mean_of(0);
}

/// Starts that many threads together, and gives what each returns from `job(end)`. The end is 0.4 s after the start.
template <class Job>
auto run_on_threads(std::size_t count, Job job) {
  std::promise<steady_clock::time_point> start;
  const std::shared_future end = start.get_future();
  std::vector<std::future<decltype(job(end.get()))>> threads(count);
  for (auto& thread : threads) thread = std::async(std::launch::async, [job, end] { return job(end.get()); });
  start.set_value(steady_clock::now() + 400ms);
  std::vector<decltype(job(end.get()))> results(count);
  std::ranges::transform(threads, results.begin(), [](auto& thread) { return thread.get(); });
  return results;
}

/// The longest that any one call takes.
template <std::size_t Threads>
seconds worst_call(const ticker& ticks) {
  return std::ranges::max(run_on_threads(Threads, [&](steady_clock::time_point end) {
    seconds worst{};
    for (auto before = steady_clock::now(); before < end;) {
      ticks(1);
      const auto after = steady_clock::now();
      worst = std::max<seconds>(worst, after - std::exchange(before, after));
    }
    return worst;
  }));
}

/// The processor time of the whole process, over the calls of all its threads.
inline seconds cpu_with_1000_threads(const ticker& ticks) {
  const std::clock_t before = std::clock();
  const std::vector<double> calls = run_on_threads(1000, [&](steady_clock::time_point end) {
    double made = 0;
    for (; steady_clock::now() < end; made += 256) ticks(256);
    return made;
  });
  const seconds used{static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC};
  return used / std::accumulate(calls.begin(), calls.end(), 0.0);
}

/// Receives bursts that mix, by chance, old timestamps and those of a peer whose wall is 3 ms fast.
template <class P, class Receive>
seconds time_receives(const Receive& receive) {
  using unit = typename P::unit;
  std::vector<hlc::timestamp<P>> inbox(burst);
  std::mt19937 random{burst};
  return time_calls(inbox, receive, [&] {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    for (std::size_t i = 0; i < burst; ++i) {
      const auto sent = now + 3ms + (unit{1} < 1ms ? static_cast<int>(i) * 10ns : 0ns);
      const auto time =
          std::chrono::floor<unit>(random() % 2 == 0 ? now - static_cast<int>(random() % 1000) * 1ms : sent);
      inbox[i] = hlc::timestamp<P>::make(time.count(), unit{1} < 1ms ? 0 : 2 * i, hlc::node_id{7}).value();
    }
    await_next_millisecond();
  });
}

}  // namespace bench

#endif
