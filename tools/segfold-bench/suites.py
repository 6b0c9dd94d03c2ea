"""The suites that run through the Python package. A cell makes its data only if it is to run."""

import dataclasses
import itertools
import shutil
import tempfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import datasets
import fresh
import newest
import peers
import pyarrow as pa
import pyarrow.parquet as pq
import queries
import segfold
import segfold._core
from queries import GRID, HALF, WARM, Data, Query, grid_data
from timing import Job, Run, timed
from worker import Worker
from writers import WRITERS

# A stage of at most 2,048 rows is not optimized. Folding this many takes microseconds.
FEW = grid_data(100, rows=4096)
SEGMENTS = 200


@dataclasses.dataclass
class Held:
    """One set of tables, in each form that a cell has asked for."""

    tables: datasets.Tables
    bench: "Bench"
    files: dict[str, dict[str, Path]] = dataclasses.field(default_factory=dict)

    @cached_property
    def ours(self) -> dict[str, segfold.Table]:
        return {name: segfold.Table(table) for name, table in self.tables.items()}

    @cached_property
    def duckdb(self) -> peers.Loaded:
        return peers.load_duckdb(self.tables, self.bench.threads)

    @cached_property
    def others(self) -> list[peers.Loaded]:
        loaded = [self.duckdb, peers.load_polars(self.tables)]
        if self.bench.worker:
            loaded.append(newest.load(self.bench.worker, self.tables, self.bench.threads))
        return loaded

    @cached_property
    def folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.bench.folder)

    def write(self, writer: str) -> dict[str, Path]:
        if writer not in self.files:
            self.files[writer] = {
                name: WRITERS[writer](table, Path(self.folder.name, f"{name} {writer}"))
                for name, table in self.tables.items()
            }
        return self.files[writer]

    def run(self, query: Query, threads: int) -> Run:
        plan = segfold.Plan.from_sql(query.sql, self.ours)
        return timed(lambda: plan.run(self.ours, threads=threads), query.keys)

    def reference(self, sql: str) -> Run:
        rows = peers.connect(self.bench.threads).from_arrow(self.tables["t"])
        return timed(lambda: rows.query("t", sql).to_arrow_table())


@dataclasses.dataclass
class Bench:
    """The options of a run, and the data that its next cell may share."""

    scale: float
    threads: int
    folder: Path
    worker: Worker | None = None
    last: dict[tuple[Data, float], Held] = dataclasses.field(default_factory=dict)

    def hold(self, data: Data, scale: float | None = None) -> Held:
        key = data, scale or self.scale
        if key not in self.last:
            self.last.clear()
            self.last[key] = Held(data.make(key[1]), self)
        return self.last[key]

    @cached_property
    def store(self) -> Path:
        for seed in range(SEGMENTS):
            self.append(self.folder / "filled", seed)
        return self.folder / "filled"

    def append(self, store: Path, seed: int) -> None:
        segfold.Store(store).append(datasets.trades(max(int(100_000 * self.scale), 10), seed))

    def copy_store(self) -> Path:
        shutil.rmtree(copy := self.folder / "copy", ignore_errors=True)
        shutil.copytree(self.store, copy, copy_function=lambda old, new: Path(new).hardlink_to(old))
        return copy


def warm(query: Query, bench: Bench) -> Job:
    held = bench.hold(query.data)
    runs = {"segfold": held.run(query, bench.threads)}
    for system in held.others:
        runs |= system(query)
    return Job(runs, is_warm=True)


_names = itertools.count()


def _compile_and_run(sql: str, source: pa.Table | Path, threads: int) -> pa.Table:
    """A new name for an output has the query translated again. Its kernels would be the same."""
    segfold._core.forget_kernels()
    return segfold.sql(
        sql.replace(" AS r0", f" AS r0_{next(_names)}"), {"t": source}, threads=threads
    )


def cold(query: Query, form: str, bench: Bench) -> Job:
    held = bench.hold(query.data)
    source = held.write("pyarrow")["t"] if form == "Parquet" else held.tables["t"]
    ours = timed(partial(_compile_and_run, query.sql, source, bench.threads), query.keys)
    return Job({"segfold": ours} | peers.run_cold(query, source, bench.threads))


def on_files(query: Query, writer: str, bench: Bench) -> Job:
    files = bench.hold(query.data).write(writer)
    ours = {name: file.parent if writer == "store" else file for name, file in files.items()}
    run = timed(lambda: segfold.sql(query.sql, ours, threads=bench.threads), query.keys)
    return Job({"segfold": run} | peers.run_on_files(query, files, bench.threads), is_warm=True)


def _list_files(
    chosen: list[Query], writers: tuple[str, ...] = ("pyarrow", "DuckDB", "store")
) -> dict[str, Callable[[Bench], Job]]:
    return {
        f"{query.name}, {writer}": partial(on_files, query, writer)
        for query in chosen
        for writer in writers
    }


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


def compile_plan(is_first: bool, bench: Bench) -> Job:
    few, query = Held(FEW.make(1), bench), Query("", grid_data(100), HALF)
    ours = timed(partial(_compile_and_run, HALF, few.tables["t"], bench.threads))
    if is_first:
        ours = fresh.in_new_process(fresh.first_query, HALF, FEW, bench.threads)
    return Job({"segfold": ours} | bench.hold(query.data).duckdb(query), few.reference(HALF))


def cache_hit(bench: Bench) -> Job:
    few = FEW.make(1)
    anew = timed(partial(_compile_and_run, HALF, few["t"], bench.threads))
    # The compile pushes the code out of the CPU's caches; only segfold's cache is at issue.
    again = timed(lambda: segfold.sql(HALF, few, threads=bench.threads))
    return Job({"segfold": lambda checks: min(again(checks), again(checks)), "a compile": anew})


def threads(query: Query, scale: float | None, bench: Bench) -> Job:
    held, many = bench.hold(query.data, scale), max(bench.threads, 2)
    runs = {f"segfold, {many} threads": held.run(query, many)}
    return Job(runs | {"segfold, 1 thread": held.run(query, 1)}, is_warm=True)


def memory(data: Data, form: str, bench: Bench) -> Job:
    held, sql = bench.hold(data), GRID.format(100)
    writer = {"Parquet": "pyarrow", "one row group": "one row group"}.get(form)
    source = held.write(writer)["t"] if writer else held.tables["t"]
    ours = fresh.in_new_process(fresh.peak_growth, sql, source, form == "warm Table", bench.threads)
    return Job({"segfold": ours}, held.reference(sql), repeats=False)


def many_plans(bench: Bench) -> Job:
    run = fresh.in_new_process(fresh.growth_over_plans, max(int(10_000 * bench.scale), 5))
    return Job({"segfold": run}, repeats=False)


_BUSY = ("K=10000, 100%", "four folds", "q2", "q3", "q4", "Q1")
_FROM_TEXT = [
    dataclasses.replace(query, data=dataclasses.replace(query.data, rows=3_000_000))
    for query in (*WARM["h2o"], queries.BY_SYMBOL, queries.BY_MINUTE)
    if query.name in ("q1", "q3", "q4", "by symbol", "by minute")
]

SUITES: dict[str, dict[str, Callable[[Bench], Job]]] = {
    **{suite: {query.name: partial(warm, query) for query in WARM[suite]} for suite in WARM},
    "cold": {
        f"{query.name}, {form}": partial(cold, query, form)
        for form in ("Arrow", "Parquet")
        for query in WARM["h2o"]
    },
    "files": _list_files(
        [*WARM["h2o"], *WARM["tpch"], queries.BY_SYMBOL, queries.BY_MINUTE, queries.BARS]
    ),
    "skipping": _list_files([queries.ONE_SYMBOL], ("store",))
    | _list_files([queries.TEN_MINUTES], ("pyarrow", "DuckDB"))
    | _list_files([queries.ALL_ROWS]),
    "text": _list_files(_FROM_TEXT[:3], ("CSV", "JSON lines"))
    | _list_files(_FROM_TEXT[3:], ("CSV",)),
    "store": {"compact": compact, "refresh after 1%": refresh},
    "compiling": {
        "compile": partial(compile_plan, False),
        "first compile of a process": partial(compile_plan, True),
        "cache hit": cache_hit,
    },
    "threads": {
        query.name: partial(threads, query, None)
        for query in itertools.chain(*WARM.values())
        if query.name in _BUSY
    }
    | {
        f"{rows:,} rows": partial(threads, Query("", grid_data(100, rows=rows), HALF), 1)
        for rows in (10_000, 100_000)
    },
    "memory": {
        f"K={groups}, {millions}M rows, {form}": partial(
            memory, grid_data(groups, rows=millions * 10**6), form
        )
        for groups in (100, 1_000_000)
        for millions in (5, 20)
        for form in ("new Table", "warm Table", "Parquet", "one row group")
    }
    | {"plans 2,000 to 10,000": many_plans},
}
