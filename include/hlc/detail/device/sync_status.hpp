#ifndef HLC_DETAIL_DEVICE_SYNC_STATUS_HPP
#define HLC_DETAIL_DEVICE_SYNC_STATUS_HPP

#include "../codec/formatter.hpp"

#include <chrono>
#include <cstdint>
#include <string>

namespace hlc {

/// What a device_clock's estimate is based on. The values are stored in a device_state.
enum class sync_state : std::uint8_t {
  synchronized = 0,  ///< A server gave the time in this boot.
  system_clock = 1,  ///< The system clock, with any offset that a server measured earlier.
  holdover = 2,      ///< The last known time, which is only a lower bound.
};

/// What device_clock::get_sync_status() returns. The true time should be in [earliest, latest].
template <class Unit = std::chrono::milliseconds>
struct sync_status {
  sync_state state = sync_state::holdover;
  std::chrono::sys_time<Unit> earliest{};
  std::chrono::sys_time<Unit> latest{};
  bool is_server_time_rejected = false;  ///< The last set_time() that succeeded rejected its time as an outlier.

  friend bool operator==(const sync_status&, const sync_status&) = default;
};

namespace detail {

constexpr const char* get_name(sync_state state) noexcept {
  switch (state) {
    case sync_state::synchronized: return "synchronized";
    case sync_state::system_clock: return "system_clock";
    case sync_state::holdover: return "holdover";
  }
  return "unknown";
}

}  // namespace detail

/// The enumerator's name.
inline std::string to_string(sync_state state) { return detail::get_name(state); }

template <>
struct detail::text_traits<sync_state> : detail::text_from_to_string {};

}  // namespace hlc

#endif
