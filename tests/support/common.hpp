#ifndef HLC_TESTS_SUPPORT_COMMON_HPP
#define HLC_TESTS_SUPPORT_COMMON_HPP

#include "catch.hpp"
#include "seed.hpp"

#include <hlc/hlc.hpp>
#include <hlc/interop/ostream.hpp>

#include <chrono>
#include <cstdint>
#include <optional>

#define HLC_PACKINGS hlc::text29, hlc::packed64, hlc::wide96

namespace test {

using namespace std::chrono_literals;

/// 2026-10-12T08:00:00.123Z
inline constexpr std::int64_t t0 = 1'791'792'000'123;
inline constexpr hlc::node_id self{0x3F2A9C1B};
inline constexpr hlc::node_id peer{0x9D04E6A2};

constexpr std::chrono::sys_time<std::chrono::milliseconds> to_time_point(std::int64_t milliseconds) {
  return std::chrono::sys_time<std::chrono::milliseconds>{std::chrono::milliseconds{milliseconds}};
}

template <class P, class Physical, class Counter>
constexpr hlc::timestamp<P> make_timestamp(Physical physical, Counter counter, hlc::node_id node = self) {
  return hlc::timestamp<P>::make(physical, counter, node).value();
}

/// The greatest counter of one of the three packings.
template <class P>
inline constexpr std::uint32_t max_counter = std::is_same_v<P, hlc::wide96> ? 0xFFFFFFFF : 0xFFFF;

/// A clock of node `self` whose wall clock stands at t0.
template <class P>
hlc::clock<hlc::manual_source, P> make_manual_clock(const hlc::options& settings) {
  return {self, settings, hlc::manual_source{to_time_point(t0)}};
}

/// The error's code, or nothing for a success.
template <class T>
constexpr std::optional<hlc::errc> get_error_code(const hlc::result<T>& outcome) {
  return outcome ? std::nullopt : std::optional{outcome.error().code()};
}

/// Steady time taken. Tests only ever check that a wait was long enough.
template <class Work>
std::chrono::nanoseconds measure_duration(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

}  // namespace test

#endif
