"""Reads a recording with its trajectory, and resamples it to the camera in which clips are kept."""

import io
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from training.errors import InputError
from training.geometry import Camera, rotation_from_vector
from training.images import Image, list_images, read_image, read_pack, write_pack

Array = NDArray[np.float64]
WIDE_CAMERA = Camera(408, 120, 240)  # sees a little more than the network's, so that the view can be turned
FOCAL_PER_WIDTH = 0.58  # assumed without a calibration
MAX_TIME_GAP = 0.02  # seconds between a frame and its pose


@dataclass(frozen=True)
class Recording:
    frames: list[Image]
    world_from_camera: Array  # NaN for a frame without a pose

    def pack(self, path: Path, quality: int) -> None:
        text = io.StringIO()
        np.savetxt(text, self.world_from_camera[:, :3].reshape(-1, 12), "%.9g")
        write_pack(path, self.frames, quality, text.getvalue())


def _rows(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8-sig", "replace").replace(",", " ").splitlines()
    return [line.split() for line in lines if line.strip() and not line.lstrip().startswith("#")]


def _numbers(path: Path) -> Array:
    try:
        return np.array(_rows(path), float, ndmin=2)
    except ValueError as error:
        raise InputError(f"{path}: not a table of numbers. Give a TUM or KITTI text file.") from error


def _frames_and_times(folder: Path) -> tuple[list[Path], Array]:
    if (folder / "rgb.txt").exists():
        rows = _rows(folder / "rgb.txt")
        return [folder / row[-1] for row in rows], np.array([row[0] for row in rows], float)
    files = list_images(next((folder / n for n in ("image_0", "image_2") if (folder / n).is_dir()), folder))
    if not (folder / "times.txt").exists():
        return files, 0.1 * np.arange(len(files), dtype=float)
    times = _numbers(folder / "times.txt")[:, 0]
    if len(times) != len(files):
        raise InputError(
            f"{folder}/times.txt: {len(times)} times for {len(files)} images. Give one for each."
        )
    return files, times


def _matrices(rows: Array) -> Array:
    return np.concatenate([rows.reshape(-1, 3, 4), np.tile([[[0.0, 0, 0, 1]]], (len(rows), 1, 1))], 1)


def _poses(path: Path, times: Array) -> Array:
    rows = _numbers(path)
    if rows.shape == (len(times), 12):
        return _matrices(rows)
    if rows.shape[1] != 8:
        raise InputError(f"{path}: expected TUM's 8 columns, or KITTI's 12 for each of {len(times)} frames.")
    rows = rows[rows[:, 0].argsort()]
    rows = rows[np.searchsorted((rows[1:, 0] + rows[:-1, 0]) / 2, times)]
    sine = np.linalg.norm(rows[:, 4:7], axis=1, keepdims=True)
    vectors = rows[:, 4:7] / np.maximum(sine, 1e-12) * 2 * np.arctan2(sine, rows[:, 7:])
    rotations = rotation_from_vector(torch.as_tensor(vectors)).cpu().numpy()
    poses = _matrices(np.concatenate([rotations, rows[:, 1:4, None]], 2))
    poses[np.abs(rows[:, 0] - times) > MAX_TIME_GAP] = np.nan
    if np.isnan(poses[:, 0, 0]).all():
        raise InputError(f"{path}: no pose is within {MAX_TIME_GAP} s of a frame. Use the recording's clock.")
    return poses


def _intrinsics(folder: Path, image: Image) -> list[float]:
    """fx, fy, cx and cy."""
    if (folder / "calib.txt").exists():
        for row in _rows(folder / "calib.txt"):
            if row[0] == "P0:" and len(row) == 13:
                return [float(row[n]) for n in (1, 6, 3, 7)]
    height, width = image.shape
    print(f"{folder}: no calib.txt or --intrinsics; assuming a focal length of {FOCAL_PER_WIDTH} x the width")
    return [FOCAL_PER_WIDTH * width, FOCAL_PER_WIDTH * width, (width - 1) / 2, (height - 1) / 2]


def resample(image: Image, intrinsics: list[float], camera: Camera) -> Image:
    """Three samples each way for every pixel, averaged."""
    fx, fy, cx, cy = intrinsics
    width, height, step = 3 * camera.width, 3 * camera.height, 1 / (3 * camera.focal)
    source = [
        [fx * step, 0, cx - fx * step * (width - 1) / 2],
        [0, fy * step, cy - fy * step * (height - 1) / 2],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(
        image, np.array(source), (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(cv2.resize(fine, (camera.width, camera.height), interpolation=cv2.INTER_AREA), np.uint8)


def read_recording(
    source: Path, trajectory: Path | None = None, intrinsics: list[float] | None = None
) -> Recording:
    if source.is_file():
        frames, text = read_pack(source)
        if not text:
            raise InputError(f"{source}: holds no trajectory. Make it with `pack-recording`.")
        return Recording(frames, _matrices(np.loadtxt(io.StringIO(text), ndmin=2)))
    files, times = _frames_and_times(source)
    if trajectory is None:
        raise InputError(f"{source}: needs a trajectory. Name its file after the folder.")
    poses = _poses(trajectory, times)
    intrinsics = intrinsics or _intrinsics(source, read_image(files[0]))
    return Recording([resample(read_image(path), intrinsics, WIDE_CAMERA) for path in files], poses)
