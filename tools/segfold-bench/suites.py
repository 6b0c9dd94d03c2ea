"""The suites that run through the Python package. A cell makes its data only if it is to run."""

import dataclasses
import itertools
from collections.abc import Callable
from functools import partial

import compiling
import fresh
import peers
import queries
import scaling
import segfold
import spreads
import stars
import stores
import urls
from holding import Bench
from queries import GRID, HALF, WARM, Data, Query, grid_data
from timing import Job, timed


def warm(query: Query, bench: Bench) -> Job:
    held = bench.hold(query.data)
    runs = {"segfold": held.run(query, bench.threads)}
    for system in held.others:
        runs |= system(query)
    return Job(runs, is_warm=True)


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


def _list_forms(chosen: list[Query]) -> dict[str, Callable[[Bench], Job]]:
    return {
        f"{query.name}, {form}": job
        for query in chosen
        for form, job in (
            ("in memory", partial(warm, query)),
            ("Parquet", partial(on_files, query, "pyarrow")),
        )
    }


def exact_sum(query: Query, bench: Bench) -> Job:
    held = bench.hold(query.data)
    runs = {
        name: held.run(dataclasses.replace(query, sql=query.sql.format(function)), bench.threads)
        for name, function in (("segfold", "fsum"), ("segfold, sum", "sum"))
    }
    return Job(runs, is_warm=True)


def threads(query: Query, scale: float | None, bench: Bench) -> Job:
    held, many = bench.hold(query.data, scale), max(bench.threads, 2)
    runs = {f"segfold, {many} threads": held.run(query, many)}
    return Job(runs | {"segfold, 1 thread": held.run(query, 1)}, is_warm=True)


def threads_on_file(query: Query, bench: Bench) -> Job:
    files, many = bench.hold(query.data).write("pyarrow"), max(bench.threads, 2)
    runs = {
        name: timed(partial(segfold.sql, query.sql, files, threads=count))
        for name, count in ((f"segfold, {many} threads", many), ("segfold, 1 thread", 1))
    }
    return Job(runs, is_warm=True)


def memory(data: Data, form: str, bench: Bench) -> Job:
    held, sql = bench.hold(data), GRID.format(100)
    writer = {"Parquet": "pyarrow", "one row group": "one row group"}.get(form)
    source = held.write(writer)["t"] if writer else held.tables["t"]
    is_warm = form == "warm Table"
    ours = fresh.in_new_process(fresh.peak_growth, sql, source, is_warm, bench.threads, None)
    return Job({"segfold": ours}, held.reference(sql), repeats=False)


def many_plans(bench: Bench) -> Job:
    run = fresh.in_new_process(fresh.growth_over_plans, max(int(10_000 * bench.scale), 5))
    return Job({"segfold": run}, repeats=False)


_BUSY = ("K=10000, 100%", "four folds", "q2", "q3", "q4", "q10", "Q1")
_FROM_TEXT = [
    dataclasses.replace(query, data=dataclasses.replace(query.data, rows=3_000_000))
    for query in (*WARM["h2o"], queries.BY_SYMBOL, queries.BY_MINUTE)
    if query.name in ("q1", "q3", "q4", "by symbol", "by minute")
]

SUITES: dict[str, dict[str, Callable[[Bench], Job]]] = {
    **{suite: {query.name: partial(warm, query) for query in WARM[suite]} for suite in WARM},
    "cold": {query.name: partial(compiling.on_arrow, query) for query in WARM["h2o"]},
    "files": _list_files(
        [*WARM["h2o"], *WARM["tpch"], queries.BY_SYMBOL, queries.BY_MINUTE, queries.BARS]
    ),
    "groups": _list_forms(queries.MANY_GROUPS),
    "statistics": _list_forms(spreads.QUERIES),
    "fsum": {query.name: partial(exact_sum, query) for query in spreads.SUMS},
    "stars": _list_files(stars.QUERIES, ("pyarrow", "DuckDB")),
    "urls": _list_files(urls.QUERIES, ("pyarrow",)),
    "skipping": _list_files([queries.ONE_SYMBOL], ("store",))
    | _list_files([queries.TEN_MINUTES], ("pyarrow", "DuckDB"))
    | _list_files([queries.ALL_ROWS]),
    "text": _list_files(_FROM_TEXT[:3], ("CSV", "JSON lines"))
    | _list_files(_FROM_TEXT[3:], ("CSV",)),
    "store": stores.CELLS,
    "compiling": compiling.CELLS,
    "threads": {
        query.name: partial(threads, query, None)
        for query in itertools.chain(*WARM.values())
        if query.name in _BUSY
    }
    | {
        query.name: partial(threads_on_file, query)
        for query in queries.MANY_GROUPS
        if "two" not in query.name
    }
    | {
        f"{rows:,} rows": partial(threads, Query("", grid_data(100, rows=rows), HALF), 1)
        for rows in (10_000, 100_000)
    },
    "serial": scaling.SERIAL,
    "spill": scaling.SPILL_TIME,
    "memory": {
        f"K={groups}, {millions}M rows, {form}": partial(
            memory, grid_data(groups, rows=millions * 10**6), form
        )
        for groups in (100, 1_000_000)
        for millions in (5, 20)
        for form in ("new Table", "warm Table", "Parquet", "one row group")
    }
    | scaling.SPILL_MEMORY
    | {"plans 2,000 to 10,000": many_plans},
}
