#ifndef HLC_DETAIL_CLOCK_STATISTICS_HPP
#define HLC_DETAIL_CLOCK_STATISTICS_HPP

#include "../../stats.hpp"
#include "../platform/platform.hpp"
#include "../time/duration.hpp"

#include <cstdint>

namespace hlc::detail {

/// One statistic. No other data depends on it, so its accesses are relaxed.
class relaxed_counter {
 public:
  relaxed_counter() = default;
  relaxed_counter(const relaxed_counter& other) noexcept : value_{other.get()} {}
  relaxed_counter& operator=(const relaxed_counter& other) noexcept {
    if (this != &other) value_.store(other.get(), memory_order::relaxed);
    return *this;
  }

  [[nodiscard]] std::uint64_t get() const noexcept { return value_.load(memory_order::relaxed); }
  std::uint64_t take() noexcept { return value_.exchange(0, memory_order::relaxed); }
  void increment() noexcept { value_.fetch_add(1, memory_order::relaxed); }
  void raise_to(std::uint64_t value) noexcept {
    std::uint64_t current = get();
    while (current < value && !value_.compare_exchange_strong(current, value, memory_order::relaxed)) {
    }
  }

 private:
  atomic_word value_{0};
};

/// The live form of clock_stats.
template <class Unit>
struct statistics {
  [[nodiscard]] clock_stats<Unit> get() const noexcept {
    return {rejections.get(), carries.get(), waits.get(), to_duration<Unit>(greatest_remote_lead.get()),
            own_node_timestamps.get()};
  }
  clock_stats<Unit> take() noexcept {
    return {rejections.take(), carries.take(), waits.take(), to_duration<Unit>(greatest_remote_lead.take()),
            own_node_timestamps.take()};
  }

  relaxed_counter rejections;
  relaxed_counter carries;
  relaxed_counter waits;
  relaxed_counter greatest_remote_lead;
  relaxed_counter own_node_timestamps;
};

}  // namespace hlc::detail

#endif
