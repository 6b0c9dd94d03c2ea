"""What the tests share: the command, and DuckDB as the oracle."""

import io
import math
import pickle
import subprocess
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
import segfold
import segfold._core

DOCS = Path(__file__).resolve().parents[2] / "docs"


def cli(*args, status=0, **options):
    done = subprocess.run(
        ["segfold", *map(str, args)], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == status, done.stderr
    return done


def rows(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def as_parquet(table, **options):
    pq.write_table(table, sink := io.BytesIO(), **options)
    return sink.getvalue()


def ask(query, source):
    """Returns the rows of a query on one table, `t`."""
    return rows(segfold.sql(query, {"t": source}))


def duck(query, tables):
    with duckdb.connect() as db:
        for name, table in tables.items():
            db.from_arrow(table).create(name)
        return rows(db.execute(query).to_arrow_table())


def _rank(row):
    return [(2, 0) if x is None else (1, 0) if x != x else (0, x) for x in row]


def _same(a, b):
    if a is None or b is None or not (isinstance(a, float) or isinstance(b, float)):
        return a == b
    return (a != a and b != b) or math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)


def assert_rows(table, want, ordered=False):
    got = rows(table)
    if not ordered:
        got, want = sorted(got, key=_rank), sorted(want, key=_rank)
    assert len(got) == len(want)
    for mine, theirs in zip(got, want, strict=True):
        assert len(mine) == len(theirs), f"got {mine}, want {theirs}"
        assert all(map(_same, mine, theirs)), f"got {mine}, want {theirs}"


def check(query, tables):
    """Compares with DuckDB: whole, and as extents of `t` that went through files."""
    want, ordered = duck(query, tables), "ORDER BY" in query.rsplit(")", 1)[-1]
    result = segfold.sql(query, tables)
    assert_rows(result, want, ordered)
    with duckdb.connect() as db:
        for name, table in tables.items():
            db.register(name, table)
        assert result.column_names == db.sql(query).columns

    bound = {name: segfold.Table(table) for name, table in tables.items()}
    plan = segfold.Plan(str(segfold.Plan.from_sql(query, bound)))
    length = tables["t"].num_rows
    extents = [(length // 3, length), (0, 0), (0, length // 3)]
    states = [pickle.loads(pickle.dumps(plan.fold(bound, extent=e))) for e in extents]
    assert_rows(segfold.merge(states).finalize(), want, ordered)


@contextmanager
def optimizing_after(rows):
    """Starts with no kernel, and optimizes each once it has so many rows."""
    segfold._core.forget_kernels()
    usual = segfold._core.exchange_rows_to_repay(rows)
    try:
        yield
    finally:
        segfold._core.exchange_rows_to_repay(usual)


@contextmanager
def refused(code, naming=""):
    with pytest.raises(segfold.Error) as caught:
        yield
    assert caught.value.code == code, str(caught.value)
    assert naming in str(caught.value)
