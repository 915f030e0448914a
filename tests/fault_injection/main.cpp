// The real file_storage on a simulated disk: every fault at every system call, alone and in pairs, with a power failure
// after each call.

#include "../support/require.hpp"
#include "clock_under_test.hpp"
#include "kernel.hpp"
#include "trial.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

namespace test {
namespace {

/// A second fault is injected within this many calls of the first: the rest of that save, and the one that rolls it
/// back.
constexpr std::size_t max_fault_distance = 16;

std::vector<fault> list_faults(system_call call) {
  std::vector<fault> faults{fault::interrupted, fault::error, fault::error_after_effect, fault::process_killed};
  if (call == system_call::read || call == system_call::pwrite) faults.push_back(fault::short_count);
  if (call == system_call::pwrite) faults.push_back(fault::zero_count);
  if (call == system_call::openat || call == system_call::pwrite || call == system_call::fsync ||
      call == system_call::renameat) {
    faults.push_back(fault::disk_full);
  }
  return faults;
}

/// Runs a trial, and another with each fault added at each of `call_count` calls from index `from` on.
void explore_faults(const fault_plan& plan, std::size_t from, std::size_t call_count,
                    std::vector<std::size_t>& trials_by_faults) {
  const std::string description = context;
  const std::vector<system_call> trace = trial{plan}.run();
  ++trials_by_faults[plan.size()];
  if (plan.size() + 1 == trials_by_faults.size()) return;
  for (std::size_t index = from; index < std::min(trace.size(), from + call_count); ++index) {
    for (const fault kind : list_faults(trace[index])) {
      fault_plan extended_plan = plan;
      extended_plan[index] = kind;
      context = description + "with " + fault_names[static_cast<std::size_t>(kind)] + " at call " +
                std::to_string(index) + " (" + call_names[static_cast<std::size_t>(trace[index])] + ") ";
      explore_faults(extended_plan, index + 1, max_fault_distance, trials_by_faults);
    }
  }
}

}  // namespace
}  // namespace test

int main() {
  using namespace test;
  const std::vector<system_call> trace = trial{{}}.run();
  for (std::size_t call = 0; call < call_names.size(); ++call) {
    require(std::ranges::count(trace, static_cast<system_call>(call)) > 0, call_names[call], " was not intercepted");
  }

  std::vector<std::size_t> trials_by_faults(3);
  explore_faults({}, 0, trace.size(), trials_by_faults);
  std::cout << trace.size() << " system calls; " << trials_by_faults[1] << " trials with one fault, "
            << trials_by_faults[2] << " with two\n";
  context.clear();
  trial_coverage.require_all();
  require(std::filesystem::is_empty(get_state_path().parent_path()), "a call reached the real disk");
}
