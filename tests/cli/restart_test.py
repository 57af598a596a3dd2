"""What a crash, a shutdown and a reload do to the runs of nextfire run."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from harness import (
    ONCE,
    StoreTest,
    children_of,
    command,
    eventually,
    is_gone,
    note,
    scratch_postgres,
    shell,
    until_file,
    workflow,
)

HOUR = {"type": "timer", "unit": "hours"}


class Orphans(StoreTest):
    def start_family(self, *launchers):
        """Deploys a step with a grandchild for each launcher. Returns the deployment, and the step's keeper."""
        line = "".join(f"({launcher} sh -c 'echo $$ >> pids; exec sleep 600' &); " for launcher in launchers)
        self.flow = workflow(shell(line + "echo $$ >> pids; sleep 600"), triggers=[ONCE])
        deployment = self.deploy(self.flow, *self.store)
        eventually(lambda: len(self.lines("pids")) == len(launchers) + 1)
        (keeper,) = children_of(deployment.process.pid)
        return deployment, keeper

    def test_nothing_that_a_step_started_outlives_a_kill(self):
        deployment, _ = self.start_family("", "setsid", "timeout 600", "nohup")
        deployment.end(signal.SIGKILL)
        eventually(lambda: all(map(is_gone, self.lines("pids"))))

    def test_the_steps_group_dies_even_if_its_keeper_is_killed(self):
        deployment, keeper = self.start_family("")
        os.kill(keeper, signal.SIGKILL)
        deployment.wait_for("failed .* killed, together with its keeper")
        eventually(lambda: all(map(is_gone, self.lines("pids"))))

    def test_a_restart_waits_until_the_orphan_is_gone(self):
        first, keeper = self.start_family()
        os.kill(keeper, signal.SIGSTOP)  # As on a machine that is too busy to run it.
        try:
            first.end(signal.SIGKILL)
            self.deploy(self.flow, *self.store).wait_for("waiting for its process from before the restart")
            self.assertEqual(len(self.lines("pids")), 1)
        finally:
            os.kill(keeper, signal.SIGCONT)
        eventually(lambda: len(self.lines("pids")) == 2)
        self.assertTrue(is_gone(self.lines("pids")[0]))


class FirstProcess(StoreTest):
    def test_orphans_are_reaped_and_sigterm_is_heeded(self):
        step = shell("setsid sleep 0.1 & echo >> runs")
        namespace = ["unshare", "--user", "--map-root-user", "--pid", "--kill-child"]
        deployment = self.deploy(workflow(step, triggers=["@every 50ms"]), *self.store, under=namespace)
        eventually(lambda: len(self.lines("runs")) >= 3)
        self.call("pause", *self.store, "flow")
        (first_process,) = children_of(deployment.process.pid)
        eventually(lambda: not children_of(first_process))
        os.kill(first_process, signal.SIGTERM)
        self.assertEqual(deployment.end(sent=None), 0)


class GoingOn(StoreTest):
    def cut_short(self, *steps):
        """Kills nextfire in the step that blocks."""
        deployment = self.deploy(workflow(*steps, triggers=[ONCE]), *self.store)
        deployment.wait_for("blocked")
        deployment.end(signal.SIGKILL)

    def test_a_timer_keeps_its_end_through_any_restart_and_the_step_before_is_not_repeated(self):
        flow = workflow(note("mail"), HOUR, note("follow-up"), triggers=[ONCE])
        ends = set()
        for sent in [signal.SIGTERM] + [signal.SIGKILL] * 4 + [signal.SIGTERM]:
            deployment = self.deploy(flow, *self.store, "--drain", "600")
            ends.add(deployment.wait_for(r"waiting 1 hours, until (\S+)")[1])
            self.assertEqual(deployment.end(sent), 0 if sent == signal.SIGTERM else -sent)
        self.assertEqual((len(ends), self.lines("notes")), (1, ["mail"]))

    def test_a_timer_counts_the_time_before_the_restart(self):
        first = self.deploy(workflow(note("mail"), HOUR, triggers=[ONCE]), *self.store)
        first.wait_for("waiting 1 hours")
        first.end(signal.SIGKILL)
        # The hour cannot be waited for, so the Timer is edited.
        second = self.deploy(workflow(note("mail"), {"type": "timer", "duration": 2}, triggers=[ONCE]), *self.store)
        took = int(second.wait_for(r"succeeded after (\d+) ms")[1])
        elapsed = json.loads(self.history()[0]["output"])["elapsed_ms"]
        self.assertGreaterEqual(elapsed, 2000)
        self.assertGreater(elapsed, took + 5)

    def test_a_run_finds_its_place_in_a_workflow_that_was_edited(self):
        blocked = until_file("go")
        for number, (edited, expected) in enumerate(
            [
                ([note("new"), note("a"), blocked, note("c")], ["a", "c"]),
                ([note("a"), note("mended"), note("c")], ["a", "mended", "c"]),
                ([note("edited"), blocked, note("c")], ["a", "c"]),
                ([blocked, note("c")], ["a", "c"]),
            ]
        ):
            with self.subTest(number):
                self.setUp()
                self.cut_short(note("a"), blocked, note("c"))
                (self.folder / "go").touch()
                self.deploy(workflow(*edited, triggers=[ONCE]), *self.store).wait_for("succeeded")
                self.assertEqual(self.lines("notes"), expected)

    def test_a_run_whose_place_is_gone_fails_and_runs_no_step(self):
        self.cut_short(note("a"), until_file("never"))
        flow = workflow(note("x"), note("y"), triggers=[ONCE], retry={"max_attempts": 3}, on_failure=[note("alert")])
        self.deploy(flow, *self.store).wait_for(r"failed after \d+ ms: the workflow no longer has the step")
        self.assertEqual(self.lines("notes"), ["a", "alert"])

    def test_a_step_that_always_takes_nextfire_down_is_given_up_in_the_end(self):
        flow = workflow(until_file("never"), triggers=[ONCE])
        crashes = 0
        while (deployment := self.deploy(flow, *self.store)).wait_for("blocked|given up")[0] == "blocked":
            deployment.end(signal.SIGKILL)
            crashes += 1
            self.assertLess(crashes, 30)
        self.assertEqual(crashes, 23)

    def test_another_daemon_on_postgresql_goes_on_at_the_step(self):
        store = ("--store", scratch_postgres(self.addCleanup))
        flow = workflow(note("a"), command("echo", '{"n": 7}'), shell(until_file("go")["command"] + "; cat >> notes"))
        flow["triggers"] = [ONCE]
        first = self.deploy(flow, *store, "--drain", "0")
        first.wait_for("blocked")
        second = self.deploy(flow, *store)
        second.wait_for("Z started")

        first.end()
        second.wait_for("blocked")
        second.process.kill()
        third = self.deploy(flow, *store)
        third.wait_for("Z started")
        (self.folder / "go").touch()
        # As when its lease has run out, which takes half a minute.
        expire = f"UPDATE nextfire_members SET lease_until = now() WHERE process = {second.process.pid}"
        subprocess.run(["psql", "--quiet", store[1], "--command", expire], check=True)
        third.wait_for("attempt 3, succeeded")
        self.assertEqual(self.lines("notes"), ["a", '{"n":7}'])


class Shutdown(StoreTest):
    def test_no_waiting_run_starts_and_a_store_keeps_them_for_the_next_start(self):
        flow = workflow(until_file("go"), when_busy="wait")
        first = self.deploy(flow, *self.store)
        first.wait_for("Z started")
        for _ in range(3):
            self.call("trigger", *self.store, "flow")
        first.wait_for("blocked")
        first.process.terminate()
        first.wait_for("draining")
        (self.folder / "go").touch()
        self.assertEqual(first.end(sent=None), 0)
        self.assertEqual(first.log.count("blocked"), 1)

        second = self.deploy(flow, *self.store)
        for _ in range(2):
            second.wait_for(r"manual run \S+ succeeded")

    def test_a_signal_that_comes_while_the_file_is_deployed_lets_no_run_start(self):
        pending = "signal.pthread_sigmask(signal.SIG_BLOCK, [15]); os.kill(os.getpid(), 15)"
        signalled = [sys.executable, "-c", f"import os, signal, sys; {pending}; os.execv(sys.argv[1], sys.argv[1:])"]
        crontab = self.folder / "crontab"
        crontab.write_text(f"HOME={self.folder}\n@reboot echo reboot >> notes\n")
        once = workflow(note("once"), triggers=[ONCE])
        for file, store in [(crontab, ()), (once, ()), (crontab, self.store), (once, self.store)]:
            deployment = self.deploy(file, *store, under=signalled)
            self.assertEqual(deployment.end(sent=None), 0)
            self.assertNotIn("started", deployment.log)
            self.assertEqual(self.lines("notes"), [])
        self.deploy(once, *self.store).wait_for("succeeded")
        self.assertEqual(self.lines("notes"), ["once"])

    def test_the_log_promises_no_next_start_to_the_run_of_a_paused_workflow(self):
        deployment = self.deploy(workflow(HOUR, triggers=[ONCE]), *self.store)
        deployment.wait_for("waiting 1 hours")
        self.call("pause", *self.store, "flow")
        deployment.end()
        self.assertEqual([record["outcome"] for record in self.history()], ["cancelled"])
        self.assertIn("the shutdown interrupts the Timer", deployment.log)
        self.assertNotIn("next start", deployment.log)

    def test_without_a_store_the_waiting_runs_are_cancelled(self):
        deployment = self.deploy(workflow(until_file("go"), triggers=[ONCE, ONCE], when_busy="wait"))
        deployment.wait_for("blocked")
        deployment.process.terminate()
        deployment.wait_for("tick .* cancelled")
        (self.folder / "go").touch()
        self.assertEqual(deployment.end(sent=None), 0)
        self.assertEqual(deployment.log.count("blocked"), 1)

    def test_a_step_that_is_signalled_together_with_nextfire_starts_again(self):
        for trap, order in [
            ("", "nextfire step"),
            ("", "step nextfire"),
            ("trap 'exit 143' TERM", "step nextfire"),
            ("trap 'exit 1' TERM", "nextfire keeper step"),
        ]:
            with self.subTest(trap=trap, order=order):
                self.setUp()
                step = shell(f"{trap}\n{until_file('go')['command']}")
                flow = workflow(note("a"), step, triggers=[ONCE], on_failure=[note("alert")])
                first = self.deploy(flow, *self.store, "--drain", "600")
                first.wait_for("blocked")
                (keeper,) = children_of(first.process.pid)
                pids = {"nextfire": first.process.pid, "keeper": keeper, "step": children_of(keeper)[0]}
                for name in order.split():
                    with suppress(ProcessLookupError):  # The keeper passes its signal on.
                        os.kill(pids[name], signal.SIGTERM)
                self.assertEqual(first.end(sent=None), 0)

                (self.folder / "go").touch()
                self.deploy(flow, *self.store).wait_for("attempt 2, succeeded")
                self.assertEqual(self.lines("notes"), ["a"])

    def test_a_step_that_fails_by_itself_during_the_drain_has_failed(self):
        deployment = self.deploy(workflow(until_file("go"), command("false"), triggers=[ONCE]), *self.store)
        deployment.wait_for("blocked")
        deployment.process.terminate()
        deployment.wait_for("draining")
        (self.folder / "go").touch()
        deployment.end(sent=None)
        self.assertEqual([record["outcome"] for record in self.history()], ["failed"])


class Reload(StoreTest):
    def test_an_absent_workflow_stops_firing_and_keeps_its_past(self):
        for arguments in [(), self.store]:
            with self.subTest(arguments):
                for name in ["go", "notes"]:
                    (self.folder / name).unlink(missing_ok=True)
                once = workflow(note("once"), name="once", triggers=[ONCE])
                slow = workflow(note("slow"), until_file("go"), name="slow", triggers=["@every 50ms"])
                witness = workflow(name="witness", triggers=["@every 50ms"])
                deployment = self.deploy({"workflows": [once, slow, witness]}, *arguments)
                eventually(lambda: len(self.lines("notes")) == 2)

                self.write({"workflows": [witness]})
                deployment.publish()
                deployment.wait_for("job 'witness': tick .* succeeded")
                absent_from = len(deployment.log)
                for _ in range(3):
                    deployment.wait_for("job 'witness': tick .* succeeded")
                self.assertNotRegex(deployment.log[absent_from:], "job 'slow': tick")

                self.write({"workflows": [once, slow]})
                deployment.publish()
                deployment.wait_for("job 'slow': tick .* skipped")
                self.assertEqual(sorted(self.lines("notes")), ["once", "slow"])
                (self.folder / "go").touch()
                deployment.end()
        self.assertEqual([record["outcome"] for record in self.history("once")], ["succeeded"])

    def test_an_interval_keeps_its_place_when_the_zone_changes(self):
        for arguments in [(), self.store]:
            with self.subTest(arguments):
                deployment = self.deploy(workflow(triggers=["@every 1d"], timezone="Europe/Berlin"), *arguments)
                due = deployment.wait_for(r"deployed; next run (\S+)")[1]
                deployment.wait_for("Z started")
                self.write(workflow(triggers=["@every 1d"], timezone="Asia/Tokyo"))
                deployment.publish()
                self.assertIn(f"updated; next run {due}\n", deployment.log)
                deployment.end()

    def test_a_pause_survives_an_edit_an_absence_and_a_restart(self):
        deployment = self.deploy(workflow(triggers=["@daily"]), *self.store)
        deployment.wait_for("Z started")
        self.call("pause", *self.store, "flow")
        edited = workflow(note("a"), triggers=["@hourly"])
        for content in [edited, {"workflows": []}, edited]:
            self.write(content)
            deployment.publish()
        self.assertRegex(deployment.log, "(?s)updated; it is paused.*removed.*deployed; it is paused")
        deployment.end()
        self.deploy(edited, *self.store).wait_for("deployed; it is paused")

    def test_a_reload_holds_on_postgresql_after_another_daemon_has_come_and_gone(self):
        store = ("--store", scratch_postgres(self.addCleanup))
        first = self.deploy(workflow(triggers=["@yearly"]), *store)
        first.wait_for("Z started")
        edited = workflow(triggers=["@every 200ms"])
        self.write(edited)
        first.publish()
        second = self.deploy(edited, *store)
        second.wait_for("Z started")
        second.end()
        for _ in range(12):
            first.wait_for("succeeded")

    def test_a_reboot_job_runs_at_each_start_and_not_at_a_reload(self):
        crontab = self.folder / "crontab"
        for starts in [1, 2]:
            crontab.write_text(f"@reboot echo up >> {self.folder}/notes\n")
            deployment = self.deploy(crontab, *self.store)
            deployment.wait_for("succeeded")
            crontab.write_text(crontab.read_text() + "@daily true\n")
            deployment.publish()
            deployment.end()
            self.assertEqual(self.lines("notes"), ["up"] * starts)
