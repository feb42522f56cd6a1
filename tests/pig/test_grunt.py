"""The shell, on a terminal."""

import os
import pty
import select
import signal
import subprocess

from programs import DROVER, ProgramTest


class GruntTest(ProgramTest):
    def start(self):
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", DROVER, "pig"],
            cwd=self.folder,
            env=self.environment | {"TERM": "xterm"},
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(other_end)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        self.type("")

    def type(self, keys, until="grunt> "):
        os.write(self.terminal, keys.encode())
        shown = ""
        while until not in shown:
            self.assertTrue(select.select([self.terminal], [], [], 120)[0], shown)
            shown += os.read(self.terminal, 65536).decode()
        return shown

    def enter(self, keys):
        """Gives what is shown up to the next prompt."""
        return self.type(keys + "\n", until="\ngrunt> ")

    def quit(self):
        os.write(self.terminal, b"quit\n")
        self.assertEqual(self.process.wait(timeout=120), 0)

    def test_statements_span_lines_and_mistakes_do_not_end_the_sitting(self):
        self.start()
        self.type("totals = LOAD 't.txt'\n", until=">> ")
        self.enter("AS (key:chararray, amount:int);")
        self.assertIn("did you mean 'amount'", self.enter("totals = FILTER totals BY amuont > 2;"))
        self.enter("STORE totals INTO 'o';")
        self.assertIn("o", self.names())
        self.assertIn("(b,3)", self.enter("DUMP totals"))
        self.quit()

    def test_ctrl_c_stops_a_statement_and_keeps_the_aliases(self):
        self.start()
        self.enter("t = LOAD 't.txt'; s = STREAM t THROUGH `seq 41 42 >&2; sleep 600`;")
        self.type("DUMP s\n", until="42\r\n")
        self.type("\x03")
        self.assertIn("(b,3)", self.enter("DUMP t"))
        self.quit()

    def test_tab_completes_and_history_outlives_the_sitting(self):
        self.start()
        self.enter("totals = LOAD 't.t\t' AS (key:chararray, amount:int);")
        self.enter("big = FILT\t tot\t BY amo\t > 2;")
        self.assertIn("(b,3)", self.enter("DUMP big"))
        self.enter("cat t.txt")
        self.quit()
        self.start()
        self.assertIn("b\t2", self.enter("\x10\x10"))
        self.quit()
