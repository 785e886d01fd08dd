"""The benchmark's camera rows, on a few simulated frames."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from bench.__main__ import BUILD
from bench.measure import Bench
from bench.recordings import Recording
from bench.systems import Job, Run, StandIn

CAIRN = BUILD / "bin/cairn"


class HalfSize:
    """Gives the true poses at half their scale, and loses as many frames as it skips."""

    name = "half"
    tracks = True

    def run(self, job, out):
        out.mkdir(parents=True)
        rows = [line.split() for line in job.recording.truth.read_text().splitlines() if line[0] != "#"]
        lines = [" ".join([row[0], *(str(float(x) / 2) for x in row[1:4]), *row[4:]]) for row in rows]
        (out / "trajectory.tum").write_text("\n".join(lines))
        return Run(10, 10 - job.first, 0, 1, 1)


class CamerasTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)
        self.bench = Bench(CAIRN, self.scratch / "out", starts=3)

    def simulate(self, mode):
        options = f"gallery --mode {mode} --length 1.5 --rate 10 --width 200 --height 150".split()
        subprocess.run(
            [CAIRN, "simulate", *options, "-o", self.scratch / mode], check=True, capture_output=True
        )
        return Recording(self.scratch / mode)

    def test_the_stand_in_decodes_every_image_and_takes_points_from_all_but_depth(self):
        work = {}
        for mode in ("mono", "rgbd", "stereo"):
            (result,) = self.bench.measure(Job(self.simulate(mode), end=4), [StandIn()])
            self.assertIsNone(result.failure)
            self.assertEqual((result.runs[0].frames, result.errors), (4, []))
            work[mode] = json.loads((self.bench.out / mode / "stand-in-from-0/summary.json").read_text())
        self.assertEqual([summary["images"] for summary in work.values()], [4, 8, 8])
        self.assertEqual(work["rgbd"]["points"], work["mono"]["points"])
        self.assertGreater(work["stereo"]["points"], 1.5 * work["mono"]["points"])

    def test_only_one_camera_is_forgiven_its_scale(self):
        (mono,) = self.bench.measure(Job(self.simulate("mono")), [HalfSize()])
        (rgbd,) = self.bench.measure(Job(self.simulate("rgbd")), [HalfSize()])
        self.assertLess(mono.error("ate_rmse_m"), 1e-4)
        self.assertGreater(rgbd.error("ate_rmse_m"), 0.1)
        self.assertEqual(mono.tracked_percent, {0: 100, 1: 90, 2: 80})
