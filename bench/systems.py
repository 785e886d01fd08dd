"""The programs under test. Each leaves `summary.json` and, if it tracks, `trajectory.tum` in a folder.

A new peer is one more class with System's members, listed in PEERS.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from bench.images import find_frames
from bench.process import run
from bench.recordings import Recording


@dataclass(frozen=True)
class Job:
    recording: Recording
    first: int = 0
    end: int | None = None
    elevation_offset: float = 0

    def arguments(self, out: Path) -> list[str | Path]:
        arguments: list[str | Path] = [self.recording.folder, "-o", out]
        arguments += ["--frames", f"{self.first}:{self.end or ''}"]
        if self.elevation_offset:
            arguments += ["--elevation-offset", str(self.elevation_offset)]
        return arguments


@dataclass(frozen=True)
class Run:
    frames: int
    tracked: int | None
    loops: int | None
    seconds: float
    peak_mb: float
    slowest_seconds: float | None = None


class System(Protocol):
    name: str
    tracks: bool  # If not, it is only timed.

    def accepts(self, recording: Recording) -> bool: ...

    def run(self, job: Job, out: Path) -> Run: ...


def read_run(out: Path, peak_mb: float, seconds: float | None = None) -> Run:
    """Without `seconds`, the program's own timing counts."""
    summary = json.loads((out / "summary.json").read_text())
    loops = len(summary["loops"]) if "loops" in summary else None
    slowest = summary.get("slowest_frame_seconds")
    return Run(
        summary["frames"], summary.get("tracked"), loops, seconds or summary["seconds"], peak_mb, slowest
    )


@dataclass
class Cairn:
    """Timed as a whole process, from start-up to the last output file."""

    program: Path
    extra_arguments: Sequence[str] = ()
    name: str = "Cairn"
    tracks: bool = True

    def accepts(self, recording: Recording) -> bool:
        return True

    def run(self, job: Job, out: Path) -> Run:
        mostly_lost = 3
        finished = run([self.program, "run", *job.arguments(out), *self.extra_arguments], (0, mostly_lost))
        return read_run(out, finished.peak_mb, finished.seconds)


class SparseCairn(Cairn):
    """Cairn on cameras, without the dense map."""

    def __init__(self, program: Path, extra_arguments: Sequence[str]) -> None:
        super().__init__(program, [*extra_arguments, "--no-dense"], "Cairn --no-dense")

    def accepts(self, recording: Recording) -> bool:
        return recording.camera_mode() is not None and self.extra_arguments.count("--no-dense") == 1


class KissIcp:
    """Timed over reading and processing alone."""

    name = "KISS-ICP"
    tracks = True
    flags: tuple[str, ...] = ()

    def accepts(self, recording: Recording) -> bool:
        return bool(recording.scans()) and recording.camera_mode() is None

    def run(self, job: Job, out: Path) -> Run:
        return read_run(
            out, run([sys.executable, "-m", "bench.kiss", *job.arguments(out), *self.flags]).peak_mb
        )


class KissSlam(KissIcp):
    """Runs only where its wheel, which is large, has been installed."""

    name = "KISS-SLAM"
    flags = ("--slam",)

    def accepts(self, recording: Recording) -> bool:
        return find_spec("kiss_slam") is not None and super().accepts(recording)


class StandIn:
    """OpenCV's decoding and ORB, timed without start-up."""

    name = "stand-in"
    tracks = False

    def accepts(self, recording: Recording) -> bool:
        return recording.camera_mode() is not None and bool(find_frames(recording.folder))

    def run(self, job: Job, out: Path) -> Run:
        python = ["env", f"PYTHONPATH={Path(sys.prefix, 'stand_in')}", sys.executable]
        arguments = replace(job, elevation_offset=0).arguments(out)
        mode = f"--mode={job.recording.camera_mode()}"
        return read_run(out, run([*python, "-m", "bench.stand_in", *arguments, mode]).peak_mb)


PEERS: tuple[System, ...] = (KissIcp(), KissSlam(), StandIn())
