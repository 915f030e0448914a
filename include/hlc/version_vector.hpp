#ifndef HLC_VERSION_VECTOR_HPP
#define HLC_VERSION_VECTOR_HPP

#include "detail/codec/scanner.hpp"
#include "interop/std_format.hpp"
#include "node_id.hpp"
#include "packing/concept.hpp"
#include "packing/text29.hpp"
#include "result.hpp"
#include "timestamp.hpp"

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hlc {

namespace detail {

inline error make_vector_text_size_error(std::size_t size, std::size_t max_text_size) noexcept {
  return make_error(errc::invalid_length, "version vector: text length {} exceeds max_text_size, {}", size,
                    max_text_size);
}

}  // namespace detail

/// Identifies one write: the replica that accepted it, and the timestamp that the replica's clock gave it.
template <packing Packing = text29>
struct dot {
  node_id replica;
  timestamp<Packing> stamp;

  friend constexpr bool operator==(const dot&, const dot&) = default;
};

/// The writes to one record that have been seen. It stores the greatest timestamp from each replica, which also covers
/// that replica's earlier writes. So a replica's writes must arrive in timestamp order.
///
/// Unlike timestamps, two vectors can be unordered: each covers a write that the other does not. Merging and comparing
/// are linear in the number of replicas. Not thread-safe.
template <packing Packing = text29>
class version_vector {
 public:
  /// The longest text that parse() reads and to_string() writes: 16 MiB, or 430,185 replicas with text29.
  static constexpr std::size_t max_text_size = std::size_t{16} << 20;

  version_vector() = default;

  /// Equivalent to add() for each write, in O(n log n) whatever their order.
  template <std::ranges::input_range Range>
    requires(!std::derived_from<std::remove_cvref_t<Range>, version_vector> &&
             std::convertible_to<std::ranges::range_reference_t<Range>, dot<Packing>>)
  explicit version_vector(Range&& writes) {  // NOLINT(*-forwarding-reference-overload): it takes no version_vector
    if constexpr (std::ranges::sized_range<Range>) dots_.reserve(static_cast<std::size_t>(std::ranges::size(writes)));
    for (const dot<Packing> write : writes) dots_.push_back(write);
    normalize_dots();
  }
  version_vector(std::initializer_list<dot<Packing>> writes) : dots_{writes} { normalize_dots(); }

  /// Reads what to_string() writes, in either case and with the entries in any order. Of two entries for one replica,
  /// the greater is kept. Text longer than max_text_size is `invalid_length`. An invalid byte or truncated text is
  /// `invalid_character`, with its position(). A timestamp that does not fit the packing is `out_of_range`, with the
  /// index of its entry as element().
  static result<version_vector> parse(std::string_view text) {
    if (text.size() > max_text_size) return detail::make_vector_text_size_error(text.size(), max_text_size);
    version_vector vector;
    if (text.empty()) return vector;

    detail::scanner input{text, "version vector", errc::invalid_character};
    for (std::size_t entry_index = 0;; ++entry_index) {
      const bool is_floor = input.skip('*');
      const node_id replica = is_floor ? node_id{} : input.read_field<node_id, 8>("a hex digit of a replica id");
      input.expect(':');
      const auto value = input.read_field<timestamp<Packing>, text_size<Packing>>("a valid timestamp character");
      if (!input.is_ok()) {
        const error& failure = input.finish().error();
        return failure.code() == errc::out_of_range ? failure.at_element(entry_index) : failure;
      }
      if (is_floor) {
        vector.floor_ = (std::max)(vector.floor_, value);
      } else {
        vector.dots_.push_back({replica, value});
      }
      if (input.is_at_end()) break;
      input.expect(',');
    }
    vector.normalize_dots();
    return vector;
  }

  /// Records a write, unless it is already covered.
  void add(dot<Packing> write) {
    const auto entry = find_lower_bound(dots_, write.replica);
    if (entry != dots_.end() && entry->replica == write.replica) {
      entry->stamp = (std::max)(entry->stamp, write.stamp);
    } else if (write.stamp > floor_) {
      dots_.insert(entry, write);
    }
  }

  /// The greatest timestamp of `replica` that is covered: its entry, or floor() if it has none.
  [[nodiscard]] timestamp<Packing> operator[](node_id replica) const noexcept {
    const auto entry = find_lower_bound(dots_, replica);
    return entry != end() && entry->replica == replica ? entry->stamp : floor_;
  }

  [[nodiscard]] bool covers(dot<Packing> write) const noexcept { return write.stamp <= (*this)[write.replica]; }

  /// Afterwards this covers every write that either vector covered. It keeps the greater floor.
  void merge(const version_vector& other) {
    std::vector<dot<Packing>> merged(size() + other.size());
    auto output = merged.begin();
    const timestamp<Packing> merged_floor = (std::max)(floor_, other.floor_);
    visit_replicas(*this, other, [&](node_id replica, timestamp<Packing> left, timestamp<Packing> right) {
      const timestamp<Packing> latest = (std::max)(left, right);
      if (latest > merged_floor) *output++ = {replica, latest};
    });
    dots_.assign(merged.begin(), output);
    floor_ = merged_floor;
  }

  /// Replaces the entries at or below `stable` with one floor(), which covers every timestamp up to `stable` from any
  /// replica.
  ///
  /// Call it only on a vector that already covers all of those writes: a reader's context, at a replica that has
  /// received every write up to `stable` and will accept no more. covers() is then unchanged for every write that
  /// exists. Never prune the context of a stored version, which would then cover writes that its writer did not see.
  void prune(timestamp<Packing> stable) noexcept {
    floor_ = (std::max)(floor_, stable);
    std::erase_if(dots_, [this](const dot<Packing>& entry) { return entry.stamp <= floor_; });
  }

  /// The zero timestamp, which no clock issues, until the vector is pruned. It never decreases.
  [[nodiscard]] timestamp<Packing> floor() const noexcept { return floor_; }

  /// The entries above floor(), sorted by replica. To store a vector, keep these and floor(), or its text.
  [[nodiscard]] auto begin() const noexcept { return dots_.begin(); }
  [[nodiscard]] auto end() const noexcept { return dots_.end(); }
  [[nodiscard]] std::size_t size() const noexcept { return dots_.size(); }
  [[nodiscard]] bool empty() const noexcept { return dots_.empty(); }

  friend bool operator==(const version_vector&, const version_vector&) = default;

  /// `less` if `b` covers a strict superset of what `a` covers; `unordered` if each covers something that the other
  /// does not. A floor also covers timestamps that were never issued, so pruning can make two equal vectors unequal, or
  /// two ordered ones `unordered`. But `a <= b` always means that `b` has seen every write that `a` has.
  friend std::partial_ordering operator<=>(const version_vector& a, const version_vector& b) noexcept {
    bool is_behind = a.floor_ < b.floor_;
    bool is_ahead = b.floor_ < a.floor_;
    visit_replicas(a, b, [&](node_id /*replica*/, timestamp<Packing> left, timestamp<Packing> right) {
      if (left == right) return;
      if (left < right) {
        is_behind = true;
      } else {
        is_ahead = true;
      }
    });
    if (is_behind) return is_ahead ? std::partial_ordering::unordered : std::partial_ordering::less;
    return is_ahead ? std::partial_ordering::greater : std::partial_ordering::equivalent;
  }

 private:
  template <packing>
  friend struct dotted_version;

  /// Establishes the invariant of dots_, from dots in any order.
  void normalize_dots() {
    std::ranges::sort(dots_, [](const dot<Packing>& a, const dot<Packing>& b) {
      return a.replica != b.replica ? a.replica.value() < b.replica.value() : a.stamp > b.stamp;
    });
    const auto duplicates = std::ranges::unique(dots_, {}, &dot<Packing>::replica);
    dots_.erase(duplicates.begin(), duplicates.end());
    prune(floor_);
    dots_.shrink_to_fit();
  }

  /// Dots is dots_, const or not.
  template <class Dots>
  [[nodiscard]] static auto find_lower_bound(Dots& dots, node_id replica) noexcept {
    return std::ranges::partition_point(
        dots, [replica](const dot<Packing>& entry) { return entry.replica.value() < replica.value(); });
  }

  /// Calls `visit(replica, a[replica], b[replica])` for each replica that has an entry in either vector, in order.
  template <class Visit>
  static void visit_replicas(const version_vector& a, const version_vector& b, Visit visit) {
    auto left = a.begin();
    auto right = b.begin();
    while (left != a.end() && right != b.end()) {
      const bool is_in_a = left->replica.value() <= right->replica.value();
      const bool is_in_b = right->replica.value() <= left->replica.value();
      visit(is_in_a ? left->replica : right->replica, is_in_a ? left->stamp : a.floor_,
            is_in_b ? right->stamp : b.floor_);
      if (is_in_a) ++left;
      if (is_in_b) ++right;
    }
    for (; left != a.end(); ++left) visit(left->replica, left->stamp, b.floor_);
    for (; right != b.end(); ++right) visit(right->replica, a.floor_, right->stamp);
  }

  std::vector<dot<Packing>> dots_;  // At most one for each replica, sorted by replica, and all above floor_.
  timestamp<Packing> floor_;
};

template <std::ranges::input_range Range>
version_vector(Range&&) -> version_vector<typename decltype(std::ranges::range_value_t<Range>::stamp)::packing_type>;

/// Comma-separated entries of the form `replica:timestamp`, sorted by replica. A floor comes first, with `*` as its
/// replica. A vector that covers nothing is the empty string, and equal vectors have equal text.
///
///     *:001791792000000-0000,3F2A9C1B:001791792000123-000A,9D04E6A2:001791792000124-0000
///
/// Throws hlc::exception, as `invalid_length`, if the text would be too long for parse().
template <packing Packing>
std::string to_string(const version_vector<Packing>& vector) {
  constexpr std::size_t max_text_size = version_vector<Packing>::max_text_size;
  std::string text;
  const auto append_entry = [&](std::string_view replica, timestamp<Packing> value) {
    if (!text.empty()) text += ',';
    text += replica;
    text += ':';
    text += std::string_view{detail::text_traits<timestamp<Packing>>::to_text(value)};
    if (text.size() > max_text_size) detail::fail(detail::make_vector_text_size_error(text.size(), max_text_size));
  };
  if (vector.floor() != timestamp<Packing>{}) append_entry("*", vector.floor());
  for (const dot<Packing>& entry : vector) append_entry(to_string(entry.replica), entry.stamp);
  return text;
}

template <packing Packing>
struct detail::text_traits<version_vector<Packing>> : detail::text_from_to_string {};

/// One version of a record: what its writer had read, and the write itself. Storing the two separately shows that two
/// clients which wrote through one replica were concurrent, where a vector alone would order them.
///
/// A reader's context is the merged history() of *all* the versions that its replica held for the record. Observe its
/// floor() and its entries before issuing the write's timestamp, because only those earlier than the write count.
template <packing Packing = text29>
struct dotted_version {
  version_vector<Packing> context;
  dot<Packing> write;

  /// The part of the context that is earlier than the write, so that no two writes can replace each other. Any other
  /// entry is dropped and not lowered, since a lowered entry would still cover writes that the writer did not see.
  [[nodiscard]] version_vector<Packing> replaced() const {
    version_vector<Packing> earlier = context.floor() < write.stamp ? context : version_vector<Packing>{};
    std::erase_if(earlier.dots_, [this](const dot<Packing>& entry) { return entry.stamp >= write.stamp; });
    return earlier;
  }

  /// replaced(), and the write itself.
  [[nodiscard]] version_vector<Packing> history() const {
    version_vector<Packing> writes = replaced();
    writes.add(write);
    return writes;
  }

  friend bool operator==(const dotted_version& a, const dotted_version& b) noexcept { return a.write == b.write; }

  /// `less` if the writer of `b` had seen `a`; `unordered` is a conflict.
  friend std::partial_ordering operator<=>(const dotted_version& a, const dotted_version& b) noexcept {
    if (a == b) return std::partial_ordering::equivalent;
    if (b.replaces(a.write)) return std::partial_ordering::less;
    return a.replaces(b.write) ? std::partial_ordering::greater : std::partial_ordering::unordered;
  }

 private:
  /// Equivalent to replaced().covers(other), without the copy.
  [[nodiscard]] bool replaces(dot<Packing> other) const noexcept {
    const auto covers_other = [&](timestamp<Packing> seen) { return other.stamp <= seen && seen < write.stamp; };
    return covers_other(context[other.replica]) || covers_other(context.floor());
  }
};

}  // namespace hlc

#ifdef __cpp_lib_format_ranges
/// A vector is a range of dots, but is formatted as its text even if the program has a formatter for dots.
template <hlc::packing Packing>
inline constexpr std::range_format std::format_kind<hlc::version_vector<Packing>> = std::range_format::disabled;
#endif

#endif
