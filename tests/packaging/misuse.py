"""Each mistake fails to compile with a message that says why, and compiles once it is mended: misuse.py COMPILER"""

import re
import sys
from pathlib import Path

from support import ROOT, attempt, expect, run, scratch

COMPILE = [sys.argv[1], "-std=c++23", f"-I{ROOT}/include", "-fsyntax-only", "main.cpp"]
PROGRAM = """#include <hlc/hlc.hpp>
struct integer_source { static std::int64_t now(); };
void use(hlc::clock<hlc::fast_source, hlc::wide96>& ours, hlc::timestamp<hlc::packed64> theirs) { %s; }
"""
CONVERTED = "*hlc::convert<hlc::wide96>(theirs)"

# A statement with a gap, what rightly fills it, what wrongly does, and what the first error and its notes must say.
MISTAKES = [
    ("hlc::clock<%s, hlc::packed64> clk{{.max_offset = hlc::unlimited}}", "std::chrono::system_clock",
     ["std::chrono::steady_clock", "integer_source"], "must return a sys_time"),
    ("hlc::clock<> clk{hlc::node_id{1}, {%s}}", ".max_offset = hlc::unlimited, .on_overflow = hlc::overflow::fail",
     ["", ".on_overflow = hlc::overflow::fail"], "max_offset has no default"),
    ("ours.observe(%s).value()", CONVERTED, ["theirs"], "use hlc::convert"),
    ("static_cast<void>(ours.last() < %s)", CONVERTED, ["theirs"], "use hlc::convert"),
]

with scratch():
    Path("main.cpp").write_text(PROGRAM % "".join(f"{{ {statement % right}; }}" for statement, right, *_ in MISTAKES))
    run(*COMPILE)
    for statement, _, wrongs, words in MISTAKES:
        for wrong in wrongs:
            Path("main.cpp").write_text(PROGRAM % (statement % wrong))
            outcome = attempt(*COMPILE)
            first_error = "".join(re.split(r": (?:fatal )?error: ", outcome.stdout)[:2])
            expect(outcome.returncode != 0 and words in first_error,
                   f"{statement % wrong} should fail and say '{words}':\n{outcome.stdout[:3000]}")
