"""The program as users run it on cameras."""

import json
import math
import shutil
import struct
import unittest

from program import RESULTS, ProgramTest, cairn, poses, summary

WIDTH, HEIGHT = 320, 240


class Cameras(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        size = ["--width", WIDTH, "--height", HEIGHT, "--rate", 10]
        for mode, scene, length in [("rgbd", "gallery", 4), ("stereo", "square", 12), ("mono", "gallery", 4)]:
            cairn(
                "simulate", scene, "--mode", mode, "-o", cls.root / mode, "--length", length, *size
            ).check_returncode()
            cairn("run", cls.root / mode, "-o", cls.root / f"{mode}-out", "--threads", 2).check_returncode()
        cls.rgbd, cls.map = cls.root / "rgbd", cls.root / "rgbd-out/map.cairn"

    def test_each_mode_tracks_all_and_gives_the_same_bytes_on_one_thread(self):
        for mode in ["rgbd", "stereo", "mono"]:
            self.succeed("run", self.root / mode, "-o", self.out, "--threads", 1)
            self.assertEqual(sorted(path.name for path in self.out.iterdir()), RESULTS)
            self.assertEqual(summary(self.out)["tracked"], summary(self.out)["frames"])
            for name in ["trajectory.tum", "map.cairn"]:
                self.assertEqual(
                    (self.out / name).read_bytes(), (self.root / f"{mode}-out" / name).read_bytes()
                )

    def test_a_blurred_corridor_is_followed_and_better_with_deblurring(self):
        rooms = self.work / "rooms"
        blur = ["--rate", 8, "--exposure", 0.12, "--length", 6]
        self.succeed("simulate", "rooms", "--mode", "rgbd", *blur, "-o", rooms)
        errors = []
        for deblur in ["off", "auto"]:
            self.succeed("run", rooms, "-o", self.out, "--deblur", deblur)
            scores = cairn("eval", self.out / "trajectory.tum", f"{rooms}.truth.tum", "--json")
            errors.append(json.loads(scores.stdout)["ate_rmse_m"])
        self.assertLess(errors[0], 0.06)
        self.assertLess(errors[1], errors[0] / 2)

    def test_a_saved_map_is_localised_in_and_extended(self):
        mapped = poses(self.root / "rgbd-out/trajectory.tum")[10:20]
        for command in [["localize", self.map, self.rgbd], ["run", self.root / "mono", "--map", self.map]]:
            self.succeed(*command, "-o", self.out, "--frames", "10:20")
            self.assertEqual((self.out / "map.cairn").exists(), command[0] == "run")
            for found, known in zip(poses(self.out / "trajectory.tum"), mapped, strict=True):
                self.assertLess(math.dist(found[:4], known[:4]), 0.03)

    def test_depth_gives_a_coloured_mesh_and_one_camera_a_cloud(self):
        self.succeed("export", self.map, "-o", self.work / "mesh.ply")
        self.assertIn(b"property uchar red", (self.work / "mesh.ply").read_bytes()[:500])
        self.succeed("export", self.root / "mono-out/map.cairn", "-o", self.work / "cloud.pcd")
        self.assertGreater((self.work / "cloud.pcd").stat().st_size, 3000)

    def test_maps_and_sensors_that_do_not_go_together_are_refused(self):
        self.refuse(["localize", self.root / "mono-out/map.cairn", self.rgbd, "-o", self.out], "--mode mono")
        scans = self.work / "scans"
        self.succeed("simulate", "rooms", "-o", scans, "--length", 0.5, "--columns", 256)
        self.refuse(["localize", self.map, scans, "-o", self.out], "a camera made this map")
        self.succeed("run", scans, "-o", self.out)
        self.refuse(
            ["localize", self.out / "map.cairn", self.rgbd, "-o", self.work / "x"], "a LiDAR made this map"
        )

    def test_an_unreadable_image_is_skipped_and_counted(self):
        copy = shutil.copytree(self.rgbd, self.work / "copy")
        sorted((copy / "rgb").iterdir())[5].write_bytes(b"not a picture")
        result = self.succeed("run", copy, "-o", self.out, "--frames", ":10", "--no-dense")
        self.assertIn("files skipped as unreadable: 1", result.stderr)
        self.assertEqual((summary(self.out)["tracked"], summary(self.out)["frames"]), (9, 10))

    def test_nothing_is_mapped_behind_a_mask(self):
        mask, cloud = self.work / "mask.pgm", self.work / "cloud.pcd"
        mask.write_bytes(b"P5 %d %d 255\n" % (WIDTH, HEIGHT) + (b"\0" * 160 + b"\xff" * 160) * HEIGHT)
        self.succeed("run", self.rgbd, "-o", self.out, "--frames", ":2", "--mask", mask)
        self.succeed("export", self.out / "map.cairn", "-o", cloud)
        header, data = cloud.read_bytes().split(b"DATA binary\n")
        count = int(header.split(b"POINTS ")[1].split()[0])
        xs = [struct.unpack_from("<f", data, i * (len(data) // count))[0] for i in range(count)]
        self.assertGreater(min(xs), -0.3)
        mask.write_bytes(b"P5 2 2 255\n" + b"\xff" * 4)
        self.refuse(["run", self.rgbd, "-o", self.out, "--mask", mask], mask, "2x2", "320x240")


if __name__ == "__main__":
    unittest.main()
