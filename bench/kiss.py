"""Runs the kiss-icp or kiss-slam wheel with its defaults, on the arguments and files of `cairn run`."""

import argparse
import json
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from kiss_icp.config import load_config
from kiss_icp.kiss_icp import KissICP
from pyquaternion import Quaternion

from bench.clouds import Floats, read_scan
from bench.recordings import Recording, frame_slice


def read_stamps(folder: Path, count: int) -> list[float]:
    """Seconds, from `times.txt` or KITTI raw's dates; without either, frames are 0.1 s apart."""
    if (seconds := folder / "times.txt").exists():
        return [float(stamp) for stamp in np.loadtxt(seconds, usecols=-1, ndmin=1)]
    if (dates := folder / "velodyne_points/timestamps.txt").exists():
        lines = dates.read_text().strip().splitlines()
        return [float(stamp) for stamp in np.array(lines, "datetime64[ns]").astype(np.int64) / 1e9]
    return [0.1 * frame for frame in range(count)]


def tum_line(stamp: float, pose: Floats) -> str:
    w, x, y, z = Quaternion(matrix=pose[:3, :3], atol=1e-3).elements
    return " ".join(f"{value:.9f}" for value in (stamp, *pose[:3, 3], x, y, z, w)) + "\n"


def icp_poses(scans: Iterable[tuple[Floats, Floats]]) -> tuple[list[Floats], float]:
    odometry = KissICP(load_config(None))
    poses = []
    start = time.perf_counter()
    for scan in scans:
        odometry.register_frame(*scan)
        poses.append(odometry.last_pose)
    return poses, time.perf_counter() - start


def slam_poses(scans: Iterable[tuple[Floats, Floats]]) -> tuple[list[Floats], float]:
    """Without its last optimisation and its output files."""
    from kiss_slam import config, slam  # It is optional, and loads Open3D

    system = slam.KissSLAM(config.load_config(None))
    start = time.perf_counter()
    for scan in scans:
        system.process_scan(*scan)
    return system.poses, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.kiss", description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("-o", dest="out", type=Path, required=True)
    parser.add_argument("--frames", default=":")
    parser.add_argument("--elevation-offset", type=float, default=0)
    parser.add_argument("--slam", action="store_true")
    options = parser.parse_args()

    scans = Recording(options.input).scans()
    chosen = frame_slice(options.frames)
    stamps = read_stamps(options.input, len(scans))[chosen]
    if not scans[chosen]:
        parser.error(f"{options.input} has no scans in frames {options.frames}")

    track = slam_poses if options.slam else icp_poses
    poses, seconds = track(read_scan(scan, options.elevation_offset) for scan in scans[chosen])

    # KISS-ICP never says that it is lost, so every finite pose counts as tracked.
    lines = [
        tum_line(stamp, pose) for stamp, pose in zip(stamps, poses, strict=True) if np.isfinite(pose).all()
    ]
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "trajectory.tum").write_text("".join(lines))
    summary = {"frames": len(poses), "tracked": len(lines), "seconds": seconds}
    (options.out / "summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main()
