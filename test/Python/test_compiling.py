"""What is compiled, and when. The kernels are counted, and no time is judged."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from segfold._core import forget_kernels
from support import assert_rows, duck, optimizing_after, rows

RANDOM = np.random.default_rng(0)
ROWS = 70_000
TABLE = pa.table(
    {
        "few": RANDOM.integers(0, 3, ROWS),
        "k": RANDOM.integers(0, 100, ROWS),
        "many": RANDOM.integers(0, 5000, ROWS),
        "s": pa.array(["a", "b", "c"]).take(RANDOM.integers(0, 3, ROWS)),
        "v": pa.array(RANDOM.integers(-1000, 1000, ROWS), mask=RANDOM.random(ROWS) < 0.1),
        "u": RANDOM.integers(0, 256, ROWS, dtype=np.uint8),
        "f": RANDOM.normal(size=ROWS) * 10.0 ** RANDOM.integers(-8, 8, ROWS),
        "g": RANDOM.normal(size=ROWS).astype(np.float32),
        "day": pa.array(RANDOM.integers(19_000, 20_000, ROWS, dtype=np.int32), pa.date32()),
    }
)


@pytest.fixture(autouse=True)
def _no_kernels():
    forget_kernels()


@pytest.fixture
def count_compiled(tmp_path, monkeypatch):
    """Each compilation leaves a file."""
    monkeypatch.setenv("SEGFOLD_CACHE", str(folder := tmp_path / "kernels"))
    return lambda: len(list(folder.iterdir()))


def write_stream(path, batches):
    with pa.ipc.new_stream(path, batches[0].schema) as stream:
        for batch in batches:
            stream.write(batch)
    return path


@pytest.mark.parametrize("where", ["", "WHERE k < 50", "WHERE k < 2"])
@pytest.mark.parametrize("key", ["", "few,", "k,", "many,"])
def test_both_tiers_give_the_same_bits(key, where):
    query = f"SELECT {key} sum(f), sum(f * g + 0.1), avg(g) FROM t {where} GROUP BY ALL ORDER BY 1"
    quick = segfold.sql(query, {"t": TABLE}, threads=1)
    with optimizing_after(0):
        assert segfold.sql(query, {"t": TABLE}, threads=1) == quick


# It has only a scan.
DISTINCT_KEYS = "SELECT k FROM t GROUP BY k"


def test_a_kernel_is_optimized_once_its_calls_add_up(count_compiled):
    counts = []
    with optimizing_after(3 * ROWS):
        for _ in range(4):
            assert len(segfold.sql(DISTINCT_KEYS, {"t": TABLE})) == 100
            counts.append(count_compiled())
    assert counts == [1, 1, 2, 2]


@pytest.mark.parametrize(("form", "kernels"), [("parquet", 1), ("memory", 1), ("stream", 2)])
def test_rows_that_are_known_to_come_spare_the_quick_tier(tmp_path, count_compiled, form, kernels):
    batches = TABLE.to_batches(10_000)
    pq.write_table(TABLE, tmp_path / "t.parquet", row_group_size=10_000)
    source = {
        "parquet": tmp_path / "t.parquet",
        "memory": pa.Table.from_batches(batches),
        "stream": write_stream(tmp_path / "t.arrows", batches),
    }[form]
    with optimizing_after(ROWS // 2):
        assert len(segfold.sql(DISTINCT_KEYS, {"t": source}, threads=1)) == 100
    assert count_compiled() == kernels


@pytest.mark.parametrize(
    ("query", "values"),
    [
        (
            "SELECT k, count(*), min(v), max(f), sum(v), avg(u) FROM t WHERE v > {} GROUP BY k",
            [5, 0, -999, 300, 10**12],
        ),
        ("SELECT sum(v), count(*) FROM t WHERE v > 5 AND many < {}", [5, 6, 4000]),
        ("SELECT sum(v), max(v), count(*) FROM t WHERE u >= {}", [0, 1, 255]),
        ("SELECT sum(v), max(v), count(*) FROM t WHERE k + v <> {}", [0, -700, 2**30]),
        ("SELECT sum(v * {0} + {0}), max(k - {0}) FROM t", [0, 1, 2, -100]),
        ("SELECT sum(CASE WHEN k < {0} THEN {0} ELSE 1 END) FROM t", [1, 50, 99]),
        ("SELECT max(f / {0}), count(*) FILTER (g < {0}::FLOAT) FROM t", ["1e0", "0.25e0"]),
        ("SELECT k, sum(v), min(v), count(*) FROM t WHERE s = '{}' GROUP BY k", "abcd"),
        ("SELECT sum(v), min(v) FROM t WHERE day >= '{}'", ["2023-01-01", "2024-02-29"]),
        ("SELECT avg(v) FILTER (k < {0}), avg(v) FILTER (k < 1{0}) FROM t", range(1, 9)),
        ("SELECT sum(v) FILTER (s = '{}'), sum(v) FILTER (s = 'z') FROM t", "abcdef"),
        ("SELECT {0}, sum({0}) FROM t", [2, 3]),
        ("SELECT k, sum(v) FROM t GROUP BY k HAVING sum(v) > {}", [0, 5000, -20]),
    ],
)
def test_other_literals_share_the_kernels(count_compiled, query, values):
    counts = set()
    for value in values:
        text = query.format(value)
        assert_rows(segfold.sql(text, {"t": TABLE}), duck(text, {"t": TABLE}))
        counts.add(count_compiled())
    assert len(counts) == 1


@pytest.mark.parametrize(
    "bound", [-(2**63), -129, -128, -1, 0, 127, 128, 255, 256, 2**31, 2**63 - 1]
)
def test_a_literal_beyond_the_lane_of_its_column(bound):
    columns = {"a": [-128, 0, 127], "b": [0, 200, 255], "c": pa.array([0, 5, 2**64 - 1], "uint64")}
    table = pa.table(columns)
    tests = (f"{name} {test} {bound}" for name in ("a", "b", "c", "a + b") for test in "<=>")
    query = f"SELECT {', '.join(f'count(*) FILTER ({test})' for test in tests)} FROM t"
    # A Table holds the first two in bytes.
    assert rows(segfold.sql(query, {"t": segfold.Table(table)})) == duck(query, {"t": table})


def make_surprises(surprise, columns=20):
    """In each batch but the first, one more column has the surprising value."""
    return [
        pa.record_batch(
            {f"c{i}": pa.array([i, surprise if i + 1 == batch else 1]) for i in range(columns)}
        )
        for batch in range(columns + 1)
    ]


@pytest.mark.parametrize(
    ("surprise", "form", "scans"),
    [
        (None, "parquet", 1),
        (2**40, "parquet", 1),
        (None, "memory", 1),
        (None, "stream", 3),
        (2**40, "stream", 9),
    ],
)
def test_shapes_are_few(tmp_path, count_compiled, surprise, form, scans):
    batches = make_surprises(surprise)
    source = table = pa.Table.from_batches(batches)
    if form == "parquet":
        pq.write_table(table, source := tmp_path / "t.parquet", row_group_size=2)
    elif form == "stream":
        source = write_stream(tmp_path / "t.arrows", batches)
    query = f"SELECT {', '.join(f'max({name} * 3)' for name in table.column_names)} FROM t"
    assert rows(segfold.sql(query, {"t": source}, threads=1)) == duck(query, {"t": table})
    assert count_compiled() == scans + 1


def test_the_widest_shape_holds_every_layout(tmp_path):
    """Each file has other columns as codes, and its nulls and large values elsewhere."""
    names, parts = ["k", "v", "u", "f", "day", "many"], []
    for number in range(24):
        parts.append(part := TABLE[number * 500 :][:500])
        coded = [name for i, name in enumerate(names) if number * 11 >> i & 1]
        pq.write_table(part, tmp_path / f"{number:02}.parquet", use_dictionary=coded)
    query = """SELECT s, sum(k * v), max(u + many), sum(f), min(day), count(z), sum(z) FROM t
        LEFT JOIN d ON few = id WHERE v > -900 AND s <> 'c' GROUP BY s"""
    joined = {"d": pa.table({"id": [0, 1], "z": [None, 2**40]})}
    got = segfold.sql(query, {"t": tmp_path} | joined, threads=1)
    assert_rows(got, duck(query, {"t": pa.concat_tables(parts)} | joined))
    assert forget_kernels() <= 12


def test_a_merge_is_compiled_only_to_merge(count_compiled):
    tables = {"t": segfold.Table(TABLE)}
    plan = segfold.Plan.from_sql(DISTINCT_KEYS, tables)
    states = [plan.fold(tables, extent=extent) for extent in [(0, 9000), (9000, ROWS)]]
    assert count_compiled() == 1
    assert len(segfold.merge(states).finalize()) == 100
    assert count_compiled() == 2
