#ifndef HLC_ERROR_HPP
#define HLC_ERROR_HPP

#include "detail/codec/error_message.hpp"
#include "detail/codec/formatter.hpp"
#include "detail/config.hpp"
#include "detail/platform/platform.hpp"
#include "detail/time/duration.hpp"

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

namespace hlc {

enum class errc : std::uint8_t {
  invalid_length = 1,  ///< The input is too short or too long.
  invalid_character,   ///< See error::position().
  out_of_range,        ///< A time or counter does not fit, or the clock is at the end of its range.
  too_far_ahead,       ///< The max-offset check rejected a timestamp; see error::remote_time() and retry_after().
  counter_exhausted,   ///< See error::retry_after().
  invalid_argument,    ///< An option or an argument is invalid, such as a negative limit.
  timed_out,           ///< A wait or a round trip exceeded its timeout.
  storage_failed,      ///< A read, write or sync failed, for example on a full or read-only disk.
  storage_missing,     ///< The state was lost, or there is none and `create` is false.
  storage_locked,      ///< Another clock has the file open.
  storage_damaged,     ///< The state is truncated or corrupt, or is not a clock's state.
  storage_mismatch,    ///< The state has a newer version, another unit or another node id.
  forked,              ///< A durable clock was called in a child of the process that opened it.
  unsynchronised,      ///< The time, or a bound on the wall clock's error, is not known.
  would_block,         ///< A nonblocking durable clock needs a save first: call extend().
};

/// The enumerator's name, or "unknown".
inline std::string to_string(errc code) {
  constexpr std::array names{
      "invalid_length",   "invalid_character", "out_of_range",   "too_far_ahead",   "counter_exhausted",
      "invalid_argument", "timed_out",         "storage_failed", "storage_missing", "storage_locked",
      "storage_damaged",  "storage_mismatch",  "forked",         "unsynchronised",  "would_block"};
  const std::size_t index = std::size_t{std::to_underlying(code)} - 1;
  return index < names.size() ? names[index] : "unknown";
}

/// The category of a std::error_code that holds an errc. Its name is "hlc".
inline const std::error_category& error_category() noexcept {
  struct category final : std::error_category {
    [[nodiscard]] const char* name() const noexcept override { return "hlc"; }
    [[nodiscard]] std::string message(int value) const override {
      return to_string(std::in_range<std::uint8_t>(value) ? static_cast<errc>(value) : errc{});
    }
  };
  static const category instance;
  return instance;
}

inline std::error_code make_error_code(errc code) noexcept { return {std::to_underlying(code), error_category()}; }

/// An error's text: a pointer to a string literal, or a shared copy of any other string.
class error_text {
 public:
  /// This is consteval so that an array that might not outlive the error does not compile.
  template <std::size_t N>
  consteval error_text(const char (&literal)[N]) noexcept : literal_{literal} {}  // NOLINT(*-avoid-c-arrays)

  template <std::convertible_to<std::string_view> Text>
  error_text(Text&& text, std::error_code cause = {}) : shared_{new shared_text{text, cause}} {}

  constexpr error_text(const error_text& other) noexcept : literal_{other.literal_}, shared_{other.shared_} {
    if (shared_ != nullptr) shared_->reference_count.fetch_add(1);
  }
  constexpr error_text(error_text&& other) noexcept
      : literal_{other.literal_}, shared_{std::exchange(other.shared_, nullptr)} {}
  constexpr error_text& operator=(error_text other) noexcept {
    literal_ = other.literal_;
    std::swap(shared_, other.shared_);
    return *this;
  }
  constexpr ~error_text() {
    if (shared_ != nullptr) shared_->release();
  }

 private:
  friend class error;

  /// A std::shared_ptr would keep errors out of constant expressions.
  struct shared_text {
    shared_text(std::string_view message, std::error_code code) : text{message}, cause{code} {}
    virtual ~shared_text() = default;

    /// This is virtual so that a program whose errors are all literals links no allocator.
    HLC_COLD virtual void release() noexcept {
      if (reference_count.fetch_sub(1) == 1) delete this;
    }

    const std::string text;
    const std::error_code cause;
    detail::atomic_word reference_count{1};
  };

  const char* literal_ = "";
  shared_text* shared_ = nullptr;
};

/// Why a call failed. Nothing is allocated before message(), except for text that is not a literal, and copying never
/// throws. An accessor that does not apply to the error's code returns zero.
class error {
 public:
  constexpr error(errc code, error_text text) noexcept : text_{std::move(text)}, code_{code} {}
  error(errc code, const std::string& text, std::error_code cause) : error{code, error_text{text, cause}} {}

  /// Reads `text` followed by `format` with its arguments. The accessors expect these leading arguments:
  ///   invalid_character  the position
  ///   counter_exhausted  retry_after
  ///   too_far_ahead      the remote time, the local time, max_offset, retry_after
  HLC_COLD constexpr error(errc code, error_text text, const char* format,
                           std::initializer_list<detail::message_argument> arguments) noexcept
      : text_{std::move(text)}, details_{format}, code_{code} {
    std::size_t index = 0;
    for (const detail::message_argument argument : arguments) details_.arguments[index++] = argument;
  }

  /// Reads "<subject> must be <expected> bytes long, not <length>".
  static constexpr error invalid_length(error_text subject, std::size_t length, std::size_t expected) noexcept {
    return {errc::invalid_length, std::move(subject), " must be {} bytes long, not {}", {expected, length}};
  }

  /// Reads "<rule> at position <position>".
  static constexpr error invalid_character(error_text rule, std::size_t position) noexcept {
    return {errc::invalid_character, std::move(rule), " at position {}", {position}};
  }

  template <time_unit Unit>
  static constexpr error too_far_ahead(std::uint64_t remote, std::uint64_t wall, std::uint64_t limit) noexcept {
    const std::uint64_t retry_after = detail::saturating_sub(remote, detail::saturating_add(wall, limit));
    return {
        errc::too_far_ahead,
        "the timestamp is too far ahead",
        ": its time is {}, this node's wall clock reads {}, and max_offset is {}; either clock may be the wrong one",
        {detail::as_time<Unit>(remote), detail::as_time<Unit>(wall), detail::as_duration<Unit>(limit),
         detail::as_duration<Unit>(retry_after)}};
  }

  template <time_unit Unit>
  static constexpr error counter_exhausted(std::uint64_t retry_after) noexcept {
    return {errc::counter_exhausted,
            "the counter is full until the wall clock passes the last timestamp",
            "; retry in {}",
            {detail::as_duration<Unit>(retry_after)}};
  }

  /// This error, attributed to the element at `index` of a batch.
  [[nodiscard]] constexpr error at_element(std::size_t index) const noexcept {
    error copy = *this;
    copy.element_number_ = index + 1;
    return copy;
  }

  /// An error with this code and cause that reads "<location>: <message>". Its other accessors return zero.
  [[nodiscard]] error at(const std::string& location) const { return {code_, location + ": " + message(), cause()}; }

  [[nodiscard]] constexpr errc code() const noexcept { return code_; }

  /// What the system reported, if a system call failed.
  [[nodiscard]] std::error_code cause() const noexcept {
    return text_.shared_ != nullptr ? text_.shared_->cause : std::error_code{};
  }

  /// For invalid_character: the index of the first invalid byte.
  [[nodiscard]] constexpr std::size_t position() const noexcept {
    return detail::to_size(get_argument(errc::invalid_character, 0).get_integer());
  }

  /// For a batch, as in observe_all: the index of the first timestamp that was rejected.
  [[nodiscard]] constexpr std::optional<std::size_t> element() const noexcept {
    if (element_number_ == 0) return std::nullopt;
    return element_number_ - 1;
  }

  /// For too_far_ahead: the timestamp's time, this node's time, and max_offset.
  template <class Unit = std::chrono::milliseconds>
  [[nodiscard]] constexpr std::chrono::sys_time<Unit> remote_time() const noexcept {
    return std::chrono::sys_time<Unit>{get_argument(errc::too_far_ahead, 0).get_duration().as<Unit>()};
  }
  template <class Unit = std::chrono::milliseconds>
  [[nodiscard]] constexpr std::chrono::sys_time<Unit> wall_time() const noexcept {
    return std::chrono::sys_time<Unit>{get_argument(errc::too_far_ahead, 1).get_duration().as<Unit>()};
  }
  [[nodiscard]] constexpr std::chrono::nanoseconds limit() const noexcept {
    return get_argument(errc::too_far_ahead, 2).get_duration().as<std::chrono::nanoseconds>();
  }

  /// For counter_exhausted and too_far_ahead: the delay after which the call succeeds, if the wall clock is not
  /// stepped. For a device_clock in holdover it is a minimum.
  [[nodiscard]] constexpr std::chrono::nanoseconds retry_after() const noexcept {
    const detail::message_argument delay =
        code_ == errc::too_far_ahead ? get_argument(errc::too_far_ahead, 3) : get_argument(errc::counter_exhausted, 0);
    return delay.get_duration().as<std::chrono::nanoseconds>();
  }

  /// One line for an operator. It never repeats raw input, so it is safe to log.
  [[nodiscard]] HLC_COLD std::string message() const {
    std::string text;
    if (element_number_ != 0) detail::error_message{"element {}: ", {{element_number_ - 1}}}.append_to(text);
    text += text_.shared_ != nullptr ? std::string_view{text_.shared_->text} : text_.literal_;
    details_.append_to(text);
    return text;
  }

 private:
  [[nodiscard]] constexpr detail::message_argument get_argument(errc expected_code, std::size_t index) const noexcept {
    return code_ == expected_code ? details_.arguments[index] : detail::message_argument{};
  }

  error_text text_;
  detail::error_message details_;
  std::size_t element_number_ = 0;  // The element's index plus 1, or 0 outside a batch.
  errc code_;
};

/// Thrown by the calls that have no other way to fail, such as result::value() and clock::tick().
class exception : public std::runtime_error {
 public:
  explicit exception(const hlc::error& failure) : std::runtime_error{failure.message()}, error_{failure} {}
  [[nodiscard]] const hlc::error& error() const noexcept { return error_; }
  [[nodiscard]] errc code() const noexcept { return error_.code(); }

 private:
  hlc::error error_;
};

namespace detail {

/// An error whose message names its values. See error_message.hpp for the format and the types of argument.
///
///     make_error(errc::out_of_range, "count {} exceeds the counter's capacity of {}", count, capacity)
template <class... Arguments>
HLC_COLD constexpr error make_error(errc code, message_format<sizeof...(Arguments)> format,
                                    Arguments... arguments) noexcept {
  return {code, "", format.literal, {message_argument{arguments}...}};
}

/// Throws hlc::exception, or aborts if exceptions are disabled.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
[[noreturn]] HLC_COLD inline void fail(const error& failure) { throw exception{failure}; }
#else
[[noreturn]] inline void fail(const error& failure) { abort_with(failure); }
#endif

template <>
struct text_traits<errc> : text_from_to_string {};

template <>
struct text_traits<error> {
  static std::string to_text(const error& failure) { return failure.message(); }
};

}  // namespace detail
}  // namespace hlc

template <>
struct std::is_error_code_enum<hlc::errc> : std::true_type {};

#endif
