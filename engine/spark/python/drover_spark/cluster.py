"""Starts and stops Spark."""

import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import drover_host
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

import drover_spark
from drover_spark.tasks import Program

_DEFAULTS = {"spark.log.level": "ERROR", "spark.ui.enabled": "false", "spark.sql.catalogImplementation": "in-memory"}
_ON_THIS_MACHINE = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


def _is_on_this_machine(master: str) -> bool:
    return master.startswith(("local", "spark://localhost:", "spark://127."))


class Cluster:
    def __init__(self, settings: dict[str, str], megabytes: int, program: str, libraries: Sequence[str]) -> None:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_DRIVER_MEMORY", f"{megabytes}m")
        if (bundled := Path(sys.prefix, "lib/jvm")).is_dir():
            os.environ["JAVA_HOME"] = str(bundled)
        if _is_on_this_machine(settings.get("spark.master", "local")):
            os.environ.setdefault("SPARK_LOCAL_HOSTNAME", "localhost")

        # What is given at launch shows in the list of processes, so file systems' keys come afterwards.
        at_launch = [(name, value) for name, value in settings.items() if not name.startswith("spark.hadoop.")]
        self._gateway = launch_gateway(SparkConf(loadDefaults=False).setAll(at_launch))
        conf = SparkConf(_jvm=self._gateway.jvm).setAll(list(settings.items()))
        master = conf.get("spark.master", "local")
        self.is_local = master.partition("[")[0] == "local"
        conf.set("spark.ui.showConsoleProgress", "false")
        for name, value in (_DEFAULTS | (_ON_THIS_MACHINE if _is_on_this_machine(master) else {})).items():
            conf.setIfMissing(name, value)
        if "spark.app.name" not in settings:
            conf.setAppName("drover")

        self._capturing = threading.Lock()
        self.context = SparkContext(conf=conf, gateway=self._gateway)
        self.session = SparkSession(self.context)
        self.program = Program(settings.get("spark.drover.program", program), shipped=False)
        for package in (drover_host, drover_spark):
            self.context.addPyFile(str(Path(package.__path__[0]).parent))
        if not self.is_local and "spark.drover.program" not in settings:
            self.program.shipped = True
            for file in (program, *libraries):
                self.context.addFile(file)

    def run_file_shell(self, session: Any, words: Sequence[str]) -> tuple[int, bytes, bytes]:
        """The status, output and errors of `hadoop fs`, which only prints to the JVM's own streams."""
        jvm = self._gateway.jvm
        line = self._gateway.new_array(jvm.String, len(words))
        for i, word in enumerate(words):
            line[i] = word
        shell = jvm.org.apache.hadoop.fs.FsShell(session._jsparkSession.sessionState().newHadoopConf())
        output, errors = jvm.java.io.ByteArrayOutputStream(), jvm.java.io.ByteArrayOutputStream()
        with self._capturing:
            usual_output, usual_errors = jvm.System.out, jvm.System.err
            jvm.System.setOut(jvm.java.io.PrintStream(output))
            jvm.System.setErr(jvm.java.io.PrintStream(errors))
            try:
                return shell.run(line), bytes(output.toByteArray()), bytes(errors.toByteArray())
            finally:
                jvm.System.setOut(usual_output)
                jvm.System.setErr(usual_errors)

    def has_executors(self) -> bool:
        return bool(self.is_local or self.context._jsc.sc().getExecutorMemoryStatus().size() > 1)  # one is the driver

    def is_running(self) -> bool:
        return self._gateway.proc.poll() is None and not self.context._jsc.sc().isStopped()

    def stop(self) -> None:
        if self._gateway.proc.poll() is None:
            self.context.stop()
            self._gateway.proc.stdin.close()
            self._gateway.proc.wait()
