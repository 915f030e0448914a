// The four invariants of detail/device/estimator.hpp, and the contract of each call, on random histories. HLC_HISTORIES
// sets how many.

#include "fake_device.hpp"
#include "support/random_generator.hpp"

#include <array>
#include <cstdint>
#include <optional>

using namespace test;
using namespace std::chrono;

namespace {

/// The errors that a history may give the system clock.
enum class clock_errors : std::uint8_t { none, behind, any };

/// A device with random hardware, and the random events that its clock does not cause.
class random_history {
 public:
  device board;
  random_generator random;

  random_history(std::uint64_t seed, clock_errors errors) : random{seed}, errors_{errors} {
    board.boots_overlap = random.one_in(4);
    board.counts_sleep = !random.one_in(4);
    board.options.has_rtc = !random.one_in(4);
    board.options.max_wait = 0s;
    if (random.one_in(2)) step_system_clock();
  }

  /// From 0 to `limit`, in one of several orders of magnitude.
  milliseconds draw_duration(milliseconds limit) {
    constexpr std::array<milliseconds, 7> scales{3s, 1min, 20min, 5h, days{4}, days{100}, days{9'000}};
    const milliseconds scale = (std::min)(scales[random.below(scales.size())], limit);
    return milliseconds{random.between(0, static_cast<std::uint64_t>(scale.count()))};
  }

  milliseconds draw_signed_duration(milliseconds limit) {
    const milliseconds magnitude = draw_duration(limit);
    return random.one_in(2) ? magnitude : -magnitude;
  }

  /// Advances the time by at most `max_delay`, with or without an event. If `is_uptime_exact`, the uptime misses no
  /// pause, and starts at its boot unless boots overlap.
  void run_environment(milliseconds max_delay = days{20}, bool is_uptime_exact = false) {
    const milliseconds delay = draw_duration(max_delay);
    switch (random.below(10)) {
      case 0: reboot(delay); break;
      case 1:  // A process or a container restarts, with the same uptime.
        if (board.boots_overlap || !is_uptime_exact) ++board.boot_id;
        break;
      case 2: step_system_clock(); break;
      case 3: board.correct_system_clock(); break;
      case 4:
        if (!is_uptime_exact) pause((std::min)(delay, milliseconds{days{1}}));
        break;
      default: board.advance(delay);
    }
  }

  /// The server responds in whole seconds, at a random point in the round trip.
  hlc::result<void> exchange_time(milliseconds server_error = 0ms) {
    const milliseconds request_delay = draw_duration(max_round_trip / 2);
    return board.set_time<seconds>(server_error + request_delay, request_delay + draw_duration(max_round_trip / 2));
  }

  static constexpr milliseconds max_round_trip = 2s;

 private:
  void step_system_clock() {
    if (errors_ == clock_errors::behind) board.system_time = board.true_time - draw_duration(days{9'000});
    if (errors_ == clock_errors::any) board.system_time = board.true_time + draw_signed_duration(days{9'000});
  }

  void reboot(milliseconds downtime) {
    const device::time_point saved_time = board.system_time;
    board.reboot(downtime);
    if (errors_ == clock_errors::none) return;
    switch (random.below(5)) {
      case 0: board.system_time = {}; break;
      case 1: board.system_time = saved_time - draw_duration(1h); break;
      case 2: step_system_clock(); break;  // for example, to a build date
      default: break;
    }
  }

  void pause(milliseconds duration) {
    const bool does_system_clock_stop = errors_ != clock_errors::none && random.one_in(2);
    board.pause(duration);
    if (does_system_clock_stop) board.system_time -= duration;
  }

  clock_errors errors_;
};

constexpr int step_count = 40;

template <class Check>
void check_histories(clock_errors errors, Check check) {
  const std::uint64_t history_count = get_setting("HLC_HISTORIES", 500);
  for (std::uint64_t seed = get_seed(); seed < get_seed() + history_count; ++seed) {
    CAPTURE(seed);
    random_history history{seed, errors};
    check(history);
  }
}

}  // namespace

TEST_CASE("invariant 1: if no clock is ahead of true time, no tick is") {
  check_histories(clock_errors::behind, [](random_history& history) {
    device& board = history.board;
    for (int step = 0; step < step_count; ++step) {
      history.run_environment();
      switch (history.random.below(8)) {
        case 0: static_cast<void>(history.exchange_time()); break;
        case 1: static_cast<void>(history.exchange_time(-history.draw_duration(days{100}))); break;
        case 2: static_cast<void>(board.observe_peer(-history.draw_duration(days{100}))); break;
        case 3: board.trust_wall(); break;
        case 4: break;
        default: REQUIRE(board.measure_tick_error() <= 0s);
      }
    }
  });
}

TEST_CASE("invariant 1: if no clock is ahead of true time, no draft's timestamp is ahead of its write") {
  // A draft's time may come from an uptime or an offset that is accurate only to the drift, which is 2 s plus 200 ppm.
  check_histories(clock_errors::behind, [](random_history& history) {
    device& board = history.board;
    const device::time_point start_time = board.true_time;
    for (int step = 0; step < step_count; ++step) {
      history.run_environment(days{20}, true);
      if (history.random.one_in(2)) board.add_write();
      if (history.random.one_in(6)) static_cast<void>(board.observe_peer());
      if (history.random.one_in(4)) REQUIRE(history.exchange_time());
      if (!history.random.one_in(4)) continue;
      const microseconds max_error = random_history::max_round_trip + 2s + (board.true_time - start_time) / 5'000;
      for (const device::unsent_write& write : std::exchange(board.unsent, {})) {
        REQUIRE(board.stamp_anyway(write.draft)->time() - write.true_time <= max_error);
      }
    }
  });
}

TEST_CASE("invariant 2: with correct clocks, tick issues a plain clock's timestamps") {
  check_histories(clock_errors::none, [](random_history& history) {
    device& board = history.board;
    auto plain = make_manual_clock<hlc::text29>({.max_offset = 5min});
    for (int step = 0; step < step_count; ++step) {
      history.run_environment();
      if (history.random.one_in(4)) REQUIRE(history.exchange_time());
      if (history.random.one_in(10)) board.trust_wall();
      plain.source().set(board.system_time);
      const auto remote = board.make_peer_timestamp(-history.draw_duration(history.random.one_in(2) ? 0h : 1h));
      switch (history.random.below(4)) {
        case 0: REQUIRE(board.receive(remote).value() == plain.receive(remote).value()); break;
        case 1: REQUIRE((board.observe(remote) && plain.observe(remote))); break;
        case 2: break;
        default: REQUIRE(board.tick() == plain.tick());
      }
    }
  });
}

TEST_CASE("invariant 3: while the system clock is correct, a correct peer is accepted") {
  int checked_count = 0;
  check_histories(clock_errors::any, [&](random_history& history) {
    device& board = history.board;
    for (int step = 0; step < step_count; ++step) {
      history.run_environment();
      if (history.random.one_in(5)) static_cast<void>(history.exchange_time());
      if (history.random.one_in(20)) board.trust_wall();
      if (history.random.one_in(8)) board.tick();
      if (history.random.one_in(8)) static_cast<void>(board.observe_peer());
      if (board.system_time != board.true_time) continue;
      // An old timestamp is always accepted, so it would prove nothing.
      if (board.load_clock().last() < board.make_peer_timestamp()) ++checked_count;
      REQUIRE(board.load_clock().observe(board.make_peer_timestamp()));
    }
  });
  CHECK(checked_count > 0);
}

TEST_CASE("invariant 4: a consistent server is accepted within one hour of its own time") {
  int rejection_count = 0;
  check_histories(clock_errors::any, [&](random_history& history) {
    device& board = history.board;
    for (int step = 0; step < 5; ++step) {
      history.run_environment();
      REQUIRE(history.exchange_time());
    }
    const milliseconds server_error = history.draw_signed_duration(days{2'000});
    std::optional<device::time_point> first_rejection;
    for (int step = 0; step < step_count; ++step) {
      history.run_environment(40min);
      const device::time_point server_time = board.true_time + server_error;
      REQUIRE(board.set_time(server_error));
      if (board.get_status().is_server_time_rejected) {
        ++rejection_count;
        first_rejection = first_rejection.value_or(server_time);
        REQUIRE(server_time - *first_rejection < 1h);
      } else {
        first_rejection.reset();
        REQUIRE(abs(board.get_status().earliest - server_time) <= 10s);
      }
    }
  });
  CHECK(rejection_count > 0);
}

TEST_CASE("a clock that is kept alive equals one that is rebuilt from text, and a failed call changes no state") {
  int failure_count = 0;
  check_histories(clock_errors::any, [&](random_history& history) {
    device& board = history.board;
    device::clock live = board.load_clock();
    for (int step = 0; step < step_count; ++step) {
      const hlc::time_request request = live.ask();
      const hlc::draft<> draft = live.draft();
      history.run_environment();
      const auto remote = board.make_peer_timestamp(history.draw_signed_duration(days{100}));
      const std::uint64_t operation = history.random.below(7);
      const auto call = [&](device::clock& clock) {
        switch (operation) {
          case 0: return clock.try_tick().has_value();
          case 1: return clock.receive(remote).has_value();
          case 2: return clock.observe_all({board.make_peer_timestamp(), remote}).has_value();
          case 3: return clock.restore(remote).has_value();
          case 4: return clock.set_time(request, remote.time()).has_value();
          case 5: return clock.stamp(draft).has_value();
          default: clock.trust_wall(); return true;
        }
      };

      const hlc::device_state<> previous_state = live.state();
      const bool has_succeeded = call(live);
      REQUIRE(board.run_step(call) == has_succeeded);
      REQUIRE(hlc::to_string(live.state()) == board.state);
      REQUIRE(live.get_sync_status() == board.get_status());
      if (has_succeeded) continue;
      ++failure_count;
      REQUIRE(live.state() == previous_state);
    }
  });
  CHECK(failure_count > 0);
}

TEST_CASE("in holdover, a rejected timestamp is accepted after retry_after once the boot has a checkpoint") {
  int retry_count = 0;
  check_histories(clock_errors::any, [&](random_history& history) {
    device& board = history.board;
    if (history.random.one_in(3)) board.options.max_downtime = history.draw_duration(days{2});
    for (int step = 0; step < step_count; ++step) {
      history.run_environment();
      board.tick();
      const auto status = board.get_status();
      if (status.state != hlc::sync_state::holdover) continue;
      const auto bound = history.random.one_in(2) ? status.latest : status.earliest + days{1};
      const auto remote = device::timestamp::from_time(bound + history.draw_duration(20min), peer).value();
      const hlc::result<void> observed = board.load_clock().observe(remote);
      if (observed) continue;
      ++retry_count;
      board.advance(ceil<microseconds>(observed.error().retry_after()));
      REQUIRE(board.load_clock().observe(remote));
    }
  });
  CHECK(retry_count > 0);
}
