"""The commands that change partitions without running anything, and those that only tell."""

import os
import pty
import shutil
import sqlite3
import subprocess
from contextlib import closing

from project_case import ProjectCase

A1, A2, B1, B2 = "v/a/2024-01-01", "v/a/2024-01-02", "v/b/2024-01-01", "v/b/2024-01-02"


class TwoSteps(ProjectCase):
    def setUp(self):
        super().setUp()
        self.days(d01="x\t1\n", d02="y\t2\n")
        self.daily("v/a")
        self.daily("v/b", up="v/a")

    def test_rollback_holds_until_something_changes(self):
        self.ran()
        self.assertIn("no earlier version", self.drover("rollback", A1, status=1).stderr)
        self.edit("views/v/a.pig", "n > 0", "n > 5")
        self.ran()
        self.drover("rollback", "v/a")
        self.assertEqual((self.ran(), self.data("v/b/day=2024-01-01")), ([B1, B2], "x\t1\n"))
        self.assertEqual(self.ran(A1), [A1])
        self.write("data/2024-01-02/part", "y\t7\n")
        self.assertEqual(self.ran(), [A2, B1, B2])

    def test_a_chain_rolls_back_together(self):
        self.ran()
        self.edit("views/v/a.pig", "n > 0", "n > 5")
        self.ran()
        self.drover("rollback", "v")
        self.assertEqual((self.ran(), len(self.rows("v/b"))), ([], 2))

    def test_versions_and_logs_are_bounded(self):
        self.write("drover.yaml", "keepVersions: 2\nkeepLogs: 3")
        for n in range(5):
            self.write("data/2024-01-01/part", f"x\t{n + 1}\n")
            self.ran(A1)
        self.assertEqual(len(list((self.root / "warehouse/.drover/versions").iterdir())), 2)
        self.assertEqual(len(self.drover("history", A1).stdout.splitlines()), 3)
        for n in 4, 3:
            self.drover("rollback", A1)
            self.assertEqual(self.data("v/a/day=2024-01-01"), f"x\t{n}\n")

    def test_adopt_after_a_harmless_edit(self):
        self.ran()
        self.edit("views/v/a.pig", "n > 0", "0 < n")
        self.drover("adopt", "v/a")
        self.assertEqual(self.ran(), [])

    def test_a_foreign_folder_is_never_replaced(self):
        self.write("warehouse/v/a/day=2024-01-01/000000_0", "theirs\t1\n")
        self.assertIn("drover adopt", self.drover("materialize", "--force", status=1).stderr)
        self.drover("drop", A1, status=1)
        self.drover("adopt", A1)
        self.assertEqual((self.ran(), self.data("v/b/day=2024-01-01")), ([B1], "theirs\t1\n"))

    def test_adopt_an_old_system_without_its_inputs(self):
        for day in "2019/05/06", "2024/01/01":
            self.write(f"../old/{day}/000000_0", "old\t1\n")
        self.drover("adopt", "v/a", "--from", "../old/${day:%Y/%m/%d}")
        self.assertEqual(self.ran(), [A2, "v/b/2019-05-06", B1, B2])
        self.assertEqual(self.statuses("v/a/2019-05-06"), {"v/a/2019-05-06": "kept"})
        self.assertTrue((self.scratch / "old/2019/05/06/000000_0").exists())

    def test_lost_state_is_adopted_again(self):
        self.ran()
        shutil.rmtree(self.root / ".drover")
        self.drover("adopt", "*")
        self.assertEqual(self.ran(), [])

    def test_lost_state_hides_no_kept_result_from_its_readers(self):
        self.view("v/all", "dependsOn: {up: v/a}\ncopy: ${up.fullPath}")
        self.view("v/raw", "dependsOn: {up: s/raw}\ncopy: ${up.fullPath}")
        self.ran()
        for folder in ".drover", "data/2024-01-01":
            shutil.rmtree(self.root / folder)
        for _ in range(2):
            self.assertIn(f"drover adopt {A1}", self.drover("materialize", status=1).stderr)
        self.drover("adopt", A1, "v/raw")
        self.ran()
        self.assertEqual([self.data("v/all"), self.data("v/raw")], ["x\t1\ny\t2\n"] * 2)

    def test_dropped_partitions_stay_dropped_until_named(self):
        self.ran()
        self.ran("--force", A1)
        self.drover("drop", A1)
        self.assertEqual(list((self.root / "warehouse/.drover/versions").iterdir()), [])
        self.assertEqual((self.ran(), self.data("v/a/day=2024-01-01"), self.statuses(B1)), ([], "", {B1: "kept"}))
        self.assertEqual(self.ran(A1), [A1])
        self.drover("drop", "s/raw")
        self.assertTrue((self.root / "data/2024-01-01/part").exists())

    def test_undeclared_data_is_removed_only_on_request(self):
        self.ran()
        (self.root / "views/v/b.yaml").unlink()
        self.ran()
        self.assertIn("undeclared: v/b has 2 partitions", self.drover("views").stdout)
        self.assertEqual(self.data("v/b/day=2024-01-01"), "x\t1\n")
        self.drover("drop", "--undeclared")
        self.assertFalse((self.root / "warehouse/v/b").exists())

    def test_data_that_was_changed_by_hand_is_noticed(self):
        self.ran()
        next((self.root / "warehouse/v/a/day=2024-01-01").glob("part-*")).write_text("x\t2\n")
        shutil.rmtree(self.root / "warehouse/v/b/day=2024-01-02")
        self.assertEqual((self.reason(A1), self.reason(B2)), ("its data was edited", "its data was deleted"))
        self.assertEqual(self.ran(), [A1, B2])

    def test_patterns_and_filters(self):
        self.ran("v/a,b/2024-01-02")
        self.assertEqual(list(self.entries("views", "*/*/..2024-01-31", "--status", "stale")), [A1, B1])
        self.assertEqual(list(self.entries("invalidate", "v/*")), [A2, B2])
        self.assertEqual(self.rows("s.raw", "-n", "1"), ["x\t1\t2024-01-01"])
        for words in (
            ["plan", "v/c"],
            ["plan", "v/a/2024-13-01"],
            ["views", "--status", "old"],
            ["materialize", "-j", "x"],
        ):
            self.assertIn("error", self.mistake(*words))

    def test_graph_formats(self):
        self.assertEqual(self.drover("graph", "v/a").stdout, "s/raw (source)\nv/a (pig)\n  <- s/raw\n")
        self.assertIn('"v/a" -> "v/b";', self.drover("graph", "--format", "dot").stdout)
        self.assertIn("v1 --> v2", self.drover("graph", "--format", "mermaid").stdout)

    def test_a_terminal_gets_a_progress_bar(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run(**self.command("materialize"), stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        self.assertIn(b"0/4", os.read(ours, 4096))
        self.assertEqual(self.drover("materialize", "--force").stderr, "")

    def test_a_newer_state_is_refused(self):
        self.ran()
        with closing(sqlite3.connect(self.root / ".drover/state.db")) as state:
            self.assertEqual(state.execute("PRAGMA user_version").fetchone(), (1,))
            state.execute("PRAGMA user_version = 2")
        for command in "materialize", "views", "history":
            self.assertIn("newer drover", self.drover(command, status=1).stderr)


class Starting(ProjectCase):
    def test_a_new_project_builds(self):
        self.mistake("init")
        self.drover("init", "../new")
        self.root = self.scratch / "new"
        self.drover("check")
        self.assertEqual(len(self.ran()), 2)
        self.assertEqual(self.rows("example/pages/2024-01-30")[0], "/home\t2\t19\t2024-01-30")

    def test_plain_scripts_are_checked_without_a_project(self):
        (self.root / "drover.yaml").unlink()
        self.assertIn("drover init", self.mistake("plan"))
        self.write("scripts/good.pig", "a = LOAD 'x'; DUMP a;")
        self.drover("check", "scripts")
        self.write("scripts/bad.pig", "DUMP nothing;")
        self.assertIn("bad.pig", self.drover("check", "scripts", status=1).stdout)
