"""The generator: three frames in, a residual for the middle one out, in a coarse and a fine stage."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, pixel_unshuffle

from training.layers import convolution


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(convolution(channels, channels, 3), convolution(channels, channels, 3))
        nn.init.constant_(self.layers[1][1].weight, 0.3)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layers(features)


def _up(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, 4 * outputs, 1), nn.PixelShuffle(2))


def _to_image(inputs: int, kernel: int) -> nn.Sequential:
    output = nn.Conv2d(inputs, 16, kernel, padding=kernel // 2)
    output.weight.data *= 0.05
    nn.init.zeros_(output.bias)
    return nn.Sequential(output, nn.Tanh(), nn.PixelShuffle(4))


class Generator(nn.Module):
    """Blocks of 4 x 4 pixels become channels, because convolutions at full size are too slow on a CPU."""

    def __init__(self) -> None:
        super().__init__()
        self.each_frame = convolution(48, 96, 3, groups=3)
        self.both_ways = convolution(128, 64, 1, groups=2)
        self.coarse_encoder = nn.Sequential(convolution(64, 96, 3, 2), Residual(96), Residual(96))
        self.coarse_up = _up(96, 48)
        self.coarse_decoder = convolution(64 + 48, 64, 1)
        self.coarse_output = _to_image(64, 1)
        self.fine_input = convolution(16, 32, 3)
        self.fine_down = convolution(32, 64, 3, 2)
        self.fine_encoder = nn.Sequential(convolution(128, 64, 1), Residual(64))
        self.fine_up = _up(64, 24)
        self.fine_decoder = nn.Sequential(convolution(32 + 24, 48, 1), convolution(48, 32, 3))
        self.fine_output = _to_image(32, 3)

    def stages(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """The residual at half size, and at full size."""
        frames = frames - 0.5
        previous, middle, following = self.each_frame(pixel_unshuffle(avg_pool2d(frames, 2), 4)).chunk(3, 1)
        # One group passes features forwards in time, and the other backwards.
        timed = self.both_ways(torch.cat([previous, middle, following, middle], 1))
        coarse = self.coarse_decoder(torch.cat([timed, self.coarse_up(self.coarse_encoder(timed))], 1))
        detail = self.fine_input(pixel_unshuffle(frames[:, 1:2], 4))
        encoded = self.fine_encoder(torch.cat([self.fine_down(detail), coarse], 1))
        fine = self.fine_decoder(torch.cat([detail, self.fine_up(encoded)], 1))
        return self.coarse_output(coarse), self.fine_output(fine)

    def forward(self, frames: Tensor) -> Tensor:
        """`frames` holds the previous, blurred and next frame, in [0, 1]."""
        return self.stages(frames)[1]
