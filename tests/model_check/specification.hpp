#ifndef HLC_TESTS_MODEL_CHECK_SPECIFICATION_HPP
#define HLC_TESTS_MODEL_CHECK_SPECIFICATION_HPP

#include "../support/hybrid_time.hpp"
#include "history.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

// The clock's rules for one call at a time, and the search for an order of calls that obeys them.
namespace test {

inline constexpr unsigned counter_bits = 2;
inline constexpr std::uint64_t counter_capacity = 4;
inline constexpr std::uint64_t range_end = (std::uint64_t{1} << 62) - 1;
inline constexpr std::uint64_t top_256th = (std::uint64_t{1} << 54) * 255;
inline constexpr std::uint64_t max_offset_ms = 1;

struct effect {
  response output;
  hybrid_time next_state;
};

/// What a call does alone on `state`, given the wall clock if it read one. Nothing if it cannot end that way: it needed
/// a reading, or had to wait first.
inline std::optional<effect> apply_sequentially(const call& c, hybrid_time state, std::optional<std::uint64_t> wall,
                                                hlc::overflow mode) {
  const request& input = c.input;
  const auto reject = [&](hlc::errc code) { return effect{{code}, state}; };
  const bool is_newer = input.remote > state;
  if (input.kind == operation_kind::last) return effect{{{}, state}, state};
  if (input.kind == operation_kind::observe && !is_newer) return effect{{}, state};

  if (!wall) return {};
  if (*wall > range_end) return reject(hlc::errc::out_of_range);
  if (is_newer && input.remote.physical > *wall + max_offset_ms) return reject(hlc::errc::too_far_ahead);
  if (is_newer && input.remote.physical >= top_256th) return reject(hlc::errc::out_of_range);
  const hybrid_time known = is_newer ? input.remote : state;
  if (input.kind == operation_kind::observe) return effect{{}, known};

  const auto issue = [&](hybrid_time first) {
    return effect{{{}, first}, {first.physical, first.counter + input.count - 1}};
  };
  if (*wall > known.physical) return issue({*wall, 0});
  if (known.counter + input.count < counter_capacity) return issue({known.physical, known.counter + 1});
  if (known.physical == range_end) return reject(hlc::errc::out_of_range);
  if (mode != hlc::overflow::fail && !c.timed_out) return {};
  return mode == hlc::overflow::carry ? issue({known.physical + 1, 0}) : reject(hlc::errc::counter_exhausted);
}

/// Whether the calls not in the set `ordered_calls`, taken one at a time from `state`, can give their recorded results
/// and leave `end`. A call that ended before another began goes first, and each uses any one wall clock reading that it
/// took.
inline bool is_linearizable(std::span<const call> calls, const initial_state& initial, hybrid_time state,
                            hybrid_time end, unsigned ordered_calls = 0) {
  unsigned first_to_end = UINT32_MAX;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if ((ordered_calls >> i & 1) == 0) first_to_end = std::min(first_to_end, calls[i].last_access);
  }
  if (first_to_end == UINT32_MAX) return state == end;

  for (std::size_t i = 0; i < calls.size(); ++i) {
    const call& c = calls[i];
    if ((ordered_calls >> i & 1) != 0 || c.first_access > first_to_end) continue;
    const auto is_consistent = [&](std::optional<std::uint64_t> wall) {
      const std::optional<effect> e = apply_sequentially(c, state, wall, initial.on_overflow);
      return e && e->output == c.output && is_linearizable(calls, initial, e->next_state, end, ordered_calls | 1U << i);
    };
    if (is_consistent({}) || (c.read_wall[0] && is_consistent(initial.early)) ||
        (c.read_wall[1] && is_consistent(initial.early + 1)))
      return true;
  }
  return false;
}

}  // namespace test

#endif
