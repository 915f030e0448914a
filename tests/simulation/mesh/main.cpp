// Replays the same peer-to-peer and client-server histories on a plain clock and on device_clock, and compares their
// lost writes. The distributions are assumptions, so only the ratios mean anything. HLC_FLEETS sets the number of
// histories in each scenario and topology.

#include "../../support/seed.hpp"
#include "../common/simulated_clock.hpp"
#include "history.hpp"
#include "replay.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <print>

namespace test {
namespace {

struct scenario {
  const char* name;
  double goal;  ///< The most lost writes allowed, as a multiple of the plain clock's, in every topology and mode.
  conditions given;
};

using enum hardware;

constexpr std::array<scenario, 19> scenarios{{
    {"RTC, NTP", 1.1, {.board = rtc, .ntp_probability = 1}},
    {"RTC, drift", 1.1, {.board = rtc}},
    {"RTC, NTP, peer +3 weeks", 1.1, {.board = rtc, .ntp_probability = 1, .peer_error = days{21}}},
    {"Date set manually", 1.1, {.board = manual_date}},
    {"VM pauses", 1.7, {.board = virtual_machine, .ntp_probability = 1}},
    {"No RTC", .06, {.board = no_rtc}},
    {"No RTC, peer +3 h", .08, {.board = no_rtc, .peer_error = 3h}},
    {"No RTC, peer +200 days", .06, {.board = no_rtc, .peer_error = days{200}}},
    {"No RTC, reboot loop", .3, {.board = no_rtc, .ntp_probability = .1, .mean_session = 40min}},
    {"No RTC, off 60 days", .8, {.board = no_rtc, .storage_duration = days{60}}},
    {"The same, max_downtime 90 days", .06, {.board = no_rtc, .storage_duration = days{60}, .max_downtime = days{90}}},
    {"No RTC, NTP", .9, {.board = no_rtc, .ntp_probability = 1}},
    {"No RTC, NTP, peer +3 weeks", 1.1, {.board = no_rtc, .ntp_probability = 1, .peer_error = days{21}}},
    {"New, no RTC", .06, {.board = no_rtc, .joins_late = true}},
    {"New, NTP, peer +10 years",
     1.1,
     {.board = no_rtc, .ntp_probability = 1, .peer_error = days{3650}, .joins_late = true, .is_newest_first = true}},
    {"fake-hwclock", .95, {.board = fake_hwclock, .ntp_probability = .5}},
    {"The same, has_rtc false", .25, {.board = fake_hwclock, .ntp_probability = .5, .has_rtc = false}},
    {"Boots at the build date", .5, {.board = build_date}},
    {"The same, has_rtc false", .2, {.board = build_date, .has_rtc = false}},
}};

loss_counts count_losses(const conditions& given, topology network, std::uint64_t first_seed,
                         std::uint64_t fleet_count) {
  loss_counts losses;
  for (std::uint64_t seed = first_seed; seed < first_seed + fleet_count; ++seed) {
    const history generated{seed, given, network};
    losses.plain += replay<clock_mode::plain>{given, generated.get_events()}.count_lost_writes();
    losses.tick += replay<clock_mode::tick>{given, generated.get_events()}.count_lost_writes();
    losses.drafts += replay<clock_mode::drafts>{given, generated.get_events()}.count_lost_writes();
    if (network != topology::gossip) {
      losses.set_time += replay<clock_mode::set_time>{given, generated.get_events()}.count_lost_writes();
    }
  }
  if (network == topology::gossip) losses.set_time = losses.tick;  // With no server, the two modes are the same.
  return losses;
}

/// Prints one row of the table, and returns whether the scenario's goal is met.
bool run_scenario(const scenario& setup, std::uint64_t first_seed, std::uint64_t fleet_count) {
  double worst_ratio = 0;
  std::print("{:31}", setup.name);
  for (const topology network : {topology::gossip, topology::server, topology::hybrid}) {
    const loss_counts losses = count_losses(setup.given, network, first_seed, fleet_count);
    for (const double lost_count : {losses.tick, losses.set_time, losses.drafts}) {
      const double ratio = (lost_count + 1) / (losses.plain + 1);  // The plain clock may lose none.
      worst_ratio = std::max(worst_ratio, ratio);
      std::print("{:6.2f} ", ratio);
    }
    std::print("|");
  }
  const bool is_met = worst_ratio <= setup.goal;
  std::println(" {:.2f}{}", setup.goal, is_met ? "" : " FAILED: the goal is missed");
  return is_met;
}

}  // namespace
}  // namespace test

int main() {
  const std::uint64_t first_seed = test::get_seed();
  const std::uint64_t fleet_count = test::get_setting("HLC_FLEETS", 24);
  std::println("Lost writes over the plain clock's, with tick alone, with set_time and with drafts.");
  std::println("{:31}{:^21}|{:^21}|{:^21}| goal", "", "gossip", "server", "hybrid");
  bool are_goals_met = true;
  for (const test::scenario& setup : test::scenarios) {
    if (!test::run_scenario(setup, first_seed, fleet_count)) are_goals_met = false;
  }
  return are_goals_met ? 0 : 1;
}
