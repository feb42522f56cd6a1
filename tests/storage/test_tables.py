"""The formats of `storedAs`."""

import csv
import json

import pyarrow as pa
from made_up import COLUMNS, Maker
from projects import TableTest
from pyarrow import orc, parquet

FINES = {"plate": "string", "fine": "int"}
HARD = "ab ,;\"'\\\t\n\r\x01{}()[]#é日😀"


class RoundTrips(TableTest):
    def through(self, stored_as, table):
        """From pyarrow's Parquet to the format, and on to Parquet."""
        fields = {name: COLUMNS[name][0] for name in table.column_names}
        parquet.write_table(table, self.folder / "in.parquet")
        self.view("source", location="in.parquet", fields=fields, storedAs="parquet")
        self.view("middle", sql="SELECT * FROM t.source", fields=fields, storedAs=stored_as)
        self.view("last", sql="SELECT * FROM t.middle ORDER BY id")
        self.drover("materialize", "t/last")
        self.assert_same(parquet.read_table(self.parts("warehouse/t/last")), table)

    def assert_same(self, found, expected):
        self.assertEqual(found.num_rows, expected.num_rows)
        for got, wanted in zip(found.sort_by("id").to_pylist(), expected.to_pylist(), strict=True):
            self.assertEqual(got, wanted)

    def test_text(self):
        self.through("text", Maker(1, "abé日", gaps=False).table(2500))

    def test_hive(self):
        self.through("hive", Maker(2, 'ab ,"\t\\é', gaps=False).table(2500))

    def test_hive_keeps_nulls_and_empty_strings_apart(self):
        self.through("hive", Maker(3, "ab").table(300, ["id", "words", "raw", "counts", "point"]))

    def test_csv(self):
        table = Maker(4, HARD).table(2500)
        self.through({"format": "csv", "header": True, "delimiter": ";"}, table)
        with self.parts("warehouse/t/middle")[0].open(newline="") as file:
            words = {int(row["id"]): row["words"] for row in csv.DictReader(file, delimiter=";")}
        self.assertEqual(words, {row["id"]: row["words"] or "" for row in table.to_pylist()})

    def test_csv_with_a_word_for_null(self):
        self.through({"format": "csv", "nullAs": "a"}, Maker(5, "ab").table(300))

    def test_json(self):
        table = Maker(6, HARD).table(2500)
        self.through("json", table)
        lines = self.parts("warehouse/t/middle")[0].read_bytes().splitlines()
        points = {row["id"]: row["points"] for row in map(json.loads, lines)}
        self.assertEqual(points, {row["id"]: row["points"] for row in table.to_pylist()})

    def test_orc_is_what_pyarrow_reads(self):
        table = Maker(7, HARD).table(2500)
        self.through("orc", table)
        written = pa.concat_tables(orc.read_table(str(part)) for part in self.parts("warehouse/t/middle"))
        self.assert_same(written.cast(table.schema), table)

    def test_orc_from_pyarrow(self):
        table = Maker(8, HARD).table(2500)
        orc.write_table(table, str(self.folder / "in.orc"), compression="zlib", dictionary_key_size_threshold=1)
        self.view("source", location="in.orc", storedAs="orc")
        self.view("last", sql="SELECT * FROM t.source")
        self.drover("materialize", "t/last")
        self.assert_same(parquet.read_table(self.parts("warehouse/t/last")), table)


class Misfits(TableTest):
    def test_each_format_names_the_file_and_line(self):
        for stored_as, line in [
            ("text", "a\t{}\n"),
            ("hive", "a\x01{}\n"),
            ("csv", '"a",{}\n'),
            ("json", '{{"plate": "a", "fine": "{}"}}\n'),
        ]:
            with self.subTest(stored_as):
                self.source(FINES, stored_as, line.format(1) * 70_000 + line.format("n/a") + line.format(2))
                self.assertIn("data:70001: 'n/a' does not fit the field 'fine' (int)", self.failure())

    def test_values_are_never_cut_down(self):
        for kind, text in [
            ("int", "1.5"),
            ("int", "2147483648"),
            ("tinyint", "128"),
            ("bigint", "9223372036854775808"),
            ("double", "12f"),
            ("double", "1,5"),
            ("float", "1e39"),
            ("decimal(4,2)", "1.234"),
            ("decimal(4,2)", "100"),
            ("boolean", "maybe"),
            ("date", "2023-02-29"),
            ("date", "2024-04-31"),
            ("date", "2024-00-10"),
            ("date", "01/02/2024"),
            ("date", "2024-01-02 10:00"),
            ("timestamp", "2024-01-02 25:00"),
            ("array<int>", "{(1),(x)}"),
            ("array<int>", "{1,2}"),
            ("map<int,int>", "[a#1]"),
        ]:
            with self.subTest(kind=kind, text=text):
                self.source({"v": kind}, "text", text)
                self.assertIn(f"data:1: '{text}' does not fit", self.failure())

    def test_a_row_of_another_width(self):
        self.source(FINES, "csv", 'a,1\n"b\nc",2\nd;3\n')
        self.assertIn("data:4: this row has 1 field instead of 2", self.failure())
        self.source(FINES, "text", "a\t1\t\nb\t2\tmore\n")
        self.assertIn("data:2: this row has 3 fields instead of 2", self.failure())

    def test_hive_pads_and_cuts_rows(self):
        self.source({"a": "int", "b": "int", "c": "int"}, "hive", "1\x012\n3\x014\x015\x016\n")
        self.assertEqual(self.rows("SELECT a, coalesce(c, 0) FROM t.source"), [["1", "0"], ["3", "5"]])

    def test_broken_csv_and_json(self):
        self.source(FINES, "csv", 'a,1\n"b,2\nc,3\n')
        self.assertIn("data:2: a quote is never closed", self.failure())
        self.source(FINES, "csv", b"a,1\nM\xfcller,2\n")
        self.assertIn("data:2: this is not UTF-8", self.failure())
        self.source(FINES, "json", '{"fine": 1}\n\n{"fine": 2\n')
        self.assertIn("data:3: this line is no JSON object", self.failure())

    def test_a_columnar_file_names_the_row(self):
        parquet.write_table(pa.table({"FINE": [1, 2**40], "plate": ["a", "b"]}), self.folder / "data")
        self.view("source", location="data", fields=FINES, storedAs="parquet")
        self.assertIn("data, row 2: '1099511627776' does not fit the field 'fine' (int)", self.failure())

    def test_writing_refuses_what_would_not_be_read_back(self):
        for query, message in [
            ("SELECT 'a' || chr(9) || 'b' AS plate, 1 AS fine", "'plate' holds a delimiter or a line end"),
            ("SELECT 'a' AS plate, 1.5 AS fine", "'1.5' does not fit the field 'fine' (int)"),
        ]:
            self.view("out", sql=query, fields=FINES, storedAs="text")
            self.assertIn(message, self.drover("materialize", status=1).stderr)

    def test_text_refuses_nested_strings_that_would_be_cut(self):
        for value in ["{'a': 'x,y', 'b': 'z'}", "['x)']", "map {'k': 'x,y'}", "map {'k#': 'x'}"]:
            self.view("out", sql=f"SELECT {value} AS v", storedAs="text")
            self.assertIn("'v' holds a delimiter", self.drover("materialize", status=1).stderr)
        self.view("out", sql="SELECT ['x,y'] AS v", storedAs="text")
        self.drover("materialize")
        self.assertEqual(self.rows("SELECT v[1] FROM t.out"), [["x,y"]])


class Names(TableTest):
    def test_csv_as_people_save_it(self):
        for text in [
            "plate,fine\na,1\nb,2",
            "\ufeffFine,Note,PLATE\r\n1,,a\r\n\r\n 2 ,x,b\r\n",
            'Fines of 2024\n\n"Plate","Fine"\n"a","1"\n"b","2"\n',
            "car,amount\na,1\nb,2.0\n",
        ]:
            with self.subTest(text):
                self.source(FINES, {"format": "csv", "header": True}, text)
                self.assertEqual(self.rows(), [["a", "1"], ["b", "2"]])

    def test_a_header_counts_for_the_whole_file(self):
        self.source(FINES, "csv", "fine,plate\n" + "2,a\n" * 200_000)
        self.assertEqual(self.rows("SELECT sum(fine), max(plate) FROM t.source"), [["400000", "a"]])

    def test_a_header_that_contradicts_the_positions(self):
        self.source(FINES, {"format": "csv", "header": True}, "fine,car\n1,2\n")
        self.assertIn("the header has no 'plate'", self.failure())

    def test_files_may_differ_in_their_columns(self):
        (self.folder / "data").mkdir()
        parquet.write_table(pa.table({"n": [1], "p": [{"x": 1, "y": 2}]}), self.folder / "data/a[1].parquet")
        parquet.write_table(pa.table({"P": [{"y": 4, "z": 0}], "more": ["m"], "n": [2.0]}), self.folder / "data/b")
        fields = {"n": "int", "p": "struct<x:int,y:int>", "more": "string"}
        self.view("source", location="data", fields=fields, storedAs="parquet")
        rows = self.rows("SELECT n, coalesce(p.x, 0), p.y, coalesce(more, '-') FROM t.source ORDER BY n")
        self.assertEqual(rows, [["1", "1", "2", "-"], ["2", "0", "4", "m"]])

    def test_hive_names_orc_columns_by_position(self):
        orc.write_table(pa.table({"_col0": ["a"], "_col1": [1]}), str(self.folder / "data"))
        self.view("source", location="data", fields=FINES, storedAs="orc")
        self.assertEqual(self.rows(), [["a", "1"]])

    def test_map_keys_through_hcatloader(self):
        for stored_as, text in [("text", "[a#1,b#2]\n[a#3]\n"), ("json", '{"m":{"a":1,"b":2}}\n{"m":{"a":3}}\n')]:
            self.source({"m": "map<string,int>"}, stored_as, text)
            script = (
                "a = LOAD 't.source' USING org.apache.hive.hcatalog.pig.HCatLoader(); b = FOREACH a GENERATE m#'b';"
            )
            self.assertEqual(self.pig(script + "DUMP b;").stdout, "(2)\n()\n")
