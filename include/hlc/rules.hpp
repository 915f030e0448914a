#ifndef HLC_RULES_HPP
#define HLC_RULES_HPP

#include "detail/clock/update_rule.hpp"
#include "detail/time/duration.hpp"
#include "node_id.hpp"
#include "options.hpp"
#include "packing/concept.hpp"
#include "result.hpp"
#include "timestamp.hpp"

#include <chrono>
#include <cstdint>

// A clock's rules, for a server that keeps no clock.
namespace hlc {

/// A timestamp that is greater than `stored`. It is (now, 0) if `now` is later, and otherwise has the next counter; a
/// full counter carries at once. It fails with `out_of_range` at the end of the range.
///
///     next_after(001791792000123-0003-3F2A9C1B, 1791792000123 ms, node_id::server())
///         is 001791792000123-0004-00000000
template <packing Packing, class Duration>
constexpr result<timestamp<Packing>> next_after(timestamp<Packing> stored, std::chrono::sys_time<Duration> now,
                                                node_id node) noexcept {
  using detail::update_status;
  constexpr std::uint64_t end = Packing::max_physical;
  if (const result<void> valid = detail::check_node<Packing>(node.value()); !valid) return valid.error();
  const detail::time_bounds time{detail::units_since_epoch<typename Packing::unit>(now)};
  const auto [status, next] = detail::compute_next_state<Packing, end>(detail::to_state(stored), time, {}, 1, 0);
  if (status != update_status::accepted && status != update_status::counter_full) {
    return detail::make_update_error<Packing, end>(status, time);
  }
  return detail::to_timestamp<Packing>(next, node);
}

/// The max-offset check. It accepts exactly what a new clock with this `max_offset` would observe at `now`, so a server
/// that uses it stores no timestamp that all its clients must reject.
template <packing Packing, class Duration>
HLC_PUBLIC_INLINE constexpr result<void> check(timestamp<Packing> remote, std::chrono::sys_time<Duration> now,
                                               time_limit max_offset) noexcept {
  using unit = typename Packing::unit;
  if (!max_offset.is_valid()) return detail::make_limit_error("max_offset", max_offset);
  const detail::time_bounds time{detail::units_since_epoch<unit>(now)};
  const std::uint64_t limit = max_offset.count<unit>();
  const auto status = detail::compute_next_state<Packing>({}, time, detail::to_state(remote), 0, limit).status;
  if (status == detail::update_status::accepted) return {};
  if (status == detail::update_status::remote_rejected && detail::exceeds_max_offset(remote.physical(), time, limit)) {
    return error::too_far_ahead<unit>(remote.physical(), time.latest, limit);
  }
  return detail::make_update_error<Packing>(status, time, remote.physical());
}

}  // namespace hlc

#endif
