import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy

# Each extension's library, and its versions.
EXTENSIONS = {
    "asio": ("asio", "[>=1.22 <2]"),
    "boost_asio": ("boost", "[>=1.78 <2]"),
    "date_tz": ("date", "[>=3 <4]"),
    "json": ("nlohmann_json", "[>=3.11 <4]"),
    "postgres": ("libpq", "[>=15]"),
    "sqlite": ("sqlite3", "[>=3.40 <4]"),
}


class Nextfire(ConanFile):
    name = "nextfire"
    description = "Cron schedules, time zones and a job scheduler for C++20"
    license = "MIT"
    topics = ("cron", "scheduler", "timezone", "header-only")
    package_type = "header-library"
    settings = "os", "compiler"
    options = {f"with_{name}": [True, False] for name in EXTENSIONS}
    default_options = {f"with_{name}": False for name in EXTENSIONS}
    exports_sources = "include/*", "src/*", "LICENSE"
    no_copy_source = True

    def _chosen_extensions(self):
        return {name: needs for name, needs in EXTENSIONS.items() if self.options.get_safe(f"with_{name}")}

    def set_version(self):
        header = Path(self.recipe_folder, "include/nextfire/core/version.hpp").read_text()
        self.version = ".".join(re.findall(r"#define NEXTFIRE_VERSION_\w+ (\d+)", header))

    def requirements(self):
        for library, versions in self._chosen_extensions().values():
            self.requires(f"{library}/{versions}")

    def validate(self):
        check_min_cppstd(self, 20)

    def package_id(self):
        self.info.clear()

    def package(self):
        copy(self, "include/*", self.source_folder, self.package_folder)
        copy(self, "src/*", self.source_folder, self.package_folder)
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder, "licenses"))

    def package_info(self):
        # Conan's target for the whole package links every component, so it must not take the name nextfire::nextfire.
        self.cpp_info.set_property("cmake_target_name", "nextfire::all")
        self.cpp_info.set_property("cmake_build_modules", ["src/nextfire-compiled.cmake"])

        core = self._add_component("core", target="nextfire::nextfire")
        if self.settings.os in ("Linux", "FreeBSD"):
            core.system_libs = ["pthread"]
        for name, (library, _) in self._chosen_extensions().items():
            component = self._add_component(name, target=f"nextfire::{name}")
            component.requires = ["core", f"{library}::{library}"]
            if name == "boost_asio":
                component.requires = ["core", "boost::headers"]
                component.defines = ["NEXTFIRE_BOOST_ASIO"]

    def _add_component(self, name, target):
        component = self.cpp_info.components[name]
        component.set_property("cmake_target_name", target)
        component.bindirs = []
        component.libdirs = []
        return component
