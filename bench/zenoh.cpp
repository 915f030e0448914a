// zenoh-c's clock, in a session that neither listens nor connects.
#include "support.hpp"
#include "ticks.hpp"

#include <zenoh.h>

#include <stdexcept>

namespace bench {
namespace {

// Without timestamping, zenoh skips its clock.
constexpr const char* settings = R"({
  mode: "peer", listen: {endpoints: []}, connect: {endpoints: []}, timestamping: {enabled: true},
  scouting: {multicast: {enabled: false}, gossip: {enabled: false}}, transport: {shared_memory: {enabled: false}},
})";

seconds time_zenoh(pattern timed) {
  z_owned_config_t config;
  z_owned_session_t session;
  if (zc_config_from_str(&config, settings) != Z_OK || z_open(&session, z_move(config), nullptr) != Z_OK) {
    throw std::runtime_error{"zenoh did not open"};
  }
  const seconds each = time_ticks(timed, [loaned = z_loan(session)] {
    z_timestamp_t stamp;
    return z_timestamp_new(&stamp, loaned);
  });
  z_drop(z_move(session));
  return each;
}

const rows added{[] {
  add_row(table, "tick, zenoh", "tick, mutex", [] { return time_zenoh(one_thread); });
  add_row(table, "2 threads, zenoh", "2 threads, mutex", [] { return time_zenoh(two_threads); });
}};

}  // namespace
}  // namespace bench
