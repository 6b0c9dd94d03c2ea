"""Gives DuckDB, Polars and chDB their tables, each in its best form, and runs queries there."""

import functools
import importlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import expressions
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import spreads
import stars
import urls
from datasets import Tables
from queries import Query
from timing import Run, timed

BY_SQL = expressions.BY_SQL | spreads.BY_SQL | stars.BY_SQL | urls.BY_SQL

# A system that holds its tables. It gives its ways to run a query.
type Loaded = Callable[[Query], dict[str, Run]]


def connect(threads: int) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": threads})


def load_duckdb(tables: Tables, threads: int) -> Loaded:
    db = connect(threads)
    for name, table in tables.items():
        db.register("given", table)
        columns = []
        for field in table.schema:
            columns.append(field.name)
            if field.type == pa.string():
                labels = f"SELECT DISTINCT {field.name} FROM given ORDER BY 1"
                db.execute(f"CREATE TYPE {field.name}_t AS ENUM ({labels})")
                columns[-1] += f"::{field.name}_t AS {field.name}"
        db.execute(f"CREATE TABLE {name} AS SELECT {', '.join(columns)} FROM given")
    db.unregister("given")
    return lambda query: {"DuckDB": timed(lambda: db.sql(query.sql).to_arrow_table(), query.keys)}


def _in_both_engines(plan: Callable[[], pl.LazyFrame], keys: int) -> dict[str, Run]:
    def collect(engine: Any) -> pa.Table:
        # The newest level hands its text over without a copy.
        return plan().collect(engine=engine).to_arrow(compat_level=pl.CompatLevel.newest())

    return {
        f"Polars/{engine}": timed(functools.partial(collect, engine), keys)
        for engine in ("in-memory", "streaming")
    }


def _to_polars(name: str, column: pa.ChunkedArray) -> pl.Series:
    series = pl.Series(name, column).rechunk()
    if column.type == pa.string():
        return series.cast(pl.Enum(sorted(pc.unique(column).to_pylist())))
    # Its decimal products are rounded, so floats are closer as well as faster.
    if pa.types.is_decimal(column.type):
        return series.cast(pl.Float64).round(column.type.scale)
    return series.set_sorted() if series.is_sorted() else series


def load_polars(tables: Tables) -> Loaded:
    """Its threads are those of POLARS_MAX_THREADS when it was imported."""
    frames = {
        name: pl.LazyFrame([_to_polars(column, table[column]) for column in table.column_names])
        for name, table in tables.items()
    }

    def prepare(query: Query) -> dict[str, Run]:
        plan = BY_SQL[query.sql](frames)
        return _in_both_engines(lambda: plan, query.keys)

    return prepare


@functools.cache
def _open_chdb(threads: int) -> Any:
    """A process has only one such session."""
    db = importlib.import_module("chdb.session").Session()
    db.query(
        f"SET max_threads = {threads}, output_format_arrow_compression_method = 'none',"
        " output_format_arrow_low_cardinality_as_dictionary = 1"
    )
    return db


def load_chdb(tables: Tables, threads: int) -> Loaded:
    db = _open_chdb(threads)
    db.query("DROP DATABASE IF EXISTS bench SYNC; CREATE DATABASE bench; USE bench")
    for name, given in tables.items():
        columns = []
        for column in given.column_names:
            value = column if given[column].null_count else f"assumeNotNull({column})"
            if given[column].type == pa.string():
                value = f"toLowCardinality({value})"
            columns.append(f"{value} AS {column}")
        select = f"SELECT {', '.join(columns)} FROM Python(given)"
        db.query(f"CREATE TABLE {name} ENGINE = Memory AS {select}")

    def run(sql: str) -> pa.Table:
        return pa.ipc.open_stream(db.query(sql, "ArrowStream").bytes()).read_all()

    def prepare(query: Query) -> dict[str, Run]:
        # It sits out the statistics, since its median is only an estimate.
        if any(name in query.sql for name in ("median(", "stddev(", "corr(", "DISTINCT")):
            return {}
        return {"chDB": timed(lambda: run(query.sql), query.keys)}

    return prepare


def run_on_files(query: Query, files: dict[str, Path], threads: int) -> dict[str, Run]:
    """Each run opens the files anew, and infers the types of text."""
    db = connect(threads)
    for name, file in files.items():
        db.execute(f"CREATE VIEW {name} AS FROM '{file}'")

    def scan(file: Path) -> pl.LazyFrame:
        if file.suffix == ".parquet":
            return pl.scan_parquet(file).with_columns(pl.selectors.decimal().cast(pl.Float64))
        if file.suffix == ".csv":
            return pl.scan_csv(file, try_parse_dates=True)
        return pl.scan_ndjson(file)

    def plan_polars() -> pl.LazyFrame:
        return BY_SQL[query.sql]({name: scan(file) for name, file in files.items()})

    duck = timed(lambda: db.execute(query.sql).to_arrow_table(), query.keys)
    return {"DuckDB": duck} | _in_both_engines(plan_polars, query.keys)


def run_on_arrow(query: Query, table: pa.Table, threads: int) -> dict[str, Run]:
    """Each run starts from the plain table."""
    db = connect(threads)

    def run_duckdb() -> pa.Table:
        return db.from_arrow(table).query("t", query.sql).to_arrow_table()

    def plan_polars() -> pl.LazyFrame:
        # Polars converts all the text that it is given, so it gets only what it needs.
        used = [name for name in table.column_names if re.search(rf"\b{name}\b", query.sql)]
        return BY_SQL[query.sql]({"t": pl.DataFrame(table.select(used)).lazy()})

    return {"DuckDB": timed(run_duckdb, query.keys)} | _in_both_engines(plan_polars, query.keys)
