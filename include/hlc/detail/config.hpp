#ifndef HLC_DETAIL_CONFIG_HPP
#define HLC_DETAIL_CONFIG_HPP

// A missing file stops the compiler. After an #error it would go on, and bury the message under a thousand others.
#if __cplusplus <= 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG > 202002L)
#include <hlc needs C++23 or later: compile with -std=c++23>
#endif

// A common path is inlined whole, and only stays small if the rare paths are kept out of it.
// A build for size leaves the choice to the compiler.
#if defined(__GNUC__) || defined(__clang__)
#ifdef __OPTIMIZE_SIZE__
#define HLC_INLINE inline
#else
#define HLC_INLINE [[gnu::always_inline]] inline
#endif
#define HLC_NOINLINE [[gnu::noinline]]
#define HLC_COLD [[gnu::noinline, gnu::cold]]
#else
#define HLC_INLINE __forceinline
#define HLC_NOINLINE __declspec(noinline)
#define HLC_COLD __declspec(noinline)
#endif

// This changes a clock's mangled name, so that files which disagree on HLC_SINGLE_THREAD cannot share one.
#if defined(HLC_SINGLE_THREAD) && defined(__GNUC__)
#define HLC_THREADING_ABI [[gnu::abi_tag("single_thread")]]
#else
#define HLC_THREADING_ABI
#endif

// A function that users name is not forced under g++, which makes an error of any call that it cannot inline, such as
// one through a pointer or from a caller with another target.
#if defined(__GNUC__) && !defined(__clang__)
#define HLC_PUBLIC_INLINE inline
#else
#define HLC_PUBLIC_INLINE HLC_INLINE
#endif

#endif
