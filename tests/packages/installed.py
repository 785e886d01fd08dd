"""What the tests of the packages share. They run in an environment that has the wheel installed."""

import atexit
import functools
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

COMMAND = Path(sys.executable).with_name("cairn")
PACKAGES = Path(__file__).resolve().parents[2] / "build" / "packages"
WORK = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, WORK)

POINT = np.dtype([(name, "<f4") for name in ("x", "y", "z", "time")])
SMALL_IMAGES = ["--width=320", "--height=240", "--rate=10", "--length=1.5"]


def output(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=WORK, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def recording(mode):
    flags = ["--beams=32", "--columns=360", "--length=4"] if mode == "lidar" else SMALL_IMAGES
    output(COMMAND, "simulate", "rooms", "--mode", mode, *flags, "-o", WORK / mode)
    return WORK / mode


@functools.cache
def command_results(mode, *flags):
    folder = Path(tempfile.mkdtemp(dir=WORK))
    output(COMMAND, "run", recording(mode), "-o", folder, *flags)
    return folder


def times(folder, name="times.txt"):
    return [float(line.split()[0]) for line in (folder / name).read_text().splitlines()]


def scans():
    """Each simulated scan as a structured array, with its time."""
    paths = sorted(recording("lidar").glob("*.pcd"))
    arrays = [np.frombuffer(path.read_bytes().partition(b"DATA binary\n")[2], POINT) for path in paths]
    return list(zip(arrays, times(recording("lidar")), strict=True))


def rows(scan):
    return scan.view("<f4").reshape(-1, 4)


class InstalledTest(unittest.TestCase):
    def setUp(self):
        self.work = Path(tempfile.mkdtemp(dir=WORK))

    def assert_same_files(self, first, second):
        for name in ("trajectory.tum", "map.cairn"):
            self.assertTrue((first / name).read_bytes() == (second / name).read_bytes(), name)
