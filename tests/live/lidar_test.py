"""`cairn live` on a simulated drive."""

import os
import signal
import time

import numpy as np
from scipy.spatial import KDTree

from bench import ros2_messages as messages
from bench.clouds import read_fields
from bench.ros2 import LOOPBACK, configuration, wait_until
from tests.live.robot import DriveTest, cairn, matrix, pose_of, stamp, trajectory, transforms

LIDAR_ON_BASE = matrix([0.4, 0, 1.5], [0, 0, 0.6, 0.8])


def links_at(heard, frame):
    wait_until(lambda: stamp(frame) in [messages.stamp_of(one.transforms[0]) for one in heard.messages], "tf")
    links = [link for message in heard.messages for link in message.transforms]
    return {
        (link.header.frame_id, link.child_frame_id): pose_of(link.transform)
        for link in links
        if messages.stamp_of(link) == stamp(frame)
    }


class Lidar(DriveTest):
    def test_it_publishes_as_it_maps_and_saves_the_bytes_of_a_run(self):
        tf = self.robot.listen("/tf", messages.TFMessage)
        path = self.robot.listen("/cairn/path", messages.Path, latched=True)
        cloud = self.robot.listen("/cairn/map", messages.PointCloud2, latched=True)
        self.join()
        last = len(self.scans) - 1
        self.play(range(last + 1))
        for heard in (path, cloud):
            wait_until(
                lambda seen=heard.messages: seen and messages.stamp_of(seen[-1]) == stamp(last), "the map"
            )
        self.assertNotIn("dropped", self.finish())
        for name in ["trajectory.tum", "map.cairn"]:
            self.assertEqual((self.out / name).read_bytes(), (self.mapped / name).read_bytes())

        # The first scan shows no speed, so the live origin is off by the half sweep before its stamp.
        poses, odometry = np.array(trajectory(self.out)), self.odometry.messages[-1]
        poses = pose_of(self.odometry.messages[5].pose.pose) @ np.linalg.solve(poses[5], poses)
        self.assertEqual((odometry.header.frame_id, odometry.child_frame_id), ("odom", "lidar"))
        np.testing.assert_allclose(pose_of(odometry.pose.pose), poses[last], atol=0.1)
        step = np.linalg.solve(poses[last - 1], poses[last])
        self.assertAlmostEqual(odometry.twist.twist.linear.x, 10 * step[0, 3], delta=1)
        variances = np.linalg.eigvalsh(np.reshape(odometry.pose.covariance, (6, 6)))
        self.assertTrue(0 < variances[0] < variances[-1] < 0.1, variances)
        links = links_at(tf, last)
        self.assertEqual(set(links), {("map", "odom"), ("odom", "lidar")})
        np.testing.assert_allclose(links["map", "odom"] @ links["odom", "lidar"], poses[last], atol=0.1)
        np.testing.assert_allclose([pose_of(one.pose) for one in path.messages[-1].poses], poses, atol=0.1)

        self.assertEqual([field.name for field in cloud.messages[-1].fields], ["x", "y", "z"])
        shown = np.frombuffer(cloud.messages[-1].data, "<f4").reshape(cloud.messages[-1].width, 3)
        cairn("export", self.out / "map.cairn", "-o", self.out / "map.pcd")
        saved = np.stack([read_fields(self.out / "map.pcd")[axis] for axis in "xyz"], axis=1)
        self.assertLess(np.median(KDTree(saved + poses[0, :3, 3]).query(shown)[0]), 0.25)

    def test_it_localises_a_robot_that_has_odometry_of_its_own(self):
        self.robot.advertise("/tf_static", messages.TFMessage, latched=True).write(
            transforms(0, "base_link", "lidar", LIDAR_ON_BASE)
        )
        wheels = self.robot.advertise("/tf", messages.TFMessage, reliable=True)
        tf = self.robot.listen("/tf", messages.TFMessage)
        pose = self.robot.listen("/cairn/pose", messages.PoseWithCovarianceStamped)
        self.join("--localize", self.mapped / "map.cairn", "--base-frame", "base_link")
        for frame in (0, 100):
            wheels.write(transforms(stamp(frame), "odom", "base_link", matrix([frame, 7, 0], [0, 0, 0, 1])))
        self.play(range(10, 20))
        wait_until(lambda: pose.messages and messages.stamp_of(pose.messages[-1]) == stamp(19), "the pose")
        links = links_at(tf, 19)
        self.finish()

        self.assertFalse((self.out / "map.cairn").exists())
        base = trajectory(self.mapped)[19] @ np.linalg.inv(LIDAR_ON_BASE)
        np.testing.assert_allclose(pose_of(pose.messages[-1].pose.pose), base, atol=0.15)
        self.assertEqual(set(links), {("map", "odom"), ("map", "cairn_odom")})
        np.testing.assert_allclose(links["map", "odom"] @ matrix([19, 7, 0], [0, 0, 0, 1]), base, atol=0.15)

    def test_every_scan_is_tracked_or_counted_when_it_falls_behind(self):
        small = '<Internal><SocketReceiveBufferSize max="512KiB"/></Internal>'  # The burst overflows it.
        self.join("--threads", 1, CYCLONEDDS_URI=configuration(LOOPBACK + small))
        self.play([0, 1, 2, 4])
        self.live.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.live.process.pid, os.WUNTRACED)
        for frame in range(5, 30):
            self.points.write(self.scan(frame))
        self.live.process.send_signal(signal.SIGCONT)
        sent = 29
        while "frames that were sent" not in self.live.said():  # Only a later scan can show the loss.
            self.assertLess(sent, 600)
            self.points.write(messages.cloud(stamp(sent + 1), "lidar", "xyz", b""))
            sent += 1
            time.sleep(0.1)
        self.live.interrupt()
        summary = self.summary()
        self.assertGreater(summary["dropped"], 0)
        self.assertIn(summary["frames"], range(29, sent + 1))
        self.assertEqual(summary["processed"] + summary["dropped"], summary["frames"])

    def test_a_damaged_scan_is_skipped_and_frames_ends_the_job(self):
        self.join("--frames", ":4", ROS_LOCALHOST_ONLY="1", CYCLONEDDS_URI=configuration(""))
        self.play([0, 1])
        damaged = self.scan(2)
        damaged.data = damaged.data[:100]
        self.points.write(damaged)
        self.play([3])
        self.assertEqual(self.live.process.wait(60), 0)
        self.assertEqual(self.summary()["tracked"], 3)
        self.assertIn("skipped a message of /lidar/points", self.live.said())

    def test_two_lidars_are_refused_with_the_way_to_choose(self):
        rear = self.robot.advertise("/rear/points", messages.PointCloud2)
        self.join()
        for writer in (self.points, rear):
            writer.write(self.scan(0))
        self.assert_refused(self.live, "/rear/points", "--lidar-topic")

    def test_it_says_what_it_waits_for_and_writes_nothing_without_it(self):
        self.join("--lidar-topic", "/velodyne_points", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
        self.points.write(self.scan(0))
        wait_until(
            lambda: "waiting for /velodyne_points; heard: /lidar/points" in self.live.said(), "the note"
        )
        self.live.interrupt()
        self.assert_refused(self.live, "nothing was written")
        self.assertEqual(list(self.out.glob("*")), [])

    def test_bad_usage_is_refused_before_any_wait(self):
        self.assert_refused(self.start("--localize", self.root / "none.cairn"), "none.cairn")
        self.assert_refused(self.start("--frames=-5:"), "no end to count from")
        self.assert_refused(self.start("--namespace", "my robot"), "--namespace")
        self.assert_refused(
            self.start(CYCLONEDDS_URI=configuration() + ",<Genral/>"), "Genral", "CYCLONEDDS_URI"
        )
