"""Classes, from label files to exported clouds."""

import shutil
import struct
import unittest

from program import ProgramTest, cairn, summary

GROUND, ABOVE = 40, 50


def records(path, layout):
    return list(struct.iter_unpack(layout, path.read_bytes().split(b"DATA binary\n")[1]))


class Semantics(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.town, cls.labels = cls.root / "town", cls.root / "guesses"
        size = ["--length", 30, "--beams", 32, "--columns", 360]
        cairn("simulate", "town", "-o", cls.town, *size).check_returncode()
        cls.labels.mkdir()
        for scan in cls.town.glob("*.pcd"):
            labels = [GROUND if z < -1 else ABOVE for _, _, z, _ in records(scan, "4f")]
            (cls.labels / f"{scan.stem}.label").write_bytes(struct.pack(f"{len(labels)}I", *labels))
        cairn("run", cls.town, "-o", cls.root / "plain").check_returncode()
        cairn("run", cls.town, "-o", cls.root / "labelled", "--labels", cls.labels).check_returncode()

    def check_cloud(self, cloud):
        near = [point for point in records(cloud, "3fI") if abs(point[0]) + abs(point[1]) < 25]
        low = [label for _, _, z, label in near if z < -1.4]
        high = [label for _, _, z, label in near if z > -0.4]
        self.assertGreater(low.count(GROUND), 0.97 * len(low))
        self.assertGreater(high.count(ABOVE), 0.97 * len(high))

    def check_map(self, folder):
        self.succeed("export", folder / "map.cairn", "-o", self.work / "cloud.pcd")
        self.check_cloud(self.work / "cloud.pcd")

    def test_labels_reach_the_clouds_and_change_no_pose_at_any_thread_count(self):
        cloud = self.work / "all.pcd"
        self.succeed(
            "run", self.town, "-o", self.out, "--labels", self.labels, "--threads", 1, "--cloud", cloud
        )
        for folder, name in [("plain", "trajectory.tum"), ("labelled", "map.cairn")]:
            self.assertEqual((self.out / name).read_bytes(), (self.root / folder / name).read_bytes())
        self.check_map(self.out)
        self.check_cloud(cloud)

    def test_classes_survive_extending_whichever_recording_has_them(self):
        for first, labels in [("plain", self.labels), ("labelled", "off")]:
            self.succeed(
                "run", self.town, "-o", self.out, "--map", self.root / first / "map.cairn", "--labels", labels
            )
            self.assertTrue(summary(self.out)["loops"])
            self.check_map(self.out)

    def test_labels_that_cannot_be_used_are_refused_unless_localising(self):
        scans = shutil.copytree(self.town, self.work / "scans")
        (scans / "000000.label").write_bytes(b"1234")
        self.refuse(["run", scans, "-o", self.out], "000000.label", "--labels off")
        self.refuse(["run", self.town, "-o", self.out, "--labels", "detections"], "needs a camera")
        self.succeed("localize", self.root / "labelled/map.cairn", scans, "-o", self.out, "--frames", ":5")


if __name__ == "__main__":
    unittest.main()
