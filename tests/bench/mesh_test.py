import unittest

import numpy as np

from bench.mesh import precision, recall, triangle_distances

SQUARE = np.array([[[0, 0, 0], [4, 0, 0], [4, 4, 0]], [[0, 0, 0], [4, 4, 0], [0, 4, 0]]], float)


def sheet(length, height):
    x, y = np.meshgrid(np.arange(0.01, length, 0.02), np.arange(0.01, 4, 0.02))
    return np.stack([x.ravel(), y.ravel(), np.full(x.size, height)], axis=1)


class MeshTest(unittest.TestCase):
    def test_distance_to_a_face_a_side_and_a_corner(self):
        points = np.array([[3, 1, -2], [2, -3, 4], [7, 8, 0]], float)
        np.testing.assert_allclose(triangle_distances(points, SQUARE[[0, 0, 0]]), [2, 5, 5])

    def test_recall_counts_cells_rather_than_points(self):
        points = np.concatenate([sheet(4, 0.05), sheet(4, 0.05), sheet(4, 0.5)])
        self.assertAlmostEqual(recall(SQUARE, points), 0.5, delta=0.02)

    def test_precision_is_by_area_and_only_near_the_path(self):
        triangles = np.concatenate([SQUARE, SQUARE + 100])
        self.assertAlmostEqual(precision(triangles, sheet(0.9, 0), np.zeros((1, 3))), 0.25, delta=0.01)
