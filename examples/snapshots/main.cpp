// Makes a transfer on the shard with the fastest clock and reads it through the shard with the slowest. It then checks
// the error bound of this machine's system clock.

#include "offset_check.hpp"
#include "store.hpp"

#include <hlc/wall_error.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <print>
#include <string_view>

namespace {

void print_snapshot(std::string_view label, const bank::snapshot& snapshot) {
  const std::int64_t total = std::reduce(snapshot.balances.begin(), snapshot.balances.end());
  std::print("{}:", label);
  for (const std::int64_t balance : snapshot.balances) std::print(" {}", balance);
  std::println(", total {}, restarts {}", total, snapshot.restart_count);
}

}  // namespace

int main() {
  using namespace std::chrono_literals;
  constexpr std::size_t slowest_shard = 0;

  // Restarts do not wait, so the skew can be large enough for the stale read to occur on every run.
  bank::store restarting_store{{-5min, 0min, 5min}, 10min};
  restarting_store.transfer(2, 5, 30);
  print_snapshot("stale, without restarts", restarting_store.read_without_restarts(slowest_shard));
  print_snapshot("current, with restarts", restarting_store.read(slowest_shard));

  // Commit-wait delays each writer by max_offset.
  constexpr auto max_offset = 40ms;
  bank::store waiting_store{{-20ms, 0ms, 20ms}, max_offset};
  const bank::timestamp first_commit = waiting_store.transfer_and_wait(2, 5, 30);
  print_snapshot("current, after commit-wait", waiting_store.read_without_restarts(slowest_shard));
  waiting_store.transfer_and_wait(5, 0, 7);
  print_snapshot("after a second transfer", waiting_store.read_without_restarts(slowest_shard));
  print_snapshot("as of the first", waiting_store.read_as_of(slowest_shard, first_commit));

  // The skews above are simulated. A real node should repeat this check periodically, and stop serving if it fails.
  const bank::offset_check check = bank::check_offset(hlc::wall_error(), max_offset);
  std::println("is a max_offset of {} ms safe on this machine? {}", max_offset.count(), check.reason);
}
