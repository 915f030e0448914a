#ifndef HLC_DETAIL_DEVICE_RECORDS_HPP
#define HLC_DETAIL_DEVICE_RECORDS_HPP

#include "../clock/update_rule.hpp"
#include "sample.hpp"
#include "sync_status.hpp"

#include <chrono>
#include <cstdint>
#include <optional>

// The contents of a device_state and of a draft.
namespace hlc::detail {

/// A sample with its interval estimate. The inherited `time` is the interval's earliest end.
template <class Unit>
struct estimate : timed_sample<Unit> {
  sys_time<Unit> latest{};
  sync_state state{};
  bool has_known_date = false;    ///< A server, a peer or a trusted system clock has given a time after 2020.
  Unit warmup_remaining{};        ///< Positive only at the start of holdover.
  sys_time<Unit> warmup_limit{};  ///< Replaces `latest` in the max-offset check during the warm-up, if it is earlier.

  friend bool operator==(const estimate&, const estimate&) = default;
};

/// A sync is a server's response that was accepted.
template <class Unit>
struct sync_history {
  std::optional<timed_sample<Unit>> last_sync;
  std::optional<timed_sample<Unit>> earlier_boot_sync;  ///< The last sync of an earlier boot, for that boot's drafts.
  std::optional<sample<Unit>> last_trusted;             ///< The last trust_wall() or rejected outlier since last_sync.
  std::optional<sys_time<Unit>> dispute_start;          ///< The earliest server time that was rejected since last_sync.
  std::chrono::milliseconds skew{};                     ///< The system time less the server's, at the last response.
  /// Every sync since one with a short round trip has agreed with the system clock or with the estimate.
  bool is_offset_confirmed = false;

  /// Whether last_sync is in the boot of `now`, with no step of the system clock since.
  [[nodiscard]] bool is_sync_current(const sample<Unit>& now) const noexcept {
    return last_sync && is_continuous_in_boot(*last_sync, now);
  }

  [[nodiscard]] bool needs_time(const sample<Unit>& now) const noexcept {
    return !is_sync_current(now) && !(last_trusted && is_continuous_in_boot(*last_trusted, now));
  }

  friend bool operator==(const sync_history&, const sync_history&) = default;
};

template <class Unit>
struct device_record {
  std::optional<estimate<Unit>> checkpoint;  ///< The estimate of the last call that changed this record.
  sync_history<Unit> syncs;
  std::optional<timed_sample<Unit>> last_write;  ///< When the write with the last issued timestamp was made.
  clock_state greatest_seen;                     ///< The greatest timestamp issued or observed.
  clock_state last_issued;

  friend bool operator==(const device_record&, const device_record&) = default;
};

/// What supported the estimate when a draft was made. The values are stored in a draft.
enum class trust_level : std::uint8_t {
  none = 0,
  system_clock = 1,  ///< The clock neither needed the time nor was in holdover.
  server = 2,        ///< The clock was synchronized.
};

template <class Unit>
struct draft_record {
  timed_sample<Unit> created;
  std::optional<timed_sample<Unit>> previous_sync;
  clock_state greatest_seen;
  trust_level trust = trust_level::none;
  bool is_migrated = false;  ///< It was made in format version 1 or 2.

  friend bool operator==(const draft_record&, const draft_record&) = default;
};

}  // namespace hlc::detail

#endif
