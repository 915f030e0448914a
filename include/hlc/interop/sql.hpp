#ifndef HLC_INTEROP_SQL_HPP
#define HLC_INTEROP_SQL_HPP

#include "../packing/packed.hpp"
#include "../result.hpp"
#include "../timestamp.hpp"

#include <concepts>
#include <cstdint>

namespace hlc {

template <class P>
concept integer_packing = packing<P> && std::same_as<typename P::encoded_type, std::uint64_t>;

/// The value for a signed 64-bit column, such as SQLite's INTEGER or PostgreSQL's bigint. It is `out_of_range` if the
/// top bit is set, since that would sort first. For packed64 that is so from the year 6429.
template <integer_packing Packing>
constexpr result<std::int64_t> to_int64(timestamp<Packing> value) {
  const std::uint64_t word = value.encode();
  if (word >> 63 != 0) {
    return detail::make_error(errc::out_of_range,
                              "to_int64: the encoded value {} exceeds a signed 64-bit column's maximum of {}", word,
                              INT64_MAX);
  }
  return static_cast<std::int64_t>(word);
}

/// Reads what to_int64() gives. A negative value is `out_of_range`.
template <integer_packing Packing>
constexpr result<timestamp<Packing>> from_int64(std::int64_t value) {
  if (value < 0) return detail::make_negative_word_error(value);
  return timestamp<Packing>::decode(static_cast<std::uint64_t>(value));
}

}  // namespace hlc

#endif
