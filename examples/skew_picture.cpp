// Relays a message among three nodes with skewed clocks, and prints an SVG image of the events, sorted by wall time and
// by timestamp. Its output is docs/skew.svg.
#include <hlc/hlc.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <format>
#include <print>
#include <string>
#include <string_view>
#include <vector>

using namespace std::chrono_literals;

namespace {

using wall_time = std::chrono::sys_time<std::chrono::milliseconds>;

struct node {
  std::string_view label;
  std::chrono::milliseconds skew;
  hlc::clock<hlc::manual_source, hlc::packed64> clock{{.max_offset = 500ms}};
};

struct event {
  std::size_t node_index;
  wall_time time;
  hlc::timestamp<hlc::packed64> timestamp;
};

using node_array = std::array<node, 3>;

/// Each event is the receipt of the previous one, 20 ms later.
std::vector<event> relay_message(node_array& nodes) {
  std::vector<event> events;
  wall_time true_time{100ms};
  for (const std::size_t node_index : {0UZ, 1UZ, 2UZ, 1UZ, 0UZ, 1UZ}) {
    node& receiver = nodes.at(node_index);
    const wall_time time = true_time + receiver.skew;
    receiver.clock.source().set(time);
    const auto issued =
        events.empty() ? receiver.clock.tick() : receiver.clock.receive(events.back().timestamp).value();
    events.push_back({node_index, time, issued});
    true_time += 20ms;
  }
  return events;
}

// The layout, in pixels.
constexpr int image_width = 720;
constexpr int image_height = 380;
constexpr int margin = 15;
constexpr int first_panel_y = 25;
constexpr int second_panel_y = 215;
constexpr int row_start_x = 140;
constexpr int first_row_offset = 30;
constexpr int row_height = 40;
constexpr int first_column_x = 190;
constexpr int column_width = 95;
constexpr int caption_offset = 143;
constexpr int baseline_offset = 5;

constexpr std::string_view forward_style = "stroke='#1565c0' stroke-width='2'";
constexpr std::string_view backward_style = "stroke='#c62828' stroke-width='2' stroke-dasharray='6 3'";

struct point {
  int x;
  int y;
};

void draw_text(point position, std::string_view text, std::string_view style) {
  std::println("<text x='{}' y='{}' {}>{}</text>", position.x, position.y, style, text);
}

void draw_line(point from, point to, std::string_view style) {
  std::println("<path d='M{} {}L{} {}' {}/>", from.x, from.y, to.x, to.y, style);
}

std::string format_wall_time(const event& shown) { return std::format("{} ms", shown.time.time_since_epoch().count()); }

std::string format_timestamp(const event& shown) {
  return std::format("{}, {}", shown.timestamp.physical(), shown.timestamp.counter());
}

/// Draws one row for each node, with the events from left to right in the order of the member `sort_key`.
template <class Key>
void draw_panel(int top, std::string_view title, const node_array& nodes, const std::vector<event>& events,
                Key event::* sort_key, std::string (*format_caption)(const event&)) {
  const auto get_row_y = [&](std::size_t index) {
    return top + first_row_offset + row_height * static_cast<int>(index);
  };
  const auto get_center = [&](const event& shown) {
    const auto is_earlier = [&](const event& other) { return other.*sort_key < shown.*sort_key; };
    const auto column = static_cast<int>(std::ranges::count_if(events, is_earlier));
    return point{first_column_x + column_width * column, get_row_y(shown.node_index)};
  };

  draw_text({margin, top}, title, "font-weight='bold'");
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const int y = get_row_y(index);
    draw_text({margin, y + baseline_offset}, nodes[index].label, "");
    draw_line({row_start_x, y}, {image_width - margin, y}, "stroke='#ddd'");
  }
  for (std::size_t index = 1; index < events.size(); ++index) {
    const point cause = get_center(events[index - 1]);
    const point effect = get_center(events[index]);
    draw_line(cause, effect, effect.x < cause.x ? backward_style : forward_style);
  }
  for (std::size_t index = 0; index < events.size(); ++index) {
    const auto [x, y] = get_center(events[index]);
    std::println("<circle cx='{}' cy='{}' r='11' fill='#333'/>", x, y);
    draw_text({x, y + baseline_offset}, std::to_string(index + 1), "text-anchor='middle' fill='white'");
    draw_text({x, top + caption_offset}, format_caption(events[index]), "text-anchor='middle' fill='#555'");
  }
}

}  // namespace

int main() {
  node_array nodes{{{"A, 50 ms fast", 50ms}, {"B, on time", 0ms}, {"C, 45 ms slow", -45ms}}};
  const std::vector<event> events = relay_message(nodes);

  std::println(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='13'>",
      image_width, image_height);
  std::println("<rect width='{}' height='{}' fill='white'/>", image_width, image_height);
  draw_panel(first_panel_y, "Sorted by wall time: along a dashed line, the effect comes before its cause", nodes,
             events, &event::time, format_wall_time);
  draw_panel(second_panel_y, "Sorted by timestamp: every cause comes before its effect", nodes, events,
             &event::timestamp, format_timestamp);
  std::println("</svg>");
}
