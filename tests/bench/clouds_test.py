import struct
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from bench.clouds import read_scan

POINTS = np.array([[3, 4, 0], [-1, 2, 2]], "f4")
TIMES = np.array([10, 30], "u4")
ROWS = [(time, *point) for time, point in zip(TIMES, POINTS, strict=True)]
TEXT = b"10 3 4 0\n30 -1 2 2\n"


def read(name, data, offset=0):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data)
        return read_scan(Path(folder, name), offset)


def packed(order):
    return b"".join(struct.pack(f"{order}Ifff", *row) for row in ROWS)


def pcd(encoding, body):
    return b"FIELDS t x y z\nSIZE 4 4 4 4\nTYPE U F F F\nWIDTH 0\nPOINTS 2\nDATA %b\n%b" % (encoding, body)


def ply(encoding, body):
    properties = b"property uint t\nproperty float x\nproperty float32 y\nproperty float z\n"
    return b"ply\nformat %b 1.0\nelement vertex 2\n%bend_header\n%b" % (encoding, properties, body)


class CloudsTest(unittest.TestCase):
    def test_every_encoding_gives_the_same_points_and_times(self):
        lzf_literal = bytes([31]) + TIMES.tobytes() + POINTS.T.tobytes()
        files = {
            "text.pcd": pcd(b"ascii", TEXT),
            "binary.pcd": pcd(b"binary", packed("<")),
            "lzf.pcd": pcd(b"binary_compressed", struct.pack("<II", 33, 32) + lzf_literal),
            "text.ply": ply(b"ascii", TEXT),
            "little.ply": ply(b"binary_little_endian", packed("<")),
            "big.ply": ply(b"binary_big_endian", packed(">")),
        }
        for name, data in files.items():
            with self.subTest(name):
                points, times = read(name, data)
                assert_array_equal(points, POINTS)
                assert_array_equal(times, TIMES)

    def test_the_ending_tells_kitti_from_nuscenes(self):
        for name, spare in (("0.bin", 1), ("0.pcd.bin", 2)):
            points, times = read(name, np.pad(POINTS, ((0, 0), (0, spare))).tobytes())
            assert_array_equal(points, POINTS)
            self.assertEqual(times.size, 0)

    def test_equal_times_are_no_times(self):
        self.assertEqual(read("0.pcd", pcd(b"ascii", TEXT.replace(b"30", b"10")))[1].size, 0)

    def test_elevation_offset_raises_a_point_and_keeps_its_range(self):
        points, _ = read("0.pcd", pcd(b"ascii", TEXT), offset=30)
        assert_allclose(points[0], [3 * 0.75**0.5, 4 * 0.75**0.5, 2.5], rtol=1e-6)
        self.assertAlmostEqual(np.linalg.norm(points[1]), 3, places=5)
