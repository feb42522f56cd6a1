"""Hive's table statements, and queries, through `drover sql`."""

import subprocess

from tables_case import TablesCase

SALES = """
CREATE TABLE shop.sales (item string, price int) PARTITIONED BY (day date, country string);
INSERT INTO shop.sales VALUES
  ('tea', 3, '2024-01-01', 'de'), ('jam', 5, '2024-01-01', 'fr'), ('ham', 7, '2024-01-02', 'de');
"""


class Tables(TablesCase):
    def test_every_format_keeps_every_type(self):
        row = """true, 1::tinyint, 2::smallint, 3, 9007199254740993, 1.5::float, 0.1::double, 12.30::decimal(6,2),
                 'é,"x', DATE '1969-12-31', TIMESTAMP '2024-02-29 07:08:09.123456',
                 [1, NULL], MAP {'k': 1}, {'a': 1, 'b': 'x'}"""
        expected = self.sql(f"SELECT {row} UNION ALL SELECT {', '.join(['NULL'] * 14)}")
        self.assertEqual(len(expected), 2)
        for stored in ("TEXTFILE", "ORC", "PARQUET", "JSONFILE", "CSV"):
            with self.subTest(stored):
                rows = self.sql(f"""
                    CREATE OR REPLACE TABLE t (a boolean, b tinyint, c smallint, d int, e bigint, f float, g double,
                      h decimal(6,2), i string, j date, k timestamp, l array<int>, m map<string,int>,
                      n struct<a:int,b:string>) STORED AS {stored};
                    INSERT INTO t SELECT {row};
                    INSERT INTO t (a) VALUES (NULL);
                    SELECT * FROM t""")
                self.assertEqual(rows, expected)

    def test_a_table_is_a_view_file_and_real_orc(self):
        self.sql("CREATE TABLE fleet.miles COMMENT 'So: far' STORED AS ORC AS SELECT 'A1' AS Driver, sum(5) total")
        self.assertEqual(
            (self.root / "views/fleet/miles.yaml").read_text(),
            'description: "So: far"\nfields:\n  driver: string\n  total: bigint\nstoredAs: orc\n',
        )
        self.assertTrue(self.data_files("warehouse/fleet/miles")[0].read_bytes().startswith(b"ORC"))
        self.assertEqual(self.drover("show", "fleet/miles"), ["A1|5"])
        self.assertEqual(
            self.sql("SHOW TABLES; DESCRIBE fleet.miles"), ["fleet.miles", "driver|string|", "total|bigint|"]
        )

    def test_hives_text_format(self):
        self.sql("CREATE TABLE t (a string, b array<int>, c map<string,int>, d int)")
        self.sql("INSERT INTO t VALUES ('x', [1, 2], MAP {'k': 3}, NULL)")
        self.assertEqual(self.data_files("warehouse/default/t")[0].read_bytes(), b"x\x011\x022\x01k\x033\x01\\N\n")

    def test_load_data_copies_and_checks_a_file(self):
        self.write("good.csv", "name,n\na,1\n")
        self.write("bad.csv", "name,n\nb,2\nc,many\n")
        self.sql("""CREATE TABLE t (name string, n int) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
                    TBLPROPERTIES ("skip.header.line.count"="1");
                    LOAD DATA LOCAL INPATH 'good.csv' INTO TABLE t; LOAD DATA INPATH 'good.csv' INTO TABLE t""")
        self.refused(["sql", "LOAD DATA INPATH 'bad.csv' OVERWRITE INTO TABLE t"], 1, "bad.csv:3", "many")
        self.assertEqual(self.sql("FROM t"), ["a|1", "a|1"])
        self.assertEqual(self.sql("LOAD DATA INPATH 'good.csv' OVERWRITE INTO TABLE t; FROM t"), ["a|1"])
        self.sql("DROP TABLE t")
        self.assertTrue((self.root / "good.csv").exists())

    def test_insert_appends_in_order_and_links_the_files_that_stay(self):
        self.sql("CREATE TABLE t AS SELECT 0 AS n")
        inode = self.data_files("warehouse/default/t")[0].stat().st_ino
        self.sql(";".join(f"INSERT INTO t VALUES ({n})" for n in range(1, 12)))
        self.assertEqual(self.sql("FROM t"), [str(n) for n in range(12)])
        self.assertEqual(self.data_files("warehouse/default/t")[0].stat().st_ino, inode)
        self.assertEqual(self.sql("INSERT OVERWRITE TABLE t SELECT sum(n) FROM t; FROM t"), ["66"])

    def test_a_failed_write_changes_nothing(self):
        self.sql("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
        self.refused(["sql", "INSERT OVERWRITE TABLE t VALUES (2), (3000000000)"], 1, "3000000000")
        self.refused(["sql", "INSERT INTO t VALUES (2.5)"], 1, "2.5")
        self.refused(["sql", "INSERT INTO t VALUES ('2.5')"], 1, "2.5")
        self.refused(["sql", "CREATE TABLE u AS SELECT error('no') FROM t"], 1, "no")
        self.refused(["sql", "CREATE OR REPLACE TABLE t AS SELECT ('x' || n)::int AS s FROM t"], 1, "x1")
        self.assertEqual(self.sql("SHOW TABLES; FROM t"), ["t", "1"])
        self.assertEqual(list((self.root / "warehouse/.drover/staging").iterdir()), [])

    def test_partitions_are_written_statically_and_dynamically(self):
        self.sql(SALES)
        self.sql("""INSERT OVERWRITE TABLE shop.sales PARTITION (day = '2024-01-01', country) VALUES ('egg', 1, 'de');
                    INSERT INTO shop.sales PARTITION (day = '2024-01-02', country = 'a/b''c') VALUES ('rye', 2)""")
        self.assertEqual(
            self.sql("FROM shop.sales ORDER BY price"),
            ["egg|1|2024-01-01|de", "rye|2|2024-01-02|a/b'c", "jam|5|2024-01-01|fr", "ham|7|2024-01-02|de"],
        )
        self.assertEqual(len(self.sql("SHOW PARTITIONS shop.sales")), 4)
        self.assertEqual(len(self.data_files("warehouse/shop/sales/day=2024-01-01/country=fr")), 1)
        self.refused(["sql", "INSERT INTO shop.sales VALUES ('x', 1, NULL, 'de')"], 1, "'day' is null")
        self.refused(["sql", "INSERT INTO shop.sales PARTITION (day='soon', country='de') VALUES ('x', 1)"], 1, "soon")

    def test_only_the_partitions_that_a_filter_leaves_are_read(self):
        self.sql(SALES)
        self.data_files("warehouse/shop/sales/day=2024-01-02")[0].write_text("ham\x01dear\n")
        self.refused(["sql", "SELECT sum(price) FROM shop.sales"], 1, "dear")
        self.assertEqual(self.sql("SELECT sum(price) FROM shop.sales s WHERE price > 0 AND day(s.day) < 2"), ["8"])
        plan = self.sql("EXPLAIN SELECT * FROM (SELECT * FROM shop.sales) WHERE country IN ('fr', 'it')")
        self.assertEqual(plan[0], "reads shop.sales: 1 of 3 partitions")

    def test_pruning_changes_no_answer(self):
        self.sql(SALES + "CREATE TABLE flat AS FROM shop.sales")
        queries = """
            SELECT item FROM T WHERE country = 'de' OR price = 5 ORDER BY 1;
            SELECT item FROM T WHERE day BETWEEN '2024-01-02' AND '2024-01-03' AND NOT country = 'fr' ORDER BY 1;
            SELECT a.item, b.item FROM T a JOIN T b ON a.price < b.price WHERE a.country = 'fr' ORDER BY ALL;
            SELECT x FROM (VALUES (3), (4)) v(x) LEFT JOIN T ON x = price WHERE country IS NULL;
            SELECT item, n FROM (SELECT *, count(*) OVER () AS n FROM T) WHERE country = 'fr';
            SELECT item FROM (SELECT * FROM T ORDER BY price LIMIT 1) WHERE country = 'fr';
            SELECT country FROM (SELECT item AS country FROM T) WHERE country = 'tea';
            SELECT item FROM T WHERE country = 'fr' AND price < (SELECT max(price) FROM T);
            WITH w AS (FROM T) SELECT (SELECT count(*) FROM w), item FROM w WHERE country = 'fr';
            SELECT country, sum(price) FROM T GROUP BY ROLLUP (country) HAVING country IS NULL"""
        self.assertEqual(self.sql(queries.replace(" T", " shop.sales")), self.sql(queries.replace(" T", " flat")))

    def test_parquet_files_are_held_to_the_tables_types(self):
        self.sql(SALES.replace("string);", "string) STORED AS PARQUET;"))
        self.assertEqual(self.sql("FROM shop.sales WHERE price > 3"), ["jam|5|2024-01-01|fr", "ham|7|2024-01-02|de"])
        last = self.data_files("warehouse/shop/sales")[-1]
        self.sql(f"COPY (SELECT 'ham' AS item, 7.5::double AS price) TO '{last}' (FORMAT parquet)")
        self.refused(["sql", "SELECT sum(price) FROM shop.sales"], 1, "7.5")

    def test_dropping_a_table_spares_files_that_are_not_ours(self):
        self.write("logs/day=2024-01-01/a.txt", "x\n")
        self.sql("CREATE EXTERNAL TABLE logs (line string) PARTITIONED BY (day date) LOCATION 'logs'" + ";" + SALES)
        self.assertEqual(self.sql("FROM logs"), ["x|2024-01-01"])
        self.refused(["sql", "INSERT INTO logs VALUES ('y', '2024-01-01')"], 2, "only reads")
        self.assertEqual(self.sql("DROP TABLE logs; DROP TABLE shop.sales; DROP TABLE IF EXISTS logs; SHOW TABLES"), [])
        self.assertTrue((self.root / "logs/day=2024-01-01/a.txt").exists())
        self.assertEqual(self.data_files("warehouse"), [])

    def test_a_new_table_takes_over_no_files(self):
        self.write("warehouse/default/t/mine.txt", "1\n")
        self.refused(["sql", "CREATE TABLE t (n int)"], 2, "warehouse/default/t holds files")
        self.refused(["sql", 'CREATE TABLE "../t" (n int)'], 2)
        self.refused(["sql", 'CREATE TABLE "a/b" (n int)'], 2, "cannot be a table's name")

    def test_a_computed_table_is_changed_by_its_view_alone(self):
        self.write("views/a/one.yaml", "sql: SELECT 1 AS n")
        self.refused(["sql", "FROM a.one"], 1, "has no data", "drover materialize a/one")
        self.drover("materialize")
        for statement in ("INSERT INTO a.one VALUES (2)", "DROP TABLE a.one", "CREATE OR REPLACE TABLE a.one (n int)"):
            self.refused(["sql", statement], 2, "is computed")
        self.assertEqual(self.sql("FROM a.one"), ["1"])

    def test_concurrent_inserts_all_arrive(self):
        self.sql("CREATE TABLE t (n int)")
        for process in [self.start("sql", f"INSERT INTO t VALUES ({n})") for n in range(6)]:
            self.finish(process)
        self.assertEqual(self.sql("SELECT count(*), sum(n) FROM t"), ["6|15"])

    def test_no_swap_happens_under_a_reader(self):
        self.sql("CREATE TABLE t AS SELECT range AS n FROM range(100000)")
        reader = self.start("sql", "FROM t; SELECT count(*) FROM t")
        self.assertRegex(reader.stdout.readline(), r"^\d+\n")  # it now waits for its full pipe
        writer = self.start("sql", "INSERT OVERWRITE TABLE t VALUES (1)")
        self.assertIn("waiting", writer.stderr.readline())
        self.assertEqual(reader.stdout.read().split()[-1], "100000")
        self.finish(writer)
        self.assertEqual(self.sql("FROM t"), ["1"])


class Queries(TablesCase):
    def test_a_mistake_points_into_the_script(self):
        self.write("q.sql", "CREATE TABLE trucks (miles int);\nSELECT 1,\n       mile\nFROM trucks")
        self.refused(["sql", "-f", "q.sql"], 2, "q.sql:3:8", "miles")
        self.refused(["sql", "FROM truck"], 2, "there is no table", "trucks")
        self.refused(["sql", "UPDATE trucks SET miles = 1"], 2, "not supported")
        self.refused(["sql", "SELECT nvl(1, 2)"], 2, "coalesce")

    def test_a_script_may_come_from_standard_input_and_use_vars(self):
        self.write("drover.yaml", "vars: {least: 1, who: x}")
        process = self.start("sql", "--var", "least=2", stdin=subprocess.PIPE)
        self.assertEqual(process.communicate("SELECT ${least} + 1, '${who}';\nSELECT 'a\tb'")[0], "3\tx\na\\tb\n")

    def test_the_time_zone_is_the_projects(self):
        self.write("drover.yaml", "timezone: Asia/Tokyo")
        self.assertEqual(self.sql("SELECT (TIMESTAMPTZ '2024-01-31 20:00:00+00')::date"), ["2024-02-01"])

    def test_a_query_needs_no_project(self):
        (self.root / "drover.yaml").unlink()
        self.write("a.csv", "n\n1\n2\n")
        self.assertEqual(self.sql("SELECT sum(n) FROM 'a.csv'"), ["3"])
        self.refused(["sql", "CREATE TABLE t (n int)"], 2, "drover init")

    def test_a_broken_view_spoils_only_its_own_table(self):
        self.sql("CREATE TABLE good AS SELECT 1 AS n")
        self.write("views/bad.yaml", "feilds: {n: int}")
        self.assertEqual(self.sql("INSERT INTO good VALUES (2); FROM good"), ["1", "2"])
        self.refused(["sql", "FROM bad"], 2, "views/bad.yaml:1")
