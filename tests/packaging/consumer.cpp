// A user's program: prints the version it was built with, and the timestamp that follows a remote one.
#include <hlc/hlc.hpp>

#include <print>

int main() {
  hlc::clock<> clk{hlc::node_id{0x3F2A9C1B}, {.max_offset = hlc::unlimited}};
  const auto remote = hlc::timestamp<hlc::text29>::parse("099999999999999-0009-9D04E6A2");  // ahead of any clock
  std::println("{} {}", HLC_VERSION, clk.receive(remote.value()).value());
}
