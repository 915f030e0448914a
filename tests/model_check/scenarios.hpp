#ifndef HLC_TESTS_MODEL_CHECK_SCENARIOS_HPP
#define HLC_TESTS_MODEL_CHECK_SCENARIOS_HPP

#include "../support/hybrid_time.hpp"
#include "history.hpp"
#include "specification.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

// Which calls race, and from what state.
namespace test {

using program = std::vector<request>;

struct scenario {
  initial_state initial;
  std::vector<program> threads;
};

/// Settings, and the calls that matter in them.
struct scenario_group {
  std::vector<initial_state> settings;
  std::vector<request> requests;
};

inline std::vector<initial_state> make_initial_states(const std::vector<hybrid_time>& starts, std::uint64_t early) {
  std::vector<initial_state> settings;
  for (const hybrid_time start : starts) {
    for (const auto mode : {hlc::overflow::carry, hlc::overflow::wait, hlc::overflow::fail}) {
      settings.push_back({mode, start, early});
    }
  }
  return settings;
}

inline constexpr request tick{operation_kind::tick};
inline constexpr request last{operation_kind::last};
constexpr request reserve(std::uint64_t count) { return {operation_kind::reserve, {}, count}; }
constexpr request observe(std::uint64_t physical, std::uint64_t counter) {
  return {operation_kind::observe, {physical, counter}};
}
constexpr request receive(std::uint64_t physical, std::uint64_t counter) {
  return {operation_kind::receive, {physical, counter}};
}

/// Every way to give each thread one of `programs`, in each setting. Threads are alike, so their order is not varied.
inline void add_combinations(std::vector<scenario>& out, const std::vector<initial_state>& settings,
                             const std::vector<program>& programs, std::size_t threads,
                             const std::vector<program>& chosen = {}, std::size_t from = 0) {
  if (chosen.size() == threads) {
    for (const initial_state& initial : settings) out.push_back({initial, chosen});
    return;
  }
  for (std::size_t i = from; i < programs.size(); ++i) {
    std::vector<program> more = chosen;
    more.push_back(programs[i]);
    add_combinations(out, settings, programs, threads, more, i);
  }
}

/// `threads` threads that each make any `calls` of a theme's requests; `calls` is 1 or 2.
inline std::vector<scenario> make_scenarios(std::size_t threads, std::size_t calls,
                                            const std::vector<scenario_group>& groups) {
  std::vector<scenario> all;
  for (const scenario_group& t : groups) {
    std::vector<program> programs;
    for (const request& first : t.requests) {
      if (calls == 1) {
        programs.push_back({first});
      } else {
        for (const request& second : t.requests) programs.push_back({first, second});
      }
    }
    add_combinations(all, t.settings, programs, threads);
  }
  return all;
}

// The wall clock reads today or today + 1. So today + 2 passes the max-offset check only on the late reading, and today
// + 3 never.
inline std::vector<scenario> make_two_thread_scenarios() {
  const std::vector<request> at_the_end{tick,
                                        reserve(2),
                                        last,
                                        observe(range_end - 1, 3),
                                        receive(range_end - 1, 1),
                                        receive(range_end, 2),
                                        receive(today, 0)};
  return make_scenarios(
      2, 1,
      {{make_initial_states({{today - 1, 3}, {today, 0}, {today, 2}, {today, 3}, {today + 1, 2}, {today + 3, 3}},
                            today),
        {tick, reserve(2), reserve(4), last, observe(today, 1), observe(today, 3), observe(today + 1, 3),
         observe(today + 2, 0), observe(today + 3, 0), receive(today - 1, 0), receive(today, 1), receive(today, 3),
         receive(today + 1, 0), receive(today + 1, 3), receive(today + 2, 3), receive(today + 3, 0)}},
       {make_initial_states({{range_end - 1, 2}, {range_end - 1, 3}, {range_end, 2}}, range_end - 1), at_the_end},
       {make_initial_states({{range_end - 1, 3}, {range_end, 2}, {range_end, 3}}, range_end), at_the_end}});
}

inline std::vector<scenario> make_two_call_scenarios() {
  return make_scenarios(
      2, 2,
      {{make_initial_states({{today, 1}}, today), {tick, reserve(2), observe(today, 3), receive(today + 2, 1)}},
       {make_initial_states({{range_end, 0}}, range_end - 1), {tick, reserve(2)}}});
}

inline std::vector<scenario> make_three_thread_scenarios() {
  return make_scenarios(3, 1,
                        {{make_initial_states({{today - 1, 3}, {today, 2}, {today, 3}}, today),
                          {tick, reserve(2), last, observe(today + 1, 3), observe(today + 2, 0), receive(today, 3),
                           receive(today + 2, 1)}},
                         {make_initial_states({{range_end - 1, 3}, {range_end, 1}}, range_end - 1),
                          {tick, reserve(2), observe(range_end, 0), receive(range_end, 1)}}});
}

}  // namespace test

#endif
