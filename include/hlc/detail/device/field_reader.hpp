#ifndef HLC_DETAIL_DEVICE_FIELD_READER_HPP
#define HLC_DETAIL_DEVICE_FIELD_READER_HPP

#include "../../result.hpp"
#include "../codec/scanner.hpp"
#include "../config.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hlc::detail {

/// Reads the text of a draft or a device_state, in any format version: the version, the fields, and the packing's
/// units per second, as decimal numbers with colons between them. Errors are kept until finish().
class field_reader {
 public:
  field_reader(std::string_view text, const char* subject) noexcept : input_{text, subject}, subject_{subject} {}

  /// Returns 0 unless the version is from 1 to `latest_version`.
  std::uint64_t read_version(std::uint64_t latest_version) noexcept {
    const std::uint64_t version = input_.read_canonical_decimal();
    if (version >= 1 && version <= latest_version) return version;
    input_.fail(make_error(errc::storage_mismatch, "{}: the format version is {}, expected 1 to {}", subject_, version,
                           latest_version));
    return 0;
  }

  HLC_NOINLINE std::uint64_t read_field(std::uint64_t max_value) noexcept {
    input_.expect(':');
    const std::size_t position = input_.get_position();
    const std::uint64_t value = input_.read_canonical_decimal();
    if (value <= max_value) return value;
    if (overflow_.position == 0) overflow_ = {position, value, max_value};
    return 0;
  }

  /// A field that is out of range is reported last, because a text in another unit has other ranges.
  result<void> finish(std::uint64_t expected_units_per_second) noexcept {
    const std::uint64_t units_per_second = read_field(UINT64_MAX);
    input_.finish();
    if (units_per_second != expected_units_per_second) {
      input_.fail(make_error(errc::storage_mismatch, "{}: units_per_second is {}, expected {}", subject_,
                             units_per_second, expected_units_per_second));
    }
    if (overflow_.position != 0) {
      input_.fail(make_error(errc::out_of_range, "{}: the value {} at position {} exceeds {}", subject_,
                             overflow_.value, overflow_.position, overflow_.max_value));
    }
    return input_.finish();
  }

 private:
  struct field_overflow {
    std::size_t position = 0;  ///< No field starts at 0.
    std::uint64_t value = 0;
    std::uint64_t max_value = 0;
  };

  scanner input_;
  const char* subject_;
  field_overflow overflow_;
};

}  // namespace hlc::detail

#endif
