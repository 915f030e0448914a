// Steps of the wall clock on a nonblocking clock with few calls. The steady clock is simulated, so nothing waits.
#include "support/durable.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

using namespace test;
using hlc::errc;
using std::chrono::milliseconds;

namespace {

using timestamp = hlc::timestamp<hlc::text29>;

struct manual_steady_clock {
  static inline std::chrono::steady_clock::time_point time;
  static std::chrono::steady_clock::time_point now() noexcept { return time; }
};

enum class operation : std::uint8_t { tick, reserve, receive, observe, observe_all, restore };
constexpr std::array operations{operation::tick,    operation::reserve,     operation::receive,
                                operation::observe, operation::observe_all, operation::restore};

constexpr milliseconds max_offset = 500ms;
constexpr milliseconds default_window = 250ms;
constexpr milliseconds extend_interval = 50ms;

/// The parts of a nonblocking durable_clock, with a timer that calls extend().
class simulated_server {
 public:
  void step_wall_clock(milliseconds step) { wall_clock_.source.advance(step); }

  void run_for(milliseconds duration) {
    bool has_extend_failed = false;
    for (milliseconds elapsed = 0ms; elapsed < duration; elapsed += extend_interval) {
      manual_steady_clock::time += extend_interval;
      wall_clock_.source.advance(extend_interval);
      if (!state_.extend([&] { return wall_clock_.read().earliest; })) has_extend_failed = true;
    }
    REQUIRE(!has_extend_failed);
  }

  [[nodiscard]] timestamp make_remote(milliseconds remote_lead) const {
    return timestamp::from_time(wall_clock_.now() + remote_lead, peer).value();
  }

  /// Returns the error code, if the call fails.
  std::optional<errc> call(operation kind, timestamp remote) {
    switch (kind) {
      case operation::tick: return get_error_code(engine_.advance(state_, wall_clock_, {}, 1));
      case operation::reserve: return get_error_code(engine_.reserve(state_, wall_clock_, 3));
      case operation::receive: return get_error_code(engine_.advance(state_, wall_clock_, remote, 1));
      case operation::observe: return get_error_code(engine_.observe(state_, wall_clock_, remote));
      case operation::observe_all: return get_error_code(engine_.observe_all(state_, wall_clock_, std::array{remote}));
      case operation::restore: break;
    }
    return get_error_code(hlc::detail::engine<hlc::text29>::restore(state_, remote, wall_clock_.read().earliest));
  }
  std::optional<errc> call(operation kind, milliseconds remote_lead = 0ms) {
    return call(kind, make_remote(remote_lead));
  }

  /// How far a restart after a crash would be ahead of the wall clock, once open has waited as long as it may.
  [[nodiscard]] milliseconds get_lead_after_crash() const {
    const auto upper_bound = std::chrono::floor<milliseconds>(recover_state(medium_).time());
    return (std::max)(upper_bound - wall_clock_.now() - max_offset - default_window, 0ms);
  }

 private:
  using state_type = hlc::detail::durable_state<hlc::text29, manual_steady_clock>;

  disk medium_;
  hlc::detail::wall_clock<milliseconds, hlc::manual_source> wall_clock_{hlc::manual_source{to_time_point(t0)}};
  state_type state_ =
      state_type::open(memory_storage{&medium_}, {.units_per_second = 1000, .node = self.value(), .state = {}},
                       {std::nullopt, max_offset, true}, t0, true)
          .value();
  hlc::detail::engine<hlc::text29> engine_{self, {.max_offset = max_offset}};
};

}  // namespace

TEST_CASE("after a forward step of 5 s, only the first of 15 ticks at intervals of 2 s fails") {
  simulated_server server;
  server.run_for(1s);
  server.step_wall_clock(5s);
  server.run_for(2s);
  CHECK(server.call(operation::tick) == errc::would_block);
  for (int index = 1; index < 15; ++index) {
    server.run_for(2s);
    CHECK(!server.call(operation::tick));
  }
}

TEST_CASE("at most the first call fails after each forward step, for any operations, step and interval") {
  const auto step = GENERATE(as<milliseconds>{}, 100ms, 251ms, 700ms, 5s, 24h * 365);
  const auto interval = GENERATE(as<milliseconds>{}, 50ms, 1500ms, 2s, 20s);
  for (const operation first : operations) {
    for (const operation later : operations) {
      CAPTURE(step.count(), interval.count(), first, later);
      simulated_server server;
      server.run_for(1s);
      for (int step_index = 0; step_index < 2; ++step_index) {
        server.step_wall_clock(step);
        server.run_for(interval);
        CHECK(server.call(first).value_or(errc::would_block) == errc::would_block);
        for (const milliseconds remote_lead : {-100ms, max_offset}) {
          server.run_for(interval);
          CHECK(!server.call(later, remote_lead));
        }
      }
    }
  }
}

TEST_CASE("a failed call for a timestamp far behind the new wall time also confirms the step") {
  for (const operation kind : operations) {
    CAPTURE(kind);
    simulated_server server;
    server.run_for(1s);
    server.step_wall_clock(1h);
    CHECK(server.call(kind, -10min) == errc::would_block);
    server.run_for(2s);
    CHECK(!server.call(operation::tick));
  }
}

TEST_CASE("a forward step that no call has met adds no lead after a crash") {
  simulated_server server;
  server.run_for(1s);
  server.step_wall_clock(1h);
  CHECK(server.call(operation::tick) == errc::would_block);
  server.run_for(extend_interval);

  server.step_wall_clock(24h);  // The failed call confirmed only the first step.
  server.run_for(10s);
  server.step_wall_clock(-24h);
  CHECK(server.get_lead_after_crash() == 0ms);
}

TEST_CASE("a call that failed before a forward step does not confirm it") {
  for (const operation kind : operations) {
    CAPTURE(kind);
    simulated_server server;
    server.run_for(1s);
    server.step_wall_clock(5s);
    CHECK(server.call(kind) == errc::would_block);
    server.step_wall_clock(24h);
    server.run_for(10s);
    server.step_wall_clock(-24h);
    CHECK(server.get_lead_after_crash() == 0ms);
  }
}

TEST_CASE("a forward step that is undone adds no lead after the next extend") {
  const auto step = GENERATE(as<milliseconds>{}, 1s, 5s, 24h * 365);
  const auto step_duration = GENERATE(as<milliseconds>{}, 50ms, 1s, 10s);
  const auto remote_lead = GENERATE(as<milliseconds>{}, 0ms, max_offset);
  for (const operation kind : operations) {
    CAPTURE(step.count(), step_duration.count(), remote_lead.count(), kind);
    simulated_server server;
    server.run_for(1s);
    server.step_wall_clock(step);
    CHECK(server.call(kind, remote_lead) == errc::would_block);
    server.run_for(step_duration);
    server.step_wall_clock(-step);
    server.run_for(extend_interval);
    CHECK(server.get_lead_after_crash() == 0ms);
  }
}

TEST_CASE("a forward step that is undone before any extend adds no lead") {
  for (const operation kind : operations) {
    CAPTURE(kind);
    simulated_server server;
    server.run_for(1s);
    server.step_wall_clock(1h);
    CHECK(server.call(kind, max_offset) == errc::would_block);
    server.step_wall_clock(-1h);
    server.run_for(extend_interval);
    CHECK(server.get_lead_after_crash() == 0ms);
  }
}

TEST_CASE("headroom for a timestamp far ahead of the wall time lasts 1.5 s") {
  simulated_server server;
  server.run_for(1s);
  const timestamp stored = server.make_remote(1h);
  CHECK(server.call(operation::restore, stored) == errc::would_block);
  server.run_for(extend_interval);
  server.run_for(1450ms);
  CHECK(server.get_lead_after_crash() > 59min);
  server.run_for(extend_interval);
  CHECK(server.get_lead_after_crash() == 0ms);

  CHECK(server.call(operation::restore, stored) == errc::would_block);
  server.run_for(1s);
  CHECK(!server.call(operation::restore, stored));
}
