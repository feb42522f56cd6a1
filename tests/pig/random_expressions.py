"""Random well-typed Pig expressions. Their values never depend on the order of rows or of a bag's tuples."""

from dataclasses import dataclass

NUMBERS = ["int", "long", "float", "double"]
SIMPLE = [*NUMBERS, "chararray", "bytearray", "boolean"]
WORDS = ["a", "b", "ab", "B", "é", "1", "2.5", "x y"]


@dataclass(frozen=True)
class Container:
    kind: str  # tuple, bag or map
    fields: tuple  # of (name, type); a map has one, for its values


def is_kind(type_, kind):
    return isinstance(type_, Container) and type_.kind == kind


def is_sortable(type_):
    return type_ in SIMPLE or (is_kind(type_, "tuple") and all(is_sortable(inner) for _, inner in type_.fields))


class Expressions:
    """Over the given fields. Numbers stay multiples of a quarter, so that their sums are exact."""

    def __init__(self, random, fields, scalars=()):
        self.random = random
        self.reachable = list(scalars)
        for name, type_ in fields:
            self.reach(name, type_)

    def reach(self, text, type_):
        self.reachable.append((text, type_))
        if is_kind(type_, "tuple"):
            for position, (_, inner) in enumerate(type_.fields):
                self.reach(f"{text}.${position}", inner)
        elif is_kind(type_, "map"):
            self.reach(f"{text}#'{self.random.choice('pqr')}'", type_.fields[0][1])

    def find(self, wanted):
        found = [pair for pair in self.reachable if wanted(pair[1])]
        return self.random.choice(found) if found else (None, None)

    def literal(self, type_):
        if type_ in NUMBERS:
            whole = self.random.randint(0, 3)
            return {"int": f"{whole}", "long": f"{whole}L", "float": f"{whole}.5f", "double": f"{whole}.25"}[type_]
        return self.random.choice(["true", "false"]) if type_ == "boolean" else f"'{self.random.choice(WORDS)}'"

    def column_of_bag(self, types):
        text, bag = self.find(lambda type_: is_kind(type_, "bag") and any(inner in types for _, inner in type_.fields))
        if text is None:
            return None
        return f"{text}.${self.random.choice([i for i, (_, inner) in enumerate(bag.fields) if inner in types])}"

    def aggregate(self, type_):
        choose = self.random.choice
        bag, _ = self.find(lambda inner: is_kind(inner, "bag"))
        options = [(choose(["MIN", "MAX"]), self.column_of_bag([type_]))] if type_ != "boolean" else []
        if type_ == "long":
            options += [(choose(["COUNT", "COUNT_STAR", "SIZE"]), bag), ("SUM", self.column_of_bag(["int", "long"]))]
            if numbers := self.column_of_bag(NUMBERS):
                options.append(("ROUND", f"AVG({numbers})"))
        if type_ == "double":
            options.append(("SUM", self.column_of_bag(["float", "double"])))
        options = [f"{function}({argument})" for function, argument in options if argument]
        return choose(options) if options else None

    def value(self, type_, depth=2):
        """`type_` is simple, and not bytearray."""
        choose = self.random.choice
        form = choose(["field", "field", "aggregate", "cast", "compute", "choose", "case"]) if depth > 0 else "field"
        if form == "aggregate" and (text := self.aggregate(type_)):
            return text
        if form == "cast":
            sources = ["bytearray", "chararray", *(NUMBERS if type_ != "boolean" else [])]
            if text := self.find(lambda inner: inner in sources)[0]:
                return f"({type_}){text}"
        if form == "compute" and type_ in NUMBERS:
            other = choose([f"+ {self.value(type_, 0)}", f"- {self.value('int', depth - 1)}", "* 2"])
            if type_ in ("int", "long") and self.random.random() < 0.4:
                other = choose(["% 3", f"/ {self.value('int', 0)}"])
            return f"({self.value(type_, depth - 1)} {other})"
        if form == "compute" and type_ == "chararray":
            text = self.value(type_, depth - 1)
            return choose([f"UPPER({text})", f"CONCAT({text}, {self.value(type_, 0)})", f"SUBSTRING({text}, 0, 1)"])
        if form == "choose":
            otherwise = choose([self.value(type_, 0), "null"])
            return f"({self.condition(depth - 1)} ? {self.value(type_, depth - 1)} : {otherwise})"
        if form == "case":
            arms = " ".join(f"WHEN {self.condition(0)} THEN {self.value(type_, 0)}" for _ in range(2))
            return f"(CASE {arms} ELSE {self.value(type_, 0)} END)"
        text, _ = self.find(lambda inner: inner == type_)
        return text if text and self.random.random() < 0.85 else self.literal(type_)

    def condition(self, depth=2):
        choose = self.random.choice
        form = choose(["compare", "compare", "untyped", "null", "in", "matches", "empty"] + ["logic"] * 2 * depth)
        type_ = choose([*NUMBERS, "chararray"])
        operator = choose(["==", "!=", "<", "<=", ">", ">="])
        if form == "logic":
            return f"({choose(['', 'NOT '])}{self.condition(depth - 1)} {choose(['AND', 'OR'])} {self.condition(0)})"
        if form == "null":
            return f"{choose(self.reachable)[0]} IS {choose(['', 'NOT ', 'NOT '])}NULL"
        if form == "in":
            return f"{self.value(type_, 0)} IN ({self.literal(type_)}, {self.literal(type_)})"
        if form == "matches":
            return f"{self.value('chararray', 0)} MATCHES '{choose(['a.*', '.', '[^b]+'])}'"
        if form == "empty" and (bag := self.find(lambda inner: is_kind(inner, "bag"))[0]):
            return f"COUNT({bag}) {operator} {choose([0, 1])}"
        if form == "untyped" and (text := self.find(lambda inner: inner == "bytearray")[0]):
            return f"{text} {operator} {self.value(type_, 0)}"
        return f"{self.value(type_, depth)} {operator} {self.value(type_, 0)}"

    def anything(self, depth=2):
        """Gives its text and its type."""
        form = self.random.choice(["field"] * 4 + ["value"] * 4 + ["tuple", "bag", "map", "project"] * min(depth, 1))
        if form == "field":
            return self.random.choice(self.reachable)
        type_ = self.random.choice([*NUMBERS, "long", "chararray", "boolean"])
        if form == "tuple":
            texts, types = zip(*(self.anything(depth - 1) for _ in range(2)), strict=True)
            return f"TOTUPLE({', '.join(texts)})", Container("tuple", tuple(("", inner) for inner in types))
        if form == "bag":
            return f"TOBAG({self.value(type_, 1)}, {self.value(type_, 0)})", Container("bag", (("", type_),))
        if form == "map":
            return f"TOMAP('p', {self.value(type_, 1)}, 'q', {self.value(type_, 0)})", Container("map", (("", type_),))
        text, bag = self.find(lambda inner: is_kind(inner, "bag"))
        if form == "project" and text:
            position = self.random.randrange(len(bag.fields))
            return f"{text}.${position}", Container("bag", (bag.fields[position],))
        return self.value(type_, depth), type_
