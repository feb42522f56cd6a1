"""The session server: `python -m drover_spark SOCKET`, in a folder of its own inside the session's.

It returns once the socket listens. In the background it serves until nobody holds a lock on the session's folder.
"""

import fcntl
import os
import socket
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import Any


class Server:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._starting = threading.Lock()
        self._cluster: Any = None

    def serve(self) -> None:
        while True:
            threading.Thread(target=self._answer, args=[self._listener.accept()[0]], daemon=True).start()

    def stop(self) -> None:
        if self._starting.acquire(blocking=False) and self._cluster:
            self._cluster.stop()

    def _start_cluster(self, *settings: Any) -> Any:
        from drover_spark.cluster import Cluster

        with self._starting:
            self._cluster = self._cluster or Cluster(*settings)
            return self._cluster

    def _answer(self, connection: socket.socket) -> None:
        with connection:
            from drover_host.engine import Engine

            from drover_spark.job import Job, explain

            engine = Engine(connection)
            job = Job(engine, self._start_cluster)
            with suppress(OSError):
                engine.serve(job, explain)
            engine.close()
        with self._starting:
            if not self._cluster or not self._cluster.is_running():
                os._exit(1)  # PySpark cannot start twice in one process; the next job starts a new server
        job.release()


def main(address: str) -> None:
    if missing := [name for name in ("pyspark", "pyarrow", "pandas") if not find_spec(name)]:
        sys.exit(f"{sys.executable} has no {missing[0]}")
    with suppress(FileNotFoundError):
        os.unlink(address)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    running = os.open("../running", os.O_CREAT | os.O_RDWR)
    fcntl.flock(running, fcntl.LOCK_SH)
    if os.fork():
        return
    os.setsid()

    server = Server(listener)
    threading.Thread(target=server.serve, daemon=True).start()
    folder = os.open("..", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    with suppress(FileNotFoundError):
        os.unlink(address)
    os.close(folder)
    try:
        server.stop()
    finally:
        os._exit(0)


main(sys.argv[1])
