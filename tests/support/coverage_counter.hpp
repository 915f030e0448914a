#ifndef HLC_TESTS_SUPPORT_COVERAGE_COUNTER_HPP
#define HLC_TESTS_SUPPORT_COVERAGE_COUNTER_HPP

#include "require.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string_view>

namespace test {

/// Counts the situations that a run is meant to reach, so that it cannot pass by missing them. `Names` is an array
/// of their names; a misspelt one does not compile.
template <const auto& Names>
class coverage_counter {
 public:
  struct situation {
    consteval situation(const char* name)
        : index{
              static_cast<std::size_t>(std::find(Names.begin(), Names.end(), std::string_view{name}) - Names.begin())} {
      static_cast<void>(Names.at(index));
    }
    std::size_t index;
  };

  void count(situation met, bool happened = true) { counts_[met.index] += happened ? 1U : 0U; }

  void require_all() const {
    for (std::size_t i = 0; i < Names.size(); ++i) std::cout << "  " << Names[i] << ": " << counts_[i] << '\n';
    for (std::size_t i = 0; i < Names.size(); ++i) require(counts_[i] > 0, "the run never reached: ", Names[i]);
  }

 private:
  std::array<std::uint64_t, Names.size()> counts_{};
};

}  // namespace test

#endif
