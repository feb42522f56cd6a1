"""The daemon rebuilds what goes stale, and nothing else."""

import json
import os
import shutil
import signal
import subprocess
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from daemon_case import DaemonCase

COUNTED = "echo run >> .runs; "
HANGS = "echo $$ > .pid; echo started; while [ ! -e .go ]; do sleep 0.05; done; echo done > $OUTPUT/part-0"


class Watching(DaemonCase):
    def add_logs(self):
        self.write("views/a/raw.yaml", "parameters: {day: date}\nlocation: data/logs/${day}")
        more = "parameters: {day: date}\ndependsOn: {raw: 'a/raw/${day}'}"
        self.shell_view("a/copy", COUNTED + "cat $raw/* > $OUTPUT/part-0", more)

    def test_a_saved_script_is_rebuilt_and_a_comment_is_not(self):
        self.write("data/n.txt", "1\n2\n3\n")
        self.write("views/a/big.yaml", "pig: {script: big.pig}")
        script = "a = LOAD 'data/n.txt' AS (n:int); b = FILTER a BY n > %d; STORE b INTO '${this.fullPath}';"
        self.write("views/a/big.pig", script % 1)
        self.start()
        self.until(lambda: self.data("a/big"), "2\n3\n")
        self.write("views/a/big.pig", script % 2)
        self.until(lambda: self.data("a/big"), "3\n")
        self.write("views/a/big.pig", "-- why\n" + script % 2)
        self.after_a_pass()
        self.assertEqual(len(self.api("history/a/big")["runs"]), 2)
        self.write("data/n.txt", "7\n")
        self.until(lambda: self.data("a/big"), "7\n")

    def test_new_deliveries_and_views_are_picked_up_with_or_without_inotify(self):
        self.add_logs()
        for day, words in [("2024-01-01", []), ("2024-01-02", ["--poll"])]:
            self.start(*words)
            self.after_a_pass()
            self.write(f"data/logs/{day}/x.txt", "hello\n")
            self.until(lambda day=day: self.data(f"a/copy/day={day}"), "hello\n")
            self.shell_view(f"new{day[-1]}/view", "echo new > $OUTPUT/part-0")
            self.until(lambda day=day: self.data(f"new{day[-1]}/view"), "new\n")
            self.stop()

    def test_a_file_is_not_read_while_its_writer_has_it_open(self):
        self.add_logs()
        self.write("data/logs/2024-01-01/x.txt", "old\n")
        self.start()
        self.until(lambda: self.data("a/copy/day=2024-01-01"), "old\n")
        with open(self.root / "data/logs/2024-01-01/x.txt", "w", buffering=1) as file:
            file.write("first half\n")
            time.sleep(0.3)
            self.after_a_pass()
            self.assertEqual(self.data("a/copy/day=2024-01-01"), "old\n")
            file.write("second half\n")
        self.until(lambda: self.data("a/copy/day=2024-01-01"), "first half\nsecond half\n")
        self.assertEqual(self.read(".runs"), "run\n" * 2)

    def test_an_input_that_changes_during_the_run_is_read_again(self):
        self.write("data/n.txt", "old\n")
        self.shell_view("a/v", "cat data/n.txt > $OUTPUT/part-1; " + HANGS, "inputs: [data/n.txt]")
        self.start()
        self.until(lambda: self.read(".pid") != "")
        self.write("data/n.txt", "new\n")
        self.write(".go", "")
        self.until(lambda: self.data("a/v"), "done\nnew\n")

    def test_an_imported_macro_and_a_var_are_watched(self):
        macro = "DEFINE scale(r) RETURNS s { $s = FOREACH $r GENERATE n * %d; };"
        self.write("lib/scale.pig", macro % 2)
        self.write("data/n.txt", "1\n2\n")
        self.write("drover.yaml", "vars: {least: 1}")
        self.write("views/a/v.yaml", "pig: {script: v.pig}")
        self.write(
            "views/a/v.pig",
            """
            IMPORT 'lib/scale.pig';
            a = LOAD 'data/n.txt' AS (n:int); b = FILTER a BY n >= $least; c = scale(b);
            STORE c INTO '${this.fullPath}';
            """,
        )
        self.start()
        self.until(lambda: self.data("a/v"), "2\n4\n")
        self.write("lib/scale.pig", macro % 3)
        self.until(lambda: self.data("a/v"), "3\n6\n")
        self.write("drover.yaml", "vars: {least: 2}")
        self.until(lambda: self.data("a/v"), "6\n")

    def test_published_data_that_is_deleted_comes_back(self):
        self.shell_view("a/v", "echo 1 > $OUTPUT/part-0")
        self.start()
        self.await_status("a/v", "materialized")
        shutil.rmtree(self.root / "warehouse/a/v")
        self.until(lambda: self.data("a/v"), "1\n")

    def test_the_last_good_definitions_stay_while_one_is_broken(self):
        self.add_logs()
        self.start()
        self.after_a_pass()
        good = self.read("views/a/copy.yaml")
        self.write("views/a/copy.yaml", good + "\nfeilds: {}")
        self.until(lambda: len(self.api("status")["problems"]), 1)
        self.assertIn("views/a/copy.yaml:4", self.read(".log"))
        self.write("data/logs/2024-01-01/x.txt", "hello\n")
        self.until(lambda: self.data("a/copy/day=2024-01-01"), "hello\n")
        refused = self.drover("materialize")
        self.assertEqual(refused.returncode, 2)
        self.assertIn("did you mean 'fields'", refused.stderr)
        self.write("views/a/copy.yaml", good)
        self.until(lambda: self.api("status")["problems"], [])

    def test_an_idle_daemon_does_not_look_again(self):
        self.shell_view("a/good", "echo 1 > $OUTPUT/part-0")
        self.shell_view("a/bad", COUNTED + "exit 1")
        self.start()
        self.await_status("a/bad", "failed")
        self.after_a_pass()

        def rests():
            before = self.metric("passes_total")
            time.sleep(0.7)
            return self.metric("passes_total") == before

        self.until(rests)
        self.assertEqual(self.read(".runs"), "run\n")


class Notifying(DaemonCase):
    def events(self):
        return [(event["event"], event["view"]) for event in map(json.loads, self.read(".events").splitlines())]

    def test_a_failure_and_its_recovery_are_told_once_each(self):
        posted = []

        class Hook(BaseHTTPRequestHandler):
            def do_POST(self):
                posted.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))["event"]))
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        hook = self.enterContext(HTTPServer(("127.0.0.1", 0), Hook))
        Thread(target=hook.serve_forever, args=[0.05], daemon=True).start()
        self.addCleanup(hook.shutdown)
        address = f"http://127.0.0.1:{hook.server_port}/${{secret.HOOK}}"
        self.write("drover.yaml", f"notify: {{command: 'cat >> .events', webhook: '{address}'}}")
        self.shell_view("a/v", "exit 3")
        self.start(env={"HOOK": "k3y-k3y"})
        self.until(self.events, [("failed", "a/v")])
        self.stop()
        self.start(env={"HOOK": "k3y-k3y"})
        self.after_a_pass()
        self.shell_view("a/v", "echo 1 > $OUTPUT/part-0")
        self.until(lambda: posted, [("/k3y-k3y", "failed"), ("/k3y-k3y", "recovered")])
        self.assertEqual(self.events(), [("failed", "a/v"), ("recovered", "a/v")])

    def test_a_partition_becomes_overdue_by_the_clock_alone(self):
        now = datetime.now(UTC)
        day = (now - timedelta(days=1)).date()
        due = int(now.timestamp()) % 86400 + 3
        self.write("drover.yaml", "notify: {command: 'cat >> .events'}")
        self.write(
            "views/a/raw.yaml",
            f"parameters: {{day: {{type: date, from: {day}, to: {day}}}}}\nlocation: data/${{day}}\ndue: {due}s",
        )
        self.start()
        self.until(self.events, [("overdue", f"a/raw/{day}")])


class Steering(DaemonCase):
    def is_running(self):
        return os.path.exists(f"/proc/{self.read('.pid').strip() or 'none'}/cwd")

    def test_commands_print_the_same_through_the_daemon(self):
        self.shell_view("a/good", "echo 1 > $OUTPUT/part-0")
        self.shell_view("a/bad", "exit 3")

        def outputs():
            commands = [["materialize", "a/good"], ["materialize", "a/bad"], ["materialize", "a/god"], ["views"]]
            return [(done.returncode, done.stdout) for done in (self.drover(*words) for words in commands)]

        self.drover("materialize")
        alone = outputs()
        self.start()
        self.after_a_pass()
        self.assertEqual(outputs(), alone)
        self.assertEqual([code for code, _ in alone], [0, 1, 2, 0])
        self.assertEqual(self.drover("materialize", "--var", "a=b").returncode, 2)

    def test_commands_use_the_daemons_secrets_which_no_answer_shows(self):
        self.write("views/a/v.yaml", "shell: {command: 'echo password $P; exit 1', env: {P: '${secret.P}'}}")
        self.start(env={"P": "hunter2hunter2"})
        done = self.drover("materialize")
        self.assertEqual(done.returncode, 1, done.stderr)
        answers = [json.dumps(self.api(path)) for path in ["views", "logs/a/v", "history/a/v", "changes/a/v"]]
        self.assertIn("password", answers[1])
        self.assertNotIn("hunter2", "".join(answers) + done.stderr + self.read(".log"))

    def test_a_pause_holds_across_a_restart_until_resumed(self):
        self.shell_view("a/v", "echo 1 > $OUTPUT/part-0")
        self.assertEqual(self.drover("pause").returncode, 1)
        self.start()
        self.await_status("a/v", "materialized")
        self.assertEqual(self.drover("pause", "a/*").returncode, 0)
        self.shell_view("a/v", "echo 2 > $OUTPUT/part-0")
        self.stop()
        self.start()
        self.after_a_pass()
        self.assertEqual((self.data("a/v"), self.status("a/v")), ("1\n", "waiting"))
        self.assertEqual(self.drover("resume", "a/v").returncode, 0)
        self.until(lambda: self.data("a/v"), "2\n")

    def test_a_cancelled_run_ends_and_stays_ended(self):
        self.shell_view("a/v", COUNTED + HANGS)
        self.start()
        self.until(lambda: "started" in self.api("logs/a/v")["text"])
        self.assertEqual(self.status("a/v"), "transforming")
        self.assertEqual(self.drover("cancel", "a/v").returncode, 0)
        self.until(self.is_running, False)
        self.after_a_pass()
        self.assertEqual((self.read(".runs"), self.data("a/v")), ("run\n", ""))

    def test_a_rollback_is_not_undone(self):
        self.shell_view("a/v", "echo 1 > $OUTPUT/part-0")
        self.start()
        self.until(lambda: self.data("a/v"), "1\n")
        self.shell_view("a/v", "echo 2 > $OUTPUT/part-0")
        self.until(lambda: self.data("a/v"), "2\n")
        self.api("rollback/a/v", {})
        self.after_a_pass()
        self.assertEqual(self.data("a/v"), "1\n")

    def test_ctrl_c_cancels_a_command_in_the_daemon(self):
        self.write(".go", "")
        self.shell_view("a/v", HANGS)
        self.start()
        self.await_status("a/v", "materialized")
        (self.root / ".go").unlink()
        client = self.spawn("materialize", "--force", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.until(self.is_running)
        client.send_signal(signal.SIGINT)
        self.assertNotEqual(client.wait(30), 0)
        self.until(self.is_running, False)

    def test_sigterm_ends_the_running_build_and_the_next_daemon_redoes_it(self):
        self.shell_view("a/v", HANGS)
        self.start()
        self.until(self.is_running)
        self.assertIn("already running", self.drover("daemon", "--port", "0").stderr)
        self.stop()
        self.until(self.is_running, False)
        self.assertFalse((self.root / ".drover/daemon.json").exists())
        self.write(".go", "")
        self.start()
        self.until(lambda: self.data("a/v"), "done\n")

    def test_commands_and_queries_at_once_build_each_partition_once(self):
        self.start()
        self.shell_view("a/v", COUNTED + "echo $n > $OUTPUT/part-0", "parameters: {n: {type: int, from: 1, to: 20}}")
        clients = [
            self.spawn(name, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            for name in ["materialize", "views", "history"] * 2
        ]
        self.assertEqual([client.wait(60) for client in clients], [0] * 6)
        self.assertEqual(self.read(".runs"), "run\n" * 20)
        self.until(lambda: self.api("status")["counts"], {"materialized": 20})

    def test_a_killed_daemons_scripts_end_with_it(self):
        self.shell_view("a/v", HANGS)
        self.start()
        self.until(self.is_running)
        self.daemon.kill()
        self.daemon.wait()
        self.until(self.is_running, False)
        self.write(".go", "")
        self.start()
        self.until(lambda: self.data("a/v"), "done\n")

    def test_a_killed_daemon_is_in_nobodys_way(self):
        self.shell_view("a/v", "echo 1 > $OUTPUT/part-0")
        self.start()
        self.daemon.kill()
        self.daemon.wait()
        self.assertEqual(self.drover("materialize").returncode, 0)
        self.start()
        self.await_status("a/v", "materialized")
