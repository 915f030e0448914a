#include "support/common.hpp"

#include <unordered_set>

using namespace test;
using hlc::errc;

static_assert(hlc::node_id::from_uuid("3f2a9c1b-7e4d-4b2a-9c1e-5d8f0a2b4c6e").value() == self);

TEST_CASE("a node id is read in either case, and bad text is named") {
  CHECK(hlc::node_id::parse("3f2A9c1B").value() == self);
  CHECK(hlc::to_string(hlc::node_id{0xA}) == "0000000A");
  CHECK(hlc::node_id::server().value() == 0);
  CHECK(hlc::node_id::parse("3F2A9C1").error().message() == "a node id must be 8 bytes long, not 7");
  CHECK(hlc::node_id::parse("3F2A9C1\x12").error().position() == 7);
  CHECK(hlc::node_id::from_uuid("urn:uuid:3F2A9C1B-7E4D-4B2A-9C1E_5D8F0A2B4C6E").error().position() == 32);
  CHECK(hlc::node_id::from_uuid("3F2A9C1B-7E4D").error().message() ==
        "a UUID in this form must be 36 bytes long, not 13");
  CHECK(get_error_code(hlc::node_id::from_uuid("")) == errc::invalid_length);
}

TEST_CASE("random ids differ, and are never the server's") {
  std::unordered_set<hlc::node_id> ids;
  for (int i = 0; i < 20; ++i) ids.insert(hlc::node_id::random());
  CHECK(ids.size() >= 19);
  CHECK(!ids.contains(hlc::node_id::server()));
}
