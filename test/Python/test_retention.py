"""A state outlives its sources, follows files that grow, and does not grow with a store's past."""

import gzip
import os
import pickle
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Plan, State, Store, Table, merge
from support import ask, cli, refused, rows
from test_states import GOLDEN, golden_rows

pytestmark = pytest.mark.filterwarnings("error")

SUM = "SELECT count(*), sum(v) FROM t"


def numbers(*values):
    return pa.table({"v": values})


class Report:
    def __init__(self, source, query=SUM, **others):
        self.tables = {"t": source} | others
        self.plan = Plan.from_sql(query, self.tables)
        self.state = self.plan.fold(self.tables)

    def refresh(self, missing=None):
        """Returns the result's one row, and the rows that were read."""
        state = self.plan.refresh(
            pickle.loads(pickle.dumps(self.state)), self.tables, missing=missing
        )
        self.state = state
        return (*rows(state.finalize())[0], state.rows_scanned)


def write(path, *values):
    pq.write_table(numbers(*values), path)
    return path


def append(path, text):
    with path.open("ab") as file:
        file.write(text if isinstance(text, bytes) else text.encode())


#
# Vanished sources
#


def test_kept_rows_count_once_and_are_never_lost_in_silence(tmp_path):
    old, new = write(tmp_path / "a.parquet", 1), write(tmp_path / "b.parquet", 2)
    report = Report(tmp_path)
    old.rename(tmp_path / "_a")
    assert report.refresh("keep") == (2, 3, 0)
    with refused("NotFound", "missing='keep'"):
        report.refresh()
    write(new, 4)
    with refused("NotFound", "b.parquet' has changed"):
        report.refresh("keep")
    assert report.refresh("forget") == (1, 4, 1)
    assert "a.parquet" in report.state.refolded[-1]
    with refused("InvalidArgument", "missing"):
        report.refresh("drop")


def test_a_kept_file_that_comes_back_counts_once(tmp_path):
    old, _ = write(tmp_path / "a.parquet", 1), write(tmp_path / "b.parquet", 2)
    report = Report(tmp_path)
    old.rename(tmp_path / "_a")
    report.refresh("keep")
    (tmp_path / "_a").rename(old)
    assert report.refresh() == (2, 3, 0)


def test_a_new_file_may_take_the_name_of_a_kept_one(tmp_path):
    report = Report(path := write(tmp_path / "a.parquet", 1))
    for count, value in enumerate([2, 4], 2):
        path.unlink()
        report.refresh("keep")
        write(path, value)
        with refused("NotFound", "a.parquet"):
            report.refresh()
        assert report.refresh("keep") == (count, 2 * value - 1, 1)
    assert report.refresh("forget") == (1, 4, 1)


def test_a_log_that_is_rotated_counts_once(tmp_path):
    new, old = tmp_path / "log.csv", tmp_path / "log.1.csv"
    append(new, "v\n1\n")
    report = Report(tmp_path)
    for turn in range(1, 4):
        append(new, "10\n" * (turn % 2))
        new.rename(old)
        append(new, "v\n1\n")
        tens = (turn + 1) // 2
        assert report.refresh("keep") == (1 + turn + tens, 1 + turn + 10 * tens, 1 + turn % 2)


@pytest.mark.parametrize("name", ["a.parquet", "store"])
def test_rows_that_move_take_their_new_folders_name(tmp_path, name):
    (folder := tmp_path / "day=1").mkdir()
    write(folder / name, 5) if "." in name else Store(folder / name).append(numbers(5))
    report, other = Report(tmp_path, "SELECT max(day), sum(v) FROM t"), Report(tmp_path)
    folder.rename(tmp_path / "day=2")
    assert report.refresh("keep") == (2, 5, 1)
    assert other.refresh("keep") == (1, 5, "." in name)


def test_a_new_column_hides_a_folders_name(tmp_path):
    (store := Store(tmp_path / "day=1")).append(numbers(1))
    report = Report(tmp_path, "SELECT count(day), sum(v) FROM t")
    store.append(pa.table({"v": [2], "day": [7]}), add_columns=True)
    assert report.refresh() == (1, 3, 2)


@pytest.mark.parametrize(("missing", "want"), [("keep", "3.5,1"), ("forget", "2,0")])
def test_a_vanished_file_takes_no_type_or_column_along(tmp_path, missing, want):
    (tmp_path / "in").mkdir()
    append(tmp_path / "in/1.csv", "v,f\n1.5,x\n")
    append(tmp_path / "in/2.csv", "v\n2\n")
    query = "SELECT sum(v), count(f) FROM 'in/'"
    command = ["sql", query, "--union-by-name", "--refresh", "s", "--missing", missing]
    cli(*command, cwd=tmp_path)
    (tmp_path / "in/1.csv").unlink()
    for _ in range(2):
        assert cli(*command, cwd=tmp_path).stdout.split()[-1] == want


def test_a_log_may_start_with_only_its_header(tmp_path):
    append(path := tmp_path / "a.csv", "k,v\n")
    command = ["sql", f"SELECT k, sum(v) FROM '{path}' GROUP BY k", "--refresh", tmp_path / "s"]
    cli(*command)
    append(path, "a,1.5\n")
    assert cli(*command).stdout.split()[-1] == "a,1.5"


def test_a_changed_join_cannot_reach_kept_rows(tmp_path):
    old, _ = write(tmp_path / "a.parquet", 1), write(tmp_path / "b.parquet", 2)
    report = Report(tmp_path, f"{SUM} JOIN d USING (v)", d=numbers(1, 2))
    old.unlink()
    report.tables["d"] = numbers(2)
    with refused("NotFound", "joined table 'd'"):
        report.refresh("keep")


@pytest.mark.parametrize("form", ["folder", "glob", "list"])
def test_every_file_may_vanish(tmp_path, form):
    file = write(tmp_path / "a.parquet", 1)
    report = Report({"folder": tmp_path, "glob": tmp_path / "*.parquet", "list": [file]}[form])
    file.unlink()
    assert report.refresh("keep") == report.refresh("keep") == (1, 1, 0)
    assert report.refresh("forget") == (0, None, 0)
    write(file, 2)
    assert report.refresh() == (1, 2, 1)


def test_a_misspelt_path_is_no_vanished_source(tmp_path):
    report = Report(write(tmp_path / "a.parquet", 1))
    report.tables["t"] = tmp_path / "b.parquet"
    with refused("NotFound", "b.parquet"):
        report.refresh("forget")


def test_an_inbox_on_the_command_line(tmp_path):
    (tmp_path / "inbox").mkdir()
    command = ["sql", "SELECT sum(v) AS v FROM 'inbox/'", "--refresh", "s", "--missing", "Keep"]
    for name, total in [("a", 1), ("b", 2), (None, 2), ("c", 3)]:
        if name:
            (tmp_path / f"inbox/{name}.csv").write_text("v\n1\n")
        assert cli(*command, cwd=tmp_path).stdout == f"v\n{total}\n"
        (tmp_path / f"inbox/{name}.csv").unlink(missing_ok=True)
    cli(*command[:2], "--missing", "keep", status=2)


def test_a_dropped_store_and_a_deleted_segment(tmp_path):
    for day in "ab":
        Store(tmp_path / day).append(numbers(1))
    store = Store(tmp_path / "b")
    [segment] = store.append(numbers(2))
    report = Report(tmp_path)
    shutil.rmtree(tmp_path / "a")
    with refused("NotFound", f"segments of the store '{tmp_path}/a'"):
        report.refresh()
    segment.path.unlink()
    with pytest.warns(UserWarning, match="missing"):
        store.compact()
    store.append(numbers(4))
    assert report.refresh("keep") == (4, 8, 1)
    assert report.refresh("forget") == (2, 5, 2)


#
# Files that change
#


@pytest.mark.parametrize(
    ("name", "first", "more", "options"),
    [
        ("a.csv", "Sales\n\nk;v\r\na;1\r\n", "b;2\r\n\r\nk;v\r\nc;4\r\n", {}),
        ("a.csv", 'k,v\n"a\nb",1\n', '"c\n,d",2\ne,4', {}),
        ("a.csv", "k,v\ra,1\r", "b,2\rc,4\r", {}),
        ("a.csv", b"k,v\n\xe9,1\n", b"\xe8,2\nc,4\n", {"encoding": "cp1252"}),
        ("a.csv", 'k,v\n"a\\"",1\n', '"b\\"",2\nc\\d,4\n', {"escape": "\\"}),
        ("a.jsonl", '{"v": 1}\n', '{"v": 2}\n{"v": 4, "k": "new"}\n', {}),
    ],
)
def test_a_file_that_grows_is_read_from_where_the_state_ends(tmp_path, name, first, more, options):
    (path := tmp_path / "day=1" / name).parent.mkdir()
    append(path, first)
    report = Report(Table(tmp_path, csv=options), f"{SUM} WHERE day = 1")
    append(path, more)
    assert report.refresh() == (3, 7, 2)
    assert (report.refresh(), report.state.rows) == ((3, 7, 0), 3)


@pytest.mark.parametrize(
    ("first", "later", "options"),
    [
        (b"v\n1\n2", b"v\n1\n25\n", {}),
        (b"v\n1\n2\n", b"v\n1\n3\n4\n", {}),
        (b"v\n1\n2\n", b"v\n1\n", {}),
        (b"k,v\na,1\nTotal,1\n", b"k,v\na,1\nTotal,1\nb,2\n", {"total_row": "skip"}),
        (
            "\ufeffv\n1\n".encode("utf-16-be"),
            "\ufeffv\n1\n2\n".encode("utf-16-be"),
            {"encoding": "utf-16"},
        ),
    ],
)
def test_any_other_change_is_read_whole(tmp_path, first, later, options):
    (path := tmp_path / "a.csv").write_bytes(first)
    report = Report(table := Table(path, csv=options))
    path.write_bytes(later)
    [(count, total)] = ask(SUM, table)
    assert report.refresh() == (count, total, count)


def test_a_compressed_file_that_grows_is_read_whole(tmp_path):
    append(path := tmp_path / "a.csv.gz", gzip.compress(b"v\n1\n"))
    report = Report(path)
    append(path, gzip.compress(b"2\n"))
    assert report.refresh() == (2, 3, 2)


def test_a_long_log_keeps_its_line_numbers_and_its_types(tmp_path):
    append(path := tmp_path / "a.csv", "v\n" + "1\n" * 700_000)
    command = ["sql", SUM, "--table", f"t={path}", "--refresh", tmp_path / "s"]
    cli(*command)
    append(path, "2\n")
    assert "read 1 of 700001 rows" in cli(*command).stderr
    report = Report(path)
    append(path, "3\n0.5\n")
    with refused("SchemaMismatch", "line 700004"):
        report.refresh()
    assert "PlanMismatch" in cli(*command, status=1).stderr


@pytest.mark.parametrize("name", ["a.parquet", "large.parquet", "a.csv"])
def test_permissions_are_no_content_but_a_forged_time_hides_nothing(tmp_path, name):
    def fill(last):
        values = [*range(100_000 if "large" in name else 1), last]
        if name.endswith("csv"):
            path.write_text("v\n" + "".join(f"{v}\n" for v in values))
        else:
            pq.write_table(numbers(*values), path, compression="none", use_dictionary=False)
        return len(values), sum(values)

    path = tmp_path / name
    first = fill(5)
    report, before = Report(path), path.stat()
    half = report.plan.fold(report.tables, extent=(0, 1))
    path.chmod(0o600)
    assert merge([half, report.plan.fold(report.tables, extent=(1, first[0]))]).rows == first[0]
    assert report.refresh() == (*first, 0)
    second = fill(6)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert report.refresh() == (*second, second[0])


#
# A store's past
#


def test_neither_a_state_nor_a_footer_grows_with_the_segments(tmp_path):
    store, sizes = Store(tmp_path), []
    for turn in range(3):
        for number in range(5):
            store.append(numbers(*range(20)), id=f"{turn} {number}", split_by="v")
        store.compact()
        footer = pq.read_metadata(tmp_path / "partition.parquet").metadata[b"segfold"]
        sizes.append(len(pickle.dumps(Report(store).state)) + len(footer))
    assert max(sizes) - min(sizes) < 40
    for turn in range(3):
        assert store.append(numbers(*range(20)), id=f"{turn} 3") == []
    assert ask(SUM, store) == [(300, 15 * 190)]


def roll_back(store, backup):
    """Keeps the folders, as a disk's image does, and so the store cannot tell."""
    for path in sorted(store.rglob("*"), reverse=True):
        if not (backup / path.relative_to(store)).exists():
            path.rmdir() if path.is_dir() else path.unlink()
    shutil.copytree(backup, store, dirs_exist_ok=True)


@pytest.mark.parametrize("later", [1, 2])
@pytest.mark.parametrize("compacts", [False, True])
@pytest.mark.parametrize("in_place", [False, True])
def test_copies_that_diverge_are_told_apart(tmp_path, in_place, compacts, later):
    store = Store(tmp_path / "s")
    store.append(numbers(1))
    shutil.copytree(store, tmp_path / "copy")
    store.append(numbers(2))
    report = Report(store)
    if in_place:
        roll_back(tmp_path / "s", tmp_path / "copy")
    else:
        report.tables["t"] = store = Store(tmp_path / "copy")
    for _ in range(later):
        store.append(numbers(4))
    if compacts:
        store.compact()
    with refused("NotFound", "segments of the store"):
        report.refresh()
    if in_place or compacts:
        with refused("NotFound", "read again"):
            report.refresh("keep")
    assert report.refresh("forget") == (1 + later, 1 + 4 * later, 1 + later)


def test_a_segment_that_takes_anothers_place_counts(tmp_path):
    store = Store(tmp_path / "s")
    store.append(numbers(1))
    shutil.copytree(store, tmp_path / "backup")
    [lost] = store.append(numbers(2))
    shutil.copytree(lost.path.parent, tmp_path / "lost")
    roll_back(tmp_path / "s", tmp_path / "backup")
    store.append(numbers(4))
    store.compact()
    shutil.copytree(tmp_path / "lost", lost.path.parent)
    report = Report(store)
    store.compact()
    assert report.refresh() == (3, 7, 0)


def test_a_damaged_history_adds_no_append_twice(tmp_path):
    store, partition = Store(tmp_path), tmp_path / "partition.parquet"
    [segment] = store.append(numbers(1), id="once")
    store.compact()
    name = bytes.fromhex(segment.path.name.split("-")[1])
    partition.write_bytes(partition.read_bytes().replace(name, name[::-1]))
    with refused("Corrupt", "partition.parquet"):
        store.append(numbers(1), id="once")


GOLDEN_VIEW = "SELECT sym, ts::DATE, count(*), sum(price), count(DISTINCT size) FROM t GROUP BY ALL"


def write_golden_store_2(folder):
    """It began in format 1, and is never written again."""
    store = Store(shutil.copytree(GOLDEN / "store-1", folder / "store-2"))
    store.add_view("daily", GOLDEN_VIEW)
    store.append(golden_rows(3).append_column("fee", [[1, 2, 3]]), id="third", add_columns=True)
    store.compact()
    store.append(golden_rows(4), id="fourth", split_by="sym")
    Report(store, "SELECT count(*), sum(fee) FROM t").state.save(folder / "2-store.state")


def test_format_2_of_stores(tmp_path):
    store = Store(shutil.copytree(GOLDEN / "store-2", tmp_path / "store"))
    assert store.views() == {"daily": GOLDEN_VIEW}
    assert Report(store, "SELECT count(*) FROM t").state.rows_scanned == 3
    assert store.append(golden_rows(4), id="fourth") == []
    with pytest.warns(UserWarning, match="content differs"):
        assert store.append(golden_rows(3), id="third") == []
    store.compact()
    store.append(golden_rows(5))
    report = Report(store, "SELECT count(*), sum(fee) FROM t")
    report.state = State.load(GOLDEN / "2-store.state")
    assert report.refresh() == (15, 6, 3)


def test_a_store_of_format_1_changes_only_when_it_is_written(tmp_path):
    store = Store(shutil.copytree(GOLDEN / "store-1", tmp_path / "store"))
    schema = tmp_path / "store/store.json"
    report = Report(store, "SELECT count(*), sum(size) FROM t")
    assert (store.views(), store.append(golden_rows(2), id="second")) == ({}, [])
    assert schema.read_text().startswith('{"format":1')
    store.compact()
    assert schema.read_text().startswith('{"format":2')
    assert report.refresh() == (6, 9, 0)
    with refused("Overlap"):
        merge([report.state, Report(GOLDEN / "store-1", "SELECT count(*), sum(size) FROM t").state])
