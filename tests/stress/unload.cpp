// A library opens the process's first durable clock and is unloaded. A fork must still be detected by a later clock.
// This file is both the library and the program that loads it.

#include "../support/require.hpp"

#include <hlc/durable.hpp>
#include <support/child.hpp>
#include <support/memory_storage.hpp>

#include <dlfcn.h>

#include <chrono>

namespace {

auto open_clock(test::disk& medium) {
  return hlc::durable_clock<>::open(test::memory_storage{&medium}, {.max_offset = std::chrono::seconds{1}});
}

}  // namespace

#ifndef HLC_LIBRARY_PATH

extern "C" bool open_library_clock() {
  test::disk medium;
  return open_clock(medium).has_value();
}

#else

int main() {
  using test::require;
  void* library = ::dlopen(HLC_LIBRARY_PATH, RTLD_NOW);
  require(library != nullptr, "the library did not load");
  require(reinterpret_cast<bool (*)()>(::dlsym(library, "open_library_clock"))(), "the library's clock did not open");
  ::dlclose(library);
  require(::dlopen(HLC_LIBRARY_PATH, RTLD_NOW | RTLD_NOLOAD) == nullptr, "the library was not unloaded");

  test::disk medium;
  auto clk = open_clock(medium).value();
  const test::child forked{[&] {
    const auto issued = clk.try_tick();
    return !issued && issued.error().code() == hlc::errc::forked;
  }};
  require(forked.succeeded(), "the call in the child did not fail with errc::forked");
  require(clk.try_tick().has_value(), "the call in the parent failed");
}

#endif
