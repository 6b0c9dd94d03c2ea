"""Random lives of a report on stores and logs. Each answer must be that of a fresh fold."""

import json
import random
import shutil
import warnings
from collections import Counter
from datetime import datetime, timedelta

import pyarrow as pa
from segfold import Error, Plan, State, Store, Table, sql
from support import assert_rows, duck
from test_states import GOLDEN, golden_rows

REPORT = """SELECT sym, ts::DATE, count(*), sum(size), count(DISTINCT size), max(ratio)
    FROM t GROUP BY ALL"""
VIEWS = {
    "report": REPORT,
    "hours": "SELECT sym, date_trunc('hour', ts), count(*), sum(size) FROM t GROUP BY ALL",
    "fees": "SELECT sym, sum(fee), count(*) FROM t GROUP BY sym",
}
QUESTIONS = [
    "SELECT count(*), sum(size) FROM t",
    "SELECT sym, count(DISTINCT size) FROM t WHERE ts >= '2025-03-03' GROUP BY sym",
    "SELECT dayname(ts), sum(size) FROM t WHERE sym <> 'ASH' GROUP BY 1",
]
USED = ["sym", "ts", "size", "ratio"]


class Life:
    def __init__(self, seed, folder, seen):
        self.random, self.folder, self.seen = random.Random(seed), folder, seen
        # By path: the tables of rows that a store or a log has, and which stores have the fee.
        self.rows, self.with_fee, self.made = {}, set(), 0
        shutil.copytree(GOLDEN / "store-1", path := self.new_path())
        self.rows[path] = [golden_rows(1), golden_rows(2)]
        self.plan = Plan.from_sql(REPORT, self.tables())
        self.state = self.plan.fold(self.tables())
        # The same, as the state has them.
        self.covered = self.copy_rows()

    def tables(self):
        return {"t": Table(list(self.rows), union_by_name=True, csv=self.types())}

    def types(self):
        has_log = any(path.suffix for path in self.rows)
        return {"types": {"ts": "timestamp(s)", "size": "int32"}} if has_log else {}

    def copy_rows(self):
        return {path: list(parts) for path, parts in self.rows.items()}

    def expect(self, result, query, rows):
        parts = [part for own in rows.values() for part in own]
        assert_rows(result, duck(query, {"t": pa.concat_tables(parts, promote_options="default")}))

    def new_path(self, suffix=""):
        self.made += 1
        return self.folder / f"{self.made}{suffix}"

    def new_rows(self):
        r = self.random
        times = [datetime(2025, 3, 1) + timedelta(minutes=r.randrange(8000)) for _ in range(3)]
        table = golden_rows(r.randint(1, 7))
        return table.set_column(1, "ts", pa.array(times, pa.timestamp("s")))

    def pick_store(self):
        return self.random.choice([path for path in self.rows if not path.suffix])

    def add_store(self):
        self.rows[path := self.new_path()] = [self.new_rows()]
        Store(path).append(self.rows[path][0])

    def append(self):
        path, table = self.pick_store(), self.new_rows()
        if adds := self.random.random() < 0.2:
            table = table.append_column("fee", [[self.random.randrange(9), None, 1]])
            self.with_fee.add(path)
        options = {"id": str(self.random.random()), "split_by": self.random.choice([None, "sym"])}
        for _ in range(self.random.randint(1, 2)):
            Store(path).append(table, add_columns=adds, **options)
        self.rows[path].append(table)

    def write_log(self):
        logs = [path for path in self.rows if path.suffix]
        path, table = logs[0] if logs else self.new_path(".jsonl"), self.new_rows().select(USED)
        with path.open("a") as file:
            file.writelines(json.dumps(row, default=str) + "\n" for row in table.to_pylist())
        self.rows.setdefault(path, []).append(table)

    def compact(self):
        Store(self.pick_store()).compact(self.random.choice([None, "sym", "ts"]))

    def move(self):
        """A copy goes on as another writer."""
        path = self.pick_store()
        shutil.copytree(path, self.folder / "copy")
        shutil.rmtree(path)
        (self.folder / "copy").rename(path)

    def change_view(self):
        path, name = self.pick_store(), self.random.choice(list(VIEWS))
        if name in Store(path).views() and self.random.random() < 0.3:
            Store(path).drop_view(name)
        elif name != "fees" or path in self.with_fee:
            Store(path).add_view(name, VIEWS[name])

    def damage_view(self):
        for file in sorted(self.pick_store().glob(".views/*"))[:1]:
            file.write_bytes(file.read_bytes()[: self.random.randrange(3000)])

    def drop(self):
        path = self.random.choice(list(self.rows))
        if sum(not other.suffix for other in self.rows if other != path):
            path.unlink() if path.suffix else shutil.rmtree(path)
            del self.rows[path]

    def query(self):
        has_fee = self.with_fee & set(self.rows)
        query = self.random.choice([*QUESTIONS, *[VIEWS["fees"]] * bool(has_fee)])
        self.expect(sql(query, self.tables()), query, self.rows)
        state = Plan.from_sql(query, self.tables()).fold(self.tables())
        self.seen["served"] += state.rows_scanned < state.rows
        self.expect(state.finalize(), query, self.rows)

    def refresh(self):
        missing = self.random.choice([None, "keep", "keep", "forget"])
        gone = {path: parts for path, parts in self.covered.items() if path not in self.rows}
        self.state.save(self.folder / "saved")
        try:
            old = State.load(self.folder / "saved")
            self.state = self.plan.refresh(old, self.tables(), missing=missing)
        except Error as error:
            if (
                error.code != "NotFound"
                or not gone
                or (missing and "a compaction" not in str(error))
            ):
                raise
            self.seen[f"refused {missing}"] += 1
            return
        assert missing or not gone
        self.seen[missing if gone else "refolded" if self.state.refolded else "extended"] += 1
        self.covered = self.copy_rows() | (gone if missing == "keep" else {})
        self.expect(self.state.finalize(), REPORT, self.covered)
        question = self.random.choice(QUESTIONS)
        self.expect(self.state.sql(question), question, self.covered)


STEPS = {"add_store": 1, "append": 6, "write_log": 2, "compact": 3, "move": 1, "change_view": 4}
STEPS |= {"damage_view": 1, "drop": 1, "query": 3, "refresh": 5}


def test_lives(tmp_path):
    seen = Counter()
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", "the view .* is damaged")
        for seed in range(100, 112):
            (tmp_path / str(seed)).mkdir()
            life = Life(seed, tmp_path / str(seed), seen)
            for step in life.random.choices(list(STEPS), list(STEPS.values()), k=60):
                getattr(life, step)()
    outcomes = {"served", "keep", "forget", "refolded", "extended", "refused None", "refused keep"}
    assert set(+seen) == outcomes
