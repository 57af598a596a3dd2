"""What the command's tests share. NEXTFIRE is the path of the built command."""

import json
import os
import queue
import re
import signal
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

NEXTFIRE = os.environ["NEXTFIRE"]
EXAMPLE = Path(__file__).resolve().parents[2] / "tools/nextfire/example.json"
PATIENCE = 60  # Seconds. Only a test that is failing waits this long.
ONCE = {"frequency": "once"}


def workflow(*steps, name="flow", triggers=("start",), **more):
    return {"name": name, "triggers": list(triggers), "steps": list(steps), **more}


def command(*arguments, **more):
    return {"type": "command", "command": list(arguments), **more}


def shell(line, **more):
    return {"type": "command", "command": line, "shell": True, **more}


def python(code, **more):
    return {"type": "python", "code": code, **more}


def until_file(name):
    """A step that says "blocked", and ends when the test creates the file, or is over."""
    return shell(f"echo blocked >&2; until [ -e {name} ] || [ ! -e flows.json ]; do sleep 0.02; done")


def note(word):
    """A step that adds `word` to the file "notes", and hands its input on."""
    return shell(f"echo {word} >> notes; cat")


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]


def eventually(probe, describe=str):
    """The first true answer of `probe`, for what cannot be read from the log."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise AssertionError("still not so: " + describe())
        time.sleep(0.02)
    return answer


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def scratch_postgres(add_cleanup):
    """Starts a server of the test's own, which ends with that cleanup, and returns its URL."""
    script = Path(__file__).resolve().parents[2] / "scripts/lib/postgres.sh"
    line = ["bash", "-c", 'source "$0" && postgres_serve fsync=off', script]
    server = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    add_cleanup(server.communicate)
    folder = server.stdout.readline().strip()
    if not folder:
        raise AssertionError("PostgreSQL did not start")
    return f"postgresql://postgres@/postgres?host={folder}&port=5432"


class Deployment:
    """A `nextfire run` in the background, and its log."""

    def __init__(self, arguments, under=()):
        self.process = subprocess.Popen([*under, NEXTFIRE, "run", *arguments], stderr=subprocess.PIPE, text=True)
        self.log = ""
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        with self.process.stderr as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)

    def wait_for(self, pattern):
        """Reads on to the next line that matches. With no pattern, to the end."""
        deadline = time.monotonic() + PATIENCE
        try:
            while line := self._lines.get(timeout=max(deadline - time.monotonic(), 0)):
                self.log += line
                if pattern and (match := re.search(pattern, line)):
                    return match
                if time.monotonic() > deadline:
                    break
            else:
                if not pattern:
                    return None
        except queue.Empty:
            pass
        raise AssertionError(f"no line matches {pattern!r} in:\n{self.log}")

    def publish(self):
        self.process.send_signal(signal.SIGHUP)
        return self.wait_for(r"Z (not )?published.*")[0]

    def end(self, sent=signal.SIGTERM):
        """Sends a signal, if any, reads the rest of the log, and returns the exit status."""
        if sent:
            self.process.send_signal(sent)
        self.wait_for(None)
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()


class CommandTest(unittest.TestCase):
    """Each test has a folder of its own."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, content):
        path = self.folder / "flows.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return str(path)

    def call(self, *arguments, status=0, stdin="", **options):
        line = [NEXTFIRE, *arguments]
        done = subprocess.run(
            line, input=stdin, capture_output=True, text=True, timeout=PATIENCE, check=False, **options
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def refusal(self, *arguments, **options):
        """The message for bad input, which prints nothing else and exits with 2."""
        done = self.call(*arguments, status=2, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def by_hand(self, *steps, **options):
        return self.call("run", self.write(workflow(*steps)), "--now", "flow", **options)

    def output_of(self, *steps, **options):
        return json.loads(self.by_hand(*steps, **options).stdout)

    def failure_of(self, *steps, outcome="failed", **options):
        return re.search(outcome + r" after \d+ ms: (.*)", self.by_hand(*steps, status=1, **options).stderr)[1]

    def deploy(self, content, *arguments, **options):
        file = str(content) if isinstance(content, Path) else self.write(content)
        deployment = Deployment([file, *arguments], **options)
        self.addCleanup(deployment.close)
        return deployment

    def lines(self, name):
        """Of a file in the folder, which a step may not have written yet."""
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []


class StoreTest(CommandTest):
    """`store` is the arguments that name a new SQLite store."""

    def setUp(self):
        super().setUp()
        self.store = ("--store", str(self.folder / "jobs.db"))

    def history(self, *arguments):
        return json.loads(self.call("history", *self.store, "--json", *arguments).stdout)
