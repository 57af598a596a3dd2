"""nextfire status, pause, resume, trigger, cancel and backfill, beside running daemons."""

import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing

from harness import NEXTFIRE, StoreTest, command, eventually, scratch_postgres, until_file, workflow

FAR_OFF = "@once 2200-01-01T09:00Z"
RANGE = ["--from", "2020-01-01", "--to", "2020-01-03"]
CHANGES = [["pause"], ["resume"], ["trigger"], ["cancel"], ["backfill", *RANGE]]


class ControlTest(StoreTest):
    def start(self, *workflows, **keys):
        daemon = self.deploy({"workflows": list(workflows), **keys}, *self.store)
        daemon.wait_for("Z started")
        return daemon

    def text(self, *arguments, **options):
        return self.call(*arguments, *self.store, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self.text(*arguments, "--json", **options))

    def report(self, name="flow", **options):
        (report,) = self.json("status", name, **options)["workflows"]
        return report

    def records(self, count, *arguments):
        """The history, once it has that many records."""
        return eventually(lambda: len(found := self.history(*arguments)) >= count and found)

    def unhealthy_status(self):
        def probe():
            done = subprocess.run([NEXTFIRE, "status", *self.store], capture_output=True, text=True, check=False)
            return done.returncode == 1 and done.stdout

        return eventually(probe)


class Status(ControlTest):
    def test_it_shows_the_daemon_and_each_workflow(self):
        daemon = self.start(
            workflow(command("false"), name="report", triggers=[FAR_OFF]),
            workflow(until_file("go"), name="import"),
            workflow(name="plan", triggers=["0 9 * * *"], draft=True),
        )
        self.text("trigger", "report")
        daemon.wait_for("failed")
        self.text("trigger", "import")
        daemon.wait_for("blocked")
        self.records(1)

        lines = self.text("status").splitlines()
        self.assertEqual(lines[:3], ["healthy", f"daemon {daemon.process.pid} on {os.uname().nodename}: 1 running", ""])
        self.assertEqual(lines[3], "WORKFLOW  STATE    RUNS       NEXT RUN              LAST RUN  SCHEDULE")
        self.assertEqual(lines[4], "import    running  1 running  -                     -         -")
        self.assertRegex(lines[5], "^plan      off                 -                     -         At 09:00")
        self.assertRegex(lines[6], "^report    waiting             2200-01-01T09:00:00Z  failed    Once")
        status = self.json("status", "report")
        self.assertEqual((status["healthy"], status["problems"], status["running"]), (True, [], 1))
        self.assertEqual([member["process"] for member in status["members"]], [daemon.process.pid])
        self.assertEqual([(each["name"], each["last_outcome"]) for each in status["workflows"]], [("report", "failed")])

    def test_a_run_that_waits_for_its_retry_shows_its_error_and_its_next_attempt(self):
        self.start(workflow(command("false"), retry={"max_attempts": 2, "delay": "1h"}))
        self.text("trigger", "flow")
        (retry,) = eventually(lambda: self.report()["retries"])
        self.assertEqual((self.report()["state"], self.report()["running"]), ("retrying", 0))
        line = f"flow: attempt 2 is at {retry['at']}, since attempt 1 failed: step 1 (command): exit status 1\n"
        self.assertRegex(self.text("status"), r"\nflow +retrying +1 retrying ")
        self.assertIn(line, self.text("status"))
        self.assertIn(line, self.call("history", *self.store).stderr)

    def test_a_file_that_is_no_store_is_refused_with_advice_that_creates_none(self):
        message = self.refusal("status", "--store", self.write(workflow()))
        self.assertIn("name the --store that 'nextfire run' has", message)

    def test_it_fails_as_soon_as_the_daemon_has_ended_or_been_killed(self):
        for ending in [signal.SIGTERM, signal.SIGKILL]:
            with self.subTest(ending):
                daemon = self.start(workflow())
                self.text("status")
                daemon.end(ending)
                self.assertRegex(
                    self.text("status", status=1), r"^not healthy: no daemon is alive\n\n.*\nflow +stopped"
                )
                self.assertFalse(self.json("status", status=1)["healthy"])

    def test_a_run_that_was_cut_short_is_not_shown_as_running(self):
        daemon = self.start(workflow(until_file("go")))
        self.text("trigger", "flow")
        daemon.wait_for("blocked")
        daemon.end(signal.SIGKILL)
        report = self.report(status=1)
        self.assertEqual((report["state"], report["running"], report["waiting"]), ("stopped", 0, 1))

    def test_it_fails_while_the_daemon_drains(self):
        daemon = self.start(workflow(until_file("go")))
        self.text("trigger", "flow")
        daemon.wait_for("blocked")
        daemon.process.terminate()
        self.assertRegex(self.unhealthy_status(), r"^not healthy: every daemon is draining\n.*1 running, draining\n")

    def test_it_fails_if_a_daemon_is_alive_and_leaves_a_tick_overdue(self):
        daemon = self.start(workflow(triggers=[FAR_OFF]))
        # The daemon is frozen while the test has the file, so that it is in no transaction of its own.
        with closing(sqlite3.connect(self.store[1], timeout=60)) as database, database:
            database.execute("UPDATE nextfire_jobs SET due = 0")
            daemon.process.send_signal(signal.SIGSTOP)
        self.assertRegex(self.text("status", status=1), r"^not healthy: 1 tick is overdue\ndaemon ")


class Changes(ControlTest):
    def test_a_pause_holds_through_a_reload_and_a_restart_until_resume(self):
        flow = workflow(triggers=["@every 50ms"])
        first = self.start(flow)
        self.assertEqual(self.text("pause", "flow"), "flow: paused\n")
        self.write(flow | {"triggers": ["@every 40ms"]})
        first.publish()
        first.end()
        counts = self.report(status=1)["counts"]

        second = self.start(flow, workflow(name="witness", triggers=["@every 100ms"]))
        second.wait_for("job 'witness': tick .* succeeded")
        paused = self.json("pause", "flow")["workflow"]
        self.assertEqual((paused["state"], paused["next_fire"], paused["counts"]), ("paused", None, counts))
        self.assertRegex(self.text("resume", "flow"), r"^flow: resumed; next run \S+Z\n$")
        second.wait_for("job 'flow': tick .* succeeded")

    def test_a_trigger_that_starts_paused_follows_resume_and_each_change_of_its_switch(self):
        def flow(enabled):
            return workflow(
                triggers=[{"nodeType": "schedule_trigger", "config": {"cron": "0 9 * * *", "enabled": enabled}}]
            )

        self.assertEqual(self.call("next", "--config", self.write(flow(False))).stdout, "")
        for store in [(), self.store]:
            daemon = self.deploy(flow(False), *store)
            daemon.wait_for("deployed; it is paused")
            for enabled, outlook in [(True, "next run"), (False, "it is paused")]:
                self.write(flow(enabled))
                daemon.publish()
                self.assertIn("updated; " + outlook, daemon.log)
            daemon.end()
        self.assertIn("resumed; next run", self.text("resume", "flow"))
        self.start(flow(False))
        self.assertEqual(self.report()["state"], "waiting")

    def test_trigger_runs_a_workflow_even_if_it_is_paused(self):
        self.start(workflow(triggers=[FAR_OFF]))
        self.text("pause", "flow")
        run = self.json("trigger", "flow")["run"]
        (record,) = self.records(1)
        self.assertEqual((record["id"], record["manual"], record["outcome"]), (run, True, "succeeded"))

    def test_trigger_fails_if_the_run_is_skipped(self):
        self.start(workflow(until_file("go")))
        self.assertRegex(self.text("trigger", "flow"), r"^flow: triggered as run \d+\n$")
        self.assertIn("skipped, since it is busy", self.text("trigger", "flow", status=1))
        self.assertIsNone(self.json("trigger", "flow", status=1)["run"])

    def test_a_change_with_no_daemon_waits_for_the_next(self):
        self.start(workflow()).end()
        self.assertIn("no daemon has this workflow now", self.call("trigger", "flow", *self.store).stderr)
        self.start(workflow())
        self.assertEqual(self.records(1)[0]["outcome"], "succeeded")

    def test_cancel_stops_the_run_and_calls_off_those_that_wait(self):
        daemon = self.start(workflow(until_file("go"), when_busy="wait"))
        self.assertEqual(self.text("cancel", "flow"), "flow: no run to cancel\n")
        for _ in range(3):
            self.text("trigger", "flow")
        daemon.wait_for("blocked")
        self.assertEqual(self.text("cancel", "flow"), "flow: cancelling 1 running and 2 waiting\n")
        self.assertEqual([record["outcome"] for record in self.records(3)], ["cancelled"] * 3)

    def test_a_run_that_is_cancelled_after_a_crash_does_not_start_again(self):
        flow = workflow(until_file("go"))
        first = self.start(flow)
        self.text("trigger", "flow")
        first.wait_for("blocked")
        first.end(signal.SIGKILL)
        self.text("cancel", "flow")

        second = self.start(flow)
        self.assertEqual(self.records(1)[0]["outcome"], "cancelled")
        second.end()
        self.assertNotIn("blocked", second.log)

    def test_backfill_takes_whole_days_in_the_zone_of_the_workflow(self):
        self.start(workflow(triggers=["0 0,23 * 1 *"]), timezone="Asia/Tokyo")
        self.text("pause", "flow")
        self.assertEqual(
            self.text("backfill", "flow", "--from", "2020-01-01", "--to", "2020-01-01"),
            "flow: backfilling 2 ticks from 2020-01-01T00:00:00+09:00 to 2020-01-01T23:59:59.999+09:00\n",
        )
        self.assertEqual(
            [(record["scheduled_at"], record["backfill"], record["outcome"]) for record in self.records(2, *RANGE[2:])],
            [("2019-12-31T15:00:00Z", True, "succeeded"), ("2020-01-01T14:00:00Z", True, "succeeded")],
        )
        in_utc = self.json("backfill", "flow", "--from", "2020-01-01", "--to", "2020-01-01T14:00", "--zone", "UTC")
        self.assertEqual((in_utc["ticks"], in_utc["to"]), (1, "2020-01-01T14:00:00Z"))
        self.assertIn("has had no tick", self.text("backfill", "flow", "--from", "2020-02-01", "--to", "2020-02-09"))

    def test_a_bad_backfill_is_refused_and_runs_nothing(self):
        self.start(workflow(triggers=["* * * * *"]), workflow(name="plan", triggers=["@daily"], draft=True)).end()
        waiting = self.report(status=1)["waiting"]
        for arguments, message in [
            (["flow", "--from", "2020-01-01"], "--to is required"),
            (["flow", "--from", "yesterday", "--to", "2020-01-01"], "--from: "),
            (["flow", "--from", "2020-01-01", "--to", "2020-02-30"], "--to: "),
            (["flow", "--from", "2020-01-02", "--to", "2020-01-01"], "write the earlier time first"),
            (["flow", "--from", "2010-01-01", "--to", "2020-01-01"], "1,000,000"),
            (["flow", *RANGE, "--zone", "Tokio"], "--zone: "),
            (["plan", *RANGE], "are switched off"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.refusal("backfill", *arguments, *self.store))
        self.assertEqual(self.report(status=1)["waiting"], waiting)

    def test_a_workflow_that_has_left_the_file_is_absent_and_cannot_be_started(self):
        self.start(workflow(triggers=[FAR_OFF])).end()
        self.start(workflow(name="other"))
        self.assertEqual((self.report()["state"], self.report()["next_fire"]), ("absent", None))
        for change in [["trigger"], ["backfill", *RANGE]]:
            self.assertIn("no daemon has 'flow' in its file", self.refusal(*change, "flow", *self.store))


class BadInput(ControlTest):
    def test_a_mistyped_store_is_an_error_that_creates_nothing(self):
        (self.folder / "empty.db").touch()
        (self.folder / "notes.txt").write_text("no store")
        for name in ["jbos.db", "empty.db", "notes.txt", "nowhere/jobs.db"]:
            for subcommand in [["status"], ["history"], *CHANGES]:
                with self.subTest([name, *subcommand]):
                    self.assertIn(name, self.refusal(*subcommand, "flow", "--store", name, cwd=self.folder))
        self.assertEqual(
            {path.name: path.stat().st_size for path in self.folder.iterdir()}, {"empty.db": 0, "notes.txt": 8}
        )

    def test_an_unknown_name_gets_the_near_names(self):
        self.start(*(workflow(name=name) for name in ["Backup", "daily report", "weekly report", "a", "b", "c"]))
        for subcommand in [["status"], ["history"], *CHANGES]:
            with self.subTest(subcommand):
                self.assertIn(
                    "named 'bakcup'; did you mean 'Backup'?", self.refusal(*subcommand, "bakcup", *self.store)
                )
        self.assertIn("mean 'daily report' or 'weekly report'?", self.refusal("pause", "report", *self.store))
        self.assertIn("'nextfire status' lists", self.refusal("pause", "zebra", *self.store))
        self.assertIn("name is required", self.refusal("pause", *self.store))

    def test_a_name_stays_text(self):
        name = "a\x1b[2J\x9b\n'; --%"
        self.start(workflow(name=name, triggers=[FAR_OFF], max_concurrent="unlimited"))
        self.text("trigger", name)
        self.records(1)
        for subcommand in [*CHANGES, ["status"], ["history"]]:
            with self.subTest(subcommand):
                self.assertIn(r"a\x1b[2J\xc2\x9b\x0a'; --%", self.text(*subcommand, name))
                self.assertIsNone(re.search("[\x1b\x9b]", self.text(*subcommand, name, "--json")))
        self.assertEqual(self.report(name)["name"], name)
        self.assertIn(r"mean 'a\x1b[2J", self.refusal("pause", name[:-1], *self.store))

    def test_the_version_is_printed(self):
        self.assertRegex(self.call("--version").stdout, r"^nextfire \d+\.\d+\.\d+\n$")


class TwoDaemonsOnPostgres(ControlTest):
    def test_each_subcommand_holds_for_both(self):
        self.store = ("--store", scratch_postgres(self.addCleanup))
        # Had the first made a store, the later ones would fail otherwise.
        for subcommand in [*CHANGES, ["status"]]:
            self.assertIn("has no nextfire store", self.refusal(*subcommand, "flow", *self.store))
        flows = [
            workflow(name="often", triggers=["@every 50ms"]),
            workflow(name="daily", triggers=["0 9 1-3 1 *"]),
            workflow(until_file("go"), name="slow", max_concurrent=2),
        ]
        daemons = [self.start(*flows), self.start(*flows)]
        processes = {member["process"] for member in self.json("status")["members"]}
        self.assertEqual(processes, {daemon.process.pid for daemon in daemons})

        self.text("pause", "often")
        counts = eventually(lambda: (report := self.report("often"))["running"] == 0 and report["counts"])
        self.assertEqual(self.json("backfill", "daily", *RANGE)["ticks"], 3)
        days = [record["scheduled_at"] for record in self.records(3, "daily", *RANGE)]
        self.assertEqual(days, [f"2020-01-0{day}T09:00:00Z" for day in (1, 2, 3)])

        runs = [self.json("trigger", "slow")["run"] for _ in range(2)]
        self.text("trigger", "slow", status=1)
        eventually(lambda: self.json("status")["running"] == 2)
        self.assertEqual(self.json("cancel", "slow")["running"], 2)
        self.assertEqual([record["id"] for record in self.records(2, "slow", "--outcome", "cancelled")], runs)

        self.assertEqual(self.report("often")["counts"], counts)
        daemons[0].end()
        self.text("resume", "often")
        eventually(lambda: self.report("often")["counts"]["succeeded"] > counts["succeeded"])
        daemons[1].end()
        self.assertIn("no daemon is alive", self.text("status", status=1))
