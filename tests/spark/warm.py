"""One Spark session for all tests of this folder."""

import atexit
import fcntl
import functools
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[2]
SPARK = ROOT / ".env/spark"
DROVER = os.environ.get("DROVER", ROOT / "build/drover")
EVERYTHING = os.environ.get("DROVER_SPARK_TESTS") != "sample"

# The tests' rows are few, so starting quickly matters more than running quickly.
SETTINGS = """
spark.master local[2]
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
"""


@functools.cache
def share_a_session():
    os.environ.update(DROVER_SPARK_PYTHON=str(SPARK / "bin/python"), SPARK_LOCAL_IP="127.0.0.1", TZ="UTC")
    if "DROVER_SPARK_SESSION" in os.environ:
        return
    folder = Path(tempfile.mkdtemp())
    (folder / "spark-defaults.conf").write_text(SETTINGS)
    os.environ.update(DROVER_SPARK_SESSION=str(folder), SPARK_CONF_DIR=str(folder), SPARK_DRIVER_MEMORY="1g")
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_SH)

    def stop():
        os.close(lock)
        with open(folder / "running", "a") as running:
            fcntl.flock(running, fcntl.LOCK_EX)
        shutil.rmtree(folder)

    atexit.register(stop)


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.005)
    return result


class SparkTest(unittest.TestCase):
    def setUp(self):
        share_a_session()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(dedent(text).lstrip("\n"))

    def drover(self, *words, status=0, env=None):
        done = subprocess.run([DROVER, *words], cwd=self.folder, env=env, capture_output=True, text=True, timeout=1800)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def pig(self, script, *options, engine="spark", status=0):
        self.write("script.pig", script)
        return self.drover("pig", "-x", engine, *options, "script.pig", status=status)

    def stored(self, name):
        return "".join(part.read_text() for part in sorted((self.folder / name).glob("part-*"))).splitlines()
