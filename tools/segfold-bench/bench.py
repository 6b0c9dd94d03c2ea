"""Times segfold beside DuckDB and Polars, and prints a Markdown table for each suite.

`raw` instead runs the raw kernels beside hand-written loops; `raw --help` lists its options.
"""

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import report


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    vectors = "AVX-512" if "avx512vl" in cpu["flags"] else "AVX2"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{cpu['model name']} (family {cpu['cpu family']}, model {cpu['model']}), {vectors}, "
        f"{len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB"
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tools/dev bench", description=__doc__)
    suites = "grid, shapes, sparse, h2o, tpch, groups, statistics, fsum, files, stars, urls"
    suites += ", skipping, text, cold, store, compiling, threads, serial, spill, memory"
    parser.add_argument("suite", nargs="*", help=f"{suites}; default all")
    parser.add_argument("--cell", default="", metavar="REGEX", help="only cells that this finds")
    parser.add_argument("--threads", type=int, default=1, help="for every system; default 1")
    parser.add_argument("--rounds", type=int, default=3, help="after the first; default 3")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument(
        "--newest", action="store_true", help="also install and run the newest peers, and chDB"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write an SVG chart")
    return parser


def main() -> None:
    if sys.argv[1:2] == ["raw"]:
        print(f"- Machine: {describe_machine()}")
        print(f"- Options: {' '.join(sys.argv[1:])}", flush=True)
        os.execvp("segfold-bench", ["segfold-bench", *sys.argv[2:]])
    parser = make_parser()
    options = parser.parse_args()
    if min(options.threads, options.rounds, options.scale) <= 0:
        parser.error("expected --threads, --rounds and --scale above 0")
    if options.chart and not options.chart.parent.is_dir():
        parser.error(f"expected a folder for the chart at {options.chart.parent}")
    try:
        pattern = re.compile(options.cell)
    except re.error as error:
        parser.error(f"expected a regular expression for --cell: {error}")

    # Polars and Arrow size their thread pools by these when they are imported.
    os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(options.threads)
    os.environ["SEGFOLD_CACHE"] = "off"
    import duckdb
    import newest
    import polars
    import segfold
    import segfold._core
    from holding import Bench
    from suites import SUITES
    from timing import WrongResultError, measure
    from worker import Worker

    if unknown := set(options.suite) - set(SUITES):
        parser.error(f"expected suites among {', '.join(SUITES)}, got {', '.join(unknown)}")
    chosen = {
        suite: list(filter(pattern.search, SUITES[suite])) for suite in options.suite or SUITES
    }
    if not any(chosen.values()):
        parser.error(f"no cell's name matches '{options.cell}'")

    rows_to_repay = segfold._core.exchange_rows_to_repay(0)
    measured: dict[str, report.Lines] = {}
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(options.scale, options.threads, folder)
        print(f"- Machine: {describe_machine()}")
        print(f"- Options: --threads {options.threads} --scale {options.scale:g}")
        versions = f"DuckDB {duckdb.__version__}, Polars {polars.__version__}"
        print(f"- Versions: segfold {segfold.__version__}, {versions}", flush=True)
        if options.newest:
            bench.worker = stack.enter_context(Worker(newest.install()))
            print(f"- Newest: {bench.worker.call(newest.versions)}", flush=True)
        for suite, cells in chosen.items():
            for cell in cells:
                job = SUITES[suite][cell](bench)
                # A warm cell stands for a query that has run often, whatever the rounds.
                segfold._core.exchange_rows_to_repay(0 if job.is_warm else rows_to_repay)
                try:
                    costs = measure(job, options.rounds)
                except WrongResultError as error:
                    sys.exit(f"the results differ in {suite}, {cell}: {error}")
                measured.setdefault(suite, {})[cell] = costs
            if cells:
                print(f"\n{report.format_table(suite, measured[suite])}", flush=True)
    if options.chart:
        options.chart.write_text(report.draw(measured))


if __name__ == "__main__":
    try:
        main()
    except (ChildProcessError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
