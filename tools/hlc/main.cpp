// The hlc program: decodes timestamps, and shows a durable clock's persisted state.

#include "explain.hpp"
#include "inspect.hpp"
#include "output.hpp"
#include "readers.hpp"

#include <hlc/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <format>
#include <ranges>
#include <string>
#include <system_error>
#include <vector>

namespace {

constexpr int failure_status = 1;
constexpr int usage_error_status = 2;

/// The arguments as CLI::App::parse takes them: in reverse order, without the program's name.
std::vector<std::string> prepare_arguments(int argc, char** argv) {
  std::vector<std::string> arguments{argv + std::min(argc, 1), argv + argc};
  // CLI11 would split "[1.5,2]" as a list. A trailing space prevents that, and explain ignores it.
  for (auto argument = std::ranges::find(arguments, "explain"); argument != arguments.end(); ++argument) {
    if (argument->ends_with(']')) *argument += ' ';
  }
  std::ranges::reverse(arguments);
  return arguments;
}

bool explain_values(const std::vector<std::string>& values, const std::string& system_filter, bool as_json) {
  if (values.empty()) return cli::explainer{system_filter, as_json}.explain_standard_input();
  bool is_success = true;
  for (const std::string& value : values) {
    if (!cli::explainer{system_filter, as_json}.explain_argument(value)) is_success = false;
  }
  return is_success;
}

int run_command(int argc, char** argv) {
  CLI::App app{"Decodes the timestamps of hybrid logical clocks, and shows a durable clock's persisted state.", "hlc"};
  app.set_version_flag("--version",
                       std::format("hlc {}.{}.{}", HLC_VERSION_MAJOR, HLC_VERSION_MINOR, HLC_VERSION_PATCH));
  app.require_subcommand(0, 1);

  const auto systems =
      cli::get_readers() | std::views::transform(&cli::reader::system) | std::ranges::to<std::vector>();
  std::string system_filter;
  std::vector<std::string> values;
  CLI::App* explain = app.add_subcommand("explain", "Print the UTC time, counter and node of each timestamp");
  explain->add_option("VALUE", values, "Timestamps, or text that contains them. The default is standard input");
  explain->add_option("--as", system_filter, "The system that wrote them. By default every plausible reading is listed")
      ->transform(CLI::IsMember{systems, CLI::ignore_case});
  explain->footer(
      "Inside other text, a number needs 15 digits, and a node ends at a space, quote, comma or bracket.\n"
      "With --as, a number by itself may have any date. A line over 1 MiB ends the input with an error.\n"
      "Hex is read as printf, SQLite and PostgreSQL show it.\n"
      "In JSON, canonical is what to_string writes, and physical is a string because many readers round large "
      "numbers.\n"
      "Output is printable ASCII, escaped as in JSON. Bytes that are not UTF-8 are shown as \\ufffd.");

  std::string path;
  CLI::App* inspect = app.add_subcommand("inspect", "Show a durable clock's state, without locking or changing it");
  inspect->add_option("FILE", path, "The path that the clock was opened with")->required();

  bool as_json = false;
  for (CLI::App* command : {&app, explain, inspect}) {
    command->add_flag("--json", as_json, "Print one line of JSON for each timestamp or file");
  }

  try {
    app.parse(prepare_arguments(argc, argv));
    if (app.get_subcommands().empty()) throw CLI::RequiredError{"A command, explain or inspect,"};
  } catch (const CLI::Success& request) {  // --help or --version
    return app.exit(request);
  } catch (const CLI::ParseError& failure) {
    cli::print_error(std::format("{}; see --help", failure.what()));
    return usage_error_status;
  }

  const bool is_success =
      inspect->parsed() ? cli::inspect(path, as_json) : explain_values(values, system_filter, as_json);
  return is_success ? 0 : failure_status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int status = run_command(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  } catch (const std::system_error&) {
    if (std::ferror(stdout) == 0) throw;  // Only a failed write by std::print is expected here.
  }
  cli::print_error("cannot write to standard output");
  return failure_status;
}
