"""`drover import`, on files as people save them."""

import bz2
import gzip
import re

from tables_case import TablesCase

CLEAN = "zip,city,day,amount\n01067,Köln,2024-01-31,1234.5\n80331,Bonn,2024-02-01,0.25\n20095,Ulm,2024-02-02,\n"
FIELDS = ["zip|string|", "city|string|", "day|date|", "amount|double|"]
ROWS = ["01067|Köln|2024-01-31|1234.5", "80331|Bonn|2024-02-01|0.25", "20095|Ulm|2024-02-02|"]
GERMAN = "Zip;City;Day;Amount\n01067;Köln;31.01.2024;1.234,50\n80331;Bonn;01.02.2024;0,25\n20095;Ulm;02.02.2024;\n"


class Import(TablesCase):
    def imported(self, name, content, *options):
        self.write(name, content if isinstance(content, bytes) else content.encode())
        self.drover("import", name, "--as", "raw.t", "--replace", *options)
        return self.sql("DESCRIBE raw.t; FROM raw.t")

    def test_every_spelling_gives_the_same_table(self):
        lines = CLEAN.splitlines()
        for name, content in {
            "clean.csv": CLEAN,
            "windows.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "tabs.txt": CLEAN.replace(",", "\t"),
            "bars.txt": CLEAN.replace(",", "|"),
            "spaced.csv": CLEAN.replace(",", ", "),
            "quoted.csv": "".join('"' + line.replace(",", '","') + '"\n' for line in lines),
            "german.csv": GERMAN,
            "titled.csv": "Sales in 2024,,,\n,,,\n" + "\n\n".join(lines) + "\n,,,\n",
            "total.csv": CLEAN + "Total,,,1234.75\n",
            "american.csv": re.sub(r"2024-0(.)-0?(\d+)", r"\1/\2/2024", CLEAN),
            "zipped.csv.gz": gzip.compress(CLEAN.encode()),
            "zipped.csv.bz2": bz2.compress(GERMAN.encode()),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.imported(name, content), FIELDS + ROWS)

    def test_another_encoding_must_be_named(self):
        self.write("old.csv", CLEAN.encode("cp1252"))
        self.refused(["import", "old.csv", "--as", "t"], 1, "old.csv:2", "--encoding")
        self.assertEqual(self.imported("wide.csv", CLEAN.encode("utf-16"), "--encoding", "utf-16"), FIELDS + ROWS)

    def test_what_is_ambiguous_is_said(self):
        self.write("a.csv", "day,n\n01/02/2024,1\n")
        self.refused(["import", "a.csv", "--as", "t"], 2, "a.csv:2", "--day-first")
        self.write("b.csv", "name;n\nx;1,234\n")
        self.refused(["import", "b.csv", "--as", "t"], 2, "b.csv:2", "--decimal-comma")
        self.assertFalse((self.root / "views").exists())
        self.assertEqual(self.imported("a.csv", "day,n\n01/02/2024,1\n", "--month-first")[-1], "2024-01-02|1")

    def test_columns_name_a_file_without_a_header(self):
        table = self.imported(
            "a.txt",
            "7003809063,2007-01-01,9.5\n7003809064,2007-01-02,1\n",
            "--columns",
            "id:string,date,fine:decimal(5,2)",
        )
        self.assertEqual(table[:4], ["id|string|", "date|date|", "fine|decimal(5,2)|", "7003809063|2007-01-01|9.50"])
        self.refused(["import", "a.txt", "--as", "u", "--columns", "a,b"], 2, "names 2 columns, but the file has 3")

    def test_a_late_row_decides_the_type_or_is_an_error(self):
        content = "n,m\n" + "1,2\n" * 30000 + "x7,2\n"
        self.assertEqual(self.imported("a.csv", content)[:2], ["n|string|", "m|bigint|"])
        self.refused(["import", "a.csv", "--as", "u", "--columns", "n:int,m"], 1, "a.csv:30002", "x7")
        self.write("b.csv", content + "1,2,3\n")
        self.refused(["import", "b.csv", "--as", "u"], 1, "b.csv:30003", "3 fields")

    def test_json_lines(self):
        table = self.imported("a.jsonl", '{"id": 1, "tags": ["a"]}\n\n{"id": 2.5, "at": {"x": true}}\n')
        self.assertEqual(
            table, ["id|double|", "tags|array<string>|", "at|struct<x:boolean>|", '1.0|["a"]|', '2.5||{"x":true}']
        )

    def test_parquet_and_orc(self):
        self.imported("clean.csv", CLEAN)
        for stored in ("parquet", "orc"):
            self.sql(f"CREATE TABLE made.{stored} STORED AS {stored} AS FROM raw.t")
            content = self.data_files(f"warehouse/made/{stored}")[0].read_bytes()
            self.assertEqual(self.imported("unnamed", content), FIELDS + ROWS)
            self.assertIn(f"storedAs: {stored}", (self.root / "views/raw/t.yaml").read_text())

    def test_a_preview_changes_nothing_and_a_table_is_replaced_only_on_request(self):
        self.write("a.csv", CLEAN)
        self.assertEqual(
            self.drover("import", "a.csv", "--preview")[0].split(), [f[:-1].replace("|", ":") for f in FIELDS]
        )
        self.assertFalse((self.root / "views").exists())
        self.drover("import", "a.csv", "--as", "t")
        self.refused(["import", "a.csv", "--as", "T"], 2, "exists already", "--replace")
        self.sql("DROP TABLE t")
        self.assertEqual((self.root / "a.csv").read_text(), CLEAN)
