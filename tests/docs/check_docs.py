"""Checks the manual: every cpp block builds, runs and prints the text block after it, and every link leads to a file
or heading.

Usage: check_docs.py ROOT COMPILER [FLAG...]
"""

import pathlib
import re
import subprocess
import sys
import tempfile

PROGRAM = re.compile(r"^```cpp\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)


def program_faults(page, compiler):
    for block in PROGRAM.finditer(page.read_text(encoding="utf-8")):
        source, expected = block.group(1), block.group(2) or ""
        with tempfile.TemporaryDirectory() as folder:
            built = subprocess.run([*compiler, "-xc++", "-", "-o", "program"], input=source, text=True, cwd=folder,
                                   check=False)
            if built.returncode != 0:
                yield f"does not compile:\n{source}"
                continue
            ran = subprocess.run(["./program"], cwd=folder, capture_output=True, text=True, timeout=60, check=False)
        if (ran.returncode, ran.stdout) != (0, expected):
            yield f"exited with {ran.returncode} and printed\n{ran.stdout}{ran.stderr}instead of\n{expected}"


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.+)", text, re.M)}


def link_faults(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"links to {path}, which does not exist"
        elif anchor and anchor not in anchors(target):
            yield f"links to {path}#{anchor}, which is no heading there"


def untested_cmake(page, root):
    """The packaging tests run the blocks of docs/installing.md, so any other page may only repeat those."""
    tested = (root / "docs/installing.md").read_text(encoding="utf-8")
    for block in re.findall(r"^```cmake\n.*?^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if block not in tested:
            yield f"has CMake code that no test runs:\n{block}"


def main(root, compiler):
    pages = [root / "README.md", root / "CHANGELOG.md", root / "test-vectors/README.md", root / "tests/README.md",
             *sorted((root / "docs").glob("*.md"))]
    faults = [(page, fault) for page in pages
              for fault in [*program_faults(page, compiler), *link_faults(page), *untested_cmake(page, root)]]
    for page, fault in faults:
        print(f"{page.relative_to(root)}: {fault}")
    programs = sum(len(PROGRAM.findall(page.read_text(encoding="utf-8"))) for page in pages)
    print(f"{len(pages)} pages, {programs} programs, {len(faults)} faults")
    return 1 if faults or programs == 0 else 0


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1]), sys.argv[2:]))
