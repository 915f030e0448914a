#ifndef HLC_EXAMPLES_GATEWAY_SKEW_WATCH_HPP
#define HLC_EXAMPLES_GATEWAY_SKEW_WATCH_HPP

#include "mqtt.hpp"
#include "protocol.hpp"

#include <hlc/skew.hpp>

#include <chrono>
#include <cmath>
#include <format>
#include <map>
#include <optional>
#include <print>
#include <ranges>
#include <string>

namespace edge {

/// Probes each gateway's system clock periodically, and logs when its skew will exceed max_offset. It compares wall
/// times, because a gateway's timestamps may include the lead of the cloud or of another gateway.
class skew_watch {
 public:
  explicit skew_watch(std::chrono::milliseconds probe_interval) : probe_interval_{probe_interval} {}

  void add_gateway(const std::string& name) { estimators_.try_emplace(name); }

  void send_probes_if_due(mqtt::client& client, const hlc::hybrid_clock auto& clock) {
    const auto now = std::chrono::steady_clock::now();
    if (std::chrono::floor<std::chrono::milliseconds>(now - last_probe_time_) < probe_interval_) return;
    last_probe_time_ = now;
    for (const std::string& name : estimators_ | std::views::keys) {
      client.publish({std::format("down/{}/probe", name), {{"sent", format_wall_time(clock.wall())}}, {}});
    }
  }

  void handle_response(const std::string& name, const mqtt::message& response, wall_time receive_time) {
    const std::optional<wall_time> send_time = parse_wall_time(response.get_property("sent"));
    const std::optional<wall_time> gateway_time = parse_wall_time(response.get_property("wall"));
    if (!send_time || !gateway_time) return;
    hlc::skew_estimator& estimator = estimators_[name];
    estimator.add(*send_time, *gateway_time, receive_time);
    log_estimate(name, estimator);
  }

 private:
  static void log_estimate(const std::string& name, const hlc::skew_estimator& estimator) {
    const std::optional<std::chrono::nanoseconds> offset = estimator.offset();
    if (!offset) return;
    std::print("skew {} {} ms", name, std::chrono::floor<std::chrono::milliseconds>(*offset).count());
    if (const std::optional<double> drift = estimator.drift()) std::print(" drift {} ppm", std::llround(*drift));
    std::println();
    if (const std::optional<std::chrono::seconds> remaining = estimator.time_to(max_offset)) {
      std::println("forecast {} exceeds max_offset in {} s", name, remaining->count());
    }
  }

  std::chrono::milliseconds probe_interval_;
  std::chrono::steady_clock::time_point last_probe_time_ = std::chrono::steady_clock::now();
  std::map<std::string, hlc::skew_estimator> estimators_;
};

}  // namespace edge

#endif
