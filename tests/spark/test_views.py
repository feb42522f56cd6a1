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
              SELECT totals.camera, total, sort_array(collect_list(f.fine)) AS fines, max(f.day) AS day, max(seen) AS seen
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
