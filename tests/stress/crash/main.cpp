// Repeatedly kills a process that issues timestamps on a real file, while its wall clock steps in both directions.
// Every run must exceed all that earlier runs issued or observed. HLC_CRASHES sets the number of kills.

#include "../../support/coverage_counter.hpp"
#include "../../support/random_generator.hpp"
#include "../../support/require.hpp"
#include "issue_log.hpp"
#include "process_under_test.hpp"

#include <support/child.hpp>
#include <support/seed.hpp>
#include <support/temporary_directory.hpp>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>

namespace test {
namespace {

constexpr std::array situations{"killed in a first open",
                                "killed in a later open",
                                "killed while saving an upper bound",
                                "killed in a save during which another thread issued",
                                "killed between saves",
                                "killed with a temporary file on disk",
                                "restarted with the wall time behind the last timestamp",
                                "runs with a backward step",
                                "runs with a forward step"};
coverage_counter<situations> coverage;

template <class P>
void run_until_killed(const std::filesystem::path& path, issue_log& log, const kill_plan& plan, std::uint64_t seed) {
  std::cout.flush();
  const pid_t child = ::fork();
  require(child >= 0, "fork failed");
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    process_under_test<P>{log, plan}.run(path, seed);
  }
  int status = 0;
  require(::waitpid(child, &status, 0) == child, "waitpid failed");
  require(!log.has_violation && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "the process reported a violation");
}

/// Crashes on one new file, and returns how many calls succeeded on it.
template <class P>
std::uint64_t crash_repeatedly(std::uint64_t crash_count, random_generator& random) {
  const test::temporary_directory directory;
  auto& log = test::shared_with_children<issue_log>();
  for (std::uint64_t run_index = 0; run_index < crash_count; ++run_index) {
    const bool is_first_open = !log.was_ever_opened;
    log.is_open = log.is_saving = log.has_stepped_backward = log.has_stepped_forward = false;
    log.step_wall_clock(random, random.one_in(5));
    coverage.count("restarted with the wall time behind the last timestamp",
                   log.wall_time_us / 1000 < log.get_greatest().physical);

    const kill_plan plan =
        kill_plan::generate(random, run_index == 0 ? phase::opening : static_cast<phase>(random.below(3)));
    run_until_killed<P>(directory / "state", log, plan, random.any());

    coverage.count("killed in a first open", !log.is_open && is_first_open);
    coverage.count("killed in a later open", !log.is_open && !is_first_open);
    coverage.count("killed while saving an upper bound", log.is_open && log.is_saving);
    coverage.count("killed in a save during which another thread issued", log.is_saving && log.has_issued_during_save);
    coverage.count("killed between saves", log.is_open && !log.is_saving);
    coverage.count("killed with a temporary file on disk", std::filesystem::exists(directory / "state.new"));
    coverage.count("runs with a backward step", log.has_stepped_backward);
    coverage.count("runs with a forward step", log.has_stepped_forward);
  }

  // The last crash needs a restart too.
  const auto reopened = process_under_test<P>::open(log, *hlc::file_storage::open(directory / "state"));
  require(to_hybrid_time(reopened.last()) >= log.get_greatest(), "the last restart resumed below an issued timestamp");
  return log.call_count;
}

}  // namespace
}  // namespace test

int main() {
  using namespace test;
  constexpr std::uint64_t crashes_per_file = 20;
  constexpr std::array packings{crash_repeatedly<hlc::text29>, crash_repeatedly<hlc::packed64>,
                                crash_repeatedly<hlc::wide96>};
  random_generator random{test::get_seed()};
  const std::uint64_t crash_count = test::get_setting("HLC_CRASHES", 200);
  std::uint64_t call_count = 0;
  for (std::uint64_t completed_count = 0; completed_count < crash_count; completed_count += crashes_per_file) {
    context = "on file " + std::to_string(completed_count / crashes_per_file);
    call_count += packings[completed_count / crashes_per_file % packings.size()](
        std::min(crashes_per_file, crash_count - completed_count), random);
  }
  std::cout << crash_count << " crashes, " << call_count << " calls checked\n";
  coverage.require_all();
}
