#ifndef HLC_TESTS_SIMULATION_MESH_REPLAY_HPP
#define HLC_TESTS_SIMULATION_MESH_REPLAY_HPP

#include "../common/simulated_clock.hpp"
#include "history.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace test {

/// Replays one history with every device in one mode. The last writer wins, and the server has a plain clock.
template <clock_mode Mode>
class replay {
 public:
  replay(const conditions& given, const std::vector<event>& events) : given_{given} {
    writes_.reserve(events.size() + archived_record_count);  // The replicas point to the writes.
    initialize(server_, server_index);
    for (std::size_t index = 0; index < device_count; ++index) initialize(devices_[index], index);
    for (int age = archived_record_count; age > 0; --age) add_archived_record(age);
    for (const event& step : events) apply(step);
  }

  /// A write is lost if its timestamp is below that of an earlier write that replicated, or is over a day ahead when it
  /// is first sent. The faulty device's writes are not counted.
  [[nodiscard]] double count_lost_writes() const {
    std::array<timestamp, total_record_count> greatest{};
    double lost_count = 0;
    for (const write& each : writes_) {
      if (each.sent_time == time_point{}) continue;
      const bool is_lost = each.stamp < greatest[each.record] || each.stamp.time() > each.sent_time + days{1};
      const bool is_counted = each.device != faulty_index || given_.peer_error == 0ms;
      if (is_lost && is_counted) ++lost_count;
      if (each.is_replicated) greatest[each.record] = std::max(greatest[each.record], each.stamp);
    }
    return lost_count;
  }

 private:
  /// These records were last edited 50 to 200 days before the start.
  static constexpr int archived_record_count = 4;
  static constexpr std::size_t total_record_count = record_count + archived_record_count;

  struct write : write_time {
    std::size_t device = 0;
    std::size_t record = 0;
    time_point sent_time{};
    bool is_replicated = false;
  };

  template <clock_mode ReplicaMode>
  struct replica {
    simulated_clock<ReplicaMode> clock;
    std::array<write*, total_record_count> records{};
    std::vector<write*> unsent;
  };

  [[nodiscard]] bool is_present_at_start(std::size_t index) const { return !given_.joins_late || !is_subject(index); }

  void restart(auto& node, std::size_t index) {
    const hlc::node_id id{static_cast<std::uint32_t>(index + 1)};
    node.clock.restart(id, given_.has_rtc || !is_subject(index), given_.max_downtime);
  }

  void initialize(auto& node, std::size_t index) {
    node.clock.set_reading({start_time});
    restart(node, index);
    if (is_present_at_start(index)) node.clock.tick();
  }

  void add_archived_record(int age) {
    write& archived = writes_.emplace_back();
    archived.stamp = timestamp::first_at(start_time - age * days{50}).value();
    archived.record = record_count + static_cast<std::size_t>(age - 1);
    server_.records[archived.record] = &archived;
    for (std::size_t index = 0; index < device_count; ++index) {
      if (is_present_at_start(index)) devices_[index].records[archived.record] = &archived;
    }
  }

  replica<Mode>& advance_device(std::size_t index, const reading& current) {
    replica<Mode>& device = devices_[index];
    const bool has_rebooted = current.boot_id != device.clock.get_reading().boot_id;
    device.clock.set_reading(current);
    if (has_rebooted) restart(device, index);
    return device;
  }

  void apply(const event& step) {
    const reading current = step.device_segment->read_at(step.time);
    replica<Mode>& device = advance_device(step.device, current);
    if (step.is_write) {
      write& created = writes_.emplace_back();
      created.device = step.device;
      created.record = step.target;
      device.clock.start_write(created);
      device.unsent.push_back(&created);
    } else if (step.target == server_index) {
      server_.clock.set_reading({step.time});
      device.clock.exchange_time(step.time, current);
      sync(device, server_, step.time);
    } else {
      sync(device, advance_device(step.target, step.peer_segment->read_at(step.time)), step.time);
    }
  }

  void sync(auto& device, auto& peer, time_point time) {
    publish_writes(device, time);
    publish_writes(peer, time);
    pull_records(device, peer);
    pull_records(peer, device);
  }

  static void publish_writes(auto& node, time_point time) {
    for (write* published : node.unsent) {
      if (!node.clock.finish_write(*published)) published->stamp = node.clock.tick();
      published->sent_time = time;
      node.records[published->record] = published;
    }
    node.unsent.clear();
  }

  void pull_records(auto& receiver, const auto& sender) {
    incoming_.clear();
    for (std::size_t record = 0; record < total_record_count; ++record) {
      write* const offered = sender.records[record];
      const write* const current = receiver.records[record];
      if (offered == current || offered == nullptr) continue;
      if (current == nullptr || offered->stamp > current->stamp) incoming_.push_back(offered);
    }
    std::ranges::sort(incoming_, {}, &write::stamp);
    if (given_.is_newest_first) std::ranges::reverse(incoming_);
    for (write* pulled : incoming_) {
      if (!receiver.clock.observe(pulled->stamp)) continue;
      receiver.records[pulled->record] = pulled;
      pulled->is_replicated = true;
    }
  }

  conditions given_;
  std::vector<write> writes_;
  std::vector<write*> incoming_;
  std::array<replica<Mode>, device_count> devices_;
  replica<clock_mode::plain> server_;
};

}  // namespace test

#endif
