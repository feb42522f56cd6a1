"""Lists to and from the columns of engine/hosts/wire.h. The common kinds are converted without a loop in Python."""

from array import array
from itertools import compress
from typing import Any

from drover_host.values import ANY, BOOLEAN, CHARARRAY, NUMBER_CODES, decode, encode


def decode_column(kind: int, nulls: bytes, data: bytes) -> list[Any]:
    if kind == ANY:
        return decode(data, 0, len(data))
    values: list[Any]
    if kind == CHARARRAY:
        values = data[:-1].decode().split("\0")
    else:
        values = memoryview(data).cast(NUMBER_CODES[kind]).tolist()  # type: ignore[call-overload]
    if 1 in nulls:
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


def encode_column(kind: int, values: list[Any]) -> tuple[int, bytes, bytes]:
    """A column of this kind if the values are of it; otherwise tagged values, for the engine to convert or refuse."""
    if kind == CHARARRAY or kind in NUMBER_CODES:
        try:
            try:
                return kind, bytes(len(values)), _pack(kind, values)
            except TypeError:
                filler = "" if kind == CHARARRAY else False
                nulls = bytes([value is None for value in values])
                return kind, nulls, _pack(kind, [filler if value is None else value for value in values])
        except (TypeError, OverflowError):
            pass
    return ANY, b"", encode(values)
