import shutil
import tempfile
import unittest
from pathlib import Path

from bench.images import Frame, find_frames
from bench.recordings import Recording


class ImagesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def test_pairs_colour_with_the_nearest_depth_within_20_ms(self):
        self.write("rgb.txt", "# time file\r\n1.00 a.png\r\n1.10 b.png\r\n\r\n")
        self.assertEqual(Recording(self.folder).camera_mode(), "mono")
        self.write("depth.txt", "0.985 early.png\n1.01 near.png\n1.13 late.png\n")
        first, second = find_frames(self.folder)
        self.assertEqual(first, Frame(self.folder / "a.png", depth=self.folder / "near.png"))
        self.assertEqual(second, Frame(self.folder / "b.png"))
        self.assertEqual(Recording(self.folder).camera_mode(), "rgbd")

    def test_pairs_stereo_by_name_in_numeric_order(self):
        ten, nine, right = (
            self.write(name) for name in ("image_0/10.png", "image_0/9.png", "image_1/10.png")
        )
        self.assertEqual(find_frames(self.folder), [Frame(nine), Frame(ten, right)])
        self.assertEqual(Recording(self.folder).camera_mode(), "stereo")

    def test_lidar_comes_first_unless_a_mode_is_chosen(self):
        self.write("image_0/0.png")
        self.write("velodyne/0.bin")
        self.assertIsNone(Recording(self.folder).camera_mode())
        self.assertEqual(Recording(self.folder, "mono").camera_mode(), "mono")
