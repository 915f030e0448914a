#ifndef HLC_DETAIL_DURABLE_SAVE_COORDINATOR_HPP
#define HLC_DETAIL_DURABLE_SAVE_COORDINATOR_HPP

#include "../../result.hpp"
#include "../clock/update_rule.hpp"
#include "../config.hpp"
#include "../time/duration.hpp"
#include "bounded_state.hpp"
#include "headroom_demand.hpp"
#include "record_writer.hpp"
#include "upper_bound.hpp"
#include "window.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>

namespace hlc {

/// A durable clock's use of its storage, from its open on.
struct durable_stats {
  std::uint64_t saves = 0;     ///< Saves that succeeded.
  std::uint64_t failures = 0;  ///< Saves that failed or threw.
  std::uint64_t waits = 0;     ///< Calls that made a save, waited for one, or failed because they needed one.
};

namespace detail {

/// Synchronization: determines which thread saves, and keeps the state below the persisted upper bound.
///
/// The invariant is that the state never passes its limit, and the limit never passes `persisted.covered`. So the limit
/// falls before a save that lowers the upper bound, and rises only after a successful save.
///
/// One save runs at a time, and no lock is held during it. Each save covers the requests of all waiting calls, so they
/// need no queue and any of them may make the next one.
template <packing P, class SteadyClock>
class save_coordinator {
 public:
  using unit = typename P::unit;

  save_coordinator() = default;

  save_coordinator(record_writer writer, clock_state initial, adaptive_window<unit> window, std::uint64_t wall_time,
                   bool is_nonblocking) noexcept
      : state_{initial}, writer_{std::move(writer)}, is_nonblocking_{is_nonblocking} {
    guarded_.window = window;
    guarded_.demand.accepted_sample = {wall_time, SteadyClock::now()};
  }

  /// No other thread may be using `other`.
  save_coordinator(save_coordinator&& other) noexcept
      : state_{std::move(other.state_)},
        writer_{std::move(other.writer_)},
        is_nonblocking_{other.is_nonblocking_},
        guarded_{std::move(other.guarded_)} {}

  [[nodiscard]] HLC_INLINE bounded_state& get_state() noexcept { return state_; }
  [[nodiscard]] HLC_INLINE const bounded_state& get_state() const noexcept { return state_; }

  /// Saves an upper bound just above the initial state, so that a full or read-only disk fails the open.
  result<void> open() {
    lock_type lock{mutex_};
    return save_upper_bound(lock, {.last_physical = state_.load().physical});
  }

  /// Follows a failed compare_exchange(from, to). Success means that the caller should retry.
  HLC_NOINLINE result<void> ensure_capacity(clock_state from, clock_state to, std::uint64_t wall_time) {
    // If a reset has lowered the state below `from`, an upper bound for `to` would undo that reset at the next crash.
    const auto can_retry = [&] { return to.physical <= state_.get_limit() || state_.load() < from; };
    if (state_.is_closed()) return make_closed_error();
    if (can_retry()) return {};

    lock_type lock{mutex_};
    if (can_retry()) return {};
    ++guarded_.stats.waits;
    if (is_nonblocking_) return defer_to_extend(to.physical, wall_time);

    const result<void> saved = cover_time(lock, to.physical, wall_time, can_retry);
    const bool has_headroom = to.physical <= guarded_.persisted.covered;  // It has after a failed early save.
    if (!saved && !has_headroom) return saved.error();
    return {};
  }

  /// Moves the upper bound to a window past the wall time, if needs_save() requires it.
  template <class ReadWallTime>
  result<void> extend(ReadWallTime read_wall_time) {
    lock_type lock{mutex_};
    const std::uint64_t initial_length = guarded_.window.get_length();
    result<void> saved = extend_once(lock, read_wall_time);
    // A save that was slow enough to lengthen the window may have outlasted the headroom that it added.
    if (saved && guarded_.window.get_length() > initial_length) saved = extend_once(lock, read_wall_time);
    guarded_.demand = schedule_expiry(guarded_.demand, guarded_.persisted.covered, SteadyClock::now());
    return saved;
  }

  /// A lower `target` is stored before the save, and a higher one after it. So the state is below both the old upper
  /// bound and the new, whichever of them a failed save leaves.
  result<void> reset(clock_state target) {
    lock_type lock{mutex_};
    if (state_.is_closed()) return make_closed_error();
    state_.lower_to(target);
    guarded_.demand.request = std::nullopt;

    // A save that is already in progress computed its upper bound from the old state, so it does not count.
    const std::uint64_t stale_save_count = guarded_.stats.saves + (is_saving() ? 1 : 0);
    const auto is_persisted = [&] {
      return guarded_.stats.saves > stale_save_count && target.physical <= guarded_.persisted.covered;
    };
    if (const result<void> saved = cover_time(lock, target.physical, 0, is_persisted); !saved) return saved.error();
    state_.raise_to(target);
    return {};
  }

  /// Freezes the state, and then saves it exactly. If that save fails, the upper bound remains valid.
  void close() {
    lock_type lock{mutex_};
    state_.close();
    save_ended_.wait(lock, [&] { return !is_saving(); });
    static_cast<void>(run_save(lock, [&] { return writer_.write_final_state(state_.load()); }));
  }

  /// Destroys the storage. It takes no lock, so a forked child may call it.
  void release_storage() noexcept { writer_.release_storage(); }

  /// Frees the text of the last save's error. After this and release_storage(), the object owns no memory.
  void release_error() {
    const lock_type lock{mutex_};
    guarded_.last_result = {};
  }

  [[nodiscard]] durable_stats get_stats() const {
    const lock_type lock{mutex_};
    return guarded_.stats;
  }

 private:
  using lock_type = std::unique_lock<std::mutex>;

  /// The members that mutex_ guards.
  struct guarded_data {
    adaptive_window<unit> window;
    headroom_demand demand;
    persisted_bound persisted;
    result<void> last_result;  // of the save that ended last
    durable_stats stats;
  };

  /// Unlocks the mutex for the duration of a save. Its destructor publishes the result, even if the storage throws.
  class save_scope {
   public:
    save_scope(save_coordinator& owner, lock_type& lock) : owner_{owner}, lock_{lock} {
      owner_.guarded_.persisted.last_save = save_status::in_progress;
      lock_.unlock();
    }
    save_scope(const save_scope&) = delete;
    save_scope& operator=(const save_scope&) = delete;
    ~save_scope() {
      lock_.lock();
      owner_.finish_save(std::move(result_));
    }

    void set_result(result<void> saved) noexcept { result_ = std::move(saved); }

   private:
    save_coordinator& owner_;
    lock_type& lock_;
    result<void> result_ = make_error(errc::storage_failed, "the storage threw an exception in the last save");
  };

  static error make_closed_error() noexcept {
    return make_error(errc::invalid_argument, "the durable clock is closed");
  }

  // All functions below are called with mutex_ locked. Those that take the lock may unlock it meanwhile.

  [[nodiscard]] bool is_saving() const noexcept { return guarded_.persisted.last_save == save_status::in_progress; }

  [[nodiscard]] upper_bound_inputs make_inputs(std::uint64_t target, std::uint64_t peer_headroom,
                                               clock_state current) const noexcept {
    return {.target = target,
            .peer_headroom = peer_headroom,
            .state_physical = current.physical,
            .requested = guarded_.demand.request.value_or(pending_request{}).physical,
            .window_length = guarded_.window.get_length(),
            .range_end = clock_end<P>};
  }

  /// Fails a call on a nonblocking clock, and leaves its request for the next extend().
  error defer_to_extend(std::uint64_t physical, std::uint64_t wall_time) {
    guarded_.demand = add_request(guarded_.demand, physical, wall_time);
    guarded_.demand = confirm_sample<unit>(guarded_.demand, {wall_time, SteadyClock::now()});
    if (!guarded_.last_result) return guarded_.last_result.error();
    return make_error(errc::would_block,
                      "the time {} is past {}, the last that is persisted: call extend(), then retry",
                      as_time<unit>(physical), as_time<unit>(guarded_.persisted.covered));
  }

  /// Obtains a save that covers `physical`, from this thread or another, unless is_done() becomes true first.
  template <class IsDone>
  result<void> cover_time(lock_type& lock, std::uint64_t physical, std::uint64_t wall_time, IsDone is_done) {
    const auto add_own_request = [&] { guarded_.demand = add_request(guarded_.demand, physical, wall_time); };
    const result<bool> must_save = wait_for_turn(lock, is_done, add_own_request);
    if (!must_save) return must_save.error();
    if (!*must_save) return {};
    return move_upper_bound(lock, physical, 0);
  }

  template <class ReadWallTime>
  result<void> extend_once(lock_type& lock, ReadWallTime read_wall_time) {
    const std::uint64_t peer_headroom = guarded_.window.get_peer_headroom();
    wall_sample accepted;
    // The wall clock is read under the mutex and again after each wait, so no reading from before a reset can undo it.
    const auto is_current = [&] {
      accepted = accept_sample({read_wall_time(), SteadyClock::now()});
      return !needs_save(make_inputs(accepted.wall_time, peer_headroom, state_.load()), guarded_.persisted);
    };
    const result<bool> must_save = wait_for_turn(lock, is_current, [] {});
    if (!must_save) return must_save.error();
    if (!*must_save) return {};

    if (const result<void> saved = move_upper_bound(lock, accepted.wall_time, peer_headroom); !saved) {
      return saved.error();
    }
    if (!is_nonblocking_) return {};
    guarded_.last_result = check_save_duration(accepted, {read_wall_time(), SteadyClock::now()});
    if (!guarded_.last_result) guarded_.persisted.last_save = save_status::failed;  // The next extend() saves again.
    return guarded_.last_result;
  }

  /// Returns `sample` if the policy accepts it, and otherwise the extrapolation of the last sample that it accepted.
  wall_sample accept_sample(wall_sample sample) noexcept {
    guarded_.demand = add_sample<unit>(guarded_.demand, sample, state_.load().physical, guarded_.window.get_length());
    return {extrapolate_wall_time<unit>(guarded_.demand.accepted_sample, sample.taken_at), sample.taken_at};
  }

  /// A nonblocking clock cannot keep up if a save takes over half of the window. Steps of the wall clock do not count.
  [[nodiscard]] result<void> check_save_duration(wall_sample start, wall_sample end) const noexcept {
    const std::uint64_t end_time = (std::min)(end.wall_time, extrapolate_wall_time<unit>(start, end.taken_at));
    const std::uint64_t duration = saturating_sub(end_time, start.wall_time);
    const std::uint64_t window_length = guarded_.window.get_length();
    if (duration <= window_length / 2) return {};
    return make_error(errc::timed_out, "a save took {}, over half of the window of {}: configure a longer window",
                      as_duration<unit>(duration), as_duration<unit>(window_length));
  }

  /// Returns true once the caller may start a save, or false once is_done() is true. It fails if the clock is closed,
  /// or with the error of a save that it waited for. renew_request() is called each time that is_done() is false.
  template <class IsDone, class RenewRequest>
  result<bool> wait_for_turn(lock_type& lock, IsDone is_done, RenewRequest renew_request) {
    const std::uint64_t initial_failure_count = guarded_.stats.failures;
    while (!state_.is_closed()) {
      if (is_done()) return false;
      const bool has_new_failure = guarded_.stats.failures != initial_failure_count;
      if (has_new_failure && !guarded_.last_result) return guarded_.last_result.error();
      renew_request();
      if (!is_saving()) return true;
      save_ended_.wait(lock);
    }
    return make_closed_error();
  }

  /// Computes the next upper bound and saves it. During the save, other threads may use all that both bounds cover.
  result<void> move_upper_bound(lock_type& lock, std::uint64_t target, std::uint64_t peer_headroom) {
    upper_bound next;
    state_.update_limit([&](clock_state current) {
      next = compute_upper_bound(make_inputs(target, peer_headroom, current));
      guarded_.persisted.covered = (std::min)(guarded_.persisted.covered, next.last_physical);
      return guarded_.persisted.covered;
    });
    return save_upper_bound(lock, next);
  }

  result<void> save_upper_bound(lock_type& lock, upper_bound next) {
    const steady_time start = SteadyClock::now();
    result<void> saved = run_save(lock, [&] { return writer_.write_upper_bound(next); });
    if (saved) {
      guarded_.window.record_save_duration(SteadyClock::now() - start);
      guarded_.persisted.saved = next;
      guarded_.persisted.covered = next.last_physical;
      state_.set_limit(is_nonblocking_ ? next.last_physical : compute_early_save_limit(next));
    }
    return saved;
  }

  template <class Write>
  result<void> run_save(lock_type& lock, Write write) {
    {
      save_scope scope{*this, lock};
      scope.set_result(write());
    }
    return guarded_.last_result;
  }

  void finish_save(result<void> saved) noexcept {
    if (saved) {
      ++guarded_.stats.saves;
      guarded_.persisted.last_save = save_status::succeeded;
    } else {
      ++guarded_.stats.failures;
      guarded_.persisted.last_save = save_status::failed;
      guarded_.demand.request = std::nullopt;  // The calls that made it fail with this save.
    }
    guarded_.last_result = std::move(saved);
    save_ended_.notify_all();
  }

  bounded_state state_;
  record_writer writer_;  // Only the thread that is saving uses it.
  bool is_nonblocking_ = false;
  mutable std::mutex mutex_;
  std::condition_variable save_ended_;
  guarded_data guarded_;
};

}  // namespace detail
}  // namespace hlc

#endif
