"""Enough groups to be partitioned, sorted on several threads, and spilled."""

import os
import pickle
import resource
import signal
import subprocess
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import segfold
from support import cli, refused, rows

ROWS = 600_000
RANDOM = np.random.default_rng(16)
ID = RANDOM.integers(0, 400_000, ROWS)


def with_nulls(values, type=None):
    return pa.array(values, type, mask=RANDOM.random(ROWS) < 0.01)


def text(prefix, numbers):
    return pc.binary_join_element_wise(prefix, with_nulls(numbers).cast(pa.string()), "")


FLOATS = np.where(ID < 4000, np.array([0.0, -0.0, np.nan, -np.nan])[ID % 4], ID / 7 - 9000)
T = pa.table(
    {
        "dense": with_nulls(ID),
        "sparse": with_nulls((ID - 200_000) * 1_000_003),
        "unsigned": with_nulls(ID.astype(np.uint64) << np.uint64(45)),
        "rising": np.arange(ROWS) // 2,
        "skewed": np.where(RANDOM.random(ROWS) < 0.4, 7, ID * 1_000_003),
        "real": with_nulls(FLOATS),
        "wide": pc.multiply(with_nulls(ID - 9).cast(pa.decimal128(19)), Decimal(10**17)),
        "short": text("", ID),
        "long": text("https://example.org/a/long/shared/prefix/", ID),
        "few": text("f", ID % 5),
        "flag": with_nulls(ID % 3 == 0),
        "v": with_nulls(RANDOM.integers(-1000, 1000, ROWS)),
    }
)
KEYS = [*T.column_names[:9], "few, flag, sparse", "short, real"]
OPTIONS = {
    "one thread": {"threads": 1},
    "five threads": {"threads": 5},
    "spilled": {"threads": 3, "memory": "4MiB"},
}
LONG = "SELECT long, count(*) AS n, sum(v) AS s FROM t GROUP BY 1"


def assert_as_duckdb(got, query, **tables):
    """The query's order leaves no ties, or there is none."""
    with duckdb.connect() as db:
        for name, table in ({"t": T} | tables).items():
            db.register(name, table)
        want = db.execute(query).to_arrow_table().cast(got.schema)
    got.validate(full=True)
    if "ORDER BY" not in query.rsplit(")", 1)[-1]:
        order = [(name, "ascending") for name in got.column_names]
        got, want = got.sort_by(order), want.sort_by(order)
    for mine, theirs in zip(got.columns, want.columns, strict=True):
        if pa.types.is_floating(mine.type):
            np.testing.assert_array_equal(mine.is_null(), theirs.is_null())
            np.testing.assert_array_equal(mine, theirs)
        else:
            assert mine.equals(theirs)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("groups") / "t.parquet"
    pq.write_table(T, path, row_group_size=100_000)
    return path


@pytest.fixture(scope="module")
def sources(file):
    return [T, segfold.Table(T), file]


@pytest.mark.parametrize("keys", KEYS)
def test_each_kind_of_key(keys, sources):
    query = f"SELECT {keys}, count(*) n, min(v) lo FROM t WHERE v IS NULL OR v < 900 GROUP BY ALL"
    first = KEYS.index(keys)
    for turn, options in enumerate(OPTIONS.values()):
        source = sources[(first + turn) % len(sources)]
        assert_as_duckdb(segfold.sql(query, {"t": source}, **options), query)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ("long", "long DESC NULLS FIRST"),
        ("short", "n, short"),
        ("real", "real DESC"),
        ("wide, flag", "flag DESC NULLS FIRST, wide LIMIT 200000"),
        ("unsigned", "n DESC, unsigned DESC LIMIT 10"),
        ("few, sparse", "few, sum(v) DESC, sparse LIMIT 5000"),
    ],
)
def test_order_and_limit(keys, order, options):
    query = f"SELECT {keys}, count(*) AS n FROM t GROUP BY ALL HAVING n < 5 ORDER BY {order}"
    assert_as_duckdb(segfold.sql(query, {"t": T}, **options), query)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT quantile(real, 0.9) AS a, median(sparse) AS b, count(DISTINCT long) AS c FROM t",
        "SELECT few, flag, median(dense) AS a, quantile_disc(long, 0.1) AS b FROM t GROUP BY ALL",
        "SELECT short, median(v) AS a, count(DISTINCT v) AS b, min(few) AS c FROM t GROUP BY 1",
        "SELECT rising, median(sparse) AS a FROM t WHERE v > -900 GROUP BY 1",
        "SELECT few, mode(skewed) AS a, sum(DISTINCT dense) AS b FROM t GROUP BY ROLLUP (few)",
        "SELECT DISTINCT count(DISTINCT v) AS a FROM t GROUP BY long",
        # The first rows of each repeat, and then the others do not, or the other way round.
        "SELECT median(CASE WHEN rising < 60000 THEN 0 ELSE sparse END) AS a FROM t",
        "SELECT median(CASE WHEN rising > 30000 THEN v ELSE sparse END) AS a FROM t",
    ],
    ids=["one group", "few", "many", "sorted", "rollup", "grouped again", "later", "sooner"],
)
def test_statistics(query, options, file):
    assert_as_duckdb(segfold.sql(query, {"t": file}, **options), query)


def test_groups_whose_statistics_outgrow_any_joined_table():
    table = pa.table({"k": text("k" * 200, np.arange(ROWS)), "v": T["v"]})
    query = "SELECT sum(n) AS n FROM (SELECT count(DISTINCT v) AS n FROM t GROUP BY k)"
    assert_as_duckdb(segfold.sql(query, {"t": table}, memory="32MiB"), query, t=table)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT few, short, count(*) AS n FROM t GROUP BY CUBE (few, short)",
        f"SELECT n, count(*) AS m, sum(s) AS s FROM ({LONG}) GROUP BY 1",
        f"SELECT long, s + n AS x FROM ({LONG}) WHERE n > 1 ORDER BY x, long",
        f"SELECT count(*) AS m FROM ({LONG} LIMIT 123456)",
        f"SELECT g.n, sum(v) AS s FROM t JOIN ({LONG}) g ON t.long = g.long GROUP BY 1",
        "SELECT dense, sum(v) AS s FROM t WHERE v = 3 GROUP BY 1",
    ],
    ids=["cube", "folded again", "selected", "any rows", "joined", "few selected"],
)
def test_queries_on_groups(query, options, file):
    assert_as_duckdb(segfold.sql(query, {"t": file}, **options), query)


def test_a_small_result_has_one_chunk():
    result = segfold.sql(f"{LONG} HAVING n > 4", {"t": T}, threads=3)
    assert [(c.num_chunks, c.type) for c in result.columns[:2]] == [(1, "string"), (1, "int64")]


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_states(options, file, tmp_path):
    query = f"""SELECT a.long, a.n, b.m FROM ({LONG}) a
        JOIN (SELECT count(*) AS m, 1 AS one FROM t) b ON a.n = b.one"""
    plan = segfold.Plan.from_sql(query, tables := {"t": file})
    plan.fold(tables, extent=(0, 333_333), **options).save(tmp_path / "a")
    assert pa.ipc.open_file(tmp_path / "a").num_record_batches > 1
    first = segfold.State.load(tmp_path / "a")
    rest = pickle.loads(pickle.dumps(plan.fold(tables, extent=(333_333, ROWS), **options)))
    for state in segfold.merge([first, rest], **options), plan.refresh(first, tables, **options):
        assert_as_duckdb(state.finalize(**options), query)


def test_a_state_that_lacks_a_batch_is_refused(tmp_path):
    segfold.Plan.from_sql(LONG, {"t": T}).fold({"t": T}).save(tmp_path / "a")
    whole = pa.ipc.open_file(tmp_path / "a")
    with pa.ipc.new_file(tmp_path / "b", whole.schema) as cut:
        for number in range(whole.num_record_batches - 1):
            cut.write_batch(whole.get_batch(number))
    with refused("Corrupt", "checksum"):
        segfold.State.load(tmp_path / "b")


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "csv"])
def test_the_command_streams_its_result(suffix, file, tmp_path):
    out, state = tmp_path / f"out.{suffix}", tmp_path / "state"
    query = "SELECT sparse, count(*) AS n FROM t GROUP BY 1 ORDER BY 1"
    budget = ["--memory", "2MB", "--temp-dir", tmp_path / "spill"]
    cli("sql", query, "--table", f"t={file}", "--save", state, *budget)
    cli("finalize", state, "-o", out, *budget)
    read = {"parquet": pq.read_table, "csv": pyarrow.csv.read_csv}.get(suffix)
    assert_as_duckdb(read(out) if read else pa.ipc.open_file(out).read_all(), query)
    assert os.listdir(tmp_path / "spill") == []


def test_labels_count_at_their_real_size(tmp_path):
    pq.write_table(pa.table({"k": text("x" * 1000, ID)[:20_000]}), file := tmp_path / "t.parquet")
    query = f"SELECT count(*) FROM (SELECT k, count(*) FROM '{file}' GROUP BY k)"
    assert "Limit" in cli("sql", query, "--group-memory", "8MiB", status=1).stderr
    for budget, spills in ("8MiB", True), ("1GiB", False):
        cli("sql", query, "--memory", budget, "--temp-dir", tmp_path / budget)
        assert (tmp_path / budget).exists() == spills


def test_a_full_disk_is_an_error_that_leaves_nothing(file, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    arguments = ["--table", f"t={file}", "--memory", "4MiB", "--temp-dir", tmp_path]
    done = cli("sql", LONG, *arguments, "-o", tmp_path / "out.csv", status=1, preexec_fn=limit)
    assert f"Io: cannot write a temporary file in '{tmp_path}'" in done.stderr
    assert os.listdir(tmp_path) == []


def test_a_killed_command_leaves_no_file(file, tmp_path):
    command = ["segfold", "sql", LONG, "--table", f"t={file}", "--memory", "4MiB"]
    # Nothing reads the pipe, so the command waits there with its result on disk.
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as process:
        process.stdout.read(1)
        held = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        process.kill()
    assert any(name.startswith(str(tmp_path)) for name in held)
    assert process.returncode == -signal.SIGKILL
    assert os.listdir(tmp_path) == []


def test_a_float_is_a_number_of_bytes(tmp_path):
    store = segfold.Store(tmp_path / "store")
    store.append(pa.table({"v": [1]}))
    with refused("InvalidArgument", "got 500000 bytes"):
        store.compact(memory=5e5)
    assert len(store.compact(memory=2e9).batches) == 1


def test_bad_budgets_and_folders(tmp_path):
    for memory in (0, -1, "", "lots", "1 parsec", "0MB", 0.5, -1e9, float("inf")):
        with refused("InvalidArgument", "memory"):
            segfold.sql(LONG, {"t": T}, memory=memory)
    for memory in ("0", "lots"):
        assert "--memory" in cli("sql", "SELECT 1", "--memory", memory, status=2).stderr
    with refused("Io", "missing"):
        segfold.sql(LONG, {"t": T}, memory="1.5 mb", temp_dir=tmp_path / "missing/spill")


@pytest.mark.parametrize("key", ["dense", "sparse", "short", "long", "wide"])
@pytest.mark.parametrize(
    "where",
    ["d.x < 100", "d.few LIKE 'f1%' AND d.x + 1 > 7", "d.x IS NULL", "d.x < 9 OR v < 0", "true"],
)
def test_a_large_joined_table(key, where, tmp_path):
    d = T.group_by(key).aggregate([("v", "max"), ("few", "max")]).rename_columns([key, "x", "few"])
    pq.write_table(d, tmp_path / "d.parquet", row_group_size=70_000)
    query = f"""SELECT d.few, count(*) AS n, sum(v) AS s
        FROM t LEFT JOIN d ON t.{key} = d.{key} WHERE {where} GROUP BY 1"""
    source = segfold.Table(d) if "OR" in where else tmp_path / "d.parquet"
    assert_as_duckdb(segfold.sql(query, {"t": T, "d": source}, threads=3), query, d=d)


@pytest.mark.parametrize("step", [1, 1_000_003])
@pytest.mark.parametrize("keep", [lambda table: table, segfold.Table])
def test_only_rows_that_pass_the_filter_are_indexed(step, keep):
    ids = np.arange(200_000) * step
    d = pa.table({"id": np.tile(ids, 2), "year": np.repeat([2025, 2026], len(ids))})
    tables = {"t": pa.table({"id": np.tile(ids[::4], 2)}), "d": keep(d)}
    query = "SELECT count(*), min(year) FROM t JOIN d ON t.id = d.id WHERE year > {}"
    assert rows(segfold.sql(query.format(2025), tables, threads=3)) == [(100_000, 2026)]
    with refused("DuplicateKey", "column 'id' of the table 'd'"):
        segfold.sql(query.format(2000), tables, threads=3)


def test_a_joined_table_past_the_budget_is_refused():
    d = pa.table({"id": np.arange(10_000_000)})
    query = "SELECT count(*) FROM t JOIN d ON dense = id"
    with refused("Limit", "the joined table 'd' needs more than the memory budget"):
        segfold.sql(query, {"t": T, "d": d}, memory="16MiB")


def test_kept_codes_do_not_depend_on_the_threads_that_made_them():
    query = "SELECT short, few, count(*) FROM t GROUP BY ALL LIMIT 5000"
    results = []
    for threads in 1, 4:
        tables = {"t": segfold.Table(T)}
        segfold.sql(query, tables, threads=threads)
        results.append(segfold.sql(query, tables, threads=1))
    assert results[0] == results[1]


@pytest.mark.parametrize("is_joined", [False, True])
def test_long_labels_under_codes_are_copied_in_slices(is_joined, tmp_path):
    docs, ids = pa.array(["a" * 3000, None, "b" * 3000]), np.arange(40_000)
    t = pa.table({"id": ids * 1_000_003, "at": ids % 4})
    t = t.append_column("doc", pa.DictionaryArray.from_arrays(ids % 3, docs))
    source = "(SELECT id, d.doc FROM t LEFT JOIN d ON t.at = d.k)" if is_joined else "t"
    query = f"SELECT id, doc, count(*) FROM {source} GROUP BY ALL ORDER BY id"
    tables = {"t": t, "d": pa.table({"k": [0, 1, 2], "doc": docs})}
    result = segfold.sql(query, tables, memory="8MiB", temp_dir=tmp_path)
    assert max(chunk.nbytes for chunk in result["doc"].chunks) < 8 << 20
    nulls = ids % 4 % 2 == 1 if is_joined else ids % 3 == 1
    np.testing.assert_array_equal(result["doc"].is_null(), nulls)
