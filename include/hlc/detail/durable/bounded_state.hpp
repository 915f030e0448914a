#ifndef HLC_DETAIL_DURABLE_BOUNDED_STATE_HPP
#define HLC_DETAIL_DURABLE_BOUNDED_STATE_HPP

#include "../clock/atomic_state.hpp"
#include "../clock/update_rule.hpp"
#include "../config.hpp"
#include "../platform/seqlock.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

namespace hlc::detail {

/// A clock_state that compare_exchange() never takes past a limit, nor changes once it is closed.
///
/// The limit is checked under the state's lock. Were it checked before a lock-free exchange, a thread that was
/// preempted between the two could pass a limit that had been lowered meanwhile.
class bounded_state {
 public:
  bounded_state() = default;

  /// The limit starts at `initial.physical`.
  explicit bounded_state(clock_state initial) noexcept : limit_{initial.physical} { state_.value.set(initial); }

  /// No other thread may be using `other`.
  bounded_state(bounded_state&& other) noexcept : limit_{other.get_limit()}, is_closed_{other.is_closed()} {
    state_.value.set(other.load());
  }

  [[nodiscard]] HLC_INLINE clock_state load() const noexcept { return state_.value.get(); }

  HLC_INLINE bool compare_exchange(clock_state& expected, clock_state desired) noexcept {
    return state_.value.update([&](clock_state& current) {
      const bool is_equal = std::exchange(expected, current) == current;
      if (!is_equal || desired.physical > get_limit() || is_closed()) [[unlikely]]
        return false;
      current = desired;
      return true;
    });
  }

  void lower_to(clock_state target) noexcept {
    state_.value.update([&](clock_state& current) { current = (std::min)(current, target); });
  }

  /// This ignores the limit, so the caller must have covered `target`.
  void raise_to(clock_state target) noexcept {
    state_.value.update([&](clock_state& current) { current = (std::max)(current, target); });
  }

  /// The last physical time that compare_exchange() accepts.
  [[nodiscard]] HLC_INLINE std::uint64_t get_limit() const noexcept { return limit_.load(); }

  /// Sets the limit to compute_limit(state). No compare_exchange() runs between reading the state and the store.
  template <class ComputeLimit>
  void update_limit(ComputeLimit compute_limit) noexcept {
    state_.value.update([&](const clock_state& current) { limit_.store(compute_limit(current)); });
  }

  void set_limit(std::uint64_t limit) noexcept {
    update_limit([&](clock_state /*current*/) { return limit; });
  }

  /// Once this returns, every compare_exchange() fails.
  void close() noexcept {
    state_.value.update([&](const clock_state& /*current*/) { is_closed_.store(true); });
  }

  [[nodiscard]] HLC_INLINE bool is_closed() const noexcept { return is_closed_.load(std::memory_order_relaxed); }

 private:
  cache_padded<seqlock<clock_state>> state_;
  atomic_word limit_{0};
  std::atomic<bool> is_closed_{false};
};

}  // namespace hlc::detail

#endif
