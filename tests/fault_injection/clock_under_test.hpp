#ifndef HLC_TESTS_FAULT_INJECTION_CLOCK_UNDER_TEST_HPP
#define HLC_TESTS_FAULT_INJECTION_CLOCK_UNDER_TEST_HPP

#include "../support/hybrid_time.hpp"

#include <hlc/durable.hpp>
#include <support/temporary_directory.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

// The clock under test.
namespace test {

/// It starts past every upper bound, so that open has nothing to wait for.
struct settable_source {
  std::uint64_t milliseconds = 2 * today;
  [[nodiscard]] wall_time now() const { return wall_at(milliseconds); }
};

using clock_type = hlc::durable_clock<settable_source, hlc::text29>;
using timestamp_type = clock_type::timestamp_type;

inline constexpr std::uint64_t window_ms = 10;
inline constexpr const char* state_name = "state";

/// In a real directory, because the path is resolved before any wrapped call. The directory stays empty.
inline const std::filesystem::path& get_state_path() {
  static const test::temporary_directory directory;
  static const std::filesystem::path path = directory / state_name;
  return path;
}

inline hlc::result<clock_type> open_clock(bool create) {
  return clock_type::open(get_state_path(), {.max_offset = std::chrono::hours{1}},
                          {.node = hlc::node_id{7}, .window = std::chrono::milliseconds{window_ms}, .create = create});
}

inline bool has_path_prefix(const hlc::error& failure) {
  return failure.message().starts_with(get_state_path().string() + ": ");
}

}  // namespace test

#endif
