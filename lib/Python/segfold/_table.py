"""Tables, from Arrow objects and from paths."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import pyarrow as pa

from . import _core
from ._errors import Error
from ._exit import inside_arrow
from ._lazy import is_lazy, materialize
from ._parameters import Params, spell
from ._reprs import abridge, count
from ._streams import drain

Path: TypeAlias = str | os.PathLike[str]


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Lazy(Protocol):
    """A Polars LazyFrame, a pyarrow Dataset or a Dask DataFrame."""

    def head(self, rows: int, /) -> Any: ...


Source: TypeAlias = ArrowStream | Lazy | Path | Iterable[Path]
Tables: TypeAlias = Mapping[str, "Table | Source"]


class Table:
    """Rows in memory or in files.

    `source` is an object with Arrow's PyCapsule interface, whose buffers are borrowed and whose
    stream is drained once; a LazyFrame or a Dataset, which is read whole; or a file, folder, glob
    or URI, or a list of those. A table in memory keeps its ranges, codes and links for later
    plans, so its data must not change.

    `id` and `version` tell states that two tables in memory are the same source. `csv` may have
    the keys "types", "delimiter", "header", "escape", "decimal_comma", "thousands", "date_order",
    "total_row" and "encoding". With `union_by_name` the table has the columns of all its files, and
    one that a file lacks is null there.

    >>> segfold.Table(pa.table({"sym": ["ASH", "OAK"], "size": [100, 120]}))
    <Table of 2 rows: sym, size>
    >>> segfold.Table("exports/*.csv", csv={"decimal_comma": True, "types": {"zip": "text"}})
    <Table of 'exports/*.csv'>
    """

    __module__ = "segfold"

    def __init__(
        self,
        source: Source,
        *,
        id: str | None = None,
        version: str | int | None = None,
        csv: Mapping[str, Any] | None = None,
        union_by_name: bool = False,
    ) -> None:
        named = None if version is None else str(version)
        self._paths, self._csv, self._union = as_paths(source), csv, bool(union_by_name)
        options = _core.TableOptions(id, named, True, _csv_options(csv or {}), self._union)
        self._table = _make(self._paths or source, options)

    def __repr__(self) -> str:
        if self._paths:
            return f"<Table of {abridge(self._paths, most=2)}>"
        rows = to_arrow(self._table.contents()[0])
        return f"<Table of {count(rows.num_rows, 'row')}: {abridge(rows.column_names)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """The copy is the same source, also in a process with another working directory."""
        if self._paths:
            paths = list(map(anchor, self._paths))
            return _remake, (paths, None, None, self._csv, self._union)
        rows, id, version = self._table.contents()
        return _remake, (to_arrow(rows), id, version, None)


def _remake(
    source: Source, id: str | None, version: str | None, csv: Any, union: bool = False
) -> Table:
    return Table(source, id=id, version=version, csv=csv, union_by_name=union)


def anchor(path: str) -> str:
    """Returns what a path means in this working directory."""
    return path if _core.is_uri(path) else os.path.abspath(path)


def _csv_options(given: Mapping[str, Any]) -> _core.CsvOptions:
    options = _core.CsvOptions()
    for name, value in given.items():
        if name == "types" and isinstance(value, Mapping):
            value = {column: str(kind) for column, kind in value.items()}
        try:
            setattr(options, name, value)
        except (AttributeError, TypeError):
            known = ", ".join(key for key in dir(options) if not key.startswith("_"))
            message = f"cannot use the CSV option {name}={value!r}; the options are {known}"
            raise Error("InvalidArgument", message) from None
    return options


def is_in_memory(source: object) -> bool:
    capsules = ("__arrow_c_stream__", "__arrow_c_array__")
    return is_lazy(source) or any(hasattr(source, name) for name in capsules)


def as_paths(source: Any) -> list[str] | None:
    """Returns the paths that a source is, or None for data in memory."""
    if is_in_memory(source):
        return None
    is_many = isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping)
    try:
        paths = [os.fsdecode(path) for path in (source if is_many else [source])]
    except TypeError:
        expected = "an Arrow-compatible table, a path or a list of paths"
        message = f"expected {expected}, got {type(source).__name__}"
        raise Error("InvalidArgument", message) from None
    if not paths or any("\0" in path for path in paths):
        raise Error("InvalidArgument", f"expected at least one valid path, got [{abridge(paths)}]")
    return paths


def _make(source: Any, options: _core.TableOptions, schema_only: bool = False) -> _core.Table:
    if paths := as_paths(source):
        return _core.Table(paths, options)
    rows = materialize(source, None, schema_only) if is_lazy(source) else drain(source, schema_only)
    return _core.Table.from_stream(rows.__arrow_c_stream__(), options)


def bind_one(source: Table | Source, schema_only: bool = False) -> _core.Table:
    """A source that is not a `Table` serves one call, so nothing is kept of it."""
    if isinstance(source, Table):
        return source._table
    return _make(
        source, _core.TableOptions(None, None, False, _core.CsvOptions(), False), schema_only
    )


def bind(
    tables: Tables,
    is_used: Callable[[str], bool],
    list_columns: Callable[[list[str]], list[str] | None],
    schema_only: bool = False,
) -> dict[str, _core.Table]:
    """Drains each used source once. The others stay only as names, for messages.

    `list_columns` is given a lazy source's names. It returns the identifiers that may be its used
    columns, or None for all.
    """
    if not isinstance(tables, Mapping) or not all(isinstance(name, str) for name in tables):
        raise Error("InvalidArgument", "expected the tables as a dict from names to sources")
    by_source: dict[int, _core.Table] = {}
    bound = {}
    for name, source in tables.items():
        if not is_used(name):
            bound[name] = bind_one(name or ".")
            continue
        if id(source) not in by_source:
            rows = source
            if is_lazy(source):
                names = [other for other, same in tables.items() if same is source]
                rows = materialize(source, list_columns(names), schema_only)
            by_source[id(source)] = bind_one(rows, schema_only)
        bound[name] = by_source[id(source)]
    return bound


def bind_query(
    query: str, tables: Tables | None, params: Params | None, schema_only: bool = False
) -> tuple[dict[str, _core.Table], dict[str, _core.Parameter]]:
    """Returns the tables and the parameters of a query, as the extension takes them."""
    values = spell(params)
    text = query.replace('""', '"').replace("''", "'").casefold()

    def list_columns(names: list[str]) -> list[str] | None:
        identifiers, whole = _core.list_columns(query, values)
        is_whole = set(map(str.casefold, names)) & set(map(str.casefold, whole))
        return None if is_whole else identifiers

    given = {} if tables is None else tables
    return bind(given, lambda name: name.casefold() in text, list_columns, schema_only), values


def to_arrow(result: _core.Result) -> pa.Table:
    with inside_arrow():
        return pa.RecordBatchReader.from_stream(result).read_all()
