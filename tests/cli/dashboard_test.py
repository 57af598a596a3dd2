"""nextfire run --dashboard, in a real terminal: a tmux server of the test's own."""

import os
import re
import shlex
import subprocess

from harness import NEXTFIRE, CommandTest, command, eventually, is_gone, python, shell, until_file, workflow

CYAN, PURPLE = r"\x1b\[36m", r"\x1b\[35m"
FAR_OFF = "@once 2200-01-01T09:00Z"


class Dashboard(CommandTest):
    def tmux(self, *arguments, check=True):
        line = ["tmux", "-u", "-f", os.devnull, "-S", str(self.folder / "tmux"), *arguments]
        return subprocess.run(line, capture_output=True, text=True, check=check).stdout

    def open(self, *workflows):
        start = shlex.join([NEXTFIRE, "run", "--dashboard", self.write({"workflows": list(workflows)})])
        self.addCleanup(self.tmux, "kill-server", check=False)
        line = f"LC_ALL=C.UTF-8 {start}; echo status $?; read line"
        self.tmux("new-session", "-d", "-x", "120", "-y", "24", "/bin/sh", "-c", line)

    def shows(self, pattern, *options):
        def screen():
            return self.tmux("capture-pane", "-p", *options)

        eventually(lambda: re.search(pattern, screen(), re.MULTILINE), lambda: f"{pattern} in\n{screen()}")

    def test_keys_pause_resume_run_and_quit(self):
        self.open(workflow(name="first"), workflow(until_file("go"), name="second", triggers=[FAR_OFF]))
        self.shows(r"^> first +idle")
        self.shows(r"^  second +waiting +Wed 2200-01-01 09:00:00 +\d+d \d+h")
        self.shows(CYAN + "waiting", "-e")
        self.tmux("send-keys", "Down", "p")
        self.shows(r"^> second +paused")
        self.tmux("send-keys", "r", "n")
        self.shows(PURPLE + "running", "-e")
        (self.folder / "go").touch()
        self.shows(r"Recent runs of second\n.*\n.* manual +succeeded +[\d.]+ m?s")
        self.tmux("send-keys", "q")
        self.shows("status 0")

    def test_a_narrow_terminal_keeps_the_name_the_state_and_the_countdown(self):
        name = "\u65e5\u6b21\u30ec\u30dd\u30fc\u30c8" * 3
        self.open(workflow(command("true"), name=name, triggers=[FAR_OFF]), workflow(name="a\x1b[2Jb"))
        self.shows(name + " +waiting")
        self.tmux("resize-window", "-x", "40", "-y", "12")
        self.shows(rf"^> {name[:6]}.*~ +waiting +\d+d \d+h\n  a\\x1b\[2Jb +idle")
        self.tmux("resize-window", "-x", "2", "-y", "2")
        self.tmux("send-keys", "n")
        self.tmux("resize-window", "-x", "100", "-y", "20")
        self.shows("manual +succeeded")

    def test_a_long_list_scrolls(self):
        self.open(*(workflow(name=f"flow {number}") for number in range(1, 41)))
        self.shows("^1/40")
        self.tmux("send-keys", *["j"] * 50)
        self.shows("^> flow 40 ")

    def test_a_run_opens_with_its_whole_error_and_scrolls(self):
        self.open(workflow(python(r"raise ValueError('\x1b[2J' + ' '.join(f'word{n}' for n in range(60)))")))
        self.shows("^> flow")
        self.tmux("send-keys", "n")
        self.shows(r"manual +failed .*~$")
        self.tmux("resize-window", "-x", "40", "-y", "10")
        self.tmux("send-keys", "Enter")
        self.shows(r"^> \S+ +manual +failed")
        self.tmux("send-keys", "Enter")
        self.shows(r"^flow: failed\n(.*\n)+Error\nstep 1 (.*\n)+1-8/\d+ ")
        self.tmux("send-keys", "End")
        self.shows("word59")
        self.tmux("resize-window", "-x", "200", "-y", "30")
        self.shows(r"ValueError: \\x1b\[2Jword0 ")
        self.tmux("send-keys", "q")
        self.shows("Recent runs of flow")

    def test_the_selected_run_stays_selected_as_new_ones_end(self):
        self.open(workflow(shell("[ -e seen ] || { touch seen; exit 3; }")))
        self.shows("^> flow")
        self.tmux("send-keys", "n")
        self.shows("manual +failed")
        self.tmux("send-keys", "Enter", "n")
        self.shows(r"^  .* manual +succeeded.*\n> .* manual +failed")
        self.tmux("send-keys", "Up", "Enter")
        self.shows("^flow: succeeded")
        self.tmux("send-keys", "Escape")
        self.shows(r"^> .* manual +succeeded")

    def test_the_skips_of_a_long_run_leave_the_failure_before_them(self):
        fails_then_lasts = shell("[ -e seen ] || { touch seen; exit 3; }; " + until_file("go")["command"])
        self.open(workflow(fails_then_lasts, triggers=["@every 10ms"]))
        self.shows(r"skipped \d{3,} .*\n(.*\n)*.* failed .*exit status 3")

    def test_a_workflow_that_the_file_disables_is_paused_and_can_be_resumed(self):
        self.open(
            workflow(triggers=[{"nodeType": "schedule_trigger", "config": {"cron": "0 9 * * *", "enabled": False}}])
        )
        self.shows(r"^> flow +paused")
        self.tmux("send-keys", "r")
        self.shows(r"^> flow +waiting")

    def test_a_run_opens_with_its_whole_output_and_pages(self):
        self.open(workflow(shell("seq 1000")))
        self.shows("^> flow")
        self.tmux("send-keys", "n")
        self.shows("manual +succeeded")
        self.tmux("send-keys", "Enter", "Enter", "G")
        self.shows(r"^979\n(\d+\n)+1000\n\d+-\d+/")
        self.tmux("send-keys", "PageUp", "k")
        self.shows(r"^flow: succeeded\n956\n")
        self.tmux("send-keys", "Home")
        self.shows(r"^Output\n1\n2\n")

    def test_resuming_a_workflow_whose_triggers_are_off_says_why_nothing_follows(self):
        self.open(workflow(triggers=[{"timeframe": "day", "frequency": 1, "enabled": False}]))
        self.shows(r"^> flow +off")
        self.tmux("send-keys", "r")
        self.shows("its triggers are switched off in the file")

    def test_the_command_ends_with_its_terminal(self):
        self.open(workflow(command("sh", "-c", "echo $PPID > pid"), triggers=[{"frequency": "once"}]))
        self.shows("succeeded")
        pid = int((self.folder / "pid").read_text())
        self.tmux("kill-server")
        eventually(lambda: is_gone(pid))

    def test_with_no_terminal_it_is_refused(self):
        self.assertIn("--dashboard needs a terminal", self.refusal("run", "--dashboard", self.write(workflow())))
