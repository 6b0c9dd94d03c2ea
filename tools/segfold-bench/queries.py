"""The suites' queries, and the data of each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import datasets

GRID = "SELECT k, sum(v) AS r0 FROM t WHERE a < {} GROUP BY k"

H2O = {
    "q1": ("id1", "sum(v1)"),
    "q2": ("id1, id2", "sum(v1)"),
    "q3": ("id3", "sum(v1); avg(v3)"),
    "q4": ("id4", "avg(v1); avg(v2); avg(v3)"),
    "q5": ("id6", "sum(v1); sum(v2); sum(v3)"),
    "q7": ("id3", "max(v1) - min(v2)"),
    "q10": ("id1, id2, id3, id4, id5, id6", "sum(v3); count(*)"),
}

Q1 = """SELECT l_returnflag, l_linestatus, sum(l_quantity) AS r0, sum(l_extendedprice) AS r1,
    sum(l_extendedprice * (1 - l_discount)) AS r2,
    sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS r3, avg(l_quantity) AS r4,
    avg(l_extendedprice) AS r5, avg(l_discount) AS r6, count(*) AS r7
    FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
    GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus"""
Q6 = """SELECT sum(l_extendedprice * l_discount) AS r0 FROM lineitem
    WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
    AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"""
Q12 = """SELECT l_shipmode,
    sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH'
        THEN 1 ELSE 0 END) AS r0,
    sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH'
        THEN 1 ELSE 0 END) AS r1
    FROM lineitem JOIN orders ON lineitem.l_orderkey = orders.o_orderkey
    WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
    AND l_shipdate < l_commitdate AND l_receiptdate >= DATE '1994-01-01'
    AND l_receiptdate < DATE '1995-01-01' GROUP BY l_shipmode ORDER BY l_shipmode"""


@dataclass(frozen=True)
class Data:
    """A recipe for tables, so that only the chosen cells' are made."""

    generate: Callable[..., datasets.Tables]
    rows: int
    arguments: tuple[Any, ...] = ()

    def make(self, scale: float) -> datasets.Tables:
        return self.generate(max(int(self.rows * scale), 1000), *self.arguments)


@dataclass(frozen=True)
class Query:
    name: str
    data: Data
    sql: str
    # The leading columns of the result, which tell its rows apart.
    keys: int = 1


def grid_data(*arguments: Any, rows: int = 10_000_000) -> Data:
    return Data(datasets.grid, rows, arguments)


def _h2o(name: str, keys: str, folds: str) -> Query:
    outputs = ", ".join(f"{fold} AS r{i}" for i, fold in enumerate(folds.split("; ")))
    sql = f"SELECT {keys}, {outputs} FROM t GROUP BY {keys}"
    return Query(name, Data(datasets.h2o, 10_000_000), sql, keys.count(",") + 1)


HALF = GRID.format(50)
VIA = "SELECT z, sum(v) FROM t JOIN d ON t.k = d.id WHERE a < 50 GROUP BY z"
PAIR = "SELECT k, j, sum(v) FROM t WHERE a < 50 GROUP BY k, j"
FOUR = HALF.replace("sum(v)", "count(*) AS n, min(v) AS lo, max(v) AS hi, sum(v)")
TPCH = Data(datasets.tpch, 6_000_000)

WARM = {
    "grid": [
        Query(f"K={groups}, {percent}%", grid_data(groups), GRID.format(percent))
        for groups in (4, 100, 10_000, 1_000_000)
        for percent in (1, 50, 100)
    ],
    "shapes": [
        Query("via", Data(datasets.zoned_grid, 10_000_000, (10_000,)), VIA),
        Query("pair", grid_data(100), PAIR, 2),
        Query("four folds", grid_data(100), FOUR),
        Query("5% nulls", grid_data(100, "uniform", 0.05), HALF),
        Query("zipf keys", grid_data(10_000, "zipf"), HALF),
        Query("sorted keys", grid_data(10_000, "sorted"), HALF),
    ],
    "sparse": [
        Query(f"{groups:,} keys", Data(datasets.sparse_grid, 10_000_000, (groups,)), HALF)
        for groups in (1_000, 20_000, 100_000, 1_000_000)
    ],
    "h2o": [_h2o(name, *parts) for name, parts in H2O.items()],
    "tpch": [Query("Q1", TPCH, Q1, 2), Query("Q6", TPCH, Q6, 0), Query("Q12", TPCH, Q12)],
}

TOP_TEN = (
    "SELECT {0}, count(*) AS r0, sum(v) AS r1 FROM t GROUP BY {0} ORDER BY r1 DESC, {0} LIMIT 10"
)
MANY_GROUPS = [
    Query(
        f"{rows // rows_per_key // 10**6}M {kind} keys",
        Data(datasets.many_keys, rows, (rows_per_key, kind)),
        TOP_TEN.format(keys),
        keys.count(",") + 1,
    )
    for rows, rows_per_key in ((10_000_000, 10), (20_000_000, 2))
    for kind, keys in (("integer", "k"), ("text", "k"), ("two-column", "k, j"))
]

UNIQUE_TEXT = Data(datasets.many_keys, 10_000_000, (1, "text"))

DAY = Data(datasets.day, 10_000_000)
MINUTE = "time_bucket(INTERVAL 1 MINUTE, ts) AS minute"
TOTALS = "count(*) AS r0, sum(size) AS r1, sum(price * size) AS r2"
BY_SYMBOL = Query("by symbol", DAY, f"SELECT sym, {TOTALS} FROM t GROUP BY sym")
BY_MINUTE = Query("by minute", DAY, f"SELECT {MINUTE}, {TOTALS} FROM t GROUP BY minute")
BARS = Query(
    "minute bars",
    DAY,
    f"""SELECT sym, {MINUTE}, arg_min(price, ts) AS r0, max(price) AS r1, min(price) AS r2,
    arg_max(price, ts) AS r3, sum(size) AS r4 FROM t GROUP BY sym, minute""",
    2,
)
ONE_SYMBOL = Query("one symbol", DAY, f"SELECT {TOTALS} FROM t WHERE sym = 'S1000'", 0)
TEN_MINUTES = Query(
    "ten minutes",
    DAY,
    f"""SELECT sym, {TOTALS} FROM t WHERE ts >= TIMESTAMP '2026-03-02 12:00:00'
    AND ts < TIMESTAMP '2026-03-02 12:10:00' GROUP BY sym""",
)
ALL_ROWS = Query("count", DAY, "SELECT count(*) AS r0 FROM t", 0)
