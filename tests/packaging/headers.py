"""The headers under a strict user's flags: headers.py CHECK COMPILER [THIRD_PARTY_INCLUDE_DIRS...]"""

import os
import re
import resource
import signal
import sys
from pathlib import Path

from support import (EVERYTHING_PRINTS, HERE, ROOT, STRICT, all_headers, attempt, expect, expect_equal,
                     needs_third_party, public_headers, run, scratch)

CHECK, COMPILER, *DIRECTORIES = sys.argv[1:]
THIRD_PARTY = [f"-idirafter{path}" for paths in DIRECTORIES for path in paths.split(";") if path]
IS_CLANG = "clang" in run(COMPILER, "--version")
EXTRA_WARNINGS = ["-Wnrvo", *(["-Wcast-align"] if IS_CLANG else ["-Wuseless-cast", "-Wcast-align=strict"])]
COMPILE = [COMPILER, *STRICT, *EXTRA_WARNINGS, f"-I{ROOT}/include", *THIRD_PARTY, "-DFMT_HEADER_ONLY"]
FMT = ROOT / "include/hlc/interop/fmt.hpp"


def holds(condition):
    Path("probe.cpp").write_text(f"#include <version>\n#if {condition}\nit_holds\n#endif\n")
    return "it_holds" in run(*COMPILE, "-E", "-P", "probe.cpp")


def usable_headers():
    """The public ones, without fmt.hpp where there is no {fmt}."""
    headers = public_headers()
    if not holds("__has_include(<fmt/format.h>)"):
        print("Left out: interop/fmt.hpp, for want of {fmt}")
        headers.remove(FMT)
    return headers


def includes(headers):
    return "".join(f"#include <{header.relative_to(ROOT / 'include')}>\n" for header in headers)


def min_max_macros():
    """Flags that define min and max as <windows.h> does, after every header that is not ours."""
    names = {name for header in all_headers() for name in re.findall(r"^#include (<\S+>)", header.read_text(), re.M)}
    names = sorted(names - {"<intrin.h>"} | {"<functional>", "<iostream>"})
    Path("macros.hpp").write_text("".join(f"#if __has_include({name})\n#include {name}\n#endif\n" for name in names) +
                                  "#define min(a, b) (((a) < (b)) ? (a) : (b))\n"
                                  "#define max(a, b) (((a) > (b)) ? (a) : (b))\n")
    return ["-include", "macros.hpp"]


def prepare_two_units():
    """Returns the arguments for two translation units, each of which includes every header."""
    headers = usable_headers()
    Path("all.hpp").write_text(includes(headers))
    return (["-include", "all.hpp", HERE / "everything.cpp"],
            ["-include", "all.hpp", *(["-DWITH_FMT"] if FMT in headers else []), HERE / "third_party.cpp"])


def alone():
    """CMake's header set verification covers the headers that need no third-party code."""
    for header in filter(needs_third_party, usable_headers()):
        Path("alone.cpp").write_text(includes([header]))
        run(*COMPILE, "-fsyntax-only", "alone.cpp")


def old_standard():
    """Whichever header comes first, C++20 gets hlc's one error and no other. version.hpp needs nothing newer."""
    for header in public_headers():
        if header.name != "version.hpp":
            Path("old.cpp").write_text(includes([header]))
            errors = re.findall(r"(?:error|warning): .*", attempt(*COMPILE, "-std=c++20", "-fsyntax-only", "old.cpp").stdout)
            expect(len(errors) == 1 and "hlc needs C++23" in errors[0], f"{header} gives {errors[:3]}")


def macros():
    """This also covers C++26, to save a compilation; the other checks use C++23."""
    for unit in prepare_two_units():
        run(*COMPILE, *min_max_macros(), "-std=c++26", "-fsyntax-only", *unit)


def no_exceptions():
    """Two translation units with every header must link with no library named."""
    first, second = prepare_two_units()
    flags = ["-fno-exceptions", "-fno-rtti"]
    # Optimised, because some warnings come only from the optimiser.
    run(*COMPILE, *flags, "-O2", "-c", *first, "-o", "first.o")
    run(*COMPILE, *flags, "-c", *second, "-o", "second.o")
    run(COMPILER, "first.o", "second.o", "-o", "app")
    expect_equal(run("./app"), EVERYTHING_PRINTS)
    # Some toolchains add libatomic unasked, so linking alone does not show that nothing needs it.
    expect_equal(re.findall(r"\b__atomic_\w+", run(os.environ["NM"], "-u", "first.o", "second.o")), [])

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    death = attempt("./app", "read-an-error")
    expect_equal(death.returncode, -signal.SIGABRT)
    expect(re.search(r"hlc.*\b29\b", death.stdout) and re.search(r"\b5\b", death.stdout),
           f"the last words do not give both lengths: {death.stdout!r}")


def inlining():
    """Whether g++ rejects a forced inline depends on the level. -Os forces none."""
    for level in ["-O1"] if IS_CLANG else ["-Og", "-O1", "-O2"]:
        run(*COMPILE, level, "-c", HERE / "indirect.cpp")


def mixed_threading():
    """Files that disagree on HLC_SINGLE_THREAD do not link, even if the clock is hidden in a type of the user's."""
    common = "#include <hlc/hlc.hpp>\nstruct app { hlc::clock<> clk; };\n"
    Path("main.cpp").write_text(common + "int serve(app*);\nint main() { return serve(nullptr); }\n")
    Path("serve.cpp").write_text(common + "int serve(app*) { return 0; }\n")
    run(*COMPILE, "-DHLC_SINGLE_THREAD", "-c", "main.cpp")
    run(*COMPILE, "-DHLC_SINGLE_THREAD", "main.o", "serve.cpp")
    refusal = attempt(*COMPILE, "main.o", "serve.cpp")
    expect(refusal.returncode != 0 and "HLC_SINGLE_THREAD" in refusal.stdout, refusal.stdout)


def arm64ec():
    """ARM64EC defines x86-64's macros, and has none of its instructions."""
    Path("ours.cpp").write_text(re.sub(r"#include .*", "", "".join(header.read_text() for header in all_headers())))
    code = run(COMPILER, "-std=c++23", "-w", "-D__x86_64__", "-D__arm64ec__", "-E", "-P", "ours.cpp")
    expect_equal(re.findall(r"__builtin_ia32\w+|_mm_\w+|cpuid", code), [])


def module_exports():
    """module/hlc.cppm exports exactly the public names in clang's syntax tree of the headers."""
    Path("all.cpp").write_text(includes(header for header in public_headers() if not needs_third_party(header)))
    tree = run(*COMPILE, "-w", "-fsyntax-only", "-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=hlc", "all.cpp")
    declared, namespaces = set(), []
    for indent, kind, details in re.findall(r"^([|` -]*)(\w+Decl) 0x\w+ (.*)", tree, re.M):
        depth = len(indent) // 2
        if depth > len(namespaces):  # a member or a local variable
            continue
        del namespaces[depth:]
        name = re.search(r"> \S+ (?:(?:implicit|used|referenced|constexpr|class|struct) )*(\S+)", details)
        if kind == "NamespaceDecl":
            namespaces.append(name[1])
        elif namespaces and "detail" not in namespaces and is_new_name(kind, details):
            declared.add("::".join([*namespaces, name[1]]))
    exported = set(re.findall(r"^using (hlc::\S+);", (ROOT / "module/hlc.cppm").read_text(), re.M))
    expect(declared <= exported, f"module/hlc.cppm does not export {sorted(declared - exported)}")
    expect(exported <= declared, f"module/hlc.cppm exports names that are not public: {sorted(exported - declared)}")


def is_new_name(kind, details):
    """False for a specialization, a deduction guide, and a definition outside its class or namespace."""
    return not re.search("StaticAssert|Specialization", kind) and not re.search("^parent |<deduction guide", details)


with scratch():
    globals()[CHECK]()
