"""nextfire run --store, and nextfire history."""

import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from harness import ONCE, StoreTest, command, eventually, shell, until_file, workflow


class Store(StoreTest):
    def test_activation_survives_a_restart(self):
        flow = workflow(triggers=[ONCE, {"timeframe": "day", "frequency": 1}])
        first = self.deploy(flow, *self.store)
        first.wait_for("succeeded")
        first.end()
        (record,) = self.history()

        second = self.deploy({"workflows": [flow, workflow(name="witness", triggers=["@every 50ms"])]}, *self.store)
        due = second.wait_for(r"job 'flow': deployed; next run (\S+)")[1]
        second.wait_for("job 'witness': tick .* succeeded")
        second.end()
        self.assertEqual(due[10:], record["scheduled_at"][10:])  # The same time of day.
        self.assertEqual(self.history("flow"), [record])

    def test_an_interval_keeps_its_activation_when_the_zone_changes(self):
        due = []
        for zone in ["UTC", "Asia/Tokyo"]:
            flow = workflow(triggers=[{"timeframe": "day", "frequency": 1}], timezone=zone)
            deployment = self.deploy(flow, *self.store)
            due.append(deployment.wait_for(r"deployed; next run (\S+)")[1])
            deployment.end()
        self.assertEqual(due[0], due[1])

    def test_an_n8n_node_keeps_its_activation_when_another_is_added(self):
        def node(**rule):
            return {"type": "n8n-nodes-base.scheduleTrigger", "parameters": {"rule": {"interval": [rule]}}}

        def next_run(*nodes):
            deployment = self.deploy(workflow(triggers=[{"nodes": nodes}]), *self.store)
            due = deployment.wait_for(r"deployed; next run (\S+)")[1]
            deployment.end()
            return due

        rare = node(daysInterval=100_000)
        next_run(rare)
        # As if it had been deployed years ago.
        with closing(sqlite3.connect(self.store[1])) as database, database:
            database.execute("UPDATE nextfire_facts SET value = ?", [b"2020-01-01T12:00:00Z"])
        self.assertEqual(next_run(rare), "2293-10-17T00:00:00Z")
        self.assertEqual(next_run(rare, {**node(), "disabled": True}), "2293-10-17T00:00:00Z")

    def test_a_run_cut_short_by_a_crash_starts_again(self):
        flow = workflow(until_file("go"), triggers=[ONCE])
        first = self.deploy(flow, *self.store)
        first.wait_for("blocked")
        first.end(signal.SIGKILL)

        second = self.deploy(flow, *self.store)
        second.wait_for("blocked")
        (self.folder / "go").touch()
        second.wait_for("of 'trigger 1', attempt 2, succeeded")

    def test_a_restart_keeps_the_history_through_an_edit(self):
        for triggers in [["@every 50ms"], ["@yearly", "@every 50ms"]]:
            deployment = self.deploy(workflow(triggers=triggers), *self.store)
            deployment.wait_for("succeeded")
            deployment.end()
        self.assertEqual({record["trigger"] for record in self.history("--count", "100")}, {"trigger 1", "trigger 2"})

    def test_the_file_decides_whether_a_workflow_is_a_draft(self):
        flow = workflow(triggers=["@every 50ms"])
        first = self.deploy(flow, *self.store)
        first.wait_for("succeeded")
        self.write(flow | {"draft": True})
        first.publish()
        first.end()
        self.deploy(flow, *self.store).wait_for("succeeded")

    def test_history_can_be_read_while_the_workflows_run(self):
        good = workflow(command("true"), name="good", triggers=[ONCE])
        bad = workflow(shell(r"printf '\033[31m' >&2; exit 3"), name="bad", triggers=["@every 200ms"])
        deployment = self.deploy({"workflows": [good, bad]}, *self.store)
        for _ in range(3):
            deployment.wait_for("job 'bad': tick .* failed")

        lines = self.call("history", *self.store).stdout.splitlines()
        self.assertRegex(lines[0], r"^\S+Z +succeeded +[\d.]+ m?s  good \(trigger 1\)$")
        self.assertRegex("\n".join(lines), r"failed .* bad \(trigger 1\): step 1 \(command\): \\x1b\[31m")
        self.assertEqual([record["workflow"] for record in self.history("--count", "1")], ["bad"])
        self.assertIn("no job named 'ugly'", self.refusal("history", *self.store, "ugly"))

    def test_a_reload_that_the_store_refuses_says_so_and_is_applied_later(self):
        same = workflow(name="same")
        deployment = self.deploy({"workflows": [same, workflow(triggers=["@yearly"])]}, *self.store)
        deployment.wait_for("Z started")
        before = len(deployment.log)
        self.write({"workflows": [same, workflow(triggers=["@every 50ms"])]})
        with closing(sqlite3.connect(self.store[1], timeout=60)) as database:
            database.execute("BEGIN IMMEDIATE")
            self.assertIn("not published", deployment.publish())
            self.write(b"half saved")  # What is applied is the file as it was at the signal.
        deployment.wait_for("Z published")
        deployment.wait_for("job 'flow': tick .* succeeded")
        self.assertNotIn("'same'", deployment.log[before:])

    def test_a_signal_ends_a_long_start_between_two_workflows(self):
        flows = [workflow(name=str(number), triggers=["@yearly"]) for number in range(10_000)]
        earlier = self.deploy({"workflows": []}, *self.store)
        earlier.wait_for("Z started")
        earlier.end()
        with closing(sqlite3.connect(self.store[1], timeout=60)) as database:

            def stored():
                return database.execute("SELECT count(*) FROM nextfire_jobs").fetchone()[0]

            deployment = self.deploy({"workflows": flows}, *self.store)
            eventually(stored)
            self.assertEqual(deployment.end(), 0)
            self.assertLess(stored(), len(flows))
        self.assertNotIn("Z started", deployment.log)

    def test_a_tick_that_has_passed_is_not_called_the_next_run(self):
        flow = workflow(triggers=["@every 1ms"])
        for _ in range(2):
            deployment = self.deploy(flow, *self.store)
            deployment.wait_for("Z started")
            deployment.end()
        self.assertRegex(deployment.log, r"deployed; its tick of \S+ is due")

    def test_a_second_deployment_on_one_file_is_refused(self):
        self.deploy(workflow(), *self.store).wait_for("Z started")
        self.assertIn("--store", self.refusal("run", self.write(workflow()), *self.store))

    def test_no_store_is_created_by_a_command_that_fails(self):
        self.refusal("history", *self.store)
        self.refusal("run", self.write({"workflows": 1}), *self.store)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["flows.json"])

    def test_no_error_shows_a_password(self):
        nowhere = f"/app?host={self.folder}"  # A folder with no server's socket in it.
        for arguments in [
            ["--store", "postgresql://ada:hunter2@" + nowhere],
            ["--store", "postgresql://ada:hunter2%zz@" + nowhere],
            ["--store", "postgressql://ada:hunter2@" + nowhere],
            ["--store", "ada:hunter2@db"],
            ["--store", "dbname=app password=hunter2"],
            ["--store=a.db", "--stor=postgresql://ada:hunter2@" + nowhere],
            ["--store=a.db", "--store=postgresql://ada:hunter2@" + nowhere],
            ["--store=a.db", "one", "postgresql://ada:hunter2@" + nowhere],
        ]:
            for subcommand in [["history"], ["run", self.write(workflow())]]:
                with self.subTest([subcommand[0], *arguments]):
                    self.assertNotIn("hunter2", self.refusal(*subcommand, *arguments))


class Upgrade(StoreTest):
    def test_a_store_of_the_first_release_carries_on(self):
        with closing(sqlite3.connect(self.store[1])) as database:
            database.executescript((Path(__file__).parent / "fixtures/version-1.sql").read_text())
        flows = [
            workflow(name="once", triggers=[ONCE]),
            workflow(name="interval", triggers=["@every 36500d"]),
            workflow(command("true"), name="cut short", triggers=[ONCE]),
        ]
        deployment = self.deploy({"timezone": "Europe/Berlin", "workflows": flows}, *self.store)
        deployment.wait_for("job 'interval': deployed; next run 2124-02-06T")
        deployment.wait_for("job 'cut short': tick 2024-03-01T.* attempt 2, succeeded")
        deployment.end()
        self.assertEqual([record["error"] for record in self.history("once")], ["step 1 (command): exit status 3"])
