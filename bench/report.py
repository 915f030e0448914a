"""Runs the programs that bench/run built, and prints their figures as one Markdown table.

Usage: report.py PATTERN COMPILER...
"""

import collections
import json
import pathlib
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time

ROOT = pathlib.Path(__file__).resolve().parent.parent
REPETITIONS = 7
# These rows vary by their nature. In the others, a slow repetition means that something else had part of the core.
UNSTEADY = re.compile("thread|rare")
STANDARD = "compile, four standard headers"
INCLUDING = "compile, a program that includes"
IMPORTING = "compile, a program that imports"
PROGRAM = """int main() {
  hlc::clock<> clk{hlc::node_id{1}, {.max_offset = hlc::unlimited}};
  const auto remote = hlc::timestamp<>::parse("001791792000123-000A-3F2A9C1B").value();
  return clk.receive(remote).value() < clk.tick() ? 0 : 1;
}
"""
# Each row's source and baseline.
COMPILED = {
    STANDARD: ("#include <atomic>\n#include <chrono>\n#include <string>\n#include <thread>\n", ""),
    "compile, hlc.hpp": ("#include <hlc/hlc.hpp>\n", STANDARD),
    INCLUDING: ("#include <hlc/hlc.hpp>\n" + PROGRAM, ""),
    IMPORTING: ("import hlc;\n" + PROGRAM, INCLUDING),
}


def run(compiler, *arguments):
    folder = ROOT / "build/bench" / pathlib.Path(compiler).name
    return subprocess.run([folder / "bench/hlc_bench", *arguments], cwd=folder, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def choose(pattern, compiler):
    """The table's rows, or those that match and their baselines, in order. Each maps to its baseline, or to None."""
    listed = [line.split("|")[:3] for line in run(compiler, "--benchmark_list_tests").splitlines()]
    listed += [(name, baseline, "table") for name, (_, baseline) in COMPILED.items()]
    wanted = {each for name, rival, where in listed if (re.search(pattern, name) if pattern else where == "table")
              for each in (name, rival)}
    rows = {name: rival for name, rival, _ in listed if name in wanted}
    return {name: rival if rival in rows and rival != name else None for name, rival in rows.items()}


def time_to_compile(compiler, source, directory, *flags):
    start = time.perf_counter_ns()
    subprocess.run([compiler, "-std=c++23", "-O2", f"-I{ROOT}/include", *flags, "-c", source, "-ooutput.o"],
                   cwd=directory, check=True)
    return time.perf_counter_ns() - start


def measure_compilation(names, compiler, is_clang):
    """Each row's repetitions in nanoseconds. The module is built once beforehand, as a project builds it."""
    export_flag = "-fmodule-output=hlc.pcm" if is_clang else "-fmodules"
    import_flag = "-fmodule-file=hlc=hlc.pcm" if is_clang else "-fmodules"
    times = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        if IMPORTING in names:
            time_to_compile(compiler, ROOT / "module/hlc.cppm", directory, export_flag)
        for name in names * REPETITIONS:
            pathlib.Path(directory, "main.cpp").write_text(COMPILED[name][0])
            flags = [import_flag] if name == IMPORTING else []
            times[name].append(time_to_compile(compiler, "main.cpp", directory, *flags))
    return times


def measure(rows, compiler):
    """Each row's repetitions in nanoseconds, and what the program says of its build and its machine."""
    times = collections.defaultdict(list)
    # Google Benchmark prints nothing unless a row runs, and the compile rows are not its own.
    names = "|".join(re.sub(r"([().])", r"\\\1", name) for name in rows)
    results = json.loads(run(compiler, f"--benchmark_filter=^({names}|floor, call)[|]", "--benchmark_format=json",
                             f"--benchmark_repetitions={REPETITIONS}", "--benchmark_enable_random_interleaving=true"))
    for result in results["benchmarks"]:
        if result["run_type"] == "iteration":
            times[result["name"].split("|")[0]].append(result["real_time"])
    is_clang = results["context"]["compiler"].startswith("clang")
    times.update(measure_compilation([name for name in COMPILED if name in rows], compiler, is_clang))
    return times, results["context"]


def figure(value):
    return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f}"


def typical(name, times):
    return statistics.median(times) if UNSTEADY.search(name) else min(times)


def time_cell(name, times):
    value = typical(name, times)
    scale, unit = (1e6, "ms") if value >= 1e6 else (1e3, "µs") if value >= 1e3 else (1, "ns")
    spread = f" ({figure(min(times) / scale)} to {figure(max(times) / scale)})" if UNSTEADY.search(name) else ""
    return f"{figure(value / scale)} {unit}{spread}"


def processor():
    info = pathlib.Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.*)", info.read_text(), re.M) if info.exists() else None
    return model[1] if model else platform.machine()


def main(pattern, compilers):
    rows = choose(pattern, compilers[0])
    if not rows:
        sys.exit(f"No row matches {pattern}")
    runs, contexts = zip(*(measure(rows, compiler) for compiler in compilers))
    titles = [context["compiler"] for context in contexts]
    table = [["Call", *titles, "Against", *(f"Speed ratio, {title}" for title in titles)]]
    table.append(["---"] * len(table[0]))
    for name, rival in rows.items():
        ratios = [figure(typical(rival, times[rival]) / typical(name, times[name])) if rival else "" for times in runs]
        against = (rival or "").removeprefix(name.split(", ")[0] + ", ")
        table.append([name, *(time_cell(name, times[name]) for times in runs), against, *ratios])
    print(f"Measured on {processor()} with {contexts[0]['num_cpus']} cores, where the fast path of `fast_source` is "
          f"{contexts[0]['cycle_counter']}.\n")
    print("\n".join(f"| {' | '.join(cells)} |" for cells in table))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
