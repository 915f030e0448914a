// Uses the templates that serve other libraries. headers.py defines WITH_FMT if the compiler can find {fmt}.
#include <hlc/hlc.hpp>
#include <hlc/interop/json.hpp>

#include <string>

hlc::timestamp<hlc::text29> through_json(hlc::timestamp<hlc::text29> stamp) {
  return nlohmann::json(stamp).get<hlc::timestamp<hlc::text29>>();
}

#ifdef WITH_FMT
#include <hlc/interop/fmt.hpp>

std::string through_fmt(hlc::timestamp<hlc::packed64> stamp) { return fmt::format("{:>30}", stamp); }
#endif
