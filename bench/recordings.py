"""Finds the recordings to measure, and makes the simulated ones."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from bench.process import run

SIMULATED = (("town", 1), ("town", 2), ("rooms", 1), ("rooms", 2), ("blocks", 1), ("corridor", 1))
SIMULATED_PREFIX = "sim-"
SCAN_FOLDERS = (".", "velodyne", "velodyne_points/data")
SCAN_ENDINGS = (".bin", ".pcd", ".ply")


@dataclass(frozen=True)
class Recording:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def simulated(self) -> bool:
        return self.name.startswith(SIMULATED_PREFIX)

    @property
    def truth(self) -> Path | None:
        path = self.folder.with_name(f"{self.name}.truth.tum")
        return path if path.exists() else None

    def scans(self) -> list[Path]:
        """Its LiDAR scans in numeric order, or nothing if it has none."""
        for place in SCAN_FOLDERS:
            files = [
                file for file in (self.folder / place).glob("[!.]*") if file.suffix.lower() in SCAN_ENDINGS
            ]
            if files:
                return sorted(files, key=lambda file: [float(n) for n in re.findall(r"\d+\.?\d*", file.stem)])
        return []

    def warm(self) -> None:
        """Reads every file, so that the first program to run does not pay for the disk alone."""
        for path in self.folder.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    while file.read(1 << 20):
                        pass


def is_chosen(name: str, patterns: Sequence[str]) -> bool:
    return not patterns or any(fnmatch(name, pattern) for pattern in patterns)


def stored(folder: Path) -> list[Recording]:
    return [Recording(path) for path in sorted(folder.glob("[!.]*")) if path.is_dir()]


def simulated_name(scene: str, seed: int) -> str:
    return f"{SIMULATED_PREFIX}{scene}-{seed}"


def simulated(cairn: Path, patterns: Sequence[str]) -> Iterator[Recording]:
    """Each takes up to 1 GB, so it lasts only until the next is asked for."""
    for scene, seed in SIMULATED:
        name = simulated_name(scene, seed)
        if is_chosen(name, patterns):
            with tempfile.TemporaryDirectory() as scratch:
                run([cairn, "simulate", scene, "--seed", str(seed), "-o", Path(scratch, name)])
                yield Recording(Path(scratch, name))
