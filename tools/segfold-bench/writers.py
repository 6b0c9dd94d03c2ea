"""Writes a table to a file as each of several programs would."""

from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import segfold


def _by_pyarrow(table: pa.Table, stem: Path) -> Path:
    pq.write_table(table, file := stem.with_suffix(".parquet"))
    return file


def _in_one_row_group(table: pa.Table, stem: Path) -> Path:
    pq.write_table(table, file := stem.with_suffix(".parquet"), row_group_size=len(table))
    return file


def _by_duckdb(suffix: str) -> Callable[[pa.Table, Path], Path]:
    def write(table: pa.Table, stem: Path) -> Path:
        file = stem.with_suffix(suffix)
        duckdb.connect().register("given", table).execute(f"COPY given TO '{file}'")
        return file

    return write


def _by_store(table: pa.Table, stem: Path) -> Path:
    """Trades are parted by their symbol. Other tables keep their order."""
    store = segfold.Store(stem)
    store.append(table)
    store.compact(["sym"] if "sym" in table.column_names else [])
    return stem / "partition.parquet"


WRITERS: dict[str, Callable[[pa.Table, Path], Path]] = {
    "pyarrow": _by_pyarrow,
    "one row group": _in_one_row_group,
    "DuckDB": _by_duckdb(".parquet"),
    "store": _by_store,
    "CSV": _by_duckdb(".csv"),
    "JSON lines": _by_duckdb(".jsonl"),
}
