"""GCNv2's trunk, with descriptors from its finer layers and a detector beside it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle

from training.layers import convolution, doubled

BITS = 256
DESCRIPTOR_STRIDE = 8
# The trunk's six layers, then the descriptor's hidden one.
CHANNELS = {"tiny": (16, 24, 24, 40, 48, 64, 64), "full": (32, 64, 128, 128, 256, 256, 256)}


def standardise(images: Tensor, like: Tensor | None = None) -> Tensor:
    """From grey values in [0, 1] to the network's input, by the statistics of `like` if that is given."""
    deviation, mean = torch.std_mean(images if like is None else like, (-2, -1), keepdim=True)
    return (images - mean) / deviation.clamp(min=4 / 255)


def determinant(xx: Tensor, yy: Tensor, xy: Tensor) -> Tensor:
    """High at spots and corners, and zero along edges, which a narrow layer of ReLUs cannot tell apart."""
    return xx * yy - xy * xy


class Gcn(nn.Module):
    def __init__(self, size: str) -> None:
        super().__init__()
        a, b, c, d, e, f, describing = CHANNELS[size]
        self.fine = nn.Sequential(convolution(1, a, 4, 2), convolution(a, b, 4, 2), convolution(b, c, 3))
        self.middle = nn.Sequential(convolution(c, d, 4, 2), convolution(d, e, 3))
        self.coarse = nn.Sequential(convolution(e, f, 4, 2), convolution(f, f, 3))
        self.fuse = convolution(e + f, describing, 1)
        # Zero-mean outputs make each bit true half of the time.
        self.descriptor = nn.Sequential(
            nn.Conv2d(describing, BITS, 1, bias=False), nn.BatchNorm2d(BITS, momentum=0.03, affine=False)
        )
        # Without a ReLU on this path, a keypoint's place depends little on where it falls in a cell.
        self.linear = nn.Sequential(nn.PixelUnshuffle(4), convolution(16, 16, 3)[:2])
        self.detector = nn.ModuleList(nn.Conv2d(16, 16, 1) for _ in range(3))

    def heads(self, image: Tensor) -> tuple[list[Tensor], Tensor]:
        """The curvatures xx, yy and xy of the scene as if sharp, 4 x 4 pixels to a cell, and descriptors."""
        middle = self.middle(self.fine(image))
        fused = self.fuse(torch.cat([middle, doubled(self.coarse(middle))], 1))
        detail = self.linear(image)
        return [layer(detail) for layer in self.detector], self.descriptor(fused)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Returns a keypoint score for each pixel, and the descriptor map before its sign is taken."""
        curvatures, descriptors = self.heads(image)
        return pixel_shuffle(determinant(*curvatures), 4), descriptors
