"""Random well-typed scripts run without an error, and give the same rows with and without the rewrites."""

import os

from cases.answers import canonical_rows, stored_text
from programs import ProgramTest
from random_scripts import Script

FIRST, COUNT = (int(number) for number in os.environ.get("SEEDS", "0+100").split("+"))


class RandomScriptTest(ProgramTest):
    def answers(self, script, folder, *options):
        stores = "".join(f"STORE {alias} INTO '{folder}/{alias}';\n" for alias in script.outputs)
        self.pig(f"rmf {folder}\n{script.text}{stores}", *options)
        return {alias: canonical_rows(stored_text(self.folder / folder / alias), set()) for alias in script.outputs}

    def test_rewrites_do_not_change_the_answer(self):
        with_rows = 0
        for seed in range(FIRST, FIRST + COUNT):
            script = Script(seed)
            for name, text in script.files.items():
                (self.folder / name).write_text(text)
            with self.subTest(seed=seed):
                plain = self.answers(script, "plain", "-Ddrover.rewrites=false", "--threads", "1")
                self.assertEqual(self.answers(script, "rewritten"), plain, script.text)
                with_rows += any(len(rows) > 1 for rows in plain.values())
        self.assertGreater(with_rows, COUNT * 0.6)
