"""Runs Pig scripts in a folder of their own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from textwrap import dedent


class ScriptTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(dedent(text).lstrip("\n"))

    def pig(self, script, *options):
        self.write("script.pig", script)
        command = [os.environ["DROVER"], "pig", *options, "script.pig"]
        environment = {**os.environ, "TZ": "UTC"}
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120)

    def rows(self, script, *options):
        done = self.pig(script, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()

    def assert_fails(self, script, *phrases):
        done = self.pig(script)
        self.assertGreater(done.returncode, 0, done.stdout)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)
        return done.stderr
