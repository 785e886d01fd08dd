"""DeepVO as users run it, on a simulated drive."""

import math
import shutil
import unittest
from itertools import pairwise
from pathlib import Path

from program import ProgramTest, cairn, poses, summary

MODELS = Path(__file__).parents[2] / "models"


def length(path):
    return sum(math.dist(a[1:4], b[1:4]) for a, b in pairwise(poses(path)))


class DeepVo(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.drive = cls.root / "drive"
        size = ["--width", 400, "--height", 160, "--rate", 10, "--length", 80]
        cairn("simulate", "town", "-o", cls.drive, "--mode", "mono", *size).check_returncode()
        cls.metres = length(cls.root / "drive.truth.tum")

    def track(self, *args):
        self.succeed("run", self.drive, "-o", self.out, *args)
        return summary(self.out)

    def test_it_gives_metres_alone_and_to_one_camera_at_any_thread_count(self):
        for mode in ["deepvo", "mono"]:
            result = self.track("--mode", mode, "--threads", 1)
            self.assertEqual((result["in_metres"], result["scale"]), (True, "learned"))
            self.assertAlmostEqual(length(self.out / "trajectory.tum") / self.metres, 1, delta=0.15)
            first = (self.out / "trajectory.tum").read_bytes()
            self.track("--mode", mode, "--threads", 3, "--deepvo", MODELS / "deepvo.onnx")
            self.assertEqual((self.out / "trajectory.tum").read_bytes(), first)

    def test_alone_it_needs_no_calibration(self):
        bare = shutil.copytree(self.drive, self.work / "bare", ignore=shutil.ignore_patterns("camera.yaml"))
        self.refuse(["run", bare, "-o", self.out], "no calibration")
        self.succeed("run", bare, "-o", self.out, "--mode", "deepvo", "--frames", ":10")
        self.assertEqual(summary(self.out)["tracked"], 10)
        self.assertIn("is assumed", " ".join(summary(self.out)["notes"]))

    def test_it_does_not_run_when_off_or_in_a_loaded_map(self):
        self.track("--frames", ":45")
        saved = shutil.copy(self.out / "map.cairn", self.work)
        for args in [["--deepvo", "off"], ["--map", saved]]:
            result = self.track("--frames", ":45", *args)
            self.assertEqual((result["in_metres"], result["scale"]), (False, "unknown"))
            self.assertNotIn("deepvo", result["stage_seconds"])
        self.refuse(["localize", saved, self.drive, "-o", self.out, "--mode", "deepvo"], "cannot use a map")

    def test_a_model_that_cannot_serve_is_refused(self):
        for model, cause in [
            ("off", "needs the network"),
            ("of", "auto, off or an ONNX file"),
            (MODELS / "gcn.onnx", "gcn.onnx: its inputs and outputs are not DeepVO's"),
        ]:
            self.refuse(["run", self.drive, "-o", self.out, "--mode", "deepvo", "--deepvo", model], cause)


if __name__ == "__main__":
    unittest.main()
