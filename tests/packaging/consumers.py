"""Takes one route of docs/installing.md, with that page's own lines: consumers.py ROUTE [ARGUMENT]"""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from support import (EVERYTHING_PRINTS, HERE, ROOT, attempt, copy_source, expect, expect_equal, follow, manual, run,
                     scratch)

# The copy of the source gets a patch level that is written nowhere else, which every package must then report.
HEADER = (ROOT / "include/hlc/version.hpp").read_text()
MAJOR, MINOR = (int(re.search(rf"HLC_VERSION_{part} (\d+)", HEADER)[1]) for part in ("MAJOR", "MINOR"))
PATCH = 87
VERSION = f"{MAJOR}.{MINOR}.{PATCH}"


def set_up(top):
    copy_source(top / "source")
    (top / "source/include/hlc/version.hpp").write_text(re.sub(r"(HLC_VERSION_PATCH) \d+", rf"\1 {PATCH}", HEADER))
    for name in list(os.environ):
        if name.startswith(("GIT_", "CONAN_", "PKG_CONFIG_")) or name in ("CXXFLAGS", "CMAKE_BUILD_TYPE", "DESTDIR"):
            del os.environ[name]
    os.environ["CMAKE_GENERATOR"] = "Unix Makefiles"  # which adds no flags for scanning modules
    os.environ.update(CMAKE_EXPORT_COMPILE_COMMANDS="ON", GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    (top / "project").mkdir()
    os.chdir(top / "project")
    shutil.copy(HERE / "consumer.cpp", "main.cpp")


def write_project(*blocks):
    lines = ["cmake_minimum_required(VERSION 4.4)", "project(consumer CXX)", *blocks]
    Path("CMakeLists.txt").write_text("\n".join([*lines, f'include("{HERE}/inspect.cmake")\n']))


def seen(name):
    return Path("build/seen", name).read_text()


def check_app(path):
    expect_equal(run(path), f"{MAJOR * 10000 + MINOR * 100 + PATCH} 099999999999999-000A-3F2A9C1B\n")


def check_vectors(path, home):
    expect(home.resolve() in Path(path).resolve().parents, f"{path} is not in {home}")
    for copy, name in (Path(path), "hlc.json"), (Path(path).with_name("protocol.json"), "protocol.json"):
        expect(copy.read_bytes() == (ROOT / "test-vectors" / name).read_bytes(), f"{copy} is not the vectors")


def check_nothing_else_came(home):
    """Beyond what CMake gives any program, the compiler got hlc's include path and at most a standard."""
    (entry,) = json.loads(Path("build/compile_commands.json").read_text())
    words = shlex.split(entry["command"].replace("-isystem ", "-I"))
    flags = [word for word in words[1:words.index("-o")] if word != "-std=gnu++23"]
    expect_equal(flags, [f"-I{home}/include"])
    expect_equal(seen("LINKED"), "")
    expect_equal(seen("TESTS"), "")
    expect_equal(list(Path("build").glob("CPack*")), [])
    run("cmake", "--install", "build", "--prefix", Path("unwanted").resolve())
    expect_equal(list(Path("unwanted").rglob("*")), [])


def forget_source():
    shutil.rmtree(os.environ["HLC_SOURCE"])
    shutil.rmtree("hlc-build", ignore_errors=True)


def install_and_move(heading="Install to a prefix"):
    first, moved = Path("../first").resolve(), Path("../moved/elsewhere").resolve()
    os.environ["HLC_PREFIX"] = str(first)
    follow(heading)
    forget_source()
    moved.parent.mkdir()
    first.rename(moved)
    os.environ["HLC_PREFIX"] = str(moved)
    return moved


def use_prefix(prefix):
    write_project(manual("find_package", "cmake"))
    follow("find_package")
    check_app("build/app")
    check_vectors(seen("HLC_TEST_VECTORS"), prefix)
    check_nothing_else_came(prefix)
    expect_equal(seen("hlc_VERSION"), VERSION)
    expect_equal([seen("BUILDSYSTEM_TARGETS"), seen("IMPORTED_TARGETS"), seen("PACKAGES")], ["app", "hlc::hlc", "hlc"])


def include_path():
    """The source is a copy, so this also shows that a copied folder works."""
    follow("Include path")
    check_app("./app")


def configure_with_repository():
    source = Path(os.environ["HLC_SOURCE"])
    for step in "init", "add .", "commit -m Release", "tag release":
        run("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid", *step.split())
    run("cmake", "-S", ".", "-B", "build", f"-DHLC_REPOSITORY={source.as_uri()}", "-DHLC_REVISION=release")


def fetch_content():
    write_project(manual("FetchContent", "cmake"))
    configure_with_repository()
    run("cmake", "--build", "build")
    check_app("build/app")
    clone = Path("build/_deps/hlc-src").resolve()
    check_vectors(seen("HLC_TEST_VECTORS"), clone)
    check_nothing_else_came(clone)
    expect_equal([seen("BUILDSYSTEM_TARGETS"), seen("IMPORTED_TARGETS"), seen("PACKAGES")], ["app;hlc", "", ""])

    # Asked for, the install rules come, and still leave CPack to the consumer.
    run("cmake", "build", "-DHLC_INSTALL=ON")
    run("cmake", "--install", "build", "--prefix", Path("wanted").resolve())
    expect(Path("wanted/include/hlc/hlc.hpp").exists(), "HLC_INSTALL installed no headers")
    expect_equal(list(Path("build").glob("CPack*")), [])


def find_package():
    use_prefix(install_and_move())
    for version in f"{MAJOR}.{MINOR}.{PATCH + 1}", f"{MAJOR}.{MINOR + 1}", f"{MAJOR}.{abs(MINOR - 1)}":
        write_project(f"find_package(hlc {version} REQUIRED)")
        refusal = attempt("cmake", "build")
        expect(refusal.returncode != 0 and f"version: {VERSION}" in refusal.stdout, refusal.stdout)


def absolute_include():
    """Some distributions put headers outside the prefix."""
    prefix, headers = Path("../prefix").resolve(), Path("../headers").resolve()
    run("cmake", "-S", os.environ["HLC_SOURCE"], "-B", "hlc-build", "-DHLC_BUILD_TESTS=OFF", "-DHLC_BUILD_EXAMPLES=OFF",
        f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DCMAKE_INSTALL_INCLUDEDIR={headers}")
    run("cmake", "--install", "hlc-build")
    forget_source()
    os.environ["HLC_PREFIX"] = str(prefix)
    write_project(manual("find_package", "cmake"))
    follow("find_package")
    check_app("build/app")


def pkg_config():
    prefix = install_and_move()
    follow("pkg-config")
    check_app("./app")
    os.environ["PKG_CONFIG_PATH"] = str(prefix / "share/pkgconfig")
    expect_equal(run("pkg-config", "--modversion", "hlc").strip(), VERSION)
    (flag,) = run("pkg-config", "--cflags", "--libs", "hlc").split()
    expect_equal(Path(flag.removeprefix("-I")).resolve(), prefix / "include")
    check_vectors(run("pkg-config", "--variable=test_vectors", "hlc").strip(), prefix)


def archive():
    follow("An archive")
    forget_source()
    run("cmake", "-E", "tar", "xf", f"hlc-{VERSION}.tar.gz")
    prefix = Path(f"hlc-{VERSION}").resolve()
    expect_equal(sorted(str(path.relative_to(prefix)) for path in prefix.glob("*/*")),
                 ["include/hlc", "share/cmake", "share/doc", "share/hlc", "share/pkgconfig"])
    os.environ["HLC_PREFIX"] = str(prefix)
    use_prefix(prefix)


def conan():
    home = Path("../conan").resolve()
    home.mkdir()
    (home / "remotes.json").write_text('{"remotes": []}')
    os.environ["CONAN_HOME"] = str(home)
    write_project(manual("find_package", "cmake"))
    Path("conanfile.txt").write_text(manual("Conan", "ini"))
    (home / "settings_user.yml").write_text(manual("Conan", "yaml"))
    follow("Conan")
    check_app("build/app")
    check_vectors(seen("HLC_TEST_VECTORS"), home)
    expect_equal(seen("hlc_VERSION"), VERSION)
    refusal = attempt("conan", "install", ".", "--output-folder", "old", "-s", "compiler.cppstd=20")
    expect(refusal.returncode != 0 and "required C++ standard (23)" in refusal.stdout, refusal.stdout)


def use_compiler_for_modules(compiler):
    # clang-scan-deps finds clang's configuration file only beside the real program, not beside a symbolic link to it.
    real_path = Path(compiler).resolve()
    if real_path.name.startswith("clang"):
        compiler = str(real_path.with_name("clang++"))
    os.environ.update(CXX=compiler, CMAKE_GENERATOR="Ninja")


def module_fetch_content(compiler):
    use_compiler_for_modules(compiler)
    shutil.copy(HERE / "everything.cpp", "main.cpp")
    write_project("add_compile_definitions(HLC_IMPORT)", manual("The module", "cmake"))
    configure_with_repository()
    run("cmake", "--build", "build")
    expect_equal(run("build/app"), EVERYTHING_PRINTS)


def module_find_package(compiler):
    use_compiler_for_modules(compiler)
    prefix = install_and_move("The module")
    run("cmake", "-S", HERE / "module", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    for variant in "direct", "wrapped":
        run(f"build/compare_{variant}")
        expect_equal(run(f"build/print_{variant}"), "000000000000007-0002-00000001  00000001 invalid_length false\n")
    run("build/clocks")


def conformance(json_dir):
    shutil.copy(ROOT / "examples/conformance.cpp", ".")
    write_project(manual("find_package", "cmake"), manual("The test vectors", "cmake"))
    run("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={install_and_move()}",
        f"-Dnlohmann_json_DIR={json_dir}")
    run("cmake", "--build", "build", "--target", "conformance")
    run("ctest", "--test-dir", "build", "--no-tests=error", "--output-on-failure")


with scratch() as directory:
    set_up(directory)
    globals()[sys.argv[1]](*sys.argv[2:])
