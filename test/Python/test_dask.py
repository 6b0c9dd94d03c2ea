"""Folds on Dask."""

import os

import dask.dataframe as dd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold.dask
from distributed import Client, WorkerPlugin
from segfold import Plan, Table
from support import assert_rows, duck, refused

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


def test_worker_processes_of_which_one_dies(plan, folder):
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as c:
        c.register_plugin(DieHalfWay(folder / ".died"))
        state = segfold.dask.fold(plan, {"t": folder, "d": Table(ZONES)}, client=c)
    assert (folder / ".died").exists()
    assert_rows(state.finalize(), WANT)
    assert plan.refresh(state, {"t": folder, "d": ZONES}).rows_scanned == 0


def test_a_data_frame_on_the_default_scheduler(plan):
    frame = dd.from_pandas(FACT.to_pandas(), npartitions=11)
    assert_rows(segfold.dask.fold(plan, {"t": frame, "d": ZONES}).finalize(), WANT)


def test_a_tasks_error_keeps_its_code(plan, folder):
    (folder / "7.parquet").write_bytes(b"PAR1")
    with refused("Corrupt", "7.parquet"):
        segfold.dask.fold(plan, {"t": folder, "d": ZONES})


def test_statistics(folder):
    query = """SELECT k, count(DISTINCT v % 99), median(v), approx_count_distinct(v),
        approx_quantile(v, 0.9), fsum(v / 7), corr(v, v % 9) FROM t GROUP BY k ORDER BY k"""
    plan = Plan.from_sql(query, {"t": folder})
    assert segfold.dask.fold(plan, {"t": folder}).finalize() == plan.run({"t": folder})
