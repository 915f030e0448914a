#ifndef HLC_DETAIL_WRITE_TRACKER_IN_FLIGHT_LIST_HPP
#define HLC_DETAIL_WRITE_TRACKER_IN_FLIGHT_LIST_HPP

#include "../clock/update_rule.hpp"
#include "../config.hpp"
#include "../platform/platform.hpp"
#include "adaptive_lock.hpp"

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <utility>

namespace hlc::detail {

/// A tracker's in-flight writes, in order of insertion.
///
/// `high_water_mark_` is the latest state that the clock is known to have had. A write copies it as its lower bound on
/// insertion, and must get a later timestamp, so that bounds a write which has no timestamp yet. Lower bounds never
/// decrease along the list, so the least in-flight timestamp is near the front.
class in_flight_list {
 public:
  class entry {
   public:
    /// The write's timestamp must be strictly later than this.
    [[nodiscard]] clock_state get_lower_bound() const noexcept { return lower_bound_; }

    /// Publishes the write's timestamp, without the lock. It returns false if that is not above the lower bound.
    bool try_set_timestamp(clock_state value) noexcept {
      if (value <= lower_bound_) return false;
      timestamp_ = value;
      has_timestamp_.store(1, memory_order::release);
      return true;
    }

   private:
    friend in_flight_list;

    [[nodiscard]] bool has_timestamp() const noexcept { return has_timestamp_.load(memory_order::acquire) != 0; }
    [[nodiscard]] clock_state get_latest_state() const noexcept { return has_timestamp() ? timestamp_ : lower_bound_; }

    clock_state lower_bound_;
    clock_state timestamp_;
    atomic_word has_timestamp_{0};
  };
  using iterator = std::list<entry>::iterator;

  HLC_INLINE iterator insert() {
    const adaptive_lock lock{mutex_};
    if (free_entries_.empty()) free_entries_.emplace_front();
    if (!entries_.empty()) raise_high_water_mark(entries_.back().get_latest_state());
    const auto write = free_entries_.begin();
    write->lower_bound_ = high_water_mark_;
    write->has_timestamp_.store(0, memory_order::relaxed);
    entries_.splice(entries_.end(), free_entries_, write);
    return write;
  }

  HLC_INLINE void erase(iterator write) noexcept {
    std::unique_ptr<in_flight_list> last_owner;  // This is declared first, so it frees the list after the unlock.
    const adaptive_lock lock{mutex_};
    raise_high_water_mark(write->get_latest_state());
    free_entries_.splice(free_entries_.begin(), entries_, write);
    if (entries_.empty()) last_owner = std::move(self_);
  }

  /// Takes ownership from `owner` if writes are in flight, and the last of them then frees the list. A std::shared_ptr
  /// in each handle would do the same, at the cost of two more atomic instructions per write.
  void detach_from(std::unique_ptr<in_flight_list>& owner) noexcept {
    const adaptive_lock lock{mutex_};
    if (!entries_.empty()) self_ = std::move(owner);
  }

  /// The latest state that is below every in-flight or future write. `known_state` is a state that the clock has had.
  clock_state compute_settled_state(clock_state known_state, std::uint32_t max_counter) noexcept {
    const adaptive_lock lock{mutex_};
    raise_high_water_mark(known_state);
    clock_state settled = high_water_mark_;
    for (const entry& write : entries_) {
      if (write.lower_bound_ >= settled) break;
      const clock_state below_write =
          write.has_timestamp() ? get_predecessor(write.timestamp_, max_counter) : write.lower_bound_;
      settled = (std::min)(settled, below_write);
    }
    return settled;
  }

 private:
  HLC_INLINE void raise_high_water_mark(clock_state state) noexcept {
    if (high_water_mark_ < state) high_water_mark_ = state;
  }

  static clock_state get_predecessor(clock_state state, std::uint32_t max_counter) noexcept {
    if (state.counter == 0) return {state.physical - 1, max_counter};
    return {state.physical, state.counter - 1};
  }

  adaptive_lock::mutex_type mutex_;
  clock_state high_water_mark_;
  std::list<entry> entries_;
  std::list<entry> free_entries_;  // Entries are reused, so that few writes allocate.
  std::unique_ptr<in_flight_list> self_;
};

}  // namespace hlc::detail

#endif
