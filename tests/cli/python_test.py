"""The Python step, its sandbox, and the agent tools."""

import json
import os
import socket

from harness import CommandTest, command, python

# Refusing `import` is a courtesy. The sandbox must hold for code that gets hold of modules all the same.
MODULES = "load = json.__builtins__['__import__']; os = load('os')\n"


class Python(CommandTest):
    def test_code_has_built_ins_and_the_listed_names_without_importing(self):
        code = """
def twice(text): return [f"{word}!" for word in text.split() * 2]
try: 1 / 0
except ZeroDivisionError: caught = True
groups = defaultdict(list); groups["a"].append(1)
day = datetime.strptime("2027-03-10", "%Y-%m-%d") + timedelta(days=1)
output = {
    "twice": twice(input_data["text"]), "caught": caught, "groups": groups, "root": math.sqrt(len("abcd")),
    "json": json.loads("[1]"), "re": re.findall(r"\\d", "a1"), "random": random.choice([7]), "top": Counter("aab")["a"],
    "day": day, "weekday": day.strftime("%A"),
    "same": datetime.datetime(2027, 3, 11) == day and isinstance(day, datetime),
}"""
        self.assertEqual(
            self.output_of(command("echo", '{"text": "\u00e9"}'), python(code)),
            {"twice": ["\u00e9!", "\u00e9!"], "caught": True, "groups": {"a": [1]}, "root": 2, "json": [1], "re": ["1"]}
            | {"random": 7, "top": 2, "day": "2027-03-11T00:00:00", "weekday": "Thursday", "same": True},
        )

    def test_print_goes_to_the_log(self):
        done = self.by_hand(python("print('hello'); output['a'] = 1"))
        self.assertEqual(done.stdout, '{"a":1}\n')
        self.assertIn("job 'flow': step 1 (python): hello\n", done.stderr)

    def test_an_error_names_its_line(self):
        for code, expected in [
            ("x = 1\nimport math", "line 2: ImportError: import is not allowed"),
            ("from os import path", "line 1: ImportError: import is not allowed"),
            ("__import__('os')", "line 1: ImportError: import is not allowed"),
            ("print('no end', end='')\ninput_data['nope']", "line 2: KeyError: 'nope'"),
            ("\nif x", "line 2: SyntaxError: expected ':'"),
            ("output = [1]", "TypeError: output must be a dict, not list"),
            ("output = {'a': {1}}", "TypeError: output holds a set"),
            ("output = {'a': math.nan}", "ValueError: Out of range float"),
        ]:
            with self.subTest(code):
                self.assertIn("step 1 (python): " + expected, self.failure_of(python(code)))


class Sandbox(CommandTest):
    def test_the_hosts_files_cannot_be_read(self):
        secret = self.folder / "secret.txt"
        secret.write_text("hidden")
        self.assertEqual(self.output_of(command("cat", str(secret))), {"stdout": "hidden"})
        self.assertIn("FileNotFoundError", self.failure_of(python(f"output['text'] = open({str(secret)!r}).read()")))

    def test_nothing_is_there_but_the_interpreter_and_nothing_can_be_written(self):
        listing = self.output_of(python(MODULES + "output = {place: os.listdir(place) for place in ('/', '/usr/bin')}"))
        self.assertLessEqual(set(listing["/"]), {"usr", "lib", "lib64"})
        self.assertRegex(" ".join(listing["/usr/bin"]), r"^python3[.\d]*$")
        self.assertIn("Read-only file system", self.failure_of(python("open('/note', 'w')")))

    def test_a_listener_on_loopback_cannot_be_reached(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setblocking(False)
            connect = f"load('socket').socket().connect({listener.getsockname()})"
            self.assertIn("ConnectionRefusedError", self.failure_of(python(MODULES + connect)))
            self.assertRaises(BlockingIOError, listener.accept)

            socket.create_connection(listener.getsockname()).close()  # From outside, it can be.

    def test_the_environment_is_empty(self):
        # The C library read TZ at start-up, so it would show a variable that had only been removed since.
        step = python(MODULES + "output = {'names': list(os.environ), 'zone': load('time').tzname[0]}")
        self.assertEqual(self.output_of(step, env=os.environ | {"TZ": "XYZ-3"}), {"names": [], "zone": "UTC"})

    def test_an_endless_loop_is_ended(self):
        endless = python("while True:\n try: pass\n except BaseException: pass", timeout=1)
        failure = self.failure_of(endless, outcome="timed_out")
        self.assertEqual(failure, "step 1 (python): ended at its timeout of 1 s")

    def test_memory_and_output_are_limited(self):
        for step, expected in [
            (python("x = bytes(100 << 20)", memory_mib=64), "MemoryError: the limit is 64 MiB"),
            (python(MODULES + "r = load('resource'); r.setrlimit(r.RLIMIT_AS, (-1, -1))"), "not allowed to raise"),
            (python(MODULES + "os.fork()"), "PermissionError"),
            (python(MODULES + "os.write(0, b'more')"), "PermissionError"),
            (python("output['a'] = 'x' * (17 << 20)"), "ended for giving more than 16 MiB of output"),
        ]:
            with self.subTest(step):
                self.assertIn(expected, self.failure_of(step))

    def test_without_bubblewrap_the_code_is_not_run(self):
        mark = self.folder / "ran"
        failure = self.failure_of(python(f"open({str(mark)!r}, 'w')"), env={"PATH": str(self.folder)})
        self.assertIn("needs bubblewrap (apt install bubblewrap)", failure)
        self.assertFalse(mark.exists())


class Tools(CommandTest):
    def replies(self, name, arguments, status=0):
        done = self.call("tool", name, stdin=json.dumps(arguments), status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_three_tools_are_defined(self):
        tools = json.loads(self.call("tool").stdout)
        self.assertEqual([tool["name"] for tool in tools], ["cron_scheduler", "timer", "python_executor"])
        self.assertEqual(tools[2]["inputSchema"]["required"], ["code"])
        self.assertIn("did you mean 'timer'?", self.refusal("tool", "timr"))

    def test_python_replies_with_its_output_and_its_log(self):
        arguments = {"code": "print('hi'); output['n'] = input_data['n'] + 1", "input_data": {"n": 1}}
        self.assertEqual(self.replies("python_executor", arguments), [{"ok": True, "output": {"n": 2}, "log": ["hi"]}])

    def test_a_scheduling_tool_replies_and_then_prints_each_output(self):
        reply, output = self.replies("cron_scheduler", {"frequency": "once"})
        self.assertEqual((reply["ok"], output["iteration"]), (True, 1))
        reply, output = self.replies("timer", {})
        self.assertEqual((reply["ok"], output["message"]), (True, "Timer completed after 1 seconds"))

    def test_a_mistake_is_a_reply_too(self):
        for name, arguments, expected in [
            ("python_executor", {}, "code: a value is required"),
            ("python_executor", {"code": "1", "input_data": [1]}, "input_data: this list is not allowed"),
            ("timer", {"duration": 0}, "duration: 0 is not allowed"),
        ]:
            with self.subTest(arguments):
                (reply,) = self.replies(name, arguments, status=1)
                self.assertIn(expected, reply["error"])
