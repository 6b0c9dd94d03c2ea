"""Random histories of stores, files and states, against a model of which rows each state has."""

import random
import shutil
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Error, Plan, State, Store, merge
from support import assert_rows

QUERY = "SELECT k, count(*), sum(v), max(v) FROM t GROUP BY k"


def make_table(values):
    return pa.table({"k": [str(v % 3) for v in values], "v": values})


@dataclass
class Known:
    """A state, and its rows. Every row that is ever written has a `v` of its own."""

    state: State
    values: frozenset
    # The version of each file that it has rows of.
    files: dict
    # For each partition that it has only some rows of: all the rows of that partition.
    partial: frozenset


class History:
    def __init__(self, seed, folder, seen):
        self.random, self.folder, self.seen = random.Random(seed), folder, seen
        self.written = 0
        # By path: a file's rows, or a store's partition and its pending rows.
        self.files, self.stores, self.states = {}, {folder / "store": ([], [])}, []
        self.append()
        self.rewrite()
        self.plan = Plan.from_sql(QUERY, {"t": folder / "store"})
        self.fold()

    def new_rows(self):
        first, self.written = self.written, self.written + self.random.randint(1, 5)
        return list(range(first, self.written))

    def pick(self, among):
        return self.random.choice(list(among))

    def pick_table(self):
        paths = [self.pick(self.stores), *self.files]
        store = self.stores[paths[0]]
        return paths, [*store[0], *store[1], *(v for rows in self.files.values() for v in rows)]

    def remember(self, state, values, files, partial):
        values = frozenset(values)
        partial = frozenset(whole for whole in partial if not set(whole) <= values)
        self.states.append(Known(state, values, files, partial))
        self.verify(self.states[-1])

    def verify(self, known):
        groups = [[v for v in known.values if v % 3 == k] for k in range(3)]
        want = [(str(k), len(g), sum(g), max(g)) for k, g in enumerate(groups) if g]
        assert_rows(known.state.finalize(), want)
        assert known.state.rows == len(known.values)

    def attempt(self, call, required, allowed, inputs):
        """Returns the new state, or None after a right refusal that changed nothing."""
        try:
            state = call()
        except Error as error:
            if error.code not in required | allowed:
                raise
            self.seen[error.code] += 1
            for known in inputs:
                self.verify(known)
            return None
        assert not required
        return state

    def append(self):
        path, values = self.pick(self.stores), self.new_rows()
        Store(path).append(make_table(values))
        self.stores[path][1].extend(values)

    def compact(self):
        path = self.pick(self.stores)
        Store(path).compact(["k"])
        partition, pending = self.stores[path]
        self.stores[path] = (sorted(partition + pending, key=lambda v: v % 3), [])

    def copy(self):
        source, target = self.pick(self.stores), self.folder / f"copy{len(self.stores)}"
        shutil.copytree(source, target)
        self.stores[target] = tuple(map(list, self.stores[source]))

    def rewrite(self):
        path = self.folder / f"{self.random.randrange(2)}.parquet"
        self.files[path] = self.new_rows()
        # The old file still exists, so the new one has another inode.
        pq.write_table(make_table(self.files[path]), self.folder / "new")
        (self.folder / "new").rename(path)

    def fold(self):
        paths, values = self.pick_table()
        lo, hi = sorted(self.random.randint(0, len(values)) for _ in range(2))
        taken = set(values[lo:hi])
        files = {path: rows for path, rows in self.files.items() if taken & set(rows)}
        partition = tuple(self.stores[paths[0]][0])
        state = self.plan.fold({"t": paths}, extent=(lo, hi))
        self.remember(state, taken, files, [partition] if taken & set(partition) else [])

    def reload(self):
        known = self.pick(self.states)
        known.state.save(self.folder / "saved")
        self.remember(State.load(self.folder / "saved"), known.values, known.files, known.partial)

    def merge(self):
        a, b = self.pick(self.states), self.pick(self.states)
        required = {"Overlap"} if a.values & b.values else set()
        if any(b.files.get(path, rows) != rows for path, rows in a.files.items()):
            required.add("VersionMismatch")
        # An extent of a partition does not say which segments its rows came from.
        unsure = any(
            set(whole) & (y.values | {v for other in y.partial for v in other})
            for x, y in [(a, b), (b, a)]
            for whole in x.partial
        )
        allowed = {"Overlap"} if unsure else set()
        if state := self.attempt(lambda: merge([a.state, b.state]), required, allowed, [a, b]):
            self.seen["merged"] += 1
            self.remember(state, a.values | b.values, a.files | b.files, a.partial | b.partial)

    def refresh(self):
        known = self.pick(self.states)
        paths, values = self.pick_table()
        in_files = {v for rows in known.files.values() for v in rows}
        required = {"NotFound"} if known.values - in_files - set(values) else set()
        allowed = (
            {"NotFound"} if any(set(whole) - set(values) for whole in known.partial) else set()
        )
        state = self.attempt(
            lambda: self.plan.refresh(known.state, {"t": paths}), required, allowed, [known]
        )
        if state:
            self.seen["refolded" if state.refolded else "extended"] += 1
            kept = set() if state.refolded else known.values
            assert state.rows_scanned == len(set(values) - kept)
            self.remember(state, values, dict(self.files), [])


@pytest.mark.parametrize("first_seed", [0, 100])
def test_histories(tmp_path, first_seed):
    seen = Counter()
    for seed in range(first_seed, first_seed + 12):
        (tmp_path / str(seed)).mkdir()
        history = History(seed, tmp_path / str(seed), seen)
        steps = ["append", "compact", "copy", "rewrite", "fold", "reload", "merge", "refresh"]
        for step in history.random.choices(steps, [3, 2, 1, 1, 5, 1, 6, 5], k=60):
            getattr(history, step)()
    outcomes = {"Overlap", "VersionMismatch", "NotFound", "merged", "refolded", "extended"}
    assert set(seen) == outcomes
