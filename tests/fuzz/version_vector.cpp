// version_vector::parse and to_string against a reference parser that matches each entry against a pattern.

#include "../support/require.hpp"
#include "input.hpp"
#include "numerals.hpp"

#include <hlc/packing/packed.hpp>
#include <hlc/version_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace test {
namespace {

std::string to_upper(std::string text) {
  for (char& c : text) c = c >= 'a' && c <= 'f' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

template <class P>
constexpr std::string_view timestamp_pattern = P::has_node ? "999999999999999-XXXX-XXXXXXXX" : "999999999999999-XXXX";

template <class P>
void check(std::string_view unfenced) {
  const fenced copy{unfenced};
  const auto actual = hlc::version_vector<P>::parse(copy.view());
  const auto require_invalid_character = [&](std::size_t position) {
    require(!actual && actual.error().code() == hlc::errc::invalid_character, "an invalid character was not reported");
    require(actual.error().position() == position, "the invalid character is at ", position, ", not ",
            actual.error().position());
  };

  std::map<std::string, std::string> greatest;  // in upper case, which sorts as the values do; "*" comes first
  const std::string text = std::string{unfenced} + std::string(64, '\0');
  for (std::size_t position = 0, entry = 0; !unfenced.empty(); ++entry) {
    const std::string key = text[position] == '*' ? "*" : "XXXXXXXX";
    const std::string pattern = key + ':' + std::string{timestamp_pattern<P>};
    if (const auto mismatch = first_misfit(text.substr(position, pattern.size()), pattern))
      return require_invalid_character(position + *mismatch);
    const std::string timestamp = to_upper(text.substr(position + key.size() + 1, timestamp_pattern<P>.size()));
    if (read_number(timestamp.substr(0, 15), 10) > P::max_physical) {
      return require(!actual && actual.error().code() == hlc::errc::out_of_range && actual.error().element() == entry,
                     "a time out of range was not reported");
    }
    std::string& kept = greatest[to_upper(text.substr(position, key.size()))];
    kept = std::max(kept, timestamp);
    position += pattern.size();
    if (position == unfenced.size()) break;
    if (text[position] != ',') return require_invalid_character(position);
    ++position;
  }

  std::string canonical;
  for (const auto& [key, timestamp] : greatest) {
    const bool zero = timestamp.find_first_not_of("0-") == std::string::npos;
    const bool under_floor = key != "*" && greatest.contains("*") && timestamp <= greatest.at("*");
    if (!zero && !under_floor) canonical.append(canonical.empty() ? "" : ",").append(key).append(":").append(timestamp);
  }
  require(actual && hlc::to_string(*actual) == canonical, "valid text was parsed wrongly");
  require(hlc::version_vector<P>::parse(canonical).value() == *actual, "the canonical text reads differently");
}

/// Up to four entries. Most digits are 0, so that replicas repeat and timestamps tie.
template <class P>
std::string generate_text(input& in) {
  std::string text;
  for (std::uint64_t entries = 1 + in.number(1) % 4; entries > 0; --entries) {
    std::string entry = (in.number(1) % 4 == 3 ? "*:" : "XXXXXXXX:") + std::string{timestamp_pattern<P>};
    const std::string pattern = entry;
    std::replace_if(entry.begin(), entry.end(), [](char c) { return c == 'X' || c == '9'; }, '0');
    for (int digits = 0; digits < 4; ++digits) {
      const auto position = static_cast<std::size_t>(in.number(1) % entry.size());
      const std::uint64_t digit = in.number(1);
      if (entry[position] == '0')
        entry[position] = "0123456789abcdefABCDEF"[digit % (pattern[position] == 'X' ? 22 : 10)];
    }
    text += (text.empty() ? "" : ",") + entry;
  }
  return text;
}

template <class P>
void fuzz(const std::uint8_t* data, std::size_t size) {
  check<P>(std::string(data, data + size));
  input in{{data, size}};
  const std::string text = in.mangle(generate_text<P>(in));
  check<P>(text);
  check<P>(text.substr(0, static_cast<std::size_t>(in.number(1))));
}

}  // namespace
}  // namespace test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  test::sweep("*:001791792000000-0000,3F2A9C1B:001791792000123-000A", test::check<hlc::packed64>);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test::fuzz<hlc::text29>(data, size);
  test::fuzz<hlc::packed64>(data, size);
  return 0;
}
