#ifndef HLC_DETAIL_FOREIGN_FORMATS_HPP
#define HLC_DETAIL_FOREIGN_FORMATS_HPP

#include "stamp.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace hlc::detail {

/// One format in which a system prints a timestamp. In a pattern, a space matches any white space or none, and:
///   %p  the physical time                  %d  a date and a time of day, separated by T
///   %c  the counter                        %D  the same, separated by a space
///   %h  the counter in hex                 %f  the fraction of the second
///   %i  both, packed into one integer      %n  the node
///   %x  that integer in hex                %r  either of CockroachDB's two formats
///   %=  that integer, as a redundant copy  %w  YugabyteDB's write id, which is not part of the timestamp
struct foreign_format {
  foreign::system from;
  std::string_view pattern;
  std::uint64_t packed_value = 0;  ///< For a pattern that names a constant.
};

inline constexpr auto foreign_formats = std::to_array<foreign_format>({
    {foreign::system::cockroachdb, "%r"},
    {foreign::system::yugabyte, "%i"},
    {foreign::system::yugabyte, "{ physical : %p }"},
    {foreign::system::yugabyte, "{ physical : %p logical : %c }"},
    {foreign::system::yugabyte, "HT{ physical : %p }"},
    {foreign::system::yugabyte, "HT{ physical : %p w : %w }"},
    {foreign::system::yugabyte, "HT{ physical : %p logical : %c }"},
    {foreign::system::yugabyte, "HT{ physical : %p logical : %c w : %w }"},
    {foreign::system::yugabyte, "P: %p usec, L: %c"},
    {foreign::system::yugabyte, "<min>", 0},
    {foreign::system::yugabyte, "<initial>", 1},
    {foreign::system::yugabyte, "<invalid>", yugabyte_invalid},
    {foreign::system::yugabyte, "<max>", UINT64_MAX},
    {foreign::system::tidb, "%i"},
    {foreign::system::ignite, "%i"},
    {foreign::system::ignite, "HybridTimestamp [physical=%D:%f +0000, logical=%c, composite=%=]"},
    {foreign::system::mongodb, "Timestamp( %p , %c )"},
    {foreign::system::mongodb, "Timestamp( { t : %p , i : %c } )"},
    {foreign::system::mongodb, "Timestamp{value=%=, seconds=%p, inc=%c}"},
    {foreign::system::mongodb, R"({ "$timestamp" : { "t" : %p , "i" : %c } })"},
    {foreign::system::mongodb, R"({ "$timestamp" : { "i" : %c , "t" : %p } })"},
    {foreign::system::mongodb, "%i"},
    {foreign::system::actual, "%d.%fZ-%h-%n"},
    {foreign::system::dart_crdt, "%d.%fZ-%h-%n"},
    {foreign::system::azure_iot, "%p:%c:%n"},
    {foreign::system::uhlc, "%i/%n"},
    {foreign::system::uhlc, "%x/%n"},
    {foreign::system::uhlc, "%d.%fZ/%n"},
});

}  // namespace hlc::detail

#endif
