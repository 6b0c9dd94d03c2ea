"""Raw plans from NumPy, and on the columns of files."""

import array
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Kernel
from support import DOCS, cli, refused

DEMAND = DOCS / "examples/demand.mlir"
ROWS = 5003


def fold(kind, element, name="p"):
    """Returns a plan that folds `v` by `k`, into `n` groups."""
    lane = f"!fold.lane<{element}>"
    value, types, state = (
        ("", "", kind) if kind == "scatter" else ("%v", f": {lane}", f"{kind}, {element}")
    )
    return f"""fold.plan @{name}(%k: !fold.lane<si64>, %v: {lane}, %n: i64, %rows: !fold.extent) {{
      %by = fold.lane %k groups %n : !fold.lane<si64>
      %s = fold.group {kind} {value} by %by over %rows {types}
      fold.return %s : !fold.state<{state}>
    }}"""


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    return {
        "product": random.integers(0, 60, ROWS, dtype="u4"),
        "units": random.integers(-9, 99, ROWS, dtype="i4"),
        "price": random.random(ROWS) * 20,
        "returned": random.random(ROWS) < 0.1,
        "category": random.integers(0, 4, 50, dtype="u1"),
        "floor": 7,
    }


def demand(product, units, price, returned, category, floor):
    kept = (product < len(category)) & (price >= floor) & ~returned
    return np.bincount(category[product[kept]], units[kept], 4)[:3].tolist()


def test_a_range_is_the_extent_of_its_rows():
    kernel, keys = Kernel(fold("sum", "si32")), np.zeros(5, "i8")
    [sums] = kernel.run(k=keys, v=10 ** np.arange(5, dtype="i4"), n=1, rows=range(2, 4))
    assert sums.tolist() == [1100]


def test_threads_fold_extents_that_merge(orders):
    kernel = pickle.loads(pickle.dumps(Kernel(DEMAND.read_text())))
    cuts = [(0, 1), (1, 1), (1, 2999), (2999, ROWS)]
    with ThreadPoolExecutor() as pool:
        [total], *rest = pool.map(lambda rows: kernel.run(**orders, rows=rows), cuts)
    for [part] in rest:
        kernel.merge(0, total, part)
    assert total.tolist() == kernel.run(**orders)[0].tolist() == demand(**orders)
    assert repr(kernel).endswith("floor, rows) -> sum_sym>")


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("rows", [0, 1, ROWS])
def test_fields_of_records_are_lanes(orders, align, rows):
    fields = {"returned": "?", "product": "u4", "price": "f8", "units": "i4"}
    records = np.zeros(rows, np.dtype(list(fields.items()), align=align))
    for name in fields:
        records[name] = orders[name][:rows]
    lanes = orders | {name: records[name] for name in fields}
    lanes["category"] = np.repeat(orders["category"], 1000)[::1000]
    kernel = Kernel(DEMAND.read_text())
    assert kernel.finalize(0, kernel.run(**lanes)[0]).filled(0).tolist() == demand(**lanes)


def test_any_buffer_is_a_lane_and_none_is_copied():
    kernel = Kernel(fold("sum", "ui8"))
    keys = array.array("q", [1, 0, 1])
    assert kernel.run(k=keys, v=b"\1\2\4", n=2)[0].tolist() == [2, 5]
    keys, values = np.zeros(10**6, "i8"), np.ones((10**6, 3), "u1")[:, 1]
    tracemalloc.start()
    [sink] = kernel.run(k=keys, v=values, n=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sink.tolist() == [10**6]
    assert peak < 10**5


def test_a_call_releases_the_gil():
    kernel = Kernel(
        """fold.plan @p(%rows: !fold.extent) {
          %row = fold.row_number
          %s = fold.group bit_xor %row over %rows : !fold.lane<ui64>
          fold.return %s : !fold.state<bit_xor, ui64>
        }"""
    )
    # With no switches of its own, only a release lets this thread go on.
    events = []
    worker = threading.Thread(target=lambda: events.append(kernel.run(rows=(0, 2**30))))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        events.append("meanwhile")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert isinstance(events[0], str)


def test_sinks_have_a_row_for_each_group():
    keys, values = np.array([0, 2, 2, 2]), np.array([7, -5, -5, 2**62])
    kernel = Kernel(fold("min", "si64"))
    [sink] = kernel.run(k=keys, v=values, n=3)
    assert sink.shape == (3, 2)
    assert kernel.finalize(0, sink).tolist() == [7, None, -5]
    kernel = Kernel(fold("runs", "si64"))
    assert kernel.finalize(0, kernel.run(k=keys, v=values, n=3)[0]).tolist() == [1, 0, 2]


def test_masks_are_booleans():
    kernel, keys = Kernel(fold("scatter", "si64")), np.array([69, 3, 70, -1])
    [first], [rest] = (kernel.run(k=keys, v=keys, n=70, rows=r) for r in [(0, 1), (1, 4)])
    kernel.merge(0, first, rest)
    assert (first.shape, np.flatnonzero(first).tolist()) == ((70,), [3, 69])

    kernel = Kernel(
        """fold.plan @p(%self: !fold.mask, %rows: !fold.extent) {
          %other = fold.not %self
          %kept = fold.keep %other over %rows
          %any = fold.group any %self over %rows : !fold.mask
          fold.return %kept, %any : !fold.output<!fold.mask>, !fold.state<any>
        }"""
    )
    kept, first = kernel.run(self=np.array([False, False, True]), rows=(1, 2))
    kernel.merge(1, first, kernel.run(self=np.array([True]))[1])
    assert (kept.tolist(), kernel.finalize(1, first).tolist()) == ([False, True, False], [True])
    with refused("ExtentUnsupported", "row by row"):
        kernel.merge(0, kept, kept.copy())


@pytest.mark.parametrize(
    ("change", "code", "naming"),
    [
        ({"units": np.zeros(ROWS)}, "TypeMismatch", "int32 values for argument 'units'"),
        ({"units": np.zeros(ROWS, ">i4")}, "TypeMismatch", ">i4"),
        ({"units": [1] * ROWS}, "TypeMismatch", "a buffer"),
        ({"units": np.ma.masked_all(ROWS, "i4")}, "TypeMismatch", "masked"),
        ({"units": np.zeros((ROWS, 1), "i4")}, "LengthMismatch", "one dimension"),
        ({"units": np.zeros(3, "i4")}, "LengthMismatch", "'units'"),
        ({"units": np.zeros(ROWS, "i4")[::-1]}, "InvalidArgument", "ascending"),
        ({"returned": np.zeros(ROWS, "u1")}, "TypeMismatch", "bool"),
        ({"floor": "7"}, "TypeMismatch", "a number"),
        ({"floor": 10**400}, "InvalidArgument", "64 bits"),
        ({"rows": 5}, "TypeMismatch", "(lo, hi)"),
        ({"rows": (1.0, 3)}, "TypeMismatch", "got (1.0, 3)"),
        ({"rows": range(0, 4, 2)}, "TypeMismatch", "adjacent rows"),
        ({"rows": (-1, 5)}, "ExtentOutOfRange", "-1"),
        ({"rows": (0, ROWS + 1)}, "ExtentOutOfRange", str(ROWS)),
        ({"flor": 1}, "InvalidArgument", "'flor'"),
    ],
)
def test_a_wrong_argument_is_named(orders, change, code, naming):
    with refused(code, naming):
        Kernel(DEMAND.read_text()).run(**orders | change)


def test_other_refusals():
    kernel, keys = Kernel(fold("sum", "si64")), np.arange(3)
    for groups, code in [(0, "InvalidArgument"), (2**63, "InvalidArgument"), (1.0, "TypeMismatch")]:
        with refused(code, "'n'"):
            kernel.run(k=keys, v=keys, n=groups)
    with refused("InvalidArgument", "argument 'v'"):
        kernel.run(k=keys, n=3)
    [sink] = kernel.run(k=keys, v=keys, n=3)
    frozen = np.frombuffer(sink.tobytes(), "i8")
    for output, into, naming in [
        (-1, sink, "output"),
        (0, frozen, "writable"),
        (0, sink, "overlap"),
    ]:
        with refused("InvalidArgument", naming):
            kernel.merge(output, into, sink)
    with refused("InvalidPlan", "raw plan"):
        Kernel((DOCS / "examples/routes.mlir").read_text())
    with pytest.warns(UserWarning, match="count twice"):
        Kernel(
            fold("sum", "si8").replace(
                "fold.return %s", "%t = fold.merge %s, %s : !fold.state<sum, si8> fold.return %t"
            )
        )


#
# segfold run
#


def test_lanes_come_from_the_columns_of_any_files(tmp_path, orders):
    lanes = {name: orders[name] for name in ("product", "units", "price", "returned")}
    facts = pa.table(lanes).rename_columns(["Product", "quantity", "price", "returned"])
    (tmp_path / "orders").mkdir()
    for part in range(2):
        pq.write_table(facts.slice(3000 * part, 3000), tmp_path / f"orders/{part}.parquet", 700)
    (tmp_path / "p.csv").write_text(
        "price;category\n" + "".join(f"1;{c}\n" for c in orders["category"])
    )
    command = ["run", DEMAND, "--table", "o=orders", "--table", "p=p.csv", "--param", "floor=7"]

    def run(*more, status=0):
        return cli(*command, *more, cwd=tmp_path, status=status)

    assert "--param units=COLUMN" in run(status=1).stderr
    command += ["--param", "units=quantity"]
    assert "--param price=o.price" in run(status=1).stderr
    command += ["--param", "price=o.price"]
    run("-o", "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["sum_sym"].to_pylist() == demand(**orders)
    assert "one of the inputs" in run("-o", "p.csv", status=1).stderr
    assert "did you mean 'floor'" in run("--param", "flor=1", status=1).stderr
    assert "no --save" in run("--save", "s", status=2).stderr


@pytest.mark.parametrize(
    ("kind", "element", "text", "groups", "want"),
    [
        ("sum", "si8", "k,v\n", 1, "index,sum\n0,0\n"),
        ("moments", "f32", "k,v\n0,1\n0,4\n", 1, "moments.x_origin\n0,2,1.5,4.5,1\n"),
        ("power_sums", "si8", "k,v\n0,-3\n", 1, "power_sums.xx.1\n0,1,-3,-1,9,0\n"),
        ("sum", "si8", "k,v\n0,300\n", 1, "SchemaMismatch"),
        ("sum", "si8", "k,v\n0,\n", 1, "no nulls in a raw plan's argument 'v'"),
        ("sum", "si8", "k,v\n0,1\n", 1.5, "expected an integer for argument 'n'"),
        ("sum", "si8", "k,v\n0,1\n", 2**32, "Limit"),
    ],
)
def test_what_a_run_prints(tmp_path, kind, element, text, groups, want):
    (tmp_path / "t.csv").write_text(text)
    command = ["run", "-", "--table", "t=t.csv", "--param", f"n={groups}", "--memory", "100MB"]
    done = cli(*command, input=fold(kind, element), cwd=tmp_path, status="\n" not in want)
    assert want in done.stdout + done.stderr
