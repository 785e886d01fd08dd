"""`cairn live` on simulated cameras."""

import time

import numpy as np

from bench import ros2_messages as messages
from bench.ros2 import wait_until
from tests.live.robot import LiveTest, cairn, matrix, pose_of, stamp, trajectory, transforms

WIDTH, HEIGHT, FOCAL = 320, 240, 240
OPTICAL_ON_BODY = matrix([0, 0, 0], [-0.5, 0.5, -0.5, 0.5])


def camera_info(frame, baseline=0):
    k = np.array([[FOCAL, 0, (WIDTH - 1) / 2], [0, FOCAL, (HEIGHT - 1) / 2], [0, 0, 1]])
    p = np.column_stack([k, [-FOCAL * baseline, 0, 0]])
    matrices = [one.ravel().tolist() for one in (k, np.eye(3), p)]
    whole = messages.RegionOfInterest(0, 0, 0, 0, False)
    return messages.CameraInfo(
        messages.header(stamp(0), frame), HEIGHT, WIDTH, "plumb_bob", [0] * 5, *matrices, 0, 0, whole
    )


def imu_at_rest(nanoseconds):
    unknown, zero = [0] * 9, messages.Vector3(0, 0, 0)
    turn, up = messages.Quaternion(0, 0, 0, 1), messages.Vector3(0, 0, 9.81)
    return messages.Imu(messages.header(nanoseconds, "body"), turn, unknown, zero, unknown, up, unknown)


class Cameras(LiveTest):
    def record(self, scene, mode, length):
        """Returns the poses that `cairn run` finds."""
        self.folder = self.out.parent / mode
        size = ["--width", WIDTH, "--height", HEIGHT, "--rate", 10]
        cairn("simulate", scene, "--mode", mode, "-o", self.folder, "--length", length, *size)
        cairn("run", self.folder, "-o", self.out.parent / "run")
        return trajectory(self.out.parent / "run")

    def camera(self, topic, files, frame, kind="png", baseline=0):
        """Returns a function that sends one image. Its CameraInfo is latched, as some drivers do."""
        info = self.robot.advertise(
            topic.partition("/image")[0] + "/camera_info", messages.CameraInfo, latched=True
        )
        info.write(camera_info(frame, baseline))
        writer = self.robot.advertise(topic, messages.CompressedImage, reliable=True)
        paths = sorted((self.folder / files).iterdir())
        preamble = bytes(12 if "Depth" in kind else 0)
        return lambda index: writer.write(
            messages.CompressedImage(
                messages.header(stamp(index), frame), kind, preamble + paths[index].read_bytes()
            )
        )

    def test_depth_that_comes_first_or_last_is_paired_and_the_map_has_colour(self):
        expected = self.record("gallery", "rgbd", 1)
        colour = self.camera("/color/image_raw/compressed", "rgb", "optical")
        depth = self.camera(
            "/depth/image_raw/compressedDepth", "depth", "optical", "16UC1; compressedDepth png"
        )
        cloud = self.robot.listen("/cairn/map", messages.PointCloud2, latched=True)
        self.join("--depth-scale", 5000, "--reliable")
        for frame in range(len(expected)):
            for send in (colour, depth)[:: -1 if frame % 2 else 1]:
                send(frame)
            self.wait_for_pose(frame)
        wait_until(lambda: cloud.messages and cloud.messages[-1].width > 1000, "the map")
        self.finish()
        np.testing.assert_allclose(trajectory(self.out), expected, atol=1e-3)
        self.assertEqual(cloud.messages[-1].fields[3].name, "rgb")

    def test_a_stereo_pair_with_an_imu_moves_the_root_of_its_frames_with_z_up(self):
        expected = self.record("square", "stereo", 4)
        left = self.camera("/left/image_rect/compressed", "image_0", "left")
        right = self.camera("/right/image_rect/compressed", "image_1", "right", baseline=0.54)
        imu = self.robot.advertise("/imu", messages.Imu)
        self.robot.advertise("/tf_static", messages.TFMessage, latched=True).write(
            transforms(0, "body", "left", OPTICAL_ON_BODY)
        )
        tf = self.robot.listen("/tf", messages.TFMessage)
        self.join("--reliable")
        for frame in range(len(expected)):
            for tick in range(-8, 2):
                imu.write(imu_at_rest(stamp(frame) + tick * 10**7))
            left(frame)
            right(frame)
            self.wait_for_pose(frame)
        wait_until(lambda: len(tf.messages) == len(expected), "tf")
        self.assertIn("IMU found: /imu, 0.000 m from the sensor", self.finish()["notes"])
        link = tf.messages[-1].transforms[-1]
        self.assertEqual((link.header.frame_id, link.child_frame_id), ("odom", "body"))
        body = pose_of(link.transform)
        self.assertGreater(body[2, 2], 0.99)
        self.assertAlmostEqual(np.linalg.norm(body[:3, 3]), np.linalg.norm(expected[-1][:3, 3]), delta=0.1)

    def test_raw_images_without_a_calibration_are_refused_and_with_one_are_taken(self):
        writer = self.robot.advertise("/image_raw", messages.Image, reliable=True)
        pixels = np.random.default_rng(0).bytes(WIDTH * HEIGHT)
        image = messages.Image(messages.header(stamp(0), "optical"), HEIGHT, WIDTH, "mono8", 0, WIDTH, pixels)
        self.join("--reliable")
        writer.write(image)
        time.sleep(0.5)
        self.live.interrupt()
        self.assert_refused(self.live, "/image_raw has no CameraInfo", "--calib")

        self.robot.advertise("/camera_info", messages.CameraInfo, latched=True).write(camera_info("optical"))
        self.join("--reliable", "--frames", ":1")
        writer.write(image)
        self.assertEqual(self.live.process.wait(60), 3)  # One frame shows one camera no parallax.
        self.assertEqual((self.summary()["processed"], self.summary()["scale"]), (1, "unknown"))
