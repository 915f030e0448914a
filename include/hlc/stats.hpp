#ifndef HLC_STATS_HPP
#define HLC_STATS_HPP

#include "detail/config.hpp"

#include <cstdint>

namespace hlc {

/// A clock's statistics since its construction, or since take_stats(). Each is exact, but they are not read atomically
/// as a group.
template <class Unit>
struct clock_stats {
  std::uint64_t refusals = 0;         ///< Calls whose remote timestamp was rejected.
  std::uint64_t carries = 0;          ///< Times that a full counter advanced the clock past the wall time.
  std::uint64_t waits = 0;            ///< Calls that waited on a full counter.
  Unit greatest_remote_lead{};        ///< Over the wall time, among timestamps newer than the clock, even if rejected.
  std::uint64_t own_node_stamps = 0;  ///< Newer timestamps with this clock's node id: a cloned id, or lost state.
};

}  // namespace hlc

#endif
