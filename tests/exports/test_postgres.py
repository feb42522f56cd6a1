import subprocess
from pathlib import Path

from export_case import AWKWARD, ExportCase
from postgres_server import PASSWORD, PostgresServer
from scheduler.project_case import is_alive

EXPORT = '{db: {postgres: "${secret.DB}", table: reports.daily}}'
ROWS = [("a", 1, "2024-01-01"), ("b", 2, "2024-01-01"), ("c", 3, "2024-01-02")]


class PostgresTest(ExportCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(PostgresServer())

    def setUp(self):
        super().setUp()
        self.env["DB"] = self.server.url
        self.server.run("SET client_min_messages = warning; DROP SCHEMA IF EXISTS reports CASCADE")
        self.exported(EXPORT)

    def table(self):
        return self.server.rows("SELECT k, n, day FROM reports.daily ORDER BY day, k")

    def test_a_partition_is_replaced_and_never_doubled(self):
        self.drover("materialize")
        self.assertEqual(self.table(), ROWS)
        self.assertEqual(self.ran("--reexport"), [])
        self.assertEqual(self.table(), ROWS)
        self.write("data/2024-01-01/part", "z\t9\n")
        self.write("data/2024-01-02/part", "filtered\t0\n")
        self.drover("materialize")
        self.assertEqual(self.table(), [("z", 9, "2024-01-01")])

    def test_every_type_arrives(self):
        (self.root / "views/s/out.yaml").unlink()
        self.all_types(EXPORT)
        self.drover("materialize", "s/types")
        columns = 'yes, big, sum, nan, price::text, date, "at", bytes, list, "order", empty, nothing, awkward'
        numbers = (True, 9007199254740993, 0.1 + 0.2, "NaN", "12345678901234567890.12")
        others = ("2024-01-31", "2024-01-31T02:00:00.123456-05:00", "\\x00ff", [1, None], {"a": "x"}, "", None, AWKWARD)
        self.assertEqual(self.server.rows(f"SELECT {columns} FROM reports.daily"), [numbers + others])

    def test_a_refused_row_leaves_the_old_ones(self):
        self.server.run(
            "CREATE SCHEMA reports; CREATE TABLE reports.daily (id serial, day date, n int CHECK (n < 5), k text)"
        )
        self.drover("materialize")
        self.write("data/2024-01-01/part", "fine\t4\nlarge\t5\n")
        self.write("data/2024-01-02/part", "d\t4\n")
        self.assertIn("violates check constraint", self.drover("materialize", status=1).stderr)
        self.assertEqual(self.table(), [*ROWS[:2], ("d", 4, "2024-01-02")])

    def test_a_missing_column_is_named_with_its_remedy(self):
        self.server.run('CREATE SCHEMA reports; CREATE TABLE reports.daily ("K" text, day date)')
        remedy = 'ALTER TABLE reports.daily ADD COLUMN "n" int'
        self.assertIn(remedy, self.drover("materialize", status=1).stderr)
        self.server.run(remedy)
        self.assertEqual(self.ran(), [])
        self.assertEqual(self.server.rows("SELECT count(*) FROM reports.daily"), [(3,)])

    def test_an_outage_fails_only_the_export(self):
        self.server.stop()
        try:
            entry = self.entries("materialize", status=1)["s/out/2024-01-01"]
        finally:
            self.server.start()
        self.assertEqual((entry["status"], entry["exports"][0]["status"]), ("materialized", "failed"))
        self.assertEqual(self.ran(), [])
        self.assertEqual(self.table(), ROWS)

    def test_a_killed_export_changes_nothing_and_is_done_again(self):
        self.drover("materialize")
        self.write("data/2024-01-01/part", "z\t9\n")
        with subprocess.Popen(self.server.psql(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
            print("BEGIN; SELECT k FROM reports.daily WHERE k = 'b' FOR UPDATE;", file=holder.stdin, flush=True)
            holder.stdout.readline()
            build = self.spawn("materialize")
            self.wait_until(lambda: self.server.rows("SELECT 1 FROM pg_locks WHERE NOT granted"))
            self.assertEqual(self.table(), ROWS)
            tasks = Path(f"/proc/{build.pid}/task").glob("*/children")
            workers = [pid for children in tasks for pid in children.read_text().split()]
            self.assertTrue(workers)
            build.kill()
            self.wait_until(lambda: not any(map(is_alive, workers)))
        self.assertEqual((self.table(), self.exports()), (ROWS, {"db": "pending"}))
        self.assertEqual(self.ran(), [])
        self.assertEqual(self.table(), [("z", 9, "2024-01-01"), ROWS[2]])

    def test_a_password_is_never_shown(self):
        for url in (self.server.url.replace("tester", "stranger"), self.server.url.replace(PASSWORD, PASSWORD + "%zz")):
            self.env["DB"] = url
            done = self.drover("materialize", status=1)
            self.assertRegex(done.stderr, "authentication failed|malformed")
            self.assertNotIn(PASSWORD, done.stdout + done.stderr + self.drover("logs").stdout)
        for path in (self.root / ".drover").glob("state.db*"):
            self.assertNotIn(PASSWORD.encode(), path.read_bytes())
