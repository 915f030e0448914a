// A timestamp's text, read and written: the library against a plain reading of the format, and SSE2 against portable.

#include "../support/require.hpp"
#include "input.hpp"
#include "numerals.hpp"

#include <hlc/packing/packed.hpp>
#include <hlc/packing/text29.hpp>
#include <hlc/packing/wide.hpp>
#include <hlc/timestamp.hpp>

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#if defined(__x86_64__) && !defined(HLC_SSE2)
#error "the SSE2 code must be under test on x86-64"
#endif

namespace test {
namespace {

struct layout {
  std::string_view shape;
  std::uint64_t max_physical;
  std::uint64_t max_counter;

  [[nodiscard]] std::size_t time_digits() const { return shape.find('-'); }
  [[nodiscard]] bool has_node() const { return shape.rfind('-') != time_digits(); }
  [[nodiscard]] std::size_t counter_digits() const { return shape.size() - time_digits() - (has_node() ? 10 : 1); }

  [[nodiscard]] std::string write(hlc::stamp_fields fields) const {
    return write_number(fields.physical, time_digits(), 10) + '-' + write_number(fields.counter, counter_digits(), 16) +
           (has_node() ? '-' + write_number(fields.node, 8, 16) : "");
  }

  [[nodiscard]] hlc::result<hlc::stamp_fields> read(std::string_view text) const {
    if (text.size() != shape.size()) return hlc::error{hlc::errc::invalid_length, ""};
    if (const auto at = first_misfit(text, shape)) return hlc::error::invalid_character("", *at);
    const auto physical = read_number(text.substr(0, time_digits()), 10);
    const std::uint64_t counter = read_number(text.substr(time_digits() + 1, counter_digits()), 16).value_or(0);
    const std::uint64_t node = has_node() ? read_number(text.substr(text.size() - 8), 16).value_or(0) : 0;
    if (!physical || *physical > max_physical || counter > max_counter) return hlc::error{hlc::errc::out_of_range, ""};
    return hlc::stamp_fields{*physical, static_cast<std::uint32_t>(counter), static_cast<std::uint32_t>(node)};
  }
};

template <class Stamp>
void require_same(const hlc::result<Stamp>& got, const hlc::result<hlc::stamp_fields>& expected) {
  require(got.has_value() == expected.has_value(), "the text was wrongly ", got ? "accepted" : "rejected");
  if (got) return require(got->fields() == *expected, "the text was read as another timestamp");
  require(got.error().code() == expected.error().code(), "the error has the wrong code");
  require(got.error().position() == expected.error().position(), "the error has the wrong position");
}

/// The public calls use SSE2 where there is any, so this holds both versions to one answer.
template <class P>
void check_portable(std::string_view text, const layout& format) {
  using portable = hlc::detail::text_format_of<P>;
  if (text.size() != format.shape.size()) return;
  std::vector<char> copy(text.begin(), text.end());
  for (std::size_t i = 0; i < copy.size(); ++i) {
    if (format.shape[i] == '-') copy[i] = '-';  // the portable reader looks at the digits alone
  }
  const std::string_view view{copy.data(), copy.size()};
  hlc::stamp_fields fields;
  hlc::stamp_fields simd;
  const bool valid = portable::read_portable(copy.data(), fields);
  require(valid == portable::read(view, simd), "the portable reader disagrees on whether the text is valid");
  if (!valid) return;
  require(fields == simd, "the portable reader gives another timestamp");
  portable::write_portable(copy.data(), fields);
  require(view == format.write(fields), "the portable writer gives other text");
}

template <class P>
void check(std::string_view unfenced, const layout& format) {
  using stamp = hlc::timestamp<P>;
  const fenced text{unfenced};
  const hlc::result<hlc::stamp_fields> expected = format.read(text.view());
  const hlc::result<stamp> got = stamp::parse(text.view());
  require_same(got, expected);
  if constexpr (std::is_same_v<P, hlc::text29>) require_same(stamp::decode(text.view()), expected);
  check_portable<P>(text.view(), format);
  if (!expected) return;

  const std::string canonical = format.write(*expected);
  require(hlc::to_string(*got) == canonical, "to_string is wrong for ", canonical);
  std::vector<char> out(canonical.size());
  const char* end = hlc::to_chars(out.data(), out.data() + out.size(), *got).ptr;
  require(std::string_view{out.data(), end} == canonical, "to_chars is wrong for ", canonical);
}

/// The bytes as they are, as a timestamp's fields, and as edits to that timestamp's text.
template <class P>
void fuzz(std::span<const std::uint8_t> bytes, const layout& format) {
  check<P>(std::string(bytes.begin(), bytes.end()), format);
  input in{bytes};
  const std::string valid =
      format.write({in.number(8), static_cast<std::uint32_t>(in.number(4)), static_cast<std::uint32_t>(in.number(4))});
  check<P>(valid, format);
  check<P>(in.mangle(valid), format);
}

}  // namespace
}  // namespace test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace test;
  const std::span bytes{data, size};
  fuzz<hlc::text29>(bytes, {"999999999999999-XXXX-XXXXXXXX", 999'999'999'999'999, 0xFFFF});
  fuzz<hlc::packed64>(bytes, {"999999999999999-XXXX", 0xFFFF'FFFF'FFFF, 0xFFFF});
  fuzz<hlc::wide96>(bytes, {"99999999999999999999-XXXXXXXX", UINT64_MAX, 0xFFFF'FFFF});
  // A counter that does not fill its digits, and a time of another width.
  fuzz<hlc::basic_packed<std::chrono::microseconds, 10>>(bytes, {"99999999999999999-XXX", UINT64_MAX >> 10, 0x3FF});
  return 0;
}
