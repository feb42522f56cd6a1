"""Whenever the program dies or the disk fills, each partition is wholly old or wholly new, and the next run recovers.

KILLS=1000 makes the random test a campaign. STRIDE=1 tries every step of the rarer cases too.
"""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from itertools import count

from project_case import ProjectCase

STRIDE = int(os.environ.get("STRIDE", 4))


class CrashCase(ProjectCase):
    folders = ("v/a", "v/b")

    def setUp(self):
        super().setUp()
        self.write("drover.yaml", "keepVersions: 1")
        self.view("v/a", "copy: data/*")
        self.view("v/b", "dependsOn: {up: v/a}\ncopy: ${up.fullPath}/*")
        self.deliver(0)

    def deliver(self, generation):
        self.generation = generation
        for name in "one", "two":
            self.write(f"data/part-{name}", f"{generation}\n")

    def generation_in(self, folder):
        rows = self.data(folder).split()
        self.assertEqual(rows, rows[:1] * 2, f"{folder} is not whole")
        return int(rows[0]) if rows else None

    def staging_is_cleared(self):
        """A dying worker may still have written there during the recovery. That is left to the next command."""
        if not any((self.root / "warehouse/.drover/staging").iterdir()):
            return True
        self.assertEqual(self.ran(), [])
        return False

    def assert_recovers(self):
        self.ran()
        self.assertEqual([self.generation_in(folder) for folder in self.folders], [self.generation] * len(self.folders))
        self.wait_until(self.staging_is_cleared)
        with closing(sqlite3.connect(self.root / ".drover/state.db")) as state:
            recorded = {folder for (folder,) in state.execute("SELECT folder FROM versions")}
            self.assertEqual(state.execute("SELECT count(*) FROM intents").fetchone(), (0,))
        self.assertEqual({path.name for path in (self.root / "warehouse/.drover/versions").iterdir()}, recorded)


class AtEveryStep(CrashCase):
    folders = ("v/a",)

    def setUp(self):
        super().setUp()
        (self.root / "views/v/b.yaml").unlink()

    def steps(self, kind, *words, stride=STRIDE, **more):
        """Runs the command on copies of the project, with the fault one step later each time."""
        original, note = self.root.rename(self.scratch / "original"), self.scratch / "reached"
        for step in count(1, stride):
            shutil.rmtree(self.root, ignore_errors=True)
            shutil.copytree(original, self.root)
            self.env = {"LD_PRELOAD": os.environ["FAULTS"], "FAULT_KIND": kind, "FAULT_NOTE": str(note), **more}
            self.env["FAULT_STEP"] = str(step)
            done = self.drover(*words, status=None)
            del self.env["FAULT_STEP"]
            if not note.exists():
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertGreater(step, 10)
                return
            note.unlink()
            self.assertIn(done.returncode, [-signal.SIGKILL] if kind == "kill" else [0, 1], done.stderr)
            yield done

    def build_twice(self):
        for generation in 1, 2:
            self.ran()
            self.deliver(generation)

    def test_killed_in_the_first_build(self):
        for _ in self.steps("kill", "materialize"):
            self.assertIn(self.generation_in("v/a"), [None, 0])
            self.assert_recovers()

    def test_killed_in_a_rebuild(self):
        self.build_twice()
        seen = set()
        for _ in self.steps("kill", "materialize", stride=1):
            seen.add(self.generation_in("v/a"))
            self.assert_recovers()
        self.assertEqual(seen, {1, 2})

    def test_killed_where_folders_cannot_be_swapped(self):
        self.build_twice()
        for _ in self.steps("kill", "materialize", stride=min(STRIDE, 2), FAULT_NO_EXCHANGE="1"):
            self.assertIn(self.rows("v/a"), [["1", "1"], ["2", "2"]])
            self.assert_recovers()

    def test_killed_in_a_rollback(self):
        self.build_twice()
        for _ in self.steps("kill", "rollback", "v/a"):
            rolled_back = self.reason("v/a") == "rolled back"
            self.assertEqual(self.generation_in("v/a"), 0 if rolled_back else 1)

    def test_killed_in_a_drop(self):
        self.build_twice()
        for _ in self.steps("kill", "drop", "v/a"):
            dropped = self.reason("v/a") == "dropped"
            self.assertEqual(self.generation_in("v/a"), None if dropped else 1)

    def test_a_full_disk_loses_nothing(self):
        self.build_twice()
        for done in self.steps("full", "materialize", stride=min(STRIDE, 2)):
            self.assertIn(self.generation_in("v/a"), [1, 2] if done.returncode else [2])
            self.assertTrue(done.returncode == 0 or done.stderr)
            self.assert_recovers()


class AtRandom(CrashCase):
    folders = tuple(f"v/{name}/n={n}" for name in "abc" for n in range(6))

    def test_random_kills(self):
        parameters = "parameters: {n: {type: int, from: 0, to: 5}}\n"
        self.view("v/a", parameters + "copy: data/*")
        self.view("v/c", parameters)
        self.view(
            "v/b",
            parameters + "dependsOn: {up: 'v/a/${n}'}\noutputs: {c: v/c}\n"
            "pig: a = LOAD '${up.fullPath}'; STORE a INTO '${this.fullPath}'; STORE a INTO '${c.fullPath}';",
        )
        self.ran()
        self.deliver(1)
        start = time.monotonic()
        self.ran()
        duration, chance, kills = time.monotonic() - start, random.Random(5), 0
        while kills < int(os.environ.get("KILLS", 10)):
            self.deliver(self.generation + 1)
            before = {folder: self.generation_in(folder) for folder in self.folders}
            with subprocess.Popen(**self.command("materialize"), stdout=subprocess.DEVNULL) as build:
                time.sleep(chance.uniform(0, duration))
                build.kill()
            self.assertIn(build.returncode, [0, -signal.SIGKILL])
            kills += build.returncode != 0
            duration *= 1.05 if build.returncode else 0.8
            for folder, old in before.items():
                self.assertIn(self.generation_in(folder), range(old, self.generation + 1))
            if chance.random() < 0.5:  # otherwise the recovery itself may be killed
                self.assert_recovers()
        self.assert_recovers()
        self.assertEqual(self.ran(), [])
