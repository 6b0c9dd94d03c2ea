"""Lets the systems of one cell take turns, and checks that their results agree."""

import itertools
import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

type Fingerprint = list[int | float]
type Sample = tuple[float, Fingerprint]
# Gives its cost and, if asked, its result's fingerprint.
type Run = Callable[[bool], Sample]

# A system that has had this many seconds gains little from another run.
PATIENCE = 2.0


@dataclass
class Job:
    # segfold's run comes first. "Polars/streaming" is one way to run "Polars"; the best counts.
    runs: dict[str, Run]
    # What segfold's result must equal, where no other run does the same job.
    reference: Run | None = None
    repeats: bool = True
    # Then segfold's first run compiles, and makes the codes that the peers got when loaded.
    is_warm: bool = False


class WrongResultError(Exception):
    pass


def _hash(column: pa.Array) -> npt.NDArray[np.uint64]:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us")).cast(pa.int64())
    if pa.types.is_integer(column.type):
        return np.asarray(column.cast(pa.int64()).fill_null(-1)).view(np.uint64)
    coded = column.dictionary_encode()
    labels = [zlib.crc32(str(label).encode()) for label in coded.dictionary.to_pylist()]
    return np.asarray(pa.array(labels, pa.uint64()).take(coded.indices))


def fingerprint(result: pa.Table, keys: int) -> Fingerprint:
    """Sums each value times a hash of its row's keys, so the order of the rows is no matter."""
    weights = np.ones(len(result), np.uint64)
    for column in result.columns[:keys]:
        weights = (weights + _hash(column.combine_chunks())) * np.uint64(0x9E3779B97F4A7C15)
        weights ^= weights >> np.uint64(29)
    sums: Fingerprint = [len(result)]
    for column in result.columns[keys:]:
        sums.append(column.null_count)
        if pa.types.is_integer(column.type) or getattr(column.type, "scale", None) == 0:
            values = column.cast(pa.int64()).fill_null(0).to_numpy().view(np.uint64)
            sums.append(int(values @ (weights | np.uint64(1))))
        else:
            values = pc.cast(column, pa.float64()).fill_null(0).to_numpy()
            sums.append(int(np.isnan(values).sum()))
            sums.append(float(np.nansum(values * (1 + weights % 1000))))
    return sums


def agree(ours: Fingerprint, theirs: Fingerprint) -> bool:
    return len(ours) == len(theirs) and all(
        a == b if isinstance(a, int) else math.isclose(a, b, rel_tol=1e-9)
        for a, b in zip(ours, theirs, strict=True)
    )


def timed(
    compute: Callable[[], Any], keys: int = 1, read: Callable[[Any], pa.Table] = lambda table: table
) -> Run:
    """`read` makes a table of what was computed, after the clock has stopped."""

    def run(checks: bool) -> Sample:
        start = time.perf_counter()
        result = compute()
        return time.perf_counter() - start, fingerprint(read(result), keys) if checks else []

    return run


def measure(job: Job, rounds: int) -> dict[str, float]:
    """Returns each system's least cost. They take turns, so that noise falls on all of them."""
    first = {name: run(True) for name, run in job.runs.items()}
    (ours, (_, result)), *others = first.items()
    for name, (_, expected) in [("reference", job.reference(True))] if job.reference else others:
        if not agree(result, expected):
            raise WrongResultError(f"{ours} gives {result}, but {name} gives {expected}")

    costs = {name: [cost] for name, (cost, _) in first.items()}
    # A brief job gets more turns, since a moment's noise can cover several.
    end = time.perf_counter() + 0.04 * rounds
    for turn in itertools.count():
        if not job.repeats or (turn >= rounds and time.perf_counter() > end):
            break
        for name, run in job.runs.items():
            is_loading = job.is_warm and name.startswith("segfold")
            if sum(costs[name][is_loading:]) < PATIENCE:
                costs[name].append(run(False)[0])

    best: dict[str, float] = {}
    for name, samples in costs.items():
        system = name.partition("/")[0]
        best[system] = min(best.get(system, math.inf), *samples)
    return best
