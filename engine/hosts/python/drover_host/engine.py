"""The connection to drover, which starts out as this process's standard input."""

import os
import socket
import sys
from collections.abc import Callable
from typing import Any

from drover_host.values import Refusal, decode, encode


class Engine:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=os.dup(0))
        self._input = self._socket.makefile("rb")
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)

    def send(self, *values: Any) -> None:
        body = encode(values)
        sys.stdout.flush()
        self._socket.sendall(len(body).to_bytes(4, "little") + body)

    def receive(self) -> list[Any]:
        """Empty when drover has gone."""
        size = int.from_bytes(self._input.read(4), "little")
        return decode(self._input.read(size), 0, size)

    def ask(self, *question: Any) -> Any:
        self.send(*question)
        verb, answer, *_ = self.receive()
        if verb == "failed":
            raise Refusal(answer)
        return answer

    def serve(self, host: object, explain: Callable[[BaseException], tuple[str, str]]) -> None:
        """Answers each request with what the host's method of that name returns."""
        while request := self.receive():
            try:
                answer = getattr(host, request[0])(*request[1:])
                self.send("done", *answer)
            except (Exception, SystemExit) as error:
                self.send("failed", *explain(error))
