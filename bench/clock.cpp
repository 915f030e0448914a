// The clocks, against a mutex around system_clock.
#include "support.hpp"
#include "ticks.hpp"

#include <hlc/device.hpp>
#include <hlc/durable.hpp>
#include <hlc/source/jump_guard.hpp>
#include <hlc/write_tracker.hpp>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <mutex>
#include <span>

namespace bench {

std::chrono::seconds uptime_offset{0};

// The linker's --wrap sends system_uptime's calls here. The standard library's clocks are not affected.
int read_real_clock(clockid_t id, timespec* time) __asm__("__real_clock_gettime");
int read_offset_clock(clockid_t id, timespec* time) __asm__("__wrap_clock_gettime");

int read_offset_clock(clockid_t id, timespec* time) {
  if (uptime_offset == 0s) return read_real_clock(id, time);
  const int status = read_real_clock(id, time);
  time->tv_sec += uptime_offset.count();
  return status;
}

namespace {

/// The clock that a team writes for itself: 48/16, with no max-offset check and no handling of a full counter.
class mutex_clock {
 public:
  using packing_type = hlc::packed64;

  std::uint64_t receive(hlc::timestamp<hlc::packed64> remote) {
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    const auto wall = static_cast<std::uint64_t>(now.time_since_epoch().count()) << 16;
    const std::lock_guard held{mutex_};
    return last_ = std::max(std::max(last_, remote.encode()) + 1, wall);
  }
  std::uint64_t tick() { return receive({}); }

 private:
  std::mutex mutex_;
  std::uint64_t last_ = 0;
};

template <class P>
hlc::clock<hlc::fast_source, P> plain() {
  return {self, defaults};
}
mutex_clock make_mutex_clock() { return {}; }
hlc::clock<std::chrono::system_clock> on_system_clock() { return {self, defaults}; }
hlc::clock<hlc::jump_guard<>> make_guarded_clock() { return {self, defaults, hlc::jump_guard<>{10s}}; }

/// The guard accepts the wall clock while the uptime reads an hour high, so the wall clock then appears to have jumped.
hlc::clock<hlc::jump_guard<>> make_jumped_clock() {
  hlc::jump_guard<> guard{10s};
  uptime_offset = 1h;
  guard.accept();
  uptime_offset = 0s;
  if (!guard.jump()) throw std::runtime_error{"jump_guard follows the wall clock"};
  return {self, defaults, guard};
}

hlc::device_clock<> make_unsynchronized_device() { return {self, defaults}; }
hlc::device_clock<> device() {
  hlc::device_clock<> clk{self, defaults};
  clk.set_time(clk.ask(), std::chrono::system_clock::now()).value();
  return clk;
}

/// On a new file in the working directory.
hlc::durable_clock<> durable() {
  for (const char* file : {"bench.hlc", "bench.hlc.lock"}) std::filesystem::remove(file);
  auto clk = hlc::durable_clock<>::open("bench.hlc", defaults).value();
  clk.tick();
  return clk;
}

/// A clock to time, by the call that `tick` and `receive` each make of it.
struct clock_under_test {
  template <class Clock>
  clock_under_test(const char* label, Clock (*make)()) : name{label} {
    tick = [make](pattern timed) {
      Clock clk = make();
      return time_ticks(timed, [&clk]() HLC_BENCH_INLINE { return clk.tick(); });
    };
    receive = [make] {
      Clock clk = make();
      return time_receives<typename Clock::packing_type>([&clk](auto remote)
                                                             HLC_BENCH_INLINE { return clk.receive(remote); });
    };
  }

  std::string name;
  std::function<seconds(pattern)> tick;
  std::function<seconds()> receive;
};

/// Adds the rows "<call>, <clock>", each against "<call>, mutex".
void add_ticks(row_kind where, const std::string& call, pattern timed, const std::vector<clock_under_test>& clocks) {
  for (const clock_under_test& clk : clocks) {
    add_row(where, call + ", " + clk.name, call + ", mutex", [=] { return clk.tick(timed); });
  }
}

void add_receives(row_kind where, const std::vector<clock_under_test>& clocks) {
  for (const clock_under_test& clk : clocks) add_row(where, "receive, " + clk.name, "receive, mutex", clk.receive);
}

void add_clock_rows() {
  const clock_under_test mutex{"mutex", make_mutex_clock};
  const clock_under_test text29{"text29", plain<hlc::text29>};
  const clock_under_test packed64{"packed64", plain<hlc::packed64>};
  const clock_under_test wide96{"wide96", plain<hlc::wide96>};
  const clock_under_test nanos{"wide in ns", plain<hlc::basic_wide<std::chrono::nanoseconds>>};
  const clock_under_test guard{"jump_guard", make_guarded_clock};
  const clock_under_test ignoring{"jump_guard during a jump", make_jumped_clock};
  const clock_under_test stored{"durable", durable};
  const clock_under_test slow_source{"on system_clock", on_system_clock};
  const clock_under_test synced{"device_clock", device};
  const clock_under_test alone{"device_clock with no server", make_unsynchronized_device};

  add_ticks(table, "tick", one_thread, {mutex, text29, wide96, stored, synced, alone, guard, ignoring, slow_source});
  add_ticks(extra, "tick", one_thread, {packed64, nanos});
  add_receives(table, {mutex, text29, synced});
  add_receives(extra, {packed64, wide96, nanos, guard, stored});
  add_ticks(table, "rare tick", once_a_millisecond, {mutex, text29, synced});
  add_ticks(table, "2 threads", two_threads, {mutex, text29, stored});
  add_ticks(extra, "2 threads", two_threads, {wide96});
  add_ticks(extra, "worst tick of 64 threads", worst_call<64>, {mutex, text29, stored});
  add_ticks(table, "worst tick of 1 thread", worst_call<1>, {stored});

  const std::string baseline = "1000 threads, mutex around tick";
  add_row(table, baseline, "", [] {
    auto clk = plain<hlc::text29>();
    std::mutex turn;
    return time_ticks(cpu_with_1000_threads, [&] {
      const std::lock_guard held{turn};
      return clk.tick();
    });
  });
  for (const clock_under_test& clk : {wide96, stored}) {
    add_row(table, "1000 threads, " + clk.name, baseline, [=] { return clk.tick(cpu_with_1000_threads); });
  }
  add_row(table, "1000 threads, write_tracker", baseline, [] {
    auto clk = plain<hlc::text29>();
    hlc::write_tracker tracker{clk};
    return time_ticks(cpu_with_1000_threads, [&] { return tracker.start().has_value(); });
  });
}

void add_drafts() {
  add_row(table, "device_clock draft", "", [] { return time_call([clk = device()] { return clk.draft(); }); });
  add_row(table, "device_clock stamp", "", [] {
    auto clk = device();
    std::vector<hlc::draft<>> drafts(4096);
    const auto write = [&] { std::ranges::generate(drafts, [&] { return clk.draft(); }); };
    return time_calls(drafts, [&](const hlc::draft<>& draft) { return clk.stamp(draft); }, write);
  });
}

/// Times `call(clk, batch)` on rising timestamps that are all new to the clock, and gives the time for each timestamp.
template <class Call>
seconds time_batches(std::size_t size, Call call) {
  auto clk = plain<hlc::text29>();
  auto timestamps = generate_timestamps<hlc::text29>(65'536);
  std::ranges::sort(timestamps);
  std::vector<std::span<hlc::timestamp<hlc::text29>>> batches;
  for (std::size_t at = 0; at < std::max(size, burst); at += size)
    batches.push_back(std::span{timestamps}.subspan(at, size));
  const auto reset = [&] { clk.unsafe_reset({}).value(); };
  return time_calls(
             batches, [&](auto batch) HLC_BENCH_INLINE { return call(clk, batch); }, reset) /
         static_cast<double>(size);
}

void add_batches() {
  add_row(extra, "observe a new timestamp", "receive, mutex",
          [] { return time_batches(1, [](auto& clk, auto batch) HLC_BENCH_INLINE { return clk.observe(batch[0]); }); });
  add_row(extra, "observe an old timestamp", "floor, call", [] {
    auto clk = plain<hlc::text29>();
    const auto timestamps = generate_timestamps<hlc::text29>();
    clk.restore(std::ranges::max(timestamps)).value();
    return time_calls(timestamps, [&clk](auto stamp) HLC_BENCH_INLINE { return clk.observe(stamp); });
  });
  add_row(extra, "observe_all, each of 64", "observe a new timestamp", [] {
    return time_batches(64, [](auto& clk, auto batch) HLC_BENCH_INLINE { return clk.observe_all(batch); });
  });
}

const rows added{[] {
  add_row(extra, "floor, call", "", [] { return time_call([] { return 0; }); });
  add_row(extra, "floor, cycle counter", "",
          [] { return time_call([] { return hlc::detail::cycle_counter::read(); }); });
  add_clock_rows();
  add_drafts();
  add_batches();
}};

}  // namespace
}  // namespace bench
