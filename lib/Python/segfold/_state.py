"""Raw results, which merge."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from . import _core
from ._errors import Error
from ._parameters import Params, spell
from ._resources import Size, resources
from ._table import Path, Tables, bind, mentioned_in, to_arrow


class State:
    """What a plan folded from some rows, before it is finalized. It is immutable, and pickles."""

    __module__ = "segfold"

    def __init__(self, state: _core.State) -> None:
        self._state = state

    @property
    def rows(self) -> int:
        """The fact rows that it covers, before any filter."""
        return self._state.rows()

    @property
    def rows_scanned(self) -> int:
        """The fact rows that the fold or refresh that made it had to read."""
        return self._state.rows_scanned()

    @property
    def refolded(self) -> list[str]:
        """Why that refresh read rows again. It is usually empty."""
        return self._state.refolded()

    def finalize(
        self,
        *,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> pa.Table:
        return to_arrow(self._state.finalize(resources(threads, memory, temp_dir)))

    def sql(
        self,
        query: str,
        tables: Tables | None = None,
        *,
        params: Params | None = None,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> pa.Table:
        """Answers another query over the same tables. `tables` are for further joins.

        Its keys and filters must follow from the state's keys, and its folds be among the
        state's. Otherwise it raises `PlanMismatch`, and says what is lacking.
        """
        values = spell(params)
        bound = bind({} if tables is None else tables, mentioned_in(query))
        return to_arrow(self._state.sql(query, bound, values, resources(threads, memory, temp_dir)))

    def save(self, path: Path) -> None:
        """Writes an Arrow IPC file, which appears whole or not at all."""
        self._state.save(os.fsdecode(path))

    @classmethod
    def load(cls, path: Path) -> State:
        return cls(_core.State.load(os.fsdecode(path)))

    @classmethod
    def _unpickle(cls, data: bytes) -> State:
        return cls(_core.State.deserialize(data))

    def __reduce__(self) -> tuple[Any, ...]:
        return State._unpickle, (self._state.serialize(),)


def unwrap(state: object) -> _core.State:
    if not isinstance(state, State):
        raise Error("InvalidArgument", f"expected a segfold.State, got {type(state).__name__}")
    return state._state


def merge(
    states: Iterable[State],
    *,
    threads: int | None = None,
    memory: Size | None = None,
    temp_dir: Path | None = None,
) -> State:
    """Returns the state of the rows of all `states`, with the outputs of the first."""
    parts = [unwrap(state) for state in states]
    return State(_core.State.merge(parts, resources(threads, memory, temp_dir)))
