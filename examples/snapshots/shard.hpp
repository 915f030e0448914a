#ifndef HLC_EXAMPLES_SNAPSHOTS_SHARD_HPP
#define HLC_EXAMPLES_SNAPSHOTS_SHARD_HPP

#include <hlc/hlc.hpp>
#include <hlc/write_tracker.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>
#include <span>

namespace bank {

using timestamp = hlc::timestamp<hlc::wide96>;
using account_id = std::uint8_t;

/// Simulates a system clock with a constant skew. It advances with the steady clock, so that a step of the host's
/// system clock cannot add to the skew.
struct skewed_source {
  std::chrono::milliseconds skew;

  [[nodiscard]] auto now() const {
    static const auto origin = std::chrono::system_clock::now() - std::chrono::steady_clock::now().time_since_epoch();
    return origin + std::chrono::steady_clock::now().time_since_epoch() + skew;
  }
};

struct version {
  timestamp written_at;
  std::int64_t balance;
};

/// Every version of a shard's accounts. As in an ordered key-value store, a key is a byte string: the account id and
/// then the encoded timestamp, which sorts as timestamps do. Each call is atomic.
class version_table {
 public:
  void put_version(account_id account, version added) {
    const std::scoped_lock lock{mutex_};
    rows_.emplace(make_key(account, added.written_at), added.balance);
  }

  /// Returns the newest version at or before `upper_bound`. The account must have one.
  [[nodiscard]] version find_newest(account_id account, timestamp upper_bound) const {
    const std::scoped_lock lock{mutex_};
    const auto& [key, balance] = *std::prev(rows_.upper_bound(make_key(account, upper_bound)));
    const timestamp written_at = timestamp::decode(std::span{key}.subspan<sizeof(account_id)>()).value();
    return {written_at, balance};
  }

 private:
  using key_type = std::array<std::byte, sizeof(account_id) + sizeof(timestamp::encoded_type)>;

  static key_type make_key(account_id account, timestamp written_at) {
    key_type key{std::byte{account}};
    std::ranges::copy(written_at.encode(), key.begin() + sizeof(account_id));
    return key;
  }

  mutable std::mutex mutex_;
  std::map<key_type, std::int64_t> rows_;
};

/// Simulates one machine. It has no shard-wide lock, so writes to different accounts overlap and may commit out of
/// timestamp order. The tracker tells a reader when all writes up to its timestamp are in the table.
struct shard {
  shard(std::chrono::milliseconds skew, std::chrono::milliseconds max_offset)
      : clock{{.max_offset = max_offset}, skewed_source{skew}} {}

  hlc::clock<skewed_source, hlc::wide96> clock;
  hlc::write_tracker<decltype(clock)> writes{clock};
  version_table versions;
};

}  // namespace bank

#endif
