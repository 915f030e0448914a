// The three packings. The vectors hold their layouts, and convert_test.cpp has other systems' published values.
#include "layout.hpp"

#include <string_view>
#include <tuple>
#include <vector>

using namespace test;
using namespace std::chrono;
using hlc::errc;

namespace {

using timestamp29 = hlc::timestamp<hlc::text29>;
using wide = hlc::timestamp<hlc::wide96>;

/// Random timestamps survive their wire form and their text, and both forms sort as the timestamps do.
template <class P>
void check_encodings(layout text) {
  std::mt19937_64 random{get_seed()};
  const auto random_fields = [&]() -> hlc::stamp_fields {
    return {up_to(P::max_physical, random),
            static_cast<std::uint32_t>(up_to((std::uint64_t{1} << P::counter_bits) - 1, random)),
            static_cast<std::uint32_t>(text.node ? up_to(UINT32_MAX, random) : 0)};
  };
  for (int i = 0; i < 5'000; ++i) {
    const hlc::stamp_fields f = random_fields();
    hlc::stamp_fields g = random_fields();
    if (i % 3 > 0) g.physical = f.physical;
    if (i % 3 > 1) g.counter = f.counter;
    const auto a = make_timestamp<P>(f.physical, f.counter, hlc::node_id{f.node});
    const auto b = make_timestamp<P>(g.physical, g.counter, hlc::node_id{g.node});
    const bool less = std::tie(f.physical, f.counter, f.node) < std::tie(g.physical, g.counter, g.node);

    REQUIRE(hlc::to_string(a) == text.printed(f));
    REQUIRE((hlc::timestamp<P>::parse(text.printed(f))->fields() == f));
    REQUIRE((hlc::timestamp<P>::decode(a.encode())->fields() == f));
    REQUIRE((a < b) == less);
    REQUIRE((a.encode() < b.encode()) == less);
    REQUIRE((hlc::to_string(a) < hlc::to_string(b)) == less);
  }
}

}  // namespace

TEST_CASE("encodings round-trip and keep order") {
  check_encodings<hlc::text29>({15, 4, true});
  check_encodings<hlc::wide96>({20, 8, false});
  check_encodings<hlc::packed64>({15, 4, false});
  check_encodings<hlc::basic_packed<microseconds, 12>>({16, 3, false});
  check_encodings<hlc::basic_packed<milliseconds, 20>>({14, 5, false});
  check_encodings<hlc::basic_packed<seconds, 32>>({10, 8, false});
}

TEST_CASE("text29 is written and read at compile time too") {
  constexpr auto wire = make_timestamp<hlc::text29>(t0, 10).encode();
  STATIC_REQUIRE(std::string_view{wire.data(), wire.size()} == "001791792000123-000A-3F2A9C1B");
  STATIC_REQUIRE(timestamp29::decode("001791792000123-000a-3f2a9c1b")->fields() ==
                 hlc::stamp_fields{t0, 10, 0x3F2A9C1B});
}

TEST_CASE("bad text gets a message that names the cause and not the input") {
  CHECK(timestamp29::decode("<script>").error().message() == "a timestamp's text must be 29 bytes long, not 8");
  CHECK(timestamp29::decode("001791792000123-000A-3F2A9C1\n").error().message() ==
        "a timestamp needs a hex digit at position 28");
  CHECK(timestamp29::decode("001791792000123:000A-3F2A9C1B").error().message() ==
        "a timestamp needs a hyphen at position 15");
  CHECK(timestamp29::decode("00A791792000123:000A-3F2A9C1B").error().message() ==
        "a timestamp's time needs a decimal digit at position 2");
}

TEST_CASE("a value that does not fit the word is out of range") {
  CHECK(get_error_code(hlc::timestamp<hlc::packed64>::parse("281474976710656-0000")) == errc::out_of_range);
  CHECK(get_error_code(hlc::timestamp<hlc::packed64>::decode(std::int64_t{-1})) == errc::out_of_range);
  CHECK(get_error_code(hlc::timestamp<hlc::basic_packed<milliseconds, 10>>::parse("00000000000000000-400")) ==
        errc::out_of_range);
}

TEST_CASE("a word is read from a signed integer too") {
  CHECK((hlc::timestamp<hlc::basic_packed<microseconds, 12>>::decode(std::int64_t{INT64_MAX - 1})->fields() ==
         hlc::stamp_fields{INT64_MAX / 4096, 4094, 0}));
}

TEST_CASE("a wide timestamp is twelve bytes long") {
  CHECK(wide::decode(std::vector<std::byte>(13)).error().message() == "a wide timestamp must be 12 bytes long, not 13");
  CHECK(get_error_code(wide::decode(std::vector<std::byte>(GENERATE(0U, 8U, 11U, 24U)))) == errc::invalid_length);
}

TEST_CASE("a time past 64 bits is out of range, and does not wrap") {
  CHECK(wide::parse("18446744073709551615-00000000")->physical() == UINT64_MAX);
  for (const char* text : {"18446744073709551616-00000000", "18449999999999999999-00000000",
                           "18450000000000000000-00000000", "36893488147419103233-00000000"}) {
    CHECK(get_error_code(wide::parse(text)) == errc::out_of_range);
  }
}
