"""Raw results, which merge."""

from __future__ import annotations

from collections.abc import Iterable

import pyarrow as pa

from . import _core
from ._errors import Error
from ._table import to_arrow


class State:
    """What a plan folded from some rows, before it is finalized. It is immutable."""

    __module__ = "segfold"

    def __init__(self, state: _core.State) -> None:
        self._state = state

    @property
    def rows(self) -> int:
        """The fact rows that it covers, before any filter."""
        return self._state.rows()

    def finalize(self) -> pa.Table:
        return to_arrow(self._state.finalize())


def unwrap(state: object) -> _core.State:
    if not isinstance(state, State):
        raise Error("InvalidArgument", f"expected a segfold.State, got {type(state).__name__}")
    return state._state


def merge(states: Iterable[State]) -> State:
    """Returns the state of the rows of all `states`, with the outputs of the first."""
    return State(_core.State.merge([unwrap(state) for state in states]))
