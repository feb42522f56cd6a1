"""Grouping, joining and sorting on seeded random rows, against the same done in Python: in memory and spilled."""

import itertools
import random
from collections import Counter, defaultdict

from pig.programs import ProgramTest

SETTINGS = [("--threads", "1"), ("--threads", "3"), ("--threads", "2", "--memory", "3MB")]
LOADS = """
a = LOAD 'a' AS (id: int, word: chararray, n: long, x: double);
b = LOAD 'b' AS (id: int, word: chararray, n: long, x: double);
"""


def random_rows(seed, count):
    """Words of every length that keys are held in, many with a long start in common; numbers of every width."""
    chance = random.Random(seed)

    def word():
        number = int(count ** chance.random())
        return (
            "https://shop.example/"[: number % 22]
            + "\x01\x02é"[: number % 4]
            + str(number) * (1 + number % 97 // 90 * 80)
        )

    def number():
        return chance.choice([-1, 1]) * chance.getrandbits(chance.randrange(1, 64))

    def or_null(value):
        return None if chance.random() < 0.01 else value

    return [(i, or_null(word()), or_null(number()), or_null(chance.randrange(-400, 400) / 4)) for i in range(count)]


def line(row):
    return "\t".join("" if value is None else str(value) for value in row)


def by(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def nulls_first(column):
    return lambda row: (row[column] is not None, row[column])


A, B = random_rows(1, 90_000), random_rows(2, 40_000)


class OperatorTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, rows in (("a", A), ("b", B)):
            (self.folder / name).write_text("".join(line(row) + "\n" for row in rows))

    def results(self, script, settings=SETTINGS):
        for flags in settings:
            with self.subTest(flags=flags):
                self.pig(LOADS + script + "\nrmf out\nSTORE r INTO 'out';", *flags)
                parts = sorted(self.folder.glob("out/part-*"))
                yield [text for part in parts for text in part.read_text().split("\n")[:-1]]

    def check_rows(self, script, expected):
        expected = Counter(map(line, expected))
        for lines in self.results(script):
            self.assertEqual(list((Counter(lines) - expected).items())[:3], [])
            self.assertEqual(len(lines), expected.total())

    def check_order(self, script, expected):
        for lines in self.results(script):
            pairs = itertools.zip_longest(lines, map(line, expected))
            self.assertIsNone(next((pair for pair in pairs if pair[0] != pair[1]), None))

    def test_aggregates(self):
        expected = []
        for key, rows in by(A, 1, 3).items():
            numbers = [row[2] for row in rows if row[2] is not None]
            expected.append((*key, len(rows), max(numbers, default=None), len({row[0] % 3 for row in rows})))
        script = """r = FOREACH (GROUP a BY (word, x)) {
            thirds = FOREACH a GENERATE id % 3;
            different = DISTINCT thirds;
            GENERATE FLATTEN(group), COUNT_STAR(a), MAX(a.n), COUNT(different);
        };"""
        self.check_rows(script, expected)

    def test_bags_hold_their_tuples_in_the_order_of_the_input(self):
        bags = {key: ",".join(f"({row[0]})" for row in rows) for key, rows in by(A, 1).items()}
        expected = [(*key, "{" + bag + "}") for key, bag in bags.items()]
        self.check_rows("r = FOREACH (GROUP a BY word) GENERATE group, a.id;", expected)

    def test_flattened_groups_stay_together_and_come_in_the_same_order_each_time(self):
        script = "r = FOREACH (GROUP a BY word) GENERATE FLATTEN(a.(word, id));"
        first, *others = self.results(script, [("--threads", threads) for threads in "143"])
        runs = list(itertools.groupby(text.split("\t")[0] for text in first))
        self.assertEqual(len(runs), len(by(A, 1)))
        self.assertTrue(all(lines == first for lines in others))

    def test_joins(self):
        partners = by(B, 1, 3)
        inner = [(row[0], other[0]) for row in A if None not in row[1::2] for other in partners.get(row[1::2], [])]
        left = [(i, None) for i in set(range(len(A))) - {pair[0] for pair in inner}]
        right = [(None, i) for i in set(range(len(B))) - {pair[1] for pair in inner}]
        for kind, rest in {"": [], "LEFT": left, "RIGHT": right, "FULL": left + right}.items():
            script = f"j = JOIN a BY (word, x) {kind}, b BY (word, x); r = FOREACH j GENERATE a::id, b::id;"
            self.check_rows(script, inner + rest)

    def test_a_chain_of_joins(self):
        script = "j0 = FOREACH a GENERATE id, word;\n"
        for i in range(7):
            script += f"""b{i} = LOAD 'b' AS (id: int, word: chararray);
                j{i + 1} = FOREACH (JOIN j{i} BY id, b{i} BY id - 1) GENERATE $2 AS id, $1 AS word;"""
        self.check_rows(script + "r = FILTER j7 BY true;", [(row[0] + 7, row[1]) for row in A[: len(B) - 7]])

    def test_a_row_with_more_partners_than_a_batch_holds(self):
        script = "few = FILTER a BY id < 3; r = FOREACH (JOIN few BY id % 2, b BY id % 2) GENERATE few::id, b::id;"
        self.check_rows(script, [(i, j) for i in range(3) for j in range(i % 2, len(B), 2)])

    def test_sorts(self):
        by_word = sorted(sorted(A, key=nulls_first(2), reverse=True), key=nulls_first(1))
        self.check_order("r = ORDER a BY word, n DESC, id;", by_word)
        self.check_order("r = ORDER a BY word DESC, id;", sorted(A, key=nulls_first(1), reverse=True))
        self.check_order("r = LIMIT (ORDER a BY x DESC, id) 5000;", sorted(A, key=nulls_first(3), reverse=True)[:5000])

    def test_a_sort_whose_keys_all_start_alike(self):
        script = "k = FOREACH a GENERATE SPRINTF('%040d', id * 7 % 90001), id; r = ORDER k BY $0;"
        self.check_order(script, sorted((f"{row[0] * 7 % 90001:040}", row[0]) for row in A))

    def test_rank(self):
        first = {}
        ranked = [(first.setdefault(row[3], i + 1), row[0]) for i, row in enumerate(sorted(A, key=nulls_first(3)))]
        self.check_rows("r = FOREACH (RANK a BY x) GENERATE $0, id;", ranked)

    def test_cube(self):
        rows = [(row[0] % 3, row[0] % 5, row[0]) for row in A]
        blanked = [(p, q, row[2]) for row in rows for p in (row[0], None) for q in (row[1], None)]
        expected = [
            (*key, len(group), 0 if key[0] is None else len(group), sum(row[2] for row in group), key[1])
            for key, group in by(blanked, 0, 1).items()
        ]
        script = """d = FOREACH a GENERATE id % 3 AS p, id % 5 AS q, id;
            c = CUBE d BY CUBE(p, q);
            r = FOREACH c GENERATE FLATTEN(group), COUNT_STAR(cube), COUNT(cube), SUM(cube.id), MAX(cube.q);"""
        self.check_rows(script, expected)

    def test_a_bag_that_cannot_fit_names_its_statement_and_key(self):
        script = LOADS + "g = GROUP a BY (id >= 0 ? 'every' : 'none');\nSTORE g INTO 'out';"
        message = self.pig(script, "--memory", "3MB", status=2).stderr
        self.assertIn("script.pig:3", message)
        self.assertIn("the bag for the key (every)", message)
        self.assertEqual(self.names(), ["a", "b", "script.pig", "t.txt"])

    def test_bags_too_large_for_a_threads_share_take_turns(self):
        script = "r = FOREACH (GROUP a BY id % 9) GENERATE FLATTEN(a.id);"
        for lines in self.results(script, [("--threads", "8", "--memory", "4MB")]):
            self.assertEqual(sorted(map(int, lines)), list(range(len(A))))

    def test_spilling_leaves_no_file_behind(self):
        (self.folder / "scratch").mkdir()
        self.environment["TMPDIR"] = str(self.folder / "scratch")
        self.pig(LOADS + "STORE (ORDER a BY word) INTO 'out';", "--memory", "3MB")
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])

    def test_the_profile_counts_the_rows_of_each_alias(self):
        report = self.pig(LOADS + "some = FILTER a BY id < 1234;\nSTORE some INTO 'out';", "--profile").stderr
        self.assertRegex(report, r"\ba +1 +90000 ")
        self.assertRegex(report, r"some +3 +1234 ")
