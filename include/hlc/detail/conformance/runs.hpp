#ifndef HLC_DETAIL_CONFORMANCE_RUNS_HPP
#define HLC_DETAIL_CONFORMANCE_RUNS_HPP

// Executes the section `runs` on a clock adapter.

#include "../../hlc.hpp"
#include "adapter.hpp"
#include "cases.hpp"
#include "field.hpp"
#include "report.hpp"

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hlc::detail::vector_cases {

template <class Adapter>
concept has_receive = requires(Adapter& clk, const step& s) { clk.receive(s.wall_time, s.timestamps[0]); };
template <class Adapter>
concept has_reserve = requires(Adapter& clk, const step& s) { clk.reserve(s.wall_time, s.count); };
template <class Adapter>
concept has_observe = requires(Adapter& clk, const step& s) { clk.observe(s.wall_time, s.timestamps[0]); };
template <class Adapter>
concept has_restore = requires(Adapter& clk, const step& s) { clk.restore(s.wall_time, s.timestamps[0]); };
template <class Adapter>
concept has_observe_all = requires(Adapter& clk, const step& s) { clk.observe_all(s.wall_time, s.timestamps); };

template <class Adapter>
bool has_operation(operation op) {
  if (op == operation::receive) return has_receive<Adapter>;
  if (op == operation::reserve) return has_reserve<Adapter>;
  if (op == operation::observe) return has_observe<Adapter>;
  if (op == operation::restore) return has_restore<Adapter>;
  if (op == operation::observe_all) return has_observe_all<Adapter>;
  return true;  // Every adapter has tick.
}

/// Converts what an adapter returned for `current` to the text of an expectation.
struct step_formatter {
  const step& current;
  std::optional<node_id> expected_node;

  result<std::string> operator()(const result<stamp_fields>& actual) const {
    if (!actual) return actual.error();
    std::string text = format_pair(*actual);
    const bool has_wrong_node = current.issues_timestamp() && expected_node && actual->node != expected_node->value();
    if (has_wrong_node) text += " with the wrong node, " + to_string(node_id{actual->node});
    return text;
  }

  /// For an adapter that does not expose its state, success matches any expected state.
  template <std::same_as<result<void>> Status>
  result<std::string> operator()(const Status& status) const {
    if (!status) return status.error();
    return current.expected.is_error ? std::string{"success"} : current.expected.text;
  }
};

/// Calls the operation of `current`, which the adapter must have.
template <conformance::clock_adapter Adapter>
result<std::string> execute_step(Adapter& clk, const step& current, std::optional<node_id> expected_node) {
  const step_formatter format_output{current, expected_node};
  const std::int64_t wall_time = current.wall_time;
  if constexpr (has_receive<Adapter>) {
    if (current.op == operation::receive) return format_output(clk.receive(wall_time, current.timestamps[0]));
  }
  if constexpr (has_reserve<Adapter>) {
    if (current.op == operation::reserve) return format_output(clk.reserve(wall_time, current.count));
  }
  if constexpr (has_observe<Adapter>) {
    if (current.op == operation::observe) return format_output(clk.observe(wall_time, current.timestamps[0]));
  }
  if constexpr (has_restore<Adapter>) {
    if (current.op == operation::restore) return format_output(clk.restore(wall_time, current.timestamps[0]));
  }
  if constexpr (has_observe_all<Adapter>) {
    if (current.op == operation::observe_all) return format_output(clk.observe_all(wall_time, current.timestamps));
  }
  result<stamp_fields> last = clk.tick(wall_time);
  for (std::uint64_t tick_count = 1; last && tick_count < current.count; ++tick_count) last = clk.tick(wall_time);
  return format_output(last);
}

/// The run's settings, overridden by those that the adapter declares as fixed.
template <class Adapter>
conformance::clock_setup make_setup(const run& test_run, node_id node) {
  conformance::clock_setup setup{node, test_run.max_offset, test_run.on_overflow};
  if constexpr (requires { Adapter::fixed_max_offset; }) setup.max_offset = Adapter::fixed_max_offset;
  if constexpr (requires { Adapter::fixed_on_overflow; }) setup.on_overflow = Adapter::fixed_on_overflow;
  return setup;
}

/// Whether the max-offset check treats each timestamp of `current` the same way under both limits.
inline bool is_max_offset_equivalent(const step& current, std::optional<std::int64_t> actual_limit,
                                     std::optional<std::int64_t> required_limit) {
  if (current.op == operation::restore) return true;
  return std::ranges::all_of(current.timestamps, [&](const stamp_fields& remote) {
    const std::int64_t lead = static_cast<std::int64_t>(remote.physical) - std::max<std::int64_t>(current.wall_time, 0);
    const auto rejects = [lead](std::optional<std::int64_t> limit) { return limit && lead > *limit; };
    return rejects(actual_limit) == rejects(required_limit);
  });
}

/// Whether a clock in `actual_mode` can give the result that `current` expects of `required_mode`.
inline bool is_overflow_mode_equivalent(const step& current, overflow actual_mode, overflow required_mode) {
  if (!current.overflows_counter) return true;
  if (current.may_wait) return actual_mode != overflow::fail;
  return (actual_mode == overflow::carry) == (required_mode == overflow::carry);
}

/// The setting or operation that `current` needs and the adapter lacks, if there is one.
template <class Adapter>
std::optional<std::string> find_unmet_requirement(const run& test_run, const step& current,
                                                  const conformance::clock_setup& setup) {
  if (!is_max_offset_equivalent(current, setup.max_offset, test_run.max_offset)) return "its max_offset";
  if (!is_overflow_mode_equivalent(current, setup.on_overflow, test_run.on_overflow)) return "its on_overflow";
  if (!has_operation<Adapter>(current.op)) return operation_names[std::to_underlying(current.op)];
  return std::nullopt;
}

/// Executes one node at a time, which is possible because each step states its own input. A run ends at the first step
/// that fails or is unsupported, since later steps would start from the wrong state.
template <conformance::clock_adapter Adapter>
void check_run(const run& test_run, bool with_nodes, recorder& results) {
  if (results.skip_if_excluded(test_run.name, test_run.scope)) return;
  for (const auto& [node_name, node] : test_run.nodes) {
    const conformance::clock_setup setup = make_setup<Adapter>(test_run, node);
    const std::optional<node_id> expected_node = with_nodes ? std::optional{node} : std::nullopt;
    const std::uint32_t remote_node = with_nodes ? ~node.value() : 0;
    std::optional<Adapter> clk;
    for (std::size_t index = 0; index < test_run.steps.size(); ++index) {
      if (test_run.steps[index].node_name != node_name) continue;
      step current = test_run.steps[index];
      if (const std::optional<std::string> requirement = find_unmet_requirement<Adapter>(test_run, current, setup)) {
        results.record_skip(test_run.name, "it needs " + *requirement);
        return;
      }
      for (stamp_fields& remote : current.timestamps) remote.node = remote_node;
      const result<std::string> actual = invoke_and_catch<std::string>([&] {
        if (!clk) clk.emplace(setup);
        return execute_step(*clk, current, expected_node);
      });
      const bool may_wait = current.may_wait && setup.on_overflow != overflow::carry;
      if (may_wait && !actual && actual.error().code() == errc::counter_exhausted) continue;
      if (!results.verify_result("runs", test_run.name, index, current.expected, actual)) return;
    }
  }
  results.record_pass();
}

template <conformance::clock_adapter Adapter>
void check_runs(const std::vector<run>& runs, packing_id reference_packing, recorder& results) {
  for (const run& test_run : runs) {
    if (std::ranges::count(test_run.packings, reference_packing) == 0) continue;
    check_run<Adapter>(test_run, reference_packing == packing_id::text29, results);
  }
}

}  // namespace hlc::detail::vector_cases

#endif
