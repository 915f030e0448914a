#include "snapshots/offset_check.hpp"
#include "snapshots/store.hpp"
#include "support/catch.hpp"
#include "support/seed.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace {

using namespace std::chrono_literals;
using balances = std::array<std::int64_t, bank::account_count>;
using write_call = bank::timestamp (bank::store::*)(bank::account_id, bank::account_id, std::int32_t);
using read_call = bank::snapshot (bank::store::*)(std::size_t);

constexpr bank::account_id client_count = 3;
constexpr balances opening_balances{100, 100, 100, 100, 100, 100};

struct payment {
  bank::timestamp commit;
  bank::account_id from;
  bank::account_id to;
  std::int32_t amount;
};

struct history {
  std::vector<payment> payments;
  std::vector<bank::snapshot> reads;
  int stale_read_count = 0;
};

balances replay_payments(const history& combined, bank::timestamp until) {
  balances expected = opening_balances;
  for (const auto& [commit, from, to, amount] : combined.payments) {
    if (commit > until) continue;
    expected[from] -= amount;
    expected[to] += amount;
  }
  return expected;
}

/// Client n pays from any of accounts 0 to 2 into account 3 + n, which no other client writes. That balance only
/// increases, so a read is stale if it shows less than had been paid when it began. This check uses no timestamps.
/// Every read, stale or not, must have the correct total and match the payments up to its timestamp.
history run_clients(bank::store& store, write_call write, read_call read, int round_count) {
  std::array<std::atomic<std::int64_t>, client_count> paid{};
  const auto run_client = [&](bank::account_id client_index, std::uint64_t seed) {
    history client_history;
    std::mt19937_64 random{seed};
    for (int round = 0; round < round_count; ++round) {
      for (int i = 0; i < 3; ++i) {
        const auto from = static_cast<bank::account_id>(random() % client_count);
        const auto to = static_cast<bank::account_id>(client_count + client_index);
        const auto amount = static_cast<std::int32_t>(1 + random() % 9);
        client_history.payments.push_back({(store.*write)(from, to, amount), from, to, amount});
        paid[client_index] += amount;
      }
      const std::array<std::int64_t, client_count> finished{paid[0], paid[1], paid[2]};
      const bank::snapshot& snapshot = client_history.reads.emplace_back((store.*read)(random() % bank::shard_count));
      for (std::size_t n = 0; n < client_count; ++n) {
        if (snapshot.balances[client_count + n] < 100 + finished[n]) ++client_history.stale_read_count;
      }
    }
    return client_history;
  };

  std::array<std::future<history>, client_count> futures;
  for (bank::account_id n = 0; n < client_count; ++n) {
    futures[n] = std::async(std::launch::async, run_client, n, test::get_seed() + n);
  }
  history combined;
  for (std::future<history>& future : futures) {
    const history part = future.get();
    combined.payments.insert(combined.payments.end(), part.payments.begin(), part.payments.end());
    combined.reads.insert(combined.reads.end(), part.reads.begin(), part.reads.end());
    combined.stale_read_count += part.stale_read_count;
  }
  for (const bank::snapshot& snapshot : combined.reads) {
    REQUIRE(std::accumulate(snapshot.balances.begin(), snapshot.balances.end(), std::int64_t{0}) == 600);
    REQUIRE(snapshot.balances == replay_payments(combined, snapshot.read_at));
  }
  return combined;
}

}  // namespace

TEST_CASE("with restarts, every snapshot has the correct total and none is stale", "[threads]") {
  const std::chrono::milliseconds skew{GENERATE(1, 300'000)};
  bank::store store{{-skew, 0ms, skew}, 2 * skew};
  CHECK(run_clients(store, &bank::store::transfer, &bank::store::read, 400).stale_read_count == 0);
}

TEST_CASE("no snapshot includes half of a transfer that has a commit delay", "[threads]") {
  bank::store store{{0ms, 0ms, 0ms}, 1ms, 200us};
  CHECK(run_clients(store, &bank::store::transfer, &bank::store::read, 60).stale_read_count == 0);
}

TEST_CASE("without restarts or commit-wait, snapshots have the correct total but some are stale", "[threads]") {
  bank::store store{{-5min, 0min, 5min}, 10min};
  CHECK(run_clients(store, &bank::store::transfer, &bank::store::read_without_restarts, 400).stale_read_count > 0);
}

TEST_CASE("with commit-wait, no read without restarts is stale", "[threads]") {
  bank::store store{{-5ms, 0ms, 5ms}, 10ms};
  CHECK(run_clients(store, &bank::store::transfer_and_wait, &bank::store::read_without_restarts, 25).stale_read_count ==
        0);
}

TEST_CASE("read_as_of returns the balances at a timestamp or a wall time", "[threads]") {
  bank::store store{{-2ms, 0ms, 2ms}, 4ms};
  const history combined = run_clients(store, &bank::store::transfer, &bank::store::read, 40);
  std::size_t shard_index = 0;
  for (const payment& transfer : combined.payments) {
    shard_index = (shard_index + 1) % bank::shard_count;
    REQUIRE(store.read_as_of(shard_index, transfer.commit).balances == replay_payments(combined, transfer.commit));
    const bank::timestamp last_at_commit_time = bank::timestamp::last_at(transfer.commit.time()).value();
    REQUIRE(store.read_as_of(shard_index, last_at_commit_time).balances ==
            replay_payments(combined, last_at_commit_time));
  }
  CHECK(store.read_as_of(0, bank::timestamp{}).balances == opening_balances);
}

TEST_CASE("max_offset is safe only if the error bound is known and at most half of it") {
  CHECK(bank::check_offset(20'000us, 40ms).is_safe);
  const bank::offset_check exceeded = bank::check_offset(20'001us, 40ms);
  CHECK_FALSE(exceeded.is_safe);
  CHECK(exceeded.reason == "no: the system clock's error bound is 20001 us, and the limit is 20000 us");
  const bank::offset_check unknown = bank::check_offset(hlc::error{hlc::errc::unsynchronised, "no service"}, 40ms);
  CHECK_FALSE(unknown.is_safe);
  CHECK(unknown.reason == "unknown: no service");
}

TEST_CASE("an invalid transfer is rejected and changes nothing") {
  bank::store store{{0ms, 0ms, 0ms}, 1ms};
  CHECK_THROWS_AS(store.transfer(1, 1, 5), std::invalid_argument);
  CHECK_THROWS_AS(store.transfer(1, 6, 5), std::invalid_argument);
  CHECK_THROWS_AS(store.transfer(6, 1, 5), std::invalid_argument);
  CHECK(store.read(0).balances == opening_balances);
}
