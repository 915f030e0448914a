// Firmware that parses a timestamp, receives it and encodes the response. scripts/platforms runs it on a Cortex-M4,
// and checks its size and the symbols that it links.
#include <hlc/hlc.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace {

// Volatile, like a device's registers, so that the compiler cannot compute the result and discard the library.
volatile std::int64_t real_time_clock = 1'791'792'000'123;
const char* volatile received_text = "001791792000200-0009-9D04E6A2";

struct rtc_source {
  static std::chrono::sys_time<std::chrono::milliseconds> now() noexcept {
    return std::chrono::sys_time<std::chrono::milliseconds>{std::chrono::milliseconds{real_time_clock}};
  }
};

}  // namespace

int main() {
  hlc::clock<rtc_source> clk{hlc::node_id{0x3F2A9C1B}, {.max_offset = std::chrono::milliseconds{500}}};

  const auto remote = hlc::timestamp<hlc::text29>::parse(received_text);
  if (!remote) return 1;
  const auto response = clk.receive(*remote);
  if (!response) return 1;
  const auto text = response->encode();
  if (std::string_view{text.data(), text.size()} != "001791792000200-000A-3F2A9C1B") return 1;

  // The clock's other calls, so that they too are checked for what they link.
  if (!clk.observe(*remote) || !clk.observe_all({*remote}) || !clk.restore(*remote) || !clk.reserve(2)) return 1;
  if (clk.tick().counter() != 0xD || clk.lead().count() != 77 || clk.take_stats().refusals != 0) return 1;
  return clk.unsafe_reset(*response) && clk.last() == *response ? 0 : 1;
}
