"""Folds a table on Dask: a task for each file or partition, and a tree of merges."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from typing import Any

from dask.base import is_dask_collection
from dask.delayed import delayed

from ._errors import Error
from ._plan import Plan
from ._state import State, merge
from ._table import Table, split

__all__ = ["fold"]

_FAN_IN = 8


class _Opaque:
    """Keeps Dask from looking inside a task's argument."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _fold_part(job: _Opaque, part: Any, source_id: str | None) -> State:
    plan, fact, joined = job.value
    # A task that is run again gets the same id, so its rows cannot count twice.
    table = part.value if source_id is None else Table(part, id=source_id, version="")
    state: State = plan.fold({**joined, fact: table}, threads=1)
    return state


def _merge(*states: State) -> State:
    return merge(states, threads=1)


def _as_table(source: Any) -> Table:
    if is_dask_collection(source):
        source = source.compute()
    return source if isinstance(source, Table) else Table(source)


def fold(plan: Plan, tables: Mapping[str, Any], *, client: Any = None) -> State:
    """Returns the state of all rows. The fact table is paths, or a Dask DataFrame.

    Workers must see the same paths. Without a client this uses Dask's default scheduler.
    """
    names = plan._plan.table_names()
    given = plan._find_fact(tables)
    fact = names[0] if given is None else given
    if given is None and not set(fact) & set("/.*"):
        raise Error("NotFound", f"no table '{fact}' was given")
    rows = tables.get(fact, fact)
    joins = {name.casefold() for name in names[1:]}
    if fact.casefold() in joins:
        raise Error("Unsupported", f"cannot divide '{fact}', which the plan also joins")
    joined = {name: _as_table(table) for name, table in tables.items() if name.casefold() in joins}

    job = delayed(_Opaque((plan, fact, joined)), traverse=False)
    if is_dask_collection(rows):
        run = uuid.uuid4().hex
        parts = [(part, f"{run}/{i}") for i, part in enumerate(rows.to_delayed())]
        tasks = [delayed(_fold_part)(job, *part) for part in parts]
    else:
        tasks = [delayed(_fold_part)(job, _Opaque(t), None) for t in split(_as_table(rows))]
    while len(tasks) > 1:
        starts = range(0, len(tasks), _FAN_IN)
        tasks = [delayed(_merge)(*tasks[i : i + _FAN_IN]) for i in starts]
    state: State = client.compute(tasks[0]).result() if client else tasks[0].compute()
    return state
