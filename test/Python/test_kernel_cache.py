"""The kernel cache on disk saves compiling, and can never change or prevent an answer."""

import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import DOCS, cli

TRADES = DOCS / "examples/trades.csv"
QUERY = f"SELECT sym, sum(size) AS n FROM '{TRADES}' WHERE size > {{}} GROUP BY sym ORDER BY sym"
ANSWER = "sym,n\nASH,350\nOAK,120\n"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "caches" / "kernels"


def run(cache, *flags, least=0, **options):
    options.setdefault("env", os.environ | {"SEGFOLD_CACHE": str(cache)})
    done = cli("sql", QUERY.format(least), *flags, **options)
    assert (done.stdout, done.stderr) == (ANSWER, "")


def list_entries(cache):
    """An entry that is written again is made beside the old one, and so has another number."""
    return {path.name: path.stat().st_ino for path in cache.iterdir()}


def test_a_later_process_compiles_nothing(cache):
    run(cache)
    entries = list_entries(cache)
    assert entries
    assert {path.stat().st_mode & 0o077 for path in [cache.parent, cache, *cache.iterdir()]} == {0}
    run(cache, least=3)
    assert list_entries(cache) == entries


def test_each_cpu_has_its_own_entries(cache):
    run(cache)
    own = len(list_entries(cache))
    run(cache, "--cpu", "x86-64")
    assert len(list_entries(cache)) == 2 * own


def flip_a_bit(path, _):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "a flipped bit": flip_a_bit,
    "cut short": lambda path, _: os.truncate(path, 100),
    "empty": lambda path, _: os.truncate(path, 0),
    "huge": lambda path, _: os.truncate(path, 1 << 40),
    "another's contents": lambda path, other: path.write_bytes(other),
    "writable by others": lambda path, _: path.chmod(0o666),
    "a pipe": lambda path, _: (path.unlink(), os.mkfifo(path)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_replaced(cache, damage):
    run(cache)
    victim, other, *_ = sorted(cache.iterdir())
    good = victim.read_bytes()
    DAMAGE[damage](victim, other.read_bytes())
    run(cache)
    assert victim.stat().st_mode == other.stat().st_mode
    assert victim.read_bytes() == good


@pytest.mark.parametrize("mode", [0o770, 0o707, 0o1777])
def test_a_folder_that_others_can_write_is_not_used(cache, mode):
    run(cache)
    kept, removed, *_ = sorted(cache.iterdir())
    removed.unlink()
    os.utime(kept, (0, 0))
    cache.chmod(mode)
    run(cache)
    assert not removed.exists()
    assert kept.stat().st_mtime == 0


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").write_text("kept")
    for cache in (tmp_path / "file", tmp_path / "file/below", "/proc/segfold/kernels"):
        run(cache)
    assert (tmp_path / "file").read_text() == "kept"


def test_a_full_disk_leaves_nothing(cache):
    run(cache, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert not list_entries(cache)


def test_many_processes_at_once(cache):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, [cache] * 6))
    entries = list_entries(cache)
    run(cache)
    assert list_entries(cache) == entries


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, "home/.cache/segfold/kernels"),
        ({"SEGFOLD_CACHE": ""}, "home/.cache/segfold/kernels"),
        ({"XDG_CACHE_HOME": "{}/caches"}, "caches/segfold/kernels"),
        ({"SEGFOLD_CACHE": "here"}, "here"),
        ({"SEGFOLD_CACHE": "off"}, None),
        ({"SEGFOLD_CACHE": "OFF"}, None),
    ],
)
@pytest.mark.parametrize("host", ["command", "Python"])
def test_where_it_is(tmp_path, host, variables, folder):
    env = {name: os.environ.get(name, "") for name in ("PATH", "PYTHONPATH")}
    env |= {name: value.format(tmp_path) for name, value in variables.items()}
    env["HOME"] = str(tmp_path / "home")
    if host == "command":
        run(None, env=env, cwd=tmp_path)
    else:
        script = f"import segfold; segfold.sql({QUERY.format(0)!r})"
        subprocess.run([sys.executable, "-c", script], env=env, cwd=tmp_path, check=True)
    found = {path.parent for path in tmp_path.rglob("*.kernel")}
    assert found == ({tmp_path / folder} if folder else set())
