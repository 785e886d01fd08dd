"""Runs the systems on one recording, one at a time, and reduces their runs to figures."""

import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from bench.process import RunError, run
from bench.systems import Job, Run, System


def median_or_none(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


@dataclass
class Result:
    system: str
    runs: list[Run] = field(default_factory=list)  # Those from the first frame.
    errors: list[dict[str, float | None]] = field(default_factory=list)  # `cairn eval`'s, for each start.
    failure: str | None = None
    tracked_percent: dict[int, float] = field(default_factory=dict)  # By start.

    @property
    def ms_per_frame(self) -> float:
        return median(1000 * one.seconds / one.frames for one in self.runs)

    def error(self, key: str) -> float | None:
        return median_or_none(errors[key] for errors in self.errors)


@dataclass(frozen=True)
class Bench:
    cairn: Path
    out: Path
    repeat: int = 1
    starts: int = 1

    def measure(self, job: Job, systems: Sequence[System]) -> list[Result]:
        """The systems take turns, so that a change in the machine's speed falls on all of them."""
        results = [Result(system.name) for system in systems]
        job.recording.warm()
        for first in [0] * self.repeat + list(range(1, self.starts)):
            for system, result in zip(systems, results, strict=True):
                if result.failure is None and (system.tracks or first == 0):
                    try:
                        self.add_run(result, system, replace(job, first=first))
                    except RunError as error:
                        result.failure = str(error)
        return results

    def add_run(self, result: Result, system: System, job: Job) -> None:
        out = self.out / job.recording.name / f"{system.name.lower().replace(' --', '-')}-from-{job.first}"
        shutil.rmtree(out, ignore_errors=True)
        finished = system.run(job, out)
        is_repeat = job.first == 0 and bool(result.runs)
        if job.first == 0:
            result.runs.append(finished)
        if finished.tracked is None or is_repeat:
            return
        result.tracked_percent[job.first] = 100 * finished.tracked / finished.frames
        if job.recording.truth:
            scale = ["--scale"] if job.recording.camera_mode() == "mono" else []
            report = run([self.cairn, "eval", out / "trajectory.tum", job.recording.truth, "--json", *scale])
            result.errors.append(json.loads(report.stdout))
