#ifndef HLC_DETAIL_CODEC_SCANNER_HPP
#define HLC_DETAIL_CODEC_SCANNER_HPP

#include "../../error.hpp"
#include "../../result.hpp"
#include "../config.hpp"
#include "digits.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <system_error>

namespace hlc::detail {

/// Reads text from left to right, without allocating. It keeps the first error and discards the remaining text, so a
/// parser needs no check until finish(). Values that are read after an error are meaningless.
class scanner {
 public:
  /// `subject` is a literal that names the text in error messages. An unexpected character is `invalid_character`, and
  /// an unexpected end of the text is `truncation_code`.
  scanner(std::string_view text, const char* subject, errc truncation_code = errc::invalid_length) noexcept
      : begin_{text.data()},
        cursor_{text.data()},
        end_{text.data() + text.size()},
        subject_{subject},
        truncation_code_{truncation_code} {}

  [[nodiscard]] bool is_ok() const noexcept { return status_.has_value(); }
  [[nodiscard]] bool is_at_end() const noexcept { return cursor_ == end_; }
  [[nodiscard]] bool is_at_digit() const noexcept { return !is_at_end() && is_decimal(*cursor_); }
  [[nodiscard]] std::size_t get_position() const noexcept { return static_cast<std::size_t>(cursor_ - begin_); }
  [[nodiscard]] std::string_view get_remaining() const noexcept { return {cursor_, end_}; }

  /// Consumes `character` if it is next.
  bool skip(char character) noexcept {
    if (is_at_end() || *cursor_ != character) return false;
    ++cursor_;
    return true;
  }

  void expect(char character) noexcept {
    if (!skip(character)) fail_at_cursor("{1}: expected '{2}' at position {0}{3}", character);
  }

  /// Letters match in either case, and a space in `literal` matches any amount of white space, including none.
  void expect_literal(std::string_view literal) noexcept {
    for (const char character : literal) {
      if (character == ' ') {
        cursor_ = std::find_if_not(cursor_, end_, is_white_space);
      } else if (!skip(swap_case(character))) {
        expect(character);
      }
    }
  }

  /// One digit or more. A value over 64 bits is `out_of_range`.
  std::uint64_t read_decimal() noexcept { return read_integer<10>(1, SIZE_MAX); }
  std::uint64_t read_hex() noexcept { return read_integer<16>(1, SIZE_MAX); }

  /// Exactly `digit_count` digits.
  std::uint64_t read_decimal_digits(std::size_t digit_count) noexcept {
    return read_integer<10>(digit_count, digit_count);
  }
  std::uint64_t read_hex_digits(std::size_t digit_count) noexcept { return read_integer<16>(digit_count, digit_count); }

  /// A number as std::to_chars writes it. This stops after a leading zero or 20 digits, so the next read rejects any
  /// further digit. A value over 64 bits is `invalid_character`, at its first digit.
  std::uint64_t read_canonical_decimal() noexcept {
    constexpr std::size_t max_digit_count = 20;
    if (skip('0')) return 0;
    std::uint64_t value = 0;
    const auto [number_end, status] = std::from_chars(cursor_, get_window_end(max_digit_count), value);
    if (status == std::errc{}) {
      cursor_ = number_end;
    } else {
      fail_expecting("a decimal number of at most 64 bits");
    }
    return value;
  }

  /// Reads the next Size characters with Field::parse. `description` is a literal that names the field in messages.
  template <class Field, std::size_t Size>
  Field read_field(const char* description) noexcept {
    if (get_remaining().size() >= Size) [[likely]] {
      if (const result<Field> field = Field::parse({cursor_, Size})) [[likely]] {
        cursor_ += Size;
        return *field;
      }
    }
    fail_in_field<Field, Size>(description);
    return {};
  }

  std::string_view read_remaining() noexcept {
    const std::string_view remaining = get_remaining();
    cursor_ = end_;
    return remaining;
  }

  /// Records `failure`, unless there was an earlier one.
  HLC_COLD void fail(const error& failure) noexcept {
    if (is_ok()) status_ = failure;
    end_ = cursor_;
  }

  /// The first error. Unread text is an error too.
  const result<void>& finish() noexcept {
    if (!is_at_end()) fail_expecting("the end of the text");
    return status_;
  }

 private:
  static constexpr bool is_white_space(char character) noexcept {
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
  }

  static constexpr char swap_case(char character) noexcept {
    constexpr char case_bit = 'a' - 'A';
    const bool is_letter = (character | case_bit) >= 'a' && (character | case_bit) <= 'z';
    return is_letter ? static_cast<char>(character ^ case_bit) : character;
  }

  [[nodiscard]] const char* get_window_end(std::size_t max_size) const noexcept {
    return cursor_ + (std::min)(max_size, get_remaining().size());
  }

  template <int Base>
  std::uint64_t read_integer(std::size_t min_digit_count, std::size_t max_digit_count) noexcept {
    const std::size_t start = get_position();
    std::uint64_t value = 0;
    const auto [number_end, status] = std::from_chars(cursor_, get_window_end(max_digit_count), value, Base);
    cursor_ = number_end;
    if (status == std::errc::result_out_of_range) {
      fail(make_error(errc::out_of_range, "{}: the number at position {} exceeds 64 bits", subject_, start));
    } else if (get_position() - start < min_digit_count) {
      fail_expecting(Base == 10 ? "a decimal digit" : "a hex digit");
    }
    return value;
  }

  /// A truncated field is padded with NULs, so that Field::parse finds either an earlier error or the end of the text.
  template <class Field, std::size_t Size>
  HLC_COLD void fail_in_field(const char* description) noexcept {
    std::array<char, Size> padded{};
    std::copy(cursor_, get_window_end(Size), padded.begin());
    const error failure = Field::parse({padded.data(), Size}).error();
    if (failure.code() != errc::invalid_character) return fail(failure);
    cursor_ = get_window_end(failure.position());
    fail_expecting(description);
  }

  HLC_COLD void fail_expecting(const char* description) noexcept {
    fail_at_cursor("{1}: expected {2} at position {0}{3}", description);
  }

  /// The position is argument 0, where error::position() reads it.
  HLC_COLD void fail_at_cursor(message_format<4> format, message_argument expected) noexcept {
    if (!is_ok()) return;
    const errc code = is_at_end() ? truncation_code_ : errc::invalid_character;
    const char* const suffix = is_at_end() ? ", where the text ends" : "";
    fail(make_error(code, format, get_position(), subject_, expected, suffix));
  }

  const char* begin_;
  const char* cursor_;
  const char* end_;
  const char* subject_;
  errc truncation_code_;
  result<void> status_;
};

}  // namespace hlc::detail

#endif
