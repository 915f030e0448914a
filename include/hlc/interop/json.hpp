#ifndef HLC_INTEROP_JSON_HPP
#define HLC_INTEROP_JSON_HPP

#include "../node_id.hpp"
#include "../timestamp.hpp"
#include "../version_vector.hpp"

#include <nlohmann/json.hpp>

#include <concepts>
#include <string>

// Timestamps, node ids and version vectors as JSON strings, which hold what to_string() gives. A timestamp is never a
// number, because many readers would round it to a double. Reading throws nlohmann's type_error for anything but a
// string, and hlc::exception for a malformed one.
namespace hlc {

namespace detail {

template <class T>
inline constexpr bool is_json_text = std::same_as<T, node_id>;
template <packing Packing>
inline constexpr bool is_json_text<timestamp<Packing>> = true;
template <packing Packing>
inline constexpr bool is_json_text<version_vector<Packing>> = true;

template <class T>
concept json_text = is_json_text<T>;

}  // namespace detail

template <class Json, detail::json_text T>
void to_json(Json& json, const T& value) {
  json = to_string(value);
}

template <class Json, detail::json_text T>
void from_json(const Json& json, T& value) {
  value = T::parse(json.template get<std::string>()).value();
}

}  // namespace hlc

#endif
