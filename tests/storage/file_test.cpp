// The durable clock on a real file. stress/ and fault_injection/ test crashes and I/O errors.
#include "support/common.hpp"
#include "support/small_fleet.hpp"
#include "support/temporary_directory.hpp"

#include <hlc/durable.hpp>

#ifdef __linux__
#include "support/child.hpp"
#endif

#include <thread>

using namespace test;
using hlc::errc;
namespace fs = std::filesystem;

namespace {

const fs::path fixtures{HLC_FIXTURES};

auto open_clock(const fs::path& path, const hlc::durable_options& durable = {.node = self, .window = 250ms}) {
  return hlc::durable_clock<hlc::manual_source>::open(path, {.max_offset = 5ms}, durable,
                                                      hlc::manual_source{to_time_point(t0)});
}

}  // namespace

TEST_CASE("files of format version 1 open with their whole state") {
  const temporary_directory directory;
  write_file(directory / "closed", read_file(fixtures / "state-v1-closed.hlc"));
  write_file(directory / "crashed", read_file(fixtures / "state-v1-crashed.hlc"));
  CHECK(open_clock(directory / "closed", {.create = false})->tick() == make_timestamp<hlc::text29>(t0, 8));
  CHECK(open_clock(directory / "crashed", {.create = false})->tick() == make_timestamp<hlc::text29>(t0 + 250, 1));
}

TEST_CASE("this release writes the same bytes as the fixtures") {
  const temporary_directory directory;
  {
    auto clk = open_clock(directory / "state");
    clk->reserve(8).value();
    CHECK(read_file(directory / "state") == read_file(fixtures / "state-v1-crashed.hlc"));
  }
  CHECK(read_file(directory / "state") == read_file(fixtures / "state-v1-closed.hlc"));
  CHECK(read_file(directory / "state.lock") == read_file(fixtures / "marked.hlc.lock"));
}

// Release 0.1.0 generated node D66FCAC4 for this packing and wrote the two files. It then issued these timestamps from
// them.
TEST_CASE("a file whose node id the packing truncates resumes with the same timestamps, and keeps the whole id") {
  const auto [fixture, next] = GENERATE(std::pair{"state-v1-cut-node-closed.hlc", 0x1A12F202C7B008C4U},
                                        std::pair{"state-v1-cut-node-crashed.hlc", 0x1A12F202C8F001C4U});
  const temporary_directory directory;
  write_file(directory / "state", read_file(fixtures / fixture));
  const auto reopen_clock = [&](std::optional<hlc::node_id> node) {
    return hlc::durable_clock<hlc::manual_source, small_fleet>::open(
        directory / "state", {.max_offset = 40ms}, {.node = node}, hlc::manual_source{to_time_point(t0)});
  };
  CHECK(reopen_clock({}).value().tick().encode() == next);
  CHECK(reopen_clock(hlc::node_id{0xC4}).value().tick().encode() == next + 0x100);
  CHECK(reopen_clock({}).value().node() == hlc::node_id{0xC4});
  CHECK(get_error_code(reopen_clock(hlc::node_id{0xC5})) == errc::storage_mismatch);
  CHECK(open_clock(directory / "state", {}).value().node() == hlc::node_id{0xD66FCAC4});
}

TEST_CASE("a lost file is detected until its lock file is deleted too") {
  const temporary_directory directory;
  REQUIRE(open_clock(directory / "state")->restore(make_timestamp<hlc::text29>(t0 + 400, 0, peer)));
  fs::remove(directory / "state");
  for (int attempt = 0; attempt < 2; ++attempt) {
    const hlc::error failure = open_clock(directory / "state").error();
    CHECK(failure.code() == errc::storage_missing);
    CHECK(failure.message().find("wait_out_loss, or delete its .lock file") != std::string::npos);
    CHECK(!fs::exists(directory / "state"));
  }
  fs::remove(directory / "state.lock");
  CHECK(open_clock(directory / "state")->tick() == make_timestamp<hlc::text29>(t0, 0));
}

TEST_CASE("wait_out_loss replaces a lost file, and quarantines a corrupt one") {
  const temporary_directory directory;
  const auto reopen_clock = [&] {
    return hlc::durable_clock<>::open(directory / "state", {.max_offset = 50ms}, {.wait_out_loss = true});
  };
  const auto before = [&] {
    auto clk = reopen_clock();
    return clk->receive(make_timestamp<hlc::text29>(clk->tick().physical() + 50, 9, peer)).value();
  }();
  fs::remove(directory / "state");
  CHECK(reopen_clock()->tick() > before);
  for (const auto& [corrupt_content, quarantine_name] :
       {std::pair{"", "state.damaged"}, std::pair{"{}", "state.damaged.2"}}) {
    write_file(directory / "state", corrupt_content);
    CHECK(get_error_code(hlc::durable_clock<hlc::manual_source>::open(
              directory / "state", {.max_offset = 50ms}, {.wait_out_loss = true})) == errc::unsynchronised);
    CHECK(!fs::exists(directory / quarantine_name));
    CHECK(reopen_clock()->tick() > before);
    CHECK((fs::exists(directory / quarantine_name) && read_file(directory / quarantine_name) == corrupt_content));
  }
  write_file(directory / "state", read_file(fixtures / "state-of-a-later-release.hlc"));
  CHECK(get_error_code(reopen_clock()) == errc::storage_mismatch);
}

TEST_CASE("any initialization marker shows a loss, and an empty lock file does not") {
  const temporary_directory directory;
  for (const std::string& marker : {read_file(fixtures / "marked.hlc.lock"), std::string{"A"}, std::string(9, '\0')}) {
    write_file(directory / "state.lock", marker);
    CHECK(get_error_code(open_clock(directory / "state")) == errc::storage_missing);
  }
  write_file(directory / "state.lock", "");
  CHECK(open_clock(directory / "state"));
}

TEST_CASE("opening a file without an initialization marker writes one") {
  const temporary_directory directory;
  write_file(directory / "state", read_file(fixtures / "state-v1-closed.hlc"));
  write_file(directory / "state.lock", "");
  const auto clk = open_clock(directory / "state");
  CHECK(read_file(directory / "state.lock") == read_file(fixtures / "marked.hlc.lock"));
}

TEST_CASE("an invalid file is left unchanged, and the error names its path and the cause") {
  const temporary_directory directory;
  const auto get_rejection = [&](const std::string& bytes, errc code) {
    write_file(directory / "state", bytes);
    const hlc::error failure = open_clock(directory / "state").error();
    CHECK(failure.code() == code);
    CHECK(read_file(directory / "state") == bytes);
    CHECK(failure.message().starts_with((directory / "state").string() + ": "));
    return failure.message().substr((directory / "state").string().size() + 2);
  };
  const std::string valid = read_file(fixtures / "state-v1-closed.hlc");
  CHECK(get_rejection("", errc::storage_damaged) == "the state is truncated: its size is 0 bytes, expected 44");
  CHECK(get_rejection("{}", errc::storage_damaged) ==
        "the data is not a clock's state: it does not start with HLCSTATE");
  CHECK(get_rejection(valid + std::string(100'000, 'x'), errc::storage_damaged) ==
        "the data is not a clock's state: its size exceeds 4096 bytes");
  CHECK(
      get_rejection(valid + '\n', errc::storage_damaged).starts_with("the state is corrupt: the stored checksum is "));
  CHECK(get_rejection(read_file(fixtures / "state-of-a-later-release.hlc"), errc::storage_mismatch) ==
        "the state has format version 2, but this release reads up to 1");
}

TEST_CASE("a path that cannot hold the file is an error") {
  const temporary_directory directory;
  CHECK(get_error_code(open_clock(directory / "absent" / "state")) == errc::storage_failed);
  CHECK(open_clock(directory / "absent" / "state").error().cause());
  CHECK(get_error_code(open_clock(directory.path())) == errc::storage_failed);
  CHECK(get_error_code(open_clock("")) == errc::storage_failed);
  CHECK(get_error_code(open_clock(directory / "state", {.create = false})) == errc::storage_missing);
  CHECK(!fs::exists(directory / "state"));
  CHECK(open_clock(directory / "state"));  // The failed open wrote no initialization marker.
}

TEST_CASE("only one clock has the file open, under any form of its path") {
  const temporary_directory directory;
  const fs::path name{u8"\u00e9tat \u6642"};
  auto opened = open_clock(directory / name);
  {
    auto first = std::move(opened).value();  // The moved-from clock must not keep the lock.
    first.tick();
    CHECK(get_error_code(open_clock(directory / name)) == errc::storage_locked);
    CHECK(get_error_code(open_clock(directory / "." / name)) == errc::storage_locked);
  }
  CHECK(open_clock(directory / name)->tick() == make_timestamp<hlc::text29>(t0, 1));
}

TEST_CASE("a torn temporary file and a change of the working directory have no effect") {
  const temporary_directory directory;
  write_file(directory / "state.new", "torn");
  const fs::path original_directory = fs::current_path();
  fs::current_path(directory.path());
  {
    auto clk = open_clock("state");
    fs::current_path(original_directory);
    clk->tick();
  }
  CHECK(open_clock(directory / "state")->tick() == make_timestamp<hlc::text29>(t0, 1));
}

#ifdef _WIN32
TEST_CASE("a save is retried while another program briefly has the file open", "[threads]") {
  const temporary_directory directory;
  auto clk = open_clock(directory / "state");
  std::ifstream scanner{directory / "state"};  // This prevents a rename over the file.
  REQUIRE(scanner.is_open());
  std::thread scanning{[&] {
    std::this_thread::sleep_for(100ms);
    scanner.close();
  }};
  CHECK(clk->try_tick());
  scanning.join();
}
#endif

#ifdef __linux__

template <class Clock>
static void close_now(hlc::result<Clock>& opened) {
  const Clock closing = std::move(*opened);
}

TEST_CASE("a symbolic link is followed and kept, and a dangling link is not a first open") {
  const temporary_directory directory;
  fs::create_symlink(directory / "state", directory / "link");
  CHECK(get_error_code(open_clock(directory / "link")) == errc::storage_failed);
  open_clock(directory / "state")->tick();
  auto clk = open_clock(directory / "link");
  CHECK(clk->tick() == make_timestamp<hlc::text29>(t0, 1));
  CHECK(fs::is_symlink(directory / "link"));
  CHECK(get_error_code(open_clock(directory / "state")) == errc::storage_locked);
}

TEST_CASE("in a forked child every call fails, and closing neither writes nor unlocks") {
  const temporary_directory directory;
  auto clk = open_clock(directory / "state");
  const auto first = clk->tick();
  const std::string stored = read_file(directory / "state");
  const child forked{[&] {
    bool have_all_failed = true;
    for (const auto code : {get_error_code(clk->try_tick()), get_error_code(clk->observe(first)),
                            get_error_code(clk->receive(first)), get_error_code(clk->observe_all({first})),
                            get_error_code(clk->reserve(2)), get_error_code(clk->restore(first)),
                            get_error_code(clk->unsafe_reset(first)), get_error_code(clk->extend())}) {
      have_all_failed = have_all_failed && code == errc::forked;
    }
    clk = open_clock(directory / "child-state", {});
    return have_all_failed && clk->try_tick();
  }};
  CHECK(forked.succeeded());
  CHECK(read_file(directory / "state") == stored);
  CHECK(get_error_code(open_clock(directory / "state")) == errc::storage_locked);
  CHECK(clk->tick() == make_timestamp<hlc::text29>(t0, 1));
}

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
TEST_CASE("a fork is detected even if no fork handler ran") {
  const temporary_directory directory;
  auto clk = open_clock(directory / "state");
  clk->tick();
  CHECK(child{[&] { return get_error_code(clk->try_tick()) == errc::forked; }, ::_Fork}.succeeded());
  CHECK(clk->try_tick());
}
#endif

TEST_CASE("a call in a forked child fails before it reads the source") {
  struct parent_only_source {
    pid_t parent = ::getpid();
    [[nodiscard]] auto now() const {
      return ::getpid() == parent ? to_time_point(t0) : throw std::logic_error{"read in a child"};
    }
  };
  const temporary_directory directory;
  auto clk = hlc::durable_clock<parent_only_source>::open(directory / "state", {.max_offset = 1s});
  CHECK(child{[&] { return get_error_code(clk->try_tick()) == errc::forked; }}.succeeded());
}

TEST_CASE("a forked child cannot open a clock on its parent's file_storage") {
  const temporary_directory directory;
  auto file = hlc::file_storage::open(directory / "state");
  CHECK(child{[&] {
          return get_error_code(hlc::durable_clock<>::open(std::move(*file), {.max_offset = 1s})) == errc::forked;
        }}.succeeded());
}

TEST_CASE("a clock whose lock file was deleted stays below its successor") {
  const temporary_directory directory;
  auto first = open_clock(directory / "state");
  first->tick();
  fs::remove(directory / "state.lock");
  auto second = open_clock(directory / "state");
  const auto successor_timestamp = second->tick();
  const std::string stored = read_file(directory / "state");
  first->source().advance(249ms);
  CHECK(first->tick() < successor_timestamp);
  first->source().advance(1ms);
  CHECK(get_error_code(first->try_tick()) == errc::storage_locked);
  close_now(first);
  CHECK(read_file(directory / "state") == stored);
}

TEST_CASE("a running child does not keep the file of a closed clock locked") {
  const temporary_directory directory;
  std::array<int, 2> pipe_ends{};
  REQUIRE(::pipe(pipe_ends.data()) == 0);
  auto clk = open_clock(directory / "state");
  const child forked{[&] {
    char signal = 0;
    return ::read(pipe_ends[0], &signal, 1) == 1;
  }};
  close_now(clk);
  CHECK(open_clock(directory / "state"));
  CHECK(::write(pipe_ends[1], "x", 1) == 1);
  CHECK(forked.succeeded());
  for (const int pipe_end : pipe_ends) ::close(pipe_end);
}

#endif
