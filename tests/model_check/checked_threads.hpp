#ifndef HLC_TESTS_MODEL_CHECK_CHECKED_THREADS_HPP
#define HLC_TESTS_MODEL_CHECK_CHECKED_THREADS_HPP

#include "../support/hybrid_time.hpp"
#include "history.hpp"

#include <array>
#include <atomic>
#include <cstdint>

// Not relacy.hpp, which makes macros of new, delete and the memory orders.
#include <relacy/atomic.hpp>
#include <relacy/context.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/event.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/semaphore.hpp>
#include <relacy/test_suite.hpp>
#include <relacy/var.hpp>

// The atomic, the deadline and the wall clock that the clock runs on while Relacy schedules it.
namespace test {

/// The execution in progress.
struct execution {
  std::uint64_t early_wall = 0;
  bool exchange_is_a_store = false;  ///< An injected fault, which the check must find.

  std::array<call*, 3> calls{};  ///< What each thread is in; nothing while the clock is set up or inspected.
  std::array<bool, 3> started{};
  unsigned accesses = 0;
  unsigned lost_races = 0;

  /// Two reads in a row by different threads give the same results either way round, so only the order with the
  /// lower thread first is explored in full. The other runs to its end with no more choices. The exception is a
  /// call that begins just after another ends, since there the order is itself something to check.
  bool redundant = false;
  const call* last_reader = nullptr;
  unsigned last_thread = 0;

  [[nodiscard]] call* current() const { return calls[rl::thread_index()]; }

  void record_access(bool wrote) {
    call* const c = current();
    if (c == nullptr) return;
    const unsigned thread = rl::thread_index();
    const bool begins = c->first_access == 0;
    if (!wrote && last_reader != nullptr && thread < last_thread && !(begins && last_reader->returned)) {
      redundant = true;
    }
    last_reader = wrote ? nullptr : c;
    last_thread = thread;
    started[thread] = true;
    c->last_access = ++accesses;
    if (begins) c->first_access = accesses;
  }

  /// Runs an access, before which Relacy may switch threads. It has just chosen one that is starting.
  template <class Access>
  [[nodiscard]] auto schedule(Access access) const {
    if (started[rl::thread_index()] && !redundant) return access();
    const rl::preemption_disabler no_preemption{rl::ctx()};
    return access();
  }
};
inline execution running;

struct checked_threads {
  /// Memory orders reach Relacy, which lets a weak load see a stale value.
  class atomic_word {
   public:
    atomic_word() : word_{0} {}

    [[nodiscard]] std::uint64_t load(std::memory_order order = std::memory_order_seq_cst) const {
      const std::uint64_t value = running.schedule([&] { return word_.load(translate(order), RL_INFO); });
      running.record_access(false);
      return value;
    }

    void store(std::uint64_t value, std::memory_order order = std::memory_order_seq_cst) {
      running.record_access(running.schedule([&] {
        word_.store(value, translate(order), RL_INFO);
        return true;
      }));
    }

    bool compare_exchange_strong(std::uint64_t& expected, std::uint64_t value,
                                 std::memory_order order = std::memory_order_seq_cst) {
      if (running.exchange_is_a_store) {
        store(value);
        return true;
      }
      const bool is_exchanged =
          running.schedule([&] { return word_.compare_exchange_strong(expected, value, translate(order), RL_INFO); });
      running.record_access(is_exchanged);
      if (!is_exchanged) ++running.lost_races;
      return is_exchanged;
    }

   private:
    static rl::memory_order translate(std::memory_order order) {
      switch (order) {
        case std::memory_order_relaxed: return rl::mo_relaxed;
        case std::memory_order_consume: return rl::mo_consume;
        case std::memory_order_acquire: return rl::mo_acquire;
        case std::memory_order_release: return rl::mo_release;
        case std::memory_order_acq_rel: return rl::mo_acq_rel;
        default: return rl::mo_seq_cst;
      }
    }

    rl::atomic<std::uint64_t> word_;
  };

  /// Only a wait's last poll decides anything, so that is the one taken.
  struct deadline {
    explicit deadline(std::uint64_t /*nanoseconds*/) {}

    template <class Done>
    bool wait_until(Done done, std::uint64_t /*at_most*/, std::uint64_t /*expected*/) {
      if (done()) return true;
      running.current()->timed_out = true;
      return false;
    }
  };

  /// Other threads may run before any access as it is.
  static void back_off() noexcept {}
};

/// Each reading is early or late, and Relacy tries both. That covers a wall clock that changes, forwards or back, at
/// any point of any call.
struct nondeterministic_source {
  static wall_time now() {
    const unsigned late = running.redundant ? 1 : rl::rand(2);
    running.current()->read_wall[late] = true;
    return wall_at(running.early_wall + late);
  }
};

}  // namespace test

#endif
