"""How an exception in a user's code is told to them."""

import re
import reprlib
import traceback
from pathlib import Path
from typing import Any

from drover_host.values import Refusal

_OUR_FILES = str(Path(__file__).parent.parent)
_PYTHON_2_SYNTAX = re.compile(
    r"^\s*(print|exec)\s+[^\s(=]|\bexcept\s+[\w.(), ]+,\s*\w+\s*:|\braise\s+[\w.]+\s*,|<>|`|\b\d+L\b|\b0\d+\b|\bur['\"]"
    r"|\blambda\s*\(|:\s*print\s+[^\s(]"
)
_PYTHON_2_NAMES = re.compile(
    r"'(has_key|iteritems|iterkeys|itervalues|cmp|raw_input|urllib2|urlparse|StringIO|cStringIO|cPickle|sets|maxint)'"
    r"|'str' object has no attribute 'decode'|'urllib' has no attribute"
)
_JAVA_PACKAGES = {"java", "javax", "org", "com", "jarray"}


class CallFailed(Exception):
    """Its cause is what a function raised for these arguments."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments


def _summary(error: BaseException) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, SyntaxError):
        place = f"{error.filename}:{error.lineno}"
        if isinstance(error, TabError) or _PYTHON_2_SYNTAX.search(error.text or ""):
            return f"{place} is Python 2 syntax, and drover runs Python 3: {error.msg}"
        return f"{place}: {error.msg}"
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, ModuleNotFoundError) and error.name in _JAVA_PACKAGES:
        return f"{text}; drover runs CPython 3, which cannot import Java classes as Jython does"
    if isinstance(error, AttributeError | NameError | ImportError) and _PYTHON_2_NAMES.search(text):
        return f"{text}; that is Python 2, and drover runs Python 3"
    return text


def explain(error: BaseException) -> tuple[str, str]:
    """One line, and then the arguments and the traceback without the host's own frames."""
    lines = []
    if isinstance(error, CallFailed) and error.__cause__:
        lines.append(f"the arguments were ({', '.join(map(reprlib.repr, error.arguments))})\n")
        error = error.__cause__
    if not isinstance(error, Refusal):
        trace = traceback.TracebackException.from_exception(error)
        trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OUR_FILES)]
        lines += trace.format()
    return _summary(error), "".join(lines).rstrip()
