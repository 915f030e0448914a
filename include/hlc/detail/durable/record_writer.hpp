#ifndef HLC_DETAIL_DURABLE_RECORD_WRITER_HPP
#define HLC_DETAIL_DURABLE_RECORD_WRITER_HPP

#include "../../result.hpp"
#include "../../storage/concept.hpp"
#include "../clock/update_rule.hpp"
#include "state_record.hpp"
#include "upper_bound.hpp"

#include <cstdint>
#include <memory>
#include <utility>

namespace hlc::detail {

/// Persistence: owns a storage of any type, and writes records to it. Calls must not overlap.
class record_writer {
 public:
  record_writer() = default;

  /// `initial` supplies the unit and the node id of every record. The first write must be for the time of its state.
  template <storage Storage>
  record_writer(Storage store, const state_record& initial)
      : storage_{std::make_unique<storage_adapter<Storage>>(std::move(store))}, last_record_{initial} {}

  result<void> write_upper_bound(upper_bound bound) { return write({bound.last_physical, 0}, bound.max_recovery_wait); }

  /// Records a clean close.
  result<void> write_final_state(clock_state state) { return write(state, 0); }

  /// Destroys the storage, which releases its lock. Nothing may be written afterwards.
  void release_storage() noexcept { storage_.reset(); }

 private:
  struct any_storage {
    virtual ~any_storage() = default;
    virtual result<void> save(const state_record& record) = 0;
  };

  template <storage Storage>
  struct storage_adapter final : any_storage {
    explicit storage_adapter(Storage&& source) : store(std::move(source)) {}

    result<void> save(const state_record& record) override {
      if (const result<void> saved = store.save(record.encode()); !saved) return saved.error().at(store.name());
      return {};
    }

    Storage store;
  };

  result<void> write(clock_state state, std::uint64_t max_recovery_wait) {
    const state_record record{last_record_.units_per_second, last_record_.node, state, max_recovery_wait};
    result<void> saved = storage_->save(record);
    if (saved) {
      last_record_ = record;
    } else if (record.state.physical > last_record_.state.physical) {
      // The failed save may have become durable, and a crash would then resume from a time that no call used. Rolling
      // it back only avoids that lead: both records are safe.
      static_cast<void>(storage_->save(last_record_));
    }
    return saved;
  }

  std::unique_ptr<any_storage> storage_;
  state_record last_record_;  // of the last successful save
};

}  // namespace hlc::detail

#endif
