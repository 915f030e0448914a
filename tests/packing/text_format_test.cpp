// The SIMD and the portable text routines, at every width, against printf and against the format's own words.
// Every text is on the heap and of its exact size, for AddressSanitizer.
#include "layout.hpp"

#include <cctype>
#include <string_view>
#include <utility>
#include <vector>

using namespace test;
using hlc::errc;
using hlc::stamp_fields;

namespace {

struct format : layout {
  void (*write)(char*, stamp_fields);
  void (*write_portable)(char*, stamp_fields);
  bool (*read)(std::string_view, stamp_fields&);
  bool (*read_portable)(const char*, stamp_fields&);
  hlc::error (*make_parse_error)(std::string_view);

  [[nodiscard]] stamp_fields greatest() const {
    const std::string nines(static_cast<std::size_t>(time_width), '9');
    return {time_width == 20 ? UINT64_MAX : std::stoull(nines), UINT32_MAX >> (32 - 4 * counter_width),
            node ? UINT32_MAX : 0};
  }

  [[nodiscard]] stamp_fields any(std::mt19937_64& random) const {
    const stamp_fields most = greatest();
    return {up_to(most.physical, random), static_cast<std::uint32_t>(up_to(most.counter, random)),
            static_cast<std::uint32_t>(up_to(most.node, random))};
  }

  /// Both writers give what printf does, and both readers take it back.
  void check(stamp_fields f) const {
    const std::string expected = printed(f);
    std::vector<char> fast(expected.size());
    std::vector<char> portable(expected.size());
    write(fast.data(), f);
    write_portable(portable.data(), f);
    const std::string_view text{fast.data(), fast.size()};
    stamp_fields a;
    stamp_fields b;
    CAPTURE(expected);
    REQUIRE((text == expected && portable == fast));
    REQUIRE((read(text, a) && a == f && read_portable(portable.data(), b) && b == f));
  }

  /// Whether the text is judged rightly, when only the byte at `at` may be wrong.
  [[nodiscard]] bool judges(std::string_view text, std::size_t at, std::string_view allowed) const {
    const auto time = static_cast<std::size_t>(time_width);
    const bool fits = allowed.find(text[at]) != std::string_view::npos;
    const bool good = fits && (time < 20 || text.substr(0, 20) <= "18446744073709551615");
    stamp_fields a;
    stamp_fields b;
    if (read(text, a) != good || (allowed != "-" && read_portable(text.data(), b) != good)) return false;
    if (!good) {
      const hlc::error e = make_parse_error(text);
      return fits ? e.code() == errc::out_of_range : e.code() == errc::invalid_character && e.position() == at;
    }
    std::string upper{text};
    upper[at] = static_cast<char>(std::toupper(upper[at]));
    return printed(a) == upper && (allowed == "-" || b == a);
  }
};

template <std::size_t Time, std::size_t Counter, bool Node>
format format_of() {
  using f = hlc::detail::text_format<Time, Counter, Node>;
  return {{Time, Counter, Node}, [](char* out, stamp_fields fields) { f::write(out, fields); },
          f::write_portable,     [](std::string_view text, stamp_fields& fields) { return f::read(text, fields); },
          f::read_portable,      f::make_parse_error};
}

/// The three packings; the longest text; texts on either side of the shortest that SIMD takes; and
/// every width of time, with every width of counter both with and without a node.
template <std::size_t... I>
std::vector<format> formats(std::index_sequence<I...> /*widths*/) {
  return {format_of<15, 4, true>(),  format_of<15, 4, false>(),
          format_of<20, 8, false>(), format_of<20, 8, true>(),
          format_of<6, 8, false>(),  format_of<7, 8, false>(),
          format_of<14, 1, false>(), format_of<5, 1, true>(),
          format_of<6, 1, true>(),   format_of<20 - I, I % 8 + 1, I / 8 % 2 == 1>()...};
}
const std::vector<format> all = formats(std::make_index_sequence<20>{});

}  // namespace

TEST_CASE("text of every width is what printf gives, and is read back") {
  std::mt19937_64 random{get_seed()};
  for (const format& f : all) {
    f.check({});
    f.check(f.greatest());
    for (std::uint64_t power = 1, digits = 1; std::cmp_less(digits, f.time_width); ++digits) {
      power *= 10;
      f.check({power - 1, 0, 0});
      f.check({power, 0, 0});
    }
    for (int i = 0; i < 1'000; ++i) f.check(f.any(random));
  }
}

TEST_CASE("the SIMD and portable text routines agree on every group of four digits") {
  for (std::uint32_t n = 0; n < 65'536; ++n) {
    const std::uint64_t four = n % 10'000;
    format_of<20, 8, true>().check(
        {n % 1844 * 10'000'000'000'000'000U + four * 1'0001'0001'0001, n * 0x10001, n * 0x10001});
  }
}

TEST_CASE("every one-byte change to a text timestamp is accepted or rejected as the format specifies") {
  std::mt19937_64 random{get_seed()};
  for (const format& f : all) {
    const std::string good = f.printed(&f < &all[4] || random() % 2 == 0 ? f.greatest() : f.any(random));
    for (std::size_t i = 0; i < good.size(); ++i) {
      const std::string_view digits = i < good.find('-') ? "0123456789" : "0123456789ABCDEFabcdef";
      const std::string_view allowed = good[i] == '-' ? "-" : digits;
      std::vector<char> text(good.begin(), good.end());
      for (int value = 0; value < 256; ++value) {
        text[i] = static_cast<char>(value);
        CAPTURE(good, i, value);
        REQUIRE(f.judges({text.data(), text.size()}, i, allowed));
      }
    }
  }
}

TEST_CASE("to_chars writes all of the text or none, and nothing after it") {
  std::string buffer(21, '#');
  CHECK(hlc::to_chars(buffer.data(), buffer.data() + 19, make_timestamp<hlc::packed64>(t0, 10)).ec ==
        std::errc::value_too_large);
  CHECK(buffer == std::string(21, '#'));
  CHECK(hlc::to_chars(buffer.data(), buffer.data() + 20, make_timestamp<hlc::packed64>(t0, 10)).ptr - buffer.data() ==
        20);
  CHECK(buffer == "001791792000123-000A#");
}
