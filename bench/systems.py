"""The programs under test. Each leaves `trajectory.tum` and `summary.json`, in Cairn's formats, in a folder.

A new peer is one more class with System's members, listed in PEERS.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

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
    tracked: int
    loops: int | None
    seconds: float
    peak_mb: float


class System(Protocol):
    name: str

    def accepts(self, recording: Recording) -> bool: ...

    def run(self, job: Job, out: Path) -> Run: ...


def read_run(out: Path, peak_mb: float, seconds: float | None = None) -> Run:
    """Without `seconds`, the program's own timing counts."""
    summary = json.loads((out / "summary.json").read_text())
    loops = len(summary["loops"]) if "loops" in summary else None
    return Run(summary["frames"], summary["tracked"], loops, seconds or summary["seconds"], peak_mb)


@dataclass
class Cairn:
    """Timed as a whole process, from start-up to the last output file."""

    program: Path
    extra_arguments: Sequence[str] = ()
    name: str = "Cairn"

    def accepts(self, recording: Recording) -> bool:
        return True

    def run(self, job: Job, out: Path) -> Run:
        mostly_lost = 3
        finished = run([self.program, "run", *job.arguments(out), *self.extra_arguments], (0, mostly_lost))
        return read_run(out, finished.peak_mb, finished.seconds)


class KissIcp:
    """Timed over reading and processing alone."""

    name = "KISS-ICP"

    def accepts(self, recording: Recording) -> bool:
        return bool(recording.scans())

    def run(self, job: Job, out: Path) -> Run:
        return read_run(out, run([sys.executable, "-m", "bench.kiss", *job.arguments(out)]).peak_mb)


PEERS: tuple[System, ...] = (KissIcp(),)
