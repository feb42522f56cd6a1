"""Arrow batches to and from the values of a message, which engine/spark/arrow.h describes."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa


def pack(batch: Any) -> Iterator[Any]:
    yield batch.num_rows
    for column in batch.columns:
        validity, *offsets, data = (pa.concat_arrays([column]) if column.offset else column).buffers()
        for buffer in (validity if column.null_count else None, offsets[0] if offsets else None, data):
            yield b"" if buffer is None else buffer.to_pybytes()


def unpack(schema: Any, rows: int, buffers: Sequence[bytes]) -> Any:
    columns = []
    for i, field in enumerate(schema):
        validity, offsets, data = buffers[3 * i : 3 * i + 3]
        parts = [validity or None, offsets, data] if offsets else [validity or None, data]
        columns.append(
            pa.Array.from_buffers(field.type, rows, [part if part is None else pa.py_buffer(part) for part in parts])
        )
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def arrow_schema(columns: Sequence[tuple[str, str]]) -> Any:
    types = {"BOOLEAN": "bool", "INT": "int32", "BIGINT": "int64"}
    return pa.schema([(name, pa.type_for_alias(types.get(kind, kind.lower()))) for name, kind in columns])
