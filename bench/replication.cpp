// The write tracker, version vectors and registers.
#include "support.hpp"
#include "ticks.hpp"

#include <hlc/mv_register.hpp>
#include <hlc/version_vector.hpp>
#include <hlc/write_tracker.hpp>

#include <algorithm>

namespace bench {
namespace {

using stamp = hlc::timestamp<hlc::text29>;
using vector = hlc::version_vector<>;

template <class Call>
void add_tracker(row_kind where, const std::string& name, Call call) {
  add_row(where, "write_tracker " + name, "", [call] {
    hlc::clock<> clk{self, defaults};
    hlc::write_tracker tracker{clk};
    std::vector<hlc::tracked_write<hlc::text29>> in_flight(10'000);
    for (auto& write : in_flight) write = tracker.start().value();
    return time_call([&tracker, call] { return call(tracker); }, burst, await_next_millisecond);
  });
}

/// One write by each of that many replicas, in order of timestamp.
std::vector<hlc::dot<>> generate_concurrent_writes(std::size_t replicas) {
  auto timestamps = generate_timestamps<hlc::text29>(replicas);
  std::ranges::sort(timestamps);
  return transform_all(timestamps, [](stamp s) { return hlc::dot<>{s.node(), s}; });
}

void add_vectors() {
  add_row(extra, "version_vector merge, 100000 replicas", "", [] {
    const vector ours{generate_concurrent_writes(100'000)};
    const vector theirs{generate_concurrent_writes(100'001)};
    vector merged;
    return time_work(1, [&] { merged.merge(theirs); }, [&] { merged = ours; });
  });
  add_row(extra, "version_vector parse, 100000 replicas", "", [] {
    return time_calls(std::vector{hlc::to_string(vector{generate_concurrent_writes(100'000)})},
                      [](const std::string& text) { return vector::parse(text); });
  });
}

void add_registers() {
  add_row(table, "mv_register assign, 3 replicas", "", [] {
    std::uint32_t turn = 0;
    hlc::dotted_version<> last;
    const auto versions = transform_all(generate_concurrent_writes(4096), [&](hlc::dot<> write) {
      return last = {last.history(), {hlc::node_id{turn++ % 3}, write.stamp}};
    });
    hlc::mv_register<int> held;
    return time_calls(versions, [&](const auto& version) { return held.assign(1, version); }, [&] { held = {}; });
  });
  add_row(table, "mv_register rebuilt, 10000 siblings", "", [] {
    const auto writes = generate_concurrent_writes(10'000);
    const vector replaced{transform_all(
        writes, [](hlc::dot<> write) { return hlc::dot<>{write.replica, stamp::make(1, 0, write.replica).value()}; })};
    return time_work(1, [&] {
      hlc::mv_register<int> held;
      for (const hlc::dot<>& write : writes) held.assign(1, {write == writes.back() ? replaced : vector{}, write});
      if (held.values().size() != writes.size()) throw std::runtime_error{"a sibling was lost"};
    });
  });
}

const rows added{[] {
  add_tracker(table, "start and finish", [](auto& tracker) { return tracker.start(); });
  add_tracker(extra, "settled", [](auto& tracker) { return tracker.settled(); });
  add_vectors();
  add_registers();
}};

}  // namespace
}  // namespace bench
