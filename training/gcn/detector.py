"""The keypoint head: linear filters that give the image's curvatures, and their determinant."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, pixel_shuffle, pixel_unshuffle

from training.gcn.keypoints import GAIN, SIGMA

CELL = 4  # pixels, each way
FIRST_SIGMA = 1.5  # smooth enough to keep only every second pixel


def strength(xx: Tensor, yy: Tensor, xy: Tensor) -> Tensor:
    """High at spots, corners and saddles, and zero along edges, which a few ReLUs cannot tell apart."""
    return leaky_relu(xx * yy - xy * xy, -1.0)


def _gaussians(centres: Tensor, sigma: float) -> Tensor:
    """One row for each centre, over five cells, of which the middle one starts at pixel 0."""
    return (-0.5 * ((torch.arange(-2 * CELL, 3 * CELL) - centres[:, None]) / sigma) ** 2).softmax(-1)


def _filters() -> tuple[Tensor, list[Tensor]]:
    """Along one axis: those of the first layer, and of the second for the derivatives of order 0, 1 and 2."""
    first = _gaussians(torch.tensor([0.5, 2.5]), FIRST_SIGMA)[:, CELL:-CELL]
    first = first / first.sum(-1, keepdim=True)
    basis = torch.cat([nn.functional.pad(first, (CELL * n, CELL * (2 - n))) for n in range(3)])
    before, here, after = (_gaussians(torch.arange(CELL) + step, SIGMA) for step in (-1.0, 0.0, 1.0))
    # Images are mostly smooth, so errors in a filter's sum, and in its running sum, count most.
    weight = torch.cat([torch.ones(5 * CELL, 5 * CELL).triu(), torch.full((5 * CELL, 1), 100.0)], 1)
    fit = weight @ torch.linalg.pinv(basis @ weight)
    return first, [wanted @ fit for wanted in (here, (after - before) / 2, after + before - 2 * here)]


def _kernel(down: Tensor, across: Tensor) -> Tensor:
    """A separable filter, as the weights of a convolution over 3 x 3 cells."""
    down, across = (axis.unflatten(1, (3, -1)) for axis in (down, across))
    return torch.einsum("ayi,bxj->abijyx", down, across).flatten(2, 3).flatten(0, 1)


class Detector(nn.Module):
    """Starts as the filters that it is taught. Having no ReLU, it treats all places in a cell alike."""

    def __init__(self) -> None:
        super().__init__()
        self.smooth = nn.Conv2d(CELL**2, 4, 3, padding=1, bias=False)
        self.curvatures = nn.ModuleList(nn.Conv2d(4, CELL**2, 3, padding=1, bias=False) for _ in range(3))
        first, second = _filters()
        with torch.no_grad():
            self.smooth.weight.copy_(_kernel(first, first))
            for weight, (y, x) in zip(self.curvatures.parameters(), ((0, 2), (2, 0), (1, 1)), strict=True):
                weight.copy_(GAIN * _kernel(second[y], second[x]))

    def cells(self, image: Tensor) -> list[Tensor]:
        """The curvatures xx, yy and xy of the scene as if sharp, with a channel for each pixel of a cell."""
        smooth = self.smooth(pixel_unshuffle(image, CELL))
        return [layer(smooth) for layer in self.curvatures]

    def forward(self, image: Tensor) -> Tensor:
        return pixel_shuffle(strength(*self.cells(image)), CELL)
