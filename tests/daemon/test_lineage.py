"""`drover lineage`, on views that were never built."""

import json

from daemon_case import DaemonCase

LOADS = """
t = LOAD 'a.tickets' USING org.apache.hive.hcatalog.pig.HCatLoader();
c = LOAD '${cameras.fullPath}' AS (cam:chararray, place:chararray);
"""
ID, CAMERA, FINE, DAY = (f"a/tickets.{name}" for name in ("id", "camera", "fine", "day"))
NUMBER, STREET = "a/cameras.number", "a/cameras.street"


class Lineage(DaemonCase):
    def setUp(self):
        super().setUp()
        self.write(
            "views/a/tickets.yaml",
            "parameters: {day: date}\nlocation: t/${day}\nfields: {id: int, camera: string, fine: int}",
        )
        self.write("views/a/cameras.yaml", "location: c.txt\nfields: {number: string, street: string}")
        self.write("c.txt", "")
        self.write("other.txt", "")
        self.write("views/a/out.yaml", "dependsOn: {cameras: a/cameras}\npig: {script: out.pig}")

    def pig(self, text):
        self.write("views/a/out.pig", LOADS + text + "\nSTORE r INTO '${this.fullPath}';")

    def origins(self, view):
        done = self.drover("lineage", view, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        lineage = json.loads(done.stdout)
        self.assertEqual(lineage["notes"], [])
        own = (each for each in lineage["columns"] if each["view"] == view)
        return {each["column"]: {f"{source['view']}.{source['column']}" for source in each["from"]} for each in own}

    def test_pig(self):
        for text, expected in {
            "f = FILTER t BY id > 1; r = FOREACH f GENERATE fine * id AS x, day, 1 AS one;": {
                "x": {FINE, ID},
                "day": {DAY},
                "one": set(),
            },
            "j = JOIN t BY camera, c BY cam; g = GROUP j BY (place, day);"
            "r = FOREACH g GENERATE FLATTEN(group) AS (p, d), SUM(j.fine) AS s;": {
                "p": {STREET},
                "d": {DAY},
                "s": {FINE},
            },
            "g = GROUP t BY camera; r = FOREACH g { o = ORDER t BY fine; l = LIMIT o 1;"
            "GENERATE FLATTEN(l.(id, day)) AS (i, d); };": {"i": {ID}, "d": {DAY}},
            "g = COGROUP t BY camera, c BY cam; r = FOREACH g GENERATE group AS k, FLATTEN(c.place) AS p;": {
                "k": {CAMERA, NUMBER},
                "p": {STREET},
            },
            "a = FOREACH t GENERATE camera AS k; b = FOREACH c GENERATE place AS k; r = UNION a, b;": {
                "k": {CAMERA, STREET}
            },
            "u = LOAD '${cameras.fullPath}'; r = FOREACH u GENERATE $1 AS s;": {"s": {STREET}},
            "g = GROUP t ALL; r = FOREACH g GENERATE COUNT(t) AS n, COUNT_STAR(t) AS m;": {"n": {ID}, "m": set()},
            "u = LOAD 't/2024-01-01/x' AS (n); v = LOAD 't/notes' AS (n); r = UNION u, v;": {
                "n": {ID, "file:t/notes.n"}
            },
            "u = LOAD 'other.txt'; r = FOREACH u GENERATE $1 AS s;": {"s": {"file:other.txt.$1"}},
        }.items():
            with self.subTest(text):
                self.pig(text)
                self.assertEqual(self.origins("a/out"), expected)

    def test_sql_after_pig(self):
        self.pig("r = FOREACH t GENERATE camera, fine * 2 AS twice;")
        self.write("views/a/sums.yaml", "sql: SELECT camera, sum(twice) AS total FROM a.out GROUP BY 1")
        self.assertEqual(self.origins("a/sums"), {"camera": {"a/out.camera"}, "total": {"a/out.twice"}})
        self.assertEqual(
            self.drover("lineage", "a/sums.total").stdout, "a/sums.total\n  <- a/out.twice\n    <- a/tickets.fine\n"
        )
        self.assertEqual(
            self.drover("lineage", "a/tickets.fine", "--downstream").stdout,
            "a/tickets.fine\n  -> a/out.twice\n    -> a/sums.total\n",
        )
        self.assertIn("did you mean 'total'", self.drover("lineage", "a/sums.totl").stderr)
