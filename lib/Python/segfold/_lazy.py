"""Reads tables that are only recipes: LazyFrames, Datasets and Dask DataFrames."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from ._streams import drain, failing_as_io

# What stands for a column that was left out. Its name stays known, but no plan can read it.
_UNREAD = pa.struct([])


def _is_a(source: object, module: str, name: str) -> bool:
    """Imports nothing: whoever has such an object has imported its module."""
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def _sample_dask(frame: Any) -> Any:
    """Only values tell the type of a column of Python objects, such as dates or decimals."""
    if any(dtype.kind == "O" and dtype.type not in (str, bytes) for dtype in frame.dtypes):
        return frame.partitions[0].compute()
    return frame._meta_nonempty


def _open(source: Any) -> tuple[Callable[[], Any], Callable[[list[str]], Any]] | None:
    """Returns the functions that give a sample with its schema, and some of its columns."""
    if _is_a(source, "polars", "LazyFrame"):
        polars = sys.modules["polars"]

        def collect(names: list[str]) -> Any:
            # A name such as "*" would be a pattern.
            places = map(source.collect_schema().names().index, names)
            return source.select(polars.nth(list(places))).collect()

        return lambda: source.clear().collect(), collect
    if _is_a(source, "pyarrow.dataset", "Dataset"):
        field = sys.modules["pyarrow.dataset"].field
        return source.schema.empty_table, lambda names: source.to_table(
            columns={name: field(name) for name in names}
        )
    if _is_a(source, "dask.dataframe", "DataFrame"):
        return lambda: _sample_dask(source), lambda names: source[
            [column for column in source.columns if str(column) in names]
        ].compute()
    return None


def is_lazy(source: object) -> bool:
    return _open(source) is not None


def _may_name(identifiers: Iterable[str]) -> Callable[[str], bool]:
    """A name with dots may be that of a table, a column and its fields."""
    dotted = "".join(f".{name.casefold()}." for name in identifiers)
    return lambda column: f".{column.casefold()}." in dotted


def materialize(source: Any, identifiers: Iterable[str] | None, schema_only: bool) -> pa.Table:
    """Computes the columns that the identifiers may name, or without any all."""
    opened = _open(source)
    assert opened
    sample, read = opened
    with failing_as_io(f"the {type(source).__name__}"):
        schema = drain(sample(), False).schema
        if schema_only:
            return pa.Table.from_batches([], schema)
        names = schema.names
        if identifiers is not None:
            # With no column there would be no count of rows.
            names = list(filter(_may_name(identifiers), names)) or names[:1]
        rows = drain(read(names), False)
    unread, present = pa.nulls(rows.num_rows, _UNREAD), set(rows.column_names)
    columns = [rows[name] if name in present else unread for name in schema.names]
    return pa.table(columns, names=schema.names)
