"""Ways in which schedulers and build systems let their users down, each with the right behaviour."""

import os
import shutil
import signal
import subprocess
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from project_case import DROVER, ProjectCase, is_alive

A1, A2, B1, B2 = "v/a/2024-01-01", "v/a/2024-01-02", "v/b/2024-01-01", "v/b/2024-01-02"
GATE = "echo >started; until [ -e go ]; do sleep 0.01; done"


class StaleResults(ProjectCase):
    def setUp(self):
        super().setUp()
        self.days(d01="x\t1\ny\t5\n", d02="z\t7\n")

    def test_01_a_var_or_an_imported_macro_changes(self):
        self.write("drover.yaml", "vars: {threshold: 0, other: 1}")
        self.daily("v/a", condition="n > $threshold")
        self.daily("v/b")
        self.write("views/v/keep.pig", "DEFINE keep(r) RETURNS o { $o = FILTER $r BY n > 0; };\n")
        self.edit("views/v/b.pig", "b = FILTER a BY n > 0", "IMPORT 'keep.pig';\nb = keep(a)")
        self.assertEqual(self.ran(), [A1, A2, B1, B2])
        self.edit("drover.yaml", "other: 1", "other: 2")
        self.assertEqual(self.ran(), [])
        self.edit("drover.yaml", "threshold: 0", "threshold: 2")
        self.assertEqual(self.ran(), [A1, A2])
        self.edit("views/v/keep.pig", "DEFINE", "-- a comment\nDEFINE")
        self.assertEqual(self.ran(), [])
        self.edit("views/v/keep.pig", "n > 0", "n > 6")
        self.assertIn("keep.pig", self.reason(B1))
        self.assertEqual(self.ran(), [B1, B2])
        self.assertEqual(self.ran("--var", "threshold=6"), [A1, A2])

    def test_02_new_logic_leaves_other_partitions_stale(self):
        self.daily("v/a")
        self.ran()
        self.edit("views/v/a.pig", "n > 0", "n > 1")
        self.assertEqual(self.ran(A1), [A1])
        self.assertEqual(self.statuses("v/a"), {A1: "materialized", A2: "stale"})
        self.assertEqual(self.reason(A2), "script changed")

    def test_03_an_input_changes_during_the_run(self):
        self.shell("v/a", f"cat $up/part >$OUTPUT/part-0; {GATE}", "dependsOn: {up: s/raw/2024-01-01}")
        build = self.spawn("materialize")
        self.wait_for_file("started")
        self.write("data/2024-01-01/part", "new\t1\n")
        self.write("go", "")
        self.assertEqual(build.wait(), 0)
        self.assertEqual(self.statuses("v/a"), {"v/a": "stale"})
        self.assertEqual(self.ran(), ["v/a"])
        self.assertEqual(self.data("v/a"), "new\t1\n")

    def test_03_an_input_changes_and_changes_back_during_the_run(self):
        trick = "cp $up/part saved; echo other >$up/part; cat $up/part >$OUTPUT/part-0; cat saved >$up/part"
        self.shell(
            "v/a",
            f"if [ -e saved ]; then cp $up/part $OUTPUT; else sleep 0.02; {trick}; fi",
            "dependsOn: {up: s/raw/2024-01-02}",
        )
        self.ran()
        self.assertEqual(self.ran(), ["v/a"])
        self.assertEqual(self.data("v/a"), "z\t7\n")

    def rewrite(self, text, shift):
        path = self.root / "data/2024-01-02/part"
        before = path.stat()
        path.write_text(text)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + shift))

    def test_04_two_writes_in_one_clock_tick(self):
        self.daily("v/a")
        self.ran()
        for n in range(1, 4):
            self.rewrite(f"z\t{n}\n", 0)
            self.assertEqual(self.ran(), [A2])
            self.assertEqual(self.data("v/a/day=2024-01-02"), f"z\t{n}\n")

    def test_05_an_input_goes_back_in_time(self):
        self.daily("v/a")
        self.ran()
        self.rewrite("z\t7\n", -(10**16))
        self.assertEqual(self.ran(), [])
        self.rewrite("z\t8\n", -(10**16))
        self.assertEqual(self.ran(), [A2])

    def test_06_declared_fields_change(self):
        self.daily("v/a", more="fields: {k: string, n: int}")
        self.ran()
        self.edit("views/v/a.yaml", "n: int", "n: bigint")
        self.assertEqual(self.reason(A1), "fields or format changed")
        self.assertEqual(self.ran(), [A1, A2])
        self.edit("views/v/a.yaml", ", n: bigint", "")
        self.assertIn("field", self.mistake())
        self.assertEqual(self.data("v/a/day=2024-01-02"), "z\t7\n")

    def test_06_a_command_writes_other_fields_than_are_declared(self):
        self.shell("v/a", "printf 'a\\t1\\textra\\n' >$OUTPUT/part-0", "fields: {k: string, n: int}")
        self.assertEqual(self.entries("materialize", status=1)["v/a"]["status"], "failed")
        self.assertFalse((self.root / "warehouse/v/a").exists())

    def test_07_a_roll_up_lacks_hours(self):
        self.view("s/hourly", "parameters: {hour: hour}\nlocation: hours/${hour}\n")
        for hour in range(22):
            self.write(f"hours/2024-01-01T{hour:02}", "1\n")
        hours = "'s/hourly/${day.first}..${day.last}'"
        for name, dependency in ("v/a", hours), ("v/b", f"{{view: {hours}, optional: true}}"):
            self.view(name, f"parameters: {{day: date}}\ndependsOn: {{up: {dependency}}}\ncopy: ${{up.fullPath}}\n")
        self.view("v/c", "parameters: {day: date}\ndependsOn: {up: 'v/b/${day}'}\ncopy: ${up.fullPath}\n")
        built = self.entries("materialize", "v")
        self.assertEqual((built[A1]["status"], built[B1]["status"]), ("nodata", "materialized"))
        for name in A1, B1:
            self.assertIn("s/hourly/2024-01-01T22, s/hourly/2024-01-01T23", built[name]["reason"])
        self.assertTrue(built[B1]["incomplete"] and built["v/c/2024-01-01"]["incomplete"])
        for hour in 22, 23:
            self.write(f"hours/2024-01-01T{hour}", "1\n")
        self.assertEqual(self.ran(), [A1, B1, "v/c/2024-01-01"])
        self.assertFalse(any("incomplete" in each for each in self.entries("views").values()))
        self.assertEqual(len(self.rows(B1)), 24)


class NeedlessRebuilds(ProjectCase):
    def test_08_a_cosmetic_edit(self):
        self.days(d01="x\t1\n")
        self.daily("v/a", condition="k != 'a b'")
        self.view("v/b", "sql: SELECT k FROM s.raw WHERE k <> 'a b'\n")
        self.shell("v/c", "echo 'a b' >$OUTPUT/part-0")
        self.ran()
        self.edit("views/v/a.pig", "b = FILTER", "-- why\n/* so */\n    b  =\n FILTER")
        self.edit("views/v/a.yaml", "pig:", "description: More.\n# a comment\npig:")
        self.view("v/b", "sql: |\n  -- why\n  SELECT k\n    FROM s.raw /* so */\n  WHERE k<>'a b';\n")
        self.shell("v/c", "# why\n  echo  'a b' >$OUTPUT/part-0 # so\n")
        self.assertEqual(self.ran(), [])
        for name in "a.pig", "b.yaml", "c.yaml":
            self.edit(f"views/v/{name}", "a b", "a  b")
        self.assertEqual(self.ran(), [A1, "v/b", "v/c"])

    def test_09_a_rebuild_gives_the_same_data(self):
        self.days(d01="x\t1\n", d02="y\t5\n")
        self.daily("v/a")
        self.daily("v/b", up="v/a")
        self.ran()
        self.edit("views/v/a.pig", "n > 0", "n > 2")
        self.assertEqual(self.ran(), [A1, A2, B1])

    def test_the_project_moves(self):
        self.days(d01="x\t1\n")
        self.daily("v/a")
        self.shell("v/b", "cat $up/part* >$OUTPUT/part-0", "dependsOn: {up: v/a}")
        self.ran()
        self.root = shutil.copytree(self.root, self.scratch / "else where")
        self.assertEqual(self.ran(), [])
        self.assertEqual(self.ran("--force", "v/a"), [A1])


class DamagedData(ProjectCase):
    def test_10_half_an_output(self):
        self.shell("v/a", "echo old >$OUTPUT/part-0")
        self.ran()
        for ending in "exit 3", "kill -9 $$", "kill -9 $PPID":
            self.shell("v/a", f"echo half >$OUTPUT/part-0; [ -e fine ] || {ending}")
            self.assertEqual(self.ran(status=1), ["v/a"])
            self.assertEqual((self.data("v/a"), self.statuses()), ("old\n", {"v/a": "failed"}))
        self.write("fine", "")
        self.assertEqual(self.ran(), ["v/a"])
        self.assertEqual(self.data("v/a"), "half\n")

    def test_11_checks_come_before_publishing(self):
        self.days(d01="x\t1\n")
        self.daily("v/a", more="checks: [{unique: [k]}]")
        self.daily("v/b", up="v/a")
        self.ran()
        self.write("data/2024-01-01/part", "x\t1\nx\t2\n")
        self.assertIn("unique", self.drover("materialize", status=1).stderr)
        self.assertEqual(self.statuses("v"), {A1: "failed", B1: "blocked"})
        self.assertEqual([self.data(f"v/{name}/day=2024-01-01") for name in "ab"], ["x\t1\n"] * 2)

    def test_12_a_failure_spares_its_neighbour(self):
        self.shell(
            "v/a",
            "echo $k >$OUTPUT/part-0; if [ $k = bad ]; then until [ -e started ]; do sleep 0.01; done; exit 1; fi; "
            + GATE,
            "parameters: {group: {type: string, values: [g]}, k: {type: string, values: [bad, good]}}",
        )
        build = self.spawn("materialize", "-j", "2")
        self.assertIn("v/a/g/bad failed", build.stderr.readline())
        self.write("go", "")
        self.assertEqual(build.wait(), 1)
        self.assertEqual(self.data("v/a/group=g/k=good"), "good\n")
        self.assertFalse((self.root / "warehouse/v/a/group=g/k=bad").exists())

    def deleting(self, path):
        latin = "a = LOAD 'data/2024-01-01'; STORE a INTO '${this.fullPath}';"
        self.view("v/a", f'pig:\n  latin: "{latin}"\n  dirsToDelete: ["{path}", "${{this.fullPath}}"]\n')

    def test_13_deletion_starts_at_the_project_root(self):
        self.days(d01="x\t1\n")
        self.deleting("work")
        doomed, spared = self.write("work/file", ""), self.write("views/work/file", "")
        subprocess.run([DROVER, "materialize"], cwd=self.root / "views", check=True, capture_output=True)
        self.assertEqual((doomed.exists(), spared.exists()), (False, True))

    def test_13_deleting_what_is_not_ours_is_refused(self):
        self.days(d01="x\t1\n")
        (self.root / "link").symlink_to("data")
        self.env["TMPDIR"] = str(self.write("../tmp/file", "").parent)
        outside = self.write("../outside/file", "")
        for path in (
            "../outside",
            ".",
            "views",
            "data",
            "data/2024-01-01",
            "link/2024-01-01",
            "warehouse/v/b",
            ".drover",
            "*",
        ):
            self.deleting(path)
            self.assertIn("refusing to delete", self.mistake(), path)
        self.assertTrue(outside.exists())

    def test_14_a_plan_changes_nothing(self):
        def tree():
            paths = (path for path in self.root.rglob("*") if not path.name.endswith("-shm"))
            return {path: path.is_file() and path.read_bytes() for path in paths}

        self.days(d01="x\t1\n")
        (self.root / "data/2024-01-02").mkdir()
        self.daily("v/a")
        for _ in range(2):
            before = tree()
            self.assertTrue(self.entries("plan")[A1]["ran"])
            self.drover("views")
            self.drover("check")
            self.assertEqual(tree(), before)
            self.ran()
            self.edit("views/v/a.pig", "n > ", "n > -")

    def test_15_a_value_is_no_path(self):
        values = ["/etc", "..", ".", "a.b", "a_b", "a/b", "a%2Fb", "it's", "a b", "$HOME", "x*", "{a,b}", "a\\"]
        quoted = ", ".join("'" + value.replace("'", "''") + "'" for value in values)
        parameters = f"parameters: {{k: {{type: string, values: [{quoted}]}}}}\n"
        self.shell("v/a", 'printf "%s\\n" "$k" >$OUTPUT/part-0', parameters)
        latin = (
            "a = LOAD '${up.fullPath}' AS (v:chararray); b = FILTER a BY v == '$k'; STORE b INTO '${this.fullPath}';"
        )
        self.view("v/b", parameters + f"dependsOn: {{up: 'v/a/${{k}}'}}\npig: |\n  {latin}\n")
        self.view("v/c", parameters + "sql: SELECT v FROM v.b WHERE v = '${k}'\n")
        self.assertEqual(len(self.ran()), 3 * len(values))
        self.assertEqual(len(list((self.root / "warehouse/v/b").iterdir())), len(values))
        self.assertEqual(sorted(self.rows("v/c")), sorted(f"{value}\t{value}" for value in values))
        self.assertEqual(self.ran(), [])


class TimeAndConfiguration(ProjectCase):
    def test_16_days_of_23_and_25_hours(self):
        self.write("drover.yaml", "timezone: Europe/Berlin")
        self.shell("v/a", "echo $hour >$OUTPUT/part-0", "parameters: {hour: hour}")
        self.view(
            "v/b", "parameters: {day: date}\ndependsOn: {up: 'v/a/${day.first}..${day.last}'}\ncopy: ${up.fullPath}\n"
        )
        for day, count, first in ("2024-03-31", 23, "2024-03-30T23"), ("2024-10-27", 25, "2024-10-26T22"):
            self.ran(f"v/b/{day}")
            hours = self.data(f"v/b/day={day}").split()
            self.assertEqual((len(set(hours)), min(hours)), (count, first))

    def test_17_today_is_fixed_for_a_request(self):
        """The clock jumps a day during the first attempt, which fails and is retried."""
        self.write("drover.yaml", "retries: 1\nretryDelay: 0\ntimezone: Asia/Tokyo")
        self.shell(
            "v/a",
            "[ -e tomorrow ] || { echo >tomorrow; exit 1; }; echo $day >$OUTPUT/part-0",
            "parameters: {day: date}",
        )
        self.view("v/b", "dependsOn: {up: v/a/today-2..today}\ncopy: ${up.fullPath}\n")
        self.env = {"LD_PRELOAD": os.environ["FAULTS"], "FAULT_NEXT_DAY_IF": str(self.root / "tomorrow")}
        before = datetime.now(UTC)
        self.ran("v/b")
        todays = {moment.astimezone(ZoneInfo("Asia/Tokyo")).date() for moment in (before, datetime.now(UTC))}
        self.assertIn(self.rows("v/b"), [[str(today - timedelta(n)) for n in (2, 1, 0)] for today in todays])
        self.assertEqual(len(self.ran("v/b")), 2)

    def test_18_scalars_keep_their_characters(self):
        self.write("drover.yaml", "vars: {a: no, b: 010, c: 1_2344, d: 1.10, e: x}")
        self.shell(
            "v/a", 'echo "$k $a $b $c $d $e" >$OUTPUT/part-0', "parameters: {k: {type: string, values: [no, 010]}}"
        )
        self.assertEqual(self.ran("--var", "e=007"), ["v/a/010", "v/a/no"])
        self.assertEqual(self.data("v/a/k=010"), "010 no 010 1_2344 1.10 007\n")

    def test_19_a_broken_definition_is_not_skipped(self):
        self.shell("v/a", "echo a >$OUTPUT/part-0")
        self.shell("v/b", "echo b >$OUTPUT/part-0")
        self.ran()
        self.view("v/b", "description: fine\nshell: [unclosed\n")
        for words in ["materialize"], ["materialize", "v/a"], ["plan"], ["views"], ["check"], ["drop", "--undeclared"]:
            self.assertRegex(self.mistake(*words), r"views/v/b.yaml:\d")
        self.assertEqual((self.rows("v/a"), self.data("v/b")), (["a"], "b\n"))
        self.assertIn("v/a", self.drover("history", "v/a").stdout + self.drover("logs", "v/a").stdout)


class ProcessesAndState(ProjectCase):
    def test_20_two_runs_at_once(self):
        self.shell("v/a", f"echo run >>runs; {GATE}; echo row >>$OUTPUT/part-0")
        first = self.spawn("materialize")
        self.wait_for_file("started")
        self.assertEqual(self.statuses(), {"v/a": "transforming"})
        second = self.spawn("materialize")
        self.assertIn("waiting", second.stderr.readline())
        self.write("go", "")
        self.assertEqual((first.wait(), second.wait()), (0, 0))
        self.assertEqual((self.wait_for_file("runs"), self.data("v/a")), ("run\n", "row\n"))

    def test_21_a_dead_run_leaves_no_lock_and_no_process(self):
        self.shell("v/a", f"echo $$ >pid; {GATE}; echo row >$OUTPUT/part-0")
        build = self.spawn("materialize")
        pid = int(self.wait_for_file("pid"))
        build.kill()
        self.wait_until(lambda: not is_alive(pid))
        self.assertEqual(self.statuses(), {"v/a": "stale"})
        self.write("go", "")
        self.assertEqual(self.ran(), ["v/a"])
        self.assertEqual(list((self.root / "warehouse/.drover/staging").iterdir()), [])

    ORPHANS = "sleep 600 & echo $! >>new; (setsid sleep 600 & echo $! >>new); mv new pids"

    def assert_orphans_are_gone(self):
        self.assertEqual([is_alive(pid) for pid in self.wait_for_file("pids").split()], [False, False])

    def test_22_a_time_out_ends_the_whole_tree_before_the_retry(self):
        retry = "for pid in $(cat pids); do [ ! -e /proc/$pid ] || echo alive; done >$OUTPUT/part-0"
        self.write("drover.yaml", "retryDelay: 0")
        self.shell("v/a", f"if [ -e pids ]; then {retry}; else {self.ORPHANS}; wait; fi", "timeout: 1s\nretries: 30")
        self.assertIn("timed out", self.drover("materialize").stderr)
        self.assertEqual(self.data("v/a"), "")

    def test_22_an_interrupt_ends_the_whole_tree(self):
        self.shell("v/a", self.ORPHANS + "; wait")
        build = self.spawn("materialize")
        self.wait_for_file("pids")
        build.send_signal(signal.SIGTERM)
        self.assertEqual(build.wait(), 1)
        self.assert_orphans_are_gone()
        self.assertEqual(self.statuses(), {"v/a": "stale"})

    def test_22_what_a_command_leaves_running_ends_before_publishing(self):
        self.shell("v/a", self.ORPHANS)
        self.shell("v/b", "for pid in $(cat pids); do [ ! -e /proc/$pid ]; done", "dependsOn: {a: v/a}")
        self.assertEqual(self.ran(), ["v/a", "v/b"])

    def test_23_a_busy_database_fails_nothing(self):
        self.shell("v/a", "echo $n >$OUTPUT/part-0", "parameters: {n: {type: int, from: 1, to: 60}}")
        self.shell("v/b", "true")
        self.ran("v/b")
        build = self.spawn("materialize", "v/a", "-j", "8")
        while build.poll() is None:
            self.drover("views")
            self.drover("invalidate", "v/b")
        self.assertEqual(build.returncode, 0)
        self.assertEqual(self.ran("v/a"), [])
        self.assertEqual(len(self.drover("history", "v/a", "-n", "1000").stdout.splitlines()), 60)

    def test_24_a_very_long_chain(self):
        first, last = date(1990, 1, 1), date(2024, 1, 1)
        self.shell(
            "v/a",
            "true",
            f"parameters: {{day: {{type: date, from: {first}}}}}\ndependsOn: {{before: 'v/a/${{day-1}}'}}",
        )
        self.assertEqual(len(self.entries("plan", f"v/a/{last}")), (last - first).days + 1)

    def test_25_a_secret_is_masked_everywhere(self):
        self.env["PASSWORD"] = "hunter2'xyz"
        self.write("drover.yaml", "vars: {pw: '${secret.PASSWORD}'}")
        self.shell("v/a", 'set -x; echo "using $pw"; printf %s "$pw" >&2; exit 1')
        self.view("v/b", "pig: a = LOAD 'no/${secret.PASSWORD}'; STORE a INTO '${this.fullPath}';\n")
        self.view("v/c", "sql: SELECT CAST('${secret.PASSWORD}' AS int) AS n\n")
        commands = [
            ["materialize"],
            ["materialize", "--json"],
            ["plan"],
            ["views"],
            ["logs", "--all"],
            ["history"],
            ["check"],
        ]
        said = "".join(done.stdout + done.stderr for done in (self.drover(*words, status=None) for words in commands))
        self.assertIn("using ***", said)
        self.assertNotIn("hunter2", said)
        for path in (self.root / ".drover").rglob("*"):
            self.assertNotIn(b"hunter2", path.read_bytes() if path.is_file() else b"", path)

    def test_a_new_secret_rebuilds_nothing(self):
        self.view("v/a", "sql: SELECT length('${secret.KEY}') AS n, '${run.id}' AS run\n")
        self.env["KEY"] = "first-key"
        self.ran()
        self.env["KEY"] = "the-second-key"
        self.assertEqual(self.ran(), [])
