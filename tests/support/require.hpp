#ifndef HLC_TESTS_SUPPORT_REQUIRE_HPP
#define HLC_TESTS_SUPPORT_REQUIRE_HPP

#include <cstdlib>
#include <iostream>
#include <string>

namespace test {

/// What the program is doing, for the report of a failure.
inline std::string context;

template <class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
  std::cout.flush();
  ((std::cerr << "FAILED: ") << ... << parts) << '\n' << context << '\n';
  std::abort();
}

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) fail(parts...);
}

}  // namespace test

#endif
