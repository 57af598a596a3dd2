"""The workflow file, and the command and Timer steps."""

import json
import os

from harness import EXAMPLE, CommandTest, command, eventually, is_gone, python, shell, workflow

LARGE_OBJECT = shell("""printf '{"text": "%s"}' "$(head -c 1000000 /dev/zero | tr '\\0' x)" """)
CHATTY = shell("yes some/file | head -c 17000000; echo the end")


class Example(CommandTest):
    def test_the_shipped_example_runs_from_its_schedule_to_its_word_count(self):
        deployment = self.deploy(EXAMPLE, "--log-output")
        deployment.wait_for(r"job 'word count': tick \S+[05]Z of 'trigger 1' started")
        deployment.wait_for(r"step 2 \(timer\): Timer completed after 1 seconds")
        deployment.wait_for(r"step 3 \(python\): counting 11 words")
        deployment.wait_for(r'output {"distinct":7,"words":11}')
        deployment.wait_for(r"job 'word count': tick .* succeeded")
        self.assertEqual(deployment.end(), 0)


class Command(CommandTest):
    def test_the_first_step_gets_the_triggers_output(self):
        flow = workflow(command("cat"), triggers=[{"rule": {"interval": [{}]}}], timezone="Asia/Tokyo", draft=True)
        output = json.loads(self.call("run", self.write(flow), "--now", "flow").stdout)
        self.assertEqual(output["Timezone"], "Asia/Tokyo (UTC+09:00)")

    def test_what_a_command_prints_is_handed_on_as_an_object(self):
        for printed, expected in [
            ('{"a": [1]}', {"a": [1]}),
            ("[1, 2]", {"items": [1, 2]}),
            ("[1] // of 2", {"stdout": "[1] // of 2"}),
            ("42", {"stdout": "42"}),
            (r"caf\351", {"stdout": "caf\ufffd"}),
            ("", {"stdout": ""}),
        ]:
            with self.subTest(printed):
                self.assertEqual(self.output_of(command("printf", printed), command("cat")), expected)

    def test_broken_json_is_handed_on_as_text_and_the_log_says_why(self):
        done = self.by_hand(command("printf", '{"a": NaN}'))
        self.assertEqual(json.loads(done.stdout), {"stdout": '{"a": NaN}'})
        self.assertIn("handed on as text: line 1, column 7", done.stderr)

    def test_no_shell_reads_the_arguments_unless_asked_for(self):
        self.assertEqual(self.output_of(command("echo", "$(echo a); *", 5)), {"stdout": "$(echo a); * 5\n"})
        self.assertEqual(self.output_of(shell("echo $(echo a); echo *")), {"stdout": "a\nflows.json\n"})

    def test_a_command_need_not_read_its_input(self):
        self.assertEqual(self.output_of(LARGE_OBJECT, command("true")), {"stdout": ""})
        self.assertEqual(len(self.output_of(LARGE_OBJECT, command("cat"))["text"]), 1_000_000)

    def test_a_command_starts_with_the_usual_signals_and_descriptors(self):
        masks = self.output_of(command("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"))["stdout"].split()[1::2]
        self.assertEqual([int(mask, 16) & 0x7FFFFFFF for mask in masks], [0, 0])
        with open(os.devnull) as inherited:
            listing = self.output_of(shell("ls /proc/$$/fd"), pass_fds=[inherited.fileno()])
        self.assertEqual(listing["stdout"].split(), ["0", "1", "2"])

    def test_a_failure_names_the_step_and_the_cause_and_ends_the_chain(self):
        for step, expected in [
            (shell("echo first >&2; echo no route >&2; exit 3"), "no route (exit status 3)"),
            (shell("kill -9 $$"), "killed by signal 9"),
            (command("no-such-program"), "cannot run 'no-such-program': No such file or directory"),
            (shell("echo ERROR: disk full; exit 3"), "ERROR: disk full (exit status 3)"),
            (command("true", cwd="/no/folder"), "cannot enter the folder '/no/folder': No such file or directory"),
        ]:
            with self.subTest(step):
                failure = self.failure_of(command("true"), step, command("touch", "reached"))
                self.assertEqual(failure, "step 2 (command): " + expected)
                self.assertFalse((self.folder / "reached").exists())

    def test_a_timeout_ends_all_that_the_command_started_even_if_deaf_to_sigterm(self):
        line = "trap '' TERM; sleep 600 & echo $! >> pids; setsid sleep 600 & echo $! >> pids; wait"
        failure = self.failure_of(shell(line, timeout=1), outcome="timed_out")
        self.assertEqual(failure, "step 1 (command): ended at its timeout of 1 s")
        self.assertEqual([is_gone(pid) for pid in self.lines("pids")], [True, True])

    def test_a_child_left_in_the_background_holds_nothing_up(self):
        done = self.by_hand(shell("sleep 600 & echo $! > pid"))
        eventually(lambda: is_gone(*self.lines("pid")))
        self.assertIn("what it left in the background has been killed", done.stderr)
        self.assertNotIn("killed", self.by_hand(shell("true & wait")).stderr)

    def test_a_daemon_that_is_started_with_setsid_stays(self):
        self.by_hand(shell("setsid sh -c 'until [ -e go ] || [ ! -e flows.json ]; do sleep 0.02; done; touch alive' &"))
        (self.folder / "go").touch()
        eventually((self.folder / "alive").exists)

    def test_env_and_cwd_say_where_a_command_is_found_and_how_it_starts(self):
        tool = self.folder / "bin/greet"
        tool.parent.mkdir()
        tool.write_text('#!/bin/sh\necho "$GREETING, $KEPT, from $(pwd)"')
        tool.chmod(0o755)
        step = command("greet", cwd="bin", env={"PATH": str(tool.parent), "GREETING": "a=$b"})
        output = self.output_of(step, env=os.environ | {"GREETING": "overridden", "KEPT": "kept"})
        self.assertEqual(output, {"stdout": f"a=$b, kept, from {tool.parent.resolve()}\n"})

    def test_numbers_keep_every_digit_between_steps(self):
        data = '{"id":12345678901234567890123,"list":[-98765432109876543210987,{"a":"[:","b":[]},null]}'
        steps = [command("echo", data), python("output = input_data"), {"type": "timer"}, command("cat")]
        self.assertIn(data[1:-1], self.by_hand(*steps).stdout)
        exact = self.by_hand(command("echo", "[0.10000000000000000001,\n 1.50]"), command("cat"))
        self.assertEqual(exact.stdout, '{"items":[0.10000000000000000001,1.50]}\n')

    def test_a_command_that_prints_over_the_limit_runs_to_its_end(self):
        output = self.output_of(CHATTY)
        self.assertTrue(output["end_of_stdout"].endswith("the end\n"))

    def test_only_a_later_step_that_reads_all_that_output_fails(self):
        for step in [command("true"), python("output = {}")]:
            with self.subTest(step):
                self.by_hand(CHATTY, step)
        for steps in [
            [command("cat", "/dev/stdin")],
            [python("output = input_data")],
            [{"type": "timer"}, command("cat")],
        ]:
            with self.subTest(steps):
                self.assertIn("the step before printed more than 16 MiB", self.failure_of(CHATTY, *steps))

    def test_standard_error_is_logged_as_plain_lines_up_to_a_limit(self):
        log = self.by_hand(shell(r"printf '\033[2Jred\n' >&2; seq 5000 >&2")).stderr
        self.assertIn(r"step 1 (command): \x1b[2Jred", log)
        self.assertIn("only the first 1000 lines are logged", log)
        self.assertLess(len(log.splitlines()), 1010)

    def test_output_cannot_steer_the_terminal(self):
        printed = self.by_hand(command("printf", "\x1b\x7f\x9b")).stdout
        self.assertEqual(printed, '{"stdout":"\\u001b\\u007f\\u009b"}\n')


class Timer(CommandTest):
    def test_a_timer_adds_its_output_to_what_it_was_handed(self):
        output = self.output_of(command("echo", '{"kept": 1}'), {"type": "timer"})
        self.assertEqual((output["kept"], output["message"]), (1, "Timer completed after 1 seconds"))


class File(CommandTest):
    def test_a_mistake_is_named_by_its_place(self):
        for flow, expected in [
            (workflow(triggers=[]), "triggers: an empty list is not allowed; write at least one trigger"),
            (workflow(triggers=["0 24 * * *"]), "triggers[0]: '0 24 * * *', column 3: hour 24"),
            (workflow(triggers=["start", {"interval_minutes": 0}]), "triggers[1].interval_minutes: 0 is not allowed"),
            (workflow({"timeframe": "day", "frequency": 2}), "steps[0]: this is a trigger, which cannot be a step"),
            (workflow({"type": "pyton"}), "steps[0].type: 'pyton' is not allowed; write timer, python or command (did"),
            (workflow({"type": "timer", "duration": 0}), "steps[0].duration: 0 is not allowed"),
            (workflow(python(" ")), "steps[0].code: ' ' is not allowed"),
            (workflow({"type": "command", "command": "ls -l"}), "steps[0].command: 'ls -l' is not allowed"),
            (workflow(command("ls", shell=True)), "steps[0].command: this list is not allowed; write one line"),
            (workflow(command("ls", "a\0b")), r"steps[0].command[1]: 'a\x00b' is not allowed"),
            (workflow(command("ls", folder="/")), "steps[0].folder: unknown key"),
            (workflow(drafts=True), "drafts: unknown key; did you mean 'draft'?"),
            (workflow(name="first"), "name: two workflows are named 'first'"),
            (workflow(name=""), "name: '' is not allowed"),
        ]:
            with self.subTest(expected):
                file = self.write({"workflows": [workflow(name="first"), flow]})
                self.assertIn("flows.json: workflows[1]." + expected, self.refusal("run", file))

    def test_a_trigger_alone_is_not_a_workflow(self):
        self.assertIn("this is a trigger alone", self.refusal("run", self.write({"cron": "0 9 * * *"})))

    def test_now_needs_the_name_of_a_workflow(self):
        message = self.refusal("run", self.write(workflow()), "--now", "flw")
        self.assertIn("no workflow named 'flw'; write flow", message)
