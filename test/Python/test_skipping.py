"""Rows that a filter is known to exclude are not read, and still count as covered."""

import itertools
import re
import struct
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Plan, Store, Table, merge
from support import ask, cli, duck, refused, rows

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
        ("v < 2 OR v IN (21, 22)", 44),
        ("NOT v BETWEEN 3 AND 28", 32),
        ("v IS NULL OR v = 5", 5),
        (f"v IN {(*range(10), *range(20, 40))}", 290),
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


def count_skipped(test, source):
    """Returns the rows that EXPLAIN says are skipped, by the cause."""
    lines = ask(f"EXPLAIN SELECT count(*) FROM t WHERE {test}", source)
    found = (re.match(r"  skip ([\d,]+) rows? by (.*)", line) for (line,) in lines)
    return {match[2]: int(match[1].replace(",", "")) for match in found if match}


def write_by_duckdb(table, path):
    duckdb.connect().register("t", table).execute(f"COPY t TO '{path}' (ROW_GROUP_SIZE 2048)")


WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(table, path, row_group_size=2048),
    "DuckDB": write_by_duckdb,
    "Polars": lambda table, path: pl.DataFrame(table).write_parquet(path, row_group_size=2048),
}
NAN = float("nan")


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    ("first", "second", "type", "test", "skipped"),
    [
        (["a", "b"], ["z", "é"], None, "v = 'é'", 2048),
        (["a", "b"], ["ba", "bz"], None, "v LIKE 'bz%'", 2048),
        (["a", "a"], ["a", "b"], None, "v <> 'a'", 2048),
        (["a", "b"], ["ba", "bz"], None, "v NOT LIKE 'b_'", 0),
        ([1, 2], [3, 2**63], pa.uint64(), "v > 5", 2048),
        ([Decimal(-2), Decimal(1)], [Decimal(2), None], pa.decimal128(30, 2), "v < -1", 2048),
        ([False, False], [True, None], None, "v", 2048),
        ([1, 2], [1, None], pa.int8(), "v IS NULL", 2048),
        ([1.0, 2.0], [5.0, 6.0], pa.float32(), "v BETWEEN 4.5 AND 5.5", 2048),
        ([-1.0, -0.0], [0.0, 1.0], None, "v = 0", 0),
        # NaN is above all numbers, and no statistic tells of it.
        ([1.0, NAN], [5.0, 6.0], None, "v > 5", 0),
    ],
)
def test_statistics_of_each_type(tmp_path, write, first, second, type, test, skipped):
    table = pa.table({"v": pa.array(first * 1024 + second * 1024, type)})
    write(table, path := tmp_path / "t.parquet")
    assert sum(count_skipped(test, path).values()) == skipped
    query = f"SELECT count(*) FROM t WHERE {test}"
    assert ask(query, path) == duck(query, {"t": table})


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_text_that_statistics_cut_short(tmp_path, write):
    words = ["é" * 3000 + letter for letter in "abc"]
    write(pa.table({"v": words}), path := tmp_path / "t.parquet")
    for word in words:
        assert ask(f"SELECT count(*) FROM t WHERE v = '{word}'", path) == [(1,)]


def test_a_row_group_of_nulls_is_skipped(tmp_path):
    WRITERS["pyarrow"](pa.table({"v": [None] * 2048 + [1]}), path := tmp_path / "t.parquet")
    assert count_skipped("v IS NOT NULL", path) == {"statistics": 2048}


@pytest.mark.parametrize(
    ("values", "type", "test", "count"),
    [
        ([NAN, *range(1, 1000)], pa.float64(), "v < 10", 9),
        ([Decimal(i - 450) for i in range(1000)], pa.decimal128(30, 0), "v < -100", 350),
        ([Decimal(1)] * 500 + [Decimal(-1), Decimal(2)] * 250, pa.decimal128(30, 0), "v < 0", 250),
        ([2**31, *range(0, 999 * 10**6, 10**6)], pa.uint32(), "v > 2000000000", 1),
        ([2**63, *range(0, 999 * 10**6, 10**6)], pa.uint64(), "v > 2000000000", 1),
    ],
)
def test_polars_bounds_of_several_pages(tmp_path, values, type, test, count):
    frame = pl.DataFrame(pa.table({"v": pa.array(values, type)}))
    frame.write_parquet(path := tmp_path / "t.parquet", data_page_size=1000)
    assert ask(f"SELECT count(*) FROM t WHERE {test}", path) == [(count,)]
    assert count_skipped(test, path)["the page index"] >= 400


@pytest.mark.parametrize("bounds", [True, False])
def test_polars_counts_of_nulls(tmp_path, bounds):
    statistics = {"min": bounds, "max": bounds, "null_count": True, "distinct_count": False}
    frame, path = pl.DataFrame({"v": [1, None] * 120_000}), tmp_path / "t.parquet"
    frame.write_parquet(path, row_group_size=240_000, statistics=statistics)
    assert pq.read_metadata(path).row_group(0).column(0).statistics.null_count == 240_000
    assert ask("SELECT count(*) FROM t WHERE v IS NOT NULL", path) == [(120_000,)]


def edit_footer(path, *changes):
    whole = path.read_bytes()
    start = -8 - int.from_bytes(whole[-8:-4], "little")
    footer = whole[start:-8]
    for old, new in changes:
        assert old in footer
        footer = footer.replace(old, new)
    path.write_bytes(whole[:start] + footer + struct.pack("<i", len(footer)) + b"PAR1")


def test_legacy_statistics_of_text_are_not_used(tmp_path):
    pq.write_table(pa.table({"v": ["aé", "ab", "b"]}), path := tmp_path / "t.parquet")
    assert count_skipped("v = 'aa'", path) == {"statistics": 3}
    # The old fields, with bytes compared as signed, and no order named for the column.
    bounds = b"\x36\x00\x28\x01b\x18\x02ab\x11\x11", b"\x18\x01b\x18\x03a\xc3\xa9"
    edit_footer(path, bounds, (b"\x19\x1c\x1c\x00\x00\x00", b"\x00"))
    assert ask("SELECT count(*) FROM t WHERE v = 'ab'", path) == [(1,)]


def test_statistics_that_hold_nan_are_not_used(tmp_path):
    pq.write_table(pa.table({"v": [1.5, 2.5, 3.5]}), path := tmp_path / "t.parquet")
    pack = struct.Struct("<d").pack
    edit_footer(path, (pack(3.5), pack(NAN)), (pack(1.5), pack(2.5)))
    assert ask("SELECT count(*) FROM t WHERE v < 2", path) == [(1,)]


def write_pages(path, **options):
    """Has 200,000 rows in one row group. No page of `w` can be read between two rows."""
    table = pa.table({"v": range(200_000), "w": range(10**6, 10**6 + 200_000)})
    plain = {"use_dictionary": False, "compression": "none", "write_page_checksum": True}
    pq.write_table(table, path, max_rows_per_page=10_000, **plain, **options)
    whole = path.read_bytes()
    for row in range(75_000, 125_000, 10_000):
        whole = whole.replace(struct.pack("<2q", 10**6 + row, 10**6 + row + 1), bytes(16))
    path.write_bytes(whole)
    with refused("Corrupt", "checksum"):
        ask("SELECT sum(w) FROM t", path)
    return path


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize(
    ("has_index", "report"),
    [(True, "180000 rows, by the page index"), (False, "131072 rows, by the filter's columns")],
)
def test_pages_without_a_selected_row_are_not_read(tmp_path, version, has_index, report):
    path = write_pages(
        tmp_path / "t.parquet", write_page_index=has_index, data_page_version=version
    )
    query = "SELECT count(*), sum(w - v) FROM t WHERE v IN (5, 199999)"
    assert ask(query, path) == [(2, 2 * 10**6)]
    assert report in cli("sql", query, "--table", f"t={path}", "--timing").stderr
    assert sum(count_skipped("v IN (5, 199999)", path).values()) == 180_000 * has_index

    plan = Plan.from_sql(query, {"t": path})
    states = [
        plan.fold({"t": path}, extent=e) for e in itertools.pairwise([0, 6, 199_999, 200_000])
    ]
    assert [rows(state.finalize())[0][0] for state in states] == [1, 0, 1]
    assert merge(states).rows == 200_000


def test_a_bare_count_reads_only_the_footer(damaged):
    assert ask("SELECT count(*) FROM t", damaged) == [(30,)]


def test_a_partition_is_read_only_around_one_key(tmp_path):
    store = Store(tmp_path / "s")
    store.append(pa.table({"k": [f"k{i % 100:02}" for i in range(200_000)]}))
    store.compact(["k"])
    assert count_skipped("k = 'k55'", tmp_path / "s")["the page index"] >= 160_000
    assert ask("SELECT count(*) FROM t WHERE k = 'k55'", tmp_path / "s") == [(2000,)]
