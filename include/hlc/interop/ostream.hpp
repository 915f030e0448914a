#ifndef HLC_INTEROP_OSTREAM_HPP
#define HLC_INTEROP_OSTREAM_HPP

#include "../error.hpp"
#include "../node_id.hpp"
#include "../timestamp.hpp"

#include <ostream>
#include <string_view>

// Catch2 and GoogleTest find these too, and print the values in a failed assertion.
namespace hlc {

/// Writes what to_string() gives.
template <packing Packing>
std::ostream& operator<<(std::ostream& out, timestamp<Packing> value) {
  return out << std::string_view{detail::text_traits<timestamp<Packing>>::to_text(value)};
}

inline std::ostream& operator<<(std::ostream& out, node_id node) { return out << to_string(node); }
inline std::ostream& operator<<(std::ostream& out, const error& failure) { return out << failure.message(); }

}  // namespace hlc

#endif
