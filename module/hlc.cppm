// `import hlc;` provides every public name that needs no third-party code. The entities stay attached to the global
// module, so one program can both import the module and include the headers.
module;

#include <hlc/device.hpp>
#include <hlc/hlc.hpp>
#include <hlc/interop/foreign.hpp>
#include <hlc/interop/ostream.hpp>
#include <hlc/interop/sql.hpp>
#include <hlc/lww_register.hpp>
#include <hlc/mv_register.hpp>
#include <hlc/readable.hpp>
#include <hlc/skew.hpp>
#include <hlc/snapshot.hpp>
#include <hlc/source/jump_guard.hpp>
#include <hlc/source/uptime.hpp>
#include <hlc/version_vector.hpp>
#include <hlc/wall_error.hpp>
#include <hlc/write_tracker.hpp>

#ifndef HLC_SINGLE_THREAD
#include <hlc/durable.hpp>
#endif

export module hlc;

// NOLINTBEGIN(misc-unused-using-decls)
export namespace hlc {

// Errors
using hlc::errc;
using hlc::error;
using hlc::error_category;
using hlc::error_text;
using hlc::exception;
using hlc::make_error_code;
using hlc::result;

// Timestamps and packings
using hlc::basic_packed;
using hlc::basic_wide;
using hlc::binary_packing;
using hlc::byte_range;
using hlc::ceil;
using hlc::convert;
using hlc::from_int64;
using hlc::integer_packing;
using hlc::node_id;
using hlc::packed64;
using hlc::packing;
using hlc::readable;
using hlc::stamp_fields;
using hlc::stamp_range;
using hlc::text29;
using hlc::text_size;
using hlc::time_unit;
using hlc::timestamp;
using hlc::to_bytes;
using hlc::to_chars;
using hlc::to_int64;
using hlc::to_string;
using hlc::wide96;
using hlc::operator<<;
using hlc::operator<=>;
using hlc::operator==;

// Clocks and sources
using hlc::boot_source;
using hlc::check;
using hlc::clock;
using hlc::clock_stats;
using hlc::fast_source;
using hlc::hybrid_clock;
using hlc::jump_guard;
using hlc::manual_source;
using hlc::next_after;
using hlc::options;
using hlc::overflow;
using hlc::physical_source;
using hlc::system_uptime;
using hlc::time_limit;
using hlc::unlimited;
using hlc::unlimited_t;
using hlc::uptime_source;
using hlc::wall_time;

// The device clock
using hlc::device_clock;
using hlc::device_options;
using hlc::device_state;
using hlc::draft;
using hlc::sync_state;
using hlc::sync_status;
using hlc::time_request;

// Snapshots, skew and replication
using hlc::dot;
using hlc::dotted_version;
using hlc::lww_register;
using hlc::mv_register;
using hlc::skew_estimator;
using hlc::time_until_past;
using hlc::tracked_write;
using hlc::uncertainty_interval;
using hlc::version_vector;
using hlc::visibility;
using hlc::wait_until_past;
using hlc::wall_error;
using hlc::write_tracker;

// The durable clock
#ifndef HLC_SINGLE_THREAD
using hlc::durable_clock;
using hlc::durable_options;
using hlc::durable_stats;
using hlc::file_storage;
using hlc::storage;
using hlc::stored_bytes;
#endif

}  // namespace hlc

export namespace hlc::foreign {

using hlc::foreign::parse;
using hlc::foreign::stamp;
using hlc::foreign::system;
using hlc::foreign::systems;
using hlc::foreign::to_string;

}  // namespace hlc::foreign

// g++ looks these up by name in the importing file, when it instantiates a template there that uses <=>, typeid or a
// braced list, and when it defines a defaulted operator== there.
// NOLINTNEXTLINE(cert-dcl58-cpp, bugprone-std-namespace-modification)
export namespace std {

using std::initializer_list;
using std::operator==;
using std::partial_ordering;
using std::strong_ordering;
using std::type_info;
using std::weak_ordering;

namespace chrono {
using std::chrono::operator==;
}

}  // namespace std
// NOLINTEND(misc-unused-using-decls)
