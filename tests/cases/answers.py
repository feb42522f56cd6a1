"""Compares what a script gave with its recorded answer, ignoring the orders that Pig leaves open."""

import bz2
import gzip
import math
import re
from pathlib import Path

FLOAT = re.compile(r"-?\d+\.\d+(?:E-?\d+)?")
CLOSERS = {"(": ")", "{": "}", "[": "]"}


def stored_text(location: Path) -> str:
    if not location.exists():
        return "<nothing was stored>\n"
    files = [location]
    if location.is_dir():
        files = sorted(path for path in location.rglob("[!._]*") if path.is_file())
    data = b""
    for path in files:
        raw = path.read_bytes()
        data += gzip.decompress(raw) if path.suffix == ".gz" else bz2.decompress(raw) if path.suffix == ".bz2" else raw
    return data.decode(errors="replace")


def _with_sorted_members(line: str, openers: str) -> str:
    open_collections = [("", [""])]
    for character in line:
        opener, members = open_collections[-1]
        if character in CLOSERS:
            open_collections.append((character, [""]))
        elif character == CLOSERS.get(opener):
            open_collections.pop()
            inside = ",".join(sorted(members) if opener in openers else members)
            open_collections[-1][1][-1] += opener + inside + character
        elif character == "," and opener:
            members.append("")
        else:
            members[-1] += character
    return open_collections[0][1][0] if len(open_collections) == 1 else line


def canonical_rows(text: str, flags: set[str]) -> list[str]:
    rows = [_with_sorted_members(line, "[" if "bags-ordered" in flags else "[{") for line in text.split("\n")]
    return rows if "ordered" in flags else sorted(rows, key=lambda row: (FLOAT.sub("#", row), row))


def _nearly_equal(a: str, b: str) -> bool:
    numbers = zip(FLOAT.findall(a), FLOAT.findall(b), strict=False)
    return FLOAT.sub("#", a) == FLOAT.sub("#", b) and all(
        math.isclose(float(x), float(y), rel_tol=1e-6, abs_tol=1e-12) for x, y in numbers
    )


def agree(expected: str, actual: str, flags: set[str]) -> bool:
    a, b = canonical_rows(expected, flags), canonical_rows(actual, flags)
    return a == b or ("approx" in flags and len(a) == len(b) and all(map(_nearly_equal, a, b)))
