"""Runs the main job from each kind of package, in a folder outside the checkout.

It needs PyPI, and `unshare` with user namespaces. The git URL holds only what is committed.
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
sys.path.append(str(ROOT / "test/Python"))
import object_store  # noqa: E402

QUERY = "SELECT sym, max(size) AS n FROM t GROUP BY sym ORDER BY sym"
REPORT = "ASH: 250\nOAK: 120\n"
# Each of these takes a bundled library or the bundled zones.
FUNCTIONS = """SELECT regexp_extract(lower(s), '[a-z]+') AS s, hour(ts) AS hour, ts
    FROM 'paris.parquet'"""
# Both copies of Arrow, of the C++ library and of the S3 client work, whichever comes first.
BESIDE_PYARROW = f"""
import sys
__import__(sys.argv[1])
import pyarrow as pa, pyarrow.csv, pyarrow.fs, pyarrow.parquet as pq, segfold
moment = pa.array([0], pa.timestamp("s", "Europe/Paris"))
pq.write_table(pa.table({{"s": ["\\u00c9LAN"], "ts": moment}}), "paris.parquet")
print(segfold.sql({FUNCTIONS!r}).drop_columns("ts").to_pylist())
trades = {{"t": pyarrow.csv.read_csv("examples/trades.csv")}}
segfold.Plan.from_sql({QUERY!r}, trades).fold(trades).save("s3://states/s")
print(segfold.State.load("s3://states/s").finalize().to_pydict())
print(pyarrow.fs.S3FileSystem(region="us-east-1", endpoint_override="127.0.0.1:9").region)
"""
# Covers each folder before the `--` with an empty one, and runs what follows.
HIDE = (
    """while [ "$1" != -- ]; do mount -t tmpfs none "$1" || exit; shift; done; shift; exec "$@" """
)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{shlex.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def expect(what, printed, wanted):
    if wanted not in printed:
        sys.exit(f"{what}: expected {wanted!r} in {printed!r}")
    print(f"ok: {what}", flush=True)


class Elsewhere:
    """Runs commands as on a machine with no toolchain, no checkout and no time zones."""

    def __init__(self, build, port, certificate):
        hidden = [Path(sys.prefix), build, ROOT, Path("/usr/share/zoneinfo")]
        self.hidden = [folder for folder in hidden if folder.is_dir()]
        self.settings = object_store.SETTINGS | {
            "PATH": os.defpath,
            "SEGFOLD_CACHE": "off",
            "AWS_ENDPOINT_URL": f"https://127.0.0.1:{port}",
            "AWS_CA_BUNDLE": str(certificate),
        }

    def __call__(self, *command):
        hide = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "sh", *self.hidden, "--"]
        return run(*hide, *command, env=self.settings)


def check_command(what, prefix, runner):
    segfold, store = prefix / "bin/segfold", f"{prefix.name}.store"
    runner(segfold, "append", store, "examples/trades.csv")
    printed = runner(segfold, "sql", QUERY, "--table", f"t={store}", "--refresh", f"{store}.state")
    expect(what, printed, "sym,n\nASH,250\nOAK,120\n")


def check_bundle(what, prefix, elsewhere):
    check_command(what, prefix, elsewhere)
    elsewhere(prefix / "bin/segfold", "sql", FUNCTIONS, "-o", "s3://states/result.parquet")
    printed = elsewhere(prefix / "bin/segfold", "sql", "SELECT * FROM 's3://states/result.parquet'")
    expect(f"{what}: text, zones and HTTPS", printed, "lan,1,1970-01-01 01:00:00.000+0100")
    licences = [str(file) for file in prefix.rglob("bundled/*/*")]
    for package in ("libarrow", "llvmdev", "libstdcxx", "openssl", "tzdata"):
        if not any(f"/bundled/{package}/" in file for file in licences):
            sys.exit(f"{what}: expected the licence of {package}")


def check_hosts(prefix, runner):
    """Builds the examples with the toolchain."""
    host = Path(f"{prefix.name}.host")
    run("cmake", "-GNinja", "-S", "examples", "-B", host, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", host)
    expect("find_package, raw plans", run(host / "raw_threads"), "shop 2: ")
    expect("find_package, Arrow", run(host / "arrow_table"), "ASH: 175\nOAK: 120\n")
    expect("find_package, C", runner(host / "report", "examples/trades.csv"), REPORT)
    expect("find_program, a compiled plan", runner(host / "shipped"), "category 2: ")
    passes = "--pass-pipeline=builtin.module(fold.plan(hide-rows),fold-to-llvm)"
    lowered = run(host / "mlir_tool", "examples/demand.mlir", passes)
    expect("find_package, MLIR", lowered, "llvm.func @demand.accumulate")

    os.environ["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "segfold"))
    run(os.environ.get("CC", "cc"), "examples/report.c", *flags, f"-Wl,-rpath,{prefix}/lib")
    expect("pkg-config", runner("./a.out", "examples/trades.csv"), REPORT)


def check_python(name, python, requirements, elsewhere):
    run(python, "-m", "venv", venv := Path(name).absolute())
    run(venv / "bin/pip", "install", *requirements, "pandas")
    python = venv / "bin/python"
    versions = (
        "import sys, pyarrow; print(sys.version.split()[0], 'and pyarrow', pyarrow.__version__)"
    )
    what = f"{name} on Python {run(python, '-c', versions).strip()}"
    expect(what, elsewhere(python, "examples/demo.py"), "read 250,000 of")
    for first in ("pyarrow.fs", "segfold._core"):
        printed = elsewhere(python, "-c", BESIDE_PYARROW, first)
        wanted = "[{'s': 'lan', 'hour': 1}]\n{'sym': ['ASH', 'OAK'], 'n': [250, 120]}\nus-east-1\n"
        expect(f"{name}, with {first} imported first", printed, wanted)
    check_bundle(f"{name}, its command", venv, elsewhere)


def check_packages(options, elsewhere):
    oldest, newest = options.pythons
    check_python("wheel-oldest", oldest, [options.wheel, "pyarrow==16.0.0"], elsewhere)
    check_python("wheel-newest", newest, [options.wheel], elsewhere)
    check_python("wheel-mixed", oldest, [options.wheel], elsewhere)

    run("cpack", "--config", options.build / "CPackConfig.cmake", "-B", "packed")
    run("tar", "xf", *Path("packed").glob("*.tar.gz"))
    [archive] = Path.cwd().glob("segfold-*")
    check_bundle("the archive", archive, elsewhere)
    lowered = elsewhere(archive / "bin/segfold-opt", "examples/demand.mlir", "--fold-to-llvm")
    expect("the archive's segfold-opt", lowered, "llvm.func @demand.accumulate")
    check_hosts(archive, elsewhere)

    check_python("git", newest, [f"git+{ROOT.as_uri()}"], elsewhere)


def main():
    def path(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=path)
    parser.add_argument("--wheel", type=path, help="without it, only an installed prefix is tried")
    parser.add_argument("--pythons", type=path, nargs=2, metavar=("OLDEST", "NEWEST"))
    options = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    os.environ["SEGFOLD_CACHE"] = "off"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        here = Path(folder)
        shutil.copytree(ROOT / "docs/examples", "examples")
        if options.wheel:
            certificate = object_store.make_certificate(here / "minio")
            with object_store.run_minio(here / "minio", buckets=["states"]) as port:
                return check_packages(options, Elsewhere(options.build, port, certificate))
        run("cmake", "--install", options.build, "--prefix", "first")
        prefix = (here / "first").rename(here / "moved")
        check_command(
            "the installed command", prefix, lambda *c: run(*c, env={"SEGFOLD_CACHE": "off"})
        )
        check_hosts(prefix, run)


if __name__ == "__main__":
    main()
