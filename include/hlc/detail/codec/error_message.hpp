#ifndef HLC_DETAIL_CODEC_ERROR_MESSAGE_HPP
#define HLC_DETAIL_CODEC_ERROR_MESSAGE_HPP

#include "../time/duration.hpp"
#include "../time/format.hpp"
#include "digits.hpp"

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// An error's message is stored as a format literal and its arguments, and becomes text only on request. So creating an
// error allocates nothing, and firmware that never prints one links no formatting code.
namespace hlc::detail {

/// One value in a message: an integer, a character, a chrono duration, a string literal, or what as_time(),
/// as_duration() or as_node() returns.
class message_argument {
 public:
  enum class kind : std::uint8_t { none, natural, integer, character, node, literal, time, duration, exact };

  constexpr message_argument() noexcept = default;
  /// For a `time` or `duration`, `parameter` is the units per second. For `exact`, it is the nanoseconds, and `value`
  /// the seconds.
  constexpr message_argument(kind type, std::uint64_t value, std::uint32_t parameter = 0) noexcept
      : value_{value}, parameter_{parameter}, kind_{type} {}

  template <std::integral Integer>
  constexpr message_argument(Integer value) noexcept
      : message_argument{std::signed_integral<Integer> ? kind::integer : kind::natural,
                         static_cast<std::uint64_t>(value)} {}

  constexpr message_argument(char character) noexcept
      : message_argument{kind::character, static_cast<unsigned char>(character)} {}

  constexpr message_argument(exact_duration duration) noexcept
      : message_argument{kind::exact, static_cast<std::uint64_t>(duration.seconds),
                         static_cast<std::uint32_t>(duration.nanos)} {}
  template <class Rep, class Period>
  constexpr message_argument(std::chrono::duration<Rep, Period> duration) noexcept
      : message_argument{exact_duration::of(duration)} {}

  /// `literal` must have static storage duration.
  constexpr message_argument(const char* literal) noexcept : literal_{literal}, kind_{kind::literal} {}

  /// The value of an integer argument.
  [[nodiscard]] constexpr std::uint64_t get_integer() const noexcept { return kind_ == kind::literal ? 0 : value_; }

  /// The value of a time or a duration. A time counts from 1970.
  [[nodiscard]] constexpr exact_duration get_duration() const noexcept {
    if (kind_ == kind::exact) return {get_signed(), parameter_};
    if (kind_ == kind::time || kind_ == kind::duration) return exact_duration::of_count(value_, parameter_);
    return {};
  }

  [[nodiscard]] HLC_COLD std::string to_string() const {
    switch (kind_) {
      case kind::none: break;
      case kind::natural: return std::to_string(value_);
      case kind::integer: return std::to_string(get_signed());
      case kind::character: return {static_cast<char>(value_)};
      case kind::node: return format_hex(static_cast<std::uint32_t>(value_));
      case kind::literal: return literal_;
      case kind::time: return format_utc(get_duration());
      case kind::duration:
      case kind::exact: return format_duration(get_duration());
    }
    return {};
  }

 private:
  [[nodiscard]] constexpr std::int64_t get_signed() const noexcept { return static_cast<std::int64_t>(value_); }

  union {
    std::uint64_t value_ = 0;
    const char* literal_;
  };
  std::uint32_t parameter_ = 0;
  kind kind_ = kind::none;
};

/// A count of Units since 1970, which is printed as UTC.
template <time_unit Unit>
constexpr message_argument as_time(std::uint64_t count) noexcept {
  return {message_argument::kind::time, count, Unit::period::den};
}

/// A count of Units, which is printed with its unit.
template <time_unit Unit>
constexpr message_argument as_duration(std::uint64_t count) noexcept {
  return {message_argument::kind::duration, count, Unit::period::den};
}

/// The value of a node id, which is printed as eight hex digits.
constexpr message_argument as_node(std::uint32_t value) noexcept { return {message_argument::kind::node, value}; }

/// In `format`, "{}" stands for the next argument and "{2}" for the argument at index 2.
struct error_message {
  static constexpr std::size_t max_argument_count = 5;

  const char* format = nullptr;
  std::array<message_argument, max_argument_count> arguments{};

  HLC_COLD void append_to(std::string& text) const {
    std::size_t next_index = 0;
    for (const char* cursor = format; cursor != nullptr && *cursor != '\0'; ++cursor) {
      if (*cursor != '{') {
        text += *cursor;
        continue;
      }
      ++cursor;
      const std::size_t index = *cursor == '}' ? next_index++ : static_cast<std::size_t>(*cursor++ - '0');
      text += arguments[index].to_string();
    }
  }
};

/// A format literal for error_message. It does not compile if a placeholder is malformed or has no argument.
template <std::size_t ArgumentCount>
struct message_format {
  static_assert(ArgumentCount <= error_message::max_argument_count);

  consteval message_format(const char* format) : literal{format} {
    const std::string_view text{format};
    std::size_t next_index = 0;
    for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
      const bool has_index = is_decimal(text[open + 1]);
      const std::size_t index = has_index ? static_cast<std::size_t>(text[open + 1] - '0') : next_index++;
      if (index >= ArgumentCount || text[open + (has_index ? 2 : 1)] != '}') report_invalid_placeholder();
    }
  }

  const char* literal;

 private:
  static void report_invalid_placeholder() {}  // Not constexpr, so a call fails the compilation.
};

}  // namespace hlc::detail

#endif
