"""A project whose views lie over files that a test writes."""

import json
import subprocess

from pig.programs import DROVER, ProgramTest


class TableTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("drover.yaml", "")

    def view(self, name, **keys):
        self.write(f"views/t/{name}.yaml", json.dumps(keys))

    def source(self, fields, stored_as, data):
        (self.folder / "data").write_bytes(data.encode() if isinstance(data, str) else data)
        self.view("source", location="data", fields=fields, storedAs=stored_as)

    def drover(self, *words, status=0):
        return self.command(DROVER, *words, status=status)

    def rows(self, query="SELECT * FROM t.source"):
        return [line.split("\t") for line in self.drover("sql", query).stdout.splitlines()]

    def failure(self):
        return self.drover("sql", "SELECT * FROM t.source", status=1).stderr

    def pig_failure(self, script):
        """Pig's exit status differs with the moment of the failure."""
        done = subprocess.run([DROVER, "pig", "-e", script], cwd=self.folder, capture_output=True, text=True)
        self.assertGreater(done.returncode, 0, done.stderr)
        return done.stderr

    def parts(self, folder):
        return sorted((self.folder / folder).glob("part-*"))
