#!/usr/bin/env python3
"""Runs the `.cases` files of this folder through `drover pig`. Options that it does not know go to `drover pig`."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from answers import agree, stored_text
from casefile import Case, read_cases

HERE = Path(__file__).resolve().parent


def failure(case: Case, command: list[str], timeout: int) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, data in {**case.files, "script.pig": case.script.encode()}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        try:
            result = subprocess.run(
                [*command, *case.arguments, "script.pig"],
                cwd=folder,
                env=os.environ | {"TZ": "UTC"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {timeout} s"
        stderr = result.stderr.decode(errors="replace")
        if result.returncode < 0 or "internal error" in stderr or (result.returncode != 0) != ("error" in case.flags):
            return f"exit status {result.returncode}\n{stderr[-1000:]}"
        if not case.answers and not (result.returncode and stderr):
            return "there is no answer to compare, or no message"
        for message in case.messages:
            if message not in stderr:
                return f"standard error lacks {message!r}\n{stderr[-2000:]}"
        for where, expected in case.answers.items():
            actual = result.stdout.decode(errors="replace") if where == "stdout" else stored_text(folder / where)
            if not agree(expected, actual, case.flags):
                return f"{where} differs\n-- expected\n{expected}-- got\n{actual[:2000]}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("-k", default="", metavar="REGEX", help="run only the cases whose FILE/NAME matches")
    parser.add_argument("-q", action="store_true", help="show only the first line of each failure")
    parser.add_argument("--drover", type=Path, default=os.environ.get("DROVER", HERE.parents[1] / "build/drover"))
    parser.add_argument("--known", type=Path, default=HERE / "known_failures.txt", help="the cases that must fail")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=int, default=120, metavar="SECONDS")
    options, pig_flags = parser.parse_known_args()

    everything = [case for path in sorted(HERE.glob("*.cases")) for case in read_cases(path)]
    cases = [case for case in everything if re.search(options.k, case.name)]
    known = set(re.sub("#.*", "", options.known.read_text()).split())
    command = [str(options.drover.resolve()), "pig", *pig_flags]
    with ThreadPoolExecutor(options.jobs) as pool:
        failures = list(pool.map(lambda case: failure(case, command, options.timeout), cases))

    surprises = [f"{name}: is listed, but there is no such case" for name in known - {case.name for case in everything}]
    for case, reason in zip(cases, failures, strict=True):
        if reason is None and case.name in known:
            surprises.append(f"{case.name}: passes now, so take it out of {options.known.name}")
        elif reason is not None and case.name not in known:
            surprises.append(f"FAIL {case.name}: {reason.splitlines()[0] if options.q else reason}")
    print(*surprises, f"{failures.count(None)} of {len(cases)} passed, {len(surprises)} unexpected", sep="\n")
    return 1 if surprises or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
