"""GCNv2's losses. Descriptors are trained at the network's own keypoints, against those of the other view."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import normalize, pixel_shuffle, softplus

from training.gcn.detector import CELL, strength
from training.gcn.keypoints import NO_PEAK, curvatures, smoothed, strongest_peaks
from training.gcn.network import BITS, DESCRIPTOR_STRIDE, Gcn, standardise
from training.gcn.pairs import CAMERA, degraded, make_pairs, other
from training.loop import Figures, Pool, Task, low_precision
from training.tensors import inside, masked_mean, sample
from training.textures import Textures

KEYPOINTS = 448
SAME_POINT = 3.0  # pixels within which a keypoint is no negative
TRIPLET_MARGIN = 0.12  # in cosine: 15 bits
SHARPNESS = 20.0  # of the softmax over cosines


def sign(values: Tensor) -> Tensor:
    """Plus or minus one, with the gradient of tanh passed straight through."""
    soft = values.tanh()
    return soft + (torch.where(values > 0, 1.0, -1.0) - soft).detach()


def descriptors_at(maps: Tensor, points: Tensor) -> Tensor:
    """Bilinear samples as one matrix product, whose gradient is far quicker than a scatter's."""
    cells = (points + 0.5) / DESCRIPTOR_STRIDE - 0.5
    x, y = (
        (1 - (cells[..., axis, None].clamp(0, size - 1) - torch.arange(size)).abs()).relu().to(maps.dtype)
        for axis, size in enumerate((maps.shape[3], maps.shape[2]))
    )
    return ((y[..., None] * x[..., None, :]).flatten(2) @ maps.flatten(2).mT).float()


def detector_losses(predicted: Tensor, score: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """The curvatures' error, relative to those nearby so that faint texture counts, and the mask loss."""
    nearby = smoothed(wanted.abs().mean(1, keepdim=True), 5)
    error = ((predicted - wanted).abs() / (nearby + 0.1))[..., 4:-4, 4:-4].mean()
    marked, height = strongest_peaks(strength(*wanted.split(1, 1)), KEYPOINTS)
    logit = (4 * score).asinh() - 1.5
    # Balanced: the few marked pixels weigh as much as all the rest.
    missed = masked_mean(softplus(-sample(logit, marked[:, None])[:, 0, 0]), height > 0.1)
    return error, missed + softplus(logit).mean()


class GcnTask(Task):
    def __init__(self, size: str, textures: Textures, batch: int, pool: int) -> None:
        super().__init__()
        self.name, self.network = f"gcn-{size}", Gcn(size)
        self._batch, self._pairs = batch, Pool(pool, 2 * batch, partial(make_pairs, textures))

    def renew_data(self) -> None:
        self._pairs.renew()

    def forward(self) -> Figures:
        clean, warp = (part.flatten(0, 1) for part in self._pairs.draw(self._batch))
        images, perfect = degraded(clean.float())
        standard = standardise(images)
        with low_precision():
            descriptors = self.network.describe(standard)
        predicted = pixel_shuffle(torch.cat(self.network.detector.cells(standard), 1).contiguous(), CELL)
        score = strength(*predicted.split(1, 1))
        curvature, mask = detector_losses(predicted, score, curvatures(standardise(perfect, images)))

        points, height = strongest_peaks(score.detach(), KEYPOINTS)
        there = sample(warp, points[:, None])[:, :, 0].mT
        # Beside a hidden pixel, interpolation gives nonsense, which the way back reveals.
        back = sample(other(warp), there[:, None])[:, :, 0].mT
        seen = inside(there, CAMERA.height, CAMERA.width, 3) & ((back - points).norm(dim=-1) < 1)
        description, matched = self._describe(descriptors, points, there, seen & (height > NO_PEAK))
        loss = description + 8 * curvature + 0.2 * mask
        figures = {"description": description, "curvature": curvature, "mask": mask}
        return {"loss": loss, **figures, "matched": masked_mean(matched, seen)}

    @staticmethod
    def _describe(descriptors: Tensor, points: Tensor, there: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the loss, and which keypoints find their partner among the other view's."""
        detected = there + 0.4 * torch.randn_like(there)
        own, partner = descriptors_at(descriptors, torch.cat([points, other(detected)], 1)).chunk(2, 1)
        partner = other(partner)
        distance = torch.hypot(*(there[:, :, None, n] - other(points)[:, None, :, n] for n in (0, 1)))
        excluded = -4.0 * (distance < SAME_POINT)

        bits = sign(own)
        with low_precision():
            rivals = bits @ other(bits).mT
        rivals = rivals.float() / BITS
        hardest = (rivals + excluded).amax(-1)
        triplet = (TRIPLET_MARGIN + hardest - (bits * sign(partner)).mean(-1)).relu()

        # A softmax over all negatives, those of another scene too, learns faster than the hardest alone.
        soft, soft_partner = (normalize((1.5 * values).tanh(), dim=-1) for values in (own, partner))
        with low_precision():
            near, far = soft @ other(soft).mT, soft @ soft.roll(2, 0).mT
        crowd = (SHARPNESS * (near + excluded)).logsumexp(-1)
        if len(points) > 2:
            crowd = crowd.logaddexp((SHARPNESS * far.float()).logsumexp(-1))
        contrast = softplus(crowd - SHARPNESS * (soft * soft_partner).sum(-1))

        matched = distance.gather(-1, rivals.argmax(-1, keepdim=True))[..., 0] < 2
        return masked_mean(contrast + 2 * triplet, seen), matched.float()
