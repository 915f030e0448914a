#ifndef HLC_SOURCE_UPTIME_HPP
#define HLC_SOURCE_UPTIME_HPP

#include "../detail/platform/windows.hpp"
#include "../error.hpp"
#include "../node_id.hpp"

#if defined(__linux__)
#include <fcntl.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <span>
#include <string_view>

namespace hlc {

/// Anything whose now() gives the time since boot, or since any other fixed instant. It must never step or wrap around,
/// and should count sleep. Threads that share a jump_guard call now() at the same time.
template <class Uptime>
concept uptime_source = requires(Uptime& uptime) {
  { uptime.now() } -> std::convertible_to<std::chrono::nanoseconds>;
};

/// An uptime for device_clock. Its boot() differs at every boot, and its now() starts at that boot. If two boots can
/// run at the same time, as processes do, it also has a boots_overlap() that returns true, and now() may start earlier.
/// If now() may miss a sleep, it has a counts_sleep() that returns false.
template <class Uptime>
concept boot_source = uptime_source<Uptime> && requires(Uptime& uptime) {
  { uptime.boot() } -> std::convertible_to<std::uint64_t>;
};

/// The operating system's uptime. Unlike steady_clock, it is documented to count sleep on Linux, Windows, OpenBSD
/// and Apple's systems. Where the system gives no id to each boot, each process counts as a boot. In firmware this type
/// is not defined: supply your own.
struct system_uptime;

#if !defined(HLC_SINGLE_THREAD) || defined(_WIN32) || defined(__unix__) || defined(__APPLE__) || defined(__wasi__)
struct system_uptime {
  /// Throws hlc::exception if the system call fails, as it may in a sandbox.
  [[nodiscard]] static std::chrono::nanoseconds now() {
#ifdef _WIN32
    // GetTickCount64 counts sleep too, but moves only every 10 to 16 ms. Neither call here can fail.
    std::int64_t count = 0;
    std::int64_t rate = 0;
    ::QueryPerformanceCounter(detail::windows::large_integer(count));
    ::QueryPerformanceFrequency(detail::windows::large_integer(rate));
    return std::chrono::seconds{count / rate} + std::chrono::nanoseconds{count % rate * 1'000'000'000 / rate};
#else
    // The name CLOCK_BOOTTIME proves nothing: Emscripten rejects it, and old FreeBSD's stops during sleep.
#if defined(__linux__) || defined(__OpenBSD__)
    const auto id = CLOCK_BOOTTIME;
#elif defined(__APPLE__)
    const auto id = CLOCK_MONOTONIC_RAW;  // CLOCK_MONOTONIC can step back there.
#else
    const auto id = CLOCK_MONOTONIC;
#endif
    std::timespec time{};
    if (::clock_gettime(id, &time) != 0) {
      detail::fail(detail::make_error(errc::invalid_argument,
                                      "clock_gettime failed with errno {}: supply another Uptime", errno));
    }
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
#endif
  }

  [[nodiscard]] static std::uint64_t boot() { return get_boot_identity().id; }
  [[nodiscard]] static bool boots_overlap() { return get_boot_identity().may_overlap; }
  [[nodiscard]] static constexpr bool counts_sleep() noexcept {
#if defined(__linux__) || defined(_WIN32) || defined(__OpenBSD__) || defined(__APPLE__)
    return true;
#else
    return false;
#endif
  }

 private:
  struct boot_identity {
    std::uint64_t id;
    bool may_overlap;
  };

  using boot_uuid = std::array<char, 40>;  // 36 characters, padded with NULs

  static const boot_identity& get_boot_identity() {
    static const boot_identity identity = read_boot_identity();
    return identity;
  }

  HLC_COLD static boot_identity read_boot_identity() {
    const boot_uuid uuid = read_boot_uuid();
    if (uuid[0] == '\0') return {std::uint64_t{node_id::random().value()} << 32 | node_id::random().value(), true};

    const std::uint64_t id = hash_text(0, {uuid.data(), uuid.size()});
#ifdef __linux__
    // A time namespace shares the host's boot id but may offset its uptime, so it counts as a boot of its own.
    std::array<char, 128> buffer{};
    const std::string_view offsets = read_file("/proc/self/timens_offsets", buffer);
    const std::string_view boot_offset = offsets.substr((std::min)(offsets.find("boottime"), offsets.size()));
    if (boot_offset.find_first_of("123456789") != std::string_view::npos) return {hash_text(id, boot_offset), true};
#endif
    return {id, false};
  }

  /// All NULs if the system has no id for its boots, or hides it.
  static boot_uuid read_boot_uuid() noexcept {
    boot_uuid uuid{};
#if defined(__linux__)
    constexpr std::size_t uuid_size = 36;
    if (read_file("/proc/sys/kernel/random/boot_id", {uuid.data(), uuid_size}).size() != uuid_size) uuid = {};
#elif defined(__APPLE__)
    std::size_t size = uuid.size();
    if (::sysctlbyname("kern.bootsessionuuid", uuid.data(), &size, nullptr, 0) != 0) uuid = {};
#endif
    return uuid;
  }

#ifdef __linux__
  /// The start of a file in /proc, or nothing on failure. std::fopen would allocate.
  static std::string_view read_file(const char* path, std::span<char> buffer) noexcept {
    const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return {};
    const ::ssize_t size = ::read(descriptor, buffer.data(), buffer.size());
    ::close(descriptor);
    return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
  }
#endif

  /// Boot ids are stored, so this must never change. std::hash could differ between programs that share a database.
  static constexpr std::uint64_t hash_text(std::uint64_t seed, std::string_view text) noexcept {
    constexpr std::uint64_t multiplier = 1'000'003;
    std::uint64_t hash = seed;
    for (const char character : text) hash = hash * multiplier + static_cast<unsigned char>(character);
    return hash;
  }
};
#endif

}  // namespace hlc

#endif
