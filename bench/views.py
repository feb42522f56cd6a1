#!/usr/bin/env python3
"""Time what being a view costs: a job under `materialize` beside `drover pig`, and `plan` over many view files.

    views.py [-k REGEX] [--scale 1] [--runs 5] [--files 10000]

A view's run also hashes its result and syncs it to disk. With a new input, it hashes that too.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from compare import DROVER, HERE, jobs_matching, make_data, pig_command, timed

from scheduler import CHAIN, STEP, write


def time_job(job: Path, data: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write(root / "drover.yaml", f"vars: {{DATA: {data}}}\n")
        write(root / "views/job.yaml", "pig: {script: job.pig, configureWith: {OUT: '${this.fullPath}'}}\n")
        write(root / "views/job.pig", (HERE / "inputs.pig").read_text() + job.read_text())
        plain = pig_command(job.read_text(), data, root / "out")
        view = [str(DROVER), "-C", scratch, "materialize", "--force"]
        times = []
        for _ in range(runs):
            row = []
            for command, removed in (plain, ["out"]), (view, [".drover", "warehouse"]), (view, []):
                for name in removed:
                    shutil.rmtree(root / name, ignore_errors=True)
                os.sync()
                row.append(timed(command)[0])
            times.append(row)
    pig, first, again = (min(column) for column in zip(*times, strict=True))
    print(
        f"{job.stem:20}pig {pig:6.3f} s   as a view {again / pig - 1:+5.0%}   with a new input {first / pig - 1:+5.0%}"
    )


def time_plan(files: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write(root / "drover.yaml", "")
        write(root / "data/part", "a\t1\n")
        write(root / "views/b/source.yaml", "location: data\n")
        for v in range(files):
            up = f"v{v - 1}" if v % CHAIN else "source"
            write(root / f"views/b/v{v}.yaml", f"dependsOn:\n  up: b/{up}\n{STEP['pig']}")
        first, *warm = (timed([str(DROVER), "-C", scratch, "plan"])[0] for _ in range(runs + 1))
    print(f"plan over {files} view files: {first:.3f} s at first, {min(warm):.3f} s once warm")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("-k", default="revenue|filter-copy|word-count")
    options.add_argument("--scale", type=float, default=1)
    options.add_argument("--runs", type=int, default=5)
    options.add_argument("--files", type=int, default=10000)
    args = options.parse_args()
    for job in jobs_matching(args.k):
        time_job(job, make_data("duckdb", args.scale), args.runs)
    if args.files:
        time_plan(args.files, args.runs)


if __name__ == "__main__":
    main()
