#ifndef HLC_MV_REGISTER_HPP
#define HLC_MV_REGISTER_HPP

#include "detail/config.hpp"
#include "error.hpp"
#include "packing/concept.hpp"
#include "packing/text29.hpp"
#include "version_vector.hpp"

#include <bit>
#include <compare>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

namespace hlc {

/// A multi-value register. A write replaces the values that its writer had read. Any others remain as its siblings,
/// until a writer that has read them replaces them.
///
///     auto read = cart.context();         // sent to the client with cart.values()
///     clk.observe(read.floor()).value();  // when the client writes
///     for (auto seen : read) clk.observe(seen.stamp).value();
///     cart.assign("eggs", {read, {clk.node(), clk.tick()}});
///
/// Replicas that have received the same writes converge, whatever the order and duplication. Each replica needs its
/// own id, and must assign its own writes in timestamp order. Not thread-safe.
///
/// A call that throws changes nothing, unless T is move-only and its move throws.
template <std::movable T, packing Packing = text29>
class mv_register {
 public:
  /// Returns whether the value was kept. It is not if the register already has this write, or one that replaced it. A
  /// context entry that is not earlier than the write is ignored, so that replica's values remain as siblings.
  ///
  /// Throws hlc::exception, as `invalid_argument`, if the version's context covers its own write, which would then be
  /// lost along with the values that it replaces. The cause is a clock that has not observed the context.
  bool assign(T value, const dotted_version<Packing>& version) {
    if (version.context.covers(version.write)) detail::fail(make_covered_write_error(version));
    mv_register incoming;
    incoming.values_.push_back(std::move(value));
    incoming.writes_.push_back(version.write);
    incoming.replaced_ = version.replaced();
    const bool is_newest = writes_.empty() || is_before(writes_.back(), version.write);
    if (!is_newest || !std::is_lteq(incoming.replaced_ <=> replaced_)) return merge_from(std::move(incoming));

    // The write sorts last and replaces nothing new, so the existing siblings need not move.
    writes_.reserve(std::bit_ceil(writes_.size() + 1));
    return try_append(incoming, 0);
  }

  /// Returns whether a new value from `other` was kept. Merging is commutative, associative and idempotent.
  bool merge(const mv_register& other)
    requires std::copyable<T>
  {
    return merge_from(other);
  }

  /// The siblings, sorted by timestamp and then by replica. There are none before the first write, and more than one
  /// is a conflict.
  [[nodiscard]] const std::vector<T>& values() const noexcept { return values_; }

  /// What a reader of values() has seen, to pass back with its next write. It may be pruned.
  [[nodiscard]] version_vector<Packing> context() const {
    version_vector<Packing> seen{writes_};
    seen.merge(replaced_);
    return seen;
  }

  /// The write of each value, and the writes that have been replaced. To store or send a register, keep these with
  /// values(). `assign(values()[i], {replaced(), writes()[i]})` for each i in turn then rebuilds it.
  [[nodiscard]] const std::vector<dot<Packing>>& writes() const noexcept { return writes_; }
  [[nodiscard]] const version_vector<Packing>& replaced() const noexcept { return replaced_; }

  friend bool operator==(const mv_register& a, const mv_register& b)
    requires std::equality_comparable<T>
  {
    return a.writes_ == b.writes_ && a.replaced_ == b.replaced_ && a.values_ == b.values_;
  }

 private:
  HLC_COLD static error make_covered_write_error(const dotted_version<Packing>& version) noexcept {
    using unit = typename Packing::unit;
    const dot<Packing> write = version.write;
    const timestamp<Packing> covered = version.context[write.replica];
    return detail::make_error(
        errc::invalid_argument,
        "assign: the write (replica {}, time {}, counter {}) is not later than its context (time {}, counter {})",
        detail::as_node(write.replica.value()), detail::as_time<unit>(write.stamp.physical()), write.stamp.counter(),
        detail::as_time<unit>(covered.physical()), covered.counter());
  }

  /// Keeps each write of either register that neither has replaced.
  bool merge_from(mv_register other) {
    mv_register merged;
    merged.replaced_ = replaced_;
    merged.replaced_.merge(other.replaced_);
    merged.values_.reserve(values_.size() + other.values_.size());  // Nothing may throw once a value has moved.
    merged.writes_.reserve(writes_.size() + other.writes_.size());

    bool has_new_value = false;
    std::size_t index = 0;
    for (std::size_t other_index = 0; other_index < other.writes_.size(); ++other_index) {
      // Of two equal writes the local one goes first, so the other does not count as new.
      for (; index < writes_.size() && !is_before(other.writes_[other_index], writes_[index]); ++index) {
        merged.try_append(*this, index);
      }
      has_new_value |= merged.try_append(other, other_index);
    }
    for (; index < writes_.size(); ++index) merged.try_append(*this, index);
    *this = std::move(merged);
    return has_new_value;
  }

  /// Appends a write that sorts at or after the last one, unless it is a duplicate or has been replaced.
  bool try_append(mv_register& source, std::size_t index) {
    const dot<Packing> write = source.writes_[index];
    if (replaced_.covers(write) || (!writes_.empty() && writes_.back() == write)) return false;
    auto&& value = source.values_[index];  // This is a proxy if T is bool.
    values_.push_back(std::move_if_noexcept(value));
    writes_.push_back(write);
    return true;
  }

  static bool is_before(dot<Packing> a, dot<Packing> b) noexcept {
    return a.stamp != b.stamp ? a.stamp < b.stamp : a.replica < b.replica;
  }

  std::vector<T> values_;
  std::vector<dot<Packing>> writes_;  // One for each value. replaced_ covers none of them.
  version_vector<Packing> replaced_;  // The union of what all received writes replace.
};

}  // namespace hlc

#endif
