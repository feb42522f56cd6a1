"""What a schema function gets and may return: the part of Pig's Schema class that Jython scripts use."""

from typing import Any

from drover_host.values import ANY

# The numbers of Pig's DataType, for each of our kinds.
_TYPES = [None, 5, 10, 15, 20, 25, 65, 70, 55, None, 30, 110, 120, 100, 50]
Field = tuple[Any, ...]  # its name, its kind, and its own fields or None
Fields = tuple[Field, ...]


class FieldSchema:
    def __init__(self, alias: str | None, kind: int, fields: Fields | None) -> None:
        self.alias = alias
        self.type = _TYPES[kind] or _TYPES[ANY]
        self.schema = None if fields is None else Schema(fields)


class Schema:
    def __init__(self, fields: Fields) -> None:
        self.fields = [FieldSchema(*field) for field in fields]

    def size(self) -> int:
        return len(self.fields)

    def getFields(self) -> list[FieldSchema]:
        return self.fields

    def getField(self, which: int | str) -> FieldSchema | None:
        if isinstance(which, int):
            return self.fields[which]
        return next((field for field in self.fields if field.alias == which), None)

    def add(self, field: FieldSchema) -> None:
        self.fields.append(field)


def fields_of(schema: Schema | FieldSchema) -> Fields:
    fields = schema.fields if isinstance(schema, Schema) else [schema]
    return tuple((field.alias, _TYPES.index(field.type), field.schema and fields_of(field.schema)) for field in fields)
