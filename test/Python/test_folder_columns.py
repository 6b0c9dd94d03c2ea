"""Folder names of the form `key=value` are columns."""

from datetime import date

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import segfold
from segfold import Plan, Store
from support import ask, refused, rows

pytestmark = pytest.mark.filterwarnings("error")
BY_KEY = "SELECT k, sum(v) FROM t GROUP BY k ORDER BY 2"


def put(root, folders, extension="parquet", **columns):
    """Gives each folder a file, whose `v` is the next power of two."""
    for index, folder in enumerate(folders):
        (root / folder).mkdir(parents=True, exist_ok=True)
        path, v = root / folder / f"p.{extension}", 2**index
        if extension == "parquet":
            pq.write_table(pa.table({"v": [v], **columns}), path)
        else:
            path.write_text(f"v\n{v}\n" if extension == "csv" else f'{{"v": {v}}}\n')
    return root


@pytest.mark.parametrize(
    "values",
    [
        "1|-3|0",
        "01|10",
        "1|1.5",
        "+3",
        "1|a",
        "99999999999999999999",
        "true",
        "2026-03-02|2026-3-4",
        "20260302",
        "2026-03",
        "2026-03-02T10:00:00|2026-03-02 11:00:00.5|2026-03-02T12:00:00Z",
        "2026-03-02|2026-03-02 10:00:00",
        "2026-03-02 10%3A00%3A00",
        "1|NULL",
        "a|__HIVE_DEFAULT_PARTITION__|",
        "north%20west|a+b|a%2Fb|50%|caf%C3%A9|NA",
    ],
)
def test_types_and_values_are_duckdbs(tmp_path, values):
    put(tmp_path, [f"k={value}" for value in values.split("|")])
    want = duckdb.sql(BY_KEY.replace("FROM t", f"FROM '{tmp_path}/*/*.parquet'")).to_arrow_table()
    assert ask(BY_KEY, tmp_path) == rows(want)


@pytest.mark.parametrize("extension", ["parquet", "csv", "jsonl"])
def test_filters_keys_and_extents(tmp_path, extension):
    put(tmp_path, ["day=2026-03-02/k=a", "day=2026-03-02/k=b", "day=2026-03-03/k=a"], extension)
    query = "SELECT K, sum(v) FROM t WHERE day < '2026-03-03' OR (k = 'a' AND v > 4) GROUP BY k"
    assert sorted(ask(query, tmp_path)) == [("a", 1), ("b", 2)]
    tables = {"t": tmp_path}
    plan = Plan.from_sql("SELECT max(day), sum(v) FROM t WHERE k = 'a'", tables)
    whole, halves = plan.fold(tables), (plan.fold(tables, extent=e) for e in [(0, 2), (2, 3)])
    for state in (whole, segfold.merge(halves)):
        assert (state.rows, rows(state.finalize())) == (3, [(date(2026, 3, 3), 5)])


def test_an_excluded_file_is_not_read(tmp_path):
    put(tmp_path, ["k=1", "k=2"])
    with (tmp_path / "k=2/p.parquet").open("r+b") as file:
        file.write(b"PAR1" + b"\xff" * 16)
    assert ask("SELECT sum(v) FROM t WHERE k <> 2", tmp_path) == [(1,)]
    explained = ask("EXPLAIN SELECT sum(v) FROM t WHERE k <> 2", tmp_path)
    assert ("  skip 1 source, 1 row, by folder names",) in explained
    with refused("Corrupt", "k=2"):
        ask(BY_KEY, tmp_path)


def test_a_files_own_column_wins(tmp_path):
    put(tmp_path, ["k=1"], K=[7])
    put(tmp_path, ["k=2"])
    assert sorted(ask(BY_KEY, tmp_path)) == [(2, 1), (7, 1)]
    assert ask("SELECT count(*) FROM t WHERE k = 7", tmp_path) == [(1,)]


def test_a_key_that_some_folder_lacks_is_no_column(tmp_path):
    with refused("NotFound", "'k'"):
        ask(BY_KEY, put(tmp_path, ["k=1", "other"]))


def test_a_folder_does_not_change_what_a_query_means(tmp_path):
    tables = {"t": put(tmp_path, ["k=5", "k=6"]), "d": pa.table({"id": [1, 2], "k": [8, 9]})}
    assert ask("SELECT v % 2 AS k, sum(v) FROM t GROUP BY k ORDER BY k", tmp_path) == [
        (0, 2),
        (1, 1),
    ]
    assert rows(segfold.sql("SELECT max(k) FROM t JOIN d ON v = id", tables)) == [(9,)]
    assert rows(segfold.sql("SELECT max(t.k) FROM d JOIN t ON v = id", tables)) == [(6,)]


def test_a_value_that_does_not_fit(tmp_path):
    tables = {"t": put(tmp_path, ["k=1"])}
    plan = Plan.from_sql(BY_KEY, tables)
    state = plan.fold(tables)
    put(tmp_path, ["k=2"])
    assert plan.refresh(state, tables).rows_scanned == 1
    put(tmp_path, ["k=%ff"])
    with refused("SchemaMismatch", "the folder 'k=%ff' of"):
        plan.refresh(state, tables)
    with refused("SchemaMismatch", "in UTF-8"):
        ask(BY_KEY, tmp_path)
    assert ask("SELECT sum(v) FROM t", tmp_path) == [(3,)]


def test_a_link_that_moves_is_a_change(tmp_path):
    put(tmp_path, ["files"])
    (tmp_path / "t").mkdir()
    (tmp_path / "t/k=1").symlink_to(tmp_path / "files")
    tables = {"t": tmp_path / "t"}
    plan = Plan.from_sql(BY_KEY, tables)
    state = plan.fold(tables)
    (tmp_path / "t/k=1").rename(tmp_path / "t/k=2")
    assert rows(plan.refresh(state, tables).finalize()) == [(2, 1)]


def test_a_new_store_takes_the_keys_below_the_path(tmp_path):
    put(tmp_path, ["site=x/k=1", "site=x/k=2"])
    store = Store(tmp_path / "k=9/store")
    store.append(tmp_path / "site=x")
    store.append(tmp_path / "site=x/k=2/p.parquet")
    store.compact(["k"])
    assert pq.read_schema(tmp_path / "k=9/store/partition.parquet").names == ["v", "k"]
    assert ask(BY_KEY, tmp_path / "k=9/store") == [(1, 1), (2, 4)]

    Store(tmp_path / "k=8/store").append(tmp_path / "site=x/k=2")
    assert ask(BY_KEY, tmp_path / "k=8/store") == [(8, 2)]


@pytest.mark.parametrize(("key", "value"), [("1", 1), ("a", "a"), ("2026-03-02", date(2026, 3, 2))])
def test_a_later_append_may_lack_a_folders_key(tmp_path, key, value):
    store = Store(tmp_path / "store")
    store.append(put(tmp_path / "files", [f"k={key}"]))
    with pytest.warns(UserWarning, match="no column or folder for 'k'"):
        store.append(pa.table({"v": [5]}))
    assert ask(BY_KEY, tmp_path / "store") == [(value, 1), (None, 5)]
    with refused("SchemaMismatch", "lacks the store's column 'v'"):
        store.append(pa.table({"k": [value]}))
