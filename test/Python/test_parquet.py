"""What Arrow's Parquet reader would get wrong: dictionaries, INT96, and long text."""

import struct
import subprocess
import sys
from collections import Counter
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Plan, Store
from support import ask, refused

KEYS = ["AAA"] * 10 + ["BBB"] * 20 + ["CCC"] * 30
BY_KEY = "SELECT k, count(*) FROM t GROUP BY k ORDER BY k"
LAYOUTS = {
    "text": pa.string(),
    "large text": pa.large_string(),
    "categories": pa.dictionary(pa.int8(), pa.string()),
}


def save(path, columns, old=b"", new=b"", **options):
    """Writes a file, and replaces some of its bytes."""
    pq.write_table(pa.table(columns), path, compression="none", write_statistics=False, **options)
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))
    return path


@pytest.mark.parametrize("type", LAYOUTS.values(), ids=LAYOUTS)
def test_a_dictionary_that_repeats_a_label(tmp_path, type):
    path = save(tmp_path / "a.parquet", {"k": pa.array(KEYS, type)}, b"BBB", b"AAA")
    Store(tmp_path / "store").append(path)
    for source in (path, tmp_path / "store"):
        assert ask(BY_KEY, source) == [("AAA", 30), ("CCC", 30)]
        assert ask("SELECT count(*) FROM t WHERE k = 'CCC'", source) == [(30,)]


@pytest.mark.parametrize("type", LAYOUTS.values(), ids=LAYOUTS)
def test_a_code_outside_its_dictionary(tmp_path, type):
    # A run of 30 rows with the code 2 becomes one with the code 3.
    path = save(tmp_path / "a.parquet", {"k": pa.array(KEYS, type)}, b"\x3c\x02", b"\x3c\x03")
    for call in (lambda: ask(BY_KEY, path), lambda: Store(tmp_path / "store").append(path)):
        with refused("Corrupt", "a.parquet': expected dictionary codes below 3, got 3"):
            call()


@pytest.mark.parametrize("code", [-1, 2])
def test_a_code_outside_its_dictionary_in_memory(code):
    keys = pa.DictionaryArray.from_arrays([0, code], ["a", "b"], safe=False)
    with refused("Corrupt", "column 'k'"):
        ask(BY_KEY, pa.table({"k": keys}))


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("labels", [3, 40_000])
def test_columns_whose_pages_end_at_different_rows(tmp_path, version, labels):
    rng = np.random.default_rng(labels)
    numbers = rng.integers(0, labels, 150_000).tolist()
    short = [None if n % 3 == 1 else str(n) for n in numbers]
    # This passes a batch's bytes, and the short one does not.
    long = [None if n % 5 == 2 else str(n).ljust(300) for n in numbers]
    columns = {"k": short, "long": long, "n": numbers}
    options = {"data_page_version": version, "data_page_size": 5000}
    path = save(tmp_path / "a.parquet", columns, use_dictionary=["k", "n"], **options)
    got = ask("SELECT k, long, n, count(*) FROM t GROUP BY ALL", path)
    assert {row[:3]: row[3] for row in got} == Counter(zip(short, long, numbers, strict=True))


def save_int96(path, values, unit="us", **options):
    columns = {"ts": pa.array(values, pa.timestamp(unit))}
    return save(path, columns, use_deprecated_int96_timestamps=True, store_schema=False, **options)


ENDS = "SELECT min(ts), max(ts), count(ts) FROM t"
NEAR, FIRST, LAST = datetime(2024, 5, 4, 6, 0, 0, 1), datetime(1, 1, 1), datetime(9999, 12, 31)


@pytest.mark.parametrize("coded", [True, False])
def test_int96_past_the_range_of_nanoseconds(tmp_path, coded):
    values = [NEAR] * 70_000 + [None, FIRST, LAST]
    path = save_int96(tmp_path / "a.parquet", values, use_dictionary=coded)
    Store(tmp_path / "store").append(path)
    for source in (path, tmp_path / "store"):
        assert ask(ENDS, source) == [(FIRST, LAST, 70_002)]


@pytest.mark.parametrize("order", [1, -1])
def test_one_far_int96_decides_for_all_files(tmp_path, order):
    paths = [save_int96(tmp_path / "a", [NEAR]), save_int96(tmp_path / "b", [LAST])]
    assert ask(ENDS, paths[::order]) == [(NEAR, LAST, 2)]


def test_int96_keeps_its_nanoseconds(tmp_path):
    tables = {"t": save_int96(tmp_path / "fine.parquet", [10**18 + 1], "ns")}
    plan = Plan.from_sql("SELECT max(ts) FROM t", tables)
    assert plan.run(tables)[0].combine_chunks() == pa.array([10**18 + 1], pa.timestamp("ns"))

    far = save_int96(tmp_path / "far.parquet", [LAST])
    store = Store(tmp_path / "store")
    store.append(tables["t"])
    for call, file in [
        (lambda: plan.run({"t": far}), "far"),
        (lambda: store.append(far), "far"),
        (lambda: ask(ENDS, [far, tables["t"]]), "fine"),
    ]:
        with refused("SchemaMismatch", f"{file}.parquet"):
            call()


def test_int96_that_no_unit_holds(tmp_path):
    day = struct.pack("<i", LAST.toordinal() - date(1970, 1, 1).toordinal() + 2440588)
    path = save_int96(tmp_path / "a", [LAST], old=bytes(8) + day, new=b"\1" + bytes(7) + day)
    with refused("Overflow", "column 'ts'"):
        ask(ENDS, path)
    assert ask("SELECT count(*) FROM t", path) == [(1,)]


LONG = "x" * 40_000


@pytest.mark.parametrize("form", ["dictionary", "runs", "views"])
def test_more_than_two_gigabytes_of_text_are_appended(tmp_path, form):
    one, count = pa.array([LONG]), 60_000
    if form == "dictionary":
        text = pa.DictionaryArray.from_arrays(np.zeros(count, np.int8), one)
    elif form == "runs":
        text = pa.RunEndEncodedArray.from_arrays([count], one)
    else:
        _, view, data = one.cast(pa.string_view()).buffers()
        views = pa.py_buffer(view.to_pybytes()[:16] * count)
        text = pa.Array.from_buffers(pa.string_view(), count, [None, views, data])
    [segment] = Store(tmp_path).append(pa.table({"k": text}))
    assert segment.bytes == count * (len(LONG) + 4)
    assert ask(BY_KEY, tmp_path) == [(LONG, count)]


def test_text_that_starts_past_two_gigabytes_is_appended(tmp_path):
    data, offsets = np.zeros(2**31 + 2, np.uint8), np.arange(2**31, 2**31 + 3)
    data[-2:] = list(b"ab")
    text = pa.LargeStringArray.from_buffers(2, pa.py_buffer(offsets), pa.py_buffer(data))
    Store(tmp_path).append(pa.table({"k": text}))
    assert ask(BY_KEY, tmp_path) == [("a", 1), ("b", 1)]


PEAK = """
import pyarrow as pa, segfold, sys
print(segfold.sql("SELECT count(s) FROM t", {"t": sys.argv[1]}, threads=1)[0][0])
print(pa.default_memory_pool().max_memory() >> 20)
"""


@pytest.mark.parametrize("coded", [True, False])
def test_long_text_is_read_a_few_megabytes_at_a_time(tmp_path, coded):
    chunk = pa.array([f"{i:03}{LONG}" for i in range(100)])
    table = pa.table({"s": pa.chunked_array([chunk] * 50)})
    pq.write_table(table, tmp_path / "a", compression="zstd", use_dictionary=coded)
    printed = subprocess.check_output([sys.executable, "-c", PEAK, tmp_path / "a"], timeout=60)
    count, peak = map(int, printed.split())
    assert count == 5000
    assert 0 < peak < 64 < table.nbytes >> 20


def test_a_footer_past_a_hundred_megabytes(tmp_path):
    with pq.ParquetWriter(tmp_path / "a", pa.schema({"v": "int64"}), store_schema=False) as writer:
        writer.write_table(pa.table({"v": [7]}))
        writer.add_key_value_metadata({"list": "x" * 100_000_001})
    assert ask("SELECT sum(v) FROM t", tmp_path) == [(7,)]
