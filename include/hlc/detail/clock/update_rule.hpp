#ifndef HLC_DETAIL_CLOCK_UPDATE_RULE_HPP
#define HLC_DETAIL_CLOCK_UPDATE_RULE_HPP

#include "../../node_id.hpp"
#include "../../packing/concept.hpp"
#include "../../result.hpp"
#include "../../timestamp.hpp"
#include "../config.hpp"
#include "../time/duration.hpp"

#include <algorithm>
#include <compare>
#include <cstdint>

// The hybrid logical clock algorithm and the max-offset check, as pure functions. Times are in the packing's unit.
namespace hlc::detail {

/// A timestamp without its node id: the whole state of a clock.
struct clock_state {
  std::uint64_t physical = 0;
  std::uint64_t counter = 0;

  HLC_INLINE friend constexpr std::strong_ordering operator<=>(clock_state, clock_state) = default;
};

/// The local time. Timestamps are issued at `earliest`, and accepted up to max_offset past `latest`. The two differ
/// only on a device_clock.
struct time_bounds {
  std::uint64_t earliest = 0;
  std::uint64_t latest = earliest;
};

template <packing P>
constexpr clock_state to_state(timestamp<P> value) noexcept {
  return {value.physical(), value.counter()};
}

template <packing P>
constexpr timestamp<P> to_timestamp(clock_state state, node_id node) noexcept {
  return {in_range, {state.physical, static_cast<std::uint32_t>(state.counter), node.value()}};
}

/// std::max, with no branch to mispredict on a mix of old and new timestamps.
HLC_INLINE constexpr clock_state max_state(clock_state a, clock_state b) noexcept {
  const std::uint64_t physical = (std::max)(a.physical, b.physical);
  const std::uint64_t counter_of_a = a.counter * std::uint64_t{a.physical == physical};
  const std::uint64_t counter_of_b = b.counter * std::uint64_t{b.physical == physical};
  return {physical, (std::max)(counter_of_a, counter_of_b)};
}

/// The last physical time that a clock issues.
template <packing P>
inline constexpr std::uint64_t clock_end = P::max_physical;
template <packing P>
  requires requires { P::max_clock_physical; }
inline constexpr std::uint64_t clock_end<P> = P::max_clock_physical;

/// The last physical time that a clock accepts. It excludes the top 1/256 of the range, so that no peer can leave the
/// clock with nothing to issue.
template <packing P>
inline constexpr std::uint64_t remote_end = clock_end<P> - clock_end<P> / 256 - 1;

/// The max-offset check: the latest physical time that a remote timestamp may have.
template <packing P>
constexpr std::uint64_t get_max_remote_time(time_bounds now, std::uint64_t max_offset) noexcept {
  return (std::min)(saturating_add(now.latest, max_offset), std::uint64_t{remote_end<P>});
}

/// Distinguishes the two reasons for a rejection: max_offset, and remote_end.
constexpr bool exceeds_max_offset(std::uint64_t remote_time, time_bounds now, std::uint64_t max_offset) noexcept {
  return saturating_sub(remote_time, now.latest) > max_offset;
}

enum class update_status : std::uint8_t { accepted, counter_full, remote_rejected, wall_out_of_range, range_full };

struct update_result {
  update_status status;
  clock_state
      next{};  ///< The new state, which is the last timestamp issued. For counter_full, the state after a carry.
};

/// The whole algorithm: the state that follows `state` when a node learns of `remote` at the time `now`, and issues
/// `count` timestamps. A tick passes the zero timestamp as `remote`, and an observe passes 0 as `count`.
template <packing P, std::uint64_t End = clock_end<P>>
HLC_INLINE constexpr update_result compute_next_state(clock_state state, time_bounds now, clock_state remote,
                                                      std::uint64_t count, std::uint64_t max_offset) noexcept {
  if (is_past(now.earliest, End)) [[unlikely]]
    return {update_status::wall_out_of_range};
  if (remote.physical > get_max_remote_time<P>(now, max_offset) && remote > state) [[unlikely]]
    return {update_status::remote_rejected};

  const clock_state known = max_state(state, remote);
  if (count == 0) return {update_status::accepted, known};
  if (now.earliest > known.physical) return {update_status::accepted, {now.earliest, count - 1}};
  if (known.counter + count <= max_counter<P>) [[likely]]
    return {update_status::accepted, {known.physical, known.counter + count}};

  const update_status status = known.physical < End ? update_status::counter_full : update_status::range_full;
  return {status, {known.physical + 1, count - 1}};
}

/// The `out_of_range` error for wall_out_of_range, for range_full, or for a `remote_time` past remote_end.
template <packing P, std::uint64_t End = clock_end<P>>
HLC_COLD constexpr error make_update_error(update_status status, time_bounds now,
                                           std::uint64_t remote_time = 0) noexcept {
  using unit = typename P::unit;
  if (status == update_status::wall_out_of_range) return make_time_range_error<unit>(now.earliest, End);
  if (status == update_status::range_full) {
    return make_error(errc::out_of_range, "the counter is full at {}, the end of the range", as_time<unit>(End));
  }
  return make_error(errc::out_of_range, "the timestamp's time {} is past {}, the last that a clock accepts",
                    as_time<unit>(remote_time), as_time<unit>(remote_end<P>));
}

/// restore() and unsafe_reset() skip the max-offset check, but a clock cannot hold a time past its own end.
template <packing P>
constexpr result<void> check_clock_range(timestamp<P> value) noexcept {
  if (value.physical() <= clock_end<P>) return {};
  return make_time_range_error<typename P::unit>(value.physical(), clock_end<P>);
}

}  // namespace hlc::detail

#endif
