// Runs hlc::clock itself under Relacy, through every interleaving of its atomic accesses and every wall clock reading,
// and requires each execution to be linearizable.

#include "../support/coverage_counter.hpp"
#include "../support/hybrid_time.hpp"
#include "../support/require.hpp"
#include "history.hpp"
#include "scenarios.hpp"
#include "specification.hpp"

#include <hlc/clock.hpp>
#include <hlc/packing/packed.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <optional>
#include <span>
#include <sstream>
#include <vector>

#include "checked_clock.hpp"  // last, for Relacy's macros

namespace test {
namespace {

using packing = hlc::basic_packed<std::chrono::milliseconds, counter_bits>;
using timestamp = hlc::timestamp<packing>;
using checked_clock = checked_clock_for<packing>;

constexpr std::array coverage_points{"executions with a lost compare-exchange",
                                     "executions with two or more",
                                     "calls that saw the wall clock change",
                                     "carries",
                                     "waits that the wall clock ended",
                                     "counter_exhausted",
                                     "too_far_ahead",
                                     "out_of_range"};

// Relacy makes a new suite for each execution, and neither aligns it for a clock nor lets it allocate freely.
struct search_state {
  std::span<const scenario> scenarios;
  bool exchange_is_a_store = false;
  coverage_counter<coverage_points> coverage;
  std::uint64_t executions = 0;

  const scenario* chosen = nullptr;
  std::optional<checked_clock> clk;
  std::array<call, 4> calls;
  std::size_t call_count = 0;
  hybrid_time end;
} search;

response to_response(const hlc::result<timestamp>& status) {
  return status ? response{{}, to_hybrid_time(*status)} : response{status.error().code()};
}

response perform(checked_clock& clk, const request& input) {
  switch (input.kind) {
    case operation_kind::tick: return to_response(clk.try_tick());
    case operation_kind::receive: return to_response(clk.receive(to_timestamp<timestamp>(input.remote)));
    case operation_kind::reserve: {
      const hlc::result<hlc::stamp_range<packing>> range = clk.reserve(input.count);
      return range ? to_response(range->front()) : response{range.error().code()};
    }
    case operation_kind::observe: {
      const hlc::result<void> coverage = clk.observe(to_timestamp<timestamp>(input.remote));
      return coverage ? response{} : response{coverage.error().code()};
    }
    default: return to_response(clk.last());
  }
}

void record_coverage(std::span<const call> calls, const checked_clock& clk) {
  ++search.executions;
  search.coverage.count("executions with a lost compare-exchange", running.lost_races > 0);
  search.coverage.count("executions with two or more", running.lost_races > 1);
  search.coverage.count("carries", clk.stats().carries > 0);
  search.coverage.count("waits that the wall clock ended",
                        clk.stats().waits > 0 && std::ranges::none_of(calls, &call::timed_out));
  for (const call& c : calls) {
    search.coverage.count("calls that saw the wall clock change", c.read_wall[0] && c.read_wall[1]);
    search.coverage.count("counter_exhausted", c.output.error == hlc::errc::counter_exhausted);
    search.coverage.count("too_far_ahead", c.output.error == hlc::errc::too_far_ahead);
    search.coverage.count("out_of_range", c.output.error == hlc::errc::out_of_range);
  }
}

template <rl::thread_id_t Threads>
struct race : rl::test_suite<race<Threads>, Threads> {
  checked_clock* clk = nullptr;

  void before() {
    search.chosen = &search.scenarios[rl::rand(static_cast<unsigned>(search.scenarios.size()))];
    const initial_state& initial = search.chosen->initial;
    running = {.early_wall = initial.early, .exchange_is_a_store = search.exchange_is_a_store};
    search.call_count = 0;
    clk = &search.clk.emplace(
        hlc::options{.max_offset = std::chrono::milliseconds{max_offset_ms}, .on_overflow = initial.on_overflow});
    clk->restore(to_timestamp<timestamp>(initial.start)).value();
  }

  void thread(unsigned index) {
    for (const request& input : search.chosen->threads[index]) {
      call& c = search.calls.at(search.call_count++);
      c = {.input = input, .output = {}};
      running.calls[index] = &c;
      c.output = perform(*clk, input);
      if (c.first_access == 0) c.first_access = c.last_access = ++running.accesses;
      c.returned = true;
    }
    running.calls[index] = nullptr;
  }

  void after() {
    const std::span calls{search.calls.data(), search.call_count};
    const initial_state& initial = search.chosen->initial;
    search.end = to_hybrid_time(clk->last());
    if (!running.redundant) record_coverage(calls, *clk);
    search.clk.reset();
    RL_ASSERT(is_linearizable(calls, initial, initial.start, search.end));
  }
};

template <rl::thread_id_t Threads>
rl::test_result_e explore(const std::vector<scenario>& scenarios) {
  std::ostream null_stream{nullptr};
  rl::test_params params;
  params.search_type = rl::sched_full;
  params.output_stream = params.progress_stream = &null_stream;
  search.scenarios = scenarios;
  search.executions = 0;
  rl::simulate<race<Threads>>(params);
  return params.test_result;
}

template <rl::thread_id_t Threads>
void verify(const char* title, const std::vector<scenario>& scenarios) {
  if (const rl::test_result_e status = explore<Threads>(scenarios); status != rl::test_result_success) {
    const initial_state& initial = search.chosen->initial;
    std::ostringstream history;
    history << "overflow mode " << static_cast<int>(initial.on_overflow) << ", early wall clock " << initial.early
            << ", from " << initial.start << " to " << search.end;
    for (const call& c : std::span{search.calls.data(), search.call_count}) history << "\n  " << c;
    fail(title, ": ", status == rl::test_result_user_assert_failed ? "not linearizable" : rl::test_result_str(status),
         '\n', history.str());
  }
  std::cout << title << ": " << scenarios.size() << " scenarios, " << search.executions << " executions\n";
}

}  // namespace
}  // namespace test

int main() {
  using namespace test;
  verify<2>("two threads, one call each", make_two_thread_scenarios());
  verify<2>("two threads, two calls each", make_two_call_scenarios());
  verify<3>("three threads, one call each", make_three_thread_scenarios());
  search.coverage.require_all();

  search.exchange_is_a_store = true;
  require(explore<2>(make_two_thread_scenarios()) == rl::test_result_user_assert_failed,
          "a store in place of the compare-exchange went unnoticed");
}
