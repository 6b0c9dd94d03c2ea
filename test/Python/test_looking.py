"""Looking before asking: DESCRIBE, plain rows, DISTINCT, OFFSET, and the fields of structs."""

import json
from datetime import timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from support import ask, assert_rows, check, cli, duck, refused, rows

T = pa.table({"k": [3, 1, 3, None, 1], "s": ["a", "b", "a", None, "c"]})
GEO = [
    {"country": "NO", "at": {"x": 1}},
    None,
    {"country": None, "at": None},
    {"country": "SE", "at": {"x": None}},
    {"country": "NO", "at": {"x": 5}},
]


def test_describe():
    t = T.append_column("tags", pa.array([[1]] * 5)).append_column("geo", pa.array(GEO))
    described = ask("DESCRIBE t", t)
    assert described[:3] == [("k", "BIGINT"), ("s", "VARCHAR"), ("tags", "list<item: int64>")]
    assert len(described) == 4
    query = "DESCRIBE SELECT s, avg(k) AS m, now() - now() AS d, 1.50 AS n FROM t GROUP BY s"
    assert ask(query, T) == [row[:2] for row in duck(query, {"t": T})]
    with refused("Unsupported", "a plan of a DESCRIBE"):
        segfold.Plan.from_sql("DESCRIBE t", {"t": T})


@pytest.mark.parametrize(
    "query",
    [
        "SELECT DISTINCT * FROM t",
        "SELECT DISTINCT 1, 'a' FROM t",
        "SELECT DISTINCT count(*) AS n FROM t GROUP BY k ORDER BY n DESC",
        "SELECT count(*) FROM (SELECT DISTINCT k, s FROM t)",
        "SELECT k, count(*) FROM t GROUP BY k ORDER BY k LIMIT 1 OFFSET 1",
        "SELECT k, count(*) FROM t GROUP BY k ORDER BY k OFFSET 9",
    ],
)
def test_distinct_and_offset_have_states(query):
    check(query, {"t": T})


@pytest.mark.parametrize("threads", [1, 3])
def test_rows_come_in_the_tables_order(threads):
    tables = {"t": pa.table({"n": np.arange(1_000_000)})}

    def select(clauses):
        return segfold.sql(f"SELECT n FROM t {clauses}", tables, threads=threads)["n"].to_pylist()

    assert select("WHERE n % 1000 = 0") == list(range(0, 1_000_000, 1000))
    assert select("WHERE n % 50000 = 1 LIMIT 3 OFFSET 4") == [200_001, 250_001, 300_001]
    assert select("ORDER BY n DESC OFFSET 999998") == [1, 0]
    assert select("LIMIT 0") == []


def test_a_limit_stops_before_a_damaged_part(tmp_path):
    pq.write_table(
        pa.table({"n": np.arange(300_000)}), tmp_path / "a.parquet", row_group_size=100_000
    )
    last = pq.read_metadata(tmp_path / "a.parquet").row_group(2).column(0).dictionary_page_offset
    with open(tmp_path / "a.parquet", "r+b") as file:
        file.seek(last)
        file.write(b"\xff" * 20)
    (tmp_path / "b.csv").write_text("n\n" + "1\n" * 5_000_000 + '"never closed\n')
    for name, first in ("a.parquet", 0), ("b.csv", 1):
        tables = {"t": tmp_path / name}
        assert rows(segfold.sql("SELECT * FROM t LIMIT 1", tables, threads=1)) == [(first,)]
        with refused("Corrupt"):
            segfold.sql("SELECT * FROM t", tables, threads=1)
    # Statistics skip it too.
    assert ask("SELECT n FROM t WHERE n = 150000", tmp_path / "a.parquet") == [(150_000,)]


def test_plain_rows_have_no_state():
    tables = {"t": segfold.Table(T)}
    plan = segfold.Plan(
        str(segfold.Plan.from_sql("SELECT count(*) FROM (SELECT k FROM t LIMIT 2)", tables))
    )
    assert rows(plan.run(tables)) == [(2,)]
    with refused("Unsupported", "without grouping them, so it has no state"):
        plan.fold(tables)


def test_a_star_shows_the_columns_of_folders(tmp_path):
    (tmp_path / "day=7").mkdir()
    pq.write_table(T[:1], tmp_path / "day=7/a.parquet")
    assert ask(f"SELECT * FROM read_parquet('{tmp_path}', hive_partitioning = true)", T) == [
        (3, "a", 7)
    ]


@pytest.mark.parametrize("form", ["memory", "kept", "1.0", "2.0", "arrow", "jsonl"])
def test_fields_of_structs(form, tmp_path):
    table = pa.table({"n": range(5000), "geo": GEO * 1000})
    source = {"memory": table, "kept": segfold.Table(table)}.get(form, tmp_path / "t.parquet")
    if form == "jsonl":
        source = tmp_path / "t.jsonl"
        source.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    elif form == "arrow":
        with pa.ipc.new_file(source := tmp_path / "t.arrow", table.schema) as writer:
            writer.write_table(table)
    elif form[0].isdigit():
        pq.write_table(table, source, data_page_version=form, write_page_index=True)
    for query in (
        'SELECT GEO.Country, sum(n), max(t.geo."at".x) FROM t GROUP BY 1',
        'SELECT count(*) FROM t WHERE geo."at".x IS NULL',
        'SELECT n, geo.country FROM t WHERE geo."at".x > 1 AND n < 10',
    ):
        want = duck(query, {"t": table})
        assert_rows(segfold.sql(query, {"t": source}), want)
        assert_rows(segfold.Plan.from_sql(query, {"t": source}).run({"t": source}), want)
    assert segfold.sql("SELECT geo.country FROM t", {"t": source}).column_names == ["country"]
    with refused("NotFound", "has no field 'city'"):
        ask("SELECT geo.city FROM t", source)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT geo.country FROM (SELECT * FROM t)", "'geo.country' within the subquery"),
        ('SELECT geo."at" FROM t', "a field such as 'geo.at.x'"),
    ],
)
def test_a_struct_is_no_value(query, cause):
    with refused("Unsupported", cause):
        ask(query, pa.table({"geo": GEO}))


def test_a_column_with_a_fields_name_needs_quotes():
    t = pa.table({"geo": GEO[:1], "geo.country": ["other"]})
    assert ask('SELECT "geo.country" FROM t', t) == [("other",)]
    with refused("InvalidPlan", "may be a column or a field"):
        ask("SELECT geo.country FROM t", t)


def test_an_objects_other_keys_do_not_count_towards_the_limit(tmp_path):
    lines = (json.dumps({"m": {f"k{i}": [{}], "n": i}}) for i in range(20_000))
    (tmp_path / "t.jsonl").write_text("\n".join(lines))
    assert ask("SELECT max(m.n) FROM t", tmp_path / "t.jsonl") == [(19_999,)]


def test_stored_durations(tmp_path):
    lengths = [timedelta(seconds=1), None, timedelta(days=2, seconds=2)]
    table = pa.table({"d": pa.array(lengths, pa.duration("s"))})
    segfold.Store(tmp_path / "store").append(table)
    pq.write_table(table, tmp_path / "arrow.parquet")
    intervals = duckdb.sql("FROM (VALUES (INTERVAL 1 SECOND), (NULL), (INTERVAL '2 days 2s')) t(d)")
    intervals.write_parquet(str(tmp_path / "duck.parquet"))
    query = "SELECT min(d), sum(d), avg(d), count(*) FILTER (d > '1 day') FROM t"
    total = lengths[0] + lengths[2]
    files = (tmp_path / name for name in ("store", "arrow.parquet", "duck.parquet"))
    for source in table, intervals.to_arrow_table(), *files:
        assert ask(query, source) == [(lengths[0], total, total / 2, 1)]
    printed = cli("sql", f"SELECT d FROM '{tmp_path}/arrow.parquet'", "--format", "csv").stdout
    assert printed.splitlines()[1::2] == ["00:00:01", "2 days 00:00:02"]
    with refused("Unsupported", "without months"):
        ask("SELECT max(d) FROM t", duckdb.sql("SELECT INTERVAL 1 MONTH AS d").to_arrow_table())
