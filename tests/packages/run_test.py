import os
import signal
import threading

import numpy as np

import cairn
from tests.packages.installed import InstalledTest, command_results, recording, rows, scans


class RunTest(InstalledTest):
    def test_it_gives_the_commands_bytes_and_tells_its_news(self):
        notes, estimates = [], []
        result = cairn.run(recording("lidar"), self.work, on_note=notes.append, on_estimate=estimates.append)
        self.assert_same_files(self.work, command_results("lidar"))
        self.assertEqual(notes, result.summary["notes"])
        self.assertEqual([estimate.frame for estimate in estimates], list(result.frames))

    def test_options_take_pythons_values_and_outrank_the_config_file(self):
        (self.work / "given.yaml").write_text("voxel_size: 0.3\nmax_range: 20\n")
        options = {
            "frames": slice(2, 8, 2),
            "loops": False,
            "voxel_size": 0.25,
            "base_pose": np.array([0, 0, 1, 90]),
        }
        result = cairn.run(
            recording("lidar"), self.work, config=self.work / "given.yaml", mask=None, **options
        )
        self.assertEqual(list(result.frames), [2, 4, 6])
        written = (self.work / "config.yaml").read_text()
        for line in ("voxel_size: 0.25", "max_range: 20", "loops: false", "0,0,1,90"):
            self.assertIn(line, written)
        self.assertEqual(cairn.options()["loops"]["default"], "true")
        self.assertTrue(all(key.isidentifier() for key in cairn.options()))

    def test_faults_are_ordinary_exceptions(self):
        self.assertRaisesRegex(cairn.InputError, "did you mean 'voxel_size'", cairn.run, ".", voxelsize=1)
        self.assertRaisesRegex(ValueError, "must be a whole number", cairn.run, ".", threads=-1)
        self.assertRaisesRegex(cairn.InputError, "absent", cairn.run, self.work / os.fsdecode(b"absent\xff"))
        self.assertRaisesRegex(cairn.InputError, "absent", cairn.Slam, map=self.work / "absent")
        for option in ("frames", "labels"):
            self.assertRaisesRegex(cairn.InputError, "one by one", cairn.Slam, **{option: "1:"})
        self.assertRaises(TypeError, cairn.run, ".", map=3)

    def test_a_callbacks_exception_stops_the_run_which_still_writes(self):
        with self.assertRaises(ZeroDivisionError):
            cairn.run(recording("lidar"), self.work, on_estimate=lambda estimate: 1 / (estimate.frame - 4))
        self.assertEqual(len(np.loadtxt(self.work / "trajectory.tum")), 5)

    def test_ctrl_c_stops_the_run_which_still_writes(self):
        heard = threading.Event()

        def handle(*_):
            heard.set()
            raise KeyboardInterrupt

        # The handler runs on the waiting thread, so that one must have let go of the GIL.
        def interrupt(estimate):
            if estimate.frame == 3:
                os.kill(os.getpid(), signal.SIGINT)
                heard.wait(60)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handle))
        self.assertRaises(KeyboardInterrupt, cairn.run, recording("lidar"), self.work, on_estimate=interrupt)
        self.assertTrue(4 <= len(np.loadtxt(self.work / "trajectory.tum")) < len(scans()))


class MapTest(InstalledTest):
    @classmethod
    def setUpClass(cls):
        cls.file = command_results("lidar") / "map.cairn"
        cls.map = cairn.Map.load(cls.file)

    def test_it_saves_the_bytes_that_it_loaded_and_never_exports_over_them(self):
        self.map.save(self.work / "copy.ply")
        self.assertTrue((self.work / "copy.ply").read_bytes() == self.file.read_bytes())
        copy = cairn.Map.load(self.work / "copy.ply")
        self.assertRaisesRegex(cairn.InputError, "the map itself", copy.export, self.work / "copy.ply")

    def test_a_recording_and_single_scans_localise_alike(self):
        mapped = np.loadtxt(command_results("lidar") / "trajectory.tum")
        result = self.map.localize(recording("lidar"), frames="20:")
        self.assertGreater(len(result.frames), 0.8 * (len(mapped) - 20))
        np.testing.assert_allclose(result.poses[:, :3, 3], mapped[result.frames, 1:4], atol=0.05)
        slam = cairn.Slam(map=self.map, localize=True)
        for scan, time in scans()[20:]:
            slam.add_scan(scan, time)
        self.assertTrue(slam.wait().placed)
        np.testing.assert_allclose(slam.finish().poses, result.poses, atol=0.01)

    def test_the_mesh_is_the_exported_one_and_lies_where_the_field_is_zero(self):
        vertices, triangles, colours = self.map.mesh()
        self.map.export(self.work / "mesh.ply")
        header = (self.work / "mesh.ply").read_bytes()[:1000].decode(errors="replace")
        self.assertRegex(header, rf"(?s)vertex +0*{len(vertices)}\s.*face +0*{len(triangles)}\s")
        self.assertEqual((triangles.min(), triangles.max(), colours), (0, len(vertices) - 1, None))
        distance, _, in_field = self.map.distances(vertices)
        self.assertGreater(in_field.mean(), 0.99)
        self.assertLess(np.median(abs(distance)), 0.05 * self.map.voxel_size)
        for resolution in (0, float("nan"), 1e-6):
            self.assertRaisesRegex(cairn.InputError, "resolution", self.map.mesh, resolution)

    def test_distances_along_rays_are_those_to_the_mesh_and_gradients_their_slopes(self):
        random = np.random.default_rng(1)
        queries = random.choice(rows(scans()[0][0])[:, :3], 300) * random.uniform(0.2, 0.98, (300, 1))
        distance, gradient, in_field = self.map.distances(queries)
        self.assertTrue(30 < in_field.sum() < 270)
        vertices = self.map.mesh()[0]
        nearest = [np.linalg.norm(vertices - query, axis=1).min() for query in queries]
        self.assertLess(np.quantile(abs(distance - nearest), 0.9), 0.6 * self.map.voxel_size)
        moved = self.map.distances(queries[:, None] + 1e-3 * np.eye(3))[0]
        self.assertLess(np.quantile(abs((moved - distance[:, None]) / 1e-3 - gradient), 0.9), 0.05)

    def test_queries_keep_their_shape_and_may_lie_anywhere(self):
        self.assertEqual([a.shape for a in self.map.distances((0, 0, 0))], [(), (3,), ()])
        self.assertEqual([a.shape for a in self.map.distances(np.zeros((0, 3)))], [(0,), (0, 3), (0,)])
        distance, gradient, _ = self.map.distances([(1e12, 0, 0), (np.nan, 0, 0), (0, np.inf, 0)])
        np.testing.assert_allclose(distance, (1e12, np.nan, np.nan))
        np.testing.assert_allclose(gradient[0], (1, 0, 0), atol=1e-6)
        self.assertRaisesRegex(cairn.InputError, "last axis", self.map.distances, np.zeros((3, 4)))
