"""nextfire check, and the keys of a workflow file."""

import json

from harness import EXAMPLE, CommandTest, command, python, shell, workflow


class Check(CommandTest):
    def assert_mistakes(self, path, *expected):
        lines = [line.removeprefix(f"nextfire: {path}: ") for line in self.refusal("check", str(path)).splitlines()]
        self.assertEqual([line[: len(start)] for line, start in zip(lines, expected)], list(expected))
        self.assertEqual(len(lines), len(expected), lines)

    def test_a_sound_file_gets_a_line_for_each_workflow(self):
        flows = [workflow(name="a\x1b", triggers=["0 {{hour}} * * *"]), workflow(name="b")]
        done = self.call("check", "-", "--var", "hour=9", stdin=json.dumps({"workflows": flows}))
        self.assertEqual(
            done.stdout.splitlines(),
            [r"a\x1b: At 09:00 every day (UTC)", "b: By hand", "standard input: no mistake in 2 workflows"],
        )
        self.assertEqual(self.call("check", str(EXAMPLE)).stderr, "")

    def test_what_a_step_does_not_expand_gets_a_warning(self):
        for step, expected in [
            (command("echo", "$HOME"), "no shell reads the list"),
            (command("echo", "a", ">", "x.log"), "no shell reads the list"),
            (shell("echo {{ day }}"), "'{{day}}' is passed as it is"),
            (python("output = {'d': '{{d}}'}"), "'{{d}}' is passed as it is"),
            (command("true", env={"PATH": "/bin:$PATH"}), "$NAME and ~ are not expanded in 'PATH'"),
        ]:
            with self.subTest(step):
                said = self.call("check", self.write(workflow(step, variables={"d": "1"}))).stderr
                self.assertIn(f"steps[0]: {expected}", said)

    def test_what_is_meant_for_the_program_gets_none(self):
        steps = [command("sh", "-c", "echo $HOME > x"), command("echo", "{{.Id}}{{end}}", "$1"), python("f'{{x}}'")]
        self.assertEqual(self.call("check", self.write(workflow(*steps))).stderr, "")

    def test_what_is_missing_for_want_of_expansion_is_told_as_that(self):
        for step in [command("true", env={"PATH": "$PATH:/opt"}), command("true", cwd="~/x"), command("~/bin/x")]:
            with self.subTest(step):
                mistake = self.refusal("check", self.write(workflow(step))).splitlines()[-1]
                self.assertRegex(mistake, r"since \$NAME .* not expanded")

    def test_the_keys_of_other_schedulers_point_to_ours(self):
        for key, ours in {
            "enabled": "draft",
            "schedule": "triggers",
            "command": "steps",
            "timezone": "CRON_TZ",
        }.items():
            with self.subTest(key):
                message = self.refusal("check", self.write({"workflows": [workflow(**{key: "x"})]}))
                self.assertRegex(message, f'{key}: unknown key; .*"{ours}')

    def test_every_mistake_is_told_at_once(self):
        first = workflow(
            command("no-such-program", timeout=0, evn={}),
            python("x = 1\nif x\n  pass", timeout=0),
            {"type": "timer", "duraton": 5},
            triggers=["0 24 * * *", "@daily", {"frequency": "weekly"}, "@reboot"],
            retry={"max_attempts": 0, "delay": "soon"},
            on_failure=[python("import os")],
        )
        path = self.write({"timezone": "Europe/Berlim", "workflows": [first, 7, workflow(shell("echo 'a"), drfat=1)]})
        self.assert_mistakes(
            path,
            "timezone: ",
            "workflows[0].triggers[0]: '0 24 * * *', column 3: hour 24",
            "workflows[0].triggers[2].frequency: 'weekly' is not allowed",
            "workflows[0].triggers[3]: '@reboot', column 1: @reboot names no time; write it in a crontab",
            "workflows[0].retry.max_attempts: 0 is not allowed",
            "workflows[0].retry.delay: 'soon' is not allowed",
            "workflows[0].steps[0].evn: unknown key; did you mean 'env'?",
            "workflows[0].steps[0].timeout: 0 is not allowed",
            "workflows[0].steps[1].timeout: 0 is not allowed",
            "workflows[0].steps[2].duraton: unknown key; did you mean 'duration'?",
            "workflows[1]: 7 is not allowed; write an object",
            "workflows[2].drfat: unknown key; did you mean 'draft'?",
            "workflows[2].name: two workflows are named 'flow'",
            "workflows[0].steps[0]: there is no program 'no-such-program' on the PATH",
            "workflows[2].steps[0]: /bin/sh: ",
            "workflows[0].steps[1].code: line 2: SyntaxError: ",
            "workflows[0].on_failure[0].code: line 1: import is not allowed",
        )
        self.assertRegex(self.refusal("run", path), r"timezone: .* \(nextfire check lists the other mistakes\)\n\Z")

    def test_a_program_is_looked_for_where_the_step_would_look(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/tool").symlink_to("/bin/true")
        (self.folder / "notes").touch(0o644)
        found = [
            command("bin/tool"),
            command("./tool", cwd="bin"),
            command("tool", env={"PATH": f"/none:{self.folder}/bin"}),
            shell("cd bin && A=1 ./tool"),
            shell("~/tool", env={"HOME": f"{self.folder}/bin"}),
            shell("test -x /none && /none"),
            shell("PATH=bin tool"),
            shell("$TOOL; if true; then :; fi"),
        ]
        self.call("check", self.write(workflow(*found)))
        self.by_hand(*found[:5])
        missing = [
            command("tool"),
            command("./notes"),
            command("true", cwd="x"),
            shell("cd x; true"),
            shell("/none >x"),
        ]
        self.assert_mistakes(
            self.write(workflow(*missing)),
            "steps[0]: there is no program 'tool' on the PATH",
            f"steps[1]: '{self.folder}/notes' may not be run; make it executable",
            f"steps[2]: there is no folder '{self.folder}/x'",
            f"steps[3]: there is no folder '{self.folder}/x'",
            "steps[4]: there is no program '/none'",
        )

    def test_a_crontab_is_checked_line_by_line(self):
        path = self.folder / "crontab"
        path.write_text("0 24 * * * true\n@daily true\n@daily /none\nCRON_TZ=Mars\nSHELL=/none/zsh\n@daily true")
        self.assert_mistakes(
            path, "line 1: '0 24", "line 4: ", "line 3: there is no program '/none'", "line 6: there is no program"
        )

    def test_each_line_for_the_shell_is_judged_alone_and_in_the_shells_words(self):
        path = self.folder / "crontab"
        path.write_text("@daily if true; then :\n@daily true\n@daily fi\nSHELL=/bin/bash\n@daily a=(1)\n@daily (\x1b\n")
        self.assert_mistakes(path, "line 1: /bin/sh: ", "line 3: /bin/sh: ", "line 6: /bin/bash: ")

    def test_nothing_of_the_users_is_run(self):
        own = self.folder / "own"
        own.write_text(f"#!/bin/sh\ntouch {self.folder}/ran\n")
        own.chmod(0o755)
        steps = [command(str(own)), shell(f"$({own}) `{own}`"), python("while True: pass")]
        self.call("check", self.write(workflow(*steps)))
        crontab = f"BASH_ENV={own}\nSHELL=/bin/bash\n@reboot {own}\nSHELL={own}\n@daily true"
        self.call("check", "-", stdin=crontab, env={"BASH_ENV": str(own), "TZ": "UTC"})
        self.assertFalse((self.folder / "ran").exists())

    def test_a_warning_is_no_mistake(self):
        done = self.call("check", "-", stdin="MAILTO=root\n@daily true")
        self.assertIn("warning: standard input: line 1: MAILTO is not honoured", done.stderr)

    def test_a_file_of_another_kind_is_given_up(self):
        lines = self.call("check", "-", stdin="not a crontab\n" * 100_000, status=2).stderr.splitlines()
        self.assertEqual((len(lines), lines[-1]), (1001, "nextfire: standard input: stopped after 1000 mistakes"))


class Keys(CommandTest):
    def test_a_bad_value_is_refused_with_what_to_write(self):
        for flow, expected in [
            (workflow(retry=3), 'retry: 3 is not allowed; write an object such as {"max_attempts": 3'),
            (workflow(retry={"delay": 5}), "retry.max_attempts: a value is required"),
            (workflow(retry={"max_attempts": 2, "factor": 0.5}), "retry.factor: 0.5 is not allowed"),
            (workflow(timeout="0s"), "timeout: '0s' is not allowed; write a time above 0"),
            (workflow(timeout="1.5h"), """timeout: '1.5h' is not allowed; write whole seconds, or a time such as "9"""),
            (workflow(jitter="366d"), "of at most 365 days"),
            (workflow(grace=-1), "grace: -1 is not allowed"),
            (workflow(history=0), "history: 0 is not allowed"),
            (workflow(onFailure=[]), "onFailure: unknown key; did you mean 'on_failure'?"),
            (workflow(command("true", env=["A=1"])), "steps[0].env: this list is not allowed; write an object"),
            (workflow(command("true", env={"A=1": ""})), "steps[0].env['A=1']: this cannot name a variable"),
            (workflow(command("true", env={"A": None})), "steps[0].env.A: a value is required"),
            ({"workflows": [{}] * 10_001}, "workflows: there are more than the limit of 10000"),
        ]:
            with self.subTest(expected):
                self.assertIn(expected, self.refusal("check", self.write(flow)))

    def test_how_a_file_was_saved_or_named_changes_nothing(self):
        clean = json.dumps(
            workflow(command("true", timeout="1m"), python("pass", timeout="1m"), triggers=["@daily"], timeout=90),
            indent=1,
        )
        expected = self.call("check", "-", stdin=clean).stdout
        for how, text in {
            "from Windows": "\ufeff\r\n" + clean.replace("\n", "\r\n"),
            "with a comment first": "// Nightly\n" + clean,
            "with a block comment first": "/* Nightly */" + clean,
            "with numbers as text": clean.replace("90", '" 90 "'),
            "with a fraction as text": clean.replace("90", '90, "retry": {"max_attempts": 2, "factor": "1.5"}'),
            "in upper case": clean.replace("1m", "1M").replace(': "command"', ': "COMMAND"'),
        }.items():
            with self.subTest(how):
                self.assertEqual(self.call("check", "-", stdin=text).stdout, expected)
        self.assertIn("start a comment with //", self.call("check", "-", stdin="# Nightly\n" + clean, status=2).stderr)
