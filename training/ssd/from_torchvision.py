"""Reads the checkpoints of torchvision's SSD300 and SSDlite."""

import pickle
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torchvision.models import detection, get_model_weights
from torchvision.models.detection.image_list import ImageList

from training.errors import InputError
from training.ssd.detector import Detector, Level, class_name

PUBLISHED = {"ssd300": "ssd300_vgg16", "ssdlite": "ssdlite320_mobilenet_v3_large"}
COCO_CLASSES = [class_name(name) for name in detection.SSD300_VGG16_Weights.COCO_V1.meta["categories"]]


class _Heads(nn.Module):
    """The model up to its last convolutions."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.backbone = model.backbone
        self.offsets = model.head.regression_head.module_list
        self.logits = model.head.classification_head.module_list

    def features(self, image: Tensor) -> list[Tensor]:
        if not hasattr(self.backbone, "scale_weight"):
            return list(self.backbone(image).values())
        # VGG's own way to normalise exports as arithmetic on shapes.
        x = self.backbone.features(image)
        length = torch.linalg.vector_norm(x, dim=1, keepdim=True).clamp(min=1e-12)
        maps = [x / length * self.backbone.scale_weight.view(-1, 1, 1)]
        for block in self.backbone.extra:
            maps.append(x := block(x))
        return maps

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        levels = zip(self.features(image), self.offsets, self.logits, strict=True)
        return tuple(head(features) for features, *heads in levels for head in heads)


def _load(source: Path) -> dict[str, Tensor]:
    if not source.exists() and str(source) in PUBLISHED:
        return dict(get_model_weights(PUBLISHED[str(source)]).COCO_V1.get_state_dict(check_hash=True))
    try:
        state = torch.load(source, "cpu", weights_only=True)
        return dict(state.get("model", state))
    except (RuntimeError, pickle.UnpicklingError, EOFError, KeyError, IndexError, AttributeError) as error:
        raise InputError(f"{source}: not a checkpoint. Give a .tflite, or torchvision's .pth.") from error


@torch.no_grad()
def read_torchvision(source: Path, classes: Sequence[str]) -> Detector:
    state = _load(source)
    vgg = "backbone.scale_weight" in state
    build = detection.ssd300_vgg16 if vgg else detection.ssdlite320_mobilenet_v3_large
    model = build(weights_backbone=None, num_classes=len(classes)).eval()
    try:
        model.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(
            f"{source}: not torchvision's SSD300 or SSDlite for {len(classes)} classes, the background "
            "included. Name its classes with --classes."
        ) from error

    network, (width, height) = _Heads(model), model.transform.fixed_size
    image = torch.zeros(1, 3, height, width)
    maps = network.features(image)
    corners = model.anchor_generator(ImageList(image, [(height, width)]), maps)[0]
    corners = corners / torch.tensor([width, height, width, height])
    boxes = torch.cat([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]], 1)
    counts = model.anchor_generator.num_anchors_per_location()
    shapes = [(*features.shape[2:], count) for features, count in zip(maps, counts, strict=True)]
    levels = boxes.split([rows * columns * count for rows, columns, count in shapes])
    return Detector(
        network,
        (width, height),
        classes,
        [Level.of(level.view(*shape, 4)) for level, shape in zip(levels, shapes, strict=True)],
        model.transform.image_mean,
        model.transform.image_std,
        variances=[1 / weight for weight in model.box_coder.weights],
        suppression=model.nms_thresh,
    )
