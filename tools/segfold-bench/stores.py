"""The `store` suite: compacting, refreshing, views, and the cost of a long history."""

import itertools
import pickle
import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import peers
import pyarrow as pa
import pyarrow.parquet as pq
import segfold
from holding import SEGMENTS, Bench, link_copy
from timing import Job, Run, timed

BARS = """SELECT sym, time_bucket(INTERVAL 1 SECOND, ts) AS second, arg_min(price, ts), max(price),
    min(price), arg_max(price, ts), sum(size), avg(price) FROM t GROUP BY 1, 2"""
TOTALS = "SELECT sym, count(*), sum(size), avg(price), max(price) FROM t GROUP BY 1"


def compact(bench: Bench) -> Job:
    filled, out, db = bench.store, bench.folder / "out.parquet", peers.connect(bench.threads)
    db.execute(f"SET memory_limit = '512MiB'; SET temp_directory = '{bench.folder}/spill'")

    def ours() -> Path:
        segfold.Store(copy := bench.copy_store()).compact(["sym"], memory=512 << 20)
        return copy / "partition.parquet"

    def theirs() -> Path:
        # `ts` rises in append order, so this is the same stable sort.
        db.execute(f"COPY (FROM '{filled}/segments/*/*.parquet' ORDER BY sym, ts) TO '{out}'")
        return out

    def read_in_order(file: Path) -> pa.Table:
        rows = pq.read_table(file, columns=["sym", "price", "size"], read_dictionary=["sym"])
        return rows.add_column(0, "row", pa.arange(0, len(rows)))

    return Job(
        {"segfold": timed(ours, 2, read_in_order), "DuckDB": timed(theirs, 2, read_in_order)}
    )


def refresh(bench: Bench) -> Job:
    tables, threads = {"t": bench.copy_store()}, bench.threads
    plan = segfold.Plan.from_sql("SELECT sym, sum(size), max(price) FROM t GROUP BY 1", tables)
    state = plan.fold(tables, threads=threads)
    for seed in range(SEGMENTS // 100):
        bench.append(tables["t"], SEGMENTS + seed)
    ours = timed(lambda: plan.refresh(state, tables, threads=threads).finalize())
    return Job({"segfold": ours, "a full fold": timed(lambda: plan.run(tables, threads=threads))})


def from_view(query: str, keys: int, bench: Bench) -> Job:
    store = segfold.Store(folder := bench.copy_store())
    store.add_view("bars", BARS)
    store.compact("sym")
    for seed in range(SEGMENTS // 100):
        bench.append(folder, SEGMENTS + seed)
    db = peers.connect(bench.threads)
    files = [str(folder / "partition.parquet"), *(str(s.path) for s in store.pending())]
    db.read_parquet(files).create_view("t")
    runs = {
        "segfold": timed(lambda: segfold.sql(query, {"t": store}, threads=bench.threads), keys),
        "DuckDB": timed(lambda: db.execute(query).to_arrow_table(), keys),
    }
    return Job(runs, is_warm=True)


ROW = pa.table({"v": [1]})


@cache
def _with_history(folder: Path, segments: int) -> segfold.Store:
    """Each segment comes from an append with an id."""
    store = segfold.Store(folder / f"history of {segments}")
    for number in range(segments):
        store.append(ROW, id=str(number))
        if number % 200 == 199:
            store.compact()
    store.compact()
    return store


def after_history(measure: Callable[[segfold.Store], Run], bench: Bench) -> Job:
    lengths = {"segfold": max(int(100_000 * bench.scale), 1), "after 100": 100}
    stores = {name: _with_history(bench.folder, count) for name, count in lengths.items()}
    return Job({name: measure(store) for name, store in stores.items()})


def _copy(store: segfold.Store) -> segfold.Store:
    return segfold.Store(link_copy(Path(store), Path(f"{Path(store)} again")))


def _append(store: segfold.Store) -> Run:
    copy, ids = _copy(store), map("later {}".format, itertools.count())
    return timed(lambda: copy.append(ROW, id=next(ids)), read=lambda _: ROW)


def _fold(store: segfold.Store) -> tuple[segfold.Plan, segfold.State]:
    plan = segfold.Plan.from_sql("SELECT max(v) FROM t", {"t": store})
    return plan, plan.fold({"t": store})


def _refresh(store: segfold.Store) -> Run:
    plan, state = _fold(store)
    return timed(lambda: plan.refresh(state, {"t": store}), 0, segfold.State.finalize)


def _weigh(store: segfold.Store) -> Run:
    """The table shows milliseconds, and so kilobytes."""
    return lambda _: (len(pickle.dumps(_fold(store)[1])) / 1e6, [])


def wide(segments: int, bench: Bench) -> Job:
    """Both stores have the same values, so their sums agree."""
    rows = max(int(4000 * bench.scale) // segments, 1)
    values = np.random.default_rng(0).integers(0, 1000, (segments, 1000 * rows))

    def prepare(columns: int) -> Run:
        shutil.rmtree(folder := bench.folder / f"{columns} columns", ignore_errors=True)
        for segment in values:
            named = {f"c{i}": column for i, column in enumerate(segment.reshape(columns, -1))}
            segfold.Store(folder).append(pa.table(named))

        def run() -> Path:
            segfold.Store(copy := link_copy(folder, bench.folder / "copy")).compact("c0")
            return copy / "partition.parquet"

        def add_all(file: Path) -> pa.Table:
            return pa.table({"sum": [int(np.sum(pq.read_table(file).columns))]})

        return timed(run, 0, add_all)

    return Job({"segfold": prepare(1000), "100 columns": prepare(100)})


CELLS: dict[str, Callable[[Bench], Job]] = {
    "compact": compact,
    "refresh after 1%": refresh,
    "view, its bars": partial(from_view, BARS, 2),
    "view, totals by symbol": partial(from_view, TOTALS, 1),
    "long history, an append": partial(after_history, _append),
    "long history, a refresh": partial(after_history, _refresh),
    "long history, a state in kB": partial(after_history, _weigh),
    "1,000 columns, 4 segments": partial(wide, 4),
    "1,000 columns, 40 segments": partial(wide, 40),
}
