#ifndef HLC_DETAIL_DEVICE_DRAFT_RESOLUTION_HPP
#define HLC_DETAIL_DEVICE_DRAFT_RESOLUTION_HPP

#include "../config.hpp"
#include "records.hpp"
#include "sample.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

// Assigns a time to a draft. The syncs before and after the draft bound that time, and the draft takes the first of
// these candidates that is within the bounds:
//
//  1. its own estimate, if that was synchronized and no later sync is both nearer and continuous with it;
//  2. the time by the system clock from a later sync that is continuous with it;
//  3. its system time less the offset, if the syncs on both sides agree on that offset;
//  4. its system time;
//  5. the time by uptime: from a later sync in its boot, or else from the sync or write before it.
namespace hlc::detail {

template <class Unit>
class draft_resolver {
 public:
  using time_point = sys_time<Unit>;
  using optional_sample = std::optional<timed_sample<Unit>>;

  draft_resolver(const timed_sample<Unit>& created, const optional_sample& previous_sync,
                 const device_record<Unit>& record, const device_traits<Unit>& traits,
                 const timed_sample<Unit>& now) noexcept
      : created_{created},
        previous_sync_{previous_sync},
        last_write_{record.last_write},
        traits_{traits},
        next_sync_{find_next_sync(record.syncs, now)},
        bounds_{compute_bounds(traits.counts_sleep && !record.syncs.needs_time(now))} {}

  /// Candidates 1 to 3. `synchronized_time` is the draft's own estimate, if that was synchronized.
  [[nodiscard]] std::optional<time_point> resolve_by_syncs(std::optional<time_point> synchronized_time) const noexcept {
    const bool is_next_continuous = is_continuous(created_, next_sync_, traits_);
    if (synchronized_time && bounds_.contains(*synchronized_time) && !(is_next_continuous && is_next_sync_nearer())) {
      return synchronized_time;
    }
    const time_point by_next_offset = correct_system_time(next_sync_, created_);
    if (is_next_continuous) return by_next_offset;
    if (!previous_sync_) return std::nullopt;

    const Unit max_drift = get_max_drift(next_sync_.time - previous_sync_->time);
    const time_interval<Unit> agreeing_times{shift(by_next_offset, -max_drift), shift(by_next_offset, max_drift)};
    const time_point by_previous_offset = correct_system_time(*previous_sync_, created_);
    if (agreeing_times.contains(by_previous_offset) && bounds_.contains(by_previous_offset)) return by_previous_offset;

    // The system clock was stepped before the draft, and the uptime shows that it has had one offset since.
    const bool is_offset_from_step = is_same_boot(*previous_sync_, created_) &&
                                     agreeing_times.contains(extrapolate_by_uptime(*previous_sync_, created_));
    if (is_offset_from_step && bounds_.contains(by_next_offset)) return by_next_offset;
    return std::nullopt;
  }

  /// Candidates 4 and 5.
  [[nodiscard]] time_point resolve_by_local_clocks() const noexcept {
    if (bounds_.contains(created_.system_time)) return created_.system_time;
    if (is_same_boot(created_, next_sync_)) return extrapolate_by_uptime(next_sync_, created_);
    return bounds_.clamp(extrapolate_in_earlier_boot());
  }

  [[nodiscard]] const timed_sample<Unit>& get_next_sync() const noexcept { return next_sync_; }
  [[nodiscard]] const time_interval<Unit>& get_bounds() const noexcept { return bounds_; }

 private:
  /// The current estimate substitutes for it, unless the draft's boot has had one.
  [[nodiscard]] timed_sample<Unit> find_next_sync(const sync_history<Unit>& syncs,
                                                  const timed_sample<Unit>& now) const noexcept {
    for (const optional_sample* candidate : {&syncs.last_sync, &syncs.earlier_boot_sync}) {
      if (!*candidate) continue;
      const timed_sample<Unit>& sync = **candidate;
      const bool is_later = !previous_sync_ || sync.time > previous_sync_->time;
      if (is_later && is_same_boot(created_, sync)) return sync;
    }
    return now;
  }

  [[nodiscard]] bool is_next_sync_nearer() const noexcept {
    return previous_sync_ && std::chrono::abs(next_sync_.uptime - created_.uptime) <
                                 std::chrono::abs(created_.uptime - previous_sync_->uptime);
  }

  /// An uptime may miss a pause, so each sync gives one bound. The first sync of a boot gives both, if
  /// `is_uptime_exact`.
  [[nodiscard]] time_interval<Unit> compute_bounds(bool is_uptime_exact) const noexcept {
    const bool is_previous_in_boot = previous_sync_ && is_same_boot(*previous_sync_, created_);
    time_interval<Unit> bounds{earliest_set_time, shift(next_sync_.time, step_tolerance)};
    if (previous_sync_) {
      bounds.earliest =
          is_previous_in_boot ? bound_by_uptime(*previous_sync_, created_).earliest : previous_sync_->time;
    }
    if (is_same_boot(created_, next_sync_)) {
      const time_interval<Unit> by_next_sync = bound_by_uptime(next_sync_, created_);
      bounds.latest = by_next_sync.latest;
      if (is_uptime_exact && !is_previous_in_boot) bounds.earliest = by_next_sync.earliest;
    }
    if (bounds.earliest > bounds.latest) bounds.earliest = {};  // A server was wrong, and the later one prevails.
    return bounds;
  }

  /// By uptime from the sync or the write before the draft, as if the power was never off. The result is no later than
  /// the start of the next sync's boot or, where boots may share an uptime, than that uptime implies.
  [[nodiscard]] time_point extrapolate_in_earlier_boot() const noexcept {
    const bool is_sync_later = previous_sync_ && (!last_write_ || previous_sync_->time > last_write_->time);
    const optional_sample& origin = is_sync_later ? previous_sync_ : last_write_;
    const Unit own_uptime = traits_.boots_overlap ? Unit::zero() : created_.uptime;
    const bool is_shared = traits_.boots_overlap || is_uptime_shared(created_, next_sync_, traits_);
    const Unit shared_uptime = is_shared ? created_.uptime : Unit::zero();

    time_point time = (std::max)(created_.time, shift(origin ? origin->time : time_point{}, own_uptime));
    if (origin && is_same_boot(*origin, created_)) time = extrapolate_by_uptime(*origin, created_);
    return (std::min)(time, shift(next_sync_.time, (std::min)(shared_uptime - next_sync_.uptime, Unit::zero())));
  }

  const timed_sample<Unit>& created_;
  const optional_sample& previous_sync_;
  const optional_sample& last_write_;
  const device_traits<Unit>& traits_;
  timed_sample<Unit> next_sync_;
  time_interval<Unit> bounds_;
};

template <class Unit>
HLC_NOINLINE sys_time<Unit> resolve_between_syncs(const draft_record<Unit>& draft, const device_record<Unit>& record,
                                                  const device_traits<Unit>& traits,
                                                  const timed_sample<Unit>& now) noexcept {
  const draft_resolver<Unit> resolver{draft.created, draft.previous_sync, record, traits, now};
  std::optional<sys_time<Unit>> synchronized_time;
  if (draft.trust == trust_level::server) synchronized_time = draft.created.time;
  if (const auto time = resolver.resolve_by_syncs(synchronized_time)) return *time;
  return resolver.resolve_by_local_clocks();
}

/// The time of a draft that is stamped at `now`. Only a later sync can move a draft whose estimate was trusted.
template <class Unit>
sys_time<Unit> resolve_draft(const draft_record<Unit>& draft, const device_record<Unit>& record,
                             const device_traits<Unit>& traits, const timed_sample<Unit>& now) noexcept {
  if (draft.trust != trust_level::none && draft.previous_sync == record.syncs.last_sync) return draft.created.time;
  return resolve_between_syncs(draft, record, traits, now);
}

/// Whether `write` was certainly made before `last_write`. Their times alone cannot show that, because the time of
/// `last_write` may be wrong. Nor can a system clock that is not set, which restarts with the uptime.
template <class Unit>
bool is_out_of_order(const timed_sample<Unit>& write, const timed_sample<Unit>& last_write,
                     const device_traits<Unit>& traits, const sample<Unit>& now) noexcept {
  if (last_write.time - write.time <= step_tolerance) return false;
  if (write.boot_id != last_write.boot_id && !traits.boots_overlap) return last_write.boot_id == now.boot_id;
  return write.uptime < last_write.uptime && has_equal_advance(write, last_write) && is_set(write.system_time);
}

}  // namespace hlc::detail

#endif
