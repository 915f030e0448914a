#ifndef HLC_DETAIL_DURABLE_UPPER_BOUND_HPP
#define HLC_DETAIL_DURABLE_UPPER_BOUND_HPP

#include "../time/duration.hpp"

#include <algorithm>
#include <cstdint>

// The second half of the upper-bound policy, as pure functions: where the next upper bound goes, and when it is saved.
// Times are in the clock's unit. An upper bound is stored as the last physical time below it, so that it fits the
// range.
namespace hlc::detail {

struct upper_bound_inputs {
  std::uint64_t target = 0;         ///< The accepted wall time for extend(), and otherwise the time that a call needs.
  std::uint64_t peer_headroom = 0;  ///< Added to `target`.
  std::uint64_t state_physical = 0;
  std::uint64_t requested = 0;      ///< The time of the pending request, or 0.
  std::uint64_t window_length = 1;  ///< At least 1.
  std::uint64_t range_end = UINT64_MAX;
};

struct upper_bound {
  std::uint64_t last_physical = 0;
  std::uint64_t window_length = 1;      ///< Shorter than the input's only at the end of the range.
  std::uint64_t max_recovery_wait = 1;  ///< How long an open after a crash waits for the wall clock, at most.

  friend constexpr bool operator==(upper_bound, upper_bound) = default;
};

/// The greatest time that must be covered now.
constexpr std::uint64_t compute_window_start(const upper_bound_inputs& inputs) noexcept {
  const std::uint64_t peer_time = saturating_add(inputs.target, inputs.peer_headroom);
  const std::uint64_t needed = (std::max)({peer_time, inputs.state_physical, inputs.requested});
  return (std::min)(needed, inputs.range_end);
}

constexpr upper_bound compute_upper_bound(const upper_bound_inputs& inputs) noexcept {
  const std::uint64_t start = compute_window_start(inputs);
  const std::uint64_t length = (std::min)(inputs.window_length - 1, inputs.range_end - start) + 1;
  return {.last_physical = start + (length - 1),
          .window_length = length,
          .max_recovery_wait = saturating_add(length, inputs.peer_headroom)};
}

/// The last time that calls on a blocking clock use before one of them saves the next upper bound. That leaves a
/// quarter of the window for other threads to use during the save.
constexpr std::uint64_t compute_early_save_limit(upper_bound saved) noexcept {
  return saved.last_physical - saved.window_length / 4;
}

/// On a nonblocking clock, a save that timed out also counts as failed.
enum class save_status : std::uint8_t { succeeded, failed, in_progress };

/// What is known of the upper bound on storage.
struct persisted_bound {
  /// What the last successful save wrote.
  upper_bound saved;
  /// The last time below every upper bound that a crash could leave. A save that is in progress or has failed may
  /// become durable, so this falls before a save and rises only after a successful one.
  std::uint64_t covered = 0;
  save_status last_save = save_status::succeeded;
};

/// Whether extend() must save. The upper bound is too low with under half of a window left, so that no other call
/// reaches the early save. It is too high with over a whole window left, and unknown after a failed save.
constexpr bool needs_save(const upper_bound_inputs& inputs, const persisted_bound& persisted) noexcept {
  const std::uint64_t start = compute_window_start(inputs);
  const std::uint64_t min_headroom = (std::max)(inputs.window_length, persisted.saved.window_length) / 2;
  if (start > persisted.covered || persisted.covered - start < min_headroom) return true;
  if (persisted.last_save == save_status::in_progress) return false;
  if (persisted.last_save == save_status::failed) return true;
  return persisted.saved.last_physical - start >= persisted.saved.window_length;
}

}  // namespace hlc::detail

#endif
