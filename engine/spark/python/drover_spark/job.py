"""One connection: the views of one plan, in a SQL session of their own. engine/spark/connection.h has the requests."""

import itertools
import math
import os
import re
import threading
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from drover_host.engine import Engine
from drover_host.values import decode
from pyspark import StorageLevel
from pyspark.errors import AnalysisException

from drover_spark.batches import pack
from drover_spark.cluster import Cluster
from drover_spark.tasks import FAILURE_MARK, Messages, Step

_FEWEST_ROWS_IN_A_TASK = 200_000
_MOST_ROWS_IN_A_TASK = 4_000_000
_PROGRESS_SECONDS = 0.5
_PATIENT_TICKS = 60
_NOT_SHARED, _CACHED, _FIXED = range(3)


class QueryMistake(Exception):
    """In a query that a user wrote."""


class Job:
    def __init__(self, engine: Engine, start_cluster: Callable[..., Cluster]) -> None:
        self._engine = engine
        self._start_cluster = start_cluster
        self._group = f"drover-{uuid.uuid4()}"
        self._cached: list[Any] = []

    def configure(self, settings: dict[str, str], pinned: dict[str, str], *launch: Any) -> tuple[()]:
        self._cluster = self._start_cluster(settings, *launch)
        self._spark = self._cluster.session.newSession()
        self._messages = self._cluster.context.accumulator({}, Messages())
        if self._cluster.is_local and not self._cluster.context.getConf().contains("spark.sql.shuffle.partitions"):
            self._spark.conf.set("spark.sql.shuffle.partitions", 4 * self._cluster.context.defaultParallelism)
        for name, value in pinned.items():
            self._spark.conf.set(name, value)
        return ()

    def view(self, name: str, sharing: int, query: str) -> tuple[()]:
        return self._define(name, sharing, self._spark.sql(query))

    def files(self, name: str, paths: Sequence[str], form: str) -> tuple[()]:
        frame = self._spark.read.format(form).option("recursiveFileLookup", "true").load(list(paths))
        columns = {"text": ["CAST(value AS BINARY)"], "binaryFile": ["content", "path"]}.get(form, ["*"])
        return self._define(name, _NOT_SHARED, frame.selectExpr(*columns))

    def load(self, name: str, sharing: int, task: bytes, columns: Any, splits: int, rows: int) -> tuple[()]:
        cores = self._cluster.context.defaultParallelism
        waves = math.ceil(rows / _MOST_ROWS_IN_A_TASK / cores)
        fewest = int(self._spark.conf.get("spark.sql.files.minPartitionNum", None) or 1)
        tasks = max(1, min(splits, max(fewest, min(waves * cores, rows // _FEWEST_ROWS_IN_A_TASK))))
        step = Step(self._cluster.program, task, columns, self._messages, splits, tasks)
        return self._define(name, sharing, _mapped(self._spark.range(0, tasks, 1, tasks), step))

    def step(self, name: str, sharing: int, task: bytes, columns: Any, query: str) -> tuple[()]:
        step = Step(self._cluster.program, task, columns, self._messages)
        return self._define(name, sharing, _mapped(self._spark.sql(query), step))

    def fetch(self, query: str) -> tuple[()]:
        for batch in self._watched(self._spark.sql(query).toArrow).to_batches():
            self._engine.send("rows", *pack(batch))
        return ()

    def write(self, query: str, path: str, form: str, options: dict[str, str], is_users: bool) -> tuple[()]:
        try:
            self._watched(lambda: self._spark.sql(query).write.format(form).options(**options).save(path))
        except AnalysisException as error:
            raise QueryMistake(str(error).strip()) if is_users else error from None
        return ()

    def shell(self, words: Sequence[str]) -> tuple[int, bytes, bytes]:
        return self._cluster.run_file_shell(self._spark, words)

    def sees(self, folder: str) -> tuple[bool]:
        """Whether the executors have this folder too."""
        if self._cluster.is_local:
            return (True,)
        context = self._cluster.context
        probe = context.parallelize([folder] * context.defaultParallelism).map(os.path.isdir)
        return (all(self._watched(probe.collect)),)

    def release(self) -> None:
        for frame in self._cached:
            frame.unpersist()

    def _define(self, name: str, sharing: int, frame: Any) -> tuple[()]:
        if sharing == _CACHED:
            self._cached.append(frame.persist())
        elif sharing == _FIXED:
            copies = StorageLevel.MEMORY_AND_DISK if self._cluster.is_local else StorageLevel.MEMORY_AND_DISK_2
            frame = self._watched(partial(frame.localCheckpoint, storageLevel=copies))
        frame.createTempView(name)
        return ()

    def _watched(self, action: Callable[[], Any]) -> Any:
        """Reports progress meanwhile. When that fails, drover has gone, and the action is cancelled."""
        context, finished = self._cluster.context, threading.Event()

        def watch() -> None:
            for tick in itertools.count(1):
                if finished.wait(_PROGRESS_SECONDS):
                    return
                try:
                    if tick == _PATIENT_TICKS and not self._cluster.has_executors():
                        self._engine.send("log", "waiting for Spark to find room for an executor")
                    self._engine.send("progress", self._progress())
                except OSError:
                    context.cancelJobGroup(self._group)

        context.setJobGroup(self._group, "drover", interruptOnCancel=True)
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            return action()
        finally:
            finished.set()
            watcher.join()
            messages, self._messages.value = self._messages.value, {}
            for message in messages:
                self._engine.send(*message)

    def _progress(self) -> float:
        """Of the stages that have been planned so far."""
        tracker = self._cluster.context.statusTracker()
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(self._group)))
        stages = list(filter(None, (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds)))
        return float(sum(stage.numCompletedTasks for stage in stages) / (1 + sum(stage.numTasks for stage in stages)))


def _mapped(frame: Any, step: Step) -> Any:
    return frame.mapInArrow(step.__call__, ", ".join(f"`{name}` {kind}" for name, kind in step.columns))


def explain(error: BaseException) -> tuple[Any, ...]:
    """The values of `failed`: an executor's own if that is the cause."""
    definition, environment = 0, 2
    if found := re.search(FAILURE_MARK + "([0-9a-f]+);", str(error)):
        data = bytes.fromhex(found[1])
        return tuple(decode(data, 0, len(data)))
    if isinstance(error, AnalysisException | QueryMistake):
        first = str(error).strip().partition("\n")[0]
        line = re.search(r"line (\d+),? pos", first) if isinstance(error, QueryMistake) else None
        return definition, first.partition(" SQLSTATE")[0], "", "", int(line[1]) if line else 0, 0
    lines = [
        line
        for line in str(error).splitlines()
        if line.strip() and not line.startswith(("\t", "An error occurred while"))
    ]
    summary = lines[0].removeprefix(": ") if lines else type(error).__name__
    return environment, f"Spark failed: {summary}", "\n".join(lines[1:20])
