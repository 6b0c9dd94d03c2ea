"""Threads share a large CSV or JSON-lines file, and its types are still those of all its rows."""

import json
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import segfold
from segfold import Plan, Table
from support import refused, rows

ROWS, PAD = 40_000, "x" * 100


def write(tmp_path, form, values):
    """Has several blocks, and `values` by their rows. All others are 1."""
    path = tmp_path / f"t.{form}"
    all = (values.get(row, 1) for row in range(ROWS))
    if form == "csv":
        path.write_text("pad,v\n" + "".join(f"{PAD},{'' if v is None else v}\n" for v in all))
    else:
        path.write_text("".join(json.dumps({"pad": PAD, "v": v}) + "\n" for v in all))
    return {"t": path}


def count_bytes_read():
    return int(re.findall(r"rchar: (\d+)", Path("/proc/self/io").read_text())[0])


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_query_reads_the_file_once(tmp_path, form):
    tables = write(tmp_path, form, {})
    with tables["t"].open("a") as file:
        file.write("".join(tables["t"].read_text().splitlines(keepends=True)[1:]) * 3)
    segfold.sql("SELECT min(v) FROM t", tables)
    before = count_bytes_read()
    assert rows(segfold.sql("SELECT min(v) FROM t", tables)) == [(1,)]
    assert 1 <= (count_bytes_read() - before) / tables["t"].stat().st_size < 1.3


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("values", "query", "want"),
    [
        ({30_000: 2.5}, "SELECT max(v) FROM t", 2.5),
        ({30_000: 2.0}, "SELECT max(v) FROM t", 2.0),
        ({30_000: 2.5}, "SELECT count(*) FROM t WHERE v = 2.5", 1),
        ({30_000: "007"}, "SELECT v FROM t GROUP BY v ORDER BY count(*) LIMIT 1", "007"),
        ({30_000: "a"}, "SELECT count(*) FROM t WHERE v = 'a'", 1),
        (dict.fromkeys(range(25_000)), "SELECT max(v + 2147483647) FROM t", 2**31),
    ],
)
def test_a_late_value_decides_the_type(tmp_path, form, threads, values, query, want):
    tables = write(tmp_path, form, values)
    result = segfold.sql(query, tables, threads=threads)
    assert repr(rows(result)) == repr([(want,)])
    assert result == Plan.from_sql(query, tables).run(tables, threads=threads)


def test_a_late_key_is_a_column_and_no_alias(tmp_path):
    tables = write(tmp_path, "jsonl", {})
    with tables["t"].open("a") as file:
        file.write('{"v": 1, "k": 5}\n')
    assert len(segfold.sql("SELECT max(v) AS k FROM t WHERE v > 0 GROUP BY v, k", tables)) == 2


@pytest.mark.parametrize(("form", "first"), [("csv", 2), ("jsonl", 1)])
def test_a_message_names_the_first_fault(tmp_path, form, first):
    plan = Plan.from_sql("SELECT sum(v) FROM t", {"t": pa.table({"v": [1]})})
    # The later faults stand nearer to the starts of their blocks.
    tables = write(tmp_path, form, dict.fromkeys(range(17_000, ROWS, 100), "a"))
    for _ in range(5):
        with refused("SchemaMismatch", f"line {17_000 + first},"):
            plan.run(tables, threads=4)
        with refused("TypeMismatch", f"line {17_000 + first},"):
            segfold.sql("SELECT sum(v) FROM t", tables, threads=4)


def test_line_breaks_in_quotes_are_no_ends_of_blocks(tmp_path):
    notes = ['"' + 'a,""\n1,2\n' * (i % 40) + '"' for i in range(30_000)]
    (path := tmp_path / "t.csv").write_text("note,v\n" + "".join(f"{n},1\n" for n in notes))
    result = segfold.sql("SELECT count(*), sum(length(note)) FROM t", {"t": path}, threads=3)
    assert rows(result) == [(30_000, sum(8 * (i % 40) for i in range(30_000)))]


def test_only_the_files_last_row_may_be_a_total(tmp_path):
    path, empty = tmp_path / "t.csv", ",\n" * 1_200_000
    path.write_text("k,v\n" + "Total,1\n" * 300_000 + empty + "a,1\nTotal,7\n" + empty)
    tables = {"t": Table(path, csv={"total_row": "skip"})}
    assert rows(segfold.sql("SELECT sum(v) FROM t", tables, threads=3)) == [(300_001,)]


def test_plain_numbers_are_read_exactly(tmp_path):
    random = np.random.default_rng(0)
    digits = [str(n)[: i % 18 + 1] for i, n in enumerate(random.integers(10**17, 10**18, 3000))]
    whole = ["-" * (i % 2) + text for i, text in enumerate(digits)]
    real = [f"{a}.{'0' * (i % 3)}{digits[i * i % 2999]}" for i, a in enumerate(whole)]
    (path := tmp_path / "t.csv").write_text("a,b\n" + "\n".join(map("{},{}".format, whole, real)))
    result = segfold.sql("SELECT a, b FROM t GROUP BY ALL", {"t": path})
    assert set(rows(result)) == set(zip(map(int, whole), map(float, real), strict=True))


@pytest.mark.parametrize(
    "odd",
    ["1:", "/1", "1-", "-", "12345678x", "1.2.3", "00", "1e999", "9" * 19, "2026-02-30"],
)
@pytest.mark.parametrize("usual", ["1", "1.5", "2026-03-02", "2026-03-02 10:00:00"])
def test_a_value_that_only_looks_plain_makes_text(tmp_path, usual, odd):
    (path := tmp_path / "t.csv").write_text(f"k,v\na,{usual}\na,{odd}\n")
    result = segfold.sql("SELECT v FROM t GROUP BY v", {"t": path})
    assert set(rows(result)) == {(usual,), (odd,)}


def test_a_file_that_its_folder_excludes_still_has_a_say_in_the_types(tmp_path):
    for key, values in enumerate([{}, {30_000: 2.5}]):
        (tmp_path / f"k={key}").mkdir()
        write(tmp_path / f"k={key}", "csv", values)
    result = segfold.sql("SELECT max(v) FROM t WHERE k = 0", {"t": tmp_path})
    assert repr(rows(result)) == "[(1.0,)]"
