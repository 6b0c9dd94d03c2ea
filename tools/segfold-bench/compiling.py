"""The cells that include compiling. Only that of the command has a cache on disk."""

import dataclasses
import itertools
import os
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import datasets
import fresh
import peers
import pyarrow as pa
import pyarrow.parquet as pq
import queries
import segfold
import segfold._core
from holding import Bench
from queries import WARM, Data, Query
from timing import Job, Run, Sample, fingerprint, timed

_numbers = itertools.count()


def run_anew(sql: str, source: pa.Table | Path, threads: int) -> pa.Table:
    """A new name for an output has the query translated again. Its kernels would be the same."""
    segfold._core.forget_kernels()
    renamed = sql.replace(" AS r0", f" AS r0_{next(_numbers)}")
    return segfold.sql(renamed, {"t": source, "lineitem": source}, threads=threads)


def _write(query: Query, bench: Bench) -> Path:
    """Returns the file of the query's fact table."""
    return next(iter(bench.hold(query.data).write("pyarrow").values()))


def _time_anew(query: Query, source: pa.Table | Path, bench: Bench) -> Run:
    return timed(partial(run_anew, query.sql, source, bench.threads), query.keys)


def on_arrow(query: Query, bench: Bench) -> Job:
    table = bench.hold(query.data).tables["t"]
    ours = _time_anew(query, table, bench)
    return Job({"segfold": ours} | peers.run_on_arrow(query, table, bench.threads))


def on_parquet(query: Query, bench: Bench) -> Job:
    files = bench.hold(query.data).write("pyarrow")
    ours = _time_anew(query, _write(query, bench), bench)
    return Job({"segfold": ours} | peers.run_on_files(query, files, bench.threads))


def _shorten(query: Query) -> Query:
    return dataclasses.replace(query, data=dataclasses.replace(query.data, rows=300_000))


FOUR = _shorten(Query("four folds", queries.grid_data(100), queries.FOUR))


def first_of_a_process(bench: Bench) -> Job:
    file = _write(FOUR, bench)
    first = fresh.in_new_process(fresh.first_query, FOUR.sql, file, bench.threads)
    return Job({"segfold": first, "a later new query": _time_anew(FOUR, file, bench)})


def other_literals(bench: Bench) -> Job:
    """The literal that changes excludes no row, so each query has the same work and result."""
    tables = {"t": _write(FOUR, bench)}

    def run(number: int) -> pa.Table:
        sql = FOUR.sql.replace("WHERE", f"WHERE v < {10**5 + number} AND")
        return segfold.sql(sql, tables, threads=bench.threads)

    return Job({"segfold": timed(lambda: run(next(_numbers))), "a repeat": timed(partial(run, 0))})


def _command(*arguments: object, cache: Path | str = "off") -> tuple[float, dict[str, float]]:
    """Returns the seconds that it takes, and those of each phase that it reports."""
    start = time.perf_counter()
    done = subprocess.run(
        ["segfold", *map(str, arguments)],
        env=os.environ | {"SEGFOLD_CACHE": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )
    seconds = time.perf_counter() - start
    phases = re.findall(r"^(.*?) +([\d.]+) ms$", done.stderr, re.M)
    return seconds, {phase: float(ms) / 1000 for phase, ms in phases}


def _time_command(
    query: Query,
    file: Path,
    bench: Bench,
    cost: Callable[[float, dict[str, float]], float],
    cache: Path | str = "off",
) -> Run:
    out = bench.folder / "result.arrow"
    options = ["--table", f"t={file}", "--threads", bench.threads, "--timing", "-o", out]

    def run(checks: bool) -> Sample:
        seconds = cost(*_command("sql", query.sql, *options, cache=cache))
        result = pa.ipc.open_file(out.read_bytes()).read_all()
        return seconds, fingerprint(result, query.keys) if checks else []

    return run


def whole_command(is_cached: bool, bench: Bench) -> Job:
    cache = bench.folder / "kernels" if is_cached else "off"
    run = partial(_time_command, FOUR, _write(FOUR, bench), bench, cache=cache)
    floor = run(lambda _, phases: _command("--version")[0] + phases["fold"])
    return Job({"segfold": run(lambda seconds, _: seconds), "--version and the fold": floor})


def many_aggregates(has_statistics: bool, bench: Bench) -> Job:
    sums = ", ".join(f"sum(c{i})" for i in range(100))
    query = Query("", Data(datasets.late_nulls, 101 << 16), f"SELECT k, {sums} FROM t GROUP BY k")
    held, file = bench.hold(query.data), bench.folder / "wide.parquet"
    pq.write_table(held.tables["t"], file, write_statistics=has_statistics)
    run = partial(_time_command, query, file, bench)
    ours = run(lambda _, phases: phases["compile fold"] + phases["compile finalize"])
    fold = run(lambda _, phases: phases["fold"])
    return Job({"segfold": ours, "the fold": fold}, held.reference(query.sql))


_FEW_FOLDS = [
    *(query for query in WARM["h2o"] if query.name != "q10"),
    *(query for query in WARM["tpch"] if query.name == "Q6"),
    queries.BY_SYMBOL,
    queries.BY_MINUTE,
    FOUR,
]

CELLS: dict[str, Callable[[Bench], Job]] = {
    **{f"300,000 rows: {query.name}": partial(on_parquet, _shorten(query)) for query in _FEW_FOLDS},
    **{f"10M rows: {query.name}": partial(on_parquet, query) for query in WARM["h2o"]},
    "first query of a process": first_of_a_process,
    "other literals": other_literals,
    "command, cached": partial(whole_command, True),
    "command, not cached": partial(whole_command, False),
    "100 sums, with statistics": partial(many_aggregates, True),
    "100 sums, without": partial(many_aggregates, False),
}
