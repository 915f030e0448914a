#ifndef HLC_INTEROP_CONFORMANCE_HPP
#define HLC_INTEROP_CONFORMANCE_HPP

#include "../detail/conformance/adapter.hpp"
#include "../detail/conformance/cases.hpp"
#include "../detail/conformance/report.hpp"
#include "../detail/conformance/runs.hpp"
#include "../detail/conformance/sections.hpp"
#include "../detail/conformance/vectors.hpp"
#include "../hlc.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Checks your clock or packing against a file in test-vectors/. Requires nlohmann/json.
//
// `like` is "text29", "packed64" or "wide96": the packing whose cases apply. Cases that are limited to one of
// `skipped_scopes` are reported as skipped, so a client of the text protocol passes
// `{scope::server, scope::reference_app}`. Any other `like`, or a malformed case, throws hlc::exception.
namespace hlc::conformance {

/// Executes the runs for `like` on `Adapter`. For "text29" it also checks node ids, and the adapter's static
/// `less(stamp, stamp)` and `compare_text(std::string_view, std::string_view)` if it has them.
template <clock_adapter Adapter>
report check_clock(const vectors& cases, std::string_view like, const std::vector<scope>& skipped_scopes = {}) {
  using namespace detail::vector_cases;
  const packing_id reference_packing = read_reference_packing(like);
  recorder results{skipped_scopes};
  check_runs<Adapter>(cases.runs, reference_packing, results);
  if (reference_packing != packing_id::text29) return results.take_report();

  if constexpr (requires(stamp fields) { Adapter::less(fields, fields); }) {
    const auto less = [](auto left, auto right) { return Adapter::less(left.fields(), right.fields()); };
    check_parsed_order<text29>(cases.compare, less, results);
  }
  if constexpr (requires(const std::string& text) { Adapter::compare_text(text, text); }) {
    check_text_order<Adapter>(cases.compare, results);
  }
  return results.take_report();
}

/// Checks `Packing` against every case for `like`. The runs use hlc::clock over `Packing`.
template <packing Packing>
report check_packing(const vectors& cases, std::string_view like, const std::vector<scope>& skipped_scopes = {}) {
  using namespace detail::vector_cases;
  const packing_id reference_packing = read_reference_packing(like);
  recorder results{skipped_scopes};
  check_runs<library_clock<Packing>>(cases.runs, reference_packing, results);
  check_encode<Packing>(cases.encode, reference_packing, results);
  check_convert<Packing>(cases.convert, reference_packing, results);
  check_version_vector<Packing>(cases.version_vector, reference_packing, results);
  if (reference_packing != packing_id::text29) return results.take_report();

  check_parse<Packing>(cases.parse, results);
  check_parsed_order<Packing>(cases.compare, std::less{}, results);
  check_next_after<Packing>(cases.next_after, results);
  check_node_from_uuid(cases.node_from_uuid, results);
  return results.take_report();
}

}  // namespace hlc::conformance

#endif
