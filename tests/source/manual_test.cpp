#include "support/common.hpp"

using namespace test;
using namespace std::chrono;

TEST_CASE("manual_source keeps nanoseconds and far years, on both sides of 1970") {
  hlc::manual_source wall;
  wall.advance(-1ns);
  CHECK(wall.now().time_since_epoch() == -1ns);
  CHECK(wall.now<milliseconds>().time_since_epoch() == -1ms);
  wall.set(to_time_point(999'999'999'999'998));
  wall.advance(500us);
  wall.advance(500us);
  CHECK((wall.now<milliseconds>() == to_time_point(999'999'999'999'999)));
  CHECK(wall.now().time_since_epoch().count() == INT64_MAX);
}
