"""Runs the formatters and linters over the tracked sources, or over the files named."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("SEGFOLD_LINT_CACHE", BUILD / "lint"))
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# A clang-tidy process takes over a gigabyte on a file with MLIR headers.
JOBS = min(len(os.sched_getaffinity(0)), 8)


def run_on(files: Sequence[Path], *command: str) -> bool:
    """Runs a tool on the files, unless there are none, and returns whether it passed."""
    return not files or subprocess.run([*command, *files], cwd=ROOT).returncode == 0


def list_tracked_files() -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    return [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]


def read_compile_commands() -> dict[Path, tuple[str, ...]]:
    """Returns each source's command, without the `-o OBJECT -c SOURCE` at its end."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(e["file"]).resolve(): tuple(shlex.split(e["command"])[:-4]) for e in entries}


@functools.cache
def read_includes(file: Path) -> list[str]:
    return INCLUDE.findall(file.read_text())


def find_inputs(source: Path, command: Sequence[str]) -> set[Path]:
    """Returns the source and the project's headers that it may include, generated ones too.

    Conditionals are ignored, which can only add headers. The build's own dependency files
    would be exact, but the sources need not have been compiled.
    """
    paths = [Path(word.removeprefix("-I")) for word in command]
    paths = [path for path in paths if path.is_absolute() and path.is_relative_to(ROOT)]
    folders = [path for path in paths if path.is_dir()]
    # CMake's wrapper of a precompiled header appears only on the command line.
    pending = [source, *(path for path in paths if path.suffix == ".hxx")]
    found: set[Path] = set()
    while pending:
        file = pending.pop().resolve()
        if file not in found and file.is_relative_to(ROOT) and file.is_file():
            found.add(file)
            pending += [at / name for name in read_includes(file) for at in (file.parent, *folders)]
    return found


def hash_inputs(source: Path, command: Sequence[str], version: str) -> str:
    """Hashes all that a verdict depends on, except where the checkout is."""
    inputs = find_inputs(source, command)
    configs = {folder / ".clang-tidy" for file in inputs for folder in file.parents}
    inputs |= {file for file in configs if file.is_relative_to(ROOT) and file.is_file()}
    inputs |= {ROOT / "environment.yml", ROOT / "tools/lint.py"}
    text = json.dumps([version, command, [(str(f), f.read_text()) for f in sorted(inputs)]])
    return hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def tidy_together(sources: Sequence[Path], command: Sequence[str], version: str) -> bool:
    """Checks the sources that have no verdict yet, as one translation unit.

    clang-tidy spends most of its time walking MLIR's or Arrow's headers, and so does that once.
    The price is that the file-local names of one folder must differ.
    """
    verdicts = {source: CACHE / hash_inputs(source, command, version) for source in sources}
    pending = [source for source in sources if not verdicts[source].exists()]
    if not pending:
        return True
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder, "unit" + pending[0].suffix)
        unit.write_text("".join(f'#include "{source}"\n\n' for source in pending))
        entry = {"directory": str(BUILD), "file": str(unit), "arguments": [*command, str(unit)]}
        Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
        result = subprocess.run(
            ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", "-p", folder, unit],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    name, seconds = pending[0].parent.relative_to(ROOT), time.monotonic() - start
    print(f"clang-tidy {name}: {len(pending)} files, {seconds:.0f} s", flush=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
        return False
    for source in pending:
        verdicts[source].touch()
    return True


def tidy(sources: Sequence[Path]) -> bool:
    if not sources:
        return True
    commands = read_compile_commands()
    if unbuilt := [str(source) for source in sources if source not in commands]:
        print(f"error: clang-tidy cannot check what no target compiles: {', '.join(unbuilt)}")
        return False
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = {}
    for source in sources:
        # Each example is a program of its own.
        unit = source if source.is_relative_to(ROOT / "docs") else source.parent
        groups.setdefault((unit, commands[source]), []).append(source)
    # The later lines name the CPU, which no verdict depends on.
    version = subprocess.check_output(["clang-tidy", "--version"], text=True).split("Host CPU")[0]
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(JOBS) as pool:
        verdicts = list(pool.map(lambda key: tidy_together(groups[key], key[1], version), groups))
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", action="store_true", help="format in place; check nothing")
    parser.add_argument("files", nargs="*", type=Path, help="default: all that git tracks")
    options = parser.parse_args()
    files = [file.resolve() for file in options.files] or list_tracked_files()
    for file in files:
        if not file.is_file() or not file.is_relative_to(ROOT):
            parser.error(f"expected a file of this checkout, got {file}")

    native = [file for file in files if file.suffix in (".c", ".cpp", ".h")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    if options.format:
        passed = {
            "clang-format": run_on(native, "clang-format", "-i"),
            "ruff imports": run_on(python, "ruff", "check", "--quiet", "--select=I", "--fix"),
            "ruff format": run_on(python, "ruff", "format", "--quiet"),
        }
    else:
        typed = [file for file in python if not file.is_relative_to(ROOT / "test")]
        passed = {
            "clang-format": run_on(native, "clang-format", "--dry-run", "--Werror"),
            "ruff check": run_on(python, "ruff", "check", "--quiet"),
            "ruff format": run_on(python, "ruff", "format", "--quiet", "--diff"),
            "mypy": run_on(typed, "mypy", "--strict", "--no-error-summary"),
            "clang-tidy": tidy([file for file in native if file.suffix != ".h"]),
        }
    if failed := [tool for tool, ok in passed.items() if not ok]:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
