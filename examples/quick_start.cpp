// Two nodes edit one document. The phone's system clock is 30 s slow.
#include <hlc/hlc.hpp>

#include <chrono>
#include <print>
#include <string>

using namespace std::chrono_literals;

struct slow_source {
  static auto now() { return std::chrono::system_clock::now() - 30s; }
};

int main() {
  hlc::clock<hlc::fast_source, hlc::text29> laptop{hlc::node_id{0x3F2A9C1B}, {.max_offset = 5min}};
  hlc::clock<slow_source, hlc::text29> phone{hlc::node_id{0x9D04E6A2}, {.max_offset = 5min}};

  // The laptop writes a note, and sends it with its timestamp.
  const auto note_wall_time = laptop.source().now();
  const auto note_timestamp = laptop.tick();
  const std::string message = hlc::to_string(note_timestamp);

  // The phone reads the note, and then corrects it.
  const auto received = hlc::timestamp<hlc::text29>::parse(message).value();
  phone.observe(received).value();
  const auto fix_wall_time = phone.source().now();
  const auto fix_timestamp = phone.tick();

  std::println("note, on the laptop: {}", note_timestamp);
  std::println("fix, on the phone:   {}", fix_timestamp);
  std::println("By wall time, the last write is the {}.", fix_wall_time > note_wall_time ? "fix" : "note");
  std::println("By timestamp, the last write is the {}.", fix_timestamp > note_timestamp ? "fix" : "note");
}
