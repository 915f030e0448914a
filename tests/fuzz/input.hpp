#ifndef HLC_TESTS_FUZZ_INPUT_HPP
#define HLC_TESTS_FUZZ_INPUT_HPP

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// A fuzzer's bytes, taken from the front. Past their end come zeros.
class input {
 public:
  explicit input(std::span<const std::uint8_t> bytes) : rest_{bytes} {}

  /// Big-endian.
  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes; ++i) {
      value *= 256;
      if (rest_.empty()) continue;
      value += rest_.front();
      rest_ = rest_.subspan(1);
    }
    return value;
  }

  /// Replaces, inserts or removes up to three bytes. Random bytes alone would seldom come close to valid text.
  std::string mangle(std::string text) {
    for (std::uint64_t edits = number(1) % 4; edits > 0; --edits) {
      const std::uint64_t kind = number(1) % 8;
      const auto at = static_cast<std::size_t>(number(1) % text.size());
      const auto byte = static_cast<char>(number(1));
      if (kind == 7) {
        text.erase(at, 1);
      } else if (kind == 6) {
        text.insert(at, 1, byte);
      } else {
        text[at] = byte;
      }
    }
    return text;
  }

 private:
  std::span<const std::uint8_t> rest_;
};

/// Checks `valid` with every byte at every position, which a short fuzzing run would not get through.
template <class Check>
void sweep(const std::string& valid, Check check) {
  for (std::size_t at = 0; at < valid.size(); ++at) {
    std::string text = valid;
    for (int byte = 0; byte < 256; ++byte) {
      text[at] = static_cast<char>(byte);
      check(text);
    }
  }
}

/// Text in an allocation of exactly its size, so that AddressSanitizer sees a read past either end.
class fenced {
 public:
  explicit fenced(std::string_view text) : bytes_(text.begin(), text.end()) {}
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::vector<char> bytes_;
};

}  // namespace test

#endif
