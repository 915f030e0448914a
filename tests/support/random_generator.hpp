#ifndef HLC_TESTS_SUPPORT_RANDOM_GENERATOR_HPP
#define HLC_TESTS_SUPPORT_RANDOM_GENERATOR_HPP

#include <cstdint>
#include <random>

namespace test {

/// Random numbers that a seed fixes on every platform, which the standard's distributions do not promise.
class random_generator {
 public:
  explicit random_generator(std::uint64_t seed) : engine_{seed} {}

  std::uint64_t any() { return engine_(); }
  std::uint64_t below(std::uint64_t end) { return any() % end; }
  std::uint64_t between(std::uint64_t least, std::uint64_t most) { return least + below(most - least + 1); }
  bool one_in(std::uint64_t n) { return below(n) == 0; }

  /// From -size to size.
  std::int64_t within(std::uint64_t size) {
    return static_cast<std::int64_t>(below(2 * size + 1)) - static_cast<std::int64_t>(size);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace test

#endif
