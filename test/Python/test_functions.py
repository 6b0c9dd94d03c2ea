"""Scalar functions and aggregates that come from one row of a table."""

import math
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
import segfold
from random_functions import FunctionCase
from support import DOCS, ask, assert_rows, check, duck, refused, rows

T = pa.table(
    {
        "k": [1, 1, 2, 2, 3, 1],
        "tiny": pa.array([-127, 5, None, 0, None, 12], pa.int8()),
        "big": [1 - 2**63, 2**62, -1, 6, None, 2**62 + 3],
        "u": pa.array([2**64 - 1, 0, 7, 2**63, None, 9], pa.uint64()),
        "m": [Decimal("-9.99"), Decimal("0.01"), None, Decimal(0), Decimal("-0.50"), None],
        "x": [-0.0, -1.5, float("nan"), float("-inf"), None, 2.0],
        "s": ["", "naïve", None, "日本", "a" * 40, "naïve"],
    }
)


@pytest.mark.parametrize(
    "query",
    [
        *(f"SELECT abs({v}), count(*) FROM t GROUP BY 1" for v in ("tiny", "big", "u", "m", "x")),
        "SELECT k, sum(abs(tiny + 3)), abs(min(m)), max(abs(-2)) FROM t GROUP BY k",
        "SELECT length(s), sum(len(s)), count(length(NULL)) FROM t GROUP BY 1",
        "SELECT trunc(x, -2), round(x, -2), count(*) FROM t GROUP BY ALL",
        "SELECT s, length(s) FROM t WHERE length(s) < 9 GROUP BY s",
    ],
)
def test_functions_agree_with_duckdb(query):
    check(query, {"t": T})


def test_abs_has_the_overflow_of_its_formula():
    t = pa.table({"v": [-(2**63), -4], "tiny": pa.array([-128, 1], pa.int8())})
    assert ask("SELECT max(abs(tiny)), max(abs(v)) FILTER (v > -9) FROM t", t) == [(128, 4)]
    with refused("Overflow", "abs(v)"):
        ask("SELECT max(abs(v)) FROM t", t)


def test_abs_clears_the_sign_of_zero():
    [(zero,)] = ask("SELECT min(abs(x)) FROM t", T)
    assert math.copysign(1, zero) == 1


@pytest.mark.parametrize(
    ("output", "code", "naming"),
    [
        ("abs(s)", "TypeMismatch", "expected a number, got 's'"),
        ("length(k)", "TypeMismatch", "expected text, got 'k'"),
        ("abs(k, k)", "InvalidPlan", "1 argument"),
    ],
)
def test_a_call_must_have_its_signature(output, code, naming):
    with refused(code, naming):
        ask(f"SELECT max({output}) FROM t", T)


@pytest.mark.parametrize("repeats", [1, 1001])
def test_bit_xor(repeats):
    folds = "bit_xor(tiny), bit_xor(big), bit_xor(u), bit_xor(big::HUGEINT * 4) FILTER (k > 1)"
    check(f"SELECT k, {folds} FROM t GROUP BY ROLLUP (k)", {"t": pa.concat_tables([T] * repeats)})
    with refused("TypeMismatch", "an integer for bit_xor"):
        ask("SELECT bit_xor(x) FROM t", T)


def test_the_random_queries_call_every_function():
    listed = set(re.findall(r"^\| `(\w+)\(", (DOCS / "functions.md").read_text(), re.M))
    queries = " ".join(FunctionCase(seed, [1]).query.ours for seed in range(4000))
    # These two differ from run to run, and the third is spelt AT TIME ZONE.
    assert listed - set(re.findall(r"(\w+)\(", queries)) == {"now", "today", "timezone"}


def test_the_clock_is_read_when_the_plan_is_made():
    before = datetime.now(UTC)
    tables = {"t": pa.table({"ts": [before - timedelta(days=days) for days in (1, 9)]})}
    query = """SELECT now(), current_date, count(*) FROM t
        WHERE ts > date_trunc('day', current_timestamp) - INTERVAL 7 DAY"""
    plan = segfold.Plan.from_sql(query, tables)
    [(now, today, count)] = rows(plan.run(tables))
    assert before <= now <= datetime.now(UTC)
    assert (today, count) == (now.date(), 1)
    assert rows(plan.run(tables))[0][0] == now < rows(segfold.sql(query, tables))[0][0]


def test_a_function_fails_only_where_it_is_used():
    t = pa.table({"s": ["4", "x", None], "v": [1, 2**62, 3]})
    assert ask("SELECT sum(sqrt(s::INT)) FROM t WHERE s <> 'x'", t) == [(2.0,)]
    query = "SELECT CASE WHEN v < 9 THEN (v * v)::VARCHAR ELSE 'big' END FROM t"
    assert ask(query, t) == [("1",), ("big",), ("9",)]
    with refused("Overflow", "v * v"):
        ask("SELECT TRY_CAST(v * v AS TINYINT) FROM t", t)


@pytest.mark.parametrize(
    ("type", "texts"),
    [
        ("INTEGER", " 1 |+1|-2.5|.5|1e2|1e|0x1f|1_000|_1|-||2147483647|2147483648|1e-400|1 2"),
        ("UTINYINT", "-0|-1|255|255.5|0b11"),
        ("DECIMAL(4, 2)", "1.255|-99.994|99.995|1e1|1e99|x"),
        ("DOUBLE", "1e999|-1e999|1e-999|Infinity|-inf|NaN|1_0.5|+1.5|1,5"),
        ("BOOLEAN", "t|YES|0|on||maybe"),
        ("DATE", "2024-02-29|2023-02-29|2024/1/2|2024-01-02 23:04:05-05|20240102"),
        ("TIMESTAMP", "2024-01-02T03:04:05Z|2024-01-02 03:04:05.1234567|2024-01-02|03:04"),
    ],
)
def test_text_converts_as_in_duckdb(type, texts):
    tables = {"t": pa.table({"s": texts.split("|")})}
    query = f"SELECT s, TRY_CAST(s AS {type}) FROM t"
    assert_rows(segfold.sql(query, tables), duck(query, tables))


def test_floats_round_and_print_as_in_duckdb():
    edges = [0.49999999999999994, 0.5, 2.5, 2.0**52 - 0.5, 2.0**53, 1e15, 1e16, 1e-4, 1e-5, 1e308]
    tables = {"t": pa.table({"x": [*edges, *(-x for x in edges), 0.0, -0.0, math.inf]})}
    forms = ["x", "floor(x)", "ceil(x)", "trunc(x)", "round(x)", "round(x, 2)", "round(x, -1)"]
    query = f"SELECT {', '.join(f'({form})::VARCHAR' for form in forms)} FROM t"
    assert rows(segfold.sql(query, tables)) == duck(query, tables)


def test_patterns_take_linear_time():
    """Trying each place in turn would take hours."""
    t = pa.table({"s": ["a" * 20_000_000, "a" * 9000 + "b" + "a" * 9000]})
    near = "a" * 4000 + "b" + "a" * 5000
    tests = f"s LIKE '%{near}%', contains(s, '{near}'), s LIKE '%a_b%', regexp_matches(s, '(a*)*b')"
    assert ask(f"SELECT {tests} FROM t", t) == [(False,) * 4, (True,) * 4]


def test_a_part_is_not_found_across_two_rows():
    random = np.random.default_rng(1)
    words = ["".join(random.choice(list("abA"), size)) for size in random.integers(0, 60, 3000)]
    tests = (
        "contains(s, 'abba'), s LIKE '%aab%bA%', s ILIKE '%bbbaa%', regexp_matches(s, 'bbb|AAab+')"
    )
    tables = {"t": pa.table({"s": [None, *words]})[1:]}
    query = f"SELECT {tests}, strpos(s, 'bAb') FROM t"
    assert rows(segfold.sql(query, tables)) == duck(query, tables)


@pytest.mark.parametrize("groups", [1, 7, 200_000])
def test_the_least_and_greatest_of_many_texts(groups):
    random, count = np.random.default_rng(2), 400_000
    keys = pa.array(random.integers(0, groups, count), mask=random.random(count) < 0.01)
    texts = pa.array(random.integers(0, 10**9, count), mask=random.random(count) < 0.1)
    t = pa.table({"k": keys, "s": texts.cast(pa.string()), "v": np.arange(count)})
    folds = "min(s), max(s) FILTER (v % 3 = 0), arg_max(s, v)"
    check(
        f"SELECT k, {folds} FROM t GROUP BY k" if groups > 1 else f"SELECT {folds} FROM t", {"t": t}
    )


def test_a_state_of_the_least_text_has_the_greatest_too():
    """Both have the same groups, so their states merge."""
    tables = {"t": segfold.Table(pa.table({"s": ["a", "z", "m"]}))}
    least, greatest = (
        segfold.Plan.from_sql(f"SELECT {f}(s) FROM t", tables) for f in ("min", "max")
    )
    states = [greatest.fold(tables, extent=(2, 3)), least.fold(tables, extent=(0, 2))]
    assert rows(segfold.merge(states).finalize()) == [("z",)]
