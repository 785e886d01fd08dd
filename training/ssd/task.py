"""The multibox loss (Liu et al. 2016), on crops of labelled images."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, cross_entropy, grid_sample, smooth_l1_loss
from torchvision.ops import box_area, box_convert, box_iou

from training import degrade
from training.images import read_colour, resize
from training.loop import Figures, Pool, Task, low_precision
from training.ssd.detector import Level
from training.ssd.labels import Example
from training.ssd.network import CELLS, SIDE, Ssd
from training.tensors import chance, log_uniform, pixel_grid, random_sign, uniform

MATCH = 0.5  # the overlap at which a default box stands for an object
NEGATIVES = 3  # for each positive: the hardest
LEAST_VISIBLE = 0.35  # of a box that a crop cuts


def default_boxes(levels: Sequence[Level]) -> Tensor:
    """As (centre x, centre y, width, height), in the order of the network's outputs."""
    parts = []
    for level, cells in zip(levels, CELLS, strict=True):
        centres = (pixel_grid(cells, cells).view(-1, 1, 2) + 0.5) * torch.tensor(level.step)
        parts.append(torch.cat(torch.broadcast_tensors(centres, torch.tensor(level.sizes)), -1).view(-1, 4))
    return torch.cat(parts)


def match(
    defaults: Tensor, boxes: Tensor, labels: Tensor, variances: Sequence[float]
) -> tuple[Tensor, Tensor]:
    """Each default box's class, 0 for the background, and its offsets. `boxes` are corners."""
    if len(boxes) == 0:
        return labels.new_zeros(len(defaults)), torch.zeros_like(defaults)
    overlaps = box_iou(boxes, box_convert(defaults, "cxcywh", "xyxy"))
    overlaps[torch.arange(len(boxes)), overlaps.argmax(1)] += 1  # every object keeps its best default box
    best, chosen = overlaps.max(0)
    wanted = box_convert(boxes, "xyxy", "cxcywh")[chosen]
    shifts = (wanted[:, :2] - defaults[:, :2]) / defaults[:, 2:]
    offsets = torch.cat([shifts, (wanted[:, 2:] / defaults[:, 2:]).log()], 1) / torch.tensor(variances)
    return torch.where(best >= MATCH, labels[chosen] + 1, 0), offsets


def multibox_loss(offsets: Tensor, logits: Tensor, classes: Tensor, wanted: Tensor) -> Figures:
    positive = classes > 0
    errors = cross_entropy(logits.mT, classes, reduction="none")
    # Negatives are ranked over the batch, so that an image without objects teaches too.
    ranks = errors.detach().masked_fill(positive, -1).flatten().argsort(descending=True).argsort()
    count = positive.sum().clamp(min=1)
    confidence = (errors * (positive | (ranks.view_as(positive) < NEGATIVES * count))).sum() / count
    place = (smooth_l1_loss(offsets, wanted, reduction="none").sum(-1) * positive).sum() / count
    return {"loss": confidence + place, "confidence": confidence, "place": place}


def crop(example: Example) -> tuple[Tensor, Tensor, Tensor]:
    """A random window, which may be mirrored or larger than the image; its boxes, and their labels."""
    size = log_uniform(0.5, 1.4, 1) * log_uniform(0.85, 1.18, 2)
    centre = 0.5 + (1 - size) * uniform(-0.5, 0.5, 2)
    width, height = (max(1, round(SIDE / side)) for side in size.tolist())
    image = torch.as_tensor(resize(read_colour(example.path), width, height)).permute(2, 0, 1)[None] / 255
    size[0] *= random_sign(1)[0]
    window = torch.cat([size.diag(), 2 * centre[:, None] - 1], 1)[None]
    image = 0.5 + grid_sample(
        image - 0.5, affine_grid(window, [1, 3, SIDE, SIDE], False), align_corners=False
    )

    rows = torch.tensor(example.boxes).view(-1, 5)
    whole = box_convert(
        torch.cat([(rows[:, 1:3] - centre) / size + 0.5, rows[:, 3:] / size.abs()], 1), "cxcywh", "xyxy"
    )
    boxes = whole.clamp(0, 1)
    kept = box_area(boxes) > LEAST_VISIBLE * box_area(whole)
    return image[0], boxes[kept], rows[kept, 0].long()


class SsdTask(Task):
    """A backbone that is not tuned runs once for each example, however often that is drawn."""

    def __init__(self, network: Ssd, examples: Sequence[Example], tuned: bool, batch: int, pool: int) -> None:
        super().__init__()
        self.name, self.network = "ssd-" + ",".join(network.classes[1:]), network
        network.backbone.requires_grad_(tuned)
        self._detector, self._defaults = network.detector(), default_boxes(network.levels)
        self._examples, self._tuned, self._batch = examples, tuned, batch
        self._pool = Pool(pool, batch, self._make)

    def _make(self, count: int) -> tuple[Tensor, ...]:
        crops = [crop(self._examples[i]) for i in torch.randint(len(self._examples), (count,)).tolist()]
        images = torch.stack([image for image, _, _ in crops])
        images = torch.where(chance(0.2, count, 1, 1, 1), images.mean(1, keepdim=True), images)
        images = degrade.noise(degrade.exposure(images), uniform(0, 0.02, count, 1, 1, 1)).clamp(0, 1)
        images = self._detector.normalise(images).contiguous(memory_format=torch.channels_last)
        targets = [
            match(self._defaults, boxes, labels, self._detector.variances) for _, boxes, labels in crops
        ]
        classes, offsets = (torch.stack(column) for column in zip(*targets, strict=True))
        return classes, offsets, *([images] if self._tuned else self.network.backbone.eval()(images))

    def renew_data(self) -> None:
        self._pool.renew()

    def forward(self) -> Figures:
        classes, wanted, *inputs = self._pool.draw(self._batch)
        with low_precision():
            outputs = self.network(*inputs) if self._tuned else self.network.heads(inputs)
        offsets, logits = (
            torch.cat([level.permute(0, 2, 3, 1).flatten(1) for level in outputs[kind::2]], 1)
            .float()
            .view(*classes.shape, -1)
            for kind in (0, 1)
        )
        return multibox_loss(offsets, logits, classes, wanted)
