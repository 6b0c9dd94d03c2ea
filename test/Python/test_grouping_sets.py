"""ROLLUP, CUBE, GROUPING SETS and grouping()."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Plan, merge
from support import ask, check, cli, refused, rows

T = pa.table(
    {
        "k": ["a", "b", "a", None, "c", "b", "a", None],
        "g": [1, 1, 2, 2, 1, 2, 1, None],
        "ok": [True, False, None, True, True, False, True, False],
        "v": [5, 7, None, 1, 9, 7, -2, 4],
        "m": [Decimal(cents) / 100 for cents in (5, 5, 5, 120, -30, 45, 5, 1)],
        "x": [0.5, 1.5, 2.5, None, 4.0, float("nan"), 6.25, 7.0],
    }
)
FOLDS = "count(*), count(v), sum(v), avg(m), min(x), arg_max(m, x), bool_and(ok)"


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT k, g, grouping(k, g), {FOLDS} FROM t GROUP BY ROLLUP (k, g)",
        f"SELECT k, g, ok, grouping_id(ok, k, g), {FOLDS} FROM t GROUP BY CUBE (k, g, ok)",
        "SELECT k, g, grouping(k), sum(v) FROM t GROUP BY GROUPING SETS ((k), g, (), (k))",
        "SELECT k, g, ok, sum(v) FROM t GROUP BY ok, ROLLUP ((k, g)), CUBE (k)",
        "SELECT k, g, max(v) FROM t GROUP BY GROUPING SETS (k, ROLLUP (g), GROUPING SETS ((k, g)))",
        "SELECT g // 2 AS h, x, grouping(g // 2), count(*) FROM t GROUP BY ROLLUP (h, 2)",
        "SELECT g, g + 1, coalesce(g, -1), count(*) FROM t GROUP BY ROLLUP (g, g + 1, g)",
        # Only what is written as a key is null where that key is.
        "SELECT h, g + 1 FROM (SELECT g, g + 1 AS h FROM t) GROUP BY g, ROLLUP (h)",
        "SELECT h, g + 1 FROM (SELECT g, g + 1 AS h FROM t) GROUP BY h, ROLLUP (g)",
        "SELECT g, g BETWEEN 1 AND 2 FROM t GROUP BY g, ROLLUP (g >= 1 AND g <= 2)",
        "SELECT g, g IN (2, 1), 1 < g FROM t GROUP BY g, ROLLUP (g IN (1, 2), g > 1)",
        "SELECT g, g <> 1, v::INT FROM t GROUP BY g, v, CUBE (g != 1, CAST(v AS INTEGER))",
        "SELECT 5 AS c, 6, count(*) FROM t GROUP BY ROLLUP (c)",
        "SELECT k FROM t GROUP BY ROLLUP (k)",
        "SELECT k, sum(v) FILTER (ok) AS s FROM t GROUP BY CUBE (k) HAVING grouping(k) = 1 "
        "OR s > 3 ORDER BY 2 DESC, 1 LIMIT 2",
        "SELECT k, grouping(k), count(*) FROM t GROUP BY k",
        # The empty set has its group even with no rows.
        "SELECT k, count(*), sum(v) FROM t WHERE v > 99 GROUP BY ROLLUP (k)",
        "SELECT count(*) FROM t GROUP BY ()",
        "SELECT count(*) FROM t WHERE v > 99 GROUP BY GROUPING SETS ((), ())",
        "SELECT g, count(*) FROM t GROUP BY g, ()",
    ],
)
def test_agrees_with_duckdb(query):
    check(query, {"t": T})


def test_a_state_holds_the_finest_groups():
    def fold(grouping):
        query = (
            f"SELECT grouping(k, g) AS level, avg(v) FROM t GROUP BY {grouping} HAVING level = 3"
        )
        return Plan.from_sql(query, {"t": T}).fold({"t": T})

    assert rows(merge([fold("CUBE (k, g)"), fold("g, k")]).finalize()) == [(3, 31 / 7)]


def test_a_total_can_overflow_where_no_group_does():
    t = pa.table({"k": [1, 2], "v": pa.array([6 * 10**37] * 2, pa.decimal128(38, 0))})
    assert len(ask("SELECT sum(v) FROM t GROUP BY k", t)) == 2
    with refused("Overflow", "sum(v)"):
        ask("SELECT sum(v) FROM t GROUP BY ROLLUP (k)", t)


def test_an_empty_set_exists_whatever_groups_counts():
    text = """fold.plan @p(%t: !fold.table) {
      %g = fold.column %t["g"] : !fold.lane<si64>
      %key = fold.key %g : !fold.lane<si64>
      %by = fold.sets %key [[0], []]
      %none = fold.constant false
      %seen = fold.group count by %by where %none
      %all = fold.group count by %by
      %n = fold.finalize %all : !fold.state<count> -> !fold.lane<si64>
      %set = fold.label %by : !fold.lane<si64>
      fold.result "set" = %set : !fold.lane<si64>, "n" = %n : !fold.lane<si64>
          groups %seen : !fold.state<count>
    }"""
    assert rows(Plan(text).run({"t": T})) == [(1, 8)]


def test_the_most_sets(tmp_path):
    t = pa.table({f"c{i}": [0, 1] for i in range(13)})
    keys = ", ".join(t.column_names[:12])
    query = f"SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM t GROUP BY CUBE ({keys}))"
    assert ask(query, t) == [(2 * 4096 - 1, 2 * 4096)]
    with refused("Limit", "4096 grouping sets"):
        ask(f"SELECT count(*) FROM t GROUP BY CUBE ({keys}, c12)", t)
    pq.write_table(t, tmp_path / "t.parquet")
    done = cli("sql", query, "--table", f"t={tmp_path}", "--group-memory", "400kB", status=1)
    assert "Limit: the grouping sets need" in done.stderr


@pytest.mark.parametrize(
    ("query", "naming"),
    [
        ("SELECT grouping(v) FROM t GROUP BY ROLLUP (k)", "one of the keys"),
        ("SELECT grouping(k), count(*) FROM t", "one of the keys"),
        ("SELECT grouping() FROM t GROUP BY k", "1 argument"),
        ("SELECT k FROM t WHERE grouping(k) = 0 GROUP BY k", "in WHERE"),
        ("SELECT sum(grouping(k)) FROM t GROUP BY k", "got grouping"),
        ("SELECT v FROM t GROUP BY ROLLUP (k)", "in GROUP BY"),
    ],
)
def test_errors(query, naming):
    with refused("InvalidPlan", naming):
        ask(query, T)


def test_keys_that_double_at_each_alias_are_compared_at_once():
    chains = [f"{c}{i} + {c}{i} AS {c}{i + 1}" for c in "ab" for i in range(50)]
    query = f"""SELECT count(*) FROM (SELECT g AS a0, g AS b0, {", ".join(chains)} FROM t
                GROUP BY g, ROLLUP (a50, b50))"""
    assert ask(query, T) == [(9,)]
