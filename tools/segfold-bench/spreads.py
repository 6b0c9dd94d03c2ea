"""Distinct counts, quantiles and deviations: their tables, their SQL and their Polars."""

from collections.abc import Callable

import datasets
import numpy as np
import polars as pl
import pyarrow as pa
from datasets import Tables
from expressions import Frames
from polars import col
from queries import Data, Query


def make_visits(rows: int) -> Tables:
    """100 sites. Each pair of columns has few values, and then nearly as many as rows."""
    random = np.random.default_rng(11)
    users = random.integers(0, 2**62, max(rows // 4, 1))
    columns = {
        "site": random.integers(0, 100, rows, np.int32),
        "page": random.integers(0, 1000, rows, np.int32),
        "visitor": users[random.integers(0, len(users), rows)],
        "millis": random.lognormal(4, 0.7, rows).astype(np.int32),
        "seconds": random.lognormal(-3, 0.7, rows),
    }
    return {"t": pa.table(columns)}


type Plan = Callable[[Frames], pl.LazyFrame]

H2O, VISITS = Data(datasets.h2o, 10_000_000), Data(make_visits, 10_000_000)


def _fold(keys: list[str], *folds: pl.Expr) -> Plan:
    named = [fold.alias(f"r{index}") for index, fold in enumerate(folds)]
    return lambda frames: (
        frames["t"].group_by(keys).agg(named) if keys else frames["t"].select(named)
    )


def _cell(name: str, data: Data, keys: list[str], folds: dict[str, pl.Expr]) -> tuple[Query, Plan]:
    outputs = keys + [f"{fold} AS r{index}" for index, fold in enumerate(folds)]
    clause = f" GROUP BY {', '.join(keys)}" if keys else ""
    query = Query(name, data, f"SELECT {', '.join(outputs)} FROM t{clause}", len(keys))
    return query, _fold(keys, *folds.values())


_CELLS = [
    _cell(
        "db-benchmark 6",
        H2O,
        ["id4", "id5"],
        {"median(v3)": col("v3").median(), "stddev(v3)": col("v3").std()},
    ),
    _cell(
        "db-benchmark 9", H2O, ["id2", "id4"], {"pow(corr(v1, v2), 2)": pl.corr("v1", "v2") ** 2}
    ),
    *(
        _cell(f"{name}, {scope}", VISITS, keys, folds)
        for name, folds in {
            "distinct, few values": {"count(DISTINCT page)": col("page").n_unique()},
            "distinct, many values": {"count(DISTINCT visitor)": col("visitor").n_unique()},
            "median, few values": {"median(millis)": col("millis").median()},
            "median, many values": {"median(seconds)": col("seconds").median()},
        }.items()
        for scope, keys in (("one group", []), ("100 groups", ["site"]))
    ),
]
QUERIES = [query for query, _ in _CELLS]
BY_SQL = {query.sql: plan for query, plan in _CELLS}

# Each has a place for the function that adds.
SUMS = [
    Query("one group", VISITS, "SELECT {}(seconds) AS r0 FROM t", 0),
    Query("100 groups", VISITS, "SELECT site, {}(seconds) AS r0 FROM t GROUP BY site"),
    Query("100,000 groups", H2O, "SELECT id6, {}(v3) AS r0 FROM t GROUP BY id6"),
]
