"""Columns that only some files, or only a store's later rows, have."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from segfold import Plan, Store, Table, sql
from support import ask, assert_rows, cli, duck, refused, rows

pytestmark = pytest.mark.filterwarnings("error")

OLD = pa.table({"k": ["a", "b"], "v": [1, 2]})
NEW = pa.table(
    {"fee": [0.5, None], "v": [4, 8], "k": ["a", "c"], "tag": ["x", "y"], "ok": [True, False]}
)
BOTH = pa.concat_tables([OLD, NEW, OLD], promote_options="default")
QUERIES = [
    "SELECT * FROM t",
    "SELECT tag, ok, count(*), sum(fee), sum(v) FROM t GROUP BY ALL",
    "SELECT count(*), count(fee), max(tag) FROM t WHERE fee IS NULL",
    "SELECT k, count(*) FROM t WHERE fee > 0 OR tag LIKE 'y%' OR v = 1 GROUP BY k",
    "SELECT count(*) FROM t WHERE NOT ok",
]


def check(source):
    for query in QUERIES:
        assert_rows(sql(query, {"t": source}), duck(query, {"t": BOTH}))


def write_files(folder, kind):
    paths = [folder / f"{name}.{kind}" for name in "abc"]
    for path, table in zip(paths, [OLD, NEW, OLD], strict=True):
        (pq.write_table if kind == "parquet" else pyarrow.csv.write_csv)(table, path)
    return paths


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_union_by_name(tmp_path, kind):
    paths = write_files(tmp_path, kind)
    check(pickle.loads(pickle.dumps(Table(tmp_path, union_by_name=True))))
    printed = cli("sql", f"SELECT sum(fee) AS fee FROM '{tmp_path}/*'", "--union-by-name").stdout
    assert printed == "fee\n0.5\n"
    with refused("NotFound", "did you mean 'fee'"):
        ask("SELECT sum(feee) FROM t", Table(paths, union_by_name=True))


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_the_error_without_it_names_it(tmp_path, kind):
    paths = write_files(tmp_path, kind)
    plan = Plan.from_sql("SELECT sum(fee) FROM t", {"t": paths[1]})
    for code, some in [("NotFound", paths), ("SchemaMismatch", paths[1:])]:
        with refused(code, "Table(.., union_by_name=True)"):
            ask("SELECT sum(fee) FROM t", some)
        with refused(code, "union_by_name=True"):
            plan.run({"t": some})
    with refused("NotFound", "no column 'fee'"):
        plan.run({"t": Table(paths[::2], union_by_name=True)})


def test_a_field_that_a_struct_lacks(tmp_path):
    for name, geo in [("a", {"city": "x"}), ("b", {"city": "y", "zip": 7})]:
        pq.write_table(pa.table({"geo": [geo]}), tmp_path / f"{name}.parquet")
    query = "SELECT count(geo.city), sum(geo.zip) FROM t"
    assert ask(query, Table(tmp_path, union_by_name=True)) == [(2, 7)]


@pytest.mark.parametrize("method", ["part", "column"])
@pytest.mark.parametrize("parted_by", ["k", "tag"])
@pytest.mark.parametrize("compacts_first", [False, True])
def test_a_store_takes_new_columns(tmp_path, method, parted_by, compacts_first):
    store = Store(tmp_path)
    store.append(OLD, id="old")
    store.add_view("total", "SELECT k, sum(v) FROM t GROUP BY k")
    if compacts_first:
        store.compact("k")
    plan = Plan.from_sql("SELECT sum(v) FROM t", {"t": store})
    state = plan.fold({"t": store})
    with refused("SchemaMismatch", "--add-columns"):
        store.append(NEW)
    store.append(NEW, add_columns=True)
    store.append(OLD)
    assert store.append(OLD, id="old") == []
    assert rows(plan.refresh(state, {"t": store}).finalize()) == [(18,)]
    check(store)
    store.compact(parted_by, method=method)
    check(store)
    partition = pq.read_table(tmp_path / "partition.parquet")
    assert partition.equals(BOTH.sort_by(parted_by))
    assert plan.fold({"t": store}).rows_scanned == 0


def test_a_refused_or_repeated_append_adds_no_column(tmp_path):
    store = Store(tmp_path)
    store.append(OLD, id="once")
    for bad, code in [
        (NEW.drop_columns("v"), "SchemaMismatch"),
        (NEW.set_column(1, "v", [["x", "y"]]), "SchemaMismatch"),
        (OLD.append_column("list", [[[1], [2]]]), "Unsupported"),
    ]:
        with refused(code):
            store.append(bad, add_columns=True)
    with pytest.warns(UserWarning, match="made before"):
        store.append(NEW, id="once", add_columns=True)
    assert ask("SELECT * FROM t", store) == rows(OLD)


def test_files_with_new_columns_are_appended_at_once(tmp_path):
    paths = write_files(tmp_path, "csv")
    cli("append", tmp_path / "new", *paths, "--add-columns")
    cli("append", tmp_path / "union", *paths, "--union-by-name")
    check(tmp_path / "new")
    check(tmp_path / "union")


def test_writers_that_add_different_columns_at_once(tmp_path):
    store = Store(tmp_path)
    store.append(OLD)

    def add(number):
        store.append(OLD.append_column(f"c{number}", [[number] * 2]), add_columns=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    store.compact()
    sums = ", ".join(f"sum(c{number})" for number in range(12))
    assert ask(f"SELECT count(*), {sums} FROM t", store) == [(26, *range(0, 24, 2))]


def test_splitting_by_several_columns(tmp_path):
    table = pa.table({"a": ["x", "y", "x", None, "x"], "b": [1, 1, 2, 1, 1], "a,c": [0] * 5})
    pq.write_table(table, file := tmp_path / "t.parquet")
    for number, flags in enumerate([["a,b"], ["A, b"], ["a", "--split-by", "b"]]):
        cli("append", tmp_path / str(number), file, "--split-by", *flags)
        assert [s.rows for s in Store(tmp_path / str(number)).pending()] == [2, 1, 1, 1]
    store = Store(tmp_path / "s")
    assert [s.rows for s in store.append(table, split_by=["b", "a"])] == [2, 1, 1, 1]
    assert [s.rows for s in store.append(table, split_by="a,c")] == [5]
    with refused("NotFound", "'d'"):
        store.append(table, split_by=["a", "d"])
