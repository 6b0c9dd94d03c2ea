"""The examples for hosts, what the libraries export, and other JITs in the process."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import DOCS

EXAMPLES = DOCS / "examples"
LIBRARIES = Path(shutil.which("segfold")).parents[1] / "lib"
SHOPS = [sum(i % 100 for i in range(shop, 10**6, 3) if i % 100 >= 50) for shop in range(3)]


def run(*command):
    done = subprocess.run(command, cwd=EXAMPLES, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        (["raw_threads"], "".join(f"shop {i}: {total}\n" for i, total in enumerate(SHOPS))),
        (["arrow_table"], "ASH: 175\nOAK: 120\n"),
        (["report", "trades.csv"], "ASH: 250\nOAK: 120\n"),
        (
            [sys.executable, "frames.py"],
            "{'wood': ['hard', 'soft'], 'size': [470, 40]}\n[('hard', 470), ('soft', 40)]\n",
        ),
        (
            [sys.executable, "on_dask.py"],
            "1000 [{'sym': 'ASH', 'size': 499.0}, {'sym': 'OAK', 'size': 500.0}]\n",
        ),
    ],
    ids=["raw_threads", "arrow_table", "report", "frames", "on_dask"],
)
def test_example(command, printed):
    assert run(*command) == printed


def test_a_downstream_tool_lowers_a_plan():
    assert "llvm.call @segfold_rt_fold_segments" in run(
        "mlir_tool", "routes.mlir", "--fold-to-llvm"
    )


@pytest.mark.parametrize("library", ["libsegfold.so", "libsegfold-jit.so"])
def test_a_library_exports_only_what_the_headers_declare(library):
    headers = "".join(path.read_text() for path in (DOCS.parent / "include").glob("*/*.h"))
    declared = set(re.findall(r"\w+", headers)) - {"Impl"}
    listed = run("llvm-nm", "-DCUj", LIBRARIES / library).splitlines()
    names = {re.sub(r"^.* for |[(\[].*", "", line) for line in listed}
    assert {"segfold_kernel_run", "segfold::Engine::compile"} <= names
    assert [name for name in names if not re.fullmatch(r"segfold(_\w+|(::~?\w+)+)", name)] == []
    assert [name for name in names if not set(re.findall(r"\w+", name)) <= declared] == []
    assert ("libarrow" in run("llvm-readelf", "-d", LIBRARIES / library)) == ("jit" not in library)


NEIGHBOURS = """
import importlib, multiprocessing, sys

for name in sys.argv[1:]:
    globals()[name] = importlib.import_module(name)


def fold(least):
    table = pyarrow.table({"v": range(5000)})
    return segfold.sql(f"SELECT sum(v) FROM t WHERE v >= {least}", {"t": table})[0][0].as_py()


if __name__ == "__main__":
    assert fold(0) == sum(range(5000))
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(2) as pool:
            assert pool.map(fold, [0, 7]) == [sum(range(least, 5000)) for least in (0, 7)]
    assert numba.njit(lambda x: x * x)(7) == 49
    assert fold(1) == sum(range(5000))
    for rows in (polars.DataFrame({"v": [1, 2]}), duckdb.sql("SELECT unnest([1, 2]) AS v")):
        assert segfold.sql("SELECT sum(v) FROM t", {"t": rows})[0][0].as_py() == 3
    assert numba.njit(lambda x: x + x)(7) == 14
"""


@pytest.mark.parametrize("order", [1, -1])
def test_beside_other_engines_and_in_worker_processes(order, tmp_path):
    (script := tmp_path / "neighbours.py").write_text(NEIGHBOURS)
    run(sys.executable, script, *["segfold", "numba", "pyarrow", "polars", "duckdb"][::order])
