"""A three-step workflow, killed at random moments. NEXTFIRE_KILLS says how many, and NEXTFIRE_SEED picks them."""

import json
import os
import random
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing

from harness import StoreTest, eventually, shell, workflow

KILLS = int(os.environ.get("NEXTFIRE_KILLS", "10"))
SEED = int(os.environ.get("NEXTFIRE_SEED", random.randrange(2**32)))


def step(number):
    """Notes its start and its end, and counts on in its output. Its grandchild holds a lock, to show an overlap."""
    work = f'echo "start $NEXTFIRE_RUN_ID {number}" >> notes; sleep 0.1; echo "end $NEXTFIRE_RUN_ID {number}" >> notes'
    passing_on = """echo '{"steps": "1"}'""" if number == 1 else f"""sed 's/"}}/{number}"}}/'"""
    return shell(f"flock --nonblock lock sh -c '{work}' || echo overlap >> overlaps; {passing_on}")


class RandomKills(StoreTest):
    def query(self, sql):
        with closing(sqlite3.connect(f"file:{self.store[1]}?mode=ro", uri=True)) as database:
            return database.execute(sql).fetchall()

    def committed_steps(self):
        """For each run in the store, how many of its steps have a checkpoint."""
        rows = self.query("SELECT id, checkpoint FROM nextfire_runs WHERE length(checkpoint) > 0")
        return {run: len(json.loads(text.splitlines()[1]).get("steps", "")) for run, text in rows}

    def test_it_always_finishes_never_repeats_a_committed_step_and_never_overlaps(self):
        chance = random.Random(SEED)
        flow = workflow(step(1), step(2), step(3), triggers=["@every 100ms"], history=10_000)
        commits = []  # After each kill: how many notes there were, and the committed steps.
        for _ in range(KILLS):
            deployment = self.deploy(flow, *self.store)
            if not commits:
                deployment.wait_for("Z started")
            time.sleep(chance.uniform(0, 0.5))
            self.assertEqual(deployment.end(signal.SIGKILL), -signal.SIGKILL)
            commits.append((len(self.lines("notes")), self.committed_steps()))

        last = self.deploy(flow, *self.store)
        eventually(lambda: self.history("--outcome", "succeeded"))
        last.wait_for("succeeded")
        self.assertEqual(last.end(), 0)

        notes = [(what, int(run), int(number)) for what, run, number in map(str.split, self.lines("notes"))]
        records = {record["id"]: record for record in self.history("--count", "10000")}
        runs = {run for _, run, _ in notes}
        with self.subTest(seed=SEED):
            self.assertEqual(self.lines("overlaps"), [])
            for run in runs:
                self.assertEqual((records[run]["outcome"], records[run]["output"]), ("succeeded", '{"steps":"123"}'))
                self.assertLessEqual({("end", run, number) for number in (1, 2, 3)}, set(notes))
            for count, committed in commits:
                self.assertEqual(
                    [(run, number) for _, run, number in notes[count:] if number <= committed.get(run, 0)], []
                )

        starts = Counter((run, number) for what, run, number in notes if what == "start")
        resumed = sum(any(committed.values()) for _, committed in commits)
        print(
            f"{KILLS} kills (seed {SEED}), {resumed} of them after a checkpoint; {len(runs)} runs, all finished; "
            f"{starts.total() - len(starts)} steps started again",
            file=sys.stderr,
        )
