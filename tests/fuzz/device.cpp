// The parsers of a draft and of a device's state against a reference parser, and a clock that runs on whatever they
// accept.

#include "../support/require.hpp"
#include "input.hpp"
#include "numerals.hpp"

#include <hlc/device.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace test {
namespace {

constexpr std::uint64_t any = UINT64_MAX;
constexpr std::uint64_t time = INT64_MAX;
constexpr std::uint64_t physical = any >> 16;
constexpr std::uint64_t counter = 0xFFFF;

/// Consecutive fields, each with its maximum. If `is_optional`, a flag precedes them, and they are 0 if it is.
struct field_group {
  std::vector<std::uint64_t> limits;
  bool is_optional = false;
};
using format = std::vector<field_group>;

const field_group timestamp{{physical, counter}};
const field_group sample_v1{{any, any, any, any, 2}};
const field_group sample_v2{{any, any, any, any, 1}};
const field_group optional_sample{{any, time, time, time}, true};

/// The formats of versions 1 to 3.
using format_list = std::array<format, 3>;
const format_list draft_formats{{
    {sample_v1, timestamp},
    {sample_v2, sample_v2, {{1}}, timestamp},
    {{{any, time, time, time}}, optional_sample, timestamp, {{2, 1}}},
}};
const format_list state_formats{{
    {sample_v1, sample_v1, sample_v1, {{any, any}}, timestamp, timestamp},
    {sample_v2, sample_v2, sample_v2, sample_v2, sample_v2, {{1, any, any, any}}, timestamp, timestamp},
    {{{any, time, time, time, time, 2, 1, time, time}, true},
     optional_sample,
     optional_sample,
     {{any, time, time}, true},
     {{time}, true},
     {{any, 1}},
     optional_sample,
     timestamp,
     timestamp},
}};

/// A valid text, each of whose fields is `make_field(maximum)`.
std::string make_text(const format_list& formats, std::size_t index, auto make_field) {
  std::string text = std::to_string(index + 1);
  const auto append_field = [&](std::uint64_t limit) {
    const std::uint64_t value = make_field(limit);
    text += ':' + std::to_string(value);
    return value;
  };
  for (const field_group& group : formats[index]) {
    const bool is_present = !group.is_optional || append_field(1) == 1;
    for (const std::uint64_t limit : group.limits) append_field(is_present ? limit : 0);
  }
  return text + ":1000";
}

template <class Stored>
void check_parse(const std::string& text, const format_list& formats) {
  const std::size_t index = text.empty() ? 0 : static_cast<unsigned char>(text[0] - '1') % formats.size();
  std::istringstream fields{text.substr(text.find(':') + 1)};
  const std::string nearest_valid_text = make_text(formats, index, [&](std::uint64_t limit) {
    std::string field;
    std::getline(fields, field, ':');
    return std::min(read_number(field, 10).value_or(0), limit);
  });
  const auto parsed = Stored::parse(fenced{text}.view());
  require(parsed.has_value() == (text == nearest_valid_text), "the wrong result for ", text);
  if (!parsed) return;
  require(Stored::parse(hlc::to_string(*parsed)).value() == *parsed, "a round trip changes ", text);
  // Only a state's interval can saturate, which its second text then shows.
  const bool is_canonical = index + 1 == formats.size() && std::same_as<Stored, hlc::draft<>>;
  require(!is_canonical || hlc::to_string(*parsed) == text, "misread ", text);
}

std::string generate_text(input& in, const format_list& formats) {
  return make_text(formats, in.number(1) % formats.size(), [&](std::uint64_t limit) {
    const std::uint64_t kind = in.number(1);
    if (kind % 2 == 0) return in.number(kind / 2 % 9) & limit;
    return limit - std::min(kind / 2 % 3, limit);
  });
}

struct fixed_uptime {
  static std::chrono::seconds now() { return std::chrono::seconds{60}; }
  static std::uint64_t boot() { return 0; }
};

}  // namespace
}  // namespace test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace test;
  input in{{data, size}};
  const std::string draft = generate_text(in, draft_formats);
  const std::string state = generate_text(in, state_formats);
  for (const std::string& text : {std::string(data, data + size), in.mangle(draft), in.mangle(state)}) {
    check_parse<hlc::draft<>>(text, draft_formats);
    check_parse<hlc::device_state<>>(text, state_formats);
  }

  hlc::device_clock<hlc::manual_source, hlc::text29, fixed_uptime> clk{
      hlc::node_id{1},
      {.max_offset = hlc::unlimited, .max_wait = std::chrono::seconds{0}, .has_rtc = size % 2 == 0},
      hlc::device_state<>::parse(state).value()};
  const auto draw_time = [&] { return std::chrono::sys_seconds{std::chrono::seconds{in.number(4)}}; };
  clk.source().set(draw_time());
  require(clk.get_sync_status().earliest <= clk.get_sync_status().latest, "the interval is inverted");
  if (in.number(1) % 2 == 0) static_cast<void>(clk.set_time(clk.ask(), draw_time()));
  static_cast<void>(clk.observe(hlc::timestamp<>::first_at(draw_time()).value()));
  const auto first = clk.stamp_anyway(hlc::draft<>::parse(draft).value());
  const auto second = clk.try_tick();
  require(!first || !second || *first < *second, "the timestamps decreased");
  require(hlc::device_state<>::parse(hlc::to_string(clk.state())).value() == clk.state(), "the state does not reopen");
  return 0;
}
