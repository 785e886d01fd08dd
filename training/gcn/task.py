"""GCNv2's losses. Descriptors are trained at the network's own keypoints, against those of the other view."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, softplus

from training.gcn.network import BITS, DESCRIPTOR_STRIDE, Gcn, standardise
from training.gcn.pairs import CAMERA, degraded, make_pairs, other, strongest_peaks
from training.loop import Figures, Pool, Task, low_precision
from training.tensors import inside, masked_mean, pixel_grid, sample
from training.textures import Textures

KEYPOINTS = 448
SAME_POINT = 3.0  # pixels within which a keypoint is no negative
WINDOW = 7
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


def peak_loss(score: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """How far each point is from being the one peak of its window, and the logit there."""
    offsets = pixel_grid(WINDOW, WINDOW).view(-1, 2) - WINDOW // 2
    pixels = points.round()[:, :, None] + offsets
    logits = sample(score, pixels)[:, 0]
    target = (1 - (pixels - points[:, :, None]).abs()).relu().prod(-1)
    logit = (target * logits).sum(-1)
    return logits.logsumexp(-1) - logit, logit


class GcnTask(Task):
    def __init__(self, size: str, textures: Textures, batch: int, pool: int) -> None:
        super().__init__()
        self.name, self.network = f"gcn-{size}", Gcn(size)
        self._batch, self._pairs = batch, Pool(pool, 2 * batch, partial(make_pairs, textures))

    def renew_data(self) -> None:
        self._pairs.renew()

    def examples(self) -> list[Tensor]:
        images, *labels = (part.flatten(0, 1) for part in self._pairs.draw(self._batch))
        return [standardise(degraded(images.float())), *labels]

    def forward(self) -> Figures:
        images, warp, corners, is_corner = self.examples()
        with low_precision():
            score, descriptors = self.network(images)
        score = score.float().contiguous()

        points, strength = strongest_peaks(score.detach(), KEYPOINTS)
        there = sample(warp, points[:, None])[:, :, 0].mT
        # Beside a hidden pixel, interpolation gives nonsense, which the way back reveals.
        back = sample(other(warp), there[:, None])[:, :, 0].mT
        seen = inside(there, CAMERA.height, CAMERA.width, 3) & ((back - points).norm(dim=-1) < 1)
        seen &= strength > -1e3
        description, matched = self._describe(descriptors, points, there, seen)

        # The mask loss, balanced between corners and the rest, and a sharp peak at each corner.
        sharp, corner_logit = peak_loss(score, corners)
        mask = masked_mean(softplus(-corner_logit), is_corner) + softplus(score).mean()
        # The network's own keypoints should come again in the other view, and rank by whether they match.
        repeat = masked_mean(peak_loss(other(score), there)[0], seen)
        logit = sample(score, points[:, None])[:, 0, 0]
        useful = masked_mean(binary_cross_entropy_with_logits(logit - 1, matched, reduction="none"), seen)
        corner = masked_mean(sharp, is_corner)
        loss = description + 0.5 * mask + 0.4 * corner + 0.6 * repeat + 0.7 * useful
        figures = {"description": description, "mask": mask, "corner": corner, "repeat": repeat}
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
