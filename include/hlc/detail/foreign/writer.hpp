#ifndef HLC_DETAIL_FOREIGN_WRITER_HPP
#define HLC_DETAIL_FOREIGN_WRITER_HPP

#include "../time/duration.hpp"
#include "../time/format.hpp"
#include "stamp.hpp"

#include <format>
#include <string>

namespace hlc::detail {

/// Writes a timestamp that has passed validate_foreign_timestamp, in the first of its system's formats.
inline std::string format_foreign_timestamp(const foreign::stamp& value) {
  using foreign::system;
  const auto& [from, physical, counter, node] = value;
  const foreign_layout& layout = get_foreign_layout(from);
  const exact_duration time = exact_duration::of_count(physical, layout.units_per_second);
  switch (from) {
    case system::cockroachdb:
      // The width is a literal, because clang 22 with libstdc++ 16 rejects a dynamic width under C++26.
      static_assert(cockroachdb_counter_digits == 10);
      return std::format("{}.{:010}", physical, counter);
    case system::mongodb: return std::format("Timestamp({}, {})", physical, counter);
    case system::actual: {
      // A format width would count grapheme clusters, and Actual counts characters.
      const std::string padding(actual_node_size - node.size(), '0');
      return std::format("{}-{:04X}-{}{}", format_utc(time), counter, padding, node);
    }
    case system::dart_crdt: return std::format("{}-{:04X}-{}", format_utc(time), counter, node);
    case system::azure_iot: return std::format("{:015}:{:05}:{}", physical, counter, node);
    case system::uhlc: return std::format("{}/{}", layout.pack(value), node);
    default: return std::to_string(layout.pack(value));
  }
}

}  // namespace hlc::detail

#endif
