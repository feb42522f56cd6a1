"""Random well-typed Pig scripts, with made-up inputs that are typed, untyped, nested and without a schema."""

import itertools
from dataclasses import dataclass
from random import Random

from random_expressions import NUMBERS, SIMPLE, WORDS, Container, Expressions, is_kind, is_sortable

ROWS = 12
MOST_SIZE = 3000
PAIR = (("x", "int"), ("y", "chararray"))
COLUMN_TYPES = [
    *SIMPLE,
    "int",
    "chararray",
    Container("tuple", PAIR),
    Container("bag", PAIR),
    Container("bag", (("t", Container("tuple", PAIR)), ("b", Container("bag", (("z", "double"),))))),
    Container("map", (("", "int"),)),
    Container("map", (("", "bytearray"),)),
]


@dataclass
class Relation:
    alias: str
    types: list
    size: int  # a bound on its rows, those in bags included
    has_schema: bool = True  # if not, `types` are those of its first few positions

    @property
    def fields(self):
        return [(f"${position}", type_) for position, type_ in enumerate(self.types)]


def spell(type_):
    if type_ in SIMPLE:
        return type_
    if type_.kind == "map":
        return f"map[{type_.fields[0][1]}]"
    inside = ", ".join(f"{name}:{spell(inner)}" for name, inner in type_.fields)
    return f"({inside})" if type_.kind == "tuple" else f"{{({inside})}}"


def datum(random, type_):
    if random.random() < 0.12:
        return ""
    if type_ in ("int", "long"):
        return str(random.randint(-1, 4))
    if type_ in NUMBERS:
        return str(random.randint(-2, 8) / 4)
    if type_ in SIMPLE:
        return random.choice(["true", "false"] if type_ == "boolean" else [*WORDS, "1", "2", "3"])
    if type_.kind == "map":
        keys = random.sample("pqr", random.randint(0, 3))
        return "[" + ",".join(f"{key}#{datum(random, type_.fields[0][1])}" for key in keys) + "]"
    count = 1 if type_.kind == "tuple" else random.randint(0, 3)
    tuples = ",".join("(" + ",".join(datum(random, inner) for _, inner in type_.fields) + ")" for _ in range(count))
    return tuples if type_.kind == "tuple" else "{" + tuples + "}"


class Script:
    def __init__(self, seed, steps=12):
        self.random = Random(seed)
        self.numbers = itertools.count()
        self.lines, self.relations, self.scalars, self.files = [], [], [], {}
        for _ in range(3):
            self.load()
        operators = [self.foreach, self.group] * 3 + [self.filter, self.nested, self.join] * 2
        operators += [self.cross, self.union, self.distinct, self.top, self.rank, self.split, self.cube, self.scalar]
        while len(self.relations) < 3 + steps:
            self.random.choice(operators)(self.pick())
        self.outputs = [relation.alias for relation in self.random.sample(self.relations[-6:], 3)]
        self.text = "".join(f"{line};\n" for line in self.lines)

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def pick(self):
        return self.random.choice(self.relations[-self.random.choice([1, 2, 100]) :])

    def over(self, fields):
        return Expressions(self.random, fields, self.scalars)

    def add(self, text, types, size, has_schema=True):
        if size > MOST_SIZE or len(types) > 16:
            return None
        self.relations.append(Relation(self.name("r"), list(types), size, has_schema))
        self.lines.append(f"{self.relations[-1].alias} = {text}")
        return self.relations[-1]

    def like(self, source, text):
        return self.add(text, source.types, source.size, source.has_schema)

    def load(self):
        random, file = self.random, self.name("input")
        style = random.choice(["typed", "typed", "typed", "untyped", "ragged"])
        types = ["int", *random.choices(COLUMN_TYPES, k=4)] if style == "typed" else ["bytearray"] * 3
        widths = [random.randint(1, 3) if style == "ragged" else len(types) for _ in range(ROWS)]
        self.files[file] = "".join("\t".join(datum(random, t) for t in types[:width]) + "\n" for width in widths)
        schema = ", ".join(f"{self.name('f')}:{spell(type_)}" for type_ in types)
        self.add(f"LOAD '{file}'" + (f" AS ({schema})" if style != "ragged" else ""), types, ROWS, style != "ragged")

    def generate(self, fields, flattens):
        """Gives the items, their types and whether a bag is flattened."""
        expressions = self.over(fields)
        items, types, multiplies = [], [], False
        for _ in range(self.random.randint(1, 4)):
            text, type_ = expressions.anything()
            gives = [type_]
            if flattens and not multiplies and type_ not in SIMPLE and self.random.random() < 0.6:
                text, multiplies = f"FLATTEN({text})", type_.kind != "tuple"
                gives = ["chararray"] * (type_.kind == "map") + [inner for _, inner in type_.fields]
            items.append(f"{text} AS ({', '.join(self.name('f') for _ in gives)})")
            types += gives
        return ", ".join(items), types, multiplies

    def foreach(self, source):
        items, types, multiplies = self.generate(source.fields, True)
        self.add(f"FOREACH {source.alias} GENERATE {items}", types, source.size * (4 if multiplies else 1))

    def nested(self, source):
        bags = [field for field in source.fields if is_kind(field[1], "bag")]
        if not bags:
            return
        block, made = [], []
        for _ in range(self.random.randint(1, 4)):
            text, bag = self.random.choice(made[-1:] * 3 + bags)
            fields = [(f"${position}", inner) for position, (_, inner) in enumerate(bag.fields)]
            alias, form = self.name("n"), self.random.choice(["filter", "foreach", "distinct", "top"])
            if form == "foreach":
                items, types, _ = self.generate(fields, False)
                block.append(f"{alias} = FOREACH {text} GENERATE {items}")
                bag = Container("bag", tuple(("", inner) for inner in types))
            elif form == "filter" or not all(is_sortable(inner) for _, inner in fields):
                block.append(f"{alias} = FILTER {text} BY {self.over(fields).condition()}")
            elif form == "distinct":
                block.append(f"{alias} = DISTINCT {text}")
            else:
                block.append(f"{alias} = ORDER {text} BY {self.sort_keys(fields)}")
                block.append(f"{alias} = LIMIT {alias} {self.random.randint(1, 3)}")
            made.append((alias, bag))
        items, types, multiplies = self.generate(source.fields[:1] + made, True)
        body = "".join(f"{statement}; " for statement in block)
        self.add(f"FOREACH {source.alias} {{ {body}GENERATE {items}; }}", types, source.size * (4 if multiplies else 1))

    def sort_keys(self, fields):
        keys = self.random.sample(fields, len(fields))
        return ", ".join(text + self.random.choice(["", " DESC"]) for text, _ in keys)

    def keys(self, sources):
        types = self.random.choices(["int", "int", "long", "double", "chararray"], k=self.random.choice([1, 1, 2]))
        scopes = [self.over(source.fields) for source in sources]
        keys = [[scope.value(type_, 1) for type_ in types] for scope in scopes]
        _, shared = scopes[0].find(is_sortable)
        plain = [scope.find(lambda type_: type_ == shared)[0] for scope in scopes]
        if all(plain) and self.random.random() < 0.4:
            types, keys = [shared], [[text] for text in plain]
        clauses = [f"{source.alias} BY ({', '.join(key)})" for source, key in zip(sources, keys, strict=True)]
        return clauses, types[0] if len(types) == 1 else Container("tuple", tuple(("", type_) for type_ in types))

    def partner(self, source):
        return self.random.choice([other for other in self.relations if other is not source])

    def group(self, source):
        sources = [source, self.partner(source)][: self.random.choice([1, 1, 2])]
        clauses, key = self.keys(sources)
        if self.random.random() < 0.2:
            clauses, key = [f"{each.alias} ALL" for each in sources], "chararray"
        bags = [Container("bag", tuple(each.fields)) for each in sources]
        if grouped := self.add(f"GROUP {', '.join(clauses)}", [key, *bags], sum(each.size for each in sources)):
            self.random.choice([self.foreach, self.foreach, self.nested, self.nested, self.filter])(grouped)

    def join(self, source):
        other = self.partner(source)
        (left, right), _ = self.keys([source, other])
        has_schema = source.has_schema and other.has_schema
        if not has_schema and source.types[0] not in ("int", "chararray", "bytearray"):
            return
        side = self.random.choice(["", "", " LEFT", " RIGHT", " FULL"]) if has_schema else ""
        types = source.types + other.types if has_schema else ["bytearray"]
        self.add(f"JOIN {left}{side}, {right}", types, source.size * other.size, has_schema)

    def cross(self, source):
        other = self.partner(source)
        if source.has_schema and other.has_schema:
            self.add(f"CROSS {source.alias}, {other.alias}", source.types + other.types, source.size * other.size)

    def union(self, source):
        other = self.filter(source)
        self.add(f"UNION {source.alias}, {other.alias}", source.types, source.size * 2, source.has_schema)

    def filter(self, source):
        return self.like(source, f"FILTER {source.alias} BY {self.over(source.fields).condition()}")

    def split(self, source):
        first = self.name("s")
        rest = Relation(self.name("r"), source.types, source.size, source.has_schema)
        condition, nulls = self.over(source.fields).condition(), self.random.choice(["", " ALL"])
        self.lines.append(f"SPLIT {source.alias} INTO {first} IF {condition}, {rest.alias} OTHERWISE{nulls}")
        self.relations.append(rest)

    def distinct(self, source):
        if source.has_schema and all(map(is_sortable, source.types)):
            self.like(source, f"DISTINCT {source.alias}")

    def top(self, source):
        if source.has_schema and all(map(is_sortable, source.types)):
            ordered = self.like(source, f"ORDER {source.alias} BY {self.sort_keys(source.fields)}")
            self.like(source, f"LIMIT {ordered.alias} {self.random.randint(1, 8)}")

    def rank(self, source):
        if source.has_schema and (keys := [field for field in source.fields if field[1] in SIMPLE][:2]):
            text = f"RANK {source.alias} BY {self.sort_keys(keys)}{self.random.choice(['', ' DENSE'])}"
            self.add(text, ["long", *source.types], source.size)

    def cube(self, source):
        if source.has_schema and len(source.types) > 2 and all(type_ in SIMPLE for type_ in source.types[:2]):
            types = [Container("tuple", tuple(source.fields[:2])), Container("bag", tuple(source.fields))]
            self.add(f"CUBE {source.alias} BY {self.random.choice(['CUBE', 'ROLLUP'])}($0, $1)", types, source.size * 4)

    def scalar(self, source):
        alias = self.name("count")
        self.lines.append(f"{alias} = FOREACH (GROUP {source.alias} ALL) GENERATE COUNT_STAR($1)")
        self.scalars.append((f"{alias}.$0", "long"))
