"""Reads tables that are only recipes: LazyFrames, Datasets and Dask DataFrames."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from ._streams import drain, failing_as_io

# What stands for a column that was left out. Its name stays known, but no plan can read it.
_UNREAD = pa.struct([])


class _LazyFrame:
    def __init__(self, frame: Any) -> None:
        self.frame, self.names = frame, frame.collect_schema().names()

    def read(self, names: list[str], schema_only: bool) -> Any:
        # A name such as "*" would be a pattern.
        chosen = self.frame.select(sys.modules["polars"].nth(list(map(self.names.index, names))))
        return (chosen.clear() if schema_only else chosen).collect()


class _Dataset:
    def __init__(self, dataset: Any) -> None:
        self.dataset, self.names = dataset, dataset.schema.names

    def read(self, names: list[str], schema_only: bool) -> Any:
        if schema_only:
            return pa.Table.from_batches([], self.dataset.schema)
        field = sys.modules["pyarrow.dataset"].field
        return self.dataset.to_table(columns={name: field(name) for name in names})


class _DaskFrame:
    def __init__(self, frame: Any) -> None:
        index = [name for name in frame._meta.index.names if name is not None]
        self.frame, self.names = frame, list(dict.fromkeys(map(str, [*frame.columns, *index])))

    def read(self, names: list[str], schema_only: bool) -> Any:
        chosen = self.frame[[column for column in self.frame.columns if str(column) in names]]
        if not schema_only:
            return chosen.compute()
        # Only values tell the type of a column of Python objects, such as dates or decimals.
        has_objects = any(dtype.name == "object" for dtype in chosen.dtypes)
        return chosen.partitions[0].compute() if has_objects else chosen._meta_nonempty


_KINDS: list[tuple[str, str, Any]] = [
    ("polars", "LazyFrame", _LazyFrame),
    ("pyarrow.dataset", "Dataset", _Dataset),
    ("dask.dataframe", "DataFrame", _DaskFrame),
]


def _find_reader(source: object) -> Any:
    """Imports nothing: whoever has such an object has imported its module."""
    for module, name, reader in _KINDS:
        if isinstance(source, getattr(sys.modules.get(module), name, ())):
            return reader
    return None


def is_lazy(source: object) -> bool:
    return _find_reader(source) is not None


def _may_name(identifiers: Iterable[str]) -> Callable[[str], bool]:
    """A name with dots may be that of a table, a column and its fields."""
    dotted = "".join(f".{name.casefold()}." for name in identifiers)
    return lambda column: f".{column.casefold()}." in dotted


def materialize(source: Any, identifiers: Iterable[str] | None, schema_only: bool) -> pa.Table:
    """Computes the columns that the identifiers may name, or without any all."""
    with failing_as_io(f"the {type(source).__name__}"):
        reader = _find_reader(source)(source)
        names = reader.names
        if identifiers is not None:
            # With no column there would be no count of rows.
            names = list(filter(_may_name(identifiers), names)) or names[:1]
        rows = drain(reader.read(names, schema_only), False)
    if schema_only:
        rows = rows.slice(0, 0)
    unread, present = pa.nulls(rows.num_rows, _UNREAD), set(rows.column_names)
    columns = [rows[name] if name in present else unread for name in reader.names]
    return pa.table(columns, names=reader.names)
