"""What the command prints and writes."""

import csv
import io
import json
import subprocess
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import cli

LABELS = ["", " padded ", '"quoted"', "\x1b[2Jclear", "a,b", "line\nbreak", "żółć"]
NAME = 'odd "name",\x1b[1m'
QUERY = 'SELECT "{}", count(*) AS n FROM t GROUP BY 1 ORDER BY 1'.format(NAME.replace('"', '""'))


@pytest.fixture
def table(tmp_path):
    pq.write_table(pa.table({NAME: [*LABELS, None]}), tmp_path / "t.parquet")
    return ["--table", f"t={tmp_path}/t.parquet"]


def test_labels_stay_text(table):
    want = sorted(LABELS)
    printed = cli("sql", QUERY, *table).stdout
    assert list(csv.reader(io.StringIO(printed))) == [[NAME, "n"]] + [[x, "1"] for x in [*want, ""]]
    assert printed.splitlines()[1] == '"",1'
    assert printed.splitlines()[-1] == ",1"

    objects = json.loads(cli("sql", QUERY, *table, "--format", "json").stdout)
    assert objects == [{NAME: label, "n": 1} for label in [*want, None]]

    aligned = cli("sql", QUERY, *table, "--format", "table").stdout
    assert "\x1b" not in aligned
    assert [len(line) for line in aligned.splitlines()] == [len(aligned.splitlines()[0])] * 10

    plan = cli("sql", QUERY, *table, "--emit", "plan").stdout
    assert "\x1b" not in plan
    assert cli("run", "-", *table, input=plan).stdout == printed
    assert "\x1b" not in cli("sql", "SELECT sum(odd) FROM t", *table, status=1).stderr


def test_numbers_keep_their_digits(tmp_path):
    columns = {
        "d": pa.array([Decimal("-0.00000001")], pa.decimal128(20, 8)),
        "f": [float("nan")],
        "b": [b"\xff\\"],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    query = f"SELECT b, sum(d) AS x, max(f) AS x FROM '{tmp_path}/t.parquet' GROUP BY b"
    printed = cli("sql", query, "--format", "json").stdout
    assert json.loads(printed, parse_float=str) == [
        {"b": "\\xFF\\x5C", "x": "-0.00000001", "x_1": "nan"}
    ]


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    pq.write_table(pa.table({"k": range(200_000)}), tmp_path / "t.parquet")
    command = f"segfold sql \"SELECT k, count(*) AS n FROM '{tmp_path}/t.parquet' GROUP BY k\""
    done = subprocess.run(f"{command} | head -1", shell=True, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("k,n\n", "")


def test_a_failed_write_leaves_the_old_file(table, tmp_path):
    out = tmp_path / "out" / "r.parquet"
    assert str(out) in cli("sql", QUERY, *table, "-o", out, status=1).stderr
    out.parent.mkdir()
    out.write_text("old")
    limited = ["bash", "-c", 'ulimit -f 0; exec "$@"', "-", "segfold", "sql", QUERY, *table]
    done = subprocess.run([*limited, "-o", out], capture_output=True, text=True)
    assert done.returncode == 1
    assert "Io" in done.stderr
    assert [path.read_text() for path in out.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "options",
    [["--threads", "many"], ["--extent", "5"], ["--table", "t"], ["-o", "r.xlsx"], ["--nope"]],
)
def test_wrong_usage(table, options):
    assert options[0] in cli("sql", QUERY, *table, *options, status=2).stderr


@pytest.mark.parametrize("flag", ["-o", "--save"])
def test_an_input_is_not_overwritten(tmp_path, flag):
    (path := tmp_path / "in.csv").write_text("v\n1\n")
    query = f"SELECT sum(v) FROM '{tmp_path}/*.csv'"
    assert "one of the inputs" in cli("sql", query, flag, path, status=1).stderr
    assert path.read_text() == "v\n1\n"


def test_a_state_that_cannot_be_looked_at_is_not_replaced(table, tmp_path):
    (loop := tmp_path / "state").symlink_to(loop)
    assert "Io: cannot read" in cli("sql", QUERY, *table, "--refresh", loop, status=1).stderr
    assert loop.is_symlink()


def test_mistakes_are_named(tmp_path):
    assert "no command 'sqll'" in cli("sqll", status=2).stderr
    assert "pipe" in cli("sql", "SELECT count(*) FROM '/dev/stdin'", input="v", status=1).stderr
    refresh = ["sql", f"SELECT sum(v) FROM '{tmp_path}'", "--refresh", tmp_path / "state"]
    (tmp_path / "1.csv").write_text("v\n1\n")
    cli(*refresh)
    (tmp_path / "2.csv").write_text("v\n1.5\n")
    assert "reads the column 'v' as" in cli(*refresh, status=1).stderr
