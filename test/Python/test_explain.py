"""EXPLAIN says what a query would read, skip and fold."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from support import ask, cli, refused


@pytest.fixture
def path(tmp_path):
    table = pa.table({"k": [i // 1000 for i in range(3000)], "v": range(3000), "\x1b": range(3000)})
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=1000)
    return tmp_path / "t.parquet"


def test_each_step_has_a_line(path):
    query = """/* why */ explain WITH s AS (SELECT z, sum(v) AS n FROM t JOIN d ON k = id
        WHERE v >= 2000 GROUP BY ROLLUP (z)) SELECT max(n) FROM s"""
    tables = {"t": path, "d": pa.table({"id": [2], "z": ["a"]})}
    selected = "where is_valid(k = id) and (v >= 2000)"
    assert segfold.sql(query, tables)["plan"].to_pylist() == [
        "scan 't': 1 source, 3,000 rows",
        "  read k, v",
        "  skip 2,000 rows by statistics",
        f"fold 't' by z: count() {selected}, sum(v) {selected}",
        "  join 'd' on k = id",
        "  fold each run of equal keys at once",
        "  roll up to 2 sets of keys",
        "fold 's': max(n)",
    ]


@pytest.mark.parametrize(
    ("key", "strategy"),
    [("k", "each run of equal keys"), ("v", "in an array"), ("v * 1000000000", "by hashing")],
)
def test_strategies(path, key, strategy):
    assert strategy in ask(f"EXPLAIN SELECT count(*) FROM t GROUP BY {key}", path)[-1][0]


def test_the_command_prints_lines_of_text(path):
    done = cli("sql", 'EXPLAIN SELECT sum("\x1b") FROM t', "--table", f"t={path}")
    assert done.stdout.startswith("scan 't': 1 source, 3,000 rows\n")
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize("flag", ["-o", "--save", "--refresh"])
def test_it_writes_no_file(path, flag):
    before = path.read_bytes()
    cli("sql", "EXPLAIN SELECT sum(v) FROM t", "--table", f"t={path}", flag, path, status=2)
    assert path.read_bytes() == before


def test_it_is_no_plan(path):
    with refused("Unsupported", "EXPLAIN"):
        segfold.Plan.from_sql("EXPLAIN SELECT sum(v) FROM t", {"t": path})
    with refused("Unsupported", "ANALYZE"):
        ask("EXPLAIN ANALYZE SELECT sum(v) FROM t", path)
