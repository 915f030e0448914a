// The gateways' server. It serves the time, logs and acknowledges samples, and monitors each gateway's skew. Each line
// of standard input, "NAME COMMAND", is sent to that gateway. It exits at the end of the input.

#include "../common/output.hpp"
#include "../common/parse.hpp"
#include "console.hpp"
#include "hello.hpp"
#include "mqtt.hpp"
#include "protocol.hpp"
#include "skew_watch.hpp"

#include <hlc/durable.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <format>
#include <optional>
#include <print>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace {

using namespace edge;
using std::chrono::milliseconds;
using cloud_clock = hlc::durable_clock<hlc::fast_source, hlc::packed64>;

constexpr std::chrono::minutes default_probe_interval{1};

/// Compares the time at the start of a sensor's line, in milliseconds since 1970, with the time of its timestamp. The
/// sensor's time is never corrected, because either of the two may be the wrong one.
std::string_view classify_sensor_time(std::string_view line, wall_time timestamp_time) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::optional<wall_time> sensor_time = parse_wall_time(line.substr(0, line.find_first_of(" \t")));
  if (!sensor_time) return "unreadable";
  const bool is_plausible = *sensor_time >= timestamp_time - max_offset && *sensor_time <= timestamp_time + max_offset;
  return is_plausible ? "plausible" : "implausible";
}

milliseconds parse_probe_interval(std::string_view text) {
  const milliseconds interval{parse_integer<milliseconds::rep>(text).value_or(0)};
  if (interval > milliseconds::zero()) return interval;
  throw std::invalid_argument{std::format("PROBE_INTERVAL_MS is {:?}, expected a positive integer", text)};
}

class cloud {
 public:
  cloud(const mqtt::address& broker, hello_key key, const std::string& clock_path, milliseconds probe_interval)
      : key_{std::move(key)},
        clock_{cloud_clock::open(clock_path, {.max_offset = max_offset}).value()},
        client_{broker, "up/+/+"},
        skew_watch_{probe_interval} {}

  void run() {
    console input;
    while (!input.is_closed()) {
      for (const std::string& line : input.read_lines()) send_command(line);
      for (const mqtt::event& event : client_.poll_events()) {
        if (const auto* message = std::get_if<mqtt::message>(&event)) handle_message(*message);
      }
      skew_watch_.send_probes_if_due(client_, clock_);
      send_acks();
    }
  }

 private:
  void handle_message(const mqtt::message& message) {
    const std::size_t name_start = message.topic.find('/') + 1;
    const std::string name = message.topic.substr(name_start, message.topic.rfind('/') - name_start);
    if (!is_gateway_name(name)) return;
    skew_watch_.add_gateway(name);
    if (message.topic.ends_with("/probe")) skew_watch_.handle_response(name, message, clock_.wall());
    if (message.topic.ends_with("/hello")) handle_hello(name, message.get_property("nonce"));
    if (message.topic.ends_with("/sample")) handle_sample(name, message);
  }

  void handle_sample(const std::string& name, const mqtt::message& message) {
    const std::string payload = sanitize_text(message.payload);
    const hlc::result<timestamp> remote = observe_message(clock_, message);
    if (!remote) {
      // The clock has not changed, and the gateway resends the sample because it gets no acknowledgement. Clamping the
      // timestamp instead would order the sample before its causes.
      std::println("quarantined {} {}: {}", sanitize_text(message.topic), payload, remote.error());
      return;
    }
    const std::string_view label = classify_sensor_time(message.payload, floor<milliseconds>(remote->time()));
    std::println("sample {} {} {} {}", name, *remote, label, payload);
    pending_acks_.push_back({std::format("down/{}/ack", name), {}, hlc::to_string(*remote)});
  }

  /// A gateway deletes each acknowledged sample, so the log is flushed first. A real server commits its database here.
  void send_acks() {
    flush_stdout();
    for (const mqtt::message& ack : pending_acks_) client_.publish(ack);
    pending_acks_.clear();
  }

  void handle_hello(const std::string& name, const std::string& nonce) {
    send_acks();  // A gateway that receives a hello resends every sample that is still unacknowledged.
    const std::string time_text = format_wall_time(clock_.wall());
    const std::string mac = key_.compute_mac(name, nonce, time_text);
    client_.publish({std::format("down/{}/hello", name), {{"wall", time_text}, {"mac", mac}}, {}});
  }

  void send_command(const std::string& line) {
    const std::size_t space_index = line.find(' ');
    const std::string name = line.substr(0, space_index);
    if (space_index == std::string::npos || !is_gateway_name(name)) {
      std::println("not sent: the line is {:?}, expected a gateway's name, a space and a command", line);
      return;
    }
    const timestamp issued = clock_.tick();
    const std::string command = line.substr(space_index + 1);
    if (client_.publish({std::format("down/{}/command", name), {{"hlc", hlc::to_string(issued)}}, command})) {
      std::println("commanded {} {}", name, issued);
    } else {
      std::println("not sent: the broker is unreachable, or has rejected the command");
    }
  }

  hello_key key_;
  cloud_clock clock_;
  mqtt::client client_;
  skew_watch skew_watch_;
  std::vector<mqtt::message> pending_acks_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5 && argc != 6) {
    throw std::invalid_argument{"usage: hlc_cloud HOST PORT KEY_FILE CLOCK_FILE [PROBE_INTERVAL_MS]"};
  }
  const mqtt::address broker{argv[1], parse_port(argv[2])};
  const milliseconds probe_interval = argc == 6 ? parse_probe_interval(argv[5]) : default_probe_interval;
  cloud{broker, hello_key{argv[3]}, argv[4], probe_interval}.run();
} catch (const std::exception& error) {
  std::println(stderr, "hlc_cloud: {}", error.what());
  return 1;
}
