#ifndef HLC_INTEROP_STD_FORMAT_HPP
#define HLC_INTEROP_STD_FORMAT_HPP

#include "../detail/codec/formatter.hpp"
#include "../timestamp.hpp"

#include <version>

#ifdef __cpp_lib_format  // The firmware's compiler has no <format>.

#include <format>
#include <string_view>

/// std::format("{}", value) gives to_string(value), or an error's message(). Fill, alignment and width work as for a
/// string. A type that is also a range needs a specialization of its own, with the same base class.
template <hlc::detail::printable T, class Char>
  requires std::same_as<Char, char>
struct std::formatter<T, Char> : hlc::detail::text_formatter<std::formatter<std::basic_string_view<Char>>> {};

#endif

#endif
