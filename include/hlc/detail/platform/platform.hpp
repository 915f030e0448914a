#ifndef HLC_DETAIL_PLATFORM_PLATFORM_HPP
#define HLC_DETAIL_PLATFORM_PLATFORM_HPP

// The core reaches threads and the system only through one of these two files, which define the same names.
#ifdef HLC_SINGLE_THREAD
#include "single_thread.hpp"
#else
#include "threads.hpp"
#endif

namespace hlc::detail {

/// What a clock needs from threads. The model checker supplies its own.
struct system_threads {
  using atomic_word = detail::atomic_word;
  using deadline = detail::deadline;
  static void back_off() noexcept { detail::back_off(); }
};

}  // namespace hlc::detail

// An ELF linker rejects a symbol that is thread-local in only some files, even if no clock's type is in a signature.
#ifdef __ELF__
extern "C" {
[[gnu::weak]] HLC_THREAD_LOCAL char hlc_needs_HLC_SINGLE_THREAD_in_every_file_or_in_none;  // NOLINT
}
#endif

#endif
