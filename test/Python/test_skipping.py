"""Row groups that their statistics exclude are not read, and still count as covered."""

import itertools

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Plan, Table, merge
from support import ask, duck, refused, rows

NUMBERS = pa.array([None if i % 7 == 3 else i - 15 for i in range(30)])


@pytest.fixture
def damaged(tmp_path):
    """Has `v` from 0 to 29 in three row groups, of which the second cannot be read."""
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"v": range(30)}), path, row_group_size=10, use_dictionary=False)
    with path.open("r+b") as file:
        file.seek(pq.read_metadata(path).row_group(1).column(0).data_page_offset)
        file.write(b"\xff" * 16)
    return path


@pytest.mark.parametrize(
    ("test", "total"),
    [
        ("v < 10", 45),
        ("v <= 9", 45),
        ("19 < v", 245),
        ("v = 20", 20),
        ("v % 2 = 0 AND v >= 20", 120),
    ],
)
def test_an_excluded_row_group_is_not_read(damaged, test, total):
    assert ask(f"SELECT sum(v), count(v) > 0 FROM t WHERE {test}", damaged) == [(total, True)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT sum(v) FROM t WHERE v <= 10",
        "SELECT sum(v) FROM t WHERE v >= 19",
        "SELECT sum(v) FROM t WHERE v <> 5",
        "SELECT sum(v) FROM t WHERE v < 5 OR v = 12",
        "SELECT sum(v) FILTER (v < 5), count(*) FROM t",
        "SELECT s FROM (SELECT v, sum(v) s FROM t WHERE v < 5 GROUP BY v) a "
        "JOIN (SELECT v FROM t WHERE v < 15 GROUP BY v) b ON a.v = b.v",
    ],
)
def test_one_that_any_fold_may_need_is_read(damaged, query):
    with refused("Corrupt", "t.parquet"):
        ask(query, damaged)


def test_skipped_rows_are_covered(damaged):
    tables = {"t": Table(damaged)}
    plan = Plan.from_sql("SELECT count(*) FROM t WHERE v < 8", tables)
    assert plan.fold(tables).rows == 30
    state = merge(plan.fold(tables, extent=e) for e in itertools.pairwise([0, 5, 12, 17, 30]))
    assert (state.rows, rows(state.finalize())) == (30, [(8,)])


@pytest.mark.parametrize(
    ("values", "bound"),
    [
        (NUMBERS.cast(pa.int8()), "-3"),
        (NUMBERS.cast(pa.uint64(), safe=False), "3"),
        (NUMBERS.cast(pa.int32()).cast(pa.date32()), "DATE '1970-01-03'"),
        (NUMBERS.cast(pa.int32()).cast(pa.date32()).cast(pa.date64()), "DATE '1970-01-03'"),
        (NUMBERS.cast(pa.timestamp("s")), "TIMESTAMP '1970-01-01 00:00:03'"),
        (NUMBERS.cast(pa.timestamp("ns")), "TIMESTAMP '1970-01-01'"),
        (pa.array([None] * 30, pa.int64()), "0"),
    ],
)
@pytest.mark.parametrize("int96", [False, True])
def test_statistics_are_in_the_columns_units(tmp_path, values, bound, int96):
    table, path = pa.table({"v": values}), tmp_path / "t.parquet"
    pq.write_table(table, path, row_group_size=4, use_deprecated_int96_timestamps=int96)
    for symbol in ("<", "=", ">="):
        query = f"SELECT count(*) FROM t WHERE v {symbol} {bound}"
        assert ask(query, path) == duck(query, {"t": table})


def test_a_file_in_another_unit_is_read(tmp_path):
    for unit in ("ms", "us"):
        table = pa.table({"v": pa.array([5], pa.timestamp("s")).cast(pa.timestamp(unit))})
        pq.write_table(table, tmp_path / f"{unit}.parquet")
    assert ask("SELECT count(*) FROM t WHERE v = '1970-01-01 00:00:05'", tmp_path) == [(2,)]
