"""What the API answers."""

import json
import os

from daemon_case import DaemonCase

LOAD = "t = LOAD 'fines' USING org.apache.hive.hcatalog.pig.HCatLoader();\n"


class Views(DaemonCase):
    def test_status_is_paged_filtered_and_changed(self):
        days = "parameters: {day: {type: date, from: 2023-12-30, to: 2024-01-02}}"
        self.shell_view("a/v", "[ $day != 2024-01-01 ]; echo x > $OUTPUT/part-0", days + "\nfields: {x: string}")
        self.start()
        self.until(lambda: self.api("status")["counts"], {"materialized": 3, "failed": 1})
        page = self.api("views/a/v?status=materialized&order=desc&offset=1&limit=1")
        self.assertEqual((page["total"], page["views"][0]["view"]), (3, "a/v/2023-12-31"))
        self.assertEqual(self.api("views?status=materialized,failed&limit=0"), {"views": [], "total": 4})
        self.assertEqual(self.metric('partitions{view="a/v",status="failed"}'), 1)
        self.assertEqual(self.metric('runs_total{outcome="materialized"}'), 3)
        calendar = self.api("calendar/a/v")
        self.assertEqual(calendar["years"], ["2023", "2024"])
        self.assertEqual([each["status"] for each in calendar["periods"]], ["failed", "materialized"])
        rows = self.api("rows/a/v/2023-12-30..2023-12-31?limit=1")
        self.assertEqual((rows["rows"], rows["more"]), ([["x", "2023-12-30"]], True))
        self.assertIn("did you mean", self.api("views/a/w", status=400)["detail"])

        self.api("pause", {})
        self.assertEqual(self.api("invalidate/a/v/2024-01-02", {})["views"][0]["status"], "stale")
        [built] = self.api("materialize/a/v/2024-01-02", {})["views"]
        self.assertEqual((built["view"], built["status"], built["ran"]), ("a/v/2024-01-02", "materialized", True))
        self.assertEqual(self.status("a/v/2024-01-02"), "materialized")
        (self.root / "views/a/v.yaml").unlink()
        self.until(lambda: self.api("status")["counts"], {})

    def test_events_follow_a_build(self):
        self.start()
        stream = self.request("GET", "/api/events")
        self.after_a_pass()
        self.shell_view("a/v", "sleep 0.3; echo 1 > $OUTPUT/part-0")
        seen = []
        while "materialized" not in seen:
            line = stream.readline().decode()
            seen += [each["status"] for each in json.loads(line[5:])["views"]] if line.startswith("data:") else []
        self.assertIn("transforming", seen)


class Editor(DaemonCase):
    def setUp(self):
        super().setUp()
        self.start()
        self.api("uploads/f.csv", "camera,fine\na,1", "PUT")
        self.api("uploads/f.csv?offset=15", "00\na,50\nb,\n", "PUT")
        preview = self.api("import/preview", {"upload": "f.csv"})
        self.assertEqual(preview["rows"], [["a", "100"], ["a", "50"], ["b", None]])
        columns = [{"name": "place", "type": "string"}, {"name": "fine", "type": "bigint"}]
        self.assertEqual(
            self.api("import", {"upload": "f.csv", "table": "fines", "columns": columns}), {"view": "default/fines"}
        )

    def run_script(self, language, text, **more):
        response = self.request("POST", "/api/editor/run", {"language": language, "text": text, **more})
        return [json.loads(line) for line in response]

    def test_scripts_are_checked_illustrated_and_run(self):
        text = LOAD + "s = FOREACH (GROUP t BY place) GENERATE group AS place, SUM(t.fine) AS total;\nDUMP s;"
        outline = self.api("editor/check", {"language": "pig", "text": text})
        self.assertEqual([field["name"] for field in outline["aliases"][-1]["fields"]], ["place", "total"])
        self.assertTrue(any(step["inputs"] for step in outline["plan"]))
        [mistake] = self.api("editor/check", {"language": "pig", "text": text.replace("t.fine", "t.fin")})[
            "diagnostics"
        ]
        self.assertEqual((mistake["line"], mistake["hint"]), (2, "did you mean 'fine'?"))
        self.assertEqual(self.api("editor/illustrate", {"language": "pig", "text": text})["steps"][-1]["alias"], "s")

        [result] = [event["result"] for event in self.run_script("pig", text) if "result" in event]
        self.assertCountEqual(result["rows"], [["a", "150"], ["b", None]])
        [result] = [
            e["result"] for e in self.run_script("sql", "SELECT fine FROM fines ORDER BY 1", limit=1) if "result" in e
        ]
        self.assertEqual((result["rows"], result["more"]), ([["50"]], True))
        self.assertIn("fin", self.run_script("sql", "SELECT fin FROM fines")[-1]["error"])
        self.assertEqual(
            [run["outcome"] for run in self.api("editor/history")["runs"]], ["failed", "succeeded", "succeeded"]
        )

    def test_a_query_has_columns_and_a_plan(self):
        outline = self.api(
            "editor/check", {"language": "sql", "text": "SELECT place, max(fine) AS top FROM fines GROUP BY 1"}
        )
        self.assertEqual([field["name"] for field in outline["aliases"][0]["fields"]], ["place", "top"])
        self.assertTrue(any("GROUP_BY" in step["title"] for step in outline["plan"]), outline)

    def test_checking_runs_nothing(self):
        for text in ["sh touch ran;", "%declare x `touch ran`\n", "mkdir ran;"]:
            self.api("editor/check", {"language": "pig", "text": text})
        self.api("editor/check", {"language": "sql", "text": "DROP TABLE fines; COPY (SELECT 1) TO 'ran'"})
        self.assertFalse((self.root / "ran").exists())
        self.assertEqual(len(self.api("rows/default/fines")["rows"]), 3)

    def test_a_script_that_dies_or_is_abandoned_ends_alone(self):
        self.write("die.sh", "kill -9 0")
        self.assertIn("signal 9", self.run_script("pig", "sh bash die.sh;")[-1]["error"])
        self.write("hang.sh", "echo $$ > .pid; exec sleep 600")
        connection = self.connect()
        self.request("POST", "/api/editor/run", {"language": "pig", "text": "sh bash hang.sh;"}, None, connection)
        self.until(lambda: self.read(".pid") != "")
        connection.close()
        self.until(lambda: os.path.exists(f"/proc/{self.read('.pid').strip()}/cwd"), False)
        self.until(lambda: self.api("editor/history")["runs"][0]["outcome"], "cancelled")

    def test_a_save_does_not_overwrite_anothers(self):
        saved = self.api("files/scripts/q.sql", {"text": "SELECT 1"}, "PUT")
        self.assertEqual(self.api("files")["files"], ["scripts/q.sql"])
        self.api("files/scripts/q.sql", {"text": "SELECT 2"}, "PUT", 409)
        self.write("scripts/q.sql", "SELECT 3")
        self.api("files/scripts/q.sql", {"text": "SELECT 2", "version": saved["version"]}, "PUT", 409)
        self.assertEqual(self.api("files/scripts/q.sql")["text"], "SELECT 3")
