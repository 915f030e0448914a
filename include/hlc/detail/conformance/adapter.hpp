#ifndef HLC_DETAIL_CONFORMANCE_ADAPTER_HPP
#define HLC_DETAIL_CONFORMANCE_ADAPTER_HPP

#include "../../hlc.hpp"

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hlc::conformance {

/// Milliseconds, a counter and a node id. The node id is passed and checked only in runs for "text29".
using stamp = stamp_fields;

struct clock_setup {
  node_id node;
  std::optional<std::int64_t> max_offset;  ///< In milliseconds; empty for unlimited.
  overflow on_overflow;
};

/// Constructs and wraps a new clock. Each call takes the wall time in milliseconds and returns a result<stamp>. Only
/// tick is required; library_clock shows the other calls, and docs/reference.md lists the optional static members.
template <class Adapter>
concept clock_adapter =
    std::constructible_from<Adapter, clock_setup> && requires(Adapter& clk, std::int64_t wall_time) {
      { clk.tick(wall_time) } -> std::convertible_to<result<stamp>>;
    };

/// The adapter for hlc::clock, over a packing whose unit is the millisecond.
template <packing Packing>
class library_clock {
 public:
  explicit library_clock(const clock_setup& setup)
      : node_{setup.node}, clock_{truncate_node(setup.node), to_options(setup)} {}

  result<stamp> tick(std::int64_t wall_time) {
    set_wall_time(wall_time);
    return to_fields(clock_.try_tick());
  }

  result<stamp> receive(std::int64_t wall_time, stamp remote) {
    set_wall_time(wall_time);
    return to_fields(clock_.receive(to_timestamp(remote)));
  }

  result<stamp> observe(std::int64_t wall_time, stamp remote) {
    set_wall_time(wall_time);
    return get_state_after(clock_.observe(to_timestamp(remote)));
  }

  result<stamp> restore(std::int64_t wall_time, stamp stored) {
    set_wall_time(wall_time);
    return get_state_after(clock_.restore(to_timestamp(stored)));
  }

  result<stamp> observe_all(std::int64_t wall_time, std::span<const stamp> remotes) {
    set_wall_time(wall_time);
    std::vector<timestamp<Packing>> batch(remotes.size());
    std::ranges::transform(remotes, batch.begin(), to_timestamp);
    return get_state_after(clock_.observe_all(batch));
  }

  result<stamp> reserve(std::int64_t wall_time, std::uint64_t count) {
    set_wall_time(wall_time);
    const result<stamp_range<Packing>> range = clock_.reserve(count);
    if (!range) return range.error();
    return to_fields(range->back());
  }

 private:
  static options to_options(const clock_setup& setup) {
    const time_limit limit = setup.max_offset ? time_limit{std::chrono::milliseconds{*setup.max_offset}} : unlimited;
    return {.max_offset = limit, .on_overflow = setup.on_overflow};
  }

  /// A run's node id may be wider than the packing's, so the clock gets the bits that fit.
  static node_id truncate_node(node_id node) { return node_id{detail::kept_node<Packing>(node.value())}; }

  static timestamp<Packing> to_timestamp(stamp fields) {
    return timestamp<Packing>::make(fields.physical, fields.counter, truncate_node(node_id{fields.node})).value();
  }

  [[nodiscard]] result<stamp> to_fields(const result<timestamp<Packing>>& issued) const {
    if (!issued) return issued.error();
    const node_id node = issued->node() == truncate_node(node_) ? node_ : issued->node();
    return stamp{issued->physical(), issued->counter(), node.value()};
  }

  [[nodiscard]] result<stamp> get_state_after(const result<void>& status) const {
    if (!status) return status.error();
    return to_fields(clock_.last());
  }

  void set_wall_time(std::int64_t wall_time) {
    clock_.source().set(std::chrono::sys_time<std::chrono::milliseconds>{std::chrono::milliseconds{wall_time}});
  }

  node_id node_;
  hlc::clock<manual_source, Packing> clock_;
};

}  // namespace hlc::conformance

#endif
