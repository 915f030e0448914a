#ifndef HLC_WALL_ERROR_HPP
#define HLC_WALL_ERROR_HPP

#include "error.hpp"
#include "result.hpp"

#include <cerrno>
#include <chrono>
#include <format>
#include <system_error>

// Android has adjtimex, but kills an app that calls it.
#if defined(__linux__) && !defined(__ANDROID__)
#define HLC_HAS_ADJTIMEX
#include <sys/timex.h>
#endif

namespace hlc {

#ifdef HLC_HAS_ADJTIMEX
namespace detail {

template <class Adjtimex>
result<std::chrono::microseconds> read_wall_error(Adjtimex call_adjtimex) {
  // The kernel's constants, in microseconds.
  constexpr long maxerror_growth_per_second = 500;
  constexpr long error_limit = 16'000'000;

  ::timex status{};  // With no modes set, the call only reads.
  const int clock_state = call_adjtimex(&status);
  if (clock_state < 0) {
    const std::error_code cause{errno, std::generic_category()};
    return error{errc::unsynchronised, std::format("adjtimex failed: {}", cause.message()), cause};
  }
  if (clock_state == TIME_ERROR || status.maxerror < 0 || status.maxerror >= error_limit) {
    return make_error(errc::unsynchronised,
                      "no time service synchronizes the wall clock, or it is chrony without rtcsync: adjtimex returned "
                      "state {} and maxerror {} us",
                      clock_state, status.maxerror);
  }
  // Some services measure nothing and write a maxerror of 0, which the kernel then increases. They give no estimate
  // either: systemd-timesyncd writes an esterror of 0, and linuxptp and OpenNTPD leave it at the kernel's limit.
  const bool has_estimate = status.esterror > 0 && status.esterror < error_limit;
  if (!has_estimate && status.maxerror % maxerror_growth_per_second == 0) {
    return make_error(errc::unsynchronised,
                      "the time service gives no bound on the wall clock's error, as chrony and ntpd do: adjtimex "
                      "returned maxerror {} us and esterror {} us",
                      status.maxerror, status.esterror);
  }
  return std::chrono::microseconds{status.maxerror};
}

}  // namespace detail
#endif

/// The maximum error of this machine's wall clock, as its time service has reported it to the Linux kernel. The skew
/// between two nodes is at most the sum of their bounds, so max_offset holds while each bound is within half of it.
///
///     auto bound = hlc::wall_error();
///     if (!bound || *bound > max_offset / 2) alert();
///
/// It is one thread-safe system call, and fails with `unsynchronised` if the system gives no bound. The bound grows
/// between the service's updates, so call it regularly. Under systemd, SystemCallFilter=@system-service kills a
/// process that makes the call.
inline result<std::chrono::microseconds> wall_error() {
#ifdef HLC_HAS_ADJTIMEX
  return detail::read_wall_error([](::timex* status) { return ::adjtimex(status); });
#else
  return error{errc::unsynchronised, "this system gives no bound on the wall clock's error"};
#endif
}

}  // namespace hlc

#endif
