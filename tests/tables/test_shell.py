"""`drover sql` on a terminal."""

import os
import pty
import select

from tables_case import TablesCase


class Shell(TablesCase):
    def setUp(self):
        super().setUp()
        self.terminal, other = pty.openpty()
        environment = {**os.environ, "HOME": str(self.root), "TERM": "dumb"}
        self.shell = self.start("sql", stdin=other, stdout=other, stderr=other, env=environment)
        self.addCleanup(os.close, self.terminal)
        os.close(other)
        self.read_until("sql> ")

    def read_until(self, phrase):
        text = b""
        while phrase.encode() not in text:
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], text)
            text += os.read(self.terminal, 4096)
        return text.decode().replace("\r", "")

    def type(self, line, prompt="sql> "):
        os.write(self.terminal, line.encode() + b"\n")
        return self.read_until(prompt)

    def test_a_session_outlives_mistakes_and_blocks_no_writer(self):
        self.type("CREATE TABLE t AS SELECT 'tea' AS item, 3 AS price;")
        self.type("CREATE TEMP MACRO twice(x) AS 2 * x;")
        self.assertIn("there is no table", self.type("FROM nothing;"))
        self.assertIn("item  price\n----  -----\ntea       3\n(1 row)\n", self.type("FROM t;"))
        self.sql("INSERT INTO t VALUES ('jam', 5); CREATE TABLE later AS SELECT 100 AS n")
        self.type("SELECT twice(sum(price)) + max(n)", ">> ")
        self.assertIn("116", self.type("FROM t, later;"))
        os.write(self.terminal, b"quit\n")
        self.assertEqual(self.shell.wait(60), 0)
