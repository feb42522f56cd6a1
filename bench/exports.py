#!/usr/bin/env python3
"""Time exports of one large partition and of many small ones, and views' unit tests.

    exports.py [--rows 1000000] [--days 365] [--postgres URL]

PostgreSQL is left out without a URL; the tables drover_bench_large and drover_bench_small are replaced there.
"""

import argparse
import tempfile
from pathlib import Path

from compare import DROVER, timed

from scheduler import write

ROWS = "SELECT range AS id, 'name ' || range AS name, range / 7 AS amount, DATE '2024-01-31' AS seen FROM range({})"
TESTED = {
    "pig": "a = LOAD 'raw' USING HCatLoader(); b = FILTER a BY n > 1; STORE b INTO '${this.fullPath}';",
    "sql": "SELECT * FROM raw WHERE n > 1",
}
TESTS = 100


def time_export(label: str, view: str, export: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "drover.yaml"), "")
        write(Path(scratch, "views/v.yaml"), view)
        command = [str(DROVER), "-C", scratch, "materialize"]
        timed(command)
        write(Path(scratch, "views/v.yaml"), f"{view}exports: {{e: {{{export}}}}}\n")
        print(f"{label:32}{min(timed([*command, '--reexport'])[0] for _ in range(2)):7.3f} s", flush=True)


def time_tests(language: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tests = "".join(f"  t{i}: {{given: {{raw: [{{}}, {{}}]}}, expect: [{{n: 2}}]}}\n" for i in range(TESTS))
        write(Path(scratch, "drover.yaml"), "")
        write(Path(scratch, "views/raw.yaml"), "fields: {k: string, n: int}\n")
        write(Path(scratch, "views/v.yaml"), f"{language}: {TESTED[language]}\ntests:\n{tests}")
        print(f"{f'{TESTS} tests of {language}':32}{timed([str(DROVER), '-C', scratch, 'test'])[0]:7.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--postgres", metavar="URL")
    options = parser.parse_args()
    for size, days, rows in ("large", 1, options.rows), ("small", options.days, 10):
        view = f"parameters: {{day: {{type: date, from: today-{days - 1}, to: today}}}}\nsql: {ROWS.format(rows)}\n"
        table = f"table: drover_bench_{size}"
        exports = ["csv: 'out/${day}.csv'", "json: 'out/${day}.json'", f"sqlite: out/all.db, {table}"]
        if options.postgres:
            exports.append(f"postgres: '{options.postgres}', {table}")
        for export in exports:
            time_export(f"{export.partition(':')[0]}, {days} x {rows:,} rows", view, export)
    for language in TESTED:
        time_tests(language)


if __name__ == "__main__":
    main()
