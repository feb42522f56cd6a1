"""Runs the program in a project of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from textwrap import dedent

DROVER = os.environ["DROVER"]


class TablesCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.write("drover.yaml", "")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())

    def start(self, *words, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return self.enterContext(subprocess.Popen([DROVER, *words], cwd=self.root, text=True, **streams))

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, err)
        return out, err

    def drover(self, *words):
        """The lines that the command prints, with a bar for each tab."""
        return self.finish(self.start(*words))[0].replace("\t", "|").splitlines()

    def sql(self, text):
        return self.drover("sql", dedent(text))

    def pig(self, text):
        return self.drover("pig", "-e", dedent(text))

    def built(self):
        """Materializes all, and gives what ran."""
        views = json.loads("".join(self.drover("materialize", "--json")))["views"]
        return sorted(view["view"] for view in views if view["ran"])

    def refused(self, words, status, *phrases):
        err = self.finish(self.start(*words), status)[1]
        for phrase in phrases:
            self.assertIn(phrase, err)

    def data_files(self, folder):
        return sorted(path for path in (self.root / folder).rglob("part-*"))
