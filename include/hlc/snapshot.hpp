#ifndef HLC_SNAPSHOT_HPP
#define HLC_SNAPSHOT_HPP

#include "clock.hpp"
#include "options.hpp"
#include "result.hpp"
#include "timestamp.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>

// Two ways for a read to see every write that finished before it began: readers restart (uncertainty_interval), or
// writers wait (wait_until_past).
//
// Both take max_offset as a bound on the skew between any two nodes, and are correct only while no timestamp is ahead
// of the fastest wall clock. Neither makes a write visible: a node that serves a read must first observe the read's
// timestamp and finish its in-flight writes. A write_tracker does that, and so does issuing timestamps under the lock
// that orders the writes. A read timestamp that a caller chose may be ahead of every wall clock, so call
// wait_until_past() on it before observing it.
namespace hlc {

namespace detail {

/// The latest physical time that any node's wall clock can show when one of them shows the time of `value`.
template <packing P>
constexpr result<std::uint64_t> compute_uncertainty_end(timestamp<P> value, time_limit max_offset) noexcept {
  if (!max_offset.is_valid() || max_offset.is_unlimited()) {
    return make_error(errc::invalid_argument, "a snapshot's max_offset must be finite and not negative, but is {}",
                      as_limit(max_offset));
  }
  const std::uint64_t end = saturating_add(value.physical(), max_offset.count<typename P::unit>());
  return (std::min)(end, std::uint64_t{P::max_physical});
}

}  // namespace detail

enum class visibility : std::uint8_t {
  visible,    ///< At or before the read's timestamp.
  uncertain,  ///< Later, but a node with a fast wall clock may have written it before the read began: restart.
  future,     ///< Written after the read began.
};

/// Classifies versions for a read at a timestamp that a clock has just issued.
template <packing Packing>
class uncertainty_interval {
 public:
  /// Fails with `invalid_argument` if max_offset is negative or unlimited.
  static constexpr result<uncertainty_interval> make(timestamp<Packing> read_at, time_limit max_offset) noexcept {
    const result<std::uint64_t> end = detail::compute_uncertainty_end(read_at, max_offset);
    if (!end) return end.error();
    return uncertainty_interval{read_at, {detail::in_range, {*end, detail::max_counter<Packing>, UINT32_MAX}}};
  }

  [[nodiscard]] constexpr visibility classify(timestamp<Packing> version) const noexcept {
    if (version <= read_at_) return visibility::visible;
    return version <= limit_ ? visibility::uncertain : visibility::future;
  }

  /// Advances the read to an uncertain version, after which the caller reads everything again. limit() is unchanged, so
  /// the restarts terminate.
  constexpr void restart_at(timestamp<Packing> version) noexcept { read_at_ = (std::max)(read_at_, version); }

  [[nodiscard]] constexpr timestamp<Packing> read_at() const noexcept { return read_at_; }
  /// The greatest timestamp at the first read's time plus max_offset.
  [[nodiscard]] constexpr timestamp<Packing> limit() const noexcept { return limit_; }

 private:
  constexpr uncertainty_interval(timestamp<Packing> read_at, timestamp<Packing> limit) noexcept
      : read_at_{read_at}, limit_{limit} {}

  timestamp<Packing> read_at_;
  timestamp<Packing> limit_;
};

/// How long wait_until_past() would wait if the wall clock is not stepped, or 0 if it would not wait. Use it to set
/// your own timer, and call it again when the timer fires. An unlimited max_offset is `invalid_argument`.
template <hybrid_clock Clock>
result<std::chrono::nanoseconds> time_until_past(const Clock& clk, typename Clock::timestamp_type target) {
  using packing = typename Clock::packing_type;
  using unit = typename packing::unit;
  constexpr std::uint64_t range_end = detail::clock_end<packing>;
  // In units under a millisecond, this node's reading may be ahead of its wall clock, and another node's behind.
  constexpr auto fine_error = detail::fine_error_of<typename Clock::source_type>;
  constexpr std::uint64_t margin = unit::period::den > 1000 ? time_limit{2 * fine_error}.count<unit>() : 0;

  const result<std::uint64_t> uncertainty_end = detail::compute_uncertainty_end(target, clk.max_offset());
  if (!uncertainty_end) return uncertainty_end.error();
  const std::uint64_t wait_end = detail::saturating_add(*uncertainty_end, margin);
  if (wait_end >= range_end) {
    return detail::make_error(errc::out_of_range, "the time {} plus max_offset {} reaches the end of the range, {}",
                              detail::as_time<unit>(target.physical()), detail::as_limit(clk.max_offset()),
                              detail::as_time<unit>(range_end));
  }

  const std::uint64_t wall_time = detail::units_since_epoch<unit>(clk.wall());
  const bool is_saturated = wall_time == INT64_MAX;
  if (wall_time > range_end || is_saturated) return detail::make_time_range_error<unit>(wall_time, range_end);
  const std::uint64_t remaining = detail::saturating_sub(wait_end + 1, wall_time);
  return detail::to_duration<std::chrono::nanoseconds>(detail::to_nanoseconds<unit>(remaining));
}

/// Sleeps until the clock's wall time is past `target` plus max_offset, after which no node within that skew can issue
/// a smaller timestamp. Call it before acknowledging a commit, or before reading a snapshot that must never change.
/// It fails with `timed_out` after `timeout` of steady time, and otherwise as time_until_past() does.
template <hybrid_clock Clock>
result<void> wait_until_past(const Clock& clk, typename Clock::timestamp_type target, time_limit timeout) {
  using unit = typename Clock::packing_type::unit;
  if (!timeout.is_valid()) return detail::make_limit_error("timeout", timeout);
  result<std::chrono::nanoseconds> remaining = hlc::time_until_past(clk, target);
  if (!remaining) return remaining.error();

  const auto is_done = [&] {
    remaining = hlc::time_until_past(clk, target);
    return !remaining || remaining->count() == 0;
  };
  // The wall clock may be at the very end of its current unit.
  const std::uint64_t expected_wait = detail::nanoseconds_or_zero(*remaining - unit{1});
  detail::deadline deadline{timeout.count<std::chrono::nanoseconds>()};
  if (!deadline.wait_until(is_done, UINT64_MAX, expected_wait)) {
    return detail::make_error(errc::timed_out, "timeout {} expired before the wall clock passed {} plus max_offset {}",
                              detail::as_limit(timeout), detail::as_time<unit>(target.physical()),
                              detail::as_limit(clk.max_offset()));
  }
  if (!remaining) return remaining.error();
  return {};
}

}  // namespace hlc

#endif
