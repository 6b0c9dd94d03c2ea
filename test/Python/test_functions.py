"""Scalar functions and aggregates that come from one row of a table."""

import math
from decimal import Decimal

import pyarrow as pa
import pytest
from support import ask, check, refused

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
