"""DeepVO: nine convolutions over a stacked pair, two LSTM layers, and a step with its uncertainty."""

import torch
from torch import Tensor, nn

from training.geometry import Camera
from training.layers import convolution

CAMERA = Camera(320, 96, 200)
KERNELS_AND_STRIDES = ((7, 2), (5, 2), (5, 2), (3, 1), (3, 2), (3, 1), (3, 2), (3, 1), (3, 2))
# The convolutions' channels, and the units of each LSTM layer.
SIZES = {
    "cpu": ((24, 48, 80, 80, 128, 128, 128, 128, 64), 96),
    "paper": ((64, 128, 256, 256, 512, 512, 512, 512, 1024), 1000),
}
TYPICAL_STEP = (0.1, 0.05, 1.0, 0.01, 0.03, 0.01)  # metres and radians


def centred(frames: Tensor) -> Tensor:
    """From grey values in [0, 1] to the network's input."""
    return frames - frames.mean((-2, -1), keepdim=True)


class DeepVo(nn.Module):
    def __init__(self, size: str) -> None:
        super().__init__()
        self.channels, self.units = SIZES[size]
        shapes = zip((2, *self.channels), self.channels, KERNELS_AND_STRIDES, strict=False)
        self.layers = nn.Sequential(*(convolution(a, b, *geometry) for a, b, geometry in shapes))
        del self.layers[-1][-1]  # the last has no ReLU
        self.dropout = nn.Dropout(0.05)
        features = self.channels[-1] * 2 * 5
        self.first, self.second = nn.LSTMCell(features, self.units), nn.LSTMCell(self.units, self.units)
        # The pair also reaches the output directly, so that saturating gates do not limit its precision.
        self.direct, self.output = nn.Linear(features, 12), nn.Linear(self.units, 12)
        nn.init.zeros_(self.direct.weight)
        self.register_buffer("scale", torch.tensor([TYPICAL_STEP]))

    def step(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden1, cell1, hidden2, cell2 = state.chunk(4, 1)
        hidden1, cell1 = self.first(self.dropout(features), (hidden1, cell1))
        hidden2, cell2 = self.second(hidden1, (hidden2, cell2))
        motion, log_sigma = (self.output(hidden2) + 0.2 * self.direct(features)).chunk(2, 1)
        log_sigma = log_sigma + (0.1 * self.scale).log()
        # The clamp keeps a long stream within the states that short clips train.
        return motion * self.scale, log_sigma, torch.cat([hidden1, cell1, hidden2, cell2], 1).clamp(-4, 4)

    def forward(self, pair: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Returns previous_from_current (translation, rotation vector), its log deviations, and the state."""
        return self.step(self.layers(pair).flatten(1), state)
