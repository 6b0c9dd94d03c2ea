"""What folders and globs take, and what they say of the rest."""

import os
import shutil
import warnings
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Store
from support import ask, cli, refused

SUM = "SELECT sum(v) FROM t"
pytestmark = pytest.mark.filterwarnings("error")


def put(path, content):
    """Writes bytes, or a number as a Parquet file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        pq.write_table(pa.table({"v": [content]}), path)
    return path


def total(source):
    """Returns the sum, and the notices."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        [(value,)] = ask(SUM, source)
    return value, [str(warning.message) for warning in caught]


CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd", "zstd": "zstd", "lz4": "lz4", "br": "brotli"}


@pytest.mark.parametrize("extension", [*CODECS, "deflate"])
@pytest.mark.parametrize(("name", "text"), [("a.csv", b"v\n1\n2\n"), ("a.jsonl", b'{"v":3}\n')])
def test_compressed_text(tmp_path, extension, name, text):
    path = put(tmp_path / f"{name}.{extension}", zlib.compress(text))
    if extension in CODECS:
        with pa.output_stream(path, compression=CODECS[extension]) as stream:
            stream.write(text)
    assert total(path) == total(tmp_path) == (3, [])
    with refused("Corrupt", path.name):
        ask(SUM, put(path, path.read_bytes()[:-3]))


def test_parquet_under_other_names(tmp_path):
    names = ["000000_0", "part-1.c000", "frame.parquet.gzip", "deep/b.parquet"]
    for bit, name in enumerate(names):
        put(tmp_path / name, 1 << bit)
    assert total(tmp_path) == (15, [])


def test_parquet_that_was_compressed_whole(tmp_path):
    whole = zlib.compress(put(tmp_path / "a.parquet", 1).read_bytes(), wbits=31)
    with refused("Unsupported", "decompress it first"):
        ask(SUM, put(tmp_path / "b.parquet.gz", whole))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README", b"notes"),
        ("a.parquet.bak", 2),
        ("deep/b.orc", b"ORC"),
        ("b.csv.xz", b"\xfd7zXZ"),
        ("log.jsonl", b'{"v":2}\n'),
        ("meta.json", b'{"v":2}\n'),
    ],
)
def test_a_file_that_is_left_out_gets_one_notice(tmp_path, name, content):
    put(tmp_path / "data/a.parquet", 1)
    for hidden in ("_SUCCESS", ".a.parquet.crc", "_temporary/0/b.txt"):
        put(tmp_path / "data" / hidden, b"")
    left = put(tmp_path / "data" / name, content)
    value, [notice] = total(tmp_path / "data")
    assert value == 1
    assert notice.startswith(f"'{left}' is left out")
    with pytest.warns(UserWarning, match="left out"):
        Store(tmp_path / "store").append(tmp_path / "data")


def test_many_left_out_files_are_counted(tmp_path):
    put(tmp_path / "a.parquet", 1)
    for i in range(100):
        put(tmp_path / f"{i}.png", b"")
    _, notices = total(tmp_path)
    assert len(notices) == 21
    assert notices[-1].startswith("80 more files")


def test_only_sparks_json_is_data(tmp_path):
    put(tmp_path / "manifest.json", b'{"v":1}\n')
    with refused("NotFound", "manifest.json' is left out"):
        total(tmp_path)
    put(tmp_path / "part-0.json", b'{"v":2}\n')
    value, [notice] = total(tmp_path)
    assert (value, "manifest.json" in notice) == (2, True)


def test_a_compressed_twin_gets_a_notice(tmp_path):
    put(tmp_path / "a.csv.deflate", zlib.compress(put(tmp_path / "a.csv", b"v\n1\n").read_bytes()))
    value, [notice] = total(tmp_path)
    assert (value, "count twice" in notice) == (2, True)


def test_wildcards_take_other_names_that_start_with_an_underscore(tmp_path):
    for bit, name in enumerate(["_year=2024/a.parquet", "_started_2024.parquet", "_bare"]):
        put(tmp_path / name, 1 << bit)
    put(tmp_path / "_DONE", b"")
    assert total(tmp_path / "*") == (7, [])


def test_wildcards_pass_over_bookkeeping(tmp_path):
    put(tmp_path / "part-0.parquet", 1)
    put(tmp_path / "_named.parquet", 2)
    put(tmp_path / "_SUCCESS", b"")
    put(tmp_path / "_committed_123", b'{"added":["part-0.parquet"]}')
    put(tmp_path / "_metadata", 100)
    put(tmp_path / "_temporary/0/part-1.parquet", 100)
    (tmp_path / "empty").mkdir()
    by_the_shell = [path for path in tmp_path.iterdir() if path.name != "empty"]
    for source in (tmp_path / "*", tmp_path / "**/*.parquet", by_the_shell):
        assert total(source) == (3, [])
    assert total(tmp_path / "_temporary/*") == (100, [])


@pytest.mark.parametrize("inside", ["", "data", "**/*.parquet"])
@pytest.mark.parametrize(
    ("format", "log"),
    [
        ("Delta", "_delta_log/00000000000000000000.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
        ("Iceberg", "metadata/v1.metadata.json"),
    ],
)
def test_tables_with_a_log(tmp_path, format, log, inside):
    put(tmp_path / log, b"{}")
    one = put(tmp_path / "data/a.parquet", 1)
    put(tmp_path / "data/b.parquet", 2)
    value, notices = total(tmp_path / inside)
    assert value == 3
    assert [f"'{tmp_path}' is" in notice for notice in notices if f" {format} " in notice] == [True]
    assert total(one) == (1, [])


def test_a_name_in_a_notice_stays_text(tmp_path):
    put(tmp_path / "a.parquet", 1)
    put(tmp_path / os.fsdecode(b"\x1b[2J%s\xff"), b"")
    assert "\\x1B[2J%s\\xFF' is left out" in cli("sql", SUM, "--table", f"t={tmp_path}").stderr
    assert "[2J%s" in total(tmp_path)[1][0]


@pytest.fixture
def stores(tmp_path):
    """The first has 1 in its partition and 2 pending, and the second has 4 pending."""
    for name, value in [("a", 1), ("a", 2), ("b", 4)]:
        Store(tmp_path / name).append(pa.table({"v": [value]}))
        if value == 1:
            shutil.copytree(tmp_path / "a/segments", tmp_path / ".merged")
            Store(tmp_path / name).compact()
    return tmp_path


def test_a_glob_of_partitions_misses_pending_segments(stores):
    for glob in ("*/partition.parquet", "*/*.parquet"):
        value, notices = total(stores / glob)
        assert value == 1
        assert [f"1 pending segment of the store '{stores}/" in n for n in notices] == [True] * 2
    assert len(total(stores / "a/partition.parquet")[1]) == 1
    for glob in ("*", "**/*.parquet", "*/*"):
        assert total(stores / glob) == (7, [])


def test_a_segment_beside_the_partition_that_holds_it(stores):
    shutil.copytree(stores / ".merged", stores / "a/segments", dirs_exist_ok=True)
    assert total(stores) == (7, [])
    for source in (stores / "**/*.parquet", stores / "a/*", [stores, stores / "a/*.parquet"]):
        with refused("Overlap", f"{stores}/a/"):
            ask(SUM, source)


def test_a_folder_gives_its_name_to_the_table(tmp_path):
    (folder := tmp_path / "sales").mkdir()
    (folder / "a.csv").write_text("v\n3\n")
    assert ask(f"SELECT max(sales.v) FROM '{folder}/'", folder) == [(3,)]
