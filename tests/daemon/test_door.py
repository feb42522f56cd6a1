"""Who gets in, and what bad requests get."""

import http.client
import re
import socket
import ssl
import subprocess

from daemon_case import DaemonCase


class Door(DaemonCase):
    def code(self, path="/api/views", method="GET", body=None, **headers):
        return self.request(method, path, body, headers).status

    def raw(self, request):
        connection = self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=30))
        connection.sendall(request)
        return connection

    def test_every_described_path_exists_and_needs_the_token(self):
        self.start()
        self.assertEqual((self.root / ".drover/daemon.json").stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.link, f"{self.url}/#token={self.token}")
        self.assertNotIn(self.token, self.read(".drover/daemon.log"))
        description = self.request("GET", "/api/openapi.yaml").read().decode().split("\ncomponents:")[0]
        checked = 0
        for path, block in re.findall(r"^  (/\S+):\n((?:    .*\n)+)", description, re.M):
            for method in re.findall(r"^    (get|put|post):", block, re.M):
                with self.subTest(method=method, path=path):
                    target = re.sub(r"\{\w+\}", "x", path)
                    for token in (None, "Bearer wrong", f"Bearer {self.token}x"):
                        self.assertEqual(
                            self.code(target, method.upper(), Authorization=token), 200 if path == "/healthz" else 401
                        )
                    self.assertIn(self.code(target, method.upper()), (200, 400, 403))
                    checked += 1
        self.assertGreater(checked, 25)

    def test_host_and_origin_are_checked(self):
        self.start("--name", "drover.test")
        for host, expected in [("localhost:1", 200), ("drover.test", 200), ("other.test", 403), ("a, b", 400)]:
            self.assertEqual(self.code(Host=host), expected, host)
        self.assertEqual(self.code("/", Host="other.test"), 403)
        for origin, expected in [
            (self.url, 200),
            ("http://other.test", 403),
            ("http://127.0.0.1:1", 403),
            ("null", 403),
        ]:
            self.assertEqual(self.code("/api/pause", "POST", Origin=origin), expected, origin)

    def test_tls(self):
        certificate, key = self.root / ".cert", self.root / ".key"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        make += " -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
        self.start("--tls-cert", certificate, "--tls-key", key, env={"DROVER_TOKEN": "a-token-of-our-own"})
        self.assertEqual((self.url[:8], self.token), ("https://", "a-token-of-our-own"))
        with self.assertRaises((OSError, http.client.HTTPException)):
            self.code()
        secure = http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=ssl.create_default_context(cafile=certificate)
        )
        self.addCleanup(secure.close)
        self.assertIn(b'"views"', self.request("GET", "/api/views", connection=secure).read())
        self.assertEqual(self.drover("pause").returncode, 0)

    def test_bad_requests_leave_it_serving(self):
        self.start()
        head = f"Host: localhost\r\nAuthorization: Bearer {self.token}\r\n".encode()
        post = b"POST /api/editor/check HTTP/1.1\r\n" + head
        for request, expected in [
            (b"\x00\xff nonsense\r\n\r\n", 400),
            (b"GET / HTTP/1.1\r\nX: " + b"x" * 100_000, 431),
            (post + b"Content-Length: 99999999999\r\n\r\n", 413),
            (post + b"Transfer-Encoding: chunked\r\n\r\nfffffff\r\n", 413),
            (post + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400),
            (post + b"Content-Length: 200000\r\n\r\n" + b"[" * 100_000 + b"]" * 100_000, 400),
            (b"GET /api/views/%00 HTTP/1.1\r\n" + head + b"\r\n", 400),
            (b"GET /api/views?limit=-1 HTTP/1.1\r\n" + head + b"\r\n", 400),
            (b"DELETE /api/views HTTP/1.1\r\n" + head + b"\r\n", 405),
        ]:
            self.assertEqual(self.raw(request).recv(12), b"HTTP/1.1 %d" % expected, request[:60])
        for _ in range(300):
            self.raw(b"GET / HT")
        self.assertEqual(self.code(), 200)

    def test_a_value_of_the_wrong_kind_is_refused(self):
        self.shell_view("a/a_view_with_a_long_name", "echo 1 > $OUTPUT/part-0")
        self.assertEqual(self.drover("daemon", "--port", "0", "--settle", "soon").returncode, 2)
        self.start()
        view, text = "a/a_view_with_a_long_name", "a text too long to be kept inline"
        for path in ["rows", "history", "views"]:
            self.api(f"{path}/{view}?limit=many", status=400)
        self.api(f"materialize/{view}?force=perhaps", {}, status=400)
        for path in ["editor/check", "editor/illustrate", "editor/run"]:
            self.api(path, {"language": text, "text": 5}, status=400)
            self.api(path, "[1]", status=400)
        self.api("files/scripts/q.sql", {"text": text, "version": 5}, "PUT", 400)
        self.api("import", {"upload": [text]}, status=400)
        self.await_status(view, "materialized")

    def test_only_scripts_and_definitions_are_served_or_written(self):
        self.write("notes.sql", "private")
        (self.root / "scripts").mkdir()
        (self.root / "scripts/up").symlink_to(self.root.parent)
        (self.root / "scripts/gone.sql").symlink_to(self.root.parent / f"{self.root.name}.sql")
        self.start()
        outside = [f"scripts/up/{self.root.name}.sql", "scripts/gone.sql", f"{self.root}/notes.sql"]
        for name in [
            "drover.yaml",
            ".drover/daemon.json",
            "scripts/../notes.sql",
            "scripts/%2e%2e/notes.sql",
            *outside,
        ]:
            self.api(f"files/{name}", status=403)
            self.api(f"files/{name}", {"text": "x"}, "PUT", 403)
        self.api("uploads/..%2Fx", "x", "PUT", 400)
        self.api("import/preview", {"upload": "../daemon.json"}, status=400)
