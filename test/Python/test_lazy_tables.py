"""LazyFrames and Datasets as tables."""

import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from segfold import Plan, Table, sql
from support import assert_rows, refused, rows

FACT = pa.table(
    {
        "K": [1, 2, 1, 3],
        "v": [1, 2, 4, 8],
        "geo": [{"land": land} for land in ("no", "se", "no", "no")],
        "*": [5, 6, 7, 8],
        "a.b": [0.5, 1.5, 2.5, 3.5],
    }
)
NAMES = pa.table({"k": [1, 2, 3], "name": ["one", "two", "three"]})
KINDS = {"polars": lambda table: pl.from_arrow(table).lazy(), "dataset": ds.dataset}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT k, sum(V) FROM t GROUP BY k",
        "SELECT count(*) FROM t",
        'SELECT t.geo.land, sum("*"), max("a.b") FROM t GROUP BY 1',
        "SELECT name, sum(v) FROM t JOIN d USING (k) GROUP BY 1",
        "SELECT name, sum(v) FROM d JOIN t USING (k) GROUP BY 1",
        "SELECT /* all */ * FROM d WHERE k = 2",
        "SELECT max(name) FROM (SELECT * FROM d)",
        "DESCRIBE d",
    ],
)
def test_they_answer_as_their_rows_do(make, query):
    tables, want = {"t": make(FACT), "d": make(NAMES)}, rows(sql(query, {"t": FACT, "d": NAMES}))
    assert_rows(sql(query, tables), want)
    assert_rows(sql(query, {name: Table(lazy) for name, lazy in tables.items()}), want)
    if query.startswith("SELECT") and "d JOIN t" not in query:
        assert_rows(Plan.from_sql(query, tables).run(tables), want)


def test_only_the_used_columns_are_computed():
    frame = pl.LazyFrame({"v": [1, 2], "word": ["a", "b"]}).with_columns(
        bad=pl.col("word").cast(int)
    )
    frame = frame.with_columns(foreign=pl.lit(1, pl.Int128))
    plan = Plan.from_sql("SELECT sum(v) FROM t", {"t": frame})
    assert rows(plan.run({"t": frame})) == rows(sql("SELECT sum(v) FROM t", {"t": frame})) == [(3,)]
    with refused("NotFound", "did you mean 'word'"):
        sql("SELECT max(wrod) FROM t", {"t": frame})
    Plan.from_sql("SELECT sum(bad) FROM t", {"t": frame})
    with refused("Io", "cannot read the LazyFrame"):
        sql("SELECT sum(bad) FROM t", {"t": frame})


def test_a_dataset_keeps_its_filter_and_its_partitions(tmp_path):
    pq.write_to_dataset(FACT.select(["K", "v"]), tmp_path, partition_cols=["K"])
    dataset = ds.dataset(tmp_path, partitioning="hive").filter(ds.field("v") > 1)
    assert_rows(sql("SELECT k, sum(v) FROM t GROUP BY k", {"t": dataset}), [(1, 4), (2, 2), (3, 8)])
