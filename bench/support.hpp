#ifndef HLC_BENCH_SUPPORT_HPP
#define HLC_BENCH_SUPPORT_HPP

#include <hlc/hlc.hpp>

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// A function whose callers are compiled without knowing its body.
#ifdef __clang__
#define HLC_BENCH_BOUNDARY [[gnu::noinline, gnu::used]]
#else
#define HLC_BENCH_BOUNDARY [[gnu::noipa]]
#endif

// For a lambda around a large call, which would otherwise become a second boundary.
#define HLC_BENCH_INLINE __attribute__((always_inline))

namespace bench {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;
using work = std::function<void()>;

inline const hlc::options defaults{.max_offset = 500ms};
inline constexpr hlc::node_id self{0x3F2A9C1B};

/// The published table has the rows that a user chooses by. The extra ones guard a tuned path, and run on request.
enum row_kind : std::uint8_t { table, extra };

/// `against` names the row to compare it with, if any.
inline void add_row(row_kind where, const std::string& name, const std::string& against,
                    const std::function<seconds()>& measure) {
  benchmark::RegisterBenchmark((name + '|' + against + (where == table ? "|table|" : "|extra|")).c_str(),
                               [measure](benchmark::State& state) {
                                 for ([[maybe_unused]] auto once : state) state.SetIterationTime(measure().count());
                               })
      ->UseManualTime()
      ->Iterations(1);
}

/// A file adds its rows by defining one of these.
struct rows {
  explicit rows(void (*add)()) { add(); }
};

/// Repeats `timed`, which does `count` operations, for 20 ms, and gives the mean time of one. `prepare` is not timed.
inline seconds time_work(std::size_t count, const work& timed, const work& prepare = [] {}) {
  seconds total{};
  std::size_t done = 0;
  for (const auto until = steady_clock::now() + 20ms; done == 0 || steady_clock::now() < until; done += count) {
    prepare();
    const auto start = steady_clock::now();
    timed();
    total += steady_clock::now() - start;
  }
  return total / static_cast<double>(done);
}

/// Hides a pointer from the optimiser, so that what it points to is really written.
template <class T>
T* make_opaque(T* pointer) {
  __asm__ __volatile__("" : "+r"(pointer));
  return pointer;
}

template <class T>
concept fallible = requires(T outcome) { outcome.has_value(); };

/// What a caller keeps of an outcome.
template <class T>
struct kept : std::type_identity<T> {};
template <fallible T>
struct kept<T> : std::conditional<std::is_void_v<typename T::value_type>, bool, typename T::value_type> {};

/// Makes `call` as a program would: the result is tested, and its value stored.
template <class Call, class Input, class Value>
HLC_BENCH_BOUNDARY bool make_call(const Call& call, const Input& input, Value& out) {
  using outcome = decltype(call(input));
  if constexpr (!fallible<outcome>) {
    out = call(input);
  } else if (auto got = call(input); !got) {
    return false;
  } else if constexpr (!std::is_void_v<typename outcome::value_type>) {
    out = std::move(*got);
  }
  return true;
}

/// Makes `call` for each input, behind a function boundary. One that fails stops the benchmark.
template <class Inputs, class Call>
void make_calls(const Inputs& inputs, const Call& call) {
  typename kept<decltype(call(inputs[0]))>::type value{};
  auto& out = *make_opaque(&value);
  for (const auto& input : inputs) {
    if (!make_call(call, input, out)) throw std::runtime_error{"a timed call failed"};
  }
}

/// The mean time of `call` over `inputs`.
template <class Input, class Call>
seconds time_calls(const std::vector<Input>& inputs, const Call& call, const work& prepare = [] {}) {
  return time_work(inputs.size(), [&] { make_calls(inputs, call); }, prepare);
}

/// The mean time of a call that takes no input.
template <class Call>
seconds time_call(const Call& call, std::size_t count = 4096, const work& prepare = [] {}) {
  return time_calls(std::vector<char>(count), [call](char /*none*/) HLC_BENCH_INLINE { return call(); }, prepare);
}

/// Timestamps from the year before 2026-10-12 in no order, with counters of every size and any node.
template <class P>
std::vector<hlc::timestamp<P>> generate_timestamps(std::size_t count = 8192) {
  std::mt19937_64 random{count};
  std::vector<hlc::timestamp<P>> timestamps(count);
  for (auto& stamp : timestamps) {
    const std::chrono::nanoseconds time{1'791'792'000'000'000'000 - random() % 31'536'000'000'000'000};
    const std::uint64_t shift = random() % 17;
    const std::uint64_t counter = random() % 65'536 >> shift;
    const hlc::node_id node{static_cast<std::uint32_t>(random())};
    stamp = hlc::timestamp<P>::make(std::chrono::floor<typename P::unit>(time).count(), counter, node).value();
  }
  return timestamps;
}

/// `convert` of each of `inputs`.
template <class Input, class Convert>
auto transform_all(const std::vector<Input>& inputs, const Convert& convert) {
  std::vector<std::decay_t<std::invoke_result_t<const Convert&, const Input&>>> outputs;
  outputs.reserve(inputs.size());
  for (const Input& input : inputs) outputs.push_back(convert(input));
  return outputs;
}

}  // namespace bench

#endif
