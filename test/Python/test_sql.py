"""The SQL subset: its syntax, names and types against DuckDB, its refusals and its limits."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
import segfold
from support import assert_rows, duck, refused, rows

T = pa.table(
    {
        "i": pa.array([1, 2, 2, None, -7], pa.int32()),
        "Big": [2**62, 5, None, 0, -1],
        "x": [0.5, float("nan"), -0.0, None, 2.5],
        "m": pa.array([Decimal("1.25"), None, 3, -4, 0], pa.decimal128(9, 2)),
        "ok": [True, False, None, True, False],
        "name": ["ash", "elm", "ash", None, "it's"],
        "day": [date(2024, 1, 31), None, date(1969, 12, 31), date(2024, 2, 29), date(2000, 1, 3)],
        "ts": [datetime(2024, 3, 1, 9, m) for m in (7, 1, 4, 5, 2)],
        "oslo": pa.array([0, 3600, 7200, None, 1711846800], pa.timestamp("s", "Europe/Oslo")),
        "tags": [[1], [], None, [2], [3]],
        "over": [1, 2, 3, 4, 5],
        "a b": [1, 1, 2, 2, 3],
    }
)
D = pa.table({"i": [1, 2, 3], "zone": ["north", "south", "south"]})
TABLES = {"t": T, "d": D}


@pytest.mark.parametrize(
    "query",
    [
        'select COUNT(), count(1), count(NULL), sum(big), Max("a b"), min(t.day), FROM t;',
        "SELECT /* a /* nested */ comment */ sum(ok) -- to the end\nFROM t WHERE i",
        "SELECT name, NAME IS NULL, name < 'b' AS early, count(*) FROM t GROUP BY name",
        "SELECT name FROM t GROUP BY (name, ok) ORDER BY ALL DESC",
        "SELECT 1 AS one, NULL, 1.50, .5, 1e3, -007, true, count(*) FROM t GROUP BY ALL",
        "SELECT 1 AS one, count(*) FROM t GROUP BY one",
        "SELECT count(NOT NOT i < 2), count(NOT i NOT IN (1)), count(NOT NOT i IN (1)) FROM t",
        "SELECT 1 FROM t HAVING count(*) > 9",
        "SELECT i + 1 AS j, count(*) AS n, n + 1 FROM t WHERE j > 0 GROUP BY j",
        "SELECT i, count(name) AS name FROM t GROUP BY i HAVING name > 1",
        "SELECT i // 2 AS i, count(*) FROM t GROUP BY i // 2 HAVING i // 2 < 0",
        "SELECT -i AS i, count(*) FROM t GROUP BY i ORDER BY i",
        "SELECT t.i, count(*) FROM t JOIN d ON t.i = d.i GROUP BY 1 ORDER BY i DESC",
        "SELECT zone, count(*) FROM t LEFT JOIN d ON d.i = t.i + 1 GROUP BY 1 ORDER BY sum(t.i), 1",
        "SELECT count(*) FROM t JOIN d ON m = d.i",
        "SELECT count(*) FILTER (i = '2'), count(*) FILTER (WHERE day >= '2024-1-31 10:00') FROM t",
        "SELECT count(*) FROM t WHERE x = 'NaN' OR x IN (0, 2.5) OR ok = 'true' OR 'a' > 'b'",
        "SELECT i NOT IN (1, NULL), i IN (big, 2), NOT i = 2, ok = 1, count(*) FROM t GROUP BY ALL",
        "SELECT sum(x // 0), sum(i // 0), sum(m % 0), max(i / 0), sum(i + NULL) FROM t",
        "SELECT max(m::INT), max(x::DOUBLE PRECISION), sum(ok::INT), max(ts::DATE) FROM t",
        "SELECT extract(year FROM day), date_part('month', ts), min_by(i, ts) FROM t GROUP BY 1, 2",
        "SELECT time_bucket(INTERVAL '7 months', day), count(*) FROM t GROUP BY 1",
        "SELECT max(ts - INTERVAL '1 day 2h') FROM t",
        "SELECT year(max(day)), max(day) - min(day), date_trunc('week', min(ts)) FROM t",
        "SELECT count(*) FROM t WHERE oslo >= TIMESTAMPTZ '1970-01-01 03:00:00+02'",
        "SELECT count(*) FROM t WHERE i < 99999999999999999999 AND m > -1e40 AND big <> 0.5",
    ],
)
def test_agrees_with_duckdb(query):
    result = segfold.sql(query, TABLES)
    assert_rows(result, duck(query, TABLES), ordered="ORDER BY" in query)
    with duckdb.connect() as db:
        for name, table in TABLES.items():
            db.register(name, table)
        assert result.column_names == db.execute(query).to_arrow_table().column_names


@pytest.mark.parametrize(
    ("output", "type"),
    [
        ("sum(i)", pa.int64()),
        ("sum(big)", pa.decimal128(38, 0)),
        ("sum(m)", pa.decimal128(38, 2)),
        ("avg(m)", pa.float64()),
        ("min(i)", pa.int32()),
        ("min(i + 1)", pa.int64()),
        ("min(coalesce(i, 0))", pa.int32()),
        ("min(m + 1)", pa.decimal128(13, 2)),
        ("min(m * m)", pa.decimal128(18, 4)),
        ("min(m * over)", pa.decimal128(28, 2)),
        ("min(i::FLOAT / 2)", pa.float32()),
        ("min(day + 1)", pa.date32()),
        ("min(date_trunc('month', day))", pa.timestamp("us")),
        ("min(date_trunc('month', oslo))", pa.timestamp("s", "Europe/Oslo")),
    ],
)
def test_types(output, type):
    assert segfold.sql(f"SELECT {output} FROM t", TABLES).schema.types == [type]


REFUSALS = {
    "Unsupported": [
        ("SELECT DISTINCT ON (i) i FROM t", "1:8: DISTINCT ON"),
        ("SELECT DISTINCT ON (i) x FROM t", "1:8: DISTINCT ON"),
        ("SELECT DISTINCT name FROM t ORDER BY i", "1:38: ordering a SELECT DISTINCT"),
        ("SELECT * FROM t", "list"),
        ("SELECT [1, 2] FROM t", "1:8: a list"),
        ("SELECT first(i) FROM t", "first without ORDER BY"),
        ("SELECT count(*) FROM range(3)", "1:22: the table function 'range'"),
        ("SELECT count(*) FROM read_csv('a', delim = ';')", "1:36: this value of 'delim'"),
        ("SELECT count(*) FROM read_parquet(['a'])", "one quoted path"),
        ("SELECT count(*) FROM t ASOF JOIN d ON t.i >= d.i", "1:24: ASOF JOIN"),
        ("SELECT count(*) FROM t FULL JOIN d USING (i)", "1:24: FULL JOIN"),
        ("SELECT count(*) FROM t, d RIGHT JOIN d e ON d.i = e.i", "after another join"),
        ("SELECT (SELECT zone FROM d WHERE d.i > t.i) FROM t", "1:40: an outer query's column"),
        ("SELECT (SELECT zone FROM d WHERE d.i = t.i LIMIT 2) FROM t", "a LIMIT other than 1"),
        ("SELECT EXISTS (SELECT max(i) FROM d WHERE d.i = t.i) FROM t", "its only group"),
        ("SELECT count(*) FROM t WHERE (i, i) IN (SELECT i, i FROM d)", "several columns"),
        ("SELECT regexp_extract(name, name) FROM t", "not a constant"),
        ("SELECT round(x, i) FROM t", "not a constant"),
        ("SELECT INTERVAL 1 MONTH FROM t", "months or years as a value"),
        ("SELECT name::INTERVAL FROM t", "durations from text"),
        ("SELECT extract(era FROM ts) FROM t", "the part 'era'"),
        ("SELECT count(t.*) FROM t", "* inside an expression"),
        ("SELECT * EXCLUDE (i) FROM t", "picks or changes columns"),
        ("SELECT 1", "without FROM"),
        ("SELECT skewness(i) FROM t", "1:8: the function 'skewness'"),
        ("SELECT sum(i) OVER () FROM t", "window"),
        ("SELECT sum(i ORDER BY i) FROM t", "ORDER BY in a call"),
        ("SELECT count(*) FROM (SELECT 1)", "without FROM"),
        ("SELECT count(*) FROM (t)", "a table in parentheses"),
        ("SELECT count(*) FROM (FROM t)", "starts with FROM"),
        ("WITH RECURSIVE u AS (SELECT i FROM t) SELECT count(*) FROM u", "WITH RECURSIVE"),
        ("DELETE FROM t", "DELETE"),
        ("SELECT count(*) FROM t; SELECT 1", "more than one statement"),
        ("SELECT count(*) FROM t UNION SELECT 1", "UNION"),
        ("SELECT count(*) FROM t LIMIT 1 + 1", "LIMIT"),
        ("SELECT count(*) FROM t, d", "1:25: a join without an equality"),
        ("SELECT count(*) FROM main.t", "schema"),
        ("SELECT count(*) FROM t ANTI JOIN d ON t.i = d.i", "ANTI JOIN"),
        ("SELECT count(*) FROM t JOIN d ON t.i < d.i", "many-to-many"),
        ("SELECT count(*) FROM t JOIN d ON t.i = big", "between 'd' and the other tables"),
        ("SELECT count(*) FROM t GROUP BY ROLLUP (i, +i)", "the value of another"),
        ("SELECT i, count(*) FROM t GROUP BY *", "* in place of ALL"),
        ("SELECT 1 WHERE true", "without FROM"),
        ("(SELECT count(*) FROM t)", "in parentheses"),
        ("SELECT ALL i FROM t", "ALL before"),
        ("SELECT count(*) FROM t WHERE i = ALL (SELECT 1)", "ALL before"),
        ("SELECT count(*) FROM t WHERE i IN (FROM d SELECT i)", "starts with FROM"),
        ("SELECT count(*) FROM t LIMIT 10%", "percent"),
        ("SELECT count(*) FROM t LIMIT 1.0", "whole number"),
        ("SELECT count(*) FROM t AS u(a, b)", "names for a stored table's columns"),
        ("SELECT count(*) FROM t JOIN d JOIN d e ON d.i = e.i ON t.i = d.i", "before the ON"),
        ("SELECT count(*) FROM t WHERE ok IS NOT UNKNOWN", "IS UNKNOWN"),
        ("SELECT count(*) FROM t WHERE 'a' IN name", "IN without a list"),
        ("SELECT count(*) FROM t WHERE i BETWEEN ASYMMETRIC 1 AND 2", "ASYMMETRIC"),
        ("SELECT sum(i IS NULL::INT) FROM t", "a test as an operand"),
        ("SELECT count(name.upper()) FROM t", "after a point"),
        ("SELECT sum(i).abs() FROM t", "after a point"),
        ("SELECT max(*COLUMNS('i')) FROM t", "*COLUMNS"),
        ("SELECT coalesce(sum(i),) FROM t", "a comma after"),
        ("SELECT count(name = 'a'\n'b') FROM t", "another line"),
        ("SELECT max(ts + INTERVAL 1 DECADE) FROM t", "unit of an interval"),
        ("SELECT count(name::ENUM('a')) FROM t", "enumerated"),
        ("SELECT max(i) isnull FROM t", "ISNULL"),
        ("SELECT max(i, 2) FROM t", "2 arguments"),
        ("SELECT arg_min(i, (i, i, i)) FROM t", "more than two"),
        ("SELECT max((i, i)) FROM t", "tuple"),
        ("SELECT avg(ts) FROM t", "average"),
        ("SELECT count(tags) FROM t", "list"),
        ("SELECT max(ts + INTERVAL '1.5 days') FROM t", "whole units"),
    ],
    "InvalidPlan": [
        ("", "expected SELECT"),
        ("SELECT count(*) FROM t WHERE", "expected an expression"),
        ("SELECT count(*) FROM t WHERE name = 'a", "1:37: this quote"),
        ("SELECT count(*) FROM t /* WHERE", "this comment"),
        ("SELECT sum(0x10) FROM t", "expected a number"),
        ("SELECT substring(name) FROM t", "at least 2 arguments"),
        ("SELECT i IN (SELECT * FROM d) FROM t", "one column, got 2"),
        ("SELECT sum(i, i) FROM t", "expected 1 argument"),
        ("SELECT sum(*) FROM t", "expected 1 argument"),
        ("SELECT sum(sum(i)) FROM t", "1:12: expected no aggregate"),
        ("SELECT count(*) AS n FROM t WHERE n > 1", "WHERE"),
        ("SELECT count(*) FROM t GROUP BY 1", "GROUP BY"),
        ("SELECT count(*) FROM t ORDER BY 2", "from 1 to 1"),
        ("SELECT count(*) FROM t ORDER BY i", "'i'"),
        ("SELECT count(*) FROM t LIMIT -1", "LIMIT"),
        ("SELECT year(ts) FILTER (ok) FROM t", "before FILTER"),
        ("SELECT sum(i) FROM t JOIN d ON t.i = d.i", "ambiguous"),
        ("SELECT max(time_bucket(INTERVAL 0 DAY, ts)) FROM t", "positive"),
    ],
    "NotFound": [
        ("SELECT count(nane) FROM t", "did you mean 'name'?"),
        ("SELECT count(tags.size) FROM t", "has no field 'size'"),
        ("SELECT count(*) FROM t JOIN d USING (zone)", "'zone' in 'd' and in a table before it"),
        ("SELECT count(*) FROM u", "1:22: no table 'u'"),
        ("SELECT count(u.i) FROM t", "no table is called 'u'"),
        ("SELECT count(*) FROM 'nowhere'", "nowhere"),
    ],
    "TypeMismatch": [
        ("SELECT sum(day) FROM t", "'day' of type date"),
        ("SELECT sum(name + 1) FROM t", "'name'"),
        ("SELECT bool_or(i) FROM t", "Boolean"),
        ("SELECT max(year(i)) FROM t", "a date or a timestamp"),
        ("SELECT count(*) FROM t WHERE name", "condition"),
        ("SELECT count(*) FROM t WHERE name = 1", "a string"),
        ("SELECT count(*) FROM t WHERE i = '1.5'", "int32"),
        ("SELECT count(*) FROM t WHERE i LIKE '1'", "text"),
        ("SELECT count(*) FROM t WHERE day < 2024", "'day'"),
        ("SELECT count(*) FROM t WHERE day < DATE '2023-02-29'", "2023-02-29"),
        ("SELECT count(*) FROM t JOIN d ON t.i = zone", "'zone'"),
    ],
    "InvalidArgument": [
        ("SELECT regexp_matches(name, '(') FROM t", "1:8: cannot use this pattern"),
        ("SELECT regexp_matches(name, 'a', 'g') FROM t", "expected options"),
        ("SELECT regexp_extract(name, 'a', 10) FROM t", "a group from 0 to 9"),
        (r"SELECT regexp_replace(name, 'a', '\1') FROM t", "cannot use this replacement"),
        ("SELECT name LIKE 'a!' ESCAPE '!' FROM t", "after the escape"),
        ("SELECT name LIKE 'a' ESCAPE 'ab' FROM t", "an escape of one byte"),
        ("SELECT strftime(ts, '%F') FROM t", "no field '%F'"),
        ("SELECT ts AT TIME ZONE 'Mars/Olympus' FROM t", "1:11: cannot find the time zone"),
    ],
    "Overflow": [
        ("SELECT sum(name::INT) FROM t", "cast(name as int32): a text is no value of the type"),
        ("SELECT sum(sqrt(i)) FROM t", "sqrt(i): a square root is of a negative number"),
        ("SELECT ln(i - i) FROM t", "a logarithm is of zero"),
        ("SELECT make_date(2023, i, 29) FROM t", "no date"),
        ("SELECT (big * 2)::VARCHAR || 'a', count(*) FROM t GROUP BY 1", "Big * 2"),
        ("SELECT max((big * 2)::VARCHAR) FROM t", "Big * 2"),
        ("SELECT sum(big * 2) FROM t", "Big * 2"),
        ("SELECT max(big::INT) FROM t", "Big"),
        ("SELECT sum(i * 1e999) FROM t", "too large"),
        ("SELECT sum(m * 0.0000000000000000000000000000000000001) FROM t", "38 digits"),
    ],
    "DuplicateKey": [
        ("SELECT count(*) FROM t LEFT JOIN d ON name = zone", "zone"),
        ("SELECT count(*) FROM t a, t b WHERE a.i = b.i", "has the value 2"),
        ("SELECT (SELECT zone FROM d) FROM t", "at most one row"),
    ],
}


@pytest.mark.parametrize(
    ("code", "query", "naming"), [(code, *case) for code in REFUSALS for case in REFUSALS[code]]
)
def test_refusals(code, query, naming):
    with refused(code, naming):
        segfold.sql(query, TABLES)


def repeat(pattern, count, separator=", "):
    return separator.join(pattern.format(i) for i in range(count))


def on_a_small_stack(query):
    before = threading.stack_size(1 << 20)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(segfold.sql, query, TABLES, threads=1).result()
    finally:
        threading.stack_size(before)


@pytest.mark.parametrize(
    ("outputs", "want"),
    [
        pytest.param(f"count(*) FILTER (i IN ({repeat('{}', 100_000)}))", [3], id="numbers"),
        pytest.param(
            f"count(*) FILTER (name IN ({repeat("'{}'", 20_000)}, 'ash'))", [2], id="text"
        ),
        pytest.param(f"count(*) FILTER ({repeat('i = {}', 1_200, ' OR ')})", [3], id="or"),
        pytest.param(f"sum({repeat('i', 290, ' + ')})", [-580], id="chain"),
        pytest.param(f"sum({'(' * 290}i{')' * 290})", [-2], id="parentheses"),
        pytest.param(repeat("count(*) FILTER (i > {})", 250), [3, 2] + [0] * 248, id="aggregates"),
    ],
)
def test_large_queries(outputs, want):
    assert rows(on_a_small_stack(f"SELECT {outputs} FROM t")) == [tuple(want)]


@pytest.mark.parametrize(
    ("query", "naming"),
    [
        (" " * (4 << 20) + "SELECT", "bytes"),
        ("SELECT " + "(" * 100_000, "300 levels"),
        (f"SELECT sum({repeat('i', 100_000, '+')}) FROM t", "300 levels"),
        (f"SELECT count({'NOT ' * 100_000}ok) FROM t", "300 levels"),
        (f"SELECT i a0, {', '.join(f'a{i} a{i + 1}' for i in range(400))} FROM t", "300 levels"),
        (f"SELECT count(i IN ({repeat('{}', 100_001)})) FROM t", "100000 items"),
        (f"SELECT count({repeat('i = {}', 50_000, ' OR ')}) FROM t", "operations in a plan"),
        (f"SELECT sum(CASE i {repeat('WHEN {0} THEN {0}', 1_500, ' ')} END) FROM t", "in a chain"),
        (f"SELECT {repeat('sum(i + {})', 1_001)} FROM t", "1000 aggregates"),
        (f"SELECT {'(SELECT ' * 17}1{' FROM d LIMIT 1)' * 17} FROM t", "16 levels of subqueries"),
        (f"SELECT regexp_matches(name, '{'a' * 10_001}') FROM t", "10000 bytes"),
        (f"SELECT regexp_matches(name, '{'\\pL{1000}' * 9}') FROM t", "too large"),
        (f"SELECT {'replace(' * 9}name{f", 'a', '{'a' * 100}')" * 9} FROM t", "64 MiB"),
        (f"SELECT {repeat('count(DISTINCT i + {})', 500)} FROM t", "1000 subqueries"),
        (f"SELECT {repeat('1', 4_001)} FROM t", "4000 outputs"),
        (f"SELECT count(*) FROM t GROUP BY {repeat('i + {}', 257)}", "256 keys"),
        (f"SELECT count(*) FROM t {repeat('JOIN d d{0} ON t.i = d{0}.i', 65, ' ')}", "64 joins"),
    ],
    ids=lambda text: text[:24].strip(),
)
def test_limits(query, naming):
    with refused("Limit", naming):
        on_a_small_stack(query)


def test_spelling_is_no_part_of_a_states_identity():
    tables = {name: segfold.Table(table) for name, table in TABLES.items()}

    def fold(query, extent):
        return segfold.Plan.from_sql(query, tables).fold(tables, extent=extent)

    query = "SELECT name, sum(i) FROM t WHERE i > 0 AND i < 9 AND x < 'inf' GROUP BY 1"
    respelt = "select NAME n, SUM((u.i)) s from t u where I>0 and (i<9 and (x<'inf')) group by n"
    first = fold(query, (0, 2))
    assert rows(segfold.merge([first, fold(respelt, (2, 5))]).finalize()) == [("ash", 3)]
    with refused("PlanMismatch"):
        segfold.merge([first, fold(query.replace("9", "8"), (2, 5))])


def test_having_adds_no_key_to_group_by_all():
    query = "SELECT over // 2, count(*) FROM t GROUP BY ALL HAVING over // 2 > 0"
    assert_rows(segfold.sql(query, TABLES), [(1, 2), (2, 2)])


def test_a_repeated_query_follows_its_tables_types():
    query = "SELECT max(v) FROM t"
    assert rows(segfold.sql(query, {"t": pa.table({"v": [1, 2]})})) == [(2,)]
    assert rows(segfold.sql(query, {"t": pa.table({"v": [0.5]})})) == [(0.5,)]


def test_a_date_past_the_range_of_nanoseconds_compares_with_them():
    days = pa.array([2932896, -719162, 0], pa.date32())
    t = pa.table({"d": days, "ts": pa.array([0, 0, 1], pa.timestamp("ns"))})
    assert rows(segfold.sql("SELECT count(*) FROM t WHERE d < ts", {"t": t})) == [(2,)]
