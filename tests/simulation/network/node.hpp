#ifndef HLC_TESTS_SIMULATION_NETWORK_NODE_HPP
#define HLC_TESTS_SIMULATION_NETWORK_NODE_HPP

#include "../../support/hybrid_time.hpp"
#include "../../support/require.hpp"
#include "coverage.hpp"
#include "time.hpp"

#include <hlc/durable.hpp>
#include <support/memory_storage.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace test {

enum class power : std::uint8_t { on, fails_before_next_save, fails_after_next_save, off };

struct node_settings {
  hlc::node_id id;
  std::optional<std::uint64_t> max_offset_ms;  ///< Nothing for a node without max_offset.
  hlc::overflow on_overflow;
  std::optional<std::uint64_t> window_ms;  ///< Nothing for a plain clock, which never restarts.
};

/// A real clock on a simulated wall clock. Each call's result is compared with what the rules give.
template <class P>
class node {
 public:
  using timestamp = hlc::timestamp<P>;
  static constexpr std::uint64_t counter_capacity = std::is_same_v<P, hlc::wide96> ? 0x1'0000'0000 : 0x1'0000;

  node(const node_settings& chosen, std::int64_t& true_time, simulation_coverage& coverage)
      : settings{chosen}, wall{true_time}, coverage_{coverage} {
    if (settings.window_ms) {
      open();
    } else {
      plain_ = std::make_unique<plain_clock>(settings.id, options(), simulated_source{&wall});
    }
  }

  const node_settings settings;
  wall_clock wall;

  [[nodiscard]] bool is_up() const { return plain_ || durable_; }
  [[nodiscard]] hybrid_time state() const { return state_; }

  [[nodiscard]] std::uint64_t lead() {
    wall.begin(wall_clock::use::reading);
    return static_cast<std::uint64_t>(with_clock([](const auto& clk) { return clk.lead().count(); }));
  }

  // These give nothing, or false, for a rejection or a crash.

  std::optional<timestamp> tick() {
    return issue({}, 1, [](auto& clk) { return clk.try_tick(); });
  }

  std::optional<timestamp> receive(timestamp remote) {
    return issue(to_hybrid_time(remote), 1, [&](auto& clk) { return clk.receive(remote); });
  }

  /// The first of the timestamps; state() is the last.
  std::optional<timestamp> reserve(std::uint64_t count) {
    return issue({}, count, [&](auto& clk) -> hlc::result<timestamp> {
      const hlc::result<hlc::stamp_range<P>> range = clk.reserve(count);
      if (!range) return range.error();
      require(range->back().counter() - range->front().counter() == count - 1, "the range has the wrong size");
      return range->front();
    });
  }

  bool observe(timestamp remote) {
    wall.begin(wall_clock::use::reading);
    const std::optional<hlc::errc> expected_error = check_max_offset(to_hybrid_time(remote));
    const hlc::result<void> actual = with_clock([&](auto& clk) { return clk.observe(remote); });
    return verify_outcome(actual, expected_error, std::max(state_, to_hybrid_time(remote)));
  }

  /// Stops now, if `mode` is power::off or (cleanly) power::on, and otherwise during the next save.
  void stop(power mode) {
    using test::save_action;
    const save_action last_save =
        mode == power::fails_after_next_save ? save_action::persist_and_fail : save_action::fail;
    disk_.schedule_saves({mode == power::on ? save_action::succeed : last_save}, save_action::fail);
    if (mode == power::on || mode == power::off) durable_.reset();
  }

  /// Returns how long the clock waited for its wall clock, at most.
  std::int64_t restart() {
    const bool crashed = disk_.failure_count.exchange(0) != 0;
    disk_.schedule_saves({});
    coverage_.count("crashes", crashed);
    coverage_.count("clean restarts", !crashed);
    coverage_.count("restarts with the wall clock behind the last timestamp", wall.milliseconds() < state_.physical);
    const hybrid_time before = state_;
    open();
    require(crashed ? state_ >= before : state_ == before, "a restart led from ", before, " to ", state_);
    return crashed && wall.readings() > 0 ? static_cast<std::int64_t>(settings.window_ms.value_or(0)) * millisecond : 0;
  }

 private:
  using plain_clock = hlc::clock<simulated_source, P>;
  using durable_clock = hlc::durable_clock<simulated_source, P>;

  static hlc::time_limit to_limit(std::optional<std::uint64_t> ms) {
    return ms ? hlc::time_limit{std::chrono::duration<std::uint64_t, std::milli>{*ms}} : hlc::unlimited;
  }

  [[nodiscard]] hlc::options options() const {
    return {to_limit(settings.max_offset_ms), settings.on_overflow, to_limit(1)};
  }

  void open() {
    wall.begin(wall_clock::use::opening);
    hlc::result<durable_clock> opened =
        durable_clock::open(test::memory_storage{&disk_}, options(),
                            {settings.id, to_limit(settings.window_ms), !disk_.get_bytes()}, simulated_source{&wall});
    if (!opened) fail(opened.error().message());
    durable_ = std::make_unique<durable_clock>(std::move(*opened));
    state_ = to_hybrid_time(durable_->last());
  }

  template <class Use>
  auto with_clock(Use use) {
    return plain_ ? use(*plain_) : use(*durable_);
  }

  std::optional<hlc::errc> check_max_offset(hybrid_time remote) {
    if (remote <= state_ || !settings.max_offset_ms) return {};
    const std::uint64_t limit = wall.milliseconds() + *settings.max_offset_ms;
    coverage_.count("timestamps exactly at the limit", remote.physical == limit);
    return remote.physical > limit ? std::optional{hlc::errc::too_far_ahead} : std::nullopt;
  }

  template <class Call>
  std::optional<timestamp> issue(hybrid_time remote, std::uint64_t count, Call call) {
    const std::uint64_t now = wall.milliseconds();
    const hybrid_time known = std::max(state_, remote);
    std::optional<hlc::errc> expected_error = check_max_offset(remote);
    hybrid_time first = now > known.physical ? hybrid_time{now, 0} : hybrid_time{known.physical, known.counter + 1};
    if (!expected_error && first.counter + count > counter_capacity) {
      first = {known.physical + 1, 0};
      const bool wall_is_due = now == known.physical;
      if (settings.on_overflow == hlc::overflow::fail ||
          (settings.on_overflow == hlc::overflow::wait && !wall_is_due)) {
        expected_error = hlc::errc::counter_exhausted;
      }
      coverage_.count("counter_exhausted", expected_error.has_value());
      coverage_.count("waits that the wall clock ended", !expected_error && wall_is_due);
      coverage_.count("carries", !expected_error && !wall_is_due);
    }

    wall.begin(wall_clock::use::issuing);
    const hlc::result<timestamp> actual = with_clock(call);
    if (actual && !expected_error) {
      require(to_hybrid_time(*actual) == first, "it issued ", to_hybrid_time(*actual), ", not ", first);
      require(actual->node() == (P::has_node ? settings.id : hlc::node_id{}), "a timestamp has another node");
    }
    if (!verify_outcome(actual, expected_error, {first.physical, first.counter + count - 1})) return {};
    return *actual;
  }

  /// A call must be rejected as expected and change nothing, or else leave the state `after`.
  template <class T>
  bool verify_outcome(const hlc::result<T>& actual, std::optional<hlc::errc> expected_error, hybrid_time after) {
    if (disk_.failure_count != 0) {
      // A call outlives an early save that failed, so what it returned must stay behind the restart too.
      require(actual || actual.error().code() == hlc::errc::storage_failed, "a failed save was misreported");
      if (actual) state_ = after;
      coverage_.count("crashes during a save");
      durable_.reset();
      return false;
    }
    if (!actual && actual.error().code() != expected_error) fail("an unexpected error: ", actual.error().message());
    require(!actual || !expected_error, "a call succeeded that had to be rejected");
    if (actual) state_ = after;
    const hybrid_time last = to_hybrid_time(with_clock([](const auto& clk) { return clk.last(); }));
    require(last == state_, "the state is ", last, ", not ", state_);
    return actual.has_value();
  }

  simulation_coverage& coverage_;
  hybrid_time state_;
  test::disk disk_;
  std::unique_ptr<plain_clock> plain_;
  std::unique_ptr<durable_clock> durable_;
};

}  // namespace test

#endif
