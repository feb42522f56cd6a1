"""Serves each connection on a thread of its own. The first one starts Spark."""

import os
import socket
import threading
from contextlib import suppress
from typing import Any

from drover_host.engine import Engine

from drover_spark.cluster import Cluster
from drover_spark.job import Job, explain


class Server:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._starting = threading.Lock()
        self._cluster: Cluster | None = None

    def serve(self) -> None:
        while True:
            threading.Thread(target=self._answer, args=[self._listener.accept()[0]], daemon=True).start()

    def stop(self) -> None:
        if self._starting.acquire(blocking=False) and self._cluster:
            self._cluster.stop()

    def _start_cluster(self, *settings: Any) -> Cluster:
        with self._starting:
            self._cluster = self._cluster or Cluster(*settings)
            return self._cluster

    def _answer(self, connection: socket.socket) -> None:
        engine = Engine(connection)
        job = Job(engine, self._start_cluster)
        with suppress(OSError):
            engine.serve(job, explain)
        engine.close()
        with self._starting:
            if not self._cluster or not self._cluster.is_running():
                os._exit(1)  # PySpark cannot start twice in one process; the next job starts a new server
        job.release()
