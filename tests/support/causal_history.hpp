#ifndef HLC_TESTS_SUPPORT_CAUSAL_HISTORY_HPP
#define HLC_TESTS_SUPPORT_CAUSAL_HISTORY_HPP

#include "common.hpp"

#include <hlc/version_vector.hpp>

#include <algorithm>
#include <array>
#include <bitset>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace test {

inline constexpr std::size_t history_length = 60;

/// A set of writes, by index. These explicit sets are the reference that version vectors are checked against.
using write_set = std::bitset<history_length>;

template <std::size_t N>
std::partial_ordering compare_by_inclusion(std::bitset<N> a, std::bitset<N> b) {
  if (a == b) return std::partial_ordering::equivalent;
  if ((a | b) == b) return std::partial_ordering::less;
  return (a | b) == a ? std::partial_ordering::greater : std::partial_ordering::unordered;
}

template <class P>
struct recorded_write {
  hlc::dotted_version<P> version;
  write_set seen;  ///< By its writer, before it wrote.
  write_set past;  ///< Those, and the write itself.
};

/// The times at which a reader's context could be pruned.
template <class P>
struct read_times {
  hlc::timestamp<P> stable;  ///< The gateway has every write up to this, and no gateway will issue another.
  hlc::timestamp<P> old;     ///< A fixed age before now.
};

/// Clients read and write one record through gateways, which have skewed wall clocks and sync at random. Each context
/// that is read goes through `shrink(context, read_times)`, which does not affect the rest of the history.
template <class P, class Shrink>
std::vector<recorded_write<P>> generate_history(std::mt19937_64& random, Shrink shrink) {
  struct client {
    hlc::version_vector<P> context;
    write_set seen;
  };
  struct gateway {
    hlc::clock<hlc::manual_source, P> clk{self, {.max_offset = hlc::unlimited}};
    write_set stored;
  };
  std::array<gateway, 5> gateways;
  std::array<client, 4> clients;
  std::vector<recorded_write<P>> writes;
  const auto pick_index = [&](const auto& items) { return static_cast<std::uint32_t>(random() % items.size()); };

  const auto compute_stable_timestamp = [&](const gateway& reader) {
    auto least_pending = gateways[0].clk.tick();  // the least timestamp that the reader may still receive
    for (gateway& replica : gateways) least_pending = (std::min)(least_pending, replica.clk.tick());
    for (std::size_t index = 0; index < writes.size(); ++index) {
      if (!reader.stored[index]) least_pending = (std::min)(least_pending, writes[index].version.write.stamp);
    }
    hlc::timestamp<P> stable;
    for (const recorded_write<P>& recorded : writes) {
      if (recorded.version.write.stamp < least_pending) stable = (std::max)(stable, recorded.version.write.stamp);
    }
    return stable;
  };

  for (std::int64_t now = t0; writes.size() < history_length; ++now) {
    for (gateway& replica : gateways) replica.clk.source().set(to_time_point(now + static_cast<int>(random() % 5)));
    const std::uint32_t id = pick_index(gateways);
    gateway& replica = gateways[id];
    client& user = clients[pick_index(clients)];
    if (const auto operation = random() % 6; operation < 3) {
      replica.stored |= gateways[pick_index(gateways)].stored;
    } else if (operation < 5) {
      for (std::size_t index = 0; index < writes.size(); ++index) {
        if (!replica.stored[index]) continue;
        user.context.merge(writes[index].version.history());
        user.seen |= writes[index].past;
      }
      shrink(user.context, read_times<P>{compute_stable_timestamp(replica), make_timestamp<P>(now - 20, 0)});
    } else {
      // A gateway receives the writes that a client has seen before it accepts the client's write.
      replica.stored |= user.seen;
      replica.clk.observe(user.context.floor()).value();
      for (const hlc::dot<P>& seen : user.context) replica.clk.observe(seen.stamp).value();
      replica.stored.set(writes.size());
      writes.push_back(
          {{user.context, {hlc::node_id{id}, replica.clk.tick()}}, user.seen, write_set{user.seen}.set(writes.size())});
    }
  }
  return writes;
}

inline constexpr auto keep_context = [](auto& /*context*/, auto /*times*/) {};
inline constexpr auto prune_stable = [](auto& context, auto times) { context.prune(times.stable); };

}  // namespace test

#endif
