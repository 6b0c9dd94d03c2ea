"""Subqueries in FROM, WITH, and the states of plans with several groupings."""

import pickle

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from segfold import Plan, Table, merge, sql
from support import ask, assert_rows, check, cli, duck, refused, rows

T = pa.table(
    {
        "k": ["a", "b", "a", None, "c", "b", "a", None, "a"],
        "g": [1, 1, 2, 2, 1, 2, 1, None, 3],
        "v": [5, 7, None, 1, 9, 7, -2, 4, 8],
        "x": [0.5, 1.5, 2.5, None, 4.0, 5.0, 6.25, 7.0, 8.0],
        "tags": [[1]] * 9,
    }
)
D = pa.table({"k": ["a", "b", "z"], "name": ["Ash", "Beech", None], "rate": [2, 3, 4]})
TABLES = {"t": T, "d": D}
BY_K = "(SELECT k, count(*) AS n, sum(v) AS s FROM t GROUP BY k)"
TWO = f"""SELECT a.k, n, top FROM {BY_K} a
          LEFT JOIN (SELECT k, max(x) AS top FROM t WHERE g = 1 GROUP BY k) b ON a.k = b.k"""
NAMED = f"SELECT name, n * rate FROM {BY_K} a JOIN d ON a.k = d.k"


@pytest.mark.parametrize(
    "query",
    [
        # A grouping of groups.
        f"SELECT n, count(*), avg(s) FROM {BY_K} GROUP BY n",
        f"SELECT count(*) FROM {BY_K}",
        f"SELECT max(c) FROM (SELECT count(*) AS c FROM {BY_K} GROUP BY n)",
        "SELECT count(*) FROM (SELECT k, g FROM t GROUP BY ALL) WHERE k LIKE 'a%'",
        "SELECT sum(n) FROM (SELECT k, count(*) n FROM t GROUP BY k ORDER BY n DESC, k LIMIT 2)",
        "SELECT sum(n), count(*) FROM (SELECT count(*) AS n FROM t GROUP BY k HAVING n > 99)",
        "SELECT count(*), max(s) FROM (SELECT sum(v) AS s FROM t WHERE v > 99)",
        # The groups as rows.
        f"SELECT * FROM {BY_K} WHERE n > 1 ORDER BY s DESC, k LIMIT 2",
        f"SELECT q.*, s / n AS mean, 1 AS one FROM {BY_K} AS q ORDER BY ALL",
        f"SELECT * FROM (SELECT k FROM {BY_K} ORDER BY s DESC) LIMIT 1",
        "SELECT * FROM (SELECT k, k, count(*), sum(v) AS K FROM t GROUP BY 1)",
        f"SELECT sym, s FROM {BY_K} q(sym, total) WHERE total = 2",
        f"SELECT *, n_1 FROM {BY_K} q(n)",
        # A subquery that only filters and computes.
        "SELECT k, sum(w) FROM (SELECT k, v * 2 AS w FROM t WHERE g < 3) WHERE w > 2 GROUP BY k",
        "SELECT g, max(x) FROM (SELECT * FROM (SELECT * FROM t WHERE v > 0) ORDER BY v) GROUP BY 1",
        "SELECT one, count(nix) FROM (SELECT 1 AS one, NULL AS nix, 'x' AS s FROM t) GROUP BY 1",
        "SELECT name, sum(v) FROM (SELECT * FROM t LEFT JOIN d ON t.k = d.k) GROUP BY name",
        "SELECT name, count(*) FROM (SELECT g + 1 AS r FROM t) JOIN d ON r = rate GROUP BY 1",
        "SELECT name, count(*) FROM (SELECT 2 AS r FROM t) JOIN d ON r = rate GROUP BY 1",
        # Joins, before and after the fact rows are folded.
        TWO,
        NAMED,
        f"SELECT name, sum(n) FROM {BY_K} a LEFT JOIN d ON a.k = d.k GROUP BY ROLLUP (name)",
        f"SELECT a.k, m FROM {BY_K} a JOIN (SELECT k, max(rate) m FROM d GROUP BY k) b ON a.k=b.k",
        "SELECT sum(v * rate) FROM t JOIN (SELECT * FROM d WHERE rate > 2) e ON t.k = e.k",
        "SELECT name, count(*) FROM t JOIN (SELECT * FROM d ORDER BY rate LIMIT 1) e ON t.k = e.k "
        "GROUP BY 1",
        "SELECT t.k, count(*) FROM t JOIN (SELECT g, avg(x) AS mean FROM t GROUP BY g) m "
        "ON t.g = m.g WHERE x > mean GROUP BY 1",
        # Names that WITH gives.
        f"WITH a AS {BY_K}, b AS (SELECT n, sum(s) AS s FROM a GROUP BY n) SELECT max(s) FROM b",
        f"WITH a AS MATERIALIZED {BY_K} SELECT a.k, a.s - b.mean FROM a "
        "JOIN (SELECT n, avg(s) AS mean FROM a GROUP BY n) b ON a.n = b.n",
        f"WITH a(x, y) AS NOT MATERIALIZED {BY_K} SELECT p.z, q.y FROM A p(z) JOIN a q ON z = q.x",
        "WITH t AS (SELECT v + 1 AS v FROM t), unused AS (SELECT * FROM no) SELECT sum(v) FROM t",
        "WITH a AS (SELECT v FROM t) SELECT sum(v) FROM (WITH a AS (SELECT -v AS v FROM a) "
        "SELECT * FROM a)",
    ],
)
def test_agrees_with_duckdb(query):
    check(query, TABLES)


@pytest.mark.parametrize(
    ("query", "code", "naming"),
    [
        (f"SELECT max(v) FROM {BY_K} q", "NotFound", "'q' has no column 'v'"),
        (f"SELECT r.* FROM {BY_K} q", "NotFound", "no table is called 'r'"),
        (f"SELECT a FROM {BY_K} q(a, b, c, d)", "InvalidPlan", "at most 3 names"),
        (f"WITH a AS {BY_K}, A AS {BY_K} SELECT n FROM a", "InvalidPlan", "'A' twice"),
        ("SELECT count(*) FROM (SELECT sum(k) FROM t)", "TypeMismatch", "a number for sum"),
        ("SELECT count(tags) FROM (SELECT * FROM t)", "Unsupported", "list"),
        (f"SELECT n FROM {BY_K} a LEFT JOIN t ON a.k = t.k", "DuplicateKey", "of the table 't'"),
        (f"SELECT sum(v) FROM t JOIN {BY_K} q ON g = n", "DuplicateKey", "of the table 'q'"),
        # The join would repeat rows, though nothing reads it in the end.
        (
            "SELECT count(*) FROM (SELECT d.k, v FROM d LEFT JOIN t ON d.k = t.k)",
            "DuplicateKey",
            "'k'",
        ),
        (f"SELECT max(n * {2**62}) FROM {BY_K}", "Overflow", "n * "),
        (f"SELECT n * {2**62} FROM {BY_K}", "Overflow", "n * "),
        ("SELECT count(*) FROM " + "(SELECT * FROM " * 100 + "t" + ")" * 100, "Limit", "SELECTs"),
    ],
)
def test_errors(query, code, naming):
    with refused(code, naming):
        sql(query, TABLES)


def test_only_what_is_used_can_overflow():
    inner = f"(SELECT k, count(*) AS n, max(v * {2**62}) AS big FROM t GROUP BY k)"
    assert ask(f"SELECT max(n) FROM {inner}", T) == [(4,)]
    assert ask(f"SELECT n * {2**62} FROM {inner} WHERE n = 1", T) == [(2**62,)]


def test_names_that_double_at_each_level_are_computed_once():
    levels = [
        f"a{i + 1} AS (SELECT p.k, p.n + q.n AS n FROM a{i} p JOIN a{i} q ON p.k = q.k "
        "GROUP BY ALL)"
        for i in range(30)
    ]
    query = f"WITH a0 AS {BY_K}, {', '.join(levels)} SELECT max(n) FROM a30"
    assert ask(query, T) == [(4 << 30,)]


def test_a_star_gives_a_text_files_columns_their_types(tmp_path):
    (tmp_path / "d.csv").write_text("k,rate\na,2\n")
    query = f"SELECT d.* FROM {BY_K} a JOIN d ON a.k = d.k"
    assert rows(sql(query, {"t": T, "d": tmp_path / "d.csv"})) == [("a", 2)]
    assert ask("SELECT sum(b) FROM (SELECT * FROM t) q(a, b)", tmp_path / "d.csv") == [(2,)]


def fold(query, **tables):
    return Plan.from_sql(query, tables).fold(tables)


def test_base_groupings_share_one_traversal():
    # A stream can be read only once.
    state = Plan.from_sql(TWO, {"t": T}).fold({"t": T.to_reader()})
    assert state.rows_scanned == T.num_rows
    assert_rows(state.finalize(), duck(TWO, {"t": T}))


def test_base_groupings_on_several_threads(tmp_path):
    random = np.random.default_rng(3)
    count = 200_000
    t = pa.table({name: random.integers(0, 500, count) for name in "kgvx"})
    pq.write_table(t, tmp_path / "t.parquet", row_group_size=20_000)
    assert_rows(sql(TWO, {"t": tmp_path / "t.parquet"}, threads=3), duck(TWO, {"t": t}))


def test_only_the_base_groupings_are_a_states_identity():
    outer = fold(f"SELECT max(s), max(n) FROM {BY_K}", t=T)
    assert rows(merge([outer, fold(BY_K[1:-1], t=T)]).finalize()) == [(28, 8)]
    with refused("PlanMismatch", "how many groupings"):
        merge([outer, fold(TWO, t=T)])


def test_the_order_of_base_groupings_is_no_part_of_a_state():
    a, b = "(SELECT k, sum(v) AS s FROM t GROUP BY k) a", "(SELECT k, min(g) m FROM t GROUP BY k) b"
    states = [
        fold(f"SELECT s, m FROM {first} JOIN {second} ON a.k = b.k WHERE a.k = 'b'", t=T)
        for first, second in [(a, b), (b, a)]
    ]
    assert rows(merge(pickle.loads(pickle.dumps(states))).finalize()) == [(28, 1)]


def test_a_table_that_is_joined_afterwards_may_change_without_a_refold(tmp_path):
    tables = {"t": Table(T), "d": D}
    plan = Plan.from_sql(NAMED, tables)
    renamed = D.set_column(1, "name", pa.array(["Alder", "Birch", None]))
    state = plan.refresh(plan.fold(tables), tables | {"d": renamed})
    assert (state.rows_scanned, state.refolded) == (0, [])
    state.save(tmp_path / "s")
    assert sorted(cli("finalize", tmp_path / "s").stdout.split()[-2:]) == ["Alder,8", "Birch,6"]
    lines = cli("inspect", tmp_path / "s").stdout.splitlines()
    assert {"subplan: a", "kept: 3 rows of d"} <= set(lines)


def test_the_fact_rows_are_joined_to_a_subquerys_result_in_any_order():
    query = "SELECT sum(top) FROM t JOIN (SELECT k, max(rate) top FROM d GROUP BY k) e ON t.k = e.k"
    first = fold(query, t=T, d=D)
    assert rows(merge([first, fold(query, t=T, d=D.take([2, 1, 0, 0]))]).finalize()) == [(28,)]
    with refused("VersionMismatch", "'e'"):
        merge([first, fold(query, t=T, d=D[:1])])


def test_a_joined_sum_of_floats_is_the_same_for_each_state(tmp_path):
    random = np.random.default_rng(4)
    d = pa.table({"g": random.integers(0, 4, 200_000), "x": random.normal(size=200_000)})
    pq.write_table(d, tmp_path / "d.parquet", row_group_size=1_000)
    query = "SELECT max(s) FROM t JOIN (SELECT g, sum(x) AS s FROM d GROUP BY g) e ON t.g = e.g"
    tables = {"t": T, "d": tmp_path / "d.parquet"}
    plan = Plan.from_sql(query, tables)
    state = merge(plan.fold(tables, threads=threads) for threads in (1, 2, 3, 4))
    assert_rows(state.finalize(), duck(query, {"t": T, "d": d}))


def test_other_tools_open_a_state_of_several_parts(tmp_path):
    fold(TWO, t=T).save(tmp_path / "s")
    parts = pl.read_ipc(tmp_path / "s", memory_map=False)
    assert parts.columns == ["part0", "part1"]
    tops = parts["part1"][0].struct.unnest()
    assert sorted(tops.select("k", "max(x) where g = 1").rows()) == [
        ("a", 6.25),
        ("b", 1.5),
        ("c", 4.0),
    ]


def test_a_compaction_may_come_before_a_graph(tmp_path):
    store = segfold.Store(tmp_path)
    store.append(T.select(["k", "v"]))
    first, rest = str(Plan.from_sql(f"SELECT max(n) FROM {BY_K}", {"t": store})).split("\n", 1)
    text = f"{first}\n%whole = fold.merge_segments %t\n{rest.replace('= %t)', '= %whole)')}"
    assert rows(Plan(text).run({"t": store})) == [(4,)]
    assert (tmp_path / "partition.parquet").exists()


SHOPS = pa.table({"id": [1, 2, 3, None], "name": ["ash", "elm", "oak", "yew"]})
SALES = pa.table({"shop": [1, 1, 2, 4, None], "day": [1, 2, 1, 1, 2], "v": [5, 7, None, 1, 2]})


@pytest.mark.parametrize(
    "query",
    [
        "SELECT shop, sum(v) / (SELECT sum(v) FROM t) FROM t GROUP BY 1",
        "SELECT day FROM t GROUP BY 1 HAVING max(v) > (SELECT avg(v) + 2 FROM t)",
        "SELECT shop, (SELECT name FROM d WHERE id = shop), count(*) FROM t GROUP BY shop",
        "SELECT count(*) FROM t WHERE v > (SELECT avg(v) FROM t u WHERE u.shop = t.shop)",
        "SELECT v, shop IN (SELECT id FROM d), shop NOT IN (SELECT id FROM d WHERE id > 9), "
        "shop IN (SELECT id FROM d WHERE id > 0) FROM t GROUP BY ALL",
        "SELECT count(*) FROM t WHERE NOT EXISTS (SELECT * FROM d WHERE d.id = t.shop)",
        "SELECT (SELECT count(*) + 1 FROM d WHERE id = shop) AS n, count(*) FROM t GROUP BY 1",
        "SELECT shop, (SELECT day FROM t u WHERE u.shop = t.shop ORDER BY day DESC LIMIT 1) "
        "AS last FROM t GROUP BY 1",
        "SELECT day IN (SELECT id FROM d) AS i, count(*) FROM t GROUP BY day IN (SELECT id FROM d)",
        "SELECT count(*) FROM t WHERE shop IN (SELECT id FROM d WHERE id IN (SELECT day FROM t))",
    ],
)
def test_subqueries_in_expressions(query):
    check(query, {"t": SALES, "d": SHOPS})
