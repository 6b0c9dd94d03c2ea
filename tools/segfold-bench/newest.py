"""Installs the newest DuckDB, Polars and chDB apart from the toolchain, and runs them there."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import peers
from datasets import Tables
from queries import Query
from timing import Run, Sample
from worker import Worker

# These two are the worker's.
_loaded: list[peers.Loaded] = []
_runs: dict[str, Run] = {}


def install() -> str:
    """Creates or upgrades the environment, and returns its interpreter."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    python = cache / "segfold/bench-newest/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", python.parents[1]], check=True)
    packages = ["duckdb", "polars", "chdb", "pyarrow", "numpy"]
    command = [str(python), "-m", "pip", "install", "--quiet", "--upgrade", *packages]
    subprocess.run(command, stdout=sys.stderr, check=True)
    return str(python)


def versions() -> str:
    return ", ".join(f"{name} {version(name.lower())}" for name in ("DuckDB", "Polars", "chDB"))


def _load(tables: Tables, threads: int) -> None:
    _runs.clear()
    _loaded.clear()
    _loaded.append(peers.load_duckdb(tables, threads))
    _loaded.append(peers.load_polars(tables))
    _loaded.append(peers.load_chdb(tables, threads))


def _prepare(query: Query) -> list[str]:
    for system in _loaded:
        _runs.update(system(query))
    return list(_runs)


def _run(name: str, checks: bool) -> Sample:
    return _runs[name](checks)


def load(worker: Worker, tables: Tables, threads: int) -> peers.Loaded:
    """Sends the tables, as another NumPy may draw other numbers from the same seed."""
    worker.call(_load, tables, threads)

    def ask(name: str) -> Run:
        return lambda checks: worker.call(_run, name, checks)

    return lambda query: {f"newest {name}": ask(name) for name in worker.call(_prepare, query)}
