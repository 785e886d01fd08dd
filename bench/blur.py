"""Measures the blur score and the restoration, and adds motion blur to recordings. See docs/blur.md."""

import argparse
import csv
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation, Slerp
from scipy.stats import spearmanr

Array = NDArray[Any]

GAMMA = 2.2
NOISE = 2.0  # Grey levels.
LINEAR = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)


def expose(image: Array, warps: Iterable[Array], random: np.random.Generator) -> Array:
    """Averages the image under each homography in linear light, and adds a sensor's noise."""
    light = LINEAR[image]
    size = image.shape[::-1]
    mean = np.mean(
        [cv2.warpPerspective(light, w, size, borderMode=cv2.BORDER_REFLECT) for w in warps], axis=0
    )
    noisy = 255 * mean ** (1 / GAMMA) + NOISE * random.standard_normal(image.shape, np.float32)
    return np.asarray(noisy.round().clip(0, 255), np.uint8)


def slide(image: Array, start: float, length: float, angle: float, random: np.random.Generator) -> Array:
    """The image, moving through `length` pixels around `start` during the exposure."""
    steps = start + length * (np.arange(int(length) + 1) + 0.5) / (int(length) + 1) - length / 2
    warps = (np.array([[1, 0, s * np.cos(angle)], [0, 1, s * np.sin(angle)], [0, 0, 1]]) for s in steps)
    return expose(image, warps, random)


def read_grey(path: Path) -> Array:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise SystemExit(f"{path}: is no image")
    return np.asarray(image)


def deblur(cairn: Path, images: list[Array], *flags: str) -> tuple[list[float], list[Array]]:
    """The scores and the restored images that `cairn deblur` gives."""
    with tempfile.TemporaryDirectory() as name:
        source, output = Path(name, "in"), Path(name, "out")
        source.mkdir()
        for i, image in enumerate(images):
            cv2.imwrite(str(source / f"{i:03}.pgm"), image)
        subprocess.run([cairn, "deblur", source, "-o", output, *flags], check=True, capture_output=True)
        rows = csv.DictReader((output / "scores.csv").read_text().splitlines())
        return [float(row["score"]) for row in rows], [
            read_grey(path) for path in sorted(output.glob("*.png"))
        ]


def measure_scenes(args: argparse.Namespace) -> None:
    print("scene, Spearman correlation, gain in dB at 5, 10 and 20 pixels")
    random = np.random.default_rng(1)
    for path in args.images:
        sharp = read_grey(path)[:480, :640]
        lengths = random.permutation(np.arange(0, 30, 1.5))
        blurred = [slide(sharp, 0, length, random.uniform(0, np.pi), random) for length in lengths]
        scores, _ = deblur(args.cairn, blurred, "--restore", "none")
        gains = []
        for length in (5, 10, 20):
            angle = random.uniform(0, np.pi)
            triple = [slide(sharp, 1.5 * length * i, length, angle, random) for i in (-1, 0, 1)]
            restored = deblur(args.cairn, triple, "--restore", "all")[1][1]
            gains.append(cv2.PSNR(restored, sharp) - cv2.PSNR(triple[1], sharp))
        print(path, f"{-spearmanr(lengths, scores)[0]:.3f}", *(f"{gain:+.2f}" for gain in gains))


def measure_pair(args: argparse.Namespace) -> None:
    blurred, sharp = read_grey(args.blurred), read_grey(args.sharp)
    restored = deblur(args.cairn, [blurred], "--restore", "all")[1][0]
    print(f"{cv2.PSNR(blurred, sharp):.2f} dB before, {cv2.PSNR(restored, sharp):.2f} after")


def add_blur(args: argparse.Namespace) -> None:
    """Blurs along the true path, as if the scene were a wall that faces the camera."""
    truth = np.loadtxt(f"{args.recording}.truth.tum")
    truth = truth[np.unique(truth[:, 0], return_index=True)[1]]
    turn = Slerp(truth[:, 0], Rotation.from_quat(truth[:, 4:]))
    camera = np.array([[args.focal, 0, 319.5], [0, args.focal, 239.5], [0, 0, 1]])
    (args.output / "rgb").mkdir(parents=True)
    for entry in args.recording.iterdir():
        if not entry.name.startswith("rgb"):
            (args.output / entry.name).symlink_to(entry.resolve())
    random = np.random.default_rng(1)
    for path in sorted((args.recording / "rgb").glob("*.png"))[args.first : args.end : args.step]:
        times = (float(path.stem) + args.exposure * np.linspace(-0.5, 0.5, 21)).clip(*truth[[0, -1], 0])
        centres = np.stack([np.interp(times, truth[:, 0], truth[:, axis]) for axis in (1, 2, 3)], axis=1)
        turns = turn(times).as_matrix()
        warps = (
            camera
            @ r.T
            @ (turns[10] + np.outer(centres[10] - c, [0, 0, 1 / args.depth]))
            @ np.linalg.inv(camera)
            for r, c in zip(turns, centres, strict=True)
        )
        cv2.imwrite(str(args.output / "rgb" / path.name), expose(read_grey(path), warps, random))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cairn", type=Path, default=Path("build/bin/cairn"))
    commands = parser.add_subparsers(required=True)
    scenes = commands.add_parser("scenes", help="score and restore sharp images under known blur")
    scenes.add_argument("images", type=Path, nargs="+")
    scenes.set_defaults(run=measure_scenes)
    pair = commands.add_parser("pair", help="restore an image whose sharp twin is known")
    pair.add_argument("blurred", type=Path)
    pair.add_argument("sharp", type=Path)
    pair.set_defaults(run=measure_pair)
    add = commands.add_parser("add", help="copy a VGA recording in TUM's layout, with more blur")
    add.add_argument("recording", type=Path, help="with RECORDING.truth.tum beside it")
    add.add_argument("output", type=Path)
    add.add_argument("--exposure", type=float, required=True, help="seconds")
    add.add_argument("--first", type=int, default=0)
    add.add_argument("--end", type=int)
    add.add_argument("--step", type=int, default=1, help="2 keeps every second frame, as if twice as fast")
    add.add_argument("--focal", type=float, default=517, help="pixels")
    add.add_argument("--depth", type=float, default=1.2, help="metres to the scene")
    add.set_defaults(run=add_blur)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    args.run(args)


if __name__ == "__main__":
    main()
