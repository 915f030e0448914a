import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy, save


class Hlc(ConanFile):
    name = "hlc"
    description = "Hybrid logical clocks for C++23"
    license = "MIT"
    topics = ("hybrid-logical-clock", "distributed-systems", "header-only")
    package_type = "header-library"
    settings = "compiler"
    exports_sources = "include/*", "test-vectors/*", "LICENSE"
    no_copy_source = True

    def set_version(self):
        header = Path(self.recipe_folder, "include/hlc/version.hpp").read_text()
        self.version = ".".join(re.findall(r"^#define HLC_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header, re.M))

    def validate(self):
        check_min_cppstd(self, 23)

    def package_id(self):
        self.info.clear()

    def package(self):
        package = Path(self.package_folder)
        copy(self, "include/*", self.source_folder, package)
        copy(self, "test-vectors/*", self.source_folder, package / "res")
        copy(self, "LICENSE", self.source_folder, package / "licenses")
        save(self, package / "res/vectors.cmake",
             'set(HLC_TEST_VECTORS "${CMAKE_CURRENT_LIST_DIR}/test-vectors/hlc.json")\n')

    def package_info(self):
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.resdirs = ["res"]
        self.cpp_info.set_property("cmake_build_modules", ["res/vectors.cmake"])
