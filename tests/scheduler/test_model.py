"""Random edits to a random graph. After each, the data is what a model computes from nothing, and exactly those
partitions have run whose definition or inputs changed. SEEDS=100 makes it a campaign."""

import os
import random
import shutil
from dataclasses import dataclass, field

from project_case import ProjectCase

FIRST_DAY, LAST_DAY = 1, 4


def day_text(day):
    return f"2024-01-{day:02}"


@dataclass
class View:
    """Its one row is the sum of all that it reads, plus `add`, modulo `modulus`: so results often stay the same."""

    language: str
    reads: list = field(default_factory=list)  # (view, days back)
    add: int = 0
    modulus: int = 3
    comment: int = 0

    def text(self):
        names = [f"in{i}" for i in range(len(self.reads))]
        lines = [f"parameters: {{day: {{type: date, from: {day_text(FIRST_DAY)}, to: {day_text(LAST_DAY)}}}}}"]
        lines += ["fields: {n: bigint}", "storedAs: text", "dependsOn:"]
        for name, (view, back) in zip(names, self.reads, strict=True):
            lines.append(f"  {name}: m/{view}/${{day-{back}}}..${{day}}")
        formula = f"+ {self.add}) % {self.modulus}"
        if self.language == "pig":
            paths = ",".join(f"${{{name}.fullPath}}" for name in names)
            script = f"-- {self.comment}\na = LOAD '{paths}' AS (n:long);\n"
            script += f"b = FOREACH (GROUP a ALL) GENERATE (SUM(a.n) {formula};\nSTORE b INTO '${{this.fullPath}}';"
        elif self.language == "sql":
            rows = " UNION ALL ".join(f"SELECT n FROM m.{view}" for view, _ in self.reads)
            script = f"-- {self.comment}\nSELECT (sum(n) {formula} AS n FROM ({rows})"
        else:
            paths = " ".join(f"${{{name}//,/ }}" for name in names)
            script = f"# {self.comment}\nsum=0\nfor f in {paths}; do read -r n <$f/part*; sum=$((sum + n)); done\n"
            script += f"echo $(((sum {formula})) >$OUTPUT/part-0"
        return "\n".join([*lines, f"{self.language}: |", *(f"  {line}" for line in script.splitlines())]) + "\n"


class Model(ProjectCase):
    def start(self, seed):
        shutil.rmtree(self.root)
        self.chance = random.Random(seed)
        self.write("drover.yaml", "")
        self.view(
            "m/raw",
            f"parameters: {{day: {{type: date, from: {day_text(FIRST_DAY)}}}}}\n"
            "location: data/${day}\nfields: {n: bigint}",
        )
        self.delivered, self.views, self.built, self.spoilt = {}, {}, {}, set()
        for day in range(FIRST_DAY, LAST_DAY):
            self.deliver(day)
        for _ in range(4):
            self.add_view()

    def deliver(self, day=None):
        day = day or self.chance.randint(FIRST_DAY, LAST_DAY)
        self.delivered[day] = self.chance.randrange(4)
        self.write(f"data/{day_text(day)}/part", f"{self.delivered[day]}\n")

    def some_reads(self, name):
        earlier = ["raw", *(other for other in self.views if int(other[1:]) < int(name[1:]))]
        chosen = self.chance.sample(earlier, min(len(earlier), self.chance.randint(1, 2)))
        return [(view, self.chance.randrange(2)) for view in chosen]

    def add_view(self):
        name = f"v{len(self.views)}"
        self.views[name] = View(self.chance.choice(["pig", "pig", "sql", "shell"]), self.some_reads(name))

    def change_view(self):
        name = self.chance.choice(list(self.views))
        view, what = self.views[name], self.chance.choice(["add", "modulus", "comment", "reads"])
        setattr(view, what, self.some_reads(name) if what == "reads" else self.chance.randint(2, 5))

    def spoil(self):
        name, day = self.chance.choice(sorted(self.built))
        folder = self.root / f"warehouse/m/{name}/day={day_text(day)}"
        how = self.chance.choice(["invalidate", "delete", "edit"])
        if (name, day) in self.spoilt:
            return
        self.spoilt.add((name, day))
        if how == "invalidate":
            self.drover("invalidate", f"m/{name}/{day_text(day)}")
        elif how == "delete":
            shutil.rmtree(folder)
        else:
            next(folder.glob("part*")).write_text("99\n")

    def expect(self):
        """Gives each partition's value, and those that must run."""
        values, due = {("raw", day): n for day, n in self.delivered.items()}, []
        for name, view in self.views.items():
            for day in range(FIRST_DAY, LAST_DAY + 1):
                needs = [(up, d) for up, back in view.reads for d in range(max(day - back, FIRST_DAY), day + 1)]
                if any(need not in values for need in needs):
                    continue
                values[name, day] = (sum(values[need] for need in needs) + view.add) % view.modulus
                inputs = [(need, values[need], [up for up, _ in view.reads].index(need[0])) for need in needs]
                facts = (view.add, view.modulus, inputs)
                if self.built.get((name, day)) != facts or (name, day) in self.spoilt:
                    due.append(f"m/{name}/{day_text(day)}")
                self.built[name, day] = facts
        self.spoilt.clear()
        return values, sorted(due)

    def verify(self):
        for name, view in self.views.items():
            self.view(f"m/{name}", view.text())
        values, due = self.expect()
        planned = {name for name, each in self.entries("plan").items() if each["ran"]}
        self.assertLessEqual(set(due), planned)
        self.assertEqual(bool(due), bool(planned))
        self.assertEqual(self.ran(), due)
        for name, day in self.built:
            self.assertEqual(self.data(f"m/{name}/day={day_text(day)}"), f"{values[name, day]}\n", (name, day))

    def test_random_edits(self):
        for seed in range(int(os.environ.get("SEEDS", 1))):
            with self.subTest(seed=seed):
                self.start(seed)
                for _ in range(16):
                    self.verify()
                    edits = [self.deliver, self.deliver, self.change_view, self.change_view, self.spoil, self.add_view]
                    for edit in self.chance.choices(edits, k=self.chance.randint(1, 2)):
                        edit()
