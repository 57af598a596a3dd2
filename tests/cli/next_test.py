"""nextfire next and nextfire explain."""

import json

from harness import CommandTest, workflow

FROM = ("--from", "2027-03-10T10:07:00Z")


class Next(CommandTest):
    def lines(self, *arguments):
        return self.call("next", *arguments).stdout.splitlines()

    def instants(self, *arguments):
        return [line.split()[0] for line in self.lines(*FROM, "--count", "2", *arguments)]

    def test_a_line_has_the_instant_the_local_time_and_a_mark_where_dst_moved_it(self):
        self.assertEqual(
            self.lines("--from", "2027-03-13", "--zone", "America/New_York", "--count", "2", "30 2 * * *"),
            [
                "2027-03-13T07:30:00Z  Sat 2027-03-13 02:30:00 -05:00",
                "2027-03-14T07:00:00Z  Sun 2027-03-14 03:00:00 -04:00  (moved by DST)",
            ],
        )

    def test_the_second_pass_of_a_fold_is_marked(self):
        arguments = ("--from", "2027-10-30T23:30Z", "--count", "2", "CRON_TZ=Europe/Berlin 0 * * * *")
        self.assertEqual(
            self.lines(*arguments),
            [
                "2027-10-31T00:00:00Z  Sun 2027-10-31 02:00:00 +02:00",
                "2027-10-31T01:00:00Z  Sun 2027-10-31 02:00:00 +01:00  (repeated by DST)",
            ],
        )
        self.assertEqual(
            json.loads(self.call("next", "--json", *arguments).stdout)[1],
            {
                "at": "2027-10-31T01:00:00Z",
                "local": "2027-10-31T02:00:00+01:00",
                "zone": "Europe/Berlin",
                "dst": "repeated",
                "triggers": [],
            },
        )

    def test_options_choose_the_direction_and_the_dialect(self):
        for arguments, expected in [
            (["--previous", "0 9 * * *"], ["2027-03-10T09:00:00Z", "2027-03-09T09:00:00Z"]),
            (["--dialect", "Quartz", "0 0 9 ? * 1"], ["2027-03-14T09:00:00Z", "2027-03-21T09:00:00Z"]),
            (["@every 90m; 0 11 * * *"], ["2027-03-10T11:00:00Z", "2027-03-10T11:37:00Z"]),
        ]:
            with self.subTest(arguments):
                self.assertEqual(self.instants(*arguments), expected)

    def test_a_saved_trigger_is_activated_at_from(self):
        hourly = {"rule": {"interval": [{"triggerAtHour": "={{ $vars.hour }}"}]}}
        flowdrop = {"timeframe": "hour", "frequency": 2}
        for config, arguments, expected in [
            ({"frequency": "once"}, [], ["2027-03-10T10:07:00Z"]),
            (flowdrop, [], ["2027-03-10T12:07:00Z", "2027-03-10T14:07:00Z"]),
            (flowdrop, ["--activation", "2027-03-01"], ["2027-03-10T12:00:00Z", "2027-03-10T14:00:00Z"]),
            (hourly, ["--var", "hour=6", "--zone", "+01:00"], ["2027-03-11T05:00:00Z", "2027-03-12T05:00:00Z"]),
            ({}, ["--format", "OpenCompany"], ["2027-03-10T10:10:00Z", "2027-03-10T10:15:00Z"]),
            (workflow(triggers=["@daily"], timezone="+02:00"), [], ["2027-03-10T22:00:00Z", "2027-03-11T22:00:00Z"]),
        ]:
            with self.subTest(config):
                self.assertEqual(self.instants("--config", self.write(config), *arguments), expected)

    def test_a_workflow_with_no_steps_is_read_as_run_reads_it(self):
        daily = {"preset": "daily"}
        for config, arguments, expected in [
            ({"triggers": ["start", "0 {{hour}} * * *"], "variables": {"hour": 12}}, [], "2027-03-10T12:00:00Z"),
            ({"triggers": [daily], "timezone": "Asia/Tokyo"}, [], "2027-03-10T15:00:00Z"),
            ({"triggers": [daily], "id": 7}, [], "2027-03-11T00:00:00Z"),  # A product's flow.
            ({"triggers": [{}]}, ["--format", "opencompany"], "2027-03-10T10:10:00Z"),
        ]:
            with self.subTest(config):
                path = self.write({"name": "flow", **config})
                self.assertEqual(self.instants("--config", path, *arguments)[0], expected)

    def test_several_triggers_are_merged_and_named(self):
        config = [
            {"name": "six", "preset": "every_6_hours"},
            {"name": "day\x1b[2J", "preset": "daily"},
            {"name": "off", "preset": "every_hour", "enabled": False},
        ]
        names = [line[54:] for line in self.lines(*FROM, "--count", "3", "--config", self.write(config))]
        self.assertEqual(names, ["six", "six", r"day\x1b[2J, six"])

    def test_a_file_from_windows_gives_the_same_fires(self):
        saved = '\ufeff{\r\n  "frequency": "HOURS",\r\n  "interval_hours": "2"\r\n}\r\n'.encode()
        self.assertEqual(self.instants("--config", self.write(saved)), ["2027-03-10T12:00:00Z", "2027-03-10T14:00:00Z"])

    def test_a_file_may_have_comments(self):
        saved = b'// Reports\n{"name": "flow", /* "draft": true, */ "triggers": ["@hourly"]}'
        self.assertEqual(self.instants("--config", self.write(saved)), ["2027-03-10T11:00:00Z", "2027-03-10T12:00:00Z"])

    def test_a_key_that_n8n_does_not_read_is_named_once(self):
        trigger = {"rule": {"interval": [{"field": "hours", "minutesInterval": 30}]}}
        for config, place in [(trigger, ""), (workflow(triggers=[trigger]), "triggers[0].")]:
            with self.subTest(config):
                done = self.call("next", *FROM, "--config", self.write(config))
                self.assertTrue(done.stdout.startswith("2027-03-10T11:00:00Z"))
                self.assertEqual(
                    done.stderr,
                    f"nextfire: warning: {place}rule.interval[0].minutesInterval: "
                    "n8n does not read this key with field 'hours'\n",
                )

    def test_n8ns_list_of_workflows_may_be_a_file_or_a_workflows_triggers(self):
        exports = [
            {"name": name, "nodes": [{"name": "Start", "type": f"n8n-nodes-base.{node}"}]}
            for name, node in [("Hook", "webhook"), ("Report", "scheduleTrigger")]
        ]
        for config, name in [(exports, "Report: Start"), (workflow(triggers=exports), "flow: Report: Start")]:
            with self.subTest(config):
                fires = json.loads(self.call("next", "--json", "--config", self.write(config)).stdout)
                self.assertEqual(fires[0]["triggers"], [name])

    def test_a_bare_cron_in_a_file_with_a_zone_must_name_its_own(self):
        config = workflow(triggers=[{"cron": "0 9 * * *"}], timezone="America/New_York")
        self.assertIn('add "timezone": "America/New_York" or', self.refusal("next", "--config", self.write(config)))

    def test_a_fix_names_the_commands_options_and_no_cpp(self):
        random_hour = {"rule": {"interval": [{"triggerAtHour": "={{ Math.floor(Math.random() * 24) }}"}]}}
        for arguments, config, expected in [
            (["H 9 * * *"], None, "there is none; pass --key TEXT, or write a number\n  H 9"),
            (["@reboot"], None, "write it in a crontab to run at each start"),
            ([], workflow(triggers=["@reboot"]), 'give a workflow the trigger {"frequency": "once"}'),
            ([], {"timeframe": "day", "frequency": "{{n}}"}, "is not set; pass --var NAME=VALUE"),
            (["--key", ""], random_hour, "none was given; pass --key TEXT"),
        ]:
            with self.subTest(arguments=arguments, config=config):
                source = ["--config", self.write(config)] if config else []
                self.assertIn(expected, self.refusal("next", *arguments, *source))

    def test_no_fire_is_said_so_and_is_no_error(self):
        done = self.call("next", "--json", "0 0 30 2 *")
        self.assertEqual((json.loads(done.stdout), done.stderr), ([], "nextfire: there is no later fire\n"))
        paused = self.call("next", "--config", "-", stdin='{"cron": "* * * * *", "enabled": false}')
        self.assertEqual((paused.stdout, paused.stderr), ("", "nextfire: no trigger is enabled\n"))

    def test_bad_input_gets_a_message_and_status_2(self):
        for arguments, expected in [
            (["next", "0 24 * * *"], "column 3: hour 24 is outside 0-23"),
            (["next", "OnCalender=Mon 09:00"], "no rule starts with 'OnCalender'; did you mean 'OnCalendar'?"),
            (["next", "CRON_TX=UTC 0 9 * * *"], "did you mean 'CRON_TZ'?"),
            (["next", "0", "9", "x", "y", "z"], "put the schedule in quotes"),
            (["next"], "give either a schedule"),
            (["next", "@daily", "--config", "x.json"], "give either a schedule"),
            (["next", "@daily", "--zone", "Europe/Berlim"], "Europe/Berlin"),
            (["next", "@daily", "--from", "tomorrow"], "--from: column 1: 'tomorrow' is not an ISO 8601"),
            (["next", "@daily", "--count", "-1"], "--count: '-1' is not allowed; write a whole number"),
            (["next", "@daily", "--dialect", "unix"], "write standard, posix, spring, quartz or aws"),
            (["next", "@daily", "--var", "hour"], "write NAME=VALUE"),
            (["next", "@daily", "--cuont=3"], "unknown option '--cuont'"),
            (["next", "--config", str(self.folder / "none.json")], "none.json: No such file or directory"),
            (["next", "--config", str(self.folder)], "it is a folder"),
            (["next", "--config", "/dev/zero"], "longer than the limit of 16 MiB"),
            (["next", "--config", self.write(b'{\n"cron": }')], "flows.json: line 2, column 9: not valid JSON"),
            (["explain", "@daily", "--month", "2027-13"], "'2027-13' is not a month"),
            (["nxet"], "start with next, explain, "),
        ]:
            with self.subTest(arguments):
                self.assertIn(expected, self.refusal(*arguments))


class Explain(CommandTest):
    def test_the_description_comes_with_a_calendar_in_the_schedules_zone(self):
        shown = self.call("explain", *FROM, "CRON_TZ=Pacific/Auckland 0 0 1,15-16,L * *").stdout
        self.assertRegex(shown.splitlines()[0], r"^At 00:00 .*\(Pacific/Auckland\)$")
        self.assertEqual(
            shown.splitlines()[1:],
            [
                "Next: Mon 2027-03-15 00:00:00",
                "",
                "March 2027, Pacific/Auckland. It fires on the days in [ ].",
                " Mo  Tu  We  Th  Fr  Sa  Su",
                "[ 1]  2   3   4   5   6   7",
                "  8   9  10  11  12  13  14",
                "[15][16] 17  18  19  20  21",
                " 22  23  24  25  26  27  28",
                " 29  30 [31]",
            ],
        )

    def test_any_month_can_be_asked_for(self):
        shown = self.call("explain", "--month", "2028-02", "0 0 29 2 *").stdout.splitlines()
        self.assertEqual((shown[-5], shown[-1]), ("      1   2   3   4   5   6", " 28 [29]"))
