"""Random pairs of a query that makes a state, and another that it may be able to answer."""

import datetime
import random

import numpy as np
import pyarrow as pa

# The zones change their clocks by an hour, by half an hour, and never, in the months around these.
ZONES = ["UTC", "Europe/Paris", "Australia/Lord_Howe", "Asia/Kolkata"]
DAYS = [
    datetime.datetime(2025, 10, 4),
    datetime.datetime(2025, 10, 26),
    datetime.datetime(1970, 1, 1),
]
TIMES = [
    pa.timestamp("us"),
    pa.timestamp("s"),
    pa.date32(),
    *(pa.timestamp("us", z) for z in ZONES),
]
SECTORS = pa.table({"k": ["a", "b", "c"], "sector": ["x", "y", "x"]})

BUCKETS = [
    *(f"date_trunc('{unit}', ts)" for unit in ("minute", "hour", "day", "week", "month", "year")),
    *(
        f"time_bucket(INTERVAL '{width}', ts)"
        for width in (
            "15 minutes",
            "40 minutes",
            "2 hours",
            "1 day",
            "3 days",
            "1 month",
            "7 months",
        )
    ),
    "ts::DATE",
    "date_trunc('month', ts)::DATE",
    "date_trunc('quarter', ts::DATE)",
    "(ts + INTERVAL 6 HOUR)::DATE",
    "date_trunc('hour', ts - INTERVAL 30 MINUTE)",
]
SHORT = [bucket for bucket in BUCKETS if "minute" in bucket or "hour" in bucket]
PARTS = [
    *(f"{part}(ts)" for part in ("year", "quarter", "month", "week", "day", "dayname")),
    *(f"{part}(ts::DATE)" for part in ("year", "month", "isodow")),
    *(f"strftime(ts, '{shown}')" for shown in ("%Y-%m", "%d.%m.%Y", "%j %H", "%H:%M:%S")),
    "hour(ts::TIMESTAMP)",
    "ts IS NULL",
]
KEYS = ["k", "g", "x"]
OF_KEYS = ["upper(k)", "g % 2", "g > 2", "coalesce(k, 'none')", "floor(x)", "1 / x", "v % 2"]
FILTERS = [
    "v > 20",
    "v > 50",
    "v BETWEEN 60 AND 90",
    "g < 4",
    "k IN ('a', 'b')",
    "k = 'a'",
    "x >= 0",
]
FOLDS = [
    "count(*)",
    "count(v)",
    "count(ts)",
    "sum(v)",
    "avg(v)",
    "min(v)",
    "max(x)",
    "arg_max(v, id)",
    "sum(v) FILTER (g = 1)",
    "count(*) FILTER (v > 50)",
    "var_pop(v)",
    "count(DISTINCT v)",
    "count(DISTINCT g)",
    "median(v)",
    "max(k)",
    "bool_or(v > 90)",
]


def make_table(seed, time, rows=1500):
    r = np.random.default_rng(seed)
    days = np.array(DAYS, "datetime64[s]").astype(np.int64)[r.integers(0, len(DAYS), rows)]
    seconds = days + r.integers(-86_400, 86_400, rows) * r.choice([1, 1, 40], rows)
    # Many lie on an edge, or just before one.
    seconds = np.where(
        r.random(rows) < 0.3, seconds // 1800 * 1800 - r.integers(0, 2, rows), seconds
    )

    def with_nulls(values, kind=None):
        return pa.array(values, kind, mask=r.random(rows) < 0.05)

    if time == pa.date32():
        times = with_nulls((seconds // 86_400).astype(np.int32), time)
    else:
        times = with_nulls(seconds, pa.timestamp("s", time.tz)).cast(time)
    return pa.table(
        {
            "id": np.arange(rows),
            "ts": times,
            "k": with_nulls(r.choice(list("abcd"), rows)),
            "g": with_nulls(r.integers(0, 6, rows)),
            "x": r.choice([-1.5, 0.5, 0.75, 2.0], rows),
            "v": with_nulls(r.integers(0, 100, rows)),
        }
    )


def make_bound(r):
    day = r.choice(DAYS)
    moment = r.choice([day, day.replace(day=1), day + datetime.timedelta(1)])
    moment += datetime.timedelta(minutes=r.choice([0, 0, 0, 15, 30, 60, 120, 180, 1080]))
    moment -= r.choice([datetime.timedelta(0)] * 3 + [datetime.timedelta(microseconds=1)])
    test = r.choice([">=", "<", ">=", "<", ">", "<=", "="])
    return r.choice(
        [
            f"ts {test} TIMESTAMP '{moment}'",
            f"TIMESTAMP '{moment}' {test} ts",
            f"ts::DATE {test} DATE '{moment.date()}'",
            f"ts {test} date_trunc('day', TIMESTAMP '{moment}')",
            f"ts + INTERVAL 1 HOUR {test} TIMESTAMP '{moment}'",
        ]
    )


def spell(keys, folds, filters, join="", rolls_up=False):
    where = f" WHERE {' AND '.join(filters)}" if filters else ""
    by = f"ROLLUP ({', '.join(keys)})" if rolls_up else ", ".join(keys)
    return (
        f"SELECT {', '.join(keys + folds)} FROM t{join}{where}{f' GROUP BY {by}' if keys else ''}"
    )


def make_pair(seed):
    """The question tends to keep to what the state has, and often strays a little."""
    r = random.Random(seed)
    plain = r.sample(KEYS, r.randint(0, 3))
    keys = plain + r.sample(r.choice([BUCKETS, SHORT]), r.choice([0, 1, 1, 1, 1, 2]))
    folds, filters = r.sample(FOLDS, r.randint(1, 6)), r.sample(FILTERS, r.choice([0, 0, 1]))

    def some(among, odds):
        return [item for item in among if r.random() < odds]

    asked = (
        some(plain, 0.4) + some([r.choice(OF_KEYS)], 0.2) + some([r.choice(BUCKETS + PARTS)], 0.6)
    )
    tests = some(filters, 0.9) + some([r.choice(FILTERS)], 0.25) + some([make_bound(r)], 0.35)
    join = ""
    if "k" in plain and r.random() < 0.3:
        join = r.choice([" JOIN d USING (k)", " LEFT JOIN d USING (k)"])
        asked.append("sector")
    wanted = r.sample(folds, r.randint(1, len(folds))) + some([r.choice(FOLDS)], 0.1)
    rolls_up = len(asked) > 1 and r.random() < 0.15
    return spell(keys, folds, filters), spell(asked, wanted, tests, join, rolls_up)
