"""GCNv2's trunk, with heads that read its finer layers."""

import torch
from torch import Tensor, nn

from training.layers import convolution, doubled

BITS = 256
DESCRIPTOR_STRIDE = 8
# The trunk's six layers, then the hidden layers of the descriptor and of the detector.
CHANNELS = {"tiny": (16, 24, 24, 40, 48, 64, 64, 32), "full": (32, 64, 128, 128, 256, 256, 256, 64)}


def standardise(images: Tensor) -> Tensor:
    """From grey values in [0, 1] to the network's input."""
    deviation, mean = torch.std_mean(images, (-2, -1), keepdim=True)
    return (images - mean) / deviation.clamp(min=4 / 255)


class Gcn(nn.Module):
    def __init__(self, size: str) -> None:
        super().__init__()
        a, b, c, d, e, f, describing, detecting = CHANNELS[size]
        self.fine = nn.Sequential(convolution(1, a, 4, 2), convolution(a, b, 4, 2), convolution(b, c, 3))
        self.middle = nn.Sequential(convolution(c, d, 4, 2), convolution(d, e, 3))
        self.coarse = nn.Sequential(convolution(e, f, 4, 2), convolution(f, f, 3))
        self.fuse = convolution(e + f, describing, 1)
        # Zero-mean outputs make each bit true half of the time.
        self.descriptor = nn.Sequential(
            nn.Conv2d(describing, BITS, 1, bias=False), nn.BatchNorm2d(BITS, momentum=0.03, affine=False)
        )
        self.context = convolution(describing, detecting // 4, 1)
        self.detector = nn.Sequential(
            convolution(c + detecting // 4, detecting, 1), nn.Conv2d(detecting, 16, 1), nn.PixelShuffle(4)
        )

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Returns a keypoint logit for each pixel, and the descriptor map before its sign is taken."""
        fine = self.fine(image)
        middle = self.middle(fine)
        fused = self.fuse(torch.cat([middle, doubled(self.coarse(middle))], 1))
        return self.detector(torch.cat([fine, doubled(self.context(fused))], 1)), self.descriptor(fused)
