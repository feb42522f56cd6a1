"""What runs on the executors: each task hands its rows to the drover program. engine/spark/executor.h has the rest."""

import os
import socket
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from drover_host.engine import Engine
from drover_host.values import encode
from pyspark import AccumulatorParam, SparkFiles

from drover_spark.batches import arrow_schema, pack, unpack

FAILURE_MARK = "drover failed with "
_MOST_MESSAGES = 100
_NO_LAST_SPLIT = 2**62


class Messages(AccumulatorParam):  # type: ignore[misc]
    """Lines for the log, and files that were read, as the keys of a dict: a task that runs twice repeats none."""

    def zero(self, value: dict[Any, None]) -> dict[Any, None]:
        return {}

    def addInPlace(self, first: dict[Any, None], second: dict[Any, None]) -> dict[Any, None]:
        first.update((message, None) for message in second if message[0] != "log" or len(first) < _MOST_MESSAGES)
        return first


@dataclass
class Program:
    path: str
    shipped: bool  # with its libraries, as files of the job

    def start(self) -> tuple["subprocess.Popen[bytes]", Engine]:
        path, environment = self.path, dict(os.environ)
        if self.shipped:
            path = SparkFiles.get(os.path.basename(path))
            folders = [os.path.dirname(path), environment.get("LD_LIBRARY_PATH")]
            environment["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
        ours, theirs = socket.socketpair()
        with theirs:
            return subprocess.Popen([path, "spark-task"], stdin=theirs.fileno(), stdout=2, env=environment), Engine(
                ours
            )


@dataclass
class Step:
    program: Program
    task: bytes
    columns: tuple[tuple[str, str], ...]
    messages: Any
    splits: int = 0
    tasks: int = 0  # if the step loads, its input is each task's number

    def __call__(self, batches: Iterator[Any]) -> Iterator[Any]:
        if not self.tasks:
            yield from self._run(batches, 0, 0)
            return
        for number in (number for batch in batches for number in batch.column(0).to_pylist()):
            end = _NO_LAST_SPLIT if number + 1 == self.tasks else self.splits * (number + 1) // self.tasks
            yield from self._run(iter([]), self.splits * number // self.tasks, end)

    def _run(self, batches: Iterator[Any], first: int, end: int) -> Iterator[Any]:
        schema = arrow_schema(self.columns)
        process, engine = self.program.start()
        try:
            engine.send("run", self.task, first, end)
            while message := engine.receive():
                verb, *values = message
                if verb == "done":
                    return
                if verb == "failed":
                    raise RuntimeError(f"{FAILURE_MARK}{encode(values).hex()};")
                if verb == "rows":
                    yield unpack(schema, values[0], values[1:])
                elif verb in ("log", "input"):
                    self.messages.add({(verb, bytes(values[0])): None})
                elif (batch := next(batches, None)) is None:
                    engine.send("end")
                else:
                    engine.send("rows", *pack(batch))
        finally:
            engine.close()
            try:
                process.wait(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()
        raise RuntimeError(f"drover ended with status {process.returncode} on an executor")
