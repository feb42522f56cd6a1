"""Times each job on ten times the data, and again with little memory, where it must give the same rows."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from compare import digest, jobs_matching, make_data, pig_command, timed

# Jobs that strain memory in ways that the others do not.
STRAINS = {
    "stored-bags": "answer = GROUP tickets BY (camera_address, date); STORE answer INTO '$OUT';",
    "one-heavy-key": """
        keyed = FOREACH tickets GENERATE (ticket_id % 2 == 0 ? 'half' : plate) AS key, ticket_id;
        answer = FOREACH (GROUP keyed BY key) GENERATE group, COUNT(keyed), MAX(keyed.ticket_id);
        STORE answer INTO '$OUT';""",
}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--scale", type=float, default=10)
    options.add_argument("--memory", default="1GB")
    options.add_argument("-k", default="", metavar="REGEX", help="only these jobs")
    args = options.parse_args()
    small, large = make_data("duckdb", args.scale / 10), make_data("duckdb", args.scale)
    jobs = {job.stem: job.read_text() for job in jobs_matching(args.k)}
    jobs |= {name: text for name, text in STRAINS.items() if re.search(args.k, name)}

    print(f"| job | s | x a tenth | peak MB | s in {args.memory} | peak MB |\n| --- |" + " ---: |" * 5)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")

        def run(text: str, data: Path, *flags: str) -> tuple[float, int]:
            shutil.rmtree(out, ignore_errors=True)
            return timed(pig_command(text, data, out, *flags))

        for name, text in jobs.items():
            tenth, _ = min(run(text, small) for _ in range(3))
            seconds, peak = min(run(text, large) for _ in range(2))
            rows = digest(out, name.startswith("sort"))
            tight_seconds, tight_peak = run(text, large, "--memory", args.memory)
            if digest(out, name.startswith("sort")) != rows:
                sys.exit(f"{name}: the rows differ")
            tight = f"{tight_seconds:.2f} | {tight_peak}"
            print(f"| {name} | {seconds:.2f} | {seconds / tenth:.1f} | {peak} | {tight} |", flush=True)


if __name__ == "__main__":
    main()
