#ifndef HLC_VERSION_HPP
#define HLC_VERSION_HPP

// The one source of the version: CMake and the Conan recipe read these three lines.
#define HLC_VERSION_MAJOR 0
#define HLC_VERSION_MINOR 5
#define HLC_VERSION_PATCH 0

/// 1.2.3 is 10203.
#define HLC_VERSION (HLC_VERSION_MAJOR * 10000 + HLC_VERSION_MINOR * 100 + HLC_VERSION_PATCH)

#endif
