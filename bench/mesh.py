"""Runs Cairn on a recording, and measures its mesh against the scans, placed by the run's poses.

Recall is the share of the points between 3 and 30 m, thinned to one a 10 cm cell, within 10 cm of the mesh.
Precision is the share of the mesh's area, within 20 m of the path, that is within 10 cm of such a point.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from bench.__main__ import BUILD
from bench.clouds import Floats, read_scan, split_header
from bench.process import RunError, run
from bench.recordings import Recording

TOLERANCE = 0.1
NEAREST, FARTHEST, NEAR_PATH = 3, 30, 20
SAMPLES = 100_000  # For each share, which then has a standard error under 0.002.
CANDIDATES = 24  # Triangles tried for each point. Too few could only lower the recall.


def read_triangles(path: Path) -> Floats:
    """By triangle, corner and axis, from a PLY mesh as Cairn writes it."""
    lines, body = split_header(path.read_bytes(), b"end_header")
    counts = {words[1]: int(words[2]) for words in lines if words[0] == "element"}
    vertices = np.frombuffer(body, "<f4", 3 * counts["vertex"]).reshape(-1, 3)
    faces = np.frombuffer(body, [("size", "u1"), ("corners", "<i4", 3)], counts["face"], vertices.nbytes)
    return np.asarray(vertices[faces["corners"]], np.float64)


def place_scans(scans: list[Path], poses: Floats, elevation_offset: float) -> Floats:
    if len(scans) != len(poses):
        raise RunError(f"only {len(poses)} of {len(scans)} scans were tracked")
    placed = []
    for path, pose in zip(scans, poses, strict=True):
        points, times = read_scan(path, elevation_offset)
        if len(times) > 0:
            raise RunError(f"{path} has point times, and this measure needs scans that are already deskewed")
        ranges = np.linalg.norm(points, axis=1)
        placed.append(
            Rotation.from_quat(pose[4:]).apply(points[(ranges > NEAREST) & (ranges < FARTHEST)]) + pose[1:4]
        )
    return np.concatenate(placed)


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", a, b))


def triangle_distances(points: Floats, triangles: Floats) -> Floats:
    """From each point to the triangle in the same row."""
    offsets = points[:, None] - triangles
    sides = np.roll(triangles, -1, axis=1) - triangles
    along = np.clip(dot(offsets, sides) / np.maximum(dot(sides, sides), 1e-30), 0, 1)
    to_rim = np.linalg.norm(offsets - along[..., None] * sides, axis=2).min(axis=1)
    normals = np.cross(sides[:, 0], sides[:, 1])
    above = (dot(np.cross(sides, offsets), normals[:, None]) > 0).all(axis=1)
    to_plane = np.abs(dot(offsets[:, 0], normals)) / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
    return np.asarray(np.where(above, to_plane, to_rim))


def recall(triangles: Floats, points: Floats) -> float:
    cells = np.floor((points - points.min(axis=0)) / TOLERANCE).astype(np.int64)
    _, firsts = np.unique(cells @ np.array([1, 1 << 21, 1 << 42]), return_index=True)
    chosen = points[np.random.default_rng(0).permutation(firsts)[:SAMPLES]]
    ranks = range(1, min(CANDIDATES, len(triangles)) + 1)
    _, candidates = KDTree(triangles.mean(axis=1)).query(chosen, ranks)
    distances = np.min([triangle_distances(chosen, triangles[column]) for column in candidates.T], axis=0)
    return float(np.mean(distances < TOLERANCE))


def precision(triangles: Floats, points: Floats, path: Floats) -> float:
    near = triangles[KDTree(path).query(triangles.mean(axis=1))[0] < NEAR_PATH]
    areas = np.linalg.norm(np.cross(near[:, 1] - near[:, 0], near[:, 2] - near[:, 0]), axis=1)
    random = np.random.default_rng(0)
    chosen = near[random.choice(len(near), SAMPLES, p=areas / areas.sum())]
    samples = np.einsum("nc,nci->ni", random.dirichlet((1, 1, 1), SAMPLES), chosen)
    tree = KDTree(points, leafsize=64, balanced_tree=False, compact_nodes=False)
    return float(np.mean(tree.query(samples, distance_upper_bound=TOLERANCE)[0] < TOLERANCE))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.mesh", description=__doc__)
    parser.add_argument("recording", type=Path, help="a folder of deskewed scans, such as KITTI's")
    parser.add_argument("--resolution", default="0.24", metavar="M", help="of the mesh (default: 0.24)")
    parser.add_argument("--elevation-offset", type=float, default=0, metavar="DEG")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for `cairn run`")
    options = parser.parse_args()

    cairn, recording = BUILD / "bin/cairn", Recording(options.recording.resolve())
    if not cairn.is_file():
        parser.error(f"{cairn} does not exist; run make first")
    out = BUILD / "bench" / recording.name / "mesh"
    settings = [f"--elevation-offset={options.elevation_offset}", *(f"--set={one}" for one in options.set)]
    run([cairn, "run", recording.folder, "-o", out, *settings])
    export = run(
        [cairn, "export", out / "map.cairn", "-o", out / "mesh.ply", "--resolution", options.resolution]
    )

    poses = np.loadtxt(out / "trajectory.tum", ndmin=2)
    points = place_scans(recording.scans(), poses, options.elevation_offset)
    triangles = read_triangles(out / "mesh.ply")
    print(f"recall     {recall(triangles, points):.3f}")
    print(f"precision  {precision(triangles, points, poses[:, 1:4]):.3f}")
    print(f"export     {export.seconds:.2f} s, {len(triangles)} triangles")
    print(f"map        {(out / 'map.cairn').stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    try:
        main()
    except RunError as error:
        sys.exit(str(error))
