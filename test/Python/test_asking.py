"""A state answers what it can answer exactly, and says what it lacks for the rest."""

import datetime
import pickle
from collections import Counter

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from random_questions import SECTORS, TIMES, make_pair, make_table
from segfold import Error, Plan, State, sql
from support import assert_rows, cli, duck, refused, rows
from test_states import GOLDEN

T = make_table(0, pa.timestamp("us"))
HOURLY = """SELECT k, date_trunc('hour', ts), count(*), sum(v), avg(x), median(v),
    count(DISTINCT g), approx_count_distinct(id), approx_quantile(v, 0.9), fsum(x)
    FROM t GROUP BY ALL"""


def fold(query, **tables):
    tables = {"t": T} | tables
    return pickle.loads(pickle.dumps(Plan.from_sql(query, tables).fold(tables)))


@pytest.fixture(scope="module")
def hourly():
    return fold(HOURLY)


def duck_in(zone, query, table):
    with duckdb.connect() as db:
        db.execute(f"SET TimeZone = '{zone}'")
        db.from_arrow(table).create("t")
        db.from_arrow(SECTORS).create("d")
        return rows(db.execute(query).to_arrow_table())


@pytest.mark.parametrize("number", range(len(TIMES)), ids=map(str, TIMES))
def test_random_pairs(number):
    table, seen = make_table(number, TIMES[number]), Counter()
    zone = getattr(TIMES[number], "tz", None) or "UTC"
    for seed in range(1000 * number, 1000 * number + 45):
        folded, asked = make_pair(seed)
        state = fold(folded, t=table)
        try:
            answer = state.sql(asked, {"d": SECTORS})
        except Error as error:
            seen[error.code] += 1
            continue
        seen["answered"] += 1
        assert_rows(answer, duck_in(zone, asked, table))
    assert set(seen) == {"answered", "PlanMismatch"}
    assert min(seen.values()) >= 8


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*), avg(x) FROM T",
        "SELECT sum(v) FROM t WHERE k = 'nothing'",
        "SELECT upper(k), dayname(ts), hour(ts), median(v) FROM t GROUP BY ALL",
        "SELECT strftime(ts, '%Y-%m'), count(ts), count(DISTINCT k), max(k) FROM t GROUP BY 1",
        "SELECT time_bucket(INTERVAL 6 HOUR, ts), count(DISTINCT g) FROM t GROUP BY 1",
        "SELECT date_trunc('week', ts), k, sum(v) FROM t GROUP BY CUBE (1, 2)",
        "SELECT sum(v) FROM t WHERE ts BETWEEN '2025-10-04' AND '2025-10-04 23:59:59.999999'",
        "SELECT sum(v) FILTER (ts < DATE '2025-10-26' - INTERVAL 7 DAY), count(*) FROM t",
        "SELECT sum(v) FROM t WHERE ts >= date_trunc('month', TIMESTAMP '2025-10-26 10:30')",
        "SELECT max(total) FROM (SELECT ts::DATE, sum(v) AS total FROM t GROUP BY 1)",
        "SELECT k, sum(v) / (SELECT sum(v) FROM t) FROM t GROUP BY k",
        """SELECT count(*) FROM t WHERE ts >= (SELECT max(day) FROM (
           SELECT ts::DATE AS day FROM t GROUP BY 1)) - INTERVAL 30 DAY""",
        "SELECT sector, sum(v) FROM d JOIN t USING (k) WHERE sector <> 'y' GROUP BY 1",
        "SELECT count(*) FROM t WHERE k NOT IN (SELECT k FROM d WHERE sector = 'x')",
        "SELECT count(*) FROM d WHERE k IN (SELECT k FROM t GROUP BY k HAVING count(*) > 360)",
        "SELECT DISTINCT year(ts) FROM t",
    ],
)
def test_answers(hourly, query):
    assert_rows(hourly.sql(query, {"d": SECTORS}), duck(query, {"t": T, "d": SECTORS}))


def test_sketches_roll_up_to_the_same_bits(hourly):
    query = """SELECT year(ts), approx_count_distinct(id), approx_quantile(v, 0.25), fsum(x)
        FROM t GROUP BY 1 ORDER BY 1"""
    assert hourly.sql(query).equals(sql(query, {"t": T}))


def test_a_window_slides_without_the_rows(hourly):
    query = "SELECT k, avg(x) FROM t WHERE ts >= $day - INTERVAL 7 DAY AND ts < $day GROUP BY k"
    for day in (datetime.date(2025, 10, 5), datetime.date(2025, 10, 28)):
        want = duck(query.replace("$day", f"DATE '{day}'"), {"t": T})
        assert_rows(hourly.sql(query, params={"day": day}), want)
    assert rows(hourly.sql("SELECT count(*) FROM t WHERE ts >= current_date + 1000")) == [(0,)]


@pytest.mark.parametrize(
    ("query", "lack"),
    [
        ("SELECT min(x) FROM t", "the fold min(x)"),
        ("SELECT count(DISTINCT x) FROM t", "the key x"),
        ("SELECT minute(ts), sum(v) FROM t GROUP BY 1", "the key minute(ts)"),
        ("SELECT time_bucket(INTERVAL 90 MINUTE, ts), sum(v) FROM t GROUP BY 1", "'90 minutes'"),
        ("SELECT sum(v) FROM t WHERE ts >= '2025-10-04 10:30'", "ts >= 2025-10-04 10:30"),
        ("SELECT sum(v) FROM t WHERE ts > '2025-10-04 10:00'", "keys: "),
        ("SELECT sum(v) FROM t WHERE v > 5", "the filter v > 5"),
        ("SELECT count(nothing) FROM t", "'nothing'"),
        ("SELECT k FROM t", "needs the rows"),
        ("SELECT count(*) FROM other", "has folded the table 't'"),
    ],
)
def test_what_is_lacking(hourly, query, lack):
    with refused("PlanMismatch", lack):
        hourly.sql(query)


def test_the_states_own_filter_must_hold():
    state = fold("SELECT g, sum(v) FROM t WHERE v > 20 AND g IN (1, 2, 3) GROUP BY g")
    for test in ("g IN (1, 2, 3) AND v > 20", "v > 20 AND g IN (3, 1)"):
        query = f"SELECT sum(v) FROM t WHERE {test}"
        assert_rows(state.sql(query), duck(query, {"t": T}))
    for test, lack in [
        ("v > 20", "only where ((g = 1)"),
        ("v > 19 AND g IN (1)", "only where v > 20"),
    ]:
        with refused("PlanMismatch", lack):
            state.sql(f"SELECT sum(v) FROM t WHERE {test}")


def test_a_column_that_was_not_folded_is_no_alias():
    with refused("PlanMismatch", "column 'g'"):
        fold("SELECT k, count(*) FROM t GROUP BY k").sql(
            "SELECT length(k) AS g, count(*) FROM t WHERE g = 1 GROUP BY 1"
        )


def test_the_sign_of_a_zero_is_lost_in_a_key():
    state = fold("SELECT x, count(*) FROM t GROUP BY x", t=pa.table({"x": [0.0, -0.0, 2.0]}))
    assert rows(state.sql("SELECT count(*) FROM t WHERE x * 2 < 1")) == [(2,)]
    for key in ("1 / (x * 2)", "x::VARCHAR", "pow(x, -1)"):
        with refused("PlanMismatch", "key"):
            state.sql(f"SELECT {key}, count(*) FROM t GROUP BY 1")


def test_hours_of_utc_give_the_days_of_a_zone_that_they_fit():
    table = make_table(1, pa.timestamp("us", "UTC"))
    state = fold("SELECT date_trunc('hour', ts), sum(v) FROM t GROUP BY 1", t=table)
    query = "SELECT (ts AT TIME ZONE '{}')::DATE, sum(v) FROM t GROUP BY 1"
    paris = query.format("Europe/Paris")
    assert_rows(state.sql(paris), duck_in("UTC", paris, table))
    with refused("PlanMismatch", "Asia/Kolkata"):
        state.sql(query.format("Asia/Kolkata"))


def test_the_states_own_joins():
    by_sector = "SELECT sector, {} sum(v) FROM t JOIN d USING (k) GROUP BY ALL"
    state, query = fold(by_sector.format("g,"), d=SECTORS), by_sector.format("")
    want = duck(query, {"t": T, "d": SECTORS})
    assert_rows(state.sql(query), want)
    assert_rows(state.sql(query, {"d": SECTORS}), want)
    with refused("VersionMismatch", "'d'"):
        state.sql(query, {"d": SECTORS[:2]})
    with refused("PlanMismatch", "only where"):
        state.sql("SELECT sum(v) FROM t")

    later = "SELECT sector, n FROM (SELECT k, count(*) AS n FROM t {} GROUP BY k) JOIN d USING (k)"
    query = later.format("WHERE k > 'a'")
    assert_rows(fold(later.format(""), d=SECTORS).sql(query), duck(query, {"t": T, "d": SECTORS}))


def test_a_join_that_needs_the_rows_of_a_table_that_is_not_given():
    state = fold(
        "SELECT k, count(*) FROM t JOIN d USING (k) WHERE sector > 'a' GROUP BY k", d=SECTORS
    )
    with refused("NotFound", "'d'"):
        state.sql("SELECT sector, count(*) FROM t JOIN d USING (k) WHERE sector > 'a' GROUP BY 1")


def test_a_state_of_format_1_answers():
    query = """SELECT year(ts), max(ratio) FROM t
        WHERE sym NOT LIKE 'X%' AND ratio <> 0.25 GROUP BY 1"""
    assert rows(State.load(GOLDEN / "1.state").sql(query)) == [(2025, 1.5)]


def test_many_groups_spill(tmp_path):
    table = pa.table({"a": range(400_000), "v": range(400_000)})
    query = "SELECT count(*), max(s) FROM (SELECT a // 2, sum(v) AS s FROM t GROUP BY 1)"
    state = fold("SELECT a, sum(v) FROM t GROUP BY a", t=table)
    answer = state.sql(query, memory="8MB", temp_dir=tmp_path, threads=2)
    assert rows(answer) == [(200_000, 799_997)]


def test_the_command(tmp_path):
    pq.write_table(T, tmp_path / "t.parquet")
    pq.write_table(SECTORS, tmp_path / "d.parquet")
    for name, extent in [("a", "0:700"), ("b", "700:1500")]:
        cli("sql", HOURLY, "--table=t=t.parquet", "--extent", extent, "--save", name, cwd=tmp_path)
    query = "SELECT count(*) AS n FROM t JOIN d USING (k) WHERE sector = {}"
    flags = ["--query", query.format("$s"), "--param", "s=y", "--table", "d=d.parquet"]
    [(want,)] = duck(query.format("'y'"), {"t": T, "d": SECTORS})
    assert cli("finalize", "a", "b", *flags, cwd=tmp_path).stdout == f"n\n{want}\n"
    assert "time_bucket('1 hour', ts): " in cli("inspect", tmp_path / "a").stdout
    cli("finalize", "a", "--table", "d=d.parquet", cwd=tmp_path, status=2)
