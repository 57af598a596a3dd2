"""A crontab in place of a workflow file: when its jobs fire, what they are called, and what is refused."""

import json
import os
import pwd
import re

from harness import CommandTest, eventually, is_gone

FROM = ("--from", "2027-03-10T10:07:00Z")  # A Wednesday.
USER = pwd.getpwuid(os.geteuid()).pw_name


class CrontabTest(CommandTest):
    def crontab(self, text, name="crontab"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    def preview(self, text, *arguments, zone="UTC", **file):
        path = self.crontab(text, **file)
        return self.call("next", *FROM, "--json", "--config", path, *arguments, env={**os.environ, "TZ": zone})

    def fires(self, text, *arguments, **options):
        done = self.preview(text, "--count", "2", *arguments, **options)
        return [fire["at"].removeprefix("2027-").removesuffix(":00Z") for fire in json.loads(done.stdout)]

    def names(self, *lines):
        """The name of each job, in the order of the lines."""
        return re.findall(
            r"^line \d+: (\S+): ", self.call("check", self.crontab("\n".join(lines))).stdout, re.MULTILINE
        )


class Schedules(CrontabTest):
    def test_a_line_fires_when_cron_would_fire_it(self):
        for schedule, expected in [
            ("30 4 1,15 * 5", ["03-12T04:30", "03-15T04:30"]),
            ("23 0-23/2 * * *", ["03-10T10:23", "03-10T12:23"]),
            ("05 04 * Mar SUN", ["03-14T04:05", "03-21T04:05"]),
            ("0 0 * * 7", ["03-14T00:00", "03-21T00:00"]),
            ("*/120 * * * *", ["03-10T11:00", "03-10T12:00"]),
            ("-0 9 * * *", ["03-11T09:00", "03-12T09:00"]),
            ("5~5 9 * * *", ["03-11T09:05", "03-12T09:05"]),
            ("59~ ~0 * * *", ["03-11T00:59", "03-12T00:59"]),
            ("@weekly", ["03-14T00:00", "03-21T00:00"]),
            ("@Midnight", ["03-11T00:00", "03-12T00:00"]),
            ("@every 90m", ["03-10T11:37", "03-10T13:07"]),
            ("*/20 * * * * * *", ["03-10T10:07:20Z", "03-10T10:07:40Z"]),
            ("@reboot", []),
        ]:
            with self.subTest(schedule):
                self.assertEqual(self.fires(f"{schedule} true 5"), expected)

    def test_a_command_is_not_taken_for_a_field(self):
        for command in ["7z a x.7z", "/ x", "[ -x a ] && a", ". ./profile; a", "A=1 true", "(true)"]:
            with self.subTest(command):
                self.assertEqual(self.fires(f"0 9 * * * {command}"), ["03-11T09:00", "03-12T09:00"])

    def test_cron_tz_holds_for_the_jobs_below_it(self):
        text = "0 12 * * * true\nCRON_TZ = 'Asia/Tokyo'\n0 20 * * * true\nCRON_TZ=\n0 13 * * * true"
        self.assertEqual(
            [fire["at"][11:16] for fire in json.loads(self.preview(text).stdout)][:3], ["11:00", "12:00", "13:00"]
        )

    def test_with_no_cron_tz_the_zone_is_the_machines_unless_one_is_asked_for(self):
        self.assertEqual(self.fires("0 20 * * * true", zone="Asia/Tokyo")[0], "03-10T11:00")
        self.assertEqual(self.fires("0 20 * * * true", "--zone", "UTC", zone="Asia/Tokyo")[0], "03-10T20:00")


class AsSaved(CrontabTest):
    CLEAN = "# Nightly\nCRON_TZ=Europe/Berlin\n0 3 * * mon-fri echo one\n@hourly echo two\n"

    def test_how_it_was_saved_changes_no_fire_and_no_name(self):
        clean = self.CLEAN
        expected = self.preview(clean, "--count", "20").stdout
        for how, text in {
            "CRLF": clean.replace("\n", "\r\n"),
            "CR": clean.replace("\n", "\r"),
            "byte order mark": "\ufeff" + clean,
            "files joined": clean.replace("@", "\ufeff@"),
            "no last line end": clean.rstrip(),
            "blank lines": "\n \n" + clean.replace("\n", "\n\t\n"),
            "indented and padded": clean.replace("\n", " \t\n  "),
            "columns": clean.replace("0 3 * * mon-fri ", "0\t3   *\t*  mon-fri\t"),
            "no-break spaces": clean.replace("0 3 * * mon-fri ", "0\u00a03\u00a0*\u00a0*\u00a0mon-fri\u00a0"),
            "upper case": clean.replace("mon-fri", "MON-FRI").replace("@hourly", "@HOURLY"),
            "a Latin-1 comment": clean.replace("Nightly", "N\u00e4chtlich").encode("latin-1"),
            "quoted": clean.replace("=Europe/Berlin", ' = "Europe/Berlin"'),
        }.items():
            with self.subTest(how):
                done = self.preview(text, "--count", "20")
                self.assertEqual((done.stdout, done.stderr), (expected, ""))

    def test_a_new_crontab_has_only_comments_but_an_empty_file_is_refused(self):
        self.assertEqual(self.fires("# m h  dom mon dow   command\n"), [])
        self.assertIn("the file is empty", self.refusal("run", self.crontab("\n")))

    def test_what_would_be_misread_is_refused_with_its_line(self):
        for line, expected in [
            ("0 24 * * * true", "'0 24 * * *': hour 24 is outside 0-23"),
            ("0 9 * * true x", "'0 9 * * true': "),
            ("0 9 * * *", "the command is missing"),
            ("0 5 * * echo four", "if 'echo' starts the command, a field is missing"),
            ("0 5 * * sleep 5", "if 'sleep' starts the command, a field is missing"),
            ("0 5 * /bin/backup", "if '/bin/backup' starts the command, a field is missing"),
            ("0 5 1, 15 * * echo x", "has a space inside a field"),
            ("0 5 * * 1, 5 echo x", "has a space inside a field"),
            ("0 9 - 17 * * * echo x", "has a space inside a field"),
            ("@every 5 minutes echo z", "write the interval as one word"),
            ("@every 1h 30m echo z", "write the interval as one word"),
            ("*/10 * * * * * true", "'*/10 * * * * *' has 6 fields"),
            ("0 0 9 * * MON-FRI true", "'0 0 9 * * MON-FRI' has 6 fields"),
            ("0 9 * * * 2028 true", "'0 9 * * * 2028' has 6 fields"),
            ("@daily 15 cron.daily true", "'15' is a field too many"),
            ("@dayly true", "'@dayly': '@dayly' is not a cron macro"),
            ("@daily echo $(date +%F)", r"% ends the command, here inside quotes or brackets; write \%"),
            ("@daily echo '100%'", "% ends the command, here inside quotes"),
            ("@daily echo \\", "a crontab has no continued lines"),
            ("CRON_TZ=Europe/Berlim", "Europe/Berlin"),
            ("TZ=UTC 0 9 * * * true", "this is a variable and a job in one line"),
            ("export A=1", "remove 'export'"),
            ('A="one', "the line does not end with the quote"),
            ("HOME=~/app", "HOME is not a whole path"),
            ("RANDOM_DELAY=soon", "RANDOM_DELAY: 'soon' is not allowed"),
            ("m h dom mon dow command", "'m' starts neither a job nor a variable"),
        ]:
            with self.subTest(line):
                message = self.refusal("run", self.crontab(f"# One\r\n\r\n{line}\r\n"))
                self.assertIn("crontab: line 3: ", message)
                self.assertIn(expected, message)

    def test_a_file_that_is_not_utf_8_is_refused(self):
        self.assertIn("save it as UTF-8", self.refusal("run", self.crontab(self.CLEAN.encode("utf-16"))))

    def test_yaml_gets_one_message(self):
        for text in ["workflows:\n  - name: a\n", "# Jobs\n---\na: 1\n", "- name: a\n  run: b\n"]:
            with self.subTest(text):
                self.assertRegex(self.refusal("check", self.crontab(text)), r"\A.*seems to be YAML.*\n\Z")

    def test_several_crontabs_are_refused_with_advice(self):
        file = self.crontab(self.CLEAN)
        for arguments in [("check", str(self.folder)), ("run", file, file)]:
            self.assertIn("give each file its own 'nextfire run' and its own store", self.refusal(*arguments))

    def test_var_is_refused(self):
        self.assertIn("--var does not apply", self.refusal("run", self.crontab(self.CLEAN), "--var", "a=1"))

    def test_what_does_not_do_what_it_seems_to_gets_one_warning(self):
        for line, expected in [
            ("MAILTO=ops@example.org", "MAILTO is not honoured"),
            ("USER=somebody-else", "USER is not honoured"),
            ("TZ=Europe/Berlin", "the jobs fire in UTC; to fire in it, add CRON_TZ=Europe/Berlin"),
            ("cron_tz=Europe/Berlin", "add CRON_TZ=Europe/Berlin"),
            ("PATH=$PATH:/bin:/usr/bin", "$NAME and ~ are not expanded in 'PATH'"),
            ("DB=main # or test", "# and what follows are part of 'DB'"),
            ("*/90 * * * * true", "as in cron it matches only 0"),
            (r"@daily echo a\\b", "the shell gets both backslashes"),
            ("@daily sleep 1 & # later", "the & at its end loses the command's exit status"),
            ("# name: backup\n#@daily backup", "this comment names no job"),
            ("@daily date +%F", "% ends the command, and the rest is its input"),
            ("@daily echo \u201ca b\u201d", "typographic quote"),
            ("@daily no-such-user /bin/true", "though there is none of that name; if it is a user column"),
        ]:
            with self.subTest(line):
                said = self.preview(f"{line}\n@daily true\n@hourly true").stderr
                self.assertRegex(said, rf"\Anextfire: warning: line 1: .*{re.escape(expected)}.*\n\Z")
        self.assertIn("line 2: a variable holds only for", self.preview("@daily true\nCRON_TZ=UTC").stderr)

    def test_what_only_bash_knows_gets_a_warning_under_another_shell(self):
        for command, expected in [
            ("true &> /dev/null", "in the background, and its exit status is lost"),
            ("(true&>>log)", "in the background, and its exit status is lost"),
            ("true >& log", ">& with a file fails"),
            ("cd /; source x", "'source' fails"),
            ("if [[ -e x ]]; then true; fi", "'[[' fails"),
        ]:
            with self.subTest(command):
                said = self.preview(f"SHELL=/bin/dash\n@daily {command}").stderr
                self.assertIn(f"{expected}; add SHELL=/bin/bash", said)
                self.assertEqual(self.preview(f"SHELL=/bin/bash\n@daily {command}").stderr, "")
        harmless = "SHELL=/bin/dash\n@daily echo source '&>' \">& x\" 2>&1 >&2 \\& # &> x &"
        self.assertEqual(self.preview(harmless).stderr, "")

    def test_what_is_harmless_gets_none(self):
        text = 'MAILTO=""\nTZ=Asia/Tokyo\nCRON_TZ=Asia/Tokyo\nKEY=pa$sword#1\n@daily date +\\%F # it\'s fine'
        self.assertEqual(self.preview(text).stderr, "")
        self.assertEqual(self.preview("TZ=UTC\n@daily true", zone="Etc/UTC").stderr, "")


class Users(CrontabTest):
    def test_a_user_column_that_names_nextfires_own_user_is_passed_over(self):
        self.assertEqual(self.names(f"@daily\t{USER}\techo a"), self.names("@daily echo a"))

    def test_a_job_of_another_user_can_be_previewed_but_not_run(self):
        for name, user in [("crontab", "nobody"), ("cron.d/app", "nobody"), ("cron.d/app", "not-here-yet")]:
            with self.subTest(name=name, user=user):
                text = f"0 9 * * * {user} echo a"
                self.assertEqual(self.fires(text, name=name), ["03-11T09:00", "03-12T09:00"])
                message = self.refusal("run", self.crontab(text, name))
                self.assertIn(f"line 1: the job is for the user '{user}'", message)

    def test_a_word_that_is_both_a_user_and_a_program_is_a_user_only_in_cron_d(self):
        (self.folder / "nobody").touch(0o755)
        text = f"PATH={self.folder}:/bin\n@daily nobody cat x"
        self.assertIn("'nobody' is taken for a program, though a user has that name", self.preview(text).stderr)
        self.assertIn("is for the user 'nobody'", self.refusal("run", self.crontab(text, "cron.d/app")))

    def test_a_file_in_cron_d_may_lack_the_column(self):
        shown = self.call("check", self.crontab("@daily cat x\n@daily cd /; true", "cron.d/app")).stdout
        self.assertRegex(shown, r"line 1: cat-.*\nline 2: true-")


class Names(CrontabTest):
    def test_a_name_is_the_program_and_a_hash_that_never_changes(self):
        names = self.names("0 3 * * * /bin/echo secret", "@daily cd / && A=1 cat x", "@reboot test -e x")
        self.assertEqual(names, ["echo-06f09dbd", "cat-3d836321", "test-1df98e87"])

    def test_a_guard_or_a_keyword_gives_no_name(self):
        self.assertRegex(self.names("@daily [ -x a ] && if [ ! -d b ]; then nohup $D/clean.sh; fi")[0], r"^clean\.sh-")

    def test_a_guard_gives_the_name_if_it_is_all_there_is(self):
        self.assertRegex(self.names("@daily nohup sleep 1002 &")[0], r"^sleep-")

    def test_only_spaces_in_quotes_change_a_name(self):
        plain = self.names("@daily echo 'a b' >out # c")
        self.assertEqual(self.names("@daily echo \t 'a b'   >out  #  c"), plain)
        self.assertNotEqual(self.names("@daily echo 'a  b' >out # c"), plain)

    def test_a_comment_just_above_a_job_names_it(self):
        for comment in ["# name: backup", "#Name:backup", "  # NAME :\tbackup "]:
            self.assertEqual(self.names(comment, "@daily true", "@hourly echo a")[0], "backup")
        self.assertRegex(self.names("# name: backup", "#@daily true", "@hourly echo a")[0], "^echo-")

    def test_no_two_jobs_share_a_given_name(self):
        line = "@daily true"
        (made,) = self.names(line)
        self.assertEqual(self.names(line, line, f"# name: {made}-2", line), [made, f"{made}-3", f"{made}-2"])
        for text in [f"# name: a\n{line}\n# name: a\n{line}", f"# name: {made}\n{line}\n\n{line}"]:
            self.assertIn("line 4: two jobs are named", self.refusal("run", self.crontab(text)))

    def test_adding_moving_or_removing_a_line_renames_no_other_job(self):
        a, b, c = "@daily echo a", "@hourly echo a", "@daily echo c"
        name = dict(zip([a, b, c], self.names(a, b, c)))
        self.assertEqual(len(set(name.values())), 3)
        self.assertEqual(self.names("# New", "A=1", "CRON_TZ=Asia/Tokyo", c, a), [name[c], name[a]])
        self.assertEqual(self.names(a, b, a, c, a), [name[a], name[b], name[a] + "-2", name[c], name[a] + "-3"])

    def test_the_same_line_under_other_variables_never_takes_anothers_name(self):
        line = "@daily echo $DB"
        one, two = self.names("DB=one", line, "DB=two", line)
        names = self.names("A=1", "DB=new", line, "DB=two", line, "DB=one", line)
        self.assertEqual((names[1:], len(set(names))), ([two, one], 3))


class Limits(CrontabTest):
    def test_a_file_past_a_limit_is_refused(self):
        many_variables = "".join(f"V{n}=1\n" for n in range(5000))
        for text, expected in [
            ("@daily true\n" * 10_001, "line 10001: there are more jobs than the limit of 10000"),
            ("@daily echo " + "x" * 70_000, "longer than the limit of 64 KiB"),
            ("#" * (17 << 20), "longer than the limit of 16 MiB"),
            (many_variables + "@daily true\n" * 200, "the variables are over the limit"),
        ]:
            with self.subTest(expected):
                self.assertIn(expected, self.refusal("run", self.crontab(text)))


class Running(CrontabTest):
    def run_job(self, *lines, status=0):
        """Runs the last job with the test's folder as HOME, and returns what it wrote to the file `out`."""
        lines = (f"HOME={self.folder}", *lines)
        self.call("run", str(self.folder / "crontab"), "--now", self.names(*lines)[-1], status=status)
        return (self.folder / "out").read_text()

    def test_a_variable_is_passed_as_written(self):
        settings = ["A = one  two ", "B=' $A '", 'C=""', "D=a=b%c", "D2='it's'", "@daily true", "A=later"]
        written = self.run_job(*settings, '@daily echo "$A|$B|${C-unset}|$D|$D2|{{A}}|$SHELL|$LOGNAME" >out', "B=below")
        self.assertEqual(written, f"later| $A ||a=b%c|it's|{{{{A}}}}|/bin/sh|{USER}\n")

    def test_shell_chooses_the_shell(self):
        self.assertEqual(self.run_job("SHELL=/bin/bash", "@daily echo {a,b} >out"), "a b\n")

    def test_percent_starts_the_input_and_ends_its_lines(self):
        for command, expected in [
            ("cat >out", ""),
            ("cat >out%Joe,%%5\\% off\\n%", "Joe,\n\n5% off\\n\n"),
            ("cat >out%one", "one\n"),
            (r"printf '\%s\n' 100\% >out", "100%\n"),
            (r"echo >out \\%input", "\\\n"),
            ("-n -q echo quiet >out", "quiet\n"),
        ]:
            with self.subTest(command):
                self.assertEqual(self.run_job(f"@daily {command}"), expected)

    def test_what_a_job_starts_in_the_background_runs_to_its_end(self):
        self.assertEqual(self.run_job("@daily (sleep 0.2; echo late >out) 2>&1 & false", status=1), "late\n")

    def test_a_run_lasts_until_all_that_it_started_has_ended(self):
        (self.folder / "work").write_text("sleep 0.6; echo late >>out")
        (self.folder / "wrapper").write_text("nohup sh work &")
        for command in ["sh work &> /dev/null", "sh wrapper", "(setsid sh work &)"]:
            with self.subTest(command):
                (self.folder / "out").write_text("")
                self.assertEqual(self.run_job("SHELL=/bin/dash", f"@daily {command}"), "late\n")

    def test_a_stop_ends_what_is_in_the_background_and_the_log_says_so(self):
        self.crontab(f"HOME={self.folder}\n@reboot setsid sh -c 'echo $$ >pid; exec sleep 600' &")
        daemon = self.deploy(self.folder / "crontab", "--drain", "0")
        (pid,) = eventually(lambda: self.lines("pid"))
        self.assertEqual(daemon.end(), 1)
        self.assertTrue(is_gone(pid))
        self.assertIn("still running have been killed", daemon.log)

    def test_a_named_job_that_is_edited_does_not_overlap_itself(self):
        self.crontab("# name: backup\n@every 50ms echo old >&2; sleep 600")
        daemon = self.deploy(self.folder / "crontab")
        daemon.wait_for(": old")
        self.crontab("# name: backup\n@every 40ms echo new >&2")
        daemon.publish()
        daemon.wait_for("job 'backup': .* skipped")
        self.assertIn("job 'backup': updated", daemon.log)
        self.assertNotIn(": new", daemon.log)

    def test_a_reboot_run_that_goes_on_stands_for_that_of_the_next_start(self):
        store = ("--store", str(self.folder / "jobs.db"))
        self.crontab("@reboot echo up >&2; sleep 600")
        for _ in range(2):
            daemon = self.deploy(self.folder / "crontab", *store, "--drain", "0")
            daemon.wait_for(": up")
            self.assertRegex(self.call("status", *store).stdout, "running .* At start-up")
            daemon.end()
            self.assertNotIn("no fire left", daemon.log)
        self.assertEqual(self.call("history", *store, "--json").stdout, "[]\n")

    def test_reboot_runs_at_each_start_and_a_reload_touches_only_the_changed_lines(self):
        lines = [f"HOME={self.folder}", "@reboot echo up >>out", "@yearly true"]
        boot, _, new = self.names(*lines, "@yearly false")
        for starts in (1, 2):
            self.crontab("\n".join(lines))
            daemon = self.deploy(self.folder / "crontab", "--store", str(self.folder / "jobs.db"))
            daemon.wait_for(f"{boot}.* succeeded")
            before = len(daemon.log)
            self.crontab("\n".join(["@yearly false", *lines]))
            daemon.publish()
            self.assertEqual(set(re.findall(r"job '(.*?)'", daemon.log[before:])), {new})
            self.assertEqual(daemon.end(), 0)
            status = self.call("status", boot, "--store", str(self.folder / "jobs.db"), status=1).stdout
            self.assertRegex(status, "stopped .* At start-up")
            self.assertEqual((self.folder / "out").read_text(), "up\n" * starts)
