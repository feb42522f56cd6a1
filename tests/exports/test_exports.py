import csv
import json
import sqlite3
from contextlib import closing

from export_case import AWKWARD, ExportCase

COUNTED = """{note: {shell: 'test ! -e broken; echo $day $(cat "$INPUT"/part*) >>sent'}}"""


class TargetsTest(ExportCase):
    def sqlite(self, query):
        with closing(sqlite3.connect(self.root / "out/all.db")) as database, database:
            return database.execute(query).fetchall()

    def csv(self, name):
        with open(self.root / name, newline="") as file:
            return list(csv.reader(file))

    def test_sqlite_replaces_a_partition(self):
        self.exported("{db: {sqlite: out/all.db, table: daily}}")
        self.drover("materialize")
        self.write("data/2024-01-01/part", "z\t9\n")
        self.drover("materialize", "--reexport")
        self.assertEqual(
            self.sqlite("SELECT * FROM daily ORDER BY day"), [("z", 9, "2024-01-01"), ("c", 3, "2024-01-02")]
        )
        self.sqlite("CREATE UNIQUE INDEX once ON daily (k)")
        self.write("data/2024-01-01/part", "y\t1\nc\t1\n")
        self.assertIn("UNIQUE constraint failed", self.drover("materialize", status=1).stderr)
        self.assertEqual(self.sqlite("SELECT k FROM daily ORDER BY k"), [("c",), ("z",)])

    def test_every_type_arrives(self):
        self.all_types("{d: {sqlite: out/all.db, table: t}, c: {csv: a.csv}, j: {json: a.json}, l: {json: a.jsonl}}")
        self.drover("materialize")
        big, total, price, times = (
            9007199254740993,
            0.1 + 0.2,
            "12345678901234567890.12",
            ("2024-01-31", "2024-01-31 07:00:00.123456"),
        )
        nested = ("[1,null]", '{"a":"x"}')
        self.assertEqual(
            self.sqlite("SELECT * FROM t"),
            [(1, big, total, None, price, *times, b"\0\xff", *nested, "", None, AWKWARD)],
        )
        header, row = self.csv("a.csv")
        self.assertEqual(row, ["true", str(big), str(total), "NaN", price, *times, "AP8=", *nested, "", "", AWKWARD])
        values = [True, big, str(total), "NaN", price, *times, "AP8=", [1, None], {"a": "x"}, "", None, AWKWARD]
        expected = dict(zip(header, values, strict=True))
        self.assertEqual(json.loads((self.root / "a.json").read_text(), parse_float=str), [expected])
        self.assertEqual(json.loads((self.root / "a.jsonl").read_text(), parse_float=str), expected)

    def test_text_is_no_formula_unless_verbatim(self):
        self.exported('{safe: {csv: "safe/${day}.csv"}, exact: {csv: "exact/${day}.csv", verbatim: true}}')
        self.write("data/2024-01-01/part", "=1+1\t1\n-5\t2\n")
        self.drover("materialize")
        self.assertEqual([row[0] for row in self.csv("safe/2024-01-01.csv")], ["k", "'=1+1", "-5"])
        self.assertEqual([row[0] for row in self.csv("exact/2024-01-01.csv")], ["k", "=1+1", "-5"])

    def test_a_value_stays_inside_its_file_name(self):
        self.shell(
            "s/v",
            "echo 1 >$OUTPUT/part",
            'parameters: {v: string}\nfields: {n: int}\nexports: {f: {csv: "out/${v}.csv"}}',
        )
        self.drover("materialize", "s/v/..%2Fup")
        self.assertEqual([path.parent.name for path in self.scratch.rglob("*.csv")], ["out"])

    def test_a_command_gets_rows_vars_and_masked_secrets(self):
        self.write("drover.yaml", "vars: {place: north}")
        self.env["KEY"] = "hunter2"
        command = 'echo $place $key; cp "$INPUT" $day.json'
        self.exported(f"""{{up: {{shell: '{command}', format: json, env: {{key: "${{secret.KEY}}"}}}}}}""")
        self.assertIn("export up: north ***", self.drover("materialize").stderr)
        self.assertEqual(
            json.loads((self.root / "2024-01-02.json").read_text()), {"k": "c", "n": 3, "day": "2024-01-02"}
        )

    def test_files_that_are_not_ours_to_replace_are_refused(self):
        for path, complaint in [
            ("data/${day}/part", "the data of s/raw"),
            ("out/${day:%Y}.csv", "is also the file of"),
        ]:
            self.exported(f'{{f: {{csv: "{path}"}}}}')
            self.assertIn(complaint, self.drover("materialize", status=1).stderr)
        self.assertEqual((self.root / "data/2024-01-02/part").read_text(), "c\t3\n")

    def test_two_views_may_not_share_a_table_or_file(self):
        self.env |= {"ONE": "host=127.0.0.1", "SAME": "host=127.0.0.1"}
        for first, second, status in [
            ("sqlite: a.db, table: t", "sqlite: ./a.db, table: T", 2),
            ("sqlite: a.db, table: t", "sqlite: a.db, table: u", 0),
            ('postgres: "${secret.ONE}", table: t', 'postgres: "${secret.SAME}", table: public.t', 2),
            ('csv: "${day}"', 'json: "${day}"', 2),
        ]:
            for name, export in ("s/a", first), ("s/b", second):
                self.view(name, f"exports: {{e: {{{export}}}}}\nparameters: {{day: date}}")
            self.assertEqual(
                "the export at views/s/a.yaml:1:15" in self.drover("check", status=status).stderr, status > 0
            )

    def test_mistakes_have_their_place(self):
        for exports, complaint in [
            ("{e: {cvs: a}}", "1:15: error: unknown key 'cvs'"),
            ("{e: {csv: a.csv}}", "1:20: error: each partition needs a file of its own"),
            ("{e: {sqlite: a.db}}", "'table' is missing"),
            ("{e: {sqlite: a.db, table: 'a;b'}}", "cannot be a table's name"),
            ("{e: {shell: a, json: b}}", "an export has one target"),
            ("{e: {shell: a, environments: [prod]}}", "unknown environment 'prod'"),
        ]:
            self.view("s/v", f"exports: {exports}\nparameters: {{day: date}}")
            self.assertIn(complaint, self.mistake("check"))


class StateTest(ExportCase):
    def sent(self):
        path = self.root / "sent"
        lines = sorted(path.read_text().splitlines()) if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def test_only_what_changed_is_exported(self):
        self.exported(COUNTED)
        self.assertEqual(self.exports(), {"note": "waiting"})
        self.drover("materialize")
        self.assertEqual(self.sent(), ["2024-01-01 a 1 b 2", "2024-01-02 c 3"])
        self.write("data/2024-01-01/part", "a\t1\nb\t2\nfiltered\t0\n")
        self.write("data/2024-01-02/part", "d\t4\n")
        self.assertEqual(len(self.ran()), 2)
        self.assertEqual(self.sent(), ["2024-01-02 d 4"])
        self.drover("rollback", "s/out/2024-01-02")
        self.assertIn("export note pending", self.drover("plan").stdout)
        self.drover("materialize")
        self.assertEqual(self.sent(), ["2024-01-02 c 3"])
        self.edit("views/s/out.yaml", "$day", "$day:")
        self.assertEqual((self.ran(), len(self.sent())), ([], 2))

    def test_a_failure_is_visible_and_neither_fails_nor_rebuilds_the_view(self):
        self.exported(COUNTED)
        self.daily("s/reader", up="s/out")
        broken = self.write("broken", "")
        self.assertEqual(len(self.ran(status=1)), 4)
        self.assertEqual(set(self.statuses().values()), {"materialized"})
        self.assertIn("export note failed: the command exited with status 1", self.drover("views").stdout)
        self.assertIn("export failed", self.drover("history").stdout)
        broken.unlink()
        self.assertEqual((self.ran(), len(self.sent()), self.exports()), ([], 2, {"note": "exported"}))

    def test_the_daemon_exports_and_tells_of_failures(self):
        self.write("drover.yaml", """notify: {command: 'echo $DROVER_EVENT $DROVER_VIEW >>told'}""")
        self.exported(COUNTED)
        broken = self.write("broken", "")
        self.spawn("daemon", "--port", "0")
        self.assertEqual(self.wait_for_file("told"), "failed exports\n")
        broken.unlink()
        self.edit("views/s/out.yaml", "$day", "$day:")
        self.wait_until(lambda: "recovered exports" in (self.root / "told").read_text())
        self.assertEqual(self.sent(), ["2024-01-01: a 1 b 2", "2024-01-02: c 3"])

    def test_retries_and_timeout_are_the_exports_own(self):
        self.write("drover.yaml", "retryDelay: 1ms")
        self.exported(
            "{third: {shell: 'echo >>tries; test $(wc -l <tries) = 3', retries: 2}, "
            "slow: {shell: sleep 600, timeout: 0.1}}"
        )
        self.assertIn("timed out", self.drover("materialize", "s/out/2024-01-01", status=1).stderr)
        self.assertEqual(self.exports(), {"third": "exported", "slow": "failed"})

    def test_an_interrupted_export_is_repeated_even_if_the_old_result_returns(self):
        self.exported("""{note: {shell: 'cat "$INPUT"/part* >target; test ! -e hang || sleep 600'}}""")
        self.drover("materialize", "s/out/2024-01-02")
        self.write("data/2024-01-02/part", "d\t4\n")
        hang = self.write("hang", "")
        build = self.spawn("materialize", "s/out/2024-01-02")
        self.wait_until(lambda: (self.root / "target").read_text() == "d\t4\n")
        build.kill()
        hang.unlink()
        self.write("data/2024-01-02/part", "c\t3\n")
        self.drover("materialize", "s/out/2024-01-02")
        self.assertEqual((self.root / "target").read_text(), "c\t3\n")

    def test_an_incomplete_result_is_withheld(self):
        self.exported(COUNTED)
        self.edit("views/s/out.yaml", "dependsOn:", 'dependsOn:\n  late: {view: "s/raw/${day-1}", optional: true}')
        self.drover("materialize", "s/out/2024-01-01")
        self.assertEqual((self.sent(), self.exports()), ([], {"note": "withheld"}))
        self.write("data/2023-12-31/part", "x\t1\n")
        self.drover("materialize", "s/out/2024-01-01")
        self.assertEqual(self.sent(), ["2024-01-01 a 1 b 2"])

    def test_an_environment_exports_only_where_it_is_listed(self):
        self.write("drover.yaml", "environments: {trial: {}, prod: {}}")
        self.exported(COUNTED)
        self.assertIn("export note withheld", self.drover("--env", "trial", "materialize").stdout)
        self.edit("views/s/out.yaml", "{shell:", "{environments: [prod], shell:")
        self.drover("materialize")
        self.assertEqual(self.sent(), [])
        self.drover("--env", "prod", "materialize")
        self.assertEqual(len(self.sent()), 2)
