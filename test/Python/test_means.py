"""An average of integers or decimals is the exact quotient, rounded once."""

import random
from decimal import Decimal
from fractions import Fraction

import pyarrow as pa
import pytest
from segfold import Plan, State, Table, merge
from support import ask, rows

TYPES = {
    pa.int32(): 2**31 - 1,
    pa.int64(): 2**63 - 1,
    pa.decimal128(9, 2): 10**9 - 1,
    pa.decimal128(18, 17): 10**18 - 1,
    pa.decimal128(38, 0): 10**38 - 1,
    pa.decimal128(38, 38): 10**38 - 1,
}


@pytest.mark.parametrize("type", TYPES, ids=str)
def test_random_groups(tmp_path, type):
    rng, scale, groups = random.Random(str(type)), getattr(type, "scale", 0), []
    for _ in range(500):
        most = TYPES[type] >> rng.choice([0, 0, rng.randrange(TYPES[type].bit_length())])
        units = [rng.choice([most, rng.randint(-most, most)]) for _ in range(rng.randint(1, 7))]
        groups.append(units)
    values = [Decimal(f"{unit}e-{scale}") for units in groups for unit in units]
    keys = [key for key, units in enumerate(groups) for _ in units]
    column = pa.array(values if pa.types.is_decimal(type) else map(int, values), type)
    tables = {"t": Table(pa.table({"k": keys, "v": column}))}
    plan = Plan.from_sql("SELECT avg(v) FROM t GROUP BY k ORDER BY k", tables)
    halves = [plan.fold(tables, extent=extent) for extent in [(0, 999), (999, len(keys))]]
    merge(halves).save(tmp_path / "state")
    want = [(float(Fraction(sum(units), len(units) * 10**scale)),) for units in groups]
    assert rows(plan.run(tables)) == rows(State.load(tmp_path / "state").finalize()) == want


@pytest.mark.parametrize(
    ("values", "want"),
    [
        ([2**53, 2**53 + 2], 2**53),
        ([2**53 + 2, 2**53 + 4], 2**53 + 4),
        ([2**53 + 1] * 4095 + [2**53 + 2], 2**53 + 2),
        ([2**63 - 1, -(2**63) + 1], 0),
    ],
)
def test_ties_go_to_the_even_side(values, want):
    assert ask("SELECT avg(v) FROM t", pa.table({"v": values})) == [(want,)]


def test_having_sees_the_exact_mean():
    table = pa.table({"k": [1, 1, 1, 2], "v": [Decimal("0.05")] * 3 + [None]})
    assert ask("SELECT k, avg(v) FROM t GROUP BY k HAVING avg(v) >= 0.05", table) == [(1, 0.05)]
    assert ask("SELECT avg(v) + 1, avg(v) FROM t WHERE k = 2", table) == [(None, None)]


def test_a_sum_over_a_count_of_nothing():
    query = "SELECT sum(v) / count(*) FILTER (v > 0), sum(v // -v) / count(*) FILTER (v > 0) FROM t"
    assert ask(query, pa.table({"v": [-(2**62)]})) == [(float("-inf"), float("-inf"))]
