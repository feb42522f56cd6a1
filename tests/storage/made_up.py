"""Seeded rows of every type that a table can have."""

import datetime as dt
import random
from decimal import Decimal

import pyarrow as pa

POINT = pa.struct([("x", pa.int32()), ("label", pa.string())])
COLUMNS = {
    "id": ("bigint", pa.int64()),
    "flag": ("boolean", pa.bool_()),
    "tiny": ("tinyint", pa.int8()),
    "small": ("smallint", pa.int16()),
    "whole": ("int", pa.int32()),
    "single": ("float", pa.float32()),
    "ratio": ("double", pa.float64()),
    "price": ("decimal(9,2)", pa.decimal128(9, 2)),
    "wide": ("decimal(38,9)", pa.decimal128(38, 9)),
    "words": ("string", pa.string()),
    "raw": ("binary", pa.binary()),
    "day": ("date", pa.date32()),
    "moment": ("timestamp", pa.timestamp("us")),
    "numbers": ("array<int>", pa.list_(pa.int32())),
    "points": ("array<struct<x:int,label:string>>", pa.list_(POINT)),
    "grid": ("array<array<date>>", pa.list_(pa.list_(pa.date32()))),
    "counts": ("map<string,bigint>", pa.map_(pa.string(), pa.int64())),
    "names": ("map<int,string>", pa.map_(pa.int32(), pa.string())),
    "point": ("struct<x:int,label:string>", POINT),
}


class Maker:
    """`letters` make up the strings. Without `gaps`, nothing inside a container is null or empty."""

    def __init__(self, seed, letters, gaps=True):
        self.random, self.letters, self.gaps = random.Random(seed), letters, gaps

    def table(self, rows, names=tuple(COLUMNS)):
        columns = {name: [self.value(COLUMNS[name][1], 0) for _ in range(rows)] for name in names}
        columns["id"] = range(rows)
        return pa.table({name: pa.array(values, COLUMNS[name][1]) for name, values in columns.items()})

    def value(self, kind, depth):
        if (self.gaps or depth == 0) and self.random.random() < 0.15:
            return None
        count = self.random.randint(0 if self.gaps else 1, 3)
        if pa.types.is_map(kind):
            return list({self.scalar(kind.key_type): self.value(kind.item_type, 1) for _ in range(count)}.items())
        if pa.types.is_list(kind):
            return [self.value(kind.value_type, 1) for _ in range(count)]
        if pa.types.is_struct(kind):
            return {field.name: self.value(field.type, 1) for field in kind}
        return self.scalar(kind)

    def scalar(self, kind):
        pick = self.random
        if pa.types.is_boolean(kind):
            return pick.random() < 0.5
        if pa.types.is_integer(kind):
            limit = 2 ** (kind.bit_width - 1)
            return pick.choice([-limit, limit - 1, pick.randrange(-limit, limit), pick.randrange(100)])
        if pa.types.is_floating(kind):
            return pick.choice(
                [0.0, float("inf"), round(pick.uniform(-99, 99), 2), pick.random() * 10 ** pick.randint(-9, 9)]
            )
        if pa.types.is_decimal(kind):
            limit = 10 ** pick.randint(1, kind.precision)
            return Decimal(f"{pick.randrange(1 - limit, limit)}E-{kind.scale}")
        if pa.types.is_date(kind):
            return dt.date(1700, 1, 1) + dt.timedelta(days=pick.randrange(200_000))
        if pa.types.is_timestamp(kind):
            return dt.datetime(1900, 1, 1) + dt.timedelta(microseconds=pick.randrange(6 * 10**15))
        text = "".join(pick.choices(self.letters, k=pick.choice([0 if self.gaps else 1, 1, 5, 20, 300])))
        return text.encode() if pa.types.is_binary(kind) else text
