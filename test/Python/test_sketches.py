"""Measures the errors of the approximate aggregates. With `-s` it prints the manual's figures."""

import numpy as np
import pyarrow as pa
import pytest
import segfold
from support import ask, rows

TRIALS, ROWS = 100, 30_000


def in_trials(draw, rows_each=ROWS):
    """Returns a table with a group of fresh values for each trial."""
    random = np.random.default_rng(18)
    x = np.concatenate([draw(random, trial, rows_each) for trial in range(TRIALS)])
    return pa.table({"trial": np.repeat(np.arange(TRIALS), rows_each), "x": x})


def as_text(table):
    return table.set_column(1, "x", table["x"].cast(pa.string()))


def sequential(_, trial, count):
    return trial * count + np.arange(count)


COUNTED = {
    "uniform": lambda: in_trials(lambda r, _, n: r.random(n)),
    "skewed": lambda: in_trials(lambda r, trial, n: r.zipf(1.1, n) % 2**40 + (trial << 40)),
    "sequential": lambda: in_trials(sequential),
    "multiples of 2^32": lambda: in_trials(lambda *given: sequential(*given) << 32),
    "sequential text": lambda: as_text(in_trials(sequential)),
    "100 values": lambda: in_trials(sequential, 100),
    "10 values": lambda: in_trials(sequential, 10),
}


@pytest.mark.parametrize("name", COUNTED)
def test_the_error_of_approx_count_distinct(name):
    query = "SELECT approx_count_distinct(x), count(DISTINCT x) FROM t GROUP BY trial"
    got, want = np.array(ask(query, COUNTED[name]())).T
    errors = got / want - 1
    spread, worst = np.sqrt(np.mean(errors**2)), np.abs(errors).max()
    print(f"\n{name}: root mean square {spread:.2%}, worst {worst:.2%}")
    assert spread < 0.017
    assert abs(errors.mean()) < 0.005
    assert np.all(np.abs(got - want) <= np.maximum(0.04 * want, 1))


def test_a_count_far_above_the_registers():
    [(got,)] = ask("SELECT approx_count_distinct(x) FROM t", pa.table({"x": np.arange(5_000_000)}))
    assert got == pytest.approx(5_000_000, rel=0.035)


def test_the_hash_is_of_the_value():
    values = pa.array(np.arange(-15_000, 15_000))
    types = [pa.int16(), pa.int64(), pa.decimal128(19, 0), pa.decimal128(38, 0)]
    query = "SELECT approx_count_distinct(x) FROM t"
    assert len({ask(query, pa.table({"x": values.cast(type)}))[0] for type in types}) == 1
    floats = pa.table({"x": [0.0, -0.0, np.nan, -np.nan, None]})
    assert ask(query, floats) == [(2,)]
    assert ask(query + " WHERE x < 0", floats) == [(0,)]


RANKED = {
    "uniform": lambda: in_trials(lambda r, _, n: r.uniform(-1000, 1000, n)),
    "skewed": lambda: in_trials(lambda r, _, n: r.lognormal(0, 3, n)),
    "sequential": lambda: in_trials(sequential),
    "any float": lambda: in_trials(
        lambda r, _, n: np.ldexp(r.uniform(-1, 1, n), r.integers(-1074, 1024, n)), 2000
    ),
    "subnormal": lambda: in_trials(lambda r, _, n: r.integers(-9999, 9999, n) * 5e-324, 2000),
    "5 values": lambda: in_trials(lambda r, _, n: r.normal(100, 1, n), 5),
}


@pytest.mark.parametrize("name", RANKED)
def test_the_error_of_approx_quantile(name):
    table, fractions = RANKED[name](), [0, 0.01, 0.25, 0.5, 0.9, 0.999, 1]
    got, want = (
        np.array(ask(f"SELECT {listed} FROM t GROUP BY trial ORDER BY trial", table), float)
        for function in ("approx_quantile", "quantile_disc")
        for listed in [", ".join(f"{function}(x, {fraction})" for fraction in fractions)]
    )
    errors = np.abs(got - want)[want != 0] / np.abs(want)[want != 0]
    print(f"\n{name}: root mean square {np.sqrt(np.mean(errors**2)):.2%}, worst {errors.max():.2%}")
    assert errors.max() <= 2**-7
    assert np.all(got[want == 0] == 0)


def test_values_with_buckets_of_their_own():
    values = [-np.inf, -5e-324, 0.0, 5e-324, 1.0, np.finfo(float).max, np.inf, np.nan]
    listed = ", ".join(f"approx_quantile(x, {(rank + 1) / 8})" for rank in range(8))
    assert str(ask(f"SELECT {listed} FROM t", pa.table({"x": values}))) == str(
        [tuple(map(float, values))]
    )


def test_a_state_does_not_grow_with_the_rows(tmp_path):
    tables = {
        "t": segfold.Table(pa.table({"x": np.random.default_rng(1).uniform(1, 1e6, 2_000_000)}))
    }
    query = "SELECT approx_count_distinct(x), approx_quantile(x, 0.5), fsum(x), stddev(x) FROM t"
    plan, sizes = segfold.Plan.from_sql(query, tables), []
    for end in (200_000, 2_000_000):
        plan.fold(tables, extent=(0, end)).save(tmp_path / "state")
        sizes.append((tmp_path / "state").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0] < 300_000
    assert (
        rows(segfold.State.load(tmp_path / "state").finalize())[0][:3]
        == rows(plan.run(tables))[0][:3]
    )
