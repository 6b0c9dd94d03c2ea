"""Plans, and SQL."""

from __future__ import annotations

import operator
from typing import Any, Literal

import pyarrow as pa

from . import _core
from ._errors import Error
from ._parameters import Params, spell
from ._resources import Size, resources
from ._state import State, unwrap
from ._table import Path, Tables, bind, is_arrow, mentioned_in, to_arrow


class Plan:
    """A plan over tables, from its text. It is immutable, and it pickles."""

    __module__ = "segfold"

    def __init__(self, text: str) -> None:
        self._plan = _core.Plan.parse(text)

    @classmethod
    def from_sql(cls, query: str, tables: Tables, *, params: Params | None = None) -> Plan:
        """Translates a query, with the values of its `$name`s. It reads the schemas.

        To choose among joined tables it also reads their keys, but never a stream.
        """
        plan = cls.__new__(cls)
        values = spell(params)
        plan._plan = _core.Plan.from_sql(query, bind(tables, mentioned_in(query), True), values)
        return plan

    def __str__(self) -> str:
        return self._plan.text()

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (str(self),)

    def _bind(self, tables: Tables) -> dict[str, _core.Table]:
        names = {name.casefold() for name in self._plan.table_names()}
        return bind(tables, lambda name: name.casefold() in names)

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
        """Folds the fact table's rows from `extent[0]` up to `extent[1]`, or all."""
        if extent is not None:
            lo, hi = map(operator.index, extent)
            if not 0 <= lo <= hi < 2**63:
                raise Error("ExtentOutOfRange", f"expected 0 <= lo <= hi, got {lo} to {hi}")
            fact = self._find_fact(tables)
            if fact is not None and is_arrow(tables[fact]):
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
        missing: Literal["keep", "forget"] | None = None,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> State:
        """Returns the state of all rows, and reads only those that `state` lacks.

        A covered source that has vanished is `NotFound`, unless `missing` says what becomes of
        its rows: "keep" leaves them in the state, and "forget" folds the rest again.
        """
        choices = [None, "keep", "forget"]
        if missing not in choices:
            raise Error("InvalidArgument", f"expected missing in {choices}, got {missing!r}")
        old = None if state is None else unwrap(state)
        allowed = resources(threads, memory, temp_dir)
        return State(self._plan.refresh(old, self._bind(tables), allowed, choices.index(missing)))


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
    """
    values = spell(params)
    bound = bind({} if tables is None else tables, mentioned_in(query))
    return to_arrow(_core.run_sql(query, bound, values, resources(threads, memory, temp_dir)))
