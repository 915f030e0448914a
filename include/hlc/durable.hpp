#ifndef HLC_DURABLE_HPP
#define HLC_DURABLE_HPP

#include "detail/clock/engine.hpp"
#include "detail/clock/wall_clock.hpp"
#include "detail/durable/durable_state.hpp"
#include "detail/durable/recovery.hpp"
#include "detail/durable/window.hpp"
#include "hlc.hpp"
#include "storage/concept.hpp"
#include "storage/file.hpp"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <thread>
#include <utility>

namespace hlc {

struct durable_options {
  /// Stored with the state, and `storage_mismatch` if it differs later. By default it is random at the first open.
  std::optional<node_id> node = std::nullopt;
  /// How far ahead of the clock each upper bound is set, and so the longest wait after a crash. It is at least one
  /// unit, or two if nonblocking. The default is half of max_offset, up to 1 s, and grows to eight times the duration
  /// of a recent save, up to 5 s (30 s if nonblocking). To the default, extend() adds max_offset, up to 1 s, as
  /// headroom for peers.
  std::optional<time_limit> window = std::nullopt;
  /// If false, a storage that was never saved to is `storage_missing` and not a first open.
  bool create = true;
  /// For unattended machines: if the state is lost or corrupt, open waits for the whole of max_offset and succeeds,
  /// regardless of max_wait and `create`. It needs a finite max_offset, and is `unsynchronised` before 2020.
  bool wait_out_loss = false;
  /// For event loops: only open, extend(), unsafe_reset() and the close save. Any other call that lacks headroom fails
  /// with `would_block`, or with the last save's error, and the next extend() adds the headroom that it needed.
  bool nonblocking = false;
};

/// An hlc::clock whose timestamps keep increasing across restarts, even if the wall clock stepped backward meanwhile.
///
///     auto clk = hlc::durable_clock<>::open("node.hlc", {.max_offset = 500ms});
///     if (!clk) return report(clk.error().message());
///     auto timestamp = clk->try_tick();
///
/// It persists an upper bound, and never issues, returns or accepts a timestamp at or above it. One call saves the next
/// upper bound early while other threads continue. A call that would reach the upper bound waits for a save. If the
/// save fails, so does the call, which can be retried. last(), lead() and the statistics never wait for storage.
///
/// Destroying the clock closes it, which saves its exact state. No timestamp is issued once that has begun, so other
/// threads may call a static clock during exit(). In a forked child, every call that uses the state fails with `forked`
/// and nothing is saved. The clock is thread-safe but not lock-free, and can be moved while no thread is using it.
template <physical_source PhysicalSource = fast_source, packing Packing = text29>
class HLC_THREADING_ABI durable_clock {
 public:
  using source_type = PhysicalSource;
  using packing_type = Packing;
  using timestamp_type = timestamp<Packing>;
  using unit = typename Packing::unit;

  /// After a clean close, this resumes immediately. After a crash it resumes from the upper bound, and first waits for
  /// the wall clock to pass that, so that a restart adds no lead. A first open waits for max_offset (up to 1 s or
  /// max_wait, whichever is longer), since earlier timestamps may exist, unless it generates a random 32-bit node id.
  /// A lost, corrupt or incompatible file is an error that names the path, and the file is left unchanged.
  static result<durable_clock> open(const std::filesystem::path& path, const options& settings,
                                    const durable_options& durable = {}, PhysicalSource source = {}) {
    result<file_storage> file = file_storage::open(path);
    if (!file) return file.error();
    return open(std::move(*file), settings, durable, std::move(source));
  }

  /// The same, on a custom storage.
  template <storage Storage>
  static result<durable_clock> open(Storage store, const options& settings, const durable_options& durable = {},
                                    PhysicalSource source = {}) {
    if (const result<void> valid = detail::validate(settings); !valid) return valid.error();
    if (const result<void> valid = detail::validate_window(durable.window); !valid) return valid.error();

    const detail::recovery<Packing, PhysicalSource> recovery{
        source, settings, {.node = durable.node, .create = durable.create, .wait_out_loss = durable.wait_out_loss}};
    const result<detail::state_record> initial = recovery.run(store);
    if (!initial) return initial.error();

    const detail::adaptive_window<unit> window{durable.window, settings.max_offset, durable.nonblocking};
    const std::uint64_t wall_time = detail::read_wall_time<unit>(source);
    result<state_type> state = state_type::open(std::move(store), *initial, window, wall_time, durable.nonblocking);
    if (!state) return state.error();

    const node_id node = detail::get_effective_node<Packing>(initial->node);
    durable_clock clk{std::move(*state), node, settings, std::move(source)};
    if (durable.nonblocking) {
      if (const result<void> extended = clk.extend(); !extended) return extended.error();
    }
    return clk;
  }

  /// As clock::tick(). If exit() has closed the clock, an exception would abort the process, so in that case this
  /// sleeps for 5 s before it throws.
  HLC_PUBLIC_INLINE timestamp_type tick() {
    const result<timestamp_type> issued = try_tick();
    if (!issued && state_.is_closed()) [[unlikely]]
      std::this_thread::sleep_for(exit_timeout);
    return issued.value();
  }

  // The calls from here to extend() are those of hlc::clock, except that one that changes the state may need a save,
  // and that last() and lead() throw in a forked child. Each checks for a fork before it reads the wall clock, because
  // the source's lock may be held by a thread that no longer exists.

  HLC_PUBLIC_INLINE result<timestamp_type> try_tick() {
    if (!state_.is_usable()) [[unlikely]]
      return state_.make_unusable_error();
    return engine_.advance(state_, wall_clock_, {}, 1);
  }

  HLC_PUBLIC_INLINE result<void> observe(timestamp_type remote) {
    if (!state_.is_usable()) [[unlikely]]
      return state_.make_unusable_error();
    return engine_.observe(state_, wall_clock_, remote);
  }

  HLC_PUBLIC_INLINE result<timestamp_type> receive(timestamp_type remote) {
    if (!state_.is_usable()) [[unlikely]]
      return state_.make_unusable_error();
    return engine_.advance(state_, wall_clock_, remote, 1);
  }

  template <detail::timestamp_range<Packing> Range = std::initializer_list<timestamp_type>>
  result<void> observe_all(Range&& remotes) {
    if (!state_.is_usable()) return state_.make_unusable_error();
    return engine_.observe_all(state_, wall_clock_, remotes);
  }

  result<void> restore(timestamp_type stored) {
    if (!state_.is_usable()) return state_.make_unusable_error();
    return engine_.restore(state_, stored, wall_clock_.read().earliest);  // A failure confirms a forward step.
  }

  result<stamp_range<Packing>> reserve(std::uint64_t count) {
    if (!state_.is_usable()) return state_.make_unusable_error();
    return engine_.reserve(state_, wall_clock_, count);
  }

  /// This also lowers the upper bound. It lowers the state even if that save fails.
  result<void> unsafe_reset(timestamp_type target) {
    if (!state_.is_usable()) return state_.make_unusable_error();
    return engine_.prepare_reset(target).and_then([&] { return state_.reset(detail::to_state(target)); });
  }

  [[nodiscard]] timestamp_type last() const { return engine_.to_own_timestamp(get_usable_state().load()); }
  [[nodiscard]] unit lead() const { return engine_.get_lead(get_usable_state(), wall_clock_); }
  [[nodiscard]] std::chrono::sys_time<unit> wall() const { return wall_clock_.now(); }
  [[nodiscard]] clock_stats<unit> stats() const noexcept { return engine_.get_stats(); }
  clock_stats<unit> take_stats() noexcept { return engine_.take_stats(); }
  [[nodiscard]] node_id node() const noexcept { return engine_.get_node(); }
  [[nodiscard]] time_limit max_offset() const noexcept { return engine_.get_options().max_offset; }
  [[nodiscard]] PhysicalSource& source() noexcept { return wall_clock_.source; }
  [[nodiscard]] const PhysicalSource& source() const noexcept { return wall_clock_.source; }

  /// Saves the next upper bound if half of the window is used, and otherwise returns immediately. Call it after open,
  /// and then from a timer at least five times per window. While the storage keeps up, another call then needs a save
  /// only after a forward step of the wall clock, or for a remote timestamp beyond the headroom for peers.
  ///
  /// It follows a forward step once another call has used the new time or failed after the step, and lowers the
  /// upper bound again if the step is undone. It never changes last().
  ///
  /// It fails as a save does, with `out_of_range` if the wall time is past the end of the range, and on a nonblocking
  /// clock with `timed_out` if the save took over half of the window.
  result<void> extend() {
    if (!state_.is_usable()) return state_.make_unusable_error();
    const auto read_wall_time = [&] { return detail::read_wall_time<unit>(source()); };
    if (const std::uint64_t wall_time = read_wall_time(); detail::is_past(wall_time, detail::clock_end<Packing>)) {
      return detail::make_time_range_error<unit>(wall_time, detail::clock_end<Packing>);
    }
    return state_.extend(read_wall_time);
  }

  /// The counts of `saves`, `failures` and `waits` since open. It throws in a forked child.
  [[nodiscard]] durable_stats storage_stats() const { return get_usable_state().get_stats(); }

 private:
  using state_type = detail::durable_state<Packing>;

  static constexpr std::chrono::seconds exit_timeout{5};

  durable_clock(state_type&& state, node_id node, const options& settings, PhysicalSource source)
      : wall_clock_{std::move(source)}, state_{std::move(state)}, engine_{node, settings} {}

  [[nodiscard]] const state_type& get_usable_state() const {
    if (!state_.is_usable()) detail::fail(state_.make_unusable_error());
    return state_;
  }

  detail::wall_clock<unit, PhysicalSource> wall_clock_;  // It comes first so that it outlives the close of state_.
  state_type state_;
  detail::engine<Packing> engine_;
};

}  // namespace hlc

#endif
