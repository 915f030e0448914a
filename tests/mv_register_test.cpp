#include "support/causal_history.hpp"
#include "support/common.hpp"
#include "support/merging.hpp"

#include <hlc/mv_register.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

using namespace test;

namespace {

using vector64 = hlc::version_vector<hlc::packed64>;

hlc::dot<hlc::packed64> make_dot(hlc::node_id replica, int time) {
  return {replica, make_timestamp<hlc::packed64>(time, 0)};
}

/// The delivered writes that no delivered write had seen, sorted by timestamp and replica.
template <class P>
std::vector<std::size_t> find_unreplaced_writes(const std::vector<recorded_write<P>>& writes, write_set delivered) {
  write_set replaced;
  for (std::size_t n = 0; n < writes.size(); ++n) {
    if (delivered[n]) replaced |= writes[n].seen;
  }
  std::vector<std::size_t> indices;
  for (std::size_t n = 0; n < writes.size(); ++n) {
    if (delivered[n] && !replaced[n]) indices.push_back(n);
  }
  const auto get_key = [&](std::size_t n) {
    return std::pair{writes[n].version.write.stamp, writes[n].version.write.replica};
  };
  std::sort(indices.begin(), indices.end(), [&](std::size_t a, std::size_t b) { return get_key(a) < get_key(b); });
  return indices;
}

/// Has no move constructor. Its copy constructor throws when copies_left reaches 0.
struct throwing_copy {
  static inline int copies_left = 0;
  int number;

  explicit throwing_copy(int n) : number{n} {}
  throwing_copy(const throwing_copy& other) : number{other.number} {
    if (copies_left-- == 0) throw std::runtime_error{"no more copies"};
  }
  throwing_copy& operator=(const throwing_copy&) = default;
  friend bool operator==(const throwing_copy&, const throwing_copy&) = default;
};

}  // namespace

TEMPLATE_TEST_CASE("siblings match explicit histories, under any delivery, pruned or not", "", hlc::text29,
                   hlc::packed64) {
  std::mt19937_64 random{get_seed()};
  std::size_t max_sibling_count = 0;
  for (int round = 0; round < 20; ++round) {
    const auto writes = round % 2 == 0 ? generate_history<TestType>(random, keep_context)
                                       : generate_history<TestType>(random, prune_stable);
    std::array<hlc::mv_register<std::size_t, TestType>, 3> replicas;
    std::array<write_set, 3> delivered;
    for (std::size_t step = 0; step < 3 * history_length; ++step) {
      const auto target = static_cast<std::size_t>(random() % 3);
      const std::vector<std::size_t> before = replicas[target].values();
      bool has_new_value = false;
      if (random() % 4 == 0) {
        const auto from = static_cast<std::size_t>(random() % 3);
        has_new_value = replicas[target].merge(replicas[from]);
        delivered[target] |= delivered[from];
      } else {
        // Deliver out of order and repeatedly, but among the latest writes, so that siblings occur.
        const auto n = static_cast<std::size_t>((step / 3 + history_length - random() % 8) % history_length);
        if (n > step / 3) continue;
        has_new_value = replicas[target].assign(n, writes[n].version);
        delivered[target].set(n);
      }
      const std::vector<std::size_t> expected = find_unreplaced_writes(writes, delivered[target]);
      REQUIRE(replicas[target].values() == expected);
      REQUIRE(has_new_value == std::any_of(expected.begin(), expected.end(), [&](std::size_t n) {
                return std::find(before.begin(), before.end(), n) == before.end();
              }));
      max_sibling_count = (std::max)(max_sibling_count, expected.size());
    }
  }
  CHECK(max_sibling_count >= 4);
}

TEST_CASE("sibling merges are commutative, associative and idempotent, whatever the contexts") {
  std::mt19937_64 random{get_seed()};
  const auto generate_dot = [&] {
    return make_dot(hlc::node_id{static_cast<std::uint32_t>(random() % 3)}, static_cast<int>(1 + random() % 5));
  };
  check_merge_laws([&] {
    hlc::mv_register<std::uint64_t, hlc::packed64> reg;
    for (auto n = random() % 3; n > 0; --n) {
      hlc::dotted_version<hlc::packed64> version{{generate_dot()}, generate_dot()};
      if (random() % 4 == 0) version.context.prune(generate_dot().stamp);
      if (version.context.covers(version.write)) continue;
      reg.assign(version.write.stamp.physical() * 3 + version.write.replica.value(), version);
    }
    return reg;
  });
}

TEST_CASE("a context's entry that is later than its write replaces nothing, in any order") {
  const std::array<hlc::dotted_version<hlc::packed64>, 4> versions{{
      {{}, make_dot(self, 1)},
      {{}, make_dot(peer, 2)},
      {{make_dot(self, 1), make_dot(peer, 2'000'000)}, make_dot(self, 3)},
      {{}, make_dot(peer, 4)},
  }};
  std::vector<std::size_t> order{0, 1, 2, 3};
  do {
    hlc::mv_register<std::size_t, hlc::packed64> reg;
    for (const std::size_t n : order) reg.assign(n, versions.at(n));
    REQUIRE(reg.values() == std::vector<std::size_t>{1, 2, 3});
    REQUIRE((reg.context() == vector64{make_dot(self, 3), make_dot(peer, 4)}));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("two writes that have equal timestamps are both kept, though each is in the other's context") {
  hlc::mv_register<int, hlc::packed64> reg;
  CHECK(reg.assign(1, {{make_dot(peer, 5)}, make_dot(self, 5)}));
  CHECK(reg.assign(2, {{make_dot(self, 5)}, make_dot(peer, 5)}));
  CHECK(reg.values() == std::vector{1, 2});
}

TEST_CASE("a register is rebuilt from its values, writes and replaced writes") {
  hlc::mv_register<bool, hlc::packed64> original;
  original.assign(true, {{make_dot(self, 1)}, make_dot(self, 2)});
  original.assign(false,
                  {{make_dot(peer, 3)}, make_dot(self, 4)});  // It replaces a write that is later than its sibling.
  hlc::mv_register<bool, hlc::packed64> loaded;
  loaded.assign(original.values()[0], {GENERATE(true, false) ? original.replaced() : vector64{}, original.writes()[0]});
  loaded.assign(original.values()[1], {original.replaced(), original.writes()[1]});
  CHECK((loaded == original));
  CHECK(loaded.values() == std::vector{true, false});
  CHECK_FALSE(loaded.assign(true, {{}, make_dot(peer, 3)}));
}

TEST_CASE("a register that is rebuilt copies each value a few times, however many siblings it has") {
  throwing_copy::copies_left = 10 * 1000;
  hlc::mv_register<throwing_copy, hlc::packed64> loaded;
  for (int n = 1; n <= 1000; ++n) loaded.assign(throwing_copy{n}, {{make_dot(peer, 500)}, make_dot(self, n)});
  CHECK(loaded.values().size() == 1000);
}

TEST_CASE("a pruned context shrinks the register that it is written to, also through a slow wall clock") {
  hlc::mv_register<int, hlc::packed64> reg;
  for (int n = 1; n <= 100; ++n)
    reg.assign(n, {reg.context(), make_dot(hlc::node_id{static_cast<std::uint32_t>(n)}, n)});
  vector64 read = reg.context();
  CHECK(read.size() == 100);
  read.prune(make_timestamp<hlc::packed64>(100, 0));
  hlc::clock<hlc::manual_source, hlc::packed64> clk{self, {.max_offset = 500ms}, hlc::manual_source{to_time_point(1)}};
  REQUIRE(clk.observe(read.floor()));
  reg.assign(101, {read, {self, clk.tick()}});
  CHECK(reg.values() == std::vector{101});
  CHECK(to_string(reg.context()) == "*:000000000000100-0000,3F2A9C1B:000000000000100-0001");
}

TEST_CASE("a write that its own context covers is rejected, and nothing is lost") {
  hlc::mv_register<std::unique_ptr<int>, hlc::packed64> reg;
  reg.assign(std::make_unique<int>(1), {{}, make_dot(self, 5)});
  CHECK_THROWS_AS(reg.assign(std::make_unique<int>(2), {reg.context(), make_dot(self, 4)}), hlc::exception);
  vector64 floor_ahead;
  floor_ahead.prune(make_timestamp<hlc::packed64>(2'000'000, 0));
  CHECK_THROWS_AS(reg.assign(std::make_unique<int>(3), {floor_ahead, make_dot(peer, 6)}), hlc::exception);
  CHECK_THROWS_WITH(reg.assign(std::make_unique<int>(4), {reg.context(), make_dot(self, 4)}),
                    "assign: the write (replica 3F2A9C1B, time 1970-01-01T00:00:00.004Z, counter 0) is not later than "
                    "its context (time 1970-01-01T00:00:00.005Z, counter 0)");
  REQUIRE(reg.values().size() == 1);
  CHECK(*reg.values()[0] == 1);
}

TEST_CASE("a copy that throws at any point of a merge changes nothing") {
  throwing_copy::copies_left = 100;
  hlc::mv_register<throwing_copy, hlc::packed64> mine;
  hlc::mv_register<throwing_copy, hlc::packed64> theirs;
  mine.assign(throwing_copy{1}, {{}, make_dot(self, 1)});
  mine.assign(throwing_copy{3}, {{}, make_dot(self, 3)});
  theirs.assign(throwing_copy{2}, {{make_dot(self, 1)}, make_dot(peer, 2)});
  const auto before = mine;
  int failures = 0;
  for (;; ++failures) {
    throwing_copy::copies_left = failures;
    try {
      mine.merge(theirs);
      break;
    } catch (const std::runtime_error&) {
      REQUIRE((mine == before));
    }
  }
  CHECK(failures >= 2);
  CHECK((mine.values().size() == 2 && mine.values()[0].number == 2 && mine.values()[1].number == 3));
}
