"""Keys and shapes that change while a table streams, against DuckDB."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from segfold import Plan, Table, merge, sql
from support import assert_rows, check, cli, duck, refused, rows

N = 600_000
ROW = np.arange(N)
RANDOM = np.random.default_rng(3)


def late(values):
    """Makes the last rows null, where a kernel for no nulls is already running."""
    return pa.array(values, mask=(ROW > N - 1000) & (ROW % 3 == 0))


def text(numbers, prefix=""):
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


KEYS = {
    "rising": pa.array(ROW // 3),
    "falling": late(-(ROW // 7)),
    "few then many": pa.array(np.where(ROW < N // 2, ROW % 3, ROW % 5000)),
    "dense and wide": late(RANDOM.integers(0, 400_000, N)),
    "one outlier": pa.array(np.where(ROW == N // 2, 2**62, ROW % 9)),
    "both ends": pa.array(np.array([-(2**63), 2**63 - 1, 0])[ROW % 3]),
    "unsigned": late(np.uint64(2**64 - 1) - (ROW % 200_000).astype(np.uint64)),
    "sparse": pa.array(RANDOM.integers(0, 50, N) * 1000),
    "short text": text(ROW // 40_000),
    "long text": text(late(RANDOM.integers(0, 90_000, N)), "a rather long label "),
    "medium text": text(late(RANDOM.integers(0, 9, N) * 10 ** (ROW % 14) + ROW % 3), "abc"),
    "dictionaries": pa.chunked_array(
        text(late(ROW % 1009)[i : i + 50_000]).dictionary_encode() for i in range(0, N, 50_000)
    ),
    "flag": late(ROW % 5 == 0),
    "real": pa.array(ROW % 11 / 4),
}
VALUES = late(np.where(ROW < N // 2, ROW % 100, ROW * 10**13))
GROUPINGS = [[name] for name in KEYS] + [
    ["rising", "flag"],
    ["sparse", "few then many"],
    ["short text", "falling", "real"],
    ["dictionaries", "sparse", "one outlier"],
    ["rising", "dense and wide", "falling", "unsigned"],
    ["long text", "dense and wide", "both ends", "dictionaries"],
]


def assert_same(got, want):
    extra = duckdb.from_arrow(got).except_(duckdb.from_arrow(want))
    assert len(got) == len(want)
    assert extra.limit(3).fetchall() == []


@pytest.mark.parametrize(
    ("keys", "where"),
    [(keys, "true") for keys in GROUPINGS] + [(keys, "v % 50 = 1") for keys in GROUPINGS[-9:]],
    ids=str,
)
def test_keys(keys, where):
    table = pa.table({f"k{i}": KEYS[name] for i, name in enumerate(keys)} | {"v": VALUES})
    listed = ", ".join(table.column_names[:-1])
    query = f"SELECT {listed}, count(*) AS n, sum(v) AS s FROM t WHERE {where} GROUP BY ALL"
    tables = {"t": Table(table)}
    plan = Plan.from_sql(query, tables)
    parts = [plan.fold(tables, extent=e) for e in [(N // 3, N), (0, 70), (70, N // 3)]]

    whole = sql(query, {"t": table}, threads=2)
    want = duckdb.from_arrow(table).query("t", query).to_arrow_table().cast(whole.schema)
    assert_same(whole, want)
    assert_same(plan.run(tables, threads=2), want)
    assert_same(merge(parts).finalize(), want)


@pytest.mark.parametrize("type", [pa.int64(), pa.uint64(), pa.decimal128(20, 0)], ids=str)
def test_a_kept_table_narrows_its_columns_without_loss(type):
    least = 0 if type == pa.uint64() else -(2**63)
    for bits in (8, 16, 32):
        half = 2 ** (bits - 1)
        for lo, hi in [(-half, half - 1), (-half - 1, 0), (0, 2 * half - 1), (0, 2 * half)]:
            chunks = [[max(lo, least), None, 3] * 900, [3, 5], [hi, 1] * 900]
            table = pa.table({"v": pa.chunked_array(chunks, type)})
            query = "SELECT v, sum(v), max(v), count(*) FILTER (WHERE v > 200) FROM t GROUP BY v"
            assert_rows(sql(query, {"t": Table(table)}), duck(query, {"t": table}))


@pytest.mark.parametrize("ids", [ROW[:5000], ROW[:5000] * 10**9, text(ROW[:5000], "number ")])
def test_a_kept_table_follows_the_table_that_it_is_joined_to(ids):
    fact = pa.table({"id": pa.array(ids).take(ROW[:70_000] % 5000)})
    kept = Table(fact)
    query = "SELECT zone, count(*) FROM t LEFT JOIN d ON t.id = d.id GROUP BY zone"
    for rows_kept in (slice(None), slice(100, 4000)):
        dimension = pa.table({"id": ids, "zone": ROW[:5000] % 7})[rows_kept]
        want, joined = duck(query, {"t": fact, "d": dimension}), Table(dimension)
        for _ in range(2):
            assert_rows(sql(query, {"t": kept, "d": joined}), want)


def test_a_computed_key_overflows_only_where_it_is_selected():
    tables = {"t": pa.table({"a": [3, 2**62]})}
    assert rows(sql("SELECT a * a, count(*) FROM t WHERE a < 9 GROUP BY 1", tables)) == [(9, 1)]
    with refused("Overflow", "a * a"):
        sql("SELECT a * a, count(*) FROM t GROUP BY 1", tables)


def test_the_limit_on_memory_for_groups(tmp_path):
    with pa.ipc.new_file(tmp_path / "t.arrow", pa.schema({"k": pa.int64()})) as file:
        file.write_table(pa.table({"k": ROW}))
    query = f"SELECT k, count(*) FROM '{tmp_path}/t.arrow' GROUP BY k"
    assert "Limit" in cli("sql", query, "--group-memory", "1MiB", status=1).stderr


@pytest.mark.parametrize("length", [12, 700])
@pytest.mark.parametrize("keys", ["k", "wide", "word, k", "wide, word", "k // 3"])
def test_runs_of_equal_keys(keys, length):
    random = np.random.default_rng(length)
    run = np.cumsum(random.random(150_000) < 1 / length)
    # The first batch has no runs, and a key comes back in later runs.
    run[:40_000] = random.integers(0, 50, 40_000)
    table = pa.table(
        {
            "k": pa.array(run % 97, mask=run % 5 == 0),
            "wide": run * 10**12,
            "word": pa.array([f"w{i}" for i in range(7)]).take(run // 2 % 7).dictionary_encode(),
            "v": random.integers(-100, 100, len(run)),
            "row": np.arange(len(run)),
        }
    )
    folds = "count(*), sum(v), min(v), arg_max(v, row)"
    check(f"SELECT {keys}, {folds} FROM t WHERE v > 80 GROUP BY {keys}", {"t": table})


def test_a_kept_column_serves_its_own_runs_and_shorter_ones():
    plain = pa.table({"k": ROW // 1000 % 97, "j": ROW // 700 % 5, "v": ROW % 13})
    kept = Table(plain)
    for keys in ("k", "k, j", "j", "k"):
        query = f"SELECT {keys}, sum(v) FROM t WHERE v > 3 GROUP BY {keys}"
        assert_rows(sql(query, {"t": kept}), duck(query, {"t": plain}))


def test_a_run_reports_its_overflow():
    table = pa.table({"k": [1] * 3000 + [2] * 3000, "v": [2**62] + [1] * 5999})
    with refused("Overflow", "v * 4"):
        sql("SELECT k, sum(v * 4) FROM t GROUP BY k", {"t": table})


@pytest.mark.parametrize(
    "divisor", [2, 3, 7, 2**32, 60_000_000, 86_400 * 10**9, 2**62 + 1, 2**63 - 1]
)
@pytest.mark.parametrize("most", [2**62, 2**63])
def test_vectors_divide_by_a_constant(divisor, most):
    edges = [
        n * divisor + step
        for n in (0, 1, -1, most // divisor, -(most // divisor))
        for step in (-1, 0, 1)
    ]
    values = [v for v in [*edges, -most, most - 1] if -most <= v < most]
    values += np.random.default_rng(0).integers(-most, most - 1, 3000).tolist()
    query = f"SELECT v, v // {divisor}, v % {divisor}, count(*) FROM t GROUP BY ALL"
    check(query, {"t": pa.table({"v": values})})
