"""JSON lines as tables."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from segfold import Plan, Store, Table, merge
from support import ask, refused, rows

LINES = '{"k":"a","v":1}\n{"k":"b"}\n{"v":4,"k":"a"}\n'
QUERY = "SELECT k, count(*), sum(v) FROM t GROUP BY k ORDER BY k"
ANSWER = [("a", 2, 5), ("b", 1, None)]


@pytest.fixture
def save(tmp_path):
    def save(text, name="a.jsonl"):
        (path := tmp_path / name).write_text(text)
        return path

    return save


def column(*values):
    return "".join(f'{{"v": {value}}}\n' for value in values)


def distinct(source):
    return [v for (v,) in ask("SELECT v FROM t GROUP BY v ORDER BY v", source)]


FORMS = {
    "clean": LINES,
    "byte-order mark and crlf": "\ufeff" + LINES.replace("\n", "\r\n"),
    "empty lines": "\n" + LINES.replace("\n", "\n \n\n"),
    "no line breaks": LINES.replace("\n", ""),
    "spaces": LINES.replace(":", " : ").replace("{", " { "),
    "other case": LINES.replace('"k"', '"K"'),
    "escaped keys": LINES.replace('"v"', '"\\u0076"', 1),
    "null": LINES.replace('"b"', '"b","v":null'),
    "nested keys of the same names": LINES.replace("{", '{"x":{"k":[1,"}\\"",{"v":9}]},'),
    "an unused key that changes type": LINES.replace("1}", '1,"x":[]}').replace('b"', 'b","x":1'),
    "deep nesting": LINES.replace("1}", '1,"x":' + "[" * 200_000 + "]" * 200_000 + "}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_give_the_clean_answer(save, form):
    path = save(FORMS[form])
    assert ask(QUERY, path) == ANSWER
    assert ask("SELECT count(*) FROM t", path) == [(3,)]


@pytest.mark.parametrize("name", ["a.NDJSON", "a.json", "a.log", "a", "a.csv"])
def test_json_is_never_read_as_csv(save, tmp_path, name):
    path = save(LINES, name)
    Store(tmp_path / "store").append(path)
    assert ask(QUERY, path) == ask(QUERY, tmp_path / "store") == ANSWER
    for text in (json.dumps([{"k": "a"}]), json.dumps({"k": "a"}, indent=2)):
        with refused("Corrupt", "line 1: expected one whole JSON object on each line"):
            ask("SELECT count(*) FROM t", save(text, name))


@pytest.mark.parametrize(
    ("values", "want"),
    [
        ([1, 2**63 - 1], [1, 2**63 - 1]),
        ([1, 0.5, "1e3"], [0.5, 1.0, 1000.0]),
        ([2**64 + 1], [str(2**64 + 1)]),
        (["true", "false", "null"], [False, True, None]),
        (['"7"', '""', '"NA"', '"true"', '"\\u00e9\\n"'], ["", "7", "NA", "true", "é\n"]),
        ([7, '"x"'], ["7", "x"]),
        (['"2024-03-15"'], [date(2024, 3, 15)]),
        (['"15 Mar 2024"', '"3/15/2024"'], [date(2024, 3, 15)]),
        (['"2024-03-15T12:30:00.5+02:00"'], [datetime(2024, 3, 15, 10, 30, 0, 500_000, UTC)]),
    ],
)
def test_inferred_types(save, values, want):
    got = distinct(save(column(*values)))
    assert [(v, type(v)) for v in got] == [(v, type(v)) for v in want]


def test_messages_name_the_value_at_fault(save):
    with refused("TypeMismatch", "line 2, column 'v' has 'n/a'"):
        ask("SELECT sum(v) FROM t", save(column(1, '"n/a"', 2)))
    path = save(column('"1/2/2024"'))
    with refused("InvalidArgument", "'date_order'"):
        distinct(path)
    assert distinct(Table(path, csv={"date_order": "dmy"})) == [date(2024, 2, 1)]


def test_types_and_keys_come_from_the_whole_file(save):
    path = save('{"k":"a"}\n' * 200_000 + column(1) * 200_000 + column(0.5))
    assert distinct(path) == [0.5, 1, None]
    tables = {"t": path}
    plan = Plan.from_sql("SELECT count(k), sum(v) FROM t", tables)
    states = [plan.fold(tables, extent=extent) for extent in [(0, 250_000), (250_000, 400_001)]]
    assert rows(merge(states).finalize()) == [(200_000, 200_000.5)]


def test_a_declared_type_keeps_every_digit(save):
    path = save(column("12345678901234567.89", '"0.10"'))
    table = Table(path, csv={"types": {"v": "decimal(20,2)"}})
    assert distinct(table) == [Decimal("0.10"), Decimal("12345678901234567.89")]
    with refused("SchemaMismatch", "line 1, column 'v'"):
        distinct(Table(path, csv={"types": {"v": "int64"}}))


def test_keys_that_differ_in_case_stay_apart(save):
    path = save('{"T":100}\n' * 150_000 + '{"t":1,"T":0}\n')
    assert ask('SELECT sum("t"), count("t"), count("T") FROM t', path) == [(1, 1, 150_001)]


def test_a_file_may_lack_a_key(save, tmp_path):
    paths = [save("", "0.jsonl"), save('{"k":"b"}\n', "1.jsonl"), save(LINES, "2.jsonl")]
    want = [("a", 2, 5), ("b", 2, None)]
    assert ask(QUERY, tmp_path) == want
    store = Store(tmp_path / "store")
    for path in reversed(paths):
        store.append(path)
    assert ask(QUERY, store) == want
    with refused("SchemaMismatch", "'w'"):
        store.append(save('{"k":"a","w":1}\n'))
    with refused("NotFound", "no column 'v'"):
        Plan.from_sql(QUERY, {"t": paths}).run({"t": paths[:2]})


@pytest.mark.parametrize("values", [(1, "[1]"), (1, '{"a":1}'), (1, "true")], ids=str)
def test_values_that_make_no_column(save, values):
    plan = Plan.from_sql("SELECT max(v) FROM t", {"t": pa.table({"v": [1]})})
    path = save(column(*values))
    with refused("Unsupported", "line 2, column 'v' has"):
        distinct(path)
    with refused("SchemaMismatch", "line 2, column 'v' has"):
        plan.run({"t": path})
    with refused("Unsupported", "line 2, column 'v' has"):
        Store(path.with_name("store")).append(path)


@pytest.mark.parametrize(
    "line",
    ['{"v":1', '{"v":"a', '{"v":"a\\', '{"v":1,}', '{"v":tru}', '{"\\x":1}', "null", "{v:1}", "{]"],
)
def test_broken_lines(save, line):
    for query in ("SELECT count(*) FROM t", "SELECT count(v) FROM t"):
        with refused("Corrupt", "a.jsonl', line 3"):
            ask(query, save(column(1) + "\n" + line + "\n" + column(2)))


def test_a_key_twice_in_a_line(save):
    with refused("Corrupt", "twice"):
        distinct(save('{"v":1,"v":2}\n'))


def test_too_many_keys(save):
    with refused("Limit", "line 10001"):
        distinct(save("".join(f'{{"{i}":1}}\n' for i in range(20_000))))
