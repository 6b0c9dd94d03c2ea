"""Plans, and SQL."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from . import _core
from ._errors import Error
from ._parameters import Params
from ._reprs import abridge
from ._resources import Size, resources
from ._state import State, unwrap
from ._table import Path, Tables, bind, bind_query, is_in_memory, to_arrow

Missing: TypeAlias = Literal["keep", "forget"] | None


class Plan:
    """A plan over tables, from its text. It is immutable, and it pickles.

    Make one to run a query again, or to get a `State`.

    >>> tables = {"t": pa.table({"sym": ["ASH", "OAK", "ASH"], "size": [100, 120, 250]})}
    >>> plan = segfold.Plan.from_sql("SELECT sym, max(size) AS top FROM t GROUP BY sym", tables)
    >>> plan
    <Plan over t -> sym, top>
    >>> plan.run(tables).sort_by("sym").to_pydict()
    {'sym': ['ASH', 'OAK'], 'top': [250, 120]}
    """

    __module__ = "segfold"

    def __init__(self, text: str) -> None:
        self._plan = _core.Plan.parse(text)

    @classmethod
    def from_sql(cls, query: str, tables: Tables, *, params: Params | None = None) -> Plan:
        """Translates a query, with the values of its `$name`s. It reads the schemas.

        To choose among joined tables it also reads their keys, but never a stream or a lazy table.
        """
        plan = cls.__new__(cls)
        plan._plan = _core.Plan.from_sql(query, *bind_query(query, tables, params, True))
        return plan

    def __str__(self) -> str:
        return self._plan.text()

    def __repr__(self) -> str:
        tables, outputs = self._plan.table_names(), self._plan.output_names()
        return f"<Plan over {abridge(tables)} -> {abridge(outputs)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (str(self),)

    def _bind(self, tables: Tables) -> dict[str, _core.Table]:
        names = {name.casefold() for name in self._plan.table_names()}
        return bind(
            tables, lambda name: name.casefold() in names, lambda _: self._plan.column_names()
        )

    def _find_fact(self, tables: Tables) -> str | None:
        """Returns the name under which `tables` has the fact table."""
        fact = self._plan.table_names()[0]
        alike = (name for name in tables if name.casefold() == fact.casefold())
        return fact if fact in tables else next(alike, None)

    def run(
        self,
        tables: Tables,
        *,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> pa.Table:
        """Folds all rows, and returns the result."""
        return to_arrow(self._plan.run(self._bind(tables), resources(threads, memory, temp_dir)))

    def fold(
        self,
        tables: Tables,
        *,
        extent: tuple[int, int] | None = None,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> State:
        """Folds the fact table's rows from `extent[0]` up to `extent[1]`, or all.

        >>> tables = {"t": segfold.Table(pa.table({"size": [100, 120, 250]}))}
        >>> plan = segfold.Plan.from_sql("SELECT max(size) AS top FROM t", tables)
        >>> plan.fold(tables, extent=(0, 2)).finalize().to_pylist()
        [{'top': 120}]
        """
        if extent is not None:
            lo, hi = map(operator.index, extent)
            if not 0 <= lo <= hi < 2**63:
                raise Error("ExtentOutOfRange", f"expected 0 <= lo <= hi, got {lo} to {hi}")
            fact = self._find_fact(tables)
            if fact is not None and is_in_memory(tables[fact]):
                message = f"an extent of '{fact}' needs a segfold.Table, so that overlaps show"
                raise Error("InvalidArgument", message)
            extent = (lo, hi)
        return State(
            self._plan.fold(self._bind(tables), resources(threads, memory, temp_dir), extent)
        )

    def refresh(
        self,
        state: State | None,
        tables: Tables,
        *,
        missing: Missing = None,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> State:
        """Returns the state of all rows, and reads only those that `state` lacks.

        A covered source that has vanished is `NotFound`, unless `missing` says what becomes of
        its rows: "keep" leaves them in the state, and "forget" folds the rest again.

        >>> pq.write_table(pa.table({"size": [100, 120]}), "monday.parquet")
        >>> tables = {"t": "*day.parquet"}
        >>> plan = segfold.Plan.from_sql("SELECT max(size) FROM t", tables)
        >>> state = plan.refresh(None, tables)
        >>> pq.write_table(pa.table({"size": [250]}), "tuesday.parquet")
        >>> state = plan.refresh(state, tables)
        >>> state.rows_scanned, state.rows
        (1, 3)
        """
        return self._refresh(state, tables, missing, resources(threads, memory, temp_dir))

    def _refresh(
        self,
        state: State | None,
        tables: Tables,
        missing: Missing,
        allowed: _core.Resources,
        fold_parts: Callable[[list[tuple[bytes, int]], list[str]], _core.State] | None = None,
    ) -> State:
        choices = [None, "keep", "forget"]
        if missing not in choices:
            raise Error("InvalidArgument", f"expected missing in {choices}, got {missing!r}")
        old = None if state is None else unwrap(state)
        bound, choice = self._bind(tables), choices.index(missing)
        return State(self._plan.refresh(old, bound, allowed, choice, fold_parts))


def sql(
    query: str,
    tables: Tables | None = None,
    *,
    params: Params | None = None,
    threads: int | None = None,
    memory: Size | None = None,
    temp_dir: Path | None = None,
) -> pa.Table:
    """Runs a query on tables, which are given by name. `params` has the values of its `$name`s.

    `memory` is the call's budget, in bytes or as "2GB". Groups beyond it go to `temp_dir`.

    >>> trades = pa.table({"sym": ["ASH", "OAK", "ASH"], "size": [100, 120, 250]})
    >>> query = "SELECT avg(size) AS size FROM t WHERE sym = $sym"
    >>> segfold.sql(query, {"t": trades}, params={"sym": "ASH"}).to_pylist()
    [{'size': 175.0}]

    A query may also name a file, a folder, a glob or a URI:

    >>> pq.write_table(trades, "trades.parquet")
    >>> segfold.sql("SELECT count(*) AS n FROM 'trades.parquet'").to_pylist()
    [{'n': 3}]
    """
    bound, values = bind_query(query, tables, params)
    return to_arrow(_core.run_sql(query, bound, values, resources(threads, memory, temp_dir)))
