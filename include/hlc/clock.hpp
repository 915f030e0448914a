#ifndef HLC_CLOCK_HPP
#define HLC_CLOCK_HPP

#include "detail/clock/atomic_state.hpp"
#include "detail/clock/engine.hpp"
#include "detail/clock/wall_clock.hpp"
#include "node_id.hpp"
#include "options.hpp"
#include "packing/text29.hpp"
#include "result.hpp"
#include "source/concept.hpp"
#include "source/fast.hpp"
#include "stamp_range.hpp"
#include "stats.hpp"
#include "timestamp.hpp"

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace hlc {

/// A hybrid logical clock. If one event could have influenced another, its timestamp is the smaller, whatever the
/// wall clocks did.
///
///     hlc::clock<hlc::fast_source, hlc::text29> clk{hlc::node_id{0x3F2A9C1B}, {.max_offset = 5min}};
///     auto sent = clk.tick();                // 001791792000123-0000-3F2A9C1B
///     auto received = clk.receive(remote);   // greater than both `sent` and `remote`, or an error
///
/// Every call is thread-safe and linearizable, and allocates nothing. A call that fails changes nothing but
/// stats(). The clock is lock-free if its time and counter fit 64 bits, as text29's and packed64's do.
///
/// fork() copies a clock, and the child would repeat the parent's timestamps. Give the child a clock with a node id of
/// its own, or put one lock-free clock in shared memory.
template <physical_source PhysicalSource = fast_source, packing Packing = text29>
class HLC_THREADING_ABI clock {
 public:
  using source_type = PhysicalSource;
  using packing_type = Packing;
  using timestamp_type = timestamp<Packing>;
  using unit = typename Packing::unit;

  /// Starts at (0, 0). Throws hlc::exception if a limit is negative, or if the packing would truncate `node`.
  clock(node_id node, const options& settings, PhysicalSource source = {})
      : wall_clock_{std::move(source)}, engine_{node, settings} {}

  explicit clock(const options& settings, PhysicalSource source = {})
    requires(!Packing::has_node)
      : clock{node_id{}, settings, std::move(source)} {}

  /// Issues the timestamp of a local event or a send: (wall time, 0) if the wall time is past last(), and otherwise the
  /// next counter. A backward step of the wall clock is no error, however large. A full counter is handled as
  /// `on_overflow` specifies, and the end of the range is `out_of_range`. tick() throws hlc::exception where try_tick()
  /// returns the error.
  HLC_PUBLIC_INLINE timestamp_type tick() { return try_tick().value(); }
  HLC_PUBLIC_INLINE result<timestamp_type> try_tick() { return engine_.advance(state_, wall_clock_, {}, 1); }

  /// Makes every later timestamp greater than `remote`, and issues none.
  ///
  /// A timestamp that is no newer than last() is always accepted. A newer one is `too_far_ahead` if its time exceeds
  /// the wall time plus max_offset, and `out_of_range` if it is in the top 1/256 of the clock's range.
  HLC_PUBLIC_INLINE result<void> observe(timestamp_type remote) { return engine_.observe(state_, wall_clock_, remote); }

  /// observe() then tick(), atomically.
  HLC_PUBLIC_INLINE result<timestamp_type> receive(timestamp_type remote) {
    return engine_.advance(state_, wall_clock_, remote, 1);
  }

  /// Observes all timestamps of an input range, or none. error::element() is the index of the first that was rejected.
  template <detail::timestamp_range<Packing> Range = std::initializer_list<timestamp_type>>
  result<void> observe_all(Range&& remotes) {
    return engine_.observe_all(state_, wall_clock_, remotes);
  }

  /// observe() without the max-offset check, for the greatest stored timestamp at start-up. It fails, with
  /// `out_of_range`, only for a timestamp that this clock could not have issued.
  result<void> restore(timestamp_type stored) { return engine_.restore(state_, stored); }

  /// Issues `count` consecutive timestamps atomically. They share a physical time, so a counter without capacity for
  /// all of them counts as full. A `count` over the counter's whole capacity (65,536 with 16 bits) is `out_of_range`.
  result<stamp_range<Packing>> reserve(std::uint64_t count) { return engine_.reserve(state_, wall_clock_, count); }

  /// The only call that lowers the state: it recovers a clock that was advanced into the future. Timestamps already
  /// issued may be issued again, and those stored elsewhere keep winning until they are rewritten. First correct the
  /// wall clock and let calls in flight finish, or one that read the wrong time will advance the clock again.
  result<void> unsafe_reset(timestamp_type target) {
    return engine_.prepare_reset(target).transform([&] { state_.store(detail::to_state(target)); });
  }

  /// The greatest time and counter issued or observed, with this clock's node id.
  [[nodiscard]] timestamp_type last() const noexcept { return engine_.to_own_timestamp(state_.load()); }

  /// The source's reading, in the packing's unit, saturating.
  [[nodiscard]] std::chrono::sys_time<unit> wall() const { return wall_clock_.now(); }

  /// How far last() is ahead of the wall time. It is never negative.
  [[nodiscard]] unit lead() const { return engine_.get_lead(state_, wall_clock_); }

  [[nodiscard]] clock_stats<unit> stats() const noexcept { return engine_.get_stats(); }
  /// Returns stats() and resets them. Each event is counted in exactly one result.
  clock_stats<unit> take_stats() noexcept { return engine_.take_stats(); }

  [[nodiscard]] node_id node() const noexcept { return engine_.get_node(); }
  [[nodiscard]] time_limit max_offset() const noexcept { return engine_.get_options().max_offset; }
  [[nodiscard]] PhysicalSource& source() noexcept { return wall_clock_.source; }
  [[nodiscard]] const PhysicalSource& source() const noexcept { return wall_clock_.source; }

 private:
  detail::wall_clock<unit, PhysicalSource> wall_clock_;
  detail::state_for<Packing> state_;  // It cannot be copied or moved, so neither can a clock.
  detail::engine<Packing> engine_;
};

/// What clock and durable_clock have in common, for functions that take either.
template <class Clock>
concept hybrid_clock = physical_source<typename Clock::source_type> &&
                       requires(Clock& clk, const Clock& reader, timestamp<typename Clock::packing_type> remote) {
                         requires std::same_as<typename Clock::timestamp_type, decltype(remote)>;
                         { clk.tick() } -> std::same_as<decltype(remote)>;
                         { clk.try_tick() } -> std::same_as<result<decltype(remote)>>;
                         { clk.observe(remote) } -> std::same_as<result<void>>;
                         { clk.receive(remote) } -> std::same_as<result<decltype(remote)>>;
                         { reader.last() } -> std::same_as<decltype(remote)>;
                         { reader.wall() } -> wall_time;
                         { reader.node() } -> std::same_as<node_id>;
                         { reader.max_offset() } -> std::same_as<time_limit>;
                       };

}  // namespace hlc

#endif
