"""Times each job on ten times the data, and again with little memory, where it must give the same rows.

The large input is ten copies of the usual one, each with tickets, plates and users of its own.
"""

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
COPY = """
    visits = LOAD '$DATA/visits.tsv';
    STORE (FOREACH tickets GENERATE $0 + {k}0000000L, $1, CONCAT($2, '{k}'), $3 ..) INTO '$OUT/tickets.tsv/{k}';
    STORE (FOREACH hearings GENERATE $0 + {k}0000000L, $1 ..) INTO '$OUT/hearings.tsv/{k}';
    STORE (FOREACH users GENERATE CONCAT($0, '{k}'), $1 ..) INTO '$OUT/users.tsv/{k}';
    STORE (FOREACH visits GENERATE CONCAT((chararray) $0, '{k}'), $1 ..) INTO '$OUT/visits.tsv/{k}';
    STORE text INTO '$OUT/text.txt/{k}';
"""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--memory", default="1GB")
    options.add_argument("-k", default="", metavar="REGEX", help="only these jobs")
    args = options.parse_args()
    small = make_data("duckdb", 1)
    jobs = {job.stem: job.read_text() for job in jobs_matching(args.k)}
    jobs |= {name: text for name, text in STRAINS.items() if re.search(args.k, name)}

    print(f"| job | s | x a tenth | peak MB | s in {args.memory} | peak MB |\n| --- |" + " ---: |" * 5)
    with tempfile.TemporaryDirectory() as scratch:
        out, large = Path(scratch, "out"), Path(scratch, "large")
        for k in range(10):
            timed(pig_command(COPY.format(k=k), small, large))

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
