#ifndef HLC_DETAIL_DEVICE_MIGRATION_DRAFT_RESOLUTION_HPP
#define HLC_DETAIL_DEVICE_MIGRATION_DRAFT_RESOLUTION_HPP

#include "../../config.hpp"
#include "../draft_resolution.hpp"
#include "../records.hpp"
#include "../sample.hpp"

#include <chrono>
#include <optional>

// A draft of format version 1 or 2 gets the time that the rules of version 2 give it.
namespace hlc::detail {

/// With no sync before the draft, a system clock that is at most this fast afterwards was equally fast before.
inline constexpr std::chrono::minutes version_2_max_assumed_offset{10};

/// The reader of version 1 synthesizes the previous sync. If that was in another boot, the record may have the real
/// one.
template <class Unit>
const std::optional<timed_sample<Unit>>& find_previous_sync(const draft_record<Unit>& draft,
                                                            const sync_history<Unit>& syncs) noexcept {
  if (!draft.previous_sync || !syncs.earlier_boot_sync) return draft.previous_sync;
  const bool is_synthesized = draft.previous_sync->boot_id == ~draft.created.boot_id;
  const bool is_match = syncs.earlier_boot_sync->time == shift(draft.previous_sync->time, draft.created.uptime);
  return is_synthesized && is_match ? syncs.earlier_boot_sync : draft.previous_sync;
}

template <class Unit>
HLC_COLD sys_time<Unit> resolve_migrated_draft(const draft_record<Unit>& draft, const device_record<Unit>& record,
                                               device_traits<Unit> traits, timed_sample<Unit> now) noexcept {
  const timed_sample<Unit>& created = draft.created;
  const std::optional<timed_sample<Unit>>& last_sync = record.syncs.last_sync;
  if (last_sync && is_continuous_in_boot(*last_sync, now)) {
    now.time = correct_system_time(*last_sync, now);  // In version 2, trust_wall() did not override a current sync.
  } else if (draft.trust != trust_level::none) {
    return created.time;
  }

  traits.has_rtc = false;  // This disables is_uptime_shared(), which version 2 did not have.
  const std::optional<timed_sample<Unit>>& previous_sync = find_previous_sync(draft, record.syncs);
  const draft_resolver<Unit> resolver{created, previous_sync, record, traits, now};
  std::optional<sys_time<Unit>> synchronized_time;
  if (previous_sync && is_continuous_in_boot(*previous_sync, created)) {
    synchronized_time = correct_system_time(*previous_sync, created);
  }
  if (const auto time = resolver.resolve_by_syncs(synchronized_time)) return *time;

  const timed_sample<Unit>& next_sync = resolver.get_next_sync();
  const Unit offset = next_sync.system_time - next_sync.time;
  const bool is_offset_assumed = !previous_sync && Unit::zero() <= offset && offset <= version_2_max_assumed_offset;
  const sys_time<Unit> corrected_time = correct_system_time(next_sync, created);
  const bool is_corrected = is_offset_assumed && resolver.get_bounds().contains(corrected_time);
  return is_corrected ? corrected_time : resolver.resolve_by_local_clocks();
}

}  // namespace hlc::detail

#endif
