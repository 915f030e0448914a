// A program of its own, because it replaces operator new and malloc.
#include "support/common.hpp"

#include <hlc/device.hpp>
#include <hlc/write_tracker.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <vector>

namespace {
std::atomic<int> allocation_count = 0;  // A compiler may assume that malloc changes no plain variable.
}

HLC_NOINLINE void* operator new(std::size_t size) {
  ++allocation_count;
  if (void* memory = std::malloc(size + 1)) return memory;
  throw std::bad_alloc{};
}
HLC_NOINLINE void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocation_count;
  return std::malloc(size + 1);
}
HLC_NOINLINE void operator delete(void* memory) noexcept { std::free(memory); }
// NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDelete): a false report of a double free
HLC_NOINLINE void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

// The C library allocates too, as in fopen. A sanitizer has its own malloc.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
extern "C" void* __libc_malloc(std::size_t size);  // NOLINT(bugprone-reserved-identifier)
extern "C" void* malloc(std::size_t size) noexcept {
  ++allocation_count;
  return __libc_malloc(size);
}
#endif

using namespace test;

TEMPLATE_TEST_CASE("no call allocates, whether it succeeds or fails", "", HLC_PACKINGS) {
  using timestamp_type = hlc::timestamp<TestType>;
  const int before = allocation_count;
  hlc::clock<hlc::fast_source, TestType> clk{self, {.max_offset = 1min}};
  const timestamp_type now = clk.tick();
  const timestamp_type soon = make_timestamp<TestType>(now.physical() + 5000, max_counter<TestType>, peer);
  const timestamp_type distant = make_timestamp<TestType>(t0 * 100, 0, peer);
  std::array<char, 29> text{};
  const char* end = hlc::to_chars(text.data(), text.data() + text.size(), now).ptr;

  const bool successes = clk.observe(now) && clk.receive(soon) && clk.observe_all({now, soon}) && clk.reserve(100) &&
                         clk.restore(soon) && clk.lead() > 0s && clk.stats().carries == 1 && clk.unsafe_reset(now) &&
                         timestamp_type::decode(now.encode()) && timestamp_type::parse({text.data(), end}) &&
                         hlc::convert<hlc::wide96>(now) && hlc::next_after(now, to_time_point(t0), peer);
  const hlc::result<void> rejected = clk.observe_all({distant});
  const bool failures =
      !rejected && !clk.receive(distant) && !clk.reserve(UINT64_MAX) && !timestamp_type::parse("nonsense");
  const int before_message = allocation_count;
  const std::string message = rejected.error().message();
  const int after_message = allocation_count;

  CHECK(successes);
  CHECK(failures);
  CHECK(before_message == before);
  CHECK((after_message > before_message && !message.empty()));
}

TEST_CASE("no call of a device_clock allocates, from its construction on") {
  const int before = allocation_count;
  hlc::device_clock<> clk{self, {.max_offset = 1min}};
  const hlc::draft<> draft = clk.draft();
  const bool needs_time = !clk.stamp(draft);
  const bool is_stamped = clk.set_time(clk.ask(), clk.now()) && clk.stamp_anyway(draft);
  const hlc::timestamp<> now = clk.tick();
  const auto distant = make_timestamp<hlc::text29>(t0 * 100, 0, peer);
  std::array<char, hlc::device_state<>::max_text_size> text{};
  const char* end = hlc::to_chars(text.data(), text.data() + text.size(), clk.state()).ptr;
  clk.trust_wall();

  const bool successes = is_stamped && clk.receive(now) && clk.observe_all({now}) && clk.restore(now) &&
                         clk.unsafe_reset(now) && hlc::device_state<>::parse({text.data(), end}) &&
                         !clk.get_sync_status().is_server_time_rejected;
  const bool failures =
      needs_time && !clk.observe(distant) && !clk.set_time({}, clk.now()) && !hlc::draft<>::parse("3:x");
  const int after = allocation_count;

  CHECK(successes);
  CHECK(failures);
  CHECK(after == before);
}

TEST_CASE("a write tracker allocates only when more writes are in flight than ever before") {
  hlc::clock<> clk{self, {.max_offset = 1min}};
  hlc::write_tracker tracker{clk};
  std::vector<hlc::tracked_write<hlc::text29>> writes(1000);
  for (auto& write : writes) write = tracker.start().value();
  const int after_warmup = allocation_count;
  for (std::size_t i = 0; i < 20'000; ++i) {
    auto& write = writes[1 + i * 7 % 999];  // the first stays in flight throughout
    write.finish();
    write = tracker.start().value();
    tracker.settled().value();
  }
  const int after = allocation_count;
  CHECK(after == after_warmup);
}
