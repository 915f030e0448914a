// Timestamps as values: their text, against <charconv>, and the other calls that are inlined for speed.
#include "support.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>

namespace bench {
namespace {

using buffer = std::array<char, 32>;

/// What a team writes for itself, with `Time` decimal digits and `Counter` hex digits. It validates in full.
template <class P, std::size_t Time, std::size_t Counter>
struct with_charconv {
  static constexpr std::size_t node_at = Time + Counter + 2;

  /// std::to_chars neither pads nor writes upper case, so this does.
  static void write_field(char* out, std::size_t width, std::uint64_t value, int base) {
    std::array<char, 20> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, base).ptr;
    std::fill_n(out, width, '0');
    out += width - static_cast<std::size_t>(end - digits.data());
    if (base == 10) {
      std::copy(digits.data(), end, out);
    } else {
      std::transform(digits.data(), end, out, [](char c) { return c >= 'a' ? static_cast<char>(c - 32) : c; });
    }
  }

  static char* write(buffer& out, hlc::timestamp<P> stamp) {
    write_field(out.data(), Time, stamp.physical(), 10);
    out[Time] = '-';
    write_field(&out[Time + 1], Counter, stamp.counter(), 16);
    if constexpr (P::has_node) {
      out[node_at - 1] = '-';
      write_field(&out[node_at], 8, stamp.node().value(), 16);
    }
    return out.data();
  }

  template <class Integer>
  static bool read_field(const char* in, std::size_t width, Integer& value, int base) {
    const auto [end, failed] = std::from_chars(in, in + width, value, base);
    return failed == std::errc{} && end == in + width;
  }

  static std::optional<hlc::stamp_fields> parse(std::string_view text) {
    hlc::stamp_fields f;
    const bool good = text.size() == hlc::text_size<P> && read_field(text.data(), Time, f.physical, 10) &&
                      f.physical <= P::max_physical && text[Time] == '-' &&
                      read_field(&text[Time + 1], Counter, f.counter, 16) &&
                      (!P::has_node || (text[node_at - 1] == '-' && read_field(&text[node_at], 8, f.node, 16)));
    return good ? std::optional{f} : std::nullopt;
  }
};

template <class P>
std::vector<std::string> generate_texts() {
  return transform_all(generate_timestamps<P>(), [](auto stamp) { return hlc::to_string(stamp); });
}

template <class Parser>
HLC_BENCH_BOUNDARY auto parse_out_of_line(const std::string& text) {
  return Parser::parse(text);
}

template <class Parser, class Value>
HLC_BENCH_BOUNDARY bool parse_batch(const std::vector<std::string>& texts, Value* out) {
  for (const std::string& text : texts) {
    const auto parsed = Parser::parse(text);
    if (!parsed) return false;
    *out++ = *parsed;
  }
  return true;
}

/// Times Parser::parse from three kinds of caller, since the compiler inlines it differently into each.
template <class P, class Parser>
void add_parser(row_kind where, const std::string& name, const std::string& baseline) {
  add_row(where, "parse, " + name, "parse, " + baseline, [] {
    return time_calls(generate_texts<P>(), [](std::string_view text) HLC_BENCH_INLINE { return Parser::parse(text); });
  });
  add_row(extra, "parse returning its result, " + name, "parse returning its result, " + baseline, [] {
    return time_calls(generate_texts<P>(),
                      [](const std::string& text) HLC_BENCH_INLINE { return parse_out_of_line<Parser>(text); });
  });
  add_row(extra, "parse in a loop, " + name, "parse in a loop, " + baseline, [] {
    const std::vector<std::string> texts = generate_texts<P>();
    std::vector<typename decltype(Parser::parse(""))::value_type> values(texts.size());
    return time_work(texts.size(), [&] {
      if (!parse_batch<Parser>(texts, values.data())) throw std::runtime_error{"parse failed"};
    });
  });
}

template <class P, std::size_t Time, std::size_t Counter>
void add_packing(row_kind where, const std::string& name) {
  using stamp = hlc::timestamp<P>;
  using theirs = with_charconv<P, Time, Counter>;
  const std::string baseline = name + " by charconv";
  const auto add_writer = [&](const std::string& writer, auto write) {
    add_row(where, "to_chars, " + writer, "to_chars, " + baseline, [write] {
      buffer out{};
      return time_calls(generate_timestamps<P>(),
                        [&out, write](const stamp& s) HLC_BENCH_INLINE { return write(out, s); });
    });
  };
  add_writer(baseline, [](buffer& out, const stamp& s) HLC_BENCH_INLINE { return theirs::write(out, s); });
  add_writer(name, [](buffer& out, const stamp& s)
                       HLC_BENCH_INLINE { return hlc::to_chars(out.data(), out.data() + 32, s).ptr; });
  add_parser<P, theirs>(where, baseline, baseline);
  add_parser<P, stamp>(where, name, baseline);
}

using stamp = hlc::timestamp<hlc::text29>;

/// Times `call` on varied timestamps, or on what `input` makes of them.
template <class Call, class Input = std::identity>
void add_call(const std::string& name, Call call, Input input = {}) {
  add_row(extra, name, "", [=] { return time_calls(transform_all(generate_timestamps<hlc::text29>(), input), call); });
}

const rows added{[] {
  add_packing<hlc::text29, 15, 4>(table, "text29");
  add_packing<hlc::packed64, 15, 4>(extra, "packed64");
  add_packing<hlc::wide96, 20, 8>(extra, "wide96");
  const auto encode = [](const stamp& s) { return s.encode(); };
  add_call("encode", encode);
  add_call("decode", [](const auto& wire) { return stamp::decode(wire); }, encode);
  add_call("convert", [](const stamp& s) { return hlc::convert<hlc::packed64>(s); });
  add_call("check", [](const stamp& s) { return hlc::check(s, std::chrono::sys_seconds{1'791'792'000s}, 500ms); });
}};

}  // namespace
}  // namespace bench
