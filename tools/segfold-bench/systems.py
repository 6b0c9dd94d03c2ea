"""Gives segfold, DuckDB and Polars the same tables, and checks that their results agree."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import segfold

type Run = Callable[[], pa.Table]


@dataclass
class Cell:
    """One line of a suite's table. segfold's run comes first."""

    name: str
    runs: dict[str, Run]
    # The leading columns of a result that tell its rows apart, or -1 if the jobs differ.
    keys: int


def connect(threads: int) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": threads})


class Warm:
    """Each system holds the tables in its best form: text as codes, and ranges measured."""

    def __init__(self, tables: dict[str, pa.Table], threads: int) -> None:
        self.threads, self.db = threads, connect(threads)
        self.ours = {name: segfold.Table(table) for name, table in tables.items()}
        frames = {}
        for name, table in tables.items():
            self.db.register("given", table)
            columns = []
            for field in table.schema:
                columns.append(field.name)
                if field.type == pa.string():
                    labels = f"SELECT DISTINCT {field.name} FROM given ORDER BY 1"
                    self.db.execute(f"CREATE TYPE {field.name}_t AS ENUM ({labels})")
                    columns[-1] += f"::{field.name}_t AS {field.name}"
            self.db.execute(f"CREATE TABLE {name} AS SELECT {', '.join(columns)} FROM given")
            frames[name] = pl.DataFrame(table).cast({pl.String: pl.Categorical}).rechunk().lazy()
        self.polars = pl.SQLContext(frames)

    def cell(self, name: str, query: str, keys: int = 1, for_polars: str = "") -> Cell:
        plan = segfold.Plan.from_sql(query, self.ours)
        runs: dict[str, Run] = {
            "segfold": lambda: plan.run(self.ours, threads=self.threads),
            "DuckDB": lambda: self.db.execute(query).to_arrow_table(),
            "Polars": lambda: self.polars.execute(for_polars or query).collect().to_arrow(),
        }
        return Cell(name, runs, keys)


_fresh = itertools.count()


def rename_output(query: str) -> str:
    """Returns the query under a name that no cache has seen, so that it is compiled again."""
    return query.replace(" AS r0", f" AS r0_{next(_fresh)}")


def cold(name: str, query: str, keys: int, source: pa.Table | Path, threads: int) -> Cell:
    """Each run binds the plain table or reads the file, and compiles."""
    db = connect(threads)

    def run_duckdb() -> pa.Table:
        rows = db.read_parquet(str(source)) if isinstance(source, Path) else db.from_arrow(source)
        return rows.query("t", query).to_arrow_table()

    def run_polars() -> pa.Table:
        rows = pl.scan_parquet(source) if isinstance(source, Path) else pl.DataFrame(source).lazy()
        return pl.SQLContext({"t": rows}).execute(query).collect().to_arrow()

    def run_segfold() -> pa.Table:
        return segfold.sql(rename_output(query), {"t": source}, threads=threads)

    return Cell(name, {"segfold": run_segfold, "DuckDB": run_duckdb, "Polars": run_polars}, keys)


def fingerprint(result: pa.Table, keys: int) -> tuple[float, ...]:
    """Sums each value times a weight of its row's keys, so the order of the rows is no matter."""
    names = [f"c{i}" for i in range(result.num_columns)]
    weight = f"1 + hash(0{''.join(f', {key}::VARCHAR' for key in names[:keys])}) % 1000"
    sums = "".join(f", sum({value}::DOUBLE * weight)" for value in names[keys:])
    query = f"SELECT count(*){sums} FROM (SELECT *, {weight} AS weight FROM result)"
    return tuple(
        duckdb.from_arrow(result.rename_columns(names)).query("result", query).fetchall()[0]
    )


def check(cell: Cell, results: dict[str, pa.Table]) -> None:
    """Compares the first two. Polars rounds decimal products, and lets 32-bit sums wrap."""
    ours, theirs = (fingerprint(result, cell.keys) for result in list(results.values())[:2])
    if not all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(ours, theirs, strict=True)):
        raise RuntimeError(f"the results differ in {cell.name}: {ours} and {theirs}")
