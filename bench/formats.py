#!/usr/bin/env python3
"""Time reading and writing each file format beside DuckDB and pyarrow, on made-up tickets.

    "$(./dev env bench)/bin/python" bench/formats.py [--scale 1] [--runs 3] [-k REGEX]

A read filters and groups three of the six columns; a write converts the tab-separated file. drover and DuckDB are
timed as whole processes, pyarrow without Python's start. The best run counts, and the results must agree.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from compare import make_data
from pyarrow import compute, csv, dataset, orc, parquet

NAMES = ["ticket_id", "date", "plate", "plate_type", "state", "camera"]
SCHEMA = pa.schema([(name, pa.int64() if name == "ticket_id" else pa.string()) for name in NAMES])
PIG_FIELDS = ", ".join(f"{name}:{'long' if name == 'ticket_id' else 'chararray'}" for name in NAMES)
SQL_FIELDS = "{" + ", ".join(f"{name}: '{'BIGINT' if name == 'ticket_id' else 'VARCHAR'}'" for name in NAMES) + "}"
PIG_CSV = "org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE')"
TABS = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")


def delimited(delimiter: str) -> Any:
    return dataset.CsvFileFormat(
        parse_options=csv.ParseOptions(delimiter=delimiter),
        read_options=csv.ReadOptions(column_names=NAMES),
        convert_options=csv.ConvertOptions(column_types=SCHEMA),
    )


def write_gzip(table: Any, path: Path) -> None:
    with pa.CompressedOutputStream(str(path), "gzip") as stream:
        csv.write_csv(table, stream, TABS)


@dataclass(frozen=True)
class Format:
    """How each program spells it. What a program cannot do is None."""

    ending: str
    pig_load: str
    pig_store: str
    sql_read: str | None
    sql_write: str | None
    arrow_read: Any
    arrow_write: Callable[[Any, Path], None] | None


SQL_TEXT = f"read_csv('PATH', delim = '\\t', quote = '', header = false, auto_detect = false, columns = {SQL_FIELDS})"
TEXT = Format(
    ending=".tsv",
    pig_load=f"PigStorage() AS ({PIG_FIELDS})",
    pig_store="PigStorage()",
    sql_read=SQL_TEXT,
    sql_write="FORMAT csv, DELIMITER '\\t', HEADER false, QUOTE ''",
    arrow_read=delimited("\t"),
    arrow_write=lambda table, path: csv.write_csv(table, str(path), TABS),
)
GZIP = Format(".gz", TEXT.pig_load, TEXT.pig_store, SQL_TEXT, TEXT.sql_write, TEXT.arrow_read, write_gzip)
CSV = Format(
    ending=".csv",
    pig_load=f"{PIG_CSV} AS ({PIG_FIELDS})",
    pig_store=PIG_CSV,
    sql_read=f"read_csv('PATH', header = false, auto_detect = false, columns = {SQL_FIELDS})",
    sql_write="FORMAT csv, HEADER false",
    arrow_read=delimited(","),
    arrow_write=lambda table, path: csv.write_csv(table, str(path), csv.WriteOptions(include_header=False)),
)
JSON = Format(
    ending=".json",
    pig_load=f"JsonLoader('{PIG_FIELDS}')",
    pig_store="JsonStorage()",
    sql_read=f"read_ndjson('PATH', columns = {SQL_FIELDS})",
    sql_write="FORMAT json",
    arrow_read="json",
    arrow_write=None,
)
PARQUET = Format(
    ending=".parquet",
    pig_load="ParquetLoader()",
    pig_store="ParquetStorer()",
    sql_read="read_parquet('PATH')",
    sql_write="FORMAT parquet",
    arrow_read="parquet",
    arrow_write=parquet.write_table,
)
ORC = Format(
    ending=".orc",
    pig_load="OrcStorage()",
    pig_store="OrcStorage()",
    sql_read=None,
    sql_write=None,
    arrow_read="orc",
    arrow_write=lambda table, path: orc.write_table(table, str(path), compression="snappy"),
)

# The name, the format and the number of files.
READS = [
    ("text", TEXT, 1),
    ("10,000 text files", TEXT, 10_000),
    ("gzip", GZIP, 1),
    ("16 gzip files", GZIP, 16),
    ("quoted CSV", CSV, 1),
    ("JSON", JSON, 1),
    ("Parquet", PARQUET, 1),
    ("1,000 Parquet files", PARQUET, 1000),
    ("ORC", ORC, 1),
]
WRITES = [("text", TEXT), ("gzip", GZIP), ("CSV", CSV), ("JSON", JSON), ("Parquet", PARQUET), ("ORC", ORC)]


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    cpu_seconds: float


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)


def best(runs: int, out: Path, work: Callable[[], None]) -> Timing:
    timings = []
    for _ in range(runs):
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        start, cpu = time.perf_counter(), sum(os.times()[:4])
        work()
        timings.append(Timing(time.perf_counter() - start, sum(os.times()[:4]) - cpu))
    return min(timings)


def parts(folder: Path) -> list[str]:
    return sorted(str(path) for path in folder.rglob("part*"))


def summary(files: list[str], kind: Format) -> Any:
    rows = dataset.dataset(files, schema=SCHEMA, format=kind.arrow_read)
    kept = rows.to_table(columns=["camera", "ticket_id"], filter=compute.field("state") == "IL")
    return kept.group_by("camera").aggregate([("ticket_id", "count"), ("ticket_id", "max")])


def lines(table: Any) -> list[str]:
    return sorted("{camera}\t{ticket_id_count}\t{ticket_id_max}".format(**row) for row in table.to_pylist())


@dataclass
class Bench:
    drover: Path
    duckdb: str
    tickets: Path
    runs: int
    out: Path

    def table(self) -> Any:
        return dataset.dataset(self.tickets, format=TEXT.arrow_read).to_table()

    def copy(self, query: str, name: Path, options: str | None) -> None:
        run(self.duckdb, "-c", f"COPY ({query}) TO '{name}' ({options})")

    def convert(self, kind: Format, name: Path) -> None:
        self.copy("FROM " + SQL_TEXT.replace("PATH", str(self.tickets)), name, kind.sql_write)

    def inputs(self, kind: Format, files: int) -> Path:
        """Written by the other programs, and kept for later runs."""
        folder = self.tickets.parent / f"tickets-{files}{kind.ending}"
        if (folder / "_SUCCESS").exists():
            return folder
        folder.mkdir(exist_ok=True)
        if kind.arrow_write:
            table = self.table()
            for index in range(files):
                rows = table[len(table) * index // files : len(table) * (index + 1) // files]
                kind.arrow_write(rows, folder / f"part-{index:05}{kind.ending}")
        else:
            self.convert(kind, folder / f"part{kind.ending}")
        (folder / "_SUCCESS").touch()
        return folder

    def time_all(self, works: list[Callable[[], None] | None], answer: Callable[[], list[str]]) -> list[Timing | None]:
        expected = lines(summary([str(self.tickets)], TEXT))
        timings = []
        for work in works:
            timings.append(best(self.runs, self.out, work) if work else None)
            if work and answer() != expected:
                sys.exit("the results differ")
        return timings

    def read(self, kind: Format, files: int) -> list[Timing | None]:
        folder = self.inputs(kind, files)
        script = f"""
            tickets = FILTER (LOAD '{folder}' USING {kind.pig_load}) BY state == 'IL';
            answer = FOREACH (GROUP tickets BY camera) GENERATE group, COUNT_STAR(tickets), MAX(tickets.ticket_id);
            STORE answer INTO '{self.out}/answer';"""
        source = (kind.sql_read or "").replace("PATH", f"{folder}/part*")
        query = f"SELECT camera, count(*), max(ticket_id) FROM {source} WHERE state = 'IL' GROUP BY camera"
        return self.time_all(
            [
                lambda: run(self.drover, "pig", "-e", script),
                (lambda: self.copy(query, self.out / "part", TEXT.sql_write)) if source else None,
                lambda: csv.write_csv(summary(parts(folder), kind), str(self.out / "part"), TABS),
            ],
            lambda: sorted(line for part in parts(self.out) for line in Path(part).read_text().splitlines()),
        )

    def write(self, kind: Format) -> list[Timing | None]:
        name, arrow_write = self.out / f"part{kind.ending}", kind.arrow_write
        script = f"""
            tickets = LOAD '{self.tickets}' USING {TEXT.pig_load};
            STORE tickets INTO '{self.out}/rows{kind.ending}' USING {kind.pig_store};"""
        return self.time_all(
            [
                lambda: run(self.drover, "pig", "-e", script),
                (lambda: self.convert(kind, name)) if kind.sql_write else None,
                (lambda: arrow_write(self.table(), name)) if arrow_write else None,
            ],
            lambda: lines(summary(parts(self.out), kind)),
        )


def report(job: str, timings: list[Timing | None]) -> None:
    cells = [f"{timing.seconds:.2f} ({timing.cpu_seconds:.2f})" if timing else "-" for timing in timings]
    ours, *others = (timing.seconds for timing in timings if timing)
    print(f"| {job} | {' | '.join(cells)} | {min(others) / ours:.1f} |", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--drover", type=Path, default=Path(__file__).resolve().parent.parent / "build/drover")
    options.add_argument("--duckdb", default=str(Path(sys.executable).with_name("duckdb")))
    options.add_argument("--scale", type=float, default=1, help="1 is 4.3 million rows, 250 MB as text")
    options.add_argument("--runs", type=int, default=3)
    options.add_argument("-k", default="", help="only the jobs that match")
    args = options.parse_args()

    print("| seconds (of CPU) | drover | DuckDB | pyarrow | faster of them / drover |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        tickets = make_data(args.duckdb, args.scale) / "tickets.tsv"
        bench = Bench(args.drover, args.duckdb, tickets, args.runs, Path(scratch, "out"))
        for name, kind, files in READS:
            if re.search(args.k, f"read {name}"):
                report(f"read {name}", bench.read(kind, files))
        for name, kind in WRITES:
            if re.search(args.k, f"write {name}"):
                report(f"write {name}", bench.write(kind))


if __name__ == "__main__":
    main()
