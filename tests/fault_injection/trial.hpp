#ifndef HLC_TESTS_FAULT_INJECTION_TRIAL_HPP
#define HLC_TESTS_FAULT_INJECTION_TRIAL_HPP

#include "../support/coverage_counter.hpp"
#include "../support/hybrid_time.hpp"
#include "../support/require.hpp"
#include "clock_under_test.hpp"
#include "disk.hpp"
#include "kernel.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <unordered_map>
#include <utility>
#include <vector>

namespace test {

inline constexpr std::array trial_situations{"power failures",
                                             "distinct states of the disk",
                                             "disk images reopened",
                                             "failed opens",
                                             "failed calls",
                                             "failed resets",
                                             "timestamps observed after a failed reset",
                                             "failed closes",
                                             "calls repeated on a full disk",
                                             "kills"};
inline coverage_counter<trial_situations> trial_coverage;

/// One scenario on a failing disk: a first open, each kind of move of the upper bound, a reset, clean closes and a
/// reopening. After every system call a power failure is simulated on copies of the disk. Each possible image must
/// restart above every state that the clock has returned.
class trial {
 public:
  explicit trial(const fault_plan& plan) : kernel_{{}, plan} {
    kernel_.after_each_call = [this] { check_power_failure(); };
  }

  /// Returns the system calls that it made.
  std::vector<system_call> run() {
    open();
    issue(today, 1);
    issue(today + window_ms - 1, 1);  // the last unit below the upper bound, so an early save
    issue(today + 2 * window_ms - 1, 3);
    raise_state({today + 100, 5}, [&](timestamp_type remote) { return get_clock().observe(remote); });
    receive({today + 200, 5});
    raise_state({today + 1'000'000, 0}, [&](timestamp_type stored) { return get_clock().restore(stored); });
    reset({today + 300, 2});
    issue(today + 305, 1);
    extend(today + 350);
    extend(today + 306);  // This lowers the upper bound again.
    close();
    open();
    issue(0, 1);
    issue(today + 400, 1);
    close();
    return kernel_.trace;
  }

 private:
  clock_type& get_clock() {
    if (!clk_) fail("the clock is not open");
    return *clk_;
  }

  // Power failures.

  struct restart_result {
    std::optional<hybrid_time> first;  ///< The first timestamp at a wall time of 0; nothing if there is no state.
    bool detects_loss;                 ///< Whether open would fail if the state file were deleted too.
    auto operator<=>(const restart_result&) const = default;
  };

  static restart_result simulate_restart(const disk_image& files) {
    trial_coverage.count("disk images reopened");
    const bool is_loss_detected = detects_loss(files);
    if (!files.contains(state_name)) {
      require(!is_loss_detected, "a power failure in a first open looks like a loss");
      return {{}, false};
    }
    const fake_kernel rebooted{files};
    hlc::result<clock_type> opened = open_clock(false);
    if (!opened) fail("after a power failure: ", opened.error().message());
    opened->source().milliseconds = 0;
    return {to_hybrid_time(opened->tick()), is_loss_detected};
  }

  static bool detects_loss(disk_image files) {
    files.erase(state_name);
    const fake_kernel rebooted{files};
    const hlc::result<clock_type> opened = open_clock(true);
    if (!opened && opened.error().code() != hlc::errc::storage_missing) fail(opened.error().message());
    return !opened;
  }

  /// Every possible result of a restart after a power failure now.
  [[nodiscard]] const std::set<restart_result>& list_restarts() const {
    static std::unordered_map<std::string, std::set<restart_result>> known;
    const auto [entry, is_new] = known.try_emplace(kernel_.storage.compute_fingerprint());
    trial_coverage.count("distinct states of the disk", is_new);
    if (is_new) {
      for (const disk_image& files : kernel_.storage.list_power_failure_images())
        entry->second.insert(simulate_restart(files));
    }
    return entry->second;
  }

  void check_power_failure() {
    // Up to its last fault, a trial repeats one with fewer.
    if (!kernel_.plan.empty() && kernel_.trace.size() <= kernel_.plan.rbegin()->first) return;
    trial_coverage.count("power failures");
    for (const auto& [next, is_loss_detected] : list_restarts()) {
      const std::size_t calls = kernel_.trace.size();
      require(next || !ever_opened_, "a power failure after ", calls, " calls loses the file");
      require(is_loss_detected || !ever_opened_, "a power failure after ", calls,
              " calls loses the initialization marker");
      if (!next) continue;
      require(*next > lower_bound_, "a power failure after ", calls, " calls gives ", *next, " after ", lower_bound_);
      require(next->physical <= max_restart_time_, "a power failure after ", calls, " calls gives ", *next,
              ", too far ahead");
    }
  }

  /// The clock has returned this state, so no restart may go below it.
  void record_state(hybrid_time state) {
    state_ = lower_bound_ = state;
    check_power_failure();
  }

  // Failures.

  /// A call may only fail if the disk did, and must then name the path and the cause.
  void require_valid_error(const hlc::error& failure, std::size_t errors_before) const {
    const std::string message = failure.message();
    require(kernel_.errors.size() > errors_before, "a call failed on a healthy disk: ", message);
    require(failure.code() == hlc::errc::storage_failed && has_path_prefix(failure),
            "an error has the wrong code or path: ", message);
    const auto has_cause = [&](int code) {
      const std::error_code cause{code, std::generic_category()};
      return failure.cause() == cause && message.ends_with(cause.message());
    };
    // EEXIST is how a failure to remove an old temporary file is reported.
    require(has_cause(kernel_.errors.back()) || has_cause(kernel_.errors[errors_before]) || has_cause(EEXIST),
            "the error hides its cause: ", message);
  }

  void restart_after_kill() {
    trial_coverage.count("kills");
    clk_.reset();
    kernel_.is_process_killed = false;
    closed_cleanly_ = false;
    open();
  }

  /// Tries `call` until it succeeds, freeing space when the disk is full. After each failure the clock must continue
  /// from its previous state.
  template <class Call>
  void retry_until_success(Call call) {
    for (bool has_retried_while_full = false;;) {
      const std::size_t errors_before = kernel_.errors.size();
      const std::uint64_t max_restart_time_before = max_restart_time_;
      const auto call_result = call();
      if (kernel_.is_process_killed) {
        restart_after_kill();
        continue;
      }
      if (call_result) return;
      trial_coverage.count("failed calls");
      require_valid_error(call_result.error(), errors_before);
      // A higher upper bound that became durable must be rolled back, unless that save failed too.
      if (kernel_.errors.size() == errors_before + 1) max_restart_time_ = max_restart_time_before;
      check_power_failure();
      if (kernel_.is_disk_full && !std::exchange(has_retried_while_full, true)) {
        trial_coverage.count("calls repeated on a full disk");
        continue;
      }
      kernel_.is_disk_full = false;
      issue(0, 1);
    }
  }

  // The clock's calls.

  void open() {
    for (;;) {
      ++max_restart_time_;  // a crash just after opening resumes one unit on
      const std::size_t errors_before = kernel_.errors.size();
      hlc::result<clock_type> opened = open_clock(!ever_opened_);
      if (opened) clk_.emplace(std::move(*opened));
      if (kernel_.is_process_killed) return restart_after_kill();
      if (opened) break;
      trial_coverage.count("failed opens");
      require_valid_error(opened.error(), errors_before);
      kernel_.is_disk_full = closed_cleanly_ = false;
    }
    ever_opened_ = true;
    const hybrid_time resumed = to_hybrid_time(get_clock().last());
    require(closed_cleanly_ ? resumed == state_ : resumed >= lower_bound_, "it resumed at ", resumed, " after ",
            state_);
    record_state(resumed);
  }

  void close() {
    const std::size_t errors_before = kernel_.errors.size();
    clk_.reset();
    closed_cleanly_ = kernel_.errors.size() == errors_before;
    trial_coverage.count("failed closes", !closed_cleanly_);
    kernel_.is_process_killed = kernel_.is_disk_full = false;
    check_power_failure();
  }

  void allow_upper_bound_for(std::uint64_t physical) {
    max_restart_time_ = std::max(max_restart_time_, physical + window_ms);
  }

  hlc::result<void> try_issue(std::uint64_t wall_time_ms, std::uint64_t count) {
    const hybrid_time expected = wall_time_ms > state_.physical ? hybrid_time{wall_time_ms, 0}
                                                                : hybrid_time{state_.physical, state_.counter + 1};
    allow_upper_bound_for(expected.physical);
    get_clock().source().milliseconds = wall_time_ms;
    const hlc::result<timestamp_type> first = [&]() -> hlc::result<timestamp_type> {
      if (count == 1) return get_clock().try_tick();
      const hlc::result<hlc::stamp_range<hlc::text29>> range = get_clock().reserve(count);
      if (!range) return range.error();
      return range->front();
    }();
    if (!first) return first.error();
    require(to_hybrid_time(*first) == expected, "it issued ", to_hybrid_time(*first), ", not ", expected);
    record_state({expected.physical, expected.counter + count - 1});
    return {};
  }

  void issue(std::uint64_t wall_time_ms, std::uint64_t count) {
    retry_until_success([&] { return try_issue(wall_time_ms, count); });
  }

  template <class Call>
  void raise_state(hybrid_time to, Call call) {
    retry_until_success([&] {
      allow_upper_bound_for(to.physical);
      get_clock().source().milliseconds = today;
      hlc::result<void> raised = call(to_timestamp<timestamp_type>(to));
      if (raised) record_state(std::max(state_, to));
      return raised;
    });
  }

  void receive(hybrid_time remote) {
    retry_until_success([&] {
      allow_upper_bound_for(remote.physical);
      get_clock().source().milliseconds = today;
      const hybrid_time known = std::max(state_, remote);
      hlc::result<timestamp_type> received = get_clock().receive(to_timestamp<timestamp_type>(remote));
      if (!received) return received;
      require(to_hybrid_time(*received) == hybrid_time{known.physical, known.counter + 1}, "receive gave ",
              to_hybrid_time(*received));
      record_state(to_hybrid_time(*received));
      return received;
    });
  }

  void extend(std::uint64_t wall_time_ms) {
    retry_until_success([&] {
      const std::uint64_t now = std::max(wall_time_ms, state_.physical);
      allow_upper_bound_for(now);
      get_clock().source().milliseconds = wall_time_ms;
      hlc::result<void> call_result = get_clock().extend();
      if (call_result) {
        max_restart_time_ = now + window_ms;
        record_state(state_);
      }
      return call_result;
    });
  }

  /// Even if it fails it lowers the state, and may leave either upper bound on disk. A timestamp between the two
  /// is then newer than the state, and must survive a power failure if the clock accepts it.
  void reset(hybrid_time to) {
    retry_until_success([&] {
      lower_bound_ = to;
      hlc::result<void> call_result = get_clock().unsafe_reset(to_timestamp<timestamp_type>(to));
      if (call_result) max_restart_time_ = to.physical + window_ms;
      record_state(to);
      trial_coverage.count("failed resets", !call_result);
      const hybrid_time between{to.physical + 2 * window_ms, 0};
      get_clock().source().milliseconds = today;
      if (!call_result && get_clock().observe(to_timestamp<timestamp_type>(between))) {
        trial_coverage.count("timestamps observed after a failed reset");
        record_state(between);
      }
      return call_result;
    });
  }

  fake_kernel kernel_;
  hybrid_time state_;
  hybrid_time lower_bound_;             // The first timestamp after a restart must exceed this.
  std::uint64_t max_restart_time_ = 0;  // Its time must not exceed this.
  bool ever_opened_ = false;
  bool closed_cleanly_ = false;
  std::optional<clock_type> clk_;
};

}  // namespace test

#endif
