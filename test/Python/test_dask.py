"""Folds on Dask."""

import datetime
import os
from decimal import Decimal

import dask
import dask.callbacks
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold.dask
from distributed import Client, WorkerPlugin
from segfold import Plan, Table
from support import as_parquet, assert_rows, duck, refused, rows

QUERY = "SELECT zone, count(*), sum(v) FROM t JOIN d ON t.k = d.k GROUP BY zone"
FACT = pa.table({"k": np.arange(4000) % 5, "v": np.arange(4000)})
ZONES = pa.table({"k": range(4), "zone": list("nnse")})
WANT = duck(QUERY, {"t": FACT, "d": ZONES})


@pytest.fixture
def plan():
    return Plan.from_sql(QUERY, {"t": FACT, "d": ZONES})


@pytest.fixture
def folder(tmp_path):
    for i in range(40):
        pq.write_table(FACT.slice(100 * i, 100), tmp_path / f"{i}.parquet")
    return tmp_path


class DieHalfWay(WorkerPlugin):
    """Kills the first worker that has finished ten tasks, with their results."""

    def __init__(self, marker):
        self.marker, self.finished = marker, 0

    def transition(self, key, start, finish, **kwargs):
        self.finished += (start, finish) == ("executing", "memory")
        if self.finished == 10 and not self.marker.exists():
            self.marker.touch(exist_ok=False)
            os._exit(1)


class Folds(dask.callbacks.Callback):
    """Counts the tasks that fold on the default scheduler."""

    count = 0

    def _pretask(self, key, *args):
        self.count += key.startswith("_fold")


def test_worker_processes_fold_objects_and_one_dies(plan, bucket, tmp_path):
    for i in range(20):
        bucket.put(f"t/{i}.parquet", as_parquet(FACT.slice(100 * i, 100)))
    tables = {"t": bucket / "t", "d": bucket.put("d.parquet", as_parquet(ZONES))}
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as c:
        first = segfold.dask.fold(plan, tables, client=c)
        assert_rows(first.finalize(), rows(plan.run(tables)))
        bucket.put("t/rest.parquet", as_parquet(FACT.slice(2000), row_group_size=50))
        c.register_plugin(DieHalfWay(tmp_path / "died"))
        state = segfold.dask.refresh(plan, first, tables, client=c, blocksize=500)
        assert (tmp_path / "died").exists()
        (tmp_path / "died").unlink()
        c.register_plugin(DieHalfWay(tmp_path / "died"))
        whole = segfold.dask.fold(plan, {**tables, "d": Table(ZONES)}, client=c, blocksize=500)
        assert (tmp_path / "died").exists()
    assert (state.rows_scanned, whole.rows_scanned) == (2000, 4000)
    for folded in (state, whole):
        assert_rows(folded.finalize(), WANT)
        assert plan.refresh(folded, tables).rows_scanned == 0


@pytest.mark.parametrize(("parts", "tasks"), [(1, 1), (2, 2), (5, 5), (1000, 14)])
def test_a_large_file_is_divided_by_row_groups(plan, tmp_path, parts, tasks):
    pq.write_table(FACT, file := tmp_path / "t.parquet", row_group_size=300)
    with Folds() as folds:
        size = -(-file.stat().st_size // parts)
        state = segfold.dask.fold(plan, {"t": file, "d": ZONES}, blocksize=size)
    assert folds.count == tasks
    assert_rows(state.finalize(), WANT)


def test_other_parts_stay_whole(plan, tmp_path):
    FACT.slice(0, 1000).to_pandas().to_csv(tmp_path / "a.csv", sep=":", index=False)
    FACT.slice(1000, 1000).to_pandas().to_feather(tmp_path / "b.arrow")
    pq.write_table(FACT.slice(0, 0), tmp_path / "c.parquet")
    segfold.Store(tmp_path / "d").append(FACT.slice(2000))
    tables = {"t": Table(tmp_path, csv={"delimiter": ":"}), "d": ZONES}
    with Folds() as folds:
        assert_rows(segfold.dask.fold(plan, tables, blocksize=1).finalize(), WANT)
    assert folds.count == 4


@pytest.mark.parametrize("extension", ["parquet", "jsonl"])
def test_a_part_has_the_columns_of_the_whole_table(tmp_path, extension):
    def put(name, **columns):
        (file := tmp_path / f"{name}.{extension}").parent.mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame(columns)
        frame.to_parquet(file) if extension == "parquet" else frame.to_json(
            file, orient="records", lines=True
        )

    put("e=5/old", d=[9], x=[1])
    put("e=6/d=1/new", x=[7, 8])
    tables = {"t": Table(tmp_path, union_by_name=True)}
    plan = Plan.from_sql("SELECT d, e, sum(x) FROM t GROUP BY ALL", tables)
    state = segfold.dask.fold(plan, tables)
    assert_rows(state.finalize(), [(9, 5, 1), (None, 6, 15)])
    put("e=6/d=2/newer", x=[20])
    assert_rows(segfold.dask.refresh(plan, state, tables).finalize(), [(9, 5, 1), (None, 6, 35)])
    (tmp_path / f"e=5/old.{extension}").unlink()
    put("e=5/old", x=[1])
    with refused("NotFound", "no column 'd'"):
        segfold.dask.fold(plan, tables)


def test_keys_that_look_like_queries_or_globs(bucket):
    for key in ("a?b=[c]", "a[1]", "a1"):
        bucket.put(f"t/{key}.parquet", as_parquet(FACT, row_group_size=2000))
    tables = {"t": bucket.with_secret("t")}
    plan = Plan.from_sql("SELECT count(*) FROM t", tables)
    assert rows(segfold.dask.fold(plan, tables, blocksize=1).finalize()) == [(12_000,)]


def test_a_file_that_grows_after_it_was_divided(plan, tmp_path):
    pq.write_table(FACT.slice(2000), file := tmp_path / "t.parquet", row_group_size=300)
    grow = dask.callbacks.Callback(start=lambda graph: pq.write_table(FACT, file))
    with grow, refused("VersionMismatch", "t.parquet"):
        segfold.dask.fold(plan, {"t": file, "d": ZONES}, blocksize=1)


def test_a_refresh_gives_the_workers_what_must_be_read(tmp_path):
    tables, state = {"t": tmp_path}, None

    def refresh(**options):
        nonlocal state
        with Folds() as folds:
            state = segfold.dask.refresh(plan, state, tables, **options)
        return folds.count, state.rows_scanned, rows(state.finalize())[0][0]

    for name, value in {"a": 1, "b": 2}.items():
        (tmp_path / f"{name}.csv").write_text(f"v\n{value}\n")
    plan = Plan.from_sql("SELECT sum(v) FROM t", tables)
    assert refresh() == (2, 2, 3)
    assert refresh() == (0, 0, 3)
    (tmp_path / "a.csv").write_text("v\n1\n4\n")
    (tmp_path / "c.csv").write_text("v\n8\n")
    segfold.Store(tmp_path / "store").append(pa.table({"v": [16]}))
    assert refresh() == (1, 3, 31)
    (tmp_path / "b.csv").write_text("v\n32\n")
    assert refresh() == (3, 5, 61)
    (tmp_path / "c.csv").rename(tmp_path / "d.csv")
    with refused("NotFound", "missing='keep'"):
        refresh()
    assert refresh(missing="keep") == (0, 0, 61)
    (tmp_path / "d.csv").unlink()
    assert refresh(missing="forget") == (2, 4, 53)
    (tmp_path / "e.csv").write_text("v\nten\n")
    with refused("SchemaMismatch", "e.csv"):
        refresh()


def test_a_data_frame_on_the_default_scheduler():
    tables = {"t": dd.from_pandas(FACT.to_pandas(), npartitions=11), "d": ZONES}
    with dask.config.set(scheduler=lambda *args, **kwargs: pytest.fail("it was computed")):
        plan = Plan.from_sql(QUERY, tables)
    state = segfold.dask.fold(plan, tables)
    assert_rows(state.finalize(), WANT)
    assert_rows(segfold.sql(QUERY, tables), WANT)
    with refused("Unsupported", "Dask DataFrame"):
        segfold.dask.refresh(plan, state, tables)


@pytest.mark.parametrize("converts", [True, False])
def test_the_types_of_a_data_frame(converts):
    frame = pd.DataFrame({"s": list("abab"), "c": pd.Categorical(list("xxyx"))})
    frame.index = pd.Index([5, 6, 7, 8], name="id")
    frame["t"] = pd.date_range("2026-01-01", periods=4, tz="Europe/Paris")
    query = "SELECT s, c, max(hour(t)), sum(id) FROM t GROUP BY ALL"
    if not converts:
        frame["day"], frame["price"] = datetime.date(2026, 1, 2), Decimal("1.25")
        query = "SELECT s, c, max(year(day)), sum(price) FROM t GROUP BY ALL"
    with dask.config.set({"dataframe.convert-string": converts}):
        tables = {"t": dd.from_pandas(frame, npartitions=2)}
        state = segfold.dask.fold(Plan.from_sql(query, tables), tables)
    assert_rows(state.finalize(), rows(segfold.sql(query, {"t": frame})))


def test_a_joined_table_may_be_any_dask_collection(plan, folder):
    tables = {"t": folder, "d": dask.delayed(ZONES.to_pandas)()}
    assert_rows(segfold.dask.fold(plan, tables).finalize(), WANT)


def test_a_tasks_error_keeps_its_code(plan, folder):
    (folder / "7.parquet").write_bytes(b"PAR1")
    with refused("Corrupt", "7.parquet"):
        segfold.dask.fold(plan, {"t": folder, "d": ZONES})


def test_statistics(folder):
    query = """SELECT k, count(DISTINCT v % 99), median(v), approx_count_distinct(v),
        approx_quantile(v, 0.9), fsum(v / 7), corr(v, v % 9) FROM t GROUP BY k ORDER BY k"""
    plan = Plan.from_sql(query, {"t": folder})
    assert segfold.dask.fold(plan, {"t": folder}).finalize() == plan.run({"t": folder})
