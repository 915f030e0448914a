#ifndef HLC_SOURCE_CONCEPT_HPP
#define HLC_SOURCE_CONCEPT_HPP

#include "../detail/time/duration.hpp"

#include <chrono>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace hlc {

template <class Time>
concept wall_time = requires {
  requires std::is_same_v<Time, std::chrono::sys_time<typename Time::duration>>;  // now() must return a sys_time
};

/// Anything whose now() returns a std::chrono::sys_time of any unit, such as std::chrono::system_clock.
/// Threads that share a clock call now() at the same time.
template <class Source>
concept physical_source = wall_time<std::remove_cvref_t<decltype(std::declval<Source&>().now())>>;

namespace detail {

/// The source's reading, as units_since_epoch gives it. A source may also offer a saturating now<Unit>(), when no one
/// unit has both the range and the precision of its times.
template <class Unit, physical_source Source>
HLC_INLINE std::uint64_t read_wall_time(Source& source) {
  if constexpr (requires { source.template now<Unit>(); }) {
    const std::int64_t count = std::chrono::sys_time<Unit>{source.template now<Unit>()}.time_since_epoch().count();
    if (count < 0 || count == INT64_MAX) [[unlikely]]
      return count < 0 ? 0 : UINT64_MAX;
    return static_cast<std::uint64_t>(count);
  } else {
    return units_since_epoch<Unit>(source.now());
  }
}

/// How far from the system clock a source's readings may be, in units under a millisecond. It is 0 unless the source
/// declares a `fine_error`.
template <class Source>
inline constexpr std::chrono::nanoseconds fine_error_of{};
template <class Source>
  requires requires { Source::fine_error; }
inline constexpr std::chrono::nanoseconds fine_error_of<Source> = Source::fine_error;

}  // namespace detail
}  // namespace hlc

#endif
