#ifndef HLC_DETAIL_PLATFORM_SINGLE_THREAD_HPP
#define HLC_DETAIL_PLATFORM_SINGLE_THREAD_HPP

#include "../config.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#define HLC_THREAD_LOCAL

// This replaces threads.hpp in a program whose calls never overlap. Nothing is atomic, waits or prints.
namespace hlc::detail {

enum class memory_order : std::uint8_t { relaxed, acquire, release };

class atomic_word {
 public:
  constexpr atomic_word(std::uint64_t value = 0) noexcept : value_{value} {}
  atomic_word(const atomic_word&) = delete;
  atomic_word& operator=(const atomic_word&) = delete;

  [[nodiscard]] std::uint64_t load(memory_order /*order*/ = {}) const noexcept { return value_; }
  void store(std::uint64_t value, memory_order /*order*/ = {}) noexcept { value_ = value; }
  std::uint64_t exchange(std::uint64_t value, memory_order /*order*/ = {}) noexcept {
    return std::exchange(value_, value);
  }
  std::uint64_t fetch_add(std::uint64_t amount, memory_order /*order*/ = {}) noexcept {
    return exchange(value_ + amount);
  }
  std::uint64_t fetch_sub(std::uint64_t amount, memory_order /*order*/ = {}) noexcept {
    return exchange(value_ - amount);
  }
  bool compare_exchange_strong(std::uint64_t& expected, std::uint64_t value, memory_order /*order*/ = {}) noexcept {
    const bool is_equal = std::exchange(expected, value_) == value_;
    if (is_equal) value_ = value;
    return is_equal;
  }

 private:
  std::uint64_t value_;
};

inline constexpr std::size_t cache_line = sizeof(atomic_word);

inline void back_off() noexcept {}
inline void sleep(std::uint64_t /*nanoseconds*/) noexcept {}

struct spin_waiter {
  static void wait_for_change(const atomic_word& /*word*/, std::uint64_t /*old_value*/) noexcept {}
};

struct deadline {
  explicit deadline(std::uint64_t /*nanoseconds*/) noexcept {}

  template <class Predicate>
  bool wait_until(Predicate is_done, std::uint64_t /*timeout*/ = 0, std::uint64_t /*expected_wait*/ = 0) {
    return is_done();
  }
};

/// Traps if the compiler can, because newlib's abort() links signals and the heap.
template <class Error>
[[noreturn]] void abort_with(const Error& /*failure*/) {
#ifdef __GNUC__
  __builtin_trap();
#else
  std::abort();
#endif
}

}  // namespace hlc::detail

#endif
