"""Joins in any order, and the choice of the fact table."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from support import assert_rows, check, cli, duck, refused, rows

T = pa.table(
    {"a": [1, 1, 2, 3, None, 2], "b": ["x", "y", "x", "x", "y", "x"], "v": [1, 2, 4, 8, 16, 32]}
)
D = pa.table({"a": [1, 2, 4], "zone": [10, 20, 10], "w": [5, 0, 7]})
PAIRS = pa.table({"a": [1, 1, 2, None, None], "b": ["x", "y", "x", "y", "y"], "p": [1, 2, 3, 4, 5]})
Z = pa.table({"zone": [10, 20], "city": ["Oslo", "Bern"]})
TABLES = {"t": T, "d": D, "pairs": PAIRS, "z": Z}


def scanned(query, tables):
    return segfold.sql("EXPLAIN " + query, tables)["plan"][0].as_py().split("'")[1]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT city, sum(v) FROM z, d, t WHERE d.a = t.a AND z.zone = d.zone GROUP BY 1",
        "SELECT city, sum(v) FROM z JOIN d USING (zone) JOIN t USING (a) GROUP BY 1",
        "SELECT a, b, sum(v * p) FROM pairs JOIN t USING (a, b) GROUP BY ALL",
        "SELECT sum(p) FROM t JOIN pairs ON t.a = pairs.a WHERE t.b = pairs.b",
        "SELECT a, sum(w) FROM d RIGHT JOIN t USING (a) GROUP BY 1",
        "SELECT v, max(w) FROM t LEFT JOIN d ON t.a = d.a AND v < w AND b = 'x' GROUP BY 1",
        "SELECT v, max(p) FROM t LEFT JOIN pairs ON t.a = pairs.a AND pairs.b = 'y' GROUP BY 1",
        "SELECT count(*) FROM d, t WHERE t.a + 1 = d.a * 2",
        "SELECT count(*) FROM d, t WHERE t.a + t.a = d.a * d.a",
        "SELECT count(*) FROM d, t WHERE (t.a = d.a AND v = 1) OR (d.a = t.a AND w = 0)",
        "SELECT count(*) FROM t, (SELECT avg(w) AS m FROM d) WHERE v > m",
        "SELECT sum(v * w) FROM (SELECT * FROM d) AS e JOIN t USING (a)",
    ],
)
def test_joins_agree_with_duckdb(query):
    check(query, TABLES)


def test_a_star_shows_a_using_column_once():
    query = "SELECT * FROM t JOIN d USING (a) ORDER BY v"
    result = segfold.sql(query, TABLES)
    assert result.column_names == ["a", "b", "v", "zone", "w"]
    assert_rows(result, duck(query, TABLES), ordered=True)


def test_the_first_table_that_can_be_is_the_fact_table():
    large = pa.table({"a": np.arange(100_000)})
    tables = {"d": D, "large": large, "t": T}
    assert scanned("SELECT count(*) FROM d JOIN large USING (a)", tables) == "d"
    assert scanned("SELECT count(*) FROM large JOIN d USING (a)", tables) == "large"
    assert scanned("SELECT count(*) FROM d JOIN t USING (a)", tables) == "t"


@pytest.mark.parametrize("size", [3, 200_000], ids=["smaller", "larger"])
def test_a_repeat_in_the_last_row_turns_a_join_round(size):
    keys = np.append(np.arange(size), 1)
    tables = {"d": pa.table({"a": np.arange(100)}), "t": pa.table({"a": keys})}
    query, want = "SELECT count(*) FROM d JOIN t ON t.a = d.a", [(min(size, 100) + 1,)]
    assert rows(segfold.sql(query, tables)) == want
    assert rows(segfold.Plan.from_sql(query, tables).run(tables)) == want


def test_a_kept_plan_follows_its_tables_keys():
    query = "SELECT count(*) FROM x JOIN y USING (a)"
    once, twice = pa.table({"a": [1, 2]}), pa.table({"a": [1, 1]})
    for _ in range(2):
        assert scanned(query, {"x": once, "y": twice}) == "y"
        assert scanned(query, {"x": twice, "y": once}) == "x"


def test_a_refresh_keeps_its_fact_table_as_the_tables_grow(tmp_path):
    for name in "dt":
        (tmp_path / name).mkdir()
    pq.write_table(pa.table({"a": np.arange(5_000)}), tmp_path / "d/0.parquet")
    pq.write_table(pa.table({"a": [1, 1]}), tmp_path / "t/0.parquet")
    command = ["sql", "SELECT count(*) AS n FROM d, t WHERE d.a = t.a", "--format", "csv"]
    command += [f"--table={name}={tmp_path / name}" for name in "dt"]
    command += ["--refresh", tmp_path / "state"]
    assert cli(*command).stdout == "n\n2\n"
    pq.write_table(pa.table({"a": np.arange(100_000)}), tmp_path / "t/1.parquet")
    done = cli(*command)
    assert done.stdout == "n\n5002\n"
    assert "read 100000 of 100002 rows" in done.stderr


def test_states_with_other_fact_tables_say_so():
    def fold(x, y):
        tables = {"x": pa.table({"a": x, "v": x}), "y": pa.table({"a": y})}
        return segfold.Plan.from_sql("SELECT sum(v) FROM x JOIN y USING (a)", tables).fold(tables)

    with refused("PlanMismatch", "their fact tables, 'x' and 'y'"):
        segfold.merge([fold([1, 1], [1]), fold([1], [1, 1])])


@pytest.mark.parametrize("form", ["arrow", "kept", "parquet"])
@pytest.mark.parametrize("key", ["dense", "sparse", "text"])
def test_few_rows_pass_the_joined_tables_filters(key, form, tmp_path):
    """Such rows are copied into smaller batches, whose share changes half way."""
    random, count = np.random.default_rng(0), 1_200_000
    ids = np.arange(6000) * (1_000_003 if key == "sparse" else 1)
    ids = pa.array(ids).cast(pa.string()) if key == "text" else pa.array(ids)
    places = random.integers(0, 6000, count)
    places[count // 2 :] %= 70
    fact = {"k": ids.take(pa.array(places, mask=places == 7)), "v": np.arange(count)}
    tables = {
        "t": pa.table(fact | {"j": random.integers(0, 12, count)}),
        "d": pa.table({"k": ids[:5900], "n": np.arange(5900), "zone": np.arange(5900) % 3}),
        "e": pa.table({"j": np.arange(10), "word": list("abcdefghij")}),
        "z": pa.table({"zone": [0, 1, 2], "far": [False, True, False]}),
    }
    given = {
        name: segfold.Table(table) if form == "kept" else table for name, table in tables.items()
    }
    if form == "parquet":
        pq.write_table(tables["t"], given.setdefault("file", tmp_path / "t.parquet"))
        given["t"] = given.pop("file")
    query = """SELECT word, zone, count(*), sum(v) FROM t JOIN d USING (k) JOIN e USING (j)
        JOIN z USING (zone) WHERE n < 60 AND word <> 'c' AND NOT far GROUP BY ALL"""
    want = duck(query, tables)
    assert_rows(segfold.sql(query, given), want)
    bound = given | {"t": given["t"] if form != "arrow" else segfold.Table(given["t"])}
    plan = segfold.Plan.from_sql(query, bound)
    parts = [plan.fold(bound, extent=extent) for extent in [(0, 70_001), (70_001, count)]]
    assert_rows(segfold.merge(parts).finalize(), want)
