"""NPath, against a matcher that follows the manual step by step."""

import json
import random

from tables_case import TablesCase

DAYS = """(VALUES (1, 5), (2, 20), (3, 30), (4, NULL), (5, 40), (6, 50), (7, 60)) days(day, delay)"""


def matches(steps, letters, skips_ahead):
    """Each match's start and length."""
    start = 0
    while start < len(letters):
        at = start
        for letter, repeat in steps:
            run = 0
            while at + run < len(letters) and letters[at + run] == letter and (repeat or run == 0):
                run += 1
            if run == 0 and repeat != "*":
                start += 1
                break
            at += run
        else:
            yield start, max(at - start, 1)
            start += max(at - start, 1) if skips_ahead else 1


class NPath(TablesCase):
    def search(self, pattern, select, more=""):
        return self.sql(f"FROM npath({DAYS} ORDER BY day, '{pattern}', 'LATE', delay > 15, '{select}'{more})")

    def test_random_patterns(self):
        chance = random.Random(6)
        groups = {key: chance.choices("aabbc-", k=chance.randint(1, 40)) for key in range(150)}
        rows = [(key, at, letter) for key, letters in groups.items() for at, letter in enumerate(letters)]
        chance.shuffle(rows)
        self.write("rows.csv", "".join(f"{key},{at},{letter.strip('-')}\n" for key, at, letter in rows))
        self.drover("import", "rows.csv", "--as", "t", "--columns", "k,i,letter")
        script, expected = "", []
        for number in range(30):
            steps = [(chance.choice("abc"), chance.choice(["", "+", "*"])) for _ in range(chance.randint(1, 4))]
            skips = chance.random() < 0.4
            pattern = ".".join(letter.upper() + repeat for letter, repeat in steps)
            total = "sum(tpath.i)" if number % 2 else "size(tpath) * (2 * i + size(tpath) - 1) // 2"
            script += f"""SELECT '{pattern}', * FROM npath(t PARTITION BY k ORDER BY i, '{pattern}',
                'A', letter = 'a', 'B', letter = 'b', 'C', letter = 'c', 'k, i, size(tpath), {total}',
                skipsAhead = {skips}) ORDER BY k, i;"""
            for key, letters in groups.items():
                for at, size in matches(steps, letters, skips):
                    expected.append(f"{pattern}|{key}|{at}|{size}|{sum(range(at, at + size))}")
        self.assertTrue(self.sql(script) == expected)

    def test_hives_spelling(self):
        rows = self.sql(f"""SELECT matchpath_col_1, first FROM matchpath(on {DAYS} distribute by 1 sort by day
            arg1('late.LATE+'), arg2('LATE'), arg3(delay > 15), arg4('select day, size(tpath), tpath[0].day as first'))
            WHERE day > 2""")
        self.assertEqual(rows, ["3|5", "2|6"])

    def test_the_path_is_an_array_of_rows(self):
        path = json.loads(self.search("LATE.LATE", "tpath")[0])
        self.assertEqual(path, [{"day": 2, "delay": 20}, {"day": 3, "delay": 30}])
        select = "tpath[1].delay, tpath[size(tpath) - 1].day, tpath[2].day, tpath.delay"
        self.assertEqual(self.search("LATE.LATE+", select), ["30|3||[20,30]", "50|7|7|[40,50,60]", "60|7||[50,60]"])

    def test_aggregates_over_the_path(self):
        select = "day, avg(tpath.delay), max(tpath.delay - delay), count(*)"
        self.assertEqual(self.search("LATE+", select, ", skipsAhead = true"), ["2|25.0|10|2", "5|50.0|20|3"])

    def test_expressions_as_steps(self):
        self.assertEqual(self.search("(LATE && day % 2 = 0).LATE+", "day, size(tpath)"), ["2|2", "6|2"])
        self.assertEqual(self.search("(!LATE).(delay > 25.5)", "day"), ["4"])

    def test_into_path_replaces_only_an_earlier_result(self):
        query = f"FROM npath({DAYS} ORDER BY day, 'LATE.LATE.LATE', 'LATE', delay > 15, 'day, delay') INTO PATH='{{}}'"
        self.sql(f"{query.format('out')}; {query.format('out')}")
        self.assertEqual([file.read_text() for file in self.data_files("out")], ["5\t40\n"])
        self.refused(["sql", query.format(".")], 2, "something other than an earlier result")

    def test_one_long_run_takes_no_quadratic_time(self):
        query = "SELECT sum(n) FROM npath(range(300000) r(i) ORDER BY i, 'A+', 'A', i >= 0, 'size(tpath) AS n')"
        self.assertEqual(self.sql(query), [str(300000 * 300001 // 2)])

    def test_mistakes_are_named(self):
        for pattern, condition, select, phrase in [
            ("LATE.LAT", "delay > 15", "day", "unknown symbol 'LAT'"),
            ("LATE?", "delay > 15", "day", "unknown symbol 'LATE?'"),
            ("LATE", "delay", "day", "not boolean"),
            ("LATE", "delay > 15", "tpath[0].dya", "did you mean 'day'"),
        ]:
            self.refused(
                ["sql", f"FROM npath({DAYS} ORDER BY day, '{pattern}', 'LATE', {condition}, '{select}')"], 2, phrase
            )
