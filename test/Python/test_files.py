"""Tables from files: paths, row order, columns that differ, and what other tools write."""

import datetime as dt
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import segfold
from support import assert_rows, duck, refused, rows

SUM = "SELECT sum(v) FROM t"


def write_ipc(table, path, new=pa.ipc.new_file, **options):
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=100)


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    writers = {".csv": pyarrow.csv.write_csv, ".arrow": write_ipc}
    writers.get(path.suffix, pq.write_table)(pa.table(columns), path)
    return path


def ask(query, source):
    return segfold.sql(query, {"t": source})


def in_order(source):
    tables = {"t": source}
    plan = segfold.Plan.from_sql(SUM, tables)
    count = plan.fold(tables).rows
    return [rows(plan.fold(tables, extent=(i, i + 1)).finalize())[0][0] for i in range(count)]


@pytest.fixture
def tree(tmp_path):
    names = ["B.parquet", "a.csv", "a/10.parquet", "a/9.arrow", "a/deep/x.parquet", "b.parquet"]
    for value, name in enumerate(names):
        write(tmp_path / name, v=[value])
    for name in [".hidden.parquet", "_temporary/x.parquet"]:
        write(tmp_path / name, v=[100])
    (tmp_path / "notes.txt").write_text("not a table")
    return tmp_path


def test_a_folder_is_in_bytewise_order(tree):
    assert in_order(tree) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("glob", "want"),
    [("*.parquet", [0, 5]), ("a/**/*.parquet", [2, 4]), ("?/[0-9]*", [2, 3]), ("a*", [2, 3, 4, 1])],
)
def test_globs(tree, glob, want):
    assert in_order(tree / glob) == want


def test_a_list_keeps_its_order(tree):
    assert in_order([tree / "b.parquet", tree / "a", str(tree / "*.csv")]) == [5, 2, 3, 4, 1]


def test_a_file_counts_once(tree):
    with refused("Overlap", "9.arrow"):
        ask(SUM, [tree / "a", tree / "a/9.arrow"])


@pytest.mark.parametrize("suffix", [".parquet", ".arrow"])
def test_formats_are_known_without_an_extension(tmp_path, suffix):
    path = write(tmp_path / f"a{suffix}", v=[1, 2]).rename(tmp_path / "data")
    assert rows(ask(SUM, path)) == [(3,)]


def test_columns_match_by_name_and_widen(tmp_path):
    write(tmp_path / "a.parquet", k=["x"], v=pa.array([1], pa.int8()), only=[0])
    write(tmp_path / "b.arrow", V=[2**40], K=pa.array(["x"]).dictionary_encode())
    write(tmp_path / "c.parquet", v=pa.nulls(1), k=pa.array(["y"], pa.large_string()))
    write(tmp_path / "0.csv", v=[3], k=[7])
    got = ask("SELECT k, sum(v) FROM t GROUP BY k", tmp_path)
    assert_rows(got, [("7", 3), ("x", 2**40 + 1), ("y", None)])


@pytest.mark.parametrize("suffix", [".parquet", ".arrow", ".csv"])
@pytest.mark.parametrize("columns", [{"w": [1]}, {"v": ["x"]}], ids=["missing", "text"])
def test_files_that_disagree(tmp_path, suffix, columns):
    paths = [write(tmp_path / "a.parquet", v=[1]), write(tmp_path / f"b{suffix}", **columns)]
    with refused("SchemaMismatch", f"b{suffix}"):
        ask(SUM, paths)


N = 300
DATA = pa.table(
    {
        "list": [[i, None] for i in range(N)],
        "k": [[None, "a", "ü", ""][i % 4] for i in range(N)],
        "struct": [{"v": "inner", "k": [i]} for i in range(N)],
        "v": [None if i % 7 == 0 else i * 10**10 for i in range(N)],
        "f": [i / 4 for i in range(N)],
        "b": [i % 5 == 0 for i in range(N)],
        "d": pa.array([Decimal(i) / 100 for i in range(N)], pa.decimal128(9, 2)),
        "ts": [dt.datetime(2024, 1, 1) + dt.timedelta(hours=i) for i in range(N)],
    }
)
QUERY = "SELECT k, b, count(*), sum(v), sum(f), sum(d), max(ts) FROM t GROUP BY k, b"


def by_arrow(**options):
    return lambda table, path: pq.write_table(table, path, row_group_size=128, **options)


def by_encodings(**encodings):
    return by_arrow(use_dictionary=False, column_encoding=encodings)


def by_duckdb(options):
    def copy(table, path):
        with duckdb.connect() as db:
            db.register("t", table)
            db.execute(f"COPY t TO '{path}' (FORMAT parquet, {options})")

    return copy


def by_polars(method, **options):
    return lambda table, path: getattr(pl.from_arrow(table), method)(path, **options)


def by_pandas(method):
    return lambda table, path: getattr(table.to_pandas().astype({"k": "category"}), method)(path)


CODECS = ["snappy", "gzip", "brotli", "zstd", "lz4"]
WRITERS = {
    **{f"arrow {c}": by_arrow(compression=c) for c in ["none", *CODECS]},
    "arrow version 2 pages": by_arrow(data_page_version="2.0", write_page_checksum=True),
    "arrow as spark": by_arrow(use_deprecated_int96_timestamps=True, store_schema=False),
    "arrow integer decimals": by_arrow(store_decimal_as_integer=True),
    "arrow plain": by_encodings(k="PLAIN", v="PLAIN", b="RLE"),
    "arrow delta": by_encodings(k="DELTA_BYTE_ARRAY", v="DELTA_BINARY_PACKED"),
    "arrow split": by_encodings(k="DELTA_LENGTH_BYTE_ARRAY", f="BYTE_STREAM_SPLIT"),
    **{f"duckdb {c}": by_duckdb(f"COMPRESSION {c}") for c in CODECS},
    "duckdb version 2": by_duckdb("PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 1"),
    **{f"polars {c}": by_polars("write_parquet", compression=c) for c in CODECS},
    **{f"polars ipc {c}": by_polars("write_ipc", compression=c) for c in ["lz4", "zstd"]},
    "polars ipc": by_polars("write_ipc"),
    "polars stream": by_polars("write_ipc_stream"),
    "pandas parquet": by_pandas("to_parquet"),
    "pandas feather": by_pandas("to_feather"),
    "ipc": write_ipc,
    "ipc stream": lambda table, path: write_ipc(table, path, pa.ipc.new_stream, compression="zstd"),
}


@pytest.fixture(scope="module")
def answer():
    return duck(QUERY, {"t": DATA})


@pytest.mark.parametrize("writer", WRITERS)
def test_writers(tmp_path, writer, answer):
    full, empty = tmp_path / "full", tmp_path / "empty"
    WRITERS[writer](DATA, full)
    WRITERS[writer](DATA.slice(0, 0), empty)
    assert_rows(ask(QUERY, full), answer)
    assert_rows(ask(QUERY, [empty, full]), answer)
    assert rows(ask("SELECT count(*) FROM t", empty)) == [(0,)]


def test_a_nested_column_cannot_be_used(tmp_path):
    with refused("Unsupported", "list"):
        ask("SELECT max(v) FROM t", write(tmp_path / "a.parquet", v=[[1]]))


@pytest.mark.parametrize("name", ["gone.parquet", "gone.csv", "gone", "*.arrow", "."])
def test_missing_files(tmp_path, name):
    with refused("NotFound", str(tmp_path / name)):
        ask(SUM, tmp_path / name)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
@pytest.mark.parametrize("kept", [0, 3, 100, -1])
def test_truncated_files(tmp_path, name, kept):
    path = write(tmp_path / name, v=list(range(1000)))
    path.write_bytes(path.read_bytes()[:kept])
    with refused("Corrupt", name):
        ask(SUM, path)


@pytest.mark.parametrize("order", [1, -1])
def test_files_in_different_zones_are_read_in_utc(tmp_path, order):
    paths = [tmp_path / "a.parquet", tmp_path / "b.parquet"]
    for path, zone in zip(paths, ["Europe/Berlin", "Asia/Tokyo"], strict=True):
        pq.write_table(pa.table({"ts": pa.array([0], pa.timestamp("ms", zone))}), path)
    assert rows(segfold.sql("SELECT max(hour(ts)) FROM t", {"t": paths[::order]})) == [(0,)]


def test_a_uuid_is_not_compared_with_its_spelling(tmp_path):
    uuid = "550e8400-e29b-41d4-a716-446655440000"
    duckdb.sql(f"COPY (SELECT '{uuid}'::UUID AS k) TO '{tmp_path}/u.parquet'")
    with refused("Unsupported", "UUID"):
        segfold.sql(f"SELECT count(*) FROM t WHERE k = '{uuid}'", {"t": tmp_path})
