"""A light SSD: MobileNetV2, and separable heads on six feature maps."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from training.errors import InputError
from training.layers import convolution
from training.ssd.detector import Detector, Level

BACKBONE = "timm/mobilenetv2_100.ra_in1k"
SIDE = 300
CELLS = (19, 10, 5, 3, 2, 1)
CHANNELS = 128
SHAPES = (1, 2, 1 / 2, 3, 1 / 3)  # width over height
BACKGROUND_LEAD = 5.0  # of the untrained logits, so that the first steps are not spent on learning it


def _levels() -> list[Level]:
    """Scales run from 0.2 to 0.95. Each level also has a square of a size between its own and the next."""
    scales = [*torch.linspace(0.2, 0.95, len(CELLS), device="cpu").tolist(), 1.0]
    levels = []
    for cells, (scale, following) in zip(CELLS, pairwise(scales), strict=True):
        # On the finest level that square is smaller instead, for the cups and far cars that would have none.
        square = scale / 2 if cells == CELLS[0] else math.sqrt(scale * following)
        sizes = [[scale * shape**0.5, scale / shape**0.5] for shape in SHAPES]
        levels.append(Level((1 / cells, 1 / cells), [*sizes, [square, square]]))
    return levels


def _separable(inputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        convolution(inputs, inputs, 3, stride, groups=inputs), convolution(inputs, CHANNELS, 1)
    )


class Ssd(nn.Module):
    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__()
        self.classes, self.levels = ["", *classes], _levels()
        self.backbone = timm.create_model("mobilenetv2_100", features_only=True, out_indices=(3, 4))
        self.entries = nn.ModuleList(
            nn.Sequential(convolution(channels, CHANNELS, 1), _separable(CHANNELS))
            for channels in self.backbone.feature_info.channels()
        )
        self.extras = nn.ModuleList(_separable(CHANNELS, 2) for _ in CELLS[2:])
        boxes = len(SHAPES) + 1
        self.offsets = nn.ModuleList(nn.Conv2d(CHANNELS, boxes * 4, 1) for _ in CELLS)
        self.logits = nn.ModuleList(nn.Conv2d(CHANNELS, boxes * len(self.classes), 1) for _ in CELLS)
        for head in self.logits:
            head.bias.data[:: len(self.classes)] = BACKGROUND_LEAD

    def load_backbone(self, path: Path | None) -> None:
        from huggingface_hub import hf_hub_download

        try:
            weights = load_file(path or hf_hub_download(BACKBONE, "model.safetensors"))
            self.backbone.load_state_dict({key: weights[key] for key in self.backbone.state_dict()})
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(f"{path}: not the weights of {BACKBONE}. Give its model.safetensors.") from error

    def heads(self, features: Sequence[Tensor]) -> tuple[Tensor, ...]:
        maps = [entry(x) for entry, x in zip(self.entries, features, strict=True)]
        for extra in self.extras:
            maps.append(extra(maps[-1]))
        levels = zip(maps, self.offsets, self.logits, strict=True)
        return tuple(head(x) for x, *heads in levels for head in heads)

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return self.heads(self.backbone(image))

    def detector(self) -> Detector:
        settings = self.backbone.pretrained_cfg
        return Detector(self, (SIDE, SIDE), self.classes, self.levels, settings["mean"], settings["std"])
