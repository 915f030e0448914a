"""What the packaging tests share: commands, checks, a scratch directory and the manual's code."""

import contextlib
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
STRICT = "-std=c++23 -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wundef -Werror".split()
# everything.cpp ticks, reserves three stamps and receives, all in one millisecond, so each counter ends at 4.
EVERYTHING_PRINTS = "001791792000123-0004-3F2A9C1B\n001791792000123-0004\n00000001791792000123-00000004\n"

# The generator of the single header defines which headers are public, and which need third-party code.
GENERATOR = runpy.run_path(str(ROOT / "scripts/single-header"))
INCLUDE, SIBLING, THIRD_PARTY = GENERATOR["INCLUDE"], GENERATOR["SIBLING"], GENERATOR["THIRD_PARTY"]
public_headers, needs_third_party = GENERATOR["public_headers"], GENERATOR["needs_third_party"]


def all_headers():
    return sorted(INCLUDE.rglob("*.hpp"))


def expect(condition, complaint):
    if not condition:
        sys.exit(f"FAILED: {complaint}")


def expect_equal(actual, expected):
    expect(actual == expected, f"expected {expected!r}, got {actual!r}")


def attempt(*command):
    """Runs a command that may fail. Its two streams are merged in `stdout`."""
    words = [str(word) for word in command]
    print("$", shlex.join(words), flush=True)
    return subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          encoding="utf-8", errors="replace", env={**os.environ, "LC_ALL": "C"}, check=False)


def run(*command):
    done = attempt(*command)
    expect(done.returncode == 0, f"exit status {done.returncode}\n{done.stdout}")
    return done.stdout


@contextlib.contextmanager
def scratch():
    """Works in a new directory outside the checkout."""
    with tempfile.TemporaryDirectory(prefix="hlc-test-") as directory:
        os.chdir(directory)
        try:
            yield Path.cwd()
        finally:
            os.chdir(ROOT)


def copy_source(target):
    """Copies what a user of the library needs, and names the copy in HLC_SOURCE."""
    for folder in "cmake", "include", "module", "scripts", "test-vectors":
        shutil.copytree(ROOT / folder, target / folder)
    for file in "CMakeLists.txt", "LICENSE", "conanfile.py":
        shutil.copy(ROOT / file, target)
    os.environ["HLC_SOURCE"] = str(target)


def manual(heading, language):
    """The block in that language under that heading of docs/installing.md."""
    sections = re.split(r"^#{2,} (.+)\n", (ROOT / "docs/installing.md").read_text(), flags=re.M)
    text = dict(zip(sections[1::2], sections[2::2]))[heading]
    (block,) = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    return block


def follow(heading):
    """Runs the manual's commands under that heading."""
    return run("sh", "-euc", manual(heading, "sh"))
