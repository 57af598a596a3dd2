"""What can be told from the text of the headers: the layers, the attributes, and the one version."""

import json
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "include" / "nextfire"

# What each layer may include besides itself. Rules and zones know nothing of each other.
MAY_INCLUDE = {
    "core": set(),
    "rules": {"core"},
    "zones": {"core"},
    "schedule": {"core", "rules", "zones"},
    "runtime": {"core", "rules", "zones", "schedule"},
    "store": {"core", "rules", "zones", "schedule", "runtime"},
    "ext": {"core", "rules", "zones", "schedule", "runtime", "store"},
}
LAYER_OF_UMBRELLA = {"schedule.hpp": "schedule", "nextfire.hpp": "runtime"}
THREAD_HEADERS = {"thread", "mutex", "shared_mutex", "condition_variable", "future"}
IO_HEADERS = {"cstdio", "filesystem", "fstream", "iostream", "ostream"}
SYSTEM_HEADERS = {"dirent.h", "process.h", "signal.h", "sys/prctl.h", "unistd.h"}


def layer_of(header):
    first = header.split("/")[0]
    return LAYER_OF_UMBRELLA.get(first, first)


def includes():
    """Each (header, what it includes)."""
    return [
        (file.relative_to(HEADERS).as_posix(), included)
        for file in sorted(HEADERS.rglob("*.hpp"))
        for included in re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', file.read_text(), re.MULTILINE)
    ]


def own_includes():
    prefix = "nextfire/"
    return [(header, included.removeprefix(prefix)) for header, included in includes() if included.startswith(prefix)]


def reached_from(prefix):
    """All that the headers whose paths start with `prefix` include, directly or not."""
    graph = {}
    for header, included in includes():
        graph.setdefault(header, set()).add(included.removeprefix("nextfire/"))
    waiting = under(prefix, graph)
    assert waiting, f"no header is under {prefix}"
    reached = set()
    while waiting:
        found = graph.get(waiting.pop(), set()) - reached
        reached |= found
        waiting |= found
    return reached


def under(prefixes, headers):
    return {header for header in headers if header.startswith(prefixes)}


class Layers(unittest.TestCase):
    def test_a_layer_includes_only_those_that_it_is_built_on(self):
        self.assertTrue(own_includes())
        for header, included in own_includes():
            with self.subTest(header=header, included=included):
                self.assertIn(layer_of(included), {layer_of(header), *MAY_INCLUDE[layer_of(header)]})

    def test_only_extensions_include_other_libraries(self):
        for header, included in includes():
            is_standard = re.fullmatch(r"\w+", included) or included in SYSTEM_HEADERS
            if not is_standard and not included.startswith("nextfire/"):
                self.assertEqual(layer_of(header), "ext", f"{header} includes {included}")

    def test_the_next_fire_math_has_no_threads(self):
        for header, included in includes():
            if included in THREAD_HEADERS:
                self.assertIn(layer_of(header), {"runtime", "store", "ext"}, f"{header} includes {included}")

    def test_the_policy_has_no_lock_thread_or_io_and_knows_no_engine(self):
        reached = reached_from("runtime/policy/")
        self.assertFalse(THREAD_HEADERS & reached)
        self.assertFalse(under(("runtime/memory/", "runtime/host/", "store/"), reached))
        for header, included in includes():
            if header.startswith("runtime/policy/"):
                self.assertNotIn(included, IO_HEADERS | SYSTEM_HEADERS | {"atomic"}, header)

    def test_the_engine_has_no_lock_and_knows_no_host_or_store(self):
        self.assertFalse(under(("runtime/host/", "store/"), reached_from("runtime/memory/")))
        for header, included in includes():
            if header.startswith("runtime/memory/"):
                self.assertNotIn(included, THREAD_HEADERS, header)

    def test_the_store_does_not_include_the_engine(self):
        self.assertFalse(under("runtime/memory/", reached_from("store/")))

    def test_the_client_does_not_include_the_host(self):
        self.assertFalse(under("runtime/host/", reached_from("store/client")))


class Portability(unittest.TestCase):
    def test_attributes_that_msvc_warns_of_are_behind_the_one_macro(self):
        attribute = re.compile(r"gnu ?:|__attribute__")
        spelt_out = [file.name for file in HEADERS.rglob("*.hpp") if attribute.search(file.read_text())]
        self.assertEqual(spelt_out, ["compilation.hpp"])

    def test_the_command_and_the_examples_use_the_public_api_alone(self):
        for folder in ("tools", "examples"):
            sources = [file for file in (ROOT / folder).rglob("*") if {".cpp", ".hpp"} & set(file.suffixes)]
            self.assertTrue(sources)
            for file in sources:
                self.assertIsNone(re.search(r"\bdetail\s*::|::\s*detail\b|/detail/", file.read_text()), file)


class Version(unittest.TestCase):
    def test_the_vcpkg_port_repeats_the_version_of_the_header(self):
        numbers = re.findall(r"#define NEXTFIRE_VERSION_\w+ (\d+)", (HEADERS / "core/version.hpp").read_text())
        port = json.loads((ROOT / "ports/nextfire/vcpkg.json").read_text())
        self.assertEqual(port["version"], ".".join(numbers))


if __name__ == "__main__":
    unittest.main()
