"""The suites that run through the Python package. `scale` multiplies their rows."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import segfold
from systems import Cell, Warm, cold, connect, rename_output

GRID = "SELECT k, sum(v) AS r0 FROM t WHERE a < {} GROUP BY k"

H2O = {
    "q1": ("id1", "sum(v1)"),
    "q2": ("id1, id2", "sum(v1)"),
    "q3": ("id3", "sum(v1); avg(v3)"),
    "q4": ("id4", "avg(v1); avg(v2); avg(v3)"),
    "q5": ("id6", "sum(v1); sum(v2); sum(v3)"),
    "q7": ("id3", "max(v1) - min(v2)"),
    "q10": ("id1, id2, id3, id4, id5, id6", "sum(v3); count(*)"),
}

Q1 = """SELECT l_returnflag, l_linestatus, sum(l_quantity) AS r0, sum(l_extendedprice) AS r1,
    sum(l_extendedprice * (1 - l_discount)) AS r2,
    sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS r3, avg(l_quantity) AS r4,
    avg(l_extendedprice) AS r5, avg(l_discount) AS r6, count(*) AS r7
    FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
    GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus"""
Q6 = """SELECT sum(l_extendedprice * l_discount) AS r0 FROM lineitem
    WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
    AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"""
Q12 = """SELECT l_shipmode,
    sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH'
        THEN 1 ELSE 0 END) AS r0,
    sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH'
        THEN 1 ELSE 0 END) AS r1
    FROM lineitem JOIN orders ON lineitem.l_orderkey = orders.o_orderkey
    WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
    AND l_shipdate < l_commitdate AND l_receiptdate >= DATE '1994-01-01'
    AND l_receiptdate < DATE '1995-01-01' GROUP BY l_shipmode ORDER BY l_shipmode"""


def h2o_queries() -> Iterator[tuple[str, str, int]]:
    for name, (keys, folds) in H2O.items():
        outputs = ", ".join(f"{fold} AS r{i}" for i, fold in enumerate(folds.split("; ")))
        yield name, f"SELECT {keys}, {outputs} FROM t GROUP BY {keys}", keys.count(",") + 1


def grid(scale: float, threads: int) -> Iterator[Cell]:
    for groups in (4, 100, 10_000, 1_000_000):
        warm = Warm({"t": datasets.grid(int(10e6 * scale), groups)}, threads)
        for percent in (1, 50, 100):
            yield warm.cell(f"K={groups}, {percent}%", GRID.format(percent))


def shapes(scale: float, threads: int) -> Iterator[Cell]:
    rows, half = int(10e6 * scale), GRID.format(50)
    warm = Warm({"t": datasets.grid(rows, 10_000), "d": datasets.zones(10_000)}, threads)
    yield warm.cell("via", "SELECT z, sum(v) FROM t JOIN d ON t.k = d.id WHERE a < 50 GROUP BY z")
    warm = Warm({"t": datasets.grid(rows, 100)}, threads)
    yield warm.cell("pair", "SELECT k, j, sum(v) FROM t WHERE a < 50 GROUP BY k, j", keys=2)
    four = "count(*) AS n, min(v) AS lo, max(v) AS hi, sum(v)"
    yield warm.cell("four folds", half.replace("sum(v)", four))
    yield Warm({"t": datasets.grid(rows, 100, null_share=0.05)}, threads).cell("5% nulls", half)
    for keys in ("zipf", "sorted"):
        yield Warm({"t": datasets.grid(rows, 10_000, keys)}, threads).cell(f"{keys} keys", half)


def h2o(scale: float, threads: int) -> Iterator[Cell]:
    warm = Warm({"t": datasets.h2o(int(10e6 * scale))}, threads)
    yield from (warm.cell(*query) for query in h2o_queries())


def tpch(scale: float, threads: int) -> Iterator[Cell]:
    warm = Warm(datasets.tpch(int(6e6 * scale)), threads)
    yield from (warm.cell("Q1", Q1, 2), warm.cell("Q6", Q6, 0), warm.cell("Q12", Q12))


def cold_h2o(scale: float, threads: int) -> Iterator[Cell]:
    table = datasets.h2o(int(10e6 * scale))
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(table, file := Path(folder, "t.parquet"))
        for form, source in {"Arrow": table, "Parquet": file}.items():
            for name, query, keys in h2o_queries():
                yield cold(f"{name}, {form}", query, keys, source, threads)


def store(scale: float, threads: int) -> Iterator[Cell]:
    rows, db = int(100_000 * scale), connect(threads)
    db.execute("SET memory_limit = '512MiB'")
    with tempfile.TemporaryDirectory() as folder:
        filled, copy, out = (Path(folder, name) for name in ("filled", "copy", "out.parquet"))
        db.execute(f"SET temp_directory = '{folder}/spill'")
        for seed in range(200):
            segfold.Store(filled).append(datasets.trades(rows, seed))

        def sample(path: Path) -> pa.Table:
            return pq.ParquetFile(path).read_row_group(0, ["sym", "size"])[: rows // 10]

        def compact() -> pa.Table:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(filled, copy, copy_function=lambda old, new: Path(new).hardlink_to(old))
            segfold.Store(copy).compact(["sym"], memory=512 << 20)
            return sample(copy / "partition.parquet")

        def sort() -> pa.Table:
            # `ts` rises in append order, so this is the same stable sort.
            db.execute(f"COPY (FROM '{filled}/segments/*/*.parquet' ORDER BY sym, ts) TO '{out}'")
            return sample(out)

        yield Cell("compact", {"segfold": compact, "DuckDB": sort}, 1)

        tables = {"t": filled}
        plan = segfold.Plan.from_sql("SELECT sym, sum(size), max(price) FROM t GROUP BY 1", tables)
        state = plan.fold(tables)
        for seed in (200, 201):
            segfold.Store(filled).append(datasets.trades(rows, seed))
        runs = {
            "segfold": lambda: plan.refresh(state, tables, threads=threads).finalize(),
            "a full fold": lambda: plan.run(tables, threads=threads),
        }
        yield Cell("refresh after 1%", runs, 1)


def compiling(scale: float, threads: int) -> Iterator[Cell]:
    """segfold's runs fold only 10,000 rows, so nearly all their time is the compiler's."""
    table, query = datasets.grid(int(10e6 * scale), 100), GRID.format(50)
    few, warm = {"t": table[:10_000]}, Warm({"t": table}, threads)
    run_duckdb = warm.cell("", query).runs["DuckDB"]

    def compile_anew() -> pa.Table:
        return segfold.sql(rename_output(query), few)

    yield Cell("compile", {"segfold": compile_anew, "DuckDB on all rows": run_duckdb}, -1)
    plan = segfold.Plan.from_sql(query, few)
    yield Cell("cache hit", {"segfold": lambda: plan.run(few), "a compile": compile_anew}, 1)


SUITES: dict[str, Callable[[float, int], Iterator[Cell]]] = {
    "grid": grid,
    "shapes": shapes,
    "h2o": h2o,
    "tpch": tpch,
    "cold": cold_h2o,
    "store": store,
    "compiling": compiling,
}
