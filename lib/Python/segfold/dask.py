"""Folds a table on Dask: a task for each part of it, and a tree of merges."""

from __future__ import annotations

import itertools
import os
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from dask.base import is_dask_collection
from dask.delayed import delayed

from . import _core
from ._errors import Error
from ._plan import Missing, Plan
from ._reprs import abridge
from ._resources import Size, count_bytes, resources
from ._state import State, merge, unwrap
from ._table import Table, anchor

__all__ = ["fold", "refresh"]

_FAN_IN = 8
# Without a `blocksize`, a table gives so many tasks, as long as their bytes stay in these bounds.
_TASKS = 256
_LEAST_BYTES, _MOST_BYTES = 4 << 20, 256 << 20


@dataclass(frozen=True, repr=False)
class _Part:
    """A file or a store, or some of a file's `rows`."""

    path: str
    extent: tuple[int, int] | None = None
    rows: int = 0


def _divide(path: str, size: int, blocksize: int) -> list[_Part]:
    """Cuts a Parquet file between row groups, into parts of about `blocksize`."""
    ends = list(itertools.accumulate(_core.count_row_groups(path))) if size > blocksize else []
    if not any(ends):
        return [_Part(path)]
    rows, parts = ends[-1], -(-size // blocksize)
    cuts = [0]
    for end in ends:
        if end * parts // rows > cuts[-1] * parts // rows:
            cuts.append(end)
    return [_Part(path, extent, rows) for extent in itertools.pairwise(cuts)]


class _Opaque:
    """Keeps Dask from looking inside a task's argument."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Job:
    """What all tasks share. `files` has the options of the fact table, unless it is a frame."""

    def __init__(self, plan: Plan, fact: str, files: Table | None, joined: dict[str, Table]):
        self.plan, self.fact, self.joined = plan, fact, joined
        self.options: dict[str, Any] = (
            {"csv": files._csv, "union_by_name": files._union} if files else {}
        )

    def get_tables(self, rows: Table) -> dict[str, Table]:
        return {**self.joined, self.fact: rows}

    def fold(self, rows: Table, extent: tuple[int, int] | None = None) -> State:
        return self.plan.fold(self.get_tables(rows), extent=extent, threads=1)


def _fold_part(job: _Job, given: _Opaque) -> State:
    part, folder_keys = given.value
    table = Table(part.path, **job.options)
    table._table = _core.as_part(table._table, folder_keys)
    state = job.fold(table, part.extent)
    # The merge shows that all tasks saw one version, but that may have more rows than were cut.
    is_last = part.extent is not None and part.extent[1] == part.rows
    if is_last and sum(_core.count_row_groups(part.path)) != part.rows:
        raise Error("VersionMismatch", f"{abridge([part.path])} changed while it was being read")
    return state


def _fold_frame(job: _Job, frame: Any, source_id: str) -> State:
    # A task that is run again gets the same id, so its rows cannot count twice.
    return job.fold(Table(frame, id=source_id, version=""))


def _merge(*states: State) -> State:
    return merge(states, threads=1)


def _as_table(source: Any) -> Table:
    if is_dask_collection(source):
        source = source.compute()
    return source if isinstance(source, Table) else Table(source)


class _Run:
    """One call's tables, and its way to the workers."""

    def __init__(
        self, plan: Plan, tables: Mapping[str, Any], client: Any, blocksize: Size | None
    ) -> None:
        self.client, self.blocksize = client, count_bytes("blocksize", blocksize)
        names = plan._plan.table_names()
        given = plan._find_fact(tables)
        fact = names[0] if given is None else given
        if given is None and not set(fact) & set("/.*"):
            raise Error("NotFound", f"no table '{fact}' was given")
        joins = {name.casefold() for name in names[1:]}
        if fact.casefold() in joins:
            message = f"cannot divide {abridge([fact])}, which the plan also joins"
            raise Error("Unsupported", message)
        joined = {n: _as_table(t) for n, t in tables.items() if n.casefold() in joins}
        self.rows = tables.get(fact, fact)
        self.table = None if is_dask_collection(self.rows) else _as_table(self.rows)
        self.job = _Job(plan, fact, self.table, joined)

    def _compute(self, function: Any, arguments: list[tuple[Any, ...]]) -> State:
        job = delayed(self.job, traverse=False)
        tasks = [delayed(function)(job, *own) for own in arguments]
        while len(tasks) > 1:
            starts = range(0, len(tasks), _FAN_IN)
            tasks = [delayed(_merge)(*tasks[i : i + _FAN_IN]) for i in starts]
        last = tasks[0]
        state: State = self.client.compute(last).result() if self.client else last.compute()
        return state

    def fold_parts(self, found: list[tuple[bytes, int]], folder_keys: list[str]) -> State:
        """A part must have only those of its folders' columns that the whole table has."""
        share = sum(size for _, size in found) // _TASKS
        blocksize = self.blocksize or min(max(share, _LEAST_BYTES), _MOST_BYTES)
        # The threads wait for footers.
        with ThreadPoolExecutor(16) as pool:
            files = pool.map(lambda f: _divide(anchor(os.fsdecode(f[0])), f[1], blocksize), found)
            parts = [(_Opaque((part, folder_keys)),) for parts in files for part in parts]
        return self._compute(_fold_part, parts)

    def fold(self) -> State:
        if self.table is None:
            name = f"of the Dask DataFrame {uuid.uuid4().hex}"
            frames = enumerate(self.rows.to_delayed())
            return self._compute(
                _fold_frame, [(frame, f"partition {i} {name}") for i, frame in frames]
            )
        if self.table._paths:
            plan = self.job.plan
            bound = plan._bind(self.job.get_tables(self.table))
            parts, folder_keys = _core.find_parts(plan._plan, bound)
            if parts:
                return self.fold_parts(parts, folder_keys)
        return self.job.fold(self.table)


def fold(
    plan: Plan, tables: Mapping[str, Any], *, client: Any = None, blocksize: Size | None = None
) -> State:
    """Returns the state of all rows. The fact table is paths or URIs, or a Dask DataFrame.

    Workers must see the same paths. A Parquet file of more than `blocksize` is divided by its row
    groups. Without a client this uses Dask's default scheduler.

    >>> pq.write_table(pa.table({"size": range(1000)}), "sizes.parquet", row_group_size=100)
    >>> tables = {"t": "sizes.parquet"}
    >>> plan = segfold.Plan.from_sql("SELECT max(size) AS top FROM t", tables)
    >>> segfold.dask.fold(plan, tables, blocksize="2kB").finalize().to_pylist()
    [{'top': 999}]
    """
    return _Run(plan, tables, client, blocksize).fold()


def refresh(
    plan: Plan,
    state: State | None,
    tables: Mapping[str, Any],
    *,
    missing: Missing = None,
    client: Any = None,
    blocksize: Size | None = None,
) -> State:
    """As `Plan.refresh`, but the workers fold the files that must be read, as in `fold`.

    This process reads the new rows of a store, or of a text file that has grown.
    """
    run = _Run(plan, tables, client, blocksize)
    if run.table is None:
        message = "a refresh needs files, since a Dask DataFrame does not say which rows are new"
        raise Error("Unsupported", message)
    if state is None:
        return run.fold()
    return plan._refresh(
        state,
        run.job.get_tables(run.table),
        missing,
        resources(None, None, None),
        lambda parts, folder_keys: unwrap(run.fold_parts(parts, folder_keys)),
    )
