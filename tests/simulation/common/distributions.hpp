#ifndef HLC_TESTS_SIMULATION_COMMON_DISTRIBUTIONS_HPP
#define HLC_TESTS_SIMULATION_COMMON_DISTRIBUTIONS_HPP

#include "../../support/random_generator.hpp"

#include <chrono>
#include <cmath>
#include <cstdint>

namespace test {

using std::chrono::milliseconds;

inline double to_double(milliseconds duration) { return static_cast<double>(duration.count()); }

inline milliseconds scale(milliseconds duration, double factor) {
  return milliseconds{static_cast<std::int64_t>(to_double(duration) * factor)};
}

/// The distributions of the device simulations. The standard's are implementation-defined, so they would make a seed
/// give different histories on different platforms.
class distributions : public random_generator {
 public:
  using random_generator::random_generator;

  /// In [0, 1).
  double draw_fraction() { return static_cast<double>(any() >> 11) * 0x1p-53; }

  bool draw_bool(double probability) { return draw_fraction() < probability; }

  /// In [low, high), for durations or time points.
  template <class Time>
  Time draw_uniform(Time low, Time high) {
    return low + scale(high - low, draw_fraction());
  }

  /// Each order of magnitude is equally likely.
  milliseconds draw_log_uniform(milliseconds low, milliseconds high) {
    return scale(low, std::pow(to_double(high) / to_double(low), draw_fraction()));
  }

  milliseconds draw_exponential(milliseconds mean) { return scale(mean, -std::log1p(-draw_fraction())); }

  /// In (-amplitude, amplitude), and most likely near 0.
  milliseconds draw_triangular(milliseconds amplitude) {
    const double first = draw_fraction();
    return scale(amplitude, first - draw_fraction());
  }

  milliseconds draw_sign(milliseconds magnitude) { return draw_bool(.5) ? magnitude : -magnitude; }
};

}  // namespace test

#endif
