"""Generates the single header as docs/installing.md says, and builds from it alone."""

import os
import re
import shutil
from pathlib import Path

from support import EVERYTHING_PRINTS, HERE, STRICT, attempt, copy_source, expect, expect_equal, follow, run, scratch

COMPILE = [os.environ["CXX"], *STRICT, "-Ivendor"]

with scratch() as top:
    copy_source(top / "source")
    # One header includes another under a false condition, and a later one includes it for certain.
    headers = top / "source/include/hlc"
    (headers / "detail/probe.hpp").write_text("#ifndef PROBE\n#define PROBE\ninline int probe;\n#endif\n")
    (headers / "probe_1.hpp").write_text('#ifndef P1\n#define P1\n#if 0\n#include "detail/probe.hpp"\n#endif\n#endif\n')
    (headers / "probe_2.hpp").write_text('#ifndef P2\n#define P2\n#include "detail/probe.hpp"\n#endif\n')

    shutil.copy(HERE / "everything.cpp", "main.cpp")
    follow("A single header")

    # With headers named, it holds those and the core alone, which is how a target with one thread gets it.
    Path("small/hlc").mkdir(parents=True)
    Path("small/hlc/hlc.hpp").write_text(run("source/scripts/single-header", "lww_register.hpp"))
    expect("HLC_DURABLE_HPP" not in Path("small/hlc/hlc.hpp").read_text(), "it holds a header that was not named")
    Path("small.cpp").write_text("#include <hlc/hlc.hpp>\nhlc::lww_register<int> written;\n")
    run(os.environ["CXX"], *STRICT, "-Ismall", "-DHLC_SINGLE_THREAD", "-fsyntax-only", "small.cpp")
    expect(attempt("source/scripts/single-header", "detail/config.hpp").returncode != 0, "it took a private header")
    shutil.rmtree("source")
    expect_equal(run("./app"), EVERYTHING_PRINTS)

    Path("twice.cpp").write_text("#include <hlc/hlc.hpp>\n#include <hlc/hlc.hpp>\nint* use = &probe;\n"
                                 "std::formatter<hlc::timestamp<hlc::text29>> f;\n")
    Path("other.cpp").write_text("#include <hlc/hlc.hpp>\nint main() {}\n")
    run(*COMPILE, "-fno-exceptions", "-fno-rtti", "twice.cpp", "other.cpp", "-o", "two_units")

    opened = run(*COMPILE, "-M", "other.cpp")
    expect_equal(re.findall(r"\S*\bhlc/\S*\.hpp", opened), ["vendor/hlc/hlc.hpp"])
    expect(not re.search(r"/(nlohmann|fmt)/", opened), f"it includes third-party code:\n{opened}")
