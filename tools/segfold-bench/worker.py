"""Calls this folder's functions in another Python process."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Self, cast


class Worker:
    def __init__(self, python: str = sys.executable) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([python, __file__], stdin=pipe, stdout=pipe)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def call[*Ts, R](self, function: Callable[[*Ts], R], *arguments: *Ts) -> R:
        assert self.process.stdin
        assert self.process.stdout
        pickle.dump((function, arguments), self.process.stdin, protocol=5)
        self.process.stdin.flush()
        if not self.process.stdout.peek(1):  # type: ignore[attr-defined]
            raise ChildProcessError(f"a worker process failed in {function.__name__}")
        return cast(R, pickle.load(self.process.stdout))


def serve() -> None:
    # What a library prints must not mix with the replies.
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            function, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(function(*arguments), replies)
            replies.flush()
            del arguments


if __name__ == "__main__":
    serve()
