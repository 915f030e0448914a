// A device with no RTC writes, syncs with its server, restarts and stamps the write. scripts/platforms runs this
// on a Cortex-M4, where it checks the size and what is linked, and in WebAssembly.
#include <hlc/device.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace {

using std::chrono::milliseconds;

// Volatile, like a device's registers, so that the compiler cannot compute the result and omit the library.
volatile std::int64_t timer = 5'000;
volatile std::uint32_t boot_count = 3;

struct board_uptime {
  static milliseconds now() noexcept { return milliseconds{timer}; }
  static std::uint64_t boot() noexcept { return boot_count; }
};

/// With no RTC, the system clock starts in 1970 at every boot.
struct board_clock {
  static std::chrono::sys_time<milliseconds> now() noexcept {
    return std::chrono::sys_time<milliseconds>{board_uptime::now()};
  }
};

/// Simulates writing the text to flash, and reading it back.
template <class Stored>
hlc::result<Stored> store_and_load(const Stored& value) {
  std::array<char, Stored::max_text_size> text{};
  const char* end = hlc::to_chars(text.data(), text.data() + text.size(), value).ptr;
  return Stored::parse({text.data(), static_cast<std::size_t>(end - text.data())});
}

}  // namespace

int main() {
  using device = hlc::device_clock<board_clock, hlc::text29, board_uptime>;
  constexpr hlc::node_id node{0x3F2A9C1B};
  const hlc::options settings{.max_offset = std::chrono::minutes{5}};

  device clk{node, settings};
  const auto draft = store_and_load(clk.draft());
  timer = timer + 60'000;
  const std::chrono::sys_time<milliseconds> server_time{milliseconds{1'791'792'060'123}};
  if (!draft || clk.stamp(*draft) || !clk.set_time(clk.ask(), server_time)) return 1;

  const auto state = store_and_load(clk.state());
  if (!state) return 1;
  device restarted{node, settings, *state};
  const auto stamp = restarted.stamp(*draft);
  if (!stamp || !restarted.observe(*stamp)) return 1;
  const auto text = stamp->encode();
  if (std::string_view{text.data(), text.size()} != "001791792000123-0000-3F2A9C1B") return 1;
  const auto next = restarted.try_tick();
  if (!next || next->physical() != 1'791'792'060'123) return 1;

#ifdef __wasm__
  hlc::device_clock<> hosted{node, settings};  // on the host's clocks, where each process counts as a boot
  hosted.trust_wall();
  if (!hosted.stamp(hosted.draft()) || !hosted.uptime().boots_overlap() || hosted.uptime().counts_sleep()) return 1;
#endif
}
