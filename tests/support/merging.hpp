#ifndef HLC_TESTS_SUPPORT_MERGING_HPP
#define HLC_TESTS_SUPPORT_MERGING_HPP

#include "catch.hpp"

namespace test {

template <class T>
T merge_copy(T a, const T& b) {
  a.merge(b);
  return a;
}

/// Checks that merging the values from `make_value` is commutative, associative and idempotent.
template <class MakeValue>
void check_merge_laws(MakeValue make_value) {
  for (int i = 0; i < 3000; ++i) {
    const auto a = make_value();
    const auto b = make_value();
    const auto c = make_value();
    REQUIRE((merge_copy(a, b) == merge_copy(b, a)));
    REQUIRE((merge_copy(merge_copy(a, b), c) == merge_copy(a, merge_copy(b, c))));
    auto self_merged = a;
    self_merged.merge(self_merged);
    REQUIRE((self_merged == a));
  }
}

}  // namespace test

#endif
