"""Stands in for a feature-based tracker's time, on the arguments of `cairn run`. It estimates no poses.

On one thread, OpenCV decodes a frame's images, and takes 1,000 ORB points from each that is not depth.
"""

import argparse
import json
import time
from pathlib import Path

import cv2

from bench.images import find_frames
from bench.recordings import frame_slice


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.stand_in", description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("-o", dest="out", type=Path, required=True)
    parser.add_argument("--frames", default=":")
    parser.add_argument("--mode", required=True)
    options = parser.parse_args()

    frames = find_frames(options.input)[frame_slice(options.frames)]
    if not frames:
        parser.error(f"{options.input} has no images in frames {options.frames}")

    cv2.setNumThreads(1)
    orb = vars(cv2)["ORB_create"](1000)  # Later releases' type stubs lack the only name that 4.6 has.
    images = points = 0
    start = time.perf_counter()
    for frame in frames:
        second = {"stereo": frame.right, "rgbd": frame.depth}.get(options.mode)
        for file in filter(None, (frame.left, second)):
            image = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
            if image is None:
                parser.error(f"{file} cannot be read as an image")
            images += 1
            if file != frame.depth:
                points += len(orb.detectAndCompute(image, None)[0])
    seconds = time.perf_counter() - start

    options.out.mkdir(parents=True, exist_ok=True)
    work = {"images": images, "points": points, "opencv": cv2.__version__}
    (options.out / "summary.json").write_text(json.dumps({"frames": len(frames), "seconds": seconds, **work}))


if __name__ == "__main__":
    main()
