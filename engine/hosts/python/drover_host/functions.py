"""Runs users' Python functions. engine/hosts/wire.h describes the requests."""

import functools
import inspect
import itertools
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import pig_util

from drover_host.columns import decode_column, encode_column
from drover_host.engine import Engine
from drover_host.failures import CallFailed
from drover_host.schema import Field, Fields, FieldSchema, Schema, fields_of
from drover_host.values import ANY, TUPLE, Refusal

_PREDEFINED = {
    "outputSchema": pig_util.outputSchema,
    "outputSchemaFunction": pig_util.outputSchemaFunction,
    "schemaFunction": pig_util.schemaFunction,
    # Python 2's names for what Python 3 still has.
    "basestring": str,
    "unicode": str,
    "unichr": chr,
    "long": int,
    "xrange": range,
    "reduce": functools.reduce,
}


@dataclass
class Call:
    function: Callable[..., Any]
    result: Field
    spread: bool  # the one column holds each row's arguments as a tuple
    ignores_arguments: bool  # as Pig does for a function without parameters

    def run(self, rows: int, columns: list[list[Any]]) -> list[Any]:
        if self.ignores_arguments or not columns:
            calls: Any = itertools.starmap(self.function, itertools.repeat((), rows))
        else:
            calls = itertools.starmap(self.function, columns[0]) if self.spread else map(self.function, *columns)
        results: list[Any] = []
        try:
            results.extend(calls)
            if len(results) < rows:
                raise StopIteration  # the function's own, which ended the loop early
        except Exception as error:
            raise CallFailed(tuple(column[len(results)] for column in columns)) from error
        return results


class Functions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._modules: dict[str, ModuleType] = {}
        self._calls: dict[int, Call] = {}
        self._numbers = itertools.count()

    def find(self, path: str) -> tuple[str, ...]:
        members = vars(self._module(path)).items()
        return tuple(name for name, value in members if callable(value) and _PREDEFINED.get(name) is not value)

    def bind(
        self, path: str, name: str, constructor: tuple[str, ...], arguments: Fields | None, *_: Any
    ) -> tuple[Any, ...]:
        if constructor:
            raise Refusal("a Python function takes no arguments in DEFINE")
        module = self._module(path)
        function = getattr(module, name)
        if arguments is not None and not _has_no_parameters(function):
            _check_argument_count(function, len(arguments))
        return self._result(module, function, arguments), None, self._imported_files()

    def open(self, path: str, name: str, _: Any, arguments: Fields | None, __: Any, zone: str) -> tuple[int]:
        _use_zone(zone)
        module = self._module(path)
        function = getattr(module, name)
        result = self._result(module, function, arguments)
        number = next(self._numbers)
        field = result[0] if len(result) == 1 else (None, TUPLE, result)
        self._calls[number] = Call(function, field, arguments is None, _has_no_parameters(function))
        return (number,)

    def call(self, number: int, rows: int, *parts: Any) -> list[Any]:
        call = self._calls[number]
        columns = [decode_column(*parts[i : i + 3]) for i in range(0, len(parts), 3)]
        return encode_column(call.result, call.run(rows, columns))

    def close(self, number: int) -> tuple[str, ...]:
        del self._calls[number]
        return self._imported_files()

    def _module(self, path: str) -> ModuleType:
        if path not in self._modules:
            module = ModuleType(f"registered_{len(self._modules)}")
            vars(module).update(_PREDEFINED, __file__=path)
            sys.modules[module.__name__] = module
            sys.path.insert(1, os.path.dirname(path))
            with open(path, "rb") as file:
                code = compile(file.read(), path, "exec", dont_inherit=True)
            exec(code, vars(module))
            self._modules[path] = module
        return self._modules[path]

    def _imported_files(self) -> tuple[str, ...]:
        """The user's own modules: those beside a registered file, unless that is where Python itself is installed."""
        folders = tuple(os.path.join(os.path.dirname(path), "") for path in self._modules)
        installed = (sys.path[0], os.path.dirname(os.__file__))
        files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
        return tuple(
            f for f in files if f.startswith(folders) and not f.startswith(installed) and "-packages/" not in f
        )

    def _result(self, module: ModuleType, function: Any, arguments: Fields | None) -> Fields:
        declared = getattr(function, "outputSchema", None)
        if chooser := getattr(function, "outputSchemaFunction", None):
            if not hasattr(module, chooser):
                raise Refusal(f"its schema function '{chooser}' is not defined")
            declared = getattr(module, chooser)(None if arguments is None else Schema(arguments))
        if isinstance(declared, str):
            fields: Fields = self._engine.ask("schema", declared)
            return fields
        if isinstance(declared, Schema | FieldSchema):
            return fields_of(declared)
        if declared is not None:
            raise Refusal(f"its schema function returned a {type(declared).__name__}, not a schema or its text")
        return ((None, ANY, None),)


def _has_no_parameters(function: Any) -> bool:
    return inspect.isfunction(function) and not inspect.signature(function, follow_wrapped=False).parameters


def _check_argument_count(function: Any, count: int) -> None:
    if inspect.isfunction(function):
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            signature.bind(*range(count))
        except TypeError:
            raise Refusal(f"it takes {signature}, but is given {count} argument{'s' * (count != 1)}") from None


def _use_zone(name: str) -> None:
    """TZ counts an offset westwards."""
    os.environ["TZ"] = {"+": "LOCAL-" + name[1:], "-": "LOCAL+" + name[1:]}.get(name[0], name)
    time.tzset()
