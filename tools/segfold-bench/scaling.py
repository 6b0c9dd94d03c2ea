"""What many groups cost beyond one thread and beyond memory."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import fresh
import queries
import segfold
from holding import Bench
from timing import Job, Sample, timed

_TEXT = next(query for query in queries.MANY_GROUPS if query.name == "10M text keys")
_ALL = "SELECT k, count(*) AS r0, sum(v) AS r1 FROM t GROUP BY k"
# A group takes about 46 bytes: its label, that label's offset, and two slots.
_QUARTER = 10_000_000 * 46 // 4
_SPILLED = {
    "top 10": _TEXT.sql,
    "all": f"SELECT count(*), sum(r1) FROM ({_ALL})",
    "sorted": f"SELECT count(*), sum(r1) FROM ({_ALL} ORDER BY k LIMIT 1000000000)",
}


def _budget(bench: Bench) -> int:
    return max(int(_QUARTER * bench.scale), 1)


def spill_time(sql: str, bench: Bench) -> Job:
    tables = bench.hold(_TEXT.data).write("pyarrow")
    run = partial(segfold.sql, sql, tables, threads=bench.threads, temp_dir=bench.folder)
    runs = {"segfold": timed(partial(run, memory=_budget(bench))), "no budget": timed(run)}
    return Job(runs, is_warm=True)


def spill_memory(sql: str, bench: Bench) -> Job:
    file = bench.hold(_TEXT.data).write("pyarrow")["t"]
    run = fresh.in_new_process(fresh.peak_growth, sql, file, False, bench.threads, _budget(bench))
    return Job({"segfold": run}, repeats=False)


def _serial_share(compute: Callable[[], Any]) -> Job:
    """On two threads the wall time is S + P / 2, and the CPU's is S + P."""

    def run(_: bool) -> Sample:
        wall, cpu = time.perf_counter(), time.process_time()
        result = compute()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        del result
        return max(2 * wall - cpu, 0) / cpu, []

    return Job({"segfold": run})


def _serial_query(bench: Bench) -> Job:
    tables = bench.hold(_TEXT.data).write("pyarrow")
    return _serial_share(lambda: segfold.sql(_TEXT.sql, tables, threads=2))


def _serial_step(step: str, sql: str, bench: Bench) -> Job:
    held = bench.hold(_TEXT.data)
    tables, rows = {"t": segfold.Table(held.write("pyarrow")["t"])}, len(held.tables["t"])
    plan = segfold.Plan.from_sql(sql, tables)
    if step == "fold":
        return _serial_share(partial(plan.fold, tables, threads=2))
    if step == "finalize":
        return _serial_share(partial(plan.fold(tables).finalize, threads=2))
    halves = [plan.fold(tables, extent=half) for half in ((0, rows // 2), (rows // 2, rows))]
    return _serial_share(partial(segfold.merge, halves, threads=2))


def _serial_coding(bench: Bench) -> Job:
    table = bench.hold(_TEXT.data).tables["t"]
    return _serial_share(lambda: segfold.sql(_TEXT.sql, {"t": segfold.Table(table)}, threads=2))


def _serial_join(bench: Bench) -> Job:
    """Few rows join a large table."""
    held = bench.hold(queries.UNIQUE_TEXT)
    tables = {"t": held.tables["t"][:1000], "d": held.write("pyarrow")["t"]}
    sql = "SELECT sum(d.v) FROM t JOIN d ON t.k = d.k WHERE d.v < 500000"
    return _serial_share(lambda: segfold.sql(sql, tables, threads=2))


type Cells = dict[str, Callable[[Bench], Job]]

SPILL_TIME: Cells = {name: partial(spill_time, sql) for name, sql in _SPILLED.items()}
SPILL_MEMORY: Cells = {f"spilled, {n}": partial(spill_memory, sql) for n, sql in _SPILLED.items()}
SERIAL: Cells = {
    "scan, merge and top 10": _serial_query,
    "fold to a state": partial(_serial_step, "fold", _ALL),
    "merge two states": partial(_serial_step, "merge", _ALL),
    "finalize the top 10": partial(_serial_step, "finalize", _TEXT.sql),
    "finalize all": partial(_serial_step, "finalize", _ALL),
    "finalize all, sorted": partial(_serial_step, "finalize", f"{_ALL} ORDER BY k"),
    "first use of a Table": _serial_coding,
    "load and index a joined table": _serial_join,
}
