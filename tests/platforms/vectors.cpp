// Runs the conformance kit on a built-in copy of the vectors. It prints with puts() alone, so that it runs anywhere.
#include <hlc/interop/conformance.hpp>

#include <cstdio>
#include <string>

namespace kit = hlc::conformance;

// NOLINTNEXTLINE(*-avoid-c-arrays): the size comes from the file
constexpr char json[] = {
#include "vector_bytes.inc"
};

template <class Packing>
bool check_vectors(const kit::vectors& all, const std::string& name) {
  const kit::report report = kit::check_packing<Packing>(all, name);
  std::puts((name + ": " + report.text()).c_str());
  return report.ok() && report.skipped.empty();
}

int main() {
  const kit::vectors all = kit::vectors::from_text({json, sizeof json}).value();
  if (!check_vectors<hlc::text29>(all, "text29")) return 1;
  if (!check_vectors<hlc::packed64>(all, "packed64")) return 1;
  return check_vectors<hlc::wide96>(all, "wide96") ? 0 : 1;
}
