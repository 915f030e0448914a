// The entry point of every Catch2 program. It gives Catch2 2 and 3 one case listing and one set of exit statuses.
#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

#ifdef HLC_CATCH2_V3
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>
#include <catch2/internal/catch_test_failure_exception.hpp>
#endif

#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

namespace {

bool is_skipped = false;

/// Returns the command-line argument that selects exactly the case `name`.
std::string make_test_spec(std::string_view name) {
  constexpr std::string_view metacharacters = R"(\,[]"~)";
  std::string spec;
  for (const char character : name) {
    if (metacharacters.contains(character)) spec += '\\';
    spec += character;
  }
  return spec;
}

/// Prints the line that discover_cases.cmake.in parses: the name, the test spec, and the tags as a CMake list.
void print_case(const Catch::TestCaseInfo& info) {
  std::cout << info.name << '\t' << make_test_spec(info.name) << '\t';
  for (const auto& tag : info.tags) {
#ifdef HLC_CATCH2_V3
    std::cout << tag.original << ';';
#else
    std::cout << tag << ';';
#endif
  }
  std::cout << '\n';
}

void print_cases() {
  const auto& registry = Catch::getRegistryHub().getTestCaseRegistry();
  for (const auto& test_case : registry.getAllTests()) print_case(test_case.getTestCaseInfo());
}

}  // namespace

void test::skip(std::string_view reason) {
  WARN("skipped: " << std::string{reason});
  is_skipped = true;
  throw Catch::TestFailureException{};  // ends the case without recording a failure
}

int main(int argc, char** argv) {
  Catch::Session session;
  if (argc == 2 && std::string_view{argv[1]} == "--list-cases") {
    print_cases();
    return EXIT_SUCCESS;
  }

  // Catch2 2 returns the number of failed checks, which could equal HLC_SKIP_STATUS.
  if (session.run(argc, argv) != 0) return EXIT_FAILURE;
  return is_skipped ? HLC_SKIP_STATUS : EXIT_SUCCESS;
}
