#ifndef HLC_LWW_REGISTER_HPP
#define HLC_LWW_REGISTER_HPP

#include "node_id.hpp"
#include "timestamp.hpp"

#include <concepts>
#include <optional>
#include <utility>

namespace hlc {

/// A last-writer-wins register: a write with a greater (timestamp, writer) replaces the value, and an equal one does
/// not. Replicas that have received the same writes converge, whatever the order and duplication. Of two concurrent
/// writes, one is silently discarded; mv_register keeps both. Not thread-safe.
template <std::movable T, packing Packing = text29>
class lww_register {
 public:
  /// Returns whether the write won. Observe a remote timestamp in either case.
  constexpr bool assign(T value, timestamp<Packing> write_timestamp)
    requires Packing::has_node
  {
    return apply_write(std::move(value), write_timestamp, write_timestamp.node());
  }

  /// Timestamps without a node can be equal, so `writer` breaks the tie. Otherwise replicas would not converge.
  constexpr bool assign(T value, timestamp<Packing> write_timestamp, node_id writer)
    requires(!Packing::has_node)
  {
    return apply_write(std::move(value), write_timestamp, writer);
  }

  /// Returns whether `other` won.
  constexpr bool merge(const lww_register& other)
    requires std::copyable<T>
  {
    return other.value_ && apply_write(*other.value_, other.timestamp_, other.writer_);
  }

  /// Whether `other` holds a different value with the same timestamp and writer, which means that two nodes share an
  /// id. merge() cannot resolve that: each side keeps its own value. Choose one, and give one of the nodes a new id.
  [[nodiscard]] constexpr bool clashes(const lww_register& other) const
    requires std::equality_comparable<T>
  {
    return value_ && other.value_ && timestamp_ == other.timestamp_ && writer_ == other.writer_ &&
           *value_ != *other.value_;
  }

  /// Empty until the first write.
  [[nodiscard]] constexpr const std::optional<T>& value() const noexcept { return value_; }
  [[nodiscard]] constexpr timestamp<Packing> stamp() const noexcept { return timestamp_; }
  [[nodiscard]] constexpr node_id writer() const noexcept { return writer_; }

  friend constexpr bool operator==(const lww_register&, const lww_register&) = default;

 private:
  template <class Value>
  constexpr bool apply_write(Value&& value, timestamp<Packing> write_timestamp, node_id writer) {
    if (value_ && std::pair{write_timestamp, writer} <= std::pair{timestamp_, writer_}) return false;
    value_ = T(std::forward<Value>(value));  // The value is copied first, so a copy that throws changes nothing.
    timestamp_ = write_timestamp;
    writer_ = writer;
    return true;
  }

  std::optional<T> value_;
  timestamp<Packing> timestamp_;
  node_id writer_;
};

}  // namespace hlc

#endif
