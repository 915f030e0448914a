#ifndef HLC_TESTS_SUPPORT_SEED_HPP
#define HLC_TESTS_SUPPORT_SEED_HPP

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

namespace test {

/// A number from the environment, for runs on demand.
inline std::uint64_t get_setting(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

/// The seed of every random test, printed once. Set HLC_SEED for another.
inline std::uint64_t get_seed() {
  static const std::uint64_t value = [] {
    const std::uint64_t chosen = get_setting("HLC_SEED", 20'261'012);
    std::cout << "HLC_SEED=" << chosen << '\n' << std::flush;
    return chosen;
  }();
  return value;
}

}  // namespace test

#endif
