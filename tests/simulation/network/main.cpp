// A seeded simulation of fleets of real clocks. It runs HLC_EVENTS events as a series of separate worlds, so its
// memory does not grow with their number.

#include "../../support/random_generator.hpp"
#include "../../support/require.hpp"
#include "coverage.hpp"
#include "world.hpp"

#include <hlc/hlc.hpp>
#include <support/seed.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>

namespace test {
namespace {

constexpr std::uint64_t events_per_world = 27'778;  // a million make one world of each of the 36 kinds

template <class P>
std::uint64_t simulate(const world_settings& settings, simulation_coverage& coverage) {
  return world<P>{settings, coverage}.run();
}

/// The kinds are every combination of packing, steps, 2099 and size: least, greatest or between.
std::uint64_t run_world(std::uint64_t number, std::uint64_t seed, std::uint64_t events, simulation_coverage& coverage) {
  constexpr std::array packings{simulate<hlc::text29>, simulate<hlc::packed64>, simulate<hlc::wide96>};
  const std::array<std::size_t, 3> sizes{3, 200, static_cast<std::size_t>(4 + seed % 196)};
  const world_settings settings{seed, events, sizes[number / 12 % 3], number / 3 % 2 == 1, number / 6 % 2 == 1};
  context = "in world " + std::to_string(number) + ", of " + std::to_string(settings.nodes) + " nodes";
  return packings[number % 3](settings, coverage);
}

}  // namespace
}  // namespace test

int main() {
  using namespace test;
  random_generator seeds{test::get_seed()};
  const std::uint64_t events = test::get_setting("HLC_EVENTS", 1'000'000);
  simulation_coverage coverage;
  std::uint64_t worlds = 0;
  std::uint64_t digest = 0;
  for (std::uint64_t done = 0; done < events; done += events_per_world, ++worlds) {
    const std::uint64_t seed = seeds.any();
    const std::uint64_t event_count = std::min(events_per_world, events - done);
    const std::uint64_t world_digest = run_world(worlds, seed, event_count, coverage);
    digest ^= world_digest;
    if (worlds == 9) {  // the first with both steps and 2099
      simulation_coverage uncounted;
      require(run_world(worlds, seed, event_count, uncounted) == world_digest, "one seed gave two different runs");
    }
  }
  context.clear();
  std::cout << events << " events in " << worlds << " worlds, digest " << std::hex << digest << std::dec << '\n';
  coverage.require_all();
}
