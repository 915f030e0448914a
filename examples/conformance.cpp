// Checks a custom clock, with 48 bits of milliseconds and a 16-bit counter, against the test vectors.
#include <hlc/interop/conformance.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <print>

namespace kit = hlc::conformance;

/// Replace this with an adapter for your clock. It has only tick and receive, so runs that need more are skipped.
class my_clock {
 public:
  /// This clock's overflow mode is not configurable: it always carries.
  static constexpr hlc::overflow fixed_on_overflow = hlc::overflow::carry;

  explicit my_clock(const kit::clock_setup& setup) : setup_{setup} {}

  hlc::result<kit::stamp> tick(std::int64_t wall_time) { return receive(wall_time, {}); }

  hlc::result<kit::stamp> receive(std::int64_t wall_time, kit::stamp remote) {
    const auto now = static_cast<std::uint64_t>(std::max<std::int64_t>(wall_time, 0));
    const bool is_newer = remote.physical >= time_end || pack(remote) > last_;
    if (is_newer && setup_.max_offset && remote.physical > now + static_cast<std::uint64_t>(*setup_.max_offset)) {
      return hlc::error{hlc::errc::too_far_ahead, "the remote time exceeds the wall time plus max_offset"};
    }
    const std::uint64_t merged = is_newer ? pack(remote) : last_;
    if (now >= time_end || (is_newer && remote.physical >= remote_time_end) || merged == UINT64_MAX) {
      return hlc::error{hlc::errc::out_of_range, "the time is outside the clock's range"};
    }
    last_ = std::max(now << counter_bits, merged + 1);
    return kit::stamp{last_ >> counter_bits, static_cast<std::uint16_t>(last_), setup_.node.value()};
  }

 private:
  static constexpr int counter_bits = 16;
  static constexpr std::uint64_t time_end = std::uint64_t{1} << 48;
  /// The top 1/256 of the range is closed to peers, so that none can exhaust it.
  static constexpr std::uint64_t remote_time_end = time_end - time_end / 256;

  static std::uint64_t pack(kit::stamp fields) { return fields.physical << counter_bits | fields.counter; }

  kit::clock_setup setup_;
  std::uint64_t last_ = 0;
};

int main(int argc, char** argv) {
  if (argc != 2) {
    std::println(stderr, "usage: conformance <path of hlc.json>");
    return 2;
  }
  const hlc::result<kit::vectors> vectors = kit::vectors::load(argv[1]);
  if (!vectors) {
    std::println(stderr, "{}", vectors.error());
    return 2;
  }
  const kit::report report = kit::check_clock<my_clock>(*vectors, "text29");
  std::print("{}", report.text());
  return report.ok() ? 0 : 1;
}
