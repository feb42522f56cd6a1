import gzip
import itertools
import random
import signal
import subprocess
import unittest
from pathlib import Path

from warm import DROVER, EVERYTHING, SparkTest, wait_for

MANY_PARTITIONS = ["-Dspark.sql.shuffle.partitions=3", "-Dspark.sql.adaptive.coalescePartitions.enabled=false"]


class ScriptsTest(SparkTest):
    def assert_same_rows(self, script, *options):
        local, spark = (
            sorted(self.pig(script, *options, engine=engine).stdout.splitlines()) for engine in ("local", "spark")
        )
        self.assertTrue(local)
        self.assertEqual(spark, local)

    def test_explain_shows_sql_with_the_aliases(self):
        text = self.pig("""
            tickets = LOAD 'absent' AS (camera:chararray, fine:int);
            large = FILTER tickets BY fine > 10;
            cameras = LOAD 'absent' AS (id:chararray, street:chararray);
            placed = JOIN large BY camera, cameras BY id;
            streets = GROUP placed BY street;
            totals = FOREACH streets GENERATE group, SUM(placed.fine);
            EXPLAIN totals;
            """).stdout
        for part in ["WHERE fine > 10", "VIEW placed AS", "JOIN cameras ON", "GROUP BY street"]:
            self.assertIn(part, text)

    def test_without_spark_the_message_says_how_to_get_it(self):
        self.write("a.txt", "1\n")
        done = self.pig("a = LOAD 'a.txt'; DUMP a;", "-Ddrover.spark.python=/absent", status=6)
        self.assertIn("Spark is optional", done.stderr)

    def test_a_failure_on_an_executor_points_at_its_line_and_stores_nothing(self):
        self.write("a.txt", "1\n0\n")
        done = self.pig("a = LOAD 'a.txt' AS (n:int);\nb = FOREACH a GENERATE 1 % n;\nSTORE b INTO 'out';", status=2)
        self.assertIn("script.pig:2:", done.stderr)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.txt", "script.pig"])

    def test_cancelling_ends_the_tasks_and_stores_nothing(self):
        self.write("a.txt", "1\n")
        self.write("slow.sh", "echo $$ > pid.new; mv pid.new pid; exec sleep 1000")
        script = "a = LOAD 'a.txt'; b = STREAM a THROUGH `bash slow.sh`; STORE b INTO 'out';"
        with subprocess.Popen(
            [DROVER, "pig", "-x", "spark", "-e", script], cwd=self.folder, stderr=subprocess.PIPE
        ) as job:
            wait_for(lambda: (self.folder / "pid").exists() or job.poll() is not None)
            job.send_signal(signal.SIGINT)
            self.assertIn(b"cancelled", job.communicate()[1])
        command = Path("/proc", (self.folder / "pid").read_text().strip())
        wait_for(lambda: not command.exists())
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.txt", "pid", "slow.sh"])

    def test_what_is_spelled_in_sql_is_exact_at_the_edges(self):
        ints = ["", "0", "-1", "7", "2147483647", "-2147483648"]
        doubles = ["", "0.0", "-0.0", "NaN", "Infinity", "-2.5"]
        texts = ["", "a", "it's \\", "\uff5e", "\U0001f600", "${x}"]
        columns = list(zip(ints, doubles, texts, strict=True))
        self.write("a.txt", "".join("\t".join(a + b) + "\n" for a, b in itertools.product(columns, columns)))
        # After DISTINCT or a JOIN, Spark computes what it can.
        self.assert_same_rows(r"""
            a = LOAD 'a.txt' AS (i:int, x:double, s:chararray, j:int, y:double, t:chararray);
            b = ORDER a BY i, j;
            c = FOREACH b GENERATE i + j, i * j, i / j, -i, i % -3, (long)i * 4294967296L / j, (chararray)i,
                (float)i * 0.1f, x + y, x / (double)j, (x > 1.5 ? 1 : 0), (float)x,
                (s == 'it\'s \\' ? s : t), (s < 'b' OR i > j ? 1 : 0);
            DUMP c;
            d = FOREACH (GROUP (FILTER b BY j > -5) BY i) GENERATE
                group, MIN($1.y), MAX($1.y), MIN($1.t), MAX($1.t), SUM($1.j);
            DUMP d;
            e = FOREACH (GROUP (FILTER b BY j == 0 OR j == -1) ALL) GENERATE MIN($1.y), MAX($1.y), AVG($1.j);
            DUMP e;
            """)

    def test_order_and_groups_across_partitions(self):
        numbers = list(range(400_000))
        random.Random(1).shuffle(numbers)
        self.write("a.txt", "".join(f"{n}\t{n % 3}\t{'x' * 60}\n" for n in numbers))
        done = self.pig(
            """
            a = LOAD 'a.txt' AS (n:int, k:int);
            few = FILTER a BY n % 1000 == 0;
            STORE few INTO 'copy';
            STORE (ORDER few BY n DESC) INTO 'sorted';
            x = LIMIT (FILTER (RANK few) BY $0 > 398) 1; DUMP x;
            x = FOREACH (GROUP few BY k) GENERATE group, COUNT(few), SIZE(BagToTuple(few.n)); DUMP x;
            """,
            *MANY_PARTITIONS,
        )
        few = [n for n in numbers if n % 1000 == 0]
        self.assertEqual(self.stored("copy"), [f"{n}\t{n % 3}" for n in few])
        self.assertEqual(self.stored("sorted"), [f"{n}\t{n % 3}" for n in sorted(few, reverse=True)])
        self.assertEqual([len(list((self.folder / name).glob("part-*"))) for name in ("copy", "sorted")], [2, 3])
        rows = done.stdout.splitlines()
        self.assertEqual(rows[0], f"(399,{few[398]},{few[398] % 3})")
        self.assertEqual(sorted(rows[1:]), ["(0,134,134)", "(1,133,133)", "(2,133,133)"])

    def test_ranks_and_long_limits_across_partitions(self):
        self.write("a.txt", "".join(f"{n}\t{n * n % 1009}\t{'x' * 60}\n" for n in range(400_000)))
        self.assert_same_rows(
            """
            a = LOAD 'a.txt' AS (n:int, k:int);
            few = FILTER a BY n % 100 == 0;
            x = RANK few BY k; DUMP x;
            x = RANK few BY k DESC DENSE; DUMP x;
            x = FOREACH (GROUP (LIMIT a 300000) ALL) GENERATE COUNT($1), SUM($1.n); DUMP x;
            """,
            *MANY_PARTITIONS,
        )

    def test_tasks_read_each_row_once_from_files_of_all_sizes(self):
        numbers = iter(range(10**6))
        for i, size in enumerate([3, 100_000, 5, 2000, 2000, 2000, 100_000, 1, 100_000, 7]):
            text = "".join(f"{n}\t{'x' * 120}\n" for n in itertools.islice(numbers, size)).encode()
            (self.folder / f"in{i}{'.gz' * (i == 6)}").write_bytes(gzip.compress(text) if i == 6 else text)
        script = "a = LOAD 'in*' AS (n:long); x = FOREACH (GROUP a ALL) GENERATE COUNT(a), SUM(a.n); DUMP x;"
        count = next(numbers)
        done = self.pig(script, "-Dspark.sql.files.minPartitionNum=40")
        self.assertEqual(done.stdout, f"({count},{sum(range(count))})\n")

    @unittest.skipUnless(EVERYTHING, "not part of the sample")
    def test_a_long_script(self):
        self.write("a.txt", "1\n2\n")
        step = "b = FILTER a BY n > 0; c = DISTINCT (UNION a, b); a = FOREACH c GENERATE n + 1 AS n;\n"
        done = self.pig(f"a = LOAD 'a.txt' AS (n:int);\n{step * 15}a = ORDER a BY n DESC; DUMP a;")
        self.assertEqual(done.stdout, "(17)\n(16)\n")

    def test_a_random_relation_is_the_same_for_all_its_readers(self):
        self.write("a.txt", "".join(f"{n}\n" for n in range(1000)))
        self.pig("a = LOAD 'a.txt'; b = SAMPLE a 0.5; STORE b INTO 'one'; STORE (DISTINCT b) INTO 'two';")
        self.assertTrue(self.stored("one"))
        self.assertCountEqual(self.stored("one"), self.stored("two"))

    def test_other_file_systems_are_left_to_spark(self):
        self.write("far/in/a.txt", "1,ann\n2,été\n")
        self.write("far/quoted.csv", '3,"two\nlines"\n')
        done = self.pig(f"""
            SET fs.viewfs.mounttable.test.link./data 'file://{self.folder}/far';
            a = LOAD 'viewfs://test/data/in' USING PigStorage(',') AS (n:int, name:chararray);
            mkdir viewfs://test/data/out
            rmf viewfs://test/data/out
            STORE (FILTER a BY n > 1) INTO 'viewfs://test/data/out';
            b = LOAD 'viewfs://test/data/out';
            DUMP b;
            c = LOAD 'viewfs://test/data/*.csv'
                USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE');
            x = FOREACH c GENERATE SIZE($1); DUMP x;
            fs -cat viewfs://test/data/in/a.txt
            """)
        self.assertEqual(done.stdout.splitlines(), ["(2,été)", "(9)", "1,ann", "2,été"])
        self.assertEqual(self.stored("far/out"), ["2\tété"])
