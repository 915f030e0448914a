#ifndef HLC_READABLE_HPP
#define HLC_READABLE_HPP

#include "detail/time/duration.hpp"
#include "detail/time/format.hpp"
#include "node_id.hpp"
#include "timestamp.hpp"

#include <string>

namespace hlc {

/// For logs and people: "2026-10-12T08:00:00.123Z counter=10 node=3F2A9C1B". Nothing parses it; store to_string().
template <packing Packing>
std::string readable(timestamp<Packing> value) {
  std::string text = detail::format_utc(detail::exact_duration::of_count<typename Packing::unit>(value.physical()));
  text += " counter=" + std::to_string(value.counter());
  if constexpr (Packing::has_node) text += " node=" + to_string(value.node());
  return text;
}

}  // namespace hlc

#endif
