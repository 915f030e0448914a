#ifndef HLC_DETAIL_CONFORMANCE_CASES_HPP
#define HLC_DETAIL_CONFORMANCE_CASES_HPP

// The parts of a case, and the runs with their steps. test-vectors/README.md defines the format.

#include "../../hlc.hpp"
#include "field.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hlc::conformance {

/// The implementations that a case is limited to by its `applies_to`.
enum class scope : std::uint8_t { server, reference_app };

}  // namespace hlc::conformance

namespace hlc::detail::vector_cases {

enum class packing_id : std::uint8_t { text29, packed64, wide96 };
enum class operation : std::uint8_t { tick, receive, reserve, observe, restore, observe_all };

// Each list is in the order of its enumerators.
inline constexpr std::array scope_names{"server", "reference_app"};
inline constexpr std::array packing_names{"text29", "packed64", "wide96"};
inline constexpr std::array operation_names{"tick", "receive", "reserve", "observe", "restore", "observe_all"};

inline constexpr std::int64_t max_repeat_count = 1'000'000;

inline packing_id read_packing(const field& name) { return name.as_enum<packing_id>(packing_names); }

inline overflow read_overflow_mode(const field& name) {
  constexpr std::array names{"carry", "wait", "fail"};
  constexpr std::array modes{overflow::carry, overflow::wait, overflow::fail};
  return modes[name.as_enum<std::uint8_t>(names)];
}

inline std::optional<conformance::scope> read_scope(const field& entry) {
  const std::optional<field> name = entry.find("applies_to");
  if (!name) return std::nullopt;
  return name->as_enum<conformance::scope>(scope_names);
}

/// Reads `[physical, counter]`.
inline stamp_fields read_pair(const field& pair) {
  const std::vector<field> parts = pair.as_elements();
  if (parts.size() != 2) pair.reject("[physical, counter]");
  const auto physical = static_cast<std::uint64_t>(parts[0].as_integer());
  const auto counter = static_cast<std::uint32_t>(parts[1].as_integer(0, UINT32_MAX));
  return {physical, counter, 0};
}

inline std::string format_pair(stamp_fields fields) {
  return '[' + std::to_string(fields.physical) + ", " + std::to_string(fields.counter) + ']';
}

/// The result that a case or step expects.
struct expectation {
  static constexpr const char* any_error = "any error";

  std::string text;  ///< The value, an error such as "too_far_ahead at 1", or `any_error`.
  bool is_error = false;
};

/// The error that `entry` expects, if it expects one.
inline std::optional<expectation> read_expected_error(const field& entry) {
  const std::optional<field> code = entry.find("error");
  if (!code) return std::nullopt;
  std::string text = code->as_string();
  if (text == "any") return expectation{expectation::any_error, true};
  const std::optional<field> index = entry.find(entry.find("element") ? "element" : "position");
  if (index) text += " at " + std::to_string(index->as_integer());
  return expectation{std::move(text), true};
}

/// The error that `entry` expects, or else the string under `value_key`.
inline expectation read_expectation(const field& entry, const std::string& value_key) {
  if (const std::optional<expectation> failure = read_expected_error(entry)) return *failure;
  return {entry.at(value_key).as_string()};
}

struct step {
  explicit step(const field& entry)
      : node_name{entry.at("on").as_string()},
        op{entry.at("op").as_enum<operation>(operation_names)},
        wall_time{entry.at("wall").as_time()} {
    read_arguments(entry);
    read_expected_result(entry);
  }

  [[nodiscard]] bool issues_timestamp() const {
    return op == operation::tick || op == operation::receive || op == operation::reserve;
  }

  std::string node_name;
  operation op;
  std::int64_t wall_time;
  std::vector<stamp_fields> timestamps;
  std::uint64_t count = 1;  ///< The number of ticks, or of timestamps to reserve.
  expectation expected;
  bool may_wait = false;           ///< A waiting clock may return counter_exhausted in place of `expected`.
  bool overflows_counter = false;  ///< The step finds the counter full.

 private:
  void read_arguments(const field& entry) {
    if (op == operation::tick) {
      const std::optional<field> repeat = entry.find("repeat");
      if (repeat) count = static_cast<std::uint64_t>(repeat->as_integer(1, max_repeat_count));
    } else if (op == operation::reserve) {
      count = static_cast<std::uint64_t>(entry.at("count").as_integer(1));
    } else if (op == operation::observe_all) {
      for (const field& pair : entry.at("stamps").as_elements()) timestamps.push_back(read_pair(pair));
    } else {
      timestamps.push_back(read_pair(entry.at("stamp")));
    }
  }

  void read_expected_result(const field& entry) {
    if (const std::optional<expectation> failure = read_expected_error(entry)) {
      expected = *failure;
      overflows_counter = expected.text == to_string(errc::counter_exhausted);
      return;
    }
    const stamp_fields last = read_pair(entry.at("expect"));
    expected = {format_pair(last)};
    if (const std::optional<field> flag = entry.find("may_wait")) may_wait = flag->as_bool();
    // Only a carry issues counter 0 with a physical time that is ahead of the wall time.
    const bool carries = issues_timestamp() && last.counter < count && std::cmp_greater(last.physical, wall_time);
    overflows_counter = carries || may_wait;
  }
};

struct run {
  explicit run(const field& entry)
      : name{entry.at("name").as_string()},
        scope{read_scope(entry)},
        on_overflow{read_overflow_mode(entry.at("on_overflow"))} {
    for (const field& packing_name : entry.at("packings").as_elements()) packings.push_back(read_packing(packing_name));
    if (const field limit = entry.at("max_offset"); !limit.is_null()) max_offset = limit.as_integer();
    const field step_entries = entry.at("steps");
    for_each_case("step", step_entries.as_array(), [&](const field& step_entry) {
      const std::string& node_name = steps.emplace_back(step_entry).node_name;
      nodes[node_name] = entry.at("nodes").at(node_name).as_node();
    });
  }

  std::string name;
  std::optional<conformance::scope> scope;
  overflow on_overflow;
  std::vector<packing_id> packings;
  std::optional<std::int64_t> max_offset;
  std::map<std::string, node_id> nodes;
  std::vector<step> steps;
};

}  // namespace hlc::detail::vector_cases

#endif
