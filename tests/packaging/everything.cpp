// Uses the library's templates with each packing, since a compiler warns only about those it instantiates.
// With an argument it reads the value of an error instead.
#include <array>
#include <chrono>
#include <cstdlib>
#include <format>
#include <functional>
#include <iostream>

#if defined(HLC_IMPORT)
import hlc;
#else
#include <hlc/hlc.hpp>
#endif

#if !defined(HLC_IMPORT) && !defined(HLC_SINGLE_HEADER)
#include <hlc/device.hpp>
#include <hlc/durable.hpp>
#include <hlc/interop/foreign.hpp>
#include <hlc/interop/ostream.hpp>
#include <hlc/interop/sql.hpp>
#include <hlc/lww_register.hpp>
#include <hlc/mv_register.hpp>
#include <hlc/readable.hpp>
#include <hlc/skew.hpp>
#include <hlc/snapshot.hpp>
#include <hlc/source/jump_guard.hpp>
#include <hlc/version_vector.hpp>
#include <hlc/wall_error.hpp>
#include <hlc/write_tracker.hpp>
#endif

namespace {

using namespace std::chrono_literals;

constexpr hlc::node_id self{0x3F2A9C1B};
constexpr std::chrono::sys_time<std::chrono::milliseconds> wall_time{1'791'792'000'123ms};

void require(bool condition, int line = __builtin_LINE()) {
  if (condition) return;
  std::cerr << "everything.cpp:" << line << ": the condition is false\n";
  std::exit(1);
}

template <class P>
void use_values(hlc::timestamp<P> value) {
  using timestamp = hlc::timestamp<P>;
  std::array<char, hlc::text_size<P>> text{};
  hlc::to_chars(text.data(), text.data() + text.size(), value);
  require(*timestamp::parse({text.data(), text.size()}) == *timestamp::decode(value.encode()));
  require(*timestamp::first_at(value.time()) <= value && value <= *timestamp::last_at(value.time()));
  require(hlc::convert<hlc::text29>(value, self)->counter() == hlc::convert<hlc::wide96>(value)->counter());
  require(std::hash<timestamp>{}(value) != std::hash<timestamp>{}({}));
  require(*hlc::next_after(value, wall_time, hlc::node_id::server()) > value);
  require(hlc::check(value, wall_time, 1s).has_value());
  require(hlc::readable(value).starts_with("2026-10-12T08:00:00.123Z"));
  require(std::format("{}", value) == hlc::to_string(value));
  require(timestamp::from_time(value.time(), self)->counter() == 0);
  require(*hlc::ceil<P>(value) == value);
  if constexpr (!P::has_node) require(*timestamp::from_bytes(hlc::to_bytes(value)) == value);
  if constexpr (hlc::integer_packing<P>) require(*hlc::from_int64<P>(*hlc::to_int64(value)) == value);
}

template <class P>
void use_extras(hlc::timestamp<P> value) {
  hlc::lww_register<int, P> written;
  if constexpr (P::has_node) {
    written.assign(7, value);
  } else {
    written.assign(7, value, self);
  }
  require(hlc::lww_register<int, P>{}.merge(written));

  const hlc::dotted_version<P> first{{}, {self, value}};
  hlc::version_vector<P> context;
  context.merge(first.history());
  const auto later = *hlc::next_after(value, wall_time, self);
  require(context > first.context && first < hlc::dotted_version<P>{context, {hlc::node_id::server(), later}});
  context.prune(value);
  require(*hlc::version_vector<P>::parse(hlc::to_string(context)) == context);

  hlc::mv_register<int, P> siblings;
  static_cast<void>(siblings.assign(7, first));
  siblings.merge(hlc::mv_register<int, P>{});
  require(*siblings.values().begin() == 7 && siblings.context() == first.history());

  auto read = *hlc::uncertainty_interval<P>::make(*hlc::timestamp<P>::first_at(wall_time), 1s);
  read.restart_at(value);
  require(read.classify(value) == hlc::visibility::visible);
}

template <class P>
void use_clock() {
  hlc::clock<hlc::manual_source, P> clk{self, {.max_offset = 1s}, hlc::manual_source{wall_time}};
  const auto first = clk.tick();
  clk.observe(first).value();
  clk.observe_all(*clk.reserve(3)).value();
  clk.restore(first).value();
  const auto value = *clk.receive(first);
  require(clk.last() == value && clk.lead() == 0ms && clk.stats().refusals == 0);
  hlc::write_tracker tracker{clk};
  auto write = tracker.start().value();
  require(*tracker.settled() < write.stamp());
  write.finish();
  tracker.wait_until_settled(write.stamp(), 0s).value();
  clk.source().advance(2s);
  hlc::wait_until_past(clk, value, 0s).value();
  clk.unsafe_reset(first).value();
  use_values(value);
  use_extras(value);
  std::cout << value << '\n';
}

template <class P>
void use_device() {
  hlc::device_clock<hlc::manual_source, P> clk{self, {.max_offset = 1s}};
  const auto draft = *hlc::draft<P>::parse(hlc::to_string(clk.draft()));
  clk.trust_wall();
  clk.set_time(clk.ask(), wall_time).value();
  const auto value = *clk.stamp(draft);
  require(value.time() <= wall_time && value.time() > wall_time - 1min && clk.observe(value) && clk.skew() < -24h);
  const auto ticked = clk.tick();
  require(ticked < *clk.receive(value) && clk.unsafe_reset(value) && clk.lead() == 0s);
  require(clk.now() >= wall_time && clk.now() < wall_time + 1min);
  require(clk.observe_all(std::array{ticked}) && clk.take_stats().refusals == 0 && clk.stats().refusals == 0);
  require(std::format("{}", clk.get_sync_status().state) == "synchronized");
  require(*hlc::device_state<P>::parse(hlc::to_string(clk.state())) == clk.state());
}

void use_foreign_timestamps() {
  const auto remote = hlc::foreign::parse(hlc::foreign::system::mongodb, "Timestamp(1791792000, 7)");
  require(*hlc::foreign::to_string(*remote) == "Timestamp(1791792000, 7)");
  require(hlc::ceil<hlc::text29>(*remote, self)->physical() == 1'791'792'000'000);
}

void use_clock_error_estimates() {
  hlc::skew_estimator skew;
  skew.add(wall_time, wall_time + 2s, wall_time + 2ms);
  require(skew.offset() > 1s && !skew.drift() && skew.time_to(1s) == 0s);

  const hlc::result<std::chrono::microseconds> bound = hlc::wall_error();
  require(bound || bound.error().code() == hlc::errc::unsynchronised);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) std::cout << hlc::timestamp<hlc::text29>::parse("short").value();

  use_clock<hlc::text29>();
  use_clock<hlc::packed64>();
  use_clock<hlc::wide96>();
  use_device<hlc::text29>();
  use_device<hlc::wide96>();
  use_foreign_timestamps();
  use_clock_error_estimates();

  auto durable = hlc::durable_clock<hlc::jump_guard<>>::open("state.hlc", {.max_offset = 1s}, {},
                                                             hlc::jump_guard<>{hlc::unlimited});
  const auto sent = durable->tick();
  require(*durable->receive(sent) > sent && !durable->source().jump());
}
