#ifndef HLC_DETAIL_CLOCK_ENGINE_HPP
#define HLC_DETAIL_CLOCK_ENGINE_HPP

#include "../../node_id.hpp"
#include "../../options.hpp"
#include "../../result.hpp"
#include "../../stamp_range.hpp"
#include "../../stats.hpp"
#include "../../timestamp.hpp"
#include "../config.hpp"
#include "../platform/platform.hpp"
#include "full_counter.hpp"
#include "statistics.hpp"
#include "update_rule.hpp"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

namespace hlc::detail {

template <class Range, class Packing>
concept timestamp_range =
    std::convertible_to<decltype(*std::ranges::begin(std::declval<Range&>())), timestamp<Packing>>;

/// Applies compute_next_state() to a clock's state, and keeps its options and statistics. Each of the three clocks has
/// one engine, and passes it two objects with every call.
///
/// A State holds the clock_state. Each of its calls is atomic:
///   load()                               returns the state;
///   compare_exchange(expected, desired)  stores `desired` if the state is `expected`, and otherwise loads `expected`;
///   threads                              is the type that supplies `deadline` and `back_off()`.
/// A State with an upper bound also fails a compare_exchange that would exceed it, and has
///   ensure_capacity(from, to, wall)      which follows every failed compare_exchange(from, to). Its error ends the
///   call.
///
/// A Time supplies the local time:
///   read()                               returns a time_bounds;
///   make_rejection(remote, max_offset)   is optional, and returns the `too_far_ahead` error for the last reading.
template <packing Packing>
class engine {
 public:
  using timestamp_type = timestamp<Packing>;
  using unit = typename Packing::unit;

  /// Throws hlc::exception if a limit is negative, or if the packing would truncate `node`.
  engine(node_id node, const options& settings)
      : node_{node}, max_offset_{settings.max_offset.count<unit>()}, settings_{settings} {
    validate(settings).value();
    check_node<Packing>(node.value()).value();
  }

  /// Learns of `remote` and issues `count` timestamps, atomically. Returns the new state. This is the first attempt,
  /// which is inlined; everything else is in retry().
  template <class State, class Time>
  HLC_INLINE result<timestamp_type> advance(State& state, Time& time, timestamp_type remote, std::uint64_t count) {
    clock_state current = state.load();
    const time_bounds now = time.read();
    if ((has_greatest_lead(remote, now) || has_own_node(remote)) && is_newer(remote, current)) [[unlikely]]
      record_remote(saturating_sub(remote.physical(), now.earliest), has_own_node(remote));

    const auto [status, next] = compute_next_state<Packing>(current, now, to_state(remote), count, max_offset_);
    if (status == update_status::accepted && state.compare_exchange(current, next)) [[likely]]
      return to_own_timestamp(next);
    return retry(state, time, now.earliest, now.latest - now.earliest, to_state(remote), count,
                 status == update_status::accepted);
  }

  /// An old timestamp costs one load, and no reading of the time.
  template <class State, class Time>
  HLC_INLINE result<void> observe(State& state, Time& time, timestamp_type remote) {
    if (is_newer(remote, state.load())) return observe_newer(state, time, remote);
    return {};
  }

  template <class State, class Time, class Range>
  result<void> observe_all(State& state, Time& time, Range&& remotes) {
    const clock_state current = state.load();
    // This starts with the greatest node id, so that only a later time or counter compares greater.
    timestamp_type greatest = to_timestamp<Packing>(current, node_id{UINT32_MAX});
    time_bounds now;
    std::uint64_t first_unchecked_time = 0;  // Earlier times are known to pass the max-offset check.
    std::size_t index = 0;
    for (const timestamp_type remote : remotes) {
      if (has_own_node(remote) && is_newer(remote, current)) statistics_.own_node_timestamps.increment();
      if (greatest < remote) {
        if (remote.physical() >= first_unchecked_time) [[unlikely]] {
          now = time.read();  // The range may have been slow to yield this timestamp.
          const auto status = compute_next_state<Packing>(current, now, to_state(remote), 0, max_offset_).status;
          if (status != update_status::accepted) return reject(status, time, now, remote.physical()).at_element(index);
          first_unchecked_time = get_max_remote_time<Packing>(now, max_offset_) + 1;
        }
        greatest = remote;
      }
      ++index;
    }
    if (!is_newer(greatest, current)) return {};
    if (has_greatest_lead(greatest, now)) {
      statistics_.greatest_remote_lead.raise_to(saturating_sub(greatest.physical(), time.read().earliest));
    }
    return restore(state, greatest, now.earliest);
  }

  /// Raises the state to `stored`, with no max-offset check. `wall_time` is the reading that accepted it, if any.
  template <class State>
  static result<void> restore(State& state, timestamp_type stored, std::uint64_t wall_time = 0) {
    if (result<void> valid = check_clock_range(stored); !valid) return valid.error();
    clock_state current = state.load();
    while (is_newer(stored, current) && !state.compare_exchange(current, to_state(stored))) {
      if (result<void> ready = ensure_capacity(state, current, to_state(stored), wall_time); !ready)
        return ready.error();
    }
    return {};
  }

  template <class State, class Time>
  result<stamp_range<Packing>> reserve(State& state, Time& time, std::uint64_t count) {
    constexpr std::uint64_t capacity = std::uint64_t{max_counter<Packing>} + 1;
    if (count == 0) return stamp_range<Packing>{};
    if (count > capacity) {
      return make_error(errc::out_of_range, "reserve: count {} exceeds the counter's capacity of {}", count, capacity);
    }
    const result<timestamp_type> last = advance(state, time, {}, count);
    if (!last) return last.error();
    const clock_state first{last->physical(), last->counter() - (count - 1)};
    return stamp_range<Packing>{in_range, to_own_timestamp(first), count};
  }

  /// The part of unsafe_reset() that precedes the store. The wall clock was probably just corrected, and fast_source
  /// may return the old time for another millisecond.
  static result<void> prepare_reset(timestamp_type target) {
    if (result<void> valid = check_clock_range(target); !valid) return valid.error();
    sleep(1'000'000);
    return {};
  }

  template <class State, class Time>
  [[nodiscard]] static unit get_lead(const State& state, Time& time) {
    const std::uint64_t physical = state.load().physical;  // It is read first, so that a delay cannot add to the lead.
    return to_duration<unit>(saturating_sub(physical, time.read().earliest));
  }

  [[nodiscard]] timestamp_type to_own_timestamp(clock_state state) const noexcept {
    return to_timestamp<Packing>(state, node_);
  }

  [[nodiscard]] clock_stats<unit> get_stats() const noexcept { return statistics_.get(); }
  clock_stats<unit> take_stats() noexcept { return statistics_.take(); }
  [[nodiscard]] node_id get_node() const noexcept { return node_; }
  [[nodiscard]] const options& get_options() const noexcept { return settings_; }

 private:
  /// Completes a call whose first attempt lost a race, met a full counter or an upper bound, or was rejected. The
  /// reading is passed with its `uncertainty`, which is the constant 0 for most clocks and so occupies no register.
  template <class State, class Time>
  HLC_COLD result<timestamp_type> retry(State& state, Time& time, std::uint64_t earliest, std::uint64_t uncertainty,
                                        clock_state remote, std::uint64_t count, bool should_back_off) {
    time_bounds now{earliest, earliest + uncertainty};
    full_counter_handler<unit, typename State::threads::deadline> full_counter;
    for (clock_state current = state.load();;) {
      // Back off before alternate attempts only. After a backoff `current` is stale, so that compare_exchange usually
      // fails and reloads it, and the next attempt must follow at once.
      if (should_back_off) State::threads::back_off();
      const clock_state previous = current;
      const auto [status, next] = compute_next_state<Packing>(previous, now, remote, count, max_offset_);
      const bool is_carry = status == update_status::counter_full && full_counter.may_carry_to(next.physical);
      if (status == update_status::accepted || is_carry) {
        if (state.compare_exchange(current, next)) {
          if (is_carry) statistics_.carries.increment();
          return to_own_timestamp(next);
        }
        if (result<void> ready = ensure_capacity(state, previous, next, now.earliest); !ready) return ready.error();
        should_back_off = !should_back_off;
      } else if (status == update_status::counter_full) {
        if (!full_counter.wait_for(next.physical, time, now, settings_, statistics_.waits)) {
          return error::counter_exhausted<unit>(next.physical - now.earliest);
        }
        current = state.load();
      } else {
        return reject(status, time, now, remote.physical);
      }
    }
  }

  template <class State, class Time>
  HLC_NOINLINE result<void> observe_newer(State& state, Time& time, timestamp_type remote) {
    if (result<timestamp_type> advanced = advance(state, time, remote, 0); !advanced)
      return std::move(advanced).error();
    return {};
  }

  template <class State>
  HLC_INLINE static result<void> ensure_capacity(State& state, clock_state from, clock_state to, std::uint64_t wall) {
    if constexpr (requires { state.ensure_capacity(from, to, wall); }) {
      return state.ensure_capacity(from, to, wall);
    } else {
      return {};
    }
  }

  template <class Time>
  HLC_COLD error reject(update_status status, const Time& time, time_bounds now, std::uint64_t remote_time) noexcept {
    if (status == update_status::remote_rejected) {
      statistics_.rejections.increment();
      statistics_.greatest_remote_lead.raise_to(saturating_sub(remote_time, now.earliest));
      if (exceeds_max_offset(remote_time, now, max_offset_)) {
        if constexpr (requires { time.make_rejection(remote_time, max_offset_); }) {
          return time.make_rejection(remote_time, max_offset_);
        } else {
          return error::too_far_ahead<unit>(remote_time, now.latest, max_offset_);
        }
      }
    }
    return make_update_error<Packing>(status, now, remote_time);
  }

  HLC_COLD void record_remote(std::uint64_t remote_lead, bool is_own_node) noexcept {
    if (is_own_node) statistics_.own_node_timestamps.increment();
    statistics_.greatest_remote_lead.raise_to(remote_lead);
  }

  [[nodiscard]] bool has_own_node(timestamp_type remote) const noexcept {
    return Packing::has_node && remote.node() == node_;
  }

  [[nodiscard]] bool has_greatest_lead(timestamp_type remote, time_bounds now) const noexcept {
    return remote.physical() != 0 &&
           remote.physical() > saturating_add(now.earliest, statistics_.greatest_remote_lead.get());
  }

  /// Compares time and counter, and ignores the node id. One-word timestamps are compared in one instruction.
  HLC_INLINE static bool is_newer(timestamp_type remote, clock_state state) noexcept {
    return Packing::has_node ? state < to_state(remote) : to_timestamp<Packing>(state, {}) < remote;
  }

  node_id node_;
  std::uint64_t max_offset_;  // in units
  options settings_;
  statistics<unit> statistics_;
};

}  // namespace hlc::detail

#endif
