"""The program with a detector."""

import math
import unittest
from pathlib import Path

from program import ProgramTest, cairn, poses, summary

CUPS = Path(__file__).parents[1] / "objects/cups.onnx"


class Objects(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.walk, cls.mapped = cls.root / "walk", cls.root / "mapped"
        size = ["--width", 320, "--height", 240, "--rate", 10, "--length", 3]
        cairn("simulate", "gallery", "--mode", "mono", "-o", cls.walk, *size).check_returncode()
        cairn("run", cls.walk, "-o", cls.mapped, "--detector", CUPS, "--threads", 2).check_returncode()

    def test_objects_are_reported_and_the_same_on_one_thread(self):
        self.succeed("run", self.walk, "-o", self.out, "--detector", CUPS, "--threads", 1)
        self.assertEqual((self.out / "map.cairn").read_bytes(), (self.mapped / "map.cairn").read_bytes())
        self.assertEqual({thing["class"] for thing in summary(self.out)["objects"]}, {"cup"})
        self.assertNotIn("object loops are off", " ".join(summary(self.out)["notes"]))

    def test_a_saved_map_is_found_by_its_objects_alone(self):
        command = ["localize", self.mapped / "map.cairn", self.walk, "-o", self.out, "--frames", "3:9"]
        command += ["--set", "loops.words=false", "--detector", CUPS]
        self.succeed(*command)
        known = poses(self.mapped / "trajectory.tum")[3:9]
        for found, mapped in zip(poses(self.out / "trajectory.tum"), known, strict=True):
            self.assertLess(math.dist(found[:4], mapped[:4]), 0.03)
        self.assertEqual(len(summary(self.out)["object_matches"][0]["pairs"]), 4)
        self.assertEqual(cairn(*command, "--set", "loops.objects=false").returncode, 3)

    def test_a_run_says_what_it_lacks_to_use_objects(self):
        self.assertIn("--detector FILE", self.succeed("run", self.walk, "-o", self.out).stderr)
        command = ["localize", self.out / "map.cairn", self.walk, "--frames", ":3", "--detector", CUPS]
        self.assertIn("map has no objects", self.succeed(*command, "-o", self.work / "found").stderr)

    def test_a_bad_detector_is_refused_by_name(self):
        other = Path(__file__).parents[1] / "nn/cases/heads.onnx"
        self.refuse(["run", self.walk, "-o", self.out, "--detector", other], other, "not a detector")
        self.refuse(["run", self.walk, "-o", self.out, "--detector", "absent.onnx"], "absent.onnx")
        self.assertFalse(self.out.exists())


if __name__ == "__main__":
    unittest.main()
