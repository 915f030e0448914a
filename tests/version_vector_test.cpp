#include "support/causal_history.hpp"
#include "support/common.hpp"
#include "support/merging.hpp"

#include <hlc/version_vector.hpp>

#include <algorithm>
#include <bitset>
#include <format>
#include <list>
#include <map>
#include <random>
#include <string>
#include <vector>

using namespace test;

namespace {

using vector64 = hlc::version_vector<hlc::packed64>;

/// Few replicas and few times, so that ties are common.
hlc::dot<hlc::packed64> generate_dot(std::mt19937_64& random) {
  return {hlc::node_id{static_cast<std::uint32_t>(random() % 6)}, make_timestamp<hlc::packed64>(random() % 5, 0)};
}

vector64 generate_vector(std::mt19937_64& random) {
  vector64 vector;
  for (auto n = random() % 6; n > 0; --n) vector.add(generate_dot(random));
  if (random() % 2 == 0) vector.prune(make_timestamp<hlc::packed64>(random() % 3, 0));
  return vector;
}

/// Which of the dots that generate_dot() can give are covered, and those of one more replica.
std::bitset<35> get_covered_dots(const vector64& vector) {
  std::bitset<35> dots;
  for (std::uint32_t n = 0; n < dots.size(); ++n) {
    dots[n] = vector.covers({hlc::node_id{n / 5}, make_timestamp<hlc::packed64>(n % 5, 0)});
  }
  return dots;
}

/// How versions and contexts compare, against the explicit histories. Every `shrink` gets the same histories.
struct comparison_counts {
  int false_orders = 0;     ///< Of two versions: a write would be lost.
  int false_conflicts = 0;  ///< Of two versions: a replaced value would come back.
  int conflicts_at_one_gateway = 0;
  int contexts_falsely_ordered = 0;  ///< `a <= b`, though `a` has seen a write that `b` has not.
  int contexts_inexact = 0;
  std::size_t entries = 0;
};

template <class P, class Shrink>
comparison_counts count_comparisons(Shrink shrink) {
  std::mt19937_64 random{get_seed()};
  comparison_counts counts;
  for (int round = 0; round < 15; ++round) {
    const std::vector<recorded_write<P>> writes = generate_history<P>(random, shrink);
    for (const recorded_write<P>& a : writes) {
      counts.entries += a.version.context.size();
      for (const recorded_write<P>& b : writes) {
        const std::partial_ordering expected = compare_by_inclusion(a.past, b.past);
        const std::partial_ordering actual = a.version <=> b.version;
        const bool conflict = actual == std::partial_ordering::unordered;
        if (actual != expected) ++(conflict ? counts.false_conflicts : counts.false_orders);
        if (conflict && a.version.write.replica == b.version.write.replica) ++counts.conflicts_at_one_gateway;

        const std::partial_ordering contexts = a.version.context <=> b.version.context;
        if (contexts != compare_by_inclusion(a.seen, b.seen)) ++counts.contexts_inexact;
        if (std::is_lteq(contexts) && (a.seen | b.seen) != b.seen) ++counts.contexts_falsely_ordered;
      }
    }
  }
  return counts;
}

}  // namespace

TEST_CASE("merges are commutative, associative and idempotent") {
  std::mt19937_64 random{get_seed()};
  check_merge_laws([&] { return generate_vector(random); });
}

TEST_CASE("merging is the union, and comparing the inclusion, of what vectors cover") {
  std::mt19937_64 random{get_seed()};
  for (int i = 0; i < 3000; ++i) {
    const vector64 a = generate_vector(random);
    const vector64 b = generate_vector(random);
    REQUIRE(get_covered_dots(merge_copy(a, b)) == (get_covered_dots(a) | get_covered_dots(b)));
    REQUIRE(((a <=> b) == compare_by_inclusion(get_covered_dots(a), get_covered_dots(b))));
    REQUIRE((a == b) == (get_covered_dots(a) == get_covered_dots(b)));
    REQUIRE((merge_copy(a, b) == a) == std::is_gteq(compare_by_inclusion(get_covered_dots(a), get_covered_dots(b))));
  }
}

TEMPLATE_TEST_CASE("comparisons match causality, with many clients behind each gateway", "", HLC_PACKINGS) {
  const comparison_counts unpruned = count_comparisons<TestType>(keep_context);
  CHECK(unpruned.false_orders == 0);
  CHECK(unpruned.false_conflicts == 0);
  CHECK(unpruned.contexts_inexact == 0);
  CHECK(unpruned.conflicts_at_one_gateway > 300);
}

TEMPLATE_TEST_CASE("pruning at a stable timestamp shrinks contexts and changes no comparison", "", HLC_PACKINGS) {
  const comparison_counts pruned = count_comparisons<TestType>(prune_stable);
  CHECK(pruned.false_orders == 0);
  CHECK(pruned.false_conflicts == 0);
  CHECK(pruned.contexts_falsely_ordered == 0);
  CHECK(pruned.entries < count_comparisons<TestType>(keep_context).entries * 3 / 4);
}

TEST_CASE("shrinking contexts by age changes comparisons") {
  const comparison_counts dropped = count_comparisons<hlc::packed64>([](vector64& context, auto times) {
    vector64 recent;
    for (const auto& entry : context) {
      if (entry.stamp > times.old) recent.add(entry);
    }
    context = recent;
  });
  CHECK(dropped.contexts_falsely_ordered > 0);
  CHECK(dropped.false_conflicts > 0);

  CHECK(count_comparisons<hlc::packed64>([](vector64& context, auto times) { context.prune(times.old); }).false_orders >
        0);
}

TEST_CASE("a version replaces only the entries and floors that are earlier than its write") {
  const auto is_replaced = [](std::string_view context) {
    const hlc::dotted_version<hlc::packed64> earlier{{}, {peer, make_timestamp<hlc::packed64>(2, 0)}};
    const hlc::dotted_version<hlc::packed64> later{vector64::parse(context).value(),
                                                   {self, make_timestamp<hlc::packed64>(5, 0)}};
    CHECK(later.history().covers(earlier.write) == (earlier < later));
    return later > earlier;
  };
  CHECK(is_replaced("9D04E6A2:000000000000004-FFFF"));
  CHECK_FALSE(is_replaced("9D04E6A2:000000000000005-0000"));
  CHECK_FALSE(is_replaced("*:000000000000005-0000"));
  CHECK(is_replaced("*:000000000000002-0000,9D04E6A2:100000000000002-0000"));
}

TEST_CASE("a vector keeps the greatest timestamp of each replica, in order") {
  std::mt19937_64 random{get_seed()};
  for (int round = 0; round < 300; ++round) {
    std::list<hlc::dot<hlc::packed64>> writes(static_cast<std::size_t>(random() % 20));
    std::map<hlc::node_id, hlc::timestamp<hlc::packed64>> greatest;
    vector64 added;
    for (auto& write : writes) {
      added.add(write = generate_dot(random));
      if (write.stamp.physical() != 0) greatest[write.replica] = (std::max)(greatest[write.replica], write.stamp);
    }
    const hlc::version_vector vector{writes};
    REQUIRE((added == vector));
    REQUIRE(std::equal(vector.begin(), vector.end(), greatest.begin(), greatest.end(), [](auto entry, auto expected) {
      return entry.replica == expected.first && entry.stamp == expected.second;
    }));
  }
}

TEST_CASE("a floor replaces the entries up to it, covers every replica, and never decreases") {
  const auto at_time = [](int time) { return make_timestamp<hlc::packed64>(time, 0); };
  vector64 vector{{peer, at_time(5)}, {self, at_time(7)}, {hlc::node_id{1}, at_time(4)}};
  vector.prune(at_time(5));
  vector.prune(at_time(2));
  vector.add({hlc::node_id{2}, at_time(5)});
  CHECK(vector.size() == 1);
  CHECK(vector.floor() == at_time(5));
  CHECK(vector[self] == at_time(7));
  CHECK(vector.covers({hlc::node_id{3}, at_time(5)}));
  CHECK_FALSE(vector.covers({peer, make_timestamp<hlc::packed64>(5, 1)}));

  // A vector is a range of dots, but a copy must keep the floor too.
  const vector64 copy(vector);  // NOLINT(performance-unnecessary-copy-initialization)
  CHECK(copy.floor() == at_time(5));
  CHECK(hlc::version_vector{vector}.floor() == at_time(5));
}

TEST_CASE("invalid text for a vector is rejected with its position") {
  const auto get_message = [](std::string_view text) { return vector64::parse(text).error().message(); };
  CHECK(get_message("3F2A9C1G:001791792000123-000A") ==
        "version vector: expected a hex digit of a replica id at position 7");
  CHECK(get_message("3F2A9C1B=001791792000123-000A") == "version vector: expected ':' at position 8");
  CHECK(get_message("*:001791792000123-000A;") == "version vector: expected ',' at position 22");
  CHECK(get_message("*:001791792000123-000A,") ==
        "version vector: expected a hex digit of a replica id at position 23, where the text ends");
  CHECK(get_message("*:0017917") ==
        "version vector: expected a valid timestamp character at position 9, where the text ends");
  CHECK(get_error_code(vector64::parse("*:0017917")) == hlc::errc::invalid_character);
  CHECK(vector64::parse("*:001791792000123-000A,*:999999999999999-0000").error().element() == 1U);
}

// A program's own formatter for dots must not turn a vector into a formatted range.
template <>
struct std::formatter<hlc::dot<hlc::packed64>> : std::formatter<hlc::node_id> {
  auto format(const hlc::dot<hlc::packed64>& write, auto& context) const {
    return std::formatter<hlc::node_id>::format(write.replica, context);
  }
};

TEST_CASE("std::format writes a vector's text") {
  vector64 vector{{self, make_timestamp<hlc::packed64>(t0, 10)}};
  vector.prune(make_timestamp<hlc::packed64>(5, 0));
  CHECK(std::format("{}", vector) == "*:000000000000005-0000,3F2A9C1B:001791792000123-000A");
  CHECK(std::format("{}", *vector.begin()) == "3F2A9C1B");
  CHECK(std::format("{:->3}", hlc::version_vector<>{}) == "---");
}

TEST_CASE("a vector's text is neither read nor written past its size limit") {
  using vector29 = hlc::version_vector<hlc::text29>;
  CHECK(get_error_code(vector29::parse(std::string(vector29::max_text_size, ' '))) == hlc::errc::invalid_character);
  CHECK(get_error_code(vector29::parse(std::string(vector29::max_text_size + 1, ' '))) == hlc::errc::invalid_length);

  vector29 vector;
  const auto value = make_timestamp<hlc::text29>(t0, 0);
  for (std::uint32_t replica = 0; replica < 430'186; ++replica) vector.add({hlc::node_id{replica}, value});
  CHECK_THROWS_AS(to_string(vector), hlc::exception);
  CHECK_THROWS_AS(std::format("{}", vector), hlc::exception);
}
