#!/usr/bin/env python3
"""Times the daemon: a save, the API and the page during a build, CPU when idle, and a graph of many views.

    ./dev run python bench/daemon.py [--drover build/drover] [--views 100] [--days 1000] [save|partitions|graph ..]

It needs wrk and Chromium. All data is made up.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

TIMING = Path(__file__).resolve().parent.parent / "app/web/tests/timing.ts"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def seconds_until(done: Callable[[], bool], every: float) -> float:
    start = time.perf_counter()
    while not done():
        time.sleep(every)
    return time.perf_counter() - start


@dataclass
class Daemon:
    url: str
    token: str
    pid: int

    def status(self) -> Any:
        request = urllib.request.Request(f"{self.url}/api/status", headers={"Authorization": f"Bearer {self.token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def is_building(self) -> bool:
        status = self.status()
        return not status["ready"] or bool(status["counts"].keys() & {"stale", "waiting", "transforming"})

    def load(self, path: str) -> None:
        command = ["wrk", "-t1", "-c16", "-d3s", "-H", f"Authorization: Bearer {self.token}", self.url + path]
        report = subprocess.check_output(command, text=True)
        if "Non-2xx" in report:
            raise SystemExit(report)
        [rate] = re.findall(r"Requests/sec: +(\d+)", report)
        print(f"  {path}: {int(rate):,} requests a second{'' if self.is_building() else ' (the build has ended)'}")

    def time_page(self, screens: dict[str, str]) -> None:
        words = [word for screen in screens.items() for word in screen]
        subprocess.run(["node", TIMING, f"{self.url}/#token={self.token}", *words], check=True)

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> int:
        [kilobytes] = re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kilobytes) // 1024


@contextmanager
def running(drover: str, root: Path) -> Iterator[Daemon]:
    write(root / "drover.yaml", "")
    command = [drover, "-C", str(root), "daemon", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            if not process.stdout or not process.stdout.readline():
                raise SystemExit("the daemon did not start")
            yield Daemon(**json.loads((root / ".drover/daemon.json").read_text()))
        finally:
            process.terminate()


def time_saves(root: Path, daemon: Daemon) -> None:
    script = "a = LOAD 'numbers.txt' AS (n:int); b = FOREACH a GENERATE n + %d; STORE b INTO '${this.fullPath}';"

    def until_published(number: int) -> float:
        folder = root / "warehouse/saved/sum"
        return seconds_until(lambda: [part.read_text() for part in folder.glob("part-*")] == [f"{number}\n"], 0.005)

    write(root / "numbers.txt", "0\n")
    write(root / "views/saved/sum.pig", script % 0)
    write(root / "views/saved/sum.yaml", "pig: {script: sum.pig}")
    until_published(0)
    for kind, file, text, base in [("script", "views/saved/sum.pig", script, 0), ("data", "numbers.txt", "%d\n", 5)]:
        times = []
        for number in range(1, 6):
            time.sleep(3)
            write(root / file, text % number)
            times.append(until_published(base + number))
        print(f"  from saving {kind} to published rows: {statistics.median(times):.2f} s, at most {max(times):.2f} s")
    time.sleep(5)
    before = daemon.cpu_seconds()
    time.sleep(20)
    print(f"  idle for 20 s: {daemon.cpu_seconds() - before:.2f} s of CPU, {daemon.megabytes()} MB")


def save(args: argparse.Namespace, root: Path) -> None:
    print("one view")
    with running(args.drover, root) as daemon:
        time_saves(root, daemon)


def partitions(args: argparse.Namespace, root: Path) -> None:
    days = [date(2020, 1, 1) + timedelta(n) for n in range(args.days)]
    parameters = f"parameters: {{day: {{type: date, from: {days[0]}, to: {days[-1]}}}}}\n"
    write(root / "views/b/source.yaml", parameters + "location: data/${day}\n")
    for day in days:
        write(root / f"data/{day}/part", f"{day}\n")
    for view in range(args.views):
        before = f"v{view - 1}" if view % 5 else "source"
        step = f"dependsOn: {{up: 'b/{before}/${{day}}'}}\ncopy: {{from: ['${{up.fullPath}}/*']}}\n"
        write(root / f"views/b/v{view}.yaml", parameters + step)
    screens = {"graph": ".node", "views/b/v0?tab=partitions": ".calendar"}
    with running(args.drover, root) as daemon:
        seconds_until(lambda: "materialized" in daemon.status()["counts"], 0.2)
        print(f"{args.views * args.days:,} partitions, while they are built")
        for path in [f"/api/views/b/v0/{days[0]}", "/api/views/b/v0?limit=50", "/api/views/b/v0"]:
            daemon.load(path)
        daemon.time_page(screens)
        seconds_until(lambda: not daemon.is_building(), 1)
        print("and afterwards")
        daemon.time_page({**screens, "runs": "tbody tr"})
        time_saves(root, daemon)


def graph(args: argparse.Namespace, root: Path) -> None:
    print("1,000 views in 25 packages")
    chance = random.Random(1)
    names = [f"p{view // 40}/v{view}" for view in range(1000)]
    for view, name in enumerate(names):
        inputs = chance.sample(names[max(0, view - 60) : view], min(view, chance.choice([0, 1, 1, 2, 3])))
        listed = json.dumps({f"in{at}": each for at, each in enumerate(inputs)})
        write(root / f"views/{name}.yaml", f"dependsOn: {listed}\nshell: echo {view} > $OUTPUT/part-0\n")
    with running(args.drover, root) as daemon:
        seconds_until(lambda: not daemon.is_building(), 0.5)
        routes = ["graph", "graph?package=p12", "graph?q=v500", "graph?level=views"]
        daemon.time_page(dict.fromkeys(routes, ".node"))


def main() -> None:
    parts = {part.__name__: part for part in (save, partitions, graph)}
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--drover", default="build/drover")
    options.add_argument("--views", type=int, default=100)
    options.add_argument("--days", type=int, default=1000)
    options.add_argument("parts", nargs="*", choices=parts)
    args = options.parse_args()
    for name in args.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](args, Path(scratch))


if __name__ == "__main__":
    main()
