// An edge gateway. Each line of standard input is a sensor's sample. It is stored immediately, stamped after the
// gateway has the cloud's time, and kept until the cloud has acknowledged it. The gateway exits when the input has
// ended and it has nothing left to send.

#include "../common/output.hpp"
#include "../common/parse.hpp"
#include "console.hpp"
#include "hello.hpp"
#include "mqtt.hpp"
#include "outbox.hpp"
#include "protocol.hpp"

#include <hlc/device.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <exception>
#include <format>
#include <optional>
#include <print>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace {

using namespace edge;
using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto ack_timeout = 2s;
constexpr auto hello_interval = 1s;
constexpr std::size_t max_pending_hellos = max_offset / hello_interval;  // set_time rejects an older request.

class gateway {
 public:
  gateway(const std::string& name, const mqtt::address& broker, hello_key key, const std::string& database_path)
      : name_{name}, key_{std::move(key)}, outbox_{database_path}, client_{broker, std::format("down/{}/+", name)} {}

  void run() {
    outbox_.clear_rejections();
    console sensor;
    while (!sensor.is_closed() || outbox_.has_sendable_samples()) {
      store_samples(sensor.read_lines());
      handle_events(client_.poll_events());
      if (!needs_hello_) send_samples();
      const bool is_waiting_for_time = needs_hello_ || !pending_commands_.empty();
      if (is_waiting_for_time && steady_clock::now() >= next_hello_time_) send_hello(outbox_.begin_transaction());
      flush_stdout();
    }
    if (const std::int64_t sample_count = outbox_.count_samples(); sample_count != 0) {
      throw std::runtime_error{std::format("{} samples that the broker rejected remain in the database", sample_count)};
    }
  }

 private:
  struct pending_hello {
    std::string nonce;
    hlc::time_request request;
    steady_clock::time_point send_time;
  };

  struct pending_command {
    mqtt::message command;
    steady_clock::time_point arrival_time;
  };

  [[nodiscard]] std::string make_topic(std::string_view kind) const { return std::format("up/{}/{}", name_, kind); }

  void store_samples(const std::vector<std::string>& lines) {
    if (lines.empty()) return;
    gateway_transaction transaction = outbox_.begin_transaction();
    for (const std::string& line : lines) outbox_.add_sample(transaction, line);
    transaction.commit();
    for (const std::string& line : lines) std::println("stored {}", sanitize_text(line));
  }

  /// Sends one batch at a time.
  void send_samples() {
    if (!pending_acks_.empty()) {
      if (steady_clock::now() < ack_deadline_) return;
      std::println("unacknowledged {}", *pending_acks_.begin());
      needs_hello_ = true;  // The response to a hello shows that the cloud is reachable again.
      return;
    }
    if (!outbox_.has_sendable_samples()) return;

    gateway_transaction transaction = outbox_.begin_transaction();
    if (!outbox_.stamp_drafts(transaction)) needs_hello_ = true;
    transaction.commit();  // A timestamp must be stored before it leaves the gateway.
    for (const auto& [timestamp_text, payload] : outbox_.read_batch()) {
      client_.publish({make_topic("sample"), {{"hlc", timestamp_text}}, payload});
      pending_acks_.insert(timestamp_text);
    }
    ack_deadline_ = steady_clock::now() + ack_timeout;
  }

  /// Each hello has its own nonce, so that a response identifies its request and thus its round-trip delay.
  void send_hello(const gateway_transaction& transaction) {
    if (pending_hellos_.size() == max_pending_hellos) pending_hellos_.pop_front();
    const std::string nonce = generate_nonce();
    pending_hellos_.push_back({nonce, transaction.clock.ask(), steady_clock::now()});
    client_.publish({make_topic("hello"), {{"nonce", nonce}}, {}});
    next_hello_time_ = steady_clock::now() + hello_interval;
  }

  void handle_events(const std::vector<mqtt::event>& events) {
    if (events.empty()) return;
    gateway_transaction transaction = outbox_.begin_transaction();
    for (const mqtt::event& event : events) {
      std::visit([&](const auto& alternative) { handle_event(transaction, alternative); }, event);
    }
    process_commands(transaction);
    transaction.commit();
  }

  void handle_event(gateway_transaction& transaction, const mqtt::connected& /*event*/) {
    outbox_.clear_rejections();  // The broker's limits may have changed.
    send_hello(transaction);
  }

  void handle_event(gateway_transaction& /*transaction*/, const mqtt::disconnected& /*event*/) { needs_hello_ = true; }

  void handle_event(gateway_transaction& /*transaction*/, const mqtt::rejected& event) {
    const std::string timestamp_text = event.original.get_property("hlc");
    outbox_.mark_rejected(timestamp_text);
    pending_acks_.erase(timestamp_text);
  }

  void handle_event(gateway_transaction& transaction, const mqtt::message& message) {
    if (message.topic.ends_with("/hello")) {
      handle_hello(transaction, message);
    } else if (message.topic.ends_with("/ack")) {
      outbox_.remove_sample(message.payload);
      pending_acks_.erase(message.payload);
    } else if (message.topic.ends_with("/command")) {
      pending_commands_.push_back({message, steady_clock::now()});
    } else if (message.topic.ends_with("/probe")) {
      const std::string time_text = format_wall_time(hlc::fast_source::now());
      client_.publish({make_topic("probe"), {{"sent", message.get_property("sent")}, {"wall", time_text}}, {}});
      send_hello(transaction);  // A sync at each probe limits the drift in the timestamps.
    }
  }

  void handle_hello(gateway_transaction& transaction, const mqtt::message& response) {
    const auto is_match = [&](const pending_hello& sent) { return key_.verify_mac(name_, sent.nonce, response); };
    const auto hello = std::ranges::find_if(pending_hellos_, is_match);
    const std::optional<wall_time> cloud_time = parse_wall_time(response.get_property("wall"));
    if (hello == pending_hellos_.end() || !cloud_time) {
      std::println("ignored a hello: it is forged, or matches no pending request");
      return;
    }
    if (const hlc::result<void> status = transaction.clock.set_time(hello->request, *cloud_time); !status) {
      std::println("ignored a hello: {}", status.error());
      return;
    }
    const std::chrono::milliseconds skew = transaction.clock.skew().value_or(0ms);
    if (transaction.clock.get_sync_status().is_server_time_rejected) {
      std::println("outlier {} skew {} ms", format_wall_time(*cloud_time), skew.count());
    } else {
      std::println("time {} skew {} ms", format_wall_time(*cloud_time), skew.count());
      last_sync_time_ = hello->send_time;
    }
    outbox_.stamp_drafts(transaction);
    pending_hellos_.clear();
    // The cloud sends its acknowledgements before it responds to a hello, so any that are still pending are lost.
    if (needs_hello_) pending_acks_.clear();
    needs_hello_ = false;
  }

  /// Processes the commands in order of arrival. They wait while the time is unknown, as it is in holdover. A timestamp
  /// may also be too far ahead because this clock is behind, so that rejection is final only after a later sync.
  void process_commands(gateway_transaction& transaction) {
    while (!pending_commands_.empty() && !transaction.clock.needs_time()) {
      const auto& [command, arrival_time] = pending_commands_.front();
      const hlc::result<timestamp> remote = observe_message(transaction.clock, command);
      if (remote) {
        std::println("command {} {}", *remote, sanitize_text(command.payload));
      } else if (remote.error().code() == hlc::errc::too_far_ahead && last_sync_time_ < arrival_time) {
        return;
      } else {
        std::println("quarantined {}: {}", sanitize_text(command.payload), remote.error());
      }
      pending_commands_.pop_front();
    }
  }

  std::string name_;
  hello_key key_;
  outbox outbox_;
  mqtt::client client_;

  bool needs_hello_ = true;  // While it is true, the gateway repeats its hello and sends no samples.
  std::deque<pending_hello> pending_hellos_;
  std::deque<pending_command> pending_commands_;
  std::set<std::string> pending_acks_;
  steady_clock::time_point last_sync_time_;  // The send_time of the last hello whose response the clock accepted.
  steady_clock::time_point next_hello_time_;
  steady_clock::time_point ack_deadline_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) throw std::invalid_argument{"usage: hlc_gateway HOST PORT KEY_FILE DATABASE NAME"};
  const mqtt::address broker{argv[1], parse_port(argv[2])};
  const std::string name = argv[5];
  if (!is_gateway_name(name)) {
    throw std::invalid_argument{
        std::format("name is {:?}, expected 1 to {} letters, digits and hyphens", name, max_name_size)};
  }
  gateway{name, broker, hello_key{argv[3]}, argv[4]}.run();
} catch (const std::exception& error) {
  std::println(stderr, "hlc_gateway: {}", error.what());
  return 1;
}
