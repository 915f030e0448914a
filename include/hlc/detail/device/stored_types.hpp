#ifndef HLC_DETAIL_DEVICE_STORED_TYPES_HPP
#define HLC_DETAIL_DEVICE_STORED_TYPES_HPP

#include "../../packing/text29.hpp"
#include "../../result.hpp"
#include "../codec/formatter.hpp"
#include "records.hpp"
#include "serialization.hpp"

#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

// The two values that an application stores for a device_clock.
namespace hlc {
namespace detail {

/// Gives the library's own code access to the record in a stored value.
struct record_access {
  template <class Stored>
  static constexpr auto& get_record(Stored& value) noexcept {
    return value.record_;
  }
};

/// Holds a record, and converts it to and from text. Self is the public type that derives from this.
template <class Self, class Record, packing P>
class stored_record {  // NOLINT(bugprone-crtp-constructor-accessibility): a private constructor would forbid Self{}
 public:
  /// The capacity that to_chars() needs: 20 digits and a colon for each field, the version and the unit.
  static constexpr std::size_t max_text_size = 21 * (field_count<Record> + 2);

  /// Reads what to_string() returns, or returned in an earlier release. A later format version or another unit is
  /// `storage_mismatch`.
  static result<Self> parse(std::string_view text) noexcept {
    Self value;
    const result<void> status = read_record<P>(text, value.record_);
    if (!status) return status.error();
    return value;
  }

  friend bool operator==(const stored_record&, const stored_record&) = default;

 private:
  friend record_access;

  Record record_;
};

}  // namespace detail

/// A record of when a write was made and what the device had seen by then, which device_clock turns into a timestamp.
template <packing Packing = text29>
struct draft : detail::stored_record<draft<Packing>, detail::draft_record<detail::estimate_unit<Packing>>, Packing> {};

/// All that a device_clock remembers. The default value is a new device.
template <packing Packing = text29>
struct device_state
    : detail::stored_record<device_state<Packing>, detail::device_record<detail::estimate_unit<Packing>>, Packing> {};

/// Writes the text of a draft or a device_state without allocating. Like std::to_chars, it adds no NUL.
template <class Self, class Record, packing P>
std::to_chars_result to_chars(char* first, char* last, const detail::stored_record<Self, Record, P>& value) noexcept {
  return detail::write_record<P>(first, last, detail::record_access::get_record(value));
}

template <class Self, class Record, packing P>
std::string to_string(const detail::stored_record<Self, Record, P>& value) {
  std::array<char, Self::max_text_size> text{};
  return {text.data(), hlc::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

template <packing P>
struct detail::text_traits<draft<P>> : detail::text_from_to_string {};

template <packing P>
struct detail::text_traits<device_state<P>> : detail::text_from_to_string {};

}  // namespace hlc

#endif
