from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class NextfireTest(ConanFile):
    settings = "os", "compiler", "build_type", "arch"
    generators = "CMakeDeps", "CMakeToolchain", "VirtualRunEnv"

    def requirements(self):
        self.requires(self.tested_reference_str)

    def layout(self):
        cmake_layout(self)

    def build(self):
        options = self.dependencies["nextfire"].options.items()
        extensions = [name.removeprefix("with_") for name, value in options if value == "True"]
        cmake = CMake(self)
        cmake.configure({"EXTENSIONS": ";".join(extensions), "COMPILED": "ON"})
        cmake.build()

    def test(self):
        if can_run(self):
            CMake(self).ctest(cli_args=["--verbose", "--no-tests=error"])
