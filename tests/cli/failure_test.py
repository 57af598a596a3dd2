"""A workflow's retry, timeout and on_failure, and its other options."""

import json
import signal
from datetime import datetime, timedelta, timezone

from harness import ONCE, StoreTest, command, eventually, note, shell, until_file, workflow

TWICE = {"max_attempts": 2, "delay": 0}
ALERT = shell('cat >> alerts; echo "$NEXTFIRE_ERROR" >> errors')


class Failures(StoreTest):
    def record_of(self, *steps, **options):
        """The record of a workflow's only run."""
        self.deploy(workflow(*steps, triggers=[ONCE], **options), *self.store)
        return eventually(lambda: self.lines("notes") and self.history())[0]

    def test_a_retry_goes_on_at_the_step_that_failed_with_the_same_input(self):
        flaky = shell(
            'echo "$NEXTFIRE_WORKFLOW $NEXTFIRE_RUN_ID $NEXTFIRE_SCHEDULED_AT $NEXTFIRE_ATTEMPT" >> notes; '
            "[ $NEXTFIRE_ATTEMPT = 2 ] && cat"
        )
        record = self.record_of(note("first"), command("echo", '{"n": 7}'), flaky, retry=TWICE, on_failure=[ALERT])
        self.assertEqual((record["outcome"], record["output"]), ("succeeded", '{"n":7}'))
        run = f"flow {record['id']} {record['scheduled_at']}"
        self.assertEqual(self.lines("notes"), ["first", f"{run} 1", f"{run} 2"])
        self.assertEqual(self.lines("alerts"), [])

    def test_on_failure_runs_once_after_the_last_attempt_and_is_told_why(self):
        record = self.record_of(shell("echo try >> notes; echo no route; exit 3"), retry=TWICE, on_failure=[ALERT])
        error = "step 1 (command): no route (exit status 3)"
        self.assertEqual((record["outcome"], record["error"], record["attempt"]), ("failed", error, 2))
        self.assertEqual(
            [json.loads(line) for line in self.lines("alerts")],
            [
                {"workflow": "flow", "run_id": record["id"], "scheduled_at": record["scheduled_at"], "attempt": 2}
                | {"outcome": "failed", "error": error, "output": "no route\n"}
            ],
        )
        self.assertEqual(self.lines("errors"), [error])

    def test_a_failure_in_on_failure_ends_it_and_is_recorded_after_the_first(self):
        record = self.record_of(command("false"), on_failure=[note("a"), shell("exit 4"), note("b")])
        expected = "step 1 (command): exit status 1; then on_failure step 2 (command): exit status 4"
        self.assertEqual((record["error"], self.lines("notes")), (expected, ["a"]))

    def test_a_workflows_timeout_ends_any_step_and_leaves_time_for_on_failure(self):
        for kind, step in [("command", until_file("never")), ("timer", {"type": "timer", "unit": "hours"})]:
            with self.subTest(kind):
                flow = workflow(step, timeout=1, on_failure=[shell(f"sleep 0.2; echo {kind} >> notes")])
                log = self.call("run", self.write(flow), "--now", "flow", status=1).stderr
                self.assertRegex(log, rf"timed_out after \d+ ms: step 1 \({kind}\): ended at the workflow's timeout")
                self.assertIn(kind, self.lines("notes"))

    def test_on_failure_goes_on_at_its_own_step_after_a_crash(self):
        handlers = [note("alert"), until_file("go")]
        flow = workflow(shell("echo try >> notes; exit 3"), triggers=[ONCE], on_failure=handlers)
        first = self.deploy(flow, *self.store)
        first.wait_for("blocked")
        first.end(signal.SIGKILL)
        (self.folder / "go").touch()
        self.deploy(flow, *self.store).wait_for(r"failed after \d+ ms: step 1 \(command\): exit status 3$")
        self.assertEqual(self.lines("notes"), ["try", "alert"])

    def test_a_crash_uses_up_no_retry(self):
        step = shell("echo try >> notes; [ $NEXTFIRE_ATTEMPT != 1 ] || { echo blocked >&2; sleep 600; }; exit 3")
        flow = workflow(step, triggers=[ONCE], retry=TWICE, on_failure=[note("alert")])
        first = self.deploy(flow, *self.store)
        first.wait_for("blocked")
        first.end(signal.SIGKILL)
        self.deploy(flow, *self.store).wait_for("attempt 3, failed")
        self.assertEqual(self.lines("notes"), ["try", "try", "try", "alert"])

    def test_a_cancelled_run_is_no_failure(self):
        deployment = self.deploy(workflow(until_file("never"), triggers=[ONCE], on_failure=[ALERT]), *self.store)
        deployment.wait_for("blocked")
        self.call("cancel", *self.store, "flow")
        deployment.wait_for("tick .* cancelled")
        self.assertEqual(self.lines("alerts"), [])


class Options(StoreTest):
    def test_history_sets_how_many_runs_are_kept(self):
        deployment = self.deploy(workflow(triggers=["@every 50ms"], history=3), *self.store)
        for _ in range(5):
            deployment.wait_for("succeeded")
        self.assertEqual(len(self.history()), 3)

    def test_grace_says_how_late_a_tick_may_be_and_still_run(self):
        past = datetime.now(timezone.utc) - timedelta(minutes=10)
        trigger = past.strftime("@once %Y-%m-%dT%H:%M:%SZ")
        flows = [workflow(name=grace, triggers=[trigger], grace=grace) for grace in ("1h", "1m")]
        self.deploy({"workflows": flows}, *self.store).wait_for("Z started")
        eventually(lambda: len(self.history()) == 2)
        outcomes = {record["workflow"]: record["outcome"] for record in self.history()}
        self.assertEqual(outcomes, {"1h": "succeeded", "1m": "missed"})

    def test_jitter_delays_the_runs(self):
        names = ["a", "b", "c", "d"]
        flows = [workflow(name=name, triggers=[ONCE], jitter=2) for name in names]
        deployment = self.deploy({"workflows": flows}, *self.store)
        for _ in names:
            deployment.wait_for("succeeded")
        delays = [
            datetime.fromisoformat(record["started_at"]) - datetime.fromisoformat(record["scheduled_at"])
            for record in self.history()
        ]
        self.assertGreater(max(delays).total_seconds(), 1)
