import json
import threading

import numpy as np
from PIL import Image

import cairn
from tests.packages.installed import InstalledTest, command_results, recording, rows, scans, times


def images(folder):
    return [np.asarray(Image.open(path)) for path in sorted(folder.glob("*.png"))]


def stereo_camera():
    left, right = np.loadtxt(recording("stereo") / "calib.txt", usecols=range(1, 13))
    return cairn.Camera(left[0], left[5], left[2], left[6], baseline=-right[3] / right[0])


class ScansTest(InstalledTest):
    def test_scan_by_scan_gives_the_commands_bytes(self):
        slam = cairn.Slam(output=self.work)
        for scan, time in scans():
            slam.add_scan(scan, time)
        result = slam.finish()
        self.assert_same_files(self.work, command_results("lidar"))
        self.assertEqual(result.tum(), (self.work / "trajectory.tum").read_text())
        self.assertEqual(result.summary, json.loads((self.work / "summary.json").read_text()))
        written = np.loadtxt(self.work / "trajectory.tum")
        np.testing.assert_array_equal(result.poses[:, :3, 3], written[:, 1:4])
        np.testing.assert_allclose(result.times, written[:, 0])
        np.testing.assert_array_equal(result.frames, range(len(scans())))

    def test_every_layout_of_the_same_numbers_gives_the_same_trajectory(self):
        def apart(points, scan):
            return points, {"point_times": scan["time"]}

        def with_gaps(scan):
            gaps = np.zeros(2, scan.dtype)
            gaps["x"][0] = np.nan
            return np.concatenate([gaps, scan])

        layouts = [
            lambda scan: apart(rows(scan), scan),
            lambda scan: apart(np.asfortranarray(rows(scan)[:, :3], np.float64), scan),
            lambda scan: apart(rows(scan)[::-1].copy()[::-1], scan),
            lambda scan: apart(rows(scan)[None].astype(">f4"), scan),
            lambda scan: apart(rows(scan).tolist(), scan),
            lambda scan: apart(rows(with_gaps(scan)), with_gaps(scan)),
            lambda scan: (scan.astype(scan.dtype.newbyteorder(">")), {}),
        ]
        slam = cairn.Slam()
        for i, (scan, time) in enumerate(scans()):
            points, more = layouts[i % len(layouts)](scan)
            slam.add_scan(points, time_ns=round(time * 1e9), **more)
        self.assertEqual(slam.finish().tum(), (command_results("lidar") / "trajectory.tum").read_text())

    def test_the_caller_may_reuse_its_array_and_gets_each_pose_by_waiting(self):
        slam = cairn.Slam()
        self.assertIsNone(slam.wait())
        estimates = []
        for scan, _ in scans()[:15]:
            buffer = scan.copy()
            slam.add_scan(buffer)
            buffer[:] = 0
            estimates.append(slam.wait())
        path, points = slam.preview(500)
        result = slam.finish()
        self.assertEqual([e.time_ns for e in estimates], [i * 100_000_000 for i in range(15)])
        np.testing.assert_allclose([e.pose for e in estimates], result.poses, atol=0.05)
        np.testing.assert_allclose(path[-1], slam.latest.pose[:3, 3], atol=1e-6)
        self.assertTrue(250 < len(points) <= 500)
        self.assertTrue(np.all(np.linalg.eigvalsh(estimates[-1].covariance) > 0))

    def test_an_imu_of_known_mounting_sets_the_present_pose_upright(self):
        slam = cairn.Slam(imu=True, wheels=True, imu_pose=(0, 0, 0, 0))
        for time in (-0.01, 0.01):
            slam.add_imu(np.zeros(3), (0, 9.81, 0), time)
            slam.add_wheels(np.eye(4), time)
        slam.add_scan(*scans()[0])
        np.testing.assert_allclose(slam.wait().pose[:3, 1], (0, 0, 1), atol=1e-9)
        self.assertIn("wheel odometry found", " ".join(slam.finish().summary["notes"]))

    def test_one_that_is_dropped_writes_what_it_has(self):
        slam = cairn.Slam(output=self.work)
        for scan, time in scans()[:3]:
            slam.add_scan(scan, time)
        slam.wait()
        del slam
        self.assertEqual(len(np.loadtxt(self.work / "trajectory.tum")), 3)

    def test_a_second_thread_may_watch(self):
        slam = cairn.Slam()
        done = threading.Event()
        sizes = []

        def watch():
            while not done.wait(0.005):
                sizes.append(len(slam.preview(100)[1]))

        watcher = threading.Thread(target=watch)
        watcher.start()
        for scan, time in scans():
            slam.add_scan(scan, time)
        text = slam.finish().tum()
        done.set()
        watcher.join()
        self.assertGreater(max(sizes), 50)
        self.assertEqual(text, (command_results("lidar") / "trajectory.tum").read_text())

    def test_a_bad_scan_is_refused_and_the_next_is_taken(self):
        scan, _ = scans()[0]
        slam = cairn.Slam()
        for points, more, cause in [
            (rows(scan).T, {}, "row for each point"),
            (np.zeros((5, 2)), {}, r"shape \(5, 2\)"),
            ("scan.pcd", {}, "must be numbers"),
            (scan[["x", "y"]], {}, "no field 'z'"),
            (rows(scan), {"point_times": [0.1]}, "one number for each point"),
            (scan, {"time": float("nan")}, "not finite"),
            (scan, {"time": 1_700_000_000_000_000_000}, "another unit"),
        ]:
            with self.assertRaisesRegex(cairn.InputError, cause):
                slam.add_scan(points, **more)
        slam.add_scan(scan)
        slam.add_scan(np.zeros((0, 3)))
        self.assertRaisesRegex(ValueError, "every frame a time", slam.add_scan, scan, 1.0)
        self.assertRaisesRegex(ValueError, "expects no IMU", slam.add_imu, (0, 0, 0), (0, 0, 9.8), 0.0)
        self.assertRaisesRegex(ValueError, "scans, not images", slam.add_images, np.zeros((48, 64), np.uint8))
        self.assertEqual(list(slam.finish().frames), [0])
        self.assertRaisesRegex(ValueError, "finished", slam.add_scan, scan)
        self.assertRaisesRegex(ValueError, "finished", slam.finish)


class ImagesTest(InstalledTest):
    def test_colour_and_depth_give_the_commands_bytes_in_either_order_of_channels(self):
        folder = recording("rgbd")
        slam = cairn.Slam(output=self.work, calib=folder / "camera.yaml", deblur="auto")
        frames = zip(images(folder / "rgb"), images(folder / "depth"), times(folder, "rgb.txt"), strict=True)
        for i, (colour, depth, time) in enumerate(frames):
            padded = np.pad(depth.astype(np.uint16), ((0, 0), (0, 3)))[:, :-3]
            slam.add_images(colour[..., ::-1] if i % 2 else colour, time, depth=padded, bgr=i % 2 == 1)
        slam.wait()
        self.assertTrue(500 < len(slam.preview(1000)[1]) <= 1000)
        vertices, _, colours = slam.finish().map.mesh()
        self.assert_same_files(self.work, command_results("rgbd", "--deblur=auto"))
        self.assertEqual(colours.shape, vertices.shape)

    def test_a_stereo_pair_with_a_camera_gives_the_commands_poses(self):
        folder = recording("stereo")
        slam = cairn.Slam(stereo_camera(), dense=False)
        for left, right, time in zip(
            images(folder / "image_0"), images(folder / "image_1"), times(folder), strict=True
        ):
            slam.add_images(left, time, right=right)
        latest = slam.wait()
        self.assertGreater(len(slam.preview()[1]), 100)
        result = slam.finish()
        written = np.loadtxt(command_results("stereo", "--no-dense") / "trajectory.tum")
        np.testing.assert_allclose(result.poses[:, :3, 3], written[:, 1:4], atol=1e-6)
        np.testing.assert_allclose(latest.pose, result.poses[-1], atol=0.05)
        self.assertRaisesRegex(cairn.InputError, "no surface", result.map.distances, (0, 0, 0))

    def test_bad_images_and_cameras_are_refused_with_the_cause(self):
        grey = np.zeros((240, 320), np.uint8)
        self.assertRaisesRegex(cairn.InputError, "fx and fy above 0", cairn.Slam, cairn.Camera(0, 1, 2, 3))
        slam = cairn.Slam(stereo_camera())
        self.assertRaisesRegex(
            cairn.InputError, "float32, but must be uint8", slam.add_images, grey.astype("f4")
        )
        self.assertRaisesRegex(cairn.InputError, "floats in metres", slam.add_images, grey, depth=grey)
        self.assertRaisesRegex(cairn.InputError, "the image", slam.add_images, grey[:0])
        slam.add_images(grey)
        self.assertRaisesRegex(cairn.InputError, "others are 320x240", slam.add_images, grey[:100])

        slam = cairn.Slam(stereo_camera())
        with self.assertRaisesRegex(cairn.InputError, "depth.scale"):
            slam.add_images(grey, depth=grey.astype(np.uint16))
            slam.wait()
