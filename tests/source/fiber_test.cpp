#include "support/common.hpp"

#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

#include <pthread.h>
#include <ucontext.h>

#include <vector>

using namespace test;

namespace {

ucontext_t fiber, host;
int increase_count = 0;

/// A loop, out of which the compiler would like to hoist the address of the thread's cache.
void tick_and_yield() {
  hlc::clock<> coarse{self, {.max_offset = 1s}};
  hlc::clock<hlc::fast_source, hlc::basic_wide<std::chrono::nanoseconds>> fine{{.max_offset = 1s}};
  for (;;) {
    if (const auto before = coarse.last(); coarse.tick() > before) ++increase_count;
    if (const auto before = fine.last(); fine.tick() > before) ++increase_count;
    ::swapcontext(&fiber, &host);
  }
}

void* resume(void* /*unused*/) {
  ::swapcontext(&host, &fiber);
  return nullptr;
}

}  // namespace

TEST_CASE("a fiber still ticks after its first thread has exited", "[threads]") {
  std::vector<char> stack(std::size_t{1} << 18);
  REQUIRE(::getcontext(&fiber) == 0);
  fiber.uc_stack = {stack.data(), 0, stack.size()};
  ::makecontext(&fiber, tick_and_yield, 0);

  // The C library unmaps a stack this large when its thread ends, and the thread's variables with it.
  pthread_attr_t attributes;
  pthread_t thread{};
  REQUIRE(::pthread_attr_init(&attributes) == 0);
  REQUIRE(::pthread_attr_setstacksize(&attributes, std::size_t{64} << 20) == 0);
  REQUIRE(::pthread_create(&thread, &attributes, resume, nullptr) == 0);
  REQUIRE(::pthread_join(thread, nullptr) == 0);
  ::pthread_attr_destroy(&attributes);
  resume(nullptr);
  CHECK(increase_count == 4);
}

#else

TEST_CASE("a fiber still ticks after its first thread has exited", "[threads]") {
  test::skip("requires glibc on x86-64, without sanitizers");
}

#endif
