"""What the detector is taught: the curvature of the smoothed image, whose determinant peaks at keypoints."""

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d, pad

from training.tensors import constant, inside, pixel_grid, sample

SIGMA = 2.3  # pixels
GAIN = 44.0  # brings the curvatures of a standardised image near 1
NO_PEAK = -1e4


def smoothed(images: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur, as a matrix product on each side."""

    def weights(size: int) -> Tensor:
        return (-0.5 * ((torch.arange(size) - torch.arange(size)[:, None]) / sigma) ** 2).softmax(-1)

    return weights(images.shape[-2]) @ (images @ weights(images.shape[-1]).T)


def curvatures(images: Tensor) -> Tensor:
    """The second derivatives xx, yy and xy, as three channels."""
    padded = pad(GAIN * smoothed(images, SIGMA), (1, 1, 1, 1), mode="replicate")
    slope = padded[..., 2:] - padded[..., :-2]
    xx, yy = padded[..., 1:-1, :].diff(2, -1), padded[..., 1:-1].diff(2, -2)
    return torch.cat([xx, yy, (slope[..., 2:, :] - slope[..., :-2, :]) / 4], 1)


def strongest_peaks(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The places (views x count x 2) and values of the best maxima of 3 x 3 windows, away from the border."""
    height, width = scores.shape[-2:]
    peaks = (scores == max_pool2d(scores, 3, 1, 1)) & inside(pixel_grid(height, width), height, width, 4)
    # A cell of 2 x 2 holds one peak at most, which makes the search four times smaller.
    cells, places = max_pool2d(scores.where(peaks, NO_PEAK), 2, return_indices=True)
    values, best = cells.flatten(1).topk(count)
    index = places.flatten(1).gather(1, best)
    pixels = torch.stack([index % width, index // width], -1).float()
    steps = constant(-1, 0, 0, -1, 1, 0, 0, 1).view(4, 2)
    before, after = sample(scores, pixels[:, :, None] + steps)[:, 0].split(2, -1)
    curvature = (2 * values[..., None] - before - after).clamp(min=1e-9)
    return pixels + (0.5 * (after - before) / curvature).clamp(-0.5, 0.5), values
