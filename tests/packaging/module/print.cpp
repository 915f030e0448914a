// Formats and hashes hlc's values in a file that includes only standard headers.
#include <functional>
#include <print>

#ifdef HLC_WRAPPED
import wrapper;
#else
import hlc;
namespace library = hlc;
#endif

int main() {
  using timestamp = library::timestamp<library::text29>;
  const timestamp value = *timestamp::make(7, 2, library::node_id{1});
  const auto error_code = timestamp::parse("short").error().code();
  const bool are_hashes_equal = std::hash<timestamp>{}(value) == std::hash<timestamp>{}(timestamp{});
  std::println("{} {:>9} {} {}", value, value.node(), error_code, are_hashes_equal);
}
