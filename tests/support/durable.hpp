#ifndef HLC_TESTS_SUPPORT_DURABLE_HPP
#define HLC_TESTS_SUPPORT_DURABLE_HPP

#include "common.hpp"
#include "memory_storage.hpp"

#include <hlc/durable.hpp>

namespace test {

inline constexpr auto make_text29 = make_timestamp<hlc::text29, std::int64_t, int>;

template <class P = hlc::text29>
auto open_clock(disk& medium, std::int64_t wall_time = t0,
                const hlc::durable_options& durable = {.node = self, .window = 20ms},
                const hlc::options& settings = {.max_offset = hlc::unlimited, .max_wait = 0s}) {
  return hlc::durable_clock<hlc::manual_source, P>::open(memory_storage{&medium}, settings, durable,
                                                         hlc::manual_source{to_time_point(wall_time)});
}

/// A disk that holds node `self` at the zero timestamp, so that a test skips the wait of a first open.
inline disk make_initialized_disk() {
  disk medium;
  open_clock(medium, t0, {.node = self}, {.max_offset = 0s}).value();
  return disk{medium.get_bytes()};
}

/// The state from which a clock would resume if the process crashed now.
template <class P = hlc::text29>
hlc::timestamp<P> recover_state(const disk& medium) {
  disk copy{medium.get_bytes()};
  return open_clock<P>(copy, t0 * 100, {})->last();
}

}  // namespace test

#endif
