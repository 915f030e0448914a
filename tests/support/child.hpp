#ifndef HLC_TESTS_SUPPORT_CHILD_HPP
#define HLC_TESTS_SUPPORT_CHILD_HPP

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <new>

namespace test {

/// Runs `work` in a process created by `fork_function`. Call succeeded() to wait for it.
class child {
 public:
  template <class Work>
  explicit child(Work work, pid_t (*fork_function)() = ::fork) noexcept : pid_{fork_function()} {
    if (pid_ == 0) ::_exit(work() ? 0 : 1);
  }

  [[nodiscard]] bool succeeded() const {
    int status = -1;
    return pid_ > 0 && ::waitpid(pid_, &status, 0) == pid_ && status == 0;
  }

 private:
  pid_t pid_;
};

/// A new object that later children share with this process. It lasts until the process ends.
template <class T>
T& shared_with_children() {
  void* memory = ::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc{};
  return *new (memory) T{};
}

}  // namespace test

#endif
