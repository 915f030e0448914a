#ifndef HLC_TESTS_SUPPORT_PRECOMPILED_HPP
#define HLC_TESTS_SUPPORT_PRECOMPILED_HPP

// Compiled once for all the tests. A test that sets one of hlc's macros must do so in a file X_test.cmake, which turns
// this header off.
#include "catch.hpp"

#include <hlc/hlc.hpp>
#include <hlc/interop/ostream.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <compare>
#include <concepts>
#include <condition_variable>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <print>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

// libstdc++ 16 ships std::format's engine compiled for C++20 only. Under C++23, instantiating it takes about two
// seconds for each file that prints a duration, so precompiled.cpp does that once.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE == 16
#define HLC_TEST_FORMAT_ENGINE(Char)                                                \
  template std::__format::_Sink_iter<Char> std::__format::__do_vformat_to<Char, 1>( \
      std::__format::_Sink_iter<Char>, std::basic_string_view<Char>, std::__format::__format_context<Char>&)
extern HLC_TEST_FORMAT_ENGINE(char);
extern HLC_TEST_FORMAT_ENGINE(wchar_t);
#endif

#endif
