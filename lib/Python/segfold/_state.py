"""Raw results, which merge."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from . import _core
from ._errors import Error
from ._parameters import Params
from ._reprs import abridge, count
from ._resources import Size, resources
from ._table import Path, Tables, bind_query, to_arrow


class State:
    """What a plan folded from some rows, before it is finalized. It is immutable, and pickles.

    >>> tables = {"t": pa.table({"sym": ["ASH", "OAK", "ASH"], "size": [100, 120, 250]})}
    >>> plan = segfold.Plan.from_sql("SELECT sym, max(size) AS top FROM t GROUP BY sym", tables)
    >>> plan.fold(tables).save("top.state")
    >>> state = segfold.State.load("top.state")
    >>> state
    <State of 3 rows in 2 groups -> sym, top>
    >>> state.sql("SELECT max(size) AS top FROM t WHERE sym <> 'ASH'").to_pylist()
    [{'top': 120}]
    """

    __module__ = "segfold"

    def __init__(self, state: _core.State) -> None:
        self._state = state

    def __repr__(self) -> str:
        size = f"{count(self.rows, 'row')} in {count(self._state.groups(), 'group')}"
        return f"<State of {size} -> {abridge(self._state.output_names())}>"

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
        """Returns the result of its plan."""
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
        bound, values = bind_query(query, tables, params)
        return to_arrow(self._state.sql(query, bound, values, resources(threads, memory, temp_dir)))

    def save(self, path: Path) -> None:
        """Writes an Arrow IPC file to a path or a URI. It appears whole or not at all."""
        self._state.save(os.fsdecode(path))

    @classmethod
    def load(cls, path: Path) -> State:
        """Reads what `save` wrote, in this release or an earlier one."""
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
    """Returns the state of the rows of all `states`, with the outputs of the first.

    >>> days = [{"t": pa.table({"size": sizes})} for sizes in ([100, 120], [260])]
    >>> plan = segfold.Plan.from_sql("SELECT avg(size) AS size FROM t", days[0])
    >>> segfold.merge(plan.fold(day) for day in days).finalize().to_pylist()
    [{'size': 160.0}]
    """
    parts = [unwrap(state) for state in states]
    return State(_core.State.merge(parts, resources(threads, memory, temp_dir)))
