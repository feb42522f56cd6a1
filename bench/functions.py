#!/usr/bin/env python3
"""Time each family of functions, and users' Python and Java functions, on made-up rows.

    ./dev run bench/functions.py [--rows 1000000] [--runs 3] [-k REGEX]

A job loads one small file, computes one expression for each row and counts the results. The rate is rows for each
second of processor time on one thread, start-up and loading included. A user's function gets ten times the rows, and
its host's time counts too.
"""

import argparse
import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
DICE = random.Random(1)
WORDS = ["".join(DICE.choices("etaoinshrdlucmfw", k=DICE.randint(3, 9))) for _ in range(5000)]


def word() -> str:
    return DICE.choice(WORDS)


def moment(pattern: str) -> str:
    return time.strftime(pattern, time.gmtime(1_600_000_000 + DICE.randrange(10**8)))


def log_line() -> str:
    address = ".".join(map(str, DICE.randbytes(4)))
    request = f"GET /{word()}/{word()}.html?ref={word()} HTTP/1.1"
    return f'{address} - {word()} [{moment("%d/%b/%Y:%H:%M:%S +0100")}] "{request}" 200 {DICE.randrange(9999)}'


def bag_and_map() -> str:
    tuples = ",".join(f"({word()},{DICE.randrange(9)})" for _ in range(5))
    return f"{{{tuples}}}\t[k#{word()},l#{word()}]"


# Each input's schema, and how a row of it is made.
INPUTS: dict[str, tuple[str, Callable[[], str]]] = {
    "numbers": (
        "i:int, n:long, x:double",
        lambda: f"{DICE.randrange(1000)}\t{DICE.randrange(10**12)}\t{DICE.randrange(1, 10**6) / 100}",
    ),
    "words": ("a:chararray, b:chararray", lambda: f"{word()}\t{word().title()}"),
    "lines": ("s:chararray", lambda: " ".join(DICE.choices(WORDS, k=DICE.randint(4, 12)))),
    "accents": ("s:chararray", lambda: f"{word()}é {word()}ß Ž{word()}"),
    "logs": ("s:chararray", log_line),
    "times": (
        "iso:chararray, log:chararray, us:chararray",
        lambda: moment("%Y-%m-%dT%H:%M:%SZ\t%d/%b/%Y:%H:%M:%S +0100\t%-m/%-d/%Y %I:%M %p"),
    ),
    "bags": ("b:{(s:chararray, v:int)}, m:[chararray]", bag_and_map),
}

PIGGYBANK = "org.apache.pig.piggybank.evaluation"
LOG_PATTERN = r"""'^(\\S+) \\S+ (\\S+) \\[([^\\]]+)\\] "(\\w+) (\\S+) [^"]*" (\\d+) (\\d+)$'"""

# Each family's jobs: the input and the expression.
FAMILIES = {
    "math": [
        ("numbers", "i * 3 + n / 7 - x"),
        ("numbers", "ROUND(x) + FLOOR(x) + ABS(i)"),
        ("numbers", "SQRT(x) + LOG(x) + SIN(x)"),
        ("numbers", "ROUND_TO(x / 7, 2)"),
        ("numbers", "(bigdecimal)x * (bigdecimal)i"),
    ],
    "formats": [
        ("numbers", "(chararray)n"),
        ("numbers", "(chararray)(x / 7)"),
        ("numbers", "(chararray)(float)x"),
        ("numbers", "(double)(chararray)(x / 7)"),
        ("numbers", "SPRINTF('%05d', i)"),
        ("numbers", "SPRINTF('%.2f', x / 7)"),
        ("numbers", "SPRINTF('%,d|%8.0f|%x', n, x, i)"),
        ("numbers", "SPRINTF('%e', x)"),
    ],
    "strings": [
        ("words", "CONCAT(UPPER(a), '-', LOWER(b))"),
        ("words", "UCFIRST(a)"),
        ("lines", "TRIM(SUBSTRING(s, 2, INDEXOF(s, ' ', 12)))"),
        ("lines", "LAST_INDEX_OF(s, 'th')"),
        ("lines", "TOKENIZE(s)"),
        ("accents", "UPPER(s)"),
        ("accents", "SUBSTRING(s, 3, 14)"),
    ],
    "patterns": [
        ("logs", "(s MATCHES '.*html.*' ? 1 : 0)"),
        ("logs", r"(s MATCHES '.*(eta|oin)[a-h]+\\.html.*' ? 1 : 0)"),
        ("logs", "REGEX_EXTRACT(s, 'ref=([a-z]+)', 1)"),
        ("logs", f"REGEX_EXTRACT_ALL(s, {LOG_PATTERN})"),
        ("logs", "REPLACE(s, '[0-9]+', '#')"),
        ("lines", r"REPLACE(s, '(\\w+) (\\w+)', '$2 $1')"),
        ("lines", "STRSPLIT(s, ' ')"),
    ],
    "datetimes": [
        ("times", "GetYear(ToDate(iso))"),
        ("times", "ToString(ToDate(iso), 'yyyy-MM-dd')"),
        ("times", "ToString(ToDate(iso), 'EEE, d MMM yyyy')"),
        ("times", "ToDate(log, 'dd/MMM/yyyy:HH:mm:ss Z')"),
        ("times", "GetHour(ToDate(us, 'M/d/yyyy hh:mm a', 'America/Chicago'))"),
        ("times", "DaysBetween(AddDuration(ToDate(iso), 'P1M'), ToDate(0L))"),
    ],
    "collections": [
        ("bags", "SUM(b.v) + COUNT(b)"),
        ("bags", "TOP(2, 1, b)"),
        ("bags", "BagToString(b)"),
        ("bags", "KEYSET(m)"),
        ("words", "TOBAG(TOTUPLE(a, b), TOTUPLE(b, a))"),
        ("words", "TOMAP(a, b, 'k', a)"),
    ],
    "piggybank": [
        ("times", f"{PIGGYBANK}.datetime.truncate.ISOToDay(iso)"),
        ("bags", f"{PIGGYBANK}.Over(b.v, 'sum(int)')"),
        ("words", f"{PIGGYBANK}.xml.XPath(CONCAT('<a><b>', a, '</b></a>'), 'a/b')"),
    ],
    "datafu": [
        ("words", "datafu.pig.hash.MD5(a)"),
        ("bags", "datafu.pig.bags.CountEach(b.v)"),
        ("bags", "datafu.pig.stats.StreamingMedian(b.v)"),
    ],
    "python": [
        ("numbers", "py.successor(i)"),
        ("words", "py.upper(a)"),
        ("words", "py.pair(a, b)"),
        ("bags", "py.large(b)"),
    ],
    "java": [("numbers", "Successor(i)"), ("words", "Upper(a)"), ("words", "Pair(a, b)")],
}

PYTHON = """
@outputSchema("n:int")
def successor(i):
    return i + 1

@outputSchema("s:chararray")
def upper(s):
    return s.upper()

@outputSchema("t:(s:chararray, n:int)")
def pair(a, b):
    return (a, len(b))

@outputSchema("b:{(s:chararray, v:int)}")
def large(rows):
    return [row for row in rows if row[1] > 4]
"""
JAVA = {
    "Successor": ("Integer", "(Integer) in.get(0) + 1"),
    "Upper": ("String", "((String) in.get(0)).toUpperCase()"),
    "Pair": ("Tuple", "TupleFactory.getInstance().newTuple(java.util.Arrays.asList(in.get(1), in.get(0)))"),
}
HOSTED = {"python": "REGISTER 'functions.py' USING jython AS py;", "java": "REGISTER 'functions.zip';"}


def make_input(name: str, rows: int) -> Path:
    path = Path(tempfile.gettempdir()) / f"drover-functions-{name}-{rows}.tsv"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, encoding="utf-8", delete=False) as file:
            file.writelines(INPUTS[name][1]() + "\n" for _ in range(rows))
        os.rename(file.name, path)
    return path


def make_jar(folder: Path) -> None:
    classes = folder / "classes"
    classes.mkdir()
    for name, (result, body) in JAVA.items():
        (classes / f"{name}.java").write_text(
            f"import org.apache.pig.data.*; public class {name} extends org.apache.pig.EvalFunc<{result}> {{"
            f"public {result} exec(Tuple in) throws java.io.IOException {{ return {body}; }} }}"
        )
    subprocess.run(["javac", "-cp", f"{BUILD}/engine/hosts/*", *classes.glob("*.java")], check=True)
    shutil.make_archive(str(folder / "functions"), "zip", classes)


def processor_seconds(script: str, folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(BUILD / "drover"), "pig", "--threads", "1", "-e", script]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--rows", type=int, default=1_000_000)
    options.add_argument("--runs", type=int, default=3)
    options.add_argument("-k", default="", help="only the families or expressions that match")
    args = options.parse_args()

    print(f"{'family':12}{'M rows/s':>9}  expression")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "functions.py").write_text(PYTHON)
        for family, jobs in FAMILIES.items():
            chosen = [job for job in jobs if re.search(args.k, f"{family} {job[1]}")]
            if chosen and family == "java":
                make_jar(folder)
            for name, expression in chosen:
                paths = [str(make_input(name, args.rows))] * (10 if family in HOSTED else 1)
                script = (
                    f"{HOSTED.get(family, '')} a = LOAD '{','.join(paths)}' AS ({INPUTS[name][0]});"
                    f"b = FOREACH a GENERATE {expression}; c = FOREACH (GROUP b ALL) GENERATE COUNT(b); DUMP c;"
                )
                seconds = min(processor_seconds(script, folder) for _ in range(args.runs))
                rate = args.rows * len(paths) / seconds / 1e6
                print(f"{family:12}{rate:9.1f}  {expression.replace(PIGGYBANK + '.', '')}", flush=True)


if __name__ == "__main__":
    main()
