"""Keeps daemon threads out of pyarrow while the interpreter exits.

Python ends such a thread when it next wants the GIL, and inside a pyarrow reader that aborts the
process.
"""

import atexit
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A producer may be waiting for input that never comes.
_PATIENCE = 1.0

_inside: list[threading.Thread] = []
_exiting_thread: list[threading.Thread] = []


class _AfterExitFunctions:
    """`atexit` drops its arguments after its last function, which may still have awaited a call."""

    def __del__(self) -> None:
        _exiting_thread.append(threading.current_thread())
        deadline = time.monotonic() + _PATIENCE
        while any(map(threading.Thread.is_alive, _inside[:])) and time.monotonic() < deadline:
            time.sleep(0.001)


atexit.register(id, _AfterExitFunctions())


@contextmanager
def inside_arrow() -> Iterator[None]:
    """Makes the exit wait for a step. Once the exit has begun, other threads stop before one."""
    thread = threading.current_thread()
    _inside.append(thread)
    if _exiting_thread and _exiting_thread[0] is not thread:
        _inside.remove(thread)
        threading.Event().wait()
    try:
        yield
    finally:
        _inside.remove(thread)
