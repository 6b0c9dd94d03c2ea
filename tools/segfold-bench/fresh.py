"""What is measured in a process of its own: a fold's peak memory, and the first compilation."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import segfold
import segfold._core
from queries import GRID
from timing import Run, Sample, fingerprint, timed
from worker import Worker


def in_new_process[*Ts](function: Callable[[*Ts], Sample], *arguments: *Ts) -> Run:
    def run(_: bool) -> Sample:
        with Worker() as worker:
            return worker.call(function, *arguments)

    return run


def first_query(sql: str, file: Path, threads: int) -> Sample:
    return timed(lambda: segfold.sql(sql, {"t": file}, threads=threads))(True)


def _read_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_growth(
    sql: str, source: pa.Table | Path, is_warm: bool, threads: int, memory: int | None
) -> Sample:
    """Returns the bytes by which one run raises the resident memory at its peak."""
    tables = {"t": source if isinstance(source, Path) else segfold.Table(source)}
    # The compiler's own pages are the same for any input, so they are brought in beforehand.
    segfold._core.exchange_rows_to_repay(0)
    few = pa.table(dict.fromkeys("akv", pa.array(range(4096), pa.int32())))
    segfold.sql(sql, tables if is_warm else {"t": few}, threads=threads)
    # Memory that an allocator has kept would hide the growth.
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _read_bytes("VmRSS")
    result = segfold.sql(sql, tables, threads=threads, memory=memory)
    return max(_read_bytes("VmHWM") - before, 0), fingerprint(result, 1)


def growth_over_plans(count: int) -> Sample:
    """Returns the bytes by which the last four fifths of so many plans raise the memory."""
    tables = {"t": pa.table(dict.fromkeys("akv", pa.array(range(100), pa.int32())))}
    before = 0
    for limit in range(count):
        # By then the caches are full.
        if limit == count // 5:
            before = _read_bytes("VmRSS")
        # Each divisor needs a kernel of its own.
        segfold.sql(GRID.format(f"v // {limit + 1}"), tables)
    return max(_read_bytes("VmRSS") - before, 0), []
