"""Writes a year of made-up red-light tickets, and the hearings of those that were appealed.

Every fourth camera misbehaves for three days: it issues twenty times its usual tickets, and half of the appeals
against those succeed, where one in ten does otherwise. The same arguments always give the same files.
"""

import argparse
import datetime
import random
import string
from pathlib import Path

STREETS = ["ALDER AVENUE", "BIRCH STREET", "CEDAR ROAD", "DOGWOOD AVENUE", "ELM STREET", "FIR BOULEVARD", "GINKGO LANE"]
NEW_YEAR = datetime.date(2012, 1, 1)
DAYS = 366
SPIKE_DAYS = 3
SPIKE_FACTOR = 20


def address(camera: int) -> str:
    return f"{100 * (camera + 1)} {'NESW'[camera % 4]} {STREETS[camera % len(STREETS)]}"


def is_spike(camera: int, day: int) -> bool:
    return camera % 4 == 0 and 0 <= day - (40 + 23 * camera) % (DAYS - SPIKE_DAYS) < SPIKE_DAYS


def write(cameras: int, tickets_file: Path, hearings_file: Path) -> None:
    chance = random.Random(2012)
    usual = [chance.randint(10, 28) for _ in range(cameras)]
    ticket = 7_000_000_000
    with tickets_file.open("w") as tickets, hearings_file.open("w") as hearings:
        for day in range(DAYS):
            date = NEW_YEAR + datetime.timedelta(day)
            for camera in range(cameras):
                spike = is_spike(camera, day)
                count = usual[camera] * SPIKE_FACTOR if spike else usual[camera] + chance.randint(-6, 6)
                for _ in range(count):
                    ticket += 1
                    plate = f"{chance.choice(string.ascii_uppercase)}{chance.randrange(10**6):06}"
                    tickets.write(f"{ticket}\t{date}\t{plate}\tPAS\tIL\t{address(camera)}\n")
                    if chance.random() < 0.1:
                        heard = date + datetime.timedelta(chance.randint(20, 90))
                        result = "Not Liable" if chance.random() < (0.5 if spike else 0.1) else "Liable"
                        hearings.write(f"{ticket}\t{date}\t{heard}\t{result}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tickets", type=Path)
    parser.add_argument("hearings", type=Path)
    parser.add_argument("--cameras", type=int, default=12)
    arguments = parser.parse_args()
    write(arguments.cameras, arguments.tickets, arguments.hearings)
