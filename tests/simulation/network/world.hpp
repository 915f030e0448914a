#ifndef HLC_TESTS_SIMULATION_NETWORK_WORLD_HPP
#define HLC_TESTS_SIMULATION_NETWORK_WORLD_HPP

#include "../../support/hybrid_time.hpp"
#include "../../support/random_generator.hpp"
#include "../../support/require.hpp"
#include "coverage.hpp"
#include "network.hpp"
#include "node.hpp"
#include "time.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

namespace test {

struct world_settings {
  std::uint64_t seed;
  std::uint64_t events;  ///< Calls that issue or observe a timestamp.
  std::size_t nodes;
  bool has_steps;  ///< Otherwise any two correct wall clocks stay within max_offset of each other.
  bool has_2099;   ///< Node 0 is set to 2099, and node 1 has no max_offset.
};

/// A fleet and its random events.
template <class P>
class world {
 public:
  world(const world_settings& settings, simulation_coverage& coverage)
      : settings_{settings},
        random_{settings.seed},
        coverage_{coverage},
        skew_{random_.between(1, std::array<std::uint64_t, 3>{5, 500, 30'000}[random_.below(3)]) * millisecond},
        network_{settings.nodes, random_, coverage} {
    constexpr std::array modes{hlc::overflow::carry, hlc::overflow::carry, hlc::overflow::wait, hlc::overflow::fail};
    for (std::size_t i = 0; i < settings.nodes; ++i) {
      node_settings chosen{hlc::node_id{static_cast<std::uint32_t>(i + 1)}, {}, modes[random_.below(4)], {}};
      if (!is_unlimited(i)) chosen.max_offset_ms = skew_ / millisecond;
      if (i == 2 || random_.one_in(2)) chosen.window_ms = random_.between(1, 1'000);
      hosts_.emplace_back(i, chosen, *this);
    }
  }

  /// Returns a digest of every timestamp issued.
  std::uint64_t run() {
    while (events_ < settings_.events) {
      const std::uint64_t pause = random_.one_in(5'000) ? 3 * second : 100;
      now_ += static_cast<std::int64_t>(random_.below(pause));
      if (const auto message = network_.take_arrived(now_)) {
        deliver(*message);
      } else if (host& h = hosts_[random_.below(hosts_.size())]; !h.clk.is_up()) {
        restart(h);
      } else if (random_.one_in(100)) {
        inject_event(h);
      } else {
        run_local_event(h);
      }
    }
    return digest_;
  }

 private:
  using timestamp = hlc::timestamp<P>;
  using net = network<typename timestamp::encoded_type>;

  static constexpr std::int64_t start = std::int64_t{today} * millisecond;
  static constexpr std::int64_t year_2099 = 4'070'908'800 * second;

  struct host {
    host(std::size_t number, const node_settings& chosen, world& w)
        : index{number},
          clk{chosen, w.now_, w.coverage_},
          error{w.random_.within(w.skew_ / 2)},
          drift_ppm{w.random_.within(500)},
          step{w.is_in_2099(number) ? year_2099 + minute - start : 0} {}

    std::size_t index;
    node<P> clk;
    std::int64_t error;  // of its wall clock, within half the skew
    std::int64_t drift_ppm;
    std::int64_t step;  // further error
    std::int64_t drifted_until = start;
    std::int64_t greatest_offset = INT64_MIN;
    hybrid_time
        latest_cause;  // the greatest timestamp that it has issued or accepted, which no crash makes the test forget
  };

  [[nodiscard]] bool is_in_2099(std::size_t index) const { return settings_.has_2099 && index == 0; }
  [[nodiscard]] bool is_unlimited(std::size_t index) const { return settings_.has_2099 && index == 1; }
  static bool is_from_2099(hybrid_time m) { return m.physical >= to_milliseconds(year_2099); }

  /// Brings a wall clock up to date. Its error drifts back and forth between the bounds, as under NTP.
  void update_wall_clock(host& h) {
    if (const std::int64_t drift = (now_ - h.drifted_until) * h.drift_ppm / 1'000'000; drift != 0) {
      const auto bound = static_cast<std::int64_t>(skew_ / 2);
      coverage_.count("drifts");
      h.drifted_until = now_;
      h.error = std::clamp(h.error + drift, -bound, bound);
      if (h.error == bound || h.error == -bound) h.drift_ppm = -h.drift_ppm;
    }
    h.clk.wall.offset = h.error + h.step;
    h.greatest_offset = std::max(h.greatest_offset, h.clk.wall.offset);
    if (!is_in_2099(h.index)) fastest_offset_ = std::max(fastest_offset_, h.clk.wall.offset);
  }

  /// What must hold of a node after anything that it does.
  void check_lead(host& h) {
    if (!h.clk.is_up()) return;
    const hybrid_time state = h.clk.state();
    const std::uint64_t wall = h.clk.wall.milliseconds();
    const std::uint64_t lead = h.clk.lead();
    require(lead == std::max(state.physical, wall) - wall, "lead() is ", lead, " with the state at ", state);
    if (is_in_2099(h.index) || (is_unlimited(h.index) && is_from_2099(state))) return;

    require(!is_from_2099(state), "the node with max_offset ", h.index, " advanced to 2099");
    require(state.physical <= to_milliseconds(now_ + fastest_offset_), "node ", h.index,
            " leads the fastest wall clock");
    require(settings_.has_steps || lead <= skew_ / millisecond, "node ", h.index, " leads by more than the skew");
    require(is_unlimited(h.index) || state.physical <= to_milliseconds(now_ + h.greatest_offset) + skew_ / millisecond,
            "node ", h.index, " advanced past its max_offset");
  }

  /// Records the timestamps from `first` to the node's state, if any were issued. They must follow their direct causes,
  /// and so by induction all of them. One of those is the node's own last event, so no node repeats a timestamp.
  void record(host& h, const std::optional<timestamp>& first) {
    ++events_;
    check_lead(h);
    if (!first) return;
    const hybrid_time m = to_hybrid_time(*first);
    require(h.latest_cause < m, m, " on node ", h.index, " does not follow its cause ", h.latest_cause);
    h.latest_cause = h.clk.state();
    digest_ = ((digest_ * 1'000'003 + m.physical) * 1'000'003 + m.counter) * 1'000'003 + h.index;
    const std::uint64_t wall = h.clk.wall.milliseconds();
    coverage_.count("timestamps ahead of their wall clock", m.physical > wall);
    coverage_.count("timestamps over a minute ahead of their wall clock",
                    m.physical > wall + to_milliseconds(minute) && !is_from_2099(m));
  }

  /// A local event, or a send.
  void run_local_event(host& h) {
    update_wall_clock(h);
    const std::optional<timestamp> issued = h.clk.tick();
    coverage_.count("ticks", issued.has_value());
    record(h, issued);
    if (!issued || random_.one_in(3)) return;
    const std::size_t to = (h.index + random_.between(1, hosts_.size() - 1)) % hosts_.size();
    network_.send({h.index, to, now_, issued->encode(), to_hybrid_time(*issued)});
  }

  void deliver(const typename net::message& message) {
    host& h = hosts_[message.to];
    if (!h.clk.is_up()) return coverage_.count("messages lost to a node that was down");
    update_wall_clock(h);
    const timestamp remote = timestamp::decode(message.wire).value();
    const bool was_in_2099 = is_from_2099(h.clk.state());
    const bool is_receive = random_.one_in(2);
    const std::optional<timestamp> issued = is_receive ? h.clk.receive(remote) : std::nullopt;
    const bool accepted = is_receive ? issued.has_value() : h.clk.observe(remote);
    if (accepted) h.latest_cause = std::max(h.latest_cause, message.issued);
    require(!issued || remote < *issued, "a receive does not sort after its send");
    record(h, issued);

    coverage_.count("receives", accepted && is_receive);
    coverage_.count("observations", accepted && !is_receive);
    coverage_.count("nodes without max_offset advanced to 2099",
                    is_unlimited(h.index) && !was_in_2099 && is_from_2099(h.clk.state()));
    if (accepted || is_receive || !h.clk.is_up())
      return;  // an observation can only have been rejected by the max-offset check
    const bool is_correct = !is_from_2099(to_hybrid_time(remote));
    coverage_.count("timestamps from 2099 rejected", !is_correct);
    coverage_.count("correct timestamps rejected", is_correct);
    require(!is_correct || settings_.has_steps,
            "an correct timestamp was rejected, though every wall clock is within the skew");
  }

  void inject_event(host& h) {
    const std::uint64_t percentile = random_.below(100);
    if (percentile < 30) return burst(h);
    if (percentile < 70) return reserve(h, random_.between(1, 1'000));
    // Rare, as each carry that follows takes a real millisecond.
    if (percentile < 71) return reserve(h, node<P>::counter_capacity - random_.below(3));
    if (percentile < 75) return network_.repartition();
    if (percentile < 85) return step(h);
    constexpr std::array ends{power::on, power::off, power::fails_before_next_save, power::fails_after_next_save};
    if (h.clk.settings.window_ms) h.clk.stop(ends[random_.below(ends.size())]);
  }

  /// Events with no time between them.
  void burst(host& h) {
    coverage_.count("bursts");
    for (std::uint64_t n = random_.between(2, 100); n > 0 && h.clk.is_up() && events_ < settings_.events; --n)
      run_local_event(h);
  }

  void reserve(host& h, std::uint64_t count) {
    update_wall_clock(h);
    const std::optional<timestamp> first = h.clk.reserve(count);
    coverage_.count("reservations", first.has_value());
    record(h, first);
  }

  /// Sets a wall clock up to ten minutes wrong, or corrects it.
  void step(host& h) {
    if (!settings_.has_steps || is_in_2099(h.index)) return;
    const std::int64_t to = h.step == 0 ? random_.within(10 * minute) : 0;
    coverage_.count("steps forward by minutes", to - h.step > 2 * minute);
    coverage_.count("steps back by minutes", h.step - to > 2 * minute);
    h.step = to;
  }

  void restart(host& h) {
    if (!random_.one_in(4)) return;
    update_wall_clock(h);
    now_ += h.clk.restart();
    check_lead(h);
  }

  world_settings settings_;
  random_generator random_;
  simulation_coverage& coverage_;
  std::uint64_t skew_;  // also the max_offset of every node that has one
  std::int64_t now_ = start;
  std::int64_t fastest_offset_ = INT64_MIN;  // of any correct wall clock so far
  std::uint64_t events_ = 0;
  std::uint64_t digest_ = 0;
  net network_;
  std::deque<host> hosts_;
};

}  // namespace test

#endif
