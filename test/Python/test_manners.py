"""What the package shows people: reprs, docstrings, advice and the progress bar."""

import doctest
import importlib
import inspect
import os
import pty
import subprocess
import sys
import termios

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from segfold import Kernel, Plan, Store, Table
from support import DOCS, ask, cli


def test_reprs_stay_short(tmp_path):
    names = [f"a long\nname {'x' * 100} {i}" for i in range(300)]
    wide = pa.table([[1, 2]] * 300, names)
    plan = Plan.from_sql(
        f"SELECT {', '.join(f'max(v + {i})' for i in range(30))} FROM t",
        {"t": pa.table({"v": [1]})},
    )
    store = Store(tmp_path / "store")
    segments = store.append(pa.table({"k": range(300)}), split_by="k")
    shown = [
        Table(wide),
        Table(names),
        plan,
        plan.fold({"t": pa.table({"v": [1]})}),
        store,
        segments[0],
    ]
    shown += [store.compact(), Kernel((DOCS / "examples/demand.mlir").read_text())]
    classes = filter(inspect.isclass, (getattr(segfold, name) for name in segfold.__all__))
    assert set(map(type, shown)) == set(classes) - {segfold.Error}
    for value in shown:
        assert repr(value).startswith(f"<{type(value).__name__}")
        assert len(repr(value)) < 400
        assert repr(value).isprintable()
    assert repr(shown[0]).endswith(" 4' and 295 more>")
    assert repr(shown[-2]) == "<Report: 300 segments in 1 batch, 0 by column, 0 skipped>"


def test_every_docstring_and_its_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder()
    offered = [getattr(segfold, name) for name in segfold.__all__]
    offered += [importlib.import_module("segfold.dask").fold]
    for value in [segfold, *offered]:
        tests = finder.find(value, globs={"segfold": segfold, "pa": pa, "pq": pq})
        if value not in (segfold.Report, segfold.Segment):
            assert any(test.examples for test in tests), value
        for name, member in vars(value).items() if inspect.isclass(value) else []:
            assert name.startswith("_") or member.__doc__, name
        for test in tests:
            os.chdir(tmp_path)
            os.mkdir(folder := str(len(os.listdir())))
            os.chdir(folder)
            runner.run(test)
    assert not runner.failures


@pytest.mark.parametrize(
    ("text", "python", "flag"),
    [
        ("k;v\na;1,5\n", "csv={'decimal_comma': True}", "--decimal-comma"),
        ('k,v\na,"1,500"\n', "csv={'thousands': True}", "--thousands"),
        ("k,v\na,01/02/2024\n", "csv={'date_order': 'dmy'}", "--date-order dmy"),
        ("k,v\na,1\nTotal,1\n", "csv={'total_row': 'skip'}", "--total-row skip"),
        ("k,v\n\u00e9,1\n", "csv={'encoding': NAME}", "--encoding"),
        ("k,v\na,1\nb,2\nc,3,4\n", "csv={'delimiter': C}", "--delimiter"),
        ('k,v\n"12\\" pipe",1\n', "csv={'escape': '\\\\'}", "--escape '\\'"),
        ("1,2\n3,4\n", "csv={'header': False}", "--no-header"),
        ("k,v\n--type,01/02/2024\n", "csv={'types': {'v': 'text'}}", "--type v=text"),
    ],
)
def test_advice_names_the_callers_options(tmp_path, text, python, flag):
    (file := tmp_path / "t.csv").write_bytes(text.encode("latin1"))
    query = "SELECT k, max(v) FROM t GROUP BY k"
    with pytest.raises(segfold.Error) as caught:
        ask(query, file)
    assert python in str(caught.value)
    assert " --" not in str(caught.value)
    assert flag in cli("sql", query, "--table", f"t={file}", status=1).stderr


# The call goes on until the timer interrupts it.
LONG_CALL = """
import multiprocessing, signal, sys, segfold
plan = segfold.Plan.from_sql("SELECT sum(v) FROM t", {{"t": "0.parquet"}})
{}
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 3)
try:
    plan.run({{"t": "*.parquet"}}, threads=1)
except KeyboardInterrupt:
    multiprocessing.set_start_method("spawn")
print("the end", end="", file=sys.stderr)
"""


@pytest.mark.parametrize(
    ("is_terminal", "setting", "shows"),
    [
        (True, "", True),
        (True, "segfold.set_progress(False)", False),
        (False, "", False),
        (False, "segfold.set_progress(True)", True),
    ],
)
def test_the_progress_bar(tmp_path, is_terminal, setting, shows):
    pq.write_table(pa.table({"v": pa.array(range(2_000_000))}), tmp_path / "0.parquet")
    for i in range(1, 5000):
        (tmp_path / f"{i}.parquet").hardlink_to(tmp_path / "0.parquet")
    ours, theirs = pty.openpty() if is_terminal else os.pipe()
    if is_terminal:
        termios.tcsetwinsize(theirs, (24, 100))
    subprocess.run(
        [sys.executable, "-c", LONG_CALL.format(setting)], cwd=tmp_path, stderr=theirs, check=True
    )
    shown = b""
    while not shown.endswith(b"the end"):
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    if shows:
        assert b"/10.0G [" in shown
        assert shown.endswith(b"  \rthe end")
    else:
        assert shown == b"the end"
