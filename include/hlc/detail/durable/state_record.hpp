#ifndef HLC_DETAIL_DURABLE_STATE_RECORD_HPP
#define HLC_DETAIL_DURABLE_STATE_RECORD_HPP

#include "../../result.hpp"
#include "../clock/update_rule.hpp"
#include "../codec/bytes.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hlc::detail {

/// What a durable clock stores. docs/durable.md specifies the format, which every later release must read.
struct state_record {
  static constexpr std::uint32_t version = 1;
  static constexpr std::size_t size = 44;
  static constexpr std::size_t max_size = 4096;  ///< Of any version.

  std::uint32_t units_per_second = 0;
  std::uint32_t node = 0;
  /// After a clean close, the exact state. Otherwise `physical` is the last time below the upper bound.
  clock_state state;
  /// How far ahead of the clock the upper bound was set, in units. It is 0 after a clean close, and only then.
  std::uint64_t max_recovery_wait = 0;

  [[nodiscard]] constexpr bool is_clean_close() const noexcept { return max_recovery_wait == 0; }

  [[nodiscard]] std::array<std::byte, size> encode() const noexcept {
    std::array<std::byte, size> bytes{};
    std::ranges::copy(std::as_bytes(std::span{magic}), bytes.begin());
    store_big<4>(&bytes[version_offset], version);
    store_big<4>(&bytes[unit_offset], units_per_second);
    store_big<4>(&bytes[node_offset], node);
    store_big<8>(&bytes[physical_offset], state.physical);
    store_big<4>(&bytes[counter_offset], state.counter);
    store_big<8>(&bytes[recovery_wait_offset], max_recovery_wait);
    store_big<4>(&bytes[size - checksum_size], compute_checksum(bytes));
    return bytes;
  }

  static result<state_record> decode(std::span<const std::byte> bytes) noexcept {
    if (const result<void> intact = check_integrity(bytes); !intact) return intact.error();

    const std::uint32_t stored_version = load_uint32(bytes, version_offset);
    if (stored_version > version) {
      return make_error(errc::storage_mismatch, "the state has format version {}, but this release reads up to {}",
                        stored_version, version);
    }
    if (stored_version != version || bytes.size() != size) {
      return make_error(errc::storage_damaged, "the state is corrupt: no format has version {} and a size of {} bytes",
                        stored_version, bytes.size());
    }
    return state_record{.units_per_second = load_uint32(bytes, unit_offset),
                        .node = load_uint32(bytes, node_offset),
                        .state = {load_big<8>(&bytes[physical_offset]), load_uint32(bytes, counter_offset)},
                        .max_recovery_wait = load_big<8>(&bytes[recovery_wait_offset])};
  }

 private:
  static constexpr std::string_view magic = "HLCSTATE";
  static constexpr std::size_t version_offset = 8;
  static constexpr std::size_t unit_offset = 12;
  static constexpr std::size_t node_offset = 16;
  static constexpr std::size_t physical_offset = 20;
  static constexpr std::size_t counter_offset = 28;
  static constexpr std::size_t recovery_wait_offset = 32;
  static constexpr std::size_t checksum_size = 4;
  static constexpr std::size_t min_size = 16;  // of any version: the magic number, the version and the checksum

  /// Checks what all versions have in common, so that a newer version is never mistaken for corruption.
  static result<void> check_integrity(std::span<const std::byte> bytes) noexcept {
    const std::size_t prefix_size = (std::min)(bytes.size(), magic.size());
    if (!std::ranges::equal(bytes.first(prefix_size), std::as_bytes(std::span{magic}).first(prefix_size))) {
      return make_error(errc::storage_damaged, "the data is not a clock's state: it does not start with HLCSTATE");
    }
    if (bytes.size() > max_size) {
      return make_error(errc::storage_damaged, "the data is not a clock's state: its size exceeds {} bytes", max_size);
    }
    if (bytes.size() >= min_size && load_uint32(bytes, bytes.size() - checksum_size) == compute_checksum(bytes)) {
      return {};
    }
    if (bytes.size() < size) {
      return make_error(errc::storage_damaged, "the state is truncated: its size is {} bytes, expected {}",
                        bytes.size(), size);
    }
    return make_error(errc::storage_damaged, "the state is corrupt: the stored checksum is {}, expected {}",
                      load_uint32(bytes, bytes.size() - checksum_size), compute_checksum(bytes));
  }

  static std::uint32_t load_uint32(std::span<const std::byte> bytes, std::size_t offset) noexcept {
    return static_cast<std::uint32_t>(load_big<4>(&bytes[offset]));
  }

  /// The CRC-32, as in zlib, of all of `record` but its checksum field.
  static std::uint32_t compute_checksum(std::span<const std::byte> record) noexcept {
    constexpr std::uint32_t reversed_polynomial = 0xEDB88320;
    std::uint32_t crc = UINT32_MAX;
    for (const std::byte byte : record.first(record.size() - checksum_size)) {
      crc ^= std::to_integer<std::uint32_t>(byte);
      for (int bit = 0; bit < 8; ++bit) {
        const bool is_low_bit_set = (crc & 1) != 0;
        crc >>= 1;
        if (is_low_bit_set) crc ^= reversed_polynomial;
      }
    }
    return ~crc;
  }
};

}  // namespace hlc::detail

#endif
