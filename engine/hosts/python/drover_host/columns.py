"""Lists to and from the columns of engine/hosts/wire.h. The common kinds are converted without a loop in Python."""

import pickle
from array import array
from itertools import chain, compress
from operator import itemgetter
from typing import Any

from drover_host.schema import Field
from drover_host.values import ANY, BAG, BOOLEAN, CHARARRAY, NULL, NUMBER_CODES, TUPLE, decode, encode


def decode_column(kind: int, nulls: bytes, data: bytes) -> list[Any]:
    if kind == ANY:
        return decode(data, 0, len(data))
    values: list[Any]
    if kind == NULL:
        values = pickle.loads(data)
    elif kind == CHARARRAY:
        values = data[:-1].decode().split("\0")
    else:
        values = memoryview(data).cast(NUMBER_CODES[kind]).tolist()  # type: ignore[call-overload]
    return _with_nulls(values, nulls) if 1 in nulls else values


def _with_nulls(values: list[Any], nulls: bytes) -> list[Any]:
    for row in compress(range(len(nulls)), nulls):
        values[row] = None
    return values


def _pack(kind: int, values: list[Any]) -> bytes:
    """Raises unless all values are of this kind."""
    if kind == CHARARRAY:
        text = "\0".join(values) + "\0"
        if text.count("\0") == len(values):
            return text.encode(errors="replace")
    elif kind != BOOLEAN:
        return array(NUMBER_CODES[kind], values).tobytes()
    elif set(map(type, values)) == {bool}:
        return bytes(values)
    raise TypeError


def _without_nulls(values: list[Any], filler: Any) -> tuple[bytes, list[Any]]:
    return bytes([value is None for value in values]), [filler if value is None else value for value in values]


def _encode_atoms(kind: int, values: list[Any]) -> list[Any] | None:
    try:
        try:
            return [kind, bytes(len(values)), _pack(kind, values)]
        except TypeError:
            nulls, values = _without_nulls(values, "" if kind == CHARARRAY else False)
            return [kind, nulls, _pack(kind, values)]
    except (TypeError, OverflowError):
        return None


def _encode_containers(field: Field, values: list[Any]) -> list[Any] | None:
    _, kind, members = field
    classes, nulls = set(map(type, values)), bytes(len(values))
    if type(None) in classes:
        nulls, values = _without_nulls(values, (None,) * len(members) if kind == TUPLE else [])
    if classes - {type(None)} != {tuple if kind == TUPLE else list}:
        return None
    if kind == BAG:
        tuples = [member if isinstance(member, tuple) else (member,) for member in chain.from_iterable(values)]
        return [BAG, nulls, array("i", map(len, values)).tobytes(), *encode_column(members[0], tuples)]
    if set(map(len, values)) != {len(members)}:
        return None
    columns = (encode_column(member, list(map(itemgetter(i), values))) for i, member in enumerate(members))
    return [TUPLE, nulls, len(members).to_bytes(4, "little"), *chain.from_iterable(columns)]


def encode_column(field: Field, values: list[Any]) -> list[Any]:
    """A column of this type if the values are of it; otherwise tagged values, for the engine to convert or refuse."""
    _, kind, members = field
    column = None
    if kind == CHARARRAY or kind in NUMBER_CODES:
        column = _encode_atoms(kind, values)
    elif members and (kind == TUPLE or (kind == BAG and members[0][1] == TUPLE)):
        column = _encode_containers(field, values)
    return column or [ANY, b"", encode(values)]
