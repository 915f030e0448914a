#ifndef HLC_TESTS_STRESS_CRASH_PROCESS_UNDER_TEST_HPP
#define HLC_TESTS_STRESS_CRASH_PROCESS_UNDER_TEST_HPP

#include "../../support/hybrid_time.hpp"
#include "../../support/random_generator.hpp"
#include "../../support/require.hpp"
#include "issue_log.hpp"

#include <hlc/durable.hpp>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <span>
#include <string>
#include <thread>
#include <utility>

namespace test {

enum class phase : std::uint8_t { opening, saving, issuing };

/// The process is killed `delay` after it has entered `target_phase` `entry_count` times. A kernel timer sends the
/// SIGKILL, so it can arrive at any instruction, and on time even on a busy machine.
struct kill_plan {
  phase target_phase;
  std::uint64_t entry_count;
  std::chrono::nanoseconds delay;

  static kill_plan generate(random_generator& random, phase target_phase) {
    const std::uint64_t max_entry_count = target_phase == phase::saving ? 4 : 5'000;
    const std::uint64_t entry_count = target_phase == phase::opening ? 1 : random.between(2, max_entry_count);
    // Delays have every scale from microseconds to milliseconds, since disks differ that much.
    const std::uint64_t max_delay_ns = std::uint64_t{4'000} << random.below(11);
    return {target_phase, entry_count,
            std::chrono::nanoseconds{static_cast<std::int64_t>(random.between(1, max_delay_ns))}};
  }
};

/// One run of the process under test: two threads on one durable clock.
template <class P>
class process_under_test {
  /// A microsecond passes with each reading, so the work between saves does not depend on the disk's speed.
  struct shared_source {
    issue_log* log;
    [[nodiscard]] wall_time now() const { return wall_at(++log->wall_time_us / 1000); }
  };
  using clock_type = hlc::durable_clock<shared_source, P>;
  using timestamp_type = hlc::timestamp<P>;

 public:
  process_under_test(issue_log& log, const kill_plan& plan) : log_{log}, plan_{plan} {
    sigevent kill{};
    kill.sigev_notify = SIGEV_SIGNAL;
    kill.sigev_signo = SIGKILL;
    require(::timer_create(CLOCK_MONOTONIC, &kill, &timer_) == 0, "timer_create failed");
  }

  template <class Storage>
  static clock_type open(issue_log& log, Storage store) {
    using namespace std::chrono_literals;
    return require_value(log, clock_type::open(std::move(store), {.max_offset = hlc::unlimited},
                                               {.window = 4ms, .create = !log.was_ever_opened}, shared_source{&log}));
  }

  [[noreturn]] void run(const std::filesystem::path& path, std::uint64_t seed) {
    enter_phase(phase::opening);
    clock_type clk = open(log_, instrumented_file{require_value(log_, hlc::file_storage::open(path)), this});
    if (log_.was_ever_opened && log_.node != clk.node().value()) report_violation(log_, "the node changed");
    log_.node = clk.node().value();
    log_.was_ever_opened = true;
    log_.is_open = true;
    std::thread{[&] { issue_until_killed(clk, 1, random_generator{seed + 1}); }}.detach();
    issue_until_killed(clk, 0, random_generator{seed});
  }

 private:
  /// The real file, which records in the log when it is being saved.
  struct instrumented_file {
    hlc::file_storage file;
    process_under_test* owner;

    [[nodiscard]] hlc::result<hlc::stored_bytes> load() const { return file.load(); }
    [[nodiscard]] std::string name() const { return file.name(); }
    [[nodiscard]] hlc::result<void> save(std::span<const std::byte> bytes) const {
      owner->log_.has_issued_during_save = false;
      owner->log_.is_saving = true;
      owner->enter_phase(phase::saving);
      hlc::result<void> saved = file.save(bytes);
      owner->log_.is_saving = false;
      return saved;
    }
  };

  /// The flag is set first, because the kill may truncate the report.
  template <class... Parts>
  [[noreturn]] static void report_violation(issue_log& log, const Parts&... parts) {
    log.has_violation = true;
    fail(parts...);
  }

  template <class T>
  static T require_value(issue_log& log, hlc::result<T>&& checked) {
    if (!checked) report_violation(log, checked.error().message());
    return std::move(checked).value();
  }

  void enter_phase(phase entered) {
    if (entered != plan_.target_phase || ++entry_count_ != plan_.entry_count) return;
    itimerspec timeout{};
    timeout.it_value.tv_nsec = plan_.delay.count();
    require(::timer_settime(timer_, 0, &timeout, nullptr) == 0, "timer_settime failed");
  }

  [[noreturn]] void issue_until_killed(clock_type& clk, std::size_t thread, random_generator random) {
    for (;; ++log_.call_count) {
      enter_phase(phase::issuing);
      if (random.one_in(1'000)) {
        const bool is_forward = log_.step_wall_clock(random, random.one_in(2));
        if (is_forward) log_.has_stepped_forward = true;
        if (!is_forward) log_.has_stepped_backward = true;
      }

      const hybrid_time before = log_.get_greatest();
      const hybrid_time remote{before.physical + random.between(1, 4), 7};
      hybrid_time first;
      hybrid_time last;
      switch (random.below(2'000)) {
        case 0:
          require_value(log_, clk.observe(to_timestamp<timestamp_type>(remote)));
          log_.latest[thread].store(remote);
          continue;
        case 1:
          first = last = to_hybrid_time(require_value(log_, clk.receive(to_timestamp<timestamp_type>(remote))));
          break;
        case 2: {
          const hlc::stamp_range<P> range = require_value(log_, clk.reserve(100));
          first = to_hybrid_time(range.front());
          last = to_hybrid_time(range.back());
          break;
        }
        case 3: require_value(log_, clk.extend()); continue;
        default: first = last = to_hybrid_time(require_value(log_, clk.try_tick()));
      }
      if (first <= before) report_violation(log_, first, " was issued after ", before);
      log_.latest[thread].store(last);
      if (log_.is_saving) log_.has_issued_during_save = true;
    }
  }

  issue_log& log_;
  kill_plan plan_;
  timer_t timer_{};
  std::atomic<std::uint64_t> entry_count_{0};
};

}  // namespace test

#endif
