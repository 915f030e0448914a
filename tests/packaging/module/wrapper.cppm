// A user's module that includes hlc's headers in its global module fragment.
module;

#include <hlc/hlc.hpp>
#include <hlc/lww_register.hpp>
#include <hlc/version_vector.hpp>

export module wrapper;

export namespace library {

using hlc::clock;
using hlc::fast_source;
using hlc::lww_register;
using hlc::node_id;
using hlc::packed64;
using hlc::text29;
using hlc::timestamp;
using hlc::to_string;
using hlc::unlimited;
using hlc::version_vector;
using hlc::wide96;

}  // namespace library
