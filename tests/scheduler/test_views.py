"""What a view's keys mean."""

import gzip
import os
import shutil
from datetime import UTC, datetime, timedelta

from project_case import ProjectCase

A1, A2, B1, B2 = "v/a/2024-01-01", "v/a/2024-01-02", "v/b/2024-01-01", "v/b/2024-01-02"


class Transformations(ProjectCase):
    def test_a_log_is_compressed(self):
        self.view(
            "stage/rawLog",
            """
            parameters: {day: date}
            location: data/logs/${day}
            fields: {camera: string, plate: string, fine: int}
            storedAs: text
            """,
        )
        self.view(
            "stage/compressed",
            """
            description: The day's log, compressed.
            parameters: {day: date}
            dependsOn:
              raw: stage/rawLog/${day}
            pig:
              latin: |
                in = LOAD '${INPUT}' USING PigStorage();
                out = STORE in INTO '${OUTPUT}' USING PigStorage();
              dirsToDelete: ["${this.fullPath}"]
              configureWith:
                INPUT: ${raw.fullPath}
                OUTPUT: ${this.fullPath}
                output.compression.enabled: true
                output.compression.codec: org.apache.hadoop.io.compress.GzipCodec
            """,
        )
        self.write("data/logs/2024-01-31/log", "c1\tAB 1\t30\n")
        self.assertEqual(self.ran(), ["stage/compressed/2024-01-31"])
        (part,) = (self.root / "warehouse/stage/compressed/day=2024-01-31").glob("part-*.gz")
        self.assertEqual(gzip.decompress(part.read_bytes()), b"c1\tAB 1\t30\n")
        self.assertEqual(self.rows("stage/compressed"), ["c1\tAB 1\t30"])
        self.assertEqual(self.ran(), [])

    def test_tables_and_paths_in_a_script_are_dependencies(self):
        self.days(d30="x\t1\n", d31="y\t2\n")
        self.view(
            "v/a",
            """
            parameters: {day: {type: date, from: 2024-01-30}}
            pig: |
              a = LOAD 's.raw' USING HCatLoader();
              b = FOREACH a GENERATE k, n;
              STORE b INTO 'v.a' USING HCatStorer();
            """,
        )
        self.view("v/b", "parameters: {month: month}\nsql: SELECT sum(n) AS n FROM v.a\nstoredAs: text")
        self.view("v/c", "pig: a = LOAD 'warehouse/v/b/*,extra'; STORE a INTO '${this.fullPath}';")
        self.write("extra", "9\n")
        self.assertEqual(self.ran("v/c"), ["v/a/2024-01-30", "v/a/2024-01-31", "v/b/2024-01", "v/c"])
        self.assertEqual(self.rows("v/c"), ["3", "9"])
        self.write("extra", "8\n")
        self.assertEqual(self.ran(), ["v/c"])
        self.assertIn("v/c (pig)\n  <- v/b (found in the script)", self.drover("graph").stdout)

    def test_a_schema_comes_from_data_that_is_not_built_yet(self):
        self.view("v/a", "sql: SELECT 1 AS n, 'x' AS k")
        load = "USING ParquetLoader(); b = FOREACH a GENERATE k; STORE b INTO '${this.fullPath}';"
        self.view("v/b", f"dependsOn: {{up: v/a}}\npig: a = LOAD '${{up.fullPath}}' {load}")
        self.view("v/c", f"pig: a = LOAD 'warehouse/v/a' {load}")
        self.assertEqual(self.ran(), ["v/a", "v/b", "v/c"])
        self.assertEqual((self.data("v/b"), self.data("v/c"), self.ran()), ("x\n", "x\n", []))

    def test_files_that_a_run_opens_count(self):
        self.write("one.csv", "n\n1\n")
        self.view("v/a", "sql: SELECT n FROM read_csv('one' || '.csv')")
        self.shell("v/b", "cat *.csv >$OUTPUT/part-0", "inputs: ['*.csv']")
        self.ran()
        self.assertEqual(self.ran(), [])
        self.write("one.csv", "n\n2\n")
        self.assertEqual((self.ran(), self.rows("v/a")), (["v/a", "v/b"], ["2"]))
        self.write("two.csv", "")
        self.assertEqual(self.ran(), ["v/b"])

    def test_outputs_are_all_checked_before_any_is_published(self):
        self.write("numbers", "1\n-1\n")
        self.view("v/bad", "fields: {n: int}\nchecks: [{sql: SELECT * FROM this WHERE n < -5}]")
        self.view(
            "v/good",
            """
            outputs: {bad: v/bad}
            checks: [{minRows: 1}, {notNull: [n]}]
            pig: |
              a = LOAD 'numbers' AS (n:int);
              SPLIT a INTO good IF n > 0, bad OTHERWISE;
              STORE good INTO '${this.fullPath}';
              STORE bad INTO '${bad.fullPath}';
            """,
        )
        self.assertEqual(self.ran("v/bad"), ["v/bad", "v/good"])
        for numbers in "2\n-9\n", "-2\n":
            self.write("numbers", numbers)
            self.ran(status=1)
            self.assertEqual((self.data("v/good"), self.data("v/bad")), ("1\n", "-1\n"))
        self.write("numbers", "1\n-1\n")
        self.assertEqual(self.ran(), [])
        shutil.rmtree(self.root / "warehouse/v/bad")
        self.assertEqual(self.ran(), ["v/bad", "v/good"])

    def test_zero_rows_are_data(self):
        self.days(d01="x\t0\n")
        self.daily("v/a")
        self.daily("v/b", up="v/a")
        self.assertEqual((self.ran(), self.rows("v/b"), self.ran()), ([A1, B1], [], []))


class Partitions(ProjectCase):
    def test_a_view_reads_its_own_yesterday(self):
        self.days(d01="x\t1\n", d02="x\t2\n", d03="x\t4\n")
        self.view(
            "v/a",
            """
            parameters: {day: {type: date, from: 2024-01-01}}
            dependsOn: {up: 's/raw/${day}', before: 'v/a/${day-1}'}
            pig: |
              a = LOAD '${up.fullPath},${before.fullPath}' AS (k:chararray, n:long);
              b = FOREACH (GROUP a BY k) GENERATE group, SUM(a.n);
              STORE b INTO '${this.fullPath}';
            """,
        )
        self.ran()
        self.assertEqual(self.data("v/a/day=2024-01-03"), "x\t7\n")
        self.write("data/2024-01-02/part", "x\t3\n")
        self.assertEqual(self.ran(), [A2, "v/a/2024-01-03"])

    def test_derived_parameters_are_folders_and_columns(self):
        self.days(d01="x\t1\n")
        self.view(
            "v/a", "parameters: {year: {value: '${day:%Y}'}, day: date}\nsql: SELECT k FROM s.raw\nstoredAs: text"
        )
        self.assertEqual(self.ran(), [A1])
        self.assertEqual((self.data("v/a/year=2024/day=2024-01-01"), self.rows(A1)), ("x\n", ["x\t2024\t2024-01-01"]))

    def test_the_newest_goes_first(self):
        self.shell("v/a", "echo $day >>order", "parameters: {day: date}")
        self.ran("v/a/2024-01-01..2024-01-02,2024-02-01", "-j", "1")
        self.assertEqual(self.wait_for_file("order").split(), ["2024-02-01", "2024-01-02", "2024-01-01"])

    def test_data_counts_once_it_is_ready(self):
        self.days(d01="x\t1\n")
        self.edit("views/s/raw.yaml", "fields", "readyWhen: _SUCCESS\nfields")
        self.daily("v/a")
        self.assertEqual((self.ran(), self.statuses("v")), ([], {A1: "nodata"}))
        self.write("data/2024-01-01/_SUCCESS", "")
        self.assertEqual(self.ran(), [A1])

    def test_results_outlive_their_inputs(self):
        self.days(d01="x\t1\n", d02="y\t2\n")
        self.daily("v/a")
        self.view("v/b", "dependsOn: {up: s/raw}\ncopy: ${up.fullPath}")
        self.ran()
        shutil.rmtree(self.root / "data/2024-01-01")
        self.edit("views/v/a.pig", "n > 0", "n > 1")
        self.assertEqual(self.ran(), [A2])
        self.assertEqual(self.statuses("v"), {A1: "kept", A2: "materialized", "v/b": "kept"})
        self.assertIn("s/raw/2024-01-01", self.reason(A1))
        self.write("data/2024-01-02/part", "y\t2\n\n")
        self.assertIn("input changed: s/raw/2024-01-02, which only --force", self.reason("v/b"))
        self.write("data/2024-01-02/part", "y\t2\n")
        self.assertEqual(self.ran("--force"), [A2, "v/b"])
        self.assertEqual((self.data("v/a/day=2024-01-01"), self.data("v/b")), ("x\t1\n", "y\t2\n"))

    def test_old_partitions_are_rebuilt_only_when_named(self):
        today = datetime.now(UTC).date()
        old, new = f"v/a/{today - timedelta(30)}", f"v/a/{today}"
        self.shell("v/a", "echo 1 >$OUTPUT/part-0", "parameters: {day: date}\nrebuildFrom: today-7")
        self.ran(old, new)
        self.edit("views/v/a.yaml", "echo 1", "echo 2")
        self.assertEqual((self.ran(), self.statuses()[old]), ([new], "stale"))
        self.assertEqual(self.ran(old), [old])

    def test_a_late_partition_is_overdue(self):
        self.view("s/raw", "parameters: {day: date}\nlocation: data/${day}\ndue: 2h")
        self.assertTrue(self.entries("views", "s/raw/2024-01-01")["s/raw/2024-01-01"]["overdue"])
        self.assertNotIn("overdue", self.entries("views", "s/raw/2999-01-01")["s/raw/2999-01-01"])


class Staleness(ProjectCase):
    def test_a_version_stands_for_the_script(self):
        self.shell("v/a", "echo 1 >$OUTPUT/part-0", "version: 1")
        self.shell("v/b", "echo 1 >$OUTPUT/part-0", "materializeOnce: true")
        self.ran()
        for name in "ab":
            self.edit(f"views/v/{name}.yaml", "echo 1", "echo 2")
        self.assertEqual(self.ran(), [])
        self.edit("views/v/a.yaml", "version: 1", "version: 2")
        self.assertEqual(self.ran(), ["v/a"])

    def test_what_a_large_plan_remembers_goes_out_of_date(self):
        self.shell("v/a", "echo 1 >$OUTPUT/part-0", "parameters: {n: {type: int, from: 1, to: 200}}")
        self.drover("plan")
        self.ran("v/a/1")
        self.edit("views/v/a.yaml", "echo 1", "echo 2")
        self.assertEqual(self.ran("v/a/1"), ["v/a/1"])
        self.drover("plan")
        self.assertEqual(self.ran("v/a/1"), [])

    def test_any_change_in_a_large_file_is_noticed(self):
        self.shell("v/a", "true", "inputs: [large]")
        with open(self.root / "large", "wb", buffering=0) as large:
            large.truncate(16 << 20)
            for offset in 0, (8 << 20) - 1, 8 << 20, 16 << 20:
                os.pwrite(large.fileno(), b"x", offset)
                self.assertEqual(self.ran(), ["v/a"])
        (self.root / "large").touch()
        self.assertEqual(self.ran(), [])

    def test_a_new_check_is_run(self):
        self.shell("v/a", "echo 1 >$OUTPUT/part-0")
        self.ran()
        self.shell("v/a", "echo 1 >$OUTPUT/part-0", "checks: [{minRows: 2}]")
        self.assertIn("minRows", self.drover("materialize", status=1).stderr)

    def test_a_file_that_a_command_in_backquotes_names_counts(self):
        self.write("row", "x\n")
        latin = "%declare N `cat number`\n  a = FOREACH (LOAD 'row') GENERATE $N; STORE a INTO '${this.fullPath}';"
        self.view("v/a", f"pig: |\n  {latin}")
        for number in "1\n", "2\n":
            self.write("number", number)
            self.assertEqual((self.ran(), self.data("v/a"), self.ran()), (["v/a"], number, []))

    def test_a_volatile_field_disturbs_no_reader(self):
        self.view("v/a", "fields: {n: int, run: {type: string, volatile: true}}\nsql: SELECT 1, '${run.id}'")
        self.view("v/b", "sql: SELECT n FROM v.a")
        self.ran()
        self.drover("invalidate", "v/a")
        self.assertEqual(self.ran(), ["v/a"])

    def test_each_environment_has_its_own_data_and_state(self):
        self.write("drover.yaml", "vars: {n: 1}\nenvironments: {test: {vars: {n: 2}}}")
        self.view("v/a", "sql: SELECT ${n} AS n")
        self.assertEqual((self.ran(), self.ran("--env", "test"), self.ran()), (["v/a"], ["v/a"], []))
        self.assertEqual((self.rows("v/a"), self.rows("v/a", "--env", "test")), (["1"], ["2"]))
        self.assertIn("typo", self.drover("plan", "--var", "typo=1").stderr)
        self.assertIn("did you mean 'test'", self.mistake("plan", "--env", "tset"))


class Failures(ProjectCase):
    def test_other_branches_go_on(self):
        self.shell("v/a", "echo because >&2; exit 1")
        self.shell("v/b", "true", "dependsOn: {a: v/a}")
        self.shell("v/c", "true")
        self.assertEqual(self.ran(status=1), ["v/a", "v/c"])
        self.assertEqual(self.statuses(), {"v/a": "failed", "v/b": "blocked", "v/c": "materialized"})
        self.assertIn("because\n", self.drover("logs", "v/a").stdout)

    def test_a_broken_link_is_not_published(self):
        for target in "nowhere", "$OUTPUT/part-0":
            self.shell("v/a", f"echo 1 >$OUTPUT/part-0; ln -s {target} $OUTPUT/part-1")
            self.assertIn("would lead nowhere", self.drover("materialize", status=1).stderr)

    def test_only_what_may_pass_is_retried(self):
        self.write("drover.yaml", "retries: 2\nretryDelay: 0")
        self.write("numbers", "1\n")
        self.shell("v/a", "echo >>tries; [ $(wc -l <tries) = 3 ]")
        self.view("v/b", "pig: a = LOAD 'numbers' AS (n:int); ASSERT a BY n > 1; STORE a INTO '${this.fullPath}';")
        self.ran(status=1)
        events = [
            [line.split()[1] for line in self.drover("history", name).stdout.splitlines()] for name in ("v/a", "v/b")
        ]
        self.assertEqual(events, [["materialized", "failed", "failed"], ["failed"]])

    def test_a_reader_is_checked_again_when_its_table_changes(self):
        self.view("v/a", "sql: SELECT 1 AS n")
        self.view("v/b", "sql: SELECT n FROM v.a")
        self.ran()
        self.view("v/a", "sql: SELECT 2 AS m")
        self.assertIn("views/v/b.yaml:1", self.mistake())
        self.assertEqual(self.rows("v/a"), ["1"])

    def test_mistakes_are_found_before_anything_runs(self):
        self.days(d01="x\t1\n")
        self.shell("v/first", "true")
        load = "pig: |\n  a = LOAD 'data' AS (key, n);\n  "
        store = "\n  STORE a INTO '${this.fullPath}';"
        for text, place, hint in [
            ("descripton: x", "1:1", "did you mean 'description'"),
            ("dependsOn: {up: s/rae}\nshell: ls", "1:17", "did you mean 's/raw'"),
            ("dependsOn: {up: v/a}\nshell: ls", "1:17", "cycle"),
            ("parameters: {day: date}\nlocation: data/${dya}", "2:11", "did you mean 'day'"),
            ("```yaml\nshell: ls\n```", "", "remove the ```"),
            ("description: x\rshell: ls\r", "", "bare CR"),
            ("fields: {n: innt}", "1:13", "int"),
            (load + "a = FOREACH a GENERATE kye;" + store, "3:26", "did you mean 'key'"),
            (load + "a = DISTINCT aa;" + store, "3:16", "did you mean 'a'"),
            (load + "STORE a INTO 'warehouse/v/first';" + store, "3:", "may not change"),
            (load + "b = DISTINCT a;", "1:1", "this.fullPath"),
            ("parameters: {day: date}\n" + load + "a = DISTINCT aa;" + store, "4:16", "did you mean 'a'"),
            ("sql: SELECT kk FROM s.raw", "1:13", "k"),
        ]:
            self.view("v/a", text)
            for command in "materialize", "check":
                said = self.mistake(command)
                for part in f"views/v/a.yaml:{place}", "^", hint:
                    self.assertIn(part, said)
        self.assertFalse((self.root / "warehouse/v").exists())
