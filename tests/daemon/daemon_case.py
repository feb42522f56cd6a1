"""A project in a temporary folder, with a daemon of its own on loopback."""

import http.client
import json
import os
import signal
import subprocess
import tempfile
import textwrap
import time
import unittest
from pathlib import Path
from urllib.parse import urlsplit

DROVER = os.environ["DROVER"]


class DaemonCase(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.write("drover.yaml", "")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))

    def read(self, name):
        path = self.root / name
        return path.read_text() if path.exists() else ""

    def data(self, view):
        return "".join(path.read_text() for path in sorted((self.root / "warehouse" / view).glob("part-*")))

    def shell_view(self, name, command, more=""):
        self.write(f"views/{name}.yaml", f"shell: {json.dumps(command)}\n{more}")

    def spawn(self, *words, **options):
        process = self.enterContext(subprocess.Popen([DROVER, "-C", self.root, *words], text=True, **options))
        self.addCleanup(process.kill)
        return process

    def drover(self, *words):
        return subprocess.run([DROVER, "-C", self.root, *words], capture_output=True, text=True, timeout=60)

    def start(self, *words, env=None):
        log = self.enterContext(open(self.root / ".log", "a"))  # noqa: SIM115
        words = ["daemon", "--port", "0", *words] + ([] if "--settle" in words else ["--settle", "0.1"])
        self.daemon = self.spawn(*words, stdout=subprocess.PIPE, stderr=log, env={**os.environ, **(env or {})})
        self.addCleanup(self.stop)
        self.link = self.daemon.stdout.readline().strip()
        self.assertTrue(self.link, self.read(".log"))
        card = json.loads(self.read(".drover/daemon.json"))
        self.url, self.token, self.port = card["url"], card["token"], urlsplit(card["url"]).port

    def stop(self):
        if self.daemon.poll() is None:
            self.daemon.send_signal(signal.SIGTERM)
        self.assertEqual(self.daemon.wait(30), 0, self.read(".log"))

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.addCleanup(connection.close)
        return connection

    def request(self, method, path, body=None, headers=None, connection=None):
        connection = connection or self.connect()
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, body, {name: value for name, value in headers.items() if value is not None})
        return connection.getresponse()

    def api(self, path, body=None, method=None, status=200):
        connection = self.connect()
        response = self.request(method or ("GET" if body is None else "POST"), f"/api/{path}", body, None, connection)
        text = response.read().decode()
        connection.close()
        self.assertEqual(response.status, status, text)
        return json.loads(text)

    def status(self, partition):
        return self.api(f"views/{partition}")["views"][0]["status"]

    def until(self, observe, expected=True):
        deadline = time.monotonic() + 30
        while (seen := observe()) != expected and time.monotonic() < deadline:
            time.sleep(0.03)
        self.assertEqual(seen, expected, self.read(".log"))

    def await_status(self, partition, status):
        self.until(lambda: self.status(partition), status)

    def metric(self, name):
        lines = self.request("GET", "/metrics").read().decode().splitlines()
        return next(int(line.split()[-1]) for line in lines if line.startswith(f"drover_{name} "))

    def after_a_pass(self):
        """Returns when the daemon has looked at everything anew, and done what it would."""
        for _ in range(2):
            before = self.metric("passes_total")
            (self.root / "drover.yaml").touch()
            self.until(lambda before=before: self.metric("passes_total") > before)
