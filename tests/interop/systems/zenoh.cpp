// zenoh-c's clock and its ids, in a session that neither listens nor connects.
#include "support/common.hpp"

#include <hlc/interop/foreign.hpp>

#include <zenoh.h>

#include <chrono>
#include <string>

namespace {

using namespace std::chrono;
using sys = hlc::foreign::system;

bool set_id(z_owned_config_t& config, const std::string& id) {
  return zc_config_insert_json5(z_loan_mut(config), "id", ('"' + id + '"').c_str()) == Z_OK;
}

class session {
 public:
  /// With no id, zenoh generates one.
  explicit session(const std::string& id = {}) {
    z_owned_config_t config;
    REQUIRE(zc_config_from_str(&config, R"({
      mode: "peer", listen: {endpoints: []}, connect: {endpoints: []}, timestamping: {enabled: true},
      scouting: {multicast: {enabled: false}, gossip: {enabled: false}}, transport: {shared_memory: {enabled: false}},
    })") == Z_OK);
    REQUIRE((id.empty() || set_id(config, id)));
    REQUIRE(z_open(&session_, z_move(config), nullptr) == Z_OK);
  }
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() { z_drop(z_move(session_)); }

  /// The C interface gives the two halves of the text, and not the whole.
  [[nodiscard]] std::string tick() const {
    z_timestamp_t timestamp;
    REQUIRE(z_timestamp_new(&timestamp, z_loan(session_)) == Z_OK);
    const z_id_t id = z_timestamp_id(&timestamp);
    z_owned_string_t id_text;
    z_id_to_string(&id, &id_text);
    std::string text = std::to_string(z_timestamp_ntp64_time(&timestamp)) + '/';
    text.append(z_string_data(z_loan(id_text)), z_string_len(z_loan(id_text)));
    z_drop(z_move(id_text));
    return text;
  }

 private:
  z_owned_session_t session_{};
};

}  // namespace

TEST_CASE("zenoh's timestamps are parsed with the time at which they were issued, and a clock ticks after them") {
  const session zenoh;
  hlc::clock<system_clock, hlc::packed64> clk{{.max_offset = 500ms}};
  for (int i = 0; i < 10'000; ++i) {
    const auto before = system_clock::now();
    const std::string text = zenoh.tick();
    const auto after = system_clock::now();
    INFO(text);
    const hlc::foreign::stamp parsed = hlc::foreign::parse(sys::uhlc, text).value();
    REQUIRE((before - 5ns <= parsed.time() && parsed.time() <= after));  // its unit is 3.7 ns
    REQUIRE(to_string(parsed).value() == text);
    REQUIRE((clk.receive(*hlc::ceil<hlc::packed64>(parsed))->time() >= parsed.time()));
  }
}

TEST_CASE("parse accepts the lower-case ids that zenoh accepts, and reads them as it writes them") {
  for (const std::string id : {"1", "33", "100", "abc", "8e8da0721da2f6b8154d3ce17cf26422", "", "0", "033", "3g",
                               "18e8da0721da2f6b8154d3ce17cf26422"}) {
    INFO(id);
    z_owned_config_t config;
    z_config_default(&config);
    const bool is_accepted = set_id(config, id);
    z_drop(z_move(config));
    CHECK(hlc::foreign::parse(sys::uhlc, "1/" + id).has_value() == is_accepted);
    if (is_accepted) CHECK(hlc::foreign::parse(sys::uhlc, session{id}.tick())->node == id);
  }
}
