import re
import subprocess
import sys

from warm import EVERYTHING, ROOT, SparkTest

CASES = ROOT / "tests/cases"


def sample():
    """The first case of each file, and every thirtieth after it."""
    for path in CASES.glob("*.cases"):
        for name in re.findall(r"^=== (\S+)", path.read_text(), re.M)[::30]:
            yield re.escape(f"{path.stem}/{name}")


class CasesTest(SparkTest):
    def test_recorded_answers(self):
        pattern = "" if EVERYTHING else f"^({'|'.join(sample())})$"
        command = [sys.executable, CASES / "run.py", "-k", pattern, "--timeout", "600", "-x", "spark"]
        done = subprocess.run(command, capture_output=True, text=True)
        print(done.stdout)
        self.assertEqual(done.returncode, 0, done.stderr)
