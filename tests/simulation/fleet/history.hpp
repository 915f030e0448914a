#ifndef HLC_TESTS_SIMULATION_FLEET_HISTORY_HPP
#define HLC_TESTS_SIMULATION_FLEET_HISTORY_HPP

#include "../common/distributions.hpp"
#include "../common/simulated_clock.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

// What happens to four devices that edit ten records for two weeks. Every distribution here is an assumption.
namespace test {

inline constexpr std::size_t device_count = 4;
inline constexpr std::size_t record_count = 10;

/// The probability that a device has each trait, and how the servers behave.
struct conditions {
  double wrong_clock = 0;
  double misses_sleep = 0;
  double process_is_boot = 0;
  double container = 0;
  double slow_link = 0;
  double reboots_per_day = 1. / 7;
  bool has_two_servers = false;
  bool is_server_wrong_once = false;
};

enum class event_kind : std::uint8_t { restart, write, sync };

struct event {
  event_kind kind;
  std::size_t device;
  std::size_t record;
  reading at_start;
  reading at_end;
  time_point server_time{};
};

class history {
 public:
  history(std::uint64_t seed, const conditions& given) : random_{seed}, given_{given} {
    for (machine& device : machines_) initialize(device);
    for (std::size_t device = 0; device < device_count; ++device) {
      add_event(event_kind::restart, device);
      add_sync(device, true);
    }
    while (now_ < start_time + days{14}) add_write();
    for (std::size_t device = 0; device < device_count; ++device) {
      now_ += 1min;
      advance_device(device);
      add_sync(device, true);
    }
  }

  [[nodiscard]] const std::vector<event>& get_events() const { return events_; }

 private:
  static constexpr time_point start_time{1'791'792'000s};
  static constexpr days one_year{365};

  enum class clock_kind : std::uint8_t { ntp, free_running, set_manually, no_rtc, fake_hwclock };

  struct machine {
    reading clocks;
    clock_kind kind = clock_kind::ntp;
    bool is_container = false;
    bool has_slow_link = false;
    bool is_uptime_slewed = false;
    bool is_online = true;
    double drift = 0;
    time_point true_time = start_time;
    time_point link_change_time{};
    time_point manual_date_end{};  ///< The epoch, unless the date is set manually.

    [[nodiscard]] bool is_board() const { return kind == clock_kind::no_rtc || kind == clock_kind::fake_hwclock; }
    [[nodiscard]] bool has_ntp() const { return kind == clock_kind::ntp || kind == clock_kind::fake_hwclock; }
  };

  bool draw_poisson_event(double rate_per_day, milliseconds interval) {
    return random_.draw_bool(1 - std::exp(-rate_per_day * to_double(interval) / to_double(days{1})));
  }

  milliseconds draw_below(milliseconds end) {
    return milliseconds{random_.below(static_cast<std::uint64_t>(end.count()))};
  }

  static clock_kind select_wrong_kind(double fraction) {
    if (fraction < .65) return clock_kind::free_running;
    if (fraction < .8) return clock_kind::set_manually;
    return fraction < .9 ? clock_kind::no_rtc : clock_kind::fake_hwclock;
  }

  void initialize(machine& device) {
    const double kind_fraction = random_.draw_fraction();
    if (random_.draw_bool(given_.wrong_clock)) device.kind = select_wrong_kind(kind_fraction);
    device.clocks = {start_time, random_.draw_log_uniform(1min, days{30}), ++boot_count_};
    if (!device.is_board()) {
      device.clocks.boots_overlap = random_.draw_bool(given_.process_is_boot);
      device.clocks.misses_sleep = random_.draw_bool(given_.misses_sleep);
      device.is_container = random_.draw_bool(given_.container);
    }
    device.has_slow_link = random_.draw_bool(given_.slow_link);
    device.is_uptime_slewed = random_.draw_bool(.6);
    device.drift = 2 * random_.draw_fraction() - 1;
    device.drift *= random_.draw_bool(.8) ? 30e-6 : 100e-6;
    device.link_change_time = start_time + random_.draw_log_uniform(2h, days{5});
    if (device.kind == clock_kind::no_rtc) {
      device.clocks.system_time = time_point{device.clocks.uptime};
    } else if (device.has_ntp()) {
      device.clocks.system_time += random_.draw_triangular(100ms);
    } else {
      device.clocks.system_time += random_.draw_sign(random_.draw_log_uniform(1s, 10min));
    }
  }

  void add_write() {
    if (random_.draw_bool(.55)) {  // The same user continues.
      now_ += random_.draw_log_uniform(1s, 5min);
      if (random_.draw_bool(.6)) edited_record_ = random_.below(record_count);
    } else if (random_.draw_bool(.33)) {  // Another user edits the same record.
      now_ += random_.draw_log_uniform(1s, 30min);
      editor_ = (editor_ + random_.between(1, device_count - 1)) % device_count;
    } else {
      now_ += random_.draw_log_uniform(5min, 10h);
      editor_ = random_.below(device_count);
      edited_record_ = random_.below(record_count);
    }
    advance_device(editor_);
    add_event(event_kind::write, editor_, edited_record_);
    if (machines_[editor_].is_online && random_.draw_bool(.8)) add_sync(editor_);
  }

  [[nodiscard]] bool is_ntp_active(const machine& device) const {
    return device.has_ntp() && device.is_online && now_ > device.manual_date_end;
  }

  void run_for(machine& device, milliseconds duration, bool does_uptime_count = true) {
    const milliseconds drift = scale(duration, device.drift);
    const bool is_disciplined = is_ntp_active(device);
    device.true_time += duration;
    device.clocks.system_time += duration + (is_disciplined ? 0ms : drift);
    if (does_uptime_count) device.clocks.uptime += duration + (is_disciplined && device.is_uptime_slewed ? 0ms : drift);
  }

  void reboot(machine& device, milliseconds downtime) {
    const time_point saved_time = device.clocks.system_time;
    run_for(device, downtime);
    device.clocks.boot_id = ++boot_count_;
    if (device.is_container) {  // It has its host's uptime, and sometimes a new host.
      if (random_.draw_bool(.2)) device.clocks.uptime = random_.draw_log_uniform(1h, days{60});
      return;
    }
    device.clocks.uptime = 0ms;
    switch (device.kind) {
      case clock_kind::no_rtc: device.clocks.system_time = {}; break;
      case clock_kind::fake_hwclock: device.clocks.system_time = saved_time; break;
      default: device.clocks.system_time += random_.draw_triangular(1s);
    }
  }

  void update_manual_date(machine& device, milliseconds idle_duration) {
    if (device.manual_date_end != time_point{} && now_ > device.manual_date_end) {
      device.manual_date_end = {};
      device.clocks.system_time = now_ + random_.draw_triangular(device.has_ntp() ? 100ms : 60'000ms);
    }
    if (device.is_board() || device.manual_date_end != time_point{}) return;
    const double background_rate = given_.wrong_clock > 0 ? 1. / 300 : 0;
    if (!draw_poisson_event(device.kind == clock_kind::set_manually ? .25 : background_rate, idle_duration)) return;

    const bool is_time_zone_error = random_.draw_bool(.6);
    const milliseconds error = is_time_zone_error ? milliseconds{std::chrono::hours{1 + random_.below(12)}}
                                                  : random_.draw_log_uniform(days{1}, 10 * one_year);
    device.clocks.system_time = now_ + random_.draw_sign(error);
    device.manual_date_end = now_ + random_.draw_log_uniform(10min, days{5});
  }

  void update_link(machine& device) {
    while (device.link_change_time < now_) {
      device.is_online = !device.is_online;
      device.link_change_time +=
          device.is_online ? random_.draw_log_uniform(2h, days{5}) : random_.draw_log_uniform(2min, days{3});
    }
  }

  /// Simulates what has happened to a device since it was last used.
  void advance_device(std::size_t index) {
    machine& device = machines_[index];
    const milliseconds idle_duration = now_ - device.true_time;
    const double reboot_rate = given_.reboots_per_day * (device.is_board() ? 4 : 1);
    const bool has_rebooted = idle_duration > 3min && draw_poisson_event(reboot_rate, idle_duration);
    if (has_rebooted) {
      const milliseconds new_uptime = std::min(idle_duration - 1min, random_.draw_log_uniform(20s, idle_duration));
      reboot(device, idle_duration - new_uptime);
    } else if (idle_duration > 15min && !device.is_board() && random_.draw_bool(.7)) {
      const milliseconds sleep_duration = scale(idle_duration - 5min, .5 + .5 * random_.draw_fraction());
      run_for(device, sleep_duration, !device.clocks.misses_sleep);
    }
    run_for(device, now_ - device.true_time);
    update_link(device);
    update_manual_date(device, idle_duration);

    const bool is_ntp_late = has_rebooted && device.is_board() && random_.draw_bool(.5);
    if (is_ntp_active(device) && !is_ntp_late && std::chrono::abs(device.clocks.system_time - now_) > 100ms) {
      device.clocks.system_time = now_ + random_.draw_triangular(100ms);
    }

    const bool has_restarted = has_rebooted || (idle_duration > 1min && draw_poisson_event(3, idle_duration));
    if (has_restarted && device.clocks.boots_overlap) device.clocks.boot_id = ++boot_count_;
    if (has_restarted) add_event(event_kind::restart, index);
    if (device.is_online && (has_restarted || idle_duration > 10min) && random_.draw_bool(.7)) add_sync(index);
  }

  void add_event(event_kind kind, std::size_t device, std::size_t record = 0) {
    events_.push_back({kind, device, record, machines_[device].clocks, machines_[device].clocks});
  }

  milliseconds draw_round_trip(const machine& device) {
    if (device.has_slow_link) return random_.draw_log_uniform(11s, 40s);
    return random_.draw_bool(.93) ? random_.draw_log_uniform(20ms, 600ms) : random_.draw_log_uniform(600ms, 9s);
  }

  void add_sync(std::size_t index, bool is_server_correct = false) {
    machine& device = machines_[index];
    run_for(device, now_ - device.true_time);
    const milliseconds round_trip = draw_round_trip(device);
    time_point server_time = now_ + scale(round_trip, .1 + .8 * random_.draw_fraction());
    if (is_date_cached_) server_time -= draw_below(1s);
    if (given_.has_two_servers && random_.draw_bool(.5)) server_time += second_server_offset_;
    const bool is_in_fault = now_ >= fault_start_ && now_ < fault_start_ + fault_duration_;
    if (given_.is_server_wrong_once && is_in_fault && !is_server_correct) server_time += fault_offset_;

    const reading at_request = device.clocks;
    run_for(device, round_trip);
    now_ += round_trip;
    events_.push_back({event_kind::sync, index, 0, at_request, device.clocks, server_time});
  }

  distributions random_;
  conditions given_;
  std::vector<event> events_;
  std::array<machine, device_count> machines_{};
  time_point now_ = start_time;
  std::uint64_t boot_count_ = 0;
  std::size_t editor_ = 0;
  std::size_t edited_record_ = 0;
  bool is_date_cached_ = random_.draw_bool(.25);
  milliseconds second_server_offset_ = random_.draw_sign(2s + draw_below(4s));
  time_point fault_start_ = start_time + days{1} + draw_below(days{11});
  milliseconds fault_duration_ = random_.draw_log_uniform(5min, 2h);
  milliseconds fault_offset_ = random_.draw_sign(random_.draw_log_uniform(10s, one_year));
};

}  // namespace test

#endif
