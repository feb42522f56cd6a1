#!/usr/bin/env python3
"""Time Pig jobs on Spark beside the same jobs written by hand in Spark SQL, and check that the rows agree.

    $(./dev env spark)/bin/python bench/spark.py [--duckdb duckdb] [--scale 1] [--runs 3] [-k REGEX] [--need RATIO]

Each side has a warm session of its own on this machine, with the same settings. Times are the best of the runs, taken
in turn: seconds on the clock, and processor seconds of all of a side's processes. The embedded engine is timed too. The
last line is the geometric mean of our time over that of the hand-written query.
"""

import argparse
import fcntl
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from compare import HERE, digest, make_data
from pyspark.sql import SparkSession

SETTINGS = {
    "spark.driver.memory": "2g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1)),
}
MARK = "DROVER_BENCH_SIDE"


def processor_seconds(side: str) -> float:
    """Of the processes that have the side's mark in their environment, and of our own finished children."""
    ticks = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"{MARK}={side}-{os.getpid()}\0".encode() in (process / "environ").read_bytes():
                ticks += sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK") + os.times().children_user + os.times().children_system


def timed(side: str, run: Callable[[Path], object], out: Path) -> tuple[float, float]:
    shutil.rmtree(out, ignore_errors=True)
    before, start = processor_seconds(side), time.perf_counter()
    run(out)
    return time.perf_counter() - start, processor_seconds(side) - before


def start_spark(inputs: str) -> Any:
    os.environ.update({MARK: f"hand-{os.getpid()}", "SPARK_LOCAL_HOSTNAME": "localhost"})
    if (bundled := Path(sys.prefix, "lib/jvm")).is_dir():
        os.environ["JAVA_HOME"] = str(bundled)
    quiet = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR", "spark.sql.session.timeZone": "UTC"}
    spark = SparkSession.builder.config(map=SETTINGS | quiet).getOrCreate()
    for statement in inputs.split(";")[:-1]:
        spark.sql(statement)
    return spark


def run_query(spark: Any, query: str, out: Path) -> None:
    spark.sql(query).write.csv(str(out), sep="\t", quote="")


def run_pig(drover: str, engine: str, script: str, data: Path, out: Path) -> None:
    settings = [f"-D{name}={value}" for name, value in SETTINGS.items()]
    command = [drover, "pig", "-x", engine, *settings, "-p", f"DATA={data}", "-p", f"OUT={out}", "-e", script]
    ours = {MARK: f"ours-{os.getpid()}", "DROVER_SPARK_PYTHON": sys.executable, "TZ": "UTC"}
    subprocess.run(command, env=os.environ | ours, check=True)


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--drover", default=str(HERE.parent / "build/drover"))
    options.add_argument("--duckdb", default="duckdb", help="makes the data")
    options.add_argument("--scale", type=float, default=1)
    options.add_argument("--runs", type=int, default=3)
    options.add_argument("--need", type=float, default=1.2, help="fail above this mean ratio")
    options.add_argument("-k", default="")
    args = options.parse_args()

    data = make_data(args.duckdb, args.scale)
    inputs, *pieces = re.split(r"^-- job (.*)\n", (HERE / "spark.sql").read_text(), flags=re.M)
    queries = {name: query for name, query in zip(pieces[::2], pieces[1::2], strict=True) if re.search(args.k, name)}
    spark = start_spark(inputs.replace("$DATA", str(data)))

    ratios = []
    print(f"{'job':20}" + "".join(f"{title:>11}{'CPU':>7}" for title in ("ours s", "by hand s", "embedded s", "ratio")))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DROVER_SPARK_SESSION"] = scratch
        session = os.open(scratch, os.O_RDONLY)
        fcntl.flock(session, fcntl.LOCK_SH)
        for name, query in queries.items():
            script = (HERE / "inputs.pig").read_text() + (HERE / f"jobs/{name}.pig").read_text()
            sides = {
                "ours": partial(run_pig, args.drover, "spark", script, data),
                "hand": partial(run_query, spark, query),
                "embedded": partial(run_pig, args.drover, "local", script, data),
            }
            runs = [[timed(side, run, Path(scratch, side)) for side, run in sides.items()] for _ in range(args.runs)]
            if len({digest(Path(scratch, side), name.startswith("sort")) for side in sides}) > 1:
                sys.exit(f"{name}: the rows differ")
            best = [tuple(map(min, zip(*side, strict=True))) for side in zip(*runs, strict=True)]
            ratios.append(tuple(ours / hand for ours, hand in zip(best[0], best[1], strict=True)))
            print(f"{name:20}" + "".join(f"{clock:11.2f}{cpu:7.2f}" for clock, cpu in [*best, ratios[-1]]), flush=True)
        os.close(session)
        with open(Path(scratch, "running")) as running:
            fcntl.flock(running, fcntl.LOCK_EX)
    clock, processor = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{clock:.2f}x the time of hand-written Spark SQL, {processor:.2f}x its processor time")
    return 1 if clock > args.need else 0


if __name__ == "__main__":
    sys.exit(main())
