"""Runs the workflow service on each kind of store."""

import os
import pathlib
import re
import subprocess
import tempfile
import unittest

POSTGRES_SCRIPT = pathlib.Path(__file__).resolve().parents[2] / "scripts/lib/postgres.sh"


def service(*arguments):
    program = os.path.join(os.environ["EXAMPLES"], "example_workflow_service")
    return subprocess.run([program, *arguments], capture_output=True, text=True, timeout=60, check=False)


class WorkflowService(unittest.TestCase):
    def check_two_starts(self, store):
        for starts in (1, 2):
            ended = service(store)
            self.assertEqual(ended.returncode, 0, ended.stderr)
            requests, acme, globex = re.split(r"^(?:acme|globex)\n", ended.stdout, flags=re.MULTILINE)

            first, second = re.findall(r"the import is run (\d+)", requests)
            self.assertEqual(first, second)
            self.assertIn(f"run {first} of import succeeded in attempt 2: imported orders.csv from page 3", acme)
            self.assertEqual(acme.count("of import"), starts)

            self.assertEqual(re.findall(r"job (\S+):", acme), ["acme/report", "acme/sync"])
            self.assertEqual(re.findall(r"job (\S+):", globex), ["globex/report", "globex/sync"])
            self.assertIn("of sync succeeded in attempt 1: synced acme", acme)
            self.assertIn("of report succeeded in attempt 1: reported to globex", globex)
            self.assertNotIn("acme", globex)
            self.assertRegex(globex, r"members: 1, waiting: \d+, overdue: 0")

    def test_on_sqlite(self):
        self.check_two_starts(os.path.join(self.enterContext(tempfile.TemporaryDirectory()), "service.db"))

    def test_on_postgres(self):
        # The server ends, and its folder goes, when its input is closed.
        command = ["bash", "-c", 'source "$0" && postgres_serve fsync=off', POSTGRES_SCRIPT]
        server = self.enterContext(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        folder = server.stdout.readline().strip()
        self.assertTrue(folder, "the server did not start")
        self.check_two_starts(f"postgresql://postgres@/postgres?host={folder}&port=5432")

    def test_it_says_what_is_wrong_with_its_argument(self):
        self.assertEqual(service().returncode, 2)
        missing = os.path.join(self.enterContext(tempfile.TemporaryDirectory()), "missing", "service.db")
        ended = service(missing)
        self.assertEqual(ended.returncode, 1)
        self.assertIn("service.db", ended.stderr)


if __name__ == "__main__":
    unittest.main()
