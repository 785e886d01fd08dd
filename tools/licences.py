"""Reads the tables of docs/licences.md, from which the packages take what they declare."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs" / "licences.md"


@dataclass(frozen=True)
class Row:
    names: list[str]  # Files, packages or patterns of libraries.
    licences: list[str]


def table(heading: str) -> list[Row]:
    section = PAGE.read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    lines = [line.split("|") for line in section.splitlines() if line.startswith("|")][2:]
    return [Row(re.findall("`(.+?)`", cells[2]), cells[3].strip().split(" AND ")) for cells in lines]


def library_row(file_name: str) -> Row:
    stem = file_name.partition(".so")[0]
    for row in table("Shared libraries in the wheel"):
        if any(fnmatchcase(stem, pattern) for pattern in row.names):
            return row
    raise SystemExit(f"{file_name} would be bundled, but its licence is not known; give it a row in {PAGE}")


def expression(libraries: Iterable[str] = ()) -> str:
    """What a wheel declares if it bundles these shared libraries."""
    rows = [*table("Models"), *table("Compiled-in code"), *map(library_row, libraries)]
    return " AND ".join(sorted({licence for row in rows for licence in row.licences}))
