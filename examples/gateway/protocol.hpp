#ifndef HLC_EXAMPLES_GATEWAY_PROTOCOL_HPP
#define HLC_EXAMPLES_GATEWAY_PROTOCOL_HPP

#include "../common/parse.hpp"
#include "mqtt.hpp"

#include <hlc/hlc.hpp>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// The protocol between a gateway and the cloud. The user property "hlc" is a timestamp. "wall" is the sender's wall
// time, and "sent" is the cloud's wall time when it sent a probe. Both are in milliseconds since 1970.
//
//     topic               properties    payload
//     up/NAME/hello       nonce
//     down/NAME/hello     wall, mac
//     up/NAME/sample      hlc           the sensor's line, which starts with the sensor's own time
//     down/NAME/ack                     the timestamp of a sample that the cloud has logged
//     down/NAME/command   hlc           the command
//     down/NAME/probe     sent
//     up/NAME/probe       sent, wall
namespace edge {

using timestamp = hlc::timestamp<hlc::packed64>;
using wall_time = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr std::chrono::seconds max_offset{60};
inline constexpr std::size_t max_name_size = 64;

inline bool is_gateway_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; };
  return !name.empty() && name.size() <= max_name_size && std::ranges::all_of(name, is_allowed);
}

inline std::optional<wall_time> parse_wall_time(std::string_view text) {
  const auto count = parse_integer<wall_time::rep>(text);
  if (!count) return std::nullopt;
  return wall_time{wall_time::duration{*count}};
}

inline std::string format_wall_time(wall_time time) { return std::to_string(time.time_since_epoch().count()); }

/// Has `clock` observe the message's timestamp, and returns it. It fails if that is malformed or too far ahead.
hlc::result<timestamp> observe_message(auto& clock, const mqtt::message& message) {
  const hlc::result<timestamp> remote = timestamp::parse(message.get_property("hlc"));
  if (!remote) return remote.error();
  const hlc::result<void> observed = clock.observe(*remote);
  if (!observed) return observed.error();
  return *remote;
}

}  // namespace edge

#endif
