#ifndef HLC_TESTS_SIMULATION_NETWORK_COVERAGE_HPP
#define HLC_TESTS_SIMULATION_NETWORK_COVERAGE_HPP

#include "../../support/coverage_counter.hpp"

#include <array>

namespace test {

inline constexpr std::array coverage_points{"ticks",
                                            "reservations",
                                            "receives",
                                            "observations",
                                            "bursts",
                                            "timestamps ahead of their wall clock",
                                            "timestamps over a minute ahead of their wall clock",
                                            "carries",
                                            "waits that the wall clock ended",
                                            "counter_exhausted",
                                            "correct timestamps rejected",
                                            "timestamps exactly at the limit",
                                            "timestamps from 2099 rejected",
                                            "nodes without max_offset advanced to 2099",
                                            "drifts",
                                            "steps forward by minutes",
                                            "steps back by minutes",
                                            "messages over a second late",
                                            "messages reordered",
                                            "messages duplicated",
                                            "messages lost to a partition",
                                            "messages lost to a node that was down",
                                            "crashes",
                                            "crashes during a save",
                                            "clean restarts",
                                            "restarts with the wall clock behind the last timestamp"};

using simulation_coverage = coverage_counter<coverage_points>;

}  // namespace test

#endif
