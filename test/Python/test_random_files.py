"""A Parquet file gives the answers of its rows, however it is laid out, on each level of CPU."""

import os
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import segfold
from random_files import KINDS, draw_table, draw_test, pick, write
from support import assert_rows, cli, duck, rows

FLAGS = re.findall(r"\w+", Path("/proc/cpuinfo").read_text())
LEVELS = {"x86-64": "sse2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}
CPUS = [name for name, flag in LEVELS.items() if flag in FLAGS] or [""]
SEEDS = range(int(os.environ.get("SEGFOLD_RANDOM_FILES", "40")))


def list_folds(name):
    if name in ("word", "long"):
        return f"count({name}), sum(length({name}))"
    if name == "flag":
        return "count(flag), count(*) FILTER (flag)"
    return f"count({name}), min({name}), max({name})" + f", sum({name})" * (name not in "day ts")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_file(tmp_path, seed):
    random, path = np.random.default_rng(seed), tmp_path / "t.parquet"
    names = random.choice(list(KINDS), 3, replace=False).tolist()
    table = draw_table(random, names)
    print(write(random, table, path))

    keys = names[: pick(random, [0, 1, 1, 2])]
    outputs = ", ".join([*keys, "count(*)", *map(list_folds, names[len(keys) :])])
    query = f"SELECT {outputs} FROM t WHERE {draw_test(random, table)} GROUP BY ALL"
    print(query)
    want = rows(segfold.sql(query, {"t": table}))
    assert_rows(segfold.sql(query, {"t": table}), duck(query, {"t": table}))
    for cpu in CPUS:
        cli("sql", query, "--table", f"t={path}", "--cpu", cpu, "-o", tmp_path / "out.arrow")
        assert_rows(pa.ipc.open_file(tmp_path / "out.arrow").read_all(), want)

    plan, cut = segfold.Plan.from_sql(query, {"t": path}), random.integers(len(table))
    state = segfold.merge(plan.fold({"t": path}, extent=e) for e in [(cut, len(table)), (0, cut)])
    assert state.rows == len(table)
    assert_rows(state.finalize(), want)

    # An append takes each value, and a store's file is one more layout.
    store = segfold.Store(tmp_path / "store")
    store.append(path)
    store.compact([key for key in keys[:1] if not key.startswith("f")])
    assert_rows(segfold.sql(query, {"t": tmp_path / "store"}), want)
