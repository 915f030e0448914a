// write_tracker on a durable clock, whose calls can wait for storage or fail.
#include "support/durable.hpp"

#include <hlc/write_tracker.hpp>

#include <thread>

using namespace test;

TEST_CASE("a settled timestamp stays settled after a crash and a backward step") {
  disk medium = make_initialized_disk();
  hlc::timestamp<hlc::text29> settled;
  {
    auto clk = open_clock(medium).value();
    clk.source().advance(1h);
    settled = hlc::write_tracker{clk}.settled().value();
    medium.schedule_saves({}, save_action::fail);  // so that closing saves nothing
  }
  medium.schedule_saves({});
  auto clk = open_clock(medium).value();
  hlc::write_tracker tracker{clk};
  CHECK(settled.time() == to_time_point(t0) + 1h);
  CHECK(tracker.settled().value() >= settled);
  CHECK(tracker.start().value().stamp() > settled);
}

TEST_CASE("a failed save fails only the calls that need it, and leaves no write in flight") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  hlc::write_tracker tracker{clk};
  const auto finished = tracker.start().value().stamp();
  medium.schedule_saves({}, save_action::fail);
  clk.source().advance(1h);
  CHECK(get_error_code(tracker.start()) == hlc::errc::storage_failed);
  CHECK(tracker.settled().value() >= finished);
  CHECK(get_error_code(tracker.wait_until_settled(make_timestamp<hlc::text29>(t0 + 1000, 0), 1h)) ==
        hlc::errc::storage_failed);
  CHECK(tracker.wait_until_settled(finished, 0s));

  medium.schedule_saves({});
  CHECK(tracker.settled().value().time() == to_time_point(t0) + 1h);
}

TEST_CASE("a start that waits for storage blocks neither a finish nor a wait for an earlier write", "[threads]") {
  disk medium = make_initialized_disk();
  auto clk = open_clock(medium).value();
  hlc::write_tracker tracker{clk};
  auto earlier = tracker.start().value();
  medium.schedule_saves({}, save_action::block);
  clk.source().advance(1h);
  hlc::tracked_write<hlc::text29> later;
  std::thread writer{[&] { later = tracker.start().value(); }};
  medium.wait_for_blocked_save();

  earlier.finish();
  const bool readable = tracker.wait_until_settled(earlier.stamp(), 0s).has_value();
  medium.schedule_saves({});
  writer.join();
  CHECK(readable);
  CHECK(tracker.settled().value() < later.stamp());
}
