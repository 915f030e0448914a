#ifndef HLC_TESTS_SUPPORT_MEMORY_STORAGE_HPP
#define HLC_TESTS_SUPPORT_MEMORY_STORAGE_HPP

#include <hlc/storage/concept.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

namespace test {

enum class save_action : std::uint8_t {
  succeed,
  fail,
  persist_and_fail,
  throw_exception,
  persist_and_throw,
  block,
};

/// Stored bytes that outlive a clock. The test schedules what each save does.
class disk {
 public:
  explicit disk(hlc::stored_bytes bytes = {}) : bytes_{std::move(bytes)} {}

  /// The next saves take their actions from `next_actions`, and later ones do `default_action`. A blocked save takes
  /// its action from the next schedule.
  void schedule_saves(std::deque<save_action> next_actions, save_action default_action = save_action::succeed) {
    const std::lock_guard lock{mutex_};
    next_actions_ = std::move(next_actions);
    default_action_ = default_action;
    changed_.notify_all();
  }

  /// Returns once `next_actions` is used up and another save is blocked.
  void wait_for_blocked_save() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return is_waiting_for_action_ && next_actions_.empty(); });
  }

  hlc::result<void> save(std::span<const std::byte> bytes) {
    if (is_saving_.exchange(true)) std::abort();  // The storage concept guarantees that calls never overlap.
    std::this_thread::sleep_for(save_duration);
    std::unique_lock lock{mutex_};
    ++save_count;
    const save_action action = take_action(lock);
    is_saving_ = false;

    const bool should_persist = action != save_action::fail && action != save_action::throw_exception;
    if (should_persist) bytes_.emplace(bytes.begin(), bytes.end());
    if (action == save_action::succeed) return {};
    ++failure_count;
    if (action == save_action::throw_exception || action == save_action::persist_and_throw) {
      throw std::runtime_error{"the connection was lost"};
    }
    return hlc::error{hlc::errc::storage_failed, "the disk is full"};
  }

  [[nodiscard]] hlc::stored_bytes get_bytes() const {
    const std::lock_guard lock{mutex_};
    return bytes_;
  }

  std::atomic<int> save_count{0};
  std::atomic<int> failure_count{0};
  std::chrono::microseconds save_duration{0};
  bool is_lost = false;

 private:
  save_action take_action(std::unique_lock<std::mutex>& lock) {
    is_waiting_for_action_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !next_actions_.empty() || default_action_ != save_action::block; });
    is_waiting_for_action_ = false;
    if (next_actions_.empty()) return default_action_;
    const save_action action = next_actions_.front();
    next_actions_.pop_front();
    return action;
  }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<save_action> next_actions_;
  save_action default_action_ = save_action::succeed;
  std::atomic<bool> is_saving_{false};
  bool is_waiting_for_action_ = false;
  hlc::stored_bytes bytes_;
};

struct memory_storage {
  disk* medium;

  [[nodiscard]] hlc::result<hlc::stored_bytes> load() const {
    if (medium->is_lost) return hlc::error{hlc::errc::storage_missing, "the row was deleted"};
    return medium->get_bytes();
  }
  [[nodiscard]] hlc::result<void> save(std::span<const std::byte> bytes) const { return medium->save(bytes); }
  static std::string name() { return "row 1"; }
};

}  // namespace test

#endif
