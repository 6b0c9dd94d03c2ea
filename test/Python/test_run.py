"""`segfold run`, on the plans in the manual."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DOCS, assert_rows, cli, duck

ROUTES = DOCS / "examples" / "routes.mlir"
BY_ROUTE = "SELECT origin, dest, count(*), sum(arr_delay) FROM flights GROUP BY ALL ORDER BY ALL"


@pytest.fixture(scope="module")
def flights():
    random, n = np.random.default_rng(7), 150_000

    def pick(labels):
        return pa.array(labels).take(random.integers(0, len(labels), n))

    def delays():
        return pa.array(random.integers(-60, 900, n), mask=random.random(n) < 0.05)

    return pa.table(
        {
            "origin": pick(["A", "B", None]),
            "dest": pick([f"port {i}" for i in range(90)]),
            "carrier": pick(["x", "y", "z", "unknown", None]),
            "arr_delay": delays(),
            "dep_delay": delays(),
        }
    )


@pytest.fixture(scope="module")
def files(flights, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flights")
    pq.write_table(flights, folder / "f.parquet", row_group_size=40_000)
    with pa.ipc.new_file(folder / "f.arrow", flights.schema) as file:
        file.write_table(flights, max_chunksize=70_001)
    with pa.ipc.new_stream(folder / "f.arrows", flights.schema) as stream:
        stream.write_table(flights, max_chunksize=999)
    return folder


def run(tmp_path, *args):
    cli("run", *args, "-o", tmp_path / "out.parquet")
    return pq.read_table(tmp_path / "out.parquet")


@pytest.mark.parametrize("name", ["f.parquet", "f.arrow", "f.arrows"])
@pytest.mark.parametrize("extent", [None, (39_999, 140_003), (5, 5)])
def test_a_pair_of_text_keys(flights, files, tmp_path, name, extent):
    lo, hi = extent or (0, len(flights))
    options = ["--extent", f"{lo}:{hi}"] if extent else ["--threads", 3]
    got = run(tmp_path, ROUTES, "--table", f"flights={files / name}", *options)
    assert_rows(got, duck(BY_ROUTE, {"flights": flights[lo:hi]}), ordered=True)


def test_a_key_through_a_link(flights, files, tmp_path):
    airlines = pa.table({"carrier": ["z", "y", "x", "w"], "name": ["Z", "XY", "XY", "W"]})
    pq.write_table(airlines, tmp_path / "a.parquet")
    tables = ["--table", f"flights={files}/f.parquet", "--table", f"airlines={tmp_path}/a.parquet"]
    query = """SELECT name, max(dep_delay) FROM flights JOIN airlines USING (carrier)
               WHERE dep_delay > 15 GROUP BY name"""
    got = run(tmp_path, DOCS / "examples" / "airlines.mlir", *tables)
    assert_rows(got, duck(query, {"flights": flights, "airlines": airlines}))


@pytest.mark.parametrize(
    ("stage", "text"),
    [("plan", "fold.pair"), ("vector", "scf.for"), ("llvm", "@segfold_rt_"), ("asm", "popcnt")],
)
def test_emit(stage, text):
    assert text in cli("run", ROUTES, "--emit", stage, "--cpu", "x86-64-v3").stdout


def test_a_cpu_that_this_machine_lacks_is_emitted_for_and_not_run():
    # No CPU has both this one's XOP and AVX-512.
    cpu = "x86-64-v4" if " xop" in Path("/proc/cpuinfo").read_text() else "bdver2"
    query = ["sql", f"SELECT max(size) FROM '{DOCS}/examples/trades.csv'", "--cpu", cpu]
    assert "%ymm" in cli(*query, "--emit", "asm").stdout
    assert "this machine lacks" in cli(*query, status=1).stderr


def test_timing(files):
    timing = cli("run", ROUTES, "--table", f"flights={files}/f.parquet", "--timing").stderr
    assert {"compile", "fold", "finalize"} <= {line.split()[0] for line in timing.splitlines()}


def chain(length, last="fold.not %x0"):
    steps = "".join(f"%x{i + 1} = fold.not %x{i}\n" for i in range(length))
    return f"""fold.plan @p(%t: !fold.table) {{
      %x0 = fold.column %t["x"] : !fold.mask
      {steps} %last = {last}
      %count = fold.group count where %last
      %n = fold.finalize %count : !fold.state<count> -> !fold.lane<si64>
      fold.result "n" = %n : !fold.lane<si64>
    }}"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fold.plan @p(%t: !fold.table) {\n  %n = fold.grope\n}", "InvalidPlan: -:2:8"),
        ("[" * 10_000, "Limit"),
        (chain(1_001), "Limit"),
        (
            chain(1, 'fold.call "is past the limits"(%x0) : (!fold.mask) -> !fold.mask'),
            "InvalidPlan",
        ),
        ("", "expected exactly one 'fold.plan'"),
    ],
    ids=["unknown op", "deep", "long", "quoting a limit", "empty"],
)
def test_malformed_plans(text, message):
    assert message in cli("run", "-", input=text, status=1).stderr
