"""Boxes in YOLO's text format: reading them, and having a large detector write them."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from training.errors import InputError
from training.images import list_images, read_colour
from training.ssd.detector import read_classes

TEACHER = "facebook/detr-resnet-50"
LEAST_SCORE = 0.7
CLASS_FILE = "classes.txt"
USUAL_CLASSES = [
    *("person", "bicycle", "car", "motorcycle", "bus", "truck", "traffic light", "stop sign", "bench"),
    *("chair", "couch", "potted plant", "bed", "dining table", "tv", "laptop", "mouse", "keyboard"),
    *("bottle", "cup", "book", "sink", "refrigerator", "clock"),
]


@dataclass(frozen=True)
class Example:
    path: Path
    boxes: list[list[float]]  # class, centre x, centre y, width, height; in fractions of the image


def _box_file(image: Path) -> Path | None:
    """Beside the image, or in a folder `labels` that mirrors `images`."""
    mirrored = Path(*("labels" if part == "images" else part for part in image.parts))
    return next((file for path in (image, mirrored) if (file := path.with_suffix(".txt")).exists()), None)


def _read_boxes(file: Path, classes: int) -> list[list[float]]:
    boxes = []
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        try:
            box = [float(word) for word in line.split()]
        except ValueError:
            box = [-1]
        if box and not (len(box) == 5 and box[0] in range(classes) and all(0 <= x <= 1.01 for x in box[1:])):
            raise InputError(
                f"{file}:{number}: not a box. Give a class from 0 to {classes - 1}, then the centre's x and "
                "y, the width and the height as fractions of the image."
            )
        if box and min(box[3:]) > 0:
            boxes.append(box)
    return boxes


def read_examples(folders: Sequence[Path], class_file: Path | None) -> tuple[list[str], list[Example]]:
    """The classes' names, and all images. One without a file of boxes has no objects."""
    if not folders:
        raise InputError("a detector learns from images with boxes. Give --images FOLDER.")
    class_file = class_file or folders[0] / CLASS_FILE
    if not class_file.exists():
        raise InputError(f"{class_file}: missing. Give --classes FILE, with a name on each line.")
    classes = read_classes(class_file)
    if not all(classes) or any("," in name for name in classes):
        raise InputError(f"{class_file}: a name is empty or has a comma. Do not list the background.")
    images = [image for folder in folders for image in list_images(folder)]
    examples = [Example(i, _read_boxes(file, len(classes)) if (file := _box_file(i)) else []) for i in images]
    if not any(example.boxes for example in examples):
        raise InputError(f"{folders[0]}: no image has boxes. Put NAME.txt beside NAME.jpg, or use `label`.")
    return classes, examples


@torch.no_grad()
def label(images: Sequence[Path], output: Path, classes: Sequence[str], teacher: str, side: int) -> None:
    """Copies the images into `output`, each with the boxes that `teacher` finds at `side` pixels."""
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output}: is not empty. Name a new folder.")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = AutoModelForObjectDetection.from_pretrained(teacher).eval().to(device)
    sides = {"shortest_edge": side, "longest_edge": 2 * side}
    processor = AutoImageProcessor.from_pretrained(teacher, size=sides)
    names = {int(number): name.lower() for number, name in model.config.id2label.items()}
    if unknown := [name for name in classes if name not in names.values()]:
        raise InputError(
            f"{teacher}: knows no class '{unknown[0]}'. Leave it out, or draw its boxes yourself."
        )
    output.mkdir(parents=True, exist_ok=True)
    (output / CLASS_FILE).write_text("".join(f"{name}\n" for name in classes))
    for number, path in enumerate(images):
        inputs = processor(read_colour(path), return_tensors="pt", input_data_format="channels_last")
        found = processor.post_process_object_detection(model(**inputs.to(device)), LEAST_SCORE)[0]
        lines = [
            f"{classes.index(names[kind])} {(left + right) / 2:.4f} {(top + bottom) / 2:.4f} "
            f"{right - left:.4f} {bottom - top:.4f}\n"
            for kind, (left, top, right, bottom) in zip(
                found["labels"].tolist(), found["boxes"].clamp(0, 1).tolist(), strict=True
            )
            if names.get(kind) in classes
        ]
        shutil.copyfile(path, output / f"{number:06}{path.suffix}")
        (output / f"{number:06}.txt").write_text("".join(lines))
