"""`segfold compile`: object files that a C program links, with nothing but libc."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest
from segfold import Error, Kernel
from support import DOCS, cli
from test_kernels import DEMAND, demand, fold

# The system's compiler, where there is one, and not the one that built segfold.
CC = shutil.which("gcc", path="/usr/bin") or "clang"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Library:
    """Calls the functions of the plan `@p`, which is linked with libc alone."""

    def __init__(self, folder, plan, *options):
        cli("compile", "-", "-o", "p.o", "--header", "p.h", *options, input=plan)
        run(CC, "-shared", "-nodefaultlibs", "-Wl,--no-undefined", "p.o", "-lc", "-o", "p.so")
        self.functions = ctypes.CDLL(str(folder / "p.so"))

    def __call__(self, name, *arguments):
        """Returns the code and the message. An array stands for its address and its size."""
        words, message = [], ctypes.create_string_buffer(200)
        for x in arguments:
            words += [x.ctypes.data, x.size] if isinstance(x, np.ndarray) else [x]
        words = [ctypes.c_uint64(word) for word in [*words, ctypes.addressof(message), 200]]
        return getattr(self.functions, f"p_{name}")(*words), message.value.decode()


@pytest.mark.parametrize("options", [[], ["--cpu", "native"]])
def test_a_c_program_folds_on_its_own_threads(options):
    cli("compile", DEMAND, "-o", "demand.o", "--header", "demand.h", *options)
    run(CC, "-std=c11", *STRICT, "-I.", DOCS / "examples/shipped.c", "demand.o", "-pthread")
    row = np.arange(100003)
    want = demand(row * 7 % 53, row % 9, row % 41 / 2, row % 11 == 0, np.arange(50) % 3, 10)
    assert run("./a.out") == "".join(f"category {i}: {n:.0f}\n" for i, n in enumerate(want))


def test_the_functions_refuse_what_a_kernel_does(tmp_path):
    plan = fold("sum", "si64")
    call, kernel = Library(tmp_path, plan), Kernel(plan)
    keys, values, sink = np.array([0, 1, 1]), np.array([5, 6, 7]), np.full(4, 9)
    codes = {"InvalidArgument": 2, "ExtentOutOfRange": 7, "LengthMismatch": 9}
    odd = np.zeros(25, "u1")[1:].view("i8")
    for k, n, hi in [(keys[:2], 2, 2), (odd, 2, 3), (keys, -1, 3), (keys, 2, 4)]:
        with pytest.raises(Error) as refusal:
            kernel.run(k=k, v=values, n=n, rows=(0, hi))
        for name in ("run", "accumulate"):
            want = codes[refusal.value.code], str(refusal.value)
            assert call(name, k, values, n, 0, hi, sink) == want
    for arguments, code, naming in [
        (["run", keys, values, 3, 0, 3, sink], 9, "expected 3 groups in output 0, got 2"),
        (["run", 0, 3, values, 2, 0, 3, sink], 2, "null pointer"),
        (["run", sink[1:], values, 2, 0, 3, sink], 2, "overlap"),
        (["seed", 1, sink], 2, "an output below 1, got 1"),
        (["seed", 0, sink[:3]], 9, "2 values for each group"),
        (["merge", 0, sink, sink[:2], 0, 0], 2, "overlap"),
        (["merge", 0, sink, np.zeros(2, "i8"), 0, 0], 9, "groups"),
        (["merge", 0, sink, np.zeros(4, "i8"), np.array([0, 2], "u4")], 2, "the map, got 2"),
        (["merge", 0, sink, np.zeros(4, "i8"), 0, 2], 2, "null pointer"),
    ]:
        got, message = call(*arguments)
        assert (got, naming in message) == (code, True), message
    assert sink.tolist() == [9] * 4

    assert call("seed", 0, sink) == (0, "")
    for lo, hi in [(0, 2), (2, 3)]:
        assert call("accumulate", keys, values, 2, lo, hi, sink) == (0, "")
    assert call("merge", 0, sink, sink.copy(), np.array([1, 1], "u4")) == (0, "")
    assert sink.tolist() == [5, 0, 31, 0]


def test_a_plan_with_many_arguments_is_checked_alike(tmp_path):
    """Its checks are not optimized."""
    lane, state, many = "!fold.lane<si64>", "!fold.state<sum, si64>", range(20)
    plan = f"""fold.plan @p({"".join(f"%v{i}: {lane}, " for i in many)}%rows: !fold.extent) {{
      {" ".join(f"%s{i} = fold.group sum %v{i} over %rows : {lane}" for i in many)}
      fold.return {", ".join(f"%s{i}" for i in many)} : {", ".join([state] * len(many))}
    }}"""
    call, kernel = Library(tmp_path, plan), Kernel(plan)
    lanes = {f"v{i}": np.full(3, i) for i in many}
    sinks = np.ones((len(many), 2), "i8")
    assert call("run", *lanes.values(), 0, 3, *sinks) == (0, "")
    assert call("merge", 19, sinks[19], sinks[0], 0, 0) == (0, "")
    assert sinks.tolist() == [[3 * i, 0] for i in many] == np.vstack(kernel.run(**lanes)).tolist()
    assert "overlap" in call("run", *lanes.values(), 0, 3, *sinks[:-1], sinks[7])[1]
    lanes["v19"] = np.arange(2)
    with pytest.raises(Error, match="3 rows in argument 'v19'") as refusal:
        kernel.run(**lanes)
    assert call("run", *lanes.values(), 0, 2, *sinks)[1] == str(refusal.value)


def test_what_libc_lacks_is_in_the_object(tmp_path):
    """The JIT takes these from libm, and from the compiler's library."""
    f32, f64, i64, wide = (f"!fold.lane<{t}>" for t in ("f32", "f64", "si64", "si128"))
    plan = f"""fold.plan @p(%x: {f64}, %y: {f64}, %rows: !fold.extent) {{
      %rest = fold.rem %x, %y : {f64}
      %a = fold.cast %x : {f64} to {f32}
      %b = fold.cast %y : {f64} to {f32}
      %short = fold.rem %a, %b : {f32}
      %widened = fold.cast %short : {f32} to {f64}
      %whole = fold.cast %a : {f32} to {i64}
      %rounded = fold.cast %whole : {i64} to {f64}
      %m = fold.cast %x : {f64} to {wide}
      %n = fold.cast %y : {f64} to {wide}
      %q = fold.div %m, %n : {wide}
      %r = fold.rem %m, %n : {wide}
      %quotient = fold.cast %q : {wide} to {f64}
      %remainder = fold.cast %r : {wide} to {f64}
      %0 = fold.map %rest over %rows : {f64}
      %1 = fold.map %widened over %rows : {f64}
      %2 = fold.map %rounded over %rows : {f64}
      %3 = fold.map %quotient over %rows : {f64}
      %4 = fold.map %remainder over %rows : {f64}
      fold.return %0, %1, %2, %3, %4 : {", ".join([f"!fold.output<{f64}>"] * 5)}
    }}"""
    random = np.random.default_rng(0)
    edges = [0, 0.5, 1.5, 2.5, 3, 2**52 + 1, 2.0**100, 1e308, 5e-324, np.inf, np.nan]
    numbers = np.array([*edges, *(random.random(40) * 10.0 ** random.integers(-3, 38, 40))])
    x, y = (grid.ravel() for grid in np.meshgrid(*[np.append(numbers, -numbers)] * 2))
    outputs = [np.zeros_like(x) for _ in range(5)]
    assert Library(tmp_path, plan)("run", x, y, 0, len(x), *outputs) == (0, "")
    for got, want in zip(outputs, Kernel(plan).run(x=x, y=y), strict=True):
        np.testing.assert_array_equal(got, want)
        assert (np.signbit(got) == np.signbit(want))[got == got].all()


def test_any_names_give_a_header_that_compiles(tmp_path):
    names = ["int", "class", "message", "output0", "x", "x", "*/ %n\\0A\\00", "9"]
    arguments = "".join(f'%a{i}: !fold.lane<si8> as "{name}", ' for i, name in enumerate(names))
    plan = f"""fold.plan @p({arguments}%r: !fold.extent) {{
      %s = fold.map %a6 over %r : !fold.lane<si8>
      fold.return %s : !fold.output<!fold.lane<si8>>
    }}"""
    call = Library(tmp_path, plan)
    assert "'*/ %n\\0A\\00'" in call("run", *[0, 0] * 6, 0, 1, 0, 0, 0, 1, 0, 1)[1]
    assert call("seed", 0, 0, 0)[0] == 8
    # Two plans link together.
    cli("compile", "-", "-o", "q.o", "--header", "q.h", input=fold("scatter", "f32", "q"))
    (tmp_path / "main.c").write_text(
        '#include "p.h"\n#include "q.h"\n'
        "int main(void) { return q_seed(1, NULL, 0, NULL, 9) != Q_INVALID_ARGUMENT; }\n"
    )
    for compiler in ([CC, "-std=c99"], ["clang++", "-xc++"]):
        run(*compiler, *STRICT, "main.c", "-xnone", "p.o", "q.o")
        run("./a.out")


def test_what_cannot_be_compiled(tmp_path):
    (tmp_path / "k.mlir").write_text(plan := fold("sum", "si8"))
    for text, options, naming in [
        (fold("sum", "si8", '"a b"'), [], "names of C functions"),
        ((DOCS / "examples/routes.mlir").read_text(), [], "expected a raw plan"),
        (plan.replace("by %by", "by %bye"), [], "-:3:"),
        (plan, ["--cpu", "abacus"], "abacus"),
        (plan, ["--header", "./k.o"], "three files"),
    ]:
        assert naming in cli("compile", "-", "-o", "k.o", *options, input=text, status=1).stderr
    cli("compile", "k.mlir", "-o", "k.mlir", status=1)
    assert [file.read_text() for file in tmp_path.iterdir()] == [plan]
