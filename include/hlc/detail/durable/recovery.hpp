#ifndef HLC_DETAIL_DURABLE_RECOVERY_HPP
#define HLC_DETAIL_DURABLE_RECOVERY_HPP

#include "../../node_id.hpp"
#include "../../options.hpp"
#include "../../packing/concept.hpp"
#include "../../result.hpp"
#include "../../source/concept.hpp"
#include "../../storage/concept.hpp"
#include "../clock/update_rule.hpp"
#include "../platform/platform.hpp"
#include "../time/duration.hpp"
#include "../time/plausibility.hpp"
#include "state_record.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

namespace hlc::detail {

/// The node id of a clock whose record holds `stored`. A packing that encodes only part of a node id runs as that part,
/// which gives the same encoded timestamps. The record keeps the whole id.
template <packing P>
node_id get_effective_node(std::uint32_t stored) {
  return node_id{P::has_node ? kept_node<P>(stored) : stored};
}

/// The members of durable_options that recovery uses.
struct recovery_options {
  std::optional<node_id> node;
  bool create = true;
  bool wait_out_loss = false;
};

/// Determines the node id and state with which a durable clock opens: after a clean close, a crash or a loss, or at its
/// first open. In the record that it returns, `state` is the exact state to start from.
template <packing P, physical_source Source>
class recovery {
 public:
  recovery(Source& source, const options& settings, const recovery_options& durable) noexcept
      : source_{source}, settings_{settings}, durable_{durable} {}

  /// Returns once every wait for the wall clock is over. It saves nothing.
  template <storage Storage>
  result<state_record> run(Storage& store) const {
    if (const result<void> valid = validate_options(); !valid) return valid.error();
    return load_or_create(store).transform_error([&](const error& failure) { return failure.at(store.name()); });
  }

 private:
  using unit = typename P::unit;

  static constexpr std::uint32_t units_per_second = unit::period::den;
  /// A first open may wait this long even if max_wait is shorter.
  static constexpr std::uint64_t min_first_open_timeout_ns = 1'000'000'000;
  static constexpr int max_node_draws = 64;

  [[nodiscard]] result<void> validate_options() const {
    if (durable_.wait_out_loss && settings_.max_offset.is_unlimited()) {
      return make_error(errc::invalid_argument, "wait_out_loss needs a finite max_offset, but it is unlimited");
    }
    if (!durable_.node) return {};
    return check_node<P>(durable_.node->value());
  }

  template <storage Storage>
  result<state_record> load_or_create(Storage& store) const {
    const result<stored_bytes> loaded = store.load();
    if (!loaded) return handle_load_error(store, loaded.error());
    const stored_bytes& bytes = *loaded;
    if (!bytes) return start_first_open();

    const result<state_record> record = state_record::decode(*bytes);
    if (!record) return handle_load_error(store, record.error());
    if (const result<void> compatible = check_compatibility(*record); !compatible) return compatible.error();
    return resume(*record);
  }

  [[nodiscard]] result<void> check_compatibility(const state_record& record) const {
    if (record.units_per_second != units_per_second) {
      return make_error(errc::storage_mismatch, "time unit mismatch: the stored units_per_second is {}, expected {}",
                        record.units_per_second, units_per_second);
    }
    const node_id stored_node = get_effective_node<P>(record.node);
    if (durable_.node && *durable_.node != stored_node) {
      return make_error(errc::storage_mismatch, "node id mismatch: the stored node is {}, expected {}",
                        as_node(stored_node.value()), as_node(durable_.node->value()));
    }
    if (record.state.physical > clock_end<P>) {
      return make_error(errc::storage_mismatch, "the stored time {} is past {}, the end of this clock's range",
                        as_time<unit>(record.state.physical), as_time<unit>(clock_end<P>));
    }
    return {};
  }

  /// Resumes from the exact state after a clean close. Otherwise it resumes from the upper bound, and first waits for
  /// the wall clock to pass that, so that a restart adds no lead.
  [[nodiscard]] state_record resume(state_record record) const {
    // A packing with a wider counter may have closed with a counter that does not fit this one.
    if (record.is_clean_close() && record.state.counter <= max_counter<P>) return record;

    const std::uint64_t physical = record.state.physical;
    record.state = physical < clock_end<P> ? clock_state{physical + 1, 0} : clock_state{physical, max_counter<P>};
    const std::uint64_t timeout = (std::max)(record.max_recovery_wait, std::uint64_t{1});
    wait_until_past(record.state.physical, to_nanoseconds<unit>(timeout));
    return record;
  }

  /// Earlier timestamps with this node id may exist, unless the id is random and has all 32 bits.
  [[nodiscard]] result<state_record> start_first_open() const {
    if (!durable_.create) return make_error(errc::storage_missing, "the state does not exist, and create is false");

    const bool is_node_unique = !durable_.node && kept_node<P>(UINT32_MAX) == UINT32_MAX;
    if (is_node_unique) return make_record({});
    if (settings_.max_offset.is_unlimited() && settings_.max_wait.is_unlimited()) {
      return make_error(errc::invalid_argument,
                        "the first open would wait indefinitely: max_offset and max_wait are both unlimited");
    }
    wait_for_max_offset((std::max)(settings_.max_wait.count<std::chrono::nanoseconds>(), min_first_open_timeout_ns));
    return make_record({});
  }

  template <storage Storage>
  result<state_record> handle_load_error(Storage& store, const error& failure) const {
    const bool is_corrupt = failure.code() == errc::storage_damaged;
    const bool is_lost = is_corrupt || failure.code() == errc::storage_missing;
    if (!is_lost || !durable_.wait_out_loss) return failure;

    const result<clock_state> state = wait_out_loss();
    if (!state) return state.error();
    if constexpr (requires { store.set_aside(); }) {
      if (is_corrupt) {
        if (const result<void> quarantined = store.set_aside(); !quarantined) return quarantined.error();
      }
    }
    return make_record(*state);
  }

  /// Returns a state above the lost timestamps, in case the wall clock stops or steps backward after the wait.
  [[nodiscard]] result<clock_state> wait_out_loss() const {
    const std::uint64_t wall_time = read_wall_time<unit>(source_);
    if (!is_clock_set(to_duration<unit>(wall_time))) {
      return make_error(errc::unsynchronised,
                        "the state is lost or corrupt, and the wall time {} is before 2020: set the time, then retry",
                        as_time<unit>(wall_time));
    }
    const std::uint64_t max_lost_time = wait_for_max_offset(UINT64_MAX);
    if (max_lost_time >= clock_end<P>) return make_time_range_error<unit>(max_lost_time, clock_end<P>);
    return clock_state{max_lost_time + 1, 0};
  }

  /// Waits for the wall clock to pass the latest time that the max-offset check accepts now, and returns that time.
  std::uint64_t wait_for_max_offset(std::uint64_t timeout_ns) const {
    const std::uint64_t max_offset = settings_.max_offset.count<unit>();
    const std::uint64_t max_accepted_time = saturating_add(read_wall_time<unit>(source_), max_offset);
    const std::uint64_t expected_wait_ns = to_nanoseconds<unit>(saturating_add(max_offset, 1));
    wait_until_past(max_accepted_time, (std::min)(expected_wait_ns, timeout_ns));
    return max_accepted_time;
  }

  void wait_until_past(std::uint64_t physical, std::uint64_t timeout_ns) const {
    deadline{timeout_ns}.wait_until([&] { return read_wall_time<unit>(source_) > physical; });
  }

  [[nodiscard]] state_record make_record(clock_state state) const {
    const std::uint32_t node = durable_.node ? durable_.node->value() : generate_node();
    return {.units_per_second = units_per_second, .node = node, .state = state};
  }

  /// A random node id that the packing encodes whole. It avoids 0, the conventional id of a server.
  static std::uint32_t generate_node() {
    std::uint32_t node = 0;
    for (int draw = 0; node == 0 && draw < max_node_draws; ++draw) {
      node = get_effective_node<P>(node_id::random().value()).value();
    }
    return node;
  }

  Source& source_;
  options settings_;
  recovery_options durable_;
};

}  // namespace hlc::detail

#endif
