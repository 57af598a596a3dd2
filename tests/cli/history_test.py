"""nextfire history: which records it picks, and what it shows of them."""

import sqlite3
from contextlib import closing

from harness import StoreTest, command, eventually, shell, workflow


def days(records):
    return [(record["workflow"], record["scheduled_at"][8:10]) for record in records]


class History(StoreTest):
    def run_three_days(self, **steps):
        """Runs each workflow, in turn, for 23:00 UTC on the first three days of 2020."""
        flows = [workflow(step, name=name, triggers=["0 23 1-3 1 *"]) for name, step in steps.items()]
        daemon = self.deploy({"workflows": flows}, *self.store)
        daemon.wait_for("Z started")
        for name in steps:
            self.call("pause", name, *self.store)
            self.call("backfill", name, *self.store, "--from", "2020-01-01", "--to", "2020-01-03")
        eventually(lambda: len(self.history("--to", "2020-12-31")) == 3 * len(steps))
        daemon.end()

    def test_it_filters_by_name_outcome_and_time(self):
        self.run_three_days(good=shell("true"), bad=shell("false"))
        for arguments, expected in [
            (["--count", "2"], [("bad", "02"), ("bad", "03")]),
            (["good", "--count", "1"], [("good", "03")]),
            (["--outcome", "failed"], [("bad", "01"), ("bad", "02"), ("bad", "03")]),
            (
                ["--outcome", "Succeeded,failed", "--outcome", "failed", "--count", "4"],
                [("bad", "01"), ("bad", "02"), ("bad", "03"), ("good", "03")],
            ),
            (["--outcome", "failed", "good"], []),
            (["--from", "2020-01-02", "--to", "2020-01-02"], [("bad", "02"), ("good", "02")]),
            (["good", "--from", "2020-01-02", "--to", "2020-01-02", "--zone", "Asia/Tokyo"], [("good", "01")]),
            (["good", "--from", "2020-01-03T23:00Z"], [("good", "03")]),
            (["good", "--to", "2020-01-02T22:59"], [("good", "01")]),
        ]:
            with self.subTest(arguments):
                self.assertEqual(days(self.history(*arguments)), expected)
        self.assertRegex(
            self.call("history", *self.store, "good", "--count", "1", "--zone", "Asia/Tokyo").stdout,
            r"^2020-01-04T08:00:00\+09:00 +succeeded .* good \(backfill of trigger 1\)\n$",
        )
        self.assertIn("no run that is kept matches", self.call("history", *self.store, "--outcome", "missed").stderr)
        self.assertIn("timed_out", self.refusal("history", *self.store, "--outcome", "broken"))
        self.assertIn("--from: ", self.refusal("history", *self.store, "--from", "1h"))

    def test_json_has_the_keys_of_a_record(self):
        self.run_three_days(good=shell("true"))
        record = self.history()[0]
        keys = "attempt backfill duration_ms earlier_errors error id last_scheduled_at manual outcome output"
        self.assertEqual(list(record), f"{keys} scheduled_at started_at ticks trigger workflow".split())

    def test_output_shows_what_a_run_printed_line_by_line_and_as_text(self):
        self.run_three_days(good=shell(r"printf 'a\tb\r\n\n\033[2Jc\n'"), bad=shell("exit 3"))
        lines = self.call("history", *self.store, "--from", "2020-01-03", "--output").stdout.splitlines()
        self.assertRegex(lines[0], r" bad \(backfill of trigger 1\)$")
        self.assertEqual(lines[1:3], ["  Error:", "    step 1 (command): exit status 3"])
        self.assertEqual(lines[4:], ["  Output:", "    a       b", "    ", r"    \x1b[2Jc"])

    def test_any_other_output_is_shown_as_it_is(self):
        text = r'{"stdout":"a\nb","total":12345678901234567890123}'
        self.run_three_days(good=command("printf", "%s", text))
        self.assertEqual(self.call("history", *self.store, "--output").stdout.splitlines()[2], "    " + text)

    def test_an_output_that_was_too_long_to_keep_shows_its_first_lines(self):
        self.run_three_days(chatty=shell("seq 20000"))
        lines = self.call("history", *self.store, "--count", "1", "--output").stdout.splitlines()
        self.assertGreater(len(lines), 9000)
        self.assertEqual(lines[2:-1], [f"    {number}" for number in range(1, len(lines) - 2)])
        self.assertEqual(lines[-1], "    (the rest was not kept)")

    def test_the_one_offs_of_another_program_in_the_store_are_left_out(self):
        self.run_three_days(good=shell("true"), other=shell("true"))
        with closing(sqlite3.connect(self.store[1])) as database, database:
            database.execute("UPDATE nextfire_history SET job = NULL, job_name = '' WHERE job_name = 'other'")
        self.assertEqual(days(self.history("--count", "2")), [("good", "02"), ("good", "03")])
