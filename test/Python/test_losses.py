"""A store never loses rows in silence, and a save leaves nothing behind."""

import fcntl
import shutil
import warnings

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Store
from support import ask, cli
from test_states import GOLDEN, golden_rows

COUNT = "SELECT count(*) FROM t"
pytestmark = pytest.mark.filterwarnings("error")


def numbers(*values):
    return pa.table({"v": values})


@pytest.mark.parametrize("compacted", [False, True])
@pytest.mark.parametrize(
    ("lost", "whole_folder"), [(0, False), (1, False), (3, False), (0, True), (4, True)]
)
def test_a_deleted_segment_is_logged_until_a_compaction(tmp_path, compacted, lost, whole_folder):
    store = Store(tmp_path)
    store.append(numbers(0))
    if compacted:
        store.compact()
    segments = store.append(numbers(1)) + store.append(numbers(2, 3, 4), split_by="v")
    path = (segments + store.append(numbers(5)))[lost].path
    shutil.rmtree(path.parent) if whole_folder else path.unlink()
    store.append(numbers(6))

    notice = f"missing 1 of the . segments of its append {path.parent.name}"
    with pytest.warns(UserWarning, match=notice):
        assert ask(COUNT, store) == [(6,)]
    assert "missing" in cli("inspect", tmp_path).stderr
    assert "missing" in cli("compact", tmp_path, "--dry-run").stderr
    with pytest.warns(UserWarning, match=notice):
        store.compact()
    store.append(numbers(7))
    assert ask(COUNT, store) == [(7,)]


def test_merged_segments_beside_a_skipped_one_are_not_missing(tmp_path):
    store = Store(tmp_path)
    path = store.append(numbers(1, 2, 3), split_by="v")[1].path
    good = path.read_bytes()
    path.write_bytes(b"")
    with pytest.warns(UserWarning, match="skipped"):
        store.compact()
    path.write_bytes(good)
    assert ask(COUNT, store) == [(3,)]


@pytest.mark.parametrize("whole_folder", [False, True])
def test_repeating_an_append_brings_back_its_deleted_segment(tmp_path, whole_folder):
    store = Store(tmp_path)
    path = store.append(numbers(1), id="noon")[0].path
    shutil.rmtree(path.parent) if whole_folder else path.unlink()
    assert len(store.append(numbers(1), id="noon")) == 1
    assert ask(COUNT, store) == [(1,)]


def test_repeating_an_append_that_lost_some_segments_is_no_silent_success(tmp_path):
    store = Store(tmp_path)
    store.append(numbers(1, 2), id="noon", split_by="v")[0].path.unlink()
    with pytest.warns(UserWarning, match="missing"):
        store.compact()
    with pytest.warns(UserWarning, match="may differ"):
        assert store.append(numbers(1, 2), id="noon") == []


def test_a_deleted_or_older_partition(tmp_path):
    store, partition = Store(tmp_path), tmp_path / "partition.parquet"
    store.append(numbers(1))
    store.compact()
    older = partition.read_bytes()
    store.append(numbers(2, 3))
    store.compact()
    partition.write_bytes(older)
    with pytest.warns(UserWarning, match="missing 2 of its 3 compacted rows"):
        assert ask(COUNT, store) == [(1,)]
    partition.unlink()
    (tmp_path / "segments").rmdir()
    with pytest.warns(UserWarning, match="missing 3 of its 3 compacted rows"):
        assert ask(COUNT, store) == [(0,)]
    with pytest.warns(UserWarning, match="missing"):
        store.compact()
    assert ask(COUNT, store) == [(0,)]


ROWS = pa.table({"k": ["a", None, "", "a"], "v": [1, 2, None, 1], "b": [True, False, None, True]})
SAME = [
    ROWS,
    ROWS.take([3, 1, 2, 0]).select(["v", "b", "k"]),
    pa.concat_tables([ROWS[:1], ROWS[1:]]).set_column(0, "K", ROWS["k"].dictionary_encode()),
]
OTHER = [
    ROWS[:0],
    ROWS[:3],
    ROWS.set_column(0, "k", [["a", "", None, "a"]]),
    ROWS.set_column(1, "v", [[2, 1, None, 1]]),
    ROWS.set_column(2, "b", [[True, False, False, True]]),
]


@pytest.mark.parametrize("split_by", [None, "k"])
def test_other_rows_under_a_used_id(tmp_path, split_by):
    store = Store(tmp_path)
    store.append(ROWS, id="noon", split_by=split_by)
    for _ in range(3):
        assert [store.append(rows, id="noon") for rows in SAME] == [[]] * len(SAME)
        for rows in OTHER:
            with pytest.warns(UserWarning, match="'noon' was made before.*content differs"):
                assert store.append(rows, id="noon") == []
        store.compact()
        store.append(ROWS)
    assert ask(COUNT, store) == [(16,)]


def test_the_digest_of_rows_never_changes(tmp_path):
    [segment] = Store(tmp_path).append(ROWS, id="noon")
    assert b'"digests":["deb942025d4bc1d4"]' in pq.read_metadata(segment.path).metadata[b"segfold"]


def test_a_store_without_ledger_or_digests(tmp_path):
    store = Store(shutil.copytree(GOLDEN / "store-1", tmp_path / "store"))
    assert store.append(golden_rows(2), id="second") == []
    with pytest.warns(UserWarning, match="content differs"):
        store.append(golden_rows(3), id="second")
    with pytest.warns(UserWarning, match="not on record"):
        store.append(golden_rows(1), id="first")
    store.pending()[1].path.unlink()
    with pytest.warns(UserWarning, match="missing 1 of the 3"):
        assert ask(COUNT, store) == [(5,)]


def test_a_warning_that_is_an_error_does_not_stop_a_compaction(tmp_path):
    store = Store(tmp_path)
    store.append(numbers(1))
    (tmp_path / "more.csv").write_text("v\n2\n")
    with pytest.raises(UserWarning, match=r"more\.csv"):
        store.compact()
    with warnings.catch_warnings(action="ignore"):
        assert store.pending() == []


def test_a_save_deletes_what_a_killed_one_left(tmp_path):
    abandoned, live = (tmp_path / f".segfold-{digit * 32}" for digit in "ab")
    others = tmp_path / ".segfold-notes"
    for path in (abandoned, live, others):
        path.write_text("half")
    pq.write_table(numbers(1), tmp_path / "a.parquet")
    with live.open() as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        cli("sql", COUNT, "--table", "t=a.parquet", "--save", "a.state", cwd=tmp_path)
    assert set(tmp_path.glob(".segfold-*")) == {live, others}
    cli("sql", COUNT, "--table", f"t={tmp_path}/a.parquet", "-o", tmp_path / "a.csv")
    assert set(tmp_path.glob(".segfold-*")) == {others}
