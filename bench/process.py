"""Runs one program and measures it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


class RunError(Exception):
    """A program failed. The message holds its last words."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    stdout: str


def run(command: Sequence[str | Path], good_statuses: Sequence[int] = (0,)) -> Finished:
    """Linux starts a child's peak memory at its parent's, so the benchmark's own process imports no NumPy."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode not in good_statuses:
            last_line = stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RunError(f"exit status {child.returncode}: {last_line}")
        return Finished(seconds, usage.ru_maxrss * 1024 / 1e6, stdout.read().decode())
