#include "support/common.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using namespace std::chrono;
using namespace test;
using hlc::errc;
using hlc::packed64;
using hlc::text29;
using hlc::wide96;
using nanos = hlc::basic_wide<nanoseconds>;

/// Few enough timestamps to try them all.
template <class Unit, unsigned CounterBits, std::uint64_t MaxPhysical>
struct tiny : hlc::basic_packed<Unit, CounterBits> {
  static constexpr std::uint64_t max_physical = MaxPhysical;
};

template <class P>
std::vector<hlc::timestamp<P>> every_stamp() {
  std::vector<hlc::timestamp<P>> all;
  for (std::uint64_t word = 0; word >> P::counter_bits <= P::max_physical; ++word) {
    all.push_back(*hlc::timestamp<P>::decode(word));
  }
  return all;
}

template <class To, class From>
void check_against_a_search() {
  const auto key = [](auto t) { return std::pair{t.time(), t.counter()}; };
  const auto targets = every_stamp<To>();
  for (const auto from : every_stamp<From>()) {
    INFO(from);
    auto least = targets.begin();
    while (least != targets.end() && key(*least) < key(from)) ++least;
    if (least == targets.end()) {
      CHECK(get_error_code(hlc::ceil<To>(from)) == errc::out_of_range);
    } else {
      CHECK(*hlc::ceil<To>(from) == *least);
    }
    if (least == targets.end() || key(*least) != key(from)) {
      CHECK(get_error_code(hlc::convert<To>(from)) == errc::out_of_range);
    } else {
      CHECK(*hlc::convert<To>(from) == *least);
    }
  }
}

template <class From>
concept rounds_to_text_unaided = requires(hlc::timestamp<From> t) { hlc::ceil<text29>(t); };
template <class P, class Range>
concept reads_bytes = requires(Range range) { hlc::timestamp<P>::from_bytes(range); };
template <class P>
concept writes_bytes = requires(hlc::timestamp<P> t) { hlc::to_bytes(t); };

}  // namespace

TEST_CASE("ceil gives the least timestamp that is not below, and convert gives it only if it is equal") {
  using quarters = tiny<duration<std::int64_t, std::ratio<1, 4>>, 1, 9>;
  using tenths = tiny<duration<std::int64_t, std::deci>, 2, 27>;
  using whole = tiny<seconds, 3, 2>;
  check_against_a_search<quarters, tenths>();
  check_against_a_search<tenths, quarters>();
  check_against_a_search<whole, tenths>();
  check_against_a_search<tenths, whole>();
  check_against_a_search<tiny<duration<std::int64_t, std::deci>, 1, 3>, quarters>();
}

TEST_CASE("neither convert nor ceil wraps at the end of 64 bits") {
  CHECK(hlc::convert<nanos>(make_timestamp<wide96>(18'446'744'073'709, 0))->physical() == 18'446'744'073'709'000'000U);
  CHECK(get_error_code(hlc::convert<nanos>(make_timestamp<wide96>(18'446'744'073'710, 0))) == errc::out_of_range);
  CHECK(*hlc::ceil<wide96>(make_timestamp<wide96>(UINT64_MAX, UINT32_MAX)) ==
        make_timestamp<wide96>(UINT64_MAX, UINT32_MAX));
  CHECK(*hlc::ceil<wide96>(make_timestamp<nanos>(UINT64_MAX, 7)) == make_timestamp<wide96>(18'446'744'073'710, 0));
  CHECK(get_error_code(hlc::ceil<nanos>(make_timestamp<wide96>(18'446'744'073'710, 0))) == errc::out_of_range);
  CHECK(get_error_code(hlc::ceil<packed64>(make_timestamp<wide96>(UINT64_MAX, 65'536))) == errc::out_of_range);
}

TEST_CASE("ceil treats nodes as convert does") {
  STATIC_REQUIRE(*hlc::ceil<text29>(make_timestamp<text29>(t0, 1, peer)) == make_timestamp<text29>(t0, 1, peer));
  STATIC_REQUIRE(*hlc::ceil<text29>(make_timestamp<wide96>(t0, 65'536), peer) ==
                 make_timestamp<text29>(t0 + 1, 0, peer));
  STATIC_REQUIRE(rounds_to_text_unaided<text29>);
  STATIC_REQUIRE(!rounds_to_text_unaided<packed64>);
}

TEST_CASE("a clock that observes the ceil of a finer timestamp ticks after it") {
  auto clk = make_manual_clock<packed64>({.max_offset = 500ms});
  const auto finer = make_timestamp<nanos>(t0 * 1'000'000 + 1, 9);
  REQUIRE(clk.observe(*hlc::ceil<packed64>(finer)));
  CHECK(*hlc::convert<nanos>(clk.tick()) > finer);
}

TEST_CASE("to_bytes is big-endian, and from_bytes reads it from any kind of byte") {
  const auto check = [](auto t, std::string_view expected) {
    using timestamp_type = decltype(t);
    const auto bytes = hlc::to_bytes(t);
    CHECK(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()) == expected);
    CHECK(*timestamp_type::from_bytes(bytes) == t);
    CHECK(*timestamp_type::from_bytes(std::span{bytes}) == t);
    CHECK(*timestamp_type::from_bytes(expected) == t);
    CHECK(*timestamp_type::from_bytes(std::vector<unsigned char>(expected.begin(), expected.end())) == t);
    CHECK(get_error_code(timestamp_type::from_bytes(expected.substr(1))) == errc::invalid_length);
    CHECK(get_error_code(timestamp_type::from_bytes(std::string{expected} + '\0')) == errc::invalid_length);
    CHECK(get_error_code(timestamp_type::from_bytes(std::span<const std::byte>{})) == errc::invalid_length);
  };
  using namespace std::string_view_literals;
  check(make_timestamp<packed64>(t0, 0xFF0A), "\x01\xA1\x2F\x20\x2C\x7B\xFF\x0A"sv);
  check(make_timestamp<wide96>(t0, 0x8000000A), "\x00\x00\x01\xA1\x2F\x20\x2C\x7B\x80\x00\x00\x0A"sv);
  // Published by CockroachDB, and by MongoDB with the bytes the other way round.
  check(make_timestamp<nanos>(1643550788737652545, 65535), "\x16\xCF\x10\xBC\x05\x05\x57\x41\x00\x00\xFF\xFF"sv);
  check(make_timestamp<hlc::basic_packed<seconds, 32>>(123456789, 42), "\x07\x5B\xCD\x15\x00\x00\x00\x2A"sv);

  STATIC_REQUIRE(hlc::timestamp<packed64>::from_bytes(hlc::to_bytes(make_timestamp<packed64>(t0, 255)))->counter() ==
                 255);
  STATIC_REQUIRE(hlc::timestamp<wide96>::from_bytes(hlc::to_bytes(make_timestamp<wide96>(t0, 255)))->counter() == 255);
}

TEST_CASE("from_bytes keeps to the packing's range, and to contiguous bytes") {
  CHECK(get_error_code(hlc::timestamp<tiny<seconds, 8, 2>>::from_bytes(std::array<char, 8>{0, 0, 0, 0, 0, 0, 3, 0})) ==
        errc::out_of_range);
  STATIC_REQUIRE(reads_bytes<packed64, std::string>);
  STATIC_REQUIRE(!reads_bytes<packed64, std::vector<int>>);
  STATIC_REQUIRE(!reads_bytes<packed64, std::list<char>>);
  STATIC_REQUIRE(!reads_bytes<packed64, const char*>);
  STATIC_REQUIRE(!reads_bytes<text29, std::string>);
  STATIC_REQUIRE(writes_bytes<wide96>);
  STATIC_REQUIRE(!writes_bytes<text29>);
}
