"""Runs the main job from each kind of package, in a folder outside the checkout.

It needs PyPI, for the wheel's pyarrow. The sdist and the git URL hold only what is committed.
"""

import argparse
import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
QUERY = "SELECT sym, max(size) AS n FROM t GROUP BY sym ORDER BY sym"
REPORT = "ASH: 250\nOAK: 120\n"
HOUR_IN_PARIS = """
import pyarrow as pa, segfold
table = pa.table({"ts": pa.array([0], pa.timestamp("s", "Europe/Paris"))})
print(segfold.sql("SELECT max(hour(ts)) FROM t", {"t": table})[0].to_pylist())
"""
# The wheel brings the libraries of both functions.
TEXT = """
import pyarrow as pa, segfold
query = "SELECT regexp_extract(lower(s), '[a-z]+') FROM t"
print(segfold.sql(query, {"t": pa.table({"s": ["\\u00c9LAN"]})})[0].to_pylist())
"""
# No variable helps a package to run, and the user's kernel cache is left alone.
BARE = {"SEGFOLD_CACHE": "off"}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{shlex.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def expect(what, printed, wanted):
    if wanted not in printed:
        sys.exit(f"{what}: expected {wanted!r} in {printed!r}")
    print(f"ok: {what}", flush=True)


def check_command(what, prefix):
    segfold, store = prefix / "bin/segfold", f"{prefix.name}.store"
    run(segfold, "append", store, "examples/trades.csv", env=BARE)
    printed = run(
        segfold, "sql", QUERY, "--table", f"t={store}", "--refresh", f"{store}.state", env=BARE
    )
    expect(what, printed, "sym,n\nASH,250\nOAK,120\n")


def check_prefix(prefix):
    check_command("the installed command", prefix)
    run("cmake", "-GNinja", "-S", "examples", "-B", "host", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "host")
    expect("find_package, raw plans", run("host/raw_threads"), "shop 2: ")
    expect("find_package, Arrow", run("host/arrow_table"), "ASH: 175\nOAK: 120\n")
    expect("find_package, C", run("host/report", "examples/trades.csv"), REPORT)
    expect("find_program, a compiled plan", run("host/shipped"), "category 2: ")
    passes = "--pass-pipeline=builtin.module(fold.plan(hide-rows),fold-to-llvm)"
    lowered = run("host/mlir_tool", "examples/demand.mlir", passes)
    expect("find_package, MLIR", lowered, "llvm.func @demand.accumulate")

    os.environ["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "segfold"))
    run(os.environ.get("CC", "cc"), "examples/report.c", *flags, f"-Wl,-rpath,{prefix}/lib")
    expect("pkg-config", run("./a.out", "examples/trades.csv"), REPORT)


def check_python(what, package):
    shutil.rmtree("venv", ignore_errors=True)
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", package, "pandas")
    expect(what, run("venv/bin/python", "examples/demo.py", env=BARE), "read 250,000 of")
    expect(f"{what}, time zones", run("venv/bin/python", "-c", HOUR_IN_PARIS, env=BARE), "[1]")
    expect(f"{what}, text", run("venv/bin/python", "-c", TEXT, env=BARE), "['lan']")


@contextlib.contextmanager
def moved_away(folder):
    away = folder.rename(folder.with_name(folder.name + ".away"))
    try:
        yield
    finally:
        away.rename(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--prefix-only", action="store_true", help="and leave the build in place")
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        here = Path(folder)
        shutil.copytree(ROOT / "docs/examples", "examples")
        run("cmake", "--install", build, "--prefix", "first")
        prefix = (here / "first").rename(here / "moved")
        if options.prefix_only:
            return check_prefix(prefix)
        run("cpack", "--config", build / "CPackConfig.cmake", "-B", "packed")
        with moved_away(build):
            check_prefix(prefix)
            run("tar", "xf", *Path("packed").glob("*.tar.gz"))
            check_command("the archive", *here.glob("segfold-*"))
            run("git", "clone", ROOT, "source")
            # This builds the wheel from the sdist.
            run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source")
            check_python("the wheel", *Path("dist").glob("*.whl"))
            check_python("pip install from git", f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    main()
