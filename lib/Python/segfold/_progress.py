"""The progress bar of long calls."""

from __future__ import annotations

import contextlib
import sys
import threading
from typing import Any

_is_enabled: bool | None = None


def set_progress(enabled: bool | None) -> None:
    """Turns the progress bar of long calls on or off.

    With `None`, the default, it shows only in a terminal or a notebook.

    >>> segfold.set_progress(False)
    >>> segfold.set_progress(None)
    """
    global _is_enabled
    _is_enabled = enabled


def _is_watched() -> bool:
    with contextlib.suppress(AttributeError, ValueError):
        return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()
    return False


def _open_meter(rows: int, expected: int) -> Any:
    from tqdm import tqdm

    # tqdm's own lock would fix multiprocessing's start method, and its monitor is a thread.
    meter: Any = type("Meter", (tqdm,), {"monitor_interval": 0, "_lock": threading.RLock()})
    return meter(
        desc="segfold", initial=rows, total=expected, unit=" rows", unit_scale=True, leave=False
    )


class Bar:
    """The extension makes one after a call's first second. It is erased when it is dropped."""

    def __init__(self) -> None:
        self._is_shown = _is_watched() if _is_enabled is None else _is_enabled
        self._meter: Any = None

    def show(self, rows: int, expected: int) -> None:
        """`expected` is an estimate, or 0 for none."""
        if not self._is_shown:
            return
        if self._meter is None:
            self._meter = _open_meter(rows, expected)
        rows = max(rows, self._meter.n)
        self._meter.total = expected and max(expected, rows)
        self._meter.update(rows - self._meter.n)
