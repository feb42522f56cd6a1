"""A project in a temporary folder, and the program run on it."""

import json
import os
import subprocess
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

DROVER = os.environ["DROVER"]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ProjectCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = self.scratch / "project"
        self.env = {}
        self.write("drover.yaml", "")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def edit(self, name, old, new):
        path = self.root / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def view(self, name, text):
        self.write(f"views/{name}.yaml", text)

    def shell(self, name, command, more=""):
        self.view(name, f"shell: {json.dumps(command)}\n{textwrap.dedent(more)}")

    def command(self, *words):
        return {"args": [DROVER, "-C", self.root, *words], "env": {**os.environ, **self.env}, "text": True}

    def drover(self, *words, status=0):
        done = subprocess.run(**self.command(*words), capture_output=True, timeout=300)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def spawn(self, *words):
        process = subprocess.Popen(**self.command(*words), stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def entries(self, *words, status=0):
        return {each["view"]: each for each in json.loads(self.drover(*words, "--json", status=status).stdout)["views"]}

    def ran(self, *words, status=0):
        return sorted(name for name, each in self.entries("materialize", *words, status=status).items() if each["ran"])

    def statuses(self, *patterns):
        return {name: each["status"] for name, each in self.entries("views", *patterns).items()}

    def reason(self, partition):
        return self.entries("views", partition)[partition]["reason"]

    def rows(self, pattern, *words):
        return self.drover("show", pattern, *words).stdout.splitlines()

    def data(self, folder):
        return "".join(path.read_text() for path in sorted((self.root / "warehouse" / folder).glob("[!._]*")))

    def mistake(self, *words):
        return self.drover(*(words or ["materialize"]), status=2).stderr

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.01)

    def wait_for_file(self, name):
        self.wait_until(lambda: (self.root / name).exists() and (self.root / name).read_text().endswith("\n"))
        return (self.root / name).read_text()

    def days(self, **rows):
        """The source s/raw, with a file for each day of January 2024: days(d01="a\\t1\\n")."""
        self.view("s/raw", "parameters: {day: date}\nlocation: data/${day}\nfields: {k: string, n: int}\n")
        for day, text in rows.items():
            self.write(f"data/2024-01-{day[1:]}/part", text)

    def daily(self, name, up="s/raw", condition="n > 0", more=""):
        """A Pig view that filters one day of another."""
        self.view(
            name,
            f"parameters: {{day: date}}\ndependsOn:\n  up: {up}/${{day}}\n{more}\npig: {{script: {name[2:]}.pig}}\n",
        )
        self.write(
            f"views/{name}.pig",
            f"a = LOAD '${{up.fullPath}}' AS (k:chararray, n:int);\nb = FILTER a BY {condition};\n"
            "STORE b INTO '${this.fullPath}';\n",
        )
