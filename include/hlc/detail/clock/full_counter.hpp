#ifndef HLC_DETAIL_CLOCK_FULL_COUNTER_HPP
#define HLC_DETAIL_CLOCK_FULL_COUNTER_HPP

#include "../../options.hpp"
#include "../../result.hpp"
#include "../time/duration.hpp"
#include "statistics.hpp"
#include "update_rule.hpp"

#include <chrono>
#include <cstdint>
#include <optional>

namespace hlc::detail {

/// Handles a full counter for one call, as `on_overflow` and `max_wait` specify.
template <class Unit, class Deadline>
class full_counter_handler {
 public:
  /// Whether the call has waited for the time to reach `physical`, and so may carry to it. Each carry waits for its own
  /// unit, or many threads together would advance the clock faster than real time.
  [[nodiscard]] bool may_carry_to(std::uint64_t physical) const noexcept { return carry_target_ == physical; }

  /// Waits for `time` to reach `physical`, and leaves its last reading in `now`. Returns false if the call must fail.
  /// Under overflow::carry it returns true even if the time falls short.
  template <class Time>
  HLC_COLD bool wait_for(std::uint64_t physical, Time& time, time_bounds& now, const options& settings,
                         relaxed_counter& wait_count) {
    const auto is_reached = [&] {
      now = time.read();
      return now.earliest >= physical;
    };
    if (is_reached()) return true;

    const bool is_carry = settings.on_overflow == overflow::carry;
    const std::uint64_t max_wait = settings.max_wait.count<std::chrono::nanoseconds>();
    const std::uint64_t remaining_units = physical - now.earliest;
    const bool is_within_max_wait = to_nanoseconds<Unit>(remaining_units) <= max_wait;
    const bool should_wait = is_carry ? max_wait != 0 : settings.on_overflow == overflow::wait && is_within_max_wait;
    if (should_wait) {
      if (!deadline_) {
        deadline_.emplace(max_wait);
        wait_count.increment();
      }
      const std::uint64_t timeout = is_carry ? to_nanoseconds<Unit>(1) : max_wait;
      if (deadline_->wait_until(is_reached, timeout, to_nanoseconds<Unit>(remaining_units - 1))) return true;
    }
    if (is_carry) carry_target_ = physical;
    return is_carry;
  }

 private:
  std::optional<Deadline> deadline_;  // max_wait applies to the whole call.
  std::uint64_t carry_target_ = 0;
};

}  // namespace hlc::detail

#endif
