#ifndef HLC_TESTS_DEVICE_FAKE_DEVICE_HPP
#define HLC_TESTS_DEVICE_FAKE_DEVICE_HPP

#include "support/common.hpp"

#include <hlc/device.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace test {

/// A device whose true time is known. Each step constructs a new clock from the stored text of the state.
template <class P = hlc::text29>
struct fake_device {
  using microseconds = std::chrono::microseconds;
  using time_point = std::chrono::sys_time<microseconds>;
  using timestamp = hlc::timestamp<P>;

  struct system_source {
    const fake_device* device;
    [[nodiscard]] time_point now() const { return device->system_time; }
  };
  struct uptime_source {
    const fake_device* device;
    [[nodiscard]] microseconds now() const { return device->uptime; }
    [[nodiscard]] std::uint64_t boot() const { return device->boot_id; }
    [[nodiscard]] bool boots_overlap() const { return device->boots_overlap; }
    [[nodiscard]] bool counts_sleep() const { return device->counts_sleep; }
  };
  using clock = hlc::device_clock<system_source, P, uptime_source>;

  struct unsent_write {
    std::string draft;
    time_point true_time;
  };

  time_point true_time = to_time_point(t0);
  time_point system_time = true_time;
  microseconds uptime = 1min;
  std::uint64_t boot_id = 0;
  bool boots_overlap = false;
  bool counts_sleep = true;
  hlc::device_options options{.max_offset = 5min};
  std::string state = hlc::to_string(hlc::device_state<P>{});
  std::vector<unsent_write> unsent;

  /// Time passes, and the uptime misses it.
  void pause(microseconds duration) {
    true_time += duration;
    system_time += duration;
  }
  void advance(microseconds duration) {
    pause(duration);
    uptime += duration;
  }
  void reboot(microseconds downtime) {
    pause(downtime);
    uptime = {};
    ++boot_id;
  }
  void reboot_at(time_point boot_time, microseconds downtime) {
    reboot(downtime);
    system_time = boot_time;
  }
  void correct_system_clock() { system_time = true_time; }

  [[nodiscard]] clock load_clock() const {
    return {self, options, hlc::device_state<P>::parse(state).value(), {this}, {this}};
  }

  /// Calls `step` on a new clock, and stores that clock's state.
  template <class Step>
  auto run_step(Step step) {
    clock current = load_clock();
    auto result = step(current);
    state = hlc::to_string(current.state());
    return result;
  }

  [[nodiscard]] auto get_status() const { return load_clock().get_sync_status(); }

  timestamp tick() {
    return run_step([](clock& current) { return current.tick(); });
  }
  hlc::result<timestamp> receive(timestamp remote) {
    return run_step([&](clock& current) { return current.receive(remote); });
  }
  hlc::result<void> observe(timestamp remote) {
    return run_step([&](clock& current) { return current.observe(remote); });
  }
  hlc::result<void> restore(timestamp stored) {
    return run_step([&](clock& current) { return current.restore(stored); });
  }
  void trust_wall() {
    run_step([](clock& current) {
      current.trust_wall();
      return true;
    });
  }

  /// The server's clock is off by `server_error`, it responds in whole Units, and its response takes `delay`.
  template <class Unit = microseconds>
  hlc::result<void> set_time(microseconds server_error = {}, microseconds delay = {}) {
    const hlc::time_request request = load_clock().ask();
    const auto server_time = std::chrono::floor<Unit>(true_time + server_error);
    advance(delay);
    return run_step([&](clock& current) { return current.set_time(request, server_time); });
  }

  [[nodiscard]] std::string make_draft() const { return hlc::to_string(load_clock().draft()); }
  hlc::result<timestamp> stamp(const std::string& draft) {
    return run_step([&](clock& current) { return current.stamp(hlc::draft<P>::parse(draft).value()); });
  }
  hlc::result<timestamp> stamp_anyway(const std::string& draft) {
    return run_step([&](clock& current) { return current.stamp_anyway(hlc::draft<P>::parse(draft).value()); });
  }

  /// A timestamp from a peer whose clock is off by `peer_error`.
  [[nodiscard]] timestamp make_peer_timestamp(microseconds peer_error = {}) const {
    return timestamp::from_time(true_time + peer_error, peer).value();
  }
  hlc::result<void> observe_peer(microseconds peer_error = {}) { return observe(make_peer_timestamp(peer_error)); }

  /// Ticks, and returns the timestamp's time less the true time.
  microseconds measure_tick_error() { return std::chrono::floor<microseconds>(tick().time() - true_time); }

  void add_write() { unsent.push_back({make_draft(), true_time}); }

  /// Stamps the unsent writes, and returns each timestamp's time less the true time of its write.
  std::vector<microseconds> stamp_writes() {
    std::vector<microseconds> errors;
    for (const unsent_write& write : std::exchange(unsent, {})) {
      errors.push_back(std::chrono::floor<microseconds>(stamp(write.draft)->time() - write.true_time));
    }
    return errors;
  }

  /// Takes the time from a correct server, and calls stamp_writes().
  std::vector<microseconds> sync() {
    set_time().value();
    return stamp_writes();
  }
};

using device = fake_device<>;
using time_errors = std::vector<std::chrono::microseconds>;

/// The error of a system clock that reads the epoch at t0.
inline constexpr std::chrono::milliseconds unset_clock_error{-t0};

}  // namespace test

#endif
