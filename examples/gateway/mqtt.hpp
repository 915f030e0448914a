#ifndef HLC_EXAMPLES_GATEWAY_MQTT_HPP
#define HLC_EXAMPLES_GATEWAY_MQTT_HPP

#include <mosquitto.h>
#if LIBMOSQUITTO_VERSION_NUMBER < 2001000  // Later versions include it themselves, and warn about a direct include.
#include <mqtt_protocol.h>
#endif

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <map>
#include <memory>
#include <print>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

// A minimal MQTT 5 client on libmosquitto. Once it is connected, it runs on the caller's thread.
namespace mqtt {

struct message {
  std::string topic;
  std::map<std::string, std::string> properties;  ///< The user properties.
  std::string payload;

  /// Returns an empty string if the property is absent.
  [[nodiscard]] std::string get_property(const std::string& name) const {
    const auto found = properties.find(name);
    return found == properties.end() ? "" : found->second;
  }
};

/// The client is connected and subscribed.
struct connected {
  int publish_qos;
};

/// The connection was lost, with every message in flight, or an attempt failed for a new reason.
struct disconnected {
  std::string reason;
};

/// The broker will not accept this message on this connection.
struct rejected {
  message original;
  int reason_code;
};

using event = std::variant<connected, disconnected, rejected, message>;

struct address {
  std::string host;
  std::uint16_t port;
};

/// Connects to a broker, and reconnects with a clean session after each failure. It logs each event but messages.
class client {
 public:
  client(address broker, std::string topic_filter) : broker_{std::move(broker)}, filter_{std::move(topic_filter)} {
    check_status(mosquitto_lib_init());
  }
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  ~client() {
    connection_attempt_ = {};  // Waits for the attempt to finish.
    session_.reset();
    mosquitto_lib_cleanup();
  }

  /// Returns the events since the last call. It waits up to poll_timeout for the first one.
  std::vector<event> poll_events() {
    if (!session_) advance_connection_attempt();
    if (session_) {
      run_network_loop();
    } else {
      std::this_thread::sleep_for(poll_timeout);
    }
    for (const event& each : events_) log_event(each);
    return std::exchange(events_, {});
  }

  /// Returns false if the client is disconnected or the message is rejected. True does not guarantee delivery: the
  /// broker accepts a message even if it has no subscriber.
  bool publish(const message& outgoing) {
    if (!is_connected_) return false;
    property_list list;
    std::size_t packet_size = max_packet_overhead + outgoing.topic.size() + outgoing.payload.size();
    for (const auto& [name, value] : outgoing.properties) {
      check_status(
          mosquitto_property_add_string_pair(&list.head, MQTT_PROP_USER_PROPERTY, name.c_str(), value.c_str()));
      packet_size += property_overhead + name.size() + value.size();
    }
    // libmosquitto 2.0.11 checks this too, but aborts on a packet that exceeds the limit by a few bytes.
    if (packet_size > max_packet_size_) {
      events_.emplace_back(rejected{outgoing, MQTT_RC_PACKET_TOO_LARGE});
      return false;
    }
    int message_id = 0;
    const int payload_size = static_cast<int>(outgoing.payload.size());
    const int status = mosquitto_publish_v5(session_.get(), &message_id, outgoing.topic.c_str(), payload_size,
                                            outgoing.payload.data(), publish_qos_, false, list.head);
    if (publish_qos_ == 1) in_flight_[message_id] = outgoing;
    if (status != MOSQ_ERR_SUCCESS) disconnect(mosquitto_strerror(status));
    return status == MOSQ_ERR_SUCCESS;
  }

 private:
  static constexpr std::chrono::duration<int, std::milli> poll_timeout{5};
  static constexpr std::chrono::milliseconds reconnect_delay{200};
  static constexpr int keep_alive_seconds = 60;
  static constexpr int max_batch_size = 256;
  static constexpr std::size_t max_packet_overhead = 13;  // The bytes that MQTT adds to a topic and a payload.
  static constexpr std::size_t property_overhead = 5;     // The bytes that it adds to a property's name and value.

  using session_ptr = std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)>;

  struct property_list {
    mosquitto_property* head = nullptr;
    ~property_list() { mosquitto_property_free_all(&head); }
  };

  /// The callbacks only queue events, because std::println can throw and they are called from C.
  static void log_event(const event& logged) {
    if (const auto* connection = std::get_if<connected>(&logged)) {
      std::println("online at QoS {}", connection->publish_qos);
    } else if (const auto* disconnection = std::get_if<disconnected>(&logged)) {
      std::println("offline {}", disconnection->reason);
    } else if (const auto* rejection = std::get_if<rejected>(&logged)) {
      std::println("rejected {} {}: {}", rejection->original.topic, rejection->original.get_property("hlc"),
                   mosquitto_reason_string(rejection->reason_code));
    }
  }

  /// Runs until an iteration produces no event, or the batch is full.
  void run_network_loop() {
    int timeout_ms = poll_timeout.count();
    while (session_) {
      const std::size_t event_count = events_.size();
      const int status = mosquitto_loop(session_.get(), timeout_ms, 1);
      if (status != MOSQ_ERR_SUCCESS || !broker_error_.empty()) disconnect(mosquitto_strerror(status));
      if (events_.size() == event_count || events_.size() >= max_batch_size) return;
      timeout_ms = 0;
    }
  }

  void disconnect(std::string reason) {
    if (!broker_error_.empty()) reason = std::exchange(broker_error_, {});
    if (reason != last_reason_) events_.emplace_back(disconnected{reason});
    last_reason_ = std::move(reason);
    is_connected_ = false;
    session_.reset();
    in_flight_.clear();
    next_attempt_time_ = std::chrono::steady_clock::now() + reconnect_delay;
  }

  /// Each attempt runs on its own thread, because it blocks for minutes on a network that drops packets.
  void advance_connection_attempt() {
    if (!connection_attempt_.valid()) {
      if (std::chrono::steady_clock::now() < next_attempt_time_) return;
      connection_attempt_ = std::async(std::launch::async, &client::open_session, this);
    } else if (connection_attempt_.wait_for(std::chrono::seconds::zero()) == std::future_status::ready) {
      try {
        session_ = connection_attempt_.get();
      } catch (const std::runtime_error& error) {
        disconnect(error.what());
      }
    }
  }

  /// Throws if the broker is unreachable. No callback runs until poll_events() has the session.
  session_ptr open_session() {
    session_ptr owner{mosquitto_new(nullptr, true, this), mosquitto_destroy};
    if (!owner) throw std::runtime_error{"mosquitto_new failed"};
    mosquitto* const session = owner.get();
    check_status(mosquitto_int_option(session, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5));
    check_status(mosquitto_int_option(session, MOSQ_OPT_TCP_NODELAY, 1));
    check_status(mosquitto_int_option(session, MOSQ_OPT_RECEIVE_MAXIMUM, max_batch_size));
    mosquitto_connect_v5_callback_set(session, on_connect);
    mosquitto_subscribe_callback_set(session, on_subscribe);
    mosquitto_publish_v5_callback_set(session, on_publish);
    mosquitto_message_v5_callback_set(session, on_message);
    check_status(mosquitto_connect(session, broker_.host.c_str(), broker_.port, keep_alive_seconds));
    return owner;
  }

  static void on_connect(mosquitto* session, void* context, int reason_code, int /*flags*/,
                         const mosquitto_property* properties) noexcept {
    client& self = *static_cast<client*>(context);
    self.max_packet_size_ = MQTT_MAX_PAYLOAD;
    mosquitto_property_read_int32(properties, MQTT_PROP_MAXIMUM_PACKET_SIZE, &self.max_packet_size_, false);
    self.publish_qos_ = 1;  // A broker's Maximum QoS is 0 or 1, and is absent if it accepts every level.
    mosquitto_property_read_byte(properties, MQTT_PROP_MAXIMUM_QOS, &self.publish_qos_, false);
    if (reason_code != MQTT_RC_SUCCESS) {
      self.broker_error_ = mosquitto_reason_string(reason_code);
      return;
    }
    const int status = mosquitto_subscribe(session, nullptr, self.filter_.c_str(), 1);
    if (status != MOSQ_ERR_SUCCESS) self.broker_error_ = mosquitto_strerror(status);
  }

  static void on_subscribe(mosquitto* /*session*/, void* context, int /*message_id*/, int /*count*/,
                           const int* granted_qos) noexcept {
    client& self = *static_cast<client*>(context);
    if (*granted_qos >= MQTT_RC_UNSPECIFIED) {
      self.broker_error_ = mosquitto_reason_string(*granted_qos);
      return;
    }
    self.is_connected_ = true;
    self.last_reason_.clear();
    self.events_.emplace_back(connected{self.publish_qos_});
  }

  static void on_publish(mosquitto* /*session*/, void* context, int message_id, int reason_code,
                         const mosquitto_property* /*properties*/) noexcept {
    client& self = *static_cast<client*>(context);
    const auto sent = self.in_flight_.extract(message_id);
    const bool is_permanent_error = reason_code >= MQTT_RC_UNSPECIFIED && reason_code != MQTT_RC_QUOTA_EXCEEDED;
    if (sent && is_permanent_error) self.events_.emplace_back(rejected{sent.mapped(), reason_code});
  }

  static void on_message(mosquitto* /*session*/, void* context, const mosquitto_message* received,
                         const mosquitto_property* properties) noexcept {
    client& self = *static_cast<client*>(context);
    const auto* bytes = static_cast<const char*>(received->payload);
    const std::string payload(bytes, bytes + received->payloadlen);
    self.events_.emplace_back(message{received->topic, read_user_properties(properties), payload});
  }

  static std::map<std::string, std::string> read_user_properties(const mosquitto_property* list) {
    std::map<std::string, std::string> properties;
    char* name = nullptr;
    char* value = nullptr;
    list = mosquitto_property_read_string_pair(list, MQTT_PROP_USER_PROPERTY, &name, &value, /*skip_first=*/false);
    while (list != nullptr) {
      properties.emplace(name != nullptr ? name : "", value != nullptr ? value : "");
      std::free(name);
      std::free(value);
      list = mosquitto_property_read_string_pair(list, MQTT_PROP_USER_PROPERTY, &name, &value, /*skip_first=*/true);
    }
    return properties;
  }

  static void check_status(int status) {
    if (status != MOSQ_ERR_SUCCESS) throw std::runtime_error{mosquitto_strerror(status)};
  }

  address broker_;
  std::string filter_;
  std::vector<event> events_;
  bool is_connected_ = false;
  std::uint8_t publish_qos_ = 0;  // The QoS granted to a subscription limits only what the broker sends.
  std::uint32_t max_packet_size_ = 0;
  std::map<int, message> in_flight_;
  std::string broker_error_;  // Set by a callback, so that disconnect() can report the broker's own reason.
  std::string last_reason_;   // Empty while connected.
  std::chrono::steady_clock::time_point next_attempt_time_;
  std::future<session_ptr> connection_attempt_;
  session_ptr session_{nullptr, mosquitto_destroy};
};

}  // namespace mqtt

#endif
