#ifndef HLC_EXAMPLES_GATEWAY_HELLO_HPP
#define HLC_EXAMPLES_GATEWAY_HELLO_HPP

#include "mqtt.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <cstddef>
#include <format>
#include <fstream>
#include <iterator>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

// A gateway sets its time from the cloud's hello, so that message must be authentic and fresh. The cloud signs its wall
// time together with the gateway's name and a nonce that the gateway has just generated.
namespace edge {

inline std::string format_hex(std::span<const unsigned char> bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += std::format("{:02x}", byte);
  return text;
}

inline std::string generate_nonce() {
  constexpr int nonce_size = 16;
  std::array<unsigned char, nonce_size> bytes{};
  if (RAND_bytes(bytes.data(), nonce_size) != 1) throw std::runtime_error{"RAND_bytes failed to generate a nonce"};
  return format_hex(bytes);
}

class hello_key {
 public:
  explicit hello_key(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    secret_.assign(std::istreambuf_iterator<char>{file}, {});
    if (secret_.size() < min_key_size) {
      throw std::runtime_error{std::format("{}: read {} bytes, expected a readable key file of {} bytes or more", path,
                                           secret_.size(), min_key_size)};
    }
  }

  /// Returns HMAC-SHA256 in hex. Neither a gateway's name nor a time contains a slash, so the input is unambiguous.
  [[nodiscard]] std::string compute_mac(const std::string& gateway, const std::string& nonce,
                                        const std::string& time_text) const {
    const std::string text = std::format("{}/{}/{}", gateway, nonce, time_text);
    const std::vector<unsigned char> input(text.begin(), text.end());
    const int key_size = static_cast<int>(secret_.size());
    std::array<unsigned char, SHA256_DIGEST_LENGTH> mac{};
    if (HMAC(EVP_sha256(), secret_.data(), key_size, input.data(), input.size(), mac.data(), nullptr) == nullptr) {
      throw std::runtime_error{"HMAC failed to sign a hello"};
    }
    return format_hex(mac);
  }

  /// Compares in constant time.
  [[nodiscard]] bool verify_mac(const std::string& gateway, const std::string& nonce,
                                const mqtt::message& hello) const {
    const std::string expected = compute_mac(gateway, nonce, hello.get_property("wall"));
    const std::string actual = hello.get_property("mac");
    return actual.size() == expected.size() && CRYPTO_memcmp(actual.data(), expected.data(), actual.size()) == 0;
  }

 private:
  static constexpr std::size_t min_key_size = 32;

  std::string secret_;
};

}  // namespace edge

#endif
