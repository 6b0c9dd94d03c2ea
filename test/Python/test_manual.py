"""Runs the `python` and `console` examples of the manual."""

import doctest
import re
import shutil
import subprocess
import sys

import pytest
from support import DOCS

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def pages_with(marker):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if marker in page.read_text()], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(DOCS / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pages_with(">>> ")
def test_python(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert attempted
    assert not failed


@pages_with("```console")
def test_console(page):
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)
    assert steps
    for command, want in steps:
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        # A line of three dots stands for any lines.
        pattern = "(?:.*\n)*?".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n", want)))
        assert re.fullmatch(pattern, done.stdout), f"{command}\n{done.stdout}"


def test_the_demo_reads_only_new_rows():
    printed = subprocess.check_output([sys.executable, "demo.py"], text=True)
    steps = re.findall(r"read ([\d,]+) of ([\d,]+)", printed)
    assert [read for read, _ in steps] == ["3,500,000", "0", "250,000", "0", "0", "0", "0"]
    assert [held for _, held in steps[-2:]] == ["3,750,000", "3,250,000"]
