// Replays the same client-server histories on a plain clock and on device_clock, where the last writer wins. A write is
// lost if it loses to one that was truly made earlier, or if the server never accepts it. HLC_FLEETS sets the number of
// histories in each scenario.

#include "../../support/require.hpp"
#include "../../support/seed.hpp"
#include "../common/simulated_clock.hpp"
#include "history.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <format>
#include <print>
#include <vector>

namespace test {
namespace {

/// Each goal is the most lost writes allowed, as a multiple of the plain clock's.
struct scenario {
  const char* name;
  conditions given;
  double set_time_goal = 1.2;
  double drafts_goal = 1.2;
};
constexpr double tick_goal = 1.01;

constexpr std::array<scenario, 10> scenarios{{
    {"Correct clocks", {}},
    {"Correct clocks, and each process is a boot", {.process_is_boot = 1}},
    {"Correct clocks, and uptimes that miss sleep", {.misses_sleep = 1, .process_is_boot = .5}},
    {"Correct clocks, in containers", {.container = 1, .reboots_per_day = 1}},
    {"Correct clocks, and half of the links take over 10 s", {.slow_link = .5}},
    {"Correct clocks, and two servers 2 to 6 s apart", {.has_two_servers = true}},
    {"Correct clocks, and a server that is wrong once",
     {.process_is_boot = .25, .is_server_wrong_once = true},
     2.5,
     2.5},
    {"15% of clocks wrong",
     {.wrong_clock = .15, .misses_sleep = .1, .process_is_boot = .25, .container = .1, .slow_link = .05},
     .24,
     .08},
    {"15% of clocks wrong, and a server that is wrong once",
     {.wrong_clock = .15, .is_server_wrong_once = true},
     .33,
     .125},
    {"All clocks wrong, with daily reboots",
     {.wrong_clock = 1,
      .misses_sleep = .3,
      .process_is_boot = .25,
      .container = .1,
      .slow_link = .05,
      .reboots_per_day = 1},
     .4,
     .2},
}};

struct write : write_time {
  std::size_t record = 0;
  const write* replaced = nullptr;
  timestamp greatest_observed;  ///< By its device, when it was made.
  bool is_accepted = false;

  [[nodiscard]] bool is_newer_than(const write* other) const { return other == nullptr || stamp > other->stamp; }
};
using table = std::array<const write*, record_count>;

template <clock_mode Mode>
struct client {
  simulated_clock<Mode> clock;
  std::vector<write*> unsent;
  table records{};
  timestamp greatest_observed;

  void create(write& created, std::size_t record) {
    created.record = record;
    created.replaced = records[record];
    created.greatest_observed = greatest_observed;
    clock.start_write(created);
    unsent.push_back(&created);
    records[record] = &created;
  }

  void sync(const event& step, table& server) {
    clock.exchange_time(step.server_time, step.at_end);
    for (write* pushed : unsent) {
      require(clock.finish_write(*pushed), "a draft that is in order was rejected");
      pushed->is_accepted = hlc::check(pushed->stamp, step.server_time, max_offset).has_value();
      if (pushed->is_accepted && pushed->is_newer_than(server[pushed->record])) server[pushed->record] = pushed;
    }
    std::erase_if(unsent, [](const write* pushed) { return pushed->is_accepted; });
    for (const write* pulled : server) {
      if (pulled == nullptr || !clock.observe(pulled->stamp)) continue;
      greatest_observed = std::max(greatest_observed, pulled->stamp);
      if (pulled->is_newer_than(records[pulled->record])) records[pulled->record] = pulled;
    }
  }
};

template <clock_mode Mode>
double count_lost_writes(const std::vector<event>& events) {
  std::vector<write> writes;
  writes.reserve(events.size());  // The tables point to the writes.
  std::array<client<Mode>, device_count> clients;
  table server{};
  for (const event& step : events) {
    client<Mode>& device = clients[step.device];
    device.clock.set_reading(step.at_start);
    switch (step.kind) {
      case event_kind::restart: device.clock.restart(hlc::node_id{static_cast<std::uint32_t>(step.device + 1)}); break;
      case event_kind::write: device.create(writes.emplace_back(), step.record); break;
      case event_kind::sync: device.sync(step, server); break;
    }
  }

  table winners{};
  std::array<timestamp, device_count + 1> last_issued{};  // by node id
  double lost_count = 0;
  for (const write& each : writes) {
    require(each.stamp > each.greatest_observed && each.is_newer_than(each.replaced), "an effect precedes its cause");
    timestamp& previous = last_issued.at(each.stamp.node().value());
    require(each.stamp > previous, "a device's timestamps do not increase");
    previous = each.stamp;
    if (each.is_accepted && each.is_newer_than(winners[each.record])) {
      winners[each.record] = &each;
    } else {
      ++lost_count;
    }
  }
  return lost_count;
}

/// Prints one row of the table, and returns whether the scenario's goals are met.
bool run_scenario(const scenario& setup, std::uint64_t first_seed, std::uint64_t fleet_count) {
  loss_counts losses;
  for (std::uint64_t seed = first_seed; seed < first_seed + fleet_count; ++seed) {
    context = std::format("{}, in the fleet of seed {}", setup.name, seed);
    const history generated{seed, setup.given};
    losses.plain += count_lost_writes<clock_mode::plain>(generated.get_events());
    losses.tick += count_lost_writes<clock_mode::tick>(generated.get_events());
    losses.set_time += count_lost_writes<clock_mode::set_time>(generated.get_events());
    losses.drafts += count_lost_writes<clock_mode::drafts>(generated.get_events());
  }
  const double tick_ratio = losses.tick / losses.plain;
  const double set_time_ratio = losses.set_time / losses.plain;
  const double drafts_ratio = losses.drafts / losses.plain;
  const bool is_met =
      tick_ratio <= tick_goal && set_time_ratio <= setup.set_time_goal && drafts_ratio <= setup.drafts_goal;
  std::println("| {} | {:.2f} | {:.2f} | {:.2f} |{}", setup.name, tick_ratio, set_time_ratio, drafts_ratio,
               is_met ? "" : " FAILED: a goal is missed");
  return is_met;
}

}  // namespace
}  // namespace test

int main() {
  const std::uint64_t first_seed = test::get_seed();
  const std::uint64_t fleet_count = test::get_setting("HLC_FLEETS", 1'500);
  std::println("| Scenario | `tick` alone | With `set_time` | With drafts |\n|---|---|---|---|");
  bool are_goals_met = true;
  for (const test::scenario& setup : test::scenarios) {
    if (!test::run_scenario(setup, first_seed, fleet_count)) are_goals_met = false;
  }
  return are_goals_met ? 0 : 1;
}
