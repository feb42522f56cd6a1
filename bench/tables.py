#!/usr/bin/env python3
"""Time what concerns tables, and check that each pair of rivals gives the same rows.

    tables.py [--drover build/drover] [--duckdb duckdb] [--scale 1] [--runs 3] [-k REGEX]

import   `drover import` of 250 MB of made-up red-light tickets
pig      four analyses of them: through HCatLoader, beside PigStorage on the same files
npath    searches in 10 million made-up flights in Parquet: NPath, beside window functions in the DuckDB CLI

Times are whole processes, the best of the runs, taken in turn: seconds on the clock, and of CPU.
"""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from compare import make_data

COLUMNS = {
    "tickets": {
        "id": "long",
        "day": "chararray",
        "plate": "chararray",
        "kind": "chararray",
        "state": "chararray",
        "camera": "chararray",
    },
    "hearings": {"id": "long", "issued": "chararray", "heard": "chararray", "result": "chararray"},
}
ANALYSES = {
    "revenue": """
        earned = FOREACH (GROUP tickets BY camera) GENERATE group, COUNT(tickets) * 100 AS dollars;
        answer = ORDER earned BY dollars DESC;""",
    "outliers": """
        DEFINE Top datafu.pig.stats.StreamingQuantile('0.99');
        days = FOREACH (GROUP tickets BY (camera, day)) GENERATE FLATTEN(group) AS (camera, day), COUNT(tickets) AS n;
        usual = FOREACH (GROUP days BY camera) GENERATE group, Top(days.n) AS top, AVG(days.n);
        answer = FILTER (JOIN days BY camera, usual BY group) BY n > top.$0;""",
    "outcomes": """
        DEFINE Tally datafu.pig.bags.CountEach();
        heard = JOIN tickets BY id, hearings BY id;
        tallies = FOREACH (GROUP heard BY (camera, day)) GENERATE group, Tally(heard.result) AS tally;
        answer = FOREACH tallies GENERATE group, FLATTEN(tally);""",
    "success": """
        heard = FILTER (JOIN tickets BY id, hearings BY id) BY camera == '6200 N LINCOLN AVENUE';
        SPLIT heard INTO lost IF result == 'Liable', won OTHERWISE;
        losses = FOREACH (GROUP lost BY day) GENERATE group AS day, COUNT(lost) AS n;
        wins = FOREACH (GROUP won BY day) GENERATE group AS day, COUNT(won) AS n;
        days = JOIN losses BY day FULL, wins BY day;
        answer = ORDER (FOREACH days GENERATE losses::day, 1.0 * wins::n / (wins::n + losses::n) AS rate) BY rate;""",
}

FLIGHTS = """
    COPY (SELECT 'DV' || range % 5000 AS flight, DATE '2019-01-01' + (range // 5000)::INT AS day,
                 (hash(range) % 70)::INT - 25 AS delay
          FROM range({rows})) TO 'flights.parquet'"""
SUMMARY = "SELECT count(*), sum(n), max(day), count(DISTINCT flight) FROM ({})"
NPATH = "FROM npath(flights PARTITION BY flight ORDER BY day, '{}', 'LATE', delay > 15, 'FINE', delay <= 15, '{}')"
RUNS = """
    FROM (SELECT *, count(*) FILTER (delay <= 15) OVER (PARTITION BY flight ORDER BY day) AS run FROM 'flights.parquet')
    WHERE delay > 15
    WINDOW rest AS (PARTITION BY flight, run ORDER BY day ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
    QUALIFY count(*) OVER rest > 1"""
SEARCHES = {
    "runs": (
        NPATH.format("LATE.LATE+", "flight, day, size(tpath) AS n"),
        f"SELECT flight, day, count(*) OVER rest AS n {RUNS}",
    ),
    "sums": (
        NPATH.format("LATE.LATE+", "flight, day, sum(tpath.delay) AS n"),
        f"SELECT flight, day, sum(delay) OVER rest AS n {RUNS}",
    ),
    "triples": (
        NPATH.format("FINE.LATE.LATE", "flight, day, delay AS n"),
        """SELECT flight, day, delay AS n FROM 'flights.parquet' WINDOW w AS (PARTITION BY flight ORDER BY day)
           QUALIFY delay <= 15 AND lead(delay) OVER w > 15 AND lead(delay, 2) OVER w > 15""",
    ),
}


@dataclass
class Timing:
    clock: float
    cpu: float
    rows: list[str]


def run(command: list[str], folder: Path) -> Timing:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryFile("w+") as out:
        start, used = time.perf_counter(), cpu()
        done = subprocess.run(command, cwd=folder, stdout=out, stderr=subprocess.PIPE, text=True)
        clock, used = time.perf_counter() - start, cpu() - used
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed: {done.stderr[-600:]}")
        out.seek(0)
        return Timing(clock, used, sorted(out))


def race(name: str, rivals: dict[str, list[str]], folder: Path, runs: int) -> None:
    turns = [[run(command, folder) for command in rivals.values()] for _ in range(runs)]
    if any(timing.rows != turns[0][0].rows or not timing.rows for timing in turns[0]):
        sys.exit(f"{name}: the rows differ")
    cells = [
        f"{rival:>10} {min(t.clock for t in timings):5.2f} s {min(t.cpu for t in timings):5.2f} CPU"
        for rival, timings in zip(rivals, zip(*turns, strict=True), strict=True)
    ]
    print(f"{name:<14}", *cells, sep="  ", flush=True)


def pig_rivals(drover: str, data: Path, analysis: str) -> dict[str, list[str]]:
    tables = "".join(f"{table} = LOAD '{table}' USING HCatLoader();" for table in COLUMNS)
    files = "".join(
        f"{table} = LOAD '{data}/{table}.tsv' AS ({', '.join(map(':'.join, columns.items()))});"
        for table, columns in COLUMNS.items()
    )
    loads = {"HCatLoader": tables, "PigStorage": files}
    return {name: [drover, "pig", "-e", f"{load}{analysis} DUMP answer;"] for name, load in loads.items()}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--drover", default="build/drover")
    options.add_argument("--duckdb", default="duckdb")
    options.add_argument("--scale", type=float, default=1)
    options.add_argument("--runs", type=int, default=3)
    options.add_argument("-k", default="")
    args = options.parse_args()
    drover, duckdb = (
        str(Path(shutil.which(name) or sys.exit(f"{name} not found")).absolute()) for name in (args.drover, args.duckdb)
    )
    analyses = {name: text for name, text in ANALYSES.items() if re.search(args.k, f"pig {name}")}
    searches = {name: pair for name, pair in SEARCHES.items() if re.search(args.k, f"npath {name}")}

    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        (project / "drover.yaml").touch()
        if analyses or re.search(args.k, "import"):
            data = make_data(duckdb, args.scale)
            for table, columns in COLUMNS.items():
                command = [drover, "import", f"{data}/{table}.tsv", "--as", table, "--columns", ",".join(columns)]
                race("import", {table: command}, project, 1)
            for name, analysis in analyses.items():
                race(f"pig {name}", pig_rivals(drover, data, analysis), project, args.runs)
        if searches:
            run([duckdb, "-c", FLIGHTS.format(rows=int(10_000_000 * args.scale))], project)
            run([drover, "import", "flights.parquet", "--as", "flights"], project)
        for name, (npath, windows) in searches.items():
            rivals = {
                "NPath": [drover, "sql", SUMMARY.format(npath)],
                "windows": [duckdb, "-noheader", "-list", "-separator", "\t", "-c", SUMMARY.format(windows)],
            }
            race(f"npath {name}", rivals, project, args.runs)


if __name__ == "__main__":
    main()
