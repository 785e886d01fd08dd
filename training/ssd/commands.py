"""The detector's commands. They import torchvision, timm and the rest only when they run."""

import argparse
from pathlib import Path

import torch

from training.errors import InputError
from training.images import list_images
from training.loop import Task, read_weights
from training.ssd.detector import Detector, read_classes, write
from training.ssd.labels import TEACHER, USUAL_CLASSES, label, read_examples


def add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--classes", type=Path, help="a name on each line; else classes.txt among the images")
    parser.add_argument("--tune-backbone", action="store_true", help="for thousands of images, and a GPU")
    parser.add_argument("--backbone-weights", type=Path, help="instead of downloading them")


def add_conversion_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("checkpoint", type=Path, help="a .tflite or .pth file; or ssd300 or ssdlite, to download it")
    add("-o", "--output", type=Path, required=True)
    add("--images", type=Path, nargs="+", default=[], help="typical ones, for int8's ranges")
    add("--float", action="store_true", help="do not quantise")
    add("--classes", type=Path, help="a name on each line, the background's first; else COCO's")
    parser.set_defaults(run=_convert)


def add_labelling_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", type=Path, nargs="+")
    add("-o", "--output", type=Path, required=True, help="a new folder")
    add("--classes", type=Path, help="a name on each line; else 24 that matter indoors and on roads")
    add("--teacher", default=TEACHER, help="a detector's name on Hugging Face, or its folder")
    add("--side", type=int, default=800, help="pixels on the shorter side of what it sees")
    parser.set_defaults(run=_label)


def make_task(args: argparse.Namespace) -> Task:
    from training.ssd.network import Ssd
    from training.ssd.task import SsdTask

    if args.batch < 2:
        raise InputError("a detector's batch normalisation needs two images. Give --batch 2 or more.")
    classes, examples = read_examples(args.images, args.classes)
    network = Ssd(classes)
    if not args.start_from:
        network.load_backbone(args.backbone_weights)
    return SsdTask(network, examples, args.tune_backbone, args.batch, args.pool)


def export(args: argparse.Namespace) -> None:
    from training.ssd.network import Ssd

    name, state = read_weights(args.weights)
    network = Ssd(name.removeprefix("ssd-").split(","))
    network.load_state_dict(state)
    _write(network.detector(), args)


def _convert(args: argparse.Namespace) -> None:
    from training.ssd.from_tflite import read_tflite
    from training.ssd.from_torchvision import COCO_CLASSES, read_torchvision

    classes = read_classes(args.classes) if args.classes else COCO_CLASSES
    read = read_tflite if args.checkpoint.suffix.lower() == ".tflite" else read_torchvision
    detector = read(args.checkpoint, classes)
    offsets, logits = detector.network.eval()(torch.zeros(1, 3, *reversed(detector.size)))[:2]
    if (count := 4 * logits.shape[1] // offsets.shape[1]) != len(classes):
        raise InputError(
            f"{args.checkpoint}: has {count} classes with the background, not {len(classes)}. "
            "Name them with --classes."
        )
    _write(detector, args)


def _write(detector: Detector, args: argparse.Namespace) -> None:
    errors = write(detector, args.output, args.images, not args.float)
    print(f"{args.output}: no output differs from PyTorch's by more than {max(errors.values()):.2%}")


def _label(args: argparse.Namespace) -> None:
    images = [image for folder in args.images for image in list_images(folder)]
    classes = read_classes(args.classes) if args.classes else USUAL_CLASSES
    label(images, args.output, classes, args.teacher, args.side)
