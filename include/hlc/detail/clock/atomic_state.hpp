#ifndef HLC_DETAIL_CLOCK_ATOMIC_STATE_HPP
#define HLC_DETAIL_CLOCK_ATOMIC_STATE_HPP

#include "../codec/word_layout.hpp"
#include "../platform/platform.hpp"
#include "../platform/seqlock.hpp"
#include "update_rule.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// The two ways in which threads share a clock_state in memory. engine.hpp describes their interface.
namespace hlc::detail {

/// Keeps other data off the cache line of `value`. Unlike alignas, it places no requirement on the enclosing object.
template <class T>
struct cache_padded {
  cache_padded() = default;
  cache_padded(const cache_padded&) = delete;  // Two copies of a clock would issue the same timestamps.
  cache_padded& operator=(const cache_padded&) = delete;

  std::array<std::byte, cache_line - sizeof(std::uint64_t)> leading_padding{};
  T value{};
  std::array<std::byte, cache_line - sizeof(std::uint64_t)> trailing_padding{};
};

/// The lock-free state. Every update is a compare-exchange of a value that was checked beforehand, so a call that fails
/// has written nothing and the word cannot wrap. A fetch_add could guarantee neither. Every access is sequentially
/// consistent, so that the clock's calls are linearizable.
template <unsigned CounterBits, class Threads = system_threads>
class atomic_state {
 public:
  using threads = Threads;

  [[nodiscard]] HLC_INLINE clock_state load() const noexcept { return unpack(word_.value.load()); }

  HLC_INLINE bool compare_exchange(clock_state& expected, clock_state desired) noexcept {
    std::uint64_t word = pack(expected);
    const bool is_exchanged = word_.value.compare_exchange_strong(word, pack(desired));
    expected = unpack(word);
    return is_exchanged;
  }

  void store(clock_state desired) noexcept { word_.value.store(pack(desired)); }

 private:
  using layout = word_layout<CounterBits>;

  static constexpr std::uint64_t pack(clock_state state) noexcept {
    return layout::pack(state.physical, state.counter);
  }
  static constexpr clock_state unpack(std::uint64_t word) noexcept {
    return {layout::get_physical(word), layout::get_counter(word)};
  }

  cache_padded<typename Threads::atomic_word> word_;
};

/// The state of a packing whose time and counter do not fit one word.
template <class Threads = system_threads>
class seqlock_state {
 public:
  using threads = Threads;

  [[nodiscard]] HLC_INLINE clock_state load() const noexcept { return state_.value.get(); }

  HLC_INLINE bool compare_exchange(clock_state& expected, clock_state desired) noexcept {
    return state_.value.update([&](clock_state& current) {
      const bool is_equal = std::exchange(expected, current) == current;
      if (is_equal) current = desired;
      return is_equal;
    });
  }

  void store(clock_state desired) noexcept { state_.value.set(desired); }

 private:
  cache_padded<seqlock<clock_state>> state_;
};

template <packing P>
using state_for = std::conditional_t<fits_word<P>(clock_end<P>), atomic_state<P::counter_bits>, seqlock_state<>>;

}  // namespace hlc::detail

#endif
