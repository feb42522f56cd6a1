"""What a run leaves behind and reports, and how large a script may be."""

import os
import signal
import subprocess

from programs import DROVER, ProgramTest

LOAD = "r0 = LOAD 't.txt' AS (k:chararray, n:int);\n"


class OutputTest(ProgramTest):
    def test_a_failure_leaves_no_output(self):
        self.write("many.txt", "1\n" * 200_000 + "0\n")
        self.pig("t = LOAD 'many.txt' AS (n:int); r = FOREACH t GENERATE 5 % n; STORE r INTO 'deep/o';", status=2)
        self.assertEqual(self.names(), ["many.txt", "script.pig", "t.txt"])

    def test_an_interruption_leaves_no_output_and_no_process(self):
        self.write("script.pig", LOAD + "s = STREAM r0 THROUGH `echo $$ >&2; exec sleep 600`; STORE s INTO 'o';")
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(
                [DROVER, "pig", "script.pig"],
                cwd=self.folder,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                sleeper = int(process.stderr.readline())
                process.send_signal(number)
                self.assertEqual(process.wait(timeout=120), 2)
            self.assertRaises(ProcessLookupError, os.kill, sleeper, 0)
            self.assertEqual(self.names(), ["script.pig", "t.txt"])

    def test_a_mistake_at_the_end_stops_the_start(self):
        self.pig(LOAD + "STORE r0 INTO 'o'; rm t.txt; r = FILTER r0 BY m > 1; DUMP r;", status=6)
        self.assertEqual(self.names(), ["script.pig", "t.txt"])

    def test_a_groups_rows_stay_together(self):
        self.write("many.txt", "".join(f"{i % 7 if i % 3 else i}\t{i}\n" for i in range(400_000)))
        done = self.pig(
            """
            t = LOAD 'many.txt';
            f = FOREACH (GROUP t BY $0) GENERATE FLATTEN(t);
            split_keys = STREAM f THROUGH `cut -f 1 | uniq | sort | uniq -d | wc -l`;
            DUMP split_keys;
            STORE f INTO 'o';
            sh cat o/part* | cut -f 1 | uniq | sort | uniq -d | wc -l
            """,
            "--threads",
            "4",
        )
        self.assertEqual(done.stdout, "(0)\n0\n")

    def test_illustrate_finds_rows_that_survive(self):
        self.write("many.txt", "".join(f"k{i}\t{i}\n" for i in range(1_100_000)))
        self.write("names.txt", "k5\tearly\nk1099999\tlast\n")
        done = self.pig("""
            t = LOAD 'many.txt';
            p = FOREACH t GENERATE $0 AS k, $1 * 2 AS n;
            f = FILTER p BY n > 2199990;
            names = LOAD 'names.txt' AS (k, name);
            j = JOIN f BY k, names BY k;
            ILLUSTRATE j;
            """)
        self.assertRegex(done.stdout, r"\| k1099999 +\| 2199998 +\| k1099999 +\| last ")
        self.assertLess(len(done.stdout.splitlines()), 50)

    def test_fs_count(self):
        self.assertRegex(self.pig("fs -mkdir -p d/e; fs -cp t.txt d; fs -count d").stdout, r"^ +2 +1 +12 /.*/d\n$")

    def test_explain_shows_each_stage_without_reading(self):
        done = self.pig("t = LOAD 'none' AS (k, n:int); r = FOREACH (GROUP t BY k) GENERATE SUM(t.n); EXPLAIN r;")
        self.assertRegex(done.stdout, r"(?s)Schemas.*r: \{long\}.*as written.*bag\(.*Rewritten.*sum\(.*Stages")


class SizeTest(ProgramTest):
    def chain(self, count, steps):
        lines = [f"r{i + 1} = {steps[i % len(steps)].replace('@', f'r{i}')};\n" for i in range(count)]
        return LOAD + "".join(lines) + f"DUMP r{count};"

    def test_two_thousand_statements(self):
        steps = [
            "FOREACH @ GENERATE k, n + 1 AS n",
            "FILTER @ BY n > 0",
            "FOREACH (GROUP @ BY k) GENERATE group AS k, MAX(@.n) AS n",
            "DISTINCT @",
            "ORDER @ BY k",
        ]
        self.assertEqual(self.pig(self.chain(2000, steps)).stdout, "(a,401)\n(b,403)\n")

    def test_nesting_below_the_limit(self):
        done = self.pig(LOAD + f"r = FOREACH r0 GENERATE {'ABS(' * 190}n{')' * 190}, {'+'.join('n' * 990)}; DUMP r;")
        self.assertEqual(done.stdout, "(1,990)\n(2,1980)\n(3,2970)\n")

    def test_limits_are_refused(self):
        doubling = "".join(f"DEFINE m{i + 1}() RETURNS void {{ m{i}(); m{i}(); }};\n" for i in range(40))
        for script, message in [
            (LOAD + f"r = FOREACH r0 GENERATE {'(' * 50_000}n{')' * 50_000};", "more than 200 levels"),
            (LOAD + f"r = {'DISTINCT (' * 50_000}r0{')' * 50_000};", "more than 200 levels"),
            (f"r = LOAD 'x' AS ({'t:(' * 50_000}n{')' * 50_000});", "more than 200 levels"),
            (LOAD + f"r = FOREACH r0 GENERATE {'+'.join('n' * 50_000)};", "more than 1000 operators"),
            (self.chain(5100, ["DISTINCT @"]), "more than 5000 operators"),
            (self.chain(60, ["FOREACH @ GENERATE TOTUPLE($0, $0)"]), "more than 200000 fields"),
            ("%declare x abc\n" + "%declare x '$x$x'\n" * 60, "longer than 64 MB"),
            ("DEFINE m0() RETURNS void { };\n" + doubling + "m40();", "20000 times"),
            ("run script.pig", "more than 32 levels"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.pig(script, status=6).stderr)
