"""A `$name` acts as the literal of its value, and is never read as SQL."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from support import assert_rows, cli, refused, rows

NOON = dt.datetime(2024, 3, 1, 12)
HOSTILE = "' OR ''='\" -- $n \0 \\"
TABLE = pa.table(
    {
        "s": ["007", "7", HOSTILE, "true", None],
        "n": [7, -5, 300, None, 2**40],
        "f": [0.1, float("nan"), -1.5, 1e300, None],
        "price": pa.array(map(Decimal, ["1.10", "2.25", "0.05", "-3.00", "9.99"])),
        "flag": [True, False, None, True, True],
        "day": [NOON.date() + dt.timedelta(i) for i in range(5)],
        "ts": [NOON + dt.timedelta(hours=i) for i in range(5)],
        "instant": pa.array(
            [NOON + dt.timedelta(hours=i) for i in range(5)], pa.timestamp("us", "UTC")
        ),
        "clock": [dt.time(9, i) for i in range(5)],
    }
)
T = {"t": TABLE}


@pytest.mark.parametrize(
    ("outputs", "value"),
    [
        ("count(*) FILTER (s = $x)", HOSTILE),
        ("count(*) FILTER (s LIKE $x)", "%7"),
        ("count(*) FILTER (s IN ($x, '7'))", "007"),
        ("count(*) FILTER ($x IS NULL OR n = $x)", None),
        ("sum(n * $x), min(-$x + n), count(*) FILTER (n BETWEEN -$x AND $X)", 7),
        ("sum(n - $x), min(n * -$x)", -5),
        ("count(*) FILTER (n < $x)", 2**70),
        ("sum(price * $x), count(*) FILTER (price > $x)", Decimal("1.10")),
        ("count(*) FILTER (f = $x), max(n * $x)", 0.1),
        ("count(*) FILTER (f = $x)", float("nan")),
        ("count(*) FILTER (f > $x)", float("-inf")),
        ("count(*) FILTER (flag = $x), count(*) FILTER ($x)", True),
        ("count(*) FILTER (day > $x), count(*) FILTER (ts > $x)", dt.date(2024, 3, 2)),
        ("count(*) FILTER (day > $x)", "2024-03-02"),
        ("count(*) FILTER (day >= $x), count(*) FILTER (ts > $x)", NOON),
        ("count(*) FILTER (instant > $x)", dt.datetime.fromisoformat("2024-03-01 15:00+02:00")),
        ("count(*) FILTER (clock < $x)", dt.time(9, 2, 0, 1)),
        ("max(ts + $x)", dt.timedelta(days=-1, seconds=5, microseconds=7)),
        ("max(time_bucket($x, ts))", dt.timedelta(hours=3)),
        ("max(date_trunc($x, ts))", "day"),
        ("sum(CASE n WHEN $x THEN $x ELSE 0 END)", 300),
    ],
)
def test_agrees_with_duckdb(outputs, value):
    query, params = f"SELECT {outputs} FROM t", {"x": value}
    with duckdb.connect() as db:
        db.from_arrow(TABLE).create("t")
        want = db.execute(query, params).to_arrow_table()
    got = segfold.sql(query, T, params=params)
    assert_rows(got, rows(want))
    assert got.column_names == want.column_names


@pytest.mark.parametrize(
    ("test", "value", "count"),
    [
        ("n = $x", np.int16(7), 1),
        ("f = $x", np.float32(-1.5), 1),
        ("flag = $x", np.True_, 3),
        ("price = $x", pa.scalar(Decimal("0.05")), 1),
        ("n = $x", Decimal("3E+2"), 1),
        ("ts >= $x", np.datetime64("2024-03-01T13:00:00"), 4),
        ("day > $x", np.datetime64("2024-03-02"), 3),
        ("ts - $x < '2024-03-01 12:00'", np.timedelta64(2, "h"), 2),
        ("$x IS NULL", pd.NaT, 5),
        ("f = $x", Decimal("NaN"), 1),
        ("ts >= $x", pd.Timestamp("2024-03-01 13:00:00.000000001"), 3),
    ],
)
def test_scalars_of_other_libraries(test, value, count):
    query = f"SELECT count(*) FROM t WHERE {test}"
    assert rows(segfold.sql(query, T, params={"x": value})) == [(count,)]


def test_an_hour_back_is_no_day_back():
    table = pa.table({"ts": pa.array([7200], pa.timestamp("s", "America/New_York"))})
    params = {"x": dt.timedelta(hours=-1)}
    assert (
        segfold.sql("SELECT max(ts + $x) FROM t", {"t": table}, params=params)[0][0].value == 3600
    )


def test_a_limit_and_a_key():
    query = "SELECT n > $least AS big, count(*) FROM t GROUP BY n > $least ORDER BY 1 LIMIT $rows"
    assert rows(segfold.sql(query, T, params={"least": 7, "rows": 2})) == [(False, 2), (True, 2)]


def test_a_plan_and_its_states_hold_the_values():
    tables = {"t": segfold.Table(TABLE)}

    def make(value):
        return segfold.Plan.from_sql("SELECT count(*) FROM t WHERE s = $x", tables, params=value)

    plan = segfold.Plan(str(make({"x": HOSTILE})))
    assert rows(plan.run(tables)) == [(1,)]
    first = plan.fold(tables, extent=(0, 1))
    with refused("PlanMismatch"):
        segfold.merge([first, make({"x": "7"}).fold(tables, extent=(1, 5))])


@pytest.mark.parametrize(
    ("clauses", "params", "code", "naming"),
    [
        ("WHERE n = $x", None, "InvalidArgument", "query:1:34: expected one value for the param"),
        ("WHERE n = $month", {"mnth": 1}, "InvalidArgument", "did you mean 'mnth'"),
        ("WHERE n = $x", {"x": 1, "y": 2}, "InvalidArgument", "no parameter 'y'"),
        ("WHERE n = $x", {"x": [1]}, "InvalidArgument", "got list"),
        ("WHERE n = $x", {"x": np.timedelta64(1, "M")}, "InvalidArgument", "got timedelta64"),
        ("WHERE ts > $x", {"x": pa.scalar(2**62, "timestamp[us]")}, "InvalidArgument", "got Time"),
        ("WHERE ts > ts + $x", {"x": pd.Timedelta(1500)}, "Unsupported", "500 ns"),
        ("WHERE n = $x", [1], "InvalidArgument", "names to values"),
        ("WHERE n = $x", {"x": "1 OR 1=1"}, "TypeMismatch", "$x = '1 OR 1=1'"),
        ("WHERE s = $x", {"x": 7}, "TypeMismatch", "a string to compare"),
        ("WHERE s = $x", {"x": "\ud800"}, "InvalidArgument", "UTF-8"),
        ("WHERE s IN ($x, $x)", {"x": "a" * (3 << 20)}, "Limit", "bytes of parameters"),
        ("WHERE n IN $x", {"x": 1}, "Unsupported", "IN without a list"),
        ("WHERE day > DATE $x", {"x": "2024-03-01"}, "InvalidPlan", "only for a whole value"),
        ("WHERE s = $$x$$", None, "Unsupported", "'$'"),
        ("JOIN $x ON true", {"x": "t"}, "InvalidPlan", "only for a whole value"),
        ("GROUP BY $x", {"x": 1}, "Unsupported", "in place of a column"),
        ("ORDER BY $x", {"x": "n"}, "Unsupported", "in place of a column"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(clauses, params, code, naming):
    with refused(code, naming):
        segfold.sql(f"SELECT count(*) FROM t {clauses}", T, params=params)


@pytest.mark.parametrize(
    ("output", "value", "want"),
    [
        ("count(*) FILTER (s = $x)", "007", "1"),
        ("sum(n) FILTER (s = $x AND n = $x)", "007", "7"),
        ("count(*) FILTER (s IN ($x, 'a') OR $x = '')", "7", "1"),
        ("count(*) FILTER (s LIKE $x)", "7", "1"),
        ("count(*) FILTER (s = $x), count(*) FILTER (flag = $x AND $x)", "true", "1,3"),
        ("count(*) FILTER (s > $x)", "1234e567", "2"),
        ("count(*) FILTER (s > $x)", "", "4"),
        ("count(*) FILTER (s < $x)", "a=b", "3"),
        ("count(*) FILTER (n > $x)", "-5.5", "4"),
        ("count(*) FILTER (n < $x)", "1E3", "3"),
        ("sum(price * $x)", "1.5", "15.585"),
        ("count(*) FILTER (day >= $x)", "2024-03-04", "2"),
    ],
)
def test_a_typed_value_is_what_its_place_needs(tmp_path, output, value, want):
    pq.write_table(TABLE, path := tmp_path / "t.parquet")
    done = cli("sql", f"SELECT {output} FROM '{path}'", "--param", f"x={value}")
    assert done.stdout.splitlines()[1] == want


@pytest.mark.parametrize("flags", [["x"], ["=1"], ["x=1", "--param", "x=2"]])
def test_wrong_usage(flags):
    assert "--param" in cli("sql", "SELECT $x FROM t", "--param", *flags, status=2).stderr
