"""Each example, against a calculation of our own."""

import collections
import csv
import itertools
import json
import runpy
import shutil
from pathlib import Path

from tables_case import TablesCase

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class Examples(TablesCase):
    def materialize(self, example):
        shutil.copytree(
            EXAMPLES / example, self.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("warehouse", ".drover")
        )
        self.drover("materialize")
        self.assertEqual(self.built(), [])

    def records(self, name, delimiter=","):
        return list(csv.reader((self.root / name).read_text().splitlines(), delimiter=delimiter))

    def test_trucking(self):
        self.materialize("trucking")
        miles = {row[0]: sum(map(int, row[3::2])) for row in self.records("data/trucks.csv")[1:]}
        events = collections.Counter(row[1] for row in self.records("data/geolocation.csv")[1:] if row[2] != "normal")
        ranked = sorted((miles[driver] / count, driver, count) for driver, count in events.items())
        expected = [f"{driver}|{count}|{miles[driver]}|{risk}" for risk, driver, count in ranked]
        self.assertEqual(self.drover("show", "fleet/risk_factor"), expected)

        self.write("other/trucks.csv", b"driverid,truckid,model,miles,gas\r\nX,T,M,900,7\r\n")
        self.write(
            "other/geolocation.csv",
            ",".join(self.records("data/geolocation.csv")[0]) + "\nT,X,overspeed,1,1,c,s,90,1,0" * 3,
        )
        self.drover("materialize", "--var", "data=other")
        self.assertEqual(self.drover("show", "fleet/riskiest"), ["X|3|900|300.0"])

    def test_red_light(self):
        self.materialize("red-light")
        generator = runpy.run_path(str(self.root / "generate.py"))
        planted = [
            f"{generator['address'](camera)}|{generator['NEW_YEAR'] + generator['datetime'].timedelta(day)}"
            for camera, day in itertools.product(range(12), range(366))
            if generator["is_spike"](camera, day)
        ]
        self.assertEqual(self.sql("SELECT camera, date FROM report.spikes"), sorted(planted))
        tickets = collections.Counter(row[5] for row in self.records("warehouse/city/tickets/part-00000", "\t"))
        self.assertEqual(
            self.drover("show", "report/revenue"), [f"{c}|{n}|{100 * n}" for c, n in tickets.most_common()]
        )
        usual, spiking = map(float, self.sql("SELECT success_rate FROM report.appeals"))
        self.assertAlmostEqual(usual, 0.1, delta=0.02)
        self.assertAlmostEqual(spiking, 0.5, delta=0.1)

    def test_flights(self):
        self.materialize("flights")
        days = sorted(self.records("data/flights.csv")[1:])
        expected = []
        for (flight, late), run in itertools.groupby(days, lambda row: (row[0], int(row[3] or 0) > 15)):
            run = list(run)
            if late and len(run) > 1:
                expected.append(f"{flight}|{run[0][2]}|{len(run)}|{sum(int(row[3]) for row in run) / len(run)}")
        self.assertGreater(len(expected), 2)
        self.assertEqual(self.drover("show", "delays/streaks"), expected)
        weekends = [row.split("|") for row in self.drover("show", "delays/bad_weekends")]
        self.assertTrue(weekends)
        for _, friday, delays in weekends:
            self.assertIn(friday, ("2024-04-05", "2024-04-12"))
            self.assertEqual([delay > 15 for delay in json.loads(delays)], [False, True, True])

    def test_daily_log(self):
        self.materialize("daily-log")
        days = [f"2024-03-0{day}" for day in range(1, 5)]
        seen = [{row[1] for row in self.records(f"data/{day}/access.tsv", "\t") if row[2] != "/health"} for day in days]
        expected = [
            f"{len(seen[i])}|{len(set().union(*seen[max(i - 2, 0) : i + 1]))}|{day}" for i, day in enumerate(days)
        ]
        self.assertEqual(self.drover("show", "traffic/visitors"), expected)

        self.write("data/2024-03-05/access.tsv", "08:00:00\tv1\t/\t500\t10\n08:00:01\tv1\t/\t200\t10\n")
        self.assertEqual(
            self.built(), [f"{view}/2024-03-05" for view in ("stage/requests", "traffic/pages", "traffic/visitors")]
        )
        self.assertEqual(self.drover("show", "traffic/pages/2024-03-05"), ["/|2|1|2024-03-05"])
