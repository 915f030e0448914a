#ifndef HLC_DEVICE_HPP
#define HLC_DEVICE_HPP

#include "detail/clock/engine.hpp"
#include "detail/device/draft_resolution.hpp"
#include "detail/device/migration/draft_resolution.hpp"
#include "detail/device/server_sample.hpp"
#include "detail/device/stored_types.hpp"
#include "detail/device/sync_status.hpp"
#include "detail/device/timekeeper.hpp"
#include "hlc.hpp"
#include "source/uptime.hpp"

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <utility>

namespace hlc {

/// The fields of `options`, and what the device's hardware cannot tell the clock.
struct device_options {
  time_limit max_offset;
  overflow on_overflow = overflow::carry;
  time_limit max_wait = std::chrono::seconds{1};
  /// False if the system clock does not run while the power is off: fake-hwclock, or a boot at the image's build date.
  bool has_rtc = true;
  /// The longest that the device may have been off, where it cannot tell.
  time_limit max_downtime = std::chrono::days{30};
};

/// What device_clock::ask() returns. It is valid for any clock of the same unit in the same boot.
class time_request {
  friend detail::record_access;

  detail::request_record record_;
};

/// The clock for a device whose system clock may be wrong. It estimates an interval that should contain the true time,
/// issues timestamps at the earliest end, and accepts them up to max_offset past the latest. On a correct system clock
/// the two ends are equal, and it is a plain clock. Each of these steps improves the times of writes, and you can stop
/// at any.
///
///     hlc::device_clock<> clk{node, {.max_offset = 5min}, stored_state};
///     auto now = clk.tick();                          // 1. as a plain clock; store clk.state() with the timestamp
///
///     auto request = clk.ask();                       // 2. whenever a server gives the time
///     clk.set_time(request, fetch_server_time()).value();
///
///     auto draft = clk.draft();                       // 3. in place of tick(), if the write can wait
///     auto later = clk.stamp(draft).value();          //    until after the next set_time()
///
/// It is a plain value that never stores, locks or allocates, so only const calls may overlap. A call that fails
/// changes nothing but stats(). The rules are in detail/device/estimator.hpp, and docs/devices.md measures them.
template <physical_source PhysicalSource = fast_source, packing Packing = text29, boot_source Uptime = system_uptime>
class HLC_THREADING_ABI device_clock {
 public:
  using source_type = PhysicalSource;
  using packing_type = Packing;
  using timestamp_type = timestamp<Packing>;
  using unit = typename Packing::unit;

  /// Throws hlc::exception if a limit is negative, or if the packing would truncate `node`.
  device_clock(node_id node, const device_options& settings, const device_state<Packing>& state = {},
               PhysicalSource source = {}, Uptime uptime = {})
      : engine_{node, {settings.max_offset, settings.on_overflow, settings.max_wait}},
        time_{access::get_record(state), std::move(source), std::move(uptime), settings.has_rtc,
              settings.max_downtime} {
    if (!settings.max_downtime.is_valid())
      detail::fail(detail::make_limit_error("max_downtime", settings.max_downtime));
  }

  /// This is a template so that a braced list selects device_options.
  template <std::convertible_to<options> Options>
  device_clock(node_id node, const Options& settings, const device_state<Packing>& state = {},
               PhysicalSource source = {}, Uptime uptime = {})
      : device_clock{node, to_device_options(settings), state, std::move(source), std::move(uptime)} {}

  /// The earliest end of the estimate, at which timestamps are issued.
  [[nodiscard]] std::chrono::sys_time<unit> now() const { return std::chrono::floor<unit>(time_.read_estimate().time); }

  [[nodiscard]] sync_status<unit> get_sync_status() const {
    const estimate current = time_.read_estimate();
    return {current.state, std::chrono::floor<unit>(current.time), std::chrono::floor<unit>(current.latest),
            get_syncs().dispute_start.has_value()};
  }

  /// These are as for clock, with the estimate in place of the wall clock. An accepted timestamp that is newer than
  /// last(), and over 100 ms after the earliest end, raises that end, at most to the latest.
  HLC_PUBLIC_INLINE timestamp_type tick() { return try_tick().value(); }
  HLC_PUBLIC_INLINE result<timestamp_type> try_tick() { return advance({}, 1); }
  HLC_PUBLIC_INLINE result<timestamp_type> receive(timestamp_type remote) { return advance(remote, 1); }
  result<void> observe(timestamp_type remote) {
    if (detail::to_state(remote) <= time_.load()) return {};
    if (result<timestamp_type> advanced = advance(remote, 0); !advanced) return advanced.error();
    return {};
  }

  template <detail::timestamp_range<Packing> Range = std::initializer_list<timestamp_type>>
  result<void> observe_all(Range&& remotes) {
    const detail::clock_state previous = time_.load();
    result<void> status = engine_.observe_all(time_, time_, std::forward<Range>(remotes));
    if (time_.load() != previous) time_.commit_remote(time_.load(), previous);
    return status;
  }

  [[nodiscard]] timestamp_type last() const noexcept { return engine_.to_own_timestamp(time_.load()); }

  [[nodiscard]] unit lead() const {
    const std::uint64_t earliest = timekeeper::to_physical(time_.read_estimate().time);
    return detail::to_duration<unit>(detail::saturating_sub(time_.load().physical, earliest));
  }

  /// observe() without the max-offset check, for a timestamp from your own storage. In holdover, it also moves the
  /// estimate up to that timestamp.
  result<void> restore(timestamp_type stored) {
    estimate current = time_.read_estimate();
    if (result<void> restored = engine_.restore(time_, stored); !restored) return restored.error();
    detail::apply_stored_time(current, timekeeper::from_physical(stored.physical()), time_.get_traits().max_downtime);
    time_.edit_record().checkpoint = current;
    return {};
  }

  /// As for clock. It also discards an estimate that may have come from timestamps, and returns to the last sync.
  result<void> unsafe_reset(timestamp_type target) {
    if (result<void> ready = engine_.prepare_reset(target); !ready) return ready.error();
    const estimate current = time_.read_estimate();
    detail::device_record<estimate_unit>& record = time_.edit_record();
    record.greatest_seen = detail::to_state(target);
    record.last_issued = record.greatest_seen;
    record.last_write.reset();
    detail::reset_checkpoint(record, current);
    return restore(target);
  }

  /// Call it just before a request whose response has the server's time.
  [[nodiscard]] time_request ask() const {
    time_request request;
    access::get_record(request) = detail::request_record::from_sample(time_.get_sampler().read_sample());
    return request;
  }

  /// Takes the time from that response. Pass it in the unit that the server wrote, so that its rounding is allowed for.
  /// It is `timed_out` if the round trip took over max_offset and over 10 s, by the uptime or by the system clock. A
  /// time before 2020 is `unsynchronised`, unless this device knows of no later one.
  ///
  /// A system clock that has agreed with the server can reject it as an outlier, for up to an hour of the server's
  /// time. The call then succeeds, and get_sync_status() and skew() show the dispute.
  template <class Duration>
  result<void> set_time(time_request request, std::chrono::sys_time<Duration> time) {
    const estimate current = time_.read_estimate();
    const std::optional<estimate_unit> round_trip = access::get_record(request).measure_round_trip(current);
    if (!round_trip) return error{errc::timed_out, "set_time: the request is from another boot or time unit"};
    const estimate_unit timeout = detail::get_request_timeout<estimate_unit>(max_offset());
    if (*round_trip > timeout) {
      return detail::make_error(errc::timed_out, "set_time: the round trip of {} exceeds the timeout of {}",
                                detail::as_duration(*round_trip), detail::as_duration(timeout));
    }

    if (time.time_since_epoch() < Duration::zero()) {
      return error{errc::out_of_range, "set_time: the server's time is before 1970"};
    }
    const auto server_time = detail::to_time_point<estimate_unit>(detail::units_since_epoch<estimate_unit>(time));
    if (const std::uint64_t physical = timekeeper::to_physical(server_time); detail::is_past(physical, range_end)) {
      return detail::make_time_range_error<unit>(physical, range_end);
    }
    return detail::apply_server_sample(time_.edit_record(), time_.get_traits(), current,
                                       {server_time, detail::resolution_of<Duration, estimate_unit>, *round_trip});
  }

  /// Declares that the system clock is correct, for example when NTP has synchronized it. It replaces set_time() where
  /// there is no server. An implausible system time is still not followed, and no draft that a sync covers moves.
  void trust_wall() {
    const estimate current = time_.read_estimate();
    detail::trust_system_time(time_.edit_record(), time_.get_traits(), current);
  }

  /// True until the time is set in this boot, and again once the system clock and the uptime are over 2 s apart.
  [[nodiscard]] bool needs_time() const { return get_syncs().needs_time(time_.get_sampler().read_sample()); }

  /// The system time less the server's, at the last set_time(). It is zero if they agreed as far as could be known.
  [[nodiscard]] std::optional<std::chrono::milliseconds> skew() const noexcept {
    if (!get_syncs().last_sync) return std::nullopt;
    return get_syncs().skew;
  }

  /// For a write that is made now, and stamped later.
  [[nodiscard]] hlc::draft<Packing> draft() const {
    const detail::sample<estimate_unit> now = time_.get_sampler().read_sample();
    hlc::draft<Packing> write;
    time_.fill_draft(access::get_record(write), now);
    return write;
  }

  /// Call it once for each draft, in the order of writing, before sending or merging. The timestamp is above all that
  /// the device had seen before the write and all that it has issued, but not above what it saw afterwards.
  /// It is `unsynchronised` while needs_time(), and `invalid_argument` if a write that is certainly later already has
  /// its timestamp. A draft's time cannot advance, so a full counter carries at once, whatever on_overflow is.
  result<timestamp_type> stamp(const hlc::draft<Packing>& write) {
    if (get_syncs().needs_time(time_.read_pending())) [[unlikely]] {
      return error{errc::unsynchronised, "stamp: needs_time() is true; call set_time or trust_wall, or stamp_anyway"};
    }
    return stamp_pending(access::get_record(write));
  }

  /// As stamp(), but it does not need the time: for a write that must go to a peer now.
  result<timestamp_type> stamp_anyway(const hlc::draft<Packing>& write) {
    time_.read_pending();
    return stamp_pending(access::get_record(write));
  }

  /// Store it in each transaction that stores a timestamp, whether issued or observed.
  [[nodiscard]] device_state<Packing> state() const noexcept {
    device_state<Packing> stored;
    access::get_record(stored) = time_.get_record();
    return stored;
  }

  /// As for clock. The statistics are not part of state(), and a remote lead is measured from now().
  [[nodiscard]] clock_stats<unit> stats() const noexcept { return engine_.get_stats(); }
  clock_stats<unit> take_stats() noexcept { return engine_.take_stats(); }

  [[nodiscard]] node_id node() const noexcept { return engine_.get_node(); }
  [[nodiscard]] time_limit max_offset() const noexcept { return engine_.get_options().max_offset; }
  [[nodiscard]] PhysicalSource& source() noexcept { return time_.get_sampler().get_source(); }
  [[nodiscard]] Uptime& uptime() noexcept { return time_.get_sampler().get_uptime(); }

 private:
  using access = detail::record_access;
  using timekeeper = detail::timekeeper<PhysicalSource, Packing, Uptime>;
  using estimate_unit = typename timekeeper::unit;
  using estimate = detail::estimate<estimate_unit>;

  static constexpr std::uint64_t range_end = detail::clock_end<Packing>;

  static device_options to_device_options(const options& settings) noexcept {
    return {settings.max_offset, settings.on_overflow, settings.max_wait};
  }

  [[nodiscard]] const detail::sync_history<estimate_unit>& get_syncs() const noexcept {
    return time_.get_record().syncs;
  }

  /// Learns of `remote` and issues `count` timestamps, which is 0 or 1.
  HLC_INLINE result<timestamp_type> advance(timestamp_type remote, std::uint64_t count) {
    const detail::clock_state previous = time_.load();
    result<timestamp_type> next = engine_.advance(time_, time_, remote, count);
    if (next) [[likely]] {
      if (count != 0) time_.commit_write(time_.get_pending(), detail::to_state(*next));
      time_.commit_remote(detail::to_state(remote), previous);
    }
    return next;
  }

  result<timestamp_type> stamp_pending(const detail::draft_record<estimate_unit>& draft) {
    const detail::device_record<estimate_unit>& record = time_.get_record();
    const detail::device_traits<estimate_unit>& traits = time_.get_traits();
    const estimate& current = time_.get_pending();

    detail::timed_sample<estimate_unit> write = draft.created;
    write.time = draft.is_migrated ? detail::resolve_migrated_draft(draft, record, traits, current)
                                   : detail::resolve_draft(draft, record, traits, current);
    if (record.last_write && detail::is_out_of_order(write, *record.last_write, traits, current)) [[unlikely]] {
      return detail::make_error(errc::invalid_argument,
                                "stamp: the draft's time {} is before {}, that of a write that is already stamped; "
                                "stamp drafts in the order of writing and before any tick",
                                detail::as_time(write.time), detail::as_time(record.last_write->time));
    }

    const detail::time_bounds bounds{timekeeper::to_physical(write.time)};
    const detail::clock_state predecessor = detail::max_state(record.last_issued, draft.greatest_seen);
    const auto [status, next] = detail::compute_next_state<Packing>(predecessor, bounds, {}, 1, 0);
    if (status != detail::update_status::accepted && status != detail::update_status::counter_full) [[unlikely]]
      return detail::make_update_error<Packing>(status, bounds);
    time_.store(detail::max_state(record.greatest_seen, next));
    time_.commit_write(write, next);
    return engine_.to_own_timestamp(next);
  }

  detail::engine<Packing> engine_;
  timekeeper time_;
};

}  // namespace hlc

#endif
