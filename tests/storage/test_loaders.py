"""Pig's own loaders and storers, on files larger or worse than those of the recorded cases."""

import bz2
import datetime as dt
import gzip
import random

import pyarrow as pa
from projects import TableTest
from pyarrow import orc, parquet

COLUMNAR = [("OrcStorage()", "OrcStorage()"), ("ParquetStorer()", "ParquetLoader()")]
NESTED = "(id:int, t:(x:long, s:chararray), b:{(v:double, w:chararray)}, m:[int], when:datetime, raw:bytearray)"


class Storers(TableTest):
    def text_of(self, folder):
        return b"".join(part.read_bytes() for part in self.parts(folder))

    def test_every_storer_keeps_rows_and_their_order(self):
        pick = random.Random(1)
        text = "".join(f"{i}\t{'xy' * pick.randrange(1, 40)}\t{pick.randrange(9999) / 8}\n" for i in range(250_000))
        (self.folder / "in").write_text(text)
        csv = "org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE')"
        ways = [(f"o{i}", *pair) for i, pair in enumerate(COLUMNAR)]
        ways += [("bin", "BinStorage()", "BinStorage()"), ("json", "JsonStorage()", "JsonLoader()"), ("csv", csv, csv)]
        ways += [(name, "PigStorage()", "PigStorage()") for name in ["o.gz", "o.zst"]]
        for name, storer, loader in ways:
            with self.subTest(storer, name=name):
                self.pig(f"""
                    a = LOAD 'in' AS (id:int, s:chararray, d:double);
                    STORE a INTO '{name}' USING {storer};
                    EXEC;
                    b = LOAD '{name}' USING {loader};
                    STORE b INTO '{name}-back';""")
                self.assertTrue(self.text_of(f"{name}-back") == text.encode())
        self.assertTrue(gzip.decompress(self.text_of("o.gz")) == text.encode())

    def test_pyarrow_reads_nested_rows(self):
        self.write("in", "1\t(2,é)\t{(0.5,a),(,b)}\t[k#3]\t1969-07-20T22:17:40.125+02:00\tz\n2\n")
        self.pig(f"""
            a = LOAD 'in' AS {NESTED};
            STORE a INTO 'orc' USING OrcStorage('-c ZLIB');
            SET parquet.compression gzip;
            STORE a INTO 'parquet' USING parquet.pig.ParquetStorer();""")
        first = {
            "id": 1,
            "t": {"x": 2, "s": "é"},
            "b": [{"v": 0.5, "w": "a"}, {"v": None, "w": "b"}],
            "m": [("k", 3)],
            "when": dt.datetime(1969, 7, 20, 20, 17, 40, 125_000),
            "raw": b"z",
        }
        rows = [first, {**dict.fromkeys(first), "id": 2}]
        [orc_part], [parquet_part] = self.parts("orc"), self.parts("parquet")
        table = parquet.read_table(parquet_part)
        self.assertEqual(table.to_pylist(), rows)
        self.assertEqual(orc.read_table(str(orc_part)).cast(table.schema).to_pylist(), rows)
        self.assertEqual(orc.ORCFile(str(orc_part)).compression, "ZLIB")
        self.assertEqual(parquet.read_metadata(parquet_part).row_group(0).column(0).compression, "GZIP")

    def test_no_rows_keep_their_schema(self):
        for index, (storer, loader) in enumerate(COLUMNAR):
            done = self.pig(f"""
                a = FILTER (LOAD 't.txt' AS (k:chararray, n:int)) BY n > 9;
                STORE a INTO 'o{index}' USING {storer};
                EXEC;
                b = LOAD 'o{index}' USING {loader};
                DESCRIBE b;
                DUMP b;""")
            self.assertEqual(done.stdout, "b: {k: chararray,n: int}\n")


class Loaders(TableTest):
    def test_instants_do_not_depend_on_the_machines_zone(self):
        self.environment["TZ"] = "America/Chicago"
        noon = dt.datetime(2024, 7, 1, 12, 0, 0, 250_000)
        table = pa.table({
            "zoned": pa.array([noon], pa.timestamp("ms", "Europe/Berlin")),
            "plain": pa.array([noon], pa.timestamp("ns")),
            "day": [noon.date()],
        })  # fmt: skip
        parquet.write_table(table, self.folder / "ParquetLoader")
        orc.write_table(table, str(self.folder / "OrcStorage"))
        for loader in ["ParquetLoader", "OrcStorage"]:
            done = self.pig(f"a = LOAD '{loader}' USING {loader}(); DUMP a;")
            self.assertEqual(done.stdout, "(2024-07-01T12:00:00.250Z,2024-07-01T12:00:00.250Z,2024-07-01)\n")

    def test_large_files_are_split_in_order(self):
        count = 700_001
        pick = random.Random(2)
        table = pa.table({"noise": [pick.random() for _ in range(count)], "id": range(count)})
        parquet.write_table(table, self.folder / "ParquetLoader", row_group_size=90_001)
        orc.write_table(table, str(self.folder / "OrcStorage"), stripe_size=2 << 20)
        for loader in ["ParquetLoader", "OrcStorage"]:
            done = self.pig(f"""
                a = LOAD '{loader}' USING {loader}();
                b = FOREACH a GENERATE id;
                DUMP b;
                n = FOREACH (GROUP a ALL) GENERATE COUNT_STAR(a);
                DUMP n;""")
            self.assertTrue(done.stdout == "".join(f"({i})\n" for i in range(count + 1)))

    def test_many_small_files_keep_their_order_and_their_names(self):
        (self.folder / "in").mkdir()
        for i in range(200):
            parquet.write_table(pa.table({"n": [i]}), self.folder / f"in/{i:03}")
        script = "a = LOAD 'in' USING ParquetLoader('n:int'); DUMP a;"
        self.assertEqual(self.pig(script).stdout, "".join(f"({i})\n" for i in range(200)))
        for value in [2**40, 0.5]:
            parquet.write_table(pa.table({"n": [1, value]}), self.folder / "in/150")
            self.assertIn(f"in/150, row 2: '{value}' does not fit", self.pig_failure(script))
        (self.folder / "in/150").write_bytes(b"PAR1")
        self.assertIn("in/150 is damaged", self.pig_failure(script))

    def test_only_the_needed_columns_are_read(self):
        path = self.folder / "in"
        parquet.write_table(pa.table({"broken": ["x"] * 9, "n": range(9)}), path)
        path.write_bytes(b"PAR1" + b"\xff" * 20 + path.read_bytes()[24:])
        load = "a = LOAD 'in' USING ParquetLoader();"
        self.assertEqual(self.pig(load + "b = FOREACH (GROUP a ALL) GENERATE SUM(a.n); DUMP b;").stdout, "(36)\n")
        self.assertIn("in is damaged", self.pig_failure(load + "DUMP a;"))

    def test_a_requested_schema_goes_by_name(self):
        parquet.write_table(pa.table({"a": [1], "b": ["x"]}), self.folder / "in")
        self.assertEqual(self.pig("a = LOAD 'in' USING ParquetLoader('b:chararray, a:int'); DUMP a;").stdout, "(x,1)\n")

    def test_avro_is_refused_by_name(self):
        self.assertIn("AvroStorage is not supported", self.pig_failure("a = LOAD 't.txt' USING AvroStorage(); DUMP a;"))


class Damage(TableTest):
    def setUp(self):
        super().setUp()
        pick = random.Random(3)
        self.text = "".join(f"{i}\t{pick.random()}\n" for i in range(3000)).encode()
        (self.folder / "in").write_bytes(self.text)

    def stored(self, storer, name):
        self.pig(f"a = LOAD 'in' AS (id:int, d:double); STORE a INTO '{name}' USING {storer};")
        return self.parts(name)[0].read_bytes()

    def assert_refused(self, name, loader, data):
        (self.folder / name).write_bytes(data)
        message = self.pig_failure(f"a = LOAD '{name}' USING {loader}; STORE a INTO 'out';")
        self.assertIn(f"{name} is damaged", message)
        self.assertFalse((self.folder / "out").exists())

    def test_a_file_cut_short(self):
        for name, loader, data in [
            ("bad.gz", "PigStorage()", gzip.compress(self.text)),
            ("bad.bz2", "PigStorage()", bz2.compress(self.text)),
            ("bad.zst", "PigStorage()", self.stored("PigStorage()", "o.zst")),
            ("bad.bin", "BinStorage()", self.stored("BinStorage()", "bin")),
            ("bad.orc", "OrcStorage()", self.stored("OrcStorage()", "orc")),
            ("bad.parquet", "ParquetLoader()", self.stored("ParquetStorer()", "parquet")),
        ]:
            for size in [2, len(data) // 2 + 1, len(data) - 4, len(data) - 1]:
                with self.subTest(name, size=size):
                    self.assert_refused(name, loader, data[:size])

    def test_a_piece_missing_from_the_middle(self):
        for name, loader, data in [
            ("bad.orc", "OrcStorage()", self.stored("OrcStorage()", "orc")),
            ("bad.parquet", "ParquetLoader()", self.stored("ParquetStorer()", "parquet")),
            ("bad.bin", "BinStorage()", self.stored("BinStorage()", "bin")),
        ]:
            with self.subTest(name):
                self.assert_refused(name, loader, data[:1000] + data[9001:])

    def test_a_changed_byte_in_a_compressed_file(self):
        pick = random.Random(4)
        for name, data in [
            ("bad.gz", gzip.compress(self.text)),
            ("bad.bz2", bz2.compress(self.text)),
            ("bad.zst", self.stored("PigStorage()", "o.zst")),
        ]:
            for at in [0, *pick.sample(range(20, len(data) - 20), 3)]:
                with self.subTest(name, at=at):
                    self.assert_refused(name, "PigStorage()", data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])

    def test_joined_streams_are_all_read(self):
        for name, compress in [("two.gz", gzip.compress), ("two.bz2", bz2.compress)]:
            (self.folder / name).write_bytes(compress(b"a\nb") + compress(b"") + compress(b"c\nd\n"))
            self.assertEqual(self.pig(f"a = LOAD '{name}'; DUMP a;").stdout, "(a)\n(bc)\n(d)\n")
