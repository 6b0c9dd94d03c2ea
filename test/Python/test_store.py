"""Appends to stores, compacts them and reads them, also from several processes at once."""

import fcntl
import os
import random
import resource
import subprocess
import sys
from contextlib import ExitStack
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from random_tables import make_column, scatter
from segfold import Store, sql
from support import DOCS, ask, cli, refused, rows

KINDS = ["int", "decimal", "bool", "text", "binary", "date", "time", "timestamp", "zoned"]
METHODS = ["part", "column", "hybrid"]


def filled(path, *sizes):
    """Returns a store whose column v numbers the rows in append order."""
    store, first = Store(path), 0
    for size in sizes:
        v = np.arange(first, first + size)
        store.append(pa.table({"k": v % 3, "v": v}))
        first += size
    return store


def values(source):
    query = "SELECT v, count(*) FROM t GROUP BY v ORDER BY v"
    return [v for v, times in rows(sql(query, {"t": source})) for _ in range(times)]


def assert_partition(path, want, keys):
    got = pq.read_table(path / "partition.parquet").cast(want.schema)
    for name in want.column_names:
        # NaN equals nothing, so floats are compared by their bits.
        mine, theirs = got[name].combine_chunks(), want[name].combine_chunks()
        if pa.types.is_floating(mine.type):
            bits = pa.binary(mine.type.byte_width)
            mine, theirs = mine.view(bits), theirs.view(bits)
        assert mine.equals(theirs), name
    metadata = pq.read_metadata(path / "partition.parquet")
    for group in range(metadata.num_row_groups):
        declared = metadata.row_group(group).sorting_columns
        assert [want.column_names[column.column_index] for column in declared] == keys


def sort(table, keys):
    return table.sort_by([(key, "ascending") for key in keys]) if keys else table


@pytest.mark.parametrize("seed", range(27))
def test_random_tables_get_the_stable_sort(tmp_path, seed):
    rng = random.Random(seed)
    columns = [make_column(rng, kind, kind, 600, "Asia/Tokyo") for kind in [*KINDS, "float"]]
    table = pa.table({"row": range(600)} | {column.name: column.values for column in columns})
    store, want, keys = Store(tmp_path), table[:0], []
    store.append(want)
    for first in (0, 200, 400):
        cuts = sorted(rng.randint(first, first + 200) for _ in range(rng.choice([1, 3, 10])))
        for lo, hi in zip([first, *cuts], [*cuts, first + 200], strict=True):
            names = rng.sample(table.column_names, table.num_columns)
            piece = {name: scatter(rng, table[lo:hi][name].combine_chunks()) for name in names}
            store.append(pa.table(piece))
        changed = rng.choice([None, rng.sample(KINDS, rng.randint(0, 3))])
        if not first:
            changed = [KINDS[seed % len(KINDS)]]
        keys = keys if changed is None else changed
        limit = rng.choice([{}, {"limit_rows": 30}, {"limit_bytes": 3000}, {"batch_segments": 2}])
        store.compact(changed, method=METHODS[seed // 9], memory=1 << 20, **limit)
        want = sort(pa.concat_tables([want, table[first : first + 200]]), keys)
        assert_partition(tmp_path, want, keys)
        assert store.pending() == []


@pytest.mark.parametrize("method", METHODS)
def test_merges_of_several_passes(tmp_path, method):
    # 1 MiB merges 8 runs at once, so 70 segments take three passes.
    rng = np.random.default_rng(1)
    keys = np.where(rng.random(140_000) < 0.9, 7, rng.integers(0, 5000, 140_000))
    text = pa.array(keys, mask=keys % 11 == 0).cast(pa.string())
    table = pa.table({"k": text, "j": rng.integers(-9, 9, len(keys)), "v": np.arange(len(keys))})
    store = Store(tmp_path)
    for first in range(0, len(table), 2000):
        store.append(table[first : first + 2000])
    store.compact("k", method=method, batch_segments=1, memory=1 << 20)
    assert_partition(tmp_path, sort(table, ["k"]), ["k"])
    store.compact("j", method=method, memory=1 << 20)
    assert_partition(tmp_path, sort(table, ["j", "k"]), ["j"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("labels", [(5, 40, 9), (5, 3000, 9), (0, 5, 0), (0, 0)], ids=str)
def test_text_sorts_alike_however_often_it_repeats(tmp_path, method, labels):
    # Repetitive text is sorted as codes, and each segment has its own codes.
    rng, store, parts = np.random.default_rng(2), Store(tmp_path), []

    def draw(count):
        numbers = rng.integers(0, count + 1, 2000).tolist()
        return pa.array(["é" * (n % 3) + str(n) * (n > 1) if n else None for n in numbers], "str")

    for count in labels:
        parts.append(
            pa.table({"k": draw(count), "b": draw(count).cast("binary"), "t": draw(count)})
        )
        store.append(parts[-1])
    want = pa.concat_tables(parts)
    for keys in (["k"], ["b", "t"]):
        store.compact(keys, method=method)
        want = sort(want, keys)
        assert_partition(tmp_path, want, keys)


@pytest.mark.parametrize("kind", KINDS)
def test_splits_by_every_discrete_type(tmp_path, kind):
    keys = make_column(random.Random(kind), "k", kind, 12, "UTC").values
    segments = Store(tmp_path).append(pa.table({"k": keys, "v": range(12)}), split_by="k")
    assert [len(pq.read_table(s.path)["k"].unique()) for s in segments] == [1] * len(keys.unique())
    assert values(tmp_path) == list(range(12))


@pytest.mark.parametrize(
    "type",
    [
        *[pa.int8(), pa.uint64(), pa.float32(), pa.bool_(), pa.date32(), pa.decimal128(12, 2)],
        *[pa.time32("s"), pa.time64("ns"), pa.timestamp("s"), pa.timestamp("s", "Asia/Tokyo")],
    ],
    ids=str,
)
def test_types_are_restored(tmp_path, type):
    numbers = pa.array([1, 0, None], pa.int64() if type.bit_width == 64 else pa.int32())
    table, store = pa.table({"x": numbers.cast(type)}), Store(tmp_path)
    query = "SELECT x FROM t GROUP BY x ORDER BY x"
    store.append(table)
    assert sql(query, {"t": store}).equals(sql(query, {"t": table}))
    store.compact()
    assert sql(query, {"t": store}).equals(sql(query, {"t": table}))


def test_later_appends_must_fit_the_schema(tmp_path):
    store = filled(tmp_path, 2)
    store.append(pa.table({"v": pa.array([2], pa.int8()), "k": [2.0]}))
    for columns, name in [
        ({"k": [0.5], "v": [3]}, "'k'"),
        ({"k": [0], "v": ["3"]}, "'v'"),
        ({"k": [0]}, "'v'"),
        ({"k": [0], "v": [3], "w": [0]}, "'w'"),
    ]:
        with refused("SchemaMismatch", name):
            store.append(pa.table(columns))
    assert values(store) == [0, 1, 2]


def test_refusals(tmp_path):
    store, table = Store(tmp_path / "store"), pa.table({"k": [1], "x": [0.5]})
    with refused("Unsupported", "'nested'"):
        store.append(pa.table({"nested": [[1]]}))
    with refused("TypeMismatch", "'x'"):
        store.append(table, split_by="x")
    with refused("TypeMismatch", "'k'"):
        store.append(table, split_by_first_char="k")
    with refused("InvalidArgument", "one way to split"):
        store.append(table, split_by="k", split_by_first_char="k")
    with refused("NotFound", "no store"):
        store.compact()
    assert not (tmp_path / "store").exists()
    store.append(table)
    with refused("InvalidArgument", "twice"):
        store.compact(["k", "k"])
    with refused("InvalidArgument", "method"):
        store.compact(method="fast")


def test_foreign_files_are_reported_and_kept(tmp_path):
    store = filled(tmp_path, 3)
    folder = store.pending()[0].path.parent
    foreign = [tmp_path / "more.parquet", folder / "copy.parquet", folder.parent / "notes.txt"]
    foreign.append(folder.parent / "000000000007")
    for path in foreign:
        pq.write_table(pa.table({"k": [0], "v": [99]}), path)
    notices = cli("compact", tmp_path).stderr
    assert [path for path in foreign if path.exists() and f"'{path}'" in notices] == foreign
    query = "SELECT max(v) AS v FROM t"
    assert cli("sql", query, "--table", f"t={tmp_path}").stdout == "v\n2\n"


def test_a_second_compaction_is_busy(tmp_path):
    store, held = filled(tmp_path, 3), os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    with refused("Busy", str(tmp_path)):
        store.compact()
    assert values(store) == [0, 1, 2]
    os.close(held)
    assert len(store.compact().batches) == 1


def flip(path, offset):
    damaged = bytearray(path.read_bytes())
    damaged[offset] ^= 1
    path.write_bytes(damaged)


def damage_a_page(path):
    chunk = pq.read_metadata(path).row_group(0).column(1)
    flip(path, (chunk.dictionary_page_offset or chunk.data_page_offset) + 100)


def test_a_damaged_segment(tmp_path):
    store = filled(tmp_path, 500, 500)
    bad = store.pending()[0].path
    damage_a_page(bad)
    with refused("Corrupt", bad.name):
        values(store)
    with refused("Corrupt", "column 'v'"):
        store.compact(method="column")
    with pytest.warns(UserWarning, match=bad.name):
        assert [segment.path for segment in store.compact().skipped] == [bad]
    assert bad.name in cli("compact", tmp_path, status=3).stderr
    bad.unlink()
    assert values(store) == list(range(500, 1000))


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_partition_stops_every_method(tmp_path, method):
    filled(tmp_path, 500).compact("v")
    store, partition = filled(tmp_path, 5), tmp_path / "partition.parquet"
    damage_a_page(partition)
    with refused("Corrupt", partition.name):
        store.compact(method=method)
    assert len(store.pending()) == 1


WORKER = """
import pyarrow as pa, segfold, sys
store, writer = segfold.Store(sys.argv[1]), int(sys.argv[2])
for step in range(30):
    # Two processes share each number, so each append races its own repeat.
    table = pa.table({"writer": [writer] * 3, "k": [0, 1, 2], "v": [step] * 3})
    store.append(table, id=f"{writer}-{step}", split_by="k")
    try:
        if step % 3 == writer:
            store.compact("k")
    except segfold.Error as error:
        assert error.code == "Busy", error
"""


def test_processes_append_compact_and_read_at_once(tmp_path):
    store = Store(tmp_path)
    store.append(pa.table({"writer": [0] * 3, "k": [0, 1, 2], "v": [0] * 3}), id="0-0")
    query = "SELECT writer, count(*), sum(v), max(v) + 1 FROM t GROUP BY writer"
    seen = {}
    with ExitStack() as stack:
        commands = [[sys.executable, "-c", WORKER, tmp_path, writer] for writer in "0011"]
        workers = [stack.enter_context(subprocess.Popen(command)) for command in commands]
        running = True
        while running:
            running = any(worker.poll() is None for worker in workers)
            for writer, count, total, steps in rows(sql(query, {"t": store}, threads=1)):
                assert (count, total) == (3 * steps, 3 * sum(range(steps)))
                assert steps >= seen.get(writer, 0)
                seen[writer] = steps
    assert [worker.returncode for worker in workers] == [0] * 4
    assert seen == {0: 30, 1: 30}
    store.compact()
    assert pq.read_metadata(tmp_path / "partition.parquet").num_rows == 180
    assert [*tmp_path.glob("segments/*"), *tmp_path.glob(".work/*")] == []


def test_open_files_stay_bounded(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    Store(tmp_path).append(pa.table({"v": range(100)}), split_by="v")
    query = "SELECT sum(v) AS v FROM t"
    assert cli("sql", query, "--table", f"t={tmp_path}", preexec_fn=limit).stdout == "v\n4950\n"
    cli("compact", tmp_path, "--parted-by", "v", "--method", "column", preexec_fn=limit)
    assert values(tmp_path) == list(range(100))


def test_the_commands(tmp_path):
    store, more = tmp_path / "new" / "store", tmp_path / "more.parquet"
    trades = DOCS / "examples" / "trades.csv"
    assert "2 segments, 3 rows" in cli("append", store, trades, "--split-by", "sym").stderr
    pq.write_table(pq.read_table(Store(store).pending()[1].path), more)
    assert "1 segment, 1 rows" in cli("append", store, more, "--id", "x").stderr
    assert "made before" in cli("append", store, more, "--id", "x").stderr

    before = sorted(store.rglob("*"))
    steps = cli("compact", store, "--limit-rows", 1, "--dry-run").stdout.splitlines()
    assert [step.split(":")[0] for step in steps] == ["by column", "by part", "by part"]
    assert sorted(store.rglob("*")) == before
    assert "pending: 3 segments, 4 rows" in cli("inspect", store).stdout

    cli("compact", store, "--limit-rows", 1, "--limit-bytes", "1MiB", status=2)
    cli("compact", store, "--parted-by", "sym,ts", "--memory", "1MiB")
    assert "4 rows, parted by sym, ts\npending: 0 segments" in cli("inspect", store).stdout


def test_other_tools_read_the_partition(tmp_path):
    store, partition = Store(tmp_path), str(tmp_path / "partition.parquet")
    store.append(pa.table({"k": ["b", None, "a"], "v": [0.5, 1.5, None]}))
    store.compact("k")
    want = [("a", None), ("b", 0.5), (None, 1.5)]
    assert rows(pq.read_table(partition, page_checksum_verification=True)) == want
    assert pl.read_parquet(partition).rows() == want
    with duckdb.connect() as db:
        assert db.read_parquet(partition).fetchall() == want


def test_a_table_spans_many_stores(tmp_path):
    stores = [filled(tmp_path / f"day{day}", 2, 1) for day in range(6)]
    for store in stores[::2]:
        store.compact("k")
    for source in (stores, tmp_path / "day*", tmp_path):
        assert values(source) == sorted([0, 1, 2] * 6)


def test_a_new_store_hides_no_files(tmp_path):
    (tmp_path / "jan.csv").write_text("v\n1\n")
    with refused("InvalidArgument", "jan.csv"):
        Store(tmp_path).append(pa.table({"v": [100]}))
    assert rows(sql("SELECT sum(v) FROM t", {"t": tmp_path})) == [(1,)]


def test_a_stores_types_come_from_values_and_lose_no_zeros(tmp_path):
    def append(text, *flags, status=0):
        (tmp_path / "in.csv").write_text(text)
        return cli("append", tmp_path / "store", tmp_path / "in.csv", *flags, status=status).stderr

    assert "no column has a value" in append("sku,note\n", status=1)
    assert "'note' has no values" in append("sku,note\n12,\n")
    assert "leading zeros" in append("sku,note\n012,a\n", status=1)
    append("sku,note\n012,a\n", "--type", "sku=int64")
    assert rows(sql("SELECT sum(sku) FROM t", {"t": tmp_path / "store"})) == [(24,)]


def test_segments_whose_dictionaries_outgrow_a_byte_together(tmp_path):
    store = Store(tmp_path / "s")
    for first in (0, 200):
        store.append(pa.table({"k": [f"k{first + i % 200}" for i in range(4000)]}))
    store.append(pa.table({"k": ["k0"]}))
    store.compact(["k"])
    assert len(ask("SELECT k FROM t GROUP BY k", tmp_path / "s")) == 400


def test_other_tools_read_times_that_lie_far_apart(tmp_path):
    ticks = [2**63 - 2, None, -(2**63) + 2, 0, 2**63 - 2] * 100
    table = pa.table({"ts": pa.array(ticks, pa.timestamp("ns")), "d": [Decimal("-1.5")] * 500})
    store, file = Store(tmp_path / "s"), tmp_path / "s/partition.parquet"
    store.append(table)
    store.compact([])
    by_duckdb = duckdb.connect().read_parquet(str(file)).to_arrow_table()
    for theirs in (pq.read_table(file), pl.read_parquet(file).to_arrow(), by_duckdb):
        assert theirs.cast(table.schema) == table
