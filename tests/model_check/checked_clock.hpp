#ifndef HLC_TESTS_MODEL_CHECK_CHECKED_CLOCK_HPP
#define HLC_TESTS_MODEL_CHECK_CHECKED_CLOCK_HPP

#include <hlc/hlc.hpp>

#include <chrono>
#include <cstdint>

#include "checked_threads.hpp"  // last, for Relacy's macros

namespace test {

/// The parts of hlc::clock, composed as it composes them, with Relacy's atomic in place of the standard one.
template <class Packing>
class checked_clock_for {
 public:
  using timestamp = hlc::timestamp<Packing>;

  explicit checked_clock_for(const hlc::options& settings) : engine_{{}, settings} {}

  auto try_tick() { return engine_.advance(state_, wall_clock_, {}, 1); }
  auto receive(timestamp remote) { return engine_.advance(state_, wall_clock_, remote, 1); }
  auto observe(timestamp remote) { return engine_.observe(state_, wall_clock_, remote); }
  auto reserve(std::uint64_t count) { return engine_.reserve(state_, wall_clock_, count); }
  auto restore(timestamp stored) { return engine_.restore(state_, stored); }
  [[nodiscard]] auto last() const { return engine_.to_own_timestamp(state_.load()); }
  [[nodiscard]] auto stats() const { return engine_.get_stats(); }

 private:
  hlc::detail::wall_clock<typename Packing::unit, nondeterministic_source> wall_clock_;
  hlc::detail::atomic_state<Packing::counter_bits, checked_threads> state_;
  hlc::detail::engine<Packing> engine_;
};

}  // namespace test

#endif
