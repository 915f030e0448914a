#ifndef HLC_TESTS_SIMULATION_NETWORK_NETWORK_HPP
#define HLC_TESTS_SIMULATION_NETWORK_NETWORK_HPP

#include "../../support/hybrid_time.hpp"
#include "../../support/random_generator.hpp"
#include "coverage.hpp"
#include "time.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace test {

/// Delays, reorders and duplicates messages, and loses those that cross a partition.
template <class Wire>
class network {
 public:
  struct message {
    std::size_t from, to;
    std::int64_t sent_at;
    Wire wire;
    hybrid_time issued;  ///< What the wire should say, kept without the library's help.
  };

  network(std::size_t nodes, random_generator& random, simulation_coverage& coverage)
      : partition_sides_(nodes),
        latest_sent_(nodes, std::vector<std::int64_t>(nodes)),
        random_{random},
        coverage_{coverage} {}

  void send(const message& m) {
    if (random_.one_in(20)) {
      coverage_.count("messages duplicated");
      enqueue(m);
    }
    enqueue(m);
  }

  /// A message that has arrived by `now`.
  std::optional<message> take_arrived(std::int64_t now) {
    while (!in_flight_.empty() && in_flight_.begin()->first <= now) {
      const auto entry = in_flight_.extract(in_flight_.begin());
      const message& m = entry.mapped();
      if (partition_sides_[m.from] != partition_sides_[m.to]) {
        coverage_.count("messages lost to a partition");
        continue;
      }
      std::int64_t& latest = latest_sent_[m.from][m.to];
      coverage_.count("messages reordered", m.sent_at < latest);
      coverage_.count("messages over a second late", entry.key() - m.sent_at > second);
      latest = std::max(latest, m.sent_at);
      return m;
    }
    return {};
  }

  /// Splits the nodes in two, or more often heals the split.
  void repartition() {
    const bool split = random_.one_in(3);
    for (auto&& side : partition_sides_) side = split && random_.one_in(2);
  }

 private:
  std::uint64_t draw_max_delay() {
    if (random_.one_in(50)) return 5 * second;
    return random_.one_in(2) ? 20 * millisecond : millisecond;
  }

  void enqueue(const message& m) {
    const std::uint64_t longest = draw_max_delay();
    const std::int64_t due = m.sent_at + static_cast<std::int64_t>(random_.below(longest));
    in_flight_.emplace(due, m);
  }

  std::multimap<std::int64_t, message> in_flight_;
  std::vector<bool> partition_sides_;
  std::vector<std::vector<std::int64_t>> latest_sent_;  // of those delivered, by sender and receiver
  random_generator& random_;
  simulation_coverage& coverage_;
};

}  // namespace test

#endif
