#ifndef HLC_TESTS_MODEL_CHECK_HISTORY_HPP
#define HLC_TESTS_MODEL_CHECK_HISTORY_HPP

#include "../support/hybrid_time.hpp"

#include <hlc/error.hpp>
#include <hlc/options.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>

// The calls that threads made, and their results.
namespace test {

enum class operation_kind : std::uint8_t { tick, reserve, observe, receive, last };

struct request {
  operation_kind kind = operation_kind::tick;
  hybrid_time remote{};
  std::uint64_t count = 1;
};

struct response {
  std::optional<hlc::errc> error{};
  hybrid_time timestamp{};  ///< The first, if several were issued.

  friend bool operator==(const response&, const response&) = default;
};

/// A clock as the threads find it. Its wall clock reads either `early` or a millisecond more.
struct initial_state {
  hlc::overflow on_overflow = hlc::overflow::carry;
  hybrid_time start;
  std::uint64_t early = 0;
};

struct call {
  request input;
  response output;
  std::array<bool, 2> read_wall{};  ///< Whether it saw the early reading, and the late.
  bool timed_out = false;           ///< Whether it waited for the wall clock until a deadline.
  /// Which accesses to the word were its first and last: the tightest bounds on when it took effect.
  unsigned first_access = 0, last_access = 0;
  bool returned = false;
};

inline std::ostream& operator<<(std::ostream& out, const call& c) {
  constexpr std::array names{"tick", "reserve", "observe", "receive", "last"};
  out << "accesses " << c.first_access << " to " << c.last_access << ": "
      << names[static_cast<std::size_t>(c.input.kind)];
  if (c.input.kind == operation_kind::reserve) out << ' ' << c.input.count;
  if (c.input.kind == operation_kind::observe || c.input.kind == operation_kind::receive) out << ' ' << c.input.remote;
  out << (c.read_wall[0] ? ", early wall clock" : "") << (c.read_wall[1] ? ", late wall clock" : "")
      << (c.timed_out ? ", timed out" : "");
  if (c.output.error) return out << " -> errc " << static_cast<int>(*c.output.error);
  return c.input.kind == operation_kind::observe ? out << " -> accepted" : out << " -> " << c.output.timestamp;
}

}  // namespace test

#endif
