"""nextfire run: deploying, publishing again, and ending."""

import signal
import subprocess

from harness import NEXTFIRE, ONCE, PATIENCE, CommandTest, command, eventually, shell, until_file, workflow

OFTEN = "@every 50ms"


def saying(word, name="flow", triggers=(OFTEN,), **more):
    return workflow(command("printf", word), name=name, triggers=triggers, **more)


def flows(*workflows, **more):
    return {"workflows": list(workflows), **more}


class Deploying(CommandTest):
    def test_neither_a_draft_nor_start_fires(self):
        file = flows(saying("a", "draft", [OFTEN, ONCE], draft=True), saying("b", "manual", ["start"]), saying("c"))
        deployment = self.deploy(file)
        for _ in range(3):
            deployment.wait_for("job 'flow': tick .* succeeded")
        self.assertEqual(deployment.end(), 0)
        self.assertIn("job 'draft': deployed; it is a draft", deployment.log)
        self.assertNotRegex(deployment.log, "job '(draft|manual)': tick")

    def test_a_key_that_is_not_read_is_logged_at_deployment(self):
        deployment = self.deploy(workflow(triggers=[{"rule": {"interval": [{"hoursInterval": 6}]}}]))
        deployment.wait_for(r"job 'flow': warning: triggers\[0\].*hoursInterval: n8n does not read this key")

    def test_a_failure_is_logged_on_one_line_and_the_workflow_goes_on(self):
        deployment = self.deploy(workflow(command("false"), name="a\nb\x1b", triggers=[OFTEN]))
        for _ in range(2):
            deployment.wait_for(r"job 'a\\x0ab\\x1b': tick .* failed after \d+ ms: step 1 \(command\): exit status 1")

    def test_as_many_steps_as_may_run_at_once_fit_in_the_usual_limit_on_descriptors(self):
        waiting = shell("echo >> runs; exec sleep 600")
        file = flows(*(workflow(waiting, name=str(number), triggers=[ONCE]) for number in range(180)))
        deployment = self.deploy(file, "--store", str(self.folder / "jobs.db"), under=["prlimit", "--nofile=1024"])
        eventually(lambda: len(self.lines("runs")) == 180, lambda: f"{len(self.lines('runs'))} have started")
        deployment.end(signal.SIGKILL)

    def test_more_run_where_the_hard_limit_allows_and_each_gets_the_original_limit(self):
        waiting = shell("ulimit -Sn >> runs; exec sleep 600")
        file = flows(*(workflow(waiting, name=str(number), triggers=[ONCE]) for number in range(200)))
        deployment = self.deploy(file, under=["prlimit", "--nofile=256:2048"])
        eventually(lambda: self.lines("runs") == ["256"] * 200, lambda: str(self.lines("runs")))
        deployment.end(signal.SIGKILL)

    def test_a_pipe_is_refused_since_it_cannot_be_read_again(self):
        for name in ["-", "/dev/stdin"]:
            self.assertIn("a file that it can read again", self.refusal("run", name, stdin="@daily true\n"))

    def test_a_closed_log_ends_nothing(self):
        file = self.write(workflow(shell("echo >> runs"), triggers=[OFTEN]))
        with subprocess.Popen([NEXTFIRE, "run", file], stderr=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            process.stderr.close()
            eventually(lambda: (self.folder / "runs").exists() and (self.folder / "runs").stat().st_size >= 3)
            process.terminate()
            self.assertEqual(process.wait(PATIENCE), 0)


class Publishing(CommandTest):
    def test_only_what_changed_is_touched(self):
        kept = saying("a", "kept", [ONCE, {"timeframe": "day", "frequency": 1}])
        deployment = self.deploy(flows(kept, saying("old", "edited"), saying("b", "gone")), "--log-output")
        deployment.wait_for("job 'kept': tick .* succeeded")
        self.write(flows(kept, saying("new", "edited"), saying("c", "added")))
        deployment.publish()
        deployment.wait_for('job \'edited\': output {"stdout":"new"}')
        deployment.wait_for("job 'added': tick .* succeeded")
        deployment.end()
        self.assertIn("job 'gone': removed", deployment.log)
        self.assertEqual(deployment.log.count("job 'kept'"), 4)  # Deployed, and the three lines of one run.

    def test_editing_a_step_keeps_the_activation(self):
        triggers = [{"timeframe": "day", "frequency": 1}]
        deployment = self.deploy(saying("old", triggers=triggers))
        due = deployment.wait_for(r"deployed; next run (\S+)")[1]
        deployment.wait_for("Z started")
        self.write(saying("new", triggers=triggers))
        deployment.publish()
        self.assertIn(f"updated; next run {due}\n", deployment.log)

    def test_a_new_trigger_does_not_make_once_fire_again(self):
        deployment = self.deploy(saying("a", triggers=[ONCE]))
        deployment.wait_for("succeeded")
        self.write(saying("a", triggers=[ONCE, OFTEN]))
        deployment.publish()
        deployment.wait_for("of 'trigger 2' succeeded")
        self.assertEqual(deployment.log.count("of 'trigger 1' started"), 1)

    def test_a_new_trigger_keeps_the_stored_history(self):
        store = str(self.folder / "jobs.db")
        deployment = self.deploy(saying("a", triggers=[ONCE]), "--store", store)
        deployment.wait_for("succeeded")
        self.write(saying("a", triggers=[ONCE, OFTEN]))
        deployment.publish()
        deployment.wait_for("of 'trigger 2' succeeded")
        deployment.end()
        self.assertIn("trigger 1", self.call("history", "--store", store, "--count", "100").stdout)

    def test_variables_are_resolved_anew(self):
        flow = saying("a", triggers=["@once {{year}}-01-01T00:00Z"])
        deployment = self.deploy(flows(flow, variables={"year": 2101}))
        deployment.wait_for("next run 2101-01-01T00:00:00Z")
        self.write(flows(flow, variables={"year": 2102}))
        deployment.publish()
        self.assertIn("updated; next run 2102-01-01T00:00:00Z", deployment.log)

    def test_a_draft_is_activated_when_it_is_published(self):
        deployment = self.deploy(saying("a", triggers=[ONCE], draft=True))
        deployment.wait_for("it is a draft")
        self.write(saying("a", triggers=[ONCE]))
        deployment.process.send_signal(signal.SIGHUP)
        deployment.wait_for("tick .* succeeded")

    def test_a_bad_file_leaves_the_workflows_running(self):
        deployment = self.deploy(saying("old"), "--log-output")
        deployment.wait_for("succeeded")
        for content, expected in [
            (b'{"name": "flow", ', "line 1, column 18"),
            (flows(saying("new"), saying("b", "other", ["0 24 * * *"])), "workflows[1].triggers[0]"),
        ]:
            self.write(content)
            self.assertIn(expected, deployment.publish())
            deployment.wait_for("started")
            self.assertIn("old", deployment.wait_for("output .*")[0])

    def test_a_run_under_way_finishes_as_it_began_and_overlaps_no_new_one(self):
        for number, triggers in enumerate([[OFTEN], [OFTEN, "@every 70ms"]]):
            with self.subTest(triggers):
                old = workflow(until_file(number), command("printf", "old"), triggers=[OFTEN])
                deployment = self.deploy(old, "--log-output")
                deployment.wait_for("blocked")
                self.write(flows(saying("new", triggers=triggers), saying("tick", "witness")))
                deployment.publish()
                for _ in range(3):
                    deployment.wait_for("job 'witness': output")
                (self.folder / str(number)).touch()
                deployment.wait_for('"stdout":"new"')
                self.assertRegex(deployment.log, r'(?s)"stdout":"old".*"stdout":"new"')
                deployment.end()


class Ending(CommandTest):
    def test_sigterm_lets_a_run_finish_its_timer_included(self):
        deployment = self.deploy(workflow(until_file("go"), {"type": "timer"}, command("cat"), triggers=[ONCE]))
        deployment.wait_for("blocked")
        deployment.process.terminate()
        deployment.wait_for("draining")
        (self.folder / "go").touch()
        self.assertEqual(deployment.end(sent=None), 0)
        self.assertRegex(deployment.log, r"(?s)Timer completed.*tick .* succeeded")

    def test_a_second_signal_stops_the_runs(self):
        deployment = self.deploy(workflow(until_file("never"), triggers=[ONCE]), "--drain", "600")
        deployment.wait_for("blocked")
        deployment.process.send_signal(signal.SIGINT)
        deployment.wait_for("draining")
        self.assertEqual(deployment.end(signal.SIGINT), 1)
        self.assertRegex(deployment.log, "tick .* cancelled")

    def test_the_end_of_the_drain_cancels_a_timer(self):
        flow = workflow({"type": "timer", "unit": "hours"}, command("touch", "reached"), triggers=[ONCE])
        deployment = self.deploy(flow, "--drain", "0")
        deployment.wait_for("waiting 1 hours")
        self.assertEqual(deployment.end(), 1)
        self.assertIn("Timer cancelled", deployment.log)
        self.assertFalse((self.folder / "reached").exists())

    def test_a_signal_stops_a_run_by_hand(self):
        deployment = self.deploy(workflow(until_file("never")), "--now", "flow")
        deployment.wait_for("blocked")
        self.assertEqual(deployment.end(), 1)
        self.assertRegex(deployment.log, "manual run .* cancelled")
