"""Runs the program in a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from textwrap import dedent

DROVER = os.environ["DROVER"]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = {**os.environ, "TZ": "UTC", "HOME": str(self.folder)}
        self.write("t.txt", "a\t1\nb\t2\nb\t3\n")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(dedent(text).lstrip("\n"))

    def command(self, *words, status=0, stdin=""):
        done = subprocess.run(
            words, cwd=self.folder, env=self.environment, input=stdin, capture_output=True, text=True, timeout=300
        )
        self.assertEqual(done.returncode, status, done.stderr[-2000:])
        return done

    def pig(self, script, *options, status=0):
        self.write("script.pig", script)
        return self.command(DROVER, "pig", *options, "script.pig", status=status)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())
