"""The queries in Polars' expression API. Its SQL adds a count to each sum, and is slower."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial

import polars as pl
import queries
from polars import col

type Frames = dict[str, pl.LazyFrame]

V, V1, V2, V3 = col("v"), col("v1"), col("v2"), col("v3")
PRICE, DISCOUNT, QUANTITY = col("l_extendedprice"), col("l_discount"), col("l_quantity")


def _fold(rows: pl.LazyFrame, keys: str, *folds: pl.Expr) -> pl.LazyFrame:
    return rows.group_by(keys.split(", ")).agg(fold.alias(f"r{i}") for i, fold in enumerate(folds))


def _below(percent: int, frames: Frames) -> pl.LazyFrame:
    return frames["t"].filter(col("a") < percent)


def _grid(percent: int, frames: Frames) -> pl.LazyFrame:
    return _fold(_below(percent, frames), "k", V.sum())


def _via(frames: Frames) -> pl.LazyFrame:
    return _fold(_below(50, frames).join(frames["d"], left_on="k", right_on="id"), "z", V.sum())


def _h2o(name: str, frames: Frames) -> pl.LazyFrame:
    folds = {
        "q1": [V1.sum()],
        "q2": [V1.sum()],
        "q3": [V1.sum(), V3.mean()],
        "q4": [V1.mean(), V2.mean(), V3.mean()],
        "q5": [V1.sum(), V2.sum(), V3.sum()],
        "q7": [V1.max() - V2.min()],
        "q10": [V3.sum(), pl.len()],
    }
    return _fold(frames["t"], queries.H2O[name][0], *folds[name])


def _top_ten(keys: str, frames: Frames) -> pl.LazyFrame:
    names = keys.split(", ")
    groups = _fold(frames["t"], keys, pl.len(), V.sum())
    return groups.sort("r1", *names, descending=[True] + [False] * len(names)).head(10)


def _in_1994(column: str) -> pl.Expr:
    return col(column).is_between(date(1994, 1, 1), date(1995, 1, 1), closed="left")


def _q1(frames: Frames) -> pl.LazyFrame:
    rows = frames["lineitem"].filter(col("l_shipdate") <= date(1998, 9, 2))
    net = PRICE * (1 - DISCOUNT)
    sums = (value.sum() for value in (QUANTITY, PRICE, net, net * (1 + col("l_tax"))))
    means = (value.mean() for value in (QUANTITY, PRICE, DISCOUNT))
    result = _fold(rows, "l_returnflag, l_linestatus", *sums, *means, pl.len())
    return result.sort("l_returnflag", "l_linestatus")


def _q6(frames: Frames) -> pl.LazyFrame:
    tests = _in_1994("l_shipdate"), DISCOUNT.is_between(0.05, 0.07), QUANTITY.lt(24)
    return frames["lineitem"].filter(tests).select((PRICE * DISCOUNT).sum())


def _q12(frames: Frames) -> pl.LazyFrame:
    lines = frames["lineitem"].filter(
        col("l_shipmode").is_in(["MAIL", "SHIP"]),
        col("l_commitdate") < col("l_receiptdate"),
        col("l_shipdate") < col("l_commitdate"),
        _in_1994("l_receiptdate"),
    )
    rows = frames["orders"].join(lines, left_on="o_orderkey", right_on="l_orderkey")
    is_high = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return _fold(rows, "l_shipmode", is_high.sum(), (~is_high).sum()).sort("l_shipmode")


def _totals() -> list[pl.Expr]:
    return [pl.len(), col("size").cast(pl.Int64).sum(), (col("price") * col("size")).sum()]


def _with_minutes(frames: Frames) -> pl.LazyFrame:
    return frames["t"].with_columns(minute=col("ts").dt.truncate("1m"))


def _bars(frames: Frames) -> pl.LazyFrame:
    # Each symbol's rows are in the order of time, and `first` is faster than `min_by`.
    price = col("price")
    folds = price.first(), price.max(), price.min(), price.last(), col("size").sum()
    return _fold(_with_minutes(frames), "sym, minute", *folds)


def _one_symbol(frames: Frames) -> pl.LazyFrame:
    rows = frames["t"].filter(col("sym") == "S1000")
    return rows.select(fold.alias(f"r{i}") for i, fold in enumerate(_totals()))


def _ten_minutes(frames: Frames) -> pl.LazyFrame:
    start, end = datetime(2026, 3, 2, 12), datetime(2026, 3, 2, 12, 10)
    return _fold(frames["t"].filter(col("ts").is_between(start, end, "left")), "sym", *_totals())


BY_SQL: dict[str, Callable[[Frames], pl.LazyFrame]] = {
    **{queries.GRID.format(percent): partial(_grid, percent) for percent in (1, 50, 100)},
    **{query.sql: partial(_h2o, query.name) for query in queries.WARM["h2o"]},
    **{queries.TOP_TEN.format(keys): partial(_top_ten, keys) for keys in ("k", "k, j")},
    queries.VIA: _via,
    queries.PAIR: lambda frames: _fold(_below(50, frames), "k, j", V.sum()),
    queries.FOUR: lambda frames: _fold(
        _below(50, frames), "k", pl.len(), V.min(), V.max(), V.sum()
    ),
    queries.Q1: _q1,
    queries.Q6: _q6,
    queries.Q12: _q12,
    queries.BY_SYMBOL.sql: lambda frames: _fold(frames["t"], "sym", *_totals()),
    queries.BY_MINUTE.sql: lambda frames: _fold(_with_minutes(frames), "minute", *_totals()),
    queries.BARS.sql: _bars,
    queries.ONE_SYMBOL.sql: _one_symbol,
    queries.TEN_MINUTES.sql: _ten_minutes,
    queries.ALL_ROWS.sql: lambda frames: frames["t"].select(pl.len()),
}
