#ifndef HLC_SOURCE_JUMP_GUARD_HPP
#define HLC_SOURCE_JUMP_GUARD_HPP

#include "../detail/config.hpp"
#include "../detail/jump_guard/state.hpp"
#include "../detail/platform/seqlock.hpp"
#include "../detail/time/duration.hpp"
#include "../error.hpp"
#include "../options.hpp"
#include "concept.hpp"
#include "fast.hpp"
#include "uptime.hpp"

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace hlc {

/// A source that ignores forward jumps of the wall clock. max_offset protects a node from its peers' wall clocks, and
/// this protects it from its own. It suits a server that issues timestamps from many threads; a device should use
/// device_clock.
///
///     hlc::clock<hlc::jump_guard<>> clk{node, {.max_offset = 5s}, hlc::jump_guard<>{1s}};
///     clk.source().accept();  // once the time service is synchronized
///     if (auto size = clk.source().jump()) alert(*size);
///
/// A jump is a step that takes the wall clock, measured against the uptime, more than `limit` past the furthest ahead
/// that it has been. Readings are then extrapolated by uptime until the wall clock returns. Sleep, backward steps,
/// their reversal and drift of up to 100 parts per million are not jumps.
///
/// Until the first accept(), the guard also follows any step that could be a time synchronization: one that ends after
/// 2020 and, unless it starts before 2020, is under 15 years.
///
/// After a long interval with no reading, a step that is small enough to be drift counts as drift. Such a forward step
/// is followed, and the reversal of such a backward step is a jump.
///
/// Every call is thread-safe, and fails only if Source or Uptime does. now() takes a lock once a millisecond.
template <physical_source Source = fast_source, uptime_source Uptime = system_uptime>
class jump_guard {
 public:
  static constexpr std::chrono::nanoseconds fine_error = detail::fine_error_of<Source>;

  /// Throws hlc::exception if `limit` is negative. Keep it well above the resolution of both clocks, and well below
  /// max_offset, since a step of up to `limit` is followed.
  explicit jump_guard(time_limit limit, Source source = {}, Uptime uptime = {})
      : source_(std::move(source)), uptime_(std::move(uptime)), limit_{round_up_limit(limit)} {
    if (!limit.is_valid()) detail::fail(detail::make_limit_error("a jump_guard's limit", limit));
    reset_state(/*is_accepted=*/false);
  }

  /// The wall time or, during a jump, the extrapolated time. It is rounded down to Unit, and saturates.
  template <time_unit Unit = std::chrono::nanoseconds>
  [[nodiscard]] HLC_PUBLIC_INLINE std::chrono::sys_time<Unit> now() {
    using read_unit = std::common_type_t<Unit, milliseconds>;
    constexpr std::uint64_t counts_per_millisecond = read_unit::period::den / 1000;
    constexpr std::uint64_t counts_per_unit = read_unit::period::den / Unit::period::den;

    const std::uint64_t followed_millisecond = followed_millisecond_.get();
    const bool skips_wall_clock = uses_system_clocks && followed_millisecond == no_millisecond;
    const std::uint64_t wall_time = skips_wall_clock ? 0 : detail::read_wall_time<read_unit>(source_);
    const std::uint64_t wall_millisecond = wall_time / counts_per_millisecond;
    if (wall_time >= counts_per_millisecond && wall_time < INT64_MAX && wall_millisecond == followed_millisecond)
        [[likely]] {
      return std::chrono::sys_time<Unit>{Unit{wall_time / counts_per_unit}};
    }
    return std::chrono::sys_time<Unit>{extrapolate_or_update<Unit>(wall_millisecond)};
  }

  /// The wall time minus now() during a jump. It is empty while the wall clock is followed.
  [[nodiscard]] std::optional<std::chrono::milliseconds> jump() {
    const reading current = update_state();
    if (current.is_following) return std::nullopt;
    return (current.wall_time - current.time).template as<milliseconds>();
  }

  /// Accepts the wall clock as it is now, and discards all earlier samples.
  void accept() { reset_state(/*is_accepted=*/true); }

  [[nodiscard]] Source& source() noexcept { return source_; }

 private:
  using exact_duration = detail::exact_duration;
  using state = detail::jump_guard_state;
  using milliseconds = std::chrono::milliseconds;
  using nanoseconds = std::chrono::nanoseconds;

  struct reading {
    exact_duration wall_time;
    exact_duration time;
    bool is_following;
  };

  /// The latest reading during a jump, from which now() extrapolates for one millisecond.
  struct cached_reading {
    std::uint64_t wall_millisecond;
    nanoseconds uptime;
    nanoseconds time;  ///< Zero if no reading is cached.
  };

  /// So the first millisecond of 1970 is never cached.
  static constexpr std::uint64_t no_millisecond = 0;

  /// Later times are not cached, because they overflow std::chrono::nanoseconds in 2262.
  static constexpr exact_duration cacheable_time_end{9'223'372'036, 0};

  /// If true, a reading during a jump skips the wall clock, and reads the uptime through a cache like fast_source's.
  static constexpr bool uses_system_clocks = std::same_as<Source, fast_source> && std::same_as<Uptime, system_uptime>;

  /// Gives Uptime the interface that wall_cache needs.
  struct uptime_clock {
    static std::chrono::sys_time<nanoseconds> now() { return std::chrono::sys_time<nanoseconds>{Uptime::now()}; }
  };

  static constexpr exact_duration round_up_limit(time_limit limit) noexcept {
    if (limit.is_unlimited()) return {exact_duration::endless, 0};
    return exact_duration::of_count<milliseconds>(limit.count<milliseconds>());
  }

  template <class Unit>
  HLC_NOINLINE Unit extrapolate_or_update(std::uint64_t wall_millisecond) {
    const cached_reading cached = cached_reading_.get();
    if ((uses_system_clocks || cached.wall_millisecond == wall_millisecond) && cached.time > nanoseconds{0}) {
      const nanoseconds age = read_cached_uptime() - cached.uptime;
      if (age < milliseconds{1}) return std::chrono::floor<Unit>(cached.time + age);
    }
    return update_state().time.template as<Unit>();
  }

  /// Applies the rule to a new sample. The clocks are read outside the lock, so this retries if another thread has
  /// changed the state in the meantime.
  reading update_state() {
    for (;;) {
      const state previous = state_.get();
      const detail::bracketed_sample sample{read_uptime(), read_wall_time(), read_uptime()};
      const state next = detail::compute_next_state(previous, sample, limit_);
      const exact_duration time = next.is_following ? sample.wall_time : next.offset + sample.uptime_after;

      const std::uint64_t wall_millisecond = sample.wall_time.count<milliseconds>();
      std::uint64_t followed_millisecond = no_millisecond;
      cached_reading cached{};
      if (time < cacheable_time_end) {
        if (next.is_following) {
          followed_millisecond = wall_millisecond;
        } else {
          cached = {wall_millisecond, sample.uptime_after.as<nanoseconds>(), time.as<nanoseconds>()};
        }
      }

      const bool is_stored = state_.update([&](state& current) {
        if (current != previous) return false;
        current = next;
        followed_millisecond_.set(followed_millisecond);
        cached_reading_.set(cached);
        return true;
      });
      if (is_stored) return {sample.wall_time, time, next.is_following};
    }
  }

  void reset_state(bool is_accepted) {
    // The uptime is read first, so that preemption here can only raise the offset, and causes no false jump.
    const exact_duration uptime = read_uptime();
    const state next = detail::make_jump_guard_state(uptime, read_wall_time(), is_accepted);
    state_.update([&](state& current) {
      current = next;
      followed_millisecond_.set(no_millisecond);
      cached_reading_.set({});
    });
  }

  exact_duration read_uptime() { return exact_duration::of(nanoseconds{uptime_.now()}); }

  HLC_INLINE nanoseconds read_cached_uptime() {
    if constexpr (uses_system_clocks) {
      static constinit HLC_THREAD_LOCAL detail::wall_cache<nanoseconds, uptime_clock, detail::cycle_counter> cache;
      return cache.now().time_since_epoch();
    } else {
      return uptime_.now();
    }
  }

  exact_duration read_wall_time() {
    if constexpr (std::same_as<Source, fast_source>) {
      // For a millisecond after a step, fast_source gives some threads the old time, which would count as a second
      // step.
      return exact_duration::of(std::chrono::system_clock::now().time_since_epoch());
    } else {
      const std::uint64_t nanosecond_count = detail::read_wall_time<nanoseconds>(source_);
      if (nanosecond_count != UINT64_MAX) return exact_duration::of_count<nanoseconds>(nanosecond_count);
      return exact_duration::of_count<milliseconds>(detail::read_wall_time<milliseconds>(source_));
    }
  }

  Source source_;
  Uptime uptime_;
  exact_duration limit_;
  detail::seqlock<state> state_;

  // These two cache the latest result for up to a millisecond, so that most calls write nothing. They are written under
  // state_'s lock, and at most one is set.
  detail::seqlock<std::uint64_t> followed_millisecond_{no_millisecond};
  detail::seqlock<cached_reading> cached_reading_;
};

}  // namespace hlc

#endif
