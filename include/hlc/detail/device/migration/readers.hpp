#ifndef HLC_DETAIL_DEVICE_MIGRATION_READERS_HPP
#define HLC_DETAIL_DEVICE_MIGRATION_READERS_HPP

#include "../estimator.hpp"
#include "../field_reader.hpp"
#include "../records.hpp"
#include "../sample.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

namespace hlc::detail {

/// Reads the fields of format versions 1 and 2 into the current records.
template <packing P>
class migrating_reader {
 public:
  using unit = estimate_unit<P>;
  using time_point = sys_time<unit>;

  migrating_reader(field_reader& fields, bool is_version_1) noexcept : fields_{fields}, is_version_1_{is_version_1} {}

  void read(draft_record<unit>& draft) noexcept {
    const std::uint64_t kind = read_sample(draft.created);
    bool is_trusted = false;
    if (is_version_1_) {
      is_trusted = kind == synchronized_draft;
      synthesize_previous_sync(draft, kind);
    } else {
      read_optional_sample(draft.previous_sync);
      is_trusted = fields_.read_field(1) != 0;
    }
    draft.trust = is_trusted ? trust_level::system_clock : trust_level::none;
    draft.is_migrated = true;
    read_clock_state(draft.greatest_seen);
  }

  void read(device_record<unit>& record) noexcept {
    if (is_version_1_) {
      read_version_1(record);
    } else {
      read_version_2(record);
    }
    read_clock_state(record.greatest_seen);
    read_clock_state(record.last_issued);
  }

 private:
  /// In version 1, what a draft's time was based on. 0 is a sync in another boot, or none.
  static constexpr std::uint64_t stepped_draft = 1;
  static constexpr std::uint64_t synchronized_draft = 2;

  /// In version 1, what a state's time was based on. 0 is nothing.
  static constexpr std::uint64_t trusted_state = 1;
  static constexpr std::uint64_t synchronized_state = 2;

  /// Both versions accepted this much more than max_offset in a boot that began with an implausible system time.
  static constexpr unit max_allowance = std::chrono::days{30};

  /// Both versions rejected an outlier until this long after the first.
  static constexpr unit dispute_duration = std::chrono::hours{1};

  /// Version 1 stored only what the previous sync implied, so this makes a sync that implies the same.
  static void synthesize_previous_sync(draft_record<unit>& draft, std::uint64_t kind) noexcept {
    timed_sample<unit>& created = draft.created;
    timed_sample<unit> sync = created;
    if (kind == synchronized_draft) {  // The system clock was continuous with the sync.
      const unit elapsed = (std::min)(created.uptime, (std::min)(created.system_time, created.time).time_since_epoch());
      sync.uptime -= elapsed;
      sync.system_time -= elapsed;
      sync.time -= elapsed;
    } else if (kind == stepped_draft) {  // The time is by the uptime since the sync.
      sync.system_time = created.time;
    } else {  // The time is the sync's, plus the uptime unless boots overlap.
      const bool has_sync = created.time != time_point{};
      const time_point sync_time = shift(created.time, -created.uptime);
      sync = {{~created.boot_id, unit::zero(), sync_time}, sync_time};
      created.time = (std::max)(created.time, created.system_time);
      if (!has_sync) return;
    }
    draft.previous_sync = sync;
  }

  void read_version_1(device_record<unit>& record) noexcept {
    sync_history<unit>& syncs = record.syncs;
    timed_sample<unit> current;
    const std::uint64_t kind = read_sample(current);
    read_optional_sample(syncs.earlier_boot_sync);
    read_optional_sample(record.last_write);
    read_skew(syncs);
    const unit dispute_end_uptime = read_duration();

    syncs.last_sync = syncs.earlier_boot_sync;
    if (kind == synchronized_state) syncs.last_sync = current;
    if (kind == trusted_state) syncs.last_trusted = current;
    syncs.is_offset_confirmed = kind == synchronized_state && current.time == current.system_time;
    if (dispute_end_uptime != unit::zero()) {
      set_dispute(syncs, shift(current.system_time, dispute_end_uptime - current.uptime));
    }
    const bool is_write_later =
        record.last_write && (!syncs.last_sync || record.last_write->time > syncs.last_sync->time);
    set_checkpoint(record, is_write_later ? record.last_write : syncs.last_sync, unit::zero());
  }

  void read_version_2(device_record<unit>& record) noexcept {
    sync_history<unit>& syncs = record.syncs;
    std::optional<timed_sample<unit>> last_trusted;
    std::optional<timed_sample<unit>> last_known;
    read_optional_sample(syncs.last_sync);
    read_optional_sample(syncs.earlier_boot_sync);
    read_optional_sample(last_trusted);
    read_optional_sample(record.last_write);
    read_optional_sample(last_known);
    syncs.is_offset_confirmed = fields_.read_field(1) != 0;
    const unit used_allowance = read_duration();
    const time_point dispute_end{read_duration()};
    read_skew(syncs);

    syncs.last_trusted = last_trusted;
    if (dispute_end != time_point{}) set_dispute(syncs, dispute_end);
    set_checkpoint(record, last_known, max_allowance - (std::min)(used_allowance, max_allowance));
  }

  /// Both versions stored the end of a dispute by the system clock.
  static void set_dispute(sync_history<unit>& syncs, time_point end_system_time) noexcept {
    constexpr auto max_skew = std::chrono::floor<std::chrono::milliseconds>((unit::max)());
    const unit skew = std::clamp(syncs.skew, -max_skew, max_skew);
    syncs.dispute_start = shift(shift(end_system_time, -dispute_duration), -skew);
  }

  /// `last_known` has one time, which a peer's timestamp may have advanced, so the interval is derived from the syncs.
  static void set_checkpoint(device_record<unit>& record, const std::optional<timed_sample<unit>>& last_known,
                             unit allowance) noexcept {
    if (!last_known) return;
    const timed_sample<unit>& known = *last_known;
    const std::optional<timed_sample<unit>>& last_sync = record.syncs.last_sync;
    estimate<unit> checkpoint = make_point_estimate(known, known.time, sync_state::system_clock);
    if (last_sync && is_continuous_in_boot(*last_sync, known)) {
      checkpoint = make_point_estimate(known, correct_system_time(*last_sync, known), sync_state::synchronized);
    } else if (is_system_time_plausible(record, known)) {
      checkpoint.time = (std::min)(known.time, known.system_time);
      checkpoint.latest = (std::max)(known.time, known.system_time);
    } else {
      checkpoint.state = sync_state::holdover;
      checkpoint.latest = checkpoint.has_known_date ? shift(known.time, allowance) : time_point{unknown_date_limit};
    }
    record.checkpoint = checkpoint;
  }

  static bool is_system_time_plausible(const device_record<unit>& record, const timed_sample<unit>& known) noexcept {
    const device_traits<unit> traits;
    return estimator<unit>{record, traits}.is_plausible(known.system_time, known) &&
           is_within_horizon(known.system_time - known.time);
  }

  unit read_duration() noexcept { return to_duration<unit>(fields_.read_field(UINT64_MAX)); }

  /// Returns the number that follows the sample: its kind in version 1, and whether it exists in version 2.
  std::uint64_t read_sample(timed_sample<unit>& value) noexcept {
    value.boot_id = fields_.read_field(UINT64_MAX);
    value.uptime = read_duration();
    value.system_time = time_point{read_duration()};
    value.time = time_point{read_duration()};
    return fields_.read_field(is_version_1_ ? 2 : 1);
  }

  void read_optional_sample(std::optional<timed_sample<unit>>& value) noexcept {
    if (read_sample(value.emplace()) == 0) value.reset();
  }

  void read_skew(sync_history<unit>& syncs) noexcept {
    syncs.skew = std::chrono::milliseconds{static_cast<std::int64_t>(fields_.read_field(UINT64_MAX))};
  }

  void read_clock_state(clock_state& state) noexcept {
    state.physical = fields_.read_field(clock_end<P>);
    state.counter = fields_.read_field(max_counter<P>);
  }

  field_reader& fields_;
  bool is_version_1_;
};

}  // namespace hlc::detail

#endif
