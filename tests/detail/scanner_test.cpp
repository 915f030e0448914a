#include "support/common.hpp"

#include <hlc/detail/codec/scanner.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

using hlc::errc;
using hlc::detail::scanner;
using test::get_error_code;

TEST_CASE("a scanner reads numbers, literals and fields in order") {
  scanner input{"007,fF;12ab3F2A9C1B \t\r\nmAx rest", "text"};
  CHECK(input.read_decimal() == 7);
  CHECK_FALSE(input.skip(';'));
  CHECK(input.skip(','));
  CHECK(input.read_hex() == 255);
  input.expect(';');
  CHECK(input.read_decimal_digits(1) == 1);
  CHECK(input.read_hex_digits(3) == 0x2AB);
  CHECK(input.read_field<hlc::node_id, 8>("a node id") == test::self);
  input.expect_literal(" M ax ");
  CHECK(input.read_remaining() == "rest");
  CHECK(input.finish());
}

TEST_CASE("a scanner keeps the first error and consumes nothing after it") {
  scanner input{"12;34", "text"};
  input.read_decimal();
  input.expect(':');
  CHECK_FALSE(input.skip(';'));
  input.read_decimal();
  input.fail({errc::out_of_range, "a later error"});
  CHECK(input.get_position() == 2);
  CHECK(get_error_code(input.finish()) == errc::invalid_character);
  CHECK(input.finish().error().position() == 2);
  CHECK(input.finish().error().message() == "text: expected ':' at position 2");
}

TEST_CASE("a scanner reports truncated text with the code that it was given") {
  const errc code = GENERATE(errc::invalid_length, errc::invalid_character);
  scanner input{"1", "text", code};
  input.read_decimal_digits(2);
  CHECK(get_error_code(input.finish()) == code);
  CHECK(input.finish().error().message() == "text: expected a decimal digit at position 1, where the text ends");
}

TEST_CASE("only letters match a literal in either case") {
  scanner input{"[", "text"};  // This differs from '{' as 'A' does from 'a'.
  input.expect_literal("{");
  CHECK(get_error_code(input.finish()) == errc::invalid_character);
}

TEST_CASE("a number over 64 bits is out of range") {
  scanner input{"18446744073709551615,18446744073709551616", "text"};
  CHECK(input.read_decimal() == UINT64_MAX);
  input.expect(',');
  input.read_decimal();
  CHECK(get_error_code(input.finish()) == errc::out_of_range);
  CHECK(input.finish().error().message() == "text: the number at position 21 exceeds 64 bits");
}

TEST_CASE("a canonical decimal has no leading zero or sign, and at most 20 digits are read") {
  const auto get_error_position = [](std::string_view text) {
    scanner input{text, "text"};
    input.read_canonical_decimal();
    REQUIRE(get_error_code(input.finish()) == errc::invalid_character);
    return input.finish().error().position();
  };
  CHECK(get_error_position("01") == 1);
  CHECK(get_error_position("-1") == 0);
  CHECK(get_error_position("18446744073709551616") == 0);
  CHECK(get_error_position(std::string(1000, '1')) == 20);

  scanner input{"0:18446744073709551615:", "text"};
  CHECK(input.read_canonical_decimal() == 0);
  input.expect(':');
  CHECK(input.read_canonical_decimal() == UINT64_MAX);
  input.expect(':');
  input.read_canonical_decimal();
  CHECK(get_error_code(input.finish()) == errc::invalid_length);
}
