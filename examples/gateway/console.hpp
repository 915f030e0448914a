#ifndef HLC_EXAMPLES_GATEWAY_CONSOLE_HPP
#define HLC_EXAMPLES_GATEWAY_CONSOLE_HPP

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace edge {

/// Reads standard input without blocking.
class console {
 public:
  /// Returns the lines that have arrived since the last call, without their line ends. Blank lines are skipped.
  std::vector<std::string> read_lines() {
    std::vector<std::string> lines;
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (is_closed_ || ::poll(&input, 1, 0) <= 0) return lines;

    std::array<char, buffer_size> buffer;
    const ssize_t byte_count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (byte_count < 0) throw std::system_error{errno, std::generic_category(), "cannot read standard input"};
    for (const char c : std::span{buffer}.first(static_cast<std::size_t>(byte_count))) {
      if (c == '\n' || c == '\r') {
        lines.push_back(std::exchange(partial_line_, {}));
      } else {
        partial_line_.push_back(c);
      }
    }
    is_closed_ = byte_count == 0;
    if (is_closed_) lines.push_back(partial_line_);
    std::erase_if(lines, [](const std::string& line) { return line.find_first_not_of(" \t") == std::string::npos; });
    return lines;
  }

  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  static constexpr std::size_t buffer_size = 65536;

  std::string partial_line_;
  bool is_closed_ = false;
};

/// Replaces each control character but tab with '?', so that a peer's text stays on one line of a log.
inline std::string sanitize_text(std::string text) {
  constexpr unsigned char delete_character = 0x7F;
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == delete_character; };
  std::ranges::replace_if(text, is_control, '?');
  return text;
}

}  // namespace edge

#endif
