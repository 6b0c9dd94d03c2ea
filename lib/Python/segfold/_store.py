"""Tables on disk, as small segments and one sorted partition."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from . import _core
from ._errors import Error, positive
from ._reprs import abridge, count
from ._resources import Size, count_bytes, resources
from ._table import Path, Source, Table, bind_one


@dataclass(frozen=True)
class Segment:
    """A segment's file, and its rows and bytes when decoded."""

    path: pathlib.Path
    rows: int
    bytes: int

    def __repr__(self) -> str:
        return f"<Segment of {count(self.rows, 'row')}, {count(self.bytes, 'byte')}>"


@dataclass(frozen=True)
class Report:
    """The segments that a compaction merged by part, by column, and not at all."""

    batches: list[list[Segment]]
    by_column: list[Segment]
    skipped: list[Segment]

    def __repr__(self) -> str:
        merged = count(sum(map(len, self.batches)), "segment")
        return (
            f"<Report: {merged} in {count(len(self.batches), 'batch', 'es')}, "
            f"{len(self.by_column):,} by column, {len(self.skipped):,} skipped>"
        )


def _segments(segments: Iterable[_core.Segment]) -> list[Segment]:
    return [Segment(pathlib.Path(os.fsdecode(s.path)), s.rows, s.bytes) for s in segments]


def _names(columns: str | Iterable[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


class Store:
    """A store's folder. Only `append` creates one, and a plan reads it as a table.

    >>> store = segfold.Store("trades.store")
    >>> for size in (100, 250):
    ...     segments = store.append(pa.table({"sym": ["ASH"], "size": [size]}))
    >>> store.compact(parted_by="sym")
    <Report: 2 segments in 1 batch, 0 by column, 0 skipped>
    >>> segfold.sql("SELECT max(size) AS top FROM t", {"t": store}).to_pylist()
    [{'top': 250}]
    """

    __module__ = "segfold"

    def __init__(self, path: Path) -> None:
        self._path = os.fsdecode(path)

    def __repr__(self) -> str:
        return f"<Store in {abridge([self._path])}>"

    def __fspath__(self) -> str:
        return self._path

    def __reduce__(self) -> tuple[type[Store], tuple[str]]:
        return Store, (self._path,)

    def append(
        self,
        source: Table | Source,
        *,
        id: str | None = None,
        split_by: str | Iterable[str] | None = None,
        split_by_first_char: str | None = None,
        add_columns: bool = False,
    ) -> list[Segment]:
        """Adds all rows at once, and syncs them. A used `id` adds nothing, and warns if the
        rows are others. `add_columns` adds those that the store lacks, as null in older rows."""
        options = _core.AppendOptions()
        options.id, options.split_by_first_char = id, split_by_first_char
        options.split_by = [] if split_by is None else _names(split_by)
        options.add_columns = bool(add_columns)
        return _segments(_core.append(self._path, bind_one(source), options))

    def add_view(
        self,
        name: str,
        query: str,
        *,
        threads: int | None = None,
        memory: Size | None = None,
        temp_dir: Path | None = None,
    ) -> None:
        """Keeps the state of a query with no joins, whose one table is this store.

        Compactions keep it current, and any query that it can serve uses it.
        """
        _core.add_view(self._path, name, query, resources(threads, memory, temp_dir))

    def drop_view(self, name: str) -> None:
        """Deletes a view, and leaves the rows."""
        _core.drop_view(self._path, name)

    def views(self) -> dict[str, str]:
        """Returns the query of each view, by its name."""
        return _core.views(self._path)

    def pending(self) -> list[Segment]:
        """Returns the segments that are not yet merged, in append order."""
        return _segments(_core.pending(self._path))

    def compact(
        self,
        parted_by: str | Iterable[str] | None = None,
        *,
        method: Literal["hybrid", "part", "column"] = "hybrid",
        limit_rows: int | None = None,
        limit_bytes: int | None = None,
        batch_segments: int = 1000,
        memory: Size | None = None,
    ) -> Report:
        """Merges the pending segments into the partition, and warns of any that it skips."""
        methods = ["hybrid", "part", "column"]
        if method not in methods:
            raise Error("InvalidArgument", f"expected a method in {methods}, got {method!r}")
        options = _core.CompactOptions()
        if parted_by is not None:
            options.parted_by = _names(parted_by)
        options.limit_rows = positive("limit_rows", limit_rows)
        options.limit_bytes = positive("limit_bytes", limit_bytes)
        options.batch_segments = positive("batch_segments", batch_segments)
        options.memory = count_bytes("memory", memory) or options.memory
        batches, by_column, skipped = _core.compact(self._path, options, methods.index(method))
        return Report(list(map(_segments, batches)), _segments(by_column), _segments(skipped))
