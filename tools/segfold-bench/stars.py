"""Joins in the shape of the Star Schema Benchmark: their tables, their SQL and their Polars."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
from datasets import Tables
from expressions import Frames
from polars import col
from queries import Data, Query

REGIONS = ["AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"]
# Each table's key, and the fact table's column for it.
KEYS = {
    "dates": ("d_datekey", "lo_orderdate"),
    "customer": ("c_custkey", "lo_custkey"),
    "supplier": ("s_suppkey", "lo_suppkey"),
    "part": ("p_partkey", "lo_partkey"),
}


def _places(random: np.random.Generator, prefix: str, key: str, rows: int) -> pa.Table:
    """There are 5 nations in a region, and 10 cities in a nation."""
    city = random.integers(0, 250, rows)
    columns = {
        key: np.arange(1, rows + 1, dtype=np.int32),
        f"{prefix}_city": pa.array([f"CITY {i}" for i in range(250)]).take(city),
        f"{prefix}_nation": pa.array([f"NATION {i}" for i in range(25)]).take(city // 10),
        f"{prefix}_region": pa.array(REGIONS).take(city // 50),
    }
    return pa.table(columns)


def make_star(rows: int) -> Tables:
    """Has the benchmark's proportions and selectivities."""
    random = np.random.default_rng(6)
    days = np.arange("1992-01-01", "1999-01-01", dtype="datetime64[D]").tolist()
    date_keys = np.array([int(f"{day:%Y%m%d}") for day in days], np.int32)
    parts, customers, suppliers = (max(rows // share, 250) for share in (30, 200, 3000))
    brand = random.integers(0, 1000, parts)
    part = {
        "p_partkey": np.arange(1, parts + 1, dtype=np.int32),
        "p_mfgr": pa.array([f"MFGR {i}" for i in range(5)]).take(brand // 200),
        "p_category": pa.array([f"CATEGORY {i}" for i in range(25)]).take(brand // 40),
        "p_brand": pa.array([f"BRAND {i}" for i in range(1000)]).take(brand),
    }

    def draw(lo: int, hi: int) -> np.ndarray:
        return random.integers(lo, hi + 1, rows, dtype=np.int32)

    # The lines of an order share its date and its customer.
    order = np.sort(draw(0, rows // 4))
    quantity, discount, price = draw(1, 50), draw(0, 10), draw(90_000, 210_000)
    lineorder = {
        "lo_orderdate": date_keys[draw(0, len(days) - 150)][order],
        "lo_custkey": draw(1, customers)[order],
        "lo_suppkey": draw(1, suppliers),
        "lo_partkey": draw(1, parts),
        "lo_quantity": quantity,
        "lo_discount": discount,
        "lo_extendedprice": quantity * price,
        "lo_revenue": quantity * price * (100 - discount) // 100,
        "lo_supplycost": price * 6 // 10,
    }
    dates = {"d_datekey": date_keys, "d_year": date_keys // 10_000, "d_month": date_keys // 100}
    return {
        "lineorder": pa.table(lineorder),
        "dates": pa.table(dates),
        "customer": _places(random, "c", "c_custkey", customers),
        "supplier": _places(random, "s", "s_suppkey", suppliers),
        "part": pa.table(part),
    }


DISCOUNTED, PROFIT = "lo_extendedprice * lo_discount", "lo_revenue - lo_supplycost"
CITIES = "IN ('CITY 151', 'CITY 155')"
# The keys, the summed value, and each table's test, from the most selective.
SHAPES = {
    "1.1": (
        "",
        DISCOUNTED,
        {"lineorder": "lo_discount BETWEEN 1 AND 3 AND lo_quantity < 25", "dates": "d_year = 1993"},
    ),
    "1.2": (
        "",
        DISCOUNTED,
        {
            "lineorder": "lo_discount BETWEEN 4 AND 6 AND lo_quantity BETWEEN 26 AND 35",
            "dates": "d_month = 199401",
        },
    ),
    "2.1": (
        "d_year, p_brand",
        "lo_revenue",
        {"part": "p_category = 'CATEGORY 1'", "supplier": "s_region = 'AMERICA'", "dates": ""},
    ),
    "2.3": (
        "d_year, p_brand",
        "lo_revenue",
        {"part": "p_brand = 'BRAND 260'", "supplier": "s_region = 'EUROPE'", "dates": ""},
    ),
    "3.1": (
        "c_nation, s_nation, d_year",
        "lo_revenue",
        {
            "supplier": "s_region = 'ASIA'",
            "customer": "c_region = 'ASIA'",
            "dates": "d_year < 1998",
        },
    ),
    "3.3": (
        "c_city, s_city, d_year",
        "lo_revenue",
        {"supplier": f"s_city {CITIES}", "customer": f"c_city {CITIES}", "dates": "d_year < 1998"},
    ),
    "4.1": (
        "d_year, c_nation",
        PROFIT,
        {
            "supplier": "s_region = 'AMERICA'",
            "customer": "c_region = 'AMERICA'",
            "part": "p_mfgr IN ('MFGR 0', 'MFGR 1')",
            "dates": "",
        },
    ),
    "4.3": (
        "d_year, s_city, p_brand",
        PROFIT,
        {
            "supplier": "s_nation = 'NATION 9'",
            "part": "p_category = 'CATEGORY 3'",
            "customer": "c_region = 'AMERICA'",
            "dates": "d_year > 1996",
        },
    ),
}


def _spell(keys: str, value: str, tests: dict[str, str]) -> str:
    """As in the benchmark, the fact table need not come first."""
    joined = sorted(tests.keys() - {"lineorder"})
    where = [" = ".join(KEYS[table]) for table in joined] + list(filter(None, tests.values()))
    rows = f"FROM {', '.join(joined)}, lineorder WHERE {' AND '.join(where)}"
    if not keys:
        return f"SELECT sum({value}) AS r0 {rows}"
    return f"SELECT {keys}, sum({value}) AS r0 {rows} GROUP BY {keys}"


def _join(keys: str, value: str, tests: dict[str, str], frames: Frames) -> pl.LazyFrame:
    def select(table: str) -> pl.LazyFrame:
        test = tests.get(table)
        return frames[table].filter(pl.sql_expr(test)) if test else frames[table]

    rows = select("lineorder")
    for table in tests:
        if table in KEYS:
            rows = rows.join(select(table), left_on=KEYS[table][1], right_on=KEYS[table][0])
    rows = rows.with_columns(r0=pl.sql_expr(value).cast(pl.Int64))
    return (
        rows.group_by(keys.split(", ")).agg(col("r0").sum())
        if keys
        else rows.select(col("r0").sum())
    )


STAR = Data(make_star, 12_000_000)
QUERIES = [
    Query(name, STAR, _spell(*shape), len(shape[0].split())) for name, shape in SHAPES.items()
]
BY_SQL: dict[str, Callable[[Frames], pl.LazyFrame]] = {
    _spell(*shape): partial(_join, *shape) for shape in SHAPES.values()
}
