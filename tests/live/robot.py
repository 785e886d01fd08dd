"""What the tests of `cairn live` share. The robot is the `cyclonedds` package, on the loopback interface."""

import functools
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from bench import ros2_messages as messages
from bench.__main__ import BUILD
from bench.clouds import split_header
from bench.ros2 import Live, Robot, wait_until

CAIRN = BUILD / "bin/cairn"
the_robot = functools.cache(Robot)


def cairn(*arguments):
    subprocess.run([CAIRN, *map(str, arguments)], check=True, capture_output=True)


def stamp(frame):
    return (1000 + frame) * 10**8


def matrix(position, quaternion):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), position
    return pose


def pose_of(message):
    at, turn = (
        (message.position, message.orientation)
        if hasattr(message, "position")
        else (message.translation, message.rotation)
    )
    return matrix([at.x, at.y, at.z], [turn.x, turn.y, turn.z, turn.w])


def transforms(nanoseconds, parent, child, pose):
    turn = messages.Quaternion(*Rotation.from_matrix(pose[:3, :3]).as_quat())
    transform = messages.Transform(messages.Vector3(*pose[:3, 3]), turn)
    return messages.TFMessage(
        [messages.TransformStamped(messages.header(nanoseconds, parent), child, transform)]
    )


def trajectory(folder):
    return [matrix(row[1:4], row[4:]) for row in np.loadtxt(folder / "trajectory.tum", ndmin=2)]


class LiveTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.root)

    def setUp(self):
        self.out = Path(tempfile.mkdtemp(dir=self.root)) / "out"
        self.robot = the_robot()
        self.addCleanup(self.robot.leave_topics)

    def start(self, *arguments, **variables):
        live = Live(CAIRN, ["-o", self.out, *arguments], variables)
        self.addCleanup(live.close)
        return live

    def join(self, *arguments, **variables):
        self.odometry = self.robot.listen("/cairn/odometry", messages.Odometry)
        self.live = self.start(*arguments, **variables)
        self.robot.wait_for_matches()

    def wait_for_pose(self, frame):
        heard = self.odometry.messages
        wait_until(
            lambda: (heard and messages.stamp_of(heard[-1]) == stamp(frame)) or self.live.process.poll(),
            f"pose {frame}",
        )
        self.assertFalse(self.live.process.poll(), self.live.said())

    def finish(self):
        self.assertEqual(self.live.interrupt(), 0, self.live.said())
        return self.summary()

    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def assert_refused(self, live, *expected):
        self.assertEqual(live.process.wait(60), 2, live.said())
        for text in expected:
            self.assertIn(str(text), live.said().splitlines()[-1])


class DriveTest(LiveTest):
    """A simulated drive, the results of `cairn run` on it, and a topic for its scans."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.drive, cls.mapped = cls.root / "drive", cls.root / "mapped"
        cairn("simulate", "town", "-o", cls.drive, "--length", 30, "--columns", 320, "--beams", 32)
        cls.scans = [split_header(path.read_bytes(), b"DATA")[1] for path in sorted(cls.drive.glob("*.pcd"))]
        (cls.drive / "times.txt").write_text(
            "".join(f"{stamp(i) / 1e9:.1f}\n" for i in range(len(cls.scans)))
        )
        cairn("run", cls.drive, "-o", cls.mapped)

    def setUp(self):
        super().setUp()
        self.points = self.robot.advertise("/lidar/points", messages.PointCloud2)

    def scan(self, frame):
        return messages.cloud(stamp(frame), "lidar", ["x", "y", "z", "time"], bytes(self.scans[frame]))

    def play(self, frames):
        for frame in frames:
            self.points.write(self.scan(frame))
            self.wait_for_pose(frame)
