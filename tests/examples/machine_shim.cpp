// Preloaded with libfaketime, this library simulates a machine's uptime and boot id. The directory $MACHINE holds the
// boot id, and the seconds to add to the uptime. The process is killed at fdatasync call number $KILL_AT_SYNC, from 1.

#include <dlfcn.h>
#include <fcntl.h>

#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <string_view>

namespace {

std::string get_machine_path(const char* file_name) {
  const char* const directory = std::getenv("MACHINE");
  return std::string{directory != nullptr ? directory : "."} + '/' + file_name;
}

template <class Function>
Function* find_next_symbol(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" int clock_gettime(clockid_t id, timespec* time) noexcept {
  const int status = find_next_symbol<int(clockid_t, timespec*)>("clock_gettime")(id, time);
  if (id == CLOCK_BOOTTIME) {
    std::time_t offset = 0;
    std::ifstream{get_machine_path("uptime")} >> offset;
    time->tv_sec += offset;
  }
  return status;
}

extern "C" int open(const char* path, int flags, ...) {
  mode_t mode = 0;
  if ((flags & O_CREAT) != 0) {
    std::va_list arguments;
    va_start(arguments, flags);
    mode = va_arg(arguments, mode_t);
    va_end(arguments);
  }
  const bool is_boot_id = std::string_view{path} == "/proc/sys/kernel/random/boot_id";
  return openat(AT_FDCWD, is_boot_id ? get_machine_path("boot").c_str() : path, flags, mode);
}

// No test simulates a power failure, so the data need not become durable.
extern "C" int fdatasync(int /*file*/) {
  static int call_count = 0;
  ++call_count;
  const char* const kill_at = std::getenv("KILL_AT_SYNC");
  if (kill_at != nullptr && std::to_string(call_count) == kill_at) return std::raise(SIGKILL);
  return 0;
}
