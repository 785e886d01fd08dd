"""A detector as Cairn loads it: an ONNX network, with metadata that says how to read its outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from training.errors import InputError
from training.images import list_images, read_colour, resize

SAMPLES = 32


@dataclass(frozen=True)
class Level:
    """The default boxes of one feature map, in fractions of the image."""

    step: tuple[float, float]  # from cell to cell, across and down
    sizes: list[list[float]]  # the width and height of each box in a cell

    @staticmethod
    def of(boxes: Tensor) -> "Level":
        """From rows x columns x boxes x (centre x, centre y, width, height)."""
        across, down = (
            float(centres.sum() / (len(centres) ** 2 / 2))
            for centres in (boxes[0, :, 0, 0], boxes[:, 0, 0, 1])
        )
        return Level((across, down), boxes[0, 0, :, 2:].tolist())


@dataclass(frozen=True)
class Detector:
    network: nn.Module  # gives each level's offsets (x, y, width, height), then its logits, box by box
    size: tuple[int, int]  # width and height
    classes: Sequence[str]  # an empty name stands for the background, or an unused number
    levels: Sequence[Level]
    mean: Sequence[float]  # of red, green and blue in [0, 1]
    deviation: Sequence[float]
    scores: str = "softmax"
    variances: Sequence[float] = (0.1, 0.1, 0.2, 0.2)
    suppression: float = 0.5

    def normalise(self, pixels: Tensor) -> Tensor:
        mean, deviation = (pixels.new_tensor(values).view(3, 1, 1) for values in (self.mean, self.deviation))
        return (pixels - mean) / deviation

    def metadata(self) -> dict[str, str]:
        def line(numbers: Sequence[float]) -> str:
            return " ".join(f"{number:.7g}" for number in numbers)

        boxes = [[*level.step, *(side for size in level.sizes for side in size)] for level in self.levels]
        return {
            "classes": "".join(f"{name}\n" for name in self.classes),
            "default_boxes": "".join(f"{line(numbers)}\n" for numbers in boxes),
            "mean": line(self.mean),
            "deviation": line(self.deviation),
            "scores": self.scores,
            "variances": line(self.variances),
            "suppression": line([self.suppression]),
        }


def read_classes(path: Path) -> list[str]:
    """A name on each line. Publishers' marks for a number without a class become empty names."""
    try:
        return [class_name(line) for line in path.read_text("utf-8-sig").rstrip().splitlines()]
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Give a file with a class name on each line.") from error


def class_name(text: str) -> str:
    name = text.strip().lower()
    return "" if name in ("???", "n/a", "background", "__background__") else name


def write(detector: Detector, path: Path, images: Sequence[Path], int8: bool) -> dict[str, float]:
    """Returns the relative error of each output against PyTorch, on some of `images`."""
    from training.export import export  # training itself needs none of ONNX's packages

    if int8 and not images:
        raise InputError("int8 takes its ranges from typical images. Give --images FOLDER, or --float.")
    files = [file for folder in images for file in list_images(folder)]
    pixels = [
        torch.as_tensor(resize(read_colour(file), *detector.size)).permute(2, 0, 1) / 255
        for file in files[:: max(1, len(files) // SAMPLES)][: SAMPLES if int8 else 2]
    ] or [torch.rand(3, *reversed(detector.size), generator=torch.Generator().manual_seed(0))]
    samples = [(detector.normalise(image)[None].contiguous(),) for image in pixels]
    outputs = [f"{kind}{level}" for level in range(len(detector.levels)) for kind in ("offsets", "logits")]
    return export(
        detector.network,
        path,
        samples,
        ["image"],
        outputs,
        int8,
        any_size=False,
        metadata=detector.metadata(),
    )
