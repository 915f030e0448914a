#ifndef HLC_DETAIL_CONFORMANCE_REPORT_HPP
#define HLC_DETAIL_CONFORMANCE_REPORT_HPP

#include "../../hlc.hpp"
#include "cases.hpp"
#include "field.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hlc::conformance {

struct failure {
  std::string section;
  std::string name;
  std::optional<std::size_t> step;  ///< The step's index, in a run.
  std::string expected;
  std::string actual;
};

struct report {
  std::size_t passed = 0;
  std::vector<failure> failures;
  /// The name of each case that was skipped, with the reason.
  std::vector<std::string> skipped;

  /// Whether no case failed and at least one passed.
  [[nodiscard]] bool ok() const noexcept { return failures.empty() && passed > 0; }

  /// A line for each failure and each skipped case, then the totals.
  [[nodiscard]] std::string text() const {
    std::string output;
    for (const failure& entry : failures) {
      output += entry.section + " \"" + entry.name + '"';
      if (entry.step) output += ", step " + std::to_string(*entry.step);
      output += ": expected " + entry.expected + ", got " + entry.actual + '\n';
    }
    for (const std::string& entry : skipped) output += "skipped " + entry + '\n';
    output += "cases passed: " + std::to_string(passed);
    output += ", failed: " + std::to_string(failures.size());
    output += ", skipped: " + std::to_string(skipped.size()) + '\n';
    return output;
  }
};

}  // namespace hlc::conformance

namespace hlc::detail::vector_cases {

/// A result as an expectation spells it: the value, or the error's name with its position or element.
inline std::string format_result(const result<std::string>& actual, bool with_position) {
  if (actual) return *actual;
  const error& failure = actual.error();
  if (failure.code() == unclassified_error) return "an error: " + failure.message();
  const bool has_position = with_position && failure.code() == errc::invalid_character;
  const std::optional<std::size_t> index = has_position ? failure.position() : failure.element();
  if (!index) return to_string(failure.code());
  return to_string(failure.code()) + " at " + std::to_string(*index);
}

/// Builds the report of one check.
class recorder {
 public:
  explicit recorder(std::vector<conformance::scope> skipped_scopes) : skipped_scopes_{std::move(skipped_scopes)} {}

  void record_pass() { ++report_.passed; }

  void record_skip(const std::string& name, const std::string& reason) {
    report_.skipped.push_back('"' + name + "\": " + reason);
  }

  /// Records a skip and returns true if the caller excluded `scope`.
  bool skip_if_excluded(const std::string& name, std::optional<conformance::scope> scope) {
    if (!scope || std::ranges::count(skipped_scopes_, *scope) == 0) return false;
    record_skip(name, std::string{"it applies only to the "} + scope_names[std::to_underlying(*scope)]);
    return true;
  }

  /// Returns whether `actual` matches `expected`, and records a failure if it does not.
  bool verify_result(const std::string& section, const std::string& name, std::optional<std::size_t> step_index,
                     const expectation& expected, const result<std::string>& actual) {
    if (!actual && expected.text == expectation::any_error) return true;
    const bool with_position = section == "parse" || section == "version_vector";
    std::string actual_text = format_result(actual, with_position);
    if (actual_text == expected.text) return true;
    report_.failures.push_back({section, name, step_index, expected.text, std::move(actual_text)});
    return false;
  }

  /// Checks a case that is not a run. `function` calls the code under test, and returns its result as text.
  template <class Function>
  void check_case(const std::string& section, const field& entry, const expectation& expected, Function function) {
    const std::string name = entry.at(section == "node_from_uuid" ? "uuid" : "name").as_string();
    if (skip_if_excluded(name, read_scope(entry))) return;
    if (verify_result(section, name, std::nullopt, expected, invoke_and_catch<std::string>(function))) record_pass();
  }

  [[nodiscard]] conformance::report take_report() { return std::move(report_); }

 private:
  std::vector<conformance::scope> skipped_scopes_;
  conformance::report report_;
};

}  // namespace hlc::detail::vector_cases

#endif
