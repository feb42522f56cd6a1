"""A connection to a drover process."""

import os
import socket
import sys
from collections.abc import Callable
from typing import Any

from drover_host.values import Refusal, decode, encode


class Engine:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._input = connection.makefile("rb")

    @classmethod
    def on_standard_input(cls) -> "Engine":
        """Takes it over, so that a user's code that reads there finds nothing."""
        connection = socket.socket(fileno=os.dup(0))
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        return cls(connection)

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def send(self, *values: Any) -> None:
        body = encode(values)
        sys.stdout.flush()
        self._socket.sendall(len(body).to_bytes(4, "little") + body)

    def receive(self) -> list[Any]:
        """Empty when drover has gone."""
        size = int.from_bytes(self._input.read(4), "little")
        body = self._input.read(size)
        return decode(body, 0, size) if len(body) == size else []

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
