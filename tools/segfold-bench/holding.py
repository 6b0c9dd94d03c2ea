"""Holds a run's options, and the data that its cells share."""

import dataclasses
import shutil
import tempfile
from functools import cached_property
from pathlib import Path

import datasets
import newest
import peers
import segfold
from queries import Data, Query
from timing import Run, timed
from worker import Worker
from writers import WRITERS

SEGMENTS = 200


def link_copy(store: Path, copy: Path) -> Path:
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(store, copy, copy_function=lambda old, new: Path(new).hardlink_to(old))
    return copy


@dataclasses.dataclass
class Held:
    """One set of tables, in each form that a cell has asked for."""

    tables: datasets.Tables
    bench: "Bench"
    files: dict[str, dict[str, Path]] = dataclasses.field(default_factory=dict)

    @cached_property
    def ours(self) -> dict[str, segfold.Table]:
        return {name: segfold.Table(table) for name, table in self.tables.items()}

    @cached_property
    def duckdb(self) -> peers.Loaded:
        return peers.load_duckdb(self.tables, self.bench.threads)

    @cached_property
    def others(self) -> list[peers.Loaded]:
        loaded = [self.duckdb, peers.load_polars(self.tables)]
        if self.bench.worker:
            loaded.append(newest.load(self.bench.worker, self.tables, self.bench.threads))
        return loaded

    @cached_property
    def folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.bench.folder)

    def write(self, writer: str) -> dict[str, Path]:
        if writer not in self.files:
            self.files[writer] = {
                name: WRITERS[writer](table, Path(self.folder.name, f"{name} {writer}"))
                for name, table in self.tables.items()
            }
        return self.files[writer]

    def run(self, query: Query, threads: int) -> Run:
        plan = segfold.Plan.from_sql(query.sql, self.ours)
        return timed(lambda: plan.run(self.ours, threads=threads), query.keys)

    def reference(self, sql: str) -> Run:
        rows = peers.connect(self.bench.threads).from_arrow(self.tables["t"])
        return timed(lambda: rows.query("t", sql).to_arrow_table())


@dataclasses.dataclass
class Bench:
    """The options of a run, and the data that its next cell may share."""

    scale: float
    threads: int
    folder: Path
    worker: Worker | None = None
    last: dict[tuple[Data, float], Held] = dataclasses.field(default_factory=dict)

    def hold(self, data: Data, scale: float | None = None) -> Held:
        key = data, scale or self.scale
        if key not in self.last:
            self.last.clear()
            self.last[key] = Held(data.make(key[1]), self)
        return self.last[key]

    @cached_property
    def store(self) -> Path:
        for seed in range(SEGMENTS):
            self.append(self.folder / "filled", seed)
        return self.folder / "filled"

    def append(self, store: Path, seed: int) -> None:
        segfold.Store(store).append(datasets.trades(max(int(100_000 * self.scale), 10), seed))

    def copy_store(self) -> Path:
        return link_copy(self.store, self.folder / "copy")
