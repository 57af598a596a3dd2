"""The log of nextfire run: what is in it, what is not, and a reader that stalls."""

import json
import re
import signal
import subprocess

from harness import NEXTFIRE, ONCE, PATIENCE, StoreTest, command, eventually, shell, workflow


class Output(StoreTest):
    def test_the_end_of_a_failed_steps_output_is_in_the_log_and_the_history(self):
        step = shell("seq 50000; echo disk full; seq 2000 >&2; echo giving up >&2; exit 3")
        deployment = self.deploy(workflow(step, triggers=[ONCE]), *self.store)
        deployment.wait_for(r"failed after .*: step 1 \(command\): giving up \(exit status 3\)")
        for line in ["stdout: 50000", "stdout: disk full", "2000", "giving up"]:
            self.assertIn(f"step 1 (command): {line}\n", deployment.log)
        (record,) = self.history()
        self.assertRegex(record["output"], r"(?s)\n50000\ndisk full\n.*\n2000\ngiving up\n$")

    def test_the_record_keeps_a_whole_stack_trace_and_the_log_its_end(self):
        trace = "".join(f"  at frame {number}\n" for number in range(1, 501)) + "x" * 5000 + "\n"
        deployment = self.deploy(workflow(shell(f"printf '{trace}'; exit 3"), triggers=[ONCE]), *self.store)
        deployment.wait_for("failed after")
        self.assertEqual(self.history()[0]["output"], trace)
        self.assertEqual(deployment.log.count("stdout: "), 16)
        self.assertNotIn("x" * 2001, deployment.log)

    def test_the_record_keeps_whole_lines_from_the_end_of_both_streams(self):
        step = shell("seq -f out%05g 9999; seq -f err%05g 9999 >&2; exit 3")
        self.deploy(workflow(step, triggers=[ONCE]), *self.store).wait_for("failed after")
        numbers = range(10_000 - 32_000 // len("out00000\n"), 10_000)
        expected = [f"{stream}{number:05}" for stream in ("out", "err") for number in numbers]
        self.assertEqual(self.history()[0]["output"].splitlines(), expected)

    def test_a_successful_runs_output_is_in_the_history_and_not_in_the_log(self):
        outputs = ['{"token": FAKE-123}', '{"FAKE-123": 1, "FAKE-123": 2}', '{"token": "FAKE-123"}']
        steps = [command("echo", output) for output in outputs]
        deployment = self.deploy(workflow(*steps, triggers=[ONCE]), *self.store, "--log", "json")
        deployment.wait_for("succeeded")
        deployment.end()
        self.assertNotIn("FAKE", deployment.log)
        self.assertEqual([record["output"] for record in self.history()], ['{"token":"FAKE-123"}'])

    def test_the_end_of_an_output_over_the_limit_is_shown_line_by_line(self):
        step = shell("yes 0123456789 | head -n 1600000; echo the end")
        self.deploy(workflow(step, triggers=[ONCE]), *self.store).wait_for("succeeded")
        shown = self.call("history", *self.store, "--output").stdout
        self.assertIn("    (the start was not kept)\n", shown)
        self.assertTrue(shown.endswith("    0123456789\n    the end\n"))

    def test_a_log_that_is_closed_from_the_start_lands_in_no_step(self):
        file = self.write(workflow(shell("seq 100 >&2; sleep 0.2; echo done")))
        line = ["sh", "-c", 'exec "$@" <&- 2>&-', "sh", NEXTFIRE, "run", file, "--now", "flow"]
        self.assertEqual(subprocess.check_output(line, timeout=PATIENCE), b'{"stdout":"done\\n"}\n')


class Json(StoreTest):
    def test_each_line_is_an_object_with_the_facts_of_its_event(self):
        step = shell(r"""printf '"quoted" \033 \377\n' >&2; exit 3""")
        deployment = self.deploy(workflow(step, name='a"\nb', triggers=[ONCE]), *self.store, "--log", "json")
        deployment.wait_for('"outcome":"failed"')
        deployment.end()
        lines = [json.loads(line) for line in deployment.log.splitlines()]
        self.assertTrue(all({"time", "level", "message"} <= set(line) for line in lines))

        (printed,) = [line for line in lines if "step" in line]
        (ended,) = [line for line in lines if line.get("event") == "ended"]
        self.assertTrue(printed["message"].endswith('"quoted" \x1b \ufffd'))
        self.assertEqual((printed["step"], printed["run_id"]), ("step 1 (command)", ended["run_id"]))
        self.assertEqual((ended["workflow"], ended["level"], ended["attempt"]), ('a"\nb', "error", 1))

    def test_the_daemons_own_lines_have_an_event(self):
        deployment = self.deploy(workflow(), "--log", "json")
        deployment.wait_for("daemon_started")
        deployment.process.send_signal(signal.SIGHUP)
        deployment.wait_for("published")
        deployment.end()
        events = [json.loads(line)["event"] for line in deployment.log.splitlines()]
        self.assertEqual(events, ["deployed", "daemon_started", "published", "draining", "drained"])

    def test_an_error_at_the_start_is_an_object_too(self):
        for arguments in [["no-such-file"], [self.write(workflow()), "--store", "/no/folder/jobs.db"]]:
            line = json.loads(self.refusal("run", *arguments, "--log", "json"))
            self.assertEqual((line["event"], line["level"]), ("fatal", "error"))

    def test_another_format_is_refused(self):
        self.assertIn("write text or json", self.refusal("run", self.write(workflow()), "--log", "xml"))


class StalledReader(StoreTest):
    def stall(self):
        """Starts nextfire with a log that nobody reads, and returns once that has long been full."""
        noisy = workflow(shell("seq -f %0200g 900 >&2; echo >> runs"), triggers=["@every 50ms"])
        process = subprocess.Popen([NEXTFIRE, "run", self.write(noisy)], stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        eventually(lambda: len(self.lines("runs")) >= 8)
        return process

    def test_jobs_go_on_and_the_lost_lines_are_counted(self):
        notices = (re.search(r"(\d+) lines were dropped", line) for line in self.stall().stderr)
        self.assertGreater(int(next(filter(None, notices))[1]), 900)

    def test_sigterm_is_heeded(self):
        process = self.stall()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)
