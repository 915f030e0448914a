#ifndef HLC_TESTS_SIMULATION_MESH_HISTORY_HPP
#define HLC_TESTS_SIMULATION_MESH_HISTORY_HPP

#include "../common/distributions.hpp"
#include "../common/simulated_clock.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

// What happens to six devices that edit 12 records for 120 days. Every distribution here is an assumption.
namespace test {

inline constexpr time_point start_time{1'800'000'000s};
inline constexpr time_point end_time = start_time + days{120};
inline constexpr std::size_t device_count = 6;
inline constexpr std::size_t server_index = device_count;
inline constexpr std::size_t record_count = 12;

/// The device whose system clock has conditions::peer_error.
inline constexpr std::size_t faulty_index = 0;

/// The conditions apply to devices 3 to 5. The others have an RTC and NTP.
constexpr bool is_subject(std::size_t index) { return index >= 3 && index != server_index; }

enum class hardware : std::uint8_t { rtc, no_rtc, fake_hwclock, build_date, virtual_machine, manual_date };

/// `hybrid` is gossip in which 1 sync in 30 goes to the server.
enum class topology : std::uint8_t { gossip, server, hybrid };

struct conditions {
  hardware board = hardware::rtc;
  double ntp_probability = 0;  ///< Per boot. NTP steps the system clock 1 min after the boot.
  milliseconds peer_error{};   ///< Of the faulty device, from day 20 to day 40.
  bool joins_late = false;     ///< The first boot is after day 20, with no state and no records.
  days storage_duration{};     ///< The device is off for this long, once.
  milliseconds mean_session = days{2};
  bool is_newest_first = false;  ///< A sync sends records in timestamp order otherwise, as a replication log does.
  bool has_rtc = true;           ///< For device_options.
  days max_downtime{30};         ///< For device_options.
};

/// An interval of true time in which a device runs and its system clock is not stepped.
struct segment {
  time_point begin;
  time_point end;
  reading first;
  double rate;

  [[nodiscard]] reading read_at(time_point time) const {
    const milliseconds elapsed = scale(time - begin, rate);
    return {first.system_time + elapsed, first.uptime + elapsed, first.boot_id};
  }
};

/// Generates the boots of one device.
class segment_generator {
 public:
  segment_generator(const conditions& given, std::size_t index, distributions& random)
      : given_{is_subject(index) ? given : conditions{.ntp_probability = 1}},
        error_{index == faulty_index ? given.peer_error : 0ms},
        mean_downtime_{is_subject(index) ? 180min : 10min},
        random_{random} {
    const double drift = 20e-6 + 180e-6 * random_.draw_fraction();
    free_rate_ = random_.draw_bool(.5) ? 1 + drift : 1 - drift;
    if (given_.joins_late) now_ += random_.draw_uniform<milliseconds>(days{20}, days{40});
    storage_time_ = start_time + random_.draw_uniform<milliseconds>(days{5}, days{30});
    build_date_ = start_time - random_.draw_uniform<milliseconds>(days{90}, days{700});
    saved_time_ = now_;
    clocks_.system_time = now_;
    while (now_ < end_time) {
      run_session();
      power_off();
    }
  }

  [[nodiscard]] const std::vector<segment>& get_segments() const { return segments_; }

 private:
  void run_until(time_point end, double rate) {
    if (end <= now_) return;
    clocks_ = segments_.emplace_back(now_, end, clocks_, rate).read_at(end);
    now_ = end;
  }

  void boot() {
    if (given_.board == hardware::no_rtc) clocks_.system_time = {};
    if (given_.board == hardware::fake_hwclock) clocks_.system_time = saved_time_;
    if (given_.board == hardware::build_date) clocks_.system_time = build_date_;
    clocks_.uptime = 0ms;
    ++clocks_.boot_id;
  }

  void run_session() {
    const time_point shutdown_time = now_ + 1s + random_.draw_exponential(given_.mean_session);
    const bool has_ntp = random_.draw_bool(given_.ntp_probability);
    boot();
    run_until(std::min(shutdown_time, now_ + 1min), free_rate_);
    const bool is_faulty = now_ > start_time + days{20} && now_ < start_time + days{40};
    if (has_ntp && now_ < shutdown_time) clocks_.system_time = now_ + (is_faulty ? error_ : 0ms);

    const double rate = has_ntp ? 1 : free_rate_;
    run_until(random_.draw_uniform(now_, shutdown_time), rate);
    if (given_.board == hardware::virtual_machine) {  // Both clocks stop, and NTP steps 15 min after the resume.
      now_ += 1s + random_.draw_exponential(6h);
      run_until(now_ + 15min, rate);
      clocks_.system_time = now_;
    } else if (given_.board == hardware::manual_date && random_.one_in(8)) {
      constexpr std::array<std::chrono::hours, 7> errors{0h, 0h, 0h, 1h, -1h, -12h, -days{365}};
      clocks_.system_time = now_ + errors[random_.below(errors.size())];
      clocks_.system_time += random_.draw_uniform<milliseconds>(-1min, 1min);
    }
    run_until(shutdown_time, rate);
  }

  /// A power cut. fake-hwclock has saved the time hourly. One boot in 20 is into a newer image.
  void power_off() {
    saved_time_ = std::max<time_point>(saved_time_, std::chrono::floor<std::chrono::hours>(clocks_.system_time));
    milliseconds downtime = 1s + random_.draw_exponential(mean_downtime_);
    if (now_ > storage_time_) {
      downtime += given_.storage_duration;
      storage_time_ = end_time;
    }
    now_ += downtime;
    clocks_.system_time += scale(downtime, free_rate_);
    if (random_.one_in(20)) {
      build_date_ = std::max(build_date_, now_ - random_.draw_uniform<milliseconds>(days{7}, days{30}));
    }
  }

  conditions given_;
  milliseconds error_;
  milliseconds mean_downtime_;
  distributions& random_;
  double free_rate_ = 1;
  time_point now_ = start_time;
  time_point storage_time_;
  time_point build_date_;
  time_point saved_time_;
  reading clocks_;
  std::vector<segment> segments_;
};

struct event {
  time_point time;
  bool is_write;  ///< Otherwise it is a sync.
  std::size_t device;
  std::size_t target;  ///< The record of a write, or the peer of a sync.
  const segment* device_segment;
  const segment* peer_segment = nullptr;  ///< Null for the server.
};

class history {
 public:
  history(std::uint64_t seed, const conditions& given, topology network) : random_{seed}, network_{network} {
    for (std::size_t device = 0; device < device_count; ++device) {
      segments_[device] = segment_generator{given, device, random_}.get_segments();
    }
    for (std::size_t device = 0; device < device_count; ++device) {
      const auto previous_count = std::ssize(events_);
      for (const segment& run : segments_[device]) add_events(device, run);
      std::ranges::inplace_merge(events_, events_.begin() + previous_count, {}, &event::time);
    }
  }
  history(const history&) = delete;  // The events point to the segments.
  history& operator=(const history&) = delete;

  [[nodiscard]] const std::vector<event>& get_events() const { return events_; }

 private:
  /// The application syncs at start-up, and half of the time also writes.
  void add_events(std::size_t device, const segment& run) {
    const bool is_boot = run.first.uptime == 0ms;
    const time_point end = std::min(run.end, end_time);
    time_point write_time = run.begin + draw_delay(6h, is_boot && random_.draw_bool(.5));
    time_point sync_time = run.begin + draw_delay(2h, is_boot);
    while (std::min(write_time, sync_time) < end) {
      if (write_time <= sync_time) {
        events_.push_back({write_time, true, device, random_.below(record_count), &run});
        write_time += draw_delay(6h, false);
      } else {
        add_sync(sync_time, device, run);
        sync_time += draw_delay(2h, false);
      }
    }
  }

  milliseconds draw_delay(milliseconds mean, bool is_startup) {
    return is_startup ? random_.draw_uniform<milliseconds>(10s, 90s) : 1s + random_.draw_exponential(mean);
  }

  void add_sync(time_point time, std::size_t device, const segment& run) {
    if (network_ == topology::server || (network_ == topology::hybrid && random_.one_in(30))) {
      events_.push_back({time, false, device, server_index, &run});
      return;
    }
    const std::size_t peer = (device + random_.between(1, device_count - 1)) % device_count;
    const auto peer_run = std::ranges::upper_bound(segments_[peer], time, {}, &segment::end);
    const bool is_peer_running = peer_run != segments_[peer].end() && peer_run->begin <= time;
    if (is_peer_running) events_.push_back({time, false, device, peer, &run, &*peer_run});
  }

  distributions random_;
  topology network_;
  std::array<std::vector<segment>, device_count> segments_;
  std::vector<event> events_;
};

}  // namespace test

#endif
