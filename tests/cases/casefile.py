"""Reads `.cases` files: Pig scripts with their inputs and the answers that they must give. See README.md."""

import bz2
import codecs
import gzip
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

FLAGS = {"ordered", "bags-ordered", "approx", "error"}


@dataclass
class Case:
    name: str
    script: str = ""
    flags: set[str] = field(default_factory=set)
    arguments: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # by "stdout" or an output's path
    messages: list[str] = field(default_factory=list)  # each must be somewhere in standard error


def _contents(name: str, text: str, escaped: bool) -> bytes:
    data = text.encode()
    if escaped:
        data = codecs.escape_decode(data.replace(b"\n", b""))[0]
    if name.endswith(".gz"):
        return gzip.compress(data)
    return bz2.compress(data) if name.endswith(".bz2") else data


def read_cases(path: Path) -> list[Case]:
    everyone = Case("")
    cases = [everyone]
    _, *sections = re.split(r"^((?:===|---) .*)\n", path.read_bytes().decode(), flags=re.MULTILINE)
    for heading, text in zip(sections[::2], sections[1::2], strict=True):
        case = cases[-1]
        match shlex.split(heading):
            case ["===", name, *flags] if set(flags) <= FLAGS:
                cases.append(Case(f"{path.stem}/{name}", text, set(flags), files=dict(everyone.files)))
            case ["---", "file", name, *options]:
                case.files[name] = _contents(name, text, "escaped" in options)
            case ["---", "args", *words]:
                case.arguments = words
            case ["---", "stdout" as where] | ["---", "output", where]:
                case.answers[where] = text
            case ["---", "stderr"]:
                case.messages = text.splitlines()
            case _:
                raise ValueError(f"{path}: cannot read the heading {heading!r}")
    return cases[1:]
