"""Python's values to and from the tagged encoding of engine/values/value.h."""

import struct
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache
from numbers import Integral, Real
from typing import Any

NULL, BOOLEAN, INT, LONG, FLOAT, DOUBLE, BIGINTEGER, BIGDECIMAL, CHARARRAY, BYTES, DATETIME, TUPLE, BAG, MAP, ANY = (
    range(15)
)
NUMBER_CODES = {BOOLEAN: "?", INT: "i", LONG: "q", FLOAT: "f", DOUBLE: "d"}

_NUMBERS = {kind: (struct.Struct("<" + code).unpack_from, struct.calcsize(code)) for kind, code in NUMBER_CODES.items()}
_length_at = struct.Struct("<I").unpack_from
_pack_long_header = struct.Struct("<BBI").pack
_pack_short_header = struct.Struct("<BB").pack
_pack_int = struct.Struct("<Bi").pack
_pack_long = struct.Struct("<Bq").pack
_pack_double = struct.Struct("<Bd").pack
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)


class Refusal(Exception):
    """A mistake that the host itself found. Its message says it all, without a traceback."""


class ByteArray(bytes):
    """Pig's bytearray. Functions that were written for Jython get its text from `tostring`."""

    def tostring(self) -> str:
        return self.decode(errors="replace")


@cache
def _zone(name: str) -> tzinfo | None:
    if name[:1] in ("+", "-"):
        return datetime.fromisoformat("2000-01-01T00:00" + name).tzinfo
    from zoneinfo import ZoneInfo

    return ZoneInfo(name) if name else timezone.utc


def decode_decimal(data: bytes) -> Decimal:
    return Decimal(data.decode())


def decode_datetime(data: bytes) -> datetime:
    instant = _EPOCH + (int.from_bytes(data[:8], "big") - 2**63) * _MILLISECOND
    return instant.astimezone(_zone(data[8:].decode()))


_ATOMS: dict[int, Callable[[bytes], Any]] = {
    BIGINTEGER: int,
    BIGDECIMAL: decode_decimal,
    BYTES: ByteArray,
    DATETIME: decode_datetime,
}


def decode(data: bytes, at: int, end: int) -> list[Any]:
    """The values that lie one after another between two positions."""
    values: list[Any] = []
    add = values.append
    while at < end:
        kind = data[at]
        if kind == NULL:
            add(None)
            at += 1
        elif kind <= DOUBLE:
            unpack, width = _NUMBERS[kind]
            add(unpack(data, at + 1)[0])
            at += 1 + width
        else:
            size, start = data[at + 1], at + 2
            if size == 255:
                size, start = _length_at(data, start)[0], start + 4
            at = start + size
            if kind == CHARARRAY:
                add(data[start:at].decode())
            elif kind == TUPLE:
                add(tuple(decode(data, start, at)))
            elif kind == BAG:
                add(decode(data, start, at))
            elif kind == MAP:
                members = decode(data, start, at)
                add(dict(zip(members[::2], members[1::2], strict=True)))
            else:
                add(_ATOMS[kind](data[start:at]))
    return values


def _sized(kind: int, data: bytes) -> bytes:
    size = len(data)
    return (_pack_short_header(kind, size) if size < 255 else _pack_long_header(kind, 255, size)) + data


def _encode_integer(value: int) -> bytes:
    if -(2**31) <= value < 2**31:
        return _pack_int(INT, value)
    return _pack_long(LONG, value) if -(2**63) <= value < 2**63 else _sized(BIGINTEGER, str(value).encode())


def _encode_decimal(value: Decimal) -> bytes:
    return _sized(BIGDECIMAL, str(value).encode()) if value.is_finite() else _pack_double(DOUBLE, float(value))


def _encode_datetime(value: datetime) -> bytes:
    """One without a zone is in the script's, which is this process's own."""
    value = value if value.tzinfo else value.astimezone()
    name = getattr(value.tzinfo, "key", None) or value.replace(microsecond=0).isoformat()[19:]
    instant = ((value - _EPOCH) // _MILLISECOND + 2**63).to_bytes(8, "big")
    return _sized(DATETIME, instant + (b"" if name in ("UTC", "+00:00") else name.encode()))


def _encode_map(value: Mapping[Any, Any]) -> bytes:
    entries = {key if isinstance(key, str) else str(key): member for key, member in value.items()}
    if len(entries) < len(value):
        raise Refusal("it returned a dict with two keys that are the same as text")
    return _sized(MAP, encode(part for entry in entries.items() for part in entry))


def _encode_bag(members: Iterable[Any]) -> bytes:
    return _sized(BAG, encode([member if isinstance(member, tuple) else (member,) for member in members]))


# For a class that is not listed, the first of these that it belongs to decides.
_ENCODERS: dict[type, Callable[[Any], bytes]] = {
    type(None): lambda _: b"\0",
    bool: lambda value: bytes((BOOLEAN, value)),
    int: _encode_integer,
    float: lambda value: _pack_double(DOUBLE, value),
    str: lambda value: _sized(CHARARRAY, value.encode(errors="replace")),
    bytes: lambda value: _sized(BYTES, value),
    bytearray: lambda value: _sized(BYTES, value),
    tuple: lambda value: _sized(TUPLE, encode(value)),
    Decimal: _encode_decimal,
    datetime: _encode_datetime,
    date: lambda value: _encode_datetime(datetime(value.year, value.month, value.day)),
    Integral: lambda value: _encode_integer(int(value)),
    Real: lambda value: _pack_double(DOUBLE, float(value)),
    Mapping: _encode_map,
    Iterable: _encode_bag,
}


@cache
def _encoder(kind: type) -> Callable[[Any], bytes]:
    for known, encoder in _ENCODERS.items():
        if issubclass(kind, known):
            return encoder
    raise Refusal(f"it returned a {kind.__name__}, which is none of Pig's types")


def encode(values: Iterable[Any]) -> bytes:
    return b"".join([_encoder(value.__class__)(value) for value in values])
