"""A standalone master with two workers, all on loopback."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
import unittest
from contextlib import suppress
from pathlib import Path

from warm import EVERYTHING, ROOT, SPARK, SparkTest, wait_for

SETTINGS = """
spark.master.rest.enabled false
spark.executor.memory 512m
spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
spark.sql.shuffle.partitions 4
spark.sql.files.minPartitionNum 4
spark.sql.adaptive.coalescePartitions.enabled false
"""


def busy_executors(workers):
    """The children of these processes that have a task of drover's below them."""
    parents, tasks = {}, []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            name, _, rest = (process / "stat").read_text().partition("(")[2].rpartition(")")
            parents[int(process.name)] = int(rest.split()[1])
            tasks += [int(process.name)] * (name == "drover")
    for pid in tasks:
        while pid in parents and parents[pid] not in workers:
            pid = parents[pid]
        if pid in parents:
            yield pid


@unittest.skipUnless(EVERYTHING, "not part of the sample")
class ClusterTest(SparkTest):
    def setUp(self):
        super().setUp()
        self.write("cluster/spark-defaults.conf", SETTINGS)
        self.environment = {name: value for name, value in os.environ.items() if name != "DROVER_SPARK_SESSION"}
        self.environment.update(SPARK_CONF_DIR=str(self.folder / "cluster"), JAVA_HOME=str(SPARK / "lib/jvm"))
        self.environment["SPARK_DAEMON_JAVA_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        self.log = self.folder / "cluster/log"
        self.start("master.Master")
        self.master = wait_for(lambda: re.search(r"spark://127\.0\.0\.1:\d+", self.log.read_text()))[0]
        self.workers = [
            self.start("worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", self.folder / name, self.master)
            for name in ("cluster/first", "cluster/second")
        ]
        wait_for(lambda: self.log.read_text().count("Registering worker") == 2)

    def start(self, name, *options):
        launcher = next(SPARK.glob("lib/python3*/site-packages/pyspark/bin/spark-class"))
        command = [
            launcher,
            f"org.apache.spark.deploy.{name}",
            "--host",
            "127.0.0.1",
            "--port",
            "0",
            "--webui-port",
            "0",
        ]
        environment = self.environment | {"SPARK_HOME": str(launcher.parents[1])}
        with self.log.open("a") as log:
            process = subprocess.Popen([*command, *options], env=environment, stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def kill_an_executor(self, finished, killed):
        """In the middle of a task, once earlier ones have left their shuffled rows on the executors."""
        tasks, was_busy = 0, False
        while not finished.wait(0.02):
            busy = list(busy_executors([worker.pid for worker in self.workers]))
            tasks += bool(busy) and not was_busy
            was_busy = bool(busy)
            if busy and tasks > 3:
                os.kill(busy[0], signal.SIGKILL)
                return killed.set()

    def rows(self, project):
        views = json.loads(self.drover("-C", project, "views", "--json").stdout)["views"]
        return {
            view["view"]: sorted(self.drover("-C", project, "show", view["view"]).stdout.splitlines()) for view in views
        }

    def test_the_examples_give_the_same_rows_although_an_executor_is_killed(self):
        for example in sorted(path.parent for path in ROOT.glob("examples/*/drover.yaml")):
            with self.subTest(example.name):
                local, spark = (self.folder / engine / example.name for engine in ("local", "spark"))
                for copy in local, spark:
                    shutil.copytree(example, copy, ignore=shutil.ignore_patterns(".drover", "warehouse"))
                with open(spark / "drover.yaml", "a") as settings:
                    settings.write(f"engine: spark\nspark: {{spark.master: '{self.master}'}}\n")
                self.drover("-C", local, "materialize")

                finished, killed = threading.Event(), threading.Event()
                threading.Thread(target=self.kill_an_executor, args=[finished, killed]).start()
                before = self.log.read_text().count("Registered app")
                try:
                    self.drover("-C", spark, "materialize", env=self.environment)
                finally:
                    finished.set()
                self.assertEqual(self.rows(spark), self.rows(local))
                uses_spark = any("pig:" in view.read_text() for view in example.glob("views/*/*.yaml"))
                self.assertEqual(self.log.read_text().count("Registered app") - before, uses_spark)
                self.assertEqual(killed.is_set(), uses_spark)
