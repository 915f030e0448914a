#ifndef HLC_DETAIL_FOREIGN_STAMP_HPP
#define HLC_DETAIL_FOREIGN_STAMP_HPP

#include "../../result.hpp"
#include "../time/duration.hpp"

#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace hlc::foreign {

/// Each is shown with the unit of its physical time, and a timestamp as to_string writes it.
enum class system : std::uint8_t {
  cockroachdb,  ///< ns       1580361670629466905.0000000001
  yugabyte,     ///< us       6490804757246783488; Kudu too
  tidb,         ///< ms       443852055297916932
  ignite,       ///< ms       112069207395991948
  mongodb,      ///< s        Timestamp(1583026145, 1)
  actual,       ///< ms       2015-04-24T22:23:42.123Z-1000-0123456789ABCDEF
  dart_crdt,    ///< us       2020-01-01T10:00:00.088064Z-0042-abc
  azure_iot,    ///< ms       001696374425000:00001:StateStore
  uhlc,         ///< 2^-28 s  7386690599959157260/33; zenoh too
};

inline constexpr std::array systems{system::cockroachdb, system::yugabyte,  system::tidb,
                                    system::ignite,      system::mongodb,   system::actual,
                                    system::dart_crdt,   system::azure_iot, system::uhlc};

/// Another system's timestamp. It has no ordering, because each system orders its nodes differently.
struct stamp {
  system from{};
  std::uint64_t physical = 0;  ///< In the system's unit, since 1970-01-01 UTC.
  std::uint64_t counter = 0;
  std::string node{};  ///< As it was written, so it may contain any bytes. Empty if the system has none.

  /// Rounded down, and saturating at the end of system_clock's range.
  [[nodiscard]] std::chrono::system_clock::time_point time() const;

  friend bool operator==(const stamp&, const stamp&) = default;
};

}  // namespace hlc::foreign

namespace hlc::detail {

/// A system's unit and range.
struct foreign_layout {
  const char* name;
  std::uint32_t units_per_second;
  std::uint64_t max_physical;
  std::uint64_t max_counter;
  bool is_zero_null = false;  ///< Whether a physical time and counter of 0 mean "no timestamp".

  /// For a system that packs a timestamp into one integer, with the counter in its low bits.
  [[nodiscard]] std::uint64_t pack(const foreign::stamp& value) const {
    return value.physical * (max_counter + 1) + value.counter;
  }

  /// Adds the physical time of `packed` to that of `value`, and sets its counter.
  void add_packed(std::uint64_t packed, foreign::stamp& value) const {
    value.physical += packed >> std::popcount(max_counter);
    value.counter = packed & max_counter;
  }
};

inline constexpr std::uint64_t seconds_to_year_10000 = 253'402'300'800;
inline constexpr std::size_t actual_node_size = 16;
inline constexpr std::size_t cockroachdb_counter_digits = 10;
inline constexpr std::uint64_t yugabyte_invalid = UINT64_MAX - 1;

inline constexpr std::array<foreign_layout, foreign::systems.size()> foreign_layouts{{
    {"cockroachdb", 1'000'000'000, INT64_MAX, INT32_MAX},
    {"yugabyte", 1'000'000, UINT64_MAX >> 12, 0xFFF},
    {"tidb", 1'000, UINT64_MAX >> 18, 0x3FFFF, true},
    {"ignite", 1'000, INT64_MAX >> 16, 0xFFFF, true},
    {"mongodb", 1, UINT32_MAX, UINT32_MAX},
    {"actual", 1'000, seconds_to_year_10000 * 1'000 - 1, 0xFFFF},
    {"dart_crdt", 1'000'000, seconds_to_year_10000 * 1'000'000 - 1, 0xFFFF},
    {"azure_iot", 1'000, INT64_MAX, UINT64_MAX},
    {"uhlc", 1 << 28, UINT64_MAX >> 4, 0xF},
}};

constexpr const foreign_layout& get_foreign_layout(foreign::system from) {
  const auto index = static_cast<std::size_t>(from);
  if (index >= foreign_layouts.size()) {
    fail(make_error(errc::invalid_argument, "system {} is not one of hlc::foreign::systems", index));
  }
  return foreign_layouts[index];
}

}  // namespace hlc::detail

inline std::chrono::system_clock::time_point hlc::foreign::stamp::time() const {
  using std::chrono::system_clock;
  const auto since_epoch =
      detail::exact_duration::of_count(physical, detail::get_foreign_layout(from).units_per_second);
  return system_clock::time_point{since_epoch.as<system_clock::duration>()};
}

#endif
