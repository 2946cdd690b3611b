"""Checks each include against the table of folders in architecture.md."""

import re
from pathlib import PurePath

import pytest
from manual import ROOT

SECTION = (ROOT / "docs/architecture.md").read_text().partition("## Folders")[2]
ROWS = re.findall(r"^\| `(\S+)` \|.*\|(.*)\|$", SECTION.partition("\n## ")[0], re.M)
MAY_USE = {folder: uses.replace(",", " ").split() for folder, uses in ROWS}
OUR_ROOTS = ("dialects", "include", "lib", "python", "runtime", "tools")
LIBRARIES = {"MLIR": ["mlir", "llvm"], "LLVM": ["llvm"]}
SOURCES = [
    path.relative_to(ROOT)
    for root in OUR_ROOTS
    for path in (ROOT / root).rglob("*")
    if path.suffix in (".cpp", ".h", ".hpp")
]


def row_of(source):
    return next((str(it) for it in source.parents if str(it) in MAY_USE), None)


def places_of(name):
    return LIBRARIES.get(name, [name, f"lib/{name}", f"dialects/{name}"])


def is_within(header, name):
    return any(header.is_relative_to(place) for place in places_of(name))


def list_includes(folder):
    """Those of our own headers, and of LLVM's, from outside the folder."""
    for source in SOURCES:
        if row_of(source) == folder:
            text = (ROOT / source).read_text()
            for header in map(PurePath, re.findall(r'#include ["<](.+)[">]', text)):
                if (
                    header.parts[0] in (*OUR_ROOTS, "llvm", "mlir")
                    and not header.is_relative_to(folder)
                    and str(header) != "runtime/Errors.h"
                ):
                    yield source, header


def test_every_source_has_a_row():
    assert [source for source in SOURCES if not row_of(source)] == []


@pytest.mark.parametrize("folder", MAY_USE)
def test_includes_are_those_of_the_row(folder):
    names, includes = MAY_USE[folder], list(list_includes(folder))
    forbidden = [
        f"{source} includes {header}"
        for source, header in includes
        if not any(is_within(header, name) for name in names)
    ]
    assert forbidden == []
    unused = [
        name
        for name in names
        if not any(is_within(header, name) for _, header in includes)
    ]
    assert unused == []
