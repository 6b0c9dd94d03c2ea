"""Views serve queries with the answers that the rows would give, and lose nothing if they fail."""

import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from random_questions import SECTORS, make_table
from segfold import Error, Plan, Store, merge, sql
from support import ask, assert_rows, cli, duck, refused, rows

pytestmark = pytest.mark.filterwarnings("error")

HOURLY = """SELECT k, date_trunc('hour', ts), count(*), sum(v), median(v), count(DISTINCT g)
    FROM anything GROUP BY ALL"""
TOTAL = "SELECT k, sum(v) FROM t GROUP BY k"
PARTS = [make_table(seed, pa.timestamp("us"), 300) for seed in range(4)]


def check(query, source, parts, scanned):
    tables = {"t": source, "d": SECTORS}
    want = duck(query, {"t": pa.concat_tables(parts), "d": SECTORS})
    state = Plan.from_sql(query, tables).fold(tables)
    assert (state.rows, state.rows_scanned) == (sum(map(len, parts)), scanned)
    assert_rows(state.finalize(), want)
    assert_rows(sql(query, tables), want)


def list_files(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


@pytest.fixture
def store(tmp_path):
    """Two parts are in the partition and the view, and a third is pending."""
    store = Store(tmp_path / "s")
    store.append(PARTS[0])
    store.add_view("hourly", HOURLY)
    store.append(PARTS[1], split_by="k")
    store.compact("k")
    store.append(PARTS[2])
    return store


@pytest.mark.parametrize(
    ("query", "scanned"),
    [
        (TOTAL, 300),
        ("SELECT median(v), count(DISTINCT g), max(k) FROM t WHERE ts >= '2025-10-04'", 300),
        ("SELECT sector, month(ts), count(*) FROM t JOIN d USING (k) GROUP BY ROLLUP (1, 2)", 300),
        ("SELECT sum(v) FROM t WHERE k IN (SELECT k FROM d WHERE sector = 'x')", 300),
        ("SELECT sum(v), min(v) FROM t", 900),
        ("SELECT sum(v) FROM t WHERE ts >= '2025-10-04 10:30'", 900),
    ],
)
def test_a_query_reads_only_what_a_view_lacks(store, tmp_path, query, scanned):
    before = list_files(tmp_path)
    check(query, store, PARTS[:3], scanned)
    assert list_files(tmp_path) == before


def test_a_compaction_folds_only_new_segments(store, tmp_path):
    partition = tmp_path / "s/partition.parquet"
    store.compact()
    check(TOTAL, store, PARTS[:3], 0)
    [file] = (tmp_path / "s/.views").iterdir()
    assert b'"rows_scanned":300,' in file.read_bytes()
    # No page of the partition is read.
    good = partition.read_bytes()
    partition.write_bytes(good[:4] + bytes(1000) + good[1004:])
    check(TOTAL, store, PARTS[:3], 0)


def test_states_from_a_view_are_like_any_other(store):
    tables = {"t": store}
    plan = Plan.from_sql(TOTAL, tables)
    served = plan.fold(tables)
    with refused("Overlap"):
        merge([served, plan.fold(tables, extent=(0, 1))])
    # The compaction mixes what the state has with what it lacks.
    store.append(PARTS[3])
    store.compact()
    state = plan.refresh(served, tables)
    assert (state.rows, state.rows_scanned) == (1200, 0)
    assert_rows(state.finalize(), duck(TOTAL, {"t": pa.concat_tables(PARTS)}))


def test_each_store_uses_its_own_views_and_its_folders_name(tmp_path):
    for day, part in enumerate(PARTS):
        store = Store(tmp_path / f"day={day}")
        store.append(part)
        if day:
            store.add_view(f"view {day % 2}", HOURLY if day % 2 else TOTAL)
        store.compact()
    parts = [p.append_column("day", [[day] * len(p)]) for day, p in enumerate(PARTS)]
    check("SELECT k, day % 2, sum(v) FROM t GROUP BY ALL", tmp_path, parts, 300)
    check("SELECT count(DISTINCT g) FROM t", tmp_path, parts, 600)
    lines = [line for (line,) in ask("EXPLAIN SELECT sum(v) FROM t WHERE day < 3", tmp_path)]
    assert lines[:2] == [f"use the view 'view {n}' for 300 rows of 1 store" for n in (1, 0)]


@pytest.mark.parametrize("damage", ["deleted", "cut", "flipped", "older", "foreign"])
def test_a_bad_view_is_passed_over_and_rebuilt(store, tmp_path, damage):
    [file] = (tmp_path / "s/.views").iterdir()
    older = file.read_bytes()
    store.compact()
    good = file.read_bytes()
    if damage == "deleted":
        shutil.rmtree(file.parent)
    elif damage == "foreign":
        other = Store(tmp_path / "other")
        other.append(PARTS[3])
        other.add_view("hourly", HOURLY)
        shutil.copy(tmp_path / "other/.views" / file.name, file)
    else:
        flipped = good.replace((1).to_bytes(8, "little") * 2, (2).to_bytes(8, "little") * 2)
        file.write_bytes({"cut": good[:-9], "flipped": flipped, "older": older}[damage])
    with pytest.warns(UserWarning, match="view 'hourly' .* is not used until a compaction"):
        check(TOTAL, store, PARTS[:3], 900)
    store.compact()
    check(TOTAL, store, PARTS[:3], 0)


def test_a_view_forgets_a_deleted_segment(tmp_path):
    store = Store(tmp_path)
    store.append(PARTS[0])
    [segment] = store.append(PARTS[1])
    store.add_view("total", TOTAL)
    segment.path.unlink()
    with pytest.warns(UserWarning, match="missing 1 of|has lost"):
        check(TOTAL, store, PARTS[:1], 300)
    with pytest.warns(UserWarning, match="missing 1 of"):
        store.compact()
    check(TOTAL, store, PARTS[:1], 0)


def test_a_view_that_fails_stops_no_compaction(tmp_path):
    store = Store(tmp_path)
    store.append(pa.table({"v": [1]}))
    store.add_view("squares", "SELECT sum(v * v), count(*) FROM t")
    store.append(pa.table({"v": [2**62]}))
    with pytest.warns(UserWarning, match="'squares' .* could not be brought up to date"):
        store.compact()
    assert store.pending() == []
    with pytest.warns(UserWarning, match="is not used"):
        assert ask("SELECT count(*) FROM t", store) == [(2,)]


def test_buckets_that_do_not_fit_a_zone_are_passed_over(tmp_path):
    table = make_table(0, pa.timestamp("us", "UTC"))
    Store(tmp_path).append(table)
    Store(tmp_path).add_view("hourly", HOURLY)
    for zone, scanned in [("Europe/Paris", 0), ("Asia/Kolkata", len(table))]:
        query = f"SELECT (ts AT TIME ZONE '{zone}')::DATE, sum(v) FROM t GROUP BY 1"
        check(query, tmp_path, [table], scanned)


def test_a_plan_that_compacts_keeps_views_current(store):
    text = str(Plan.from_sql("SELECT min(v) FROM t", {"t": store}))
    plan = Plan(text.replace("{\n", "{\n%merged = fold.merge_segments %t\n", 1))
    assert rows(plan.run({"t": store})) == [(0,)]
    check(TOTAL, store, PARTS[:3], 0)


def test_queries_during_appends_and_compactions(store):
    def write():
        for _ in range(15):
            store.append(PARTS[0][:1].set_column(5, "v", [[1]]))
            store.compact()

    [(count, total)] = ask(query := "SELECT count(*), sum(v) FROM t", store)
    with warnings.catch_warnings(), ThreadPoolExecutor() as pool:
        warnings.filterwarnings("ignore", "the store is being read")
        writing = pool.submit(write)
        while not writing.done():
            [(count_now, total_now)] = ask(query, store)
            assert count_now - count == total_now - total
        writing.result()


@pytest.mark.parametrize(
    ("query", "code", "cause"),
    [
        ("SELECT count(*) FROM t JOIN d USING (k)", "Unsupported", "cannot join"),
        ("SELECT count(*) FROM t WHERE v > (SELECT avg(v) FROM t)", "Unsupported", "cannot join"),
        ("SELECT k FROM t", "Unsupported", "must group"),
        ("SELECT count(*) FROM t WHERE ts > now()", "Unsupported", "time"),
        ("EXPLAIN SELECT count(*) FROM t", "Unsupported", "EXPLAIN"),
        ("SELECT sum(w) FROM t", "NotFound", "'w'"),
        ("SELECT sum(v * 9223372036854775807) FROM t", "Overflow", ""),
    ],
)
def test_what_is_no_view(store, query, code, cause):
    with refused(code, cause):
        store.add_view("other", query)
    assert store.views() == {"hourly": HOURLY}


def test_names(store, tmp_path):
    store.add_view("hourly", HOURLY)
    with refused("InvalidArgument", "drop that first"):
        store.add_view("hourly", TOTAL)
    with refused("NotFound", "did you mean 'hourly'"):
        store.drop_view("hourli")
    with pytest.raises(Error, match="no store"):
        Store(tmp_path / "none").add_view("total", TOTAL)
    odd = "../é\x1b[2J"
    cli("view", "add", tmp_path / "s", odd, "-", input=TOTAL)
    assert store.views() == {"hourly": HOURLY, odd: TOTAL}
    shown = cli("inspect", tmp_path / "s").stdout
    assert "\x1b" not in shown
    assert f"  hourly: {' '.join(HOURLY.split())}\n" in shown
    for name in store.views():
        cli("view", "drop", tmp_path / "s", name)
    assert (store.views(), list((tmp_path / "s/.views").iterdir())) == ({}, [])
    check(TOTAL, store, PARTS[:3], 900)
