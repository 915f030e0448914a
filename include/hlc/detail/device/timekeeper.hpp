#ifndef HLC_DETAIL_DEVICE_TIMEKEEPER_HPP
#define HLC_DETAIL_DEVICE_TIMEKEEPER_HPP

#include "../../error.hpp"
#include "../clock/update_rule.hpp"
#include "../config.hpp"
#include "../platform/platform.hpp"
#include "../time/duration.hpp"
#include "estimator.hpp"
#include "records.hpp"
#include "sample.hpp"
#include "sampler.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace hlc::detail {

/// Owns a device's record, and is the engine's State and Time. A call that may change the record first takes a
/// *pending* estimate, and commits that as the checkpoint only if the call succeeds.
template <physical_source Source, packing Packing, boot_source Uptime>
class timekeeper {
 public:
  using unit = estimate_unit<Packing>;
  using sampler_type = sampler<unit, Source, Uptime>;
  using threads = system_threads;

  timekeeper(const device_record<unit>& record, Source source, Uptime uptime, bool has_rtc, time_limit max_downtime)
      : sampler_{std::move(source), std::move(uptime)},
        traits_{sampler_.get_traits(has_rtc, max_downtime)},
        record_{record} {}

  /// Converts to the packing's unit. A time that has saturated is outside the range of every packing.
  static constexpr std::uint64_t to_physical(sys_time<unit> time) noexcept {
    return time == (sys_time<unit>::max)() ? UINT64_MAX : to_count(time) / units_per_physical;
  }
  static constexpr sys_time<unit> from_physical(std::uint64_t physical) noexcept {
    return to_time_point<unit>((std::min)(physical, UINT64_MAX / units_per_physical) * units_per_physical);
  }

  /// The estimate for a new sample.
  [[nodiscard]] estimate<unit> read_estimate() const {
    return get_estimator().compute_estimate(sampler_.read_sample());
  }

  /// A synchronized clock whose sample is continuous needs only the earliest end, which costs a few comparisons.
  HLC_INLINE void fill_draft(draft_record<unit>& draft, const sample<unit>& now) const noexcept {
    static_cast<sample<unit>&>(draft.created) = now;
    draft.previous_sync = record_.syncs.last_sync;
    draft.greatest_seen = record_.greatest_seen;
    const std::optional<estimate<unit>>& checkpoint = record_.checkpoint;
    if (checkpoint && checkpoint->state == sync_state::synchronized && is_continuous_in_boot(*checkpoint, now)) {
      draft.created.time = estimator<unit>::advance_end(checkpoint->time, *checkpoint, now);
      draft.trust = trust_level::server;
    } else {
      estimate_draft_time(draft);
    }
  }

  /// Updates the pending estimate. In a burst of calls this reads only the system time.
  HLC_INLINE const estimate<unit>& read_pending() {
    const sys_time<unit> system_time = sampler_.read_system_time();
    if (!sampler_type::is_cacheable || system_time != pending_system_time_) [[unlikely]]
      compute_pending(system_time);
    return pending_;
  }

  /// Makes the pending estimate the checkpoint.
  HLC_INLINE void commit() noexcept {
    if (!is_committed_) [[unlikely]]
      store_checkpoint();
  }

  /// Commits the estimate with which the engine accepted `remote`. Only a timestamp that is newer than `previous`
  /// raises it. The width is tested first, because that branch is predictable.
  HLC_INLINE void commit_remote(clock_state remote, clock_state previous) noexcept {
    if (pending_.time != pending_.latest && remote > previous) [[unlikely]]
      raise_pending(remote.physical);
    commit();
  }

  /// Commits the estimate with which `write` got the timestamp `issued`.
  HLC_INLINE void commit_write(const timed_sample<unit>& write, clock_state issued) noexcept {
    record_.last_write = write;
    record_.last_issued = issued;
    commit();
  }

  /// For a change that the estimate depends on.
  device_record<unit>& edit_record() noexcept {
    pending_system_time_ = no_system_time;
    return record_;
  }

  // The engine's State.
  [[nodiscard]] clock_state load() const noexcept { return record_.greatest_seen; }
  bool compare_exchange(clock_state& /*expected*/, clock_state desired) noexcept {
    store(desired);
    return true;
  }
  void store(clock_state desired) noexcept { record_.greatest_seen = desired; }

  // The engine's Time.
  HLC_INLINE time_bounds read() {
    read_pending();
    return pending_bounds_;
  }

  [[nodiscard]] error make_rejection(std::uint64_t remote_physical, std::uint64_t max_offset) const noexcept {
    using physical_unit = typename Packing::unit;
    const std::uint64_t latest = to_physical(pending_.latest);
    std::uint64_t retry_after = saturating_sub(remote_physical, saturating_add(latest, max_offset));
    const char* state_name = get_name(pending_.state);
    const bool exceeds_warmup_limit = saturating_sub(remote_physical, to_physical(pending_.warmup_limit)) > max_offset;
    if (pending_.warmup_remaining > unit::zero() && exceeds_warmup_limit) {
      const physical_unit warmup_remaining = std::chrono::ceil<physical_unit>(pending_.warmup_remaining);
      retry_after = (std::max)(retry_after, static_cast<std::uint64_t>(warmup_remaining.count()));
      state_name = "first 5 minutes of holdover";
    }
    return make_error(errc::too_far_ahead,
                      "the timestamp is too far ahead: its time is {}, this device's latest estimate is {} ({4}), and "
                      "max_offset is {}",
                      as_time<physical_unit>(remote_physical), as_time<physical_unit>(pending_bounds_.latest),
                      as_duration<physical_unit>(max_offset), as_duration<physical_unit>(retry_after), state_name);
  }

  [[nodiscard]] const estimate<unit>& get_pending() const noexcept { return pending_; }
  [[nodiscard]] const device_record<unit>& get_record() const noexcept { return record_; }
  [[nodiscard]] const device_traits<unit>& get_traits() const noexcept { return traits_; }
  [[nodiscard]] estimator<unit> get_estimator() const noexcept { return {record_, traits_}; }
  [[nodiscard]] sampler_type& get_sampler() noexcept { return sampler_; }
  [[nodiscard]] const sampler_type& get_sampler() const noexcept { return sampler_; }

 private:
  static constexpr std::uint64_t units_per_physical = unit::period::den / Packing::unit::period::den;
  static constexpr sys_time<unit> no_system_time = (sys_time<unit>::min)();

  HLC_NOINLINE void estimate_draft_time(draft_record<unit>& draft) const noexcept {
    const estimate<unit> now = get_estimator().compute_estimate(draft.created);
    draft.created.time = now.time;
    if (now.state == sync_state::synchronized) {
      draft.trust = trust_level::server;
    } else if (now.state == sync_state::system_clock && !record_.syncs.needs_time(now)) {
      draft.trust = trust_level::system_clock;
    }
  }

  HLC_NOINLINE void compute_pending(sys_time<unit> system_time) {
    pending_ = get_estimator().compute_estimate(sampler_.complete_sample(system_time));
    pending_bounds_ = {to_physical(pending_.time), to_physical(get_acceptance_bound(pending_))};
    pending_system_time_ = system_time;
    is_committed_ = false;
  }

  HLC_NOINLINE void raise_pending(std::uint64_t remote_physical) noexcept {
    apply_remote_time(pending_, from_physical(remote_physical));
    pending_bounds_.earliest = to_physical(pending_.time);
    store_checkpoint();
  }

  HLC_NOINLINE void store_checkpoint() noexcept {
    record_.checkpoint = pending_;
    is_committed_ = true;
  }

  sampler_type sampler_;
  device_traits<unit> traits_;
  sys_time<unit> pending_system_time_ = no_system_time;  // The pending estimate is valid at this system time.
  time_bounds pending_bounds_;
  bool is_committed_ = false;
  estimate<unit> pending_;
  device_record<unit> record_;
};

}  // namespace hlc::detail

#endif
