"""A PostgreSQL server of the tests' own, on loopback."""

import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from environments import CHECKOUT, programs_of

PASSWORD = "made-up-password"


class PostgresServer:
    def __enter__(self):
        self.programs = programs_of("postgres")
        self.folder = Path(tempfile.mkdtemp())
        self.account = {"cwd": self.folder}
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            self.leave_root()
        options = ["--no-sync", "-U", "tester", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale"]
        subprocess.run([self.programs / "initdb", *options, "data"], **self.account, check=True, stdout=subprocess.PIPE)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def leave_root(self):
        """PostgreSQL refuses root, and another user may not be able to enter the checkout."""
        nobody = pwd.getpwnam("nobody")
        self.account |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for path in (self.folder, self.folder / "password"):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        if not all(folder.stat().st_mode & 1 for folder in self.programs.parents):
            # An environment knows its own place, so it cannot be copied: it is installed again.
            shutil.copy(CHECKOUT / "dev", self.folder)
            shutil.copytree(CHECKOUT / "environments", self.folder / "environments")
            self.programs = programs_of("postgres", self.folder)

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", "-c", "TimeZone=UTC+5"]
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([self.programs / "postgres", *options], **self.account, stderr=log)
        deadline = time.monotonic() + 120
        while subprocess.run([self.programs / "pg_isready", "-q", "-d", self.url]).returncode:
            assert self.process.poll() is None and time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self):
        self.process.send_signal(2)  # its fast shutdown
        self.process.wait()

    def psql(self, *words):
        return [self.programs / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-d", self.url, *words]

    def run(self, sql):
        return subprocess.check_output(self.psql("-c", sql), text=True)

    def rows(self, query):
        rows = json.loads(self.run(f"SELECT coalesce(json_agg(t), '[]') FROM ({query}) t"))
        return [tuple(row.values()) for row in rows]
