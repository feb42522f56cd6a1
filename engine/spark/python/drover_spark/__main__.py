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

    # Arrow's own allocator crashes a process whose threads come and go, at least if one of those has loaded it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from drover_spark.server import Server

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
