"""Tables, states and results at URIs, on a real MinIO."""

import gzip
import io
import itertools
import os
import pathlib
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import object_store
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import segfold
from object_store import SECRET
from segfold import Plan, State, Store, Table, sql
from support import as_parquet, ask, assert_rows, cli, duck, refused, rows

QUERY = "SELECT k, count(*) AS n, sum(v) AS v FROM t GROUP BY k ORDER BY k"
TOTAL = "SELECT count(*), sum(v) FROM t"
RANDOM = np.random.default_rng(21)
# As text it takes several blocks.
ROWS = pa.table({"k": RANDOM.integers(0, 7, 500_000), "v": RANDOM.integers(0, 2**40, 500_000)})
WANT = duck(QUERY, {"t": ROWS})


def as_arrow(table, new):
    with new(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, max_chunksize=70_000)
    return sink.getvalue()


def as_csv(table):
    pyarrow.csv.write_csv(table, sink := io.BytesIO())
    return sink.getvalue()


def values(*numbers):
    return as_parquet(pa.table({"v": numbers}), compression="none")


def spoiling_reads(fault, after):
    turns = itertools.count()
    return lambda request: request.is_read() and next(turns) >= after and fault


FORMATS = {
    "t.parquet": lambda: as_parquet(ROWS, row_group_size=90_000),
    "bare": lambda: as_parquet(ROWS, write_page_index=True),
    "t.arrow": lambda: as_arrow(ROWS, pa.ipc.new_file),
    "t.arrows": lambda: as_arrow(ROWS, pa.ipc.new_stream),
    "t.csv": lambda: as_csv(ROWS),
    "t.csv.gz": lambda: gzip.compress(as_csv(ROWS), 1),
    "t.jsonl": lambda: ROWS.to_pandas().to_json(orient="records", lines=True).encode(),
}


@pytest.mark.parametrize("name", FORMATS)
def test_formats(bucket, name):
    tables = {"t": bucket.put(name, FORMATS[name]())}
    assert_rows(sql(QUERY, tables), WANT)
    plan = Plan.from_sql(QUERY, tables)
    halves = [plan.fold(tables, extent=extent) for extent in [(0, 7), (7, ROWS.num_rows)]]
    assert_rows(segfold.merge(halves).finalize(), WANT)


def test_a_reply_that_ends_like_an_unfilled_buffer(bucket):
    """The reader marks the last byte of a buffer with 0xF5, to see whether it arrives."""
    data = "s\nsalm\u00f5".encode("latin1")
    assert ask("SELECT s FROM t", Table(bucket.put("t.csv", data), csv={"encoding": "latin1"})) == [
        ("salm\u00f5",)
    ]


def test_only_the_used_columns_and_row_groups_are_fetched(bucket):
    wide = pa.table(
        {"n": np.arange(400_000), **{f"c{i}": RANDOM.random(400_000) for i in range(9)}}
    )
    data = as_parquet(wide, row_group_size=100_000, use_dictionary=False)
    path = bucket.put("t.parquet", data)
    assert ask("SELECT max(c3) FROM t", path) == [(wide["c3"].to_numpy().max(),)]
    fetched = bucket.proxy.fetched()
    assert len(fetched) == 5
    assert sum(r.size for r in fetched) < len(data) / 8
    assert ask("SELECT count(c3) FROM t WHERE n < 10", path) == [(10,)]
    assert len(bucket.proxy.fetched()) == 3
    assert ask("SELECT count(*) FROM t", path) == [(400_000,)]
    assert len(bucket.proxy.fetched()) == 1


@pytest.mark.parametrize(
    ("pattern", "total"),
    [
        ("t", 15),
        ("t/", 15),
        ("/t//day=1", 3),
        ("t/*/*.parquet", 7),
        ("t/**", 15),
        ("t/**/a.parquet", 5),
        ("t/day=?/a.parquet", 5),
        ("t/day=[2-9]", 12),
        ("t/day=1/b %20#+\u00e9.parquet", 2),
        ("*/day=2/part-0", 8),
        ("", 31),
    ],
)
def test_folders_and_globs(bucket, pattern, total):
    keys = ["day=1/a.parquet", "day=1/b %20#+\u00e9.parquet", "day=2/a.parquet", "day=2/part-0"]
    for power, key in enumerate(keys):
        bucket.put(f"t/{key}", values(2**power))
    bucket.put("t2/x.parquet", values(16))
    bucket.put("t/_SUCCESS", b"")
    bucket.put("t/day=1_$folder$", b"")
    bucket.put("t/_temporary/x.parquet", values(100))
    assert ask("SELECT sum(v) FROM t", bucket / pattern) == [(total,)]


def test_folder_columns_joins_and_local_files(bucket, tmp_path):
    for day in range(40):
        bucket.put(f"t/day={day}/a.parquet", values(day, 1))
    names = bucket.put("names.csv", b"day,name\n3,third\n5,fifth\n")
    query = (
        f"SELECT name, sum(v) FROM '{bucket / 't'}' t JOIN '{names}' n ON t.day = n.day GROUP BY 1"
    )
    assert_rows(sql(query), [("third", 4), ("fifth", 6)])
    (local := tmp_path / "a b.parquet").write_bytes(values(1000))
    assert ask(TOTAL, [bucket / "t", local.as_uri()]) == [(81, 1820)]
    with refused("Overlap", "twice"):
        ask(TOTAL, [bucket / "t", bucket.with_secret("t/day=3/a.parquet")])


def test_a_state_takes_two_looks_at_an_object(bucket):
    tables = {"t": bucket.put("t.parquet", values(1))}
    plan = Plan.from_sql(TOTAL, tables)
    bucket.proxy.fetched()
    assert plan.fold(tables).rows == 1
    assert [request.method for request in bucket.proxy.requests] == ["HEAD", "GET", "HEAD"]


def test_notices(bucket):
    bucket.put("t/a.parquet", values(1))
    bucket.put("t/_delta_log/0.json", b"{}")
    with pytest.warns(UserWarning, match="is a Delta Lake table"):
        assert ask(TOTAL, bucket / "t/*.parquet") == [(1, 1)]


@pytest.mark.parametrize("key", ["nothing.parquet", "nothing.csv", "nothing/", "*.parquet"])
def test_missing_objects(bucket, key):
    for uri in (bucket / key, f"s3://no-{bucket.name}/{key}"):
        with refused("NotFound", uri.rstrip("/")):
            ask(TOTAL, uri)


def test_damage_is_not_the_networks(bucket):
    for name, data in {
        "t.parquet": values(1)[:-9],
        "u.parquet": b"",
        "t.csv.gz": b"\x1f\x8bno",
    }.items():
        with refused("Corrupt", name):
            ask(TOTAL, bucket.put(name, data))


def test_a_version_changes_with_the_content_and_only_so(bucket):
    """The rewrites have one size, and follow each other within a second."""
    tables = {"t": bucket / "t"}
    bucket.put("t/a.parquet", values(0))
    plan = Plan.from_sql(TOTAL, tables)
    first = state = plan.refresh(None, tables)
    for value in range(1, 5):
        bucket.put("t/a.parquet", values(value))
        state = plan.refresh(state, tables)
        assert rows(state.finalize()) == [(1, value)]
    with refused("VersionMismatch", "a.parquet"):
        segfold.merge([first, state])
    bucket.put("t/a.parquet", values(4))
    bucket.put("t/b.csv", b"v\n10\n")
    bucket.proxy.fetched()
    state = plan.refresh(state, tables)
    assert (state.rows_scanned, rows(state.finalize())) == (1, [(2, 14)])
    assert not any("a.parquet" in r.path for r in bucket.proxy.fetched())


def test_an_object_that_is_replaced_while_it_is_read(bucket):
    def replace(request):
        if request.is_read():
            bucket.put("t.parquet", values(2))

    bucket.put("t.parquet", values(1))
    bucket.proxy.spoil = replace
    with refused("VersionMismatch", "changed while"):
        ask(TOTAL, bucket / "t.parquet")
    bucket.put("t.parquet", values(1))
    with refused("VersionMismatch", "changed while"):
        State.load(bucket / "t.parquet")


def test_vanished_objects(bucket):
    tables = {"t": [bucket.put(f"{name}.parquet", values(7)) for name in "ab"]}
    plan = Plan.from_sql(TOTAL, tables)
    state = plan.fold(tables)
    bucket.delete("a.parquet")
    # Its twin is no rename of it.
    tables["t"].append(bucket.put("c.parquet", values(7)))
    with refused("NotFound", "a.parquet"):
        plan.refresh(state, tables)
    assert rows(plan.refresh(state, tables, missing="keep").finalize()) == [(3, 21)]
    assert rows(plan.refresh(state, tables, missing="forget").finalize()) == [(2, 14)]
    bucket.proxy.spoil = lambda request: "b.parquet" in request.path and "refuse"
    with refused("Io", "b.parquet"):
        plan.refresh(state, tables, missing="forget")


@pytest.mark.parametrize(
    ("name", "fault"),
    [*((name, "shorten") for name in FORMATS), ("t.csv", "cut"), ("t.parquet", "refuse")],
)
def test_a_spoilt_request_is_io(bucket, name, fault):
    """The reads fail from the first on, or from a later one."""
    bucket.put(f"t/{name}", FORMATS[name]())
    assert_rows(sql(QUERY, {"t": bucket / "t"}, threads=1), WANT)
    reads = len(bucket.proxy.fetched())
    for good in {0, reads // 2, reads - 1} if fault == "shorten" else {reads - 1}:
        bucket.proxy.spoil = spoiling_reads(fault, after=good)
        with refused("Io", name):
            sql(QUERY, {"t": bucket / "t"}, threads=1)


def test_a_passing_failure_is_retried(bucket):
    path, turns = bucket.put("t.csv", as_csv(ROWS)), itertools.count()
    bucket.proxy.spoil = lambda request: ["cut", None, "refuse", None][next(turns) % 4]
    assert_rows(sql(QUERY, {"t": path}), WANT)


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_ctrl_c_while_a_request_fails(bucket, method):
    """The first HEAD is never answered, and a GET is refused."""
    path, done = bucket.put("t.parquet", values(1)), threading.Event()
    once = threading.Lock()

    def spoil(request):
        if request.method != method:
            return None
        if once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        return done.wait() if method == "HEAD" else "refuse"

    bucket.proxy.spoil = spoil
    with pytest.raises(KeyboardInterrupt):
        ask(TOTAL, path)
    done.set()


def test_a_failed_listing_is_io(bucket):
    bucket.put("t/a.parquet", values(1))
    bucket.proxy.spoil = lambda request: "list-type" in request.path and "cut"
    with refused("Io", bucket.name):
        ask(TOTAL, bucket / "*/*.parquet")


def test_states_and_results(bucket):
    table = ["--table", f"t={bucket.put('t/a.parquet', values(1, 2))}".removesuffix("a.parquet")]
    assert "read 2 of 2" in cli("sql", TOTAL, *table, "--refresh", bucket / "s").stderr
    bucket.put("t/b.parquet", values(4))
    assert "read 1 of 3" in cli("sql", TOTAL, *table, "--refresh", bucket / "s").stderr
    assert bucket / "t/b.parquet" in cli("inspect", bucket / "s").stdout
    cli("merge", bucket / "s", "-o", bucket / "merged")
    cli("finalize", bucket / "merged", "-o", bucket.with_secret("out.parquet"))
    assert rows(pq.read_table(io.BytesIO(bucket.get("out.parquet")))) == [(3, 7)]
    State.load(bucket / "s").save(bucket / "copy")
    assert rows(State.load(bucket / "copy").finalize()) == [(3, 7)]
    assert (
        "one of the inputs"
        in cli("sql", TOTAL, *table, "-o", bucket / "t/b.parquet", status=1).stderr
    )
    with refused("NotFound", "absent"):
        State.load(bucket / "absent")


def test_a_failed_upload_leaves_the_old_object(bucket):
    """The state takes several parts, of which the second and the abort are refused."""
    tables = {"t": pa.table({"v": np.arange(1_500_000) * 1_000_003})}
    state = Plan.from_sql("SELECT v, count(*) FROM t GROUP BY v", tables).fold(tables)
    path = bucket.put("s", b"old")
    bucket.proxy.spoil = lambda r: ("partNumber=2" in r.path or r.method == "DELETE") and "refuse"
    with refused("Io", f"cannot write '{path}'"):
        state.save(path)
    assert bucket.get("s") == b"old"
    bucket.proxy.spoil = lambda request: None
    state.save(path)
    assert State.load(path).rows == 1_500_000
    for good in range(len(bucket.proxy.fetched()))[::-3]:
        bucket.proxy.spoil = spoiling_reads("shorten", after=good)
        with refused("Io", path):
            State.load(path)


@pytest.mark.parametrize("secret", [SECRET, SECRET.replace("/", "%2F").replace("+", "%2B")])
def test_credentials_in_a_uri_stay_there(bucket, monkeypatch, secret):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "the-wrong-one")
    path, uri = bucket.put("t.parquet", values(1, 2)), bucket.with_secret("t.parquet", secret)
    with refused("Io", "ACCESS_DENIED"):
        ask(TOTAL, path)
    tables = {"t": pickle.loads(pickle.dumps(Table(uri)))}
    state = Plan.from_sql(TOTAL, tables).fold(tables)
    assert rows(state.finalize()) == rows(sql(f"SELECT count(*), sum(v) FROM '{uri}'")) == [(2, 3)]

    inline = Plan.from_sql(f"SELECT sum(v) FROM '{uri}'", {})
    shown = [pickle.dumps(state), repr(tables), repr(inline), repr(Store(uri))]
    shown.append(rows(sql(f"EXPLAIN SELECT sum(v) FROM '{uri}'")))
    shown.append(cli("sql", TOTAL, "--table", uri.split("?")[0], status=2).stderr)
    shown.append(sql(f"SELECT count(*), (SELECT max(v) FROM '{uri}') FROM t", tables).column_names)
    shown.append(repr(Table(collapsed := pathlib.Path(uri))))
    assert ask(TOTAL, collapsed) == [(2, 3)]
    mistakes = [
        lambda: sql(f"SELECT w FROM '{uri.split('/t.parquet')[0]}'"),
        lambda: ask(TOTAL, collapsed.with_name("u.parquet")),
        lambda: inline.fold({}),
        lambda: sql(f"SELECT w FROM '{uri}'"),
        lambda: ask(TOTAL, uri.replace("t.parquet", "u.parquet")),
        lambda: ask(TOTAL, uri.replace(secret, secret + "x")),
        lambda: ask(TOTAL, f"{uri}&secret_key={secret}"),
        lambda: ask(TOTAL, uri.replace("s3:", "s3a:")),
        lambda: state.save(uri.replace(bucket.name, "absent")),
        lambda: Store(uri).append(ROWS),
        # A message shows only 100 bytes on each side of a mistake.
        *(lambda n=n: sql(f"SELECT 1 FROM '{uri}'{' ' * n} )") for n in range(0, 9)),
        *(lambda n=n: sql(f"SELECT ) {' ' * n} FROM '{uri}'") for n in range(50, 70)),
    ]
    for mistake in mistakes:
        with pytest.raises(segfold.Error) as caught:
            mistake()
        shown.append(caught.value)
    for text in map(str, shown):
        assert not any(word in text for word in ("never", "shown", "in-output")), text


def test_stores_stay_on_file_systems(bucket, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    remote = Store(bucket / "store")
    for call in (lambda: remote.append(ROWS), remote.compact, remote.views):
        with refused("Unsupported", "stores stay on file systems"):
            call()
    with refused("Unsupported", "temporary files stay on file systems"):
        sql(QUERY, {"t": ROWS}, temp_dir=bucket / "tmp")
    assert not os.listdir()

    Store("store").append(bucket.put("t.parquet", values(1, 2)))
    assert ask(TOTAL, (tmp_path / "store").as_uri()) == [(2, 3)]
    for file in filter(os.path.isfile, tmp_path.rglob("*")):
        bucket.put(file.relative_to(tmp_path), file.read_bytes())
    with refused("Unsupported", "stores stay on file systems"):
        ask(TOTAL, bucket / "store")


@pytest.mark.parametrize(
    ("uri", "code", "naming"),
    [
        ("https://127.0.0.1/t.csv", "Unsupported", "s3://"),
        ("s3:///t.csv", "InvalidArgument", "bucket"),
        ("file://relative/t.csv", "InvalidArgument", "absolute"),
        ("s3://bucket/t.csv?colour=red", "InvalidArgument", "colour"),
    ],
)
def test_wrong_uris(bucket, uri, code, naming):
    with refused(code, naming):
        ask(TOTAL, uri)


def test_https(tmp_path, monkeypatch):
    certificate = object_store.make_certificate(tmp_path)
    with object_store.run_minio(tmp_path, buckets=["secure"]) as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{port}")
        tables = {"t": ROWS}
        state = Plan.from_sql(QUERY, tables).fold(tables)
        with refused("Io", "certificate"):
            state.save("s3://secure/s")
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        state.save("s3://secure/s")
        assert_rows(State.load("s3://secure/s").finalize(), WANT)


def test_a_process_forks_and_exits_quietly(bucket):
    for number in range(5):
        bucket.put(f"t/{number}.parquet", values(number))
    query = f"SELECT max(v) FROM '{bucket / 't'}'"
    program = f"""if True:
        import os, sys, segfold
        def ask():
            return segfold.sql({query!r})[0][0].as_py()
        ask()
        for reads in (True, True, True, False):
            if not (child := os.fork()):
                sys.exit(ask() if reads else 0)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), end=" ", flush=True)
        print(ask())"""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "4 4 4 0 4\n", "")
    assert cli("sql", query).stderr == ""
