"""The benchmarks run every cell at a tiny scale, and catch a wrong result. No time is judged."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools/segfold-bench"
TINY = ["--scale", "0.001", "--rounds", "1"]
GRID = [f"K={k}, {p}%" for k in (4, 100, 10_000, 1_000_000) for p in (1, 50, 100)]
SHAPES = ["via", "pair", "four folds", "5% nulls", "zipf keys", "sorted keys"]
RAW_SHAPES = ["two vias", "two vias, gathers", "16-byte records", "44-byte records"]
RAW_SHAPES += ["scatter", "runs"]
H2O = ["q1", "q2", "q3", "q4", "q5", "q7", "q10"]
ON_FILES = [*H2O, "Q1", "Q6", "Q12", "by symbol", "by minute", "minute bars"]
WRITERS = ["pyarrow", "DuckDB", "store"]
MANY = [f"{m}M {kind} keys" for m in (1, 10) for kind in ("integer", "text", "two-column")]
STARS = ["1.1", "1.2", "2.1", "2.3", "3.1", "3.3", "4.1", "4.3"]
URLS = ["LIKE", "ILIKE", "regexp_matches", "length", "split_part", "lower, substring"]
URLS += ["regexp_extract", "regexp_replace", "min"]
STATISTICS = ["db-benchmark 6", "db-benchmark 9"] + [
    f"{name}, {values} values, {groups}"
    for name in ("distinct", "median")
    for values in ("few", "many")
    for groups in ("one group", "100 groups")
]
MEAN = "geometric mean"

pytestmark = pytest.mark.skipif(not shutil.which("segfold-bench"), reason="built only for x86-64")


def python(*args):
    return subprocess.run(
        [sys.executable, *args], cwd=TOOL, capture_output=True, text=True, timeout=300
    )


def cells(*args):
    """Returns the names of the lines of each table that is printed."""
    done = python("bench.py", *args)
    assert done.returncode == 0, done.stderr
    tables = (re.findall(r"^\| (.*?) *\|", part, re.M) for part in done.stdout.split("\n\n")[1:])
    return {title.split(",")[0]: names for title, _, *names in tables}


@pytest.mark.parametrize("cpu", [[], ["--cpu", "x86-64-v3"]])
def test_raw_suites(cpu):
    assert cells("raw", "--rows", "20011", "--rounds", "1", *cpu) == {
        "grid": [*GRID, MEAN],
        "shapes": [*SHAPES[:2], *RAW_SHAPES, *SHAPES[2:], "200-row extents", "sink merge", MEAN],
    }


def test_suites_and_chart(tmp_path):
    forms = ("new Table", "warm Table", "Parquet", "one row group")
    # Each memory cell starts a process, so one size of them will do.
    assert cells(
        *TINY, "--cell", "^(?!K=1000000, .M|.*20M|spilled, [as])", "--chart", tmp_path / "c.svg"
    ) == {
        "grid": [*GRID, MEAN],
        "shapes": [*SHAPES, MEAN],
        "sparse": [f"{keys:,} keys" for keys in (1_000, 20_000, 100_000, 1_000_000)] + [MEAN],
        "h2o": [*H2O, MEAN],
        "groups": [f"{name}, {form}" for name in MANY for form in ("in memory", "Parquet")]
        + [MEAN],
        "statistics": [
            f"{name}, {form}" for name in STATISTICS for form in ("in memory", "Parquet")
        ]
        + [MEAN],
        "fsum": ["one group", "100 groups", "100,000 groups", MEAN],
        "tpch": ["Q1", "Q6", "Q12", MEAN],
        "files": [f"{name}, {writer}" for name in ON_FILES for writer in WRITERS] + [MEAN],
        "stars": [f"{name}, {writer}" for name in STARS for writer in WRITERS[:2]] + [MEAN],
        "urls": [
            f"{name}, {kind}, pyarrow" for kind in ("5,000 URLs", "all distinct") for name in URLS
        ]
        + [MEAN],
        "skipping": [
            "one symbol, store",
            "ten minutes, pyarrow",
            "ten minutes, DuckDB",
            *(f"count, {writer}" for writer in WRITERS),
            MEAN,
        ],
        "text": [f"{name}, {form}" for name in ("q1", "q3", "q4") for form in ("CSV", "JSON lines")]
        + ["by symbol, CSV", "by minute, CSV", MEAN],
        "cold": [*H2O, MEAN],
        "store": ["compact", "refresh after 1%", "view, its bars", "view, totals by symbol"]
        + [f"long history, {what}" for what in ("an append", "a refresh", "a state in kB")]
        + [f"1,000 columns, {count} segments" for count in (4, 40)],
        "compiling": [
            *(
                f"300,000 rows: {name}"
                for name in (*H2O[:-1], "Q6", "by symbol", "by minute", "four folds")
            ),
            *(f"10M rows: {name}" for name in H2O),
            "first query of a process",
            "other literals",
            "command, cached",
            "command, not cached",
            "100 sums, with statistics",
            "100 sums, without",
            f"300,000 rows: {MEAN}",
            f"10M rows: {MEAN}",
        ],
        "threads": [GRID[8], "four folds", "q2", "q3", "q4", "q10", "Q1"]
        + [name for name in MANY if "two" not in name]
        + ["10,000 rows", "100,000 rows"],
        "serial": [
            "scan, merge and top 10",
            "fold to a state",
            "merge two states",
            *(f"finalize {rows}" for rows in ("the top 10", "all", "all, sorted")),
            "first use of a Table",
            "load and index a joined table",
        ],
        "spill": ["top 10", "all", "sorted"],
        "memory": [f"K=100, 5M rows, {form}" for form in forms]
        + ["spilled, top 10", "plans 2,000 to 10,000"],
    }
    labels = list(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())
    assert {"CSV", "Parquet: star joins", "A new query on 300,000 rows"} < set(labels)
    assert sum(bool(re.fullmatch(r"\d+\.\d", label)) for label in labels) == 15


def test_a_cold_run_finds_no_kernel_in_the_cache():
    script = """
import compiling, datasets, queries, segfold
few = datasets.grid(1000, 100)
for earlier in ("SELECT min(a), max(v) FROM t", queries.HALF):
    segfold.sql(earlier, few)
    compiling.run_anew(queries.HALF, few["t"], 1)
    print(segfold._core.forget_kernels())"""
    done = python("-c", script)
    after_another, after_itself = map(int, done.stdout.split())
    assert after_another == after_itself > 0


@pytest.mark.parametrize(
    "spoil",
    [
        "t[1:]",
        "t.set_column(1, 'r0', pa.array([t[1][0].as_py() + 1, *t[1].to_pylist()[1:]]))",
        "t.set_column(0, 'id3', t[0][::-1])",
        "t.set_column(2, 'r1', pa.array(t[2].to_numpy() * 1.000001))",
    ],
    ids=["a row lost", "a sum off by one", "keys swapped", "a mean off"],
)
def test_a_wrong_result_is_caught(spoil):
    script = f"""
import bench, pyarrow as pa, segfold
run, spoil = segfold.Plan.run, lambda t: {spoil}
segfold.Plan.run = lambda *args, **options: spoil(run(*args, **options))
bench.main()"""
    done = python("-c", script, "h2o", "--cell", "q3", *TINY)
    assert done.returncode == 1
    assert "the results differ in h2o, q3" in done.stderr
