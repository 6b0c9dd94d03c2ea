"""The words of the classes' reprs, which stay short however much an object holds."""

from collections.abc import Sequence

from . import _core

_MOST_NAMES = 5
_MOST_LETTERS = 60


def count(number: int, noun: str, ending: str = "s") -> str:
    return f"{number:,} {noun}{'' if number == 1 else ending}"


def _show(name: str) -> str:
    name = _core.hide_secrets(name.replace("\0", " "))
    if len(name) > _MOST_LETTERS:
        name = f"{name[: _MOST_LETTERS // 2]}...{name[-_MOST_LETTERS // 2 :]}"
    return name if name.isidentifier() else repr(name)


def abridge(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(_show, names[:most])) + more
