"""What a call may use of the machine."""

from __future__ import annotations

import os
import re
from decimal import Decimal

from . import _core
from ._errors import Error, positive
from ._table import Path

Size = float | str

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)


def count_bytes(name: str, size: Size | None) -> int:
    """Returns bytes, or a size such as "2GB" or "512MiB", as `positive` does."""
    if not isinstance(size, float | str):
        return positive(name, size)
    match = _SIZE.fullmatch(size if isinstance(size, str) else f"{size:f}")
    if not match:
        message = f"expected {name} in bytes, or a size such as '2GB' or '512MiB', got {size!r}"
        raise Error("InvalidArgument", message)
    number, prefix, binary = match.groups("")
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return positive(name, int(Decimal(number) * (1024 if binary else 1000) ** power))


def resources(threads: int | None, memory: Size | None, temp_dir: Path | None) -> _core.Resources:
    return _core.Resources(
        positive("threads", threads, most=2**16),
        count_bytes("memory", memory),
        "" if temp_dir is None else os.fsdecode(temp_dir),
    )
