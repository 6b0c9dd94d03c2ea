"""CSV as people save it gives the clean file's answer, or a message that settles the doubt."""

import datetime as dt
import gzip
import subprocess
import sys
from decimal import Decimal

import pyarrow as pa
import pytest
import segfold
from support import cli, refused, rows

CLEAN = "region,qty,price\nZürich,3,1.5\nnorth,,2.25\nZürich,-1,4.0\n"
QUERY = "SELECT region, count(*), sum(qty), sum(price) FROM sales GROUP BY 1 ORDER BY 1"
ANSWER = [("Zürich", 2, 2, 5.5), ("north", 1, None, 2.25)]
COUNT = "SELECT count(*) FROM sales"


@pytest.fixture
def save(tmp_path):
    def save(content, name="sales.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def ask(query, source, **csv):
    return segfold.sql(query, {"sales": segfold.Table(source, csv=csv)})


def distinct(source, **csv):
    return ask("SELECT v FROM sales GROUP BY v ORDER BY v", source, **csv).column(0)


def lines(*values):
    return "k;v\n" + "".join(f"a;{value}\n" for value in values)


def quote_all(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "no final newline": CLEAN.rstrip(),
    "all quoted": quote_all(CLEAN),
    "padded header": CLEAN.replace("region,qty,price", " REGION , Qty,price "),
    "padded fields": CLEAN.replace(",", " , "),
    "padded numbers": CLEAN.replace(",3,", ",  3\u00a0,"),
    "null marks": CLEAN.replace(",,", ",NA,"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n,\n"),
    "title": "Sales\n" + CLEAN,
    "title with a comma": "Sales, by region\nas of May\n\n" + CLEAN,
    "title from a spreadsheet": "Sales,,\n,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "repeated header": CLEAN.replace("north", "region,qty,price\nnorth"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "pandas index": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "quoted line breaks": CLEAN.replace("\n", ',"a\n""b"",\r\nc"\n').replace('"a', '"note', 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_give_the_clean_answer(save, form):
    path = save(FORMS[form])
    assert rows(ask(QUERY, path)) == ANSWER
    assert rows(ask(COUNT, path)) == [(3,)]


@pytest.mark.parametrize("name", ["a.csv.gz", "a.TSV.GZ", "export.txt", "export"])
def test_file_names(save, name):
    data = CLEAN.encode()
    path = save(gzip.compress(data) if name.lower().endswith(".gz") else data, name)
    assert rows(ask(QUERY, path)) == ANSWER


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16le"])
def test_another_encoding_needs_its_option(save, encoding):
    path = save(CLEAN.encode(encoding))
    with refused("InvalidArgument", "'encoding'"):
        ask(QUERY, path)
    assert rows(ask(QUERY, path, encoding=encoding)) == ANSWER


@pytest.mark.parametrize(("encoding", "word"), [("cp1258", "Hanoi"), ("cp1255", "\u05d0\u05d1")])
def test_a_last_letter_that_an_accent_could_follow(save, encoding, word):
    path = save(f"v\n{word}\n{word}".encode(encoding))
    assert distinct(path, encoding=encoding).to_pylist() == [word]


@pytest.mark.parametrize(
    "text",
    [
        "a,1\nb,2\nc,3\n",
        "a;1990;2010\nb;1985;2012\nc;9;9\n",
        "2024-03-01,-\n2024-03-02,5\n2024-03-03,7\n",
        "1,a,10115\n2,b,SW1A\n3,c,EC1\n",
        "2024-03-01,x\n2024-03-02,y\n2024-03-03,z\n",
        "a,true\nb,false\nc,true\n",
        "GET,/a\nGET,/b\nGET,/c\n",
        "a,,,,1\nb,2,3,4,5\nc,6,7,8,9\n",
    ],
)
def test_a_first_row_like_data_needs_its_option(save, tmp_path, text):
    path = save(text)
    for call in (lambda: ask(COUNT, path), lambda: segfold.Store(tmp_path / "s").append(path)):
        with refused("InvalidArgument", "'header': False"):
            call()
    assert rows(ask(COUNT, path, header=False)) == [(3,)]


@pytest.mark.parametrize(
    "header",
    [
        "k,2023,2024",
        ",0,1",
        "0,1,2",
        "k,2024-01-01,2024-01-02",
        "k,total,7",
        "k,2024,2023",
        "x,b,c",
    ],
)
def test_headers_that_hold_values(save, header):
    assert rows(ask(COUNT, save(header + "\nx,1,2\ny,3,4\n"))) == [(2,)]


def test_names_that_come_again_are_still_a_header(save):
    assert rows(ask(COUNT, save("\ufeffk,v\na,b\n" * 2))) == [(2,)]
    assert rows(ask(COUNT, save("name,type\nid,int\nname,text\n"))) == [(2,)]
    assert rows(ask(COUNT, save("k,v\nk,kg\nk,1\n"))) == [(2,)]


def test_one_row_with_a_number_is_not_only_a_header(save):
    with refused("InvalidArgument", "'header': False"):
        ask(COUNT, save("1,alice\n"))


def test_json_below_a_banner_is_not_csv(save):
    with refused("Corrupt", "line 2: expected a CSV header, got JSON"):
        ask(COUNT, save('started\n{"k":"a","v":1}\n{"k":"b","v":2}\n', "app.log"))
    assert rows(ask(COUNT, save('{"a":1}\t5\n', "a.tsv"), header=False)) == [(1,)]


def test_the_flags_for_a_header(save, tmp_path):
    path = save("k,10\nx,1\ny,2\n")
    query = f"SELECT count(*) AS n FROM '{path}'"
    assert "--header" in cli("sql", query, status=1).stderr
    assert cli("sql", query, "--header").stdout == "n\n2\n"
    assert cli("sql", query, "--no-header").stdout == "n\n3\n"
    assert rows(ask('SELECT sum("10") FROM sales', path)) == [(3,)]
    with refused("InvalidArgument", "'header': False"):
        ask("SELECT count(column1) FROM sales", save("a,b\nc,d\n"))

    parts = [save("", "0.csv"), save("k,10\n\nk,10\n", "1.csv"), save("", "2.csv")]
    cli("append", tmp_path / "store", *parts, "--no-header")
    query = "SELECT column0, sum(column1) FROM sales GROUP BY 1"
    assert rows(ask(query, parts, header=False)) == [("k", 20)]
    assert rows(ask(query, tmp_path / "store")) == [("k", 20)]


@pytest.mark.parametrize(
    ("field", "want"),
    [
        (r'"12\" pipe"', '12" pipe'),
        (r'"say \"hi\""', 'say "hi"'),
        (r'"12\""', '12"'),
        (r'"a\",b"', 'a",b'),
        (r'"C:\\dir\\\" x"', 'C:\\dir\\" x'),
        (r"12\" pipe", '12" pipe'),
        ('"a\\"\nb"', 'a"\nb'),
    ],
)
def test_escaped_quotes_need_their_option(save, field, want):
    path = save(f'v,n\n{field},1\n"plain",2\n')
    with pytest.raises(segfold.Error, match="'escape'"):
        distinct(path)
    assert set(distinct(path, escape="\\").to_pylist()) == {want, "plain"}


def test_other_backslashes_are_text(save):
    fields = [r"C:\dir", r"\\host\share", "end\\", r'"C:\dir"', '"two ""quotes"""']
    path = save("v,n\n" + "".join(f"{field},\\N\n" for field in fields))
    want = [r"C:\dir", r"\\host\share", "end\\", 'two "quotes"']
    for options in ({}, {"escape": "\\"}):
        assert distinct(path, **options).to_pylist() == want
        assert rows(ask("SELECT sum(n) FROM sales", path, **options)) == [(None,)]
    assert distinct(save('v,n\n"dir\\",1\n')).to_pylist() == ["dir\\"]


def test_an_escaped_quote_matters_only_where_it_is_used(save):
    path = save('a,b,v,n\n"x,y",z,1\\" pipe,2\n')
    assert rows(ask("SELECT a, b, sum(n) FROM sales GROUP BY ALL", path)) == [("x,y", "z", 2)]
    with refused("InvalidArgument", "line 2, column 'v'"):
        distinct(path)
    query = f"SELECT v FROM '{path}' GROUP BY v"
    assert cli("sql", query, "--escape", '"').stdout == 'v\n"1\\"" pipe"\n'
    assert cli("sql", query, "--escape", "\\").stdout == 'v\n"1"" pipe"\n'


def test_another_delimiter_needs_its_option(save):
    path = save(CLEAN.replace(",", ":"))
    with refused("NotFound", "region"):
        ask(QUERY, path)
    assert rows(ask(QUERY, path, delimiter=":")) == ANSWER


def test_header_only(save):
    path = save("region,qty,price")
    assert rows(ask(COUNT, path)) == [(0,)]
    assert rows(ask(QUERY, path)) == []
    assert rows(ask(QUERY, [path, save(CLEAN, "full.csv")])) == ANSWER
    by_day = "SELECT count(*) FROM sales WHERE region > DATE '2024-01-01'"
    with refused(
        "TypeMismatch", "no values to tell its type; for CSV, pass csv={'types': {'region'"
    ):
        ask(by_day, path)
    assert rows(ask(by_day, path, types={"region": "date"})) == [(0,)]


def test_one_column(save):
    path = save('v\nv\n\n""\nb\n')
    assert distinct(path).to_pylist() == ["b", "v", None]
    assert distinct(save("v\n1,5\n2,5\n"), decimal_comma=True).to_pylist() == [1.5, 2.5]


def test_a_value_that_equals_an_alias_is_no_header(save):
    path = save("k,p,q\na,y,n\nb,y,n\n")
    query = "SELECT k, count(*) AS y, count(*) AS n FROM sales GROUP BY k ORDER BY k"
    assert rows(ask(query, path)) == [("a", 1, 1), ("b", 1, 1)]


def test_names_find_a_header_below_a_title_of_the_same_shape(save):
    assert distinct(save("Report,North\nk,v\na,1\n")).to_pylist() == [1]


DAY = dt.date(2024, 3, 15)
NOON = dt.datetime(2024, 3, 15, 12, 30)
DAYS = ["2024-03-15", "2024/3/15", "15.03.2024", "3/15/2024", "15-Mar-2024", "March 15th, 2024"]
NOONS = ["2024-03-15 12:30", "2024-03-15T12:30:00.000", "3/15/2024 12:30 PM"]
ZONED = ["2024-03-15T12:30:00Z", "2024-03-15 14:30:00+02:00", "Fri, 15 Mar 2024 07:30:00 -0500"]


@pytest.mark.parametrize(
    ("fields", "want"),
    [
        (["1", "+2", "\u22123", "NULL"], pa.array([-3, 1, 2, None])),
        (["1", ".5", "1e3", "1,234.5", "-inf"], pa.array([float("-inf"), 0.5, 1, 1e3, 1234.5])),
        (["true", "FALSE", "True"], pa.array([False, True])),
        (["7", "007"], pa.array(["007", "7"])),
        (["1", str(2**64)], pa.array(["1", str(2**64)])),
        (["12e4567"], pa.array(["12e4567"])),
        (["1.2.10", "10.0.100.200"], pa.array(["1.2.10", "10.0.100.200"])),
        (["NA", " x", ""], pa.array([" x", "NA", None])),
        (["2024-02-30"], pa.array(["2024-02-30"])),
        (DAYS, pa.array([DAY])),
        ([*NOONS, DAY], pa.array([dt.datetime(2024, 3, 15), NOON])),
        (ZONED, pa.array([NOON], pa.timestamp("us", "UTC"))),
        (["1970-01-01 00:00:00.000000001"], pa.array([1], pa.timestamp("ns"))),
        (["9:05", "12:00:01 am"], pa.array([dt.time(0, 0, 1), dt.time(9, 5)])),
    ],
)
def test_inferred_types(save, fields, want):
    got = distinct(save(lines(*fields))).combine_chunks()
    assert (got.cast(pa.string()) if got.type == pa.large_string() else got) == want


def test_types_come_from_the_whole_file(save):
    path = save("k,v\n" + "a,1\n" * 1_000_000 + "a,0.5\n")
    assert distinct(path).to_pylist() == [0.5, 1]
    with refused("SchemaMismatch", "line 1000002, column 'v'"):
        distinct(path, types={"v": "int"})


def test_types_come_from_all_files(save):
    def both(first, second):
        return distinct([save(lines(first), "a.csv"), save(lines(second), "b.csv")]).to_pylist()

    assert both("1", "2.5") == [1, 2.5]
    assert both("1", "01") == ["01", "1"]
    assert both("", "x") == ["x", None]
    assert both(DAY, NOON) == [dt.datetime(2024, 3, 15), NOON]


@pytest.mark.parametrize(
    ("field", "flag", "options", "want"),
    [
        ("1,5", "'decimal_comma'", {"decimal_comma": True}, 1.5),
        ("1.234,5", "'decimal_comma'", {"decimal_comma": True}, 1234.5),
        ("1,234", "'decimal_comma'", {"decimal_comma": True}, 1.234),
        ("1,234", "'thousands'", {"thousands": True}, 1234),
        ("1 234 567", "'thousands'", {"thousands": True}, 1234567),
        ("1,2", "{'v': 'text'}", {"types": {"v": "text"}}, "1,2"),
        ("01/02/2024", "'date_order'", {"date_order": "dmy"}, dt.date(2024, 2, 1)),
        ("01.02.2024", "'date_order'", {"date_order": "mdy"}, dt.date(2024, 1, 2)),
        ("3/15/24", "'date_order'", {"date_order": "mdy"}, DAY),
    ],
)
def test_ambiguous_values_name_their_option(save, field, flag, options, want):
    path = save(lines("", field))
    for part in ("sales.csv', line 3, column 'v'", field, flag):
        with refused("InvalidArgument", part):
            distinct(path)
    assert distinct(path, **options).to_pylist() == [want, None]
    assert rows(ask("SELECT k FROM sales GROUP BY k", path)) == [("a",)]


def test_a_last_row_of_totals_needs_its_option(save):
    path = save(CLEAN + "Total,2,7.75\n,,\n")
    with refused("InvalidArgument", "line 5, column 'region': 'Total' is ambiguous"):
        ask(QUERY, path)
    assert rows(ask(QUERY, path, total_row="skip")) == ANSWER
    assert rows(ask(COUNT, path, total_row="keep")) == [(4,)]
    assert rows(ask(COUNT, save(CLEAN + "Total,2,7.75\nEsso,1,1\n"))) == [(5,)]
    assert rows(ask(COUNT, save("d,k,v\n1,a,1\n2,b,2\n,Total,3\n"), total_row="skip")) == [(2,)]


def test_one_bad_cell_does_not_make_dates_compare_as_text(save):
    path = save("d,v\n1/15/2024,1\n2024-03-20,2\nTBD,4\n")
    query = "SELECT sum(v) FROM sales WHERE d >= '2024-03-01'"
    with refused("TypeMismatch", "line 4, column 'd' has 'TBD'"):
        ask(query, path)
    assert rows(ask(query, path, types={"d": "text"})) == [(6,)]


def test_points_among_decimal_commas(save):
    path = save(lines("1.234"))
    with refused("InvalidArgument", "'thousands'"):
        distinct(path, decimal_comma=True)
    assert distinct(path, decimal_comma=True, thousands=True).to_pylist() == [1234]


@pytest.mark.parametrize(
    ("name", "field", "want"),
    [
        ("VARCHAR(8)", "1.50", "1.50"),
        ("int", "007", 7),
        ("int8", "-5.0", -5),
        ("uint64", str(2**64 - 1), 2**64 - 1),
        ("double", "2", 2.0),
        ("numeric(9, 2)", "-1.5e1", Decimal("-15.00")),
        ("decimal(38,0)", "9" * 38, Decimal("9" * 38)),
        ("boolean", "Yes", True),
        ("date", "20240315", DAY),
        ("timestamp[ms]", "2024-03-15 12:30", NOON),
    ],
)
def test_declared_types(save, name, field, want):
    (got,) = distinct(save(lines(field)), types={"V": name}).to_pylist()
    assert (got, type(got)) == (want, type(want))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("int8", "128"),
        ("uint64", "-1"),
        ("int", "nan"),
        ("double", "$5"),
        ("decimal(9,2)", "1.005"),
        ("decimal(3,2)", "10"),
        ("bool", "2"),
        ("date", "2024-03-15 12:30"),
        ("timestamp", "2024-03-15 12:30Z"),
        ("timestamp(s)", "2024-03-15 12:30:00.5"),
    ],
)
def test_values_that_do_not_fit(save, name, field):
    path = save(f'Title\r\n\r\nk,v,w\r\n"a\r\nb",,\r\n\r\n,\r\nc,{field},"d\r\ne"\r\n')
    for part in ("sales.csv', line 8, column 'v'", field, "'types': {'v'"):
        with refused("SchemaMismatch", part):
            distinct(path, types={"v": name})


def test_a_sum_of_text_names_the_value_that_made_it_text(save):
    with refused("TypeMismatch", "line 3, column 'v' has '$2'"):
        ask("SELECT sum(v) FROM sales", save(lines("1", "$2")))


def test_a_plan_gives_the_types(save):
    text = save(lines("x"), "text.csv")
    plan = segfold.Plan.from_sql("SELECT v FROM sales GROUP BY v", {"sales": text})
    assert rows(plan.run({"sales": save(lines("1.50"))})) == [("1.50",)]


@pytest.mark.parametrize(
    ("content", "code", "naming"),
    [
        ("", "Corrupt", "expected a header line"),
        ("3,4\n5,6\n", "Corrupt", "line 1: expected a header line"),
        ("k,v\na,1\nb\nc,3\nd,4\n", "Corrupt", "line 3: expected 2 fields"),
        ("k,v\na,1,\nb,2,\n", "Corrupt", "line 2: expected 2 fields"),
        ('k,v\na,1\nb,"2\nc,3\n', "Corrupt", "line 3: expected a closing quote"),
        ('k,v\n"A,1\nB,2\n"C",4\n', "Corrupt", "line 2: expected a closing quote"),
        ('k,v\na,"' + "x" * (17 << 20), "Limit", "line 2"),
    ],
    ids=[
        "empty",
        "no header",
        "short row",
        "long rows",
        "open quote",
        "stray quote",
        "endless row",
    ],
)
def test_broken_files(save, content, code, naming):
    with refused(code, naming):
        ask(COUNT, save(content))


def test_truncated_gzip(save):
    with refused("Corrupt", "a.csv.gz"):
        ask(COUNT, save(gzip.compress(CLEAN.encode())[:-12], "a.csv.gz"))


@pytest.mark.parametrize(
    ("options", "code", "naming"),
    [
        ({"types": {"qty": "money"}}, "InvalidArgument", "'money'"),
        ({"types": {"qyt": "int"}}, "NotFound", "did you mean 'qty'"),
        ({"encoding": "morse"}, "InvalidArgument", "'morse'"),
        ({"date_order": "day"}, "InvalidArgument", "dmy or mdy"),
        ({"total_row": "drop"}, "InvalidArgument", "skip or keep"),
        ({"delimiter": '"'}, "InvalidArgument", "delimiter"),
        ({"escape": ","}, "InvalidArgument", "escape"),
    ],
)
def test_bad_options(save, options, code, naming):
    with refused(code, naming):
        ask(QUERY, save(CLEAN), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_rows_that_span_blocks(save, encoding):
    label, count = "é\r\n😀", 200_000
    path = save(("k,v\r\n" + f'1,"{label}"\r\n' * count).encode(encoding))
    query = "SELECT v, count(*) FROM sales GROUP BY v"
    assert rows(ask(query, path, encoding=encoding)) == [(label, count)]


def test_extents_count_only_rows_with_data(save):
    tables = {"sales": save(FORMS["empty rows"])}
    plan = segfold.Plan.from_sql(QUERY, tables)
    states = [plan.fold(tables, extent=extent) for extent in [(0, 1), (1, 3)]]
    assert rows(segfold.merge(states).finalize()) == ANSWER


def test_options_are_part_of_the_version(save):
    path = save(lines("01/02/2024", "03/04/2024"))
    dmy, mdy = ({"sales": segfold.Table(path, csv={"date_order": o})} for o in ("dmy", "mdy"))
    plan = segfold.Plan.from_sql("SELECT max(v) FROM sales", dmy)
    with refused("VersionMismatch"):
        segfold.merge([plan.fold(dmy, extent=(0, 1)), plan.fold(mdy, extent=(1, 2))])


def test_flags_serve_all_tables(save):
    sales = save("id;day;v\n7;01.02.2024;1.234,5\n")
    shops = save("id;zip\n7;1010\n".encode("latin1"), "shops.csv")
    query = f"SELECT zip, day, sum(v) AS v FROM '{sales}' a JOIN '{shops}' b ON a.id = b.id"
    flags = "--decimal-comma --thousands --date-order dmy --type zip=text --delimiter ;"
    done = cli("sql", query + " GROUP BY ALL", *flags.split(), "--encoding", "latin1")
    assert done.stdout.replace('"', "").splitlines() == ["zip,day,v", "1010,2024-02-01,1234.5"]


def test_reading_leaves_no_threads(save):
    script = f"""
import os, pyarrow, segfold
def count(source):
    segfold.sql({QUERY!r}, {{"sales": source}})
    return len(os.listdir("/proc/self/task"))
print(count(pyarrow.table({{"region": ["a"], "qty": [1], "price": [1.0]}})))
print(count({str(save(CLEAN))!r}))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    before, after = map(int, done.stdout.split())
    assert after <= before


def test_csv_options_for_one_table(tmp_path):
    (tmp_path / "t.csv").write_text('k,v\n\u00e9,"1,500"\n')
    (tmp_path / "d.csv").write_bytes("k;rate;zip\n\u00e9;1,5;7\n".encode("latin1"))
    query = [
        "sql",
        "SELECT length(zip) AS n, sum(v * rate) AS v FROM t JOIN d USING (k) GROUP BY 1",
    ]
    query += ["--table", "t=t.csv", "--table", "d=d.csv", "--thousands"]
    own = ["--csv", "d:encoding=latin1", "--csv", "D:decimal_comma", "--csv", "d:--type=zip=text"]
    assert cli(*query, *own, cwd=tmp_path).stdout == "n,v\n1,2250\n"
    for wrong, naming in {
        "e:header": "'e:header'",
        "d": "'d'",
        "d:colour": "colour",
        "d:escape=ab": "one character",
    }.items():
        assert naming in cli(*query, "--csv", wrong, cwd=tmp_path, status=2).stderr
