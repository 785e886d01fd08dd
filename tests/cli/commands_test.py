"""The program as users run it."""

import json
import random
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from program import CAIRN, RESULTS, ProgramTest, cairn, poses, summary


class Commands(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.town, cls.base = cls.root / "town", cls.root / "base"
        cairn(
            "simulate", "town", "-o", cls.town, "--length", 60, "--beams", 32, "--columns", 512
        ).check_returncode()
        cairn("run", cls.town, "-o", cls.base).check_returncode()
        cls.scans = sorted(cls.town.glob("*.pcd"))

    def test_a_crop_box_hides_what_is_inside_it(self):
        cloud = self.work / "all.pcd"
        sizes = []
        for box in [[], ["--crop-box=-200,-200,-200,200,-2,200"]]:
            self.succeed("run", self.town, "-o", self.out, "--frames", ":2", "--cloud", cloud, *box)
            sizes.append(cloud.stat().st_size)
        self.assertTrue(0.3 < sizes[1] / sizes[0] < 0.8, sizes)
        self.refuse(["run", self.town, "-o", self.out, "--crop-box", "1,2,3"], "two opposite corners")

    def copy_scans(self, count):
        folder = self.work / "scans"
        folder.mkdir()
        return folder, [Path(shutil.copy(scan, folder)) for scan in self.scans[:count]]

    def test_run_writes_its_files_and_is_accurate(self):
        self.assertEqual(sorted(path.name for path in self.base.iterdir()), RESULTS)
        self.assertEqual(summary(self.base)["tracked"], len(self.scans))
        self.assertEqual(poses(self.base / "trajectory.tum")[0], [0, 0, 0, 0, 0, 0, 0, 1])
        errors = self.succeed("eval", self.base / "trajectory.tum", self.root / "town.truth.tum", "--json")
        self.assertLess(json.loads(errors.stdout)["ate_rmse_m"], 0.03)

    def test_deblur_restores_the_blurred_frame_and_skips_a_bad_file(self):
        folder = self.work / "images"
        folder.mkdir()
        cells = random.Random(1).choices(range(80), k=90 * 60)  # Fine texture, on a coarse chessboard.
        sharp = [
            [30 + 110 * ((x // 50 + y // 12) % 2) + cells[90 * y + x // 4] for x in range(360)]
            for y in range(60)
        ]
        for frame, length in enumerate([1, 1, 1, 25, 1]):
            rows = [bytes(sum(row[x : x + length]) // length for x in range(320)) for row in sharp]
            pixels = b"".join(rows[y // 4] for y in range(240))
            (folder / f"{frame}.pgm").write_bytes(b"P5 320 240 255\n" + pixels)
        (folder / "5.pgm").write_bytes(b"P5 320")
        self.assertIn("5.pgm", self.succeed("deblur", folder, "-o", self.out).stderr)
        self.assertEqual(sorted(path.name for path in self.out.iterdir()), ["000003.png", "scores.csv"])
        self.assertEqual(len((self.out / "scores.csv").read_text().splitlines()), 6)
        self.succeed("deblur", folder / "3.pgm", "-o", self.work / "one", "--restore", "all")
        self.assertTrue((self.work / "one" / "000000.png").exists())
        self.refuse(["deblur", folder, "-o", folder], folder, "is not empty")

    def test_thread_count_changes_no_byte(self):
        for threads in (1, 2):
            self.succeed("run", self.town, "-o", self.out, "--threads", threads)
            for name in ("trajectory.tum", "map.cairn"):
                self.assertEqual((self.out / name).read_bytes(), (self.base / name).read_bytes())

    def test_config_repeats_a_run_and_frames_keep_their_stamps(self):
        self.succeed(
            "run", self.town, "-o", self.out, "--frames", "10:20:2", "--set", "voxel_size=0.6", "--no-loops"
        )
        self.assertEqual([pose[0] for pose in poses(self.out / "trajectory.tum")], [1, 1.2, 1.4, 1.6, 1.8])
        again = self.work / "again"
        self.succeed("run", self.town, "-o", again, "--config", self.out / "config.yaml")
        self.assertEqual((again / "map.cairn").read_bytes(), (self.out / "map.cairn").read_bytes())

    def test_misspellings_get_a_suggestion(self):
        self.refuse(["run", self.town, "-o", self.out, "--no-lops"], "--no-loops")
        self.refuse(["run", self.town, "-o", self.out, "--set", "voxelsize=1"], "voxel_size")
        self.refuse(["localise"], "localize")
        self.refuse(
            ["localize", self.base / "map.cairn", self.town, "-o", self.out, "--initial-pose", "1,2"], "yaw"
        )

    def test_bad_input_leaves_earlier_results_alone(self):
        shutil.copytree(self.base, self.out)
        folder, (scan,) = self.copy_scans(1)
        scan.write_bytes(scan.read_bytes()[:1000])
        self.refuse(["run", folder, "-o", self.out], scan)
        self.refuse(["run", self.town, "-o", self.out, "--cloud", self.work / "cloud.xyz"], "cloud.xyz")
        self.refuse(["run", folder, "-o", self.out, "--cloud", scan], "outside the recording")
        for name in RESULTS:
            self.assertEqual((self.out / name).read_bytes(), (self.base / name).read_bytes())

    def test_a_bad_file_and_an_empty_scan_are_skipped_and_counted(self):
        folder, scans = self.copy_scans(12)
        scans[4].write_bytes(b"not a cloud")
        scans[8].write_text(
            "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA ascii\n1 2 3\n"
        )
        self.assertIn(scans[4].name, self.succeed("run", folder, "-o", self.out).stderr)
        self.assertEqual((summary(self.out)["frames"], summary(self.out)["tracked"]), (12, 10))
        self.assertIn("scans skipped as empty or nearly so: 1", summary(self.out)["notes"])

    def test_localize_gives_poses_in_the_maps_frame(self):
        self.succeed("localize", self.base / "map.cairn", self.town, "-o", self.out, "--frames", "30:40")
        found, mapped = poses(self.out / "trajectory.tum")[-1], poses(self.base / "trajectory.tum")[39]
        for a, b in zip(found, mapped, strict=True):
            self.assertAlmostEqual(a, b, delta=0.05)

    def test_a_recording_of_another_place_exits_with_3(self):
        other = self.work / "other"
        self.succeed(
            "simulate", "town", "-o", other, "--seed", 7, "--length", 5, "--beams", 32, "--columns", 512
        )
        self.assertEqual(cairn("localize", self.base / "map.cairn", other, "-o", self.out).returncode, 3)
        self.assertEqual(cairn("run", other, "--map", self.base / "map.cairn", "-o", self.out).returncode, 3)
        self.assertEqual(poses(self.out / "trajectory.tum"), [])
        self.assertEqual(len(poses(self.out / "trajectory.piece-1.tum")), summary(self.out)["frames"])

    def test_a_cut_map_is_refused_by_name(self):
        cut = self.work / "cut.cairn"
        cut.write_bytes((self.base / "map.cairn").read_bytes()[:-100])
        self.refuse(["localize", cut, self.town, "-o", self.out], cut)
        self.refuse(["export", cut, "-o", self.work / "mesh.ply"], cut)

    def test_cloud_holds_every_point_in_range(self):
        def count(path):
            return int(re.search(rb"POINTS +(\d+)", path.read_bytes())[1])

        self.succeed(
            "run",
            self.town,
            "-o",
            self.out,
            "--frames",
            ":5",
            "--min-range",
            0.1,
            "--cloud",
            self.work / "all.pcd",
        )
        self.assertEqual(count(self.work / "all.pcd"), sum(map(count, self.scans[:5])))

    def start_until_checkpoint(self):
        args = [CAIRN, "run", self.town, "-o", self.out, "--checkpoint-seconds", "0", "--threads", "1"]
        process = subprocess.Popen(args, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while not (self.out / "checkpoint" / "map.cairn").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        return process

    def test_ctrl_c_writes_everything_so_far(self):
        process = self.start_until_checkpoint()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 0)
        self.assertEqual(sorted(path.name for path in self.out.iterdir()), RESULTS)
        self.assertIn(summary(self.out)["tracked"], range(1, len(self.scans)))

    def test_a_killed_run_leaves_a_map_that_opens(self):
        process = self.start_until_checkpoint()
        process.kill()
        process.wait()
        saved = self.out / "checkpoint" / "map.cairn"
        self.refuse(["run", self.town, "--map", saved, "-o", self.out], saved, "another output")
        self.succeed("run", self.town, "--map", saved, "-o", self.work / "resumed")

    def test_the_options_page_lists_every_flag(self):
        page = (Path(__file__).parents[2] / "docs" / "options.md").read_text()
        for flag in set(re.findall(r"--[a-z-]+", self.succeed("run", "--help").stdout)) - {
            "--help",
            "--output",
        }:
            self.assertIn(f"`{flag}", page)


if __name__ == "__main__":
    unittest.main()
