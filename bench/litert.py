"""Compares a converted detector's boxes with those that LiteRT gives for the publisher's .tflite file."""

import argparse
import subprocess
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

Box = NDArray[np.float64]
LEAST_SCORE = 0.5


def overlap(a: Box, b: Box) -> float:
    shared = np.clip(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0, None).prod()
    return float(shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tflite", type=Path, help="with its labels beside it, as .txt")
    parser.add_argument("onnx")
    parser.add_argument("images", nargs="+", type=lambda path: str(Path(path).absolute()))
    parser.add_argument("--program", default="build/bin/object_bench")
    args = parser.parse_args()

    found = defaultdict(list)
    for line in subprocess.check_output([args.program, args.onnx, "/", *args.images], text=True).splitlines():
        image, name, score, box = line.split("\t")
        found[image, name].append((np.array(box.split(), float), float(score)))

    names = args.tflite.with_suffix(".txt").read_text().splitlines()[1:]
    runtime = Interpreter(str(args.tflite), num_threads=1)
    runtime.allocate_tensors()
    (entry,) = runtime.get_input_details()
    matches = []
    for image in args.images:
        pixels = cv2.resize(cv2.imread(image), entry["shape"][2:0:-1], interpolation=cv2.INTER_AREA)
        runtime.set_tensor(entry["index"], pixels[None, :, :, ::-1])
        runtime.invoke()
        boxes, kinds, scores, _ = (
            runtime.get_tensor(out["index"])[0] for out in runtime.get_output_details()
        )
        for theirs, kind, expected in zip(boxes[:, [1, 0, 3, 2]].clip(0, 1), kinds, scores, strict=True):
            if expected >= LEAST_SCORE:
                pairs = [
                    (overlap(theirs, ours), abs(s - expected)) for ours, s in found[image, names[int(kind)]]
                ]
                matches.append(max(pairs, default=(0, 1)))

    overlaps, errors = np.array(matches).T
    print(
        f"of {len(matches)} boxes, {np.mean(overlaps > 0.5):.1%} overlap one of Cairn's by 0.5, and "
        f"{np.mean(overlaps > 0.8):.1%} by 0.8; medians: overlap {np.median(overlaps):.3f}, "
        f"difference of scores {np.median(errors):.3f}"
    )


if __name__ == "__main__":
    main()
