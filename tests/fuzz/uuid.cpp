// node_id::from_uuid and node_id::parse against a list of the forms that they take.

#include "../support/require.hpp"
#include "input.hpp"
#include "numerals.hpp"

#include <hlc/node_id.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace test {
namespace {

constexpr std::array<std::string_view, 6> uuid_shapes{
    "XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",          "XXXXXXXX-XXXX-XXXX-XXXX-XXXXXXXXXXXX",
    "{XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX}",        "{XXXXXXXX-XXXX-XXXX-XXXX-XXXXXXXXXXXX}",
    "urn:uuid:XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX", "urn:uuid:XXXXXXXX-XXXX-XXXX-XXXX-XXXXXXXXXXXX"};

/// Text is judged against the one shape that has its length and its opening.
void require_as(std::string_view shape, std::string_view text, const hlc::result<hlc::node_id>& got) {
  if (const auto at = first_misfit(text, shape)) {
    require(!got && got.error().code() == hlc::errc::invalid_character, "a bad character was not reported");
    require(got.error().position() == *at, "the bad character is at ", *at, ", not ", got.error().position());
    return;
  }
  std::string digits;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 'X') digits += text[i];
  }
  const bool uuid = digits.size() == 32;
  const bool time_ordered = uuid && std::string_view{"678"}.find(digits[12]) != std::string_view::npos;
  std::uint32_t id = 0;
  for (std::size_t at = 0; at < (time_ordered ? 32 : 8); at += 8) {
    id ^= static_cast<std::uint32_t>(read_number(digits.substr(at, 8), 16).value_or(0));
  }
  if (uuid && id == 0) {
    require(!got && got.error().code() == hlc::errc::invalid_argument, "a UUID gave the server's id");
  } else {
    require(got && got->value() == id, "valid text was misread");
  }
}

void require_bad_length(const hlc::result<hlc::node_id>& got) {
  require(!got && got.error().code() == hlc::errc::invalid_length, "a bad length was not reported");
}

void check_uuid(std::string_view unfenced) {
  const fenced copy{unfenced};
  const std::string_view text = copy.view();
  const bool urn = text.size() >= 9 && !first_misfit(text.substr(0, 9), "urn:uuid:");
  const char opening_without_urn = text.starts_with('{') ? '{' : 'X';
  const char opening = urn ? 'u' : opening_without_urn;
  const hlc::result<hlc::node_id> got = hlc::node_id::from_uuid(text);
  for (const std::string_view shape : uuid_shapes) {
    if (shape.front() == opening && shape.size() == text.size()) return require_as(shape, text, got);
  }
  require_bad_length(got);
}

void check_id(std::string_view unfenced) {
  const fenced copy{unfenced};
  const hlc::result<hlc::node_id> got = hlc::node_id::parse(copy.view());
  if (unfenced.size() != 8) return require_bad_length(got);
  require_as("XXXXXXXX", copy.view(), got);
  if (got) require(hlc::to_string(*got) == write_number(got->value(), 8, 16), "to_string is wrong");
}

std::string fill(std::string_view shape, input& in) {
  std::string text{shape};
  for (char& c : text) {
    if (c == 'X') c = "0123456789abcdefABCDEF"[in.number(1) % 22];
  }
  return text;
}

}  // namespace
}  // namespace test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace test;
  input zeros{{}};
  sweep(fill("XXXXXXXX", zeros), check_id);
  for (const std::string_view shape : uuid_shapes) sweep(fill(shape, zeros), check_uuid);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace test;
  const std::string raw(data, data + size);
  check_uuid(raw);
  check_id(raw);

  input for_id{{data, size}};
  check_id(for_id.mangle(fill("XXXXXXXX", for_id)));
  input for_uuid{{data, size}};
  const std::string_view shape = uuid_shapes[for_uuid.number(1) % uuid_shapes.size()];
  check_uuid(for_uuid.mangle(fill(shape, for_uuid)));
  return 0;
}
