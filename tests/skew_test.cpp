#include "support/catch.hpp"
#include "support/seed.hpp"

#include <hlc/skew.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <type_traits>

using namespace std::chrono_literals;

namespace {

constexpr double hour = 3600, day = 24 * hour, year = 365.25 * day, never = 1e18;
constexpr std::chrono::sys_time<std::chrono::milliseconds> t0{1'791'792'000'123ms};
constexpr auto a_century = 876'600h;

/// Uniform in [0, 1). The standard's distributions differ between libraries.
double generate_uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) / 0x1p53; }

/// A delay in one direction, in seconds, at a given time.
using link_delay = double (*)(std::mt19937_64&, double);

double typical(std::mt19937_64& random, double /*time*/) {
  const double stall = generate_uniform(random) < 0.02 ? 1 + 7 * generate_uniform(random) : 0;
  return 0.02 + 0.18 * generate_uniform(random) + stall;
}
double exponential(std::mt19937_64& random, double /*time*/) {
  return 0.01 - 0.08 * std::log(1 - generate_uniform(random));
}
double heavy_tailed(std::mt19937_64& random, double /*time*/) {
  return (std::min)(25.0, 0.02 / (1 - generate_uniform(random)));
}
double mostly_slow(std::mt19937_64& random, double /*time*/) {
  const double least = generate_uniform(random) < 0.7 ? 1 : 0.03;
  return least + 0.02 * generate_uniform(random);
}
double satellite(std::mt19937_64& random, double /*time*/) { return 0.3 + 0.05 * generate_uniform(random); }
double local(std::mt19937_64& random, double /*time*/) { return 0.0001 + 0.0002 * generate_uniform(random); }
double congested_in_last_hour(std::mt19937_64& random, double time) {
  return time > 23 * hour ? 2 + 3 * generate_uniform(random) : typical(random, time);
}
double daily_congestion(std::mt19937_64& random, double time) {
  return 0.02 + 0.03 * generate_uniform(random) + 0.3 * (1 - std::cos(time / day * 6.283));
}

enum class sample_kind : std::uint8_t { round_trip, one_way, date_header };

/// Two wall clocks and the link between them. Times are in true seconds from the start.
struct scenario {
  double ppm = 0, drift_from = 0, drift_until = never, correction_interval = never;
  double peer_step = 0, local_step = 0, local_ppm = 0, step_at = never;
  link_delay request_delay = typical, response_delay = typical;
  sample_kind samples = sample_kind::round_trip;
  double sample_interval = 60, length = day;

  [[nodiscard]] double get_local_time(double time) const {
    return time * (1 + local_ppm * 1e-6) + (time > step_at ? local_step : 0);
  }
  [[nodiscard]] double get_peer_time(double time) const {
    const double drifted = std::fmod(std::clamp(time, drift_from, drift_until) - drift_from, correction_interval);
    return time + 0.1 + ppm * 1e-6 * drifted + (time > step_at ? peer_step : 0);
  }
};

struct simulation_result {
  hlc::skew_estimator skew;
  double true_offset = 0;
  double last_forecast = 0;  ///< The last time at which there was one.

  [[nodiscard]] double get_offset_error() const {
    return std::chrono::duration<double>{skew.offset().value_or(a_century)}.count() - true_offset;
  }
  [[nodiscard]] double get_drift() const { return skew.drift().value_or(never); }
};

simulation_result simulate(const scenario& setup, std::mt19937_64& random) {
  const auto to_wall_time = [](double seconds) { return t0 + std::chrono::microseconds{std::llround(seconds * 1e6)}; };
  simulation_result result;
  for (int n = 0; n * setup.sample_interval < setup.length; ++n) {
    const double sent = (n + generate_uniform(random) / 20) * setup.sample_interval;
    const double responded = sent + setup.request_delay(random, sent);
    const double received = responded + setup.response_delay(random, sent);
    const auto peer_time = to_wall_time(setup.get_peer_time(responded));
    const auto local_time = to_wall_time(setup.get_local_time(received));
    switch (setup.samples) {
      case sample_kind::round_trip:
        result.skew.add(to_wall_time(setup.get_local_time(sent)), peer_time, local_time);
        break;
      case sample_kind::one_way: result.skew.add(peer_time, local_time); break;
      case sample_kind::date_header:
        result.skew.add(to_wall_time(setup.get_local_time(sent)), std::chrono::floor<std::chrono::seconds>(peer_time),
                        local_time);
        break;
    }
    result.true_offset = setup.get_peer_time(received) - setup.get_local_time(received);
    if (result.skew.time_to(2 * a_century)) result.last_forecast = received;
  }
  return result;
}

/// Simulates the scenario with new delays and a new step time for each trace. HLC_SKEW_TRACES sets the trace count.
template <class Check>
void for_each_trace(scenario setup, Check check) {
  std::mt19937_64 random{test::get_seed()};
  const std::uint64_t traces = test::get_setting("HLC_SKEW_TRACES", 2);
  for (std::uint64_t trace = 0; trace < traces; ++trace) {
    setup.step_at = 0.95 * setup.length * generate_uniform(random);
    CAPTURE(trace, setup.ppm, setup.peer_step, setup.local_step, setup.step_at);
    check(simulate(setup, random));
  }
}

/// The offset is within `tolerance`, the drift is within 5 ppm, and only a drifting peer raised a forecast.
void check_accuracy(const scenario& setup, double tolerance = 0.05) {
  for_each_trace(setup, [&](const simulation_result& result) {
    CHECK(std::abs(result.get_offset_error()) < tolerance);
    CHECK(std::abs(result.get_drift() - setup.ppm) < 5);
    CHECK((result.last_forecast > 0) == (setup.ppm != 0));
    CHECK(result.skew.time_to(2 * a_century).has_value() == (setup.ppm != 0));
  });
}

/// An hour of exact samples, which ends with the peer 1 s ahead.
hlc::skew_estimator make_drifting_estimator(int ppm) {
  hlc::skew_estimator skew;
  for (int minute = -60; minute <= 0; ++minute) {
    const auto local_time = t0 + minute * 60'000'000us;
    skew.add(local_time, local_time + 1s + minute * ppm * 60us, local_time);
  }
  return skew;
}

}  // namespace

static_assert(sizeof(hlc::skew_estimator) <= 1352 && std::is_trivially_copyable_v<hlc::skew_estimator>);

TEST_CASE("an estimator with no samples gives no estimates") {
  const hlc::skew_estimator skew;
  CHECK(!skew.offset());
  CHECK(!skew.drift());
  CHECK(!skew.time_to(0s));
}

TEST_CASE("one sample gives an offset and no drift") {
  hlc::skew_estimator round_trip, one_way;
  round_trip.add(t0, t0 + 2250ms, t0 + 500ms);
  CHECK(round_trip.offset() == 2s);
  CHECK(!round_trip.drift());
  one_way.add(t0 - 1750ms, t0 + 500ms);
  CHECK(one_way.offset() == -2250ms);
}

TEST_CASE("a round trip that ends before it starts is ignored") {
  hlc::skew_estimator skew;
  skew.add(t0, t0, t0 - 1ms);
  CHECK(!skew.offset());
}

TEST_CASE("time_to counts down to the limit on the side that the peer is heading for") {
  CHECK(make_drifting_estimator(100).time_to(3s) == 20'000s);
  CHECK(make_drifting_estimator(-100).time_to(3s) == 40'000s);
  CHECK(!make_drifting_estimator(0).time_to(3s));
  CHECK(!make_drifting_estimator(100).time_to(hlc::unlimited));
}

TEST_CASE("time_to is zero once the limit is passed, wherever the peer is heading") {
  const hlc::skew_estimator skew = make_drifting_estimator(GENERATE(-100, 0, 100));
  CHECK(skew.time_to(999ms) == 0s);
  CHECK(skew.time_to(-5s) == 0s);
}

TEST_CASE("a day of round trips gives the offset within 50 ms and the drift within 5 ppm") {
  check_accuracy({.ppm = GENERATE(-50.0, 5.0, 20.0, 500.0)});
}

TEST_CASE("a forecast three days ahead is accurate to 10%") {
  for_each_trace({.ppm = 20}, [](const simulation_result& result) {
    const std::chrono::duration<double> limit{result.true_offset + 20e-6 * 3 * day};
    CHECK(std::chrono::abs(result.skew.time_to(limit).value_or(0s) - 72h) < 432min);
  });
}

TEST_CASE("a peer without drift raises no forecast") { check_accuracy({}); }

TEST_CASE("a step of the peer's wall clock is not a trend, and does not hide one") {
  check_accuracy({.ppm = GENERATE(0.0, 20.0), .peer_step = GENERATE(0.03, -0.1, 0.3, -60.0, 73 * year)});
}

TEST_CASE("a step of the local wall clock is not a trend, and does not hide one") {
  check_accuracy({.ppm = GENERATE(0.0, 20.0), .local_step = GENERATE(-hour, 5.0, -56 * year, 73 * year)});
}

TEST_CASE("a drift that has been corrected twice raises no forecast") {
  const double period = GENERATE(hour / 6, hour, 6 * hour, day);
  const link_delay delay = GENERATE(as<link_delay>{}, local, typical);
  scenario setup{
      .ppm = GENERATE(20.0, -20.0), .correction_interval = period, .request_delay = delay, .response_delay = delay};
  setup.length = day + 3 * period;
  for_each_trace(setup, [&](const simulation_result& result) {
    CHECK(result.last_forecast < 2.5 * period);
    CHECK(!result.skew.time_to(5s));
  });
}

TEST_CASE("corrections hide neither residual drift nor a limit within their amplitude") {
  const sample_kind samples = GENERATE(sample_kind::round_trip, sample_kind::one_way);
  scenario setup{
      .ppm = 20, .correction_interval = 2 * hour, .request_delay = local, .response_delay = local, .samples = samples};
  for_each_trace(setup, [](const simulation_result& result) {
    CHECK(!result.skew.time_to(5s));
    CHECK(result.skew.time_to(300ms) > 0s);  // The peer goes from 100 to 244 ms ahead.
  });
  setup.local_ppm = -10;
  for_each_trace(setup, [](const simulation_result& result) {
    const std::chrono::duration<double> limit{result.true_offset + 10e-6 * 10 * day};
    CHECK(std::chrono::abs(result.skew.time_to(limit).value_or(0s) - 240h) < 120h);  // The uncorrected drift gives 80h.
  });
}

TEST_CASE("a forecast resumes when the corrections stop") {
  hlc::skew_estimator skew;
  for (int minute = 0; minute <= 27 * 60; ++minute) {
    const auto local_time = t0 + minute * 1min;
    skew.add(local_time, local_time + (minute < 24 * 60 ? minute % 60 : minute - 24 * 60) * 1200us, local_time);
  }
  CHECK(skew.time_to(216ms + 2s) == 100'000s);
}

TEST_CASE("a step shows in the very next round trip") {
  hlc::skew_estimator skew = make_drifting_estimator(0);
  const auto step = GENERATE(-60s, 60s);
  skew.add(t0 + 60s, t0 + 61s + step + 125ms, t0 + 60s + 250ms);
  CHECK(skew.offset() == 1s + step);
}

TEST_CASE("the estimate is accurate under other delay distributions") {
  const link_delay delay = GENERATE(as<link_delay>{}, exponential, heavy_tailed, mostly_slow, satellite, local);
  check_accuracy({.ppm = GENERATE(0.0, -30.0), .request_delay = delay, .response_delay = delay});
}

TEST_CASE("an hour of slow round trips does not degrade the offset") {
  check_accuracy({.ppm = GENERATE(0.0, 20.0), .request_delay = congested_in_last_hour}, 0.1);
}

TEST_CASE("half of a link's asymmetry counts as skew, and none of it as a trend") {
  for_each_trace({.request_delay = satellite, .response_delay = local}, [](const simulation_result& result) {
    CHECK(std::abs(result.get_offset_error() - 0.15) < 0.025);
    CHECK(result.last_forecast == 0);
  });
  for_each_trace({.request_delay = daily_congestion},
                 [](const simulation_result& result) { CHECK(result.last_forecast == 0); });
}

TEST_CASE("one-way samples give the drift, and the offset less the delay") {
  check_accuracy({.ppm = GENERATE(0.0, -20.0), .peer_step = GENERATE(0.0, -3.0, 3.0), .samples = sample_kind::one_way},
                 0.2);
}

TEST_CASE("a late one-way sample counts as delay until eight agree") {
  hlc::skew_estimator skew;
  skew.add(t0, t0);
  for (int late = 1; late <= 8; ++late) {
    CHECK(skew.offset() == 0s);
    skew.add(t0 + late * 1min - 30s, t0 + late * 1min);
  }
  CHECK(skew.offset() == -30s);
}

TEST_CASE("times in whole seconds show a drift, and their rounding is not a drift") {
  check_accuracy({.ppm = 40, .samples = sample_kind::date_header}, 0.55);

  hlc::skew_estimator skew;
  for (int n = 0; n < 1440; ++n) {  // each sample loses 10 ms more to rounding than the last
    skew.add(std::chrono::floor<std::chrono::seconds>(t0 + n * 60'010ms), t0 + n * 60'010ms);
    REQUIRE(!skew.time_to(1min));
  }
}

TEST_CASE("a drift that starts or stops is detected within hours") {
  for_each_trace({.ppm = 30, .drift_from = day, .length = day + 6 * hour},
                 [](const simulation_result& result) { CHECK(result.skew.time_to(1min).has_value()); });
  for_each_trace({.ppm = 50, .drift_until = day, .length = day + 8 * hour},
                 [](const simulation_result& result) { CHECK(!result.skew.time_to(1min)); });
}

TEST_CASE("samples may come ten times a second or once an hour") {
  for_each_trace({.ppm = 1e6, .request_delay = local, .response_delay = local, .sample_interval = 0.1, .length = 5},
                 [](const simulation_result& result) { CHECK(std::abs(result.get_drift() - 1e6) < 1e3); });
  check_accuracy({.ppm = 20, .sample_interval = hour, .length = 4 * day}, 0.1);
}

TEST_CASE("extreme times saturate, and the estimator recovers from them") {
  using std::chrono::sys_seconds;
  hlc::skew_estimator skew;
  skew.add(t0, (sys_seconds::max)(), t0);
  CHECK(skew.offset() == (std::chrono::nanoseconds::max)());
  skew.add(t0, (sys_seconds::min)(), t0);
  CHECK(skew.offset() == (std::chrono::nanoseconds::min)());
  CHECK(skew.time_to(a_century) == 0s);
  skew.add((sys_seconds::min)(), t0, (sys_seconds::max)());
  skew.add(std::chrono::sys_time<std::chrono::duration<double>>{std::chrono::duration<double>{
               std::numeric_limits<double>::quiet_NaN()}},
           t0);
  for (int n = 0; n < 1440; ++n) skew.add(t0 + n * 1min, t0 + n * 60'003ms, t0 + n * 1min);
  CHECK(std::chrono::abs(skew.offset().value_or(0s) - 1439 * 3ms) < 1us);
  CHECK(std::abs(skew.drift().value_or(0) - 50) < 0.001);
}

TEST_CASE("samples with equal local times give no drift") {
  hlc::skew_estimator skew;
  for (int n = 0; n < 100; ++n) skew.add(t0, t0 + n * 1s, t0);
  CHECK(skew.offset() == 99s);
  CHECK(!skew.drift());
}
