#ifndef HLC_INTEROP_FMT_HPP
#define HLC_INTEROP_FMT_HPP

#include "../detail/codec/formatter.hpp"
#include "../timestamp.hpp"

#include <fmt/format.h>

/// fmt::format("{}", value) gives to_string(value) for a timestamp. Fill, alignment and width work as for a string.
template <hlc::packing Packing>
struct fmt::formatter<hlc::timestamp<Packing>> : hlc::detail::text_formatter<fmt::formatter<fmt::string_view>> {};

#endif
