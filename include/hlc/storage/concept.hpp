#ifndef HLC_STORAGE_CONCEPT_HPP
#define HLC_STORAGE_CONCEPT_HPP

#include "../result.hpp"

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace hlc {

/// The bytes last saved to a storage, or nothing if there was never a save.
using stored_bytes = std::optional<std::vector<std::byte>>;

/// Where a durable clock persists its record of a few bytes, such as a row in your database.
///
/// - load() returns the bytes last saved, or nothing if there was never a save. If it detects that saved bytes were
///   lost, it returns the error `storage_missing`.
/// - save() replaces them atomically, and succeeds only once they are durable against a power failure. So it must not
///   be part of a transaction that may still roll back. If it throws, the call that made the save gets the exception,
///   and calls that waited for it get `storage_failed`. A failed save may become durable, but not after a later save.
/// - The storage must ensure that only one clock uses it at a time.
/// - Calls never overlap, and come from any thread that uses the clock. They must not call the clock or exit().
/// - `result<void> set_aside()` is optional. It quarantines corrupt bytes before `wait_out_loss` overwrites them.
/// - name() identifies the storage. The clock prefixes it to the message of each storage error.
template <class Storage>
concept storage = std::move_constructible<Storage> && requires(Storage& store, std::span<const std::byte> bytes) {
  { store.load() } -> std::same_as<result<stored_bytes>>;
  { store.save(bytes) } -> std::same_as<result<void>>;
  { store.name() } -> std::convertible_to<std::string>;
};

}  // namespace hlc

#endif
