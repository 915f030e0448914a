#ifndef HLC_DETAIL_PLATFORM_SEQLOCK_HPP
#define HLC_DETAIL_PLATFORM_SEQLOCK_HPP

#include "../config.hpp"
#include "platform.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace hlc::detail {

/// A sequence lock over a few words. Writers exclude each other. Readers write nothing, and retry if a write
/// overlapped. Unlike a std::mutex it costs a writer one atomic instruction, not two.
template <class T>
  requires std::is_trivially_copyable_v<T>
class seqlock {
 public:
  seqlock() noexcept : seqlock{T{}} {}
  explicit seqlock(T value) noexcept { write(value); }
  seqlock(const seqlock& other) noexcept { write(other.get()); }
  seqlock& operator=(const seqlock& other) noexcept {
    if (this != &other) set(other.get());
    return *this;
  }

  [[nodiscard]] HLC_INLINE T get() const noexcept {
    for (;;) {
      const std::uint64_t version = version_.load();
      T value = read();
      if (version % 2 == 0 && version == version_.load(memory_order::relaxed)) [[likely]]
        return value;
      waiter_.wait_for_change(version_, version);
    }
  }

  /// Calls change(T&) under the lock, so it should be short. Returns its result.
  template <class Change>
  HLC_INLINE auto update(Change change) {
    write_guard guard{*this, lock(), read()};
    return change(guard.value);
  }

  void set(T value) noexcept {
    update([&](T& current) { current = value; });
  }

 private:
  static constexpr std::size_t word_count = (sizeof(T) + 7) / 8;
  using words = std::array<std::uint64_t, word_count>;

  /// Holds the lock, and publishes `value` when it unlocks.
  struct write_guard {
    seqlock& owner;
    std::uint64_t version;
    T value;

    HLC_INLINE ~write_guard() {
      owner.write(value);
      owner.version_.store(version + 2, memory_order::release);
    }
  };

  HLC_INLINE std::uint64_t lock() noexcept {
    for (;;) {
      const std::uint64_t version = version_.load(memory_order::relaxed);
      std::uint64_t expected = version;
      if (version % 2 == 0 && version_.compare_exchange_strong(expected, version + 1)) [[likely]]
        return version;
      waiter_.wait_for_change(version_, version);
    }
  }

  // Words are acquired and released, so a reader that sees any word of a later write also sees the new version.
  [[nodiscard]] HLC_INLINE T read() const noexcept {
    words parts{};
    for (std::size_t i = 0; i < word_count; ++i) parts[i] = words_[i].load(memory_order::acquire);
    T value{};
    std::memcpy(static_cast<void*>(&value), parts.data(), sizeof(T));
    return value;
  }
  HLC_INLINE void write(T value) noexcept {
    words parts{};
    std::memcpy(parts.data(), &value, sizeof(T));
    for (std::size_t i = 0; i < word_count; ++i) words_[i].store(parts[i], memory_order::release);
  }

  atomic_word version_{0};  // odd during a write
  std::array<atomic_word, word_count> words_;
  mutable spin_waiter waiter_;
};

}  // namespace hlc::detail

#endif
