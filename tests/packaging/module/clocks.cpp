// Instantiates the opt-in templates in a file that includes no header, so that no standard declaration is visible.
import hlc;

namespace {

constexpr hlc::node_id self{1};

bool use_durable_clock() {
  auto clock = hlc::durable_clock<>::open("state.hlc", {.max_offset = hlc::unlimited});
  const auto sent = clock->tick();
  return sent < *clock->receive(sent);
}

bool use_device_clock() {
  hlc::device_clock<> clock{self, {.max_offset = hlc::unlimited}};
  const auto draft = clock.draft();
  clock.trust_wall();
  if (clock.get_sync_status().state != hlc::sync_state::system_clock) return false;
  const auto stamped = *clock.stamp(draft);
  return stamped < clock.tick() && *hlc::device_state<>::parse(hlc::to_string(clock.state())) == clock.state();
}

bool use_extras() {
  hlc::clock<hlc::jump_guard<>> clock{self, {.max_offset = hlc::unlimited}, hlc::jump_guard<>{hlc::unlimited}};
  hlc::write_tracker tracker{clock};
  auto write = tracker.start().value();
  const hlc::dotted_version<> version{{}, {self, write.stamp()}};
  hlc::mv_register<int> siblings;
  static_cast<void>(siblings.assign(7, version));
  return *tracker.settled() < write.stamp() && siblings.context() == version.history();
}

/// Each of these types has a defaulted operator== and a member from the standard library.
bool use_defaulted_equality() {
  const auto remote = *hlc::foreign::parse(hlc::foreign::system::tidb, "443852055297916932");
  return hlc::lww_register<int>{} == hlc::lww_register<int>{} && remote != hlc::foreign::stamp{};
}

}  // namespace

int main() { return use_durable_clock() && use_device_clock() && use_extras() && use_defaulted_equality() ? 0 : 1; }
