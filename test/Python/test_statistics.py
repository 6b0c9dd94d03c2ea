"""Distinct counts, quantiles, deviations and exact sums of floats."""

import math
import pickle
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from support import DOCS, ask, assert_rows, check, cli, duck, refused, rows
from test_random_files import CPUS

RANDOM = np.random.default_rng(18)
NAN, INF, HUGE = math.nan, math.inf, sys.float_info.max


def sometimes_null(values, type=None):
    return pa.array(values, type, mask=RANDOM.random(len(values)) < 0.1)


T = pa.table(
    {
        "k": sometimes_null(RANDOM.integers(0, 5, 2000)),
        "j": sometimes_null(RANDOM.integers(0, 3, 2000)),
        "i": sometimes_null(RANDOM.integers(-50, 50, 2000), pa.int16()),
        "x": sometimes_null(RANDOM.normal(3, 2, 2000)),
        "name": sometimes_null(RANDOM.integers(0, 30, 2000)).cast(pa.string()),
    }
)
EXACT = """count(DISTINCT name) AS a, sum(DISTINCT i) AS b, avg(DISTINCT x) AS c, median(x) AS d,
    quantile_disc(name, 0.3) AS e, corr(i, j) AS f, stddev(x) AS g, fsum(x) AS h"""


def one(aggregates, values, type=None):
    """Returns the row for one column, which must be the same from saved parts."""
    tables = {"t": segfold.Table(pa.table({"x": pa.array(values, type)}))}
    plan, cut = segfold.Plan.from_sql(f"SELECT {aggregates} FROM t", tables), len(values) // 2
    extents = [(cut, len(values)), (0, cut)]
    parts = [pickle.loads(pickle.dumps(plan.fold(tables, extent=e))) for e in extents]
    [row] = rows(plan.run(tables))
    assert str(rows(segfold.merge(parts).finalize())) == str([row])
    return row


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {EXACT} FROM t",
        f"SELECT {EXACT} FROM t WHERE i > 99",
        f"SELECT k, j, {EXACT}, count(*) FROM t GROUP BY CUBE (k, j)",
        f"SELECT k, {EXACT} FROM t WHERE i > 99 GROUP BY ROLLUP (k)",
        "SELECT k, count(DISTINCT k), median(k), sum(DISTINCT k) FROM t GROUP BY ROLLUP (k)",
        "SELECT k, count(DISTINCT i) FILTER (k = 1), median(x) FILTER (k = 2) FROM t GROUP BY k",
        "SELECT count(DISTINCT (k, name)), count(ALL k), count(DISTINCT 1), mode(NULL) FROM t",
        "SELECT max(DISTINCT i), bit_xor(DISTINCT i), var_pop(DISTINCT i) FROM t",
        "SELECT median(DISTINCT i), fsum(DISTINCT x) FROM t",
        "SELECT percentile_cont(0.1) WITHIN GROUP (ORDER BY x DESC), quantile(i, -0.1) FROM t",
        "SELECT k FROM t GROUP BY k HAVING count(DISTINCT i) > 90 ORDER BY median(x) DESC LIMIT 3",
        "SELECT DISTINCT count(DISTINCT j) FROM t GROUP BY name",
        "SELECT median(n), stddev(n) FROM (SELECT count(DISTINCT i) AS n FROM t GROUP BY name)",
        "SELECT count(*) FROM t WHERE x > (SELECT median(x) FROM t u WHERE u.k = t.k)",
        "SELECT sum((SELECT count(DISTINCT i) FROM t u WHERE u.k = t.i)) AS n FROM t",
    ],
    ids=lambda query: query[-40:],
)
def test_as_duckdb(query):
    check(query, {"t": T})


def test_all_read_the_rows_once():
    lines = [line for (line,) in ask(f"EXPLAIN SELECT k, {EXACT} FROM t GROUP BY k", T)]
    assert sum(line.startswith("scan ") for line in lines) == 1
    assert "  list each group's values, and select among them" in lines


def test_refreshing(tmp_path):
    query, tables = f"SELECT k, {EXACT} FROM t GROUP BY k", {"t": segfold.Store(tmp_path / "t")}
    tables["t"].append(T[:1500])
    plan = segfold.Plan.from_sql(query, tables)
    state = plan.refresh(None, tables)
    tables["t"].append(T[1500:])
    state = plan.refresh(state, tables)
    assert state.rows_scanned == 500
    assert_rows(state.finalize(), duck(query, {"t": T}))


#
# Quantiles and the mode
#

WIDE = pa.decimal128(38, 0)


@pytest.mark.parametrize(
    ("values", "type", "want"),
    [
        ([4, None, 1, 2, 9], pa.uint8(), (3.0, 2, 1)),
        ([2**64 - 1, 2**64 - 3, 0], pa.uint64(), (2.0**64, 2**64 - 3, 0)),
        ([-(2**63), 2**63 - 1, 2**63 - 1], None, (2.0**63, 2**63 - 1, 2**63 - 1)),
        ([NAN, -INF, 1.0, -NAN, NAN], None, (NAN, NAN, NAN)),
        ([-0.0, 0.0, -5e-324, 7.0], None, (0.0, 0.0, 0.0)),
        ([HUGE, HUGE, -1.0, INF], None, (HUGE, HUGE, HUGE)),
        ([-1.5, -0.25], pa.float32(), (-0.875, -1.5, -1.5)),
        ([Decimal("-0.01"), Decimal("-0.04")], None, (Decimal("-0.03"), *[Decimal("-0.04")] * 2)),
        ([1 - 10**38, 10**38 - 7], WIDE, (Decimal(-3), *[Decimal(1 - 10**38)] * 2)),
        (
            [date(2024, 1, 2), date(2024, 1, 1)],
            None,
            (datetime(2024, 1, 1, 12), *[date(2024, 1, 1)] * 2),
        ),
        ([time(1), time(1, 0, 1)], pa.time32("s"), (time(1, 0, 0, 500_000), time(1), time(1))),
        ([timedelta(2), timedelta(1)], None, (timedelta(1),) * 3),
        (["b", "é", "a", "é"], None, ("b", "b", "é")),
        ([True, False, None, True], None, (True, True, True)),
        ([None], pa.int32(), (None, None, None)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_type(values, type, want):
    assert str(one("median(x), quantile_disc(x, 0.5), mode(x)", values, type)) == str(want)
    assert str(one("median(x), quantile_disc(x, 0.5)", values, type)) == str(want[:2])


def test_nanoseconds_are_kept():
    table = pa.table({"x": pa.array([2**62 + 1, 2**62 + 11], pa.timestamp("ns"))})
    result = segfold.sql("SELECT quantile_cont(x, 0.25) FROM t", {"t": table})
    assert result[0].cast(pa.int64()).to_pylist() == [2**62 + 4]


def test_a_fraction_is_its_decimal_number():
    """0.07 * 100 is above 7 in floats."""
    quantiles = ", ".join(f"quantile_disc(x, {percent / 100})" for percent in range(101))
    assert one(quantiles, range(100, 0, -1)) == (1, *range(1, 101))


def test_a_fraction_may_be_computed_from_a_parameter():
    query = "SELECT quantile_disc(x, $p / 100), quantile_disc(x, 1 - 1 / 2) FROM t"
    table = pa.table({"x": [1, 2, 3]})
    assert rows(segfold.sql(query, {"t": table}, params={"p": 90})) == [(3, 2)]


@pytest.mark.parametrize("type", [pa.decimal128(18, 2), pa.decimal128(38, 18)], ids=str)
def test_decimals_between_two_values_are_exact(type):
    quantiles = "quantile_cont(x, 0.7), quantile_cont(x, -0.3), quantile_cont(x, 2 / 3)"
    assert one(quantiles, [0, 0, 0, 100], type) == (10, 10, 0)


@pytest.mark.parametrize("type", ["DECIMAL(9, 2)", "DECIMAL(30, 2)", "FLOAT"])
def test_what_lies_between_is_rounded_as_in_duckdb(type):
    quantiles = [f"quantile_cont(x::{type}, {q})" for q in (0.5, 0.375, -0.25)]
    table = pa.table({"k": np.arange(200) // 2, "x": RANDOM.normal(size=200).round(2)})
    check(f"SELECT k, {', '.join(quantiles)} FROM t GROUP BY k", {"t": table})


#
# Deviations
#


@pytest.mark.parametrize(
    ("least", "type", "unit"),
    [
        (2**63 - 9, pa.int64(), 1),
        (2**64 - 9, pa.uint64(), 1),
        (1 - 10**38, WIDE, 1),
        (10**17, pa.decimal128(18, 2), Fraction(1, 100)),
    ],
    ids=str,
)
def test_exact_numbers_do_not_cancel(least, type, unit):
    values = [least + step for step in (0, 1, 5, 2)]
    if unit != 1:
        values = [Decimal(value).scaleb(-2) for value in values]
    want = (float(Fraction(7, 2) * unit**2), 1.0, 1.0, 0.0)
    assert (
        one("var_pop(x), corr(x, x), regr_slope(x, x), regr_intercept(x, x)", values, type) == want
    )


@pytest.mark.parametrize("threads", [1, 3])
def test_floats_far_from_zero_keep_their_digits(threads):
    noise = RANDOM.normal(size=(2, 800_000))
    x, y = 1e12 + noise[0], 1e9 + noise[0] + noise[1]
    query = "SELECT var_samp(x), covar_samp(x, y) FROM t"
    [got] = rows(segfold.sql(query, {"t": pa.table({"x": x, "y": y})}, threads=threads))
    assert got == pytest.approx(tuple(np.cov(x - 1e12, y - 1e9)[0]), rel=1e-10)


@pytest.mark.parametrize("type", [pa.int32(), pa.float64()])
def test_too_few_rows_and_constants(type):
    """Its groups have no pair, one, a constant x and a constant y."""
    y, x = pa.array([None, 1, 1, 2, 3, 3], type), pa.array([1, 1, 4, 4, 1, 2], type)
    paired = ["covar_samp", "covar_pop", "corr", "regr_slope", "regr_intercept", "regr_r2"]
    folds = [f"{name}(y, x)" for name in paired] + ["var_samp(y)", "var_pop(y)", "stddev(y)"]
    table = pa.table({"k": [0, 1, 2, 2, 3, 3], "y": y, "x": x})
    check(f"SELECT k, {', '.join(folds)} FROM t GROUP BY k", {"t": table})


@pytest.mark.parametrize("odd", [INF, NAN])
def test_the_variance_of_what_is_not_finite_is_nan(odd):
    assert str(one("var_pop(x), corr(x, x), regr_r2(1, x)", [1.0, odd, 2.0])) == "(nan, nan, nan)"


@pytest.mark.parametrize("size", [1e200, 1e308])
def test_squares_that_no_float_holds(size):
    assert one("stddev(x)", [size, size]) == (0,)
    with refused("Overflow", "overflow in stddev_samp(x)"):
        one("stddev(x)", [size, -size])


def test_squares_beyond_floats_give_no_false_answer():
    assert one("covar_pop(x, sign(x))", [1e200, -1e200]) == (1e200,)
    assert str(one("corr(sign(x), x), regr_slope(sign(x), x)", [1e-170, -2e-170])) == "(nan, nan)"


def test_an_intercept_does_not_cancel():
    assert one("regr_intercept(x + 5, x)", [10**18 + 1, 10**18 + 2, 10**18 + 4]) == (5,)


#
# fsum
#


@pytest.mark.parametrize(
    ("values", "want"),
    [
        ([1e308, 1.0, -1e308], 1.0),
        ([HUGE, HUGE, -HUGE], HUGE),
        ([HUGE, 2.0**970], INF),
        ([HUGE, 2.0**970, -5e-324], HUGE),
        ([2.0**53, 1.0], 2.0**53),
        ([2.0**53, 1.0, 5e-324], 2.0**53 + 2),
        ([-(2.0**53), -3.0], -(2.0**53) - 4),
        ([5e-324, 5e-324, -(2.0**-1022)], 1e-323 - 2.0**-1022),
        ([-0.0, None], 0.0),
        ([-INF, 1.0, -INF], -INF),
        ([INF, -INF], NAN),
        ([1.0, -NAN], NAN),
        ([None], None),
    ],
    ids=str,
)
def test_fsum_at_the_edges(values, want):
    assert str(one("fsum(x)", values, pa.float64())) == str((want,))


@pytest.mark.parametrize("cpu", CPUS)
def test_fsum_of_every_exponent(cpu, tmp_path):
    exponents = np.repeat(np.arange(-1074, 1015), 40)
    x = np.ldexp(RANDOM.uniform(-2, 2, len(exponents)), exponents)
    keys = RANDOM.integers(-1, 2, len(x)) + exponents // 3
    order = RANDOM.permutation(len(x))
    pq.write_table(pa.table({"k": keys[order], "x": x[order]}), tmp_path / "t.parquet")
    query = "SELECT k, fsum(x) FROM 't.parquet' GROUP BY k ORDER BY k"
    cli("sql", query, "--cpu", cpu, "-o", "sums.parquet", cwd=tmp_path)
    got = pq.read_table(tmp_path / "sums.parquet")
    assert rows(got) == [(key, math.fsum(x[keys == key])) for key in np.unique(keys)]


def test_fsum_of_other_numbers():
    assert one("fsum(x)", [2**62, 2**62, 1]) == (2.0**63,)
    assert one("fsum(x), sum(DISTINCT x)", [2.0**24, 1.0, 1.0], pa.float32()) == (
        2**24 + 2,
        2**24 + 1,
    )


#
# Errors
#


@pytest.mark.parametrize(
    ("aggregate", "code", "naming"),
    [
        ("quantile_cont(x, 50)", "InvalidPlan", "fraction from 0 to 1 for quantile_cont, got 50"),
        ("quantile_disc(x, NULL)", "TypeMismatch", "got NULL"),
        (
            "percentile_disc(-1) WITHIN GROUP (ORDER BY x)",
            "InvalidPlan",
            "0 to 1 for percentile_disc",
        ),
        ("stdev(x)", "Unsupported", "use stddev"),
        ("approx_quantile(x, -0.5)", "InvalidPlan", "from 0 to 1"),
        ("quantile_cont(x, x)", "Unsupported", "not a constant"),
        ("quantile_cont(x)", "InvalidPlan", "a value and a fraction"),
        ("corr(x)", "InvalidPlan", "2 arguments"),
        ("count(DISTINCT k, j)", "InvalidPlan", "a tuple such as (a, b)"),
        ("quantile_cont(name, 0.5)", "TypeMismatch", "'name' of type text"),
        ("approx_quantile(DATE '2024-01-01' + 1, 0.5)", "TypeMismatch", "quantile_disc takes"),
        ("stddev(name)", "TypeMismatch", "a number for stddev"),
        ("fsum(name)", "TypeMismatch", "a number for fsum"),
        ("sum(DISTINCT name)", "TypeMismatch", "'name' of type text"),
        ("corr(DISTINCT x, i)", "Unsupported", "corr with DISTINCT"),
        ("abs(DISTINCT x)", "InvalidPlan", "an aggregate around DISTINCT"),
        ("sum(x) WITHIN GROUP (ORDER BY x)", "InvalidPlan", "WITHIN GROUP"),
        ("mode() WITHIN GROUP (ORDER BY x DESC)", "Unsupported", "descending"),
        ("median(count(*))", "InvalidPlan", "no aggregate"),
        ("median(i::TINYINT * 9223372036854775807)", "Overflow", "overflow in"),
        ("median(x) FILTER (ln(i) > 0)", "Overflow", "logarithm"),
        ("approx_count_distinct(ln(i))", "Overflow", "logarithm"),
        ("median(DATE '2024-01-01' + 2000000000 + k)", "Overflow", "overflow in"),
    ],
)
def test_refusals(aggregate, code, naming):
    with refused(code, naming):
        ask(f"SELECT {aggregate} FROM t", T)


def summarize(summary, table):
    """Returns a plan's summary of the plain rows by `k`, from the columns `a` and `b`."""
    lane = "!fold.lane<si64>"
    columns = "".join(f'%{name} = fold.column %u["{name}"] : {lane}\n' for name in "kab")
    text = f"""fold.plan @p(%t: !fold.table) {{
      %s = fold.subplan "s"(%u = %t) {{ {columns}
        %r = fold.summary {summary} : ({lane}, {lane}) -> {lane}
        fold.result "r" = %r : {lane}, "k" = %k : {lane}
      }}
      fold.yield %s : !fold.table
    }}"""
    return rows(segfold.Plan(text).run({"t": pa.table(table)}))


def test_a_plan_by_hand_may_repeat_values():
    table = {"k": [1, 1, 1, 1, None], "a": [7, 5, 7, 9, 1], "b": [2, 3, 2, None, 0]}
    assert summarize('"mode"(%a, %b)', table) == [(7, 1), (None, None)]
    assert summarize('"quantile_disc"(%a, %b) at 0.4', table) == [(5, 1), (None, None)]
    assert summarize('"approx_count_distinct"(%a, %b)', table) == [(2, 1), (0, None)]


@pytest.mark.parametrize(
    ("values", "want"),
    [([INF, 1.0, INF], INF), ([-INF, -INF], -INF), ([INF, -INF, -INF], NAN), ([0.5, 0.25], 0.75)],
)
def test_a_plan_by_hand_may_repeat_bands(values, want):
    real, lane = "!fold.lane<f64>", "!fold.lane<si64>"
    parts = "".join(
        f'%{part} = fold.call "float_{part}"(%x) : ({real}) -> {lane}\n'
        for part in ("band", "high", "low")
    )
    text = f"""fold.plan @p(%t: !fold.table) {{
      %x = fold.column %t["x"] : {real}
      {parts}
      %r = fold.summary "fsum"(%band, %high, %low) : ({lane}, {lane}, {lane}) -> {real}
      fold.result "r" = %r : {real}
    }}"""
    assert str(rows(segfold.Plan(text).run({"t": pa.table({"x": values})}))) == str([(want,)])


def test_a_plan_by_hand_needs_no_other_column():
    """Its one run of rows spans several chunks."""
    text = (DOCS / "examples" / "median.mlir").read_text()
    plan = segfold.Plan(text.replace('"sym" = %syms : !fold.lane<!fold.text>,', ""))
    sizes = RANDOM.permutation(200_000)
    trades = pa.table({"sym": pa.array(sizes % 2).cast(pa.string()), "size": sizes})
    assert rows(plan.run({"trades": trades})) == [(99_999.5,)]
    assert rows(plan.run({"trades": trades[:0]})) == []


def test_a_plan_by_hand_has_its_operands_checked():
    with refused("Overflow", "expected a count from 0"):
        summarize('"mode"(%a, %b)', {"k": [1], "a": [1], "b": [-1]})
    with refused("Overflow", "expected a register from 0 to 8191"):
        summarize('"approx_count_distinct"(%a, %b)', {"k": [1], "a": [8192], "b": [1]})
