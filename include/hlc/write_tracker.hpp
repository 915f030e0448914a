#ifndef HLC_WRITE_TRACKER_HPP
#define HLC_WRITE_TRACKER_HPP

#include "clock.hpp"
#include "detail/platform/platform.hpp"
#include "detail/write_tracker/in_flight_list.hpp"
#include "options.hpp"
#include "result.hpp"
#include "timestamp.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <utility>

namespace hlc {

template <hybrid_clock Clock>
class write_tracker;

/// A write that is in flight until finish() is called or this handle is destroyed. The handle may be moved to another
/// thread, and may outlive its tracker. Only one thread at a time may use it.
template <packing Packing = text29>
class [[nodiscard]] tracked_write {
 public:
  /// An empty handle, as is one that has been moved from.
  tracked_write() = default;

  tracked_write(tracked_write&& other) noexcept
      : list_{std::exchange(other.list_, nullptr)},
        entry_{std::exchange(other.entry_, {})},
        timestamp_{other.timestamp_} {}

  /// Finishes the write that this handle held.
  tracked_write& operator=(tracked_write other) noexcept {
    std::swap(list_, other.list_);
    std::swap(entry_, other.entry_);
    timestamp_ = other.timestamp_;
    return *this;
  }

  ~tracked_write() { finish(); }

  [[nodiscard]] timestamp<Packing> stamp() const noexcept { return timestamp_; }

  /// Call it once readers can see the write, or once it is certain that they never will. This thread's earlier effects
  /// are visible to any thread that then finds the timestamp settled. A second call does nothing.
  void finish() noexcept {
    if (list_ == nullptr) return;
    std::exchange(list_, nullptr)->erase(std::exchange(entry_, {}));
  }

 private:
  template <hybrid_clock Clock>
  friend class write_tracker;

  explicit tracked_write(detail::in_flight_list& list) : list_{&list}, entry_{list.insert()} {}

  detail::in_flight_list* list_ = nullptr;
  detail::in_flight_list::iterator entry_{};
  timestamp<Packing> timestamp_;
};

/// Gives the timestamp up to which it is safe to read. A write gets its timestamp before it commits, and writes commit
/// out of order, so a reader that resumes from the greatest timestamp that it saw skips some writes permanently. A
/// reader that stops at settled() skips none.
///
///     hlc::write_tracker tracker{clk};
///
///     auto write = tracker.start().value();       // a writer
///     table.insert(write.stamp(), row);
///     write.finish();
///
///     auto until = tracker.settled().value();     // a reader: call this first, then read
///     send(table.after(cursor).up_to(until));
///     cursor = until;
///
/// It tracks only the writes that start through it, so give each table one tracker; the clock may have other uses.
/// Every call is thread-safe. Starting and finishing take constant time, and allocate only when more writes are in
/// flight than ever before. No lock is held while the clock is called, so finish() never waits for a durable clock's
/// storage. A child of fork() must not use its parent's tracker.
template <hybrid_clock Clock>
class write_tracker {
 public:
  using timestamp_type = typename Clock::timestamp_type;
  using write_type = tracked_write<typename Clock::packing_type>;

  /// The clock must not be moved or destroyed before the last call to the tracker.
  explicit write_tracker(Clock& clk) : clock_{clk} {}
  write_tracker(const write_tracker&) = delete;
  write_tracker& operator=(const write_tracker&) = delete;
  ~write_tracker() { in_flight_->detach_from(in_flight_); }

  /// Starts a write with a timestamp from try_tick(), or from receive(remote). If that fails, so does this, and no
  /// write is started.
  ///
  /// After the clock's unsafe_reset(), a timestamp may be one that readers have already passed. This then fails with
  /// `out_of_range` until the clock has caught up. To continue sooner, create a new tracker and restart the readers.
  /// Such a failure leaves the clock unchanged, unless the reset or a backward step of the wall clock is concurrent.
  result<write_type> start() {
    return start_write({}, [&] { return clock_.try_tick(); });
  }
  result<write_type> start(timestamp_type remote) {
    return start_write(detail::to_state(remote), [&] { return clock_.receive(remote); });
  }

  /// A timestamp such that every write at or below it has finished, and no new write will be at or below it. It never
  /// decreases. With no write in flight it covers every finished write. It is a bound and not an event's timestamp, so
  /// its node is FFFFFFFF, or as much of that as the packing stores, and never less than the clock's own.
  ///
  /// To follow the wall clock it ticks the clock, at most once per unit of time. If the clock cannot tick, as on a full
  /// disk, the bound stays behind the wall time. It fails only if the clock cannot be read, as after a fork.
  result<timestamp_type> settled() {
    const result<clock_state> last = read_clock_state();
    if (!last) return last.error();
    clock_state bound = compute_bound(*last);
    if (can_tick_raise(bound, *last)) bound = tick_and_compute_bound().value_or(bound);
    const node_id node{(std::max)(detail::kept_node<packing_type>(UINT32_MAX), clock_.node().value())};
    return detail::to_timestamp<packing_type>(bound, node);
  }

  /// Waits until settled() has reached the time and counter of `target`, after which a read at `target` is repeatable.
  /// A timestamp that is ahead of the clock is not settled until the wall clock reaches it; observe it first to avoid
  /// that wait.
  ///
  /// It fails with `timed_out` after `timeout` of steady time, to which a durable clock may add a save. A negative
  /// timeout is `invalid_argument`. If reaching `target` needs a tick, and that fails, so does this.
  result<void> wait_until_settled(timestamp_type target, time_limit timeout) {
    if (!timeout.is_valid()) return detail::make_limit_error("timeout", timeout);
    const clock_state target_state = detail::to_state(target);
    result<clock_state> bound = clock_state{};
    const auto is_done = [&] {
      bound = advance_bound_toward(target_state);
      return !bound || *bound >= target_state;
    };
    detail::deadline deadline{timeout.count<std::chrono::nanoseconds>()};
    const bool is_in_time = deadline.wait_until(is_done);
    if (!bound) return bound.error();
    if (is_in_time) return {};

    const bool is_blocked_by_write = *bound < detail::to_state(clock_.last());
    return detail::make_error(errc::timed_out, "timeout {} expired before time {}, counter {} was settled: {}",
                              detail::as_limit(timeout), detail::as_time<unit>(target_state.physical),
                              target_state.counter,
                              is_blocked_by_write ? "an earlier write is in flight" : "the clock has not reached it");
  }

 private:
  using packing_type = typename Clock::packing_type;
  using unit = typename packing_type::unit;
  using clock_state = detail::clock_state;

  /// The write is inserted before it has a timestamp, so that no reader can pass it in between.
  template <class Issue>
  HLC_INLINE result<write_type> start_write(clock_state remote, Issue issue_timestamp) {
    write_type write{*in_flight_};
    const clock_state lower_bound = write.entry_->get_lower_bound();
    const result<clock_state> last = read_clock_state();
    if (!last) return last.error();
    // Detect a reset before issuing a timestamp, so that the failure leaves the clock unchanged.
    if (*last < lower_bound && remote < lower_bound && read_wall_time() <= lower_bound.physical) [[unlikely]] {
      return make_reset_error(lower_bound);
    }

    const result<timestamp_type> issued = issue_timestamp();
    if (!issued) return issued.error();
    if (!write.entry_->try_set_timestamp(detail::to_state(*issued))) return make_reset_error(lower_bound);
    write.timestamp_ = *issued;
    return write;
  }

  HLC_COLD static error make_reset_error(clock_state lower_bound) noexcept {
    return detail::make_error(errc::out_of_range,
                              "the clock was reset to before time {}, counter {}, which this write_tracker has used",
                              detail::as_time<unit>(lower_bound.physical), lower_bound.counter);
  }

  /// The settled bound. If that is below `target`, this first tries to raise it with a tick.
  result<clock_state> advance_bound_toward(clock_state target) {
    const result<clock_state> last = read_clock_state();
    if (!last) return last.error();
    const clock_state bound = compute_bound(*last);
    if (bound >= target || !can_tick_raise(bound, *last)) return bound;
    return tick_and_compute_bound();
  }

  /// False if an in-flight write limits `bound`, or it is already at the wall time. So polling cannot exhaust the
  /// counter.
  [[nodiscard]] bool can_tick_raise(clock_state bound, clock_state last) const {
    return bound >= last && read_wall_time() > bound.physical;
  }

  result<clock_state> tick_and_compute_bound() {
    return clock_.try_tick().transform([&](timestamp_type now) { return compute_bound(detail::to_state(now)); });
  }

  clock_state compute_bound(clock_state known_state) {
    return in_flight_->compute_settled_state(known_state, detail::max_counter<packing_type>);
  }

  /// The clock's last(), or an error where that would throw. Observing the zero timestamp changes nothing.
  HLC_INLINE result<clock_state> read_clock_state() {
    if (const result<void> status = clock_.observe({}); !status) return status.error();
    return detail::to_state(clock_.last());
  }

  [[nodiscard]] std::uint64_t read_wall_time() const { return detail::units_since_epoch<unit>(clock_.wall()); }

  Clock& clock_;
  std::unique_ptr<detail::in_flight_list> in_flight_ = std::make_unique<detail::in_flight_list>();
};

}  // namespace hlc

#endif
