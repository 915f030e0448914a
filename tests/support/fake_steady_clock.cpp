// Stands in for libstdc++'s steady_clock::now(), through the linker's --wrap. A reset or a first open waits, and there
// are thousands, so here every wait is over at its first look. With another library they take longer.

#include <atomic>
#include <chrono>

namespace test {

std::chrono::steady_clock::time_point hurried_now() __asm__("__wrap__ZNSt6chrono3_V212steady_clock3nowEv");

std::chrono::steady_clock::time_point hurried_now() {
  static std::atomic<std::chrono::seconds::rep> readings{0};
  return std::chrono::steady_clock::time_point{std::chrono::seconds{++readings}};
}

}  // namespace test
