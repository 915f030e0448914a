#include "support/threads.hpp"

#include <hlc/detail/platform/seqlock.hpp>

#ifdef __linux__
#include <sys/resource.h>
#endif

using namespace test;

TEST_CASE("a seqlock has no torn read and loses no update", "[threads]") {
  using words = std::array<std::uint64_t, 5>;
  hlc::detail::seqlock<words> shared;
  std::atomic<int> torn_read_count{0};
  run_on_threads(4, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 50'000; ++i) {
      shared.update([](words& all) { all.fill(all[0] + 1); });
      const words value = shared.get();
      if (value.front() != value.back()) ++torn_read_count;
    }
  });
  CHECK(torn_read_count == 0);
  CHECK(shared.get().back() == 200'000);
}

#ifdef __linux__
TEST_CASE("while a writer is stalled, one waiter polls and the others block", "[threads]") {
  const auto get_wakeup_count = [] {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
  };
  hlc::detail::seqlock<int> shared;
  std::atomic<int> poller_count{0};
  std::vector<std::thread> waiters(16);
  shared.update([&](int& /*value*/) {
    for (std::size_t i = 0; i < waiters.size(); ++i) {
      waiters[i] = std::thread{[&, i] {
        const auto before = get_wakeup_count();
        static_cast<void>(i % 2 == 0 ? shared.get() : shared.update([](int& value) { return ++value; }));
        if (get_wakeup_count() - before > 50) ++poller_count;
      }};
    }
    std::this_thread::sleep_for(200ms);
  });
  for (std::thread& waiter : waiters) waiter.join();
  CHECK(poller_count <= 4);  // the first, and any that met a writer whom the system then preempted
  CHECK(shared.get() == 8);
}
#endif

TEST_CASE("an update that throws releases the lock") {
  hlc::detail::seqlock<int> shared{1};
  CHECK_THROWS(shared.update([](int& /*value*/) { throw std::runtime_error{"no"}; }));
  CHECK(shared.update([](int& value) { return ++value; }) == 2);
}
