#ifndef HLC_DETAIL_CLOCK_WALL_CLOCK_HPP
#define HLC_DETAIL_CLOCK_WALL_CLOCK_HPP

#include "../../source/concept.hpp"
#include "../config.hpp"
#include "../time/duration.hpp"
#include "update_rule.hpp"

#include <chrono>
#include <cstdint>

namespace hlc::detail {

/// The engine's Time for a clock that trusts its source.
template <time_unit Unit, physical_source Source>
struct wall_clock {
  [[nodiscard]] HLC_INLINE time_bounds read() const { return {read_wall_time<Unit>(source)}; }

  [[nodiscard]] std::chrono::sys_time<Unit> now() const {
    return std::chrono::sys_time<Unit>{to_duration<Unit>(read().earliest)};
  }

  mutable Source source;
};

}  // namespace hlc::detail

#endif
