#ifndef HLC_DETAIL_DURABLE_DURABLE_STATE_HPP
#define HLC_DETAIL_DURABLE_DURABLE_STATE_HPP

#include "../../result.hpp"
#include "../../storage/concept.hpp"
#include "../clock/update_rule.hpp"
#include "../config.hpp"
#include "../platform/platform.hpp"
#include "fork_detector.hpp"
#include "record_writer.hpp"
#include "save_coordinator.hpp"
#include "state_record.hpp"
#include "window.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <utility>

namespace hlc::detail {

/// Lifecycle: the engine's State for a durable clock, which opens, moves and closes a save_coordinator. Every other
/// call requires that is_usable() is true.
///
/// The coordinator's destructor never runs, for two reasons. exit() closes a static clock while other threads may still
/// call it, and in a forked child its locks may be held by threads that no longer exist.
template <packing P, class SteadyClock = std::chrono::steady_clock>
class durable_state {
 public:
  using threads = system_threads;
  using unit = typename P::unit;

  /// Starts at `initial.state`, and fails if the first save does.
  template <storage Storage>
  static result<durable_state> open(Storage store, const state_record& initial, adaptive_window<unit> window,
                                    std::uint64_t wall_time, bool is_nonblocking) {
    record_writer writer{std::move(store), initial};
    coordinator_type coordinator{std::move(writer), initial.state, window, wall_time, is_nonblocking};
    if (const result<void> saved = coordinator.open(); !saved) return saved.error();
    return durable_state{std::move(coordinator)};
  }

  durable_state(durable_state&& other) noexcept : fork_detector_{other.fork_detector_} { take_coordinator(other); }

  durable_state& operator=(durable_state&& other) noexcept {
    if (this == &other) return *this;
    close();
    fork_detector_ = other.fork_detector_;
    take_coordinator(other);
    return *this;
  }

  ~durable_state() { close(); }

  [[nodiscard]] HLC_INLINE bool is_usable() const noexcept { return !is_moved_from_ && !fork_detector_.is_child(); }

  /// Why is_usable() is false.
  [[nodiscard]] HLC_COLD error make_unusable_error() const noexcept {
    if (is_moved_from_) return make_error(errc::invalid_argument, "the durable clock was moved from");
    return make_error(errc::forked, "the durable clock cannot be used in a forked child: open it after the fork");
  }

  [[nodiscard]] HLC_INLINE bool is_closed() const noexcept { return coordinator_.get_state().is_closed(); }

  [[nodiscard]] HLC_INLINE clock_state load() const noexcept { return coordinator_.get_state().load(); }

  HLC_INLINE bool compare_exchange(clock_state& expected, clock_state desired) noexcept {
    return coordinator_.get_state().compare_exchange(expected, desired);
  }

  result<void> ensure_capacity(clock_state from, clock_state to, std::uint64_t wall_time) {
    return coordinator_.ensure_capacity(from, to, wall_time);
  }

  template <class ReadWallTime>
  result<void> extend(ReadWallTime read_wall_time) {
    return coordinator_.extend(read_wall_time);
  }

  result<void> reset(clock_state target) { return coordinator_.reset(target); }

  [[nodiscard]] durable_stats get_stats() const { return coordinator_.get_stats(); }

 private:
  using coordinator_type = save_coordinator<P, SteadyClock>;

  explicit durable_state(coordinator_type&& coordinator) noexcept : coordinator_{std::move(coordinator)} {}

  /// Constructs coordinator_, which must not own anything. In a forked child it reads nothing that a lock guards.
  void take_coordinator(durable_state& other) noexcept {
    if (other.is_usable()) {
      std::construct_at(&coordinator_, std::move(other.coordinator_));
    } else {
      std::construct_at(&coordinator_);
      other.coordinator_.release_storage();
    }
    is_moved_from_ = std::exchange(other.is_moved_from_, true);
  }

  /// Saves the final state, except in a forked child, and releases what the coordinator owns.
  void close() noexcept {
    if (is_usable()) {
      close_ignoring_exceptions();
      coordinator_.release_error();
    }
    coordinator_.release_storage();
  }

  void close_ignoring_exceptions() noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
      coordinator_.close();
    } catch (...) {  // NOLINT(bugprone-empty-catch): as after any failed save, the upper bound remains valid
    }
#else
    coordinator_.close();
#endif
  }

  fork_detector fork_detector_;
  bool is_moved_from_ = false;
  union {  // A member of a union is not destroyed implicitly.
    coordinator_type coordinator_;
  };
};

}  // namespace hlc::detail

#endif
