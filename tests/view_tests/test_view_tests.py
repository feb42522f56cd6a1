import json
from xml.etree import ElementTree

from scheduler.project_case import ProjectCase

COPY = "sql: SELECT * FROM s.raw"


class ViewTestsTest(ProjectCase):
    def setUp(self):
        super().setUp()
        self.days(d01="real\t100\n")

    def check(self, view, status=0, **test):
        self.view("s/v", f"tests: {json.dumps({'it': test})}\n{view}")
        done = self.drover("test", status=status)
        return done.stdout + done.stderr

    def test_a_window_sees_its_own_partitions_in_every_language(self):
        given = {"up": [{"n": 1}, {"n": 2, "day": "2024-01-02"}, {"n": 4, "day": "2024-01-01"}]}
        load = "a = LOAD {}; b = FOREACH (GROUP a ALL) GENERATE SUM(a.n); STORE b INTO '${{this.fullPath}}';"
        for transformation in [
            "sql: SELECT sum(n) FROM s.raw",
            "pig: " + load.format("'s.raw' USING HCatLoader()"),
            "pig: " + load.format("'${up.fullPath}' AS (k, n:int)"),
            "shell: cat $(echo $up, | sed 's|,|/* |g') | awk '{n += $2} END {print n}' >$OUTPUT/part",
        ]:
            view = "parameters: {day: date}\nfields: {total: bigint}\ndependsOn:\n  up: s/raw/${day-1}..${day}\n"
            self.check(view + transformation, partition={"day": "2024-01-03"}, given=given, expect=[{"total": 3}])
        self.assertEqual(sorted(path.name for path in self.root.iterdir()), ["data", "drover.yaml", "views"])

    def test_fields_that_are_left_out_are_filled_in_for_every_format(self):
        fields = '{k: string, n: int, d: date, t: timestamp, m: "map<string,int>", a: "array<int>", p: "decimal(5,2)"}'
        rows = [{"m": {"x": 1, "y": 2}, "a": [1, 2], "p": 1.5, "t": "2024-01-31 07:00:00"}, {"k": None}]
        expect = [{"k": None, "n": 2, "d": "2000-01-01"}, {**rows[0], "k": "k-1", "n": 1, "m": {"y": 2, "x": 1}}]
        for stored, location in [
            ("text", "in"),
            ("hive", "in/*"),
            ("csv", "in.csv.gz"),
            ("json", "/mnt/*.json"),
            ("parquet", "in"),
            ("orc", "{a,b}.orc"),
        ]:
            self.view("s/raw", f"fields: {fields}\nstoredAs: {stored}\nlocation: '{location}'")
            self.check(COPY, given={"s.raw": rows}, expect=expect)

    def test_a_dependency_without_rows_is_empty(self):
        self.check(COPY, expect=[])
        self.view("s/raw", "fields: {k: string}\nstoredAs: parquet")
        script = "a = LOAD '${up.fullPath}' USING ParquetLoader('k:chararray'); STORE a INTO '${this.fullPath}';"
        self.check(f"dependsOn: {{up: s/raw}}\npig: {script}", expect=[])

    def test_the_difference_is_shown_row_by_row(self):
        given = {"s/raw": [["same", 1], ["near", 2], ["extra", 3]]}
        output = self.check(
            "sql: SELECT k, n FROM s.raw", 1, given=given, expect=[["same", 1], ["near", 20], ["lost", 4]]
        )
        lines = [
            "  {k: same, n: 1}",
            "- {k: near, n: 20}",
            "+ {k: near, n: 2}",
            "- {k: lost, n: 4}",
            "+ {k: extra, n: 3}",
        ]
        self.assertEqual([line[4:] for line in output.splitlines()[2:-1]], lines)

    def test_rows_are_paired_one_to_one_and_in_order_if_asked(self):
        view, given = COPY + " ORDER BY n", {"s.raw": [["a", 1], ["a", 2]]}
        self.check(view, given=given, expect=[{"k": "a"}, {"n": 1}])
        self.check(view, 1, given=given, expect=[{"n": 1}, {"n": 1}])
        self.check(view, 1, given=given, expect=[{"k": "a"}])
        self.check(view, 1, given=given, expect=[{"n": 2}, {"n": 1}], ordered=True)
        self.check(view, given=given, expect=[{"n": 1}, {"n": 2}], ordered=True)

    def test_doubles_may_differ_in_their_last_digits(self):
        self.check("sql: SELECT 0.1::DOUBLE + 0.2::DOUBLE AS x", expect=[{"x": 0.3}])
        self.check("sql: SELECT 0.3001::DOUBLE AS x", 1, expect=[{"x": 0.3}])

    def test_data_without_a_schema_and_further_outputs(self):
        self.view("s/raw", "location: lines")
        self.view("s/bad", "")
        script = "a = LOAD '${up.fullPath}'; SPLIT a INTO g IF $1 > 0, b OTHERWISE; "
        script += "STORE g INTO '${this.fullPath}'; STORE b INTO '${bad.fullPath}';"
        view = f"dependsOn: {{up: s/raw}}\noutputs: {{bad: s/bad}}\npig: {script}"
        for rows in ("a\t1\nb\t0\n", [["a", 1], ["b", 0]]):
            self.check(view, given={"up": rows}, expect=[["a", 1]], outputs={"bad": [["b", 0]]})
        self.assertIn("rows of s/bad differ", self.check(view, 1, given={"up": "b\t0\n"}, outputs={"bad": []}))

    def test_a_failure_can_be_expected(self):
        view = (
            "pig: a = LOAD 's.raw' USING HCatLoader(); ASSERT a BY n > 0, 'negative'; STORE a INTO '${this.fullPath}';"
        )
        self.check(view, given={"s.raw": [{"n": -1}]}, fails="negative")
        self.assertIn("the run succeeded", self.check(view, 1, given={"s.raw": [{"n": 1}]}, fails="negative"))
        self.assertIn("negative", self.check(view, 1, given={"s.raw": [{"n": -1}]}, expect=[]))

    def test_real_files_are_neither_read_nor_changed(self):
        real = self.write("side/part", "real\n")
        script = "a = LOAD '{}'; STORE a INTO '${{this.fullPath}}';"
        self.assertIn("no data for side/part", self.check("pig: " + script.format("side/part"), 2, expect=[]))
        self.assertIn("may not touch", self.check("pig: " + script.format(real), 2, expect=[]))
        self.write("drover.yaml", f"mounts: {{'hdfs://nn': {self.scratch}}}")
        view = f"pig:\n  latin: {script.format('hdfs://nn/x')} STORE a INTO 'side';\n  dirsToDelete: [side]"
        self.check(view, files={"hdfs://nn/x": "given\n"}, expect=[["given"]])
        self.assertEqual(real.read_text(), "real\n")

    def test_code_is_there_and_secrets_are_not(self):
        self.env["KEY"] = "hunter2"
        self.write("lib/m.pig", "DEFINE m(a) RETURNS b { $b = FILTER $a BY n > 1; };")
        view = (
            "pig: IMPORT 'lib/m.pig'; a = LOAD 's.raw' USING HCatLoader(); b = m(a); STORE b INTO '${this.fullPath}';"
        )
        self.check(view, given={"s.raw": [{}, {}]}, expect=[{"k": "k-2"}])
        self.write("bin/run", 'test "$key" != "$KEY"; echo $? >$OUTPUT/part').chmod(0o755)
        self.check('inputs: [bin/run]\nshell: {command: bin/run, env: {key: "${secret.KEY}"}}', expect=[[0]])

    def test_mistakes_have_their_place(self):
        for test, complaint in [
            ({"given": {"s.row": []}, "expect": []}, "1:26: error: 's.row' is no dependency, view or table"),
            ({"given": {"s.raw": [{"kk": 1}]}, "expect": []}, "1:37: error: unknown field 'kk'"),
            ({"given": {"s.raw": [{"n": "x"}]}, "expect": []}, "does not fit the field 'n'"),
            ({"expect": [{"m": 1}]}, "unknown field 'm'"),
            ({"expect": [1]}, "a row is"),
            ({"expected": []}, "did you mean 'expect'"),
            ({"partition": {"day": 1}, "expect": []}, "no parameter 'day'"),
            ({}, "expects either rows or a failure"),
        ]:
            self.assertIn(complaint, self.check(COPY, 2, **test))

    def test_junit_and_choosing_tests(self):
        tests = {"good <&>": {"expect": []}, "bad": {"given": {"s.raw": [{"k": "\x01]]>"}]}, "expect": []}}
        self.view("s/v", f"{COPY}\ntests: {json.dumps(tests)}")
        self.drover("test", "--junit", "reports/all.xml", status=1)
        suite = ElementTree.parse(self.root / "reports/all.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("name", "tests", "failures")], ["s/v", "2", "1"])
        self.assertEqual({case.get("name"): len(case.findall("failure")) for case in suite}, {"good <&>": 0, "bad": 1})
        self.assertIn("1 passed, 0 failed", self.drover("test", "s/v", "-k", "good").stdout)
        self.assertIn("no test matches", self.mistake("test", "s/raw"))
