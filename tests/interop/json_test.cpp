#include "support/common.hpp"

#include <hlc/interop/json.hpp>

using namespace test;

TEMPLATE_TEST_CASE("timestamps round-trip through JSON", "", HLC_PACKINGS) {
  const auto greatest = make_timestamp<TestType>(TestType::max_physical, max_counter<TestType>);
  CHECK(nlohmann::json::parse(nlohmann::json(greatest).dump()).get<hlc::timestamp<TestType>>() == greatest);
}

TEST_CASE("JSON is always a string") {
  constexpr auto packed = make_timestamp<hlc::packed64>(t0, 10);
  CHECK(nlohmann::ordered_json{{"at", packed}, {"by", self}}.dump() ==
        R"({"at":"001791792000123-000A","by":"3F2A9C1B"})");
  CHECK(nlohmann::json("3f2a9c1b").get<hlc::node_id>() == self);
  CHECK_THROWS_AS(nlohmann::json(packed.encode()).get<hlc::timestamp<hlc::packed64>>(), nlohmann::json::type_error);
  CHECK_THROWS_AS(nlohmann::json("soon").get<hlc::timestamp<hlc::packed64>>(), hlc::exception);
}

TEST_CASE("a version vector is a JSON string, floor and all") {
  using vector64 = hlc::version_vector<hlc::packed64>;
  vector64 v{{self, make_timestamp<hlc::packed64>(t0, 10)}};
  v.prune(make_timestamp<hlc::packed64>(t0, 0));
  const nlohmann::json record{{"context", v}};
  CHECK(record.dump() == R"({"context":"*:001791792000123-0000,3F2A9C1B:001791792000123-000A"})");
  CHECK((record.at("context").get<vector64>() == v));

  vector64 kept = v;
  CHECK_THROWS_AS(nlohmann::json("3F2A9C1B").get_to(kept), hlc::exception);
  CHECK_THROWS_AS(nlohmann::json::array().get_to(kept), nlohmann::json::type_error);
  CHECK((kept == v));
}
