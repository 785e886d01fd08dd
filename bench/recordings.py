"""Finds the recordings to measure, and makes the simulated ones."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from bench.images import find_frames, numbered_files
from bench.process import run

SIMULATED_PREFIX = "sim-"
# Names, and the arguments of `cairn simulate`.
SIMULATED = {
    "sim-town-1": "town",
    "sim-town-2": "town --seed 2",
    "sim-rooms-1": "rooms",
    "sim-rooms-2": "rooms --seed 2",
    "sim-blocks-1": "blocks",
    "sim-corridor-1": "corridor",
    "sim-gallery-rgbd": "gallery --mode rgbd --rate 15",
    "sim-gallery-mono": "gallery --mode mono --rate 15",
    "sim-square-stereo": "square --mode stereo",
}
SCAN_FOLDERS = (".", "velodyne", "velodyne_points/data")
SCAN_ENDINGS = (".bin", ".pcd", ".ply")


@dataclass(frozen=True)
class Recording:
    folder: Path
    chosen_mode: str | None = None  # What `cairn run` is given as `--mode`.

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
            if files := numbered_files(self.folder / place, SCAN_ENDINGS):
                return files
        return []

    def camera_mode(self) -> str | None:
        """The mode that `cairn run` works in, or None if that is not a camera's."""
        if self.chosen_mode in (None, "auto"):
            frames = [] if self.scans() else find_frames(self.folder)
            if any(frame.depth for frame in frames):
                return "rgbd"
            if any(frame.right for frame in frames):
                return "stereo"
            return "mono" if frames else None
        return None if self.chosen_mode == "lidar" else self.chosen_mode

    def warm(self) -> None:
        """Reads every file, so that the first program to run does not pay for the disk alone."""
        for path in self.folder.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    while file.read(1 << 20):
                        pass


def frame_slice(text: str) -> slice:
    return slice(*(int(bound) if bound else None for bound in text.split(":")))


def is_chosen(name: str, patterns: Sequence[str]) -> bool:
    return not patterns or any(fnmatch(name, pattern) for pattern in patterns)


def stored(folder: Path) -> list[Recording]:
    return [Recording(path) for path in sorted(folder.glob("[!.]*")) if path.is_dir()]


def simulated(cairn: Path, patterns: Sequence[str]) -> Iterator[Recording]:
    """Each takes up to 1 GB, so it lasts only until the next is asked for."""
    for name, arguments in SIMULATED.items():
        if is_chosen(name, patterns):
            with tempfile.TemporaryDirectory() as scratch:
                run([cairn, "simulate", *arguments.split(), "-o", Path(scratch, name)])
                yield Recording(Path(scratch, name))
