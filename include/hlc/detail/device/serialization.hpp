#ifndef HLC_DETAIL_DEVICE_SERIALIZATION_HPP
#define HLC_DETAIL_DEVICE_SERIALIZATION_HPP

#include "../../result.hpp"
#include "../config.hpp"
#include "field_reader.hpp"
#include "migration/readers.hpp"
#include "records.hpp"

#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

// The text of a draft and of a device_state is decimal numbers with colons between them: the format version, the fields
// in the order of record_codec's visit() functions, and the packing's units per second. A change to those functions
// is a new format version.
namespace hlc::detail {

inline constexpr std::uint64_t device_format_version = 3;

/// The number of fields in each record.
template <class Record>
inline constexpr std::size_t field_count = 0;
template <class Unit>
inline constexpr std::size_t field_count<draft_record<Unit>> = 13;
template <class Unit>
inline constexpr std::size_t field_count<device_record<Unit>> = 37;

/// The name of each record in error messages.
template <class Record>
inline constexpr const char* record_name = "device_state";
template <class Unit>
inline constexpr const char* record_name<draft_record<Unit>> = "draft";

/// Passes each field of a record to a reader or a writer, so that both have the same order and limits.
template <packing P>
class record_codec {
 public:
  using unit = estimate_unit<P>;

  explicit record_codec(field_reader& input) noexcept : input_{&input} {}
  explicit record_codec(std::to_chars_result start, char* last) noexcept : output_{start}, output_end_{last} {}

  void visit(draft_record<unit>& draft) noexcept {
    visit(draft.created);
    visit(draft.previous_sync);
    visit(draft.greatest_seen);
    visit_integer(draft.trust, trust_level::server);
    visit_integer(draft.is_migrated, true);
  }

  void visit(device_record<unit>& record) noexcept {
    visit(record.checkpoint);
    visit(record.syncs.last_sync);
    visit(record.syncs.earlier_boot_sync);
    visit(record.syncs.last_trusted);
    visit(record.syncs.dispute_start);
    visit_skew(record.syncs.skew);
    visit_integer(record.syncs.is_offset_confirmed, true);
    visit(record.last_write);
    visit(record.greatest_seen);
    visit(record.last_issued);
  }

  /// Returns the field that was read, or writes `value` and returns it.
  HLC_NOINLINE std::uint64_t visit_field(std::uint64_t value, std::uint64_t max_value) noexcept {
    if (input_ != nullptr) return input_->read_field(is_in_absent_value_ ? 0 : max_value);
    if (output_.ptr != output_end_) *output_.ptr++ = ':';
    output_ = std::to_chars(output_.ptr, output_end_, value);
    return value;
  }

  [[nodiscard]] std::to_chars_result get_output() const noexcept { return output_; }

 private:
  void visit(estimate<unit>& value) noexcept {
    visit(static_cast<timed_sample<unit>&>(value));
    unit width = value.latest - value.time;
    visit(width);
    value.latest = shift(value.time, width);
    visit_integer(value.state, sync_state::holdover);
    visit_integer(value.has_known_date, true);
    visit(value.warmup_remaining);
    visit(value.warmup_limit);
  }

  void visit(timed_sample<unit>& value) noexcept {
    visit(static_cast<sample<unit>&>(value));
    visit(value.time);
  }

  void visit(sample<unit>& value) noexcept {
    visit_integer(value.boot_id, UINT64_MAX);
    visit(value.uptime);
    visit(value.system_time);
  }

  void visit(clock_state& value) noexcept {
    visit_integer(value.physical, clock_end<P>);
    visit_integer(value.counter, max_counter<P>);
  }

  /// 1 and the value's fields, or 0 and as many zeros.
  template <class Value>
  void visit(std::optional<Value>& value) noexcept {
    is_in_absent_value_ = visit_field(value.has_value(), 1) == 0;
    if (!value) value.emplace();
    visit(*value);
    if (is_in_absent_value_) value.reset();
    is_in_absent_value_ = false;
  }

  void visit(unit& value) noexcept {
    value = unit{static_cast<std::int64_t>(visit_field(static_cast<std::uint64_t>(value.count()), INT64_MAX))};
  }

  void visit(sys_time<unit>& value) noexcept {
    value = sys_time<unit>{to_duration<unit>(visit_field(to_count(value), INT64_MAX))};
  }

  /// Milliseconds, in two's complement.
  void visit_skew(std::chrono::milliseconds& value) noexcept {
    const std::uint64_t bits = visit_field(static_cast<std::uint64_t>(value.count()), UINT64_MAX);
    value = std::chrono::milliseconds{static_cast<std::int64_t>(bits)};
  }

  template <class Integer>
  void visit_integer(Integer& value, std::type_identity_t<Integer> max_value) noexcept {
    value = static_cast<Integer>(visit_field(static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(max_value)));
  }

  field_reader* input_ = nullptr;
  std::to_chars_result output_{};
  char* output_end_ = nullptr;
  bool is_in_absent_value_ = false;
};

/// `record` must have its default value.
template <packing P, class Record>
result<void> read_record(std::string_view text, Record& record) noexcept {
  field_reader input{text, record_name<Record>};
  const std::uint64_t version = input.read_version(device_format_version);
  if (version == device_format_version) {
    record_codec<P>{input}.visit(record);
  } else {
    migrating_reader<P>{input, version == 1}.read(record);
  }
  return input.finish(P::unit::period::den);
}

template <packing P, class Record>
std::to_chars_result write_record(char* first, char* last, Record record) noexcept {
  record_codec<P> codec{std::to_chars(first, last, device_format_version), last};
  codec.visit(record);
  codec.visit_field(P::unit::period::den, UINT64_MAX);
  return codec.get_output();
}

}  // namespace hlc::detail

#endif
