"""Each folder of lib is a target that includes only what it uses, and uses only earlier ones."""

import re

import pytest
from support import DOCS

LIB = DOCS.parent / "lib"
ORDER = re.findall(r"add_subdirectory\((\w+)\)", (LIB / "CMakeLists.txt").read_text())
LAYERS = [name for name in ORDER if name != "Package"]


def uses(layer):
    text = (LIB / layer / "CMakeLists.txt").read_text()
    # That is the top layer, as an archive or as a wheel's shared library.
    text = text.replace("SegfoldCore", "SegfoldAPI")
    direct = set(re.findall(r"\bSegfold(\w+)", text)) & set(LAYERS) - {layer}
    return direct.union(*map(uses, direct))


def includes(layer):
    files = [file for file in (LIB / layer).rglob("*") if file.suffix in (".h", ".cpp", ".y")]
    return {
        folder
        for file in files
        for folder in re.findall(r'#include ["<]([\w-]+)/', file.read_text())
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_edges_lead_downwards(layer):
    assert uses(layer) <= set(LAYERS[: LAYERS.index(layer)])
    assert includes(layer) & set(LAYERS) <= uses(layer) | {layer}


@pytest.mark.parametrize("layer", LAYERS)
def test_only_the_compiler_sees_mlir_and_only_the_runtime_arrow(layer):
    is_compiler = LAYERS.index("Dialect") <= LAYERS.index(layer) <= LAYERS.index("SQL")
    assert is_compiler or not includes(layer) & {"mlir", "Dialect"}
    assert LAYERS.index(layer) > LAYERS.index("SQL") or "arrow" not in includes(layer)
