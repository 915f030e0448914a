#ifndef HLC_EXAMPLES_SNAPSHOTS_STORE_HPP
#define HLC_EXAMPLES_SNAPSHOTS_STORE_HPP

#include "shard.hpp"

#include <hlc/snapshot.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <format>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace bank {

inline constexpr std::size_t shard_count = 3;
inline constexpr account_id account_count = 6;
inline constexpr std::int64_t opening_balance = 100;

struct snapshot {
  timestamp read_at;
  std::array<std::int64_t, account_count> balances{};
  int restart_count = 0;
};

/// Accounts on shards with skewed clocks. A read includes every transfer that finished before it began if transfer() is
/// paired with read(), or transfer_and_wait() with read_without_restarts(). `shard_index` selects the shard that
/// coordinates a read. Thread-safe.
class store {
 public:
  /// `max_offset` must be at least the difference between any two skews. Each transfer sleeps for `commit_delay`
  /// between its two writes, to simulate disk latency.
  store(const std::array<std::chrono::milliseconds, shard_count>& skews, std::chrono::milliseconds max_offset,
        std::chrono::microseconds commit_delay = {})
      : shards_{{{skews[0], max_offset}, {skews[1], max_offset}, {skews[2], max_offset}}}, commit_delay_{commit_delay} {
    for (account_id account = 0; account < account_count; ++account) {
      get_shard(account).versions.put_version(account, {timestamp{}, opening_balance});
    }
  }

  /// The debit and the credit get one timestamp, so a snapshot includes both or neither. Starting a write on each shard
  /// represents the first phase of a two-phase commit. A balance may become negative.
  timestamp transfer(account_id from, account_id to, std::int32_t amount) {
    if (from >= account_count || to >= account_count || from == to) {
      throw std::invalid_argument{std::format(
          "transfer: from is {} and to is {}, expected two different accounts below {}", from, to, account_count)};
    }
    shard& payer = get_shard(from);
    shard& payee = get_shard(to);
    const std::scoped_lock lock{account_mutexes_[from], account_mutexes_[to]};

    // The commit is later than every write to either account, and every read that either shard has served. The debit's
    // timestamp is earlier than the commit, so a reader at or after the commit waits on both shards.
    const auto debit = payer.writes.start().value();
    const auto credit = payee.writes.start(debit.stamp()).value();
    const timestamp commit = credit.stamp();
    payer.clock.observe(commit).value();

    add_to_balance(from, -std::int64_t{amount}, commit);
    std::this_thread::sleep_for(commit_delay_);
    add_to_balance(to, amount, commit);
    return commit;  // The destructors of `debit` and `credit` finish both writes.
  }

  /// Commit-wait: returns only when every shard's system clock is past the commit.
  timestamp transfer_and_wait(account_id from, account_id to, std::int32_t amount) {
    const timestamp commit = transfer(from, to, amount);
    hlc::wait_until_past(get_shard(from).clock, commit, timeout).value();
    return commit;
  }

  /// Returns the latest balances. A version within max_offset after the read's timestamp may be a finished write from a
  /// shard with a faster clock, so the read restarts at that version.
  snapshot read(std::size_t shard_index) {
    auto& clock = shards_.at(shard_index).clock;
    auto interval = hlc::uncertainty_interval<hlc::wide96>::make(clock.tick(), clock.max_offset()).value();
    snapshot result;
    account_id account = 0;
    while (account < account_count) {
      const version found = fetch_version(account, interval.read_at(), interval.limit());
      if (interval.classify(found.written_at) == hlc::visibility::visible) {
        result.balances[account] = found.balance;
        ++account;
      } else {
        interval.restart_at(found.written_at);
        ++result.restart_count;
        account = 0;
      }
    }
    result.read_at = interval.read_at();
    return result;
  }

  /// Ignores the uncertainty interval, so it can miss a transfer that did not use commit-wait.
  snapshot read_without_restarts(std::size_t shard_index) {
    return read_snapshot(shards_.at(shard_index).clock.tick());
  }

  /// Returns the balances as of `read_at`; for a wall time, pass timestamp::last_at(time). It first waits until
  /// `read_at` is past on every shard, because observing it earlier could advance the clocks beyond every system clock.
  snapshot read_as_of(std::size_t shard_index, timestamp read_at) {
    hlc::wait_until_past(shards_.at(shard_index).clock, read_at, timeout).value();
    return read_snapshot(read_at);
  }

 private:
  static constexpr std::chrono::seconds timeout{10};

  shard& get_shard(account_id account) { return shards_[account % shard_count]; }

  void add_to_balance(account_id account, std::int64_t amount, timestamp commit) {
    version_table& versions = get_shard(account).versions;
    const std::int64_t balance = versions.find_newest(account, commit).balance;
    versions.put_version(account, {commit, balance + amount});
  }

  snapshot read_snapshot(timestamp read_at) {
    snapshot result{read_at};
    for (account_id account = 0; account < account_count; ++account) {
      result.balances[account] = fetch_version(account, read_at, read_at).balance;
    }
    return result;
  }

  /// A shard's part of a read. It prevents new writes at or before `read_at`, waits for those in flight, and returns
  /// the newest version at or before `upper_bound`.
  version fetch_version(account_id account, timestamp read_at, timestamp upper_bound) {
    shard& owner = get_shard(account);
    owner.clock.observe(read_at).value();
    owner.writes.wait_until_settled(read_at, timeout).value();
    return owner.versions.find_newest(account, upper_bound);
  }

  std::array<shard, shard_count> shards_;
  std::array<std::mutex, account_count> account_mutexes_;  // Only writers lock, so that each sees the latest balance.
  std::chrono::microseconds commit_delay_;
};

}  // namespace bank

#endif
