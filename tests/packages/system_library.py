import os

from conan import ConanFile

LIBRARIES = {"date": ["date-tz"], "libpq": ["pq"], "sqlite3": ["sqlite3"]}


class SystemLibrary(ConanFile):
    """Offers the system's copy of a library under Conan's name for it, so that the options can be checked offline."""

    package_type = "shared-library"

    def package_info(self):
        self.cpp_info.libdirs = []
        self.cpp_info.includedirs = ["/usr/include/postgresql"] if self.name == "libpq" else []
        self.cpp_info.system_libs = LIBRARIES.get(self.name, [])
        if self.name == "boost":
            self.cpp_info.components["headers"].includedirs = [os.environ["BOOST_INCLUDE_DIR"]]
            self.cpp_info.components["headers"].libdirs = []
        if self.name == "date":
            self.cpp_info.defines = ["USE_OS_TZDB=1", "ONLY_C_LOCALE=1"]
