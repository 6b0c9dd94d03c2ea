"""Makes an installed tree self-contained. The wheel's build and CPack run it.

It copies the libraries that the tree needs from a conda environment into `lib/segfold`, with the
time zones and the licences, and makes the tree's binaries look only there. It uses nothing but the
standard library, since pip hides all else from a build.
"""

import argparse
import json
import os
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# Every system has it, and exceptions need all of a process to share one unwinder.
SYSTEM_LIBRARIES = {"libgcc_s.so.1"}
# The packages that are in the tree other than as shared libraries.
BUILT_IN = {"llvmdev", "mlir", "cli11", "indicators", "tzdata"}
SHT_DYNSYM, STB_GNU_UNIQUE, STB_WEAK = 11, 10, 2


def patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output(["patchelf", *arguments], text=True)


def find_binaries(tree: Path) -> list[Path]:
    def is_elf(file: Path) -> bool:
        with file.open("rb") as opened:
            return opened.read(4) == b"\x7fELF"

    return [f for f in tree.rglob("*") if f.is_file() and not f.is_symlink() and is_elf(f)]


def find_needed(binaries: list[Path], toolchain: Path) -> dict[str, Path]:
    """Returns the toolchain's libraries that the binaries load, also through each other."""
    found: dict[str, Path] = {}
    pending = binaries[:]
    while pending:
        for name in patchelf("--print-needed", pending.pop()).split():
            library = toolchain / "lib" / name
            if name not in found and name not in SYSTEM_LIBRARIES and library.exists():
                found[name] = library.resolve()
                pending.append(library)
    return found


def isolate_symbols(elf: bytearray, renames_versions: bool) -> None:
    """Keeps a library's symbols apart from those of the system's libstdc++."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    header_size, count = struct.unpack_from("<HH", elf, 0x3A)
    headers = range(table, table + count * header_size, header_size)
    sections = [struct.unpack_from("<4xI16xQQI12xQ", elf, header) for header in headers]
    [(_, offset, size, strings, symbol_size)] = (s for s in sections if s[0] == SHT_DYNSYM)

    # The loader shares a unique symbol among all libraries, whatever their names. The two copies
    # would then share the numbers of some locale facets, but not the counter that gives those out.
    for info in range(offset + 4, offset + size, symbol_size):
        if elf[info] >> 4 == STB_GNU_UNIQUE:
            elf[info] = STB_WEAK << 4 | elf[info] & 15

    # With the usual versions a symbol would bind to whichever copy is global, and auditwheel would
    # ask the system for it. The versions' hashes may stay, since the loader only compares them.
    if renames_versions:
        _, offset, size, *_ = sections[strings]
        names = elf[offset : offset + size].replace(b"\0GLIBCXX_", b"\0SEGFCXX_")
        elf[offset : offset + size] = names.replace(b"\0CXXABI_", b"\0SEGABI_")


def forget_toolchain(elf: bytes, toolchain: Path) -> bytes:
    """conda writes an environment's path into its libraries, which read settings from there."""
    prefix = os.fsencode(toolchain)

    def replace(string: re.Match[bytes]) -> bytes:
        text = string[0].replace(prefix + b"/ssl/cacert.pem", b"/etc/ssl/certs/ca-certificates.crt")
        text = text.replace(prefix, b"/usr")
        if len(text) > len(string[0]):
            sys.exit(f"expected a toolchain with a longer path than {toolchain}")
        return text.ljust(len(string[0]), b"\0")

    return re.sub(re.escape(prefix) + rb"[^\0]*", replace, elf)


def rewrite(binary: Path, toolchain: Path, is_for_wheel: bool) -> None:
    elf = bytearray(forget_toolchain(binary.read_bytes(), toolchain))
    isolate_symbols(elf, renames_versions=is_for_wheel)
    binary.write_bytes(elf)


def relink(binary: Path, names: dict[str, str], folders: Iterable[Path]) -> None:
    needed = patchelf("--print-needed", binary).split()
    changes = [
        word for old in needed if old in names for word in ("--replace-needed", old, names[old])
    ]
    if changes:
        patchelf(*changes, binary)
    search = ":".join(f"$ORIGIN/{os.path.relpath(folder, binary.parent)}" for folder in folders)
    patchelf("--remove-rpath", binary)
    patchelf("--force-rpath", "--set-rpath", search, binary)


def find_licences(package: str, records: dict[str, Any]) -> Path:
    folder = Path(records[package]["extracted_package_dir"], "info/licenses")
    if not folder.is_dir():
        sys.exit(f"expected the licence of {package} in {folder}; was the package cache cleaned?")
    return folder


def copy_licences(toolchain: Path, libraries: Iterable[Path], more: set[str], into: Path) -> None:
    files = {str(library.relative_to(toolchain)) for library in libraries}
    listed = (json.loads(file.read_text()) for file in toolchain.glob("conda-meta/*.json"))
    records = {record["name"]: record for record in listed}
    lines = ["These packages of conda-forge are bundled. Their licences are in the folders here.\n"]
    for name, record in sorted(records.items()):
        if name not in more and files.isdisjoint(record["files"]):
            continue
        lines.append(f"{name} {record['version']}: {record['license']}")
        if name != "libstdcxx":
            shutil.copytree(find_licences(name, records), into / name)
            continue
        # It has only its exception to the GPL, whose text Bison has.
        shutil.copytree(toolchain / "share/licenses/libstdc++", into / name)
        shutil.copy(find_licences("bison", records) / "COPYING", into / name)
    (into / "README").write_text("\n".join([*lines, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("toolchain", type=Path)
    parser.add_argument("licences", type=Path, help="the folder for them")
    parser.add_argument("--wheel", action="store_true")
    options = parser.parse_args()
    tree, toolchain = options.tree, options.toolchain.resolve()
    if not (toolchain / "conda-meta").is_dir():
        print(f"{toolchain} is no conda environment, so its libraries are not bundled")
        return

    binaries = find_binaries(tree)
    libraries = find_needed(binaries, toolchain)
    # A wheel's libraries must not meet pyarrow's. But a C++ host that passes Arrow's objects must
    # share its Arrow with the archive's library, and only its libstdc++ may be too old.
    names = {
        name: name.replace(".so", "-segfold.so", 1)
        for name in libraries
        if options.wheel or name.startswith("libstdc++")
    }
    private = tree / "lib/segfold"
    private.mkdir(parents=True)
    for name, library in libraries.items():
        copy = private / names.get(name, name)
        subprocess.run(["llvm-strip", "--strip-unneeded", library, "-o", copy], check=True)
        rewrite(copy, toolchain, options.wheel)
        patchelf("--set-soname", copy.name, copy)
        relink(copy, names, [private])
    for binary in binaries:
        rewrite(binary, toolchain, options.wheel)
        relink(binary, names, [private, tree / "lib"])
    shutil.copytree(toolchain / "share/zoneinfo", private / "zoneinfo")
    built_in = BUILT_IN | {"nanobind"} if options.wheel else BUILT_IN
    copy_licences(toolchain, libraries.values(), built_in, options.licences)


if __name__ == "__main__":
    main()
