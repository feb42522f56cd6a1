"""The decorators that declare what a function returns. Registered files have them without an import."""

import logging
from collections.abc import Callable
from typing import TypeVar

_Function = TypeVar("_Function")

udf_logging = logging.getLogger("udf")


def _marking(attribute: str, value: str) -> Callable[[_Function], _Function]:
    if not isinstance(value, str):
        raise TypeError(f"@{attribute} takes a string")

    def mark(function: _Function) -> _Function:
        setattr(function, attribute, value)
        return function

    return mark


def outputSchema(schema: str) -> Callable[[_Function], _Function]:
    """The result, as in "total:long" or "words:{(word:chararray)}"."""
    return _marking("outputSchema", schema)


def outputSchemaFunction(name: str) -> Callable[[_Function], _Function]:
    """The result is what the function of this name makes of the arguments' schema."""
    return _marking("outputSchemaFunction", name)


def schemaFunction(name: str) -> Callable[[_Function], _Function]:
    """Marks a function that outputSchemaFunction names."""
    return _marking("schemaFunction", name)
