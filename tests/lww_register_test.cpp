#include "support/common.hpp"
#include "support/merging.hpp"

#include <hlc/lww_register.hpp>

#include <algorithm>
#include <random>
#include <vector>

using namespace test;

namespace {

/// Write number n, of 0 to 26, has time n / 9, counter n / 3 % 3 and writer n % 3: so ties are common, and the greatest
/// number must win.
template <class P>
bool apply_write(hlc::lww_register<int, P>& reg, int n) {
  const hlc::node_id writer{static_cast<std::uint32_t>(n % 3)};
  if constexpr (P::has_node) {  // NOLINT(bugprone-branch-clone): the calls differ
    return reg.assign(n, make_timestamp<P>(n / 9, n / 3 % 3, writer));
  } else {
    return reg.assign(n, make_timestamp<P>(n / 9, n / 3 % 3), writer);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("merges are commutative, associative and idempotent", "", HLC_PACKINGS) {
  std::mt19937_64 random{get_seed()};
  check_merge_laws([&] {
    hlc::lww_register<int, TestType> reg;
    if (random() % 8 != 0) apply_write(reg, static_cast<int>(random() % 27));
    return reg;
  });
}

TEMPLATE_TEST_CASE("registers converge under any delivery order, ties included", "", HLC_PACKINGS) {
  std::mt19937_64 random{get_seed()};
  for (int round = 0; round < 500; ++round) {
    std::vector<int> writes(1 + random() % 8);
    for (int& n : writes) n = static_cast<int>(random() % 27);
    for (int replica = 0; replica < 4; ++replica) {
      std::shuffle(writes.begin(), writes.end(), random);
      hlc::lww_register<int, TestType> reg;
      int greatest = -1;
      for (const int n : writes) {
        REQUIRE(apply_write(reg, n) == (n > greatest));
        greatest = (std::max)(greatest, n);
      }
      REQUIRE(reg.value() == greatest);
    }
  }
}

TEST_CASE("registers clash only on another value under the same timestamp and writer") {
  const auto make_register = [](int value, int time, hlc::node_id writer) {
    hlc::lww_register<int, hlc::packed64> reg;
    reg.assign(value, make_timestamp<hlc::packed64>(time, 0), writer);
    return reg;
  };
  const auto local = make_register(1, 5, self);
  CHECK(local.clashes(make_register(2, 5, self)));
  CHECK(make_register(2, 5, self).clashes(local));
  CHECK_FALSE(local.clashes(make_register(1, 5, self)));
  CHECK_FALSE(local.clashes(make_register(2, 6, self)));
  CHECK_FALSE(local.clashes(make_register(2, 5, peer)));

  // An empty register's timestamp and writer are zero too.
  const hlc::lww_register<int, hlc::packed64> empty;
  CHECK_FALSE(empty.clashes(make_register(1, 0, {})));
  CHECK_FALSE(make_register(1, 0, {}).clashes(empty));
}
