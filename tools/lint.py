"""Checks or formats the sources. Run it through `./dev lint` or `./dev format`."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".env/lint/bin"
PAGE = ROOT / "app/web"
# One empty file for each source that passed clang-tidy, named by the hash of all that the verdict depends on.
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "drover-lint"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.M)


def run(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def tracked_files() -> list[str]:
    listing = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    return [name for name in listing.splitlines() if (ROOT / name).is_file()]


@cache
def text_of(name: str) -> str:
    return (ROOT / name).read_text() if (ROOT / name).is_file() else ""


def verdict_key(source: str) -> str:
    seen, todo = {".clang-tidy", "environments/lint.yml", source}, [source]
    while todo:
        fresh = set(INCLUDE.findall(text_of(todo.pop()))) - seen
        seen |= fresh
        todo += fresh
    return hashlib.sha256("".join(name + text_of(name) for name in sorted(seen)).encode()).hexdigest()


@cache
def compile_flags() -> dict[str, list[str]]:
    """Each source's flags for the preprocessor; the rest of GCC's command line means nothing to Clang."""
    flags = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags[os.path.relpath(entry["file"], ROOT)] = [w for w in words if w.startswith(("-I", "-D", "-isystem"))]
    return flags


def precompile(header: str) -> list[str]:
    """Parsing the standard library is most of clang-tidy's time, so it is done once."""
    output = ROOT / "build" / (Path(header).stem + ".pch")
    common = ["-std=c++23", "-DNDEBUG", "-DFMT_SHARED", f"-I{ROOT}", f"-isystem{ROOT}/.env/build/include"]
    options = ["-c", "-xc++-header", "-fpch-instantiate-templates"]
    subprocess.run([TOOLS / "clang++", *common, *options, ROOT / header, "-o", output], check=True)
    return [*common, "-include-pch", str(output)]


def unit_of(source: str) -> str:
    """The file that the compiler is given: the source itself, or one that includes all of its folder."""
    return next((unit for unit in compile_flags() if str(ROOT / source) in INCLUDE.findall(text_of(unit))), source)


def tidy(sources: list[str]) -> bool:
    PASSED.mkdir(parents=True, exist_ok=True)
    sources = [source for source in sources if not (PASSED / verdict_key(source)).exists()]
    if not sources:
        return True
    run("ninja", "--quiet", "-C", "build", "build.ninja")
    for_source, for_tests = precompile("cmake/precompiled.h"), precompile("cmake/precompiled_tests.h")
    units: dict[str, list[str]] = {}
    for source in sources:
        units.setdefault(unit_of(source), []).append(source)

    def check(unit: str) -> bool:
        flags = (for_tests if units[unit][0].startswith("tests/") else for_source) + compile_flags().get(unit, [])
        command = [str(TOOLS / "clang-tidy"), "--quiet", unit, "--", *flags]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if done.returncode:
            print(done.stdout or done.stderr, flush=True)
            return False
        for source in units[unit]:
            (PASSED / verdict_key(source)).touch()
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(check, units)))


def page(sources: list[str], *commands: list[str]) -> bool:
    """Runs tools that npm installs for the web page, if any of its sources is wanted."""
    if not sources:
        return True
    return run("ninja", "--quiet", "-C", "build", "web_libraries") and all(
        [
            subprocess.run([PAGE / "node_modules/.bin" / name, *words], cwd=PAGE).returncode == 0
            for name, *words in commands
        ]
    )


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--format", action="store_true")
    options.add_argument("paths", nargs="*", help="files or folders; by default, all")
    args = options.parse_args()
    wanted = [Path(path) for path in args.paths or ["."]]
    files = [name for name in tracked_files() if any(Path(name).is_relative_to(path) for path in wanted)]

    def ending(*suffixes: str) -> list[str]:
        return [name for name in files if name.endswith(suffixes)]

    def tool(name: str, arguments: list[str], names: list[str]) -> bool:
        return not names or run(TOOLS / name, *arguments, *names)

    braces, python = ending(".cpp", ".h", ".java"), ending(".py")
    web = ending(".ts", ".tsx", ".css")
    if args.format:
        results = [
            tool("clang-format", ["-i"], braces),
            tool("ruff", ["check", "--quiet", "--select", "I", "--fix"], python),
            tool("ruff", ["format", "--quiet"], python),
            page(web, ["biome", "check", "--write", "--linter-enabled=false"]),
        ]
    else:
        results = [
            tool("clang-format", ["--dry-run", "--Werror"], braces),
            tool("ruff", ["format", "--quiet", "--check"], python),
            tool("ruff", ["check", "--quiet"], python),
            tool("mypy", [], [name for name in python if not name.startswith("tests/")]),
            tool(
                "shellcheck",
                [],
                [name for name in files if name in ("dev", ".ci/run") or name.endswith((".sh", ".bash"))],
            ),
            page(web, ["biome", "check", "--error-on-warnings"], ["tsc"]),
            tidy(ending(".cpp")),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
