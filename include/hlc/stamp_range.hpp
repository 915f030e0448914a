#ifndef HLC_STAMP_RANGE_HPP
#define HLC_STAMP_RANGE_HPP

#include "packing/concept.hpp"
#include "timestamp.hpp"

#include <cstdint>
#include <iterator>

namespace hlc {

/// Consecutive timestamps of one physical time, from clock::reserve. They are computed on access, not stored.
template <packing Packing>
class stamp_range {
 public:
  using value_type = timestamp<Packing>;

  class iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;
    using iterator_category = std::input_iterator_tag;
    using value_type = timestamp<Packing>;
    using difference_type = std::int64_t;
    using reference = value_type;
    using pointer = void;

    constexpr iterator() noexcept = default;

    constexpr value_type operator*() const noexcept {
      const auto counter = static_cast<std::uint32_t>(first_.counter() + index_);
      return {detail::in_range, {first_.physical(), counter, first_.node().value()}};
    }
    constexpr iterator& operator++() noexcept {
      ++index_;
      return *this;
    }
    constexpr iterator operator++(int) noexcept { return {first_, index_++}; }
    friend constexpr bool operator==(const iterator& a, const iterator& b) noexcept { return a.index_ == b.index_; }

   private:
    friend stamp_range;
    constexpr iterator(value_type first, std::uint64_t index) noexcept : first_{first}, index_{index} {}

    value_type first_;
    std::uint64_t index_ = 0;
  };

  constexpr stamp_range() noexcept = default;
  constexpr stamp_range(detail::in_range_t /*tag*/, value_type first, std::uint64_t size) noexcept
      : first_{first}, size_{size} {}

  [[nodiscard]] constexpr iterator begin() const noexcept { return {first_, 0}; }
  [[nodiscard]] constexpr iterator end() const noexcept { return {first_, size_}; }
  [[nodiscard]] constexpr std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }

  /// An index past the end throws hlc::exception, since the clock may issue that timestamp to another caller.
  constexpr value_type operator[](std::uint64_t index) const {
    if (index >= size_) {
      detail::fail(
          detail::make_error(errc::out_of_range, "stamp_range: index {} is not below the size of {}", index, size_));
    }
    return *iterator{first_, index};
  }
  [[nodiscard]] constexpr value_type front() const { return (*this)[0]; }
  [[nodiscard]] constexpr value_type back() const { return (*this)[size_ - 1]; }

 private:
  value_type first_;
  std::uint64_t size_ = 0;
};

}  // namespace hlc

#endif
