"""The Python package's own duties: its inputs, its errors, the GIL and Ctrl-C."""

import pickle
import signal
import threading

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from segfold import Plan, Table, sql
from support import assert_rows, refused, rows

QUERY = "SELECT k, sum(v) FROM t GROUP BY k"
DATA = {"k": ["a", "b", "a", None], "v": [1, 2, 4, 8]}
WANT = [("a", 5), ("b", 2), (None, 8)]

SOURCES = {
    "table": lambda: pa.table(DATA),
    "batch": lambda: pa.record_batch(DATA),
    "reader": lambda: pa.table(DATA).to_reader(max_chunksize=1),
    "polars": lambda: pl.DataFrame(DATA),
    "polars categories": lambda: pl.DataFrame(DATA, schema_overrides={"k": pl.Categorical}),
    "pandas": lambda: pd.DataFrame(DATA, index=[9, 7, 8, 1]),
    "pandas index": lambda: pd.DataFrame(DATA).set_index("k"),
    "pandas categories": lambda: pd.DataFrame(DATA).astype({"k": "category"}),
    "duckdb": lambda: duckdb.connect().from_arrow(pa.table(DATA)),
}


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_sources(make):
    assert_rows(sql(QUERY, {"t": make()}), WANT)
    kept = Table(make())
    for _ in range(2):
        assert_rows(sql(QUERY, {"T": kept}), WANT)


def test_buffers_are_borrowed():
    values = np.array([1, 2, 3])
    table = Table(pa.table({"v": values}))
    values[0] = 2
    assert rows(sql("SELECT sum(v) FROM t", {"t": table})) == [(7,)]


def test_schemas_and_unused_tables_leave_streams_alone():
    used, unused = SOURCES["reader"](), SOURCES["reader"]()
    tables = {"t": used, "other": unused, "absent": "nowhere.parquet"}
    assert_rows(Plan.from_sql(QUERY, tables).run(tables), WANT)
    assert unused.read_all().num_rows == 4


def test_plans_and_errors_pickle():
    tables = {"t": pa.table(DATA)}
    assert_rows(pickle.loads(pickle.dumps(Plan.from_sql(QUERY, tables))).run(tables), WANT)
    error = pickle.loads(pickle.dumps(segfold.Error("Io", "no room")))
    assert (error.code, str(error)) == ("Io", "no room")


@pytest.mark.parametrize(
    ("call", "code", "naming"),
    [
        (lambda p, t: p.run({"u": t}), "NotFound", "'t'"),
        (lambda p, t: p.run({"t": "nowhere.parquet"}), "NotFound", "nowhere.parquet"),
        (lambda p, t: p.run({"t": t.drop_columns("v")}), "NotFound", "'v'"),
        (lambda p, t: p.run({"t": pa.table({"k": ["a"], "v": [0.5]})}), "SchemaMismatch", "'v'"),
        (lambda p, t: p.run({"t": 5}), "InvalidArgument", "int"),
        (lambda p, t: p.run({"t": t}, threads=0), "InvalidArgument", "threads"),
        (lambda p, t: p.fold({"t": t}, extent=(0, 1)), "InvalidArgument", "segfold.Table"),
        (lambda p, t: p.fold({"t": Table(t)}, extent=(-1, 1)), "ExtentOutOfRange", "-1"),
        (lambda p, t: p.fold({"t": Table(t)}, extent=(0, 5)), "ExtentOutOfRange", "4 rows"),
        (lambda p, t: Table(t, id="day"), "InvalidArgument", "version"),
        (lambda p, t: Table("a.csv", csv={"sep": ";"}), "InvalidArgument", "delimiter"),
        (lambda p, t: segfold.merge([]), "InvalidArgument", "at least one"),
    ],
)
def test_mistakes(call, code, naming):
    table = pa.table(DATA)
    with refused(code, naming):
        call(Plan.from_sql(QUERY, {"t": table}), table)


def test_another_thread_can_interrupt_a_fold(tmp_path):
    """The fold would take minutes, and the other thread runs only if the GIL is free."""
    pq.write_table(pa.table({"k": np.arange(1 << 20) % 7, "v": np.arange(1 << 20)}), tmp_path / "t")
    plan = Plan.from_sql(QUERY, {"t": tmp_path / "t"})
    paths = [tmp_path / f"{i}.parquet" for i in range(10_000)]
    for path in paths:
        path.hardlink_to(tmp_path / "t")
    threading.Timer(1.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        plan.run({"t": tmp_path})
