"""Times segfold beside DuckDB and Polars, and prints a Markdown table for each suite.

`raw` instead runs the raw kernels beside hand-written loops; `raw --help` lists its options.
"""

import argparse
import os
import statistics
import sys
import time
from typing import Any

type Line = tuple[str, dict[str, float]]


def measure(cell: Any, rounds: int) -> dict[str, float]:
    """Returns each system's best seconds. They take turns, so that noise falls on all of them."""
    from systems import check

    best: dict[str, float] = {}
    for turn in range(rounds + 1):
        results = {}
        # A system that takes seconds gains little from being warm.
        for system, run in cell.runs.items():
            if best.get(system, 0) < 3:
                start = time.perf_counter()
                results[system] = run()
                best[system] = min(time.perf_counter() - start, best.get(system, float("inf")))
        if not turn and cell.keys >= 0:
            check(cell, results)
    return best


def speedup(times: dict[str, float]) -> float:
    ours, *others = times.values()
    return min(others) / ours


def draw(suites: dict[str, list[Line]], path: str) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 1 + 0.18 * sum(map(len, suites.values()))))
    for suite, lines in suites.items():
        names = [f"{suite}: {name}" for name, _ in lines]
        axes.barh(names, [speedup(times) - 1 for _, times in lines], left=1)
    axes.set_xscale("log")
    axes.set_xlabel("segfold's speed over the best other system's")
    axes.axvline(1, color="black")
    axes.tick_params(labelsize=8)
    axes.margins(y=0.01)
    axes.invert_yaxis()
    figure.savefig(path, bbox_inches="tight", metadata={"Date": None, "Creator": None})


def main() -> None:
    if sys.argv[1:2] == ["raw"]:
        os.execvp("segfold-bench", ["segfold-bench", *sys.argv[2:]])
    parser = argparse.ArgumentParser("tools/dev bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help="grid, shapes, h2o, tpch, cold, store, compiling")
    parser.add_argument("--cell", default="", help="only cells whose name holds this text")
    parser.add_argument("--threads", type=int, default=1, help="for every system; default 1")
    parser.add_argument("--rounds", type=int, default=3, help="after the first; default 3")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--chart", help="write a chart to this file")
    options = parser.parse_args()
    # Polars reads this when it is imported.
    os.environ["POLARS_MAX_THREADS"] = str(options.threads)
    from suites import SUITES

    if unknown := set(options.suite) - set(SUITES):
        parser.error(f"expected suites among {', '.join(SUITES)}, got {', '.join(unknown)}")
    measured: dict[str, list[Line]] = {}
    for suite in options.suite or SUITES:
        print(f"\n| {suite} | segfold, ms | others, ms | speed over the best |")
        print("| --- | ---: | --- | ---: |")
        for cell in SUITES[suite](options.scale, options.threads):
            if options.cell not in cell.name:
                continue
            times = measure(cell, options.rounds)
            measured.setdefault(suite, []).append((cell.name, times))
            (_, ours), *rest = times.items()
            others = ", ".join(f"{system} {1000 * seconds:.0f}" for system, seconds in rest)
            print(
                f"| {cell.name} | {1000 * ours:.1f} | {others} | {speedup(times):.1f} |", flush=True
            )
        if len(lines := measured.get(suite, [])) > 2:
            mean = statistics.geometric_mean(speedup(times) for _, times in lines)
            print(f"| geometric mean | | | {mean:.1f} |")
    if options.chart:
        draw(measured, options.chart)


if __name__ == "__main__":
    main()
