from warm import SparkTest


class ViewsTest(SparkTest):
    def test_pig_and_sql_views(self):
        self.write("drover.yaml", "engine: spark\n")
        self.write("data/2024-01-31/a.txt", "north\t10\t2024-01-31 07:00:00.000001\nnorth\t5\t\nit's\t1\t\n")
        self.write(
            "views/stage/fines.yaml",
            """
            parameters: {day: date}
            location: data/${day}
            fields: {camera: string, fine: int, seen: timestamp}
            storedAs: text
            """,
        )
        self.write(
            "views/report/totals.yaml",
            """
            fields: {camera: string, total: bigint}
            pig:
              latin: |
                fines = LOAD 'stage.fines' USING HCatLoader();
                totals = FOREACH (GROUP fines BY camera) GENERATE group AS camera, SUM(fines.fine) AS total;
                STORE totals INTO 'report.totals' USING HCatStorer();
            """,
        )
        self.write(
            "views/report/latest.yaml",
            r"""
            sql: |
              SELECT totals.camera, total, sort_array(collect_list(f.fine)) AS fines,
                     max(f.day) AS day, max(seen) AS seen
              FROM report.totals JOIN stage.fines f ON totals.camera = f.camera
              WHERE f.camera <> 'it\'s' AND f.camera <> "south"
              GROUP BY ALL
            """,
        )
        self.drover("materialize")
        self.assertEqual(sorted(self.drover("show", "report/totals").stdout.splitlines()), ["it's\t1", "north\t15"])
        row = self.drover("sql", "SELECT camera, total, fines[1], day + 1, seen FROM report.latest").stdout
        self.assertEqual(row, "north\t15\t5\t2024-02-01\t2024-01-31 07:00:00.000001\n")
        self.assertNotIn('"ran":true', self.drover("materialize", "--json").stdout.replace(" ", ""))

    def test_executors_add_rows_to_a_partitioned_table(self):
        self.write("drover.yaml", "")
        self.write("a.txt", "".join(f"{n}\t{'de' if n % 4 else 'fr'}\t{'x' * 60}\n" for n in range(20_000)))
        self.drover("sql", "CREATE TABLE sales (n int) PARTITIONED BY (country string)")
        script = "a = LOAD 'a.txt' AS (n:int, country:chararray); STORE a INTO 'sales' USING HCatStorer();"
        for _ in range(2):
            self.pig(script, "-Dspark.sql.files.minPartitionNum=3")
        counts = self.drover("sql", "SELECT country, count(*), count(DISTINCT n) FROM sales GROUP BY 1 ORDER BY 1")
        self.assertEqual(counts.stdout, "de\t30000\t15000\nfr\t10000\t5000\n")

    def test_a_mistake_in_a_query_is_shown_at_its_line(self):
        self.write("drover.yaml", "engine: spark\n")
        self.write("views/a/b.yaml", "sql: |\n  SELECT id,\n    'é', absent\n  FROM range(3)\n")
        self.assertIn("b.yaml:3:", self.drover("materialize", status=2).stderr)
