// durable_clock::open on any stored bytes, against an independent parser of the format. Each input is tried as it is,
// and again with a correct checksum and more and more of a correct header, so that the fields behind are reached.

#include "../support/hybrid_time.hpp"
#include "../support/memory_storage.hpp"
#include "../support/require.hpp"
#include "input.hpp"

#include <hlc/durable.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace test {
namespace {

using file = std::vector<std::uint8_t>;

/// The magic, version 1, and 1,000 units a second.
constexpr std::array<std::uint8_t, 16> header{'H', 'L', 'C', 'S', 'T', 'A', 'T', 'E', 0, 0, 0, 1, 0, 0, 0x03, 0xE8};

constexpr std::array<std::uint32_t, 256> crc_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (int bit = 0; bit < 8; ++bit) remainder = remainder % 2 == 1 ? (remainder / 2) ^ 0xEDB88320 : remainder / 2;
    table[byte] = remainder;
  }
  return table;
}();

constexpr std::uint32_t crc32(std::span<const std::uint8_t> bytes) {
  std::uint32_t remainder = 0xFFFFFFFF;
  for (const std::uint8_t byte : bytes) remainder = crc_table[(remainder ^ byte) % 256] ^ (remainder / 256);
  return ~remainder;
}
static_assert(crc32(std::array<std::uint8_t, 9>{'1', '2', '3', '4', '5', '6', '7', '8', '9'}) == 0xCBF43926);

/// That much of the header, then `body`, then their checksum.
file add_header_and_checksum(std::size_t header_bytes, const file& body) {
  file bytes(header.begin(), header.begin() + static_cast<std::ptrdiff_t>(header_bytes));
  bytes.insert(bytes.end(), body.begin(), body.end());
  const std::uint32_t checksum = crc32(bytes);
  for (const int shift : {24, 16, 8, 0}) bytes.push_back(static_cast<std::uint8_t>(checksum >> shift));
  return bytes;
}

struct recovered_state {
  std::uint64_t node;
  hybrid_time state;
};

/// What a clock whose greatest state is `end`, and which may require a node id, must return for a file.
std::variant<recovered_state, hlc::errc> compute_expected_result(const file& bytes, hybrid_time end,
                                                                 std::optional<hlc::node_id> required_node) {
  const std::span all{bytes};
  if (all.size() < 16 || !std::ranges::equal(all.first(8), std::span{header}.first(8)) ||
      input{all.last(4)}.number(4) != crc32(all.first(all.size() - 4))) {
    return hlc::errc::storage_damaged;
  }
  input in{all.subspan(8)};
  const std::uint64_t version = in.number(4);
  if (version > 1) return hlc::errc::storage_mismatch;
  if (version == 0 || all.size() != 44) return hlc::errc::storage_damaged;
  const std::uint64_t units_per_second = in.number(4);
  const std::uint64_t node = in.number(4);
  const hybrid_time bound{in.number(8), in.number(4)};
  const bool is_clean_close = in.number(8) == 0;
  if (units_per_second != 1000 || (required_node && required_node->value() != node) || bound.physical > end.physical) {
    return hlc::errc::storage_mismatch;
  }
  if (is_clean_close && bound.counter <= end.counter) return recovered_state{node, bound};
  return recovered_state{node, bound.physical == end.physical ? end : hybrid_time{bound.physical + 1, 0}};
}

/// A wall time past every upper bound, so that open has nothing to wait for.
struct end_of_time_source {
  static auto now() { return std::chrono::sys_time<std::chrono::duration<std::uint64_t, std::milli>>::max(); }
};

template <class P>
void check_open(const file& bytes, hybrid_time end, std::optional<hlc::node_id> required_node) {
  const auto expected_result = compute_expected_result(bytes, end, required_node);
  const auto* expected = std::get_if<recovered_state>(&expected_result);
  // No wall time is past the last time, so there open would correctly wait for the whole stored window.
  if (expected != nullptr && expected->state.physical == UINT64_MAX) return;

  const std::span stored = std::as_bytes(std::span{bytes});
  test::disk medium{std::vector<std::byte>(stored.begin(), stored.end())};
  const hlc::stored_bytes before = medium.get_bytes();
  const auto open = [&] {
    return hlc::durable_clock<end_of_time_source, P>::open(
        test::memory_storage{&medium}, {.max_offset = std::chrono::seconds{1}}, {.node = required_node});
  };
  if (expected == nullptr) {
    const auto rejected = open();
    require(!rejected, "an invalid file was accepted");
    require(rejected.error().code() == std::get<hlc::errc>(expected_result), "the error has the wrong code");
    require(rejected.error().message().starts_with("row 1: "), "the error does not name the storage");
    return require(medium.get_bytes() == before, "a rejected file was changed");
  }
  for (const char* description : {"the given file", "the file that closing wrote"}) {
    const auto opened = open();
    require(opened.has_value(), description, " was rejected");
    require(to_hybrid_time(opened->last()) == expected->state, description, " does not resume at ", expected->state);
    require(opened->node().value() == expected->node, description, " gives another node");
  }
}

void check_each_clock(const file& bytes) {
  check_open<hlc::text29>(bytes, {0xFFFF'FFFF'FFFF, 0xFFFF}, std::nullopt);
  check_open<hlc::text29>(bytes, {0xFFFF'FFFF'FFFF, 0xFFFF}, hlc::node_id{1});
  check_open<hlc::wide96>(bytes, {UINT64_MAX, 0xFFFF'FFFF}, std::nullopt);
}

}  // namespace
}  // namespace test

// The files of a closed clock and of a running one get every small corruption: each byte value, truncation and padding.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace test;
  const auto check_file = [](const std::string& bytes) { check_each_clock({bytes.begin(), bytes.end()}); };
  for (const std::uint8_t window : file{0, 250}) {
    file body{0, 0, 0, 1, 0, 0, 0x01, 0xA1, 0x2F, 0x20, 0x2C, 0x7B};  // Node 1, and a time in 2026.
    body.resize(24);
    body.back() = window;
    const file valid = add_header_and_checksum(header.size(), body);
    const std::string text(valid.begin(), valid.end());
    sweep(text, check_file);
    const std::string padded = text + std::string(text.size(), '\0');
    for (std::size_t size = 0; size <= padded.size(); ++size) check_file(padded.substr(0, size));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace test;
  file body(data, data + size);
  check_each_clock(body);
  for (const std::size_t header_bytes : {0U, 8U, 12U}) check_each_clock(add_header_and_checksum(header_bytes, body));
  body.resize(24);
  check_each_clock(add_header_and_checksum(header.size(), body));
  return 0;
}
