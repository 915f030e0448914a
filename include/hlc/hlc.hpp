#ifndef HLC_HLC_HPP
#define HLC_HLC_HPP

// The core, in one include. Start reading at clock.hpp.

#include "clock.hpp"
#include "convert.hpp"
#include "interop/std_format.hpp"
#include "node_id.hpp"
#include "packing/packed.hpp"
#include "packing/text29.hpp"
#include "packing/wide.hpp"
#include "result.hpp"
#include "rules.hpp"
#include "source/fast.hpp"
#include "source/manual.hpp"
#include "timestamp.hpp"
#include "version.hpp"

#endif
