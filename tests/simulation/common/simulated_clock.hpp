#ifndef HLC_TESTS_SIMULATION_COMMON_SIMULATED_CLOCK_HPP
#define HLC_TESTS_SIMULATION_COMMON_SIMULATED_CLOCK_HPP

#include <hlc/device.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

// The clock of one simulated node, in each of the ways in which an application can use it.
namespace test {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::milliseconds;
using time_point = std::chrono::sys_time<milliseconds>;
using timestamp = hlc::timestamp<>;

inline constexpr std::chrono::minutes max_offset{5};

/// What a node's clocks read at one instant.
struct reading {
  time_point system_time{};
  milliseconds uptime{};
  std::uint64_t boot_id = 0;
  bool boots_overlap = false;
  bool misses_sleep = false;
};

/// `plain` is hlc::clock. The others are device_clock with the first one, two or three steps of the guide.
enum class clock_mode : std::uint8_t { plain, tick, set_time, drafts };

/// A write has its timestamp at once, or a draft until its node's next sync.
struct write_time {
  timestamp stamp;
  hlc::draft<> draft;
};

template <clock_mode Mode>
class simulated_clock {
 public:
  simulated_clock() = default;
  simulated_clock(const simulated_clock&) = delete;  // The clock points to reading_.
  simulated_clock& operator=(const simulated_clock&) = delete;

  void set_reading(const reading& current) { reading_ = current; }
  [[nodiscard]] const reading& get_reading() const { return reading_; }

  /// Starts the application. A device_clock keeps only the text of its state.
  void restart(hlc::node_id node, bool has_rtc = true, days max_downtime = days{30}) {
    if constexpr (Mode == clock_mode::plain) {
      const timestamp last = clock_ ? clock_->last() : timestamp{};
      clock_.emplace(node, hlc::options{.max_offset = max_offset, .max_wait = 0s}, system_source{&reading_});
      clock_->restore(last).value();
    } else {
      const std::string state = hlc::to_string(clock_ ? clock_->state() : hlc::device_state<>{});
      const hlc::device_options options{
          .max_offset = max_offset, .max_wait = 0s, .has_rtc = has_rtc, .max_downtime = max_downtime};
      clock_.emplace(node, options, hlc::device_state<>::parse(state).value(), system_source{&reading_},
                     uptime_source{&reading_});
    }
  }

  timestamp tick() { return get_clock().tick(); }
  bool observe(timestamp remote) { return get_clock().observe(remote).has_value(); }

  void start_write(write_time& write) {
    if constexpr (Mode == clock_mode::drafts) {
      write.draft = get_clock().draft();
    } else {
      write.stamp = tick();
    }
  }

  /// A round trip to a server that sends an HTTP Date header, which has whole seconds.
  void exchange_time(time_point server_time, const reading& at_response) {
    if constexpr (Mode == clock_mode::set_time || Mode == clock_mode::drafts) {
      const hlc::time_request request = get_clock().ask();
      reading_ = at_response;
      get_clock().set_time(request, std::chrono::floor<std::chrono::seconds>(server_time)).value();
    }
    reading_ = at_response;
  }

  /// Gives `write` a timestamp, if it has none. Returns false if its draft is rejected.
  bool finish_write([[maybe_unused]] write_time& write) {
    if constexpr (Mode == clock_mode::drafts) {
      if (write.stamp == timestamp{}) write.stamp = get_clock().stamp_anyway(write.draft).value_or({});
    }
    return write.stamp != timestamp{};
  }

 private:
  struct system_source {
    const reading* current;
    [[nodiscard]] time_point now() const { return current->system_time; }
  };

  struct uptime_source {
    const reading* current;
    [[nodiscard]] milliseconds now() const { return current->uptime; }
    [[nodiscard]] std::uint64_t boot() const { return current->boot_id; }
    [[nodiscard]] bool boots_overlap() const { return current->boots_overlap; }
    [[nodiscard]] bool counts_sleep() const { return !current->misses_sleep; }
  };

  using clock_type = std::conditional_t<Mode == clock_mode::plain, hlc::clock<system_source>,
                                        hlc::device_clock<system_source, hlc::text29, uptime_source>>;

  clock_type& get_clock() { return clock_.value(); }  // NOLINT(bugprone-unchecked-optional-access): it throws

  reading reading_;
  std::optional<clock_type> clock_;
};

/// The lost writes of each mode, summed over many histories.
struct loss_counts {
  double plain = 0;
  double tick = 0;
  double set_time = 0;
  double drafts = 0;
};

}  // namespace test

#endif
