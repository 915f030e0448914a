#ifndef HLC_DETAIL_DURABLE_FORK_DETECTOR_HPP
#define HLC_DETAIL_DURABLE_FORK_DETECTOR_HPP

#ifndef _WIN32
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

namespace hlc::detail {

#ifdef _WIN32

struct fork_detector {
  [[nodiscard]] static constexpr bool is_child() noexcept { return false; }
};

#else

/// Detects that this process is a forked descendant of the one that constructed the detector. It relies on the kernel,
/// because a pthread_atfork handler misses _Fork and clone, and is removed when its library is unloaded.
///
/// Linux 4.14 and later and the BSDs can zero a page in a child, which makes the check one load. Elsewhere, and under
/// qemu-user 7.2, each check calls getpid.
class fork_detector {
 public:
  fork_detector() noexcept {
    static atomic_generation* const page = map_page();
    // A child inherits this counter, so its generation never equals that of an ancestor.
    static atomic_generation last_generation{0};
    if (page == nullptr) return;
    std::uint64_t unassigned = 0;
    page->compare_exchange_strong(unassigned, ++last_generation);
    current_generation_ = page;
    owner_generation_ = page->load();
  }

  [[nodiscard]] bool is_child() const noexcept {
    if (current_generation_ != nullptr) [[likely]]
      return current_generation_->load(std::memory_order_relaxed) != owner_generation_;
    return ::getpid() != owner_pid_;
  }

 private:
  using atomic_generation = std::atomic<std::uint64_t>;
  static constexpr std::size_t mapping_size = sizeof(atomic_generation);

  /// All detectors share the page. It is never unmapped, because threads may read it until the process ends.
  static atomic_generation* map_page() noexcept {
    void* page = ::mmap(nullptr, mapping_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED || !enable_wipe_on_fork(page)) return nullptr;
    return new (page) atomic_generation{0};
  }

  static bool enable_wipe_on_fork([[maybe_unused]] void* page) noexcept {
#if defined(__linux__) && defined(MADV_WIPEONFORK)
    // Some versions of qemu-user accept any advice and ignore it, so invalid advice must be rejected first.
    constexpr int invalid_advice = -1;
    return ::madvise(page, mapping_size, invalid_advice) != 0 && ::madvise(page, mapping_size, MADV_WIPEONFORK) == 0;
#elif defined(INHERIT_ZERO)
    return ::minherit(page, mapping_size, INHERIT_ZERO) == 0;
#elif defined(MAP_INHERIT_ZERO)
    return ::minherit(page, mapping_size, MAP_INHERIT_ZERO) == 0;
#else
    return false;
#endif
  }

  const atomic_generation* current_generation_ = nullptr;
  std::uint64_t owner_generation_ = 0;
  pid_t owner_pid_ = ::getpid();
};

#endif

}  // namespace hlc::detail

#endif
