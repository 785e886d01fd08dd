"""GCNv2's trunk, with descriptors from its finer layers and a detector beside it."""

import torch
from torch import Tensor, nn

from training.gcn.detector import Detector
from training.layers import convolution, doubled

BITS = 256
DESCRIPTOR_STRIDE = 8
# The trunk's six layers, then the descriptor's hidden one.
CHANNELS = {"tiny": (16, 24, 24, 40, 48, 64, 64), "full": (32, 64, 128, 128, 256, 256, 256)}


def standardise(images: Tensor, like: Tensor | None = None) -> Tensor:
    """From grey values in [0, 1] to the network's input, by the statistics of `like` if that is given."""
    deviation, mean = torch.std_mean(images if like is None else like, (-2, -1), keepdim=True)
    return (images - mean) / deviation.clamp(min=4 / 255)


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
        self.detector = Detector()

    def describe(self, image: Tensor) -> Tensor:
        """The descriptor map, before its sign is taken."""
        middle = self.middle(self.fine(image))
        descriptors: Tensor = self.descriptor(self.fuse(torch.cat([middle, doubled(self.coarse(middle))], 1)))
        return descriptors

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Returns a keypoint score for each pixel, and the descriptor map."""
        return self.detector(image), self.describe(image)
